//! Which trigger volumes the robot touches.
//!
//! Enters and exits are the difference between this tick's set and the last. So every enter has one
//! exit, whether the robot walks out, respawns, or the trigger is switched off or moves away.

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, QueryFilter, QueryPipeline};

use super::Sim;
use super::body::{Placed, entity_of};
use super::nearby::gather;
use super::slide::{contact, depth};
use super::tuning::TUNING;

/// Metres between the places tried along a tick's path.
const SWEEP_SPACING: f32 = 0.1;

/// Marks a sensor that notices the robot.
pub struct Trigger;

#[derive(Default)]
pub struct Touches {
    pub inside: Vec<Entity>,
    /// A trigger that was crossed within one tick is in both of these.
    pub entered: Vec<Entity>,
    pub exited: Vec<Entity>,
}

pub fn update(sim: &mut Sim) {
    let Some(path) = sim.component::<Placed>(sim.player) else { return };
    let is_trigger = |_: ColliderHandle, collider: &Collider| sim.world.satisfies::<&Trigger>(entity_of(collider));
    let triggers = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_trigger));
    let mut touched = touched_along(&triggers, path.previous.translation, path.current.translation);
    // The order of a tree search depends on its history; the order of events must not.
    touched.sort_unstable();

    let before = std::mem::take(&mut sim.touches.inside);
    let inside: Vec<Entity> = touched.iter().filter(|(_, at_end)| *at_end).map(|&(entity, _)| entity).collect();
    let entered: Vec<Entity> =
        touched.iter().map(|&(entity, _)| entity).filter(|entity| !before.contains(entity)).collect();
    let exited = before.iter().chain(&entered).copied().filter(|entity| !inside.contains(entity)).collect();
    sim.touches = Touches { inside, entered, exited };
}

/// What the robot touches as its feet go from `from` to `to`, and whether it still does at the end.
fn touched_along(query: &QueryPipeline<'_>, from: Vec3, to: Vec3) -> Vec<(Entity, bool)> {
    let region =
        Aabb::new(from.min(to) - TUNING.radius, from.max(to) + Vec3::splat(TUNING.radius).with_y(TUNING.height));
    let places = (from.distance(to) / SWEEP_SPACING).ceil().max(1.0) as u32;
    let pieces = gather(query, region);
    let touched = pieces.iter().filter_map(|piece| {
        let touches_at = |place: &u32| depth(&contact(piece, from.lerp(to, *place as f32 / places as f32))) > 0.0;
        let last = (1..=places).rev().find(touches_at)?;
        Some((entity_of(piece.collider), last == places))
    });
    touched.collect()
}
