//! The depth outline: one pass over the screen that lays ink on the picture. See `outline.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::gpu::{Gpu, Uniform};
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders, Switch};
use super::recorder::Pass;
use super::shared::{Groups, Layouts};
use crate::level::settings::{self, OutlineMethod};

/// Pixels. `thickness` is meant for a window of this height.
const REFERENCE_HEIGHT: f32 = 720.0;
/// How far a line spills over what lies behind a silhouette, as a share of its thickness.
const SPILL: f32 = 0.45;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct OutlineUniform {
    color: Vec3,
    threshold: f32,
    reach: i32,
    wide_reach: i32,
    weight: f32,
    wide_weight: f32,
    far_weight: f32,
    padding: [f32; 3],
}

pub struct Outline {
    pipeline: Pipeline,
    pub switches: [Switch; 2],
    uniform: Uniform<OutlineUniform>,
    pub group: wgpu::BindGroup,
}

impl Outline {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let recipe = Recipe {
            module: &shaders.module(gpu, &["outline"]),
            vertex: "whole_screen",
            fragment: Some("draw_outline"),
            groups: &[&layouts.frame, &layouts.picture, &layouts.depths, &layouts.uniform],
            geometry: Geometry::Generated,
            output: Output::Blended,
        };
        let (uniform, group) = layouts.bound_uniform(gpu);
        Self { pipeline: recipe.build(gpu), switches: Default::default(), uniform, group }
    }

    pub fn prepare(&mut self, gpu: &Gpu, settings: &settings::Outline, height: u32) {
        let pixels = settings.thickness * height as f32 / REFERENCE_HEIGHT;
        let reach = match settings.method {
            OutlineMethod::Planar => pixels * SPILL,
            OutlineMethod::Roberts => settings.thickness,
        };
        let reach = reach.round().max(1.0);
        let uniform = OutlineUniform {
            color: settings.color.rgb(),
            threshold: settings.threshold(),
            reach: reach as i32,
            wide_reach: pixels.round().max(2.0) as i32,
            weight: pixels.min(1.0),
            wide_weight: (pixels - 1.0).min(1.0),
            far_weight: (pixels.max(1.0) * SPILL / reach).min(1.0),
            padding: [0.0; 3],
        };
        self.uniform.set(gpu, &uniform);
        self.switches = [("ROBERTS", settings.method == OutlineMethod::Roberts), ("WIDE", pixels > 1.0)];
    }

    pub fn draw(&self, pass: &mut Pass<'_>, groups: Groups<'_>, settings: &settings::Outline) {
        if settings.thickness > 0.0 {
            pass.set(&self.pipeline, &self.switches, &[groups.frame, groups.no_picture, groups.depths, &self.group]);
            pass.draw_triangles(1);
        }
    }
}
