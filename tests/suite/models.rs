//! glTF files, each made here from one triangle.

use std::fs;
use std::io::Cursor;

use glam::{Vec2, Vec3, vec2};
use image::{ImageFormat, Rgba, RgbaImage};
use inkfall::level::mesh::Mesh;
use inkfall::level::{Level, Source};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

const FLOAT: u32 = 5126;
const BYTE: u32 = 5121;
const CORNERS: [[f32; 3]; 3] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]];
const TEXEL: Rgba<u8> = Rgba([10, 20, 30, 255]);
const PRIMITIVE: &str = "/meshes/0/primitives/0";

#[derive(Clone)]
struct Model {
    json: Value,
    data: Vec<u8>,
}

impl Model {
    /// It faces +Z.
    fn triangle() -> Self {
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
    fn with(mut self, pointer: &str, keys: Value) -> Self {
        let object = self.json.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
        object.extend(keys.as_object().unwrap().clone());
        object.retain(|_, value| !value.is_null());
        self
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len() });
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.data.len().into();
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }))
    }

    fn attribute<const N: usize>(mut self, name: &str, values: [[f32; N]; 3]) -> Self {
        let accessor = self.accessor(&format!("VEC{N}"), FLOAT, 3, bytemuck::cast_slice(values.as_flattened()));
        self.with(&format!("{PRIMITIVE}/attributes"), json!({ name: accessor }))
    }

    fn textured(self, image: Value) -> Self {
        self.with("", json!({ "images": [image], "textures": [{ "source": 0 }] }))
            .with("/materials/0", json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
    }

    fn with_embedded_texture(mut self) -> Self {
        let view = self.view(&png());
        self.textured(json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    /// Its one joint was bound at a height of 1 and rests at 3. The mesh's own node counts for nothing.
    fn skinned(mut self) -> Self {
        let unbind = glam::Mat4::from_translation(Vec3::NEG_Y).to_cols_array();
        let unbind = self.accessor("MAT4", FLOAT, 1, bytemuck::cast_slice(&unbind));
        let joints = self.accessor("VEC4", BYTE, 3, &[0; 12]);
        let nodes = json!([{ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, { "translation": [0, 3, 0] }]);
        self.attribute("WEIGHTS_0", [[1., 0., 0., 0.]; 3])
            .with(&format!("{PRIMITIVE}/attributes"), json!({ "JOINTS_0": joints }))
            .with("", json!({ "nodes": nodes, "skins": [{ "joints": [1], "inverseBindMatrices": unbind }] }))
            .with("/scenes/0", json!({ "nodes": [0, 1] }))
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let body = [chunk(b"JSON", &text), chunk(b"BIN\0", &self.data)].concat();
        [&b"glTF"[..], &2u32.to_le_bytes(), &(body.len() as u32 + 12).to_le_bytes(), &body].concat()
    }

    fn mesh(&self) -> Mesh {
        load(&[("thing.glb", &self.glb())]).unwrap()
    }
}

fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_pixel(2, 2, TEXEL).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Loads the first file through a level, from a folder that holds them all.
fn load(files: &[(&str, &[u8])]) -> Result<Mesh, String> {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("modèles")).unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join("modèles").join(name), bytes).unwrap();
    }
    let text = format!("version = 1\n[player]\n[[model]]\nfile = 'modèles/{}'", files[0].0);
    let level =
        Level::parse(Source::new(folder.path().join("level.toml"), text)).map_err(|report| report.to_string())?;
    assert_eq!(level.assets.files.len(), files.len(), "live reload must know of every file");
    Ok(Mesh::clone(&level.assets.models.values().next().unwrap().meshes[0]))
}

fn assert_triangle(model: &Model, corners: [[f32; 3]; 3], facing: Vec3) {
    let mesh = model.mesh();
    assert_eq!(mesh.triangles.len(), 1);
    let [a, b, c] = mesh.triangles[0].map(|index| mesh.vertices[index as usize]);
    for corner in corners {
        assert!([a, b, c].iter().any(|vertex| vertex.position.abs_diff_eq(corner.into(), 1e-5)), "{mesh:?}");
    }
    let winding = (b.position - a.position).cross(c.position - a.position).normalize();
    assert!([winding, a.normal, b.normal, c.normal].iter().all(|normal| normal.abs_diff_eq(facing, 1e-5)), "{mesh:?}");
}

