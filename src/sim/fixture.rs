//! A level in a few lines of TOML, and a robot to steer through it.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::character::Character;
use super::{Event, EventKind, Input, Sim, ticks};
use crate::level::{Level, Source};

pub const FLOOR: &str = "[[block]]\nposition = [0, -0.5, 0]\nsize = [400, 1, 400]\n";
pub const STILL: Input = Input { direction: Vec2::ZERO, jump: false, jet: false, respawn: false };
/// Along -Z.
pub const FORWARD: Input = Input { direction: Vec2::NEG_Y, ..STILL };

pub fn level(start: [f32; 3], objects: &str) -> Arc<Level> {
    let text = format!("version = 1\n[player]\nposition = {start:?}\n{objects}");
    Arc::new(Level::parse(Source::new("test.toml", text)).unwrap_or_else(|report| panic!("{report}")))
}

pub struct Fixture {
    pub sim: Sim,
    /// All that has happened so far.
    pub events: Vec<Event>,
}

impl Fixture {
    pub fn new(start: [f32; 3], objects: &str) -> Self {
        Self { sim: Sim::new(level(start, objects)), events: Vec::new() }
    }

    /// The robot at the origin of a wide floor.
    pub fn on_floor(objects: &str) -> Self {
        Self::new([0.0; 3], &format!("{FLOOR}{objects}"))
    }

    /// Holds `input` for a while, and gives the robot's state at each tick.
    pub fn simulate(&mut self, seconds: f32, input: Input) -> Vec<Character> {
        (0..ticks(seconds)).map(|_| self.tick(input)).collect()
    }

    pub fn tick(&mut self, input: Input) -> Character {
        self.events.extend(self.sim.step(input));
        self.sim.player().character
    }

    pub fn feet(&self) -> Vec3 {
        self.sim.player().character.feet
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.events.iter().filter(|event| event.kind == kind).count()
    }
}
