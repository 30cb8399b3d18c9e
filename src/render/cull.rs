//! Bounding boxes, and how well a camera or the sun can see them.

use glam::{Affine3A, Mat4, Vec2, Vec3A, Vec4};

use crate::scene::Camera;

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

/// Pixels. Anything shorter than this is left out.
const SMALLEST_SEEN: f32 = 0.75;
/// Pixels across under which a rough mesh will do. Its facets would be inked if they could be made
/// out, but in a shadow they move the edge by only a texel or so.
const ROUGH_IN_VIEW: f32 = 12.0;
const ROUGH_IN_SHADOW: f32 = 80.0;

/// Metres.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub longest: f32,
    /// The middle of its three sides, which for a rod or a disc is the diameter.
    pub girth: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Unseen,
    Rough,
    Fine,
}

#[derive(Clone, Copy)]
pub struct Frustum {
    sides: [Vec4; 4],
    pub eye: Vec3A,
    range: f32,
    /// The metres that a pixel covers: at the eye, and more for each metre beyond it.
    pixel: [f32; 2],
    rough_under: f32,
}

fn sides(view_projection: Mat4) -> [Vec4; 4] {
    let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
    [w + x, w - x, w + y, w - y]
}

impl Frustum {
    pub fn of_camera(camera: &Camera, size: Vec2) -> Self {
        let (aspect, eye) = (size.x / size.y, camera.position.into());
        let pixel = [0.0, 2.0 * camera.spread(aspect).y / size.y];
        Self { sides: sides(camera.view_projection(aspect)), eye, range: camera.far, pixel, rough_under: ROUGH_IN_VIEW }
    }

    pub fn of_sun(view_projection: Mat4, texel: f32) -> Self {
        Self {
            sides: sides(view_projection),
            eye: Vec3A::ZERO,
            range: f32::MAX,
            pixel: [texel, 0.0],
            rough_under: ROUGH_IN_SHADOW,
        }
    }

    /// How finely to draw things of `extent` that lie within `bounds`.
    pub fn detail(&self, bounds: Bounds, extent: Extent) -> Detail {
        let pixel = self.pixel[0] + self.pixel[1] * bounds.distance(self.eye);
        if extent.longest < SMALLEST_SEEN * pixel || !self.sees(bounds) {
            Detail::Unseen
        } else if extent.girth < self.rough_under * pixel {
            Detail::Rough
        } else {
            Detail::Fine
        }
    }

    pub fn sees(&self, bounds: Bounds) -> bool {
        let reaches_inside = |plane: &Vec4| {
            let normal = Vec3A::from_vec4(*plane);
            normal.dot(bounds.centre) + normal.abs().dot(bounds.half) + plane.w >= 0.0
        };
        self.sides.iter().all(reaches_inside) && bounds.distance(self.eye) <= self.range
    }
}
