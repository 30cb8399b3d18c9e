//! Models, shadows, targets of every format and size, and what a frame costs.

use glam::{IVec2, UVec2, Vec2, Vec3, ivec2, uvec2, vec3};
use inkfall::render::{Offscreen, Renderer, Shaders, Stats};
use inkfall::scene::Quality;
use serde_json::{Value, json};

use super::studio::*;

const FLOOR: Block = Block([0.0, -0.5, 0.0], [60.0, 1.0, 60.0]);
const SHADE: u32 = 0x888888;

fn quarters(uv: Vec2) -> Vec3 {
    vec3(f32::from(uv.x > 0.5), f32::from(uv.y > 0.5), 1.0)
}

/// A glTF square, 2 m a side and facing up, that hangs 2 m over the origin.
fn square(material: Value, keys: &str, level: &str) -> Shot {
    let clear_on_the_left = |x, _| image::Rgba([255, 0, 0, if x < 32 { 0u8 } else { 255 }]);
    square_with_mask(material, keys, level, &image::RgbaImage::from_fn(64, 1, clear_on_the_left))
}

/// `mask` is texture 1.
fn square_with_mask(material: Value, keys: &str, level: &str, mask: &image::RgbaImage) -> Shot {
    let corners = [[-1., 1.], [1., 1.], [1., -1.], [-1., 1.], [1., -1.], [-1., -1.0_f32]];
    let positions = corners.map(|[x, z]| [x, 0.0, z]);
    let uvs = corners.map(|corner| corner.map(|along| (along + 1.0) / 2.0));
    let data = [positions.as_flattened(), uvs.as_flattened()].concat();
    let model = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [material],
        "images": [{ "uri": "albedo.png" }, { "uri": "mask.png" }], "textures": [{ "source": 0 }, { "source": 1 }],
        "buffers": [{ "uri": "square.bin", "byteLength": 120 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 72 }, { "buffer": 0, "byteOffset": 72, "byteLength": 48 }],
        "accessors": [
            { "bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 6, "min": [-1, 0, -1], "max": [1, 0, 1] },
            { "bufferView": 1, "type": "VEC2", "componentType": 5126, "count": 6 },
        ],
    });
    let mut mask_file = std::io::Cursor::new(Vec::new());
    mask.write_to(&mut mask_file, image::ImageFormat::Png).unwrap();
    let files = [
        ("square.gltf", model.to_string().into_bytes()),
        ("square.bin", bytemuck::cast_slice(&data).to_vec()),
        ("albedo.png", png(quarters)),
        ("mask.png", mask_file.into_inner()),
    ];
    let level = format!("{level}[[model]]\nfile = 'square.gltf'\nposition = [0, 2, 0]\n{keys}");
    Shot::with_files(&level, &files).from(vec3(0.1, 5.0, 3.0), [-45.0, 0.0, 0.0])
}

#[test]
fn a_textured_model_is_lit_casts_a_shadow_and_fades() {
    let textured = || json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let level = "sun = { elevation = 90, color = '#fc9', shade = '#888' }\n".to_owned() + &FLOOR.with("color = '#fff'");
    let [mut opaque, mut faded] = [(); 2].map(|()| square(textured(), "tags = ['fade']", &level));
    faded = faded.faded();
    for (shot, opacity) in [(&mut opaque, 1.0), (&mut faded, 0.25)] {
        let (picture, sun) = (shot.take(), rgb(0xffcc99));
        for (x, z) in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
            let albedo = quarters((Vec2::new(x, -z) + 1.0) / 2.0);
            picture.assert_at(shot.pixel_of(vec3(x, 2.0, z)), sun.lerp(albedo * sun, opacity), 2.0 * LEVEL);
        }
        picture.assert_at(shot.pixel_of(vec3(0.0, 0.0, 0.6)), rgb(SHADE), 0.05);
        picture.assert_at(shot.pixel_of(vec3(1.5, 0.0, 0.6)), sun, LEVEL);
    }
}

