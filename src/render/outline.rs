//! The depth outline: a full-screen pass that blends ink over the opaque scene. See `outline.wgsl`, and
//! `examples/outline.rs` for the same shader without this renderer.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::{Attachments, FrameEncoder};
use super::frame_uniform::FrameUniform;
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc, ShaderFlag};
use super::resources::UniformBuffer;
use super::shaders::Shaders;
use super::targets::RenderTargets;
use crate::level::settings::{Outline, OutlineMethod};

/// Pixels. `thickness` is meant for a window of this height.
const REFERENCE_HEIGHT: f32 = 720.0;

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
    pub width: f32,
}

pub struct OutlinePass {
    mask: Pipeline,
    ink: Pipeline,
    /// A faded object draws its own outline with these two, so the uniform is in the frame's bind group.
    pub uniform: UniformBuffer<OutlineUniform>,
    pub flags: [ShaderFlag; 2],
}

impl OutlinePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let ink = PipelineDesc {
            label: "outline",
            module: &shaders.module(gpu, "outline"),
            vertex: "vs_outline",
            fragment: Some("fs_outline"),
            groups: &[&layouts.frame, &layouts.depths],
            geometry: Geometry::Procedural,
            output: Output::WithinMask,
        };
        let mask =
            PipelineDesc { label: "outline mask", fragment: Some("fs_outline_mask"), output: Output::Mask, ..ink };
        let uniform = UniformBuffer::new(gpu, "outline");
        Self { mask: mask.build(gpu), ink: ink.build(gpu), uniform, flags: Default::default() }
    }

    /// `supersampling` is how many samples lie along each side of an output pixel.
    pub fn prepare(&mut self, gpu: &Gpu, settings: &Outline, frame: &FrameUniform, supersampling: u32) {
        let &FrameUniform { size, focal_length, near, far, fog_start, fog_end, .. } = frame;
        let width = match settings.method {
            OutlineMethod::Roberts if settings.thickness > 0.0 => {
                settings.thickness.round().max(1.0) * supersampling as f32
            }
            _ => settings.thickness * size.y / REFERENCE_HEIGHT,
        };
        let (color, threshold) = (settings.color.rgb(), settings.threshold());
        self.uniform
            .write(gpu, &OutlineUniform { color, threshold, size, focal_length, near, far, fog_start, fog_end, width });
        self.flags = [("ROBERTS", settings.method == OutlineMethod::Roberts), ("WIDE", width > 1.0)];
    }

    pub fn draw(&self, encoder: &mut FrameEncoder<'_>, targets: &RenderTargets, groups: SharedGroups<'_>) {
        let mut pass = encoder.begin_pass("outline", Attachments::Masked(&targets.color, &targets.mask));
        for pipeline in [&self.mask, &self.ink] {
            pass.set_pipeline(pipeline, &self.flags, &[groups.frame, groups.depths]);
            pass.draw_triangles(1);
        }
    }
}
