//! Draws a [`StaticScene`] and a [`Frame`] with wgpu. It knows meshes and materials, and nothing of the rules.

mod batches;
mod cull;
mod distortion;
mod fade;
mod gpu;
mod lens;
mod meshes;
mod offscreen;
mod opaque;
mod outline;
mod overlay;
mod pipeline;
mod plan;
mod recorder;
mod shadow;
mod shared;
mod sheets;
mod stale;
mod stopwatch;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::UVec2;

use self::batches::{Chunks, Moving};
use self::cull::Frustum;
use self::distortion::Distortion;
use self::fade::Fade;
pub use self::gpu::Gpu;
use self::gpu::Uniform;
use self::lens::Lenses;
use self::meshes::Meshes;
pub use self::offscreen::Offscreen;
use self::opaque::Opaque;
use self::outline::Outline;
pub use self::overlay::Overlay;
pub use self::pipeline::Shaders;
use self::plan::{Blend, Plan, Uploaded};
use self::recorder::{Canvas, Recorder};
pub use self::shadow::DEFAULT_SIZE as DEFAULT_SHADOW_MAP;
use self::shadow::Shadows;
use self::shared::{FrameUniform, Groups, Layouts, Targets};
use self::sheets::Sheets;
pub use self::stopwatch::Stopwatch;
use crate::scene::{Frame, Instance, StaticScene};

/// What one frame asked of the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub draw_calls: u32,
    pub uploaded_bytes: u64,
}

pub struct Renderer {
    /// Set this to have the passes timed.
    pub stopwatch: Option<Stopwatch>,
    pub last_submission: Option<wgpu::SubmissionIndex>,
    gpu: Gpu,
    passes: Passes,
    moving: Moving,
    targets: Option<Targets>,
    uploaded: Option<Uploaded>,
}

struct Passes {
    layouts: Layouts,
    frame_uniform: Uniform<FrameUniform>,
    frame_group: wgpu::BindGroup,
    no_picture: wgpu::BindGroup,
    shadows: Shadows,
    opaque: Opaque,
    outline: Outline,
    fade: Fade,
    sheets: Sheets,
    lenses: Lenses,
    distortion: Distortion,
}

impl Renderer {
    /// `format` is that of the views that it will draw on.
    pub fn new(gpu: &Gpu, shaders: &Shaders, format: wgpu::TextureFormat, shadow_map_size: u32) -> Self {
        let layouts = Layouts::new(gpu);
        let shadows = Shadows::new(gpu, shaders, &layouts, shadow_map_size.min(gpu.max_side()));
        let frame_uniform = Uniform::new(gpu);
        let compare = gpu.sampler(wgpu::AddressMode::ClampToEdge, Some(wgpu::CompareFunction::LessEqual));
        let passes = Passes {
            frame_group: gpu.bind(&layouts.frame, 0, &[&frame_uniform, &shadows.both_maps, &compare]),
            frame_uniform,
            no_picture: gpu.bind(
                &layouts.picture,
                0,
                &[&gpu.blank_picture(), &gpu.sampler(wgpu::AddressMode::Repeat, None)],
            ),
            shadows,
            opaque: Opaque::new(gpu, shaders, &layouts),
            outline: Outline::new(gpu, shaders, &layouts),
            fade: Fade::new(gpu, shaders, &layouts),
            sheets: Sheets::new(gpu, shaders, &layouts),
            lenses: Lenses::new(gpu, shaders, &layouts),
            distortion: Distortion::new(gpu, shaders, &layouts, format),
            layouts,
        };
        Self {
            stopwatch: None,
            last_submission: None,
            gpu: gpu.clone(),
            passes,
            moving: Moving::new(gpu),
            targets: None,
            uploaded: None,
        }
    }

