//! The `hazard` tag: whatever has it sends the robot back to its checkpoint at a touch.

use super::save::Stateless;
use super::{Sim, player};

/// It needs a `Trigger` too.
pub struct Hazard;

impl Stateless for Hazard {}

/// Only a new touch counts, so a robot that respawns against a hazard is not caught in a loop.
pub fn update(sim: &mut Sim) {
    if sim.triggers.entered.iter().any(|&entity| sim.has::<Hazard>(entity)) {
        player::lose(sim);
    }
}
