//! Culls and batches a frame into the lists that the passes draw, before any pass begins.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::Zeroable;

use super::batches::{Draw, DynamicInstances};
use super::cascade::Cascades;
use super::cull::Frustum;
use super::gpu_scene::GpuScene;
use super::material::shader_flags;
use super::meshes::{MeshHandle, Meshes};
use super::shadow::ShadowUpdate;
use super::water;
use crate::level::material::AlphaMode;
use crate::scene::water::WaterForm;
use crate::scene::{Frame, Instance, MeshId, MeshInstance, SceneAssets, Transparent};

pub enum TransparentDraw {
    /// Some of [`DrawLists::faded`].
    Faded(Range<usize>),
    Blended(Draw),
    Strokes(Vec<Draw>),
    Dots(Draw),
    Water(WaterForm, Draw),
    Sprites(Draw),
    Lens {
        material: usize,
        draw: Draw,
    },
}

#[derive(Default)]
pub struct DrawLists {
    pub shadows: Vec<ShadowUpdate>,
    /// `None` if there is neither sea nor pool.
    pub shores: Option<Draw>,
    pub opaque: Vec<Draw>,
    pub hidden: Vec<Draw>,
    /// The lenses in view, from back to front.
    pub panes: Vec<Instance>,
    pub faded: Vec<Draw>,
    /// From back to front.
    pub transparent: Vec<TransparentDraw>,
    pub silhouette: Vec<Draw>,
    pub has_distortion: bool,
}

impl DrawLists {
    pub fn new(
        scene: &mut GpuScene,
        frame: &Frame,
        frustum: &Frustum,
        cascades: Cascades,
        stroke_distance: f32,
        dynamic: &mut DynamicInstances,
    ) -> Self {
        let meshes = &scene.meshes;
        let mut lists = Self {
            shadows: scene.shadow_cache.update(frame, cascades, meshes, &scene.opaque, dynamic),
            shores: scene.shorelines.visible(&scene.baked, frame, meshes, frustum, dynamic),
            has_distortion: frame.distortion > 0.0,
            ..Self::default()
        };
        dynamic.add_visible(&frame.opaque, meshes, frustum, &mut lists.opaque);
        scene.opaque.add_visible(meshes, frustum, &frame.omitted, &mut lists.opaque);
        for item in &frame.transparent {
            if let Some(draw) = lists.cull_transparent(item, frame, meshes, frustum, dynamic) {
                lists.push_transparent(draw);
            }
        }
        dynamic.add_visible(&frame.silhouette, meshes, frustum, &mut lists.silhouette);
        lists.add_fine_detail(meshes, scene.opaque.strokes(meshes, frustum, &frame.omitted, stroke_distance));
        if !lists.panes.is_empty() {
            dynamic.add_visible(&frame.hidden, meshes, frustum, &mut lists.hidden);
            scene.hidden.add_visible(meshes, frustum, &[], &mut lists.hidden);
        }
        lists
    }

    /// What the opaque pass leaves out as finer than a pixel: rods, and the far parts of cut-outs. These are not sorted
    /// and write no depth. They go last, so that water behind them does not paint them out, unless a lens must hide them.
    fn add_fine_detail(&mut self, meshes: &Meshes, strokes: Vec<Draw>) {
        let is_cut_out = |draw: &&Draw| meshes.get(draw.mesh).material.as_ref().is_some_and(|it| it.is_cut_out);
        let cut_outs = self.opaque.iter().rev().filter(is_cut_out).cloned().map(TransparentDraw::Blended);
        let lens = self.transparent.iter().position(|draw| matches!(draw, TransparentDraw::Lens { .. }));
        let place = lens.unwrap_or(self.transparent.len());
        self.transparent.splice(place..place, [TransparentDraw::Strokes(strokes)].into_iter().chain(cut_outs));
    }

