//! Spawning and despawning, at any tick, with rapier kept in step. The one match on a level's kinds is here.

use std::sync::Arc;

use hecs::{DynamicBundle, Entity, EntityBuilder, World};
use rapier3d::prelude::Pose;

use super::assets::AssetStore;
use super::components::*;
use super::enabled::Enabled;
use super::hazard::Hazard;
use super::mover::Mover;
use super::save::{Id, Ids, Registry, Saved, Stateless};
use super::signal::{self, Signal, Signals};
use super::trigger::{self, Trigger, TriggerEvents};
use super::{Sim, objects, physics, player};
use crate::level::kinds::Finish;
use crate::level::{Kind, Level, Object};

/// With more, they are spawned first. The order changes rapier's rounding, which recordings depend on.
const MANY_CRATES: usize = 1000;

/// Gathers the components of one of a level's objects.
pub struct Bundle<'a> {
    pub level: &'a Level,
    pub object: &'a Object,
    pub assets: &'a mut AssetStore,
    builder: &'a mut EntityBuilder,
    registry: &'a mut Registry,
}

impl Bundle<'_> {
    /// Adds a component that play never changes.
    pub fn add(&mut self, component: impl Stateless) -> &mut Self {
        self.builder.add(component);
        self
    }

    /// Adds a component whose state saves and live reloads keep.
    pub fn add_saved<T: Saved>(&mut self, component: T) -> &mut Self {
        self.registry.register::<T>();
        self.builder.add(component);
        self
    }

    /// Makes it block the robot, and the camera too unless it can be seen through.
    pub fn add_wall(&mut self) -> &mut Self {
        if !(self.object.fade || self.object.hidden) {
            self.add(BlocksCamera);
        }
        self.add(Solid)
    }

    /// Where the level file puts it.
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.object.position, self.object.rotation)
    }

    fn add_kind(&mut self) {
        match &self.object.kind {
            Kind::Block(keys) => objects::block::bundle(keys, self),
            Kind::Crate(keys) => objects::crates::bundle(keys, self),
            Kind::Model(keys) => objects::gltf::bundle(keys, self),
            Kind::Water(keys) => objects::water::bundle(keys, self),
            Kind::Dots(keys) => objects::dots::bundle(keys, self),
            Kind::Lens(keys) => objects::lens::bundle(keys, self),
            Kind::Pickup(_) => objects::pickup::bundle(self),
            Kind::Checkpoint(_) => objects::checkpoint::bundle(self),
            Kind::Goal(_) => objects::goal::bundle(self),
            Kind::Switch(keys) => objects::switch::bundle(keys, self),
            Kind::Sign(keys) => objects::sign::bundle(keys, self),
            Kind::Spring(keys) => objects::spring::bundle(keys, self),
        }
    }

    /// Adds what the keys that all kinds share call for.
    fn add_common(&mut self) {
        let (object, pose) = (self.object, self.pose());
        self.add(Transform::new(pose));
        if let Some(name) = &object.name {
            self.add(Name(name.clone()));
        }
        if object.fade {
            self.add(Fade);
        }
        if let Some(group) = object.group {
            self.add(FadeGroup(group));
        }
        if object.hidden {
            self.add(Hidden);
        }
        // What has no body, such as a stream or a spark in a brittle placement, cannot be broken.
        if object.brittle && !self.builder.has::<Trigger>() {
            self.add(Brittle);
            if let Some(Model::Meshes { finish, .. }) = self.builder.get_mut::<&mut Model>() {
                *finish = Finish::Cracked;
            }
        }
        if object.hazard {
            self.add(Hazard).add(Trigger);
        }
        if object.kind.size().is_none() && object.scale != 1.0 {
            self.add(Scale(object.scale));
            if let Some(shape) = self.builder.get_mut::<&mut CollisionShape>() {
                *shape = shape.scaled(object.scale);
            }
        }
        if !object.signals.is_empty() {
            self.add(Signal(object.signals.as_slice().into()));
        }
        if !object.motions.is_empty() {
            self.add_saved(Mover::new(pose, &object.motions));
        }
        if !object.conditions.is_empty() {
            self.add(Enabled::when(object.conditions.clone()));
        }
        let has_still_look = self.builder.get::<&Model>().is_some_and(|model| !matches!(model, Model::Animated(_)));
        if has_still_look
            && !(self.builder.has::<Mover>() || self.builder.has::<Enabled>() || self.builder.has::<Dynamic>())
        {
            self.add(Static(()));
        }
    }
}

impl Sim {
    /// Adds an entity. With a [`Transform`] and a [`Model`] it is drawn, and with a [`CollisionShape`] it gets a
    /// collider, which queries find once the next tick has begun. Saves and reloads keep only the level's own.
    pub fn spawn(&mut self, components: impl DynamicBundle) -> Entity {
        self.spawn_built(self.world.reserve_entity(), EntityBuilder::new().add_bundle(components))
    }

    /// Removes an entity with its collider. If it is a trigger that holds the robot, it gives its exit.
    /// Does nothing to the player, or to an entity that is already gone.
    pub fn despawn(&mut self, entity: Entity) {
        if entity == self.player {
            return;
        }
        trigger::before_despawn(self, entity);
        signal::set(self, entity, false);
        physics::remove(self, entity);
        self.registry.despawned.extend(self.component(entity).as_ref().map(Id::to_string));
        _ = self.world.despawn(entity);
    }

    /// `entity` is only reserved, since the collider needs to know its entity, and the entity its collider.
    fn spawn_built(&mut self, entity: Entity, builder: &mut EntityBuilder) -> Entity {
        physics::insert(&mut self.physics, entity, builder);
        self.world.spawn_at(entity, builder.build());
        entity
    }

    /// Spawns the level's objects and the player. It is not fit to step until it has been settled.
    pub(super) fn spawn_level(level: Arc<Level>) -> Self {
        let mut sim = Self {
            level: level.clone(),
            world: World::new(),
            physics: physics::new_world(),
            assets: AssetStore::default(),
            player: Entity::DANGLING,
            tick: 0,
            signals: Signals::default(),
            triggers: TriggerEvents::default(),
            pickups: 0,
            finished: false,
            kill_plane: 0.0,
            registry: Registry::default(),
            events: Vec::new(),
        };
        let (mut builder, mut ids) = (EntityBuilder::new(), Ids::default());
        let entities = sim.world.reserve_entities(level.objects.len() as u32);
        let mut objects = Vec::from_iter(entities.zip(level.objects.iter().enumerate()));
        // For each new contact rapier searches all those of the older collider, which had better not be the floor.
        let is_crate = |object: &Object| matches!(object.kind, Kind::Crate(_));
        if level.objects.iter().filter(|object| is_crate(object)).count() > MANY_CRATES {
            objects.sort_by_key(|(_, (_, object))| !is_crate(object));
        }
        for (entity, (index, object)) in objects {
            let (assets, registry) = (&mut sim.assets, &mut sim.registry);
            let mut bundle = Bundle { level: &level, object, assets, builder: &mut builder, registry };
            bundle.add(LevelIndex(index)).add(ids.next(object.kind.table(), object.name.clone(), object.position));
            bundle.add_kind();
            bundle.add_common();
            sim.spawn_built(entity, &mut builder);
        }
        player::spawn(&mut sim);
        sim
    }
}
