//! The components that many kinds of entity share. A kind's own are in its file under `objects`.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use hecs::EntityRef;
use rapier3d::prelude::{Pose, SharedShape};

use super::Sim;
use super::save::Stateless;
use crate::level::kinds::Finish;
use crate::scene::MeshId;
use crate::scene::parts::ModelBuilder;

/// The pose at the last two ticks, for riders and for interpolation between ticks.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub previous: Pose,
    pub current: Pose,
}

impl Transform {
    pub fn new(pose: Pose) -> Self {
        Self { previous: pose, current: pose }
    }

    pub fn at(position: Vec3) -> Self {
        Self::new(Pose::from_translation(position))
    }

    pub fn position(&self) -> Vec3 {
        self.current.translation
    }

    pub fn move_to(&mut self, pose: Pose) {
        *self = Self { previous: self.current, current: pose };
    }

    /// `alpha` runs from 0 at the previous tick to 1 at the current one.
    pub fn interpolated(&self, alpha: f32) -> Pose {
        self.previous.lerp(&self.current, alpha)
    }
}

/// Events carry it, and [`Sim::find`] looks it up.
#[derive(Clone)]
pub struct Name(pub Arc<str>);

/// Which of the level's objects an entity was spawned from. Tools use it to point into the file.
#[derive(Clone, Copy)]
pub struct LevelIndex(pub usize);

/// Enlarges the [`Model`] of a ready-made kind, such as a lamp. Other kinds have it in their size.
#[derive(Clone, Copy)]
pub struct Scale(pub f32);

/// What an entity looks like.
#[derive(Clone)]
pub enum Model {
    /// Meshes from [`Sim::assets`].
    Meshes { meshes: Range<MeshId>, scale: Vec3, color: Vec3, finish: Finish },
    /// Built from boxes, cylinders and balls.
    Parts(fn(&mut ModelBuilder<'_>)),
    /// Built anew for each frame.
    Animated(fn(&Animation<'_>, &mut ModelBuilder<'_>)),
}

/// Those of a model's meshes that can be seen through, which the view sorts anew for each frame.
pub struct BlendedMeshes {
    pub meshes: Vec<MeshId>,
    pub scale: Vec3,
}

/// What an animated model may read.
pub struct Animation<'a> {
    pub sim: &'a Sim,
    pub entity: EntityRef<'a>,
    /// Seconds.
    pub time: f32,
    /// Seconds since the entity's last event.
    pub since_event: f32,
}

/// The shape of an entity's collider. Without [`Solid`] the collider is a sensor.
#[derive(Clone)]
pub struct CollisionShape {
    pub shape: SharedShape,
    /// Of the shape's centre from the entity's position.
    pub offset: Vec3,
}

impl CollisionShape {
    pub fn new(shape: SharedShape) -> Self {
        Self { shape, offset: Vec3::ZERO }
    }

    pub fn ball(radius: f32) -> Self {
        Self::new(SharedShape::ball(radius))
    }

    /// `size` is the full extents.
    pub fn cuboid(size: Vec3) -> Self {
        Self::new(SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0))
    }

    /// The same shape, enlarged about the entity's position.
    pub fn scaled(&self, factor: f32) -> Self {
        // Only a round shape that is scaled unevenly needs to be subdivided.
        let scaled = self.shape.scale_dyn(Vec3::splat(factor), 0);
        Self {
            shape: scaled.map_or(self.shape.clone(), |shape| SharedShape(shape.into())),
            offset: self.offset * factor,
        }
    }

    /// The same shape with its underside at the entity's position.
    pub fn standing(self) -> Self {
        Self { offset: Vec3::Y * self.shape.compute_local_aabb().half_extents().y, ..self }
    }
}

/// Blocks the robot and dynamic bodies.
pub struct Solid;

/// rapier moves it. The robot can push it and stand on it, streams carry it, and it presses plates.
#[derive(Clone, Copy, Default)]
pub struct Dynamic {
    /// At its spawn, in m/s.
    pub velocity: Vec3,
    /// From 0 for no bounce to 1.
    pub restitution: f32,
}

/// The camera moves to keep this solid out of the way.
pub struct BlocksCamera;

/// Turns see-through when it is between the camera and the robot.
pub struct Fade;

/// Fades whenever any entity with the same number does.
#[derive(Clone, Copy)]
pub struct FadeGroup(pub u32);

/// Seen only through a lens.
pub struct Hidden;

/// A jet bursts it.
pub struct Brittle;

/// The player is meant to get here, and `check --reach` shows that they can.
pub struct Objective;

/// It never moves or changes its look, so the view bakes it and the GPU gets it once. Only loading a level adds
/// this, since the baking is done then.
pub struct Static(pub(super) ());

// A transform does change, but whichever component moves the entity saves it.
impl Stateless for Transform {}
impl Stateless for Name {}
impl Stateless for LevelIndex {}
impl Stateless for Scale {}
impl Stateless for Model {}
impl Stateless for BlendedMeshes {}
impl Stateless for CollisionShape {}
impl Stateless for Solid {}
impl Stateless for Dynamic {}
impl Stateless for BlocksCamera {}
impl Stateless for Fade {}
impl Stateless for FadeGroup {}
impl Stateless for Hidden {}
impl Stateless for Brittle {}
impl Stateless for Objective {}
impl Stateless for Static {}
