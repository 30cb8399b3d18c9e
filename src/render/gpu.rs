//! The graphics device, and shorthand for making things on it.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use bytemuck::Pod;
use glam::UVec2;
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use wgpu::util::DeviceExt;

const NO_ADAPTER: &str = "no graphics adapter was found: install a Vulkan or OpenGL driver \
    (on Debian or Ubuntu: apt install mesa-vulkan-drivers libvulkan1, or libegl1 libgl1-mesa-dri)";

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    uploaded: Arc<AtomicU64>,
}

/// One entry of a bind group layout.
#[derive(Clone, Copy)]
pub enum Slot {
    Uniform,
    Picture,
    Sampler,
    /// A depth buffer, read texel by texel.
    Depth,
    ShadowMaps,
    ShadowSampler,
}

impl Gpu {
    /// A device with no window. `WGPU_BACKEND=gl` or `vulkan` picks the backend.
    pub fn headless() -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        Ok(Self::open(descriptor.backends, |backends| {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
            Ok((wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor }), None))
        })?
        .0)
    }

    /// Tries the modern backends before GL, which is slow to start and seldom needed.
    pub fn open(
        allowed: wgpu::Backends,
        connect: impl Fn(wgpu::Backends) -> Result<(wgpu::Instance, Option<wgpu::Surface<'static>>)>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>)> {
        let found = [wgpu::Backends::PRIMARY, wgpu::Backends::GL].into_iter().find_map(|backends| {
            let (instance, surface) = connect(backends & allowed).ok()?;
            let options = wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
                compatible_surface: surface.as_ref(),
                ..Default::default()
            };
            Some((pollster::block_on(instance.request_adapter(&options)).ok()?, surface))
        });
        let (adapter, surface) = found.context(NO_ADAPTER)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).context("cannot open the graphics adapter")?;
        Ok((Self { adapter, device, queue, uploaded: Arc::default() }, surface))
    }

    /// The longest side that a texture or window may have.
    pub fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub fn write(&self, buffer: &wgpu::Buffer, bytes: &[u8]) {
        self.write_at(buffer, 0, bytes);
    }

    pub fn write_at(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        self.uploaded.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.queue.write_buffer(buffer, offset, bytes);
    }

    /// Bytes sent to buffers since this was last asked.
    pub fn take_uploaded(&self) -> u64 {
        self.uploaded.swap(0, Ordering::Relaxed)
    }

    pub fn empty_buffer(&self, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
        // Some backends refuse to bind a buffer with nothing in it.
        let size = size.max(wgpu::COPY_BUFFER_ALIGNMENT);
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn buffer<T: Pod>(&self, usage: wgpu::BufferUsages, contents: &[T]) -> wgpu::Buffer {
        let buffer = self.empty_buffer(usage, size_of_val(contents) as u64);
        self.write(&buffer, bytemuck::cast_slice(contents));
        buffer
    }

    /// Has `copy` fill a buffer of `size` bytes, and waits for them.
    pub fn read_back(&self, size: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Result<Vec<u8>> {
        let buffer = self.empty_buffer(wgpu::BufferUsages::MAP_READ, size);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }

    /// A texture to draw into and then read.
    pub fn target(&self, size: UVec2, layers: u32, format: wgpu::TextureFormat) -> wgpu::Texture {
        let copying =
            if format.has_color_aspect() { wgpu::TextureUsages::COPY_SRC } else { wgpu::TextureUsages::empty() };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING | copying;
        self.device.create_texture(&texture(size, layers, 1, format, usage))
    }

    /// A picture with its mipmaps.
    pub fn picture(&self, picture: &RgbaImage) -> wgpu::TextureView {
        let fitted = UVec2::from(picture.dimensions()).min(UVec2::splat(self.max_side()));
        let mips = fitted.max_element().ilog2() + 1;
        let mut level = resize(picture, fitted.x, fitted.y, FilterType::Triangle);
        let mut bytes = level.to_vec();
        for _ in 1..mips {
            level = image::imageops::thumbnail(&level, (level.width() / 2).max(1), (level.height() / 2).max(1));
            bytes.extend_from_slice(&level);
        }
        let descriptor =
            texture(fitted, 1, mips, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), &bytes);
        texture.create_view(&Default::default())
    }

    /// Stands in where a shader has a slot for a picture and there is none.
    pub fn blank_picture(&self) -> wgpu::TextureView {
        self.picture(&RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])))
    }

    pub fn sampler(&self, address: wgpu::AddressMode, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        let is_for_pictures = address == wgpu::AddressMode::Repeat;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address,
            address_mode_v: address,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: if is_for_pictures {
                wgpu::MipmapFilterMode::Linear
            } else {
                wgpu::MipmapFilterMode::Nearest
            },
            compare,
            ..Default::default()
        })
    }

    /// Slots are numbered upward from `first`.
    pub fn layout(&self, first: u32, slots: &[Slot]) -> wgpu::BindGroupLayout {
        let texture = |sample_type: wgpu::TextureSampleType, view_dimension: wgpu::TextureViewDimension| {
            wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
        };
        let entry = |(binding, slot): (u32, &Slot)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            count: None,
            ty: match slot {
                Slot::Uniform => wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                Slot::Picture => {
                    texture(wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D2)
                }
                Slot::Depth => {
                    texture(wgpu::TextureSampleType::Float { filterable: false }, wgpu::TextureViewDimension::D2)
                }
                Slot::ShadowMaps => texture(wgpu::TextureSampleType::Depth, wgpu::TextureViewDimension::D2Array),
                Slot::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
                Slot::ShadowSampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            },
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = (first..).zip(slots).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind(&self, layout: &wgpu::BindGroupLayout, first: u32, resources: &[&dyn Resource]) -> wgpu::BindGroup {
        let entries: Vec<wgpu::BindGroupEntry<'_>> = (first..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.binding() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

fn texture(
    size: UVec2,
    layers: u32,
    mips: u32,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers },
        mip_level_count: mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// Something that fills a [`Slot`].
pub trait Resource {
    fn binding(&self) -> wgpu::BindingResource<'_>;
}

impl Resource for wgpu::TextureView {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(self)
    }
}

impl Resource for wgpu::Sampler {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Sampler(self)
    }
}

