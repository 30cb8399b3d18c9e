//! One capture and restore of the state of play, for saves and for live reload.
//!
//! A level's entity takes a component only if that is [`Stateless`] or [`Saved`]. So the compiler asks of each new
//! one whether play changes it, and there is no list here to forget.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use glam::{IVec3, Vec3};
use hecs::{Component, Entity};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::player::{self, Player};
use super::trigger::Trigger;
use super::{Event, Sim};
use crate::level::Level;

/// A component with nothing to save: play leaves it alone, or works it out from what is saved.
#[diagnostic::on_unimplemented(
    message = "say whether play changes `{Self}`",
    note = "if it does not, write `impl Stateless for {Self} {{}}`; if it does, implement `Saved` and use `add_saved`"
)]
pub trait Stateless: Component {}

/// A component that play changes.
pub trait Saved: Component {
    /// The name of its table in a save file.
    const KEY: &str;
    type State: Serialize + DeserializeOwned;

    /// None if it is still as the level made it.
    fn capture(&self, sim: &Sim, entity: Entity) -> Option<Self::State>;

    /// `entity` is newly spawned, perhaps from an edited level. `state` may come from a file, so check it.
    fn restore(sim: &mut Sim, entity: Entity, state: Self::State);
}

/// What makes an entity the same one after its level has been edited: its name, or else its kind and place.
/// Its line would not do, since a line added above would change it.
#[derive(Clone)]
pub struct Id {
    /// The level file's word for its kind.
    pub kind: &'static str,
    name: Option<Arc<str>>,
    position: Vec3,
    /// Counts from 1 those with no name that share a kind and a place.
    copy: u32,
}

impl Stateless for Id {}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.copy) {
            (Some(name), _) => write!(formatter, "{} {name}", self.kind),
            (None, 1) => write!(formatter, "{} at {:.2?}", self.kind, self.position.to_array()),
            (None, copy) => write!(formatter, "{} at {:.2?} #{copy}", self.kind, self.position.to_array()),
        }
    }
}

/// Hands out the ids of one level.
#[derive(Default)]
pub(super) struct Ids(HashMap<(&'static str, IVec3), u32>);

impl Ids {
    pub fn next(&mut self, kind: &'static str, name: Option<Arc<str>>, position: Vec3) -> Id {
        // Rounded just as it is printed.
        let centimetres = (position.as_dvec3() * 100.0).map(f64::round_ties_even).as_ivec3();
        let copies = self.0.entry((kind, centimetres)).or_default();
        *copies += u32::from(name.is_none());
        Id { kind, name, position, copy: *copies }
    }
}

/// One component's state for each entity that has any, by id.
type States = BTreeMap<String, toml::Value>;

/// The progress through a level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    tick: u32,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    despawned: BTreeSet<String>,
    /// By [`Saved::KEY`].
    #[serde(flatten)]
    components: BTreeMap<String, States>,
}

#[derive(Default)]
pub(super) struct Registry {
    /// Each saved component that the level uses, by its key.
    components: BTreeMap<&'static str, Saver>,
    /// The ids of the level's entities that are gone.
    pub despawned: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct Saver {
    capture: fn(&Sim) -> States,
    restore: fn(&mut Sim, &States),
}

impl Registry {
    pub fn register<T: Saved>(&mut self) {
        self.components.insert(T::KEY, Saver { capture: capture_all::<T>, restore: restore_all::<T> });
    }
}

fn capture_all<T: Saved>(sim: &Sim) -> States {
    let mut query = sim.world.query::<(Entity, &Id, &T)>();
    let states = query.iter().filter_map(|(entity, id, component)| {
        let state = toml::Value::try_from(component.capture(sim, entity)?);
        Some((id.to_string(), state.unwrap_or_else(|error| panic!("TOML cannot hold `{}`: {error}", T::KEY))))
    });
    states.collect()
}

fn restore_all<T: Saved>(sim: &mut Sim, states: &States) {
    for (entity, id) in ids::<T>(sim) {
        if let Some(state) = states.get(&id).and_then(|state| state.clone().try_into().ok()) {
            T::restore(sim, entity, state);
        }
    }
}

fn ids<T: Component>(sim: &Sim) -> Vec<(Entity, String)> {
    sim.world.query::<(Entity, &Id)>().with::<&T>().iter().map(|(entity, id)| (entity, id.to_string())).collect()
}

impl Sim {
    pub fn capture(&self) -> Snapshot {
        // With no `..`, so that a new field must be given a place in one of these groups.
        let Self {
            tick,
            registry: Registry { components, despawned },
            // Made again from the level.
            level: _,
            assets: _,
            kill_plane: _,
            // Put back by the saved components.
            world: _,
            physics: _,
            signals: _,
            pickups: _,
            finished: _,
            // The robot's: a save starts it at its checkpoint, and `reload` carries these over.
            player: _,
            triggers: _,
            events: _,
        } = self;
        let components = components.iter().map(|(&key, saver)| (key.to_owned(), (saver.capture)(self)));
        Snapshot {
            tick: *tick as u32,
            despawned: despawned.clone(),
            components: components.filter(|(_, states)| !states.is_empty()).collect(),
        }
    }

    /// A level as it was at the snapshot, as far as the two still fit. It is not yet settled.
    fn restore(level: Arc<Level>, snapshot: &Snapshot) -> Self {
        let mut sim = Self::spawn_level(level);
        sim.tick = snapshot.tick.into();
        if !snapshot.despawned.is_empty() {
            let gone = ids::<Id>(&sim).into_iter().filter(|(_, id)| snapshot.despawned.contains(id));
            gone.for_each(|(entity, _)| sim.despawn(entity));
        }
        for (key, states) in &snapshot.components {
            if let Some(&saver) = sim.registry.components.get(key.as_str()) {
                (saver.restore)(&mut sim, states);
            }
        }
        sim
    }

    /// Continues a saved game, with the robot at its checkpoint.
    pub fn resume(level: Arc<Level>, snapshot: &Snapshot) -> Self {
        let mut sim = Self::restore(level, snapshot);
        sim.settle();
        player::respawn(&mut sim);
        sim
    }

    /// Swaps in an edited level, with the robot just as it is.
    pub fn reload(&mut self, level: Arc<Level>) {
        let restored = Self::restore(level, &self.capture());
        let mut old = std::mem::replace(self, restored);
        if let Ok(player) = self.world.query_one_mut::<&mut Player>(self.player) {
            player.character = old.player().character;
        }
        let triggers = ids::<Trigger>(self).into_iter();
        let triggers: HashMap<String, Entity> = triggers.map(|(entity, id)| (id, entity)).collect();
        for entity in old.triggers.inside.clone() {
            match old.component::<Id>(entity).and_then(|id| triggers.get(&id.to_string())) {
                Some(&successor) => self.triggers.inside.push(successor),
                None => old.despawn(entity),
            }
        }
        self.triggers.inside.sort_unstable();
        self.events = old.events.into_iter().map(|event| Event { entity: None, ..event }).collect();
        self.settle();
    }
}
