//! `[[checkpoint]]`: a lamp at which the robot respawns.

use glam::{Vec3, vec3};
use hecs::Entity;

use crate::scene::particles::FLARE;
use crate::scene::parts::palette::{CORAL, CREAM, CYAN, SLATE, STONE, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model};
use crate::sim::player::Player;
use crate::sim::save::Saved;
use crate::sim::spawn::Bundle;
use crate::sim::trigger::Trigger;
use crate::sim::{Event, EventKind, Sim};

impl EventKind {
    pub const CHECKPOINT: Self = Self("checkpoint");
}

/// Metres: the trigger's full extents, and where the lamp hangs.
const SIZE: Vec3 = vec3(2.6, 3.0, 2.6);
const LAMP: Vec3 = vec3(-1.3, 2.1, 0.0);

pub struct Checkpoint;

pub fn bundle(bundle: &mut Bundle<'_>) {
    bundle.add_saved(Checkpoint).add(CollisionShape::cuboid(SIZE).standing()).add(Trigger).add(Model::Animated(draw));
}

pub fn update(sim: &mut Sim) {
    for entity in sim.triggers.entered.clone() {
        if sim.has::<Checkpoint>(entity) && !is_current(sim, entity) {
            make_current(sim, entity);
            let event = Event::new(EventKind::CHECKPOINT).with_sound(Cue::Checkpoint);
            sim.emit(entity, event.with_particles(&FLARE, sim.position(entity), 0.8));
        }
    }
}

fn is_current(sim: &Sim, entity: Entity) -> bool {
    sim.player().checkpoint == Some(entity)
}

fn make_current(sim: &mut Sim, entity: Entity) {
    if let Ok(player) = sim.world.query_one_mut::<&mut Player>(sim.player) {
        player.checkpoint = Some(entity);
    }
}

impl Saved for Checkpoint {
    const KEY: &str = "checkpoints";
    /// Whether the robot respawns here.
    type State = bool;

    fn capture(&self, sim: &Sim, entity: Entity) -> Option<bool> {
        is_current(sim, entity).then_some(true)
    }

    fn restore(sim: &mut Sim, entity: Entity, is_current: bool) {
        if is_current {
            make_current(sim, entity);
        }
    }
}

fn draw(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let is_lit = is_current(animation.sim, animation.entity.entity());
    model.part(Part::Cylinder, [0.0, 0.0, 0.0], [2.2, 0.06, 2.2], CREAM);
    model.part(Part::Cylinder, [0.0, 0.0, 0.0], [1.7, 0.08, 1.7], if is_lit { TEAL } else { STONE });
    model.part(Part::Cylinder, [LAMP.x, 0.15, 0.0], [0.3, 0.3, 0.3], SLATE);
    model.part(Part::Cylinder, [LAMP.x, 1.0, 0.0], [0.1, 2.0, 0.1], SLATE);
    model.part(Part::Cylinder, [LAMP.x, LAMP.y + 0.2, 0.0], [0.44, 0.07, 0.44], CORAL);
    if is_lit {
        model.unlit(Part::Ball, LAMP.into(), [0.38 + 0.3 * (-animation.since_event * 5.0).exp(); 3], CYAN);
        model.glow(LAMP, 1.8, CYAN);
    } else {
        model.part(Part::Ball, LAMP.into(), [0.38; 3], STONE);
    }
}
