//! `[[crate]]`: a dynamic box that the robot pushes, and that comes home if it is lost.

use glam::{Quat, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Pose, RigidBodyHandle, RigidBodyVelocity};
use serde::{Deserialize, Serialize};

use crate::level::kinds::{self, Finish, Shape};
use crate::level::values::MAX_COORDINATE;
use crate::sim::components::{CollisionShape, Dynamic};
use crate::sim::save::Saved;
use crate::sim::spawn::Bundle;
use crate::sim::{Sim, physics};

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

fn is_near(a: Pose, b: Pose) -> bool {
    /// Metres, and radians.
    const TOLERANCE: f32 = 0.01;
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
        Some(State {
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
