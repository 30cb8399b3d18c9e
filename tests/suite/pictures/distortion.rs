//! The scene is a ramp of red across and green upward, so a pixel's colour tells where it was read.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, ivec2, vec2};

use super::studio::*;

const SIDE: u32 = 200;

/// A lens shows the position on a wall 2 m square that just fills the view.
fn ramp(keys: &str, normal_map: impl Fn(Vec2) -> Vec2) -> Shot {
    let level = format!(
        "distortion = {{ normal_map = 'map.png', {keys} }}
        lens = [{{ position = [1, 1, 0.5], size = [3, 3], show = 'position', interval = 2 }}]
        block = [{{ position = [1, 1, -1.5], size = [9, 9, 1] }}]
        water = [{{ position = [900, 0, 900], size = [5, 5, 5] }}]"
    );
    let map = png(|uv| ((normal_map(uv) + 1.0) / 2.0).extend(1.0));
    let mut shot = Shot::with_files(&level, &[("map.png", map)]).from(Vec3::ONE, [0.0; 3]).sized(SIDE, SIDE);
    shot.camera.fov = 2.0 * 0.5_f32.atan().to_degrees();
    shot
}

fn take(shot: &mut Shot, intensity: f32, time: f64) -> Picture {
    let mut frame = shot.frame();
    (frame.distortion, frame.time) = (intensity, time);
    shot.draw(&frame)
}

fn uv(pixel: IVec2) -> Vec2 {
    vec2(pixel.x as f32 + 0.5, SIDE as f32 - pixel.y as f32 - 0.5) / SIDE as f32
}

#[track_caller]
fn assert_offset(picture: &Picture, offset: impl Fn(Vec2) -> Vec2) {
    picture.assert_is(2.0 * LEVEL, |pixel| (uv(pixel) + offset(uv(pixel))).clamp(Vec2::ZERO, Vec2::ONE).extend(0.5));
}

fn waves(lookup: Vec2) -> Vec2 {
    vec2((lookup.x * TAU + 1.0).sin(), (lookup.y * TAU + 2.0).sin())
}

#[test]
fn standing_in_a_stream_shifts_the_picture_by_0_03_of_the_normal() {
    let normal = vec2(1.0, -0.6);
    assert_offset(&ramp("", |_| normal).after(2).take(), |_| normal * 0.03);
}

#[test]
fn the_shift_is_intensity_times_strength_and_stops_at_the_border() {
    for (normal, intensity) in [(vec2(-1.0, 0.5), 1.0), (vec2(0.8, -1.0), 0.4)] {
        assert_offset(&take(&mut ramp("strength = 0.3", |_| normal), intensity, 0.0), |_| normal * intensity * 0.3);
    }
}

#[test]
fn the_map_is_tiled_and_scrolled() {
    for (keys, tiling, time) in [("", vec2(1.0, 0.1), 3.0), ("tiling = [3, 2]", vec2(3.0, 2.0), 0.2)] {
        let mut shot = ramp(&format!("strength = 0.1, speed = 0.75, {keys}"), waves);
        // 40,000 seconds later the map has come round a whole number of times.
        for later in [0.0, 40_000.0] {
            let picture = take(&mut shot, 1.0, f64::from(time) + later);
            assert_offset(&picture, |uv| waves((uv + Vec2::Y * time * 0.75) * tiling) * 0.1);
        }
    }
}

#[test]
fn ripples_run_down_at_their_speed() {
    let mut shot = ramp("strength = 0.2, speed = 0.5, tiling = [1, 2]", |lookup| Vec2::X * waves(lookup).y);
    let (before, after) = (take(&mut shot, 1.0, 1.0), take(&mut shot, 1.0, 1.2));
    let fall = SIDE as i32 / 10;
    let reds = |picture: &Picture, first: i32| (first..first + 150).map(|y| picture.at(ivec2(100, y)).x).collect();
    let (before, after): (Vec<f32>, Vec<f32>) = (reds(&before, 0), reds(&after, fall));
    assert!(before.iter().any(|&red| red > 0.65));
    assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 2.0 * LEVEL));
}

#[test]
fn at_intensity_0_the_picture_is_untouched() {
    let dry = take(&mut ramp("strength = 1", waves), 0.0, 0.7);
    assert_offset(&dry, |_| Vec2::ZERO);
    assert!(dry == take(&mut ramp("strength = 0", |_| Vec2::ZERO), 0.0, 0.0));
}
