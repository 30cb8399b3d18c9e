//! The shadow maps are kept from frame to frame. This remembers what they hold, and finds what must be redrawn.

use super::batches::{DynamicInstances, StaticBatches};
use super::cascade::{Cascade, Cascades, TexelRect};
use super::dirty_rects;
use super::meshes::Meshes;
use super::shadow::ShadowUpdate;
use crate::scene::{Frame, MeshInstance};

/// Only this many of the cascades, nearest first, hold the shadows of things that move.
const DYNAMIC_CASCADES: usize = 1;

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
            let rects = if cached.is_some_and(|cached| cached[layer] == cascade) {
                dirty_rects::covering(dirty_rects::changed(before, now).chain(&removed), meshes, cascade)
            } else {
                vec![cascade.full_rect()]
            };
            let with_casters = |rect: TexelRect| {
                let (frustum, mut draws) = (cascade.frustum(rect), Vec::new());
                static_casters.add_visible(meshes, &frustum, &[], &mut draws);
                dynamic.add_visible(now, meshes, &frustum, &mut draws);
                (rect, draws)
            };
            ShadowUpdate { layer, cascade, rects: rects.into_iter().map(with_casters).collect() }
        };
        cascades.into_iter().enumerate().map(update).filter(|update| !update.rects.is_empty()).collect()
    }
}