#[test]
fn the_sun_shines_through_the_holes_that_a_texture_cuts() {
    let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 1 } }, "alphaMode": "MASK" });
    let mut shot = square(material, "", &FLOOR.with("color = '#fff'"));
    let picture = shot.take();
    picture.assert_at(shot.pixel_of(vec3(-0.5, 0.0, 0.6)), Vec3::ONE, LEVEL);
    picture.assert_at(shot.pixel_of(vec3(0.5, 0.0, 0.6)), rgb(SHADE), 0.05);
}

#[test]
fn a_cut_out_covers_as_much_at_any_distance_and_so_does_its_shadow() {
    // Red wires, 16 texels apart, with holes that are black. The last are faint, but above their cutoff.
    for (wire, alpha, cutoff, quality) in
        [(1, 255, 0.5, Quality::High), (4, 255, 0.5, Quality::Standard), (7, 127, 0.25, Quality::Standard)]
    {
        let texel = |x, y| image::Rgba(if x % 16 < wire || y % 16 < wire { [255, 0, 0, alpha] } else { [0; 4] });
        let share = 1.0 - (1.0 - wire as f32 / 16.0).powi(2);
        let texture = json!({ "baseColorTexture": { "index": 1 } });
        let material = json!({ "pbrMetallicRoughness": texture, "alphaMode": "MASK", "alphaCutoff": cutoff });
        let level = "outline = {}\n".to_owned() + &Block([0.0, -3.5, 0.0], [300.0, 1.0, 300.0]).with("color = '#00f'");
        let mut shot = square_with_mask(material, "", &level, &image::RgbaImage::from_fn(256, 256, texel));
        shot.quality = Some(quality);
        let mut mean_around = |eye: Vec3, pitch: f32, point: Vec3| {
            (shot.camera.position, shot.camera.rotation) = (eye, rotation([pitch, 0.0, 0.0]));
            let (picture, [min, max]) =
                (shot.take(), [-0.7, 0.7].map(|side| shot.pixel_of(point + vec3(side, 0.0, side))));
            let inside = picture.pixels().filter(|pixel| pixel.cmpge(min).all() && pixel.cmple(max).all());
            let (sum, count) =
                inside.fold((Vec3::ZERO, 0.0), |(sum, count), pixel| (sum + picture.at(pixel), count + 1.0));
            sum / count
        };
        for distance in [6.0, 11.0, 20.0, 45.0] {
            let red = mean_around(Vec3::Y * (2.0 + distance), -90.0, Vec3::Y * 2.0).x;
            assert!((red / share - 1.0).abs() < 0.12, "{red} for {share} at {distance} m");
        }
        // Shade is a little lighter on what faces up, and toward the sun.
        let shade = 1.08 * rgb(SHADE).z;
        let lit = (mean_around(Vec3::Y, -90.0, Vec3::Y * -3.0).z - shade) / (1.0 - shade);
        assert!((1.0 - lit - share).abs() < 0.06, "{lit} of the light passes {share}");
    }
}

#[test]
fn shadows_fall_away_from_the_sun_and_stay_put_as_the_camera_moves() {
    let level = "sun = { yaw = 90, elevation = 45, color = '#fff', shade = '#888' }\n".to_owned()
        + &FLOOR.with("color = '#fff'")
        + &Block([-9.0, 9.0, 0.0], [2.0, 0.02, 2.0]).with("rotation = [0, 20, 0]");
    let mut shot = Shot::of(&level).from(Vec3::Y * 4.0, [-90.0, 0.0, 0.0]);
    let first = shot.take();
    for (x, z, color) in [(0.0, 0.0, rgb(SHADE)), (0.9, 0.0, rgb(SHADE)), (1.3, 0.0, Vec3::ONE), (0.0, -1.3, Vec3::ONE)]
    {
        first.assert_at(shot.pixel_of(vec3(x, 0.0, z)), color, 0.05);
    }
    // By whole pixels of floor, so the picture only slides.
    for slide in [ivec2(1, 0), ivec2(7, 3), ivec2(20, 11)] {
        let metres = slide.as_vec2() * 4.0 / shot.focal_length();
        shot.camera.position = vec3(metres.x, 4.0, metres.y);
        let moved = shot.take();
        for pixel in moved.pixels().filter(|pixel| pixel.cmplt(ivec2(230, 130)).all()) {
            moved.assert_at(pixel, first.at(pixel + slide), 0.03);
        }
    }
}

