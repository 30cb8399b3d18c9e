//! Models' materials on the GPU. See `material.wgsl`.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use image::RgbaImage;

use super::gpu::Gpu;
use super::mipmaps::coverage_mipmaps;
use super::pipeline::ShaderFlag;
use super::resources::UniformBuffer;
use crate::level::material::{AlphaMode, Filter, Material, Sampler, Texture, Wrap};

/// The alphas from which a blended material is drawn as opaque, casts a shadow, and shows in a lens if hidden.
/// Exporters mark whole trees and characters as blended, and the first keeps those from showing their own backs.
const BLEND_CUTOFFS: [f32; 3] = [0.98, 0.5, 0.01];
/// The same for a cut-out, as shares of a pixel. What is less solid is blended, and so is given no ink to flicker.
const CUT_OUT_CUTOFFS: [f32; 3] = [0.85, 0.5, 0.25];
/// Keeps a sampler to the full-size image. At 0, it would also never use its filter for minifying.
const NO_MIPMAPS_LOD: f32 = 0.25;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MaterialUniform {
    pub emission: Vec3,
    pub is_unlit: u32,
    pub opaque_cutoff: f32,
    pub shadow_cutoff: f32,
    pub lens_cutoff: f32,
    pub hole_cutoff: f32,
}

#[derive(Clone, PartialEq)]
pub struct GpuMaterial {
    pub group: wgpu::BindGroup,
    /// Whether its alpha can cut holes in it.
    pub is_alpha_tested: bool,
    /// Whether it is a mask with mipmaps, which is blended where it is far off.
    pub is_cut_out: bool,
    is_emissive: bool,
}

/// The variant of `opaque.wgsl` that draws a mesh with this material.
pub fn shader_flags(material: Option<&GpuMaterial>) -> [ShaderFlag; 3] {
    [
        ("HAS_MATERIAL", material.is_some()),
        ("EMISSIVE", material.is_some_and(|material| material.is_emissive)),
        ("CUT_OUT", material.is_some_and(|material| material.is_cut_out)),
    ]
}

/// Uploads materials, and each image and sampler among them once.
pub struct MaterialUploader<'a> {
    gpu: &'a Gpu,
    layout: &'a wgpu::BindGroupLayout,
    /// By address, where None is plain white, and by the cutoff of a cut-out.
    images: HashMap<(Option<*const RgbaImage>, Option<u8>), wgpu::TextureView>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
}

impl<'a> MaterialUploader<'a> {
    pub fn new(gpu: &'a Gpu, layout: &'a wgpu::BindGroupLayout) -> Self {
        Self { gpu, layout, images: HashMap::new(), samplers: HashMap::new() }
    }

    pub fn upload(&mut self, material: &Material) -> GpuMaterial {
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha { (cutoff * 255.0).round() } else { 0.0 };
        // Alphas are rounded to bytes, and one that equals the cutoff must stay.
        let hole_cutoff = (cutoff - 0.5) / 255.0;
        let has_mipmaps = |base: &Texture| base.sampler.mipmap.is_some() && base.image.dimensions() != (1, 1);
        let is_cut_out = cutoff > 0.0 && material.base.as_ref().is_some_and(has_mipmaps);
        let [opaque_cutoff, shadow_cutoff, lens_cutoff] = match material.alpha {
            AlphaMode::Opaque => [0.0; 3],
            AlphaMode::Mask(_) if is_cut_out => CUT_OUT_CUTOFFS,
            AlphaMode::Mask(_) => [hole_cutoff; 3],
            AlphaMode::Blend => BLEND_CUTOFFS,
        };
        let (emission, is_unlit) = (material.emission, material.is_unlit.into());
        let uniform = UniformBuffer::new(self.gpu, "material");
        let values = MaterialUniform { emission, is_unlit, opaque_cutoff, shadow_cutoff, lens_cutoff, hole_cutoff };
        uniform.write(self.gpu, &values);
        let base = self.texture(material.base.as_ref(), is_cut_out.then_some(cutoff as u8));
        let glow = self.texture(material.emission_texture.as_ref(), None);
        GpuMaterial {
            group: self.gpu.bind_group("material", self.layout, &[&uniform, &base.0, &base.1, &glow.0, &glow.1]),
            is_alpha_tested: material.alpha != AlphaMode::Opaque,
            is_cut_out,
            is_emissive: emission != Vec3::ZERO,
        }
    }

    fn texture(&mut self, texture: Option<&Texture>, cutoff: Option<u8>) -> (wgpu::TextureView, wgpu::Sampler) {
        let (gpu, image) = (self.gpu, texture.map(|texture| &texture.image));
        let upload = || match (image, cutoff) {
            (Some(image), Some(cutoff)) => gpu.texture_with("cut-out", image, |image| coverage_mipmaps(image, cutoff)),
            (Some(image), None) => gpu.texture("material", image),
            (None, _) => gpu.white_texture(),
        };
        let view = self.images.entry((image.map(Arc::as_ptr), cutoff)).or_insert_with(upload);
        let sampler = texture.map(|texture| texture.sampler).unwrap_or_default();
        (view.clone(), self.samplers.entry(sampler).or_insert_with(|| create_sampler(gpu, sampler)).clone())
    }
}

fn create_sampler(gpu: &Gpu, Sampler { wrap, magnify, minify, mipmap }: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [magnify, minify].map(|filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    });
    let mut descriptor = wgpu::SamplerDescriptor {
        label: Some("material"),
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        ..Default::default()
    };
    match mipmap {
        Some(Filter::Linear) => descriptor.mipmap_filter = wgpu::MipmapFilterMode::Linear,
        Some(Filter::Nearest) => descriptor.mipmap_filter = wgpu::MipmapFilterMode::Nearest,
        None => descriptor.lod_max_clamp = NO_MIPMAPS_LOD,
    }
    gpu.device.create_sampler(&descriptor)
}
