//! glTF files, each made here from one triangle.

pub mod builder;
mod features;

use std::fs;

use glam::{Vec2, Vec3, vec2};
use inkfall::level::{Level, Source};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::builder::*;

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
    let info = json!({ "index": 0, "texCoord": 0, "extensions": { "KHR_texture_transform": { "texCoord": 0 } } });
    let extensions = json!({
        "KHR_materials_pbrSpecularGlossiness": { "diffuseTexture": info },
        "KHR_materials_transmission": { "transmissionFactor": 0.5, "transmissionTexture": { "index": 0 } },
    });
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 2 } } });
    let model = Model::triangle()
        .skinned()
        .with_embedded_texture()
        .attribute("COLOR_0", [[1.0; 4]; 3])
        .with("/accessors/1", json!({ "sparse": sparse, "byteOffset": 0 }))
        .with("/bufferViews/1", json!({ "byteStride": 12 }))
        .with(PRIMITIVE, json!({ "mode": 4, "targets": [{ "POSITION": 2 }] }))
        .with("/nodes/0", json!({ "weights": [0.5], "extensions": instancing }))
        .with("", json!({ "samplers": [{ "magFilter": 9728, "minFilter": 9728, "wrapS": 33071 }] }))
        .with("/textures/0", json!({ "sampler": 0 }))
        .with("/materials/0", json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 }, "alphaMode": "MASK", "extensions": extensions }));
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
