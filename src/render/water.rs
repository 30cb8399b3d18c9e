//! Streams. Each is an instance of a unit cube, which carries all its settings: see `water.wgsl`.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Pipeline, PipelineDesc};
use super::shaders::Shaders;

pub struct WaterPass(Pipeline);

impl WaterPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let groups = [&layouts.frame, &layouts.texture, &layouts.depths];
        Self(PipelineDesc::transparent("water", &shaders.module(gpu, "water"), &groups).build(gpu))
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, streams: &Draw) {
        pass.set_pipeline(&self.0, &[], &[groups.frame, groups.no_texture, groups.depths]);
        pass.draw(streams);
    }
}
