//! The poses that a mover can take.

use std::f32::consts::TAU;

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{ColliderHandle, Pose};

use crate::level::{Condition, PlacedMotion};
use crate::sim::Sim;
use crate::sim::components::Transform;
use crate::sim::mover::{Mover, Travel};

/// Metres between the poses taken along a path.
const SPACING: f32 = 1.5;
/// For one slide or spin, and for all of an entity's together.
const MAX_STOPS: f32 = 48.0;
const MAX_POSES: f32 = 200.0;

/// Where the entity is now, and where its motions can take it if the switches that `can_change` do.
pub fn poses(sim: &Sim, entity: Entity, can_change: impl Fn(&Condition) -> bool) -> Vec<Pose> {
    let mut poses = Vec::from_iter(sim.component::<Transform>(entity).map(|placed| placed.current));
    let mut parts = sim.world.query_one::<(&Mover, &ColliderHandle)>(entity);
    let Ok((mover, &collider)) = parts.get() else { return poses };
    let half_extents = sim.physics.colliders[collider].compute_aabb().half_extents();
    let ways = |placed: &PlacedMotion| u8::from(stroke(placed, 1.0) > 0.0) + u8::from(placed.spin != 0.0);
    let freedoms: f32 = mover.motions.iter().map(|(placed, _)| f32::from(ways(placed))).sum();
    let most = MAX_POSES.powf(freedoms.recip()).min(MAX_STOPS).floor();
    let stops = |length: f32| (length / SPACING).ceil().min(most) as u32;

    let mut choices: Vec<Vec<Travel>> = vec![Vec::new()];
    for (placed, clock) in &mover.motions {
        let now = clock.travel(placed);
        let can_run = placed.when.iter().all(|when| !when.wants_on || can_change(when));
        let is_free = can_run && (!placed.is_gate || placed.when.iter().any(&can_change));
        let off_axis = |vector: Vec3| vector.reject_from_normalized(placed.axis).length();
        let radius = off_axis(half_extents) + off_axis(placed.lever(mover.rest.translation));
        let shares: Vec<f32> = match stops(stroke(placed, radius)) {
            count if is_free && count > 0 => {
                // A boat is most likely boarded at a corner.
                let corners = placed.path.iter().flat_map(|path| path.corner_shares()).skip(1).take(most as usize / 2);
                (0..=count).map(|stop| stop as f32 / count as f32).chain(corners).collect()
            }
            _ if placed.is_gate => vec![f32::from(can_run)],
            _ => vec![now.along],
        };
        let spins = if can_run && placed.spin != 0.0 { stops(TAU * radius).max(1) } else { 1 };
        let spun = |stop: u32| now.spun + 360.0 * stop as f32 / spins as f32;
        let all = shares.into_iter().flat_map(|along| (0..spins).map(move |stop| Travel { along, spun: spun(stop) }));
        let extended = all.flat_map(|next| choices.iter().map(move |before| [&before[..], &[next]].concat()));
        choices = extended.take(2 * MAX_POSES as usize).collect();
    }
    poses.extend(choices.into_iter().map(|travels| mover.pose_at(travels)));
    poses
}

/// Metres from one end of a motion to the other, for a point at `radius` from its axis.
fn stroke(motion: &PlacedMotion, radius: f32) -> f32 {
    let along_path = motion.path.as_ref().map_or(0.0, |path| path.length());
    along_path + motion.offset.length() + motion.turn.abs().to_radians() * radius
}
