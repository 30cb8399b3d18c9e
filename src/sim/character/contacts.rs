//! Contacts: the convex pieces of the colliders in a small region, and exact distances to them.
//!
//! Everything is built on a point's projection. For boxes and triangles that is closed-form, so a
//! normal is as true on a floor 2 km wide as on a crate, which a shape cast's is not.

use glam::{DVec3, Quat, Vec3};
use rapier3d::parry::query::RayCullingMode;
use rapier3d::prelude::*;

use crate::sim::scaled_mesh::ScaledMesh;

/// Metres. Closer than this counts as touching.
pub const TOUCH: f32 = 2e-4;

#[derive(Clone, Copy)]
enum Convex<'a> {
    Shape(&'a dyn Shape),
    Triangle(Triangle),
}

impl Convex<'_> {
    fn bounds(&self, pose: &Pose) -> Aabb {
        match self {
            Self::Shape(shape) => shape.compute_aabb(pose),
            Self::Triangle(triangle) => triangle.aabb(pose),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    convex: Convex<'a>,
    pose: Pose,
    bounds: Aabb,
    pub handle: ColliderHandle,
    pub collider: &'a Collider,
    pub body: Option<&'a RigidBody>,
}

#[derive(Clone, Copy)]
pub struct Contact<'a> {
    pub piece: &'a Piece<'a>,
    /// On the piece's surface.
    pub point: Vec3,
    /// Out of the piece.
    pub normal: Vec3,
    /// From the surface; negative inside it.
    pub distance: f32,
}

/// The pieces of all that `query` finds within `region`.
pub fn gather<'a>(query: &'a QueryPipeline<'a>, region: Aabb) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for (handle, collider) in query.intersect_aabb_conservative(region) {
        let body = collider.parent().map(|body| &query.bodies[body]);
        let mut add = |convex: Convex<'a>, pose: Pose| {
            pieces.push(Piece { convex, pose, bounds: convex.bounds(&pose), handle, collider, body });
        };
        let pose = *collider.position();
        let local = region.transform_by(&pose.inverse());
        match collider.shape().as_typed_shape() {
            TypedShape::Compound(compound) => {
                for index in compound.bvh().intersect_aabb(&local) {
                    let (within, shape) = &compound.shapes()[index as usize];
                    add(Convex::Shape(&**shape), pose * *within);
                }
            }
            _ => match ScaledMesh::of(collider.shape()) {
                Some(mesh) => mesh.triangles_within(local, |triangle| add(Convex::Triangle(triangle), pose)),
                None => add(Convex::Shape(collider.shape()), pose),
            },
        }
    }
    pieces
}

