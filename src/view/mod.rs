//! What is shown and heard, worked out for each display frame. It reads the simulation and never
//! changes it.

pub mod camera;
mod catalog;
pub mod debug;
pub mod fade;
mod gait;
mod hearing;
mod layers;
mod looks;
mod particles;
mod robot;
mod staging;
#[cfg(test)]
mod tests;
mod wetness;

use std::collections::HashMap;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{Pose, Ray};

use self::camera::{Aim, Follow};
use self::fade::Fades;
use self::gait::Gait;
pub use self::hearing::hardness;
use self::particles::Particles;
use self::staging::Staging;
use self::wetness::Wetness;
use crate::level::Kind;
use crate::scene::sound::Cue;
use crate::scene::{Camera, StaticScene};
use crate::sim::body::{Placed, solids};
use crate::sim::presence::Presence;
use crate::sim::tuning::TUNING;
use crate::sim::{Event, EventKind, Sim};

/// Moves `value` toward `target` with the time constant `lag`, the same at any frame rate.
pub fn damp<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>>(
    value: T,
    target: T,
    lag: f32,
    dt: f32,
) -> T {
    target + (value - target) * (-dt / lag).exp()
}

#[derive(Clone, Copy)]
pub struct Preferences {
    /// Degrees added to the level's field of view.
    pub extra_fov: f32,
    /// Scales the distortion and the camera's own motion, from 1 down to none.
    pub liveliness: f32,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { extra_fov: 0.0, liveliness: 1.0 }
    }
}

pub struct View {
    pub aim: Aim,
    pub preferences: Preferences,
    pub camera: Camera,
    pub fades: Fades,
    /// Seconds shown so far.
    pub time: f64,
    /// How far the display is from the tick before last to the last.
    between: f32,
    follow: Follow,
    wetness: Wetness,
    gait: Gait,
    /// Metres by which the capsule's round end holds the feet above a slope.
    hover: f32,
    particles: Particles,
    staging: Staging,
    /// When each switch, checkpoint or goal last changed.
    changed_at: HashMap<Entity, f64>,
    /// This frame's sounds, and those gathered for the next.
    cues: Vec<Cue>,
    coming_cues: Vec<Cue>,
}

impl View {
    pub fn new(sim: &Sim) -> Self {
        let mut view = Self {
            aim: Aim::at_start(&sim.level),
            preferences: Preferences::default(),
            camera: Camera::default(),
            fades: Fades::new(&sim.level),
            time: 0.0,
            between: 1.0,
            follow: Follow::new(sim.player().character.feet),
            wetness: Wetness::default(),
            gait: Gait::default(),
            hover: 0.0,
            particles: Particles::default(),
            staging: Staging::new(sim),
            changed_at: HashMap::new(),
            cues: Vec::new(),
            coming_cues: Vec::new(),
        };
        view.update(sim, 1.0, 0.0);
        view
    }

    /// Follows [`Sim::reload`]. The camera stays as it is, unless the edit was to the camera.
    pub fn reload(&mut self, sim: &Sim) {
        let (old, new) = (&self.staging.stage.settings.camera, &sim.level.settings.camera);
        if (old.pitch, old.distance) != (new.pitch, new.distance) {
            self.aim = Aim { yaw: self.aim.yaw, ..Aim::at_start(&sim.level) };
        }
        self.staging = Staging::new(sim);
        self.changed_at.clear();
        self.fades = Fades::new(&sim.level);
        // What was in the way is still in the way, and should not flash back for a moment.
        self.fades.update(sim, self.camera.position, self.player_pose(sim).translation, f32::INFINITY);
    }

    pub fn static_scene(&self) -> &Arc<StaticScene> {
        &self.staging.stage
    }

    pub fn distortion(&self, sim: &Sim) -> f32 {
        self.wetness.intensity(sim)
    }

