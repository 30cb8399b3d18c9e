//! The meshes that a level needs, and a pen for building things out of them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use crate::level::Level;
use crate::level::kinds::{Finish, Kind};
use crate::level::mesh::Mesh;
use crate::level::shape::Form;
use crate::level::values::Color;
use crate::scene::{MeshId, MeshInstance};

/// The forms that the robot and the game's own objects are built from, in the order of [`Part`].
const PART_FORMS: [Form; 3] = [Form::Box, Form::Cylinder { sides: 24 }, Form::Sphere { sides: 32 }];

#[derive(Clone, Copy)]
pub enum Part {
    Box,
    Cylinder,
    Ball,
}

#[derive(Default)]
pub struct Catalog {
    pub meshes: Vec<Arc<Mesh>>,
    forms: HashMap<Form, MeshId>,
    models: HashMap<String, std::ops::Range<MeshId>>,
}

impl Catalog {
    pub fn new(level: &Level) -> Self {
        let mut catalog = Self::default();
        let blocks = level.objects.iter().filter_map(|object| match &object.kind {
            Kind::Block(block) => Some(Form::new(block.shape, object.size)),
            _ => None,
        });
        for form in PART_FORMS.into_iter().chain(blocks) {
            catalog.forms.entry(form).or_insert_with(|| {
                catalog.meshes.push(Arc::new(form.mesh()));
                catalog.meshes.len() as MeshId - 1
            });
        }
        for (file, model) in &level.assets.models {
            let first = catalog.meshes.len() as MeshId;
            catalog.meshes.extend(model.meshes.iter().cloned());
            catalog.models.insert(file.clone(), first..catalog.meshes.len() as MeshId);
        }
        catalog
    }

    pub fn form(&self, form: Form) -> MeshId {
        self.forms[&form]
    }

    pub fn model(&self, file: &str) -> impl Iterator<Item = MeshId> {
        self.models[file].clone()
    }
}

/// Adds parts to a list, measured in some frame of reference.
pub struct Pen<'a> {
    pub props: &'a mut Vec<MeshInstance>,
    pub frame: Affine3A,
}

impl Pen<'_> {
    /// A pen for parts that hang from a joint.
    pub fn at(&mut self, position: Vec3, rotation: Quat) -> Pen<'_> {
        Pen { props: self.props, frame: self.frame * Affine3A::from_rotation_translation(rotation, position) }
    }

    pub fn mesh(&mut self, mesh: MeshId, centre: Vec3, size: Vec3, color: Vec3, finish: Finish) {
        let placement = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre);
        self.props.push(MeshInstance::new(mesh, self.frame * placement, color, finish));
    }

    pub fn part(&mut self, part: Part, centre: [f32; 3], size: [f32; 3], color: Color) {
        self.mesh(part as MeshId, centre.into(), size.into(), color.rgb(), Finish::Plain);
    }

    pub fn light(&mut self, part: Part, centre: [f32; 3], size: [f32; 3], color: Color) {
        self.mesh(part as MeshId, centre.into(), size.into(), color.rgb(), Finish::Glow);
    }

    pub fn rod(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        let upright = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        self.at(from.midpoint(to), upright).part(
            Part::Cylinder,
            [0.0; 3],
            [width, from.distance(to).max(1e-3), width],
            color,
        );
    }
}

/// The colours of the robot and of the game's own objects.
pub mod paint {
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
