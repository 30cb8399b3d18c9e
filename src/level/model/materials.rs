//! Turns glTF's physical materials into flat colour.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use glam::{Affine2, Vec3, Vec4};
use gltf::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::{Primitive, Semantic};
use image::RgbaImage;

use super::Fetch;
use super::buffers::Buffers;
use super::left_out::LeftOut;
use crate::level::assets::{count_pixels, decode_texture};
use crate::level::material::{AlphaMode, Filter, Material, Sampler, Texture, Wrap};
use crate::level::mesh::Vertex;

/// Of a surface that transmits all light. With no reflections to show it, clear glass would otherwise vanish.
const GLASS_OPACITY: f32 = 0.25;
const DEFAULT_CUTOFF: f32 = 0.5;

/// A material, with the parts of it that are baked into vertices.
pub struct BakedMaterial {
    /// Linear, with alpha.
    pub tint: Vec4,
    /// Of the base texture, and of the emission's.
    pub mappings: [Option<Mapping>; 2],
    /// Whether the alpha of its vertices and texture means anything.
    pub uses_alpha: bool,
    pub is_double_sided: bool,
    has_clear_texels: bool,
    material: Material,
}

/// Where a texture's coordinates come from.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub set: u32,
    pub transform: Affine2,
}

impl BakedMaterial {
    /// The least that draws these vertices: no alpha if all is solid, and no material if their colours will do.
    pub fn material_for(&self, vertices: &[Vertex]) -> Option<Material> {
        let is_solid = !self.has_clear_texels && vertices.iter().all(|vertex| vertex.color[3] == u8::MAX);
        let alpha = match self.material.alpha {
            AlphaMode::Blend | AlphaMode::Mask(..=1.0) if is_solid => AlphaMode::Opaque,
            alpha => alpha,
        };
        Some(Material { alpha, ..self.material.clone() }).filter(|material| *material != Material::default())
    }
}

#[derive(Clone)]
struct Image {
    pixels: Arc<RgbaImage>,
    has_clear_texels: bool,
}

pub struct Materials<'a, 'b> {
    buffers: &'a Buffers,
    fetch: &'a mut Fetch<'b>,
    /// By index, and whether its alpha is kept.
    images: HashMap<(usize, bool), Result<Image, String>>,
    /// While this is set, images are only measured, and their pixels added to it.
    pixel_count: Option<usize>,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(buffers: &'a Buffers, fetch: &'a mut Fetch<'b>) -> Self {
        Self { buffers, fetch, images: HashMap::new(), pixel_count: None }
    }

