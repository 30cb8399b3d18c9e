//! The particle effects that events ask for. `view/particles.rs` plays them.

use glam::{Vec2, Vec3};

use super::parts::palette;
use crate::level::values::Color;

/// How a puff of particles behaves. Metres and seconds.
#[derive(Debug, PartialEq)]
pub struct ParticleEffect {
    pub count: u32,
    /// Outward and upward.
    pub speed: Vec2,
    pub gravity: f32,
    pub size: f32,
    pub life: f32,
    pub color: Color,
}

/// One playing of an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emission {
    pub effect: &'static ParticleEffect,
    pub position: Vec3,
    /// Of the particles' size and speed.
    pub scale: f32,
}

pub const FOOTFALL: ParticleEffect =
    ParticleEffect { count: 1, speed: Vec2::new(0.5, 0.7), gravity: 0.0, size: 0.2, life: 0.4, color: palette::CREAM };
pub const DUST: ParticleEffect = ParticleEffect {
    count: 10,
    speed: Vec2::new(3.6, 0.7),
    gravity: -0.5,
    size: 0.34,
    life: 0.5,
    color: palette::CREAM,
};
pub const SPRAY: ParticleEffect = ParticleEffect {
    count: 16,
    speed: Vec2::new(3.0, 5.0),
    gravity: 14.0,
    size: 0.17,
    life: 0.6,
    color: Color(0xdcfaff),
};
pub const DRIP: ParticleEffect = ParticleEffect {
    count: 1,
    speed: Vec2::new(1.3, 0.8),
    gravity: 12.0,
    size: 0.1,
    life: 0.45,
    color: Color(0x9fe8f7),
};
pub const SPARKLE: ParticleEffect = ParticleEffect {
    count: 20,
    speed: Vec2::new(5.0, 4.0),
    gravity: 5.0,
    size: 0.17,
    life: 0.7,
    color: palette::SPARK,
};
pub const FLARE: ParticleEffect =
    ParticleEffect { count: 22, speed: Vec2::new(3.5, 6.0), gravity: 3.0, size: 0.16, life: 0.9, color: palette::CYAN };
/// Drawn as puffs of spray, where the others are discs.
pub const TRAIL: ParticleEffect =
    ParticleEffect { count: 3, speed: Vec2::new(0.9, 0.6), gravity: 3.0, size: 0.7, life: 0.5, color: Color(0x4fd2f0) };
