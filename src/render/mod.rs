//! A forward renderer on wgpu. It draws a [`StaticScene`] and a [`Frame`], and knows no entity and no rule.
//!
//! [`Renderer::draw`] brings the scene on the GPU up to date (`gpu_scene`), culls and batches it (`draw_lists`), and
//! encodes the passes in order (`passes`). Each pass has a file here and a shader of the same name in `shaders/`.

// Thin layers over wgpu.
mod bind_groups;
mod encoder;
mod gpu;
mod gpu_timer;
mod mipmaps;
mod offscreen;
mod pipeline;
mod resources;
mod shaders;

// What is drawn, and what all passes share.
mod batches;
mod cascade;
mod column_mesh;
mod cull;
mod dirty_rects;
mod draw_lists;
mod foam_pattern;
mod frame_uniform;
mod gpu_scene;
mod material;
mod meshes;
mod quality;
mod shadow_cache;
mod shoreline;
mod targets;

// The passes.
mod blended;
mod distortion;
mod dots;
mod fade;
mod lens;
mod opaque;
mod outline;
mod overlay;
mod passes;
mod post_process;
mod shadow;
mod silhouette;
mod sprite;
mod stroke;
mod water;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::UVec2;

use self::batches::DynamicInstances;
use self::cull::Frustum;
use self::draw_lists::DrawLists;
use self::encoder::FrameEncoder;
use self::frame_uniform::FrameUniform;
pub use self::gpu::Gpu;
use self::gpu_scene::GpuScene;
pub use self::gpu_timer::GpuTimer;
pub use self::offscreen::Offscreen;
pub use self::overlay::Overlay;
use self::passes::{PassInputs, Passes};
pub use self::quality::QualityParams;
pub use self::shaders::Shaders;
use self::targets::RenderTargets;
use crate::scene::{Frame, StaticScene};

/// What one frame asked of the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub draw_calls: u32,
    pub uploaded_bytes: u64,
}

pub struct Renderer {
    /// Set this to have the passes timed.
    pub timer: Option<GpuTimer>,
    pub last_submission: Option<wgpu::SubmissionIndex>,
    gpu: Gpu,
    quality: QualityParams,
    passes: Passes,
    dynamic: DynamicInstances,
    targets: Option<RenderTargets>,
    scene: Option<GpuScene>,
}

impl Renderer {
    /// `format` is that of the views that it will draw on.
    pub fn new(gpu: &Gpu, shaders: &Shaders, format: wgpu::TextureFormat, quality: QualityParams) -> Self {
        Self {
            timer: None,
            last_submission: None,
            gpu: gpu.clone(),
            quality,
            passes: Passes::new(gpu, shaders, format, quality.shadow_map_size.min(gpu.max_side())),
            dynamic: DynamicInstances::new(gpu),
            targets: None,
            scene: None,
        }
    }

    /// Renders at `size` pixels, and stretches the result over `output`.
    pub fn draw(&mut self, baked: &Arc<StaticScene>, frame: &Frame, size: UVec2, output: &wgpu::TextureView) -> Stats {
        let Self { gpu, passes, dynamic, .. } = self;
        let output_size = UVec2::new(output.texture().width(), output.texture().height());
        let size = self.quality.target_size(size, output_size);
        // Both sides shrink alike, which keeps the aspect ratio.
        let size = (size / size.max_element().div_ceil(gpu.max_side()).max(1)).max(UVec2::ONE);
        self.targets.take_if(|targets| targets.size != size);
        let targets = self.targets.get_or_insert_with(|| RenderTargets::new(gpu, &passes.layouts, size));

        self.scene.take_if(|scene| !Arc::ptr_eq(&scene.baked, baked));
        let scene = self
            .scene
            .get_or_insert_with(|| GpuScene::new(gpu, &passes.layouts, &passes.distortion, baked, &frame.assets));
        scene.sync(gpu, &passes.layouts, &passes.lens, frame);

        // Drivers compile a pipeline at its first use. The first frame goes out as soon as it can, and the second
        // warms up all the other pipelines, so that no compilation stutters the game later.
        let warm_up = (scene.frames_drawn == 1).then(|| DrawLists::warm_up(scene, &frame.assets, dynamic));
        scene.frames_drawn += 1;
        let cascades = cascade::around_focus(&baked.settings.sun, frame, passes.shadow.map_size);
        let frustum = Frustum::of_camera(&frame.camera, size.as_vec2());
        let frame_uniform = FrameUniform::new(&baked.settings, frame, size.as_vec2(), &cascades);
        let lists = DrawLists::new(scene, frame, &frustum, cascades, frame_uniform.stroke_distance, dynamic);
        dynamic.upload(gpu);
        passes.prepare(gpu, &baked.settings, frame, &frame_uniform, output_size);

        let mut encoder = FrameEncoder {
            raw: gpu.command_encoder("frame"),
            meshes: &scene.meshes,
            static_instances: &scene.instances,
            dynamic_instances: &dynamic.buffer,
            timer: self.timer.as_mut(),
            is_warm_up: true,
            draw_calls: 0,
        };
        let inputs = PassInputs { gpu, scene, targets, output };
        if let Some(lists) = warm_up {
            passes.encode(&mut encoder, inputs, &lists);
        }
        (encoder.is_warm_up, encoder.draw_calls) = (false, 0);
        passes.encode(&mut encoder, inputs, &lists);
        self.last_submission = Some(gpu.queue.submit([encoder.raw.finish()]));
        Stats { draw_calls: encoder.draw_calls, uploaded_bytes: gpu.take_uploaded_bytes() }
    }
}
