//! What the stages ask of the world. A wall is a solid that does not fade, or the sea.

use glam::Vec3;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, QueryFilter, QueryPipeline};

use crate::sim::Sim;
use crate::sim::character::contacts::{gather, sweep_ball};
use crate::sim::components::BlocksCamera;
use crate::sim::physics::entity_of;

/// Metres. The camera is a ball, with its near plane inside.
pub const RADIUS: f32 = 0.25;
/// Metres by which the ball may overlap a wall and still count as clear of it.
const SKIN: f32 = 0.03;
/// Metres. A pole, rail or beam that is no thicker cannot hide the whole robot.
const THIN: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Walls<'a>(pub &'a Sim);

impl Walls<'_> {
    /// The share of the way from `from` to `to` that no wall blocks, other than thin ones.
    pub fn sight(self, from: Vec3, to: Vec3) -> f32 {
        self.clear_share(from, to, RADIUS, false)
    }

    /// Whether a line joins the two points, with at most thin walls across it.
    pub fn sees(self, from: Vec3, to: Vec3) -> bool {
        self.clear_share(from, to, SKIN, false) == 1.0
    }

    /// The share of the way from `from` to `to` that the camera can travel.
    pub fn reach(self, from: Vec3, to: Vec3) -> f32 {
        self.clear_share(from, to, RADIUS, true)
    }

    /// Whether the camera can travel all the way, if need be brushing a wall.
    pub fn reaches(self, from: Vec3, to: Vec3) -> bool {
        self.clear_share(from, to, RADIUS - SKIN, true) == 1.0
    }

    /// Moves the camera toward `to`, sliding along what it meets. None if walls have closed on it.
    pub fn move_and_slide(self, from: Vec3, to: Vec3) -> Option<Vec3> {
        const PUSHES: u32 = 6;
        // Strides shorter than the radius cannot pass through a triangle.
        let strides = (from.distance(to) / (RADIUS - SKIN)).ceil().max(1.0);
        let (stride, lowest) = ((to - from) / strides, self.lowest(from));
        self.query(true, |query| {
            (0..strides as u32).try_fold(from, |position, _| {
                let mut position = position + stride;
                for push in 0..=PUSHES {
                    position.y = position.y.max(lowest);
                    let pieces = gather(query, Aabb::from_half_extents(position, Vec3::splat(RADIUS)));
                    let contacts = pieces.iter().map(|piece| piece.nearest_to_point(position));
                    let deepest = contacts.min_by(|a, b| a.distance.total_cmp(&b.distance));
                    let (depth, normal) = deepest.map_or((0.0, Vec3::Y), |it| (RADIUS - it.distance, it.normal));
                    if depth < 1e-3 || push == PUSHES && depth < SKIN {
                        return Some(position);
                    }
                    position += normal * depth;
                }
                None
            })
        })
    }

    fn clear_share(self, from: Vec3, to: Vec3, radius: f32, with_thin: bool) -> f32 {
        let lowest = self.lowest(from) - (RADIUS - radius);
        let dry = if to.y < lowest { ((from.y - lowest) / (from.y - to.y)).max(0.0) } else { 1.0 };
        let (clear, whole) = (self.query(with_thin, |query| sweep_ball(query, from, to, radius)), from.distance(to));
        if clear >= whole - 1e-4 { dry } else { dry.min(clear / whole) }
    }

    /// The height below which a camera that is at `from` would dip into the sea.
    fn lowest(self, from: Vec3) -> f32 {
        let sea = self.0.level.settings.sea.as_ref().filter(|sea| from.y > sea.height);
        sea.map_or(f32::MIN, |sea| sea.height + RADIUS)
    }

    fn query<T>(self, with_thin: bool, ask: impl FnOnce(&QueryPipeline<'_>) -> T) -> T {
        let is_wall = |_: ColliderHandle, collider: &Collider| {
            self.0.has::<BlocksCamera>(entity_of(collider)) && (with_thin || !is_thin(collider))
        };
        ask(&self.0.physics.query_pipeline_with_filter(QueryFilter::new().exclude_sensors().predicate(&is_wall)))
    }
}

fn is_thin(collider: &Collider) -> bool {
    let size = collider.shape().compute_local_aabb().extents();
    size.element_sum() - size.max_element() - size.min_element() <= THIN
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::fixture::*;
    use super::*;

    #[test]
    fn a_pole_stops_the_camera_but_not_its_sight_and_a_thin_slab_stops_both() {
        for (size, sight) in [([0.2, 6.0, 0.2], 1.0), ([6.0, 0.2, 0.2], 1.0), ([6.0, 6.0, 0.2], 0.5)] {
            let sim = world(&block([0.0, 0.0, 3.35], size));
            let (walls, end) = (Walls(&sim), Vec3::Z * 6.0);
            assert!((walls.reach(Vec3::ZERO, end) - 0.5).abs() < 1e-3, "{size:?}");
            assert!((walls.sight(Vec3::ZERO, end) - sight).abs() < 1e-3, "{size:?}");
        }
    }

    #[test]
    fn the_camera_slides_along_a_wall_and_over_the_sea() {
        let sim = world(&(block([0.0, 0.0, 3.05], [40.0, 40.0, 0.1]) + "[sea]\nheight = -2"));
        let end = Walls(&sim).move_and_slide(Vec3::ZERO, vec3(5.0, -9.0, 9.0)).unwrap();
        assert!(end.abs_diff_eq(vec3(5.0, -2.0 + RADIUS, 3.0 - RADIUS), 0.01), "{end}");
    }
}
