//! Where the camera is pointed, before any wall has had its say.

use glam::{EulerRot, Quat, Vec2, Vec3};

use crate::level::Level;
use crate::sim::character::shortest_turn;

/// Degrees.
const STEEPEST: f32 = 89.0;

/// Degrees and metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    pub yaw: f32,
    /// Positive looks down.
    pub pitch: f32,
    pub distance: f32,
    /// What the assistance adds to `pitch` for the time being.
    pub tilt: f32,
}

impl Aim {
    pub fn at_start(level: &Level) -> Self {
        let settings = &level.settings;
        Self { yaw: settings.player.yaw, pitch: settings.camera.pitch, distance: settings.camera.distance, tilt: 0.0 }
    }

    /// A stick's right and forward, as world x and z.
    pub fn to_world(self, stick: Vec2) -> Vec2 {
        Vec2::from_angle(-self.yaw.to_radians()).rotate(Vec2::new(stick.x, -stick.y))
    }

    pub fn to_stick(self, direction: Vec2) -> Vec2 {
        Vec2::from_angle(self.yaw.to_radians()).rotate(direction) * Vec2::new(1.0, -1.0)
    }

    pub fn full_pitch(self) -> f32 {
        (self.pitch + self.tilt).clamp(-STEEPEST, STEEPEST)
    }

    /// From the point that the camera looks at, to the camera.
    pub(super) fn boom(self) -> Vec3 {
        rotation(self.yaw, self.full_pitch()) * Vec3::Z * self.distance
    }
}

/// From one yaw to another, the short way round.
pub fn degrees_between(from: f32, to: f32) -> f32 {
    if from == to { 0.0 } else { shortest_turn(from.to_radians(), to.to_radians()).to_degrees() }
}

pub(super) fn rotation(yaw: f32, pitch: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), -pitch.to_radians(), 0.0)
}

/// The yaw of a camera that looks along `direction`.
pub(super) fn yaw_along(direction: Vec3) -> f32 {
    f32::atan2(-direction.x, -direction.z).to_degrees()
}
