//! Draws a faded object as one layer: its depth first, then only the surface that is nearest.
//! `view/fade.rs` decides what fades.

use super::batches::Draw;
use super::gpu::Gpu;
use super::opaque::SurfacePipelines;
use super::outline::Outline;
use super::pipeline::{Geometry, Output, Recipe, Shaders};
use super::recorder::{Canvas, Pass, Recorder};
use super::shared::{Groups, Layouts, Targets};
use crate::level::settings::OutlineMethod;

pub struct Fade {
    depth: SurfacePipelines,
    /// By outline method.
    color: [SurfacePipelines; 2],
}

impl Fade {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let groups = [&layouts.frame, &layouts.picture, &layouts.depths, &layouts.uniform].map(Some);
        let color = Recipe {
            module: &shaders.module(gpu, &["surface", "outline", "fade"]),
            vertex: "place_surface",
            fragment: Some("faded"),
            groups: &groups,
            geometry: Geometry::Solids,
            output: Output::Blended,
        };
        let depth = Recipe { fragment: Some("cut_out"), groups: &groups[..2], output: Output::DepthOnly, ..color };
        Self {
            depth: SurfacePipelines::new(gpu, layouts, depth, &[]),
            color: [false, true]
                .map(|is_roberts| SurfacePipelines::new(gpu, layouts, color, &[("ROBERTS", is_roberts)])),
        }
    }

    pub fn draw_depth(&self, recorder: &mut Recorder<'_>, targets: &Targets, groups: Groups<'_>, parts: &[Draw]) {
        self.depth.draw(
            &mut recorder.pass("fade depth", Canvas::Depth(&targets.faded_depth, 0.0)),
            &[groups.frame],
            parts,
        );
    }

    pub fn draw(
        &self,
        pass: &mut Pass<'_>,
        groups: Groups<'_>,
        outline: &Outline,
        method: OutlineMethod,
        parts: &[Draw],
    ) {
        self.color[method as usize].draw(pass, &[groups.frame, None, groups.depths, Some(&outline.group)], parts);
    }
}