#[test]
fn nodes_move_their_children() {
    let half = 0.5f32.sqrt();
    let parent = json!({ "children": [1], "translation": [10, 0, 0], "rotation": [0, half, 0, half] });
    let child = json!({ "mesh": 0, "translation": [0, 0, 1], "scale": [2, 2, 2] });
    let model = Model::triangle().with("", json!({ "nodes": [parent, child, { "mesh": 0, "name": "in no scene" }] }));
    assert_triangle(&model, [[11., 0., 0.], [11., 0., -2.], [11., 2., 0.]], Vec3::X);
}

#[test]
fn a_model_faces_outward_if_mirrored_or_without_normals_or_indices() {
    let no_normals = Model::triangle().with(&format!("{PRIMITIVE}/attributes"), json!({ "NORMAL": null }));
    let no_indices = Model::triangle().with(PRIMITIVE, json!({ "indices": null }));
    for model in [Model::triangle(), no_normals, no_indices] {
        assert_triangle(&model, CORNERS, Vec3::Z);
        assert_triangle(&model.clone().with("/nodes/0", json!({ "scale": [1, 1, -1] })), CORNERS, Vec3::NEG_Z);
        let flipped = [[0., 0., 0.], [-1., 0., 0.], [0., 1., 0.]];
        assert_triangle(&model.with("/nodes/0", json!({ "scale": [-1, 1, 1] })), flipped, Vec3::Z);
    }
}

#[test]
fn a_skinned_model_stands_in_its_rest_pose() {
    assert_triangle(&Model::triangle().skinned(), [[0., 2., 0.], [1., 2., 0.], [0., 3., 0.]], Vec3::Z);
}

#[test]
fn base_and_vertex_colours_multiply_and_become_srgb() {
    let material = json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0, 1] } });
    let tinted = Model::triangle().with("/materials/0", material);
    // Linear 0.5 and 0.25 are 188 and 137 in sRGB.
    assert_eq!(tinted.mesh().vertices[0].color[..3], [255, 188, 0]);
    assert_eq!(tinted.attribute("COLOR_0", [[0.5; 3]; 3]).mesh().vertices[0].color[..3], [188, 137, 0]);
}

#[test]
fn textures_and_buffers_load_from_wherever_they_are_kept() {
    let embedded = |bytes: &[u8]| format!("data:application/octet-stream,{}", percent_encode(bytes, NON_ALPHANUMERIC));
    let gltf = |buffer: &str, image: &str| {
        let model = Model::triangle().textured(json!({ "uri": image })).with("/buffers/0", json!({ "uri": buffer }));
        model.json.to_string().into_bytes()
    };
    let data = Model::triangle().data;
    let external = gltf("my%20thing.bin", "my%20paint.png");
    for mesh in [
        Model::triangle().with_embedded_texture().mesh(),
        load(&[("thing.gltf", &gltf(&embedded(&data), &embedded(&png())))]).unwrap(),
        load(&[("thing.gltf", &external), ("my thing.bin", &data), ("my paint.png", &png())]).unwrap(),
    ] {
        assert_eq!(mesh.material.as_ref().unwrap().base.as_ref().unwrap().image[(1, 1)], TEXEL);
        assert_eq!((mesh.vertices[1].position, mesh.vertices[1].uv), (Vec3::X, Vec2::X));
    }
    assert!(load(&[("thing.gltf", &external), ("my thing.bin", &data)]).unwrap_err().contains("my paint.png"));
    assert!(load(&[("thing.gltf", &external), ("my thing.bin", &data[..20])]).unwrap_err().contains("truncated"));
}

#[test]
fn a_texture_transform_scales_then_turns_then_shifts() {
    let transform = json!({ "scale": [2, 3], "rotation": std::f32::consts::FRAC_PI_2, "offset": [0.5, 0] });
    let model = Model::triangle().with_embedded_texture().with(
        "/materials/0/pbrMetallicRoughness/baseColorTexture",
        json!({ "extensions": { "KHR_texture_transform": transform } }),
    );
    // The turn is counter-clockwise in a picture whose v runs down.
    let mesh = model.mesh();
    assert!(mesh.vertices[1].uv.abs_diff_eq(vec2(0.5, -2.0), 1e-5));
    assert!(mesh.vertices[2].uv.abs_diff_eq(vec2(3.5, 0.0), 1e-5));
}

