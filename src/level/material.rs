//! How a model's surface looks, beyond the colours of its vertices.

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Material {
    /// Multiplies the vertices' colour and alpha.
    pub base: Option<Texture>,
    pub alpha: AlphaMode,
    /// Light that it gives off, in shade too. Linear, and it may be over 1.
    pub emission: Vec3,
    /// Multiplies `emission`.
    pub emission_texture: Option<Texture>,
    /// Neither sun nor shade tints it.
    pub is_unlit: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    #[default]
    Opaque,
    /// Cut away where alpha is below this.
    Mask(f32),
    Blend,
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub image: Arc<RgbaImage>,
    pub sampler: Sampler,
}

/// Images are shared, so their pixels need not be compared.
impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && self.sampler == other.sampler
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along u and v.
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    /// None for no mipmaps.
    pub mipmap: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { wrap: [Wrap::Repeat; 2], magnify: Filter::Linear, minify: Filter::Linear, mipmap: Some(Filter::Linear) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
}