    /// One invisible draw with each pipeline that the scene may come to need.
    pub fn warm_up(scene: &GpuScene, assets: &SceneAssets, dynamic: &mut DynamicInstances) -> Self {
        let invisible = Instance::zeroed();
        let meshes = (0..assets.meshes.len() as MeshId).map(|id| scene.meshes.handle(id));
        let variants: BTreeMap<_, _> =
            meshes.map(|mesh| (shader_flags(scene.meshes.get(mesh).material.as_ref()), mesh)).collect();
        let surfaces: Vec<Draw> = variants.into_values().map(|mesh| dynamic.add(mesh, invisible)).collect();
        let quad = dynamic.add(MeshHandle::QUAD, invisible);
        let mut transparent = vec![
            TransparentDraw::Faded(0..surfaces.len()),
            TransparentDraw::Strokes(vec![quad.clone()]),
            TransparentDraw::Dots(quad.clone()),
            TransparentDraw::Sprites(quad.clone()),
        ];
        transparent.extend(WaterForm::ALL.map(|form| TransparentDraw::Water(form, quad.clone())));
        transparent
            .extend((0..assets.lenses.len()).map(|material| TransparentDraw::Lens { material, draw: quad.clone() }));
        let mut materials = assets.meshes.iter().filter_map(|mesh| mesh.material.as_ref());
        if materials.any(|material| material.alpha != AlphaMode::Opaque) {
            transparent.extend(surfaces.iter().cloned().map(TransparentDraw::Blended));
        }
        Self {
            shadows: Vec::new(),
            shores: Some(quad.clone()),
            opaque: surfaces.clone(),
            hidden: surfaces.clone(),
            faded: surfaces,
            panes: assets.lenses.iter().take(1).map(|_| invisible).collect(),
            transparent,
            silhouette: vec![quad],
            has_distortion: true,
        }
    }

    /// The draw for `item`, unless it is out of view.
    fn cull_transparent(
        &mut self,
        item: &Transparent,
        frame: &Frame,
        meshes: &Meshes,
        frustum: &Frustum,
        dynamic: &mut DynamicInstances,
    ) -> Option<TransparentDraw> {
        let mut if_visible = |mesh: MeshHandle, instance: &Instance| {
            frustum.intersects(meshes.bounds(mesh, instance)).then(|| dynamic.add(mesh, *instance))
        };
        match item {
            Transparent::Blended(MeshInstance { mesh, instance }) => {
                if_visible(meshes.handle(*mesh), instance).map(TransparentDraw::Blended)
            }
            Transparent::Dots(instance) => if_visible(MeshHandle::CUBE, instance).map(TransparentDraw::Dots),
            Transparent::Water(form, instance) => water::visible_mesh(*form, instance, meshes, frustum)
                .map(|mesh| TransparentDraw::Water(*form, dynamic.add(mesh, *instance))),
            Transparent::Sprite(instance) => if_visible(MeshHandle::QUAD, instance).map(TransparentDraw::Sprites),
            Transparent::Lens { material, instance } => {
                let draw = if_visible(MeshHandle::QUAD, instance)?;
                self.panes.push(*instance);
                Some(TransparentDraw::Lens { material: *material, draw })
            }
            Transparent::Faded(parts) => {
                let first = self.faded.len();
                dynamic.add_visible(&frame.faded[parts.clone()], meshes, frustum, &mut self.faded);
                (self.faded.len() > first).then_some(TransparentDraw::Faded(first..self.faded.len()))
            }
        }
    }

    /// Instances are drawn in order, so neighbours with one pipeline can share a draw call.
    fn push_transparent(&mut self, next: TransparentDraw) {
        use TransparentDraw::{Blended, Dots, Sprites, Water};
        match (self.transparent.last_mut(), next) {
            (Some(Dots(last)), Dots(next)) | (Some(Sprites(last)), Sprites(next)) => {
                last.instances.end = next.instances.end;
            }
            (Some(Blended(last)), Blended(next)) if last.mesh == next.mesh => last.instances.end = next.instances.end,
            (Some(Water(form, last)), Water(next_form, next)) if (*form, last.mesh) == (next_form, next.mesh) => {
                last.instances.end = next.instances.end;
            }
            (_, next) => self.transparent.push(next),
        }
    }
}
