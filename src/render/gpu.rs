//! Opens the graphics device. `resources.rs` and `bind_groups.rs` add shorthand for making things on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};

const NO_ADAPTER: &str = "no graphics adapter was found: install a Vulkan or OpenGL driver \
    (on Debian or Ubuntu: apt install mesa-vulkan-drivers libvulkan1, or libegl1 libgl1-mesa-dri)";

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    uploaded_bytes: Arc<AtomicU64>,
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
            label: Some("inkfall"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).context("cannot open the graphics adapter")?;
        Ok((Self { adapter, device, queue, uploaded_bytes: Arc::default() }, surface))
    }

    /// The longest side that a texture or window may have.
    pub fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub fn command_encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn write_buffer(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        self.uploaded_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.queue.write_buffer(buffer, offset, bytes);
    }

    /// Bytes written to buffers since the last call.
    pub fn take_uploaded_bytes(&self) -> u64 {
        self.uploaded_bytes.swap(0, Ordering::Relaxed)
    }
}
