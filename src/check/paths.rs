//! The poses that a mover can take.

use std::f32::consts::TAU;

use rapier3d::prelude::{ColliderHandle, Pose};

use crate::level::{Condition, PlacedMotion};
use crate::sim::Sim;
use crate::sim::body::Placed;
use crate::sim::mover::{Mover, Progress, pose_at};

/// Metres between the poses taken along a path.
const SPACING: f32 = 1.5;
/// For one slide or spin, and for all of an object's together.
const MAX_STOPS: f32 = 48.0;
const MAX_POSES: f32 = 200.0;

/// Where the object is now, and where its motions can take it if the switches that `can_change` do.
pub fn poses(sim: &Sim, index: usize, can_change: impl Fn(&Condition) -> bool) -> Vec<Pose> {
    let (object, entity) = (&sim.level.objects[index], sim.entities[index]);
    let mut poses = Vec::from_iter(sim.component::<Placed>(entity).map(|placed| placed.current));
    let mut parts = sim.world.query_one::<(&Mover, &ColliderHandle)>(entity);
    let Ok((Mover(clocks), &collider)) = parts.get() else { return poses };
    let girth = sim.physics.colliders[collider].compute_aabb().half_extents().with_y(0.0).length();
    let ways =
        |placed: &PlacedMotion| u8::from(placed.motion.offset.length() > 0.0) + u8::from(placed.motion.spin != 0.0);
    let freedoms: f32 = object.motions.iter().map(|placed| f32::from(ways(placed))).sum();
    let most = MAX_POSES.powf(freedoms.recip()).min(MAX_STOPS).floor();
    let stops = |length: f32| (length / SPACING).ceil().min(most) as u32;

    let mut choices: Vec<Vec<Progress>> = vec![Vec::new()];
    for (clock, placed) in clocks.iter().zip(&object.motions) {
        let (now, motion) = (clock.progress(placed), placed.motion);
        let is_free = placed.when.as_ref().is_none_or(&can_change);
        let is_running = is_free || placed.when.as_ref().is_some_and(|when| !when.wants_on);
        let slides = if is_free || (is_running && motion.shuttle) { stops(motion.offset.length()) } else { 0 };
        let radius = girth + (object.position - placed.pivot).with_y(0.0).length();
        let spins = if is_running && motion.spin != 0.0 { stops(TAU * radius) } else { 1 };
        let slid = |stop: u32| if slides == 0 { now.slid } else { stop as f32 / slides as f32 };
        let spun = |stop: u32| now.spun + 360.0 * stop as f32 / spins as f32;
        let all = (0..=slides).flat_map(|a| (0..spins).map(move |b| Progress { slid: slid(a), spun: spun(b) }));
        let extended = all.flat_map(|next| choices.iter().map(move |before| [&before[..], &[next]].concat()));
        choices = extended.take(2 * MAX_POSES as usize).collect();
    }
    poses.extend(choices.into_iter().map(|progress| pose_at(object, progress)));
    poses
}
