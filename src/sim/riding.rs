//! How movers carry what stands on them.

use std::collections::HashSet;

use glam::{Quat, Vec3};
use hecs::Entity;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, RigidBody};

use super::character::Ground;
use super::components::{Dynamic, Transform};
use super::mover::Mover;
use super::physics::{self, entity_of};
use super::{DT, Sim};

/// A crate that strays from its seat by less than this in a tick is held by friction. In metres, and as a share of
/// the way that the seat went.
const MAX_CREEP: f32 = 0.0015;
const MAX_CREEP_SHARE: f32 = 0.1;
/// The least upward part of the normal of a surface that bears cargo.
const BEARING: f32 = 0.9;

/// How far the ground has moved and turned under the robot this tick.
pub fn ride(sim: &Sim, ground: Option<Ground>) -> (Vec3, Quat) {
    let under = ground.and_then(|ground| Some((transform_of(sim, ground.collider)?, ground.point)));
    match under.filter(|(transform, _)| transform.previous != transform.current) {
        Some((floor, point)) => (carried(&floor, point), turned(&floor)),
        None => (Vec3::ZERO, Quat::IDENTITY),
    }
}

/// How far a point that is fixed to `carrier` has moved this tick.
fn carried(&Transform { previous, current }: &Transform, point: Vec3) -> Vec3 {
    let local = previous.inverse_transform_point(point);
    // Taken as differences, which keep their precision far from the origin.
    (current.translation - previous.translation) + (current.rotation * local - previous.rotation * local)
}

fn turned(carrier: &Transform) -> Quat {
    carrier.current.rotation * carrier.previous.rotation.inverse()
}

/// A path starts, stops and corners too sharply for friction, so its cargo is given each change in velocity.
/// `carriers` have their moves of the last tick and of this one.
pub fn hold_cargo(sim: &mut Sim, carriers: &[(Entity, Transform, Transform)]) {
    if sim.world.query_mut::<&Dynamic>().into_iter().len() == 0 {
        return;
    }
    // A crate may lie across several planks of one boat.
    let mut seen = HashSet::new();
    let is_still = |step: &Transform| step.previous == step.current;
    for (entity, last, next) in carriers.iter().filter(|(_, last, next)| !(is_still(last) && is_still(next))) {
        let mut bearers = Vec::from_iter(sim.component::<ColliderHandle>(*entity));
        while let Some(bearer) = bearers.pop() {
            for load in Vec::from_iter(loads(&sim.physics, bearer)) {
                if let Some(body) = physics::body_of(&mut sim.physics, load).filter(|body| body.is_dynamic())
                    && seen.insert(load)
                {
                    let seat = body.translation();
                    let came_from = last.previous * last.current.inverse_transform_point(seat);
                    let linear = carried(next, seat) - carried(last, came_from);
                    let angular = turned(next).to_scaled_axis() - turned(last).to_scaled_axis();
                    body.set_linvel(body.linvel() + linear / DT, true);
                    body.set_angvel(body.angvel() + angular / DT, true);
                    bearers.push(load);
                }
            }
        }
    }
}

/// What rests on a collider.
fn loads(physics: &PhysicsWorld, bearer: ColliderHandle) -> impl Iterator<Item = ColliderHandle> {
    physics.contact_pairs_with(bearer).filter_map(move |pair| {
        let (other, up) = if pair.collider1 == bearer { (pair.collider2, Vec3::Y) } else { (pair.collider1, -Vec3::Y) };
        let mut touching = pair.solver_manifolds().iter().filter(|manifold| !manifold.data.solver_contacts.is_empty());
        touching.any(|manifold| manifold.data.normal.dot(up) > BEARING).then_some(other)
    })
}

/// rapier moves a body along its tangent, so one on a turntable would spiral outward. This takes that error back.
pub fn stop_creep(sim: &mut Sim) {
    let is_turning = |body: &&RigidBody| body.is_kinematic() && body.angvel() != Vec3::ZERO;
    let turning = sim.physics.active_bodies().map(|(_, body)| body).filter(is_turning).flat_map(RigidBody::colliders);
    // Each with the mover at the bottom of its stack.
    let mut bearers = Vec::from_iter(turning.map(|&collider| (collider, collider)));
    let mut seen = HashSet::new();
    while let Some((bearer, carrier)) = bearers.pop() {
        let pairs = sim.physics.contact_pairs_with(bearer).filter(|pair| pair.has_any_active_contact());
        let touching = pairs.map(|pair| if pair.collider1 == bearer { pair.collider2 } else { pair.collider1 });
        for rider in touching.collect::<Vec<_>>() {
            // A crate that keeps its seat bears those that are stacked on it.
            if !seen.contains(&rider) && keep_seat(sim, rider, carrier).is_some() {
                seen.insert(rider);
                bearers.push((rider, carrier));
            }
        }
    }
}

/// Gives nothing if `rider` is not a dynamic body that goes along with `carrier`.
fn keep_seat(sim: &mut Sim, rider: ColliderHandle, carrier: ColliderHandle) -> Option<()> {
    let holds_cargo = sim.world.get::<&Mover>(entity_of(&sim.physics.colliders[carrier])).ok()?.follows_path();
    let carrier = &transform_of(sim, carrier)?;
    let entity = entity_of(&sim.physics.colliders[rider]);
    let body = physics::body_of(&mut sim.physics, rider).filter(|body| body.is_dynamic())?;
    let transform = sim.world.query_one_mut::<&mut Transform>(entity).ok()?;
    let way = carried(carrier, transform.previous.translation);
    let creep = (transform.current.translation - transform.previous.translation - way).with_y(0.0);
    // In a turn too sharp for friction, the tangent strays further from the arc.
    let arm = transform.previous.translation.distance(carrier.previous.translation);
    let in_turn = if holds_cargo { arm * turned(carrier).to_scaled_axis().length_squared() } else { 0.0 };
    (creep.length() < MAX_CREEP.min(MAX_CREEP_SHARE * way.length()) + in_turn).then(|| {
        transform.current.translation -= creep;
        body.set_translation(transform.current.translation, false);
    })
}

fn transform_of(sim: &Sim, collider: ColliderHandle) -> Option<Transform> {
    sim.component(entity_of(sim.physics.colliders.get(collider)?))
}
