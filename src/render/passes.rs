//! Every pass, and the order in which a frame runs them.

use glam::UVec2;

use super::bind_groups::{Layouts, SharedGroups};
use super::blended::BlendedPass;
use super::distortion::DistortionPass;
use super::dots::DotsPass;
use super::draw_lists::{DrawLists, TransparentDraw};
use super::encoder::{Attachments, FrameEncoder};
use super::fade::FadePass;
use super::frame_uniform::FrameUniform;
use super::gpu::Gpu;
use super::gpu_scene::GpuScene;
use super::lens::LensPass;
use super::material::MaterialUploader;
use super::opaque::OpaquePass;
use super::outline::OutlinePass;
use super::post_process::PostProcessPass;
use super::resources::{SamplerKind, UniformBuffer};
use super::shaders::Shaders;
use super::shadow::ShadowPass;
use super::silhouette::SilhouettePass;
use super::sprite::SpritePass;
use super::stroke::StrokePass;
use super::targets::RenderTargets;
use super::water::WaterPass;
use crate::level::material::Material;
use crate::level::settings::Settings;
use crate::scene::Frame;

pub struct Passes {
    pub layouts: Layouts,
    frame_uniform: UniformBuffer<FrameUniform>,
    frame_group: wgpu::BindGroup,
    no_texture_group: wgpu::BindGroup,
    no_material_group: wgpu::BindGroup,
    pub shadow: ShadowPass,
    opaque: OpaquePass,
    outline: OutlinePass,
    fade: FadePass,
    blended: BlendedPass,
    stroke: StrokePass,
    dots: DotsPass,
    water: WaterPass,
    sprite: SpritePass,
    silhouette: SilhouettePass,
    pub lens: LensPass,
    post_process: PostProcessPass,
    pub distortion: DistortionPass,
}

#[derive(Clone, Copy)]
pub struct PassInputs<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a GpuScene,
    pub targets: &'a RenderTargets,
    pub output: &'a wgpu::TextureView,
}

impl Passes {
    pub fn new(gpu: &Gpu, shaders: &Shaders, output_format: wgpu::TextureFormat, shadow_map_size: u32) -> Self {
        let layouts = Layouts::new(gpu);
        let shadow = ShadowPass::new(gpu, shaders, &layouts, shadow_map_size);
        let outline = OutlinePass::new(gpu, shaders, &layouts);
        let frame_uniform = UniformBuffer::new(gpu, "frame");
        let [compare, repeat] = [SamplerKind::Shadow, SamplerKind::Repeat].map(|kind| gpu.sampler(kind));
        Self {
            frame_group: gpu.bind_group(
                "frame",
                &layouts.frame,
                &[&frame_uniform, &shadow.maps, &compare, &outline.uniform],
            ),
            no_texture_group: gpu.bind_group("no texture", &layouts.texture, &[&gpu.white_texture(), &repeat]),
            no_material_group: MaterialUploader::new(gpu, &layouts.material).upload(&Material::default()).group,
            frame_uniform,
            shadow,
            opaque: OpaquePass::new(gpu, shaders, &layouts),
            outline,
            fade: FadePass::new(gpu, shaders, &layouts),
            blended: BlendedPass::new(gpu, shaders, &layouts),
            stroke: StrokePass::new(gpu, shaders, &layouts),
            dots: DotsPass::new(gpu, shaders, &layouts),
            water: WaterPass::new(gpu, shaders, &layouts),
            sprite: SpritePass::new(gpu, shaders, &layouts),
            silhouette: SilhouettePass::new(gpu, shaders, &layouts),
            lens: LensPass::new(gpu, shaders, &layouts),
            post_process: PostProcessPass::new(gpu, shaders, &layouts, output_format),
            distortion: DistortionPass::new(gpu, shaders, &layouts, output_format),
            layouts,
        }
    }

    /// Writes this frame's uniforms.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        settings: &Settings,
        frame: &Frame,
        frame_uniform: &FrameUniform,
        output_size: UVec2,
    ) {
        self.frame_uniform.write(gpu, frame_uniform);
        let size = frame_uniform.size.as_uvec2();
        let supersampling = (size / output_size).min_element().clamp(1, 2);
        self.outline.prepare(gpu, &settings.outline, frame_uniform, supersampling);
        self.post_process.prepare(size, output_size);
        self.water.prepare(size, frame.subject);
        self.distortion.prepare(gpu, &settings.distortion, frame.time, frame.distortion);
    }

    pub fn encode(&self, encoder: &mut FrameEncoder<'_>, inputs: PassInputs<'_>, lists: &DrawLists) {
        let PassInputs { gpu, scene, targets, output } = inputs;
        let settings = &scene.baked.settings;
        let groups = SharedGroups {
            frame: &self.frame_group,
            no_texture: &self.no_texture_group,
            no_material: &self.no_material_group,
            depths: &targets.depths_group,
        };

        lists.shadows.iter().for_each(|update| self.shadow.draw(gpu, encoder, update));
        if !lists.panes.is_empty() {
            self.lens.draw_hidden_depth(gpu, encoder, &targets.hidden_depth, groups, &lists.panes, &lists.hidden);
        }
        if let Some(shores) = &lists.shores {
            self.water.draw_shore_map(encoder, groups, shores);
        }

        let mut pass = encoder.begin_pass("opaque", Attachments::Clear(&targets.color, Some(&targets.depth)));
        self.opaque.draw(&mut pass, groups, &lists.opaque);
        if settings.sea.is_some() {
            self.water.draw_sea(&mut pass, groups);
        }
        self.opaque.draw_sky(&mut pass, groups, settings);
        drop(pass);

        if settings.outline.thickness > 0.0 {
            self.outline.draw(encoder, targets, groups);
        }

        // All that is blended shares one render pass, which only a faded object interrupts.
        let mut pass = encoder.begin_pass("transparent", Attachments::Load(&targets.color));
        for item in &lists.transparent {
            match item {
                TransparentDraw::Blended(draw) => self.blended.draw(&mut pass, groups, draw),
                TransparentDraw::Strokes(draws) => self.stroke.draw(&mut pass, groups, draws),
                TransparentDraw::Dots(draw) => self.dots.draw(&mut pass, groups, draw),
                TransparentDraw::Water(form, draw) => self.water.draw(&mut pass, groups, *form, draw),
                TransparentDraw::Sprites(draw) => self.sprite.draw(&mut pass, groups, draw),
                TransparentDraw::Lens { material, draw } => {
                    self.lens.draw(&mut pass, groups, &scene.lens_materials[*material], draw);
                }
                TransparentDraw::Faded(parts) => {
                    drop(pass);
                    self.fade.draw(encoder, targets, groups, &self.outline, &lists.faded[parts.clone()]);
                    pass = encoder.begin_pass("transparent", Attachments::Load(&targets.color));
                }
            }
        }
        drop(pass);
        self.silhouette.draw(encoder, targets, groups, &lists.silhouette);

        let mut pass = encoder.begin_pass("post-process", Attachments::Clear(output, None));
        if lists.has_distortion {
            self.distortion.draw(
                &mut pass,
                &self.post_process.flags(),
                groups.frame,
                &targets.color_group,
                &scene.distortion_group,
            );
        } else {
            self.post_process.draw(&mut pass, groups.frame, &targets.color_group);
        }
    }
}
