//! Contacts with a [`ScaledMesh`], a triangle at a time. rapier's own would need a tree for each scale.

use std::collections::HashMap;

use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    TypedWorkspaceData, Unsupported, WorkspaceData,
};
use rapier3d::prelude::*;

use crate::sim::scaled_mesh::ScaledMesh;

/// What it does not answer goes to rapier's own dispatcher.
struct ModelContacts;

pub fn narrow_phase() -> NarrowPhase {
    NarrowPhase::with_query_dispatcher(ModelContacts.chain(DefaultQueryDispatcher))
}

impl WorkspaceData for ModelContacts {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for ModelContacts {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let (mesh, region, is_first) = match (ScaledMesh::of(first), ScaledMesh::of(second)) {
            (Some(mesh), None) if second.is_convex() => (mesh, second.compute_aabb(pos12), true),
            (None, Some(mesh)) if first.is_convex() => (mesh, first.compute_aabb(&pos12.inverse()), false),
            _ => return Err(Unsupported),
        };
        // Only by its having a workspace does rapier know that a pair's manifolds come and go.
        workspace.get_or_insert_with(|| ContactManifoldsWorkspace(Box::new(Self)));
        // A triangle keeps its manifold, from which the solver takes the last tick's impulses.
        let mut old: HashMap<u32, ContactManifold> =
            manifolds.drain(..).map(|it| (it.subshape1 | it.subshape2, it)).collect();
        for (index, triangle) in mesh.triangles_near(region.loosened(prediction)) {
            let mut manifold = old.remove(&index).unwrap_or_default();
            (manifold.subshape1, manifold.subshape2) = if is_first { (index, 0) } else { (0, index) };
            let [first, second]: [&dyn Shape; 2] = if is_first { [&triangle, second] } else { [first, &triangle] };
            DefaultQueryDispatcher.contact_manifold_convex_convex(
                pos12,
                first,
                second,
                None,
                None,
                prediction,
                &mut manifold,
            )?;
            manifolds.push(manifold);
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

impl QueryDispatcher for ModelContacts {
    /// This is how rapier keeps a fast body from passing through a model, which it holds still meanwhile.
    fn cast_shapes_nonlinear(
        &self,
        motion: &NonlinearRigidMotion,
        body: &dyn Shape,
        still: &NonlinearRigidMotion,
        model: &dyn Shape,
        start: f32,
        end: f32,
        stops_within: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let mesh = ScaledMesh::of(model).filter(|_| still.linvel == Vector::ZERO && still.angvel == Vector::ZERO);
        let [from, to] = [start, end].map(|time| {
            let ball = body.compute_bounding_sphere(&still.start.inv_mul(&motion.position_at_time(time)));
            Aabb::from_half_extents(ball.center(), Vector::splat(ball.radius()))
        });
        let hits = mesh.ok_or(Unsupported)?.triangles_near(from.merged(&to)).filter_map(|(_, triangle)| {
            DefaultQueryDispatcher
                .cast_shapes_nonlinear(motion, body, still, &triangle, start, end, stops_within)
                .ok()?
        });
        Ok(hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact)))
    }

    fn intersection_test(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> Result<ShapeIntersection, Unsupported> {
        Err(Unsupported)
    }

    fn distance(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        Err(Unsupported)
    }

    fn contact(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f32) -> Result<Option<Contact>, Unsupported> {
        Err(Unsupported)
    }

    fn closest_points(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f32) -> Result<ClosestPoints, Unsupported> {
        Err(Unsupported)
    }

    fn cast_shapes(
        &self,
        _: &Pose,
        _: Vector,
        _: &dyn Shape,
        _: &dyn Shape,
        _: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        Err(Unsupported)
    }
}