impl Piece<'_> {
    pub fn is_crate(&self) -> bool {
        self.body.is_some_and(RigidBody::is_dynamic)
    }

    /// The body that moves it, if it is part of a mover that is under way.
    pub fn mover(&self) -> Option<&RigidBody> {
        self.body.filter(|body| body.is_kinematic() && body.is_moving())
    }

    /// The piece as it was a part of a tick ago.
    pub fn rewound(&self, seconds: f32) -> Self {
        let Some(body) = self.mover().filter(|_| seconds > 0.0) else { return *self };
        let (turn, pivot) = (Quat::from_scaled_axis(body.angvel() * -seconds), body.center_of_mass());
        let position = pivot + turn * (self.pose.translation - pivot) - body.linvel() * seconds;
        let pose = Pose::from_parts(position, turn * self.pose.rotation);
        Self { pose, bounds: self.convex.bounds(&pose), ..*self }
    }

    /// A quick test, false only if all of it is further than `reach` from the line between two points.
    pub fn may_be_near(&self, from: Vec3, to: Vec3, reach: f32) -> bool {
        let gap = (self.bounds.mins - from.max(to)).max(from.min(to) - self.bounds.maxs).max(Vec3::ZERO);
        gap.length_squared() <= reach * reach
    }

    pub fn nearest_to_point(&self, point: Vec3) -> Contact<'_> {
        let local = self.pose.inverse_transform_point(point);
        let projection = match &self.convex {
            Convex::Shape(shape) => shape.project_local_point(local, false),
            Convex::Triangle(triangle) => PointProjection::new(false, nearest_on_triangle(triangle, local)),
        };
        let sign = if projection.is_inside { -1.0 } else { 1.0 };
        let away = self.pose.transform_vector(local - projection.point);
        Contact {
            piece: self,
            point: point - away,
            normal: (away * sign).normalize_or(Vec3::Y),
            distance: away.length() * sign,
        }
    }

    /// The nearest point to the upright line from `bottom` to `length` above it.
    pub fn nearest_to_upright(&self, bottom: Vec3, length: f32) -> Contact<'_> {
        const BISECTIONS: u32 = 14;
        const LEVEL: f32 = 1e-4;
        // Distance to a convex piece has one minimum along a line, and the normal says which way it lies.
        let lowest = self.nearest_to_point(bottom);
        if lowest.normal.y >= -LEVEL {
            return lowest;
        }
        let mut best = self.nearest_to_point(bottom + Vec3::Y * length);
        if best.normal.y < -LEVEL {
            return best;
        }
        let (mut low, mut high) = (0.0, length);
        for _ in 0..BISECTIONS {
            if best.normal.y.abs() <= LEVEL {
                break;
            }
            let middle = (low + high) / 2.0;
            best = self.nearest_to_point(bottom + Vec3::Y * middle);
            if best.normal.y < 0.0 { low = middle } else { high = middle }
        }
        best
    }

    pub fn cast_ray(&self, ray: &Ray, range: f32) -> Option<RayIntersection> {
        let shape: &dyn Shape = match &self.convex {
            Convex::Shape(shape) => *shape,
            Convex::Triangle(triangle) => triangle,
        };
        let is_near = self.may_be_near(ray.origin, ray.point_at(range), TOUCH);
        is_near.then(|| shape.cast_ray_and_get_normal(&self.pose, ray, range, true))?
    }

    /// How far a ball travels along the unit vector `direction` before it touches, if within `range`.
    pub fn cast_ball(&self, centre: Vec3, radius: f32, direction: Vec3, range: f32) -> Option<(f32, Contact<'_>)> {
        const MAX_ITERATIONS: u32 = 16;
        const GRAZING: f32 = 0.005;
        if !self.may_be_near(centre, centre + direction * range, radius + TOUCH) {
            return None;
        }
        // Newton's method never overshoots a convex piece, and meets a flat face in one step.
        let mut travelled = 0.0;
        for iteration in 1.. {
            let contact = self.nearest_to_point(centre + direction * travelled);
            let closing = -contact.normal.dot(direction);
            let gap = contact.distance - radius;
            if closing < GRAZING {
                break;
            }
            if gap < TOUCH || iteration == MAX_ITERATIONS {
                return Some((travelled, contact));
            }
            travelled += gap / closing;
            if travelled > range {
                break;
            }
        }
        None
    }
}

/// In double precision, since a floor's triangle can be a sliver some kilometres long.
fn nearest_on_triangle(triangle: &Triangle, point: Vec3) -> Vec3 {
    let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|corner| corner.as_dvec3() - point.as_dvec3());
    let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a));
    let nearest = if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        a.project_onto(normal)
    } else {
        let on_edge = |(from, to): (DVec3, DVec3)| {
            from.lerp(to, (from.dot(from - to) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
        };
        edges.map(on_edge).into_iter().min_by(|p, q| p.length_squared().total_cmp(&q.length_squared())).unwrap_or(a)
    };
    (point.as_dvec3() + nearest).as_vec3()
}

/// Whether a model is all round and above `point`, and shows it only the backs of its triangles.
/// A double-sided one shows a front too, so it is a hollow shell, as it looks.
pub fn is_within_model(query: &QueryPipeline<'_>, point: Vec3) -> bool {
    query.intersect_aabb_conservative(Aabb::new(point, point)).any(|(_, collider)| {
        let Some(mesh) = ScaledMesh::of(collider.shape()) else { return false };
        [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].into_iter().all(|way| {
            let ray = Ray::new(point, way).inverse_transform_by(collider.position());
            let back = mesh.cast_culled(&ray, f32::MAX, RayCullingMode::IgnoreFrontfaces);
            back.is_some_and(|back| mesh.cast_culled(&ray, back + TOUCH, RayCullingMode::IgnoreBackfaces).is_none())
        })
    })
}

/// How far a ball gets from `from` toward `to` among the colliders that `query` finds.
pub fn sweep_ball(query: &QueryPipeline<'_>, from: Vec3, to: Vec3, radius: f32) -> f32 {
    let (direction, range) = (to - from).normalize_and_length();
    let region = Aabb::new(from.min(to) - radius, from.max(to) + radius);
    let pieces = gather(query, region);
    let hits = pieces.iter().filter_map(|piece| piece.cast_ball(from, radius, direction, range));
    hits.map(|(travelled, _)| travelled).fold(range, f32::min)
}
