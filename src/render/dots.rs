//! Dot planes. Each is an instance of a unit cube, which carries all its settings: see `dots.wgsl`.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Pipeline, PipelineDesc};
use super::shaders::Shaders;

pub struct DotsPass(Pipeline);

impl DotsPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let groups = [&layouts.frame, &layouts.texture, &layouts.depths];
        Self(PipelineDesc::transparent("dots", &shaders.module(gpu, "dots"), &groups).build(gpu))
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, planes: &Draw) {
        pass.set_pipeline(&self.0, &[], &[groups.frame, groups.no_texture, groups.depths]);
        pass.draw(planes);
    }
}
