//! Whether anything may be hiding the robot. If so `render/silhouette.rs` finds the pixels, so this may err on the
//! side of yes.

use std::collections::HashMap;

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{Aabb, Capsule, Collider, ColliderHandle, Pose, QueryFilter, Ray, RayCast};

use crate::scene::MeshInstance;
use crate::sim::Sim;
use crate::sim::components::{Hidden, Static};
use crate::sim::physics::entity_of;

/// Heights above the feet and radii, in metres, of balls that hold the robot between them and clear the floor.
const BALLS: [(f32, f32); 3] = [(0.3, 0.28), (0.85, 0.55), (1.6, 0.5)];

/// `moving` is all that is drawn opaque and not baked. Its colliders need not match its looks.
pub fn may_be_hidden(sim: &Sim, eye: Vec3, feet: Vec3, faded: &HashMap<Entity, f32>, moving: &[MeshInstance]) -> bool {
    let is_opaque = |_: ColliderHandle, collider: &Collider| {
        let entity = entity_of(collider);
        sim.has::<Static>(entity) && !sim.has::<Hidden>(entity) && !faded.contains_key(&entity)
    };
    let baked = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_opaque));
    let sights = BALLS.map(|(height, radius)| Capsule::new(feet + Vec3::Y * height, eye, radius));
    let crosses = |&MeshInstance { mesh, instance }: &MeshInstance| {
        let ((low, high), transform) = (sim.assets.bounds[mesh as usize], instance.transform());
        let half = transform.matrix3.abs() * (high - low) / 2.0;
        let bounds = Aabb::from_half_extents(transform.transform_point3(low.midpoint(high)), half);
        sights.iter().any(|Capsule { segment, radius }| {
            let ray = Ray::new(segment.a, segment.scaled_direction());
            bounds.add_half_extents(Vec3::splat(*radius)).intersects_local_ray(&ray, 1.0)
        })
    };
    sights.iter().any(|sight| baked.intersect_shape(Pose::IDENTITY, sight).next().is_some())
        || moving.iter().any(crosses)
}
