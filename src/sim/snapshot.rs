//! The progress through a level that a save keeps.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use rapier3d::prelude::{Pose, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::body::Placed;
use super::crates::{self, Crate};
use super::pickup::{self, Gathered};
use super::reload::identity;
use super::switch::{self, Switch};
use super::{Sim, player};
use crate::level::{Kind, Level};

/// Objects go by name, or by kind and place, so that a save still fits a level that has been touched up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Snapshot {
    tick: u32,
    checkpoint: Option<String>,
    gathered: BTreeSet<String>,
    switched_on: BTreeSet<String>,
    crates: BTreeMap<String, (Vec3, Quat)>,
}

impl Sim {
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot { tick: self.tick as u32, ..Snapshot::default() };
        for (object, &entity) in self.level.objects.iter().zip(&self.entities) {
            let Some(id) = identity(object).map(|identity| identity.to_string()) else { continue };
            if self.player().checkpoint == Some(entity) {
                snapshot.checkpoint = Some(id);
            } else if self.world.satisfies::<&Gathered>(entity) {
                snapshot.gathered.insert(id);
            } else if self.component::<Switch>(entity).is_some_and(|switch| switch.is_on && switch.duration.is_none()) {
                snapshot.switched_on.insert(id);
            } else if let Some((_, placed)) = self.component::<Crate>(entity).zip(self.component::<Placed>(entity)) {
                snapshot.crates.insert(id, (placed.current.translation, placed.current.rotation));
            }
        }
        snapshot
    }

    /// The level as it was at the snapshot, with the robot at its checkpoint.
    pub fn resume(level: std::sync::Arc<Level>, snapshot: &Snapshot) -> Self {
        let mut sim = Self::unsettled(level.clone());
        sim.tick = snapshot.tick.into();
        let mut checkpoint = None;
        for (object, entity) in level.objects.iter().zip(sim.entities.clone()) {
            let Some(id) = identity(object).map(|identity| identity.to_string()) else { continue };
            if snapshot.checkpoint.as_ref() == Some(&id) && matches!(object.kind, Kind::Checkpoint(_)) {
                checkpoint = Some(entity);
            }
            if snapshot.gathered.contains(&id) && matches!(object.kind, Kind::Pickup(_)) {
                pickup::gather(&mut sim, entity);
            }
            if let Ok(switch) = sim.world.query_one_mut::<&mut Switch>(entity) {
                switch.is_on = snapshot.switched_on.contains(&id);
            }
            if let Some(&(position, rotation)) = snapshot.crates.get(&id)
                && position.abs().max_element() < 2.0 * crate::level::values::MAX_COORDINATE
                && position.is_finite()
                && rotation.is_normalized()
                && let Ok((_, placed, &body)) =
                    sim.world.query_one_mut::<(&Crate, &mut Placed, &RigidBodyHandle)>(entity)
            {
                crates::put(&mut sim.physics.bodies[body], placed, Pose::from_parts(position, rotation));
            }
        }
        switch::read_signals(&mut sim);
        sim.settle();
        if let Some(checkpoint) = checkpoint {
            player::resume_at(&mut sim, checkpoint);
        }
        sim
    }
}
