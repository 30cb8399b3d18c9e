//! What happened during a tick. The view, the shell and `inkfall run` read these after the step.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;

use crate::scene::particles::{Emission, ParticleEffect};
use crate::scene::sound::Cue;

/// The name that `inkfall run` prints. Each kind of object declares its own, so there is no list to extend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventKind(pub &'static str);

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub kind: EventKind,
    /// What it concerns, which may have been despawned since. None after a reload.
    pub entity: Option<Entity>,
    pub name: Option<Arc<str>>,
    /// Of the impact, if it is one, in m/s.
    pub speed: f32,
    pub sound: Option<Cue>,
    pub particles: Option<Emission>,
}

impl Event {
    pub fn new(kind: EventKind) -> Self {
        Self { kind, entity: None, name: None, speed: 0.0, sound: None, particles: None }
    }

    pub fn with_sound(self, cue: Cue) -> Self {
        Self { sound: Some(cue), ..self }
    }

    pub fn with_particles(self, effect: &'static ParticleEffect, position: Vec3, scale: f32) -> Self {
        Self { particles: Some(Emission { effect, position, scale }), ..self }
    }
}
