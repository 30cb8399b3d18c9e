//! Records one frame's passes and draws, and counts them.

use super::batches::Draw;
use super::meshes::Meshes;
use super::pipeline::{Pipeline, Switch};
use super::stopwatch::Stopwatch;

pub struct Recorder<'a> {
    pub encoder: wgpu::CommandEncoder,
    pub meshes: &'a Meshes,
    pub static_instances: &'a wgpu::Buffer,
    pub moving_instances: &'a wgpu::Buffer,
    pub stopwatch: Option<&'a mut Stopwatch>,
    /// Draws one pixel of each pass, which is enough to make the driver compile what it uses.
    pub is_rehearsal: bool,
    pub draw_calls: u32,
}

pub struct Pass<'a> {
    pub raw: wgpu::RenderPass<'a>,
    pub meshes: &'a Meshes,
    /// Moving, then static.
    instances: [&'a wgpu::Buffer; 2],
    bound: Option<bool>,
    draw_calls: &'a mut u32,
}

/// What a pass draws on.
pub enum Canvas<'a> {
    /// Colour, all of which will be covered, and a cleared depth buffer if there is one.
    Fresh(&'a wgpu::TextureView, Option<&'a wgpu::TextureView>),
    /// Colour as the last pass left it.
    Over(&'a wgpu::TextureView),
    /// A depth buffer, and the value that stands for nothing.
    Depth(&'a wgpu::TextureView, f32),
}

impl Recorder<'_> {
    pub fn pass(&mut self, name: &'static str, canvas: Canvas<'_>) -> Pass<'_> {
        let store = wgpu::StoreOp::Store;
        let (color, depth) = match canvas {
            Canvas::Fresh(color, depth) => {
                (Some((color, wgpu::LoadOp::Clear(wgpu::Color::BLACK))), depth.map(|view| (view, 0.0)))
            }
            Canvas::Over(color) => (Some((color, wgpu::LoadOp::Load)), None),
            Canvas::Depth(depth, empty) => (None, Some((depth, empty))),
        };
        let color = [color.map(|(view, load)| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        })];
        let mut raw = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            timestamp_writes: self.stopwatch.as_mut().and_then(|stopwatch| stopwatch.time(name)),
            color_attachments: if color[0].is_some() { &color } else { &[] },
            depth_stencil_attachment: depth.map(|(view, empty)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(empty), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        if self.is_rehearsal {
            raw.set_scissor_rect(0, 0, 1, 1);
        }
        self.meshes.bind(&mut raw);
        Pass {
            raw,
            meshes: self.meshes,
            instances: [self.moving_instances, self.static_instances],
            bound: None,
            draw_calls: &mut self.draw_calls,
        }
    }
}

impl Pass<'_> {
    /// Sets a pipeline, and its bind groups from 0 upward.
    pub fn set(&mut self, pipeline: &Pipeline, switches: &[Switch], groups: &[&wgpu::BindGroup]) {
        self.raw.set_pipeline(&pipeline.variant(switches));
        for (index, group) in (0..).zip(groups) {
            self.raw.set_bind_group(index, *group, &[]);
        }
    }

    pub fn draw(&mut self, draw: &Draw) {
        if self.bound.replace(draw.is_static) != Some(draw.is_static) {
            self.raw.set_vertex_buffer(1, self.instances[usize::from(draw.is_static)].slice(..));
        }
        self.raw.draw_indexed(self.meshes.get(draw.mesh).indices.clone(), 0, draw.instances.clone());
        *self.draw_calls += 1;
    }

    /// Draws what the vertex shader makes up by itself.
    pub fn draw_triangles(&mut self, count: u32) {
        self.raw.draw(0..3 * count, 0..1);
        *self.draw_calls += 1;
    }
}
