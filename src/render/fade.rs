//! Draws a faded object as one layer: its depth first, then only the surface that is nearest.
//! `view/fade.rs` decides what fades.

use super::batches::Draw;
use super::gpu::Gpu;
use super::opaque::draw_surfaces;
use super::outline::Outline;
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders};
use super::recorder::{Canvas, Pass, Recorder};
use super::shared::{Groups, Layouts, Targets};

pub struct Fade {
    depth: Pipeline,
    color: Pipeline,
}

impl Fade {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let groups = [&layouts.frame, &layouts.picture, &layouts.depths, &layouts.uniform];
        let color = Recipe {
            module: &shaders.module(gpu, &["surface", "outline", "fade"]),
            vertex: "place_surface",
            fragment: Some("faded"),
            groups: &groups,
            geometry: Geometry::Solids,
            output: Output::Blended,
        };
        let depth = Recipe { fragment: Some("cut_out"), groups: &groups[..2], output: Output::DepthOnly, ..color };
        Self { depth: depth.build(gpu), color: color.build(gpu) }
    }

    pub fn draw_depth(&self, recorder: &mut Recorder<'_>, targets: &Targets, groups: Groups<'_>, parts: &[Draw]) {
        let mut pass = recorder.pass("fade depth", Canvas::Depth(&targets.faded_depth, 0.0));
        draw_surfaces(&mut pass, &self.depth, &[], &[groups.frame, groups.no_picture], parts);
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, outline: &Outline, parts: &[Draw]) {
        let groups = [groups.frame, groups.no_picture, groups.depths, &outline.group];
        draw_surfaces(pass, &self.color, &outline.switches, &groups, parts);
    }
}
