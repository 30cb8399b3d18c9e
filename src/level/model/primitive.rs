//! Reads a primitive's vertices and triangles, and adds them to a mesh.

use anyhow::{Context, Result, ensure};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::accessor::Dimensions;
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use super::buffers::Buffers;
use super::materials::{BakedMaterial, Mapping};
use crate::level::mesh::{Mesh, Vertex};
use crate::level::values::MAX_COORDINATE;

/// A primitive, before its node places it.
pub struct LocalPrimitive {
    pub vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    /// For a skinned one, each vertex's transform, which replaces its node's.
    skinning: Option<Vec<Mat4>>,
    is_double_sided: bool,
}

pub fn has_triangles(primitive: &Primitive<'_>) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
}

pub fn vertex_count(primitive: &Primitive<'_>) -> usize {
    primitive.get(&Semantic::Positions).map_or(0, |accessor| accessor.count())
}

pub fn triangle_count(primitive: &Primitive<'_>) -> usize {
    let corners = primitive.indices().map_or(vertex_count(primitive), |accessor| accessor.count());
    if primitive.mode() == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
}

/// `morphs` are the indices and weights of targets, and `joints` the transforms of its skin's joints.
pub fn read(
    primitive: &Primitive<'_>,
    look: &BakedMaterial,
    morphs: &[(usize, f32)],
    joints: Option<&[Mat4]>,
    buffers: &Buffers,
) -> Result<LocalPrimitive> {
    let mut vertices = read_vertices(primitive, look, buffers)?;
    for &(target, weight) in morphs {
        let Some(target) = primitive.morph_targets().nth(target) else { break };
        let moves = buffers.floats(target.positions(), vertices.len(), [0.0; 3])?;
        let turns = buffers.floats(target.normals(), vertices.len(), [0.0; 3])?;
        for ((vertex, moved), turned) in vertices.iter_mut().zip(moves).zip(turns) {
            vertex.position += Vec3::from(moved) * weight;
            vertex.normal += Vec3::from(turned) * weight;
        }
    }
    let joints = joints
        .filter(|_| primitive.get(&Semantic::Joints(0)).is_some() && primitive.get(&Semantic::Weights(0)).is_some());
    Ok(LocalPrimitive {
        vertices,
        triangles: read_triangles(primitive, buffers)?,
        skinning: joints.map(|joints| read_skinning(primitive, joints, buffers)).transpose()?,
        is_double_sided: look.is_double_sided,
    })
}

fn read_vertices(primitive: &Primitive<'_>, look: &BakedMaterial, buffers: &Buffers) -> Result<Vec<Vertex>> {
    let count = vertex_count(primitive);
    let positions = buffers.floats(primitive.get(&Semantic::Positions), count, [0.0; 3])?;
    let normals = buffers.floats(primitive.get(&Semantic::Normals), count, [0.0; 3])?;
    let [uvs, emission_uvs] = look.mappings.map(|mapping| -> Result<Vec<Vec2>> {
        let Some(Mapping { set, transform }) = mapping else { return Ok(vec![Vec2::ZERO; count]) };
        let uvs = buffers.floats(primitive.get(&Semantic::TexCoords(set)), count, [0.0; 2])?;
        Ok(uvs.into_iter().map(|uv| transform.transform_point2(uv.into())).collect())
    });
    let (uvs, emission_uvs) = (uvs?, emission_uvs?);
    let colors = match primitive.get(&Semantic::Colors(0)) {
        Some(rgb) if rgb.dimensions() == Dimensions::Vec3 => {
            buffers.floats(Some(rgb), count, [1.0; 3])?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()
        }
        rgba => buffers.floats(rgba, count, [1.0; 4])?,
    };
    let vertex = |at: usize| {
        let color = Vec4::from(colors[at]);
        let color = look.tint * if look.uses_alpha { color } else { color.with_w(1.0) };
        let encoded = color.truncate().map(encode_srgb).extend(color.w);
        Vertex {
            position: positions[at].into(),
            normal: normals[at].into(),
            uv: uvs[at],
            color: (encoded * 255.0).round().as_u8vec4().into(),
            emission_uv: emission_uvs[at],
        }
    };
    Ok((0..count).map(vertex).collect())
}

