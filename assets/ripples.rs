//! Makes `ripples.png`, the water distortion's normal map. The test that includes this file keeps
//! the two in step.

use std::f32::consts::TAU;

use glam::Vec2;
use image::{Rgb, RgbImage};

const SIZE: u32 = 256;
const WAVES: u32 = 48;
/// Whole waves across the picture. By default a screen shows all of its width but a tenth of its
/// height, so the waves must be finer that way.
const MOST_CYCLES: Vec2 = Vec2::new(13.0, 26.0);
/// Brings typical slopes to about half of the picture's range.
const STEEPNESS: f32 = 0.16;

/// The normals of a sum of waves. Each fits a whole number of times, so the picture tiles.
pub fn ripples() -> RgbImage {
    // Stepping by irrational shares spreads the waves evenly, with no random numbers.
    let spread = |index: u32, step: f32| (index as f32 * step).fract();
    let waves: Vec<(Vec2, f32)> = (1..=WAVES)
        .map(|index| {
            let cycles = Vec2::from_angle(spread(index, 0.618_034) * TAU) * (0.25 + 0.75 * spread(index, 0.414_214));
            ((cycles * MOST_CYCLES).round(), spread(index * index, 0.732_051) * TAU)
        })
        .collect();
    RgbImage::from_fn(SIZE, SIZE, |x, y| {
        let point = Vec2::new(x as f32, -(y as f32)) / SIZE as f32;
        let slope: Vec2 = waves
            .iter()
            .map(|&(cycles, phase)| (cycles / MOST_CYCLES).normalize() * (TAU * cycles.dot(point) + phase).cos())
            .sum();
        let normal = (-slope * STEEPNESS).extend(1.0).normalize();
        Rgb(normal.to_array().map(|part| (part * 127.5 + 127.5).round() as u8))
    })
}
