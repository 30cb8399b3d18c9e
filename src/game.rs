//! The simulation, its view and the fixed-step clock between them. The window, `run`, `bench` and
//! the tests all drive this one thing.

use std::sync::Arc;

use glam::Vec2;

use crate::level::Level;
use crate::sim::{Event, Input, Sim, TICK_RATE};
use crate::view::View;
use crate::view::camera::Aim;

/// Seconds. After a longer frame, such as a closed laptop's, the game does not try to catch up.
pub const MAX_FRAME: f64 = 0.25;
/// Ticks. Keeps rounding from putting two ticks in one frame at 60 frames a second.
const ROUNDING: f64 = 1e-6;

/// The controls during one tick. This is all that reaches the simulation, and all that a recording holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Command {
    /// Right and forward, as the camera faces.
    pub stick: Vec2,
    pub jump: bool,
    pub jet: bool,
    pub respawn: bool,
}

/// Whoever is playing: a person or a script.
pub trait InputSource {
    /// The controls for the next tick, or `None` to stop the clock.
    fn command(&mut self, sim: &Sim, aim: &mut Aim) -> Option<Command>;

    /// Its chance to steer the camera after what has just happened.
    fn after_tick(&mut self, _sim: &Sim, _events: &[Event], _aim: &mut Aim) {}
}

/// Holds the same controls for ever.
impl InputSource for Command {
    fn command(&mut self, _: &Sim, _: &mut Aim) -> Option<Command> {
        Some(*self)
    }
}

pub struct Game {
    pub sim: Sim,
    pub view: View,
    /// Ticks by which the simulation is ahead of the display: less than one.
    lead: f64,
}

impl Game {
    pub fn new(level: Arc<Level>) -> Self {
        Self::from(Sim::new(level))
    }

    pub fn reload(&mut self, level: Arc<Level>) {
        self.sim.reload(level);
        self.view.reload(&self.sim);
    }

    /// Runs the ticks that a frame of `seconds` calls for, and gives their events.
    pub fn advance(&mut self, seconds: f64, input_source: &mut dyn InputSource) -> Vec<Event> {
        self.advance_profiled(seconds, input_source, &mut |_| {})
    }

    /// `profile` is a profiling hook: it is called with the name of each part of the work as that part ends.
    pub fn advance_profiled(
        &mut self,
        seconds: f64,
        input_source: &mut dyn InputSource,
        profile: &mut dyn FnMut(&'static str),
    ) -> Vec<Event> {
        let seconds = seconds.min(MAX_FRAME);
        let mut events = Vec::new();
        self.lead -= seconds * f64::from(TICK_RATE);
        while self.lead < -ROUNDING {
            let Some(Command { stick, jump, jet, respawn }) = input_source.command(&self.sim, &mut self.view.aim)
            else {
                self.lead = 0.0;
                break;
            };
            // A player skips with any button. These are the ones that a script has.
            let robot = self.sim.player().character;
            if (jump && !robot.jump_was_held) || (jet && !robot.jet.was_held) {
                self.view.rig.skip_show();
            }
            let happened = self.sim.step_profiled(
                Input { direction: self.view.aim.to_world(stick.clamp_length_max(1.0)), jump, jet, respawn },
                profile,
            );
            let before = self.view.aim;
            input_source.after_tick(&self.sim, &happened, &mut self.view.aim);
            self.view.rig.note_assist(before, self.view.aim);
            self.view.after_tick(&self.sim, &happened);
            events.extend(happened);
            self.lead += 1.0;
        }
        self.view.update(&self.sim, (1.0 - self.lead).clamp(0.0, 1.0) as f32, seconds);
        profile("view");
        events
    }
}

impl From<Sim> for Game {
    fn from(sim: Sim) -> Self {
        Self { view: View::new(&sim), sim, lead: 0.0 }
    }
}
