//! `[[crate]]`: a dynamic box that the robot pushes, and that comes home if it is lost or the player asks.

use std::collections::HashSet;

use glam::{Quat, Vec3};
use hecs::Entity;
use rapier3d::prelude::{ColliderHandle, Pose, QueryFilter, Ray, RigidBodyHandle, RigidBodyVelocity};
use serde::{Deserialize, Serialize};

use super::switch::Switch;
use crate::level::kinds::{self, Finish, Shape, SwitchKind};
use crate::level::values::MAX_COORDINATE;
use crate::sim::components::{CollisionShape, Dynamic, Solid, Transform};
use crate::sim::mover::Mover;
use crate::sim::save::Saved;
use crate::sim::spawn::Bundle;
use crate::sim::{Sim, physics};

/// Metres, and radians, within which two poses are the same.
const TOLERANCE: f32 = 0.01;
/// Metres of air under a crate within which the level has put it on a mover.
const CARGO_GAP: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Crate {
    /// Where the level puts it.
    pub home: Pose,
}

pub fn bundle(keys: &kinds::Crate, bundle: &mut Bundle<'_>) {
    let (size, home) = (bundle.object.size, bundle.pose());
    let model = bundle.assets.primitive(Shape::Box, size, keys.color, Finish::Stripes);
    bundle.add_saved(Crate { home }).add(Dynamic::default()).add(CollisionShape::cuboid(size)).add(model).add_wall();
}

/// Sends home every crate that holds no plate down, so that none can be stuck for good.
pub fn put_back(sim: &mut Sim) {
    let mut holding = HashSet::new();
    for (switch, &sensor) in &mut sim.world.query::<(&Switch, &ColliderHandle)>() {
        if switch.kind == SwitchKind::Plate {
            physics::dynamic_overlaps(&sim.physics, sensor, |collider| _ = holding.insert(collider));
        }
    }
    send_strays_home(sim, |_, collider| !holding.contains(&collider));
}

/// A restored crate may be where the level now has a wall.
pub fn free_buried(sim: &mut Sim) {
    send_strays_home(sim, |sim, collider| {
        let walls = QueryFilter::exclude_dynamic().exclude_sensors();
        let centre = sim.physics.colliders[collider].translation();
        sim.physics.query_pipeline_with_filter(walls).intersect_point(centre).next().is_some()
    });
}

fn send_strays_home(sim: &mut Sim, must_go: impl Fn(&Sim, ColliderHandle) -> bool) {
    let mut crates = sim.world.query::<(Entity, &Crate, &Transform, &ColliderHandle)>();
    let strays =
        crates.iter().filter(|&(_, stray, at, &collider)| !is_near(at.current, stray.home) && must_go(sim, collider));
    let strays: Vec<Entity> = strays.map(|(entity, ..)| entity).collect();
    drop(crates);
    strays.into_iter().for_each(|entity| send_home(sim, entity));
}

/// A crate that the level puts on a mover has its home on that, wherever it has got to.
pub fn send_home(sim: &mut Sim, entity: Entity) {
    let Some((Crate { home }, CollisionShape { shape, .. })) = sim.component(entity).zip(sim.component(entity)) else {
        return;
    };
    let down = Ray::new(home.translation, Vec3::NEG_Y);
    let reach = shape.compute_aabb(&home).half_extents().y + CARGO_GAP;
    let mut movers = sim.world.query::<(&Mover, &CollisionShape, &Transform)>().with::<&Solid>();
    let carried = movers.iter().find_map(|(mover, solid, now)| {
        let is_under = solid.shape.intersects_ray(&mover.rest.prepend_translation(solid.offset), &down, reach);
        is_under.then(|| now.current * mover.rest.inverse() * home)
    });
    drop(movers);
    physics::teleport(sim, entity, carried.unwrap_or(home), RigidBodyVelocity::zero());
}

fn is_near(a: Pose, b: Pose) -> bool {
    a.translation.distance(b.translation) < TOLERANCE && a.rotation.angle_between(b.rotation) < TOLERANCE
}

#[derive(Serialize, Deserialize)]
pub struct State {
    pose: (Vec3, Quat),
    /// Linear and angular.
    #[serde(default)]
    velocity: (Vec3, Vec3),
    /// If the level has since moved the crate, it starts anew from there.
    home: Option<(Vec3, Quat)>,
}

impl Saved for Crate {
    const KEY: &str = "crates";
    type State = State;

    fn capture(&self, sim: &Sim, entity: Entity) -> Option<State> {
        let body = &sim.physics.bodies[sim.component::<RigidBodyHandle>(entity)?];
        (!is_near(*body.position(), self.home)).then(|| State {
            pose: (body.translation(), *body.rotation()),
            velocity: (body.linvel(), body.angvel()),
            home: Some((self.home.translation, self.home.rotation)),
        })
    }

    fn restore(sim: &mut Sim, entity: Entity, State { pose, velocity, home }: State) {
        let ((position, rotation), (linvel, angvel)) = (pose, velocity);
        let is_sane = |vector: Vec3| vector.length() < 4.0 * MAX_COORDINATE;
        let is_home = |now: Self| home.is_none_or(|home| is_near(Pose::from_parts(home.0, home.1), now.home));
        if [position, linvel, angvel].into_iter().all(is_sane)
            && rotation.is_normalized()
            && sim.component(entity).is_some_and(is_home)
        {
            physics::teleport(sim, entity, Pose::from_parts(position, rotation), RigidBodyVelocity { linvel, angvel });
        }
    }
}