    /// Of the images that `look` would decode for these primitives.
    pub fn count_pixels<'c>(&mut self, primitives: impl IntoIterator<Item = &'c Primitive<'c>>) -> Result<usize> {
        self.pixel_count = Some(0);
        for primitive in primitives {
            self.look(primitive, &mut LeftOut::default())?;
        }
        self.images.clear();
        Ok(self.pixel_count.take().unwrap_or(0))
    }

    pub fn look(&mut self, primitive: &Primitive<'_>, left_out: &mut LeftOut) -> Result<BakedMaterial> {
        let source = primitive.material();
        let (factor, base) = match (source.pbr_specular_glossiness(), source.pbr_metallic_roughness()) {
            (Some(glossy), _) => (glossy.diffuse_factor(), glossy.diffuse_texture()),
            (None, metallic) => (metallic.base_color_factor(), metallic.base_color_texture()),
        };
        let emitted = Vec3::from(source.emissive_factor()) * source.emissive_strength().unwrap_or(1.0);
        let emission = if source.unlit() { Vec3::ZERO } else { emitted.clamp(Vec3::ZERO, Vec3::MAX) };
        let glow = source.emissive_texture().filter(|_| emission != Vec3::ZERO);
        let transmission = source.transmission().map_or(0.0, |glass| glass.transmission_factor().clamp(0.0, 1.0));
        let uses_alpha = source.alpha_mode() != gltf::material::AlphaMode::Opaque;
        let alpha = match source.alpha_mode() {
            _ if transmission > 0.0 => AlphaMode::Blend,
            gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
            gltf::material::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff().unwrap_or(DEFAULT_CUTOFF)),
            gltf::material::AlphaMode::Blend => AlphaMode::Blend,
        };
        let opacity = if uses_alpha { factor[3] } else { 1.0 } * (1.0 - transmission * (1.0 - GLASS_OPACITY));

        let mappings = [&base, &glow].map(|info| info.as_ref().map(mapping));
        for Mapping { set, .. } in mappings.into_iter().flatten() {
            if primitive.get(&Semantic::TexCoords(set)).is_none() {
                left_out.add(format!("textures on meshes that lack TEXCOORD_{set}"));
            }
        }
        // Glass is blended even if its texture's alpha is meant to be ignored.
        let base = match self.texture(base, uses_alpha || alpha == AlphaMode::Opaque, left_out) {
            Err(cause) if source.pbr_specular_glossiness().is_some() => {
                left_out.add(format!("diffuse {cause}"));
                None
            }
            base => base?,
        };
        let (emission, emission_texture) = match self.texture(glow, true, left_out) {
            Ok(texture) => (emission, texture.map(|(texture, _)| texture)),
            Err(cause) => {
                left_out.add(format!("emission {cause}"));
                // The factor alone, mostly white, would light up all of it.
                (Vec3::ZERO, None)
            }
        };
        let (base, has_clear_texels) = base.unzip();
        Ok(BakedMaterial {
            tint: Vec4::from(factor).with_w(opacity),
            mappings,
            uses_alpha,
            is_double_sided: source.double_sided(),
            has_clear_texels: has_clear_texels == Some(true),
            material: Material { base, alpha, emission, emission_texture, is_unlit: source.unlit() },
        })
    }

    /// With whether any of it can be seen through.
    fn texture(
        &mut self,
        info: Option<Info<'_>>,
        keeps_alpha: bool,
        left_out: &mut LeftOut,
    ) -> Result<Option<(Texture, bool)>> {
        let Some(texture) = info.map(|info| info.texture()) else { return Ok(None) };
        let Some(image) = texture.source() else {
            left_out.add("textures with no PNG, JPEG or WebP image");
            return Ok(None);
        };
        let key = (image.index(), keeps_alpha);
        if !self.images.contains_key(&key) {
            let decoded = self.decode(&image, keeps_alpha).map_err(|error| format!("{error:#}"));
            self.images.insert(key, decoded);
        }
        let Image { pixels, has_clear_texels } = match &self.images[&key] {
            Ok(decoded) => decoded.clone(),
            Err(cause) => bail!("image {}: {cause}", image.index()),
        };
        Ok(Some((Texture { image: pixels, sampler: sampler(&texture.sampler()) }, has_clear_texels)))
    }

    fn decode(&mut self, image: &gltf::Image<'_>, keeps_alpha: bool) -> Result<Image> {
        let bytes = match image.source() {
            gltf::image::Source::Uri { uri, .. } => &(self.fetch)(uri)?,
            gltf::image::Source::View { view, .. } => self.buffers.view(&view),
        };
        if let Some(count) = &mut self.pixel_count {
            *count += count_pixels(bytes);
            return Ok(Image { pixels: Arc::default(), has_clear_texels: false });
        }
        let mut pixels = decode_texture(bytes)?;
        if !keeps_alpha {
            pixels.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        Ok(Image { has_clear_texels: pixels.pixels().any(|pixel| pixel[3] < u8::MAX), pixels: Arc::new(pixels) })
    }
}

fn mapping(info: &Info<'_>) -> Mapping {
    match info.texture_transform() {
        Some(moved) => Mapping {
            set: moved.tex_coord().unwrap_or(info.tex_coord()),
            // v runs down, which turns the angle round.
            transform: Affine2::from_scale_angle_translation(
                moved.scale().into(),
                -moved.rotation(),
                moved.offset().into(),
            ),
        },
        None => Mapping { set: info.tex_coord(), transform: Affine2::IDENTITY },
    }
}

fn sampler(source: &gltf::texture::Sampler<'_>) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = [source.wrap_s(), source.wrap_t()].map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    let magnify = if source.mag_filter() == Some(MagFilter::Nearest) { Nearest } else { Linear };
    let (minify, mipmap) = match source.min_filter() {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    Sampler { wrap, magnify, minify, mipmap }
}