#[test]
fn a_broken_model_is_an_error_that_names_the_file_and_cause() {
    let broken = |pointer: &str, keys: Value| Model::triangle().with(pointer, keys).glb();
    let whole = Model::triangle().glb();
    let cases = [
        (broken(&format!("{PRIMITIVE}/attributes"), json!({ "POSITION": 99 })), "accessor 99, which is missing"),
        (broken(PRIMITIVE, json!({ "indices": 99 })), "indices"),
        (broken("", json!({ "extensionsRequired": ["KHR_draco_mesh_compression"] })), "KHR_draco_mesh_compression"),
        (broken("/accessors/1", json!({ "count": 2 })), "past the last vertex"),
        (broken("/accessors/1", json!({ "count": 4 })), "runs past"),
        (broken("/accessors/1", json!({ "count": 100_000_000 })), "over the limit"),
        (broken("/nodes/0", json!({ "children": [0] })), "two parents"),
        (broken("/nodes/0", json!({ "mesh": null })), "no triangles"),
    ];
    for (bytes, cause) in cases.into_iter().chain((0..whole.len()).map(|end| (whole[..end].to_vec(), "truncated"))) {
        let message = load(&[("thing.glb", &bytes)]).unwrap_err();
        assert!(message.contains(":4:8: error: model `modèles/thing.glb`") && message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_makes_the_model_loader_panic() {
    fn pointers(value: &Value, here: &str) -> Vec<String> {
        let keys = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
        let items = value.as_array().into_iter().flatten().enumerate().map(|(index, value)| (index.to_string(), value));
        keys.chain(items)
            .flat_map(|(key, value)| pointers(value, &format!("{here}/{key}")))
            .chain([here.into()])
            .collect()
    }
    let sparse =
        json!({ "count": 1, "indices": { "bufferView": 0, "componentType": BYTE }, "values": { "bufferView": 2 } });
    let model = Model::triangle()
        .skinned()
        .with_embedded_texture()
        .attribute("COLOR_0", [[1.0; 4]; 3])
        .with("/accessors/1", json!({ "sparse": sparse, "byteOffset": 0 }))
        .with("/bufferViews/1", json!({ "byteStride": 12 }))
        .with(PRIMITIVE, json!({ "mode": 4 }));
    assert_eq!(model.mesh().triangles.len(), 1);
    let places = pointers(&model.json, "");
    let odd = json!([
        null,
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        99,
        5120,
        5123,
        5125,
        5126,
        u32::MAX,
        u64::MAX,
        1e38,
        "VEC2",
        "MAT4",
        "",
        [],
        {}
    ]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut loaded = 0;
    for _ in 0..10_000 {
        let mut damaged = model.clone();
        for _ in 0..random.usize(0..3) {
            if let Some(value) = damaged.json.pointer_mut(random.choice(&places).unwrap()) {
                *value = random.choice(odd.as_array().unwrap()).unwrap().clone();
            }
        }
        let mut bytes = damaged.glb();
        for _ in 0..random.usize(0..2) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        if let Ok(mesh) = load(&[("thing.glb", &bytes)]) {
            assert!(mesh.vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_finite()));
            assert!(mesh.triangles.as_flattened().iter().all(|&index| (index as usize) < mesh.vertices.len()));
            loaded += 1;
        }
    }
    assert!((1000..9000).contains(&loaded), "the damage should be neither always fatal nor always harmless");
}

#[test]
fn a_closed_model_is_solid_unless_it_is_double_sided() {
    let cube = inkfall::level::shape::Form::Box.mesh();
    let corners: Vec<Vec3> =
        cube.triangles.as_flattened().iter().map(|&index| cube.vertices[index as usize].position).collect();
    for is_double_sided in [false, true] {
        let mut model = Model::triangle().with("/materials/0", json!({ "doubleSided": is_double_sided }));
        let positions = model.accessor("VEC3", FLOAT, corners.len(), bytemuck::cast_slice(&corners));
        let model = model
            .with(&format!("/accessors/{positions}"), json!({ "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5] }))
            .with(PRIMITIVE, json!({ "attributes": { "POSITION": positions }, "indices": null }));
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("room.glb"), model.glb()).unwrap();
        let text = "version = 1\n[player]\n[[model]]\nfile = 'room.glb'\nscale = 8\nrotation = [0, 31, 0]";
        let sim =
            inkfall::sim::Sim::new(Level::parse(Source::new(folder.path().join("level.toml"), text)).unwrap().into());
        let solids = inkfall::sim::physics::solids(&sim.physics);
        for step in -30..=30 {
            let point = Vec3::new(0.07, 0.11, -0.05) * step as f32;
            assert_eq!(inkfall::sim::character::contacts::is_within_model(&solids, point), !is_double_sided, "{point}");
        }
    }
}
