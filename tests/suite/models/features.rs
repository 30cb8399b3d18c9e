//! Each feature of glTF is either loaded as meant, or named as left out.

use glam::{Vec2, Vec3, vec2};
use image::{ImageFormat, RgbaImage};
use inkfall::level::material::AlphaMode;
use serde_json::{Value, json};

use super::builder::*;

const ATTRIBUTES: &str = "/meshes/0/primitives/0/attributes";
const SIGNED_BYTE: u32 = 5120;
const SIGNED_SHORT: u32 = 5122;

fn requiring(extension: &str) -> Value {
    json!({ "extensionsUsed": [extension], "extensionsRequired": [extension] })
}

fn shifted(by: [f32; 3]) -> [[f32; 3]; 3] {
    CORNERS.map(|corner| (Vec3::from(corner) + Vec3::from(by)).into())
}

#[test]
fn valid_files_in_unusual_forms_load_with_nothing_left_out() {
    let triangle = Model::triangle;
    let zeros = json!({ "bufferView": null });
    for model in [
        triangle().with("", json!({ "scene": 1, "scenes": [{ "name": "Spare" }, { "nodes": [0] }] })),
        triangle().with("", json!({ "scenes": [{}, { "nodes": [0] }] })),
        triangle().with("", json!({ "scenes": null })),
        triangle().with("", json!({ "scenes": null, "nodes": null })),
        triangle().with("/accessors/1", json!({ "count": 3.0 })),
        triangle().with("/accessors/1", json!({ "min": null, "max": null })),
        triangle().with_embedded_texture().with("/accessors/3", zeros),
        triangle().with("", json!({ "extensionsUsed": ["KHR_draco_mesh_compression", "KHR_texture_basisu"] })),
    ] {
        assert_triangle(&model, CORNERS, Vec3::Z);
        assert_eq!(model.loaded().left_out, [""; 0]);
    }
    let text = format!("\u{feff}{}", triangle().with("/buffers/0", json!({ "uri": "a.bin" })).json);
    assert_eq!(load(&[("a.gltf", text.as_bytes()), ("a.bin", &triangle().data)]).unwrap().triangles.len(), 1);
}

#[test]
fn what_is_not_drawn_is_named_and_the_rest_loads() {
    let root = |keys: Value| Model::triangle().with("", keys);
    let beside = |primitive: Value| {
        let mut model = Model::triangle();
        model.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
        model
    };
    let material = |keys: Value| Model::triangle().with_embedded_texture().with("/materials/0", keys);
    let pointer = json!({ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] });
    let lights = json!({ "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point" }] } } });
    let variants = json!({ "extensions": { "KHR_materials_variants": { "variants": [{}, {}] } } });
    let scenes = json!({ "scenes": [{ "nodes": [0] }, { "nodes": [1] }], "nodes": [{ "mesh": 0 }, { "mesh": 0 }] });
    let cases = [
        (root(json!({ "animations": [pointer] })), "1 animation"),
        (root(json!({ "cameras": [{}] })).with("/nodes/0", json!({ "camera": 0 })), "1 camera"),
        (root(lights).with("", requiring("KHR_lights_punctual")), "1 light"),
        (root(variants), "2 material variants"),
        (root(scenes), "1 object outside its main scene"),
        (root(requiring("KHR_materials_sheen")), "the extension KHR_materials_sheen"),
        (root(json!({ "extensionsUsed": ["ACME_fur"] })), "the extension ACME_fur"),
        (beside(json!({ "attributes": { "POSITION": 1 }, "mode": 0 })), "points"),
        (beside(json!({ "attributes": { "POSITION": 1 }, "mode": 3 })), "lines"),
        (beside(json!({ "attributes": { "NORMAL": 2 } })), "primitives with no positions"),
        (Model::triangle().attribute("_WIND", [[0.0; 2]; 3]), "the attribute _WIND"),
        (Model::triangle().attribute("COLOR_1", [[0.0; 3]; 3]), "the attribute COLOR_1"),
        (Model::triangle().with(PRIMITIVE, json!({ "targets": [{ "COLOR_0": 2 }] })), "morphing of COLOR_0"),
        (material(json!({ "normalTexture": { "index": 0 } })), "normal maps"),
        (material(json!({ "occlusionTexture": { "index": 0 } })), "occlusion maps"),
        (
            material(json!({})).with("/textures/0", json!({ "source": null })),
            "textures with no PNG, JPEG or WebP image",
        ),
        (
            material(json!({})).with(ATTRIBUTES, json!({ "TEXCOORD_0": null })),
            "textures on meshes that lack TEXCOORD_0",
        ),
    ];
    for (model, name) in cases {
        assert_eq!(model.loaded().left_out, [name]);
        assert_triangle(&model, CORNERS, Vec3::Z);
    }
}

