//! The sea, pools, falls, geysers and their spray. `foam.wgsl` has what their shaders share.

use std::cell::OnceCell;

use glam::{UVec2, Vec3, Vec4};

use super::batches::Draw;
use super::bind_groups::{Binding, Layouts, SharedGroups};
use super::cull::{Aabb, Frustum};
use super::encoder::{Attachments, CLEAR_DEPTH, FrameEncoder, PassEncoder};
use super::foam_pattern;
use super::gpu::Gpu;
use super::meshes::{MeshHandle, Meshes};
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc};
use super::resources::{SamplerKind, UniformBuffer};
use super::shaders::Shaders;
use super::targets::DEPTH_FORMAT;
use crate::scene::Instance;
use crate::scene::water::WaterForm;

/// Metres by which a column's skirt may stand out from its box, beyond half its thickness.
const SKIRT: f32 = 1.5;
/// A column's thickness, with some of its skirt, over its distance, under which each rougher mesh will do.
const COLUMN_LODS: [f32; 2] = [0.18, 0.06];

/// The mesh to draw `instance` with, unless it is out of view.
pub fn visible_mesh(form: WaterForm, instance: &Instance, meshes: &Meshes, frustum: &Frustum) -> Option<MeshHandle> {
    let Aabb { centre, half } = meshes.bounds(MeshHandle::CUBE, instance);
    let (mesh, bounds) = match form {
        WaterForm::Pool => (MeshHandle::CUBE, Aabb { centre, half }),
        WaterForm::Puff | WaterForm::Ripple => (MeshHandle::QUAD, meshes.bounds(MeshHandle::QUAD, instance)),
        WaterForm::Column => {
            let thickness = instance.transform().z_axis.length();
            let seen = (thickness + SKIRT / 2.0) / Aabb { centre, half }.distance(frustum.eye);
            let lod = COLUMN_LODS.iter().filter(|&&threshold| seen < threshold).count();
            (MeshHandle::COLUMNS[lod], Aabb { centre, half: half + thickness / 2.0 + SKIRT })
        }
    };
    frustum.intersects(bounds).then_some(mesh)
}

/// What water's shaders read, at one size of picture.
struct WaterBindGroup {
    shore_map: wgpu::TextureView,
    group: wgpu::BindGroup,
}

pub struct WaterPass {
    shore: Pipeline,
    sea: Pipeline,
    /// By [`WaterForm`].
    forms: [Pipeline; 4],
    layout: wgpu::BindGroupLayout,
    subject: UniformBuffer<Vec4>,
    gpu: Gpu,
    size: UVec2,
    /// Both are made when water is first drawn, which keeps them out of a dry level's first frame.
    pattern: OnceCell<wgpu::TextureView>,
    bindings: OnceCell<WaterBindGroup>,
}

impl WaterPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let layout =
            gpu.bind_group_layout("water", &[Binding::Texture, Binding::Sampler, Binding::Depth, Binding::Uniform]);
        let groups = [&layouts.frame, &layout, &layouts.depths];
        let [shore, sea, pool, column, spray] =
            ["shore", "sea", "pool", "column", "spray"].map(|name| shaders.module(gpu, name));
        let shore =
            PipelineDesc { output: Output::DepthOnly, ..PipelineDesc::transparent("shore", &shore, &groups[..1]) };
        let sea = PipelineDesc {
            label: "sea",
            module: &sea,
            vertex: "vs_sea",
            fragment: Some("fs_sea"),
            groups: &groups[..2],
            geometry: Geometry::Procedural,
            output: Output::Opaque,
        };
        let forms = [
            PipelineDesc::transparent("pool", &pool, &groups),
            PipelineDesc { geometry: Geometry::Meshes, ..PipelineDesc::transparent("column", &column, &groups) },
            PipelineDesc { fragment: Some("fs_puff"), ..PipelineDesc::transparent("puff", &spray, &groups) },
            PipelineDesc { fragment: Some("fs_ripple"), ..PipelineDesc::transparent("ripple", &spray, &groups) },
        ];
        Self {
            shore: shore.build(gpu),
            sea: sea.build(gpu),
            forms: forms.map(|desc| desc.build(gpu)),
            layout,
            subject: UniformBuffer::new(gpu, "water subject"),
            gpu: gpu.clone(),
            size: UVec2::ONE,
            pattern: OnceCell::new(),
            bindings: OnceCell::new(),
        }
    }

    pub fn prepare(&mut self, size: UVec2, subject: Vec3) {
        self.subject.write(&self.gpu, &subject.extend(1.0));
        if std::mem::replace(&mut self.size, size) != size {
            self.bindings.take();
        }
    }

    fn bindings(&self) -> &WaterBindGroup {
        let gpu = &self.gpu;
        self.bindings.get_or_init(|| {
            let pattern = self.pattern.get_or_init(|| gpu.texture("foam pattern", &foam_pattern::generate()));
            let shore_map = gpu.render_target("shore map", self.size, 1, DEPTH_FORMAT);
            let group = gpu.bind_group(
                "water",
                &self.layout,
                &[pattern, &gpu.sampler(SamplerKind::Repeat), &shore_map, &self.subject],
            );
            WaterBindGroup { shore_map, group }
        })
    }

    /// A depth buffer serves as the map, since its test keeps the greatest value, and so the nearest shore.
    pub fn draw_shore_map(&self, encoder: &mut FrameEncoder<'_>, groups: SharedGroups<'_>, stretches: &Draw) {
        let mut pass = encoder.begin_pass("shore", Attachments::DepthOnly(&self.bindings().shore_map, CLEAR_DEPTH));
        pass.set_pipeline(&self.shore, &[], &[groups.frame]);
        pass.draw(stretches);
    }

    pub fn draw_sea(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>) {
        pass.set_pipeline(&self.sea, &[], &[groups.frame, &self.bindings().group]);
        pass.draw_triangles(2);
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, form: WaterForm, draw: &Draw) {
        pass.set_pipeline(&self.forms[form as usize], &[], &[groups.frame, &self.bindings().group, groups.depths]);
        pass.draw(draw);
    }
}
