//! The last pass, with and without the water distortion. See `present.wgsl` and `distortion.wgsl`;
//! `view/wetness.rs` sets the intensity.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use image::RgbaImage;

use super::gpu::{Gpu, Slot, Uniform};
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders, Switch};
use super::recorder::Pass;
use super::shared::{Groups, Layouts, Targets};
use crate::level::assets::decode_texture;
use crate::level::settings;
use crate::scene::Frame;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DistortionUniform {
    tiling: Vec2,
    scroll: f32,
    amount: f32,
}

pub struct Distortion {
    switches: [Switch; 1],
    dry: Pipeline,
    wet: Pipeline,
    layout: wgpu::BindGroupLayout,
    uniform: Uniform<DistortionUniform>,
    ripples: wgpu::TextureView,
}

impl Distortion {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts, format: wgpu::TextureFormat) -> Self {
        let layout = gpu.layout(0, &[Slot::Uniform, Slot::Picture, Slot::Sampler]);
        let groups = [&layouts.frame, &layouts.picture, &layout];
        let wet = Recipe {
            module: &shaders.module(gpu, &["present", "distortion"]),
            vertex: "place_screen",
            fragment: Some("present_rippled"),
            groups: &groups,
            geometry: Geometry::Generated,
            output: Output::Window(format),
        };
        let dry = Recipe { fragment: Some("present"), groups: &groups[..2], ..wet };
        let [dry, wet] = [dry, wet].map(|recipe| recipe.build(gpu));
        let ripples =
            decode_texture(include_bytes!("../../assets/ripples.png")).expect("a test keeps this picture sound");
        Self {
            switches: [("DECODE_SRGB", format.is_srgb())],
            dry,
            wet,
            layout,
            uniform: Uniform::new(gpu),
            ripples: gpu.picture(&ripples),
        }
    }

    /// The bind group for a level's own normal map, or for the built-in one.
    pub fn bind(&self, gpu: &Gpu, normal_map: Option<&RgbaImage>) -> wgpu::BindGroup {
        let normal_map = normal_map.map_or(self.ripples.clone(), |picture| gpu.picture(picture));
        gpu.bind(&self.layout, 0, &[&self.uniform, &normal_map, &gpu.sampler(wgpu::AddressMode::Repeat, None)])
    }

    pub fn prepare(&self, gpu: &Gpu, settings: &settings::Distortion, frame: &Frame) {
        let scroll = (frame.time * f64::from(settings.speed * settings.tiling.y)).fract() as f32;
        self.uniform.set(
            gpu,
            &DistortionUniform { tiling: settings.tiling, scroll, amount: frame.distortion * settings.strength },
        );
    }

    /// With no `normal_map`, nothing of the effect runs.
    pub fn draw(
        &self,
        pass: &mut Pass<'_>,
        groups: Groups<'_>,
        targets: &Targets,
        normal_map: Option<&wgpu::BindGroup>,
    ) {
        match normal_map {
            Some(normal_map) => pass.set(&self.wet, &self.switches, &[groups.frame, &targets.color_group, normal_map]),
            None => pass.set(&self.dry, &self.switches, &[groups.frame, &targets.color_group]),
        }
        pass.draw_triangles(1);
    }
}
