//! Reads a glTF or GLB file into meshes, with its nodes and material colours baked in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Document, Gltf, Node, Primitive, Semantic};

use super::assets::{Assets, decode_texture, resolve_path};
use super::material::{AlphaMode, Material, Texture};
use super::mesh::{Mesh, Vertex};
use super::values::MAX_COORDINATE;

pub const MAX_TRIANGLES: usize = 2_000_000;

/// One mesh for each texture, and one for all that has none.
#[derive(Debug)]
pub struct ModelData {
    pub meshes: Vec<Arc<Mesh>>,
}

pub fn load(path: &Path, assets: &mut Assets) -> Result<ModelData> {
    let bytes = assets.read(path)?;
    let Gltf { document, mut blob } = super::model_check::parse(&bytes)?;
    let mut fetch = |uri: &str| -> Result<Vec<u8>> {
        match data_url::DataUrl::process(uri) {
            Ok(data) => Ok(data.decode_to_vec().map_err(|_| anyhow!("embedded data is not valid base64"))?.0),
            Err(_) => assets.read(&resolve_path(path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())),
        }
    };
    let mut buffers = Vec::new();
    for buffer in document.buffers() {
        let data = match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().context("its binary chunk is missing")?,
            gltf::buffer::Source::Uri(uri) => fetch(uri)?,
        };
        ensure!(data.len() >= buffer.length(), "buffer {} is truncated", buffer.index());
        buffers.push(data);
    }

    let mut meshes = Vec::new();
    for (image, mut mesh) in bake(&document, &buffers)? {
        if let Some(image) = image.and_then(|index| document.images().nth(index)) {
            let texture = match image.source() {
                gltf::image::Source::Uri { uri, .. } => decode_texture(&fetch(uri)?),
                gltf::image::Source::View { view, .. } => {
                    decode_texture(&buffers[view.buffer().index()][view.offset()..][..view.length()])
                }
            };
            let image = Arc::new(texture.with_context(|| format!("image {}", image.index()))?);
            let is_cut =
                document.materials().any(|material| material.alpha_mode() != gltf::material::AlphaMode::Opaque);
            let alpha = if is_cut { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque };
            mesh.material = Some(Material {
                base: Some(Texture { image, sampler: Default::default() }),
                alpha,
                ..Material::default()
            });
        }
        meshes.push(Arc::new(mesh));
    }
    Ok(ModelData { meshes })
}

/// The scene's triangles, by the image that they are textured with.
fn bake(document: &Document, buffers: &[Vec<u8>]) -> Result<BTreeMap<Option<usize>, Mesh>> {
    let scene = document.default_scene().or(document.scenes().next()).context("it has no scene")?;
    let mut placed: Vec<Option<Mat4>> = vec![None; document.nodes().len()];
    let mut pending: Vec<(Node<'_>, Mat4)> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    while let Some((node, parent)) = pending.pop() {
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        ensure!(placed[node.index()].replace(transform).is_none(), "node {} has two parents", node.index());
        pending.extend(node.children().map(|child| (child, transform)));
    }

    let drawn = || {
        let nodes = document.nodes().filter(|node| placed[node.index()].is_some());
        let primitives = nodes.flat_map(|node| {
            node.mesh().into_iter().flat_map(|mesh| mesh.primitives()).map(move |primitive| (node.clone(), primitive))
        });
        primitives.filter(|(_, primitive)| {
            matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
        })
    };
    let count: usize = drawn().map(|(_, primitive)| triangle_count(&primitive)).sum();
    ensure!(count <= MAX_TRIANGLES, "its {count} triangles are over the limit of {MAX_TRIANGLES}");
    let count: usize = drawn().filter_map(|(_, primitive)| Some(primitive.get(&Semantic::Positions)?.count())).sum();
    ensure!(count <= 3 * MAX_TRIANGLES, "its {count} vertices are over the limit of {}", 3 * MAX_TRIANGLES);

    let mut meshes: BTreeMap<Option<usize>, Mesh> = BTreeMap::new();
    for (node, primitive) in drawn() {
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture();
        let mesh = meshes.entry(texture.map(|info| info.texture().source().index())).or_default();
        let transforms = vertex_transforms(&node, &primitive, &placed, buffers)?;
        add_primitive(mesh, &primitive, &transforms, buffers).with_context(|| format!("node {}", node.index()))?;
    }
    meshes.retain(|_, mesh| !mesh.triangles.is_empty());
    ensure!(!meshes.is_empty(), "it has no triangles");
    Ok(meshes)
}

fn triangle_count(primitive: &Primitive<'_>) -> usize {
    let corners = primitive.indices().or(primitive.get(&Semantic::Positions)).map_or(0, |accessor| accessor.count());
    if primitive.mode() == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
}

