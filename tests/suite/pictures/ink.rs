//! How steady the ink is, along a line and from one frame to the next. All is white but the ink.

use glam::{Vec3, ivec2};
use inkfall::scene::Quality::{self, High, Standard};

use super::studio::*;

/// Metres.
const POLE_WIDTH: f32 = 0.05;

/// The middle of a picture that is `height` pixels high, since ink is sized by the height.
fn strip(level: &str, height: u32, quality: Quality) -> Shot {
    Shot::of(&format!("{WHITE_SKY}outline = {{ color = '#000' }}\n{level}")).sized(64, height).at_quality(quality)
}

/// The ink in each of the middle rows, in pixels.
fn rows(picture: &Picture, count: i32) -> Vec<f32> {
    let (width, first) = (picture.0.width() as i32, (picture.0.height() as i32 - count) / 2);
    (first..first + count).map(|y| (0..width).map(|x| 1.0 - picture.at(ivec2(x, y)).x).sum()).collect()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

/// The most by which any value differs from the mean.
fn swing(values: &[f32]) -> f32 {
    values.iter().map(|value| (value - mean(values)).abs()).fold(0.0, f32::max)
}

/// Two walls that meet in an upright crease 5 m ahead. They turn away by `left` and `right` degrees.
fn fold(left: f32, right: f32) -> String {
    let wall = |side: f32, degrees: f32| {
        let yaw = [0.0, side * degrees, 0.0];
        let centre = Vec3::NEG_Z * 5.0 + rotation(yaw) * Vec3::new(side * 1.5, 0.0, -0.0005);
        Block(centre.into(), [3.0, 30.0, 0.001]).flat("#fff", &format!("rotation = {yaw:?}"))
    };
    wall(-1.0, left) + &wall(1.0, right)
}

#[test]
fn a_crease_is_one_even_line_or_none_at_every_angle() {
    for degrees in [11.0, 18.0, 26.0, 30.0, 35.0, 45.0, 60.0, 90.0, -30.0, -45.0, -90.0_f32] {
        // The crease as the camera faces it, and from one side.
        for (left, quality) in [(degrees / 2.0, Standard), (-10.0 * degrees.signum(), Standard), (degrees / 2.0, High)]
        {
            let left =
                if degrees.abs() > 60.0 { left.abs().copysign(degrees) * 2.0 / 3.0 + degrees / 6.0 } else { left };
            let mut shot = strip(&fold(left, degrees - left), 720, quality);
            for roll in [4.0, 27.0, 44.0_f32] {
                shot = shot.from(Vec3::ZERO, [0.0, 0.0, roll]);
                let widths: Vec<f32> = rows(&shot.take(), 40).iter().map(|ink| ink * roll.to_radians().cos()).collect();
                let (width, swing) = (mean(&widths), swing(&widths));
                let case = format!("{degrees} degrees, {left} of them on the left, rolled by {roll}, {quality:?}");
                assert!(swing < 0.2, "{case}: {widths:.2?}");
                assert!(degrees.abs() > 20.0 || width < 0.01, "{case}: {width}");
                assert!(degrees.abs() < 30.0 || (0.8..1.2).contains(&width), "{case}: {width}");
            }
        }
    }
}

#[test]
fn creases_and_silhouettes_keep_their_weight_from_720p_to_4k() {
    let slab = white(&[Block([-5.0, 0.0, -5.0], [10.0, 20.0, 0.01])]);
    for (level, expected) in [(fold(30.0, 30.0), 1.0), (slab, 1.45)] {
        for (height, quality) in
            [(720, Standard), (900, Standard), (1080, Standard), (2160, Standard), (720, High), (2160, High)]
        {
            let mut shot = strip(&level, height, quality);
            for roll in [3.0, 25.0, 44.0_f32] {
                shot = shot.from(Vec3::ZERO, [0.0, 0.0, roll]);
                let width = mean(&rows(&shot.take(), 38)) * roll.to_radians().cos() * 720.0 / height as f32;
                assert!(
                    (width / expected - 1.0).abs() < 0.15,
                    "{width} for {expected} at {height}, {quality:?}, rolled by {roll}"
                );
            }
        }
    }
}

#[test]
fn the_ink_on_trim_thins_evenly_with_distance_and_does_not_crawl() {
    for quality in [Standard, High] {
        let mut nearer = f32::MAX;
        for distance in [15.0, 30.0, 45.0, 60.0, 90.0, 180.0] {
            // A wall with a step of 15 cm in it, seen from a little to one side.
            let wall = [(-30.0, 0.15), (30.0, 0.0)].map(|(x, z)| Block([x, 0.0, z - 1.0], [60.0, 300.0, 2.0]));
            let eye = rotation([0.0, 20.0, 0.0]) * Vec3::Z * distance;
            // The line leans, so its rows show every way in which it can fall among the pixels.
            let ink = rows(&strip(&white(&wall), 720, quality).from(eye, [0.0, 20.0, 3.0]).take(), 60);
            assert!(swing(&ink) < 0.1 + 0.2 * mean(&ink), "{quality:?} at {distance} m: {ink:.2?}");
            assert!(mean(&ink) < nearer + 0.05 && mean(&ink) > 0.02, "{quality:?} at {distance} m: {ink:.2?}");
            nearer = mean(&ink);
        }
        assert!(nearer < 0.3, "{nearer}");
    }
}

/// The ink of a black pole, or what is left of it, as the camera slides one pixel sideways.
fn pole_in_passing(outline: &str, keys: &str, distance: f32, quality: Quality) -> Vec<f32> {
    let pole = Block([0.0, 0.0, -distance], [POLE_WIDTH, 40.0, POLE_WIDTH]).flat("#000", keys);
    let mut shot = Shot::of(&format!("{WHITE_SKY}{outline}\n{pole}")).sized(16, 720).at_quality(quality);
    let frames = (0..7).map(|frame| {
        shot.camera.position.x = frame as f32 / 7.0 * distance / shot.focal_length();
        mean(&rows(&shot.take(), 2))
    });
    frames.collect()
}

#[test]
fn a_far_pole_covers_its_own_width_in_every_frame() {
    for (quality, keys) in [(Standard, ""), (High, ""), (Standard, "motion = { offset = [0, 1, 0] }")] {
        for distance in [20.0, 45.0, 150.0] {
            let width = POLE_WIDTH / distance * 360.0 / 30.0_f32.to_radians().tan();
            for found in pole_in_passing("", keys, distance, quality) {
                assert!((found / width - 1.0).abs() < 0.15, "{found} for {width} at {distance} m, {quality:?}");
            }
        }
    }
}

#[test]
fn an_inked_pole_thins_with_no_jump_and_never_blinks() {
    for quality in [Standard, High] {
        // It becomes a stroke between the first two.
        let distances = [15.0, 16.0, 19.0, 23.0, 28.0, 36.0, 50.0, 75.0];
        let inks = distances.map(|distance| pole_in_passing("outline = { color = '#000' }", "", distance, quality));
        for (pair, distance) in inks.windows(2).zip(&distances[1..]) {
            let (nearer, ink) = (mean(&pair[0]), mean(&pair[1]));
            assert!((0.6 * nearer..nearer).contains(&ink), "{ink} after {nearer} at {distance} m, {quality:?}");
            assert!(swing(&pair[1]) < 0.15 * ink, "{:.2?} at {distance} m, {quality:?}", pair[1]);
        }
    }
}

#[test]
fn a_wall_or_a_lens_hides_a_far_pole() {
    let pole = Block([0.0, 0.0, -60.0], [POLE_WIDTH, 40.0, POLE_WIDTH]).flat("#000", "");
    let wall = white(&[Block([0.0, 0.0, -59.9], [30.0, 90.0, 0.05])]);
    let lens = "[[lens]]\nposition = [0, 0, -5]\nsize = [9, 9]\nbackdrop = '#fff'\ncolor = '#fff'\n";
    let ink = |cover: &str| mean(&rows(&strip(&(pole.clone() + cover), 720, Standard).take(), 2));
    assert!(ink("") > 0.4);
    assert_eq!([ink(&wall), ink(lens)], [0.0; 2]);
}

#[test]
fn water_veils_a_far_pole_behind_it_but_not_one_before_it() {
    let pole = Block([0.0, 0.0, -60.0], [POLE_WIDTH, 40.0, POLE_WIDTH]).flat("#000", "");
    for (z, shown) in [(-20, 0.0..0.3), (-80, 0.7..1.3)] {
        let water = format!("[[water]]\nposition = [0, 0, {z}]\nsize = [9, 9, 1]\nflow = [1, 0, 0]\ncolor = '#fff'\n");
        let ink = |level: &str| mean(&rows(&strip(level, 720, Standard).take(), 2));
        let share = (ink(&(pole.clone() + &water)) - ink(&water)) / ink(&pole);
        assert!(shown.contains(&share), "{share} with the water at {z}");
    }
}
