//! Makes glTF files out of one triangle, and loads them.

use std::fs;
use std::io::Cursor;
use std::sync::Arc;

use glam::Vec3;
use image::{ImageFormat, Rgba, RgbaImage};
use inkfall::level::mesh::Mesh;
use inkfall::level::model::ModelData;
use inkfall::level::{Level, Source};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const FLOAT: u32 = 5126;
pub const BYTE: u32 = 5121;
pub const CORNERS: [[f32; 3]; 3] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]];
pub const TEXEL: Rgba<u8> = Rgba([10, 20, 30, 255]);
pub const PRIMITIVE: &str = "/meshes/0/primitives/0";

#[derive(Clone)]
pub struct Model {
    pub json: Value,
    pub data: Vec<u8>,
}

impl Model {
    /// It faces +Z.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {}, "material": 0 }] }], "materials": [{}],
            "buffers": [{}], "bufferViews": [], "accessors": [],
        });
        let mut model = Self { json, data: Vec::new() };
        let indices = model.accessor("SCALAR", BYTE, 3, &[0, 1, 2]);
        model
            .attribute("POSITION", CORNERS)
            .attribute("NORMAL", [[0., 0., 1.]; 3])
            .attribute("TEXCOORD_0", [[0., 0.], [1., 0.], [0., 1.]])
            .with("/accessors/1", json!({ "min": [0, 0, 0], "max": [1, 1, 0] }))
            .with(PRIMITIVE, json!({ "indices": indices }))
    }

    /// Sets keys of the object at `pointer`. A null takes its key away.
    pub fn with(mut self, pointer: &str, keys: Value) -> Self {
        let object = self.json.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
        object.extend(keys.as_object().unwrap().clone());
        object.retain(|_, value| !value.is_null());
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len() });
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.data.len().into();
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }))
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.accessor(&format!("VEC{N}"), FLOAT, values.len(), bytemuck::cast_slice(values.as_flattened()))
    }

    pub fn attribute<const N: usize>(mut self, name: &str, values: [[f32; N]; 3]) -> Self {
        let accessor = self.floats(&values);
        self.with(&format!("{PRIMITIVE}/attributes"), json!({ name: accessor }))
    }

    pub fn textured(self, image: Value) -> Self {
        self.with("", json!({ "images": [image], "textures": [{ "source": 0 }] }))
            .with("/materials/0", json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
    }

    pub fn with_embedded_texture(mut self) -> Self {
        let view = self.view(&png());
        self.textured(json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    /// Its one joint was bound at a height of 1 and rests at 3. The mesh's own node counts for nothing.
    pub fn skinned(mut self) -> Self {
        let unbind = glam::Mat4::from_translation(Vec3::NEG_Y).to_cols_array();
        let unbind = self.accessor("MAT4", FLOAT, 1, bytemuck::cast_slice(&unbind));
        let joints = self.accessor("VEC4", BYTE, 3, &[0; 12]);
        let nodes = json!([{ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, { "translation": [0, 3, 0] }]);
        self.attribute("WEIGHTS_0", [[1., 0., 0., 0.]; 3])
            .with(&format!("{PRIMITIVE}/attributes"), json!({ "JOINTS_0": joints }))
            .with("", json!({ "nodes": nodes, "skins": [{ "joints": [1], "inverseBindMatrices": unbind }] }))
            .with("/scenes/0", json!({ "nodes": [0, 1] }))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let body = [chunk(b"JSON", &text), chunk(b"BIN\0", &self.data)].concat();
        [&b"glTF"[..], &2u32.to_le_bytes(), &(body.len() as u32 + 12).to_le_bytes(), &body].concat()
    }

    pub fn loaded(&self) -> Arc<ModelData> {
        load_all(&[("thing.glb", &self.glb())]).unwrap()
    }

    pub fn mesh(&self) -> Mesh {
        load(&[("thing.glb", &self.glb())]).unwrap()
    }
}

pub fn png() -> Vec<u8> {
    encode(&RgbaImage::from_pixel(2, 2, TEXEL), ImageFormat::Png)
}

pub fn encode(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Loads the first file through a level, from a folder that holds them all.
pub fn load_all(files: &[(&str, &[u8])]) -> Result<Arc<ModelData>, String> {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("modèles")).unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join("modèles").join(name), bytes).unwrap();
    }
    let text = format!("version = 1\n[player]\n[[model]]\nfile = 'modèles/{}'", files[0].0);
    let level =
        Level::parse(Source::new(folder.path().join("level.toml"), text)).map_err(|report| report.to_string())?;
    assert_eq!(level.assets.files.len(), files.len(), "live reload must know of every file");
    Ok(level.assets.models.into_values().next().unwrap())
}

/// Its first mesh.
pub fn load(files: &[(&str, &[u8])]) -> Result<Mesh, String> {
    Ok(Mesh::clone(&load_all(files)?.meshes[0]))
}

#[track_caller]
pub fn assert_triangle(model: &Model, corners: [[f32; 3]; 3], facing: Vec3) {
    let mesh = model.mesh();
    assert_eq!(mesh.triangles.len(), 1);
    let [a, b, c] = mesh.triangles[0].map(|index| mesh.vertices[index as usize]);
    for corner in corners {
        assert!([a, b, c].iter().any(|vertex| vertex.position.abs_diff_eq(corner.into(), 1e-5)), "{mesh:?}");
    }
    let winding = (b.position - a.position).cross(c.position - a.position).normalize();
    assert!([winding, a.normal, b.normal, c.normal].iter().all(|normal| normal.abs_diff_eq(facing, 1e-5)), "{mesh:?}");
}