#[test]
fn an_srgb_target_shows_the_same_picture() {
    let level = "sky = {}\nsea = {}\noutline = {}\n";
    let mut shot = square(json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.5, 0.5, 1] } }), "", level);
    let (plain, frame) = (shot.take(), shot.frame());
    let encoded = {
        let (gpu, format) = (&studio().gpu, Offscreen::FORMAT.add_srgb_suffix());
        let target = Offscreen::new(gpu, shot.size, format).unwrap();
        let mut renderer = Renderer::new(gpu, &Shaders::embedded(), format, QUICK);
        renderer.draw(shot.game.view.static_scene(), &frame, shot.size, &target.view);
        Picture(target.read(gpu).unwrap())
    };
    for picture in [&plain, &encoded] {
        picture.assert_at(shot.pixel_of(Vec3::Y * 2.0), Vec3::splat(188.0 * LEVEL), 0.5 * LEVEL);
    }
    plain.pixels().for_each(|pixel| encoded.assert_at(pixel, plain.at(pixel), 1.5 * LEVEL));
}

#[test]
fn at_high_quality_a_pixel_is_the_mean_of_four_samples() {
    let block = Block([0.0, 0.0, -5.0], [2.0; 3]);
    let angles = [0.0, 7.0, 12.0];
    let picture = Shot::of(&white(&[block])).from(Vec3::ZERO, angles).sized(96, 64).at_quality(Quality::High).take();
    let fine = Shot::of("").from(Vec3::ZERO, angles).sized(192, 128);
    let error = |pixel: IVec2| {
        let hits = (0..4).filter(|n| fine.cast(&[block], 2 * pixel + ivec2(n % 2, n / 2)).is_some());
        (picture.at(pixel).x - hits.count() as f32 / 4.0).abs()
    };
    // The rasteriser rounds corners to 1/256 of a pixel, which may move a sample or two across the edge.
    assert!(picture.pixels().filter(|&pixel| error(pixel) > LEVEL).count() <= 3);
    assert!(picture.pixels().filter(|&pixel| (0.2..0.8).contains(&picture.at(pixel).x)).count() > 40);
}

#[test]
fn any_size_is_drawn_or_refused() {
    let block = Block([0.0, 0.0, -3.0], [2.0; 3]);
    let level = "outline = {}\n".to_owned() + &block.flat("#f00", "");
    for (width, height) in [(1, 1), (911, 651)] {
        Shot::of(&level).sized(width, height).take().assert_at(uvec2(width, height).as_ivec2() / 2, Vec3::X, 0.0);
    }

    let mut shot = Shot::of(&level);
    let frame = shot.frame();
    let Studio { gpu, renderer } = &mut *studio();
    let too_wide = uvec2(2 * gpu.max_side(), 16);
    for size in [UVec2::ZERO, uvec2(5, 0), too_wide, UVec2::MAX] {
        let error = Offscreen::new(gpu, size, Offscreen::FORMAT).err().unwrap().to_string();
        assert!(error.contains(&format!("{}x{}", size.x, size.y)), "{error}");
    }
    let target = Offscreen::new(gpu, uvec2(gpu.max_side(), 8), Offscreen::FORMAT).unwrap();
    renderer.draw(shot.game.view.static_scene(), &frame, UVec2::ZERO, &target.view);
    Picture(target.read(gpu).unwrap()).assert_is(0.0, |_| Vec3::X);
    // A picture that is too large shrinks, and keeps its shape: the block is as wide as it is high.
    renderer.draw(shot.game.view.static_scene(), &frame, too_wide, &target.view);
    let picture = Picture(target.read(gpu).unwrap());
    let width = (0..gpu.max_side() as i32).filter(|&x| picture.at(ivec2(x, 4)).x > 0.5).count();
    assert!((6..=8).contains(&width), "{width}");
}