/// One transform for all vertices, or for a skinned mesh one each: that of its joints at rest.
fn vertex_transforms(
    node: &Node<'_>,
    primitive: &Primitive<'_>,
    placed: &[Option<Mat4>],
    buffers: &[Vec<u8>],
) -> Result<Vec<Mat4>> {
    let data = |buffer: gltf::Buffer<'_>| buffers.get(buffer.index()).map(Vec::as_slice);
    let world = |node: &Node<'_>| placed[node.index()].unwrap_or(Mat4::IDENTITY);
    let reader = primitive.reader(data);
    let (Some(skin), Some(joints), Some(weights)) = (node.skin(), reader.read_joints(0), reader.read_weights(0)) else {
        return Ok(vec![world(node)]);
    };
    if let Some(accessor) = skin.inverse_bind_matrices()
        && (accessor.dimensions(), accessor.data_type()) != (Dimensions::Mat4, DataType::F32)
    {
        bail!("skin {} has bind matrices of the wrong type", skin.index());
    }
    let mut unbind = skin.reader(data).read_inverse_bind_matrices().into_iter().flatten();
    let at_rest: Vec<Mat4> = skin
        .joints()
        .map(|joint| world(&joint) * unbind.next().map_or(Mat4::IDENTITY, |matrix| Mat4::from_cols_array_2d(&matrix)))
        .collect();
    let blend = |(joints, weights): ([u16; 4], [f32; 4])| -> Result<Mat4> {
        let joint = |slot: usize| Some(*at_rest.get(usize::from(joints[slot]))? * weights[slot]);
        (0..4).map(joint).sum::<Option<Mat4>>().context("a vertex names a joint that its skin lacks")
    };
    joints.into_u16().zip(weights.into_f32()).map(blend).collect()
}

fn add_primitive(mesh: &mut Mesh, primitive: &Primitive<'_>, transforms: &[Mat4], buffers: &[Vec<u8>]) -> Result<()> {
    let vertices = read_vertices(primitive, transforms, buffers)?;
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let indices: Vec<u32> =
        reader.read_indices().map_or_else(|| (0..vertices.len() as u32).collect(), |read| read.into_u32().collect());
    ensure!(indices.iter().all(|&index| (index as usize) < vertices.len()), "an index is past the last vertex");
    let is_mirrored = transforms.first().is_some_and(|transform| transform.determinant() < 0.0);
    let has_normals = vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO);

    let sides: &[f32] = if primitive.material().double_sided() { &[1.0, -1.0] } else { &[1.0] };
    for &side in sides {
        let first = mesh.vertices.len() as u32;
        if has_normals {
            mesh.vertices.extend(vertices.iter().map(|&vertex| Vertex { normal: vertex.normal * side, ..vertex }));
        }
        for index in 0..triangle_count(primitive) {
            let mut corners = match primitive.mode() {
                Mode::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
                Mode::TriangleFan => [0, index + 1, index + 2],
                _ => [3 * index, 3 * index + 1, 3 * index + 2],
            }
            .map(|corner| indices[corner]);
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

fn read_vertices(primitive: &Primitive<'_>, transforms: &[Mat4], buffers: &[Vec<u8>]) -> Result<Vec<Vertex>> {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let material = primitive.material();
    let texture = material.pbr_metallic_roughness().base_color_texture();
    let moved = texture.as_ref().and_then(gltf::texture::Info::texture_transform);
    let uv_set = moved.as_ref().and_then(|moved| moved.tex_coord()).or(texture.map(|info| info.tex_coord()));
    let place_uv = |uv: Vec2| match &moved {
        Some(moved) => {
            Vec2::from_angle(-moved.rotation()).rotate(uv * Vec2::from(moved.scale())) + Vec2::from(moved.offset())
        }
        None => uv,
    };
    let tint = Vec4::from(material.pbr_metallic_roughness().base_color_factor());

    let mut normals = reader.read_normals().into_iter().flatten();
    let mut uvs = reader.read_tex_coords(uv_set.unwrap_or(0)).into_iter().flat_map(|read| read.into_f32());
    let mut colors = reader.read_colors(0).into_iter().flat_map(|read| read.into_rgba_f32());
    let mut vertices = Vec::new();
    for (position, transform) in reader.read_positions().context("it has no positions")?.zip(transforms.iter().cycle())
    {
        let position = (*transform * Vec3::from(position).extend(1.0)).truncate();
        ensure!(
            position.abs().cmple(Vec3::splat(MAX_COORDINATE)).all(),
            "a vertex is not a number within {MAX_COORDINATE} m"
        );
        let linear = Mat3::from_mat4(*transform);
        let normal = linear.inverse_or_zero().transpose() * normals.next().map_or(Vec3::ZERO, Vec3::from);
        let [red, green, blue, _] = (tint * colors.next().map_or(Vec4::ONE, Vec4::from)).to_array().map(encode_srgb);
        vertices.push(Vertex {
            position,
            normal: normal.normalize_or_zero(),
            uv: place_uv(uvs.next().map_or(Vec2::ZERO, Vec2::from)),
            color: [red, green, blue, 255],
            emission_uv: Vec2::ZERO,
        });
    }
    Ok(vertices)
}

/// glTF's colours are linear, and the game's are sRGB.
fn encode_srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
