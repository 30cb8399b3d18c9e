//! What lies between a switch and its signal: its `delay`, and its `show`.

use std::collections::{BTreeSet, VecDeque};

use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::components::LevelIndex;
use super::save::Saved;
use super::{Event, EventKind, Sim, signal};
use crate::level::Condition;

impl EventKind {
    /// Its entity is the thing for the camera to look at.
    pub const SHOW: Self = Self("show");
}

pub struct Relay {
    /// Ticks.
    delay: u32,
    show: Option<Show>,
    state: State,
}

pub struct Show {
    /// The [`LevelIndex`] of what it shows.
    pub index: usize,
    /// What else that waits for. Until these hold there is nothing to see.
    pub others: Vec<Condition>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    is_on: bool,
    has_shown: bool,
    /// The changes that are under way, oldest first: the tick at which each arrives, and whether it turns it on.
    pending: VecDeque<(u64, bool)>,
}

impl Relay {
    pub fn new(delay: u32, show: Option<Show>) -> Self {
        Self { delay, show, state: State::default() }
    }

    /// What its signal will be once all that is under way has arrived.
    fn outcome(&self) -> bool {
        self.state.pending.back().map_or(self.state.is_on, |&(_, is_on)| is_on)
    }
}

/// Passes on a change of a switch: through its relay if it has one, or else at once.
pub fn send(sim: &mut Sim, entity: Entity, is_on: bool) {
    match sim.world.query_one_mut::<&mut Relay>(entity) {
        Ok(relay) if relay.outcome() == is_on => {}
        Ok(relay) => relay.state.pending.push_back((sim.tick + u64::from(relay.delay), is_on)),
        Err(_) => signal::set(sim, entity, is_on),
    }
}

pub fn update(sim: &mut Sim) {
    let mut arrived = Vec::new();
    for (entity, Relay { state, .. }) in sim.world.query_mut::<(Entity, &mut Relay)>() {
        while let Some((_, is_on)) = state.pending.pop_front_if(|(due, _)| *due <= sim.tick) {
            arrived.push((entity, is_on));
            state.is_on = is_on;
        }
    }
    for (entity, is_on) in arrived {
        signal::set(sim, entity, is_on);
    }

    // Switches that open one door together show it once.
    let mut due = BTreeSet::new();
    for Relay { show, state, .. } in sim.world.query_mut::<&mut Relay>() {
        if let Some(show) =
            show.as_ref().filter(|show| state.is_on && !state.has_shown && sim.signals.allow(&show.others))
        {
            state.has_shown = true;
            due.insert(show.index);
        }
    }
    for show in due {
        let mut objects = sim.world.query_mut::<(Entity, &LevelIndex)>().into_iter();
        if let Some((shown, _)) = objects.find(|(_, index)| index.0 == show) {
            sim.emit(shown, Event::new(EventKind::SHOW));
        }
    }
}

impl Saved for Relay {
    const KEY: &str = "relays";
    type State = State;

    fn capture(&self, _: &Sim, _: Entity) -> Option<State> {
        (self.state != State::default()).then(|| self.state.clone())
    }

    fn restore(sim: &mut Sim, entity: Entity, mut state: State) {
        let is_on = state.is_on;
        if let Ok(relay) = sim.world.query_one_mut::<&mut Self>(entity) {
            // The level may have a shorter delay by now.
            state.pending.iter_mut().for_each(|(due, _)| *due = (*due).min(sim.tick + u64::from(relay.delay)));
            relay.state = state;
            signal::set(sim, entity, is_on);
        }
    }
}
