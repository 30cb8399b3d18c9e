//! Objects that exist only while a switch says so.

use hecs::EntityBuilder;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use super::body::plane_shape;
use super::{DT, ObjectIndex, Sim};
use crate::level::{Kind, Object};

/// Seconds to appear or vanish. Only a dot plane's collider follows it; the rest change at once.
const UNFOLD_SECONDS: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Presence {
    pub is_on: bool,
    /// From 0 for gone to 1 for whole, at this tick and the one before.
    pub amount: f32,
    pub previous_amount: f32,
}

pub fn spawn(parts: &mut EntityBuilder, object: &Object) {
    if !object.conditions.is_empty() {
        parts.add(Presence { is_on: true, amount: 1.0, previous_amount: 1.0 });
    }
}

pub fn update(sim: &mut Sim) {
    follow_signals(sim, DT / UNFOLD_SECONDS);
}

pub fn settle(sim: &mut Sim) {
    follow_signals(sim, 1.0);
    sim.world.query_mut::<&mut Presence>().into_iter().for_each(|presence| presence.previous_amount = presence.amount);
}

fn follow_signals(sim: &mut Sim, rate: f32) {
    let mut has_changed = false;
    for (presence, index, &collider, &body) in
        sim.world.query_mut::<(&mut Presence, &ObjectIndex, &ColliderHandle, &RigidBodyHandle)>()
    {
        let object = &sim.level.objects[index.0];
        let is_on = object.conditions.iter().all(|condition| sim.signals.allow(condition));
        let amount = (presence.amount + if is_on { rate } else { -rate }).clamp(0.0, 1.0);
        *presence = Presence { is_on, amount, previous_amount: presence.amount };
        if amount == presence.previous_amount {
            continue;
        }
        has_changed = true;
        let collider = &mut sim.physics.colliders[collider];
        match object.kind {
            Kind::Dots(_) if amount > 0.0 => {
                let (shape, centre) = plane_shape(object.size, amount);
                collider.set_shape(shape);
                collider.set_translation_wrt_parent(centre);
                collider.set_enabled(true);
            }
            _ => collider.set_enabled(is_on),
        }
        if let Kind::Crate(_) = object.kind {
            sim.physics.bodies[body].set_enabled(is_on);
        }
    }
    if has_changed {
        // A sleeping crate would not notice that its floor has gone.
        sim.physics.wake_up_all(true);
    }
}