/// glTF's colours are linear, and the game's are sRGB.
fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn read_triangles(primitive: &Primitive<'_>, buffers: &Buffers) -> Result<Vec<[u32; 3]>> {
    let count = vertex_count(primitive) as u32;
    let indices = primitive.indices().map_or_else(|| Ok((0..count).collect()), |indices| buffers.indices(&indices))?;
    ensure!(indices.iter().all(|&index| index < count), "an index is past the last vertex");
    let corners = |at: usize| match primitive.mode() {
        Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
        Mode::TriangleFan => [0, at + 1, at + 2],
        _ => [3 * at, 3 * at + 1, 3 * at + 2],
    };
    Ok((0..triangle_count(primitive)).map(|at| corners(at).map(|corner| indices[corner])).collect())
}

/// Each vertex's blend of its joints.
fn read_skinning(primitive: &Primitive<'_>, joints: &[Mat4], buffers: &Buffers) -> Result<Vec<Mat4>> {
    let count = vertex_count(primitive);
    let mut sums = vec![(Mat4::ZERO, 0.0); count];
    let set = |set: u32| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set)));
    for (slots, weights) in (0..).map_while(set) {
        let slots = buffers.floats(Some(slots), count, [0.0; 4])?;
        let weights = buffers.floats(Some(weights), count, [0.0; 4])?;
        for ((transform, total), (slots, weights)) in sums.iter_mut().zip(slots.into_iter().zip(weights)) {
            for (slot, weight) in slots.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                *transform +=
                    *joints.get(slot as usize).context("a vertex names a joint that its skin lacks")? * weight;
                *total += weight;
            }
        }
    }
    // Rounded weights miss a sum of 1, and a vertex with none stays where it was made.
    Ok(sums
        .into_iter()
        .map(|(transform, total)| if total > 0.0 { transform / total } else { Mat4::IDENTITY })
        .collect())
}

impl LocalPrimitive {
    pub fn add_to(&self, mesh: &mut Mesh, node: Mat4) -> Result<()> {
        let transforms = self.skinning.as_deref().unwrap_or(std::slice::from_ref(&node));
        let place = |(vertex, transform): (&Vertex, &Mat4)| {
            let position = (*transform * vertex.position.extend(1.0)).truncate();
            ensure!(
                position.abs().cmple(Vec3::splat(MAX_COORDINATE)).all(),
                "a vertex is not a number within {MAX_COORDINATE} m"
            );
            let normal = Mat3::from_mat4(*transform).inverse_or_zero().transpose() * vertex.normal;
            Ok(Vertex { position, normal: normal.normalize_or_zero(), ..*vertex })
        };
        let vertices: Vec<Vertex> =
            self.vertices.iter().zip(transforms.iter().cycle()).map(place).collect::<Result<_>>()?;
        let has_normals = vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO);

        // Backs come first, so that the far wall of a glass shell is blended before the near one.
        let sides: &[f32] = if self.is_double_sided { &[-1.0, 1.0] } else { &[1.0] };
        for &side in sides {
            let first = mesh.vertices.len() as u32;
            if has_normals {
                mesh.vertices.extend(vertices.iter().map(|&vertex| Vertex { normal: vertex.normal * side, ..vertex }));
            }
            for mut corners in self.triangles.iter().copied() {
                let is_mirrored = transforms[corners[0] as usize % transforms.len()].determinant() < 0.0;
                if is_mirrored != (side < 0.0) {
                    corners.reverse();
                }
                let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
                let Some(normal) = (b.position - a.position).cross(c.position - a.position).try_normalize() else {
                    continue;
                };
                if has_normals {
                    mesh.triangles.push(corners.map(|corner| first + corner));
                } else {
                    let own = mesh.vertices.len() as u32;
                    mesh.vertices.extend([a, b, c].map(|vertex| Vertex { normal, ..vertex }));
                    mesh.triangles.push([own, own + 1, own + 2]);
                }
            }
        }
        Ok(())
    }
}
