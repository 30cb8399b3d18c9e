//! Whether the robot is walled in where it starts, as it is within a double-sided rock.

use std::collections::HashSet;

use glam::{IVec3, Vec3};
use hecs::Entity;
use rapier3d::prelude::{QueryPipeline, Ray};

use crate::sim::Sim;
use crate::sim::character::TUNING;
use crate::sim::character::move_and_slide::middle;
use crate::sim::components::{Objective, Transform};
use crate::sim::physics::entity_of;

/// Metres between the points that are tried. No way out that the robot could take is narrower.
const SPACING: f32 = 1.4 * TUNING.radius;
/// A larger room than this many points is taken for a level that is played indoors.
const MAX_POINTS: usize = 40_000;
/// Keeps the lines off the seams of whatever is built round the robot.
const OFF_CENTRE: Vec3 = Vec3::new(0.013, 0.007, 0.029);

/// One of the `walls`, if they close the robot in with nothing to do.
pub fn sealed_by(sim: &Sim, walls: &QueryPipeline<'_>, feet: Vec3) -> Option<Entity> {
    let origin = middle(feet) + OFF_CENTRE;
    let blocker = |from: Vec3, way: Vec3, range: f32| walls.cast_ray(&Ray::new(from, way), range, true);
    let (roof, _) = blocker(origin, Vec3::Y, f32::MAX)?;
    let (mut room, mut open) = (HashSet::from([IVec3::ZERO]), vec![IVec3::ZERO]);
    while let Some(cell) = open.pop().filter(|_| room.len() < MAX_POINTS) {
        let point = origin + cell.as_vec3() * SPACING;
        // Under the open sky it is not closed in.
        blocker(point, Vec3::Y, f32::MAX)?;
        for way in neighbours() {
            if !room.contains(&(cell + way)) && blocker(point, way.as_vec3(), SPACING).is_none() {
                room.insert(cell + way);
                open.push(cell + way);
            }
        }
    }
    let is_in_room = |placed: &Transform| {
        let cell = ((placed.position() - origin) / SPACING).round().as_ivec3();
        room.contains(&cell) || neighbours().any(|way| room.contains(&(cell + way)))
    };
    let has_objective = sim.world.query::<&Transform>().with::<&Objective>().iter().any(is_in_room);
    (room.len() < MAX_POINTS && !has_objective).then(|| entity_of(&walls.colliders[roof]))
}

fn neighbours() -> impl Iterator<Item = IVec3> {
    IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}
