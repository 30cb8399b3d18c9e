//! `[[model]]`: the triangles of a glTF file.

use glam::Vec3;
use rapier3d::prelude::SharedShape;

use crate::level::kinds::{self, Finish};
use crate::level::model::ModelData;
use crate::sim::assets::Geometry;
use crate::sim::components::{BlendedMeshes, CollisionShape, Model};
use crate::sim::spawn::Bundle;

pub fn bundle(keys: &kinds::Model, bundle: &mut Bundle<'_>) {
    let (data, scale) = (&bundle.level.assets.models[&keys.file], bundle.object.size);
    let geometry = Geometry::Gltf(keys.file.clone());
    let meshes = bundle.assets.meshes(geometry.clone(), || data.meshes.clone());
    let blended: Vec<_> =
        meshes.clone().zip(&data.meshes).filter(|(_, mesh)| mesh.is_blended()).map(|(id, _)| id).collect();
    if !blended.is_empty() {
        bundle.add(BlendedMeshes { meshes: blended, scale });
    }
    let shape = bundle.assets.shape(geometry, scale, || trimesh(data, scale));
    bundle.add(CollisionShape::new(shape)).add(Model::Meshes {
        meshes,
        scale,
        color: Vec3::ONE,
        finish: Finish::Plain,
    });
    if keys.solid {
        bundle.add_wall();
    }
}

fn trimesh(model: &ModelData, scale: Vec3) -> SharedShape {
    let mut points: Vec<Vec3> = Vec::new();
    let mut triangles: Vec<[u32; 3]> = Vec::new();
    for mesh in &model.meshes {
        let first = points.len() as u32;
        points.extend(mesh.vertices.iter().map(|vertex| vertex.position * scale));
        triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }
    SharedShape::trimesh(points, triangles).expect("the loader refuses a model with no triangles")
}
