//! Foam along shores, the shapes of geysers and falls, and what the robot does to the water.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, vec3};
use inkfall::game::Command;
use inkfall::scene::Transparent;
use inkfall::scene::sound::Cue;
use inkfall::scene::water::WaterForm;

use super::studio::*;

const DOWN: [f32; 3] = [-90.0, 0.0, 0.0];
/// Both are pure blue and lie at y = 0, so red is foam.
const SEA: &str = "sea = { height = 0, color = '#00f', foam = '#00f' }\n";
const POOL: &str = "[[water]]\nposition = [0, -0.5, 0]\nsize = [30, 1, 30]\ncolor = '#00f'\n";

fn is_foam(picture: &Picture, shot: &Shot, point: Vec3) -> bool {
    picture.at(shot.pixel_of(point)).x > 0.4
}

fn circle(radius: f32) -> impl Iterator<Item = Vec3> {
    (0..40).map(move |step| Vec2::from_angle(TAU * step as f32 / 40.0) * radius).map(|at| vec3(at.x, 0.0, at.y))
}

/// The share of `points` that are foam.
fn foam_share(shot: &mut Shot, points: impl Iterator<Item = Vec3>) -> f32 {
    let picture = shot.take();
    let found: Vec<bool> = points.map(|point| is_foam(&picture, shot, point)).collect();
    found.iter().filter(|&&is_foam| is_foam).count() as f32 / found.len() as f32
}

#[test]
fn foam_runs_unbroken_round_a_leg_a_turned_pier_and_a_sphere() {
    let turned = |point: Vec3| rotation([0.0, 30.0, 0.0]) * point;
    for (water, gap, height) in [(SEA, 0.17, 9.0), (POOL, 0.055, 3.5)] {
        let view = |keys: &str| {
            let block = Block([0.0, -0.6, 0.0], [2.0, 1.3, 2.0]).flat("#000", keys);
            Shot::of(&(water.to_owned() + &block)).from(Vec3::Y * height, DOWN).sized(360, 360)
        };
        assert_eq!(foam_share(&mut view("shape = 'cylinder'"), circle(1.0 + gap)), 1.0);
        let square = circle(1.0).map(|point| turned(point / point.abs().max_element() * (1.0 + gap * 0.8)));
        assert_eq!(foam_share(&mut view("rotation = [0, 30, 0]"), square), 1.0);
        // The foam is where the surface cuts it, and not round its widest part.
        let waist = (1.0 - (0.6f32 / 0.65).powi(2)).sqrt();
        assert_eq!(foam_share(&mut view("shape = 'sphere'"), circle(waist + gap)), 1.0);
        assert!(foam_share(&mut view("shape = 'sphere'"), circle(waist + gap * 9.0)) < 0.5);
    }
}

#[test]
fn foam_runs_round_a_model_with_one_side_or_two() {
    // A pyramid with no base, upside down with its tip at y = -1, which the sea cuts in a square 2 m across.
    let (apex, rim) = (Vec3::NEG_Y, [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)]);
    let rim = rim.map(|(x, z)| vec3(x, 0.0, z) * 1.05 + Vec3::Y * 0.05);
    let corners: Vec<Vec3> = (0..4).flat_map(|side| [apex, rim[(side + 1) % 4], rim[side]]).collect();
    for is_two_sided in [false, true] {
        let model = serde_json::json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "materials": [{ "doubleSided": is_two_sided }],
            "accessors": [{
                "bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3",
                "min": [-1.05, -1, -1.05], "max": [1.05, 0.05, 1.05],
            }],
            "bufferViews": [{ "buffer": 0, "byteLength": 144 }],
            "buffers": [{ "uri": "hull.bin", "byteLength": 144 }],
        });
        let files = [("hull.gltf", model.to_string().into()), ("hull.bin", bytemuck::cast_slice(&corners).to_vec())];
        let level = format!("{SEA}[[model]]\nposition = [0, 0, 0]\nfile = 'hull.gltf'\n");
        let mut shot = Shot::with_files(&level, &files).from(Vec3::Y * 9.0, DOWN).sized(360, 360);
        assert_eq!(foam_share(&mut shot, circle(1.0).map(|point| point / point.abs().max_element() * 1.2)), 1.0);
    }
}

#[test]
fn there_is_no_foam_round_what_is_above_the_sea_or_under_it() {
    for y in [0.7, -0.7] {
        let block = Block([0.0, y, 0.0], [2.0, 1.0, 2.0]).flat("#000", "shape = 'cylinder'");
        assert_eq!(foam_share(&mut Shot::of(&(SEA.to_owned() + &block)).from(Vec3::Y * 9.0, DOWN), circle(1.3)), 0.0);
    }
}

