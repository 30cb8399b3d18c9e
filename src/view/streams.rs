//! How running water looks: a streaked box, with foam where it lands or crests.

use glam::{Affine3A, Vec3, vec3};

use super::extract::Shown;
use super::particles::swell;
use super::transparent::TransparentQueue;
use crate::scene::{Instance, Transparent};
use crate::sim::objects::water::Stream;

/// How fast a stream with no `flow` seems to fall, or to drift if it is flat, in m/s.
const APPARENT_FALL: f32 = 7.0;
const APPARENT_DRIFT: f32 = 0.7;
/// Metres beyond which a stream's foam is left out.
const FOAM_RANGE: f32 = 70.0;
const MAX_PUFFS: f32 = 28.0;

pub fn draw(&Stream { flow, size, color }: &Stream, shown: Shown, time: f32, queue: &mut TransparentQueue) {
    let velocity = match flow {
        Vec3::ZERO if size.y >= size.x.min(size.z) / 2.0 => Vec3::NEG_Y * APPARENT_FALL,
        Vec3::ZERO => APPARENT_DRIFT * if size.x > size.z { Vec3::X } else { Vec3::NEG_Z },
        flow => shown.pose.rotation.inverse() * flow.clamp_length_min(APPARENT_DRIFT),
    };
    let (volume, opacity) = (shown.affine() * Affine3A::from_scale(size), shown.opacity * shown.enabled);
    queue.add(Transparent::Water(Instance::new(volume, color.rgb().extend(opacity), velocity.extend(0.0))));
    if velocity.normalize().y.abs() > 0.7 {
        foam(volume, velocity.y.signum(), time, opacity, queue);
    }
}

/// Puffs round the foot of a fall (`end` -1) or the crown of a geyser (`end` 1). They are a function
/// of time, so a stream that is out of sight costs nothing.
fn foam(volume: Affine3A, end: f32, time: f32, opacity: f32, queue: &mut TransparentQueue) {
    if volume.transform_point3(Vec3::Y * end / 2.0).distance(queue.camera.position) > FOAM_RANGE {
        return;
    }
    let (width, depth) = (volume.x_axis.length(), volume.z_axis.length());
    let count = (3.0 * (width + depth)).clamp(8.0, MAX_PUFFS) as u32;
    let size = (0.55 + 0.05 * (width + depth)).min(1.3);
    for index in 0..count {
        let cycle = time * 1.5 + index as f32 * 0.618;
        let mut random = fastrand::Rng::with_seed(u64::from(index) << 32 | cycle as u64);
        let along = random.f32() - 0.5;
        let side = if random.bool() { 0.5 } else { -0.5 };
        let rim = if random.f32() * (width + depth) < width { vec3(along, 0.0, side) } else { vec3(side, 0.0, along) };
        let outward = volume.transform_vector3(rim).normalize_or_zero() + Vec3::Y * (0.4 + random.f32());
        let position = volume.transform_point3(rim.with_y(end / 2.0)) + outward * cycle.fract() * size * 0.6;
        queue.disc(
            position,
            size * (0.5 + 0.5 * random.f32()) * swell(cycle.fract()),
            vec3(0.96, 1.0, 1.0).extend(0.92 * opacity),
        );
    }
}
