//! Buffers, textures and samplers. Each has a label, which RenderDoc and wgpu's errors show.

use std::marker::PhantomData;

use anyhow::Result;
use bytemuck::Pod;
use glam::UVec2;
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

use super::gpu::Gpu;
use super::mipmaps::mipmaps;

/// All of them filter linearly.
#[derive(Clone, Copy)]
pub enum SamplerKind {
    /// With mipmaps.
    Repeat,
    Clamp,
    /// Compares depths, for hardware PCF.
    Shadow,
}

impl Gpu {
    pub fn buffer(&self, label: &str, usage: BufferUsages, size: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            // Some backends refuse to bind an empty buffer.
            size: size.max(wgpu::COPY_BUFFER_ALIGNMENT),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_with<T: Pod>(&self, label: &str, usage: BufferUsages, contents: &[T]) -> wgpu::Buffer {
        let buffer = self.buffer(label, usage, size_of_val(contents) as u64);
        self.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    /// Has `copy` fill a buffer of `size` bytes, and waits for them.
    pub fn read_back(&self, size: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Result<Vec<u8>> {
        let buffer = self.buffer("readback", BufferUsages::MAP_READ, size);
        let mut encoder = self.command_encoder("readback");
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }

    /// A texture to draw into and then read.
    pub fn render_target(
        &self,
        label: &str,
        size: UVec2,
        layers: u32,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        let copying = if format.has_color_aspect() { TextureUsages::COPY_SRC } else { TextureUsages::empty() };
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copying;
        full_view(label, &self.device.create_texture(&texture_descriptor(label, size, layers, 1, format, usage)))
    }

    /// Uploads an image with its mipmaps.
    pub fn texture(&self, label: &str, image: &RgbaImage) -> wgpu::TextureView {
        self.texture_with(label, image, mipmaps)
    }

    pub fn texture_with(
        &self,
        label: &str,
        image: &RgbaImage,
        mipmaps: impl Fn(&RgbaImage) -> Vec<RgbaImage>,
    ) -> wgpu::TextureView {
        let size = UVec2::from(image.dimensions()).min(UVec2::splat(self.max_side()));
        let mips = size.max_element().ilog2() + 1;
        let full = resize(image, size.x, size.y, FilterType::Triangle);
        let smaller = mipmaps(&full);
        let mut bytes = full.into_raw();
        smaller.iter().for_each(|mip| bytes.extend_from_slice(mip));
        let descriptor =
            texture_descriptor(label, size, 1, mips, wgpu::TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
        full_view(label, &self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), &bytes))
    }

    /// A placeholder for a texture binding that has no texture.
    pub fn white_texture(&self) -> wgpu::TextureView {
        self.texture("white", &RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])))
    }

    pub fn sampler(&self, kind: SamplerKind) -> wgpu::Sampler {
        use wgpu::AddressMode::{ClampToEdge, Repeat};
        use wgpu::MipmapFilterMode::{Linear, Nearest};
        let (label, address_mode, mipmap_filter, compare) = match kind {
            SamplerKind::Repeat => ("repeat", Repeat, Linear, None),
            SamplerKind::Clamp => ("clamp", ClampToEdge, Nearest, None),
            SamplerKind::Shadow => ("shadow", Repeat, Nearest, Some(wgpu::CompareFunction::LessEqual)),
        };
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(label),
            address_mode_u: address_mode,
            address_mode_v: address_mode,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter,
            compare,
            ..Default::default()
        })
    }
}

fn texture_descriptor(
    label: &str,
    size: UVec2,
    layers: u32,
    mips: u32,
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers },
        mip_level_count: mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

fn full_view(label: &str, texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

/// Holds one `T`, whose fields must lie where WGSL puts them. A test checks each field of each such type.
pub struct UniformBuffer<T> {
    pub buffer: wgpu::Buffer,
    contents: PhantomData<T>,
}

impl<T: Pod> UniformBuffer<T> {
    pub fn new(gpu: &Gpu, label: &str) -> Self {
        Self { buffer: gpu.buffer(label, BufferUsages::UNIFORM, size_of::<T>() as u64), contents: PhantomData }
    }

    pub fn write(&self, gpu: &Gpu, value: &T) {
        gpu.write_buffer(&self.buffer, 0, bytemuck::bytes_of(value));
    }
}

/// A buffer of `T`s that grows like a `Vec`. What it holds already is never uploaded again.
pub struct AppendBuffer<T> {
    pub buffer: wgpu::Buffer,
    label: &'static str,
    used_bytes: u64,
    contents: PhantomData<T>,
}

impl<T: Pod> AppendBuffer<T> {
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        let buffer = gpu.buffer(label, usage | BufferUsages::COPY_SRC, 0);
        Self { buffer, label, used_bytes: 0, contents: PhantomData }
    }

    pub fn count(&self) -> u32 {
        (self.used_bytes / size_of::<T>() as u64) as u32
    }

    pub fn append(&mut self, gpu: &Gpu, items: &[T]) {
        let needed = self.used_bytes + size_of_val(items) as u64;
        if needed > self.buffer.size() {
            let doubled = Some(2 * self.buffer.size()).filter(|&size| size <= gpu.device.limits().max_buffer_size);
            let larger = gpu.buffer(self.label, self.buffer.usage(), needed.max(doubled.unwrap_or(0)));
            if self.used_bytes > 0 {
                let mut encoder = gpu.command_encoder("grow a buffer");
                encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.used_bytes);
                gpu.queue.submit([encoder.finish()]);
            }
            self.buffer = larger;
        }
        gpu.write_buffer(&self.buffer, self.used_bytes, bytemuck::cast_slice(items));
        self.used_bytes = needed;
    }
}