#[test]
fn a_file_that_cannot_be_drawn_says_what_to_change() {
    let root = |keys: Value| Model::triangle().with("", keys);
    let mut many = Model::triangle();
    let places = many.push("accessors", json!({ "type": "VEC3", "componentType": FLOAT, "count": 2_000_001 }));
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    for (model, cause) in [
        (root(requiring("KHR_draco_mesh_compression")), "without Draco"),
        (root(requiring("EXT_meshopt_compression")), "without meshopt"),
        (root(requiring("KHR_texture_basisu")), "with PNG, JPEG or WebP textures"),
        (root(requiring("ACME_fur")), "needs the extension ACME_fur"),
        (root(json!({ "asset": { "version": "1.0" }, "nodes": {} })), "export it as glTF 2.0"),
        (Model::triangle().with(PRIMITIVE, json!({ "mode": 1 })), "no triangles to draw, only lines"),
        (many.with("/nodes/0", json!({ "extensions": instancing })), "2000001 triangles are over the limit"),
    ] {
        let message = load(&[("thing.glb", &model.glb())]).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn quantized_and_sparse_accessors_give_the_same_triangle() {
    let mut model = Model::triangle().with("", requiring("KHR_mesh_quantization"));
    let corners: [[i16; 4]; 3] = [[-100, 0, 0, 0], [0, 0, 0, 0], [-100, 100, 0, 0]];
    let positions = model.accessor("VEC3", SIGNED_SHORT, 3, bytemuck::cast_slice(&corners));
    let normals = model.accessor("VEC3", SIGNED_BYTE, 3, &[0, 0, 127, 0].repeat(3));
    let uvs = model.accessor("VEC2", SIGNED_BYTE, 3, &[0, 0, 127, 128, 0, 0]);
    let model = model
        .with(ATTRIBUTES, json!({ "POSITION": positions, "NORMAL": normals, "TEXCOORD_0": uvs }))
        .with(&format!("/bufferViews/{positions}"), json!({ "byteStride": 8 }))
        .with(&format!("/bufferViews/{normals}"), json!({ "byteStride": 4 }))
        .with(&format!("/accessors/{uvs}"), json!({ "normalized": true }))
        .with("/nodes/0", json!({ "translation": [1, 0, 0], "scale": [0.01, 0.01, 0.01] }))
        .with_embedded_texture();
    assert_triangle(&model, CORNERS, Vec3::Z);
    assert_eq!(model.mesh().vertices[1].uv, vec2(1.0, -1.0));

    let indices = json!({ "bufferView": 0, "byteOffset": 1, "componentType": BYTE });
    let sparse = json!({ "count": 2, "indices": indices, "values": { "bufferView": 1, "byteOffset": 12 } });
    let over_zeros = Model::triangle().with("/accessors/1", json!({ "bufferView": null, "sparse": sparse }));
    assert_triangle(&over_zeros, CORNERS, Vec3::Z);
}

#[test]
fn strips_and_fans_face_one_way() {
    for (mode, corners) in
        [(5, [[0., 0.], [1., 0.], [0., 1.], [1., 1.]]), (6, [[0., 0.], [1., 0.], [1., 1.], [0., 1.]])]
    {
        let mut model = Model::triangle();
        let positions = model.floats(&corners.map(|[x, y]| [x, y, 0.0]));
        let keys = json!({ "mode": mode, "indices": null, "attributes": { "POSITION": positions } });
        let mesh = model.with(PRIMITIVE, keys).mesh();
        assert_eq!(mesh.triangles.len(), 2);
        assert!(mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
    }
}

#[test]
fn morph_targets_take_the_weights_of_their_node_or_else_their_mesh() {
    let mut model = Model::triangle();
    let targets = [[4., 0., 0.], [0., 4., 0.]].map(|by| json!({ "POSITION": model.floats(&[by; 3]) }));
    let model = model.with(PRIMITIVE, json!({ "targets": targets }));
    assert_triangle(&model, CORNERS, Vec3::Z);
    let model = model.with("/meshes/0", json!({ "weights": [0.5, 0.25] }));
    assert_triangle(&model, shifted([2., 1., 0.]), Vec3::Z);
    assert_triangle(&model.with("/nodes/0", json!({ "weights": [0, 1] })), shifted([0., 4., 0.]), Vec3::Z);
}

#[test]
fn a_skin_uses_every_set_of_weights_and_joints_outside_the_scene() {
    let skinned = Model::triangle().skinned();
    assert_triangle(&skinned.clone().with("/scenes/0", json!({ "nodes": [0] })), shifted([0., 2., 0.]), Vec3::Z);
    // Half on the joint that has risen by 2, and half on the mesh's node, which is at 9.
    let mut model = skinned.with("/skins/0", json!({ "joints": [1, 0] }));
    let joints = model.accessor("VEC4", BYTE, 3, &[1; 12]);
    let model = model.attribute("WEIGHTS_1", [[1., 0., 0., 0.]; 3]).with(ATTRIBUTES, json!({ "JOINTS_1": joints }));
    assert_triangle(&model, shifted([4.5, 5.5, 4.5]), Vec3::Z);
}

#[test]
fn instances_are_placed_within_their_node_and_invisible_nodes_are_not() {
    let mut model = Model::triangle().with("", requiring("EXT_mesh_gpu_instancing"));
    let attributes = json!({
        "TRANSLATION": model.floats(&[[0., 0., 0.], [5., 0., 0.]]),
        "ROTATION": model.floats(&[[0., 0., 0., 1.], [0., 0., 1., 0.]]),
        "SCALE": model.floats(&[[1.; 3], [2.; 3]]),
    });
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    let nodes = json!([
        { "mesh": 0, "translation": [0, 0, 7], "extensions": instancing, "children": [1] },
        { "extensions": { "KHR_node_visibility": { "visible": false } }, "children": [2] },
        { "mesh": 0 },
    ]);
    let mesh = model.with("", json!({ "nodes": nodes })).mesh();
    let corners: Vec<[f32; 3]> = mesh.vertices.iter().map(|vertex| vertex.position.into()).collect();
    assert_eq!(corners, [shifted([0., 0., 7.]), [[5., 0., 7.], [3., 0., 7.], [5., -2., 7.]]].concat());
}

#[test]
fn each_texture_reads_its_own_set_of_coordinates() {
    let moved = json!({ "KHR_texture_transform": { "texCoord": 0, "offset": [2, 0] } });
    let glow =
        json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0, "texCoord": 1, "extensions": moved } });
    let model = Model::triangle()
        .with_embedded_texture()
        .attribute("TEXCOORD_1", [[0.5; 2]; 3])
        .with("/materials/0", glow)
        .with("/materials/0/pbrMetallicRoughness/baseColorTexture", json!({ "texCoord": 1 }));
    let vertex = model.mesh().vertices[1];
    assert_eq!((vertex.uv, vertex.emission_uv), (Vec2::splat(0.5), vec2(3.0, 0.0)));
}

