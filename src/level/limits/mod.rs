//! How much a level may hold. Within these limits, time and memory grow in proportion to it.

mod counting;
mod crowding;

use std::collections::{HashMap, HashSet};

pub(super) use self::counting::count_objects;
use super::assets::Assets;
use super::kinds::Shape;
use super::shape::Form;
use super::{Kind, MAX_OBJECTS, Object, Problem};

/// For each kind but blocks, models and pickups.
pub const MAX_OF_OTHER_KIND: usize = 20_000;
/// Each `motion` and each name in a `when` counts once for every object that it applies to.
pub const MAX_DRIVERS: usize = 100_000;
/// Of names, paths and signs.
pub const MAX_UNROLLED_TEXT_BYTES: usize = 32 << 20;
/// Of all its pictures and model files, each counted once. The pixels are those of eight 4K textures, and some.
pub const MAX_LOADED_PIXELS: usize = 150_000_000;
pub const MAX_LOADED_TRIANGLES: usize = 4_000_000;
pub const MAX_PLACED_TRIANGLES: usize = 100_000_000;
/// Blocks of one shape and size share a collider. Each other size takes up to 110 KB.
pub const MAX_SHAPED_SIZES: usize = 10_000;
pub const MAX_OVAL_SPHERE_SIZES: usize = 2_000;
pub const MAX_STAIR_STEPS: usize = 500_000;
/// The physics looks at each pair of objects whose bounding boxes overlap: once if both are still, at each tick
/// if one moves, and much harder if one is a crate. So those count as more.
pub const MAX_OVERLAPS: usize = 10_000_000;
pub const MOVER_OVERLAP_COST: usize = 10;
pub const CRATE_OVERLAP_COST: usize = 50;

/// An error at the object that takes the level over a limit, if one does.
pub(super) fn excess(objects: &[Object], assets: &Assets) -> Option<Problem> {
    too_many(objects, assets).or_else(|| crowding::too_crowded(objects, assets))
}

fn too_many(objects: &[Object], assets: &Assets) -> Option<Problem> {
    let mut totals: HashMap<(&str, &str), usize> = HashMap::new();
    let mut sizes = HashSet::new();
    for object in objects {
        let mut add = |amount: usize, limit: usize, what: &'static str| {
            let table = object.kind.table();
            let total = totals.entry((table, what)).or_default();
            *total += amount;
            let what = || what.replace("{}", table);
            (*total > limit).then(|| object.error(format!("this takes the level over the limit of {limit} {}", what())))
        };
        let of_kind = match &object.kind {
            Kind::Block(_) | Kind::Model(_) | Kind::Pickup(_) => MAX_OBJECTS,
            _ => MAX_OF_OTHER_KIND,
        };
        let problem = add(1, of_kind, "`{}` objects").or_else(|| match &object.kind {
            Kind::Model(model) => {
                let triangles = assets.models.get(&model.file)?.meshes.iter().map(|mesh| mesh.triangles.len()).sum();
                add(triangles, MAX_PLACED_TRIANGLES, "triangles in all copies of its models")
            }
            Kind::Block(block) if block.shape != Shape::Box => {
                let (form, size) = (Form::new(block.shape, object.size), object.size);
                sizes.insert((form, size.to_array().map(f32::to_bits))).then_some(())?;
                match form {
                    Form::Sphere { .. } if size.min_element() != size.max_element() => {
                        add(1, MAX_OVAL_SPHERE_SIZES, "different sizes of stretched sphere")
                    }
                    Form::Stairs { steps } => {
                        add(steps as usize, MAX_STAIR_STEPS, "steps in stairs of different sizes")
                    }
                    Form::Ramp | Form::Sphere { .. } => None,
                    Form::Cylinder { .. } if size.x == size.z => None,
                    _ => add(1, MAX_SHAPED_SIZES, "different sizes of arch and oval cylinder"),
                }
            }
            _ => None,
        });
        if problem.is_some() {
            return problem;
        }
    }
    None
}
