//! All of a scene's meshes, in one vertex buffer and one index buffer.

use std::ops::Range;

use glam::{Vec3, Vec3A, vec3};

use super::column_mesh::column_meshes;
use super::cull::{Aabb, Extent, Lod};
use super::gpu::Gpu;
use super::material::{GpuMaterial, MaterialUploader};
use super::resources::AppendBuffer;
use crate::level::mesh::{Mesh, Vertex};
use crate::level::shape::Form;
use crate::scene::{Instance, MeshId, SceneAssets};

/// A place in [`Meshes`], which holds the built-in meshes and every LOD as well as the scene's own meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MeshHandle(u32);

impl MeshHandle {
    /// A unit square facing Z.
    pub const QUAD: Self = Self(0);
    pub const CUBE: Self = Self(1);
    /// For `column.wgsl`, from the finest to the roughest.
    pub const COLUMNS: [Self; 3] = [Self(2), Self(3), Self(4)];
}

pub struct Meshes {
    vertices: AppendBuffer<Vertex>,
    indices: AppendBuffer<u32>,
    meshes: Vec<GpuMesh>,
    /// By [`MeshId`].
    handles: Vec<MeshHandle>,
}

pub struct GpuMesh {
    pub indices: Range<u32>,
    bounds: Aabb,
    low_lod: Option<MeshHandle>,
    pub material: Option<GpuMaterial>,
}

impl Meshes {
    pub fn new(gpu: &Gpu, material_layout: &wgpu::BindGroupLayout) -> Self {
        let mut quad = Mesh::default();
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        quad.add_polygon(corners.map(|(x, y)| Vertex::new(vec3(x, y, 0.0), Vec3::Z)));
        let mut meshes = Self {
            vertices: AppendBuffer::new(gpu, "vertices", wgpu::BufferUsages::VERTEX),
            indices: AppendBuffer::new(gpu, "indices", wgpu::BufferUsages::INDEX),
            meshes: Vec::new(),
            handles: Vec::new(),
        };
        let [fine, middling, rough] = column_meshes();
        meshes.upload(gpu, &[&quad, &Form::Box.mesh(), &fine, &middling, &rough], material_layout);
        meshes
    }

    /// Uploads those of the scene's meshes that are new since the last call.
    pub fn sync(&mut self, gpu: &Gpu, assets: &SceneAssets, material_layout: &wgpu::BindGroupLayout) {
        let new: Vec<&Mesh> = assets.meshes.iter().skip(self.handles.len()).map(|mesh| &**mesh).collect();
        if !new.is_empty() {
            self.handles.extend((self.meshes.len() as u32..).take(new.len()).map(MeshHandle));
            self.upload(gpu, &new, material_layout);
        }
    }

    /// Appends `new`, and then their LODs.
    fn upload(&mut self, gpu: &Gpu, new: &[&Mesh], material_layout: &wgpu::BindGroupLayout) {
        let mut materials = MaterialUploader::new(gpu, material_layout);
        let (mut vertices, mut indices) = (Vec::<Vertex>::new(), Vec::<u32>::new());
        let mut lod_handles = ((self.meshes.len() + new.len()) as u32..).map(MeshHandle);
        for mesh in new.iter().copied().chain(new.iter().filter_map(|mesh| mesh.lod.as_deref())) {
            let first_index = self.indices.count() + indices.len() as u32;
            // Added here, since not every GL can draw with a base vertex.
            let base_vertex = self.vertices.count() + vertices.len() as u32;
            indices.extend(mesh.triangles.iter().flatten().map(|index| base_vertex + index));
            vertices.extend_from_slice(&mesh.vertices);
            let (min, max) = mesh.bounds();
            self.meshes.push(GpuMesh {
                indices: first_index..self.indices.count() + indices.len() as u32,
                low_lod: mesh.lod.as_ref().and_then(|_| lod_handles.next()),
                bounds: Aabb::from_min_max(min.into(), max.into()),
                material: mesh.material.as_ref().map(|material| materials.upload(material)),
            });
        }
        self.vertices.append(gpu, &vertices);
        self.indices.append(gpu, &indices);
    }

    pub fn handle(&self, mesh: MeshId) -> MeshHandle {
        self.handles[mesh as usize]
    }

    pub fn get(&self, mesh: MeshHandle) -> &GpuMesh {
        &self.meshes[mesh.0 as usize]
    }

    pub fn bounds(&self, mesh: MeshHandle, instance: &Instance) -> Aabb {
        self.get(mesh).bounds.transformed(instance.transform())
    }

    pub fn extent(&self, mesh: MeshHandle, instance: &Instance) -> Extent {
        let axes = instance.transform().matrix3;
        let scale = Vec3A::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let sides = 2.0 * self.get(mesh).bounds.half * scale;
        Extent { length: sides.max_element(), width: sides.element_sum() - sides.max_element() - sides.min_element() }
    }

    /// Whether it is plain and fills the unit cube, as the shapes of blocks do.
    pub fn is_unit_shape(&self, mesh: MeshHandle) -> bool {
        let GpuMesh { bounds, material, .. } = self.get(mesh);
        material.is_none() && (bounds.centre.abs() + (bounds.half - 0.5).abs()).max_element() < 0.01
    }

    pub fn has_lod(&self, mesh: MeshHandle) -> bool {
        self.get(mesh).low_lod.is_some()
    }

    pub fn at_lod(&self, mesh: MeshHandle, lod: Lod) -> MeshHandle {
        match lod {
            Lod::Low => self.get(mesh).low_lod.unwrap_or(mesh),
            Lod::High => mesh,
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.set_index_buffer(self.indices.buffer.slice(..), wgpu::IndexFormat::Uint32);
    }
}
