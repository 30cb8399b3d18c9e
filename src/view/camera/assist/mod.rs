//! The assistance: it steers the [`Aim`] for a player who leaves it alone, and for a script with `follow = true`.
//!
//! It runs once a tick and reads only the simulation, so it does the same at any display rate.

mod ahead;
mod drift;
mod framing;
mod latch;

use glam::{Vec2, Vec3};

use self::ahead::Ahead;
use self::drift::Drift;
use self::framing::Framing;
use self::latch::Latch;
use super::{Aim, degrees_between};
use crate::sim::{DT, Event, EventKind, Sim};

/// Seconds of running after the player last turned the camera, or tipped it, before the assistance does.
/// Standing does not count, so a view that they stop to look at stays.
const YAW_DELAY: f32 = 1.0;
const PITCH_DELAY: f32 = 1.5;

#[derive(Default)]
pub struct Assist {
    drift: Drift,
    framing: Framing,
    latch: Latch,
    /// The aim as the last tick left it. Any difference is the player's doing.
    last: Option<Aim>,
    /// Seconds of each delay that are left.
    yaw_wait: f32,
    pitch_wait: f32,
}

impl Assist {
    /// Gives the stick, relative to `aim`, that keeps a held direction going straight while the picture turns by
    /// itself. `swing` is the degrees from the aim to the picture.
    pub fn hold_course(&mut self, stick: Vec2, aim: Aim, swing: f32) -> Vec2 {
        let course = self.latch.update(stick, aim.yaw + swing);
        Vec2::from_angle(degrees_between(aim.yaw, course).to_radians()).rotate(stick)
    }

    /// The player has turned the camera by so many degrees, and a held direction turns with it.
    pub fn turn_course(&mut self, degrees: f32) {
        self.latch.turn(degrees);
    }

    /// The next stick means what the picture shows, as if it had been let go.
    pub fn release_course(&mut self) {
        self.latch = Latch::default();
    }

    /// `strength` runs from 0 for off to 1. Even when off, a respawn cuts to behind the robot.
    pub fn after_tick(&mut self, sim: &Sim, events: &[Event], aim: &mut Aim, strength: f32) {
        let robot = sim.player().character;
        self.yield_to_player(aim);
        if events.iter().any(|event| event.kind == EventKind::RESPAWN) {
            (aim.yaw, aim.tilt) = (robot.heading.to_degrees(), 0.0);
            (self.drift, self.framing) = Default::default();
            self.latch.respawn(aim.yaw);
        } else {
            if robot.own_velocity.with_y(0.0) != Vec3::ZERO {
                (self.yaw_wait, self.pitch_wait) = (self.yaw_wait - DT, self.pitch_wait - DT);
            }
            let ahead = Ahead::feel(sim);
            if self.yaw_wait <= 0.0 && strength > 0.0 {
                let jump = ahead.is_some_and(Ahead::takes_a_jump).then(|| robot.heading.to_degrees());
                let turn = self.drift.update(robot.velocity - robot.platform_velocity, jump, aim.yaw) * strength;
                aim.yaw = (aim.yaw + turn * self.latch.slack(aim.yaw, turn)) % 360.0;
            }
            if self.pitch_wait <= 0.0 || strength == 0.0 {
                aim.tilt = self.framing.update(sim, ahead, *aim, strength);
            }
        }
        self.last = Some(*aim);
    }

    fn yield_to_player(&mut self, aim: &mut Aim) {
        let Some(last) = self.last else { return };
        if aim.yaw != last.yaw {
            (self.yaw_wait, self.drift) = (YAW_DELAY, Drift::default());
        }
        if aim.pitch != last.pitch {
            (self.pitch_wait, self.framing) = (PITCH_DELAY, Framing::default());
            // A move against the tilt uses it up. Otherwise the camera would overshoot when the tilt wore off.
            let undone = (last.pitch - aim.pitch).clamp(aim.tilt.min(0.0), aim.tilt.max(0.0));
            (aim.pitch, aim.tilt) = (aim.pitch + undone, aim.tilt - undone);
        }
    }
}
