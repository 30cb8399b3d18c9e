//! The post-process pass, which anti-aliases the scene into the output. See `post_process.wgsl`.

use super::bind_groups::Layouts;
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::shaders::Shaders;

/// For any pipeline that is built on `post_process.wgsl`.
pub fn output_flags(format: wgpu::TextureFormat) -> [ShaderFlag; 1] {
    [("DECODE_SRGB", format.is_srgb())]
}

pub struct PostProcessPass {
    pipeline: Pipeline,
    flags: [ShaderFlag; 1],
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
        Self { pipeline: desc.build(gpu), flags: output_flags(format) }
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, frame: &wgpu::BindGroup, scene_color: &wgpu::BindGroup) {
        pass.set_pipeline(&self.pipeline, &self.flags, &[frame, scene_color]);
        pass.draw_triangles(1);
    }
}
