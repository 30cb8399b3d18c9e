//! Particles, glows and the landing marker. Each is an instance of a unit quad: see `sprite.wgsl`.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Pipeline, PipelineDesc};
use super::shaders::Shaders;

pub struct SpritePass(Pipeline);

impl SpritePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let groups = [&layouts.frame, &layouts.texture, &layouts.depths];
        Self(PipelineDesc::transparent("sprite", &shaders.module(gpu, "sprite"), &groups).build(gpu))
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, sprites: &Draw) {
        pass.set_pipeline(&self.0, &[], &[groups.frame, groups.no_texture, groups.depths]);
        pass.draw(sprites);
    }
}