impl<T> Resource for Uniform<T> {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        self.0.as_entire_binding()
    }
}

/// A uniform buffer that holds one `T`.
pub struct Uniform<T>(wgpu::Buffer, PhantomData<T>);

impl<T: Pod> Uniform<T> {
    pub fn new(gpu: &Gpu) -> Self {
        Self(gpu.empty_buffer(wgpu::BufferUsages::UNIFORM, size_of::<T>() as u64), PhantomData)
    }

    pub fn set(&self, gpu: &Gpu, value: &T) {
        gpu.write(&self.0, bytemuck::bytes_of(value));
    }
}

/// A buffer of `T`s that grows like a `Vec`. What it holds already is never sent again.
pub struct AppendBuffer<T> {
    pub buffer: wgpu::Buffer,
    used_bytes: u64,
    item: PhantomData<T>,
}

impl<T: Pod> AppendBuffer<T> {
    pub fn new(gpu: &Gpu, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: gpu.empty_buffer(usage | wgpu::BufferUsages::COPY_SRC, 0), used_bytes: 0, item: PhantomData }
    }

    pub fn count(&self) -> u32 {
        (self.used_bytes / size_of::<T>() as u64) as u32
    }

    pub fn append(&mut self, gpu: &Gpu, items: &[T]) {
        let needed = self.used_bytes + size_of_val(items) as u64;
        if needed > self.buffer.size() {
            let doubled = (2 * self.buffer.size()).min(gpu.device.limits().max_buffer_size / 4 * 4);
            let larger = gpu.empty_buffer(self.buffer.usage(), needed.max(doubled));
            if self.used_bytes > 0 {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.used_bytes);
                gpu.queue.submit([encoder.finish()]);
            }
            self.buffer = larger;
        }
        gpu.write_at(&self.buffer, self.used_bytes, bytemuck::cast_slice(items));
        self.used_bytes = needed;
    }
}
