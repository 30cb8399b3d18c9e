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

use super::objects::checkpoint::{self, Checkpoint};
use super::objects::crates::{self, Crate};
use super::objects::pickup::Pickup;
use super::objects::switch::Switch;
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

/// What a player thinks of as progress, from most to least telling, with their words for one and for several.
const PROGRESS: [(&str, [&str; 2]); 4] = [
    (Checkpoint::KEY, ["lamp", "lamps"]),
    (Switch::KEY, ["switch", "switches"]),
    (Pickup::KEY, ["spark", "sparks"]),
    (Crate::KEY, ["crate", "crates"]),
];

impl Snapshot {
    fn states(&self, key: &str) -> impl Iterator<Item = (&String, &toml::Value)> {
        self.components.get(key).into_iter().flatten()
    }

    /// Counts what is in this and not in `kept`, as in "1 lamp, 2 sparks".
    pub fn missing_from(&self, kept: &Self) -> Option<String> {
        let counts = PROGRESS.into_iter().filter_map(|(key, words)| {
            let is_kept = |id: &String| kept.components.get(key).is_some_and(|states| states.contains_key(id));
            let count = self.states(key).filter(|(id, _)| !is_kept(id)).count();
            (count > 0).then(|| format!("{count} {}", words[usize::from(count > 1)]))
        });
        counts.reduce(|all, next| format!("{all}, {next}"))
    }

    /// Adds the sparks with these ids as ghosts, unless they have been gathered.
    pub fn add_ghosts(&mut self, found: &BTreeSet<String>) {
        for id in found {
            self.components.entry(Pickup::KEY.into()).or_default().entry(id.clone()).or_insert(false.into());
        }
    }

    /// Of two runs through one level, the one that has got further, with the sparks of both. Switches and crates
    /// are not mixed, since that could give a state that no play leads to.
    pub fn merge(self, other: Self) -> Self {
        let extent = |run: &Self| [Checkpoint::KEY, Switch::KEY, Crate::KEY].map(|key| run.states(key).count());
        let (mut further, behind) = if extent(&other) > extent(&self) { (other, self) } else { (self, other) };
        for (id, state) in behind.states(Pickup::KEY).filter(|(_, state)| state.as_bool() == Some(true)) {
            further.components.entry(Pickup::KEY.into()).or_default().insert(id.clone(), state.clone());
        }
        further
    }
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
        // If the level has lost the robot's lamp, the last to be lit is better than the start.
        if let (None, Some(&lamp)) = (sim.player().checkpoint, checkpoint::lit(&sim).last()) {
            checkpoint::make_current(&mut sim, lamp);
        }
        sim
    }

    /// Continues a saved game, with the robot at its checkpoint.
    pub fn resume(level: Arc<Level>, snapshot: &Snapshot) -> Self {
        let mut sim = Self::restore(level, snapshot);
        sim.settle();
        crates::free_buried(&mut sim);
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
        crates::free_buried(self);
    }
}
