//! The opaque pass: lit meshes, then the sky where those left room. See `opaque.wgsl` and `backdrop.wgsl`.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::gpu::Gpu;
use super::material::shader_flags;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::shaders::Shaders;
use crate::level::settings::Settings;

/// Draws with a pipeline that includes `material.wgsl`, putting each mesh's material in group 1.
pub fn draw_surfaces(
    pass: &mut PassEncoder<'_>,
    pipeline: &Pipeline,
    flags: &[ShaderFlag],
    groups: &[&wgpu::BindGroup],
    draws: &[Draw],
) {
    let meshes = pass.meshes;
    let material = |draw: &Draw| meshes.get(draw.mesh).material.as_ref();
    for run in draws.chunk_by(|a, b| material(a) == material(b)) {
        pass.set_pipeline(pipeline, &[flags, &shader_flags(material(&run[0]))].concat(), groups);
        if let Some(material) = material(&run[0]) {
            pass.raw.set_bind_group(1, &material.group, &[]);
        }
        run.iter().for_each(|draw| pass.draw(draw));
    }
}

pub struct OpaquePass {
    surfaces: Pipeline,
    sky: Pipeline,
}

impl OpaquePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let surfaces = PipelineDesc {
            label: "opaque",
            // It includes `opaque.wgsl`, so one module serves both.
            module: &shaders.module(gpu, "backdrop"),
            vertex: "vs_surface",
            fragment: Some("fs_opaque"),
            groups: &[&layouts.frame, &layouts.material],
            geometry: Geometry::Meshes,
            output: Output::Opaque,
        };
        let sky = PipelineDesc {
            label: "sky",
            vertex: "vs_sky",
            fragment: Some("fs_sky"),
            groups: &[&layouts.frame],
            geometry: Geometry::Procedural,
            output: Output::Background,
            ..surfaces
        };
        Self { surfaces: surfaces.build(gpu), sky: sky.build(gpu) }
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, draws: &[Draw]) {
        draw_surfaces(pass, &self.surfaces, &[], &[groups.frame, groups.no_material], draws);
    }

    pub fn draw_sky(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, settings: &Settings) {
        let flags = [("CLOUDS", settings.sky.clouds > 0.0), ("STARS", settings.sky.stars > 0.0)];
        pass.set_pipeline(&self.sky, &flags, &[groups.frame]);
        pass.draw_triangles(1);
    }
}
