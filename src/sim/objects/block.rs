//! `[[block]]`: floors, walls and all other architecture.

use glam::Vec3;
use rapier3d::prelude::{Aabb, Pose, SharedShape};

use crate::level::kinds;
use crate::level::shape::Form;
use crate::sim::assets::{AssetStore, GeometrySource};
use crate::sim::components::CollisionShape;
use crate::sim::spawn::Bundle;

/// Metres. Distances to a hull are found by iteration, which is too rough for a larger one.
const LARGEST_HULL: f32 = 64.0;
/// Metres. rapier rests a crate on four corners of a hull's face, so it would wobble on a wider one.
const WIDEST_OVAL: f32 = 2.0;

pub fn bundle(keys: &kinds::Block, bundle: &mut Bundle<'_>) {
    let size = bundle.object.size;
    let shape = match Form::new(keys.shape, size) {
        Form::Box => CollisionShape::cuboid(size),
        form => CollisionShape::new(
            triangles_if_needed(bundle.assets, form, size)
                .unwrap_or_else(|| bundle.assets.shape(GeometrySource::Form(form), size, || shape_of(form, size))),
        ),
    };
    let model = bundle.assets.primitive(keys.shape, size, keys.color, keys.finish);
    bundle.add(shape).add(model);
    if keys.solid {
        bundle.add_wall();
    }
}

fn triangles_if_needed(assets: &mut AssetStore, form: Form, size: Vec3) -> Option<SharedShape> {
    let is_oval_floor = matches!(form, Form::Cylinder { .. }) && size.x != size.z && size.x.min(size.z) > WIDEST_OVAL;
    if !is_oval_floor && (size.max_element() <= LARGEST_HULL || matches!(form, Form::Stairs { .. })) {
        return None;
    }
    let mesh = assets.form(form).start as usize;
    assets.triangle_shape(GeometrySource::Form(form), &[assets.scene.meshes[mesh].clone()], size)
}

fn shape_of(form: Form, size: Vec3) -> SharedShape {
    let scaled = |corners: Vec<Vec3>| -> Vec<Vec3> { corners.into_iter().map(|corner| corner * size).collect() };
    // A hull fails only when it is all but flat, and then a box is as good.
    let hull = |corners: &[Vec3]| SharedShape::convex_hull(corners).map(|hull| (Pose::IDENTITY, hull));
    let boxed = |corners: &[Vec3]| {
        let bounds = Aabb::from_points_ref(corners);
        (Pose::from_translation(bounds.center()), CollisionShape::cuboid(bounds.extents()).shape)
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
