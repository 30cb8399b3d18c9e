//! One frame, drawn off screen and saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::UVec2;
use image::{DynamicImage, ImageFormat};

use crate::render::{Gpu, Offscreen, Renderer, Shaders};
use crate::scene::{Frame, StaticScene};

/// A typo on the command line must not write an image over a level or a script.
pub fn parse_output(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    let holds_something = path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
    if is_png || !holds_something { Ok(path) } else { Err("that file is there already, and is not a .png".into()) }
}

pub struct Screenshot {
    pub gpu: Gpu,
    pub target: Offscreen,
}

impl Screenshot {
    pub fn draw(static_scene: &Arc<StaticScene>, frame: &Frame, size: UVec2, shadow_map: u32) -> Result<Self> {
        let gpu = Gpu::headless()?;
        let target = Offscreen::new(&gpu, size, Offscreen::FORMAT)?;
        Renderer::new(&gpu, &Shaders::embedded(), Offscreen::FORMAT, shadow_map).draw(
            static_scene,
            frame,
            size,
            &target.view,
        );
        Ok(Self { gpu, target })
    }

    pub fn save_png(&self, path: &Path) -> Result<()> {
        let opaque = DynamicImage::from(self.target.read(&self.gpu)?).into_rgb8();
        opaque.save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot write {}", path.display()))
    }
}