#[test]
fn a_steady_frame_costs_no_more_for_more_still_blocks() {
    let cost = |in_view: u32, out_of_view: u32| -> Stats {
        let row = |at: [f32; 3], count: u32, step: f32| {
            Block(at, [0.1; 3]).with(&format!("repeat = {{ count = {count}, step = [{step}, 0, 0] }}"))
        };
        let mut shot = Shot::of(&(row([0.0, 0.0, -5.0], in_view, 0.005) + &row([0.0, 0.0, 100.0], out_of_view, 1.0)));
        let frame = shot.frame();
        // One turn for both frames, or another test's scene might come between them.
        let Studio { gpu, renderer } = &mut *studio();
        let target = Offscreen::new(gpu, shot.size, Offscreen::FORMAT).unwrap();
        renderer.draw(shot.game.view.static_scene(), &frame, shot.size, &target.view);
        renderer.draw(shot.game.view.static_scene(), &frame, shot.size, &target.view)
    };
    let few = cost(1, 1);
    assert!(few.draw_calls > 0 && few.uploaded_bytes < 4096, "{few:?}");
    assert_eq!(cost(2000, 1), few);
    assert_eq!(cost(1, 2000), few);
}

#[test]
fn a_kept_shadow_map_gives_the_same_picture_as_a_fresh_one() {
    let level = "sun = { elevation = 50, color = '#fff', shade = '#444' }
        block = [
            { position = [0, -0.5, 0], size = [60, 1, 60] },
            { position = [1, 1, 2], size = [1, 2, 1] },
            { position = [-6, 2, 0], size = [2, 0.3, 2], motion = { offset = [12, 0, 3], seconds = 1 } },
            { position = [7, 1, -5], size = [4, 0.3, 1], shape = 'arch', motion = { spin = 200 } },
        ]";
    let from_above = || Shot::of(level).from(Vec3::Y * 14.0, [-90.0, 0.0, 0.0]);
    let mut kept = from_above();
    let mut studio = studio();
    let target = Offscreen::new(&studio.gpu, kept.size, Offscreen::FORMAT).unwrap();
    let mut draw = |shot: &mut Shot| {
        let frame = shot.frame();
        studio.renderer.draw(shot.game.view.static_scene(), &frame, shot.size, &target.view);
        target.read(&studio.gpu).unwrap()
    };
    let first = draw(&mut kept);
    let mut last = first.clone();
    for _ in 0..6 {
        kept = kept.after(7);
        last = draw(&mut kept);
    }
    assert!(last != first);
    assert!(last == draw(&mut from_above().after(42)));
}

#[test]
fn a_hazard_of_any_colour_is_half_red_stripes_and_half_dark() {
    for color in ["#fff", "#f40", "#000"] {
        let wall =
            format!("[[block]]\nposition = [0, 0, -4]\nsize = [30, 30, 1]\ncolor = '{color}'\ntags = ['hazard']");
        let picture = Shot::of(&wall).take();
        let share = |is_it: fn(Vec3) -> bool| {
            picture.pixels().filter(|&pixel| is_it(picture.at(pixel))).count() as f32 / picture.pixels().count() as f32
        };
        let shares = [share(|rgb| rgb.x > 0.75 && rgb.y < 0.3), share(|rgb| rgb.max_element() < 0.35)];
        assert!(shares.iter().all(|&share| share > 0.35), "{color}: {shares:?}");
    }
}
