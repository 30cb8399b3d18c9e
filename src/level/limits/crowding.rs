//! Counts the pairs of objects that overlap, which in a heap grow as the square of its size.

use std::collections::HashMap;

use glam::{Mat3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::{CRATE_OVERLAP_COST, MAX_OVERLAPS, MOVER_OVERLAP_COST};
use crate::level::assets::Assets;
use crate::level::{Kind, Object, Problem};

/// Metres. The physics pairs up boxes that come within twice this.
const MARGIN: f32 = 0.04;

pub fn too_crowded(objects: &[Object], assets: &Assets) -> Option<Problem> {
    let costs: Vec<usize> = objects.iter().map(cost).collect();
    // Most levels would be under the limit even as one heap.
    if costs.iter().sum::<usize>().saturating_mul(objects.len()) <= MAX_OVERLAPS {
        return None;
    }
    let mut models = HashMap::new();
    let boxes: Vec<Aabb> = objects.iter().map(|object| bounds(object, assets, &mut models)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let mut total = 0;
    for (index, object) in objects.iter().enumerate() {
        let others = tree.intersect_aabb(&boxes[index]).map(|other| other as usize).filter(|&other| other != index);
        let (count, cost) =
            others.fold((0, 0), |(count, sum), other| (count + 1, sum + costs[index].max(costs[other])));
        total += cost;
        // Each pair is met from both sides.
        if total > 2 * MAX_OVERLAPS {
            return Some(object.error(format!(
                "this overlaps {count} other objects, and takes the level over the limit of {MAX_OVERLAPS} overlapping \
                 pairs, where a pair with a mover counts {MOVER_OVERLAP_COST} and one with a crate \
                 {CRATE_OVERLAP_COST}. Spread them out: a `repeat` may lack its `step` or `around`"
            )));
        }
    }
    None
}

fn cost(object: &Object) -> usize {
    match object.kind {
        Kind::Crate(_) => CRATE_OVERLAP_COST,
        _ if object.can_move() => MOVER_OVERLAP_COST,
        _ => 1,
    }
}

/// `models` remembers each file's own bounds.
fn bounds<'a>(object: &'a Object, assets: &Assets, models: &mut HashMap<&'a str, Aabb>) -> Aabb {
    let unit = match &object.kind {
        Kind::Model(model) => *models.entry(&model.file).or_insert_with(|| {
            let meshes = assets.models.get(&model.file).into_iter().flat_map(|data| &data.meshes);
            let corners = meshes.map(|mesh| mesh.bounds()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            let (low, high) = corners.unwrap_or_default();
            Aabb::new(low, high)
        }),
        _ => Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(0.5)),
    };
    let turned = Mat3::from_quat(object.rotation).abs() * (unit.half_extents() * object.size);
    Aabb::from_half_extents(object.position + object.rotation * (unit.center() * object.size), turned + MARGIN)
}
