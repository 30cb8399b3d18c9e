//! glTF materials, on a square that stands 4 m ahead and is 2 m a side.

use glam::{Vec3, vec3};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::studio::*;
use crate::models::builder::{Model, PRIMITIVE, encode};

const WALL: Block = Block([0.0, 0.0, -9.0], [40.0, 40.0, 1.0]);
const YELLOW: Vec3 = vec3(1.0, 1.0, 0.0);
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
/// The sun is behind the camera.
const SUNLIT: &str = "sun = { yaw = 180, elevation = 20, color = '#fff', shade = '#888' }\n";
const UNLIT: &str = "KHR_materials_unlit";

/// `u` runs from 0 to `repeats` across it.
fn square(material: Value, repeats: f32) -> Model {
    let corners = [[0., 0.], [1., 0.], [1., 1.], [0., 0.], [1., 1.], [0., 1.0_f32]];
    let mut model = Model::triangle();
    let attributes = json!({
        "POSITION": model.floats(&corners.map(|[x, y]| [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0])),
        "TEXCOORD_0": model.floats(&corners.map(|[x, y]| [x * repeats, y])),
    });
    model.with(PRIMITIVE, json!({ "attributes": attributes, "indices": null })).with("/materials/0", material)
}

/// Texture 0 is one row of texels.
fn with_row(mut model: Model, texels: &[[u8; 4]], sampler: Value) -> Model {
    let image = RgbaImage::from_fn(texels.len() as u32, 1, |x, _| Rgba(texels[x as usize]));
    let image = json!({ "bufferView": model.view(&encode(&image, ImageFormat::Png)), "mimeType": "image/png" });
    model.with("", json!({ "images": [image], "samplers": [sampler], "textures": [{ "source": 0, "sampler": 0 }] }))
}

fn nearest() -> Value {
    json!({ "magFilter": 9728, "minFilter": 9728 })
}

fn tinted(mode: &str, color: [f32; 4]) -> Value {
    json!({ "alphaMode": mode, "pbrMetallicRoughness": { "baseColorFactor": color }, "extensions": { UNLIT: {} } })
}

fn textured(mode: &str) -> Value {
    let texture = json!({ "baseColorTexture": { "index": 0 } });
    json!({ "alphaMode": mode, "pbrMetallicRoughness": texture, "extensions": { UNLIT: {} } })
}

fn shot(model: &Model, level: &str, keys: &str) -> Shot {
    let level = format!("{level}[[model]]\nfile = 'a.glb'\nposition = [0, 0, -4]\n{keys}");
    Shot::with_files(&level, &[("a.glb", model.glb())])
}

/// Checks colours at even steps across the square.
#[track_caller]
fn assert_bands(mut shot: Shot, colors: &[Vec3]) {
    let picture = shot.take();
    for (index, &color) in colors.iter().enumerate() {
        let x = (2 * index + 1) as f32 / colors.len() as f32 - 1.0;
        picture.assert_at(shot.pixel_of(shot.camera.position + vec3(x, 0.1, -4.0)), color, 2.0 * LEVEL);
    }
}

#[track_caller]
fn assert_before_yellow(model: &Model, colors: &[Vec3]) {
    assert_bands(shot(model, &WALL.flat("#ff0", ""), ""), colors);
}

#[test]
fn emission_shows_in_shade_and_adds_to_the_light() {
    let glowing = |base: [f32; 4], emission: [f32; 3]| {
        square(json!({ "pbrMetallicRoughness": { "baseColorFactor": base }, "emissiveFactor": emission }), 1.0)
    };
    let black = [0., 0., 0., 1.];
    assert_before_yellow(&glowing(black, [0., 1., 0.]), &[Vec3::Y]);
    // Linear 0.25 twice is 0.5, which is 188 in sRGB.
    let half = 188.0 * LEVEL;
    assert_bands(shot(&glowing([0.25, 0., 0., 1.], [0.25, 0., 0.]), SUNLIT, ""), &[Vec3::X * half]);
    let strength = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 5 } });
    let keys = json!({ "emissiveTexture": { "index": 0 }, "extensions": strength });
    let strong = with_row(glowing(black, [0.1, 1., 1.]).with("/materials/0", keys), &[RED, BLUE], nearest());
    assert_before_yellow(&strong, &[Vec3::X * half, Vec3::Z]);
}

