//! The water distortion: a post-process that runs in place of the plain one while the screen is wet.
//! See `distortion.wgsl`. `view/distortion.rs` sets the intensity.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use image::RgbaImage;

use super::bind_groups::{Binding, Layouts};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::resources::{SamplerKind, UniformBuffer};
use super::shaders::Shaders;
use crate::level::settings::Distortion;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DistortionUniform {
    pub tiling: Vec2,
    pub scroll: f32,
    pub amount: f32,
}

pub struct DistortionPass {
    pipeline: Pipeline,
    layout: wgpu::BindGroupLayout,
    uniform: UniformBuffer<DistortionUniform>,
    default_normal_map: wgpu::TextureView,
}

impl DistortionPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts, format: wgpu::TextureFormat) -> Self {
        let layout = gpu.bind_group_layout("distortion", &[Binding::Uniform, Binding::Texture, Binding::Sampler]);
        let desc = PipelineDesc {
            label: "distortion",
            module: &shaders.module(gpu, "distortion"),
            vertex: "vs_post_process",
            fragment: Some("fs_distortion"),
            groups: &[&layouts.frame, &layouts.texture, &layout],
            geometry: Geometry::Procedural,
            output: Output::Final(format),
        };
        let ripples = image::load_from_memory(include_bytes!("../../assets/ripples.png")).expect("a test checks it");
        Self {
            pipeline: desc.build(gpu),
            layout,
            uniform: UniformBuffer::new(gpu, "distortion"),
            default_normal_map: gpu.texture("ripples", &ripples.into_rgba8()),
        }
    }

    /// With a level's own normal map, or else with the built-in one.
    pub fn bind_group(&self, gpu: &Gpu, normal_map: Option<&RgbaImage>) -> wgpu::BindGroup {
        let normal_map = normal_map.map_or(self.default_normal_map.clone(), |image| gpu.texture("normal map", image));
        gpu.bind_group("distortion", &self.layout, &[&self.uniform, &normal_map, &gpu.sampler(SamplerKind::Repeat)])
    }

    /// `time` is in seconds, and `intensity` from 0 to 1.
    pub fn prepare(&self, gpu: &Gpu, settings: &Distortion, time: f64, intensity: f32) {
        let scroll = (time * f64::from(settings.speed * settings.tiling.y)).fract() as f32;
        let amount = intensity * settings.strength;
        self.uniform.write(gpu, &DistortionUniform { tiling: settings.tiling, scroll, amount });
    }

    /// `flags` are the post-process pass's, and `distortion` is from [`Self::bind_group`].
    pub fn draw(
        &self,
        pass: &mut PassEncoder<'_>,
        flags: &[ShaderFlag],
        frame: &wgpu::BindGroup,
        scene_color: &wgpu::BindGroup,
        distortion: &wgpu::BindGroup,
    ) {
        pass.set_pipeline(&self.pipeline, flags, &[frame, scene_color, distortion]);
        pass.draw_triangles(1);
    }
}
