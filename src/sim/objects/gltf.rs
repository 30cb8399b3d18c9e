//! `[[model]]`: the triangles of a glTF file.

use glam::Vec3;

use crate::level::kinds::{self, Finish};
use crate::sim::assets::GeometrySource;
use crate::sim::components::{BlendedMeshes, CollisionShape, Model};
use crate::sim::spawn::Bundle;

pub fn bundle(keys: &kinds::Model, bundle: &mut Bundle<'_>) {
    let (data, scale) = (&bundle.level.assets.models[&keys.file], bundle.object.size);
    let geometry = GeometrySource::Gltf(keys.file.clone());
    let meshes = bundle.assets.meshes(geometry.clone(), || data.meshes.clone());
    let blended: Vec<_> =
        meshes.clone().zip(&data.meshes).filter(|(_, mesh)| mesh.is_blended()).map(|(id, _)| id).collect();
    if !blended.is_empty() {
        bundle.add(BlendedMeshes { meshes: blended, scale });
    }
    if let Some(shape) = bundle.assets.triangle_shape(geometry, &data.meshes, scale) {
        bundle.add(CollisionShape::new(shape));
    }
    bundle.add(Model::Meshes { meshes, scale, color: Vec3::ONE, finish: Finish::Plain });
    if keys.solid {
        bundle.add_wall();
    }
}