#[test]
fn specular_glossiness_gives_its_diffuse_colour() {
    let diffuse = json!({ "diffuseFactor": [1, 0, 0, 1], "diffuseTexture": { "index": 0 } });
    let model = square(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": diffuse } }), 1.0);
    assert_bands(shot(&with_row(model, &[[255; 4], BLUE], nearest()), SUNLIT, ""), &[Vec3::X, Vec3::ZERO]);
}

#[test]
fn each_alpha_mode_reads_the_factor_and_the_texture() {
    let blue = |mode: &str, alpha: f32| square(tinted(mode, [0., 0., 1., alpha]), 1.0);
    assert_before_yellow(&blue("OPAQUE", 0.1), &[Vec3::Z]);
    assert_before_yellow(&blue("BLEND", 0.1), &[YELLOW.lerp(Vec3::Z, 0.1)]);
    assert_before_yellow(&blue("MASK", 0.4), &[YELLOW]);
    assert_before_yellow(&blue("MASK", 0.35).with("/materials/0", json!({ "alphaCutoff": 0.35 })), &[Vec3::Z]);
    assert_before_yellow(&blue("MASK", 1.0).with("/materials/0", json!({ "alphaCutoff": 1.1 })), &[YELLOW]);
    let row = |material: Value| with_row(square(material, 1.0), &[[0, 0, 255, 0], [0, 0, 255, 102], BLUE], nearest());
    assert_before_yellow(&row(textured("OPAQUE")), &[Vec3::Z; 3]);
    assert_before_yellow(&row(textured("MASK")), &[YELLOW, YELLOW, Vec3::Z]);
    assert_before_yellow(&row(textured("BLEND")), &[YELLOW, YELLOW.lerp(Vec3::Z, 0.4), Vec3::Z]);
    let glass = json!({ "KHR_materials_transmission": { "transmissionFactor": 1 } });
    assert_before_yellow(
        &row(textured("OPAQUE")).with("/materials/0/extensions", glass),
        &[YELLOW.lerp(Vec3::Z, 0.25); 3],
    );
}

#[test]
fn samplers_filter_and_wrap_as_they_say() {
    let row = |repeats: f32, sampler: Value| with_row(square(textured("OPAQUE"), repeats), &[RED, BLUE], sampler);
    let (red, blue) = (Vec3::X, Vec3::Z);
    assert_before_yellow(&row(1.0, nearest()), &[red, red, red, blue, blue, blue]);
    for (wrap, bands) in [
        (10497, [red, blue, red, blue, red, blue]),
        (33648, [red, blue, blue, red, red, blue]),
        (33071, [red, blue, blue, blue, blue, blue]),
    ] {
        assert_before_yellow(&row(3.0, nearest()).with("/samplers/0", json!({ "wrapS": wrap })), &bands);
    }
    let middle = |model: Model| {
        let mut shot = shot(&model, "", "");
        shot.take().at(shot.pixel_of(vec3(0.0, 0.1, -4.0)))
    };
    let is_purple = |color: Vec3| color.abs_diff_eq(vec3(0.5, 0.0, 0.5), 0.04);
    assert!(is_purple(middle(row(1.0, json!({})))));
    // A whole number of repeats to each pixel: only a mipmap mixes the two texels.
    let fine = |min_filter: u32| middle(row(4.0 * 144.0 * 3f32.sqrt() / 4.0, json!({ "minFilter": min_filter })));
    assert!(is_purple(fine(9984)) && !is_purple(fine(9728)));
}

#[test]
fn glass_is_blended_whether_it_is_still_moving_or_faded() {
    let model = with_row(square(textured("BLEND"), 1.0), &[[0, 0, 255, 102], BLUE], nearest());
    let wall = WALL.flat("#ff0", "");
    let bands = |opacity: f32| [0.4, 1.0].map(|alpha| YELLOW.lerp(Vec3::Z, alpha * opacity));
    assert_bands(shot(&model, &wall, "tags = ['fade']").faded(), &bands(0.25));
    let moved = shot(&model, &wall, "motion = { offset = [5, 0, 0], seconds = 0.05, pause = 1 }").after(20);
    assert_bands(moved.from(Vec3::X * 5.0, [0.0; 3]), &bands(1.0));
}

#[test]
fn glass_is_sorted_with_itself_and_with_faded_walls_and_is_covered_by_solid_ones() {
    let mut panes = square(tinted("BLEND", [0., 0., 1., 0.4]), 1.0);
    let mut red = panes.json["meshes"][0].clone();
    red["primitives"][0]["material"] = panes.push("materials", tinted("BLEND", [1., 0., 0., 0.4])).into();
    panes.push("meshes", red);
    let nodes =
        json!([{ "mesh": 0 }, { "mesh": 1, "translation": [0, 0, -1] }, { "mesh": 0, "translation": [0, 0, -3] }]);
    let panes = panes.with("", json!({ "nodes": nodes, "scenes": null }));
    let level = WALL.flat("#ff0", "") + &Block([0.0, 0.0, -6.0], [3.0, 3.0, 0.2]).flat("#0f0", "tags = ['fade']");
    let seen = YELLOW.lerp(Vec3::Z, 0.4).lerp(Vec3::Y, 0.25).lerp(Vec3::X, 0.4).lerp(Vec3::Z, 0.4);
    assert_bands(shot(&panes, &level, "").faded(), &[seen]);
    assert_bands(shot(&panes, &Block([0.0, 0.0, -2.0], [1.0; 3]).flat("#0f0", ""), ""), &[Vec3::Y]);
}

#[test]
fn a_hidden_model_shows_only_in_a_lens_with_its_holes() {
    let lens = "[[lens]]\nposition = [0, 0, -1]\nsize = [9, 9]\nshow = 'depth'\nrange = 10\n";
    let (wall, model) = (Vec3::splat(0.85), Vec3::splat(0.4));
    for (mode, bands) in [("MASK", [wall, wall, model]), ("BLEND", [wall, model, model])] {
        let model = with_row(square(textured(mode), 1.0), &[[0; 4], [0, 0, 255, 51], BLUE], nearest());
        assert_bands(shot(&model, &WALL.flat("#ff0", ""), "tags = ['hidden']"), &[YELLOW; 3]);
        assert_bands(shot(&model, &(WALL.flat("#ff0", "") + lens), "tags = ['hidden']"), &bands);
    }
}

#[test]
fn the_sun_shines_through_faint_glass_and_not_through_dense() {
    for (alpha, floor) in [(0.2, Vec3::ONE), (0.8, rgb(0x888888))] {
        let level = Block([0.0, -2.5, -4.0], [20.0, 1.0, 20.0]).with("color = '#fff'");
        let mut shot = shot(&square(tinted("BLEND", [0., 0., 1., alpha]), 1.0), &level, "rotation = [-90, 0, 0]");
        shot.take().assert_at(shot.pixel_of(vec3(0.0, -2.0, -4.0)), floor, 0.05);
    }
}
