//! A collision shape of triangles that all its copies share, whatever their scale.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingSphere;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{PointQuery, RayCast, RayCullingMode};
use rapier3d::parry::shape::CompositeShape;
use rapier3d::prelude::*;

use crate::level::mesh::Mesh;

#[derive(Clone)]
pub struct ScaledMesh {
    unscaled: Arc<TriMesh>,
    scale: Vec3,
    /// A tree at the true scale, for the queries of rapier's that need one. The game makes none of those.
    scaled: OnceLock<TriMesh>,
}

/// None if there is not one triangle among them.
pub fn merge<'a>(meshes: impl IntoIterator<Item = &'a Mesh>) -> Option<TriMesh> {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for mesh in meshes {
        let first = points.len() as u32;
        points.extend(mesh.vertices.iter().map(|vertex| vertex.position));
        triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }
    TriMesh::new(points, triangles).ok()
}

impl ScaledMesh {
    pub fn new(unscaled: Arc<TriMesh>, scale: Vec3) -> Self {
        Self { unscaled, scale, scaled: OnceLock::new() }
    }

    /// `shape`, if it is one.
    pub fn of(shape: &dyn Shape) -> Option<&Self> {
        shape.as_shape()
    }

    pub fn triangle_count(&self) -> usize {
        self.unscaled.num_triangles()
    }

    /// Those that may reach into `region`, in its own frame.
    pub fn triangles_within(&self, region: Aabb, mut found: impl FnMut(Triangle)) {
        self.triangles_near(region).for_each(|(_, triangle)| found(triangle));
    }

    /// The same, each with its index.
    pub fn triangles_near(&self, region: Aabb) -> impl Iterator<Item = (u32, Triangle)> {
        let region = region.scaled(self.scale.recip());
        let indices = self.unscaled.bvh().leaves(move |node| node.aabb().intersects(&region));
        indices.map(|index| (index, self.unscaled.triangle(index).scaled(self.scale)))
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.unscaled.triangles().map(|triangle| triangle.scaled(self.scale))
    }

    /// How far along a ray, given in its own frame, the first triangle is that is not `ignored`.
    pub fn cast_culled(&self, ray: &Ray, range: f32, ignored: RayCullingMode) -> Option<f32> {
        self.unscaled.cast_local_ray_with_culling(&self.unscale(ray), range, ignored).map(|hit| hit.time_of_impact)
    }

    fn unscale(&self, ray: &Ray) -> Ray {
        Ray::new(ray.origin / self.scale, ray.dir / self.scale)
    }

    fn scaled(&self) -> &TriMesh {
        if self.scale == Vec3::ONE {
            return &self.unscaled;
        }
        self.scaled.get_or_init(|| TriMesh::clone(&self.unscaled).scaled(self.scale))
    }
}

impl RayCast for ScaledMesh {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, range: f32, solid: bool) -> Option<RayIntersection> {
        let hit = self.unscaled.cast_local_ray_and_get_normal(&self.unscale(ray), range, solid)?;
        Some(RayIntersection { normal: (hit.normal / self.scale).normalize_or_zero(), ..hit })
    }
}

impl PointQuery for ScaledMesh {
    fn contains_local_point(&self, point: Vec3) -> bool {
        self.unscaled.contains_local_point(point / self.scale)
    }

    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.scaled().project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.scaled().project_local_point_and_get_feature(point)
    }
}

impl Shape for ScaledMesh {
    fn compute_local_aabb(&self) -> Aabb {
        self.unscaled.local_aabb().scaled(self.scale)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.compute_local_aabb().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        Some(Box::new(Self::new(self.unscaled.clone(), self.scale * scale)))
    }

    /// It is never dynamic.
    fn mass_properties(&self, _: f32) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.unscaled.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.unscaled.ccd_angular_thickness()
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        Some(self)
    }
}

impl CompositeShape for ScaledMesh {
    fn map_part_at(&self, index: u32, visit: &mut VisitPart<'_>) {
        visit(None, &self.unscaled.triangle(index).scaled(self.scale), None);
    }

    fn bvh(&self) -> &Bvh {
        self.scaled().bvh()
    }
}

type VisitPart<'a> = dyn FnMut(Option<&Pose>, &dyn Shape, Option<&dyn NormalConstraints>) + 'a;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::shape::Form;
    use crate::sim::assets::{AssetStore, GeometrySource};

    #[test]
    fn copies_at_any_scale_share_one_tree_and_answer_from_it() {
        let (mut assets, cube) = (AssetStore::default(), [Arc::new(Form::Box.mesh())]);
        let shapes = [Vec3::new(2.0, 6.0, 8.0), Vec3::splat(3.0)]
            .map(|scale| assets.triangle_shape(GeometrySource::Form(Form::Box), &cube, scale).unwrap());
        let [tall, other] = shapes.each_ref().map(|shape| ScaledMesh::of(&**shape).unwrap());
        let hit =
            tall.cast_local_ray_and_get_normal(&Ray::new(Vec3::new(0.9, 5.0, 3.0), Vec3::NEG_Y), 9.0, true).unwrap();
        assert!((hit.time_of_impact - 2.0).abs() < 1e-5 && hit.normal.abs_diff_eq(Vec3::Y, 1e-5), "{hit:?}");
        let mut heights = Vec::new();
        let on_top = Aabb::from_half_extents(Vec3::Y * 3.0, Vec3::splat(0.1));
        tall.triangles_within(on_top, |triangle| heights.extend(triangle.vertices().map(|corner| corner.y)));
        assert_eq!(heights, [3.0; 6]);
        assert!(Arc::ptr_eq(&tall.unscaled, &other.unscaled) && tall.scaled.get().is_none());
    }

    #[test]
    fn a_dropped_or_thrown_box_rests_on_a_scaled_copy_that_makes_no_tree() {
        // Which collider comes first decides which way round rapier asks.
        for (speed, is_floor_first) in [(0.0, true), (0.0, false), (90.0, true)] {
            let (mut world, cube) = (crate::sim::physics::new_world(), [Arc::new(Form::Box.mesh())]);
            let floor =
                AssetStore::default().triangle_shape(GeometrySource::Form(Form::Box), &cube, Vec3::new(8.0, 3.0, 6.0));
            let floor = floor.unwrap();
            let add_floor = |world: &mut PhysicsWorld| world.insert_collider(ColliderBuilder::new(floor.clone()), None);
            is_floor_first.then(|| add_floor(&mut world));
            let body = RigidBodyBuilder::dynamic().translation(Vec3::new(3.0, 4.0, 2.0)).linvel(Vec3::NEG_Y * speed);
            let (body, _) = world.insert(body, ColliderBuilder::cuboid(0.25, 0.25, 0.25));
            (!is_floor_first).then(|| add_floor(&mut world));
            (0..240).for_each(|_| world.step());
            let at = world.bodies[body].translation();
            assert!((at.y - 1.75).abs() < 0.01, "at {at} after a throw at {speed} m/s");
            assert!(!floor.contains_local_point(at) && ScaledMesh::of(&*floor).unwrap().scaled.get().is_none());
        }
    }
}
