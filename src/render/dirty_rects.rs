//! Finds the rectangles of a shadow map that are out of date, so that the rest can be kept.

use glam::Vec2;

use super::cascade::{Cascade, TexelRect};
use super::meshes::Meshes;
use crate::scene::MeshInstance;

/// Each rectangle redraws all that overlaps it, so many small ones would cost more than a few large.
const MAX_RECTS: usize = 6;
/// Texels that a rectangle may grow by rather than start another.
const CHEAP_GROWTH: u32 = 200 * 200;

/// Every instance that differs between two frames, both where it was and where it is.
pub fn changed<'a>(before: &'a [MeshInstance], now: &'a [MeshInstance]) -> impl Iterator<Item = &'a MeshInstance> {
    let shape = |caster: Option<&MeshInstance>| caster.map(|caster| (caster.mesh, caster.instance.transform()));
    let pairs = (0..before.len().max(now.len())).map(|index| [before.get(index), now.get(index)]);
    pairs.filter(move |[was, is]| shape(*was) != shape(*is)).flatten().flatten()
}

/// Rectangles that cover the shadows of `changed`.
pub fn covering<'a>(
    changed: impl Iterator<Item = &'a MeshInstance>,
    meshes: &Meshes,
    cascade: Cascade,
) -> Vec<TexelRect> {
    let (to_window, size) = (glam::Affine3A::from_mat4(cascade.world_to_window()), cascade.map_size as f32);
    let mut rects: Vec<TexelRect> = Vec::new();
    for caster in changed {
        let bounds = meshes.bounds(meshes.handle(caster.mesh), &caster.instance).transformed(to_window);
        let corner = |side: f32| {
            let texel = (bounds.centre + bounds.half * side).truncate() * size + 1.5 * side;
            texel.clamp(Vec2::ZERO, Vec2::splat(size)).as_uvec2()
        };
        let new = TexelRect { min: corner(-1.0), max: corner(1.0) };
        if new.area() == 0 {
            continue;
        }
        let growth = |rect: &TexelRect| rect.union(new).area() - rect.area();
        let is_full = rects.len() == MAX_RECTS;
        match rects.iter_mut().min_by_key(|rect| growth(rect)) {
            Some(nearest) if is_full || growth(nearest) < new.area() + CHEAP_GROWTH => *nearest = nearest.union(new),
            _ => rects.push(new),
        }
    }
    rects
}