#[test]
fn a_webp_texture_loads() {
    let mut model = Model::triangle();
    let view = model.view(&encode(&RgbaImage::from_pixel(2, 2, TEXEL), ImageFormat::WebP));
    let model = model
        .textured(json!({ "bufferView": view, "mimeType": "image/webp" }))
        .with("", requiring("EXT_texture_webp"))
        .with("/textures/0", json!({ "source": null, "extensions": { "EXT_texture_webp": { "source": 0 } } }));
    assert_eq!(model.mesh().material.unwrap().base.unwrap().image[(1, 1)], TEXEL);
}

#[test]
fn a_material_that_is_blended_in_name_only_costs_no_blending() {
    let blended = json!({ "alphaMode": "BLEND" });
    assert_eq!(Model::triangle().with("/materials/0", blended.clone()).mesh().material, None);
    let textured = Model::triangle().with_embedded_texture().with("/materials/0", blended);
    assert_eq!(textured.mesh().material.unwrap().alpha, AlphaMode::Opaque);
    assert!(textured.attribute("COLOR_0", [[1., 1., 1., 0.5]; 3]).mesh().is_blended());
}

#[test]
fn too_many_pixels_are_refused_from_the_headers_alone() {
    // A lossless WebP that says it is 8192 pixels a side, and then ends.
    let header = [&b"RIFF\x12\0\0\0WEBPVP8L\x06\0\0\0\x2f"[..], &(8191_u32 | 8191 << 14).to_le_bytes(), &[0]].concat();
    for (count, words) in [(2, "not a PNG"), (3, "limit of 150000000 pixels")] {
        let mut model = Model::triangle();
        let image = json!({ "bufferView": model.view(&header), "mimeType": "image/webp" });
        let mut model = model.textured(image.clone());
        let primitive = model.json.pointer(PRIMITIVE).unwrap().clone();
        for _ in 1..count {
            let source = model.push("images", image.clone());
            let index = model.push("textures", json!({ "source": source }));
            let mut primitive = primitive.clone();
            let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index } } });
            primitive["material"] = model.push("materials", material).into();
            model.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
        }
        let error = load(&[("model.glb", &model.glb())]).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
#[cfg(feature = "tools")]
fn an_emission_or_diffuse_image_that_cannot_be_read_is_left_out() {
    let glowing = json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 } });
    let glossy = json!({ "KHR_materials_pbrSpecularGlossiness": { "diffuseTexture": { "index": 0 } } });
    for (material, name) in [(glowing, "emission"), (json!({ "extensions": glossy }), "diffuse")] {
        let model = Model::triangle().textured(json!({ "uri": "gone.png" }));
        let model = model.with("/materials/0", json!({ "pbrMetallicRoughness": {} })).with("/materials/0", material);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("thing.glb"), model.glb()).unwrap();
        let text = "version = 1\n[player]\n[[model]]\nfile = 'thing.glb'";
        let level = inkfall::level::Level::parse(inkfall::level::Source::new(folder.path().join("a.toml"), text));
        let level = level.unwrap_or_else(|report| panic!("{report}"));
        assert_eq!(level.assets.models["thing.glb"].meshes[0].material, None, "it is plain, and does not glow");
        assert!(level.assets.files.contains(&folder.path().join("gone.png")), "it reloads once the image is there");
        let warnings = inkfall::check::warnings(&inkfall::sim::Sim::new(level.into()));
        let names_it = |message: &str| message.contains(&format!("{name} image 0")) && message.contains("gone.png");
        assert!(warnings.iter().any(|warning| names_it(&warning.message)), "{warnings:?}");
    }
}
