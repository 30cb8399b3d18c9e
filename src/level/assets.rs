//! The textures and models that a level names, each read once.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use image::{ImageReader, Limits, RgbaImage};

use super::model::{self, ModelData};
use super::source::read_limited;

/// Pixels a side.
pub const MAX_TEXTURE_SIZE: u32 = 8192;
pub const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Default)]
pub struct Assets {
    /// By the path as the level spells it.
    pub textures: HashMap<String, Arc<RgbaImage>>,
    pub models: HashMap<String, Arc<ModelData>>,
    /// Every file that was asked for, found or not. A change to any of them changes the level.
    pub files: BTreeSet<PathBuf>,
    is_dry_run: bool,
}

/// Where `name` leads from the file that holds it. Levels written on Windows use backslashes.
pub fn resolve_path(file: &Path, name: &str) -> PathBuf {
    file.with_file_name(name.replace('\\', "/"))
}

pub fn decode_texture(bytes: &[u8]) -> Result<RgbaImage> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_TEXTURE_SIZE);
    limits.max_image_height = Some(MAX_TEXTURE_SIZE);
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits);
    let texture = reader
        .decode()
        .with_context(|| format!("not a PNG, JPEG or WebP of up to {MAX_TEXTURE_SIZE} pixels a side"))?;
    Ok(texture.into_rgba8())
}

impl Assets {
    /// Reads no texture or model. A level that is loaded with this can be described, but not played.
    pub fn dry_run() -> Self {
        Self { is_dry_run: true, ..Self::default() }
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.files.insert(path.to_owned());
        read_limited(path, MAX_FILE_BYTES).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn load_texture(&mut self, level: &Path, name: &str) -> Result<(), String> {
        if !self.is_dry_run && !self.textures.contains_key(name) {
            let texture = self.read(&resolve_path(level, name)).and_then(|bytes| decode_texture(&bytes));
            let texture = texture.map_err(|error| format!("picture `{name}`: {error:#}"))?;
            self.textures.insert(name.to_owned(), Arc::new(texture));
        }
        Ok(())
    }

    pub fn load_model(&mut self, level: &Path, name: &str) -> Result<(), String> {
        if !self.is_dry_run && !self.models.contains_key(name) {
            let model =
                model::load(&resolve_path(level, name), self).map_err(|error| format!("model `{name}`: {error:#}"))?;
            self.models.insert(name.to_owned(), Arc::new(model));
        }
        Ok(())
    }
}
