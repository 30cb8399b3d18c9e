//! The depth outline: one pass over the screen that lays ink on the picture. See `outline.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::gpu::{Gpu, Uniform};
use super::pipeline::{Geometry, Output, Recipe, Shaders};
use super::recorder::Pass;
use super::shared::{Groups, Layouts};
use crate::level::settings::{self, OutlineMethod};

/// Pixels. `thickness` is meant for a window of this height.
const REFERENCE_HEIGHT: f32 = 720.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct OutlineUniform {
    color: Vec3,
    threshold: f32,
    reach: i32,
    weight: f32,
    padding: [f32; 2],
}

pub struct Outline {
    /// By method.
    pipelines: [wgpu::RenderPipeline; 2],
    uniform: Uniform<OutlineUniform>,
    pub group: wgpu::BindGroup,
}

impl Outline {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let recipe = Recipe {
            module: &shaders.module(gpu, &["outline"]),
            vertex: "whole_screen",
            fragment: Some("draw_outline"),
            groups: &[Some(&layouts.frame), None, Some(&layouts.depths), Some(&layouts.uniform)],
            geometry: Geometry::Generated,
            output: Output::Blended,
        };
        let (uniform, group) = layouts.bound_uniform(gpu);
        Self {
            pipelines: [false, true].map(|is_roberts| recipe.build(gpu, &[("ROBERTS", is_roberts)])),
            uniform,
            group,
        }
    }

    pub fn prepare(&self, gpu: &Gpu, settings: &settings::Outline, height: u32) {
        let pixels = match settings.method {
            OutlineMethod::Planar => settings.thickness * height as f32 / REFERENCE_HEIGHT,
            OutlineMethod::Roberts => settings.thickness,
        };
        let reach = pixels.round().max(1.0);
        let (color, threshold, weight) = (settings.color.rgb(), settings.threshold(), (pixels / reach).sqrt().min(1.0));
        self.uniform.set(gpu, &OutlineUniform { color, threshold, reach: reach as i32, weight, padding: [0.0; 2] });
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, settings: &settings::Outline) {
        if settings.thickness > 0.0 {
            pass.set(
                &self.pipelines[settings.method as usize],
                &[groups.frame, None, groups.depths, Some(&self.group)],
            );
            pass.draw_triangles(1);
        }
    }
}
