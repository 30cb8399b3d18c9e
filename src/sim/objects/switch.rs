//! `[[switch]]`: plates, valves, zones and spark meters, which send a signal.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};
use hecs::Entity;
use rapier3d::prelude::ColliderHandle;

use super::meter;
use crate::level::kinds::{self, SwitchKind};
use crate::level::values::Color;
use crate::scene::particles::FLARE;
use crate::scene::parts::palette::{CORAL, CREAM, GOLD, SLATE, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model, Objective};
use crate::sim::enabled::Enabled;
use crate::sim::relay::{self, Relay, Show};
use crate::sim::save::Saved;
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
    /// How many it needs, if it is a meter.
    pub sparks: Option<u32>,
    pub is_on: bool,
    pub ticks_left: u32,
}

impl Switch {
    /// Whether it stays as it is when left alone.
    pub fn latches(&self) -> bool {
        matches!(self.kind, SwitchKind::Valve | SwitchKind::Toggle) && self.duration.is_none()
    }
}

pub fn bundle(keys: &kinds::Switch, bundle: &mut Bundle<'_>) {
    let (duration, sparks) = (keys.seconds.map(ticks), keys.count.map(|count| count as u32));
    bundle.add_saved(Switch { kind: keys.kind, duration, sparks, is_on: false, ticks_left: 0 });
    if keys.kind != SwitchKind::Sparks {
        bundle.add(Objective);
    }
    let standing = |size: Vec3| CollisionShape::cuboid(size).standing();
    match keys.kind {
        SwitchKind::Plate => bundle.add(standing(PLATE_SIZE)).add(Trigger).add(Model::Animated(draw_plate)),
        SwitchKind::Valve | SwitchKind::Toggle => {
            bundle.add(standing(VALVE_SIZE)).add(Trigger).add(Model::Animated(draw_valve))
        }
        SwitchKind::Zone => bundle.add(CollisionShape::cuboid(bundle.object.size)).add(Trigger),
        SwitchKind::Sparks => bundle.add(standing(meter::SIZE)).add(Model::Animated(meter::draw)),
    };
    if keys.delay > 0.0 || keys.show.is_some() {
        let delay = if keys.delay > 0.0 { ticks(keys.delay) } else { 0 };
        let show = bundle
            .object
            .show
            .map(|index| Show { index, others: bundle.level.conditions_beside(bundle.object, index) });
        bundle.add_saved(Relay::new(delay, show));
    }
}

pub fn update(sim: &mut Sim) {
    let mut changed: Vec<(Entity, Switch)> = Vec::new();
    for (entity, switch, &collider, enabled) in
        sim.world.query_mut::<(Entity, &mut Switch, &ColliderHandle, Option<&Enabled>)>()
    {
        let is_entered = sim.triggers.entered.binary_search(&entity).is_ok();
        let mut is_touched = is_entered || sim.triggers.inside.binary_search(&entity).is_ok();
        match switch.kind {
            SwitchKind::Plate => physics::dynamic_overlaps(&sim.physics, collider, |_| is_touched = true),
            SwitchKind::Sparks => is_touched = Some(sim.pickups) >= switch.sparks && enabled.is_none_or(|it| it.is_on),
            _ => {}
        }
        switch.ticks_left = if is_touched { switch.duration.unwrap_or(1) } else { switch.ticks_left.saturating_sub(1) };
        let is_on = match switch.kind {
            SwitchKind::Toggle if is_entered => !switch.is_on,
            kind if is_touched && kind != SwitchKind::Toggle => true,
            _ => switch.is_on && (switch.latches() || switch.ticks_left > 0),
        };
        if std::mem::replace(&mut switch.is_on, is_on) != is_on {
            changed.push((entity, *switch));
        }
    }
    for (entity, Switch { kind, is_on, .. }) in changed {
        relay::send(sim, entity, is_on);
        let event = Event::new(if is_on { EventKind::SWITCH_ON } else { EventKind::SWITCH_OFF });
        let cue = match kind {
            SwitchKind::Plate => Some(Cue::Plate { pressed: is_on }),
            SwitchKind::Valve | SwitchKind::Toggle | SwitchKind::Sparks => Some(Cue::Valve),
            SwitchKind::Zone => None,
        };
        let event = match cue {
            Some(cue) => event.with_sound(cue).with_particles(&FLARE, sim.position(entity), 0.8),
            None => event,
        };
        sim.emit(entity, event);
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
            relay::send(sim, entity, true);
        }
    }
}

/// The switch, how far it has moved from 0 for off to 1 for on, and its colour.
fn look(animation: &Animation<'_>) -> Option<(Switch, f32, Color)> {
    let switch = *animation.entity.get::<&Switch>()?;
    let settled = 1.0 - (-animation.since_event * 6.0).exp();
    Some(if switch.is_on { (switch, settled, TEAL) } else { (switch, 1.0 - settled, CORAL) })
}

fn draw_plate(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some((_, on, color)) = look(animation) else { return };
    model.part(Part::Box, [0.0, 0.0, 0.0], [1.7, 0.06, 1.7], SLATE);
    model.part(Part::Box, [0.0, 0.0, 0.0], [1.35, 0.26 - 0.17 * on, 1.35], color);
}

fn draw_valve(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some((switch, on, color)) = look(animation) else { return };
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
