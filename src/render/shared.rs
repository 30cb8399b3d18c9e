//! What all passes share: the frame's uniforms, the layouts, and the textures that they draw on.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};

use super::gpu::{Gpu, Slot, Uniform};
use super::pipeline::{COLOR, DEPTH};
use super::shadow::Cascade;
use crate::level::settings::Settings;
use crate::scene::Frame;

/// Seconds. Shaders get time modulo this, since an `f32` grows coarse within hours.
const TIME_WRAP: f64 = 3600.0;

/// `Frame` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameUniform {
    view_projection: Mat4,
    shadow_near: Mat4,
    shadow_far: Mat4,
    eye: Vec3,
    time: f32,
    right: Vec3,
    near: f32,
    up: Vec3,
    far: f32,
    forward: Vec3,
    focal_length: f32,
    to_sun: Vec3,
    fog_start: f32,
    sun_color: Vec3,
    fog_end: f32,
    shade_color: Vec3,
    clouds: f32,
    zenith: Vec3,
    stars: f32,
    horizon: Vec3,
    sea_height: f32,
    sea_color: Vec3,
    near_texel: f32,
    sea_foam: Vec3,
    far_texel: f32,
    size: Vec2,
    padding: Vec2,
}

impl FrameUniform {
    pub fn new(settings: &Settings, frame: &Frame, size: Vec2, [near, far]: &[Cascade; 2]) -> Self {
        let Settings { sky, sun, fog, .. } = settings;
        let sea = settings.sea.clone().unwrap_or_default();
        let (camera, aspect) = (&frame.camera, size.x / size.y);
        let spread = camera.spread(aspect);
        let fog_end = fog.end.min(camera.far);
        Self {
            view_projection: camera.view_projection(aspect),
            shadow_near: near.into_map(),
            shadow_far: far.into_map(),
            eye: camera.position,
            time: (frame.time % TIME_WRAP) as f32,
            right: camera.rotation * Vec3::X * spread.x,
            near: camera.near(aspect),
            up: camera.rotation * Vec3::Y * spread.y,
            far: camera.far,
            forward: camera.rotation * Vec3::NEG_Z,
            focal_length: size.y / 2.0 / spread.y,
            to_sun: super::shadow::sun_rotation(sun) * Vec3::Z,
            fog_start: fog.start.min(fog_end - 0.5),
            sun_color: sun.color.rgb(),
            fog_end,
            shade_color: sun.shade.rgb(),
            clouds: sky.clouds,
            zenith: sky.zenith.rgb(),
            stars: sky.stars,
            horizon: sky.horizon.rgb(),
            sea_height: sea.height,
            sea_color: sea.color.rgb(),
            near_texel: near.texel,
            sea_foam: sea.foam.rgb(),
            far_texel: far.texel,
            size,
            padding: Vec2::ZERO,
        }
    }
}

pub struct Layouts {
    /// Group 0: the frame's uniforms and the shadow maps.
    pub frame: wgpu::BindGroupLayout,
    /// Group 1, often: a picture and its sampler.
    pub picture: wgpu::BindGroupLayout,
    /// Group 2, for all that is blended: the scene's, a faded object's and hidden objects' depth.
    pub depths: wgpu::BindGroupLayout,
    pub uniform: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            frame: gpu.layout(0, &[Slot::Uniform, Slot::ShadowMaps, Slot::ShadowSampler]),
            picture: gpu.layout(0, &[Slot::Picture, Slot::Sampler]),
            depths: gpu.layout(0, &[Slot::Depth; 3]),
            uniform: gpu.layout(0, &[Slot::Uniform]),
        }
    }

    /// A uniform, and a bind group that holds only it.
    pub fn bound_uniform<T: Pod>(&self, gpu: &Gpu) -> (Uniform<T>, wgpu::BindGroup) {
        let uniform = Uniform::new(gpu);
        let group = gpu.bind(&self.uniform, 0, &[&uniform]);
        (uniform, group)
    }
}

/// The textures that are as large as the picture.
pub struct Targets {
    pub size: UVec2,
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub faded_depth: wgpu::TextureView,
    pub hidden_depth: wgpu::TextureView,
    pub color_group: wgpu::BindGroup,
    pub depths_group: wgpu::BindGroup,
}

impl Targets {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: UVec2) -> Self {
        let [color, depth, faded_depth, hidden_depth] =
            [COLOR, DEPTH, DEPTH, DEPTH].map(|format| gpu.target(size, 1, format).create_view(&Default::default()));
        let color_group = gpu.bind(&layouts.picture, 0, &[&color, &gpu.sampler(wgpu::AddressMode::ClampToEdge, None)]);
        let depths_group = gpu.bind(&layouts.depths, 0, &[&depth, &faded_depth, &hidden_depth]);
        Self { size, color, depth, faded_depth, hidden_depth, color_group, depths_group }
    }
}

/// The bind groups that most draws need.
#[derive(Clone, Copy)]
pub struct Groups<'a> {
    pub frame: Option<&'a wgpu::BindGroup>,
    pub depths: Option<&'a wgpu::BindGroup>,
}