#[test]
fn foam_goes_with_what_moves_and_with_what_is_despawned() {
    let view = |keys: &str| {
        let leg = Block([0.0, -0.4, 0.0], [1.0; 3]).flat("#000", &format!("shape = 'cylinder'; {keys}"));
        Shot::of(&(SEA.to_owned() + &leg)).from(Vec3::Y * 12.0, DOWN).sized(360, 360)
    };
    let mut moving = view("motion = { offset = [5, 0, 0], seconds = 1 }");
    assert_eq!(foam_share(&mut moving, circle(0.67)), 1.0);
    let mut moving = moving.after(50);
    let now = moving.game.sim.position(moving.game.sim.level_entities()[0]).with_y(0.0);
    assert!(now.x > 4.0);
    assert_eq!(foam_share(&mut moving, circle(0.67).map(|point| point + now)), 1.0);
    assert_eq!(foam_share(&mut moving, circle(0.67)), 0.0);

    let mut still = view("");
    assert_eq!(foam_share(&mut still, circle(0.67)), 1.0);
    still.game.sim.despawn(still.game.sim.level_entities()[0]);
    assert_eq!(foam_share(&mut still.after(1), circle(0.67)), 0.0);
}

#[test]
fn a_pool_does_not_show_the_foam_of_the_sea_behind_it() {
    let pool = "[[water]]\nposition = [0, 4, 0]\nsize = [30, 1, 30]\ncolor = '#00f'\n".to_owned()
        + &Block([0.0, 3.0, 0.0], [40.0, 1.0, 40.0]).flat("#000", "");
    let pier = Block([0.0; 3], [2.0; 3]).flat("#000", "");
    let take = |level: &str| Shot::of(&format!("{SEA}{pool}{level}")).from(Vec3::Y * 9.0, DOWN).take();
    assert!(take(&pier) == take(""));
}

/// How far the picture is covered, left and right of `centre` as the camera sees it, in metres.
fn span(shot: &mut Shot, centre: Vec3) -> (f32, f32) {
    let (picture, right) = (shot.take(), shot.camera.rotation * Vec3::X);
    let offsets = (-250..=250).map(|centimetres| centimetres as f32 / 100.0);
    let covered: Vec<f32> = offsets.filter(|&x| picture.at(shot.pixel_of(centre + right * x)).z > 0.1).collect();
    (covered[0], covered[covered.len() - 1])
}

/// Through a long lens.
fn from_the_side(level: &str, centre: Vec3, yaw: f32) -> Shot {
    let angles = [0.0, yaw, 0.0];
    let mut shot = Shot::of(level).from(centre + rotation(angles) * Vec3::Z * 14.0, angles).sized(240, 240);
    shot.camera.fov = 24.0;
    shot
}

#[test]
fn a_geyser_is_round_and_swells_toward_a_crown() {
    let geyser = "[[water]]\nposition = [0, 8, 0]\nsize = [2, 16, 2]\nflow = [0, 9, 0]\n";
    let width = |height: f32, yaw: f32| {
        let widths = [0, 5, 10, 15].map(|ticks| {
            let (left, right) = span(&mut from_the_side(geyser, Vec3::Y * height, yaw).after(ticks), Vec3::Y * height);
            right - left
        });
        widths.iter().sum::<f32>() / 4.0
    };
    // A box would be 1.41 times as wide across its corners.
    let (across_sides, across_corners) = (width(8.0, 0.0), width(8.0, 45.0));
    assert!((across_corners / across_sides - 1.0).abs() < 0.1, "{across_sides} and {across_corners}");
    let (low, high, crown) = (width(2.0, 0.0), width(13.0, 0.0), width(15.7, 0.0));
    assert!(low * 1.1 < high && high < 2.1 && crown > 2.4, "{low}, {high} and {crown}");
}

#[test]
fn a_fall_curls_over_its_lip_and_boils_where_it_lands() {
    for side in [-1.0, 1.0] {
        let fall = "[[water]]\nposition = [0, 5, 0]\nsize = [0.8, 10, 3]\nflow = [0, -6, 0]\n".to_owned();
        let cliff = Block([side * 1.4, 9.9, 0.0], [2.0, 0.2, 2.0]).flat("#000", "");
        let floor = Block([0.0, -0.05, 0.0], [2.0, 0.1, 2.0]).flat("#000", "");
        let at = |level: &str, height: f32| span(&mut from_the_side(level, Vec3::Y * height, 0.0), Vec3::Y * height);
        let whole = format!("{fall}{cliff}{floor}");
        // How far its front is from the cliff.
        let front = |(left, right): (f32, f32)| 0.4 + if side > 0.0 { -left } else { right };
        let [top, bend, below] = [9.9, 9.5, 6.0].map(|height| front(at(&whole, height)));
        assert!(top + 0.15 < bend && bend + 0.1 < below, "{top}, {bend} and {below}");
        let width = |(left, right): (f32, f32)| right - left;
        assert!(width(at(&whole, 0.5)) > 2.0 * width(at(&whole, 6.0)));
        assert!(width(at(&fall, 2.0)) < 1.2);
    }
}

