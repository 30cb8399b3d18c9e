//! The robot's animation: a few springs and weights that follow what the simulation does.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, vec3};

use super::damp;
use crate::sim::character::Character;
use crate::sim::character::TUNING;
use crate::sim::{Event, EventKind};

/// Metres covered by a left and a right step, at a creep and at a full run.
const CYCLE: [f32; 2] = [0.8, 2.5];
/// Metres that a foot travels under the body while it is planted, likewise.
const SWEEP: [f32; 2] = [0.42, 0.72];
/// Metres.
const FOOT_LIFT: [f32; 2] = [0.08, 0.26];
/// In m/s. Below this the steps get shorter rather than slower.
const SHUFFLE_SPEED: f32 = 0.6;

#[derive(Clone, Copy, Default)]
pub struct DampedSpring {
    pub value: Vec3,
    velocity: Vec3,
}

impl DampedSpring {
    /// `frequency` is in radians a second; `damping` is 1 for no overshoot.
    fn update(&mut self, target: Vec3, frequency: f32, damping: f32, dt: f32) {
        const LONGEST_STEP: f32 = 1.0 / 120.0;
        let steps = (dt / LONGEST_STEP).ceil();
        for _ in 0..steps as u32 {
            self.velocity +=
                ((target - self.value) * frequency - self.velocity * 2.0 * damping) * frequency * (dt / steps);
            self.value += self.velocity * (dt / steps);
        }
    }
}

#[derive(Default)]
pub struct Gait {
    /// Through the cycle of two steps, from 0 to 1.
    pub phase: f32,
    /// Over the ground, in m/s.
    pub speed: f32,
    /// Weights of the poses, from 0 to 1.
    pub airborne: f32,
    pub falling: f32,
    pub pushing: f32,
    pub drenched: f32,
    pub cheering: f32,
    pub jetting: f32,
    /// How full the pack looks, from 0 to 1.
    pub pack: f32,
    /// Seconds without moving.
    pub idle: f32,
    /// In y: positive stretches and negative squashes.
    pub stretch: DampedSpring,
    /// Where the head and the antenna's tip have swung, in the robot's frame.
    pub lean: DampedSpring,
    pub antenna: DampedSpring,
    last_velocity: Vec3,
}

impl Gait {
    pub fn notice(&mut self, event: &Event) {
        match event.kind {
            EventKind::JUMP => self.stretch.velocity.y = 5.0,
            EventKind::LAND => self.stretch.velocity.y = -(1.5 + 0.4 * event.speed).min(9.0),
            EventKind::JET => self.stretch.velocity.y = -4.0,
            EventKind::PICKUP => self.antenna.velocity += vec3(3.0, 2.0, 0.0),
            _ => {}
        }
    }

    /// Gives true when a foot comes down.
    pub fn update(&mut self, character: &Character, wetness: f32, is_finished: bool, dt: f32) -> bool {
        let is_grounded = character.ground.is_some();
        // A jet is far faster than the springs and the stride are made for.
        let velocity = character
            .own_velocity
            .with_y(0.0)
            .clamp_length_max(1.5 * TUNING.run_speed)
            .with_y(character.own_velocity.y);
        let weigh = |weight: &mut f32, is_on: bool, lag: f32| *weight = damp(*weight, f32::from(is_on), lag, dt);
        weigh(&mut self.airborne, !is_grounded, 0.05);
        weigh(&mut self.falling, !is_grounded && velocity.y < 0.0, 0.12);
        weigh(&mut self.pushing, character.pushing.is_some(), 0.08);
        weigh(&mut self.drenched, wetness > 0.75, 0.12);
        weigh(&mut self.jetting, character.jet.is_active(), if character.jet.is_active() { 0.025 } else { 0.1 });
        weigh(&mut self.pack, character.jet.is_full, 0.06);
        weigh(&mut self.cheering, is_finished && self.idle > 0.1, 0.15);
        self.speed = damp(self.speed, velocity.with_y(0.0).length(), 0.03, dt);
        self.idle = if self.speed < 0.1 && is_grounded { self.idle + dt } else { 0.0 };

        let into_body = Quat::from_rotation_y(-character.heading);
        let jolt = into_body * (velocity - self.last_velocity);
        self.last_velocity = velocity;
        self.lean.velocity += jolt.with_y(0.0) * 0.45;
        self.antenna.velocity -= jolt.clamp_length_max(8.0) * vec3(0.4, 0.12, 0.4);
        let pace = into_body * velocity.with_y(0.0) / TUNING.run_speed;
        self.lean.update(pace * 0.16 + Vec3::NEG_Z * 0.3 * self.pushing, 14.0, 0.6, dt);
        self.antenna.update(-pace * 0.09 + vec3(0.12, -0.12, -0.1) * self.drenched, 17.0, 0.16, dt);
        self.stretch.update(Vec3::Y * 0.06 * self.falling, 21.0, 0.42, dt);

        let before = self.phase;
        self.phase = (self.phase + self.speed.max(SHUFFLE_SPEED) * dt / self.by_speed(CYCLE)).fract();
        is_grounded && self.speed > 0.5 && (before < 0.5) != (self.phase < 0.5)
    }

    fn by_speed(&self, [creep, run]: [f32; 2]) -> f32 {
        creep + (run - creep) * (self.speed / TUNING.run_speed).min(1.0)
    }

    /// From 0 when standing to 1 once really walking.
    pub fn stride(&self) -> f32 {
        (self.speed / SHUFFLE_SPEED).min(1.0)
    }

    /// How far a foot is behind the hips, and above the ground. The other is half a `phase` later.
    pub fn foot(&self, phase: f32) -> Vec2 {
        let (phase, sweep) = (phase.fract(), self.by_speed(SWEEP));
        // Planted for just the share of the cycle in which the body covers `sweep`, so it does not skate.
        let planted = sweep / self.by_speed(CYCLE);
        let swing = (phase - planted) / (1.0 - planted);
        let place = if swing < 0.0 {
            Vec2::new(sweep * (phase / planted - 0.5), 0.0)
        } else {
            Vec2::new(sweep / 2.0 * (swing * PI).cos(), self.by_speed(FOOT_LIFT) * (swing.powf(0.7) * PI).sin())
        };
        place * self.stride()
    }
}
