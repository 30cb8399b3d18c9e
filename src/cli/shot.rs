//! One frame, drawn off screen and saved.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::UVec2;
use image::{DynamicImage, ImageFormat};

use crate::render::{Gpu, Offscreen, Renderer, Shaders};
use crate::scene::{Frame, Stage};

pub struct Shot {
    pub gpu: Gpu,
    pub target: Offscreen,
}

impl Shot {
    pub fn draw(stage: &Arc<Stage>, frame: &Frame, size: UVec2, shadow_map: u32) -> Result<Self> {
        let gpu = Gpu::headless()?;
        let target = Offscreen::new(&gpu, size, Offscreen::FORMAT)?;
        Renderer::new(&gpu, &Shaders::embedded(), Offscreen::FORMAT, shadow_map).draw(stage, frame, size, &target.view);
        Ok(Self { gpu, target })
    }

    pub fn save_png(&self, path: &Path) -> Result<()> {
        let opaque = DynamicImage::from(self.target.read(&self.gpu)?).into_rgb8();
        opaque.save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot write {}", path.display()))
    }
}
