//! The textures and models that a level names, each read once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use image::{ImageReader, Limits, RgbaImage};

use super::limits::{MAX_LOADED_PIXELS, MAX_LOADED_TRIANGLES};
use super::model::{self, ModelData};
use super::source::read_limited;

/// Pixels a side.
pub const MAX_TEXTURE_SIZE: u32 = 8192;
pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// One part in this many of what a level may load is decoded before the rest has been measured.
const QUICK_PART: usize = 8;

#[derive(Clone, Default)]
pub struct Assets {
    /// By the path as the level spells it.
    pub textures: HashMap<String, Arc<RgbaImage>>,
    pub models: HashMap<String, Arc<ModelData>>,
    /// Every file that was asked for, found or not. A change to any of them changes the level.
    pub files: BTreeSet<PathBuf>,
    pub(super) totals: Totals,
    /// The files that have been measured but not decoded.
    measured: HashSet<String>,
    is_dry_run: bool,
}

/// Of all the pictures and models of a level.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pixels: usize,
    triangles: usize,
    /// While this is set, files past the share that is quick to decode are only measured.
    is_measuring: bool,
    /// The pixels and triangles of those files.
    put_off: (usize, usize),
    is_over: bool,
}

impl Totals {
    /// Counts a file, and gives whether to decode it now. A small file can unpack into a great deal.
    pub fn admit(&mut self, pixels: usize, triangles: usize) -> Result<bool> {
        let now = (self.pixels + pixels, self.triangles + triangles);
        let all = (now.0 + self.put_off.0, now.1 + self.put_off.1);
        self.is_over |= all.0 > MAX_LOADED_PIXELS || all.1 > MAX_LOADED_TRIANGLES;
        ensure!(all.0 <= MAX_LOADED_PIXELS, "it takes the level over the limit of {MAX_LOADED_PIXELS} pixels in all");
        ensure!(
            all.1 <= MAX_LOADED_TRIANGLES,
            "it takes the level over the limit of {MAX_LOADED_TRIANGLES} triangles in all its files"
        );
        let is_quick = now.0 <= MAX_LOADED_PIXELS / QUICK_PART && now.1 <= MAX_LOADED_TRIANGLES / QUICK_PART;
        if self.is_measuring && !is_quick {
            self.put_off = (self.put_off.0 + pixels, self.put_off.1 + triangles);
            return Ok(false);
        }
        (self.pixels, self.triangles) = now;
        Ok(true)
    }
}

/// From its header. It is 0 for one that [`decode_texture`] will refuse, with a better message.
pub fn count_pixels(bytes: &[u8]) -> usize {
    let size = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok().and_then(|it| it.into_dimensions().ok());
    size.filter(|&(width, height)| width.max(height) <= MAX_TEXTURE_SIZE)
        .map_or(0, |(width, height)| (width * height) as usize)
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

    /// Runs `load`, which asks for a level's files. Of a level with a great deal in them it only takes their measure,
    /// and then runs again if they are within the limits.
    pub fn measure_first<T>(&mut self, mut load: impl FnMut(&mut Self) -> T) -> T {
        self.totals.is_measuring = true;
        let first = load(self);
        let is_final = std::mem::take(&mut self.measured).is_empty() || self.totals.is_over;
        self.totals = Totals { pixels: self.totals.pixels, triangles: self.totals.triangles, ..Totals::default() };
        if is_final { first } else { load(self) }
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.files.insert(path.to_owned());
        read_limited(path, MAX_FILE_BYTES).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn load_texture(&mut self, level: &Path, name: &str) -> Result<(), String> {
        if !self.is_dry_run && !self.textures.contains_key(name) && !self.measured.contains(name) {
            let texture = self.read(&resolve_path(level, name)).and_then(|bytes| {
                self.totals.admit(count_pixels(&bytes), 0)?.then(|| decode_texture(&bytes)).transpose()
            });
            match texture.map_err(|error| format!("picture `{name}`: {error:#}"))? {
                Some(texture) => _ = self.textures.insert(name.to_owned(), Arc::new(texture)),
                None => _ = self.measured.insert(name.to_owned()),
            }
        }
        Ok(())
    }

    pub fn load_model(&mut self, level: &Path, name: &str) -> Result<(), String> {
        if !self.is_dry_run && !self.models.contains_key(name) && !self.measured.contains(name) {
            let model =
                model::load(&resolve_path(level, name), self).map_err(|error| format!("model `{name}`: {error:#}"))?;
            match model {
                Some(model) => _ = self.models.insert(name.to_owned(), Arc::new(model)),
                None => _ = self.measured.insert(name.to_owned()),
            }
        }
        Ok(())
    }
}
