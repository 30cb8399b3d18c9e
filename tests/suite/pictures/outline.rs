//! White things under a white sky, so that all that shows is ink.

use std::collections::HashSet;

use glam::{IVec2, Vec3, ivec2, vec3};

use super::studio::*;

const FLOOR: Block = Block([0.0, -0.5, 0.0], [1000.0, 1.0, 1000.0]);
const CUBE: Block = Block([1.3, 0.5, -5.0], [1.0; 3]);
const EYE: Vec3 = vec3(0.0, 2.0, 0.0);
const PITCHED: [f32; 3] = [-5.0, 0.0, 0.0];

fn inked(keys: &str, level: &str) -> Shot {
    Shot::of(&format!("{WHITE_SKY}outline = {{ color = '#000', {keys} }}\n{level}"))
}

fn ink(picture: &Picture, pixel: IVec2) -> f32 {
    1.0 - picture.at(pixel).x
}

fn stray_ink(picture: &Picture, should_be_clean: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    picture.pixels().filter(|&pixel| ink(picture, pixel) > 0.02 && should_be_clean(pixel)).take(8).collect()
}

/// A slab that fills the view left of the centre.
fn slab(distance: f32) -> String {
    white(&[Block([-distance, 0.0, -distance], [2.0 * distance, 4.0 * distance, 0.01])])
}

#[test]
fn roberts_lines_fall_where_the_cross_reaches_the_threshold() {
    let blocks = [Block([0.0, -0.5, 0.0], [300.0, 1.0, 300.0]), CUBE, Block([-3.1, 3.0, -11.0], [2.0, 6.0, 1.0])];
    for (t, threshold) in [(1, 0.01), (3, 0.01), (2, 0.0001), (1, 0.000_001), (4, 0.9)] {
        let keys = format!("method = 'roberts', thickness = {t}, threshold = {threshold}");
        let mut shot = inked(&keys, &white(&blocks)).from(EYE, PITCHED);
        let picture = shot.take();
        let d = |pixel: IVec2| shot.cast(&blocks, pixel.max(IVec2::ZERO)).map_or(1.0, |hit| hit.depth / 200.0);
        let is_ink =
            |p: IVec2| (d(p) - d(p - t)).powi(2) + (d(p - ivec2(0, t)) - d(p - ivec2(t, 0))).powi(2) >= threshold;
        let mut lines = 0;
        for pixel in picture.pixels() {
            // Smoothing leaves a straight line as it is, and rounds the rest.
            let near = picture.around(pixel).map(is_ink);
            if (0..9).all(|n| near[n] == near[n % 3]) || (0..9).all(|n| near[n] == near[n / 3 * 3]) {
                picture.assert_at(pixel, Vec3::splat(f32::from(!near[4])), 0.02);
                lines += u32::from(near[4]);
            }
        }
        assert!(lines > 50, "{keys}");
    }
}

#[test]
fn a_floor_gets_no_ink_at_any_slant_or_distance_from_the_origin() {
    for (origin, height, angles) in [
        (Vec3::ZERO, 2.0, PITCHED),
        (Vec3::ZERO, 0.3, [-1.0, 40.0, 25.0]),
        (vec3(2000.0, 0.0, -2000.0), 2.0, [-5.0, 20.0, 0.0]),
        (vec3(-2000.0, 2000.0, 2000.0), 0.3, [-20.0, -33.0, -10.0]),
    ] {
        // Two blocks, with a seam in view.
        let floor = [-247.0, 253.0].map(|x| Block((origin + vec3(x, -0.5, 0.0)).into(), [500.0, 1.0, 1000.0]));
        for thickness in ["thickness = 2", "thickness = 6"] {
            let mut shot = inked(thickness, &white(&floor)).from(origin + Vec3::Y * height, angles).sized(640, 360);
            let picture = shot.take();
            // The floor's far rim is a true edge.
            let is_below_rim = |pixel: IVec2| shot.cast(&floor, pixel - ivec2(0, 5)).is_some();
            assert_eq!(stray_ink(&picture, is_below_rim), [], "at {origin}, {height} m up, {thickness}");
        }
    }
}

#[track_caller]
fn assert_line(shot: &Shot, picture: &Picture, from: Vec3, to: Vec3) {
    for step in 0..=100 {
        let pixel = shot.pixel_of(from.lerp(to, step as f32 / 100.0));
        let darkest = picture.around(pixel).map(|near| ink(picture, near)).into_iter().fold(0.0, f32::max);
        assert!(darkest > 0.5, "the line from {from} to {to} has only {darkest} ink at {pixel}");
    }
}

#[test]
fn a_cube_has_its_whole_rim_and_its_creases_and_nothing_else() {
    let mut shot = inked("", &white(&[FLOOR, CUBE])).from(EYE, PITCHED).sized(1280, 720);
    let picture = shot.take();
    // Bits 0, 1 and 2 of a corner are its right, top and front.
    let corner = |bits: u8| Vec3::from(CUBE.0) + Vec3::from([0, 1, 2].map(|bit| f32::from(bits >> bit & 1) - 0.5));
    for (from, to) in [(0, 2), (2, 3), (3, 7), (7, 5), (5, 4), (4, 0), (6, 2), (6, 7), (6, 4)] {
        assert_line(&shot, &picture, corner(from), corner(to));
    }
    let face = |pixel: IVec2| shot.cast(&[CUBE], pixel).map(|hit| hit.axis);
    let is_mid_face =
        |pixel: IVec2| picture.around(pixel).iter().all(|&near| face(pixel + (near - pixel) * 3) == face(pixel));
    assert_eq!(stray_ink(&picture, is_mid_face), []);
}

