//! Where the cascaded shadow maps lie: a fine one round the robot, and a coarse one out to the view distance.

use glam::camera::rh::proj::directx;
use glam::{EulerRot, Mat4, Quat, UVec2, Vec3, vec3};

use super::cull::Frustum;
use crate::level::settings::Sun;
use crate::scene::Frame;

pub const CASCADE_COUNT: usize = 2;
/// Metres across the near cascade.
const NEAR_WIDTH: f32 = 50.0;
/// Metres toward the sun from which shadows still fall on the near cascade.
const NEAR_DEPTH: f32 = 150.0;
/// The far cascade's width, as a multiple of the view distance.
const FAR_WIDTH: f32 = 1.6;
/// A cascade moves, and is redrawn whole, in steps of this share of its width, or of its depth.
const STEP: f32 = 1.0 / 8.0;

/// Nearest first.
pub type Cascades = [Cascade; CASCADE_COUNT];

pub fn around_focus(sun: &Sun, frame: &Frame, map_size: u32) -> Cascades {
    let (sun, far_width) = (sun_rotation(sun), FAR_WIDTH * frame.camera.far);
    [
        Cascade::new(sun, frame.focus, NEAR_WIDTH, NEAR_DEPTH, map_size),
        Cascade::new(sun, frame.focus, far_width, far_width, map_size),
    ]
}

/// A rectangle of a shadow map, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TexelRect {
    pub min: UVec2,
    pub max: UVec2,
}

impl TexelRect {
    pub fn area(self) -> u32 {
        (self.max - self.min).element_product()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// The sun as a camera, looking along -Z.
pub fn sun_rotation(sun: &Sun) -> Quat {
    Quat::from_euler(EulerRot::YXZ, (sun.yaw + 180.0).to_radians(), -sun.elevation.to_radians(), 0.0)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Cascade {
    pub view_projection: Mat4,
    /// Metres.
    pub texel_size: f32,
    /// Texels along each side.
    pub map_size: u32,
}

impl Cascade {
    /// Snapping to whole texels keeps the edges of shadows from shimmering.
    fn new(sun: Quat, centre: Vec3, width: f32, depth: f32, map_size: u32) -> Self {
        let texel_size = width / map_size as f32;
        let step = Vec3::splat((map_size as f32 * STEP).round().max(1.0) * texel_size).with_z(2.0 * depth * STEP);
        let snapped = (sun.inverse() * centre / step).round() * step;
        let view = Mat4::from_translation(-snapped) * Mat4::from_quat(sun.inverse());
        let half = width / 2.0;
        Self {
            view_projection: directx::orthographic(-half, half, -half, half, -depth, depth) * view,
            texel_size,
            map_size,
        }
    }

    /// From the world to the map's u, v and depth, with a depth bias of two steps for rounding.
    pub fn world_to_map(self) -> Mat4 {
        let offset = vec3(0.5, 0.5, -2.0 / f32::from(u16::MAX));
        Mat4::from_translation(offset) * Mat4::from_scale(vec3(0.5, -0.5, 1.0)) * self.view_projection
    }

    pub fn full_rect(self) -> TexelRect {
        TexelRect { min: UVec2::ZERO, max: UVec2::splat(self.map_size) }
    }

    /// What casts shadows on a rectangle of the map.
    pub fn frustum(self, rect: TexelRect) -> Frustum {
        let [min, max] = [rect.min, rect.max].map(|corner| corner.as_vec2() / self.map_size as f32 * 2.0 - 1.0);
        let crop = directx::orthographic(min.x, max.x, -max.y, -min.y, 0.0, -1.0);
        Frustum::of_sun(crop * self.view_projection, self.texel_size)
    }
}
