//! A render target that stands in for a window, and can be read back.

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::RgbaImage;

use super::gpu::Gpu;

pub struct Offscreen {
    pub view: wgpu::TextureView,
}

impl Offscreen {
    pub const FORMAT: wgpu::TextureFormat = super::targets::COLOR_FORMAT;

    /// `format` must have the layout of [`Self::FORMAT`].
    pub fn new(gpu: &Gpu, size: UVec2, format: wgpu::TextureFormat) -> Result<Self> {
        ensure!(size.min_element() > 0, "{}x{} has no pixels to draw", size.x, size.y);
        let most = gpu.max_side();
        ensure!(
            size.max_element() <= most
                && u64::from(row_bytes(size.x)) * u64::from(size.y) < gpu.device.limits().max_buffer_size,
            "{}x{} is more than this graphics adapter can draw: its limit is {most} pixels a side",
            size.x,
            size.y
        );
        Ok(Self { view: gpu.render_target("offscreen", size, 1, format) })
    }

    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage> {
        let size = self.view.texture().size();
        let row = row_bytes(size.width);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let bytes = gpu.read_back(u64::from(row) * u64::from(size.height), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                self.view.texture().as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                size,
            );
        })?;
        let pixels = bytes.chunks(row as usize).flat_map(|row| &row[..4 * size.width as usize]).copied().collect();
        RgbaImage::from_raw(size.width, size.height, pixels).context("the image came back short")
    }
}

/// Rows are padded when they are read back.
fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
