//! The post-process pass, which anti-aliases the scene into the output. See `post_process.wgsl`.

use glam::UVec2;

use super::bind_groups::Layouts;
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::shaders::Shaders;

pub struct PostProcessPass {
    pipeline: Pipeline,
    is_srgb: bool,
    is_supersampled: bool,
    is_same_size: bool,
}

impl PostProcessPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts, format: wgpu::TextureFormat) -> Self {
        let desc = PipelineDesc {
            label: "post-process",
            module: &shaders.module(gpu, "post_process"),
            vertex: "vs_post_process",
            fragment: Some("fs_post_process"),
            groups: &[&layouts.frame, &layouts.texture],
            geometry: Geometry::Procedural,
            output: Output::Final(format),
        };
        Self { pipeline: desc.build(gpu), is_srgb: format.is_srgb(), is_supersampled: false, is_same_size: true }
    }

    pub fn prepare(&mut self, scene: UVec2, output: UVec2) {
        (self.is_supersampled, self.is_same_size) = (scene.cmpge(2 * output).all(), scene == output);
    }

    /// For any pipeline that is built on `post_process.wgsl`.
    pub fn flags(&self) -> [ShaderFlag; 3] {
        [("DECODE_SRGB", self.is_srgb), ("SUPERSAMPLED", self.is_supersampled), ("SAME_SIZE", self.is_same_size)]
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, frame: &wgpu::BindGroup, scene_color: &wgpu::BindGroup) {
        pass.set_pipeline(&self.pipeline, &self.flags(), &[frame, scene_color]);
        pass.draw_triangles(1);
    }
}
