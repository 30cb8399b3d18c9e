//! Bounding boxes, and whether a camera or the sun can see them.

use glam::{Affine3A, Mat4, Vec3A, Vec4};

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub centre: Vec3A,
    pub half: Vec3A,
}

impl Bounds {
    pub fn between(low: Vec3A, high: Vec3A) -> Self {
        Self { centre: (low + high) / 2.0, half: (high - low) / 2.0 }
    }

    pub fn transformed(self, transform: Affine3A) -> Self {
        Self { centre: transform.transform_point3a(self.centre), half: transform.matrix3.abs() * self.half }
    }

    pub fn union(self, other: Self) -> Self {
        let low = (self.centre - self.half).min(other.centre - other.half);
        Self::between(low, (self.centre + self.half).max(other.centre + other.half))
    }

    pub fn distance(self, point: Vec3A) -> f32 {
        ((point - self.centre).abs() - self.half).max(Vec3A::ZERO).length()
    }
}

#[derive(Clone, Copy)]
pub struct Frustum {
    sides: [Vec4; 4],
    pub eye: Vec3A,
    range: f32,
}

impl Frustum {
    /// What `view_projection` shows within `range` of `eye`.
    pub fn new(view_projection: Mat4, eye: Vec3A, range: f32) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
        Self { sides: [w + x, w - x, w + y, w - y], eye, range }
    }

    pub fn sees(&self, bounds: Bounds) -> bool {
        let reaches_inside = |plane: &Vec4| {
            let normal = Vec3A::from_vec4(*plane);
            normal.dot(bounds.centre) + normal.abs().dot(bounds.half) + plane.w >= 0.0
        };
        self.sides.iter().all(reaches_inside) && bounds.distance(self.eye) <= self.range
    }
}
