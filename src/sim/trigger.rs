//! Which trigger volumes the robot touches.
//!
//! Enters and exits are the difference between this tick's set and the last. So every enter has one
//! exit, whether the robot walks out, respawns, or the trigger is switched off, moves away or is despawned.

use glam::Vec3;
use hecs::{Entity, EntityRef};
use rapier3d::prelude::{Aabb, BoundingVolume, Collider, ColliderHandle, QueryFilter, QueryPipeline};

use super::character::contacts::gather;
use super::character::move_and_slide::{contact, depth};
use super::character::{Character, TUNING};
use super::components::Transform;
use super::physics::entity_of;
use super::player::Player;
use super::save::Stateless;
use super::{Event, Sim};

/// Metres between the places tried along a tick's path.
const SWEEP_SPACING: f32 = 0.1;

/// Metres. The robot never gets into a solid, so one that is this close counts as touched.
pub const SKIN: f32 = 0.005;

/// Marks a collider that notices the robot.
pub struct Trigger;

/// The events that a trigger emits as the robot enters and leaves it.
#[derive(Clone, Copy)]
pub struct OnCross {
    pub enter: fn(&Sim) -> Event,
    pub exit: fn(&Sim) -> Event,
}

/// How a trigger, at the given position, moves the robot at each tick that they touch. It gives an event if it did.
/// It can change nothing else, so `check --reach` runs it on copies of the robot.
#[derive(Clone, Copy)]
pub struct OnTouch(pub fn(EntityRef<'_>, Vec3, &mut Character) -> Option<Event>);

impl Stateless for Trigger {}
impl Stateless for OnCross {}
impl Stateless for OnTouch {}

/// The last tick's results, for systems to read. `inside` and `entered` are sorted.
#[derive(Default)]
pub struct TriggerEvents {
    pub inside: Vec<Entity>,
    /// A trigger that was crossed within one tick is in both of these.
    pub entered: Vec<Entity>,
    pub exited: Vec<Entity>,
}

pub fn update(sim: &mut Sim) {
    let Some(path) = sim.component::<Transform>(sim.player) else { return };
    let is_trigger = |_: ColliderHandle, collider: &Collider| sim.has::<Trigger>(entity_of(collider));
    let triggers = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_trigger));
    let mut touched = touched_along(&triggers, path.previous.translation, path.current.translation);
    // The order of a tree search depends on its history; the order of events must not.
    touched.sort_unstable();

    let before = std::mem::take(&mut sim.triggers.inside);
    let is_among = |sorted: &[Entity], entity: &Entity| sorted.binary_search(entity).is_ok();
    let inside: Vec<Entity> = touched.iter().filter(|(_, at_end)| *at_end).map(|&(entity, _)| entity).collect();
    let entered: Vec<Entity> =
        touched.iter().map(|&(entity, _)| entity).filter(|entity| !is_among(&before, entity)).collect();
    let exited: Vec<Entity> =
        before.iter().chain(&entered).copied().filter(|entity| !is_among(&inside, entity)).collect();

    // Enters come first, so that a count of them never touches zero between two abutting triggers.
    entered.iter().for_each(|&entity| report(sim, entity, |events| events.enter));
    exited.iter().for_each(|&entity| report(sim, entity, |events| events.exit));
    touched.iter().for_each(|&(entity, _)| touch(sim, entity));
    sim.triggers = TriggerEvents { inside, entered, exited };
}

/// The next tick will list it among the exits, but by then its components are gone, so its event goes out now.
pub(super) fn before_despawn(sim: &mut Sim, entity: Entity) {
    if sim.triggers.inside.contains(&entity) {
        report(sim, entity, |events| events.exit);
    }
}

fn report(sim: &mut Sim, entity: Entity, pick: fn(OnCross) -> fn(&Sim) -> Event) {
    if let Some(events) = sim.component::<OnCross>(entity) {
        sim.emit(entity, pick(events)(sim));
    }
}

fn touch(sim: &mut Sim, entity: Entity) {
    let event = sim.component(entity).and_then(|OnTouch(act)| {
        let position = sim.position(entity);
        act(sim.world.entity(entity).ok()?, position, &mut sim.world.get::<&mut Player>(sim.player).ok()?.character)
    });
    if let Some(event) = event {
        sim.emit(entity, event);
    }
}

/// What the robot touches as its feet go from `from` to `to`, and whether it still does at the end.
pub fn touched_along(query: &QueryPipeline<'_>, from: Vec3, to: Vec3) -> Vec<(Entity, bool)> {
    let region =
        Aabb::new(from.min(to) - TUNING.radius, from.max(to) + Vec3::splat(TUNING.radius).with_y(TUNING.height));
    let places = (from.distance(to) / SWEEP_SPACING).ceil().max(1.0) as u32;
    let pieces = gather(query, region.loosened(SKIN));
    let touched = pieces.iter().filter_map(|piece| {
        let least = if piece.collider.is_sensor() { 0.0 } else { -SKIN };
        let touches_at = |place: &u32| depth(&contact(piece, from.lerp(to, *place as f32 / places as f32))) > least;
        let last = (1..=places).rev().find(touches_at)?;
        Some((entity_of(piece.collider), last == places))
    });
    touched.collect()
}
