//! Dust, spray and sparkle.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use super::spray::{Brush, Tint};
use super::transparent::TransparentQueue;
use crate::scene::particles::{Emission, ParticleEffect, TRAIL};

const MAX_PARTICLES: usize = 400;

struct Particle {
    effect: &'static ParticleEffect,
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
    pub fn emit(&mut self, Emission { effect, position, scale }: Emission) {
        for index in (0..effect.count).take(MAX_PARTICLES - self.all.len()) {
            let mut vary = |low: f32| low + (1.0 - low) * self.random.f32();
            let outward =
                Vec2::from_angle(TAU * (index as f32 + vary(0.0)) / effect.count as f32) * effect.speed.x * vary(0.5);
            let velocity = vec3(outward.x, effect.speed.y * vary(0.1), outward.y) * scale;
            self.all.push(Particle { effect, position, velocity, age: 0.0, scale: scale * vary(0.6) });
        }
    }

    pub fn update(&mut self, dt: f32) {
        /// Per second.
        const DRAG: f32 = 3.0;
        self.all.retain_mut(|particle| {
            particle.velocity = particle.velocity * (-DRAG * dt).exp() - Vec3::Y * particle.effect.gravity * dt;
            particle.position += particle.velocity * dt;
            particle.age += dt / particle.effect.life;
            particle.age < 1.0
        });
    }

    pub fn draw(&self, queue: &mut TransparentQueue) {
        for Particle { effect, position, age, scale, .. } in &self.all {
            if **effect == TRAIL {
                let tint = Tint { color: effect.color.rgb().extend(1.0), is_hazard: false };
                Brush { queue, tint, within: None }.puff(*position, effect.size * scale, *age, (scale * 50.0).fract());
                continue;
            }
            // One that drifts up to the camera must not fill the picture.
            let width = (effect.size * scale * swell(*age)).min(position.distance(queue.camera.position) / 10.0);
            queue.disc(*position, width, effect.color.rgb().extend(0.9));
        }
    }
}

/// Quickly up to 1 and slowly back to 0, as `age` goes from 0 to 1.
fn swell(age: f32) -> f32 {
    (age * 8.0).min(1.0) * (1.0 - age * age)
}
