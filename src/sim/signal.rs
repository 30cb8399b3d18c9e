//! The named on-or-off values by which switches and goals drive other entities.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hecs::Entity;

use super::Sim;
use super::save::Stateless;
use crate::level::Condition;

/// The signals that this entity sends. Copies share some, and each is on while any of its senders is.
#[derive(Clone)]
pub struct Signal(pub Arc<[Arc<str>]>);

impl Stateless for Signal {}

/// For each signal, the entities that hold it on.
#[derive(Default)]
pub struct Signals(HashMap<Arc<str>, HashSet<Entity>>);

impl Signals {
    /// Whether all of `conditions` hold.
    pub fn allow(&self, conditions: &[Condition]) -> bool {
        let is_on = |name: &Arc<str>| self.0.get(name).is_some_and(|senders| !senders.is_empty());
        conditions.iter().all(|condition| is_on(&condition.switch) == condition.wants_on)
    }
}

/// Turns an entity's signals on or off, if it has any.
pub fn set(sim: &mut Sim, entity: Entity, is_on: bool) {
    let Some(Signal(names)) = sim.component(entity) else { return };
    for name in names.iter() {
        let senders = sim.signals.0.entry(name.clone()).or_default();
        _ = if is_on { senders.insert(entity) } else { senders.remove(&entity) };
    }
}
