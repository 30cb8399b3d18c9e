//! The window's surface, and what is drawn on it.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::game::Game;
use crate::render::{Gpu, Offscreen, Overlay, QualityParams, Renderer, Shaders};
use crate::scene::Quality;

/// After this many frames in a row with a lost surface, it is not coming back.
const MAX_LOSSES: u32 = 50;

pub struct Display {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub overlay: Overlay,
    /// What `renderer` was made from.
    quality: Quality,
    shaders: Shaders,
    window: Arc<Window>,
    instance: wgpu::Instance,
    surface: Option<wgpu::Surface<'static>>,
    format: wgpu::TextureFormat,
    /// The size and vsync that the surface is set up for.
    configured: Option<(UVec2, bool)>,
    losses: u32,
    /// The first thing that went wrong on the device.
    device_error: Arc<OnceLock<String>>,
}

/// What to do when the surface gives no texture.
#[derive(Debug, PartialEq)]
pub enum SurfaceRecovery {
    Wait,
    Reconfigure,
    Recreate,
}

pub fn recovery_for(outcome: &CurrentSurfaceTexture) -> SurfaceRecovery {
    match outcome {
        CurrentSurfaceTexture::Outdated => SurfaceRecovery::Reconfigure,
        CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => SurfaceRecovery::Recreate,
        _ => SurfaceRecovery::Wait,
    }
}

/// The automatic modes fall back to Fifo where that is all there is.
pub fn present_mode(vsync: bool) -> wgpu::PresentMode {
    if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync }
}

/// The size at which a window can be drawn, if it has any area.
pub fn drawable(size: UVec2, max_side: u32) -> Option<UVec2> {
    let shrink = (max_side as f32 / size.max_element() as f32).min(1.0);
    (size.min_element() > 0)
        .then(|| (size.as_vec2() * shrink).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(max_side)))
}

/// Gives a cell that will hold the first error on the device, or why it was lost.
pub fn watch_for_errors(gpu: &Gpu) -> Arc<OnceLock<String>> {
    let device_error: Arc<OnceLock<String>> = Arc::default();
    let (on_error, on_loss) = (device_error.clone(), device_error.clone());
    gpu.device.on_uncaptured_error(Arc::new(move |error| {
        on_error.get_or_init(|| error.to_string());
    }));
    gpu.device.set_device_lost_callback(move |_, why| {
        on_loss.get_or_init(|| format!("it was lost ({why})"));
    });
    device_error
}

impl Display {
    pub fn new(window: Arc<Window>, handle: &OwnedDisplayHandle, quality: Option<Quality>) -> Result<Self> {
        let descriptor = || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(handle.clone()));
        let last_instance = std::cell::Cell::new(None);
        let (gpu, surface) = Gpu::open(descriptor().backends, |backends| {
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor() });
            let surface = instance.create_surface(window.clone())?;
            last_instance.set(Some(instance.clone()));
            Ok((instance, Some(surface)))
        })?;
        let formats = surface.iter().flat_map(|surface| surface.get_capabilities(&gpu.adapter).formats);
        // The image is sRGB-encoded already, so a plain 8-bit format takes it as it is.
        let format = formats.min_by_key(|format| (format.block_copy_size(None) != Some(4), format.is_srgb()));
        let format = format.context("this graphics adapter cannot draw in a window")?;

        let device_error = watch_for_errors(&gpu);
        let (quality, shaders) = (quality.unwrap_or(gpu.default_quality()), Shaders::embedded());
        Ok(Self {
            renderer: Renderer::new(&gpu, &shaders, format, QualityParams::of(quality)),
            quality,
            shaders,
            overlay: Overlay::new(&gpu, format),
            instance: last_instance.take().context("no graphics backend could be started")?,
            gpu,
            window,
            surface,
            format,
            configured: None,
            losses: 0,
            device_error,
        })
    }

    pub fn set_quality(&mut self, quality: Quality) {
        if std::mem::replace(&mut self.quality, quality) != quality {
            self.renderer = Renderer::new(&self.gpu, &self.shaders, self.format, QualityParams::of(quality));
        }
    }

    /// Swaps in new shaders, unless they do not compile.
    #[cfg_attr(not(feature = "tools"), allow(dead_code))]
    pub fn use_shaders(&mut self, shaders: &Shaders, game: &Game) -> Result<()> {
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let mut renderer = Renderer::new(&self.gpu, shaders, self.format, QualityParams::of(self.quality));
        // Pipelines are compiled as they are used, and two frames use them all.
        let scratch = Offscreen::new(&self.gpu, UVec2::ONE, self.format)?;
        for _ in 0..2 {
            renderer.draw(game.view.static_scene(), &game.view.frame(&game.sim), UVec2::ONE, &scratch.view);
        }
        if let Some(error) = pollster::block_on(scope.pop()) {
            bail!("{}", error.to_string().trim_end());
        }
        (self.renderer, self.shaders) = (renderer, shaders.clone());
        Ok(())
    }

    /// The next texture to draw on, or None if this frame must be skipped.
    pub fn acquire(&mut self, vsync: bool) -> Result<Option<wgpu::SurfaceTexture>> {
        if let Some(device_error) = self.device_error.get() {
            bail!("the graphics device failed: {device_error}\nYour progress is saved; start the game again");
        }
        let inner: [u32; 2] = self.window.inner_size().into();
        let Some(size) = drawable(inner.into(), self.gpu.max_side()) else { return Ok(None) };
        let surface = match &self.surface {
            Some(surface) => surface,
            None => self.surface.insert(self.instance.create_surface(self.window.clone())?),
        };
        if self.configured.replace((size, vsync)) != Some((size, vsync)) {
            let default = surface
                .get_default_config(&self.gpu.adapter, size.x, size.y)
                .context("the window can no longer be drawn in")?;
            let config =
                wgpu::SurfaceConfiguration { format: self.format, present_mode: present_mode(vsync), ..default };
            surface.configure(&self.gpu.device, &config);
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => {
                self.losses = 0;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Suboptimal(texture) => {
                (self.configured, self.losses) = (None, 0);
                return Ok(Some(texture));
            }
            outcome => match recovery_for(&outcome) {
                SurfaceRecovery::Wait => {}
                SurfaceRecovery::Reconfigure => self.configured = None,
                SurfaceRecovery::Recreate => {
                    ensure!(self.losses < MAX_LOSSES, "the window's surface was lost. Your progress is saved");
                    (self.surface, self.configured, self.losses) = (None, None, self.losses + 1);
                }
            },
        }
        Ok(None)
    }
}
