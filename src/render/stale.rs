//! Finds the parts of a shadow map that moving things have spoilt, so that the rest can be kept.

use glam::{UVec2, Vec2};

use super::meshes::Meshes;
use super::shadow::Cascade;
use crate::scene::MeshInstance;

/// Each patch draws again all that overlaps it, so many small ones would cost more than a few large.
const MAX_PATCHES: usize = 6;
/// Texels that a patch may grow by rather than start another.
const CHEAP_GROWTH: u32 = 200 * 200;

/// A rectangle of texels, from `low` up to but not including `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub low: UVec2,
    pub high: UVec2,
}

impl Patch {
    fn area(self) -> u32 {
        (self.high - self.low).element_product()
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// Every instance that differs between two frames, both where it was and where it is.
pub fn changed<'a>(before: &'a [MeshInstance], now: &'a [MeshInstance]) -> impl Iterator<Item = &'a MeshInstance> {
    let shape = |prop: Option<&MeshInstance>| prop.map(|prop| (prop.mesh, prop.instance.transform()));
    let pairs = (0..before.len().max(now.len())).map(|index| [before.get(index), now.get(index)]);
    pairs.filter(move |[was, is]| shape(*was) != shape(*is)).flatten().flatten()
}

/// Patches that cover the shadows of `changed`.
pub fn patches<'a>(changed: impl Iterator<Item = &'a MeshInstance>, meshes: &Meshes, cascade: Cascade) -> Vec<Patch> {
    let (into_map, size) = (glam::Affine3A::from_mat4(cascade.into_map()), cascade.size as f32);
    let mut patches: Vec<Patch> = Vec::new();
    for prop in changed {
        let bounds = meshes.bounds(meshes.handle(prop.mesh), &prop.instance).transformed(into_map);
        let corner = |side: f32| {
            let texel = (bounds.centre + bounds.half * side).truncate() * size + 1.5 * side;
            texel.clamp(Vec2::ZERO, Vec2::splat(size)).as_uvec2()
        };
        let new = Patch { low: corner(-1.0), high: corner(1.0) };
        if new.area() == 0 {
            continue;
        }
        let growth = |patch: &Patch| patch.union(new).area() - patch.area();
        let is_full = patches.len() == MAX_PATCHES;
        match patches.iter_mut().min_by_key(|patch| growth(patch)) {
            Some(nearest) if is_full || growth(nearest) < new.area() + CHEAP_GROWTH => *nearest = nearest.union(new),
            _ => patches.push(new),
        }
    }
    patches
}
