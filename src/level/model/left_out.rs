//! Names what a file holds that the game does not draw, so that `check` can say so.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::Value;

/// Each is drawn as far as flat colour can, or says nothing about the look.
const UNDERSTOOD: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    // Like roughness, these two only tune a shine that flat colour lacks.
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];
/// Unless the file requires one of these, it holds the same data in plain form too.
const COMPRESSIONS: [(&str, &str); 6] = [
    ("KHR_draco_mesh_compression", "without Draco compression"),
    ("EXT_meshopt_compression", "without meshopt compression"),
    ("KHR_meshopt_compression", "without meshopt compression"),
    ("KHR_texture_basisu", PLAIN_TEXTURES),
    ("EXT_texture_avif", PLAIN_TEXTURES),
    ("MSFT_texture_dds", PLAIN_TEXTURES),
];
const PLAIN_TEXTURES: &str = "with PNG, JPEG or WebP textures";
/// How the names start of extensions that hold nothing of a model's shape, so that it can be drawn without them.
const DISPENSABLE: [&str; 5] = ["KHR_materials_", "KHR_lights_", "EXT_lights_", "KHR_animation_", "KHR_environment_"];
/// Lists that are left out whole, and what one of their items is called.
const LISTS: [(&str, &str); 4] = [
    ("/animations", "animation"),
    ("/cameras", "camera"),
    ("/extensions/KHR_lights_punctual/lights", "light"),
    ("/extensions/KHR_materials_variants/variants", "material variant"),
];
const MAPS: [(&str, &str); 7] = [
    ("/normalTexture", "normal maps"),
    ("/occlusionTexture", "occlusion maps"),
    ("/pbrMetallicRoughness/metallicRoughnessTexture", "metallic-roughness maps"),
    ("/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture", "specular maps"),
    ("/extensions/KHR_materials_specular/specularTexture", "specular maps"),
    ("/extensions/KHR_materials_specular/specularColorTexture", "specular maps"),
    ("/extensions/KHR_materials_transmission/transmissionTexture", "transmission maps"),
];

#[derive(Default)]
pub struct LeftOut(BTreeSet<String>);

impl LeftOut {
    pub fn add(&mut self, what: impl Into<String>) {
        self.0.insert(what.into());
    }

    pub fn add_count(&mut self, count: usize, noun: &str, rest: &str) {
        if count > 0 {
            self.add(format!("{count} {noun}{}{rest}", if count == 1 { "" } else { "s" }));
        }
    }

    pub fn into_list(self) -> Vec<String> {
        self.0.into_iter().collect()
    }

    /// Adds all that the JSON alone shows.
    pub fn survey(&mut self, json: &Value) {
        for (pointer, noun) in LISTS {
            self.add_count(items(json, pointer).count(), noun, "");
        }
        for name in names(json, "/extensionsUsed").chain(names(json, "/extensionsRequired")) {
            let is_counted = LISTS.iter().any(|(pointer, _)| pointer.split('/').any(|key| key == name));
            if !(UNDERSTOOD.contains(&name) || is_counted || remedy(name).is_some()) {
                self.add(format!("the extension {name}"));
            }
        }
        for material in items(json, "/materials") {
            MAPS.iter()
                .filter(|(pointer, _)| material.pointer(pointer).is_some())
                .for_each(|(_, what)| self.add(*what));
        }
        for primitive in items(json, "/meshes").flat_map(|mesh| items(mesh, "/primitives")) {
            self.survey_primitive(primitive);
        }
    }

    fn survey_primitive(&mut self, primitive: &Value) {
        match primitive["mode"].as_f64().map(|mode| mode as u32) {
            Some(0) => self.add("points"),
            Some(1..=3) => self.add("lines"),
            _ if primitive["attributes"]["POSITION"].is_null() => self.add("primitives with no positions"),
            _ => {}
        }
        for name in keys(&primitive["attributes"]) {
            if name.starts_with('_') || name.starts_with("COLOR_") && name != "COLOR_0" {
                self.add(format!("the attribute {name}"));
            }
        }
        for name in items(primitive, "/targets").flat_map(keys) {
            if !["POSITION", "NORMAL", "TANGENT"].contains(&name) {
                self.add(format!("morphing of {name}"));
            }
        }
    }
}

/// Refuses a file whose data cannot be read without an extension.
pub fn check_required_extensions(json: &Value) -> Result<()> {
    let is_needed =
        |name: &&str| !UNDERSTOOD.contains(name) && !DISPENSABLE.iter().any(|start| name.starts_with(start));
    if let Some(name) = names(json, "/extensionsRequired").find(is_needed) {
        bail!("it needs the extension {name}: export it {}", remedy(name).unwrap_or("without that"));
    }
    Ok(())
}

fn remedy(extension: &str) -> Option<&'static str> {
    COMPRESSIONS.iter().find(|(name, _)| *name == extension).map(|(_, remedy)| *remedy)
}

fn items<'a>(json: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    json.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}

fn names<'a>(json: &'a Value, pointer: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    items(json, pointer).filter_map(Value::as_str)
}

fn keys(json: &Value) -> impl Iterator<Item = &str> {
    json.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}
