//! The post-process pass, which anti-aliases the scene into the output. See `post_process.wgsl`.

use super::bind_groups::Layouts;
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::shaders::Shaders;

pub struct PostProcessPass {
    pipeline: Pipeline,
    is_srgb: bool,
    pub is_supersampled: bool,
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
        Self { pipeline: desc.build(gpu), is_srgb: format.is_srgb(), is_supersampled: false }
    }

    /// For any pipeline that is built on `post_process.wgsl`.
    pub fn flags(&self) -> [ShaderFlag; 2] {
        [("DECODE_SRGB", self.is_srgb), ("SUPERSAMPLED", self.is_supersampled)]
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, frame: &wgpu::BindGroup, scene_color: &wgpu::BindGroup) {
        pass.set_pipeline(&self.pipeline, &self.flags(), &[frame, scene_color]);
        pass.draw_triangles(1);
    }
}
