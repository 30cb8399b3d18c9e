//! How hard the pad shakes: a pulse on a hard landing, a jet or a burst, and a steady hum in water.

use crate::sim::objects::water::is_player_in_water;
use crate::sim::player::hardness;
use crate::sim::{Event, EventKind, Sim};
use crate::view::damp;

/// Landings softer than this, on the scale of `hardness`, are not felt. A full jump is 0.45.
const HARD_LANDING: f32 = 0.55;
/// Shares of full strength.
const JET: f32 = 0.6;
const BURST: f32 = 1.0;
const IN_WATER: f32 = 0.18;
const TOO_FAINT: f32 = 0.05;
/// Seconds.
const DECAY: f32 = 0.12;

#[derive(Default)]
pub struct Rumble {
    impact: f32,
}

impl Rumble {
    pub fn update(&mut self, dt: f32) {
        self.impact = damp(self.impact, 0.0, DECAY, dt);
    }

    pub fn on_event(&mut self, event: &Event) {
        self.impact = self.impact.max(match event.kind {
            EventKind::LAND if hardness(event.speed) > HARD_LANDING => hardness(event.speed),
            EventKind::JET => JET,
            EventKind::BURST => BURST,
            _ => 0.0,
        });
    }

    /// From 0 to 1.
    pub fn strength(&self, sim: &Sim) -> f32 {
        let strength = self.impact.max(if is_player_in_water(sim) { IN_WATER } else { 0.0 });
        if strength > TOO_FAINT { strength } else { 0.0 }
    }
}
