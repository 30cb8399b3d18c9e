//! Triangles, as shapes and models give them to the physics and to the renderer.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::material::{AlphaMode, Material};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// sRGB, and alpha.
    pub color: [u8; 4],
    pub emission_uv: Vec2,
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, uv: Vec2::ZERO, color: [255; 4], emission_uv: Vec2::ZERO }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// Counter-clockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// None if it is lit and opaque, in its vertices' colours.
    pub material: Option<Material>,
    /// A lower level of detail (LOD): the same shape in fewer triangles, for when it is drawn small.
    pub lod: Option<Box<Mesh>>,
}

impl Mesh {
    pub fn is_blended(&self) -> bool {
        self.material.as_ref().is_some_and(|material| material.alpha == AlphaMode::Blend)
    }

    /// Adds a convex polygon, wound to agree with its vertices' normals.
    pub fn add_polygon(&mut self, corners: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        for last in first + 2..self.vertices.len() as u32 {
            self.add_triangle([first, last - 1, last]);
        }
    }

    /// Adds a triangle, wound to agree with its vertices' normals. One with no area is left out.
    pub fn add_triangle(&mut self, [a, b, c]: [u32; 3]) {
        let [p, q, r] = [a, b, c].map(|index| self.vertices[index as usize]);
        let facing = (q.position - p.position).cross(r.position - p.position).dot(p.normal + q.normal + r.normal);
        if facing.abs() > 1e-9 {
            self.triangles.push(if facing > 0.0 { [a, b, c] } else { [a, c, b] });
        }
    }

    /// The lowest and highest corner of the box that holds it.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let positions = self.vertices.iter().map(|vertex| vertex.position);
        positions.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
    }
}