#[test]
fn the_far_rim_of_a_low_step_is_unbroken() {
    let step = Block([0.0, 0.15, -14.0], [4.0, 0.3, 4.0]);
    let mut shot = inked("", &white(&[FLOOR, step])).from(EYE, [-5.0, 0.0, 3.0]).sized(256, 720);
    let picture = shot.take();
    assert_line(&shot, &picture, vec3(-2.0, 0.3, -16.0), vec3(2.0, 0.3, -16.0));
}

#[test]
fn curved_surfaces_have_a_rim_and_no_speckle() {
    for (shape, radius, distance) in [
        ("sphere", 1.0, 2.6),
        ("sphere", 1.0, 12.0),
        ("sphere", 5.0, 150.0),
        ("cylinder", 1.0, 2.6),
        ("cylinder", 4.0, 150.0),
    ] {
        let height = if shape == "sphere" { 2.0 * radius } else { 400.0 };
        let block = Block([0.0, 0.0, -distance], [2.0 * radius, height, 2.0 * radius]);
        let level = block.flat("#fff", &format!("shape = '{shape}'; rotation = [0, 17, 0]"));
        // Toward the side of a wide view, where perspective exaggerates every bend, and at two widths.
        for (yaw, thickness) in [(0.0, "thickness = 1"), (25.0, "thickness = 1"), (0.0, "thickness = 3")] {
            let mut shot = inked(thickness, &level).from(Vec3::ZERO, [0.0, yaw, 0.0]).sized(1280, 720);
            let picture = shot.take();
            let inner = (radius / distance).asin() * 0.98 - 5.0 / shot.focal_length();
            let along = vec3(1.0, f32::from(shape == "sphere"), 1.0);
            let is_inside = |pixel: IVec2| (shot.ray(pixel) * along).angle_between(Vec3::NEG_Z) < inner;
            assert_eq!(stray_ink(&picture, is_inside), [], "{shape} at {distance}, yaw {yaw}, {thickness}");
            assert!((0..1280).any(|x| ink(&picture, ivec2(x, 360)) > 0.5), "{shape} at {distance}");
        }
    }
}

/// The ink along the middle row, across the edge of a slab.
fn section(level: &str, height: u32, roll: f32) -> Vec<f32> {
    let picture = inked("", level).from(Vec3::ZERO, [0.0, 0.0, roll]).sized(32, height).take();
    (0..32).map(|x| ink(&picture, ivec2(x, height as i32 / 2))).collect()
}

#[test]
fn lines_keep_their_share_of_the_height_and_grow_no_halo() {
    let usual: f32 = section(&slab(5.0), 720, 0.0).iter().sum();
    assert!((1.0..2.0).contains(&usual), "{usual}");
    for height in [360, 900, 1080, 1440, 2160] {
        for roll in [0.0, 45.0_f32] {
            let line = section(&slab(5.0), height, roll);
            let width = line.iter().sum::<f32>() * roll.to_radians().cos();
            let share = width / (usual * height as f32 / 720.0);
            // Square pixels make a slanting line up to √2 times as wide.
            let most = if roll > 0.0 && height < 1080 { 1.5 } else { 1.15 };
            assert!((0.75..most).contains(&share), "{share} times as wide at {height}, rolled by {roll}");
            let greys = line.iter().filter(|ink| (0.1..0.9).contains(*ink)).count();
            assert!(roll > 0.0 || greys <= 2, "at {height}: {line:?}");
        }
    }
}

#[test]
fn lines_sink_into_the_fog() {
    let [clear, hazy, hazier, lost] = [5.0, 20.0, 35.0, 51.0]
        .map(|distance| section(&format!("fog = {{ start = 10, end = 50 }}\n{}", slab(distance)), 720, 0.0))
        .map(|line| line.iter().sum::<f32>());
    assert!(clear > 1.0 && hazy < clear * 0.85 && hazier < hazy * 0.6 && hazier > 0.0, "{clear} {hazy} {hazier}");
    assert_eq!(lost, 0.0);
}

#[test]
fn a_thickness_of_0_draws_nothing_even_on_what_is_faded() {
    for method in ["planar", "roberts"] {
        let level = slab(9.0) + &Block([0.0, 0.0, -4.0], [1.0; 3]).flat("#fff", "tags = ['fade']");
        let picture = inked(&format!("method = '{method}', thickness = 0"), &level).faded().take();
        assert_eq!(stray_ink(&picture, |_| true), [], "{method}");
    }
}

#[test]
fn a_slanting_line_is_smoother_than_stairs() {
    let roll = 20.0_f32;
    let picture = inked("", &slab(5.0)).from(Vec3::ZERO, [0.0, 0.0, roll]).sized(64, 720).take();
    let strays = (320..400).map(|y| {
        let moment = |power: i32| (0..64).map(|x| ink(&picture, ivec2(x, y)) * (x as f32).powi(power)).sum::<f32>();
        moment(1) / moment(0) + y as f32 * roll.to_radians().tan()
    });
    let strays: Vec<f32> = strays.collect();
    let mean = strays.iter().sum::<f32>() / 80.0;
    let spread = (strays.iter().map(|stray| (stray - mean).powi(2)).sum::<f32>() / 80.0).sqrt();
    // Whole pixels stray from a straight line by 1/√12 of a pixel.
    assert!(spread < 0.75 / 12.0_f32.sqrt(), "{spread}");
    // Unsmoothed, there are three shades: paper, ink, and the line's fainter far side.
    let shades: HashSet<u8> = picture.0.pixels().map(|pixel| pixel[0] / 16).collect();
    assert!(shades.len() >= 6, "{shades:?}");
}
