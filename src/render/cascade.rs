//! Where the cascaded shadow maps lie: a fine one just ahead of the camera, one round that, and a coarse one out to
//! the view distance. Each is a window on an endless grid of texels that is fixed in the world, so shadows never swim.
//! A map wraps round at its sides, so that a window can move and keep the texels that it still covers.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx;
use glam::{EulerRot, IVec2, Mat4, Quat, UVec2, Vec2, Vec3, ivec2, vec2, vec3};

use super::cull::Frustum;
use crate::level::settings::Sun;
use crate::scene::Frame;

pub const CASCADE_COUNT: usize = 3;
/// Metres across the fine cascade, and from its top to its bottom.
const FINE_WIDTH: f32 = 18.0;
const FINE_HEIGHT: f32 = 5.0;
/// Metres across the near cascade.
const NEAR_WIDTH: f32 = 50.0;
/// Metres toward the sun from which shadows still fall on those two.
const NEAR_DEPTH: f32 = 150.0;
/// The far cascade's width, as a multiple of the view distance.
const FAR_WIDTH: f32 = 1.6;
/// A window moves in steps of this share of its width. `CASCADE_REACH` in `opaque.wgsl` leaves room for half a step.
const STEP: f32 = 1.0 / 16.0;
/// The same, along the sun's rays. Such a step redraws the whole map.
const DEPTH_STEP: f32 = 1.0 / 4.0;
/// Texels by which a surface must lie behind a caster, measured along its own normal. Less gives shadow acne.
const BIAS: f32 = 1.5;

/// Nearest first.
pub type Cascades = [Cascade; CASCADE_COUNT];

pub fn around_focus(sun: &Sun, frame: &Frame, map_size: u32) -> Cascades {
    // To a low sun the ground is a thin band. A map that is cut down to that has finer texels where shadows are longest.
    let (sin, cos) = sun.elevation.to_radians().sin_cos();
    let fine = vec2(FINE_WIDTH, FINE_WIDTH.min(FINE_WIDTH * sin.abs() + FINE_HEIGHT * cos.abs()));
    let (sun, far_width) = (sun_rotation(sun), FAR_WIDTH * frame.camera.far);
    [
        Cascade::new(sun, frame.camera.position.midpoint(frame.focus), fine, NEAR_DEPTH, map_size),
        Cascade::new(sun, frame.focus, Vec2::splat(NEAR_WIDTH), NEAR_DEPTH, map_size),
        Cascade::new(sun, frame.focus, Vec2::splat(far_width), far_width, map_size),
    ]
}

/// A rectangle of texels, from `min` up to but not including `max`.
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

/// `common.wgsl` says what each field means.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CascadeUniform {
    pub from_world: Mat4,
    pub centre: Vec2,
    pub bias: f32,
    padding: f32,
}

#[derive(Clone, Copy)]
pub struct Cascade {
    /// From the world to the grid: x and y in maps, with y downward, and z from 0 to 1.
    to_grid: Mat4,
    /// The window's corner, in texels of the grid, and the point that it follows, in maps.
    origin: IVec2,
    centre: Vec2,
    /// Metres: a texel's width, and the map's whole depth.
    texel_size: f32,
    depth: f32,
    /// Texels along each side.
    pub map_size: u32,
}

impl Cascade {
    /// `size` is in metres as the sun sees it, and so is `reach`, which is the depth on each side of `centre`.
    fn new(sun: Quat, centre: Vec3, size: Vec2, reach: f32, map_size: u32) -> Self {
        let (depth, texels) = (2.0 * reach, map_size as f32);
        // Levels lie round the origin. It is put in the middle of a map, where no patch is cut in pieces.
        let mut to_grid = Mat4::from_translation(vec3(0.5, 0.5, 0.0))
            * Mat4::from_scale(1.0 / vec3(size.x, -size.y, -depth))
            * Mat4::from_quat(sun.inverse());
        let centre = to_grid.transform_point3(centre);
        to_grid.w_axis.z = 0.5 - (centre.z / DEPTH_STEP).round() * DEPTH_STEP;
        let step = (texels * STEP).round().max(1.0);
        let origin = (((centre.truncate() - 0.5) * texels / step).round() * step).as_ivec2();
        Self { to_grid, origin, centre: centre.truncate(), texel_size: size.x / texels, depth, map_size }
    }

    /// From the world to the window's u, v and depth.
    pub fn world_to_window(self) -> Mat4 {
        Mat4::from_translation((-self.origin.as_vec2() / self.map_size as f32).extend(0.0)) * self.to_grid
    }

    pub fn view_projection(self) -> Mat4 {
        directx::orthographic(0.0, 1.0, 1.0, 0.0, 0.0, -1.0) * self.world_to_window()
    }

    pub fn uniform(self) -> CascadeUniform {
        // Depths are rounded to 16 bits, so two steps of those come off as well.
        let middle = self.centre.extend(0.5 + 2.0 / f32::from(u16::MAX));
        CascadeUniform {
            from_world: Mat4::from_translation(-middle) * self.to_grid,
            centre: self.centre.fract_gl(),
            bias: BIAS * self.texel_size / self.depth,
            padding: 0.0,
        }
    }

    pub fn full_rect(self) -> TexelRect {
        TexelRect { min: UVec2::ZERO, max: UVec2::splat(self.map_size) }
    }

    /// The strips of the window that `before` did not cover, unless none of that map can be kept.
    pub fn uncovered_by(self, before: Self) -> Option<Vec<TexelRect>> {
        let moved = self.origin.saturating_sub(before.origin);
        let overlaps = moved.to_array().iter().all(|texels| texels.unsigned_abs() < self.map_size);
        let strip = |axis: usize| {
            let (mut rect, width) = (self.full_rect(), moved[axis].unsigned_abs());
            if moved[axis] > 0 {
                rect.min[axis] = self.map_size - width
            } else {
                rect.max[axis] = width
            }
            (width > 0).then_some(rect)
        };
        (overlaps && self.to_grid == before.to_grid).then(|| (0..2).filter_map(strip).collect())
    }

    /// Cuts a rectangle of the window where the map wraps round. Each piece comes with what to add to reach the map.
    pub fn pieces(self, rect: TexelRect) -> impl Iterator<Item = (TexelRect, IVec2)> {
        let size = IVec2::splat(self.map_size as i32);
        [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].into_iter().filter_map(move |wraps| {
            let shift = self.origin.rem_euclid(size) - wraps * size;
            let (min, max) = (rect.min.as_ivec2().max(-shift), rect.max.as_ivec2().min(size - shift));
            min.cmplt(max).all().then(|| (TexelRect { min: min.as_uvec2(), max: max.as_uvec2() }, shift))
        })
    }

    /// What casts shadows on a rectangle of the window.
    pub fn frustum(self, rect: TexelRect) -> Frustum {
        let [min, max] = [rect.min, rect.max].map(|corner| corner.as_vec2() / self.map_size as f32);
        let crop = directx::orthographic(min.x, max.x, min.y, max.y, 0.0, -1.0);
        Frustum::of_sun(crop * self.world_to_window(), self.texel_size)
    }
}
