//! What is shown and heard, worked out for each display frame. It reads the simulation and never
//! changes it.

mod bake;
pub mod camera;
pub mod debug;
mod distortion;
mod dots;
mod extract;
pub mod fade;
mod gait;
mod particles;
mod robot;
mod silhouette;
mod sound;
mod spray;
mod streams;
#[cfg(test)]
mod tests;
mod transparent;
mod wake;

use std::collections::HashMap;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{Pose, Ray};

use self::bake::Baked;
use self::camera::{Aim, CameraRig};
use self::distortion::Wetness;
use self::fade::Fades;
use self::gait::Gait;
use self::particles::Particles;
use self::wake::Wake;
use crate::scene::particles::{DRIP, Emission, FOOTFALL, TRAIL};
use crate::scene::sound::Cue;
use crate::scene::{Camera, StaticScene};
use crate::sim::character::TUNING;
use crate::sim::components::Transform;
use crate::sim::jet::NOZZLE_HEIGHT;
use crate::sim::objects::sign;
use crate::sim::physics::solids;
use crate::sim::{Event, EventKind, Sim};

/// Seconds of a splash in the sea that are shown before play goes on.
const SPLASH_WATCHED: f32 = 0.6;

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
    pub motion: f32,
    /// Whether the camera steers itself.
    pub assist: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { extra_fov: 0.0, motion: 1.0, assist: true }
    }
}

impl Preferences {
    /// How strongly the camera steers itself, from 0 to 1.
    pub fn assistance(self) -> f32 {
        if self.assist { self.motion } else { 0.0 }
    }
}

pub struct View {
    pub aim: Aim,
    pub preferences: Preferences,
    pub rig: CameraRig,
    pub camera: Camera,
    pub fades: Fades,
    /// Seconds shown so far.
    pub time: f64,
    /// The interpolation factor: 0 shows the tick before last, and 1 the last.
    alpha: f32,
    wetness: Wetness,
    gait: Gait,
    /// Metres by which the capsule's round end holds the feet above a slope.
    hover: f32,
    particles: Particles,
    wake: Wake,
    /// The camera as it was when the robot was last lost.
    lost_from: Camera,
    baked: Baked,
    /// The time of each entity's last event, for its animation.
    last_event_at: HashMap<Entity, f64>,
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
            fades: Fades::default(),
            time: 0.0,
            alpha: 1.0,
            rig: CameraRig::new(sim.player().character.feet),
            wetness: Wetness::default(),
            gait: Gait::default(),
            hover: 0.0,
            particles: Particles::default(),
            wake: Wake::default(),
            lost_from: Camera::default(),
            baked: Baked::new(sim),
            last_event_at: HashMap::new(),
            cues: Vec::new(),
            coming_cues: Vec::new(),
        };
        view.update(sim, 1.0, 0.0);
        view
    }

    /// Follows [`Sim::reload`]. The camera stays as it is, unless the edit was to the camera.
    pub fn reload(&mut self, sim: &Sim) {
        let (old, new) = (&self.baked.scene.settings.camera, &sim.level.settings.camera);
        if (old.pitch, old.distance) != (new.pitch, new.distance) {
            self.aim = Aim { yaw: self.aim.yaw, ..Aim::at_start(&sim.level) };
        }
        self.baked = Baked::new(sim);
        self.last_event_at.clear();
        self.fades = Fades::default();
        // What was in the way is still in the way, and should not flash back for a moment.
        self.fades.update(sim, self.camera.position, self.player_pose(sim).translation, f32::INFINITY);
    }

    pub fn static_scene(&self) -> &Arc<StaticScene> {
        &self.baked.scene
    }

    pub fn distortion(&self, sim: &Sim) -> f32 {
        self.wetness.intensity(sim)
    }

    pub fn after_tick(&mut self, sim: &Sim, events: &[Event]) {
        self.wetness.after_tick(sim, events);
        self.coming_cues.extend(events.iter().filter_map(|event| event.sound).chain(sound::countdown(sim)));
        let feet = sim.player().character.feet;
        if self.distortion(sim) > 0.2 && sim.tick.is_multiple_of(3) {
            self.particles.emit(Emission { effect: &DRIP, position: feet + Vec3::Y * 1.3, scale: 1.0 });
        }
        self.coming_cues.extend(self.wake.after_tick(sim));
        if sim.player().character.jet.dash().is_some() {
            self.particles.emit(Emission { effect: &TRAIL, position: feet + Vec3::Y * NOZZLE_HEIGHT, scale: 1.0 });
        }
        for event in events {
            self.gait.notice(event);
            event.particles.into_iter().for_each(|emission| self.particles.emit(emission));
            self.last_event_at.extend(event.entity.map(|entity| (entity, self.time)));
            if event.kind == EventKind::RESPAWN {
                self.lost_from = self.camera;
                self.rig = CameraRig::new(feet);
            } else if let (EventKind::SHOW, Some(entity)) = (event.kind, event.entity) {
                self.rig.show(entity);
            }
        }
        if !events.is_empty() {
            self.last_event_at.retain(|&entity, _| sim.world.contains(entity));
        }
    }

    /// Shows the moment `alpha` of the way between the last two ticks, `dt` seconds after the last frame.
    pub fn update(&mut self, sim: &Sim, alpha: f32, dt: f64) {
        self.alpha = alpha;
        self.baked.update(sim);
        self.time += dt;
        let dt = dt as f32;
        let (feet, character) = (self.player_pose(sim).translation, sim.player().character);
        self.camera = self.rig.update(sim, feet, self.aim, self.preferences, alpha, dt);
        self.fades.update(sim, self.camera.position, feet, dt);
        self.hover = damp(self.hover, hover(sim), 0.03, dt);
        self.particles.update(dt);
        self.wake.update(dt);
        if self.gait.update(&character, self.distortion(sim), sim.finished, dt) {
            self.coming_cues.push(Cue::Step);
            self.particles.emit(Emission {
                effect: &FOOTFALL,
                position: feet,
                scale: self.gait.speed / TUNING.run_speed,
            });
        }
        self.cues.clear();
        self.cues.append(&mut self.coming_cues);
    }

    /// In place of [`View::update`], just after a respawn: stays on the splash in which the robot was lost, while no
    /// tick runs. Gives false if there is none, or once it is over.
    pub fn watch_splash(&mut self, dt: f32) -> bool {
        let is_playing = self.wake.since_sea_splash().is_some_and(|seconds| seconds < SPLASH_WATCHED);
        if is_playing {
            self.camera = self.lost_from;
            self.time += f64::from(dt);
            self.wake.update(dt);
            self.coming_cues.append(&mut self.cues);
        }
        is_playing
    }

    pub fn player_pose(&self, sim: &Sim) -> Pose {
        sim.component::<Transform>(sim.player).map(|transform| transform.interpolated(self.alpha)).unwrap_or_default()
    }

    /// The text of the nearest sign that the robot is close enough to read.
    pub fn sign(&self, sim: &Sim) -> Option<Arc<str>> {
        sign::readable(sim, self.player_pose(sim).translation)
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
