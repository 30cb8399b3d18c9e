//! Stage 4: moves the camera to the eye that the stages before want, never through a wall and never in a leap.
//!
//! It slides along what it meets. If that leaves it stuck, it goes round, if need be the way that the robot went.

use std::collections::VecDeque;

use glam::Vec3;

use super::eased::Eased;
use super::walls::Walls;
use crate::view::damp;

/// In m/s: the most that it moves by itself, and the most at which it makes up lost ground.
const TOP_SPEED: f32 = 38.0;
const CATCH_UP_SPEED: f32 = 16.0;
/// Time constants, in seconds.
const CATCH_UP_LAG: f32 = 0.12;
const DETOUR_LAG: f32 = 0.06;
/// Metres. Held back by less, it is only brushing a wall.
const STUCK: f32 = 0.3;
/// Metres to each side at which it looks for a way round.
const SIDESTEPS: [f32; 2] = [0.8, 2.0];
/// The robot's trail: metres between two crumbs, and how many are kept.
const CRUMB_SPACING: f32 = 0.7;
const CRUMBS: usize = 32;
/// Metres that it keeps from the robot, unless it is wanted nearer or cannot see the robot.
const ELBOW_ROOM: f32 = 2.5;
/// Seconds out of sight and with no way through, such as behind a gate that has shut, before it cuts to the robot.
const PATIENCE: f32 = 0.9;

#[derive(Default)]
pub struct Collision {
    /// Where it was in the last frame, and where it was wanted. None after a cut.
    last: Option<(Vec3, Vec3)>,
    /// The newest comes first.
    crumbs: VecDeque<Vec3>,
    detour_speed: Eased,
    lost_for: f32,
}

impl Collision {
    /// `by_hand` is the metres of this frame's move that the player made, which no speed limit holds back.
    pub(super) fn update(&mut self, walls: Walls<'_>, pivot: Vec3, wanted: Vec3, by_hand: f32, dt: f32) -> Vec3 {
        if self.crumbs.front().is_none_or(|crumb| crumb.distance(pivot) > CRUMB_SPACING) {
            self.crumbs.truncate(CRUMBS - 1);
            self.crumbs.push_front(pivot);
        }
        let moved = self.last.and_then(|last| self.travel(walls, pivot, last, wanted, by_hand, dt));
        let position = moved.unwrap_or_else(|| cut(walls, pivot, wanted));
        self.last = Some((position, wanted));
        position
    }

    /// None if there is no way.
    fn travel(
        &mut self,
        walls: Walls<'_>,
        pivot: Vec3,
        (position, was_wanted): (Vec3, Vec3),
        wanted: Vec3,
        by_hand: f32,
        dt: f32,
    ) -> Option<Vec3> {
        let behind = position - was_wanted;
        let is_stuck = behind.length() > STUCK && !walls.reaches(position, wanted);
        let is_hidden = is_stuck && !walls.sees(position, pivot);
        let waypoint = is_stuck.then(|| self.way_round(walls, pivot, position, wanted, is_hidden)).flatten();
        // Standing still on a detour is being lost too.
        let is_lost = is_hidden && waypoint.is_none_or(|waypoint| waypoint.distance(position) < STUCK);
        self.lost_for = if is_lost { self.lost_for + dt } else { 0.0 };
        if self.lost_for > PATIENCE {
            return None;
        }
        let speed = (behind.length() / CATCH_UP_LAG).min(CATCH_UP_SPEED);
        let speed = self.detour_speed.approach(if waypoint.is_some() { speed } else { 0.0 }, DETOUR_LAG, dt);
        let next = match waypoint {
            Some(waypoint) => position.move_towards(waypoint, speed.max(0.0) * dt + by_hand),
            None => wanted + behind.move_towards(damp(behind, Vec3::ZERO, CATCH_UP_LAG, dt), CATCH_UP_SPEED * dt),
        };
        let limited = |next: Vec3| position.move_towards(next, TOP_SPEED * dt + by_hand * 1.01 + 1e-3);
        // A quick turn by hand may skip a pillar that lies between two frames.
        if walls.reach(pivot, limited(next)) == 1.0 {
            return Some(limited(next));
        }
        let mut slid = walls.move_and_slide(position, limited(next))?;
        if waypoint.is_none() {
            // A wall that squeezes it against the robot sends it further along that wall. Each round gets nearer.
            let room = ELBOW_ROOM.min(wanted.distance(pivot));
            for _ in 0..4 {
                let further = limited(pivot + (slid - pivot).normalize_or(Vec3::Y) * room);
                if slid.distance(pivot) < room {
                    slid = walls.move_and_slide(slid, further).unwrap_or(slid);
                }
            }
        }
        Some(slid)
    }

