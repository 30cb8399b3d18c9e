//! The see-through parts of models. See `blended.wgsl`.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::opaque::draw_surfaces;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc};
use super::shaders::Shaders;

pub struct BlendedPass(Pipeline);

impl BlendedPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let desc = PipelineDesc {
            label: "blended",
            module: &shaders.module(gpu, "blended"),
            vertex: "vs_surface",
            fragment: Some("fs_blended"),
            groups: &[&layouts.frame, &layouts.material, &layouts.depths],
            geometry: Geometry::Meshes,
            output: Output::Transparent,
        };
        Self(desc.build(gpu))
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, draw: &Draw) {
        let groups = [groups.frame, groups.no_material, groups.depths];
        draw_surfaces(pass, &self.0, &[], &groups, std::slice::from_ref(draw));
    }
}
