//! `[[dots]]`: a see-through floor that can unfold. `view/dots.rs` draws it.

use glam::{Vec3, vec3};

use crate::level::kinds;
use crate::level::values::Color;
use crate::sim::components::{CollisionShape, Solid};
use crate::sim::save::Stateless;
use crate::sim::spawn::Bundle;

/// Metres. The collider hangs this far below the surface.
const THICKNESS: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct DotPlane {
    /// Its y is 0.
    pub size: Vec3,
    pub color: Color,
    /// Metres from one dot to the next.
    pub spacing: f32,
    /// Opacity between the dots.
    pub fill: f32,
}

impl Stateless for DotPlane {}

impl DotPlane {
    /// The share of it that has unfolded from its +Z edge.
    pub fn shape(&self, unfolded: f32) -> CollisionShape {
        let offset = vec3(0.0, -THICKNESS, self.size.z * (1.0 - unfolded)) / 2.0;
        CollisionShape { offset, ..CollisionShape::cuboid(vec3(self.size.x, THICKNESS, self.size.z * unfolded)) }
    }
}

pub fn bundle(keys: &kinds::Dots, bundle: &mut Bundle<'_>) {
    let plane = DotPlane { size: bundle.object.size, color: keys.color, spacing: keys.spacing, fill: keys.fill };
    bundle.add(plane).add(plane.shape(1.0)).add(Solid);
    super::lens::add_depth_proxy(bundle);
}
