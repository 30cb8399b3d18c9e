//! Dot planes over a black sky, where the blue channel is the dots' alpha.

use std::f32::consts::TAU;

use glam::{Affine3A, IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use inkfall::sim::components::Transform;

use super::studio::*;

const COLOR: u32 = 0x1ae6ff;
const SPACING: f32 = 0.314;
const DOWN: [f32; 3] = [-90.0, 0.0, 0.0];

fn plane(keys: &str) -> String {
    format!("[[dots]]\nposition = [0, 0, 0]\n{}\n", keys.replace(';', "\n"))
}

fn alpha(on_plane: Vec2, spacing: f32) -> f32 {
    let wave = (on_plane * TAU / spacing).map(|angle| (angle.sin() + 1.0) / 2.0);
    (1.0 - 5.0 * wave.element_sum()).clamp(0.0, 1.0)
}

/// Checks every pixel of a view that the plane, placed by `pose`, fills.
#[track_caller]
fn assert_pattern(shot: &mut Shot, pose: Affine3A, spacing: f32) {
    let picture = shot.take();
    let eye = pose.inverse().transform_point3(shot.camera.position);
    for pixel in picture.pixels() {
        let ray = pose.inverse().transform_vector3(shot.ray(pixel));
        let point = eye - ray * eye.y / ray.y;
        picture.assert_at(pixel, rgb(COLOR) * alpha(vec2(point.x, -point.z), spacing), 0.07);
    }
}

#[test]
fn the_pattern_is_in_metres_whatever_the_size_aspect_or_turn() {
    for (size, angles, spacing) in [
        ([3.0, 3.0], [0.0; 3], SPACING),
        ([40.0, 2.7], [0.0, 30.0, 0.0], SPACING),
        ([5.0, 300.0], [25.0, -70.0, 10.0], 0.5),
    ] {
        let keys = format!("size = {size:?}; rotation = {angles:?}; fill = 0; spacing = {spacing}");
        let pose = Affine3A::from_quat(rotation(angles));
        let mut shot = Shot::of(&plane(&keys)).from(pose.transform_point3(Vec3::Y * 1.7 * spacing), DOWN);
        shot.camera.rotation = rotation(angles) * rotation([-90.0, 12.0, 0.0]);
        assert_pattern(&mut shot, pose, spacing);
    }
}

#[test]
fn a_dot_is_round_and_0_295_of_a_period_across() {
    let eye = vec3(-SPACING / 4.0, 0.25, SPACING / 4.0);
    let mut shot = Shot::of(&plane("size = [9, 2]; fill = 0")).from(eye, DOWN).sized(201, 201);
    let (picture, period) = (shot.take(), SPACING / eye.y * shot.focal_length());
    for way in [ivec2(1, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, -1)] {
        let lit = (-100..=100).filter(|&step| picture.at(way * step + 100).z > 0.02).count();
        let across = lit as f32 * way.as_vec2().length() / period;
        assert!((across - 0.295).abs() < 0.012, "{across} along {way}");
    }
}

#[test]
fn the_pattern_holds_still_while_the_plane_unfolds() {
    let valve = "[[switch]]\nname = 'valve'\nkind = 'valve'\nposition = [900, 0, 900]\n";
    for ticks in [14, 23] {
        let level = plane("size = [4, 20]; fill = 0; when = 'valve'") + valve;
        let mut shot = Shot::of(&level).after(ticks).from(vec3(0.0, 0.5, 8.0), DOWN);
        assert_pattern(&mut shot, Affine3A::IDENTITY, SPACING);
        // Its far end is not there yet.
        shot.from(vec3(0.0, 0.5, -8.0), DOWN).take().assert_is(0.0, |_| Vec3::ZERO);
    }
}

#[test]
fn the_pattern_goes_with_a_plane_that_slides_and_spins() {
    let level = plane("size = [9, 7]; fill = 0; motion = { offset = [2, 0, 1], seconds = 1, spin = 50 }");
    let mut shot = Shot::of(&level).after(25).from(Vec3::Y * 0.5, DOWN);
    let pose = shot.game.sim.component::<Transform>(shot.game.sim.level_entities()[0]).unwrap().current;
    assert!(pose.translation.length() > 0.3 && pose.rotation.to_axis_angle().1 > 0.3);
    assert_pattern(&mut shot, Affine3A::from_rotation_translation(pose.rotation, pose.translation), SPACING);
}

#[test]
fn dots_closer_than_two_pixels_show_as_their_mean() {
    let level = plane("size = [2000, 2000]; fill = 0");
    let two_pixels = Shot::of(&level).focal_length() * SPACING / 2.0;
    for (height, angles) in [(two_pixels * 1.02, DOWN), (two_pixels * 1.5, [-65.0, 20.0, 0.0])] {
        let picture = Shot::of(&level).from(Vec3::Y * height, angles).take();
        picture.assert_is(1.5 * LEVEL, |_| rgb(COLOR) * 0.033);
    }
}

#[test]
fn it_has_a_rim_and_a_fill_from_both_sides() {
    for (height, pitch) in [(1.0, -90.0), (-1.0, 90.0)] {
        let [bare, half, full, usual] = ["fill = 0", "fill = 0.5", "fill = 1", ""].map(|fill| {
            let level = WHITE_SKY.to_owned() + &plane(&format!("size = [1.25, 0.62]; {fill}"));
            let mut shot = Shot::of(&level).from(Vec3::Y * height, [pitch, 0.0, 0.0]);
            let picture = shot.take();
            for rim in [vec3(0.605, 0.0, 0.0), vec3(-0.605, 0.0, 0.1), vec3(0.0, 0.0, 0.29), vec3(0.1, 0.0, -0.29)] {
                picture.assert_at(shot.pixel_of(rim), rgb(COLOR), LEVEL);
                picture.assert_at(shot.pixel_of(rim * 1.15), Vec3::ONE, 0.0);
            }
            picture.assert_at(shot.pixel_of(vec3(-SPACING, 0.0, SPACING) / 4.0), rgb(COLOR), 0.06);
            picture.at(shot.pixel_of(vec3(SPACING, 0.0, -SPACING) / 4.0))
        });
        assert_eq!(bare, Vec3::ONE);
        assert!(full.max_element() < 0.25 && usual.max_element() < 0.6, "{full} {usual}");
        assert!(half.abs_diff_eq(bare.midpoint(full), LEVEL), "{half}");
    }
}

#[test]
fn what_is_in_front_covers_it_and_a_floor_flush_with_it_does_not() {
    let cover = Block([0.5, 0.3, 0.0], [0.5, 0.1, 0.5]);
    let floor = Block([0.0, -0.5, 0.0], [50.0, 1.0, 50.0]).flat("#000", "");
    let take = |level: &str| Shot::of(&(plane("size = [9, 9]") + level)).from(Vec3::Y, [-70.0, 10.0, 0.0]);
    let (alone, mut shot) = (take("").take(), take(&(floor + &cover.flat("#f00", ""))));
    shot.take().assert_is(LEVEL, |pixel| shot.cast(&[cover], pixel).map_or(alone.at(pixel), |_| Vec3::X));
}

#[test]
fn it_is_seen_edge_on_from_near_and_far() {
    for (distance, height) in [(4.0, 0.0), (40.0, 0.0), (150.0, 0.0), (40.0, 0.05), (40.0, -0.05)] {
        let mut shot = Shot::of(&plane("size = [6, 3]")).from(vec3(0.0, height, distance), [0.0; 3]).sized(64, 720);
        let picture = shot.take();
        let rows: f32 = (0..720).map(|y| picture.at(ivec2(32, y)).z).sum();
        assert!(rows >= 2.0, "{rows} pixels deep from {distance} m");
    }
}

#[test]
fn dust_is_drawn_over_the_plane_that_it_is_kicked_from() {
    // The line of sight through the dust passes the far edge, just behind the robot.
    let level = |fill: u8| {
        format!("player = {{ position = [0, 3, -1.8] }}\n{}", plane(&format!("size = [9, 4]; fill = {fill}")))
    };
    let mut shots = [0, 1].map(|fill| Shot::of(&level(fill)).from(vec3(1.0, 0.7, 0.0), [-20.0, 30.0, 0.0]));
    while shots[0].game.sim.player().character.ground.is_none() {
        shots = shots.map(|shot| shot.after(1));
    }
    for _ in 0..4 {
        shots = shots.map(|shot| shot.after(4));
        let [bare, filled] = shots.each_mut().map(Shot::take);
        let is_dust = |pixel: &IVec2| bare.around(*pixel).iter().all(|&near| bare.at(near).x > 0.85);
        assert!(bare.pixels().filter(is_dust).count() > 100);
        bare.pixels().filter(is_dust).for_each(|pixel| filled.assert_at(pixel, bare.at(pixel), 0.12));
    }
}
