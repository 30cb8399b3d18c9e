//! Feels the ground that the robot faces, for edges, ledges, slopes and geysers.

use glam::{Quat, Vec3};
use rapier3d::prelude::{Ball, Pose, QueryFilter, Ray};

use crate::sim::Sim;
use crate::sim::character::{Character, TUNING};
use crate::sim::objects::water::Stream;
use crate::sim::physics::{entity_of, solids};

/// The ground ahead is felt at so many places, so many metres apart.
const PROBES: u8 = 13;
const SPACING: f32 = 0.7;
pub const REACH: f32 = PROBES as f32 * SPACING;
/// A robot that is swept along faster than it runs feels further, by up to this factor. Distances shrink to match.
const MOST_HASTE: f32 = 2.5;
/// Metres. From this near an edge the player may be lining up a jump.
const RUN_UP: f32 = 4.5;
/// Metres. A greater change from one place to the next is a ledge or an edge, and no slope.
const STEP: f32 = 0.9;
const HIGHEST_LEDGE: f32 = TUNING.held_jump_height + 0.4;
/// Metres below a geyser's top at which it is time to look for a landing.
pub const GEYSER_TOP: f32 = 4.0;

/// The lie of the land. Heights are metres above the feet.
#[derive(Clone, Copy)]
pub struct Ahead {
    /// Of the furthest ground that was found.
    pub rise: f32,
    /// Of the first ledge that takes a jump.
    pub ledge: Option<f32>,
    pub end: End,
}

/// With the metres to it.
#[derive(Clone, Copy)]
pub enum End {
    Nothing,
    Edge(f32),
    Geyser(f32),
}

impl Ahead {
    /// None while the robot is in the air.
    pub fn feel(sim: &Sim) -> Option<Self> {
        let Character { feet, heading, ground, velocity, .. } = sim.player().character;
        let haste = (velocity.with_y(0.0).length() / TUNING.run_speed).clamp(1.0, MOST_HASTE);
        ground.map(|_| Self::along(sim, feet, Quat::from_rotation_y(heading) * Vec3::NEG_Z, haste))
    }

    /// Whether the way ahead takes a jump.
    pub fn takes_a_jump(self) -> bool {
        self.ledge.is_some() || matches!(self.end, End::Edge(..=RUN_UP))
    }

    fn along(sim: &Sim, feet: Vec3, direction: Vec3, haste: f32) -> Self {
        let solids = solids(&sim.physics);
        let cast =
            |from: Vec3, way: Vec3, range: f32| solids.cast_ray(&Ray::new(from, way), range, true).map(|hit| hit.1);
        let (mut ahead, mut ground) = (Self { rise: 0.0, ledge: None, end: End::Nothing }, feet);
        for probe in 1..=(f32::from(PROBES) * haste) as u8 {
            let (next, distance) = (ground + direction * SPACING, f32::from(probe) * SPACING / haste);
            // The height of the first top between two heights. A ray that starts in a solid has found none.
            let top = |high: f32, low: f32| {
                cast(next + Vec3::Y * high, Vec3::NEG_Y, high - low)
                    .filter(|&depth| depth > 0.0)
                    .map(|depth| high - depth)
            };
            let ledge = top(HIGHEST_LEDGE, STEP);
            if ledge.is_none() && cast(ground + Vec3::Y * STEP, direction, SPACING).is_some() {
                break;
            }
            if geyser_above(sim, next + Vec3::Y * STEP).is_some_and(|height| height > GEYSER_TOP) {
                return Self { end: End::Geyser(distance), ..ahead };
            }
            let Some(height) = ledge.or_else(|| top(STEP, -STEP)) else {
                return Self { end: End::Edge(distance), ..ahead };
            };
            ground = next + Vec3::Y * height;
            ahead.rise = (ground.y - feet.y) / haste;
            ahead.ledge = ahead.ledge.or(ledge.map(|_| ground.y - feet.y));
        }
        ahead
    }
}

/// Metres from `point` up to the top of a geyser that is there.
pub fn geyser_above(sim: &Sim, point: Vec3) -> Option<f32> {
    let (query, ball) =
        (sim.physics.query_pipeline_with_filter(QueryFilter::new().exclude_solids()), Ball::new(SPACING / 2.0));
    let sensors = query.intersect_shape(Pose::from_translation(point), &ball).map(|(_, collider)| collider);
    let geysers =
        sensors.filter(|collider| sim.component::<Stream>(entity_of(collider)).is_some_and(|it| it.flow.y > 0.0));
    geysers.map(|collider| collider.compute_aabb().maxs.y - point.y).reduce(f32::max)
}