    /// The next point to head for, or none to go on sliding.
    fn way_round(&self, walls: Walls<'_>, pivot: Vec3, position: Vec3, wanted: Vec3, is_hidden: bool) -> Option<Vec3> {
        let is_wanted_clear = walls.sight(pivot, wanted) > 0.98;
        if !is_wanted_clear && !is_hidden {
            return None;
        }
        let along = (wanted - position).normalize_or(Vec3::Z);
        let side = along.cross(Vec3::Y).normalize_or(Vec3::X);
        let side = side * side.dot(pivot - position).signum();
        let ways = [side, side.cross(along), -side.cross(along), -side];
        let sidesteps = SIDESTEPS.into_iter().flat_map(|metres| ways.map(|way| position + way * metres));
        let on_boom = [0.75, 0.5, 0.3].map(|share| pivot.lerp(wanted, share));
        sidesteps
            .filter(|&point| walls.reaches(position, point) && walls.reaches(point, wanted))
            .chain(on_boom.into_iter().filter(|_| is_wanted_clear))
            .chain(self.crumbs.iter().copied().filter(|crumb| is_hidden || crumb.distance(pivot) > ELBOW_ROOM))
            .find(|&point| walls.reaches(position, point))
    }
}

/// As near to `wanted` as it can be with the robot in sight.
fn cut(walls: Walls<'_>, pivot: Vec3, wanted: Vec3) -> Vec3 {
    let in_sight = pivot.lerp(wanted, walls.sight(pivot, wanted));
    // That ignores thin walls, and so may be in one.
    let freed = walls.move_and_slide(in_sight, in_sight).filter(|&freed| walls.sees(pivot, freed));
    freed.unwrap_or_else(|| pivot.lerp(wanted, walls.reach(pivot, wanted)))
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::fixture::*;
    use super::*;

    /// The camera's place in each of four seconds of frames. `path` gives the pivot and the wanted eye at a time.
    fn travel(objects: &str, path: impl Fn(f32) -> (Vec3, Vec3)) -> Vec<Vec3> {
        let (sim, mut collision) = (world(objects), Collision::default());
        let place = |frame: u8| {
            let (pivot, wanted) = path(f32::from(frame) * FRAME);
            let position = collision.update(Walls(&sim), pivot, wanted, 0.0, FRAME);
            assert!(Walls(&sim).move_and_slide(position, position).unwrap().distance(position) < 0.04, "in a wall");
            position
        };
        let places: Vec<Vec3> = (0..240).map(place).collect();
        assert!(places[239].distance(path(4.0).1) < 0.01, "it ended at {}", places[239]);
        places
    }

    fn longest_step(places: &[Vec3]) -> f32 {
        places.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max)
    }

    #[test]
    fn it_goes_round_a_pillar_in_its_own_way() {
        for width in [0.15, 1.0, 2.5] {
            let path = |time: f32| (Vec3::X * 6.0 * time.min(2.0), vec3(6.0 * time.min(2.0), 0.0, 6.0));
            assert!(longest_step(&travel(&block([5.0, 0.0, 6.0], [width, 20.0, width]), path)) < 0.4, "{width}");
        }
    }

    #[test]
    fn it_follows_the_robot_through_a_door() {
        let walls = [([-10.6, 0.0, -3.0], 20.0), ([10.6, 0.0, -3.0], 20.0), ([0.0, 11.0, -3.0], 1.2)];
        let walls: String = walls.map(|(centre, width)| block(centre, [width, 20.0, 1.0])).concat();
        let pivot = |time: f32| Vec3::NEG_Z * 6.0 * time.min(2.5);
        assert!(longest_step(&travel(&walls, |time| (pivot(time), pivot(time) + vec3(3.0, 3.0, 4.0)))) < 0.5);
    }

    #[test]
    fn with_no_way_through_it_waits_and_then_cuts() {
        let pivot = |time: f32| Vec3::NEG_Z * 6.0 * time.min(2.0);
        let places =
            travel(&block([0.0, 0.0, -3.0], [99.0, 99.0, 1.0]), |time| (pivot(time), pivot(time) + Vec3::Z * 4.0));
        assert!(places[105].z > -2.3 && longest_step(&places) > 2.0);
    }
}
