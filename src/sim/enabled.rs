//! Entities that exist only while a switch says so.

use glam::FloatExt;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use super::objects::dots::DotPlane;
use super::save::Stateless;
use super::{DT, Sim};
use crate::level::Condition;

/// Seconds to appear or vanish. Only a dot plane's collider follows it; the rest change at once.
pub const TRANSITION_SECONDS: f32 = 0.6;

#[derive(Clone)]
pub struct Enabled {
    /// It is on while all of these hold.
    pub conditions: Vec<Condition>,
    pub is_on: bool,
    /// From 0 for gone to 1 for whole, at this tick and the one before.
    pub amount: f32,
    pub previous_amount: f32,
}

// It follows the switches, which are saved.
impl Stateless for Enabled {}

impl Enabled {
    pub fn when(conditions: Vec<Condition>) -> Self {
        Self { conditions, is_on: true, amount: 1.0, previous_amount: 1.0 }
    }

    /// `alpha` runs from 0 at the previous tick to 1 at the current one.
    pub fn interpolated(&self, alpha: f32) -> f32 {
        self.previous_amount.lerp(self.amount, alpha)
    }
}

pub fn update(sim: &mut Sim) {
    follow_signals(sim, DT / TRANSITION_SECONDS);
}

pub fn settle(sim: &mut Sim) {
    follow_signals(sim, 1.0);
    sim.world.query_mut::<&mut Enabled>().into_iter().for_each(|enabled| enabled.previous_amount = enabled.amount);
}

fn follow_signals(sim: &mut Sim, rate: f32) {
    let mut has_changed = false;
    for (enabled, handles, plane) in
        sim.world.query_mut::<(&mut Enabled, Option<(&ColliderHandle, &RigidBodyHandle)>, Option<&DotPlane>)>()
    {
        enabled.is_on = sim.signals.allow(&enabled.conditions);
        enabled.previous_amount = enabled.amount;
        enabled.amount = (enabled.amount + if enabled.is_on { rate } else { -rate }).clamp(0.0, 1.0);
        let Some((&collider, &body)) = handles.filter(|_| enabled.amount != enabled.previous_amount) else { continue };
        has_changed = true;
        let collider = &mut sim.physics.colliders[collider];
        match plane.filter(|_| enabled.amount > 0.0) {
            Some(plane) => {
                let unfolded = plane.shape(enabled.amount);
                collider.set_shape(unfolded.shape);
                collider.set_translation_wrt_parent(unfolded.offset);
                collider.set_enabled(true);
            }
            None => collider.set_enabled(enabled.is_on),
        }
        if sim.physics.bodies[body].is_dynamic() {
            sim.physics.bodies[body].set_enabled(enabled.is_on);
        }
    }
    if has_changed {
        // A sleeping crate would not notice that its floor has gone.
        sim.physics.wake_up_all(true);
    }
}
