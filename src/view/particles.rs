//! Dust, spray, sparkle and foam.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, vec3};

use super::catalog::paint;
use super::layers::Layers;
use crate::level::values::Color;

const MAX_PARTICLES: usize = 400;
/// Metres beyond which a stream's foam is left out.
const FOAM_RANGE: f32 = 70.0;
const MAX_PUFFS: f32 = 28.0;

/// How a burst behaves. Metres and seconds.
pub struct Burst {
    count: u32,
    /// Outward and upward.
    speed: Vec2,
    gravity: f32,
    size: f32,
    life: f32,
    color: Color,
}

pub const FOOTFALL: Burst =
    Burst { count: 1, speed: Vec2::new(0.5, 0.7), gravity: 0.0, size: 0.2, life: 0.4, color: paint::CREAM };
pub const DUST: Burst =
    Burst { count: 10, speed: Vec2::new(3.6, 0.7), gravity: -0.5, size: 0.34, life: 0.5, color: paint::CREAM };
pub const SPRAY: Burst =
    Burst { count: 16, speed: Vec2::new(3.0, 5.0), gravity: 14.0, size: 0.17, life: 0.6, color: Color(0xdcfaff) };
pub const DRIP: Burst =
    Burst { count: 1, speed: Vec2::new(1.3, 0.8), gravity: 12.0, size: 0.1, life: 0.45, color: Color(0x9fe8f7) };
pub const SPARKLE: Burst =
    Burst { count: 20, speed: Vec2::new(5.0, 4.0), gravity: 5.0, size: 0.17, life: 0.7, color: paint::SPARK };
pub const WAKING: Burst =
    Burst { count: 22, speed: Vec2::new(3.5, 6.0), gravity: 3.0, size: 0.16, life: 0.9, color: paint::CYAN };

struct Particle {
    burst: &'static Burst,
    position: Vec3,
    velocity: Vec3,
    /// From 0 to 1.
    age: f32,
    scale: f32,
}

pub struct Particles {
    all: Vec<Particle>,
    /// Seeded, so that a script's pictures are the same each time.
    random: fastrand::Rng,
}

impl Default for Particles {
    fn default() -> Self {
        Self { all: Vec::new(), random: fastrand::Rng::with_seed(1) }
    }
}

impl Particles {
    pub fn burst(&mut self, burst: &'static Burst, position: Vec3, scale: f32) {
        for index in (0..burst.count).take(MAX_PARTICLES - self.all.len()) {
            let mut vary = |low: f32| low + (1.0 - low) * self.random.f32();
            let outward =
                Vec2::from_angle(TAU * (index as f32 + vary(0.0)) / burst.count as f32) * burst.speed.x * vary(0.5);
            let velocity = vec3(outward.x, burst.speed.y * vary(0.1), outward.y) * scale;
            self.all.push(Particle { burst, position, velocity, age: 0.0, scale: scale * vary(0.6) });
        }
    }

    pub fn update(&mut self, dt: f32) {
        /// Per second.
        const DRAG: f32 = 3.0;
        self.all.retain_mut(|particle| {
            particle.velocity = particle.velocity * (-DRAG * dt).exp() - Vec3::Y * particle.burst.gravity * dt;
            particle.position += particle.velocity * dt;
            particle.age += dt / particle.burst.life;
            particle.age < 1.0
        });
    }

    pub fn draw(&self, layers: &mut Layers) {
        for Particle { burst, position, age, scale, .. } in &self.all {
            layers.disc(*position, burst.size * scale * swell(*age), burst.color.rgb().extend(0.9));
        }
    }
}

/// Quickly up to 1 and slowly back to 0, as `age` goes from 0 to 1.
fn swell(age: f32) -> f32 {
    (age * 8.0).min(1.0) * (1.0 - age * age)
}

/// Puffs round the foot of a fall (`end` -1) or the crown of a geyser (`end` 1). They are a function
/// of time, so a stream that is out of sight costs nothing.
pub fn foam(volume: Affine3A, end: f32, time: f32, opacity: f32, layers: &mut Layers) {
    if volume.transform_point3(Vec3::Y * end / 2.0).distance(layers.camera.position) > FOAM_RANGE {
        return;
    }
    let (width, depth) = (volume.x_axis.length(), volume.z_axis.length());
    let count = (3.0 * (width + depth)).clamp(8.0, MAX_PUFFS) as u32;
    let size = (0.55 + 0.05 * (width + depth)).min(1.3);
    for index in 0..count {
        let cycle = time * 1.5 + index as f32 * 0.618;
        let mut random = fastrand::Rng::with_seed(u64::from(index) << 32 | cycle as u64);
        let along = random.f32() - 0.5;
        let side = if random.bool() { 0.5 } else { -0.5 };
        let rim = if random.f32() * (width + depth) < width { vec3(along, 0.0, side) } else { vec3(side, 0.0, along) };
        let outward = volume.transform_vector3(rim).normalize_or_zero() + Vec3::Y * (0.4 + random.f32());
        let position = volume.transform_point3(rim.with_y(end / 2.0)) + outward * cycle.fract() * size * 0.6;
        layers.disc(
            position,
            size * (0.5 + 0.5 * random.f32()) * swell(cycle.fract()),
            vec3(0.96, 1.0, 1.0).extend(0.92 * opacity),
        );
    }
}
