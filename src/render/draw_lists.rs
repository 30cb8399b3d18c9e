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
        let moving_rods = dynamic.add_opaque(&frame.opaque, meshes, frustum, stroke_distance, &mut lists.opaque);
        scene.opaque.add_visible(meshes, frustum, &frame.omitted, &mut lists.opaque);

        // What the opaque pass leaves out as finer than a pixel: rods, and the far parts of cut-outs.
        let nearest = |draw: &Draw| {
            if draw.is_static { scene.opaque.nearest_depth(draw, frustum, stroke_distance) } else { 0.0 }
        };
        let rods = scene.opaque.strokes(meshes, frustum, &frame.omitted, stroke_distance);
        let rods = rods.into_iter().map(|draw| (nearest(&draw), vec![draw])).chain([moving_rods]);
        let is_cut_out = |draw: &&Draw| meshes.get(draw.mesh).material.as_ref().is_some_and(|it| it.is_cut_out);
        let cut_outs = lists.opaque.iter().rev().filter(is_cut_out);
        let fine_detail = (rods.map(|(depth, draws)| (depth, TransparentDraw::Strokes(draws))))
            .chain(cut_outs.map(|draw| (nearest(draw), TransparentDraw::Blended(draw.clone()))))
            .collect();

        let if_visible = |item: &Transparent| {
            let draw = lists.cull_transparent(item, frame, meshes, frustum, dynamic)?;
            Some((furthest_depth(item, frame, meshes, frustum), draw))
        };
        let sorted = frame.transparent.iter().filter_map(if_visible).collect();
        lists.interleave(sorted, fine_detail);
        dynamic.add_visible(&frame.silhouette, meshes, frustum, &mut lists.silhouette);
        if !lists.panes.is_empty() {
            dynamic.add_visible(&frame.hidden, meshes, frustum, &mut lists.hidden);
            scene.hidden.add_visible(meshes, frustum, &[], &mut lists.hidden);
        }
        lists
    }

    /// Fine detail writes no depth and is drawn in bulk, so it cannot be sorted exactly. Each draw of it, which comes
    /// with its nearest depth, follows the last of `sorted` that reaches further, since that might paint it out.
    /// A lens must hide it, so it all goes first if there is one.
    fn interleave(&mut self, mut sorted: Vec<(f32, TransparentDraw)>, mut fine_detail: Vec<(f32, TransparentDraw)>) {
        let mut furthest = f32::MIN;
        for (depth, _) in sorted.iter_mut().rev() {
            furthest = furthest.max(*depth);
            *depth = if self.panes.is_empty() { furthest } else { f32::MIN };
        }
        fine_detail.append(&mut sorted);
        fine_detail.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        fine_detail.into_iter().for_each(|(_, draw)| self.push_transparent(draw));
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
        use TransparentDraw::{Blended, Dots, Sprites, Strokes, Water};
        let follows = |last: &Draw, next: &Draw| {
            (last.mesh, last.is_static, last.instances.end) == (next.mesh, next.is_static, next.instances.start)
        };
        match (self.transparent.last_mut(), next) {
            (Some(Dots(last)), Dots(next)) | (Some(Sprites(last)), Sprites(next)) => {
                last.instances.end = next.instances.end;
            }
            (Some(Blended(last)), Blended(next)) if follows(last, &next) => last.instances.end = next.instances.end,
            (Some(Strokes(last)), Strokes(next)) => last.extend(next),
            (Some(Water(form, last)), Water(next_form, next)) if *form == next_form && follows(last, &next) => {
                last.instances.end = next.instances.end;
            }
            (_, next) => self.transparent.push(next),
        }
    }
}

/// Metres along the view axis to its furthest corner.
fn furthest_depth(item: &Transparent, frame: &Frame, meshes: &Meshes, frustum: &Frustum) -> f32 {
    let of_part = |part: &MeshInstance| frustum.furthest_depth(meshes.bounds(meshes.handle(part.mesh), &part.instance));
    match item {
        Transparent::Blended(part) => of_part(part),
        Transparent::Faded(parts) => frame.faded[parts.clone()].iter().map(of_part).fold(0.0, f32::max),
        Transparent::Dots(instance)
        | Transparent::Water(_, instance)
        | Transparent::Sprite(instance)
        | Transparent::Lens { instance, .. } => frustum.furthest_depth(meshes.bounds(MeshHandle::CUBE, instance)),
    }
}
