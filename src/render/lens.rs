//! The lens: a triplanar pattern on positions rebuilt from depth (`lens.wgsl`), and a depth pass for the hidden
//! objects that only a lens shows (`hidden.wgsl`).

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::batches::Draw;
use super::bind_groups::{Bindable, Binding, Layouts, SharedGroups};
use super::encoder::{Attachments, CLEAR_DEPTH, FrameEncoder, PassEncoder};
use super::gpu::Gpu;
use super::opaque::draw_surfaces;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::resources::{SamplerKind, UniformBuffer};
use super::shaders::Shaders;
use crate::scene::{Instance, LensMaterial};

/// Hidden objects are drawn once for every so many panes in view.
const MAX_PANES: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TriplanarAxis {
    pub scroll: Vec4,
    pub emission: Vec3,
    pub texture_bits: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LensUniform {
    pub axes: [TriplanarAxis; 3],
    pub color: Vec3,
    pub interval: f32,
    pub hidden_color: Vec3,
    pub sharpness: f32,
    pub backdrop: Vec3,
    pub range: f32,
    pub show: u32,
    padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PanesUniform {
    pub world_to_pane: [Mat4; MAX_PANES],
    pub count: u32,
    padding: [u32; 3],
}

/// A [`LensMaterial`] on the GPU.
pub struct GpuLensMaterial {
    group: wgpu::BindGroup,
    flags: [ShaderFlag; 2],
}

pub struct LensPass {
    pane: Pipeline,
    layout: wgpu::BindGroupLayout,
    hidden: Pipeline,
    panes_layout: wgpu::BindGroupLayout,
}

impl LensPass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let bindings = [[Binding::Uniform, Binding::Sampler].as_slice(), &[Binding::Texture; 6]].concat();
        let layout = gpu.bind_group_layout("lens material", &bindings);
        let groups = [&layouts.frame, &layout, &layouts.depths];
        let pane = PipelineDesc::transparent("lens", &shaders.module(gpu, "lens"), &groups).build(gpu);
        let hidden = PipelineDesc {
            label: "hidden depth",
            module: &shaders.module(gpu, "hidden"),
            vertex: "vs_main",
            fragment: Some("fs_main"),
            groups: &[&layouts.frame, &layouts.material, &layouts.uniform],
            geometry: Geometry::Meshes,
            output: Output::DepthOnly,
        };
        Self { pane, layout, hidden: hidden.build(gpu), panes_layout: layouts.uniform.clone() }
    }

    pub fn upload_material(&self, gpu: &Gpu, LensMaterial { keys, textures }: &LensMaterial) -> GpuLensMaterial {
        let axis_uniform = |axis: usize| {
            let keys = [&keys.x, &keys.y, &keys.z][axis];
            TriplanarAxis {
                scroll: (keys.scroll, keys.emission_scroll).into(),
                emission: keys.emission_color.rgb() * keys.emission_power,
                texture_bits: u32::from(textures[axis].is_some()) | u32::from(textures[axis + 3].is_some()) << 1,
            }
        };
        let uniform = UniformBuffer::new(gpu, "lens material");
        let values = LensUniform {
            axes: std::array::from_fn(axis_uniform),
            color: keys.color.rgb(),
            interval: keys.interval,
            hidden_color: keys.hidden_color.unwrap_or(keys.color).rgb(),
            sharpness: keys.sharpness,
            backdrop: keys.backdrop.rgb(),
            range: keys.range,
            show: keys.show as u32,
            padding: [0; 3],
        };
        uniform.write(gpu, &values);
        let (sampler, white) = (gpu.sampler(SamplerKind::Repeat), gpu.white_texture());
        let views = textures
            .each_ref()
            .map(|image| image.as_ref().map_or(white.clone(), |image| gpu.texture("lens pattern", image)));
        let mut resources: Vec<&dyn Bindable> = vec![&uniform, &sampler];
        resources.extend(views.iter().map(|view| view as &dyn Bindable));
        GpuLensMaterial {
            group: gpu.bind_group("lens material", &self.layout, &resources),
            flags: [
                ("HAS_TEXTURES", textures.iter().any(Option::is_some)),
                ("HAS_EMISSION", values.axes.iter().any(|axis| axis.emission != Vec3::ZERO)),
            ],
        }
    }

    /// `panes` are those in view.
    pub fn draw_hidden_depth(
        &self,
        gpu: &Gpu,
        encoder: &mut FrameEncoder<'_>,
        hidden_depth: &wgpu::TextureView,
        groups: SharedGroups<'_>,
        panes: &[Instance],
        draws: &[Draw],
    ) {
        let mut pass = encoder.begin_pass("hidden depth", Attachments::DepthOnly(hidden_depth, CLEAR_DEPTH));
        for batch in panes.chunks(MAX_PANES) {
            let mut values = PanesUniform { count: batch.len() as u32, ..Zeroable::zeroed() };
            for (matrix, pane) in values.world_to_pane.iter_mut().zip(batch) {
                *matrix = pane.transform().inverse().into();
            }
            let uniform = UniformBuffer::new(gpu, "lens panes");
            uniform.write(gpu, &values);
            let group = gpu.bind_group("lens panes", &self.panes_layout, &[&uniform]);
            draw_surfaces(&mut pass, &self.hidden, &[], &[groups.frame, groups.no_material, &group], draws);
        }
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, material: &GpuLensMaterial, pane: &Draw) {
        pass.set_pipeline(&self.pane, &material.flags, &[groups.frame, &material.group, groups.depths]);
        pass.draw(pane);
    }
}
