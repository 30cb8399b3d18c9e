//! What the jet does to the world: it shoves crates, and bursts what is brittle. `character/jet.rs` has the move.

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};

use super::character::contacts::gather;
use super::character::move_and_slide::region;
use super::character::{Character, JET, jet};
use super::components::Brittle;
use super::physics::{self, entity_of};
use super::{Event, EventKind, Sim, debris};
use crate::scene::particles::{DUST, SPRAY};
use crate::scene::sound::Cue;

impl EventKind {
    pub const JET: Self = Self("jet");
    pub const BURST: Self = Self("burst");
}

/// Metres above the feet.
pub const NOZZLE_HEIGHT: f32 = 0.9;

pub fn started(robot: &Character) -> Event {
    Event::new(EventKind::JET).with_sound(Cue::Jet).with_particles(&SPRAY, robot.feet + Vec3::Y * NOZZLE_HEIGHT, 0.8)
}

/// Acts on all that a dashing robot has run into during this tick.
pub fn strike(sim: &mut Sim, robot: &mut Character) {
    let Some(direction) = robot.jet.dash() else { return };
    let gives_way = |_: ColliderHandle, collider: &Collider| {
        let is_dynamic = collider.parent().is_some_and(|body| sim.physics.bodies[body].is_dynamic());
        sim.has::<Brittle>(entity_of(collider)) || (is_dynamic && !debris::is_debris(collider))
    };
    let query = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&gives_way));
    let pieces = gather(&query, region(robot.feet, 0.0));
    let hit = pieces.iter().filter(|piece| jet::is_hit(piece, robot.feet, direction));
    let mut hit: Vec<(Entity, ColliderHandle)> = hit.map(|piece| (entity_of(piece.collider), piece.handle)).collect();
    hit.sort_unstable_by_key(|&(entity, _)| entity);
    hit.dedup();
    for (entity, collider) in hit {
        if sim.has::<Brittle>(entity) {
            let chest = robot.feet + Vec3::Y * NOZZLE_HEIGHT;
            sim.emit(entity, Event::new(EventKind::BURST).with_sound(Cue::Burst).with_particles(&DUST, chest, 1.8));
            debris::shatter(sim, entity, chest, direction);
        } else if let Some(body) = physics::body_of(&mut sim.physics, collider) {
            let speed = JET.shove_speed.min(JET.shove_impulse / body.mass());
            body.set_linvel((robot.platform_velocity + direction * speed).with_y(body.linvel().y), true);
            robot.end_jet(0.0);
        }
    }
}
