//! The view, driven through [`Game`] at several display rates, with no GPU.

mod camera;
mod robot;
mod spawning;
mod trigger_distortion;
mod trigger_fade;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use crate::game::{Command, Game};
use crate::sim::components::LevelIndex;
use crate::sim::fixture::{FLOOR, level};
use crate::sim::{Event, EventKind};

const RATES: [f32; 4] = [20.0, 60.0, 144.0, 240.0];

const STAND: Command = Command { stick: Vec2::ZERO, jump: false, jet: false, respawn: false };
const RUN: Command = Command { stick: Vec2::Y, ..STAND };
const BACK: Command = Command { stick: Vec2::NEG_Y, ..STAND };
const JUMP: Command = Command { jump: true, ..STAND };

fn thing(kind: &str, position: [f32; 3], size: [f32; 3], keys: &str) -> String {
    format!("[[{kind}]]\nposition = {position:?}\nsize = {size:?}\n{keys}\n")
}

fn block(position: [f32; 3], size: [f32; 3], keys: &str) -> String {
    thing("block", position, size, keys)
}

/// A game on a display of `fps`. At the start the camera is at (0, 3.45, 5.64) from the robot.
struct Rig {
    game: Game,
    fps: f32,
    events: Vec<Event>,
}

impl Rig {
    fn new(fps: f32, start: [f32; 3], objects: &str) -> Self {
        Self { game: Game::new(level(start, objects)), fps, events: Vec::new() }
    }

    fn on_floor(fps: f32, objects: &str) -> Self {
        Self::new(fps, [0.0; 3], &format!("{FLOOR}{objects}"))
    }

    fn reload_on_floor(&mut self, objects: &str) {
        self.game.reload(level([0.0; 3], &format!("{FLOOR}{objects}")));
    }

    fn frame(&mut self, mut command: Command) {
        self.events.extend(self.game.advance(1.0 / f64::from(self.fps), &mut command));
    }

    /// Holds `command` for a while, and gives what `read` finds after each frame.
    fn watch<T>(&mut self, seconds: f32, command: Command, mut read: impl FnMut(&Self) -> T) -> Vec<T> {
        let frames = 0..(seconds * self.fps).round() as u32;
        frames
            .map(|_| {
                self.frame(command);
                read(self)
            })
            .collect()
    }

    fn hold(&mut self, seconds: f32, command: Command) {
        self.watch(seconds, command, |_| ());
    }

    fn count(&self, kind: EventKind) -> usize {
        self.events.iter().filter(|event| event.kind == kind).count()
    }

    /// As shown, between ticks.
    fn feet(&self) -> Vec3 {
        self.game.view.player_pose(&self.game.sim).translation
    }

    fn eye(&self) -> Vec3 {
        self.game.view.camera.position
    }

    /// From the camera to the point that it looks at.
    fn boom(&self) -> f32 {
        self.eye().distance(self.feet() + Vec3::Y * 1.4)
    }

    fn faded(&self) -> BTreeMap<String, f32> {
        let sim = &self.game.sim;
        let label = |entity| sim.level.label(&sim.level.objects[sim.component::<LevelIndex>(entity).unwrap().0]);
        let sets = self.game.view.fades.faded(sim).into_iter();
        sets.flat_map(|(set, opacity)| set.into_iter().map(move |entity| (label(entity), opacity))).collect()
    }
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
