//! `[[water]]`: a trigger that wets the robot, and carries it and crates along. `view/streams.rs` draws it.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::data::Index;
use rapier3d::prelude::{ColliderHandle, RigidBody};

use crate::level::kinds;
use crate::level::values::Color;
use crate::scene::particles::SPRAY;
use crate::scene::sound::Cue;
use crate::sim::character::TUNING;
use crate::sim::components::{CollisionShape, Dynamic};
use crate::sim::physics::{self, GRAVITY};
use crate::sim::save::Stateless;
use crate::sim::spawn::Bundle;
use crate::sim::trigger::{OnCross, Trigger};
use crate::sim::{DT, Event, EventKind, Sim};

impl EventKind {
    pub const WATER_ENTER: Self = Self("water_enter");
    pub const WATER_EXIT: Self = Self("water_exit");
}

/// Metres above the feet.
const SPRAY_HEIGHT: f32 = 0.6;
/// In m/s: the least rise that bears weight, in a current and in a stream that mostly rises. The first is a little
/// under the 0.5 that the docs give, since turning a placement rounds its flows.
const MIN_LIFT_IN_CURRENT: f32 = 0.49;
const MIN_LIFT: f32 = 0.1;
/// In m/s. Less than this up or down is only rounding.
const LEVEL: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Stream {
    /// In m/s.
    pub flow: Vec3,
    pub size: Vec3,
    pub color: Color,
}

impl Stateless for Stream {}

pub const SPLASHES: OnCross = OnCross {
    enter: |sim| {
        let position = sim.player().character.feet + Vec3::Y * SPRAY_HEIGHT;
        Event::new(EventKind::WATER_ENTER).with_sound(Cue::Splash).with_particles(&SPRAY, position, 1.0)
    },
    exit: |_| Event::new(EventKind::WATER_EXIT),
};

pub fn bundle(keys: &kinds::Water, bundle: &mut Bundle<'_>) {
    let size = bundle.object.size;
    bundle.add(Stream { flow: without_slight_rise(keys.flow), size, color: keys.color });
    bundle.add(CollisionShape::cuboid(size)).add(Trigger).add(SPLASHES);
    super::lens::add_depth_proxy(bundle);
}

/// A current that only slopes a little is no geyser.
fn without_slight_rise(flow: Vec3) -> Vec3 {
    let lifts = flow.y >= flow.with_y(0.0).length().clamp(MIN_LIFT, MIN_LIFT_IN_CURRENT);
    if lifts || flow.y < -LEVEL { flow } else { flow.with_y(0.0) }
}

pub fn is_player_in_water(sim: &Sim) -> bool {
    sim.triggers.inside.iter().any(|&entity| sim.has::<Stream>(entity))
}

/// Also true of a stream that was crossed within the last tick.
pub fn has_player_touched_water(sim: &Sim) -> bool {
    sim.triggers.inside.iter().chain(&sim.triggers.entered).any(|&entity| sim.has::<Stream>(entity))
}

pub fn flow_around_player(sim: &Sim) -> Vec3 {
    mixed_flow(
        sim.triggers.inside.iter().filter_map(|&entity| sim.component::<Stream>(entity)).map(|stream| stream.flow),
    )
}

/// The mean of the flows that move, so that the seam between two streams gives no boost.
pub fn mixed_flow(flows: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let moving = flows.into_iter().filter(|flow| *flow != Vec3::ZERO);
    let (sum, count) = moving.fold((Vec3::ZERO, 0.0), |(sum, count), flow| (sum + flow, count + 1.0));
    // A geyser and a downpour may cancel.
    (if sum.y.abs() < LEVEL { sum.with_y(0.0) } else { sum }) / f32::max(count, 1.0)
}

pub fn carry_bodies(sim: &mut Sim) {
    if sim.world.query_mut::<&Dynamic>().into_iter().len() == 0 {
        return;
    }
    let mut flows: BTreeMap<Index, Vec<Vec3>> = BTreeMap::new();
    for (stream, &collider) in sim.world.query_mut::<(&Stream, &ColliderHandle)>() {
        if stream.flow != Vec3::ZERO {
            physics::dynamic_overlaps(&sim.physics, collider, |found| {
                flows.entry(found.0).or_default().push(stream.flow)
            });
        }
    }
    for (index, flows) in flows {
        if let Some(body) = physics::body_of(&mut sim.physics, ColliderHandle(index)) {
            carry(body, mixed_flow(flows));
        }
    }
}

fn carry(body: &mut RigidBody, flow: Vec3) {
    let now = body.linvel();
    // A geyser bears the weight that the coming step will add; other streams leave falling to gravity.
    let vertical = match flow.y {
        lift if lift > 0.0 => lift - GRAVITY.y * DT,
        sink if sink < 0.0 => sink.min(now.y),
        _ => now.y,
    };
    body.set_linvel(now.move_towards(flow.with_y(vertical), TUNING.stream_grip * DT), true);
}
