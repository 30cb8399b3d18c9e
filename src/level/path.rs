//! A motion's `path`: straight legs that are followed at a steady speed.

use std::sync::Arc;

use glam::{FloatExt, Quat, Vec2, Vec3, Vec3Swizzles};
use serde::Deserialize;

use super::motion::Motion;

/// Metres. Points closer than this are one, and a leg no wider than this goes straight up or down.
const SHORTEST_LEG: f32 = 0.001;
/// Seconds before a corner at which `face` starts to turn, and after it at which it has done so.
const STEERING_SECONDS: f32 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Corner {
    offset: Vec3,
    /// Along the path from its start.
    distance: f32,
    /// Radians, of the leg that leaves it. Each turn is added to the last, so it never jumps by a whole one.
    yaw: f32,
}

/// The corners from the start, through the file's points and back to the start. All copies of an object share them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Vec<Vec3>")]
pub struct Path {
    corners: Arc<[Corner]>,
    /// The corner at which it ends unless it loops.
    last_point: usize,
    /// The lowest and highest offset along each axis.
    bounds: (Vec3, Vec3),
}

impl From<Vec<Vec3>> for Path {
    fn from(points: Vec<Vec3>) -> Self {
        let is_same = |a: &mut Vec3, b: &mut Vec3| a.distance(*b) < SHORTEST_LEG;
        let mut points = [&[Vec3::ZERO], &points[..]].concat();
        points.dedup_by(is_same);
        let last_point = points.len() - 1;
        points.push(Vec3::ZERO);
        points.dedup_by(is_same);

        let facing = |yaw: f32| Vec2::from_angle(-yaw).rotate(Vec2::NEG_Y);
        let (mut corners, mut distance, mut yaw) = (Vec::<Corner>::new(), 0.0, 0.0);
        for leg in points.windows(2) {
            let way = (leg[1] - leg[0]).xz();
            yaw += if way.length() > SHORTEST_LEG { way.angle_to(facing(yaw)) } else { 0.0 };
            corners.push(Corner { offset: leg[0], distance, yaw });
            distance += leg[0].distance(leg[1]);
        }
        // Back at the start, it faces as it did there.
        yaw += corners.first().map_or(0.0, |first| facing(first.yaw).angle_to(facing(yaw)));
        corners.push(Corner { offset: Vec3::ZERO, distance, yaw });
        let bounds = points.iter().fold((Vec3::ZERO, Vec3::ZERO), |(low, high), &at| (low.min(at), high.max(at)));
        Self { corners: corners.into(), last_point, bounds }
    }
}

impl Path {
    pub fn is_empty(&self) -> bool {
        self.last_point == 0
    }
}

/// A path as one copy of an object follows it.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedPath {
    path: Path,
    rotation: Quat,
    scale: f32,
    pub is_loop: bool,
    /// With `face`: the distance, before `scale`, on either side of a corner over which it turns.
    steering: Option<f32>,
}

impl PlacedPath {
    pub(super) fn new(path: Path, keys: &Motion, rotation: Quat, scale: f32) -> Self {
        let steering = keys.face.then_some(keys.speed * STEERING_SECONDS / scale);
        Self { path, rotation, scale, is_loop: keys.is_loop, steering }
    }

    fn corners(&self) -> &[Corner] {
        if self.is_loop { &self.path.corners } else { &self.path.corners[..=self.path.last_point] }
    }

    fn end(&self) -> &Corner {
        &self.corners()[self.corners().len() - 1]
    }

    /// Metres.
    pub fn length(&self) -> f32 {
        self.end().distance * self.scale
    }

    /// A height that no offset is below, and a length that none is beyond.
    pub fn extent(&self) -> (f32, f32) {
        let (up, (low, high)) = (self.rotation.inverse() * Vec3::Y * self.scale, self.path.bounds);
        ((low * up).min(high * up).element_sum(), high.max(-low).length() * self.scale)
    }

    /// The share of its length at which each corner lies, from 0 to 1.
    pub fn corner_shares(&self) -> impl ExactSizeIterator<Item = f32> {
        self.corners().iter().map(|corner| corner.distance / self.end().distance)
    }

    /// The offset in the world, and the yaw in radians, at a share of its length. Past 1 a loop is on its next lap.
    pub fn at(&self, share: f32) -> (Vec3, f32) {
        let corners = self.corners();
        let laps = if self.is_loop { share.floor() } else { 0.0 };
        let distance = (share - laps) * self.end().distance;
        let leg = corners.partition_point(|corner| corner.distance <= distance).clamp(1, corners.len() - 1) - 1;
        let (from, to) = (corners[leg], corners[leg + 1]);
        let along = (distance - from.distance) / (to.distance - from.distance).max(SHORTEST_LEG);
        let yaw = self.steering.map_or(0.0, |steering| {
            let (first, second) = (self.turned(leg, distance, steering), self.turned(leg + 1, distance, steering));
            corners[leg.saturating_sub(1)].yaw + first + second + laps * (self.end().yaw - corners[0].yaw)
        });
        (self.rotation * from.offset.lerp(to.offset, along) * self.scale, yaw)
    }

    /// How much of one corner's turn has been made at `distance`. A loop's last is made before it gets there, so that
    /// it starts out facing along its first leg.
    fn turned(&self, corner: usize, distance: f32, steering: f32) -> f32 {
        let corners = self.corners();
        let (here, next) = (corners[corner], corners.get(corner + 1));
        if corner == 0 || (next.is_none() && !self.is_loop) {
            return 0.0;
        }
        let previous = corners[corner - 1];
        let room = |other: &Corner| steering.min((other.distance - here.distance).abs() / 2.0);
        let (before, after) = (room(&previous), next.map_or(0.0, room));
        let share = (distance - here.distance + before) / (before + after).max(f32::EPSILON);
        (here.yaw - previous.yaw) * share.smoothstep(0.0, 1.0)
    }
}
