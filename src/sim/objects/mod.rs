//! A file for each kind of object: its components, the bundle that spawns it, its look and its rules.

pub mod block;
pub mod checkpoint;
pub mod crates;
pub mod dots;
pub mod gltf;
pub mod goal;
pub mod lens;
mod meter;
pub mod pickup;
pub mod sign;
pub mod spring;
pub mod switch;
pub mod water;

use super::{Sim, debris, hazard, relay};

pub type System = fn(&mut Sim);

/// These run in order at the end of each tick, once the robot has moved and the triggers are known.
pub const SYSTEMS: &[(&str, System)] = &[
    ("pickups", pickup::update),
    ("checkpoints", checkpoint::update),
    ("goals", goal::update),
    ("switches", switch::update),
    ("relays", relay::update),
    ("hazards", hazard::update),
    ("debris", debris::update),
];
