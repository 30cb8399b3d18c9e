//! All of a stage's meshes, in one vertex buffer and one index buffer.

use std::ops::Range;

use glam::{Vec3, vec3};

use super::cull::Bounds;
use super::gpu::Gpu;
use crate::level::mesh::{Mesh, Vertex};
use crate::level::shape::Form;
use crate::scene::{Instance, MeshId, Stage};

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
    pub paint: Option<wgpu::BindGroup>,
}

impl Meshes {
    pub fn new(gpu: &Gpu, stage: &Stage, paint_layout: &wgpu::BindGroupLayout) -> Self {
        let mut square = Mesh::default();
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        square.add_polygon(corners.map(|(x, y)| Vertex::new(vec3(x, y, 0.0), Vec3::Z)));
        let cube = Form::Box.mesh();
        let sampler = gpu.sampler(wgpu::AddressMode::Repeat, None);

        let mut vertices: Vec<Vertex> = Vec::new();
        let mut indices: Vec<u32> = Vec::new();
        let mut entries = Vec::new();
        for mesh in stage.meshes.iter().map(|mesh| &**mesh).chain([&square, &cube]) {
            let first = indices.len() as u32;
            // Offset here, since not every GL can do it when drawing.
            indices.extend(mesh.triangles.iter().flatten().map(|index| index + vertices.len() as u32));
            vertices.extend_from_slice(&mesh.vertices);
            let (low, high) = mesh.bounds();
            entries.push(Entry {
                indices: first..indices.len() as u32,
                bounds: Bounds::between(low.into(), high.into()),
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

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}
