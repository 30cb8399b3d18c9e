//! Draws the sun's shadow maps. See `shadow.wgsl`. `shadow_cache.rs` says which parts of them need it.

use glam::{IVec2, Mat4, UVec2};

use super::batches::Draw;
use super::bind_groups::Layouts;
use super::cascade::{CASCADE_COUNT, Cascade, TexelRect};
use super::encoder::{Attachments, FrameEncoder};
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc};
use super::resources::UniformBuffer;
use super::shaders::Shaders;
use super::targets::SHADOW_FORMAT;

/// What must be redrawn of one cascade.
pub struct ShadowUpdate {
    pub layer: usize,
    pub cascade: Cascade,
    pub is_whole: bool,
    pub patches: Vec<ShadowPatch>,
}

/// A rectangle of a cascade's window, which lies `shift` texels further on in the map, and the casters that overlap it.
pub struct ShadowPatch {
    pub rect: TexelRect,
    pub shift: IVec2,
    pub casters: Vec<Draw>,
}

struct ShadowMap {
    view: wgpu::TextureView,
    view_projection: UniformBuffer<Mat4>,
    group: wgpu::BindGroup,
}

pub struct ShadowPass {
    opaque: Pipeline,
    alpha_tested: Pipeline,
    clear: Pipeline,
    pub map_size: u32,
    /// A texture array, with a layer for each cascade.
    pub maps: wgpu::TextureView,
    layers: [ShadowMap; CASCADE_COUNT],
}

impl ShadowPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts, map_size: u32) -> Self {
        let maps = gpu.render_target("shadow maps", UVec2::splat(map_size), CASCADE_COUNT as u32, SHADOW_FORMAT);
        let layers = std::array::from_fn(|layer| {
            let label = format!("shadow cascade {layer}");
            let (view_projection, group) = layouts.uniform_group(gpu, &label);
            let view = maps.texture().create_view(&wgpu::TextureViewDescriptor {
                label: Some(&label),
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer as u32,
                array_layer_count: Some(1),
                ..Default::default()
            });
            ShadowMap { view, view_projection, group }
        });
        let opaque = PipelineDesc {
            label: "shadow",
            module: &shaders.module(gpu, "shadow"),
            vertex: "vs_shadow",
            fragment: None,
            groups: &[&layouts.uniform],
            geometry: Geometry::Meshes,
            output: Output::Shadow,
        };
        let alpha_tested = PipelineDesc {
            label: "shadow, alpha-tested",
            vertex: "vs_alpha_test",
            fragment: Some("fs_alpha_test"),
            groups: &[&layouts.uniform, &layouts.material],
            ..opaque
        };
        let clear = PipelineDesc {
            label: "shadow clear",
            vertex: "vs_clear",
            geometry: Geometry::Procedural,
            output: Output::ShadowClear,
            ..opaque
        };
        let [opaque, alpha_tested, clear] = [opaque, alpha_tested, clear].map(|desc| desc.build(gpu));
        Self { opaque, alpha_tested, clear, map_size, maps, layers }
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut FrameEncoder<'_>,
        ShadowUpdate { layer, cascade, is_whole, patches }: &ShadowUpdate,
    ) {
        let map = &self.layers[*layer];
        map.view_projection.write(gpu, &cascade.view_projection());
        let load = if *is_whole { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let mut pass = encoder.begin_pass("shadow", Attachments::DepthOnly(&map.view, load));
        let meshes = pass.meshes;
        let alpha_mask =
            |draw: &Draw| meshes.get(draw.mesh).material.as_ref().filter(|material| material.is_alpha_tested);
        for ShadowPatch { rect, shift, casters } in patches {
            let (corner, size, side) =
                (rect.min.wrapping_add_signed(*shift), rect.max - rect.min, self.map_size as f32);
            pass.raw.set_viewport(shift.x as f32, shift.y as f32, side, side, 0.0, 1.0);
            pass.raw.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            if !is_whole {
                pass.set_pipeline(&self.clear, &[], &[&map.group]);
                pass.draw_triangles(1);
            }
            for run in casters.chunk_by(|a, b| alpha_mask(a) == alpha_mask(b)) {
                match alpha_mask(&run[0]) {
                    Some(material) => pass.set_pipeline(
                        &self.alpha_tested,
                        &[("CUT_OUT", material.is_cut_out)],
                        &[&map.group, &material.group],
                    ),
                    None => pass.set_pipeline(&self.opaque, &[], &[&map.group]),
                }
                run.iter().for_each(|draw| pass.draw(draw));
            }
        }
    }
}
