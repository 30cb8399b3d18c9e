//! Models made in code, out of boxes, cylinders and balls.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use super::{MeshId, MeshInstance};
use crate::level::kinds::Finish;
use crate::level::shape::Form;
use crate::level::values::Color;

/// Each is a metre across, and its number is its [`MeshId`].
#[derive(Clone, Copy)]
pub enum Part {
    Box,
    Cylinder,
    Ball,
}

impl Part {
    /// The first meshes of every scene.
    pub const FORMS: [Form; 3] = [Form::Box, Form::Cylinder { sides: 24 }, Form::Sphere { sides: 32 }];
}

/// A soft billboard of light, in world space.
pub struct Glow {
    pub position: Vec3,
    pub width: f32,
    pub color: Color,
}

/// Adds parts to a frame, measured in metres from `transform`.
pub struct ModelBuilder<'a> {
    pub instances: &'a mut Vec<MeshInstance>,
    pub glows: &'a mut Vec<Glow>,
    pub transform: Affine3A,
}

impl ModelBuilder<'_> {
    /// A builder for the parts that hang from a joint.
    pub fn at(&mut self, position: Vec3, rotation: Quat) -> ModelBuilder<'_> {
        let transform = self.transform * Affine3A::from_rotation_translation(rotation, position);
        ModelBuilder { instances: self.instances, glows: self.glows, transform }
    }

    pub fn mesh(&mut self, mesh: MeshId, centre: Vec3, size: Vec3, color: Vec3, finish: Finish) {
        let local = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre);
        self.instances.push(MeshInstance::new(mesh, self.transform * local, color, finish));
    }

    pub fn part(&mut self, part: Part, centre: [f32; 3], size: [f32; 3], color: Color) {
        self.mesh(part as MeshId, centre.into(), size.into(), color.rgb(), Finish::Plain);
    }

    /// A part that keeps its colour in shade.
    pub fn unlit(&mut self, part: Part, centre: [f32; 3], size: [f32; 3], color: Color) {
        self.mesh(part as MeshId, centre.into(), size.into(), color.rgb(), Finish::Glow);
    }

    pub fn rod(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        let upright = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        let size = [width, from.distance(to).max(1e-3), width];
        self.at(from.midpoint(to), upright).part(Part::Cylinder, [0.0; 3], size, color);
    }

    /// A hoop round the Z axis.
    pub fn ring(&mut self, radius: f32, width: f32, color: Color) {
        const SEGMENTS: u32 = 12;
        let length = (2.0 * radius + width) * (TAU / SEGMENTS as f32 / 2.0).tan();
        for segment in 0..SEGMENTS {
            let turn = Quat::from_rotation_z(TAU * segment as f32 / SEGMENTS as f32);
            self.at(Vec3::ZERO, turn).part(Part::Box, [0.0, radius, 0.0], [length, width, width], color);
        }
    }

    pub fn glow(&mut self, centre: Vec3, width: f32, color: Color) {
        let (position, width) = (self.transform.transform_point3(centre), width * self.transform.x_axis.length());
        self.glows.push(Glow { position, width, color });
    }
}

/// The colours of the robot and of the game's own objects.
pub mod palette {
    use super::Color;

    pub const CREAM: Color = Color(0xfaf3e3);
    pub const CORAL: Color = Color(0xe2704f);
    pub const GOLD: Color = Color(0xffc23a);
    pub const SPARK: Color = Color(0xffe27a);
    pub const TEAL: Color = Color(0x35a39b);
    pub const SLATE: Color = Color(0x34405f);
    pub const NIGHT: Color = Color(0x1b1d38);
    pub const CYAN: Color = Color(0x7df4ff);
    pub const STONE: Color = Color(0xb9b4c6);
}
