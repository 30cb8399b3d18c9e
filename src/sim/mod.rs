//! The rules of the game: a hecs world and a rapier world, stepped at a fixed rate.
//!
//! Nothing here knows of clocks, files, devices or the camera, so the same inputs give the same state.

pub mod body;
pub mod character;
pub mod checkpoint;
pub mod crates;
#[cfg(test)]
pub mod fixture;
pub mod mover;
pub mod nearby;
pub mod pickup;
pub mod player;
pub mod presence;
mod reload;
mod room;
mod slide;
pub mod snapshot;
pub mod switch;
#[cfg(test)]
mod tests;
pub mod trigger;
pub mod tuning;
pub mod water;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use hecs::{Entity, World};
use rapier3d::pipeline::PhysicsWorld;

use self::player::Player;
use self::switch::Signals;
use self::trigger::Touches;
use crate::level::{Kind, Level, Object};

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
    pub respawn: bool,
}

impl Input {
    fn wish(self) -> Vec3 {
        Vec3::new(self.direction.x, 0.0, self.direction.y).clamp_length_max(1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    Jump,
    /// In m/s.
    Land {
        speed: f32,
    },
    WaterEnter,
    WaterExit,
    Pickup,
    Checkpoint,
    Switch {
        on: bool,
    },
    Respawn,
    Goal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub kind: EventKind,
    /// The object that it concerns, unless a reload has deleted it.
    pub entity: Option<Entity>,
    pub name: Option<Arc<str>>,
}

/// Which of the level's objects an entity is.
#[derive(Clone, Copy)]
pub struct ObjectIndex(pub usize);

pub struct Sim {
    pub level: Arc<Level>,
    pub world: World,
    pub physics: PhysicsWorld,
    /// The entity of each of the level's objects, in the same order.
    pub entities: Vec<Entity>,
    pub player: Entity,
    pub tick: u64,
    pub signals: Signals,
    pub touches: Touches,
    /// Sparks gathered.
    pub pickups: u32,
    pub finished: bool,
    /// Whatever falls below this height is lost.
    pub abyss: f32,
    events: Vec<Event>,
}

impl Sim {
    pub fn new(level: Arc<Level>) -> Self {
        let mut sim = Self::unsettled(level);
        sim.settle();
        sim
    }

    fn unsettled(level: Arc<Level>) -> Self {
        let mut sim = Self {
            level: level.clone(),
            world: World::new(),
            physics: crates::physics_world(),
            entities: Vec::with_capacity(level.objects.len()),
            player: Entity::DANGLING,
            tick: 0,
            signals: Signals::default(),
            touches: Touches::default(),
            pickups: 0,
            finished: false,
            abyss: 0.0,
            events: Vec::new(),
        };
        let mut shapes = body::Shapes::default();
        let mut parts = hecs::EntityBuilder::new();
        for (index, object) in level.objects.iter().enumerate() {
            let entity = sim.world.reserve_entity();
            parts.add(ObjectIndex(index));
            body::spawn(&mut parts, entity, object, shapes.of(object, &level), &mut sim.physics);
            mover::spawn(&mut parts, object);
            presence::spawn(&mut parts, object);
            match &object.kind {
                Kind::Crate(_) => crates::spawn(&mut parts, object),
                Kind::Water(keys) => water::spawn(&mut parts, keys),
                Kind::Pickup(_) => pickup::spawn(&mut parts),
                Kind::Checkpoint(_) => checkpoint::spawn(&mut parts),
                Kind::Goal(_) => checkpoint::spawn_goal(&mut parts),
                Kind::Switch(keys) => switch::spawn(&mut parts, keys),
                Kind::Block(_) | Kind::Model(_) | Kind::Dots(_) | Kind::Lens(_) | Kind::Sign(_) => {}
            }
            sim.world.spawn_at(entity, parts.build());
            sim.entities.push(entity);
        }
        player::spawn(&mut sim);
        sim
    }

    /// Advances one tick, and gives what happened since the last.
    pub fn step(&mut self, input: Input) -> Vec<Event> {
        self.step_timed(input, &mut |_| {})
    }

    /// Calls `done` after each system, for whoever has a clock.
    pub fn step_timed(&mut self, input: Input, done: &mut dyn FnMut(&'static str)) -> Vec<Event> {
        self.tick += 1;
        let mut run = |name: &'static str, system: &dyn Fn(&mut Self)| {
            system(self);
            done(name);
        };
        run("presence", &presence::update);
        run("movers", &mover::update);
        run("streams", &water::carry_crates);
        run("rapier", &|sim| sim.physics.step_with_events(&crates::IgnoreSeams, &()));
        run("crates", &crates::update);
        run("player", &|sim| player::update(sim, input));
        run("triggers", &trigger::update);
        run("streams", &water::update);
        run("pickups", &pickup::update);
        run("checkpoints", &checkpoint::update);
        run("switches", &switch::update);
        std::mem::take(&mut self.events)
    }

    /// Puts everything where the present state says that it is, with no time passing.
    fn settle(&mut self) {
        presence::settle(self);
        mover::settle(self);
        // Queries miss new colliders until a step has run. `detect_collisions` would leave crates frozen.
        self.physics.integration_parameters.dt = 0.0;
        self.physics.step();
        self.physics.integration_parameters.dt = DT;
        player::settle(self);
    }

    pub fn player(&self) -> Player {
        self.component(self.player).expect("the player entity is never despawned")
    }

    /// A copy of one of an entity's components.
    pub fn component<T: hecs::Component + Copy>(&self, entity: Entity) -> Option<T> {
        self.world.get::<&T>(entity).ok().map(|component| *component)
    }

    pub fn object(&self, entity: Entity) -> Option<&Object> {
        self.component(entity).map(|ObjectIndex(index)| &self.level.objects[index])
    }

    fn emit(&mut self, kind: EventKind, entity: Entity) {
        let name = self.object(entity).and_then(|object| object.name.clone());
        self.events.push(Event { kind, entity: Some(entity), name });
    }
}
