//! The smaller copies of a texture.

use image::imageops::thumbnail;
use image::{Rgba, RgbaImage};

/// Each is half the size of the last, down to one texel. `image` itself is not among them.
pub fn mipmaps(image: &RgbaImage) -> Vec<RgbaImage> {
    let half = |last: &RgbaImage| {
        (last.dimensions() != (1, 1)).then(|| thumbnail(last, (last.width() / 2).max(1), (last.height() / 2).max(1)))
    };
    std::iter::successors(half(image), half).collect()
}

/// For a cut-out. Alpha is the share of texels that reach `cutoff`, and the colour of the holes counts for nothing.
pub fn coverage_mipmaps(image: &RgbaImage, cutoff: u8) -> Vec<RgbaImage> {
    let mut solid = image.clone();
    for texel in solid.pixels_mut() {
        *texel = if texel[3] < cutoff { Rgba([0; 4]) } else { Rgba([texel[0], texel[1], texel[2], u8::MAX]) };
    }
    let mut levels = mipmaps(&solid);
    // Filtering reads the colour of holes too, so they take that of the next smaller copy.
    let mut smaller: Option<&RgbaImage> = None;
    for level in levels.iter_mut().rev() {
        for (x, y, texel) in level.enumerate_pixels_mut() {
            let fill = smaller.map_or(*texel, |it| it[((x / 2).min(it.width() - 1), (y / 2).min(it.height() - 1))]);
            for channel in 0..3 {
                let unweighted = (255 * u32::from(texel[channel])).checked_div(texel[3].into());
                texel[channel] = unweighted.map_or(fill[channel], |value| value.min(255) as u8);
            }
        }
        smaller = Some(level);
    }
    levels
}
