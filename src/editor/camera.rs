//! The free camera, which flies, and orbits a point ahead of it.

use egui::{Pos2, Rect};
use glam::{EulerRot, Quat, Vec2, Vec3};
use rapier3d::prelude::{Aabb, Ray};

use crate::scene::Camera;

/// Radians for each point that the pointer moves.
const TURN_RATE: f32 = 0.005;
const MAX_PITCH: f32 = 1.55;
/// Metres.
const DISTANCES: [f32; 2] = [0.5, 1500.0];
/// Flying covers this many times the distance to the pivot each second, and at least so many metres.
const FLY_RATE: f32 = 1.2;
const MIN_FLY_SPEED: f32 = 8.0;
/// The panels hide the sides of the picture, so what is framed is given room to spare.
const FRAMING_ROOM: f32 = 1.25;
/// Metres.
const MIN_FRAMED_RADIUS: f32 = 2.0;

pub struct FreeCamera {
    pub camera: Camera,
    /// Metres to the point that it orbits.
    pub distance: f32,
    /// The whole window, in points.
    pub screen: Rect,
}

impl FreeCamera {
    pub fn pivot(&self) -> Vec3 {
        self.camera.position + self.camera.rotation * Vec3::NEG_Z * self.distance
    }

    fn stand_back_from(&mut self, pivot: Vec3, distance: f32) {
        self.distance = distance.clamp(DISTANCES[0], DISTANCES[1]);
        self.camera.position = pivot + self.camera.rotation * Vec3::Z * self.distance;
    }

    pub fn look(&mut self, points: egui::Vec2) {
        let (yaw, pitch, _) = self.camera.rotation.to_euler(EulerRot::YXZ);
        let pitch = (pitch - points.y * TURN_RATE).clamp(-MAX_PITCH, MAX_PITCH);
        self.camera.rotation = Quat::from_euler(EulerRot::YXZ, yaw - points.x * TURN_RATE, pitch, 0.0);
    }

    pub fn orbit(&mut self, points: egui::Vec2) {
        let pivot = self.pivot();
        self.look(points);
        self.stand_back_from(pivot, self.distance);
    }

    pub fn pan(&mut self, points: egui::Vec2) {
        let metres = self.metres_per_point(self.pivot());
        self.camera.position += self.camera.rotation * Vec3::new(-points.x, points.y, 0.0) * metres;
    }

    pub fn zoom(&mut self, factor: f32) {
        self.stand_back_from(self.pivot(), self.distance / factor);
    }

    /// `way` is right, up and back.
    pub fn fly(&mut self, way: Vec3, dt: f32) {
        let way = self.camera.rotation * way.with_y(0.0) + Vec3::Y * way.y;
        self.camera.position += way * (self.distance * FLY_RATE).max(MIN_FLY_SPEED) * dt;
    }

    /// Backs off until `bounds` fits, or until `obstacle` finds something that would hide it.
    pub fn frame(&mut self, bounds: Aabb, obstacle: impl Fn(&Ray) -> Option<Vec3>) {
        let (centre, radius) = (bounds.center(), bounds.half_extents().length().max(MIN_FRAMED_RADIUS));
        let back = self.camera.rotation * Vec3::Z;
        let room = obstacle(&Ray::new(centre + back * radius, back)).map_or(f32::MAX, |hit| hit.distance(centre));
        let fitting = radius * FRAMING_ROOM / (self.camera.fov.to_radians() / 2.0).sin();
        self.stand_back_from(centre, fitting.min(room - self.camera.clearance));
    }

    pub fn ray(&self, pointer: Pos2) -> Ray {
        let across = (pointer - self.screen.center()) / self.screen.size() * 2.0;
        let slope = Vec2::new(across.x, -across.y) * self.camera.spread(self.screen.aspect_ratio());
        Ray::new(self.camera.position, self.camera.rotation * slope.extend(-1.0).normalize())
    }

    pub fn line(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        crate::ui::debug::project_line(&self.camera, self.screen, from, to)
    }

    /// How long something at `place` must be to cover one point of the screen.
    pub fn metres_per_point(&self, place: Vec3) -> f32 {
        let depth = (place - self.camera.position).dot(self.camera.rotation * Vec3::NEG_Z).abs();
        depth * self.camera.spread(1.0).y * 2.0 / self.screen.height()
    }
}
