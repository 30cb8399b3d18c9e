//! Streams: triggers that wet the robot, and carry it and crates along.

use std::collections::BTreeMap;

use glam::Vec3;
use hecs::EntityBuilder;
use rapier3d::data::Index;
use rapier3d::prelude::ColliderHandle;

use super::trigger::Trigger;
use super::{EventKind, Sim, crates};
use crate::level::kinds::Water;

#[derive(Clone, Copy)]
pub struct Stream {
    pub flow: Vec3,
}

pub fn spawn(parts: &mut EntityBuilder, keys: &Water) {
    parts.add(Trigger).add(Stream { flow: keys.flow });
}

pub fn update(sim: &mut Sim) {
    // Enters come first, so that a count of them never touches zero between two abutting streams.
    let entered = sim.touches.entered.iter().map(|&entity| (EventKind::WaterEnter, entity));
    let exited = sim.touches.exited.iter().map(|&entity| (EventKind::WaterExit, entity));
    let crossings: Vec<_> =
        entered.chain(exited).filter(|&(_, entity)| sim.world.satisfies::<&Stream>(entity)).collect();
    for (kind, entity) in crossings {
        sim.emit(kind, entity);
    }
}

pub fn is_player_in_water(sim: &Sim) -> bool {
    sim.touches.inside.iter().any(|&entity| sim.world.satisfies::<&Stream>(entity))
}

pub fn flow_around_player(sim: &Sim) -> Vec3 {
    mixed_flow(
        sim.touches.inside.iter().filter_map(|&entity| sim.component::<Stream>(entity)).map(|stream| stream.flow),
    )
}

/// The mean of the flows that move, so that the seam between two streams gives no boost.
pub fn mixed_flow(flows: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let moving = flows.into_iter().filter(|flow| *flow != Vec3::ZERO);
    let (sum, count) = moving.fold((Vec3::ZERO, 0.0), |(sum, count), flow| (sum + flow, count + 1.0));
    sum / f32::max(count, 1.0)
}

pub fn carry_crates(sim: &mut Sim) {
    if sim.world.query_mut::<&crates::Crate>().into_iter().len() == 0 {
        return;
    }
    let mut flows: BTreeMap<Index, Vec<Vec3>> = BTreeMap::new();
    for (stream, &collider) in sim.world.query_mut::<(&Stream, &ColliderHandle)>() {
        if stream.flow != Vec3::ZERO {
            crates::overlapping(&sim.physics, collider, |handle| flows.entry(handle.0).or_default().push(stream.flow));
        }
    }
    for (index, flows) in flows {
        crates::carry(&mut sim.physics, ColliderHandle(index), mixed_flow(flows));
    }
}
