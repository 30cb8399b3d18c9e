//! Encodes one frame's render passes and draw calls, and counts the draws.

use super::batches::Draw;
use super::gpu_timer::GpuTimer;
use super::meshes::Meshes;
use super::pipeline::{Pipeline, ShaderFlag};

/// With reverse-Z, 0 is infinitely far.
pub const CLEAR_DEPTH: wgpu::LoadOp<f32> = wgpu::LoadOp::Clear(0.0);

pub struct FrameEncoder<'a> {
    pub raw: wgpu::CommandEncoder,
    pub meshes: &'a Meshes,
    pub static_instances: &'a wgpu::Buffer,
    pub dynamic_instances: &'a wgpu::Buffer,
    pub timer: Option<&'a mut GpuTimer>,
    /// Draws one pixel of each pass, which is enough to make the driver compile what it uses.
    pub is_warm_up: bool,
    pub draw_calls: u32,
}

pub struct PassEncoder<'a> {
    pub raw: wgpu::RenderPass<'a>,
    pub meshes: &'a Meshes,
    /// Dynamic, then static.
    instances: [&'a wgpu::Buffer; 2],
    /// Which of the two is bound.
    is_static_bound: Option<bool>,
    draw_calls: &'a mut u32,
}

/// What a render pass draws on.
pub enum Attachments<'a> {
    /// Colour, and a depth buffer if there is one, both cleared.
    Clear(&'a wgpu::TextureView, Option<&'a wgpu::TextureView>),
    /// Colour as the last pass left it.
    Load(&'a wgpu::TextureView),
    /// The same, and a mask that is cleared.
    Masked(&'a wgpu::TextureView, &'a wgpu::TextureView),
    /// A depth buffer, and whether to clear it.
    DepthOnly(&'a wgpu::TextureView, wgpu::LoadOp<f32>),
}

impl FrameEncoder<'_> {
    pub fn begin_pass(&mut self, label: &'static str, attachments: Attachments<'_>) -> PassEncoder<'_> {
        let store = wgpu::StoreOp::Store;
        let (color, depth) = match attachments {
            Attachments::Clear(color, depth) => {
                (Some((color, wgpu::LoadOp::Clear(wgpu::Color::BLACK))), depth.map(|view| (view, CLEAR_DEPTH)))
            }
            Attachments::Load(color) => (Some((color, wgpu::LoadOp::Load)), None),
            Attachments::Masked(color, mask) => (Some((color, wgpu::LoadOp::Load)), Some((mask, CLEAR_DEPTH))),
            Attachments::DepthOnly(depth, load) => (None, Some((depth, load))),
        };
        let color = [color.map(|(view, load)| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        })];
        let mut raw = self.raw.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            timestamp_writes: self.timer.as_mut().and_then(|timer| timer.timestamp_writes(label)),
            color_attachments: if color[0].is_some() { &color } else { &[] },
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        if self.is_warm_up {
            raw.set_scissor_rect(0, 0, 1, 1);
        }
        self.meshes.bind(&mut raw);
        PassEncoder {
            raw,
            meshes: self.meshes,
            instances: [self.dynamic_instances, self.static_instances],
            is_static_bound: None,
            draw_calls: &mut self.draw_calls,
        }
    }
}

impl PassEncoder<'_> {
    /// Sets a pipeline, and its bind groups from 0 upward.
    pub fn set_pipeline(&mut self, pipeline: &Pipeline, flags: &[ShaderFlag], groups: &[&wgpu::BindGroup]) {
        self.raw.set_pipeline(&pipeline.variant(flags));
        for (index, group) in (0..).zip(groups) {
            self.raw.set_bind_group(index, *group, &[]);
        }
    }

    pub fn draw(&mut self, draw: &Draw) {
        if self.is_static_bound.replace(draw.is_static) != Some(draw.is_static) {
            self.raw.set_vertex_buffer(1, self.instances[usize::from(draw.is_static)].slice(..));
        }
        self.raw.draw_indexed(self.meshes.get(draw.mesh).indices.clone(), 0, draw.instances.clone());
        *self.draw_calls += 1;
    }

    /// Draws with no vertex buffers.
    pub fn draw_triangles(&mut self, count: u32) {
        self.raw.draw(0..3 * count, 0..1);
        *self.draw_calls += 1;
    }
}
