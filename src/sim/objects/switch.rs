//! `[[switch]]`: plates and valves, which send a signal.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};
use hecs::Entity;
use rapier3d::prelude::ColliderHandle;

use crate::level::kinds::{self, SwitchKind};
use crate::scene::particles::FLARE;
use crate::scene::parts::palette::{CORAL, CREAM, GOLD, SLATE, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model, Objective};
use crate::sim::save::Saved;
use crate::sim::signal::{self, Signal};
use crate::sim::spawn::Bundle;
use crate::sim::trigger::Trigger;
use crate::sim::{Event, EventKind, Sim, physics, ticks};

impl EventKind {
    pub const SWITCH_ON: Self = Self("switch_on");
    pub const SWITCH_OFF: Self = Self("switch_off");
}

/// Metres: the triggers' full extents.
const PLATE_SIZE: Vec3 = vec3(1.3, 0.15, 1.3);
const VALVE_SIZE: Vec3 = vec3(1.1, 1.6, 1.1);

#[derive(Clone, Copy)]
pub struct Switch {
    pub kind: SwitchKind,
    /// The ticks for which a timed switch stays on.
    pub duration: Option<u32>,
    pub is_on: bool,
    pub ticks_left: u32,
}

pub fn bundle(keys: &kinds::Switch, bundle: &mut Bundle<'_>) {
    let size = if keys.kind == SwitchKind::Plate { PLATE_SIZE } else { VALVE_SIZE };
    bundle.add_saved(Switch { kind: keys.kind, duration: keys.seconds.map(ticks), is_on: false, ticks_left: 0 });
    bundle.add(CollisionShape::cuboid(size).standing()).add(Trigger).add(Objective).add(Model::Animated(draw));
    if let Some(name) = bundle.object.signal() {
        bundle.add(Signal(name.into()));
    }
}

pub fn update(sim: &mut Sim) {
    let mut changed: Vec<(Entity, Switch)> = Vec::new();
    for (entity, switch, &collider) in sim.world.query_mut::<(Entity, &mut Switch, &ColliderHandle)>() {
        let is_entered = sim.triggers.entered.binary_search(&entity).is_ok();
        let mut is_touched = is_entered || sim.triggers.inside.binary_search(&entity).is_ok();
        if switch.kind == SwitchKind::Plate {
            physics::dynamic_overlaps(&sim.physics, collider, |_| is_touched = true);
        }
        switch.ticks_left = if is_touched { switch.duration.unwrap_or(1) } else { switch.ticks_left.saturating_sub(1) };
        let latches = switch.kind != SwitchKind::Plate && switch.duration.is_none();
        let is_on = match switch.kind {
            SwitchKind::Toggle if is_entered => !switch.is_on,
            SwitchKind::Plate | SwitchKind::Valve if is_touched => true,
            _ => switch.is_on && (latches || switch.ticks_left > 0),
        };
        if std::mem::replace(&mut switch.is_on, is_on) != is_on {
            changed.push((entity, *switch));
        }
    }
    for (entity, Switch { kind, is_on, .. }) in changed {
        signal::set(sim, entity, is_on);
        let event = Event::new(if is_on { EventKind::SWITCH_ON } else { EventKind::SWITCH_OFF });
        let cue = if kind == SwitchKind::Plate { Cue::Plate { pressed: is_on } } else { Cue::Valve };
        sim.emit(entity, event.with_sound(cue).with_particles(&FLARE, sim.position(entity), 0.8));
    }
}

impl Saved for Switch {
    const KEY: &str = "switches";
    /// Of one that is on: the ticks that it has left, which matter only if it is timed.
    type State = u32;

    fn capture(&self, _: &Sim, _: Entity) -> Option<u32> {
        self.is_on.then_some(self.ticks_left)
    }

    fn restore(sim: &mut Sim, entity: Entity, ticks_left: u32) {
        if let Ok(switch) = sim.world.query_one_mut::<&mut Self>(entity) {
            (switch.is_on, switch.ticks_left) = (true, ticks_left.min(switch.duration.unwrap_or(1)));
            signal::set(sim, entity, true);
        }
    }
}

fn draw(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some(switch) = animation.entity.get::<&Switch>() else { return };
    let settled = 1.0 - (-animation.since_event * 6.0).exp();
    let on = if switch.is_on { settled } else { 1.0 - settled };
    let color = if switch.is_on { TEAL } else { CORAL };
    if switch.kind == SwitchKind::Plate {
        model.part(Part::Box, [0.0, 0.0, 0.0], [1.7, 0.06, 1.7], SLATE);
        model.part(Part::Box, [0.0, 0.0, 0.0], [1.35, 0.26 - 0.17 * on, 1.35], color);
        return;
    }
    model.part(Part::Cylinder, [0.0, 0.08, 0.0], [0.7, 0.16, 0.7], SLATE);
    model.part(Part::Cylinder, [0.0, 0.6, 0.0], [0.28, 1.2, 0.28], GOLD);
    model.part(Part::Ball, [0.0, 1.2, 0.0], [0.44; 3], GOLD);
    // A timed wheel unwinds as its time runs out.
    let wound = switch.duration.map_or(on, |duration| on * switch.ticks_left as f32 / duration as f32);
    let mut wheel = model.at(vec3(0.0, 1.2, 0.3), Quat::from_rotation_z(-wound * 1.5 * TAU));
    wheel.ring(0.42, 0.1, color);
    wheel.part(Part::Box, [0.0; 3], [0.8, 0.07, 0.06], color);
    wheel.part(Part::Box, [0.0; 3], [0.07, 0.8, 0.06], color);
    wheel.part(Part::Box, [0.0, 0.0, -0.05], [0.14, 0.14, 0.24], CREAM);
}