/// The robot, in water that is knee deep.
fn wading(water: &str, height: f32) -> Shot {
    let floor = Block([0.0, -0.8, 0.0], [60.0, 1.0, 60.0]).flat("#000", "");
    Shot::of(&format!("player = {{ position = [0, {height}, 0] }}\ndistortion = {{ strength = 0 }}\n{water}{floor}"))
}

/// The foam within `radius` of `point` that is not there once the robot's marks are taken away, in square metres.
fn marks_round(shot: Shot, point: Vec3, radius: f32) -> f32 {
    let mut shot = shot.from(point + Vec3::Y * 8.0, DOWN).sized(300, 300);
    let mut frame = shot.frame();
    let marked = shot.draw(&frame);
    frame.transparent.retain(|item| matches!(item, Transparent::Water(WaterForm::Pool, _)));
    let (plain, metres) = (shot.draw(&frame), 8.0 / shot.focal_length());
    let is_near = |pixel: &IVec2| (pixel.as_vec2() - 150.0).length() * metres < radius;
    let is_mark = |pixel: &IVec2| marked.at(*pixel).x > plain.at(*pixel).x + 0.4;
    marked.pixels().filter(is_near).filter(is_mark).count() as f32 * metres * metres
}

#[test]
fn the_robot_leaves_rings_as_it_stands_and_a_wake_as_it_wades() {
    for water in [SEA, POOL] {
        let rings = marks_round(wading(water, -0.3).after(90), Vec3::ZERO, 1.3);
        assert!(rings > 0.15, "{rings}");
        let run = || {
            let mut shot = wading(water, -0.3);
            let mut command = Command { stick: Vec2::Y, ..Command::default() };
            (0..60).for_each(|_| _ = shot.game.advance(1.0 / 60.0, &mut command));
            shot
        };
        let feet = run().game.sim.player().character.feet.with_y(0.0);
        let [behind, ahead] = [2.0, -2.5].map(|z| marks_round(run(), feet + Vec3::Z * z, 1.2));
        assert!(behind > 0.15 && ahead == 0.0, "{behind} behind and {ahead} ahead");
    }
    assert_eq!(marks_round(wading("", -0.3).after(90), Vec3::ZERO, 3.0), 0.0);
}

#[test]
fn rings_stop_at_the_open_edges_of_a_pool() {
    for yaw in [0.0, 110.0] {
        // The robot stands half a metre from two of its edges.
        let turned = |x: f32, z: f32| rotation([0.0, yaw, 0.0]) * vec3(x, 0.0, z);
        for side in [-1.0, 1.0] {
            let centre = turned(-4.5 * side, -4.5).with_y(-0.5).to_array();
            let pool = format!(
                "[[water]]\nposition = {centre:?}\nsize = [10, 1, 10]\ncolor = '#00f'\nrotation = [0, {yaw}, 0]\n"
            );
            let [within, beside, beyond] = [turned(-0.8 * side, -0.8), turned(1.3 * side, 0.0), turned(0.0, 1.3)]
                .map(|point| marks_round(wading(&pool, -0.3).after(90), point, 0.7));
            assert!(within > 0.02 && beside + beyond == 0.0, "{within}, {beside} and {beyond} at {yaw} and {side}");
        }
    }
}

#[test]
fn the_robot_goes_in_with_one_splash_that_is_seen_and_heard() {
    for water in [SEA, POOL] {
        let mut shot = wading(water, 4.0);
        let (mut heard, mut wet_ticks) = (0, 0);
        while wet_ticks < 14 {
            shot = shot.after(1);
            heard += shot.game.view.soundscape(&shot.game.sim).cues.iter().filter(|cue| **cue == Cue::Splash).count();
            wet_ticks += u32::from(shot.game.sim.player().character.feet.y < 0.0);
        }
        assert_eq!(heard, 1);
        // Water stands up on both sides of it.
        let (left, right) = span(&mut shot.from(vec3(0.0, 0.6, 8.0), [0.0; 3]), Vec3::Y * 0.6);
        assert!(left < -0.6 && right > 0.6, "{left} to {right}");
    }
}

#[test]
fn a_fall_thins_out_only_where_it_would_hide_the_robot() {
    let fall = "[[water]]\nposition = [0, 0, -5]\nsize = [12, 30, 0.5]\n";
    let take = |x: f32| Shot::of(&format!("player = {{ position = [{x}, -0.9, -8] }}\n{fall}")).take();
    let (before_robot, alone) = (take(0.0), take(900.0));
    let [beside_robot, far_off] = [0.8, 4.0].map(|x| Shot::of("").pixel_of(vec3(x, 0.0, -8.0)));
    assert!(before_robot.at(beside_robot).z < 0.6 * alone.at(beside_robot).z);
    before_robot.assert_at(far_off, alone.at(far_off), LEVEL);
}
