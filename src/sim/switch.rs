//! Plates and valves, and the signals by which they drive other objects.

use std::collections::HashSet;

use hecs::{Entity, EntityBuilder};
use rapier3d::prelude::ColliderHandle;

use super::checkpoint::Goal;
use super::trigger::Trigger;
use super::{EventKind, ObjectIndex, Sim, crates, ticks};
use crate::level::Condition;
use crate::level::kinds::{self, SwitchKind};

#[derive(Clone, Copy)]
pub struct Switch {
    pub kind: SwitchKind,
    /// The ticks for which a timed switch stays on.
    pub duration: Option<u32>,
    pub is_on: bool,
    pub ticks_left: u32,
}

/// The names of the switches and goals that are on.
#[derive(Default)]
pub struct Signals(HashSet<String>);

impl Signals {
    pub fn allow(&self, condition: &Condition) -> bool {
        self.0.contains(&*condition.switch) == condition.wants_on
    }
}

pub fn spawn(parts: &mut EntityBuilder, keys: &kinds::Switch) {
    parts.add(Trigger).add(Switch { kind: keys.kind, duration: keys.seconds.map(ticks), is_on: false, ticks_left: 0 });
}

pub fn update(sim: &mut Sim) {
    let mut changes: Vec<(Entity, bool)> = Vec::new();
    for (entity, switch, &collider) in sim.world.query_mut::<(Entity, &mut Switch, &ColliderHandle)>() {
        let is_entered = sim.touches.entered.contains(&entity);
        let mut is_touched = is_entered || sim.touches.inside.contains(&entity);
        if switch.kind == SwitchKind::Plate {
            crates::overlapping(&sim.physics, collider, |_| is_touched = true);
        }
        switch.ticks_left = if is_touched { switch.duration.unwrap_or(1) } else { switch.ticks_left.saturating_sub(1) };
        let latches = switch.kind != SwitchKind::Plate && switch.duration.is_none();
        let is_on = match switch.kind {
            SwitchKind::Toggle if is_entered => !switch.is_on,
            SwitchKind::Plate | SwitchKind::Valve if is_touched => true,
            _ => switch.is_on && (latches || switch.ticks_left > 0),
        };
        if std::mem::replace(&mut switch.is_on, is_on) != is_on {
            changes.push((entity, is_on));
        }
    }
    for (entity, on) in changes {
        sim.emit(EventKind::Switch { on }, entity);
    }
    if sim.events.iter().any(|event| matches!(event.kind, EventKind::Switch { .. } | EventKind::Goal)) {
        read_signals(sim);
    }
}

pub fn read_signals(sim: &mut Sim) {
    sim.signals.0.clear();
    for (index, state) in sim.world.query_mut::<(&ObjectIndex, hecs::Or<&Switch, &Goal>)>() {
        let (switch, goal) = state.split();
        if switch.is_some_and(|switch| switch.is_on) || goal.is_some_and(|goal| goal.is_reached) {
            sim.signals.0.extend(sim.level.objects[index.0].signal().map(str::to_owned));
        }
    }
}
