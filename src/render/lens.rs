//! Lenses, and the depth of the hidden objects that only they show. See `lens.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::batches::Draw;
use super::gpu::{Gpu, Resource, Slot, Uniform};
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders, Switch};
use super::recorder::{Canvas, NO_DEPTH, Pass, Recorder};
use super::shared::{Groups, Layouts, Targets};
use crate::scene::{Instance, LensMaterial};

/// Only this many of the nearest panes in view show hidden objects.
const MAX_PANES: usize = 32;
/// The binding that `Panes` has in the shader.
const PANES_SLOT: u32 = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ProjectionUniform {
    scroll: Vec4,
    emission: Vec3,
    pictures: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LensUniform {
    axes: [ProjectionUniform; 3],
    color: Vec3,
    interval: f32,
    hidden_color: Vec3,
    sharpness: f32,
    backdrop: Vec3,
    range: f32,
    show: u32,
    padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PanesUniform {
    into_pane: [Mat4; MAX_PANES],
    count: u32,
    padding: [u32; 3],
}

/// A [`LensMaterial`] on the GPU.
pub struct Material {
    group: wgpu::BindGroup,
    switches: [Switch; 2],
}

pub struct Lenses {
    pane: Pipeline,
    layout: wgpu::BindGroupLayout,
    hidden: Pipeline,
    panes: Uniform<PanesUniform>,
    panes_group: wgpu::BindGroup,
}

impl Lenses {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let layout = gpu.layout(0, &[[Slot::Uniform, Slot::Sampler].as_slice(), &[Slot::Picture; 6]].concat());
        let panes_layout = gpu.layout(PANES_SLOT, &[Slot::Uniform]);
        let pane = Recipe {
            module: &shaders.module(gpu, &["lens"]),
            vertex: "place",
            fragment: Some("look_through"),
            groups: &[&layouts.frame, &layout, &layouts.depths],
            geometry: Geometry::Sheets,
            output: Output::Blended,
        };
        let hidden = Recipe {
            fragment: Some("behind_a_pane"),
            groups: &[&layouts.frame, &panes_layout],
            geometry: Geometry::Solids,
            output: Output::DepthOnly,
            ..pane
        };
        let panes = Uniform::new(gpu);
        Self {
            pane: pane.build(gpu),
            hidden: hidden.build(gpu),
            panes_group: gpu.bind(&panes_layout, PANES_SLOT, &[&panes]),
            panes,
            layout,
        }
    }

    pub fn material(&self, gpu: &Gpu, LensMaterial { keys, textures: pictures }: &LensMaterial) -> Material {
        let projection = |axis: usize| {
            let keys = [&keys.x, &keys.y, &keys.z][axis];
            ProjectionUniform {
                scroll: (keys.scroll, keys.emission_scroll).into(),
                emission: keys.emission_color.rgb() * keys.emission_power,
                pictures: u32::from(pictures[axis].is_some()) | u32::from(pictures[axis + 3].is_some()) << 1,
            }
        };
        let uniform = Uniform::new(gpu);
        let values = LensUniform {
            axes: std::array::from_fn(projection),
            color: keys.color.rgb(),
            interval: keys.interval,
            hidden_color: keys.hidden_color.unwrap_or(keys.color).rgb(),
            sharpness: keys.sharpness,
            backdrop: keys.backdrop.rgb(),
            range: keys.range,
            show: keys.show as u32,
            padding: [0; 3],
        };
        uniform.set(gpu, &values);
        let (sampler, blank) = (gpu.sampler(wgpu::AddressMode::Repeat, None), gpu.blank_picture());
        let views =
            pictures.each_ref().map(|picture| picture.as_ref().map_or(blank.clone(), |picture| gpu.picture(picture)));
        let mut resources: Vec<&dyn Resource> = vec![&uniform, &sampler];
        resources.extend(views.iter().map(|view| view as &dyn Resource));
        Material {
            group: gpu.bind(&self.layout, 0, &resources),
            switches: [
                ("HAS_PICTURES", pictures.iter().any(Option::is_some)),
                ("HAS_EMISSION", values.axes.iter().any(|axis| axis.emission != Vec3::ZERO)),
            ],
        }
    }

    /// `panes` are those in view, from far to near.
    pub fn draw_hidden(
        &self,
        gpu: &Gpu,
        recorder: &mut Recorder<'_>,
        targets: &Targets,
        groups: Groups<'_>,
        panes: &[Instance],
        draws: &[Draw],
    ) {
        let mut uniform = PanesUniform { count: panes.len().min(MAX_PANES) as u32, ..Zeroable::zeroed() };
        for (matrix, pane) in uniform.into_pane.iter_mut().zip(panes.iter().rev()) {
            *matrix = pane.transform().inverse().into();
        }
        self.panes.set(gpu, &uniform);
        let mut pass = recorder.pass("hidden", Canvas::Depth(&targets.hidden_depth, NO_DEPTH));
        pass.set(&self.hidden, &[], &[groups.frame, &self.panes_group]);
        draws.iter().for_each(|draw| pass.draw(draw));
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, material: &Material, pane: &Draw) {
        pass.set(&self.pane, &material.switches, &[groups.frame, &material.group, groups.depths]);
        pass.draw(pane);
    }
}
