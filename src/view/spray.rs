//! The pieces that all moving water is drawn with: columns, puffs, drops and ripples.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec3};

use super::streams::Upright;
use super::transparent::TransparentQueue;
use crate::scene::water::WaterForm;
use crate::scene::{Instance, Transparent};

/// In m/s². Spray falls more gently than the robot does.
const GRAVITY: f32 = 13.0;
/// Metres that a ripple lies above its surface, so that it is drawn over it.
const RIPPLE_LIFT: f32 = 0.03;
/// Metres.
const RIPPLE_WIDTH: f32 = 0.07;
/// A pool's corner that is too far off to cut any ripple.
const NO_CORNER: Vec3 = vec3(-1e4, -1e4, 0.0);

#[derive(Clone, Copy)]
pub enum Column {
    Fall { speed: f32, has_lip: bool, lands: bool },
    Geyser { speed: f32 },
    Splash { age: f32, has_spout: bool },
}

/// How one body of water is coloured.
#[derive(Clone, Copy)]
pub struct Tint {
    /// With opacity.
    pub color: Vec4,
    pub is_hazard: bool,
}

/// Adds water of one tint to a frame. Each `age` runs from 0 to 1, and each `seed` lies between them.
pub struct Brush<'a> {
    pub queue: &'a mut TransparentQueue,
    pub tint: Tint,
    /// The pool at whose edges ripples stop.
    pub within: Option<Upright>,
}

impl Brush<'_> {
    fn add(&mut self, form: WaterForm, transform: Affine3A, params: Vec3) {
        let params = params.extend(self.tint.is_hazard.into());
        let mut color = self.tint.color;
        if form == WaterForm::Ripple {
            let corner = self.within.map_or(NO_CORNER, |pool| nearest_corner(pool, transform.translation.into()));
            color = corner.extend(color.w);
        }
        self.queue.add(Transparent::Water(form, Instance::new(transform, color, params)));
    }

    /// `velocity` is in the box's own frame.
    pub fn pool(&mut self, volume: Affine3A, velocity: Vec3) {
        self.add(WaterForm::Pool, volume, velocity);
    }

    pub fn column(&mut self, volume: Affine3A, column: Column) {
        let params = match column {
            Column::Fall { speed, has_lip, lands } => vec3(0.0, speed, f32::from(has_lip) + 2.0 * f32::from(lands)),
            Column::Geyser { speed } => vec3(1.0, speed, 0.0),
            Column::Splash { age, has_spout } => vec3(2.0, age, has_spout.into()),
        };
        self.add(WaterForm::Column, volume, params);
    }

    /// A small cloud, which grows and then parts into drops.
    pub fn puff(&mut self, position: Vec3, width: f32, age: f32, seed: f32) {
        let camera = self.queue.camera;
        // It shrinks as the camera comes close, or it would fill the picture.
        let width = width.min(position.distance(camera.position) / 5.0) * (age * 5.0).min(1.0).sqrt();
        let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(width), camera.rotation, position);
        self.add(WaterForm::Puff, transform, vec3(age, seed, 1.0));
    }

    /// A drop that flies for `seconds` in all, drawn out along its way.
    pub fn drop(&mut self, start: Vec3, thrown: Vec3, seconds: f32, width: f32, age: f32) {
        let camera = self.queue.camera;
        let velocity = thrown - Vec3::Y * GRAVITY * seconds * age;
        let position = start + thrown.midpoint(velocity) * seconds * age;
        let on_screen = (camera.rotation.inverse() * velocity).truncate();
        let rotation = camera.rotation * Quat::from_rotation_z(on_screen.to_angle());
        let width = width.min(position.distance(camera.position) / 40.0);
        let size = vec3(1.0 + 0.18 * on_screen.length(), 1.0, 1.0) * width;
        self.add(WaterForm::Puff, Affine3A::from_scale_rotation_translation(size, rotation, position), Vec3::X * age);
    }

    /// A ring on the surface that `rotation` turns +Y to, `size` metres along its x and z.
    pub fn ripple(&mut self, centre: Vec3, rotation: Quat, size: Vec2, age: f32, seed: f32) {
        self.lay(centre, rotation, size, vec3(age, seed, ripple_width(size)));
    }

    /// Only the two sides of a ripple, which lie along its z.
    pub fn wake(&mut self, centre: Vec3, rotation: Quat, size: Vec2, age: f32, seed: f32) {
        self.lay(centre, rotation, size, vec3(age, seed, -ripple_width(size)));
    }

    fn lay(&mut self, centre: Vec3, rotation: Quat, size: Vec2, params: Vec3) {
        let flat = rotation * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        let transform =
            Affine3A::from_scale_rotation_translation(size.extend(1.0), flat, centre + Vec3::Y * RIPPLE_LIFT);
        self.add(WaterForm::Ripple, transform, params);
    }
}

/// Seen from above: the way from `point` to the corner, and the angle from which a quarter turn sweeps over the pool.
fn nearest_corner(pool: Upright, point: Vec3) -> Vec3 {
    let local = pool.rotation.inverse() * (point - pool.centre);
    let to_corner = pool.rotation * (local.signum() * pool.size / 2.0 - local).with_y(0.0);
    let [a, b] = [Vec3::X, Vec3::Z].map(|axis| (pool.rotation * (axis * -local.signum())).xz());
    to_corner.xz().extend(if a.perp_dot(b) > 0.0 { a } else { b }.to_angle())
}

/// As a share of the ripple's radius.
fn ripple_width(size: Vec2) -> f32 {
    (RIPPLE_WIDTH * 2.0 / size.min_element()).clamp(0.04, 0.25)
}

/// Calls `draw` with the age of each of `count` things that live for `seconds` and are then born again, and with
/// random numbers that stay the same for one life. So spray is a function of time, and costs nothing out of sight.
pub fn each_life(count: u32, seconds: f32, time: f64, mut draw: impl FnMut(f32, &mut fastrand::Rng)) {
    for index in 0..count {
        // The golden ratio spreads any number of births evenly, and moves none when the number changes.
        let lives = time / f64::from(seconds) + f64::from(index) * 0.618_034;
        let seed = (u64::from(index) << 32 | lives as u64) ^ u64::from(seconds.to_bits()) << 20;
        draw(lives.fract() as f32, &mut fastrand::Rng::with_seed(seed));
    }
}
