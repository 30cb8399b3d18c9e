//! How movers carry what stands on them.

use std::collections::HashSet;

use glam::{Quat, Vec3};
use rapier3d::prelude::{ColliderHandle, RigidBody};

use super::Sim;
use super::character::Ground;
use super::components::Transform;
use super::physics::{self, entity_of};

/// A crate that strays from its seat by less than this in a tick is held by friction. In metres, and as a share of
/// the way that the seat went.
const MAX_CREEP: f32 = 0.0015;
const MAX_CREEP_SHARE: f32 = 0.1;

/// How far the ground has moved and turned under the robot this tick.
pub fn ride(sim: &Sim, ground: Option<Ground>) -> (Vec3, Quat) {
    let under = ground.and_then(|ground| Some((transform_of(sim, ground.collider)?, ground.point)));
    match under.filter(|(transform, _)| transform.previous != transform.current) {
        Some((floor, point)) => (carried(&floor, point), floor.current.rotation * floor.previous.rotation.inverse()),
        None => (Vec3::ZERO, Quat::IDENTITY),
    }
}

/// How far a point that is fixed to `carrier` has moved this tick.
fn carried(&Transform { previous, current }: &Transform, point: Vec3) -> Vec3 {
    let local = previous.inverse_transform_point(point);
    // Taken as differences, which keep their precision far from the origin.
    (current.translation - previous.translation) + (current.rotation * local - previous.rotation * local)
}

/// rapier moves a body along its tangent, so one on a turntable would spiral outward. This takes that error back.
pub fn stop_creep(sim: &mut Sim) {
    let is_turning = |body: &&RigidBody| body.is_kinematic() && body.angvel() != Vec3::ZERO;
    let turning = sim.physics.active_bodies().map(|(_, body)| body).filter(is_turning).flat_map(RigidBody::colliders);
    let mut bearers: Vec<(ColliderHandle, Transform)> =
        turning.filter_map(|&collider| Some((collider, transform_of(sim, collider)?))).collect();
    let mut seen = HashSet::new();
    while let Some((bearer, carrier)) = bearers.pop() {
        let pairs = sim.physics.contact_pairs_with(bearer).filter(|pair| pair.has_any_active_contact());
        let touching = pairs.map(|pair| if pair.collider1 == bearer { pair.collider2 } else { pair.collider1 });
        for rider in touching.collect::<Vec<_>>() {
            // A crate that keeps its seat bears those that are stacked on it.
            if !seen.contains(&rider) && keep_seat(sim, rider, &carrier).is_some() {
                seen.insert(rider);
                bearers.push((rider, carrier));
            }
        }
    }
}

/// Gives nothing if `rider` is not a dynamic body that goes along with `carrier`.
fn keep_seat(sim: &mut Sim, rider: ColliderHandle, carrier: &Transform) -> Option<()> {
    let entity = entity_of(&sim.physics.colliders[rider]);
    let body = physics::body_of(&mut sim.physics, rider).filter(|body| body.is_dynamic())?;
    let transform = sim.world.query_one_mut::<&mut Transform>(entity).ok()?;
    let way = carried(carrier, transform.previous.translation);
    let creep = (transform.current.translation - transform.previous.translation - way).with_y(0.0);
    (creep.length() < MAX_CREEP.min(MAX_CREEP_SHARE * way.length())).then(|| {
        transform.current.translation -= creep;
        body.set_translation(transform.current.translation, false);
    })
}

fn transform_of(sim: &Sim, collider: ColliderHandle) -> Option<Transform> {
    sim.component(entity_of(sim.physics.colliders.get(collider)?))
}
