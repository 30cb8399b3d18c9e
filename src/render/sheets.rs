//! Dot planes, streams and sprites: blended shapes that need nothing but their instance.
//! See `dots.wgsl`, `stream.wgsl` and `sprite.wgsl`.

use super::batches::Draw;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders};
use super::recorder::Pass;
use super::shared::{Groups, Layouts};

#[derive(Clone, Copy, PartialEq)]
pub enum Sheet {
    Dots,
    Stream,
    Sprite,
}

pub struct Sheets([Pipeline; 3]);

impl Sheets {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        Self([("dots", "place_plane"), ("stream", "place_stream"), ("sprite", "place_sprite")].map(|(name, vertex)| {
            let recipe = Recipe {
                module: &shaders.module(gpu, &[name]),
                vertex,
                fragment: Some(name),
                groups: &[&layouts.frame, &layouts.picture, &layouts.depths],
                geometry: Geometry::Sheets,
                output: Output::Blended,
            };
            recipe.build(gpu)
        }))
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, sheet: Sheet, draw: &Draw) {
        pass.set(&self.0[sheet as usize], &[], &[groups.frame, groups.no_picture, groups.depths]);
        pass.draw(draw);
    }
}
