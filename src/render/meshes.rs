//! All of a stage's meshes, in one vertex buffer and one index buffer.

use std::ops::Range;

use glam::{Vec3, Vec3A, vec3};

use super::cull::{Bounds, Detail, Extent};
use super::gpu::Gpu;
use crate::level::mesh::{Mesh, Vertex};
use crate::level::shape::Form;
use crate::scene::{Instance, MeshId, SceneAssets};

pub struct Meshes {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    entries: Vec<Entry>,
    /// A unit square facing Z, and a unit cube, for the blended layers.
    pub square: MeshId,
    pub cube: MeshId,
}

pub struct Entry {
    pub indices: Range<u32>,
    bounds: Bounds,
    rough: Option<MeshId>,
    pub paint: Option<wgpu::BindGroup>,
    /// Whether its paint cuts holes in it.
    pub has_holes: bool,
}

impl Meshes {
    pub fn new(gpu: &Gpu, stage: &SceneAssets, paint_layout: &wgpu::BindGroupLayout) -> Self {
        let mut square = Mesh::default();
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        square.add_polygon(corners.map(|(x, y)| Vertex::new(vec3(x, y, 0.0), Vec3::Z)));
        let cube = Form::Box.mesh();
        let sampler = gpu.sampler(wgpu::AddressMode::Repeat, None);

        let mut vertices: Vec<Vertex> = Vec::new();
        let mut indices: Vec<u32> = Vec::new();
        let mut entries = Vec::new();
        let fine = || stage.meshes.iter().map(|mesh| &**mesh).chain([&square, &cube]);
        let mut rough_ids = stage.meshes.len() as MeshId + 2..;
        for mesh in fine().chain(fine().filter_map(|mesh| mesh.lod.as_deref())) {
            let first = indices.len() as u32;
            // Offset here, since not every GL can do it when drawing.
            indices.extend(mesh.triangles.iter().flatten().map(|index| index + vertices.len() as u32));
            vertices.extend_from_slice(&mesh.vertices);
            let (low, high) = mesh.bounds();
            entries.push(Entry {
                indices: first..indices.len() as u32,
                rough: mesh.lod.as_ref().and_then(|_| rough_ids.next()),
                bounds: Bounds::between(low.into(), high.into()),
                has_holes: mesh.texture.is_some() && mesh.vertices.iter().any(|vertex| vertex.color[3] > 0),
                paint: mesh
                    .texture
                    .as_ref()
                    .map(|picture| gpu.bind(paint_layout, 0, &[&gpu.picture(picture), &sampler])),
            });
        }
        Self {
            vertices: gpu.buffer(wgpu::BufferUsages::VERTEX, &vertices),
            indices: gpu.buffer(wgpu::BufferUsages::INDEX, &indices),
            entries,
            square: stage.meshes.len() as MeshId,
            cube: stage.meshes.len() as MeshId + 1,
        }
    }

    pub fn get(&self, mesh: MeshId) -> &Entry {
        &self.entries[mesh as usize]
    }

    pub fn bounds(&self, mesh: MeshId, instance: &Instance) -> Bounds {
        self.get(mesh).bounds.transformed(instance.transform())
    }

    pub fn extent(&self, mesh: MeshId, instance: &Instance) -> Extent {
        let axes = instance.transform().matrix3;
        let scale = Vec3A::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let sides = 2.0 * self.get(mesh).bounds.half * scale;
        Extent { longest: sides.max_element(), girth: sides.element_sum() - sides.max_element() - sides.min_element() }
    }

    pub fn has_rough(&self, mesh: MeshId) -> bool {
        self.get(mesh).rough.is_some()
    }

    /// The mesh to draw in place of `mesh`, if any.
    pub fn at(&self, mesh: MeshId, detail: Detail) -> Option<MeshId> {
        match detail {
            Detail::Unseen => None,
            Detail::Rough => self.get(mesh).rough.or(Some(mesh)),
            Detail::Fine => Some(mesh),
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}
