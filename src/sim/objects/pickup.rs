//! `[[pickup]]`: a spark to gather.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use hecs::Entity;

use crate::level::values::Color;
use crate::scene::particles::SPARKLE;
use crate::scene::parts::palette::{GOLD, SPARK};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model, Objective};
use crate::sim::save::{Id, Saved};
use crate::sim::spawn::Bundle;
use crate::sim::trigger::Trigger;
use crate::sim::{Event, EventKind, Sim};

impl EventKind {
    pub const PICKUP: Self = Self("pickup");
}

/// Metres.
const RADIUS: f32 = 0.55;
const GHOST: Color = Color(0xbfd8ff);

#[derive(Clone, Copy)]
pub struct Pickup {
    pub is_gathered: bool,
    /// An earlier run found it. It can be gathered again, since a level may count on that.
    pub is_ghost: bool,
    /// Radians. Keeps neighbours from bobbing in step.
    phase: f32,
}

pub fn bundle(bundle: &mut Bundle<'_>) {
    bundle.add_saved(Pickup { is_gathered: false, is_ghost: false, phase: bundle.object.position.element_sum() });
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

/// The ids of the sparks that this run or an earlier one has gathered.
pub fn found(sim: &Sim) -> BTreeSet<String> {
    let mut sparks = sim.world.query::<(&Id, &Pickup)>();
    sparks.iter().filter(|(_, pickup)| pickup.is_found()).map(|(id, _)| id.to_string()).collect()
}

pub fn count_found(sim: &Sim) -> u32 {
    sim.world.query::<&Pickup>().iter().filter(|pickup| pickup.is_found()).count() as u32
}

impl Pickup {
    fn is_found(&self) -> bool {
        self.is_gathered || self.is_ghost
    }
}

impl Saved for Pickup {
    const KEY: &str = "pickups";
    /// Of one that has been found: whether this run has gathered it.
    type State = bool;

    fn capture(&self, _: &Sim, _: Entity) -> Option<bool> {
        self.is_found().then_some(self.is_gathered)
    }

    fn restore(sim: &mut Sim, entity: Entity, is_gathered: bool) {
        if is_gathered {
            gather(sim, entity);
        } else if let Ok(pickup) = sim.world.query_one_mut::<&mut Self>(entity) {
            pickup.is_ghost = true;
        }
    }
}

fn draw(&Animation { entity, time, .. }: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some(pickup) = entity.get::<&Pickup>().filter(|pickup| !pickup.is_gathered) else { return };
    let bob = Vec3::Y * 0.08 * (time * 2.2 + pickup.phase).sin();
    // Two cubes on their corners, turning against each other, make a star.
    let on_corner = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y);
    let turned = |speed: f32| Quat::from_rotation_y(time * speed) * on_corner;
    if pickup.is_ghost {
        // Only the edges of one of them, so that it differs in more than colour.
        let mut cage = model.at(bob, turned(0.8));
        for (axis, corner) in (0..3).flat_map(|axis| (0..4).map(move |corner| (axis, corner))) {
            let (mut centre, mut size) =
                ([0.0, [-0.18, 0.18][corner % 2], [-0.18, 0.18][corner / 2]], [0.41, 0.05, 0.05]);
            centre.rotate_right(axis);
            size.rotate_right(axis);
            cage.unlit(Part::Box, centre, size, GHOST);
        }
        return model.glow(bob, 1.0, GHOST);
    }
    for (speed, color) in [(1.6, SPARK), (-1.1, GOLD)] {
        model.at(bob, turned(speed)).unlit(Part::Box, [0.0; 3], [0.36; 3], color);
    }
    model.glow(bob, 2.1 + 0.2 * (time * 4.0).sin(), SPARK);
}
