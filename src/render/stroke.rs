//! Rods that are too thin to rasterise, blended as lines. See `stroke.wgsl`. `batches.rs` picks them out.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::opaque::draw_surfaces;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc};
use super::shaders::Shaders;

pub struct StrokePass(Pipeline);

impl StrokePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let desc = PipelineDesc {
            label: "stroke",
            module: &shaders.module(gpu, "stroke"),
            vertex: "vs_stroke",
            fragment: Some("fs_stroke"),
            groups: &[&layouts.frame, &layouts.material, &layouts.depths],
            geometry: Geometry::Meshes,
            output: Output::Transparent,
        };
        Self(desc.build(gpu))
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, draws: &[Draw]) {
        draw_surfaces(pass, &self.0, &[], &[groups.frame, groups.no_material, groups.depths], draws);
    }
}
