//! The tiling picture from which `foam.wgsl` draws its nets of foam.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, ivec2, uvec2, vec2};
use image::{Rgba, RgbaImage};

const SIDE: u32 = 256;
/// Cells along a side of the picture, in the coarse net and in the fine one.
const COARSE: i32 = 8;
const FINE: i32 = 26;
/// Texels by which the net's dark double lies to one side of it.
const SHIFT: u32 = 7;

/// A tiling Voronoi diagram.
struct Net {
    cells: i32,
    /// Each within its cell.
    sites: Vec<Vec2>,
}

impl Net {
    fn new(cells: i32) -> Self {
        let mut random = fastrand::Rng::with_seed(cells as u64);
        Self { cells, sites: (0..cells * cells).map(|_| 0.1 + 0.8 * vec2(random.f32(), random.f32())).collect() }
    }

    /// From 0 on a thread to about 1 in the middle of a cell. Counting the third site too rounds the cells' corners.
    fn distance(&self, uv: Vec2) -> f32 {
        let point = uv * self.cells as f32;
        let mut nearest = [f32::MAX; 3];
        for neighbour in 0..9 {
            let cell = point.floor().as_ivec2() + ivec2(neighbour % 3, neighbour / 3) - 1;
            let wrapped = cell.rem_euclid(IVec2::splat(self.cells));
            let site = cell.as_vec2() + self.sites[(wrapped.y * self.cells + wrapped.x) as usize];
            let mut distance = site.distance(point);
            for kept in &mut nearest {
                (*kept, distance) = (kept.min(distance), kept.max(distance));
            }
        }
        let [second, third] = [nearest[1], nearest[2]].map(|distance| distance - nearest[0]);
        (2.0 * second * third / (second + third + 1e-6) - 0.04).max(0.0)
    }
}

/// From -1 to 1. Whole numbers of waves each way, so that it tiles.
fn waves(uv: Vec2, counts: [(f32, f32); 3]) -> f32 {
    counts.iter().map(|&(x, y)| (TAU * uv.dot(vec2(x, y)) + x).sin()).sum::<f32>() / 3.0
}

pub fn generate() -> RgbaImage {
    let (coarse, fine) = (Net::new(COARSE), Net::new(FINE));
    let mut picture = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let uv = uvec2(x, y).as_vec2() / SIDE as f32;
        let noise =
            vec2(waves(uv, [(3.0, 7.0), (-8.0, 2.0), (11.0, 9.0)]), waves(uv, [(7.0, -4.0), (2.0, 9.0), (-12.0, 7.0)]));
        // Warped, so that no thread is straight.
        let channels = [coarse.distance(uv + noise * 0.016), fine.distance(uv), 0.5 + 0.5 * noise.x, 0.0];
        Rgba(channels.map(|value| (value * 255.0) as u8))
    });
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        picture[(x, y)][3] = picture[((x + SHIFT) % SIDE, (y + SHIFT) % SIDE)][0];
    }
    picture
}
