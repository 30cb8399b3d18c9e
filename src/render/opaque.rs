//! Lit surfaces, then the sea and sky wherever those left room.

use super::batches::Draw;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders, Switch};
use super::recorder::Pass;
use super::shared::{Groups, Layouts};
use crate::level::settings::Settings;

/// Draws with a pipeline built on `surface.wgsl`, putting each textured mesh's texture in group 1.
pub fn draw_surfaces(
    pass: &mut Pass<'_>,
    pipeline: &Pipeline,
    switches: &[Switch],
    groups: &[&wgpu::BindGroup],
    draws: &[Draw],
) {
    let meshes = pass.meshes;
    let paint = |draw: &Draw| meshes.get(draw.mesh).paint.as_ref();
    for alike in draws.chunk_by(|a, b| paint(a) == paint(b)) {
        pass.set(pipeline, &[switches, &[("TEXTURED", paint(&alike[0]).is_some())]].concat(), groups);
        if let Some(paint) = paint(&alike[0]) {
            pass.raw.set_bind_group(1, paint, &[]);
        }
        alike.iter().for_each(|draw| pass.draw(draw));
    }
}

pub struct Opaque {
    surfaces: Pipeline,
    sea: Pipeline,
    sky: Pipeline,
}

impl Opaque {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let surfaces = Recipe {
            module: &shaders.module(gpu, &["surface", "backdrop"]),
            vertex: "place_surface",
            fragment: Some("opaque"),
            groups: &[&layouts.frame, &layouts.picture],
            geometry: Geometry::Solids,
            output: Output::Opaque,
        };
        let sea = Recipe {
            vertex: "place_sea",
            fragment: Some("sea"),
            groups: &[&layouts.frame],
            geometry: Geometry::Generated,
            ..surfaces
        };
        let sky = Recipe { vertex: "whole_screen", fragment: Some("sky"), output: Output::Behind, ..sea };
        Self { surfaces: surfaces.build(gpu), sea: sea.build(gpu), sky: sky.build(gpu) }
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, draws: &[Draw], settings: &Settings) {
        draw_surfaces(pass, &self.surfaces, &[], &[groups.frame, groups.no_picture], draws);
        if settings.sea.is_some() {
            pass.set(&self.sea, &[], &[groups.frame]);
            pass.draw_triangles(2);
        }
        pass.set(
            &self.sky,
            &[("CLOUDS", settings.sky.clouds > 0.0), ("STARS", settings.sky.stars > 0.0)],
            &[groups.frame],
        );
        pass.draw_triangles(1);
    }
}
