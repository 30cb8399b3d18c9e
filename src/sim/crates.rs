//! Crates: rapier's dynamic bodies, with the forces that the robot and streams put on them.

use glam::Vec3;
use hecs::EntityBuilder;
use rapier3d::prelude::*;

use super::body::{Placed, entity_of, rest_pose};
use super::tuning::TUNING;
use super::{DT, Sim};
use crate::level::Object;

/// Twice the Earth's, in m/s², or crates would seem to float beside the robot's brisk jump.
const GRAVITY: Vec3 = Vec3::new(0.0, -20.0, 0.0);
/// The robot's strength, in newtons. A crate weighs 1 kg a cubic metre, and has a friction of 0.5.
const PUSH_FORCE: f32 = 100.0;

#[derive(Clone, Copy)]
pub struct Crate {
    /// Where it returns if it falls out of the level, so that no puzzle is lost with it.
    pub home: Pose,
}

pub fn physics_world() -> PhysicsWorld {
    let integration_parameters = IntegrationParameters {
        // With rapier's defaults, crates spiral off turntables and creep across movers far from the origin.
        contact_recycling: false,
        friction_in_bias_pass: true,
        ..IntegrationParameters::default()
    };
    PhysicsWorld { gravity: GRAVITY, integration_parameters, ..PhysicsWorld::new() }
}

/// Stops a sliding crate from tripping on the side of the next floor tile.
pub struct IgnoreSeams;

impl PhysicsHooks for IgnoreSeams {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        /// Metres by which a tile may stand proud, and the least height of an upright unit normal.
        const LIP: f32 = 0.015;
        const UPRIGHT: f32 = 0.999;
        let pair = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        if let Some(contacts) = context.rigid_mut().filter(|contacts| contacts.normal.y.abs() < UPRIGHT) {
            let [first, second] = pair.map(Collider::compute_aabb);
            if first.maxs.y.min(second.maxs.y) - first.mins.y.max(second.mins.y) < LIP {
                contacts.solver_contacts.clear();
            }
        }
    }
}

pub fn spawn(parts: &mut EntityBuilder, object: &Object) {
    parts.add(Crate { home: rest_pose(object) });
}

pub fn update(sim: &mut Sim) {
    for (_, placed) in sim.world.query_mut::<(&Crate, &mut Placed)>() {
        placed.previous = placed.current;
    }
    // Most crates are asleep most of the time, and then cost no more than that.
    let awake = sim.physics.active_bodies().filter(|(_, body)| body.is_dynamic());
    let awake: Vec<_> = awake.map(|(_, body)| entity_of(&sim.physics.colliders[body.colliders()[0]])).collect();
    for entity in awake {
        let parts = sim.world.query_one_mut::<(&Crate, &mut Placed, &RigidBodyHandle)>(entity);
        let Ok((Crate { home }, placed, &handle)) = parts else { continue };
        placed.current = *sim.physics.bodies[handle].position();
        if placed.current.translation.y < sim.abyss {
            put(&mut sim.physics.bodies[handle], placed, *home);
        }
    }
}

/// Sets a crate down at rest.
pub fn put(body: &mut RigidBody, placed: &mut Placed, pose: Pose) {
    body.set_position(pose, true);
    body.set_linvel(Vec3::ZERO, true);
    body.set_angvel(Vec3::ZERO, true);
    *placed = Placed::at(pose);
}

/// Calls `found` with each crate that overlaps a sensor.
pub fn overlapping(physics: &PhysicsWorld, sensor: ColliderHandle, mut found: impl FnMut(ColliderHandle)) {
    let sensor = &physics.colliders[sensor];
    if sensor.is_enabled() {
        let crates = physics.query_pipeline_with_filter(QueryFilter::only_dynamic());
        crates.intersect_shape(*sensor.position(), sensor.shape()).for_each(|(handle, _)| found(handle));
    }
}

fn body_of(physics: &mut PhysicsWorld, collider: ColliderHandle) -> Option<&mut RigidBody> {
    physics.bodies.get_mut(physics.colliders.get(collider)?.parent()?)
}

/// Brings a crate toward `velocity` and never past it, so that it slides but is not launched.
pub fn push(physics: &mut PhysicsWorld, collider: ColliderHandle, velocity: Vec3) {
    if let Some(body) = body_of(physics, collider) {
        let most = PUSH_FORCE / body.mass() * DT;
        body.set_linvel(body.linvel().move_towards(velocity.with_y(body.linvel().y), most), true);
    }
}

pub fn carry(physics: &mut PhysicsWorld, collider: ColliderHandle, flow: Vec3) {
    let Some(body) = body_of(physics, collider) else { return };
    let now = body.linvel();
    // A geyser bears the weight that the coming step will add; other streams leave falling to gravity.
    let vertical = match flow.y {
        lift if lift > 0.0 => lift - GRAVITY.y * DT,
        sink if sink < 0.0 => sink.min(now.y),
        _ => now.y,
    };
    body.set_linvel(now.move_towards(flow.with_y(vertical), TUNING.stream_grip * DT), true);
}
