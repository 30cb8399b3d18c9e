//! The opaque pass: lit meshes, then the sea and the sky where those left room. See `opaque.wgsl` and `backdrop.wgsl`.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::shaders::Shaders;
use crate::level::settings::Settings;

/// Draws with a pipeline built on `opaque.wgsl`, putting each textured mesh's albedo in group 1.
pub fn draw_surfaces(
    pass: &mut PassEncoder<'_>,
    pipeline: &Pipeline,
    flags: &[ShaderFlag],
    groups: &[&wgpu::BindGroup],
    draws: &[Draw],
) {
    let meshes = pass.meshes;
    let albedo = |draw: &Draw| meshes.get(draw.mesh).albedo.as_ref();
    for run in draws.chunk_by(|a, b| albedo(a) == albedo(b)) {
        pass.set_pipeline(pipeline, &[flags, &[("TEXTURED", albedo(&run[0]).is_some())]].concat(), groups);
        if let Some(albedo) = albedo(&run[0]) {
            pass.raw.set_bind_group(1, albedo, &[]);
        }
        run.iter().for_each(|draw| pass.draw(draw));
    }
}

pub struct OpaquePass {
    surfaces: Pipeline,
    sea: Pipeline,
    sky: Pipeline,
}

impl OpaquePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let surfaces = PipelineDesc {
            label: "opaque",
            // It includes `opaque.wgsl`, so one module serves all three.
            module: &shaders.module(gpu, "backdrop"),
            vertex: "vs_surface",
            fragment: Some("fs_opaque"),
            groups: &[&layouts.frame, &layouts.texture],
            geometry: Geometry::Meshes,
            output: Output::Opaque,
        };
        let sea = PipelineDesc {
            label: "sea",
            vertex: "vs_sea",
            fragment: Some("fs_sea"),
            groups: &[&layouts.frame],
            geometry: Geometry::Procedural,
            ..surfaces
        };
        let sky = PipelineDesc {
            label: "sky",
            vertex: "vs_sky",
            fragment: Some("fs_sky"),
            output: Output::Background,
            ..sea
        };
        Self { surfaces: surfaces.build(gpu), sea: sea.build(gpu), sky: sky.build(gpu) }
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, draws: &[Draw], settings: &Settings) {
        draw_surfaces(pass, &self.surfaces, &[], &[groups.frame, groups.no_texture], draws);
        if settings.sea.is_some() {
            pass.set_pipeline(&self.sea, &[], &[groups.frame]);
            pass.draw_triangles(2);
        }
        let flags = [("CLOUDS", settings.sky.clouds > 0.0), ("STARS", settings.sky.stars > 0.0)];
        pass.set_pipeline(&self.sky, &flags, &[groups.frame]);
        pass.draw_triangles(1);
    }
}
