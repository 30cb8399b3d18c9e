//! Dot floor planes: the instance that `render/dots.rs` draws for each.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};

use super::extract::Shown;
use super::transparent::TransparentQueue;
use crate::level::values::Color;
use crate::scene::{Instance, Transparent};
use crate::sim::objects::dots::DotPlane;

/// The red of a hazard's stripes in `opaque.wgsl`.
const HAZARD: Color = Color(0xff3d1f);

pub fn draw(&DotPlane { size, color, spacing, fill }: &DotPlane, shown: Shown, queue: &mut TransparentQueue) {
    // The plane's centre moves as it unfolds; the pattern's origin must not.
    let shift = size.z * (1.0 - shown.enabled) / 2.0;
    let scale = vec3(size.x, size.z * shown.enabled, 1.0);
    let plane = Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_x(-FRAC_PI_2), Vec3::Z * shift);
    let color = if shown.is_hazard { HAZARD } else { color };
    let params = Vec4::new(spacing, fill, shift, 0.0);
    queue.add(Transparent::Dots(Instance::new(shown.affine() * plane, color.rgb().extend(shown.opacity), params)));
}
