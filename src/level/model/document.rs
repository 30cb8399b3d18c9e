//! From bytes to a checked document. The JSON is first put in the form that the `gltf` crate expects, since that
//! refuses some valid files and panics on some broken ones.

use anyhow::{Context, Result, bail, ensure};
use gltf::json::validation::{Error, Validate};
use gltf::json::{Path, Root};
use gltf::{Document, Glb, Gltf};
use serde_json::{Value, json};

use super::left_out::{self, LeftOut};

const GLB_HEADER_BYTES: usize = 12;
const NOT_GLTF: &str = "it is not glTF, or is truncated";
const OLD_VERSION: &str = "it is not version 2 of glTF: export it as glTF 2.0";
/// The ends of the paths of what the crate requires, and is not needed here.
const OPTIONAL: [&str; 3] = [".bufferView", "].min", "].max"];

pub fn parse(bytes: &[u8], left_out: &mut LeftOut) -> Result<Gltf> {
    let (mut json, blob) = split(bytes)?;
    let version = &json["asset"]["version"];
    ensure!(!version.is_null(), NOT_GLTF);
    ensure!(version.to_string().trim_start_matches('"').starts_with('2'), OLD_VERSION);
    left_out::check_required_extensions(&json)?;
    left_out.survey(&json);
    make_whole_numbers(&mut json);
    simplify(&mut json);

    let root: Root = serde_json::from_value(json).context("it is not valid glTF")?;
    for primitive in root.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        if let Some(missing) = primitive.attributes.values().find(|index| index.value() >= root.accessors.len()) {
            bail!("a mesh uses accessor {}, which is missing", missing.value());
        }
    }
    for image in &root.images {
        let has_data = if image.buffer_view.is_some() { image.mime_type.is_some() } else { image.uri.is_some() };
        ensure!(has_data, "an image has neither a URI nor a buffer view and type");
    }
    let mut errors = Vec::new();
    root.validate(&root, Path::new, &mut |path, error| errors.push((path(), error)));
    errors.retain(|(path, error)| *error != Error::Missing || !OPTIONAL.iter().any(|end| path.as_str().ends_with(end)));
    ensure!(errors.is_empty(), gltf::Error::Validation(errors));
    Ok(Gltf { document: Document::from_json_without_validation(root), blob })
}

/// The JSON, and a GLB's binary chunk.
fn split(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>)> {
    let read = |text: &[u8]| serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
    if !bytes.starts_with(b"glTF") {
        return Ok((read(bytes).context(NOT_GLTF)?, None));
    }
    let stated = bytes.get(8..GLB_HEADER_BYTES).and_then(|length| length.try_into().ok()).map(u32::from_le_bytes);
    let whole = stated.and_then(|length| bytes.get(..length as usize)).filter(|whole| whole.len() >= GLB_HEADER_BYTES);
    let glb = match Glb::from_slice(whole.context("it is truncated")?) {
        Err(gltf::Error::Binary(gltf::binary::Error::Version(_))) => bail!(OLD_VERSION),
        glb => glb.context(NOT_GLTF)?,
    };
    Ok((read(&glb.json).context(NOT_GLTF)?, glb.bin.map(Vec::from)))
}

/// glTF allows `3.0` for a count or an index.
fn make_whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole_numbers),
        Value::Object(keys) => keys.values_mut().for_each(make_whole_numbers),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| number == f64::from(number as u32)) {
                *value = (number as u32).into();
            }
        }
    }
}

/// Takes out what is never drawn, and spells out what may be left unsaid.
fn simplify(json: &mut Value) {
    let Some(root) = json.as_object_mut() else { return };
    root.retain(|key, _| !["animations", "cameras", "extensions", "extensionsRequired"].contains(&key.as_str()));
    // A library of meshes.
    let mesh_count = root.get("meshes").and_then(Value::as_array).map_or(0, Vec::len);
    root.entry("nodes").or_insert_with(|| (0..mesh_count).map(|mesh| json!({ "mesh": mesh })).collect());

    for scene in objects(json, "scenes") {
        scene.entry("nodes").or_insert(json!([]));
    }
    for node in objects(json, "nodes") {
        node.remove("camera");
    }
    for texture in objects(json, "textures") {
        let webp = texture.get("extensions").and_then(|all| all.pointer("/EXT_texture_webp/source")).cloned();
        if let Some(webp) = webp {
            texture.entry("source").or_insert(webp);
        }
    }
    for primitives in objects(json, "meshes").filter_map(|mesh| mesh.get_mut("primitives")?.as_array_mut()) {
        primitives.retain(|primitive| !primitive["attributes"]["POSITION"].is_null());
        for attributes in primitives.iter_mut().filter_map(|primitive| primitive["attributes"].as_object_mut()) {
            attributes.retain(|name, _| !name.starts_with('_'));
        }
    }
}

fn objects<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}
