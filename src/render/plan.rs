//! Works out, before any pass begins, what each will draw.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::batches::{Chunks, Draw, Moving};
use super::cull::Frustum;
use super::lens::Material;
use super::meshes::Meshes;
use super::shadow::Cascade;
use super::sheets::Sheet;
use crate::scene::{Frame, Instance, Layer, MeshId, Stage};

/// A [`Stage`] on the GPU.
pub struct Uploaded {
    pub stage: Arc<Stage>,
    pub meshes: Meshes,
    pub instances: wgpu::Buffer,
    pub props: Chunks,
    pub hidden: Chunks,
    pub lenses: Vec<Material>,
    pub normal_map: wgpu::BindGroup,
    /// What the coarse shadow map holds now.
    pub far_shadows: Option<Cascade>,
    pub frames_drawn: u64,
}

pub enum Blend {
    /// Some of [`Plan::faded`].
    Faded(Range<usize>),
    Sheet(Sheet, Draw),
    Lens(usize, Draw),
}

#[derive(Default)]
pub struct Plan {
    pub near_casters: Vec<Draw>,
    /// Only when the coarse shadow map must be redrawn.
    pub far_casters: Option<Vec<Draw>>,
    pub opaque: Vec<Draw>,
    pub hidden: Vec<Draw>,
    pub panes: Vec<Instance>,
    pub faded: Vec<Draw>,
    /// From back to front.
    pub blends: Vec<Blend>,
    pub is_wet: bool,
}

impl Plan {
    pub fn new(
        uploaded: &Uploaded,
        frame: &Frame,
        view: &Frustum,
        [near, far]: [Cascade; 2],
        moving: &mut Moving,
    ) -> Self {
        let mut plan = Self { is_wet: frame.distortion > 0.0, ..Self::default() };
        let meshes = &uploaded.meshes;
        uploaded.props.visible(meshes, &near.frustum(), &frame.omitted, &mut plan.near_casters);
        for props in [&frame.props, &frame.faded] {
            moving.add_visible(props, meshes, &near.frustum(), &mut plan.near_casters);
        }
        if uploaded.far_shadows != Some(far) {
            uploaded.props.visible(meshes, &far.frustum(), &[], plan.far_casters.insert(Vec::new()));
        }

        moving.add_visible(&frame.props, meshes, view, &mut plan.opaque);
        uploaded.props.visible(meshes, view, &frame.omitted, &mut plan.opaque);
        for layer in &frame.layers {
            plan.add_layer(layer, frame, meshes, view, moving);
        }
        if !plan.panes.is_empty() {
            moving.add_visible(&frame.hidden, meshes, view, &mut plan.hidden);
            uploaded.hidden.visible(meshes, view, &[], &mut plan.hidden);
        }
        plan
    }

    /// A speck of everything that the stage might come to need.
    pub fn rehearsal(uploaded: &Uploaded, moving: &mut Moving) -> Self {
        let Uploaded { stage, meshes, .. } = uploaded;
        let nothing = Instance::zeroed();
        let painted = stage.meshes.iter().position(|mesh| mesh.texture.is_some()).map(|index| index as MeshId);
        let solids: Vec<Draw> =
            painted.into_iter().chain([meshes.cube]).map(|mesh| moving.add(mesh, nothing)).collect();
        let square = moving.add(meshes.square, nothing);
        let mut blends = vec![Blend::Faded(0..solids.len())];
        blends.extend([Sheet::Dots, Sheet::Stream, Sheet::Sprite].map(|sheet| Blend::Sheet(sheet, square.clone())));
        blends.extend((0..stage.lenses.len()).map(|look| Blend::Lens(look, square.clone())));
        let panes = stage.lenses.iter().take(1).map(|_| nothing).collect();
        Self {
            opaque: solids.clone(),
            hidden: solids.clone(),
            faded: solids,
            panes,
            blends,
            is_wet: true,
            ..Self::default()
        }
    }

    fn add_layer(&mut self, layer: &Layer, frame: &Frame, meshes: &Meshes, view: &Frustum, moving: &mut Moving) {
        let mut place = |mesh: MeshId, instance: &Instance| {
            view.sees(meshes.bounds(mesh, instance)).then(|| moving.add(mesh, *instance))
        };
        let (sheet, draw) = match layer {
            Layer::Dots(instance) => (Sheet::Dots, place(meshes.square, instance)),
            Layer::Water(instance) => (Sheet::Stream, place(meshes.cube, instance)),
            Layer::Sprite(instance) => (Sheet::Sprite, place(meshes.square, instance)),
            Layer::Lens { look, instance } => {
                if let Some(draw) = place(meshes.square, instance) {
                    self.panes.push(*instance);
                    self.blends.push(Blend::Lens(*look, draw));
                }
                return;
            }
            Layer::Faded(parts) => {
                let first = self.faded.len();
                moving.add_visible(&frame.faded[parts.clone()], meshes, view, &mut self.faded);
                self.blends.extend((self.faded.len() > first).then_some(Blend::Faded(first..self.faded.len())));
                return;
            }
        };
        match (draw, self.blends.last_mut()) {
            // Instances are drawn in order, so neighbours of one sort can share a draw.
            (Some(draw), Some(Blend::Sheet(last, run))) if *last == sheet => run.instances.end = draw.instances.end,
            (Some(draw), _) => self.blends.push(Blend::Sheet(sheet, draw)),
            (None, _) => {}
        }
    }
}
