//! The rules of the game: an ECS (hecs) and a physics world (rapier), stepped at a fixed rate.
//!
//! A level is only a list of things to spawn. After that the hecs world is the truth, and systems are plain
//! functions that query it. Nothing here knows of clocks, files, devices or the camera, so the same inputs give
//! the same state.

pub mod assets;
pub mod character;
pub mod components;
pub mod debris;
pub mod enabled;
mod event;
#[cfg(test)]
pub mod fixture;
pub mod hazard;
pub mod jet;
pub mod mover;
pub mod objects;
pub mod paths;
pub mod physics;
pub mod player;
mod relay;
mod respawn;
mod riding;
pub mod save;
pub mod scaled_mesh;
pub mod signal;
pub mod spawn;
#[cfg(test)]
mod tests;
pub mod trigger;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use hecs::{Component, Entity, World};
use rapier3d::pipeline::PhysicsWorld;

use self::assets::AssetStore;
use self::components::{LevelIndex, Name, Transform};
pub use self::event::{Event, EventKind};
use self::player::Player;
use self::save::Registry;
use self::signal::Signals;
use self::trigger::TriggerEvents;
use crate::level::Level;

pub const TICK_RATE: u32 = 60;
/// Seconds.
pub const DT: f32 = 1.0 / TICK_RATE as f32;

/// The whole number of ticks nearest to `seconds`, and at least one.
pub fn ticks(seconds: f32) -> u32 {
    (seconds * TICK_RATE as f32).round().max(1.0) as u32
}

/// What the player wants during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    /// World x and z, at most 1 long.
    pub direction: Vec2,
    pub jump: bool,
    pub jet: bool,
    pub respawn: bool,
}

impl Input {
    fn wish(self) -> Vec3 {
        Vec3::new(self.direction.x, 0.0, self.direction.y).clamp_length_max(1.0)
    }
}

pub struct Sim {
    /// Kept for its settings, and to start again from.
    pub level: Arc<Level>,
    /// Add and remove entities with [`Sim::spawn`] and [`Sim::despawn`], which keep `physics` in step.
    pub world: World,
    pub physics: PhysicsWorld,
    pub assets: AssetStore,
    pub player: Entity,
    pub tick: u64,
    pub signals: Signals,
    pub triggers: TriggerEvents,
    /// Sparks gathered.
    pub pickups: u32,
    pub finished: bool,
    /// Whatever falls below this height is lost.
    pub kill_plane: f32,
    registry: Registry,
    events: Vec<Event>,
}

impl Sim {
    pub fn new(level: Arc<Level>) -> Self {
        let mut sim = Self::spawn_level(level);
        sim.settle();
        sim
    }

    /// Advances one tick, and gives what happened since the last.
    pub fn step(&mut self, input: Input) -> Vec<Event> {
        self.step_profiled(input, &mut |_| {})
    }

    /// `profile` is a profiling hook: it is called with each system's name as that system ends.
    pub fn step_profiled(&mut self, input: Input, profile: &mut dyn FnMut(&'static str)) -> Vec<Event> {
        self.tick += 1;
        let mut run = |name: &'static str, system: &dyn Fn(&mut Self)| {
            system(self);
            profile(name);
        };
        run("enabled", &enabled::update);
        run("movers", &mover::update);
        run("streams", &objects::water::carry_bodies);
        run("rapier", &physics::step);
        run("crates", &physics::read_back);
        run("riders", &riding::stop_creep);
        if input.respawn {
            run("crates", &objects::crates::put_back);
        }
        run("player", &|sim| player::update(sim, input));
        run("triggers", &trigger::update);
        for (name, system) in objects::SYSTEMS {
            run(name, system);
        }
        std::mem::take(&mut self.events)
    }

    /// Puts everything where the present state says that it is, with no time passing.
    fn settle(&mut self) {
        enabled::settle(self);
        mover::settle(self);
        physics::settle(self);
        player::settle(self);
    }

    pub fn player(&self) -> Player {
        self.component(self.player).expect("the player entity is never despawned")
    }

    /// A copy of one of an entity's components.
    pub fn component<T: Component + Clone>(&self, entity: Entity) -> Option<T> {
        self.world.get::<&T>(entity).ok().map(|component| T::clone(&component))
    }

    /// Where an entity is at the latest tick, or the origin if it is nowhere.
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.component::<Transform>(entity).map_or(Vec3::ZERO, |transform| transform.position())
    }

    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.world.satisfies::<&T>(entity)
    }

    /// The entity with this [`Name`].
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.world.query::<(Entity, &Name)>().iter().find(|(_, found)| *found.0 == *name).map(|(entity, _)| entity)
    }

    /// The entities that came from the level file, in the order of its objects. For tools and tests.
    pub fn level_entities(&self) -> Vec<Entity> {
        let mut entities: Vec<Entity> = self.world.query::<Entity>().with::<&LevelIndex>().iter().collect();
        entities.sort_unstable();
        entities
    }

    /// Reports that something happened to `entity`. The next step to end hands it on.
    pub fn emit(&mut self, entity: Entity, event: Event) {
        let name = self.component(entity).map(|Name(name)| name);
        self.events.push(Event { entity: Some(entity), name, ..event });
    }
}
