//! Where a respawn puts the robot, since the floor of its checkpoint may have moved away or been switched off.

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{Aabb, BoundingVolume, Collider, ColliderHandle, Pose, Ray};

use super::character::TUNING;
use super::character::contacts::sweep_ball;
use super::character::move_and_slide::is_walkable;
use super::components::{CollisionShape, Solid, Transform};
use super::hazard::Hazard;
use super::mover::Mover;
use super::physics::{entity_of, solids};
use super::{Sim, paths};

/// `feet` itself, unless the robot would only fall from there and respawn again.
pub fn safe_place(sim: &Sim, feet: Vec3) -> Vec3 {
    let drop = drop_to_still_floor(sim, feet);
    if drop.is_some_and(|drop| drop < TUNING.step_height) {
        return feet;
    }
    // With a floor further down, only a mover that the place is right on top of counts.
    let range = if drop.is_some() { TUNING.step_height } else { feet.y - sim.kill_plane };
    let elsewhere = || (drop.is_none() && has_lost_its_floor(sim, feet)).then(|| nearest_floor(sim, feet))?;
    seat_on_mover(sim, feet, range).or_else(elsewhere).unwrap_or(feet)
}

/// How far the robot would fall from `feet` if there were no movers.
fn drop_to_still_floor(sim: &Sim, feet: Vec3) -> Option<f32> {
    let is_still = |_: ColliderHandle, collider: &Collider| {
        sim.has::<Solid>(entity_of(collider)) && !sim.has::<Mover>(entity_of(collider))
    };
    let all = solids(&sim.physics);
    let (from, to) = (feet + Vec3::Y * TUNING.height / 2.0, feet.with_y(sim.kill_plane + TUNING.radius));
    let fallen = sweep_ball(&all.with_filter(all.filter.predicate(&is_still)), from, to, TUNING.radius);
    (fallen < from.distance(to) - TUNING.radius / 2.0).then_some(fallen + TUNING.radius - TUNING.height / 2.0)
}

/// Where the spot is now that some mover brings under `feet`, and no more than `range` below.
fn seat_on_mover(sim: &Sim, feet: Vec3, range: f32) -> Option<Vec3> {
    let ray = Ray::new(feet + Vec3::Y * TUNING.height / 2.0, Vec3::NEG_Y);
    let mut movers =
        sim.world.query::<(Entity, &Transform, &ColliderHandle)>().with::<(&Mover, &Solid)>().without::<&Hazard>();
    let movers =
        movers.iter().map(|(entity, placed, &handle)| (entity, placed.current, &sim.physics.colliders[handle]));
    let seats = movers.filter(|(_, _, collider)| collider.is_enabled()).flat_map(|(entity, now, collider)| {
        paths::poses(sim, entity, |_| true).into_iter().filter_map(move |pose: Pose| {
            let placed = pose * *collider.position_wrt_parent()?;
            let hit = collider.shape().cast_ray_and_get_normal(&placed, &ray, range + TUNING.height / 2.0, true)?;
            let local = pose.inverse_transform_point(ray.point_at(hit.time_of_impact));
            // The nearest to the level of the feet, and of those the furthest from its rim.
            let level = ((hit.time_of_impact - TUNING.height / 2.0).abs() / TUNING.step_height) as u32;
            (hit.time_of_impact > 0.0 && is_walkable(hit.normal)).then_some(((level, local.length()), now * local))
        })
    });
    seats.min_by_key(|&((level, off_centre), _)| (level, off_centre.to_bits())).map(|(_, seat)| seat)
}

/// Whether something below `feet` is switched off.
fn has_lost_its_floor(sim: &Sim, feet: Vec3) -> bool {
    let column = Aabb::new(feet.with_y(sim.kill_plane), feet).loosened(TUNING.radius);
    let off = sim.physics.colliders.iter().filter(|(_, collider)| !collider.is_enabled());
    // A plane of dots has shrunk to its edge by then, so ask for its whole shape.
    off.filter_map(|(_, collider)| {
        let (entity, pose) = (entity_of(collider), sim.component::<Transform>(entity_of(collider))?.current);
        let body = sim.component::<CollisionShape>(entity)?;
        Some(body.shape.compute_aabb(&pose.prepend_translation(body.offset)))
    })
    .any(|bounds| bounds.intersects(&column))
}

/// The top of a solid that is near `feet`, a stride in from its rim.
fn nearest_floor(sim: &Sim, feet: Vec3) -> Option<Vec3> {
    const INSET: f32 = 1.0;
    let present = sim.physics.colliders.iter().map(|(_, collider)| collider).filter(|collider| collider.is_enabled());
    let is_safe = |entity: Entity| sim.has::<Solid>(entity) && !sim.has::<Hazard>(entity);
    let tops = present.filter(|collider| is_safe(entity_of(collider))).flat_map(|collider| {
        let bounds = collider.compute_aabb();
        let inner = (bounds.half_extents() - INSET).max(Vec3::ZERO);
        [feet.clamp(bounds.center() - inner, bounds.center() + inner), bounds.center()].map(|point| {
            let ray = Ray::new(point.with_y(bounds.maxs.y + 1.0), Vec3::NEG_Y);
            let hit = collider.shape().cast_ray_and_get_normal(collider.position(), &ray, f32::MAX, true)?;
            Some(ray.point_at(hit.time_of_impact)).filter(|top| is_walkable(hit.normal) && top.y > sim.kill_plane)
        })
    });
    tops.flatten().min_by_key(|top| top.distance(feet).to_bits())
}
