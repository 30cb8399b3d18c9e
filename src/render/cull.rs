//! Frustum culling and LOD selection, for the camera and for the sun.

use glam::{Affine3A, Mat4, Vec2, Vec3A, Vec4};

use crate::scene::Camera;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub centre: Vec3A,
    pub half: Vec3A,
}

impl Aabb {
    pub fn from_min_max(min: Vec3A, max: Vec3A) -> Self {
        Self { centre: (min + max) / 2.0, half: (max - min) / 2.0 }
    }

    pub fn transformed(self, transform: Affine3A) -> Self {
        Self { centre: transform.transform_point3a(self.centre), half: transform.matrix3.abs() * self.half }
    }

    pub fn union(self, other: Self) -> Self {
        let min = (self.centre - self.half).min(other.centre - other.half);
        Self::from_min_max(min, (self.centre + self.half).max(other.centre + other.half))
    }

    pub fn distance(self, point: Vec3A) -> f32 {
        ((point - self.centre).abs() - self.half).max(Vec3A::ZERO).length()
    }

    /// How far it reaches in front of a plane.
    fn reach(self, plane: Vec4) -> f32 {
        let normal = Vec3A::from_vec4(plane);
        normal.dot(self.centre) + normal.abs().dot(self.half) + plane.w
    }
}

/// Pixels. Anything shorter than this is culled.
const MIN_SCREEN_SIZE: f32 = 0.75;
/// Pixels across under which the low LOD is drawn. The outline would ink its facets if they could be made
/// out, but in a shadow they move the edge by only a texel or so.
const CAMERA_LOD_THRESHOLD: f32 = 12.0;
const SHADOW_LOD_THRESHOLD: f32 = 80.0;

/// An instance's size, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The longest of its three sides.
    pub length: f32,
    /// The second longest, which for a rod or a disc is the diameter.
    pub width: f32,
}

impl Extent {
    pub fn max(self, other: Self) -> Self {
        Self { length: self.length.max(other.length), width: self.width.max(other.width) }
    }
}

/// Level of detail.
#[derive(Clone, Copy, PartialEq)]
pub enum Lod {
    Low,
    High,
}

#[derive(Clone, Copy)]
pub struct Frustum {
    side_planes: [Vec4; 4],
    pub eye: Vec3A,
    range: f32,
    /// The metres that a pixel covers: at the eye, and more for each metre beyond it.
    pixel_size: [f32; 2],
    lod_threshold: f32,
}

fn side_planes(view_projection: Mat4) -> [Vec4; 4] {
    let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
    [w + x, w - x, w + y, w - y]
}

impl Frustum {
    pub fn of_camera(camera: &Camera, size: Vec2) -> Self {
        let (aspect, eye) = (size.x / size.y, camera.position.into());
        let pixel_size = [0.0, 2.0 * camera.spread(aspect).y / size.y];
        Self {
            side_planes: side_planes(camera.view_projection(aspect)),
            eye,
            range: camera.far,
            pixel_size,
            lod_threshold: CAMERA_LOD_THRESHOLD,
        }
    }

    pub fn of_sun(view_projection: Mat4, texel_size: f32) -> Self {
        Self {
            side_planes: side_planes(view_projection),
            eye: Vec3A::ZERO,
            range: f32::MAX,
            pixel_size: [texel_size, 0.0],
            lod_threshold: SHADOW_LOD_THRESHOLD,
        }
    }

    /// The LOD for things of `extent` that lie within `bounds`, or `None` if they are culled.
    pub fn select_lod(&self, bounds: Aabb, extent: Extent) -> Option<Lod> {
        let pixel_size = self.pixel_size[0] + self.pixel_size[1] * bounds.distance(self.eye);
        let is_culled = extent.length < MIN_SCREEN_SIZE * pixel_size || !self.intersects(bounds);
        (!is_culled).then_some(if extent.width < self.lod_threshold * pixel_size { Lod::Low } else { Lod::High })
    }

    /// Metres along a camera's view axis to the furthest corner.
    pub fn furthest_depth(&self, bounds: Aabb) -> f32 {
        bounds.reach(self.side_planes[0].midpoint(self.side_planes[1]))
    }

    /// The same, to the nearest corner.
    pub fn nearest_depth(&self, bounds: Aabb) -> f32 {
        -bounds.reach(-self.side_planes[0].midpoint(self.side_planes[1]))
    }

    pub fn intersects(&self, bounds: Aabb) -> bool {
        self.side_planes.iter().all(|&plane| bounds.reach(plane) >= 0.0) && bounds.distance(self.eye) <= self.range
    }
}
