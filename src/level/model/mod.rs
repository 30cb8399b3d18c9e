//! Reads a glTF or GLB file into meshes, with its nodes, rest pose and material colours baked in.

mod buffers;
mod document;
mod left_out;
mod materials;
mod nodes;
mod primitive;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gltf::{Gltf, Primitive};

use self::buffers::Buffers;
use self::left_out::LeftOut;
use self::materials::Materials;
use self::nodes::Nodes;
use self::primitive::{has_triangles, triangle_count, vertex_count};
use super::assets::{Assets, resolve_path};
use super::foreign;
use super::material::AlphaMode;
use super::mesh::Mesh;

pub const MAX_TRIANGLES: usize = 2_000_000;
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// This many of a model's blended parts are sorted one by one. The rest are sorted together, by material.
const MAX_SORTED_PARTS: usize = 32;

#[derive(Debug)]
pub struct ModelData {
    /// One for all that needs only its vertices' colours, and others by material.
    pub meshes: Vec<Arc<Mesh>>,
    /// What the file holds that is not drawn, such as "2 animations".
    pub left_out: Vec<String>,
}

/// Gives the bytes that a URI stands for.
type Fetch<'a> = dyn FnMut(&str) -> Result<Vec<u8>> + 'a;

/// None if `assets` only measures it for now.
pub fn load(path: &Path, assets: &mut Assets) -> Result<Option<ModelData>> {
    let bytes = assets.read(path)?;
    let mut left_out = LeftOut::default();
    let Gltf { document, blob } =
        document::parse(&bytes, &mut left_out).map_err(|error| match foreign::identify(path, &bytes) {
            Some(kind) if kind != foreign::GLTF => anyhow!("it is {}, not glTF: {}", kind.name, kind.remedy),
            _ => error,
        })?;
    let mut totals = assets.totals;
    let mut fetch = |uri: &str| -> Result<Vec<u8>> {
        match data_url::DataUrl::process(uri) {
            Ok(data) => Ok(data.decode_to_vec().map_err(|_| anyhow!("embedded data is not valid base64"))?.0),
            Err(_) => assets.read(&resolve_path(path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())),
        }
    };
    let buffers = Buffers::load(&document, blob, &mut fetch)?;
    let nodes = Nodes::place(&document, &buffers, &mut left_out)?;
    let primitives: Vec<Vec<Primitive<'_>>> =
        document.meshes().map(|mesh| mesh.primitives().filter(has_triangles).collect()).collect();
    let triangles = check_size(&nodes, &primitives)?;
    let mut materials = Materials::new(&buffers, &mut fetch);
    let pixels = materials.count_pixels(nodes.placed.iter().flat_map(|placed| &primitives[placed.mesh]))?;
    let admitted = totals.admit(pixels, triangles);
    if !matches!(admitted, Ok(true)) {
        assets.totals = totals;
        return admitted.map(|_| None);
    }

    let meshes = bake(&nodes, &primitives, &buffers, materials, &mut left_out)?;
    assets.totals = totals;
    let left_out = left_out.into_list();
    match (meshes.as_slice(), left_out.as_slice()) {
        ([], []) => bail!("it has no triangles"),
        ([], _) => bail!("it has no triangles to draw, only {}", left_out.join(", ")),
        _ => Ok(Some(ModelData { meshes, left_out })),
    }
}

/// A small file can place a large mesh many times, so this comes before any is read.
/// Gives the number of triangles.
fn check_size(nodes: &Nodes<'_>, primitives: &[Vec<Primitive<'_>>]) -> Result<usize> {
    let total = |count: fn(&Primitive<'_>) -> usize, passes: fn(&nodes::MeshNode<'_>) -> usize| {
        let by_mesh: Vec<usize> = primitives.iter().map(|mesh| mesh.iter().map(count).sum()).collect();
        let by_node = nodes.placed.iter().map(|placed| by_mesh[placed.mesh].saturating_mul(passes(placed)));
        by_node.fold(0, usize::saturating_add)
    };
    let triangles = total(triangle_count, |placed| placed.instance_count);
    ensure!(triangles <= MAX_TRIANGLES, "its {triangles} triangles are over the limit of {MAX_TRIANGLES}");
    let count = total(vertex_count, |placed| placed.instance_count + placed.morphs.len());
    ensure!(count <= MAX_VERTICES, "its {count} vertices, with morph targets, are over the limit of {MAX_VERTICES}");
    Ok(triangles)
}

fn bake(
    nodes: &Nodes<'_>,
    primitives: &[Vec<Primitive<'_>>],
    buffers: &Buffers,
    mut materials: Materials<'_, '_>,
    left_out: &mut LeftOut,
) -> Result<Vec<Arc<Mesh>>> {
    // By the material's index, and a number for each part that is sorted alone.
    let mut meshes: BTreeMap<(Option<usize>, usize), Mesh> = BTreeMap::new();
    let mut sorted_parts = 1..=MAX_SORTED_PARTS;
    for placed in nodes.placed.iter().filter(|placed| !primitives[placed.mesh].is_empty()) {
        let place = || format!("node {}", placed.node.index());
        let instances = placed.instances(buffers).with_context(place)?;
        for primitive in &primitives[placed.mesh] {
            let look = materials.look(primitive, left_out)?;
            let joints = placed.node.skin().map(|skin| nodes.rest_poses[&skin.index()].as_slice());
            let surface = primitive::read(primitive, &look, &placed.morphs, joints, buffers).with_context(place)?;
            let material = look.material_for(&surface.vertices);
            let is_blended = material.as_ref().is_some_and(|material| material.alpha == AlphaMode::Blend);
            for &transform in &instances {
                let part = if is_blended { sorted_parts.next().unwrap_or(0) } else { 0 };
                let key = (material.as_ref().and(primitive.material().index()), part);
                let mesh = meshes.entry(key).or_default();
                // Primitives of one material differ only in whether they need its alpha.
                if mesh.material.as_ref().is_none_or(|known| known.alpha == AlphaMode::Opaque) {
                    mesh.material.clone_from(&material);
                }
                surface.add_to(mesh, transform).with_context(place)?;
            }
        }
    }
    Ok(meshes.into_values().filter(|mesh| !mesh.triangles.is_empty()).map(Arc::new).collect())
}
