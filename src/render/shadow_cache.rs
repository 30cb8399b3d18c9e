//! The shadow maps are kept from frame to frame. This remembers what they hold, and finds what must be redrawn.

use glam::IVec2;

use super::batches::{DynamicInstances, StaticBatches};
use super::cascade::{Cascade, Cascades, TexelRect};
use super::dirty_rects;
use super::meshes::Meshes;
use super::shadow::{ShadowPatch, ShadowUpdate};
use crate::scene::{Frame, MeshInstance};

/// Only this many of the cascades, nearest first, hold the shadows of things that move.
const DYNAMIC_CASCADES: usize = 2;
/// Share of a map. Rectangles overlap and are each cleared by a draw, so past this it is cheaper to redraw it all.
const MAX_PATCHED: f32 = 0.5;

#[derive(Default)]
pub struct ShadowCache {
    /// As they were last drawn.
    cascades: Option<Cascades>,
    dynamic_casters: Vec<MeshInstance>,
    /// Static casters that are gone, and whose shadows are still in the maps.
    removed_casters: Vec<MeshInstance>,
}

impl ShadowCache {
    /// Has the next update redraw where this static caster's shadow lies.
    pub fn invalidate(&mut self, caster: MeshInstance) {
        self.removed_casters.push(caster);
    }

    /// What to draw to bring the maps up to date.
    pub fn update(
        &mut self,
        frame: &Frame,
        cascades: Cascades,
        meshes: &Meshes,
        static_casters: &StaticBatches,
        dynamic: &mut DynamicInstances,
    ) -> Vec<ShadowUpdate> {
        let previous = std::mem::replace(&mut self.dynamic_casters, [frame.opaque.as_slice(), &frame.faded].concat());
        let removed = std::mem::take(&mut self.removed_casters);
        let cached = self.cascades.replace(cascades);
        let update = |(layer, cascade): (usize, Cascade)| {
            let [before, now]: [&[MeshInstance]; 2] =
                if layer < DYNAMIC_CASCADES { [&previous, &self.dynamic_casters] } else { [&[], &[]] };
            let strips = cached.and_then(|cached| cascade.uncovered_by(cached[layer]));
            let changed = dirty_rects::changed(before, now).chain(&removed);
            let rects = strips.map(|strips| [strips, dirty_rects::covering(changed, meshes, cascade)].concat());
            let share = |rect: &TexelRect| rect.area() as f32 / cascade.full_rect().area() as f32;
            let rects = rects.filter(|rects| rects.iter().map(share).sum::<f32>() < MAX_PATCHED);
            let is_whole = rects.is_none();
            let rects = rects.unwrap_or_else(|| vec![cascade.full_rect()]);
            let with_casters = |(rect, shift): (TexelRect, IVec2)| {
                let (frustum, mut casters) = (cascade.frustum(rect), Vec::new());
                static_casters.add_visible(meshes, &frustum, &[], &mut casters);
                dynamic.add_visible(now, meshes, &frustum, &mut casters);
                ShadowPatch { rect, shift, casters }
            };
            let patches = rects.into_iter().flat_map(|rect| cascade.pieces(rect)).map(with_casters).collect();
            ShadowUpdate { layer, cascade, is_whole, patches }
        };
        cascades.into_iter().enumerate().map(update).filter(|update| !update.patches.is_empty()).collect()
    }
}
