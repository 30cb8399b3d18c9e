//! `[[pickup]]`: a spark to gather.

use glam::{Quat, Vec3};
use hecs::Entity;

use crate::scene::particles::SPARKLE;
use crate::scene::parts::palette::{GOLD, SPARK};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model, Objective};
use crate::sim::save::Saved;
use crate::sim::spawn::Bundle;
use crate::sim::trigger::Trigger;
use crate::sim::{Event, EventKind, Sim};

impl EventKind {
    pub const PICKUP: Self = Self("pickup");
}

/// Metres.
const RADIUS: f32 = 0.55;

#[derive(Clone, Copy)]
pub struct Pickup {
    pub is_gathered: bool,
    /// Radians. Keeps neighbours from bobbing in step.
    phase: f32,
}

pub fn bundle(bundle: &mut Bundle<'_>) {
    bundle.add_saved(Pickup { is_gathered: false, phase: bundle.object.position.element_sum() });
    bundle.add(CollisionShape::ball(RADIUS)).add(Trigger).add(Objective).add(Model::Animated(draw));
}

pub fn update(sim: &mut Sim) {
    for entity in sim.triggers.entered.clone() {
        if gather(sim, entity) {
            let event = Event::new(EventKind::PICKUP).with_sound(Cue::Spark { gathered: sim.pickups });
            sim.emit(entity, event.with_particles(&SPARKLE, sim.position(entity), 1.0));
        }
    }
}

/// Gives false if `entity` is not a spark that is still there.
pub fn gather(sim: &mut Sim, entity: Entity) -> bool {
    let pickup = sim.world.query_one_mut::<&mut Pickup>(entity);
    let is_new = pickup.is_ok_and(|pickup| !std::mem::replace(&mut pickup.is_gathered, true));
    sim.pickups += u32::from(is_new);
    is_new
}

impl Saved for Pickup {
    const KEY: &str = "pickups";
    /// Whether it has been gathered.
    type State = bool;

    fn capture(&self, _: &Sim, _: Entity) -> Option<bool> {
        self.is_gathered.then_some(true)
    }

    fn restore(sim: &mut Sim, entity: Entity, is_gathered: bool) {
        if is_gathered {
            gather(sim, entity);
        }
    }
}

fn draw(&Animation { entity, time, .. }: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some(pickup) = entity.get::<&Pickup>().filter(|pickup| !pickup.is_gathered) else { return };
    let bob = Vec3::Y * 0.08 * (time * 2.2 + pickup.phase).sin();
    // Two cubes on their corners, turning against each other, make a star.
    let on_corner = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y);
    for (speed, color) in [(1.6, SPARK), (-1.1, GOLD)] {
        model.at(bob, Quat::from_rotation_y(time * speed) * on_corner).unlit(Part::Box, [0.0; 3], [0.36; 3], color);
    }
    model.glow(bob, 2.1 + 0.2 * (time * 4.0).sin(), SPARK);
}