    /// Draws a picture of `size` pixels and stretches it over `output`.
    pub fn draw(&mut self, stage: &Arc<StaticScene>, frame: &Frame, size: UVec2, output: &wgpu::TextureView) -> Stats {
        let Self { gpu, passes, moving, .. } = self;
        // Both sides shrink alike, or the view would change its shape.
        let size = (size / size.max_element().div_ceil(gpu.max_side()).max(1)).max(UVec2::ONE);
        self.targets.take_if(|targets| targets.size != size);
        self.uploaded.take_if(|uploaded| !Arc::ptr_eq(&uploaded.stage, stage));
        let targets = self.targets.get_or_insert_with(|| Targets::new(gpu, &passes.layouts, size));
        let uploaded = self.uploaded.get_or_insert_with(|| passes.upload(gpu, stage, &frame.assets));
        uploaded.meshes.sync(gpu, &frame.assets, &passes.layouts.picture);
        let new_lenses = frame.assets.lenses.iter().skip(uploaded.lenses.len());
        uploaded.lenses.extend(new_lenses.map(|lens| passes.lenses.material(gpu, lens)));
        uploaded.remove_despawned(gpu, &frame.despawned);

        let cascades = passes.shadows.cascades(&stage.settings.sun, frame);
        // Drivers compile at first use. The first frame goes out as soon as it can, and the second
        // takes all the other first uses, so that none comes in the middle of play.
        let rehearsal = (uploaded.frames_drawn == 1).then(|| Plan::rehearsal(uploaded, &frame.assets, moving));
        let plan = Plan::new(uploaded, frame, &Frustum::of_camera(&frame.camera, size.as_vec2()), cascades, moving);
        uploaded.frames_drawn += 1;
        moving.upload(gpu);
        passes.frame_uniform.set(gpu, &FrameUniform::new(&stage.settings, frame, size.as_vec2(), &cascades));
        passes.outline.prepare(gpu, &stage.settings.outline, size.y);
        passes.distortion.prepare(gpu, &stage.settings.distortion, frame);

        let mut recorder = Recorder {
            encoder: gpu.device.create_command_encoder(&Default::default()),
            meshes: &uploaded.meshes,
            static_instances: &uploaded.instances,
            moving_instances: &moving.buffer,
            stopwatch: self.stopwatch.as_mut(),
            is_rehearsal: true,
            draw_calls: 0,
        };
        if let Some(plan) = rehearsal {
            passes.record(&mut recorder, &Job { gpu, uploaded, targets, plan, output });
        }
        (recorder.is_rehearsal, recorder.draw_calls) = (false, 0);
        passes.record(&mut recorder, &Job { gpu, uploaded, targets, plan, output });
        self.last_submission = Some(gpu.queue.submit([recorder.encoder.finish()]));
        Stats { draw_calls: recorder.draw_calls, uploaded_bytes: gpu.take_uploaded() }
    }
}

/// All that the passes of one frame read.
struct Job<'a> {
    gpu: &'a Gpu,
    uploaded: &'a Uploaded,
    targets: &'a Targets,
    plan: Plan,
    output: &'a wgpu::TextureView,
}

impl Passes {
    fn upload(&self, gpu: &Gpu, stage: &Arc<StaticScene>, assets: &crate::scene::SceneAssets) -> Uploaded {
        let mut meshes = Meshes::new(gpu, &self.layouts.picture);
        meshes.sync(gpu, assets, &self.layouts.picture);
        let mut instances: Vec<Instance> = Vec::with_capacity(stage.opaque.len() + stage.hidden.len());
        Uploaded {
            stage: stage.clone(),
            props: Chunks::new(&stage.opaque, &meshes, &mut instances),
            hidden: Chunks::new(&stage.hidden, &meshes, &mut instances),
            instances: gpu.buffer(wgpu::BufferUsages::VERTEX, &instances),
            meshes,
            lenses: Vec::new(),
            normal_map: self.distortion.bind(gpu, stage.normal_map.as_deref()),
            cascades: None,
            casters: Vec::new(),
            removed: [0; 2],
            removed_casters: Vec::new(),
            frames_drawn: 0,
        }
    }

    /// The order of a frame.
    fn record(&self, recorder: &mut Recorder<'_>, job: &Job<'_>) {
        let &Job { gpu, uploaded, targets, ref plan, .. } = job;
        let settings = &uploaded.stage.settings;
        let groups = Groups { frame: &self.frame_group, no_picture: &self.no_picture, depths: &targets.depths_group };

        plan.shadows.iter().for_each(|redraw| self.shadows.draw(gpu, recorder, redraw));
        if !plan.panes.is_empty() {
            self.lenses.draw_hidden(gpu, recorder, targets, groups, &plan.panes, &plan.hidden);
        }

        let mut pass = recorder.pass("opaque", Canvas::Fresh(&targets.color, Some(&targets.depth)));
        self.opaque.draw(&mut pass, groups, &plan.opaque, settings);
        drop(pass);

        let mut pass = recorder.pass("outline and blended", Canvas::Over(&targets.color));
        self.outline.draw(&mut pass, groups, &settings.outline);
        for blend in &plan.blends {
            match blend {
                Blend::Sheet(sheet, draw) => self.sheets.draw(&mut pass, groups, *sheet, draw),
                Blend::Lens(look, draw) => self.lenses.draw(&mut pass, groups, &uploaded.lenses[*look], draw),
                Blend::Faded(parts) => {
                    let parts = &plan.faded[parts.clone()];
                    drop(pass);
                    self.fade.draw_depth(recorder, targets, groups, parts);
                    pass = recorder.pass("faded and blended", Canvas::Over(&targets.color));
                    self.fade.draw(&mut pass, groups, &self.outline, parts);
                }
            }
        }
        drop(pass);

        let mut pass = recorder.pass("present", Canvas::Fresh(job.output, None));
        self.distortion.draw(&mut pass, groups, targets, plan.is_wet.then_some(&uploaded.normal_map));
    }
}
