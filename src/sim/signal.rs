//! The named on-or-off values by which switches and goals drive other entities.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hecs::Entity;

use super::Sim;
use super::save::Stateless;
use crate::level::Condition;

/// The name by which a `when` refers to this entity. Copies share one, which is on while any of them is.
#[derive(Clone)]
pub struct Signal(pub Arc<str>);

impl Stateless for Signal {}

/// For each signal, the entities that hold it on.
#[derive(Default)]
pub struct Signals(HashMap<Arc<str>, HashSet<Entity>>);

impl Signals {
    pub fn allow(&self, condition: &Condition) -> bool {
        self.0.get(&condition.switch).is_some_and(|senders| !senders.is_empty()) == condition.wants_on
    }
}

/// Turns an entity's signal on or off, if it has one.
pub fn set(sim: &mut Sim, entity: Entity, is_on: bool) {
    if let Some(Signal(name)) = sim.component(entity) {
        let senders = sim.signals.0.entry(name).or_default();
        _ = if is_on { senders.insert(entity) } else { senders.remove(&entity) };
    }
}
