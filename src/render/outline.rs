//! The depth outline: a full-screen pass that blends ink over the opaque scene. See `outline.wgsl`, and
//! `examples/outline.rs` for the same shader without this renderer.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::PassEncoder;
use super::frame_uniform::FrameUniform;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::resources::UniformBuffer;
use super::shaders::Shaders;
use crate::level::settings::{Outline, OutlineMethod};

/// Pixels. `thickness` is meant for a window of this height.
const REFERENCE_HEIGHT: f32 = 720.0;
/// How far a line spills over what lies behind a silhouette, as a share of its thickness.
const SPILL: f32 = 0.45;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct OutlineUniform {
    pub color: Vec3,
    pub threshold: f32,
    pub size: Vec2,
    pub focal_length: f32,
    pub near: f32,
    pub far: f32,
    pub fog_start: f32,
    pub fog_end: f32,
    pub radius: i32,
    pub wide_radius: i32,
    pub weight: f32,
    pub wide_weight: f32,
    pub far_weight: f32,
}

pub struct OutlinePass {
    pipeline: Pipeline,
    /// A faded object draws its own outline with these two, so the uniform is in the frame's bind group.
    pub uniform: UniformBuffer<OutlineUniform>,
    pub flags: [ShaderFlag; 2],
}

impl OutlinePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let desc = PipelineDesc {
            label: "outline",
            module: &shaders.module(gpu, "outline"),
            vertex: "vs_outline",
            fragment: Some("fs_outline"),
            groups: &[&layouts.frame, &layouts.depths],
            geometry: Geometry::Procedural,
            output: Output::Transparent,
        };
        let uniform = UniformBuffer::new(gpu, "outline");
        Self { pipeline: desc.build(gpu), uniform, flags: Default::default() }
    }

    pub fn prepare(&mut self, gpu: &Gpu, settings: &Outline, frame: &FrameUniform, supersampling: u32) {
        let &FrameUniform { size, focal_length, near, far, fog_start, fog_end, .. } = frame;
        let pixels = settings.thickness * size.y / REFERENCE_HEIGHT;
        let radius = match settings.method {
            OutlineMethod::Planar => pixels * SPILL,
            OutlineMethod::Roberts => settings.thickness.round().max(1.0) * supersampling as f32,
        };
        let radius = radius.round().max(1.0);
        let uniform = OutlineUniform {
            color: settings.color.rgb(),
            threshold: settings.threshold(),
            size,
            focal_length,
            near,
            far,
            fog_start,
            fog_end,
            radius: radius as i32,
            wide_radius: pixels.round().max(2.0) as i32,
            weight: pixels.min(1.0),
            wide_weight: (pixels - 1.0).min(1.0),
            far_weight: (pixels.max(1.0) * SPILL / radius).min(1.0),
        };
        self.uniform.write(gpu, &uniform);
        self.flags = [("ROBERTS", settings.method == OutlineMethod::Roberts), ("WIDE", pixels > 1.0)];
    }

    pub fn draw(&self, pass: &mut PassEncoder<'_>, groups: SharedGroups<'_>, settings: &Outline) {
        if settings.thickness > 0.0 {
            pass.set_pipeline(&self.pipeline, &self.flags, &[groups.frame, groups.depths]);
            pass.draw_triangles(1);
        }
    }
}
