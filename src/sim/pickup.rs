//! Sparks.

use hecs::{Entity, EntityBuilder};

use super::trigger::Trigger;
use super::{EventKind, Sim};

pub struct Pickup;
pub struct Gathered;

pub fn spawn(parts: &mut EntityBuilder) {
    parts.add(Trigger).add(Pickup);
}

pub fn update(sim: &mut Sim) {
    for entity in sim.touches.entered.clone() {
        if gather(sim, entity) {
            sim.emit(EventKind::Pickup, entity);
        }
    }
}

/// Gives false if `entity` is not a spark that is still there.
pub fn gather(sim: &mut Sim, entity: Entity) -> bool {
    let is_new = sim.world.exchange_one::<Pickup, Gathered>(entity, Gathered).is_ok();
    sim.pickups += u32::from(is_new);
    is_new
}
