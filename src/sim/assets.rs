//! The meshes, lens materials and collision shapes that entities share, each made when first asked for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{SharedShape, TriMesh};

use super::components::Model;
use super::scaled_mesh::{self, ScaledMesh};
use crate::level::kinds::{Finish, Shape};
use crate::level::mesh::Mesh;
use crate::level::shape::Form;
use crate::level::values::Color;
use crate::scene::parts::Part;
use crate::scene::{LensMaterial, MeshId, SceneAssets};

/// Where some geometry comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum GeometrySource {
    Form(Form),
    /// By its path in the level.
    Gltf(String),
}

pub struct AssetStore {
    /// Copied on write, which is how the renderer learns that it has grown.
    pub scene: Arc<SceneAssets>,
    /// The lowest and highest corner of each mesh.
    pub bounds: Vec<(Vec3, Vec3)>,
    meshes: HashMap<GeometrySource, Range<MeshId>>,
    shapes: HashMap<(GeometrySource, [u32; 3]), SharedShape>,
    triangles: HashMap<GeometrySource, Option<Arc<TriMesh>>>,
}

impl Default for AssetStore {
    fn default() -> Self {
        let mut store = Self {
            scene: Arc::default(),
            bounds: Vec::new(),
            meshes: HashMap::new(),
            shapes: HashMap::new(),
            triangles: HashMap::new(),
        };
        for form in Part::FORMS {
            store.form(form);
        }
        store
    }
}

impl AssetStore {
    /// The look of a `[[block]]`. `size` is the full extents.
    pub fn primitive(&mut self, shape: Shape, size: Vec3, color: Color, finish: Finish) -> Model {
        Model::Meshes { meshes: self.form(Form::new(shape, size)), scale: size, color: color.rgb(), finish }
    }

    pub fn form(&mut self, form: Form) -> Range<MeshId> {
        self.meshes(GeometrySource::Form(form), || vec![Arc::new(form.mesh())])
    }

    pub fn meshes(&mut self, geometry: GeometrySource, make: impl FnOnce() -> Vec<Arc<Mesh>>) -> Range<MeshId> {
        let add = || {
            let all = &mut Arc::make_mut(&mut self.scene).meshes;
            let first = all.len() as MeshId;
            all.extend(make());
            self.bounds.extend(all[first as usize..].iter().map(|mesh| mesh.bounds()));
            first..all.len() as MeshId
        };
        self.meshes.entry(geometry).or_insert_with(add).clone()
    }

    pub fn shape(&mut self, geometry: GeometrySource, size: Vec3, make: impl FnOnce() -> SharedShape) -> SharedShape {
        self.shapes.entry((geometry, size.to_array().map(f32::to_bits))).or_insert_with(make).clone()
    }

    /// A shape with the very triangles of `meshes`, which are those of `geometry`. None if they have none.
    pub fn triangle_shape(
        &mut self,
        geometry: GeometrySource,
        meshes: &[Arc<Mesh>],
        scale: Vec3,
    ) -> Option<SharedShape> {
        let merge = || scaled_mesh::merge(meshes.iter().map(Arc::as_ref)).map(Arc::new);
        let unscaled = self.triangles.entry(geometry.clone()).or_insert_with(merge).clone()?;
        Some(self.shape(geometry, scale, || SharedShape::new(ScaledMesh::new(unscaled, scale))))
    }

    /// The material's index among the scene's.
    pub fn lens(&mut self, material: LensMaterial) -> usize {
        self.scene.lenses.iter().rposition(|known| known.keys == material.keys).unwrap_or_else(|| {
            Arc::make_mut(&mut self.scene).lenses.push(material);
            self.scene.lenses.len() - 1
        })
    }
}
