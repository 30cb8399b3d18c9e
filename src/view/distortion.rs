//! The water distortion's intensity. `render/distortion.rs` draws the result.
//!
//! It is a function of one number, the tick at which the robot was last wet, so there is no fade
//! to cancel on re-entry and no two that could overlap.

use crate::sim::objects::water::is_player_in_water;
use crate::sim::{Event, EventKind, Sim, TICK_RATE};

#[derive(Clone, Copy, Default)]
pub struct Wetness {
    last_wet_tick: Option<u64>,
}

impl Wetness {
    pub fn after_tick(&mut self, sim: &Sim, events: &[Event]) {
        if is_player_in_water(sim) || events.iter().any(|event| event.kind == EventKind::WATER_EXIT) {
            self.last_wet_tick = Some(sim.tick);
        }
    }

    pub fn intensity(self, sim: &Sim) -> f32 {
        self.last_wet_tick.map_or(0.0, |tick| {
            let dry_for = (sim.tick - tick) as f32 / TICK_RATE as f32;
            (1.0 - dry_for / sim.level.settings.distortion.fade_seconds.max(1e-6)).max(0.0)
        })
    }
}
