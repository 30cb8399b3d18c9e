//! Draws egui's output, the HUD and menus, over a finished frame.

use super::gpu::Gpu;

pub struct Overlay(egui_wgpu::Renderer);

impl Overlay {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self(egui_wgpu::Renderer::new(&gpu.device, format, options))
    }

    pub fn draw(&mut self, gpu: &Gpu, context: &egui::Context, mut output: egui::FullOutput, view: &wgpu::TextureView) {
        let Gpu { device, queue, .. } = gpu;
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.0.update_texture(device, queue, id, change));
        }
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [view.texture().width(), view.texture().height()],
            pixels_per_point: output.pixels_per_point,
        };
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let mut encoder = gpu.command_encoder("overlay");
        self.0.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("overlay"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        self.0.render(&mut pass.forget_lifetime(), &shapes, &screen);
        queue.submit([encoder.finish()]);
        output.textures_delta.free.drain().for_each(|id| self.0.free_texture(&id));
    }
}
