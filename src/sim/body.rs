//! Every object's pose and collider.

use std::collections::HashMap;

use glam::{Vec3, vec3};
use hecs::{Entity, EntityBuilder};
use rapier3d::prelude::*;

use crate::level::kinds::SwitchKind;
use crate::level::model::ModelData;
use crate::level::shape::Form;
use crate::level::{Kind, Level, Object};

/// Metres. A dot plane's collider hangs this far below its surface.
const PLANE_THICKNESS: f32 = 0.1;
const LENS_THICKNESS: f32 = 0.05;
const PICKUP_RADIUS: f32 = 0.55;
/// Full extents of the kinds that stand on the floor.
const CHECKPOINT_SIZE: Vec3 = vec3(2.6, 3.0, 2.6);
const GOAL_SIZE: Vec3 = vec3(2.0, 3.0, 2.0);
const PLATE_SIZE: Vec3 = vec3(1.3, 0.15, 1.3);
const VALVE_SIZE: Vec3 = vec3(1.1, 1.6, 1.1);
const SIGN_SIZE: Vec3 = vec3(0.8, 1.4, 0.2);

/// The pose at the last two ticks, for riders and for display between ticks.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub previous: Pose,
    pub current: Pose,
}

impl Placed {
    pub fn at(pose: Pose) -> Self {
        Self { previous: pose, current: pose }
    }

    pub fn move_to(&mut self, pose: Pose) {
        *self = Self { previous: self.current, current: pose };
    }

    pub fn between(&self, share: f32) -> Pose {
        self.previous.lerp(&self.current, share)
    }
}

pub fn rest_pose(object: &Object) -> Pose {
    Pose::from_parts(object.position, object.rotation)
}

pub fn entity_of(collider: &Collider) -> Entity {
    Entity::from_bits(collider.user_data as u64).unwrap_or(Entity::DANGLING)
}

/// Level objects that block the robot.
pub fn solids(physics: &PhysicsWorld) -> QueryPipeline<'_> {
    let is_object = &|_: ColliderHandle, collider: &Collider| collider.user_data != 0;
    physics.query_pipeline_with_filter(QueryFilter::new().exclude_sensors().predicate(is_object))
}

pub fn is_solid(object: &Object) -> bool {
    match &object.kind {
        Kind::Block(block) => block.solid,
        Kind::Model(model) => model.solid,
        kind => matches!(kind, Kind::Crate(_) | Kind::Dots(_)),
    }
}

/// Adds a `Placed`, a `ColliderHandle` and, for what can change, a `RigidBodyHandle`.
pub fn spawn(
    parts: &mut EntityBuilder,
    entity: Entity,
    object: &Object,
    (shape, centre): (SharedShape, Vec3),
    physics: &mut PhysicsWorld,
) {
    let pose = rest_pose(object);
    let mut collider = ColliderBuilder::new(shape).user_data(entity.to_bits().get().into()).translation(centre);
    if !is_solid(object) {
        // Sensors are only ever queried, so rapier need not track what overlaps them.
        collider = collider.sensor(true).collision_groups(InteractionGroups::none());
    }
    let body = match object.kind {
        Kind::Crate(_) => {
            collider = collider.active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
            RigidBodyBuilder::dynamic()
        }
        // Moving ornament touches nothing, so its collider need keep up only when the world is settled.
        Kind::Block(_) | Kind::Model(_) | Kind::Lens(_) if object.can_move() && !is_solid(object) && !object.fade => {
            RigidBodyBuilder::fixed()
        }
        _ if object.can_move() => RigidBodyBuilder::kinematic_position_based(),
        _ if !object.conditions.is_empty() => RigidBodyBuilder::fixed(),
        _ => {
            // A collider with no body costs nothing in a step.
            let handle = physics.insert_collider(collider.position(pose.prepend_translation(centre)), None);
            parts.add(Placed::at(pose)).add(handle);
            return;
        }
    };
    let (body, collider) = physics.insert(body.pose(pose), collider);
    parts.add(Placed::at(pose)).add(collider).add(body);
}

