//! What the tests of the stages share.

use glam::Vec3;

use super::{Aim, Subject};
use crate::sim::Sim;
use crate::sim::fixture::{FLOOR, level};

pub const FRAME: f32 = 1.0 / 60.0;
/// The camera is 6 m along +Z, level with the pivot.
pub const LEVEL_AIM: Aim = Aim { yaw: 0.0, pitch: 0.0, distance: 6.0, tilt: 0.0 };
pub const STANDING: Subject = Subject { feet: Vec3::ZERO, velocity: Vec3::ZERO, is_supported: true };

pub fn block(position: [f32; 3], size: [f32; 3]) -> String {
    format!("[[block]]\nposition = {position:?}\nsize = {size:?}\n")
}

/// The robot is at the origin, and faces -Z.
pub fn world(objects: &str) -> Sim {
    Sim::new(level([0.0; 3], objects))
}

pub fn on_floor(objects: &str) -> Sim {
    world(&format!("{FLOOR}{objects}"))
}
