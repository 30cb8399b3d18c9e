//! The bridge to rapier: a collider for each [`CollisionShape`], the step, and poses copied back.

mod contact_rules;
mod model_contacts;

use glam::Vec3;
use hecs::{Entity, EntityBuilder};
use rapier3d::prelude::*;

use self::contact_rules::ContactRules;
use super::components::{Brittle, CollisionShape, Dynamic, Fade, Solid, Transform};
use super::debris::is_debris;
use super::enabled::Enabled;
use super::mover::Mover;
use super::objects::crates::{self, Crate};
use super::trigger::Trigger;
use super::{DT, Sim};

/// Twice the Earth's, in m/s², or crates would seem to float beside the robot's brisk jump.
pub const GRAVITY: Vec3 = Vec3::new(0.0, -20.0, 0.0);

pub fn new_world() -> PhysicsWorld {
    let integration_parameters = IntegrationParameters {
        // With rapier's defaults, crates spiral off turntables and creep across movers far from the origin.
        contact_recycling: false,
        friction_in_bias_pass: true,
        ..IntegrationParameters::default()
    };
    let narrow_phase = model_contacts::narrow_phase();
    PhysicsWorld { gravity: GRAVITY, integration_parameters, narrow_phase, ..PhysicsWorld::new() }
}

/// The entity that owns a collider. The robot's has none.
pub fn entity_of(collider: &Collider) -> Entity {
    Entity::from_bits(collider.user_data as u64).unwrap_or(Entity::DANGLING)
}

/// Queries all that blocks the robot.
pub fn solids(physics: &PhysicsWorld) -> QueryPipeline<'_> {
    let can_block = &|_: ColliderHandle, collider: &Collider| collider.user_data != 0 && !is_debris(collider);
    physics.query_pipeline_with_filter(QueryFilter::new().exclude_sensors().predicate(can_block))
}

/// Gives an entity that has a shape its `ColliderHandle` and, if it can move or vanish, its `RigidBodyHandle`.
pub(super) fn insert(physics: &mut PhysicsWorld, entity: Entity, components: &mut EntityBuilder) {
    let Some(CollisionShape { shape, offset }) = components.get::<&CollisionShape>().cloned() else { return };
    let pose = components.get::<&Transform>().map_or(Pose::IDENTITY, |transform| transform.current);
    let mut collider = ColliderBuilder::new(shape).user_data(entity.to_bits().get().into()).translation(offset);
    if !components.has::<Solid>() {
        // Sensors are only ever queried, so rapier need not track what overlaps them.
        collider = collider.sensor(true).collision_groups(InteractionGroups::none());
    }
    // Nothing in play looks for the collider of moving ornament, so it need not keep up.
    let is_queried = components.has::<Solid>()
        || components.has::<Trigger>()
        || components.has::<Brittle>()
        || components.has::<Fade>();
    let body = if let Some(dynamic) = components.get::<&Dynamic>() {
        collider = collider.active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        if dynamic.restitution > 0.0 {
            collider = collider.restitution(dynamic.restitution).restitution_combine_rule(CoefficientCombineRule::Max);
        }
        RigidBodyBuilder::dynamic().linvel(dynamic.velocity)
    } else if components.has::<Mover>() && is_queried {
        RigidBodyBuilder::kinematic_position_based()
    } else if components.has::<Mover>() || components.has::<Enabled>() {
        RigidBodyBuilder::fixed()
    } else {
        // A collider with no body costs nothing in a step.
        components.add(physics.insert_collider(collider.position(pose.prepend_translation(offset)), None));
        return;
    };
    components.add_bundle(physics.insert(body.pose(pose), collider));
}

pub(super) fn remove(sim: &mut Sim, entity: Entity) {
    if let Some(body) = sim.component::<RigidBodyHandle>(entity) {
        sim.physics.remove_body(body);
    } else if let Some(collider) = sim.component::<ColliderHandle>(entity) {
        sim.physics.remove_collider(collider);
    }
}

pub fn step(sim: &mut Sim) {
    sim.physics.step_with_events(&ContactRules, &());
}

/// Queries miss new colliders until a step has run. `detect_collisions` would leave crates frozen.
pub fn settle(sim: &mut Sim) {
    sim.physics.integration_parameters.dt = 0.0;
    sim.physics.step();
    sim.physics.integration_parameters.dt = DT;
}

/// Copies the poses of dynamic bodies from rapier. Of those that fall out of the level, a crate goes home, so that
/// no puzzle is lost with it, and anything else is despawned.
pub fn read_back(sim: &mut Sim) {
    for transform in sim.world.query_mut::<&mut Transform>().with::<&Dynamic>() {
        transform.previous = transform.current;
    }
    let mut fallen: Vec<Entity> = Vec::new();
    let mut transforms = sim.world.view_mut::<&mut Transform>();
    // Most bodies are asleep most of the time, and are skipped.
    for (_, body) in sim.physics.active_bodies().filter(|(_, body)| body.is_dynamic()) {
        let entity = entity_of(&sim.physics.colliders[body.colliders()[0]]);
        let Some(transform) = transforms.get_mut(entity) else { continue };
        transform.current = *body.position();
        fallen.extend((body.translation().y < sim.kill_plane).then_some(entity));
    }
    drop(transforms);
    for entity in fallen {
        if sim.has::<Crate>(entity) { crates::send_home(sim, entity) } else { sim.despawn(entity) }
    }
}

/// Moves a dynamic entity at once, with nothing drawn in between.
pub fn teleport(sim: &mut Sim, entity: Entity, pose: Pose, velocity: RigidBodyVelocity<f32>) {
    if let Ok((transform, &body)) = sim.world.query_one_mut::<(&mut Transform, &RigidBodyHandle)>(entity) {
        *transform = Transform::new(pose);
        sim.physics.bodies[body].set_position(pose, true);
        sim.physics.bodies[body].set_vels(velocity, true);
    }
}

/// Calls `found` with each dynamic collider that overlaps a sensor.
pub fn dynamic_overlaps(physics: &PhysicsWorld, sensor: ColliderHandle, mut found: impl FnMut(ColliderHandle)) {
    let sensor = &physics.colliders[sensor];
    if sensor.is_enabled() {
        let bodies = physics.query_pipeline_with_filter(QueryFilter::only_dynamic());
        bodies
            .intersect_shape(*sensor.position(), sensor.shape())
            .filter(|(_, collider)| !is_debris(collider))
            .for_each(|(handle, _)| found(handle));
    }
}

pub fn body_of(physics: &mut PhysicsWorld, collider: ColliderHandle) -> Option<&mut RigidBody> {
    physics.bodies.get_mut(physics.colliders.get(collider)?.parent()?)
}