/// Builds collision shapes, and shares the costly ones between objects that are alike.
#[derive(Default)]
pub struct Shapes {
    blocks: HashMap<(Form, [u32; 3]), SharedShape>,
    models: HashMap<(String, [u32; 3]), SharedShape>,
}

impl Shapes {
    /// The object's shape, and where in the object its centre lies.
    pub fn of(&mut self, object: &Object, level: &Level) -> (SharedShape, Vec3) {
        let size = object.size;
        let key = size.to_array().map(f32::to_bits);
        let standing = |size: Vec3| (cuboid(size), Vec3::Y * size.y / 2.0);
        let shape = match &object.kind {
            Kind::Block(block) => match Form::new(block.shape, size) {
                Form::Box => cuboid(size),
                form => self.blocks.entry((form, key)).or_insert_with(|| block_shape(form, size)).clone(),
            },
            Kind::Model(model) => {
                let build = || model_shape(&level.assets.models[&model.file], size);
                self.models.entry((model.file.clone(), key)).or_insert_with(build).clone()
            }
            Kind::Crate(_) | Kind::Water(_) => cuboid(size),
            Kind::Lens(_) => cuboid(size.with_z(LENS_THICKNESS)),
            Kind::Pickup(_) => SharedShape::ball(PICKUP_RADIUS),
            Kind::Dots(_) => return plane_shape(size, 1.0),
            Kind::Checkpoint(_) => return standing(CHECKPOINT_SIZE),
            Kind::Goal(_) => return standing(GOAL_SIZE),
            Kind::Switch(switch) if switch.kind == SwitchKind::Plate => return standing(PLATE_SIZE),
            Kind::Switch(_) => return standing(VALVE_SIZE),
            Kind::Sign(_) => return standing(SIGN_SIZE),
        };
        (shape, Vec3::ZERO)
    }
}

fn cuboid(size: Vec3) -> SharedShape {
    SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)
}

/// The share of a dot plane that has unfolded from its +Z edge.
pub fn plane_shape(size: Vec3, unfolded: f32) -> (SharedShape, Vec3) {
    let centre = vec3(0.0, -PLANE_THICKNESS, size.z * (1.0 - unfolded)) / 2.0;
    (cuboid(vec3(size.x, PLANE_THICKNESS, size.z * unfolded)), centre)
}

fn block_shape(form: Form, size: Vec3) -> SharedShape {
    let scaled = |corners: Vec<Vec3>| -> Vec<Vec3> { corners.into_iter().map(|corner| corner * size).collect() };
    // A hull fails only when it is all but flat, and then a box is as good.
    let hull = |corners: &[Vec3]| SharedShape::convex_hull(corners).map(|hull| (Pose::IDENTITY, hull));
    let boxed = |corners: &[Vec3]| {
        let bounds = Aabb::from_points_ref(corners);
        (Pose::from_translation(bounds.center()), cuboid(bounds.extents()))
    };
    match form {
        Form::Cylinder { .. } if size.x == size.z => SharedShape::cylinder(size.y / 2.0, size.x / 2.0),
        Form::Sphere { .. } if size == Vec3::splat(size.x) => SharedShape::ball(size.x / 2.0),
        _ => {
            let pieces = form.convex_pieces().into_iter().map(scaled);
            let piece = |corners: Vec<Vec3>| match form {
                Form::Stairs { .. } => boxed(&corners),
                _ => hull(&corners).unwrap_or_else(|| boxed(&corners)),
            };
            SharedShape::compound(pieces.map(piece).collect())
        }
    }
}

fn model_shape(model: &ModelData, scale: Vec3) -> SharedShape {
    let mut points: Vec<Vec3> = Vec::new();
    let mut triangles: Vec<[u32; 3]> = Vec::new();
    for mesh in &model.meshes {
        let first = points.len() as u32;
        points.extend(mesh.vertices.iter().map(|vertex| vertex.position * scale));
        triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }
    SharedShape::trimesh(points, triangles).expect("the loader refuses a model with no triangles")
}