    pub fn after_tick(&mut self, sim: &Sim, events: &[Event]) {
        self.wetness.after_tick(sim, events);
        hearing::cues(sim, events, &mut self.coming_cues);
        let feet = sim.player().character.feet;
        if self.distortion(sim) > 0.2 && sim.tick.is_multiple_of(3) {
            self.particles.burst(&particles::DRIP, feet + Vec3::Y * 1.3, 1.0);
        }
        for event in events {
            self.gait.notice(event);
            let place = event
                .entity
                .and_then(|entity| sim.component::<Placed>(entity))
                .map_or(feet, |placed| placed.current.translation);
            match event.kind {
                EventKind::Jump => self.particles.burst(&particles::DUST, feet, 0.55),
                EventKind::Land { speed } => self.particles.burst(&particles::DUST, feet, 0.4 + 1.2 * hardness(speed)),
                EventKind::WaterEnter => self.particles.burst(&particles::SPRAY, feet + Vec3::Y * 0.6, 1.0),
                EventKind::WaterExit => {}
                EventKind::Pickup => self.particles.burst(&particles::SPARKLE, place, 1.0),
                EventKind::Checkpoint | EventKind::Goal | EventKind::Switch { .. } => {
                    self.changed_at.extend(event.entity.map(|entity| (entity, self.time)));
                    self.particles.burst(
                        &particles::WAKING,
                        place,
                        if event.kind == EventKind::Goal { 1.8 } else { 0.8 },
                    );
                }
                EventKind::Respawn => {
                    self.follow = Follow::new(feet);
                    self.particles.burst(&particles::WAKING, feet, 1.0);
                }
            }
        }
    }

    /// Shows the moment `between` the last two ticks, `dt` seconds after the last frame.
    pub fn update(&mut self, sim: &Sim, between: f32, dt: f64) {
        self.between = between;
        self.time += dt;
        let dt = dt as f32;
        let (feet, character) = (self.player_pose(sim).translation, sim.player().character);
        self.camera = self.follow.update(sim, feet, self.aim, self.preferences, dt);
        self.fades.update(sim, self.camera.position, feet, dt);
        self.hover = damp(self.hover, hover(sim), 0.03, dt);
        self.particles.update(dt);
        if self.gait.update(&character, self.distortion(sim), sim.finished, dt) {
            self.coming_cues.push(Cue::Step);
            self.particles.burst(&particles::FOOTFALL, feet, self.gait.speed / TUNING.run_speed);
        }
        self.cues.clear();
        self.cues.append(&mut self.coming_cues);
    }

    pub fn player_pose(&self, sim: &Sim) -> Pose {
        sim.component::<Placed>(sim.player).map(|placed| placed.between(self.between)).unwrap_or_default()
    }

    /// The text of the nearest sign that the robot is close enough to read.
    pub fn sign<'a>(&self, sim: &'a Sim) -> Option<&'a str> {
        let feet = self.player_pose(sim).translation;
        let readable = self.staging.signs.iter().filter_map(|&entity| {
            let Kind::Sign(sign) = &sim.object(entity)?.kind else { return None };
            let distance = sim.component::<Placed>(entity)?.current.translation.distance(feet);
            let is_present = sim.component::<Presence>(entity).is_none_or(|presence| presence.is_on);
            (is_present && distance <= sign.radius).then_some((distance, sign.text.as_str()))
        });
        readable.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, text)| text)
    }
}

/// The gap under the feet, if the robot stands on a slope rather than on an edge.
fn hover(sim: &Sim) -> f32 {
    let character = sim.player().character;
    let Some(ground) = character.ground.filter(|ground| ground.normal.y < 0.999) else { return 0.0 };
    let below =
        solids(&sim.physics).cast_ray_and_get_normal(&Ray::new(character.feet, Vec3::NEG_Y), TUNING.radius, true);
    below.filter(|(_, hit)| hit.normal.dot(ground.normal) > 0.98).map_or(0.0, |(_, hit)| hit.time_of_impact)
}
