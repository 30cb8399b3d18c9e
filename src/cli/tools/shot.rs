//! One frame, drawn off screen and saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::UVec2;
use image::{DynamicImage, ImageFormat};

use crate::render::{Gpu, Offscreen, QualityParams, Renderer, Shaders};
use crate::scene::{Frame, Quality, StaticScene};

/// A typo on the command line must not write an image over a level or a script.
pub fn parse_output(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    let holds_something = path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
    if is_png || !holds_something { Ok(path) } else { Err("that file is there already, and is not a .png".into()) }
}

#[derive(clap::Args)]
pub struct QualityOption {
    /// The picture's quality [default: high on a real GPU, standard on a software one]
    #[arg(long)]
    quality: Option<Quality>,
}

impl QualityOption {
    pub fn on(&self, gpu: &Gpu) -> Quality {
        self.quality.unwrap_or_else(|| gpu.default_quality())
    }

    /// A renderer for an [`Offscreen`] target. `shadow_map_size` replaces the quality's own.
    pub fn renderer(&self, gpu: &Gpu, shadow_map_size: Option<u32>) -> Renderer {
        let mut params = QualityParams::of(self.on(gpu));
        params.shadow_map_size = shadow_map_size.unwrap_or(params.shadow_map_size);
        Renderer::new(gpu, &Shaders::embedded(), Offscreen::FORMAT, params)
    }
}

pub struct Screenshot {
    pub gpu: Gpu,
    pub target: Offscreen,
}

impl Screenshot {
    pub fn draw(
        static_scene: &Arc<StaticScene>,
        frame: &Frame,
        size: UVec2,
        quality: &QualityOption,
        shadow_map_size: Option<u32>,
    ) -> Result<Self> {
        let gpu = Gpu::headless()?;
        let target = Offscreen::new(&gpu, size, Offscreen::FORMAT)?;
        quality.renderer(&gpu, shadow_map_size).draw(static_scene, frame, size, &target.view);
        Ok(Self { gpu, target })
    }

    pub fn save_png(&self, path: &Path) -> Result<()> {
        let opaque = DynamicImage::from(self.target.read(&self.gpu)?).into_rgb8();
        opaque.save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot write {}", path.display()))
    }
}
