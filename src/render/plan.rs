//! Works out, before any pass begins, what each will draw.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::batches::{Chunks, Draw, Moving};
use super::cull::Frustum;
use super::gpu::Gpu;
use super::lens::Material;
use super::meshes::{MeshHandle, Meshes};
use super::shadow::{Cascade, Redraw};
use super::sheets::Sheet;
use super::stale::{self, Patch};
use crate::scene::{Despawned, Frame, Instance, MeshId, MeshInstance, StaticScene, Transparent};

/// A [`StaticScene`] on the GPU.
pub struct Uploaded {
    pub stage: Arc<StaticScene>,
    pub meshes: Meshes,
    pub instances: wgpu::Buffer,
    pub props: Chunks,
    pub hidden: Chunks,
    pub lenses: Vec<Material>,
    pub normal_map: wgpu::BindGroup,
    /// What the shadow maps hold now: where they lie, and the props beyond the stage's own.
    pub cascades: Option<[Cascade; 2]>,
    pub casters: Vec<MeshInstance>,
    /// How many of [`Frame::despawned`] have been removed: opaque, then hidden.
    pub removed: [usize; 2],
    /// Removed instances that the shadow maps still hold.
    pub removed_casters: Vec<MeshInstance>,
    pub frames_drawn: u64,
}

impl Uploaded {
    pub fn remove_despawned(&mut self, gpu: &Gpu, despawned: &Despawned) {
        for &index in despawned.opaque.iter().skip(self.removed[0]) {
            self.props.remove(gpu, &self.instances, index);
            self.removed_casters.push(self.stage.opaque[index as usize]);
        }
        for &index in despawned.hidden.iter().skip(self.removed[1]) {
            self.hidden.remove(gpu, &self.instances, index);
        }
        self.removed = [despawned.opaque.len(), despawned.hidden.len()];
    }

    fn update_shadows(&mut self, frame: &Frame, cascades: [Cascade; 2], moving: &mut Moving) -> Vec<Redraw> {
        let before = std::mem::replace(&mut self.casters, [frame.opaque.as_slice(), &frame.faded].concat());
        let removed = std::mem::take(&mut self.removed_casters);
        let held = self.cascades.replace(cascades);
        let redraws = [self.casters.as_slice(), &[]].into_iter().enumerate().map(|(map, casters)| {
            let cascade = cascades[map];
            let patches = match held {
                Some(held) if held[map] == cascade && map == 0 => {
                    stale::patches(stale::changed(&before, casters).chain(&removed), &self.meshes, cascade)
                }
                Some(held) if held[map] == cascade => stale::patches(removed.iter(), &self.meshes, cascade),
                _ => vec![cascade.whole()],
            };
            let with_casters = |patch: Patch| {
                let mut draws = Vec::new();
                self.props.visible(&self.meshes, &cascade.frustum(patch), &[], &mut draws);
                moving.add_visible(casters, &self.meshes, &cascade.frustum(patch), &mut draws);
                (patch, draws)
            };
            Redraw { map, cascade, parts: patches.into_iter().map(with_casters).collect() }
        });
        redraws.filter(|redraw| !redraw.parts.is_empty()).collect()
    }
}

pub enum Blend {
    /// Some of [`Plan::faded`].
    Faded(Range<usize>),
    Sheet(Sheet, Draw),
    Lens(usize, Draw),
}

#[derive(Default)]
pub struct Plan {
    pub shadows: Vec<Redraw>,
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
        uploaded: &mut Uploaded,
        frame: &Frame,
        view: &Frustum,
        cascades: [Cascade; 2],
        moving: &mut Moving,
    ) -> Self {
        let mut plan = Self {
            shadows: uploaded.update_shadows(frame, cascades, moving),
            is_wet: frame.distortion > 0.0,
            ..Self::default()
        };
        let meshes = &uploaded.meshes;
        moving.add_visible(&frame.opaque, meshes, view, &mut plan.opaque);
        uploaded.props.visible(meshes, view, &frame.omitted, &mut plan.opaque);
        for layer in &frame.transparent {
            plan.add_layer(layer, frame, meshes, view, moving);
        }
        if !plan.panes.is_empty() {
            moving.add_visible(&frame.hidden, meshes, view, &mut plan.hidden);
            uploaded.hidden.visible(meshes, view, &[], &mut plan.hidden);
        }
        plan
    }

    /// A speck of everything that the stage might come to need.
    pub fn rehearsal(uploaded: &Uploaded, stage: &crate::scene::SceneAssets, moving: &mut Moving) -> Self {
        let Uploaded { meshes, .. } = uploaded;
        let nothing = Instance::zeroed();
        let painted =
            stage.meshes.iter().position(|mesh| mesh.texture.is_some()).map(|index| meshes.handle(index as MeshId));
        let solids: Vec<Draw> =
            painted.into_iter().chain([MeshHandle::CUBE]).map(|mesh| moving.add(mesh, nothing)).collect();
        let square = moving.add(MeshHandle::QUAD, nothing);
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

    fn add_layer(&mut self, layer: &Transparent, frame: &Frame, meshes: &Meshes, view: &Frustum, moving: &mut Moving) {
        let mut place = |mesh: MeshHandle, instance: &Instance| {
            view.sees(meshes.bounds(mesh, instance)).then(|| moving.add(mesh, *instance))
        };
        let (sheet, draw) = match layer {
            Transparent::Dots(instance) => (Sheet::Dots, place(MeshHandle::QUAD, instance)),
            Transparent::Water(instance) => (Sheet::Stream, place(MeshHandle::CUBE, instance)),
            Transparent::Sprite(instance) => (Sheet::Sprite, place(MeshHandle::QUAD, instance)),
            Transparent::Lens { material: look, instance } => {
                if let Some(draw) = place(MeshHandle::QUAD, instance) {
                    self.panes.push(*instance);
                    self.blends.push(Blend::Lens(*look, draw));
                }
                return;
            }
            Transparent::Faded(parts) => {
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
