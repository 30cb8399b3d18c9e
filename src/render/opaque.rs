//! Lit surfaces, then the sea and sky wherever those left room.

use super::batches::Draw;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Recipe, Shaders};
use super::recorder::Pass;
use super::shared::{Groups, Layouts};

/// A pipeline built on `surface.wgsl`, once for plain meshes and once for textured ones.
pub struct SurfacePipelines {
    plain: wgpu::RenderPipeline,
    textured: wgpu::RenderPipeline,
    blank: wgpu::BindGroup,
}

impl SurfacePipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, recipe: Recipe<'_>, switches: &[(&str, bool)]) -> Self {
        let build = |is_textured: bool| recipe.build(gpu, &[switches, &[("TEXTURED", is_textured)]].concat());
        let sampler = gpu.sampler(wgpu::AddressMode::Repeat, None);
        Self {
            plain: build(false),
            textured: build(true),
            blank: gpu.bind(&layouts.picture, 0, &[&gpu.blank_picture(), &sampler]),
        }
    }

    /// Fills group 1 with each mesh's texture.
    pub fn draw(&self, pass: &mut Pass<'_>, groups: &[Option<&wgpu::BindGroup>], draws: &[Draw]) {
        let meshes = pass.meshes;
        let paint = |draw: &Draw| meshes.get(draw.mesh).paint.as_ref();
        for alike in draws.chunk_by(|a, b| paint(a) == paint(b)) {
            pass.set(if paint(&alike[0]).is_some() { &self.textured } else { &self.plain }, groups);
            pass.raw.set_bind_group(1, paint(&alike[0]).unwrap_or(&self.blank), &[]);
            alike.iter().for_each(|draw| pass.draw(draw));
        }
    }
}

pub struct Opaque {
    surfaces: SurfacePipelines,
    sea: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
}

impl Opaque {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let surfaces = Recipe {
            module: &shaders.module(gpu, &["surface", "backdrop"]),
            vertex: "place_surface",
            fragment: Some("opaque"),
            groups: &[Some(&layouts.frame), Some(&layouts.picture)],
            geometry: Geometry::Solids,
            output: Output::Opaque,
        };
        let sea = Recipe {
            vertex: "place_sea",
            fragment: Some("sea"),
            groups: &[Some(&layouts.frame)],
            geometry: Geometry::Generated,
            ..surfaces
        };
        let sky = Recipe { vertex: "whole_screen", fragment: Some("sky"), output: Output::Behind, ..sea };
        Self {
            surfaces: SurfacePipelines::new(gpu, layouts, surfaces, &[]),
            sea: sea.build(gpu, &[]),
            sky: sky.build(gpu, &[]),
        }
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, draws: &[Draw], has_sea: bool) {
        self.surfaces.draw(pass, &[groups.frame], draws);
        if has_sea {
            pass.set(&self.sea, &[groups.frame]);
            pass.draw_triangles(2);
        }
        pass.set(&self.sky, &[groups.frame]);
        pass.draw_triangles(1);
    }
}
