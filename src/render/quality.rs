//! All that differs between the qualities. Both run the same passes.

use glam::UVec2;

use super::gpu::Gpu;
use crate::scene::Quality;

/// Pixels. A 4K picture is supersampled, in half a gigabyte of targets, and a much larger one is not.
const MAX_SUPERSAMPLED_AREA: u64 = 40_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QualityParams {
    /// Samples along each side of a pixel: 1 or 2.
    pub supersampling: u32,
    /// Texels along each side of a shadow map.
    pub shadow_map_size: u32,
}

impl QualityParams {
    pub const STANDARD: Self = Self { supersampling: 1, shadow_map_size: 2048 };
    pub const HIGH: Self = Self { supersampling: 2, shadow_map_size: 4096 };

    pub fn of(quality: Quality) -> Self {
        match quality {
            Quality::Standard => Self::STANDARD,
            Quality::High => Self::HIGH,
        }
    }

    /// The size of the targets, for a picture of `size` that is to be stretched over `output`.
    pub(super) fn target_size(self, size: UVec2, output: UVec2) -> UVec2 {
        // The last pass averages two samples a side, and would skip any more.
        let sampled = size.saturating_mul(UVec2::splat(self.supersampling)).min(size.max(2 * output));
        if sampled.as_u64vec2().element_product() <= MAX_SUPERSAMPLED_AREA { sampled } else { size }
    }
}

impl Gpu {
    pub fn default_quality(&self) -> Quality {
        if self.adapter.get_info().device_type == wgpu::DeviceType::Cpu { Quality::Standard } else { Quality::High }
    }
}
