//! The poses that a mover can take.

use std::f32::consts::TAU;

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
    let girth = sim.physics.colliders[collider].compute_aabb().half_extents().with_y(0.0).length();
    let ways =
        |placed: &PlacedMotion| u8::from(placed.motion.offset.length() > 0.0) + u8::from(placed.motion.spin != 0.0);
    let freedoms: f32 = mover.motions.iter().map(|(placed, _)| f32::from(ways(placed))).sum();
    let most = MAX_POSES.powf(freedoms.recip()).min(MAX_STOPS).floor();
    let stops = |length: f32| (length / SPACING).ceil().min(most) as u32;

    let mut choices: Vec<Vec<Travel>> = vec![Vec::new()];
    for (placed, clock) in &mover.motions {
        let (now, motion) = (clock.travel(placed), placed.motion);
        let is_free = placed.when.as_ref().is_none_or(&can_change);
        let is_running = is_free || placed.when.as_ref().is_some_and(|when| !when.wants_on);
        let slides = if is_free || (is_running && motion.shuttle) { stops(motion.offset.length()) } else { 0 };
        let radius = girth + (mover.rest.translation - placed.pivot).with_y(0.0).length();
        let spins = if is_running && motion.spin != 0.0 { stops(TAU * radius) } else { 1 };
        let slid = |stop: u32| if slides == 0 { now.slid } else { stop as f32 / slides as f32 };
        let spun = |stop: u32| now.spun + 360.0 * stop as f32 / spins as f32;
        let all = (0..=slides).flat_map(|a| (0..spins).map(move |b| Travel { slid: slid(a), spun: spun(b) }));
        let extended = all.flat_map(|next| choices.iter().map(move |before| [&before[..], &[next]].concat()));
        choices = extended.take(2 * MAX_POSES as usize).collect();
    }
    poses.extend(choices.into_iter().map(|travels| mover.pose_at(travels)));
    poses
}
