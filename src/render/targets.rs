//! The screen-sized textures that the passes draw on, and their formats.

use glam::UVec2;

use super::bind_groups::Layouts;
use super::gpu::Gpu;
use super::resources::SamplerKind;

/// Holds sRGB-encoded values as they are: blending them unconverted is part of the flat look.
pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Reverse-Z with no far plane: it holds `near / distance`, so nearer is greater, and the sky is 0.
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Not reversed: an orthographic depth is equally precise everywhere.
pub const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;
pub const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;

pub struct RenderTargets {
    pub size: UVec2,
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    /// Of the faded object that is being drawn.
    pub faded_depth: wgpu::TextureView,
    /// Of the objects that only a lens shows.
    pub hidden_depth: wgpu::TextureView,
    /// Tells the pixels that may have ink from the rest.
    pub mask: wgpu::TextureView,
    pub color_group: wgpu::BindGroup,
    pub depths_group: wgpu::BindGroup,
}

impl RenderTargets {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: UVec2) -> Self {
        let color = gpu.render_target("scene color", size, 1, COLOR_FORMAT);
        let [depth, faded_depth, hidden_depth] =
            ["scene depth", "faded depth", "hidden depth"].map(|label| gpu.render_target(label, size, 1, DEPTH_FORMAT));
        let mask = gpu.render_target("ink mask", size, 1, MASK_FORMAT);
        let color_group = gpu.bind_group("scene color", &layouts.texture, &[&color, &gpu.sampler(SamplerKind::Clamp)]);
        let depths_group = gpu.bind_group("depths", &layouts.depths, &[&depth, &faded_depth, &hidden_depth]);
        Self { size, color, depth, faded_depth, hidden_depth, mask, color_group, depths_group }
    }
}
