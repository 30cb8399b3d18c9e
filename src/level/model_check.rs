//! Refuses the broken glTF files that the `gltf` crate would panic on.

use anyhow::{Context, Result, bail, ensure};
use gltf::accessor::DataType::{F32, U8, U16, U32};
use gltf::accessor::Dimensions::{Scalar, Vec2, Vec3, Vec4};
use gltf::buffer::View;
use gltf::{Accessor, Document, Gltf, Semantic};

use super::model::MAX_TRIANGLES;

const GLB_HEADER_BYTES: usize = 12;

pub fn parse(bytes: &[u8]) -> Result<Gltf> {
    if bytes.starts_with(b"glTF") {
        let stated = bytes.get(8..GLB_HEADER_BYTES).and_then(|length| length.try_into().ok()).map(u32::from_le_bytes);
        let is_whole = stated.is_some_and(|length| (GLB_HEADER_BYTES..=bytes.len()).contains(&(length as usize)));
        ensure!(is_whole, "it is truncated");
    }
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(bytes).context("it is not glTF, or is truncated")?;
    let mut json = document.into_json();
    // Lighting extensions change nothing here; the rest hold data that cannot be read without them.
    json.extensions_required.retain(|name| !name.starts_with("KHR_materials") && name != "KHR_lights_punctual");
    if let Some(name) = json.extensions_required.iter().find(|name| *name != "KHR_texture_transform") {
        bail!("it needs the extension {name}: export it without compression");
    }
    json.animations.clear();
    for primitive in json.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        if let Some(missing) = primitive.attributes.values().find(|index| index.value() >= json.accessors.len()) {
            bail!("a mesh uses accessor {}, which is missing", missing.value());
        }
    }
    for image in &json.images {
        let has_data = if image.buffer_view.is_some() { image.mime_type.is_some() } else { image.uri.is_some() };
        ensure!(has_data, "an image has neither a URI nor a buffer view and type");
    }
    let document = Document::from_json(json)?;
    check_layout(&document)?;
    Ok(Gltf { document, blob })
}

fn check_layout(document: &Document) -> Result<()> {
    for view in document.views() {
        let end = view.offset().saturating_add(view.length());
        ensure!(end <= view.buffer().length(), "buffer view {} runs past its buffer", view.index());
    }
    for accessor in document.accessors() {
        ensure!(accessor.count() <= 3 * MAX_TRIANGLES, "it is over the limit of {MAX_TRIANGLES} triangles");
        ensure!(has_its_data(&accessor), "accessor {} is empty or runs past its buffer view", accessor.index());
    }
    for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
        let attributes = primitive.attributes().map(|(semantic, accessor)| (Some(semantic), accessor));
        for (semantic, accessor) in attributes.chain(primitive.indices().map(|accessor| (None, accessor))) {
            let fits = match (semantic, accessor.dimensions(), accessor.data_type()) {
                (None, Scalar, U8 | U16 | U32)
                | (Some(Semantic::Positions | Semantic::Normals), Vec3, F32)
                | (Some(Semantic::TexCoords(_)), Vec2, U8 | U16 | F32)
                | (Some(Semantic::Colors(_)), Vec3 | Vec4, U8 | U16 | F32)
                | (Some(Semantic::Joints(_)), Vec4, U8 | U16)
                | (Some(Semantic::Weights(_)), Vec4, U8 | U16 | F32) => true,
                (semantic, ..) => semantic == Some(Semantic::Tangents),
            };
            ensure!(fits, "accessor {} has the wrong type for its use", accessor.index());
        }
    }
    Ok(())
}

fn has_its_data(accessor: &Accessor<'_>) -> bool {
    let holds = |view: View<'_>, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        count > 0
            && stride >= size
            && stride.saturating_mul(count - 1).saturating_add(offset).saturating_add(size) <= view.length()
    };
    let dense = accessor.view().map(|view| holds(view, accessor.offset(), accessor.count(), accessor.size()));
    let sparse = accessor.sparse().map(|sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        holds(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
            && holds(values.view(), values.offset(), sparse.count(), accessor.size())
    });
    accessor.count() > 0 && dense.or(sparse).is_some() && dense != Some(false) && sparse != Some(false)
}
