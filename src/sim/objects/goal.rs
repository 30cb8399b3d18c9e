//! `[[goal]]`: touching it finishes the level.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3, vec3};
use hecs::Entity;

use crate::scene::particles::FLARE;
use crate::scene::parts::palette::{CORAL, CYAN, GOLD, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model, Objective};
use crate::sim::save::Saved;
use crate::sim::signal;
use crate::sim::spawn::Bundle;
use crate::sim::trigger::Trigger;
use crate::sim::{Event, EventKind, Sim};

impl EventKind {
    pub const GOAL: Self = Self("goal");
}

/// Metres: the trigger's full extents, and where the core hangs.
const SIZE: Vec3 = vec3(2.0, 3.0, 2.0);
const CORE: Vec3 = vec3(0.0, 2.9, 0.0);

pub struct Goal {
    is_reached: bool,
}

pub fn bundle(bundle: &mut Bundle<'_>) {
    bundle.add_saved(Goal { is_reached: false });
    bundle.add(CollisionShape::cuboid(SIZE).standing()).add(Trigger).add(Objective).add(Model::Animated(draw));
}

pub fn update(sim: &mut Sim) {
    for entity in sim.triggers.entered.clone() {
        let was_finished = sim.finished;
        reach(sim, entity);
        // Every goal turns on its own signal, but only the first to be reached ends the level.
        if sim.finished && !was_finished {
            let event = Event::new(EventKind::GOAL).with_sound(Cue::Goal);
            sim.emit(entity, event.with_particles(&FLARE, sim.position(entity), 1.8));
        }
    }
}

fn reach(sim: &mut Sim, entity: Entity) {
    if let Ok(goal) = sim.world.query_one_mut::<&mut Goal>(entity) {
        (goal.is_reached, sim.finished) = (true, true);
        signal::set(sim, entity, true);
    }
}

impl Saved for Goal {
    const KEY: &str = "goals";
    /// Whether it has been reached.
    type State = bool;

    fn capture(&self, _: &Sim, _: Entity) -> Option<bool> {
        self.is_reached.then_some(true)
    }

    fn restore(sim: &mut Sim, entity: Entity, is_reached: bool) {
        if is_reached {
            reach(sim, entity);
        }
    }
}

fn draw(&Animation { sim, time, since_event, .. }: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    model.part(Part::Cylinder, [0.0, 0.0, 0.0], [3.0, 0.08, 3.0], GOLD);
    model.part(Part::Cylinder, [0.0, 0.0, 0.0], [2.4, 0.12, 2.4], TEAL);
    let turn = time + if sim.finished { 5.0 * since_event.min(600.0) } else { 0.0 };
    model.unlit(Part::Ball, CORE.into(), [0.8 + 0.05 * (turn * 3.0).sin(); 3], CYAN);
    model.at(CORE, Quat::from_rotation_y(turn)).ring(0.7, 0.09, GOLD);
    model.at(CORE, Quat::from_rotation_y(-turn * 0.7) * Quat::from_rotation_x(FRAC_PI_4)).ring(0.95, 0.09, CORAL);
    model.glow(CORE, if sim.finished { 6.0 } else { 3.6 }, CYAN);
}
