//! The tumbling pieces of something that has burst. They are for show: the robot, plates and triggers ignore them.

use glam::{UVec3, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Collider, ColliderHandle, Group, InteractionGroups, RigidBodyHandle};

use super::components::{Animation, CollisionShape, Dynamic, Model, Solid, Transform};
use super::{Sim, TICK_RATE};
use crate::level::kinds::Finish;
use crate::scene::MeshId;
use crate::scene::parts::palette::STONE;
use crate::scene::parts::{ModelBuilder, Part};

/// Metres: the size that pieces aim for, the largest, and how far from the blow they come from.
const PIECE_SIZE: f32 = 0.6;
const LARGEST_PIECE: f32 = 1.0;
const RANGE: f32 = 2.5;
const MAX_PIECES_A_SIDE: u32 = 4;
/// In the whole level. Past this, things burst with dust alone.
const MAX_PIECES: usize = 96;
/// In m/s: along the dash, and away from the blow.
const THROW_SPEED: f32 = 7.0;
const SCATTER_SPEED: f32 = 4.0;
/// Radians a second.
const TUMBLE_SPEED: f32 = 9.0;
/// A hundredth of a crate's, so that debris cannot move one.
const DENSITY: f32 = 0.01;
const LIFE_TICKS: u64 = 5 * TICK_RATE as u64 / 2;
const SHRINK_TICKS: f32 = TICK_RATE as f32 / 2.0;

const GROUP: Group = Group::GROUP_2;

pub struct Debris {
    size: Vec3,
    color: Vec3,
    last_tick: u64,
}

pub fn is_debris(collider: &Collider) -> bool {
    collider.collision_groups().memberships == GROUP
}

/// Despawns an entity, and fills the part of its box that is near `blow` with pieces that fly off.
pub fn shatter(sim: &mut Sim, entity: Entity, blow: Vec3, direction: Vec3) {
    let Some(handle) = sim.component::<ColliderHandle>(entity) else { return };
    let collider = &sim.physics.colliders[handle];
    let (pose, bounds) = (*collider.position(), collider.shape().compute_local_aabb());
    let local = pose.inverse_transform_point(blow);
    let [low, high] = [local - RANGE, local + RANGE].map(|corner| corner.max(bounds.mins).min(bounds.maxs));
    let color = match sim.component(entity) {
        // A glTF model's colours are in its meshes.
        Some(Model::Meshes { color, .. }) if color != Vec3::ONE => color,
        _ => STONE.rgb(),
    };
    sim.despawn(entity);

    let counts = ((high - low) / PIECE_SIZE).round().as_uvec3().clamp(UVec3::ONE, UVec3::splat(MAX_PIECES_A_SIDE));
    let cell = (high - low) / counts.as_vec3();
    let room = MAX_PIECES.saturating_sub(sim.world.query_mut::<&Debris>().into_iter().len());
    let mut random = fastrand::Rng::with_seed(sim.tick);
    for index in (0..counts.element_product()).take(room) {
        let mut jitter = || Vec3::from_array([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let step = UVec3::new(index, index / counts.x, index / (counts.x * counts.y)) % counts;
        let place = pose.prepend_translation(low + cell * (step.as_vec3() + 0.5));
        let size = (cell * (0.75 + 0.2 * jitter())).clamp(Vec3::splat(0.05), Vec3::splat(LARGEST_PIECE));
        let away = (place.translation - blow).normalize_or_zero() + Vec3::Y * 0.5 + jitter() * 0.4;
        let thrown = Dynamic { velocity: direction * THROW_SPEED + away * SCATTER_SPEED, restitution: 0.25 };
        let debris = Debris { size, color, last_tick: sim.tick + LIFE_TICKS + u64::from(index) };
        let piece = sim.spawn((
            Transform::new(place),
            CollisionShape::cuboid(size),
            Solid,
            thrown,
            Model::Animated(draw),
            debris,
        ));
        if let Ok((&collider, &body)) = sim.world.query_one_mut::<(&ColliderHandle, &RigidBodyHandle)>(piece) {
            sim.physics.colliders[collider].set_collision_groups(InteractionGroups::all().with_memberships(GROUP));
            sim.physics.colliders[collider].set_density(DENSITY);
            sim.physics.bodies[body].set_angvel(jitter() * TUMBLE_SPEED, true);
        }
    }
}

pub fn update(sim: &mut Sim) {
    let pieces = sim.world.query_mut::<(Entity, &Debris)>().into_iter();
    let expired: Vec<Entity> =
        pieces.filter(|(_, debris)| debris.last_tick <= sim.tick).map(|(piece, _)| piece).collect();
    expired.into_iter().for_each(|piece| sim.despawn(piece));
}

fn draw(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some(debris) = animation.entity.get::<&Debris>() else { return };
    let left = (debris.last_tick.saturating_sub(animation.sim.tick) as f32 / SHRINK_TICKS).min(1.0);
    model.mesh(Part::Box as MeshId, Vec3::ZERO, debris.size * left, debris.color, Finish::Plain);
}
