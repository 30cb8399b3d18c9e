//! The game's depth outline on plain wgpu, with none of its renderer.
//!
//!     cargo run --example outline [FILE.png]
//!
//! Pass 1 draws some boxes, and so fills a depth buffer. Pass 2 runs `shaders/outline.wgsl` over the screen, which
//! finds edges in that depth and blends ink over them. To have the outline in your own renderer, take pass 2.

use anyhow::{Context, Result};
use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::{Mat4, vec3};
use wgpu::util::DeviceExt;

/// Pixels. The width is a multiple of 64, so that rows need no padding when they are read back.
const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 };
/// Vertical, in radians.
const FOV: f32 = 0.8;
/// Metres.
const NEAR: f32 = 0.1;
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Unlit boxes, so that every line that you see comes from the outline.
const SCENE_SHADER: &str = "
@group(0) @binding(0) var<uniform> view_projection: mat4x4f;

const CENTRES = array(vec3f(0, -0.25, 0), vec3f(-2, 1, -1), vec3f(1.5, 0.5, 1), vec3f(1, 1.5, -2));
const SIZES = array(vec3f(8, 0.5, 8), vec3f(2, 2, 2), vec3f(2, 1, 1.5), vec3f(1, 3, 1));
// A cube as one triangle strip. Bits 0, 1 and 2 of a corner are its x, y and z.
const STRIP = array(6u, 7u, 4u, 5u, 1u, 7u, 3u, 6u, 2u, 4u, 0u, 1u, 2u, 3u);

@vertex
fn vs(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
    let corner = vec3f((vec3u(STRIP[vertex]) >> vec3u(0, 1, 2)) & vec3u(1)) - 0.5;
    return view_projection * vec4f(CENTRES[instance] + corner * SIZES[instance], 1);
}

@fragment
fn fs() -> @location(0) vec4f {
    return vec4f(0.96, 0.85, 0.66, 1);
}";

/// Field for field as in `shaders/outline.wgsl`, which says what each means.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct OutlineUniform {
    color: [f32; 3],
    threshold: f32,
    size: [f32; 2],
    focal_length: f32,
    near: f32,
    far: f32,
    fog_start: f32,
    fog_end: f32,
    width: f32,
}

fn main() -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    let color = render_target(&device, COLOR, wgpu::TextureUsages::COPY_SRC);
    // The outline reads the depth buffer as a texture.
    let depth = render_target(&device, DEPTH, wgpu::TextureUsages::TEXTURE_BINDING);
    let mut encoder = device.create_command_encoder(&Default::default());
    draw_scene(&device, &mut encoder, &color, &depth);
    draw_outline(&device, &mut encoder, &color, &depth);

    let path = std::env::args().nth(1).unwrap_or("outline.png".into());
    read_back(&device, &queue, encoder, color.texture())?
        .save(&path)
        .with_context(|| format!("cannot write {path}"))?;
    println!("wrote {path}");
    Ok(())
}

/// Pass 1. The outline asks only one thing of it: reverse-Z with no far plane, so that depth is `NEAR / distance`.
/// That takes three settings, which are marked.
fn draw_scene(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) {
    let view = Mat4::from_rotation_x(0.45) * Mat4::from_rotation_y(-0.6) * Mat4::from_translation(-vec3(6.6, 5.6, 9.8));
    // Reverse-Z, 1 of 3: the projection.
    let projection = perspective_infinite_reverse(FOV, SIZE.width as f32 / SIZE.height as f32, NEAR);

    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("scene"),
        source: wgpu::ShaderSource::Wgsl(SCENE_SHADER.into()),
    });
    let targets = [Some(COLOR.into())];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            // 2 of 3: the greater depth is the nearer.
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        ..pipeline_descriptor(&module, "fs", &targets)
    });
    let camera = uniform_buffer(device, &(projection * view));

    let sky = wgpu::Color { r: 0.62, g: 0.8, b: 0.93, a: 1.0 };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[attachment(color, wgpu::LoadOp::Clear(sky))],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            // 3 of 3: the sky is at 0.
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group(device, &pipeline, (0, 0), camera.as_entire_binding()), &[]);
    pass.draw(0..14, 0..4);
}

/// Pass 2. It has no depth attachment, because it reads the depth buffer.
fn draw_outline(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) {
    let settings = OutlineUniform {
        color: [0.14, 0.11, 0.23],
        // Raise it, and shallow creases lose their lines before silhouettes do.
        threshold: 0.3,
        size: [SIZE.width as f32, SIZE.height as f32],
        focal_length: SIZE.height as f32 / 2.0 / (FOV / 2.0).tan(),
        near: NEAR,
        far: 200.0,
        fog_start: 100.0,
        fog_end: 200.0,
        // For more than a pixel, also set the shader's `WIDE` constant.
        width: 1.0,
    };
    let uniform = uniform_buffer(device, &settings);

    let module = device.create_shader_module(wgpu::include_wgsl!("../shaders/outline.wgsl"));
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets = [Some(wgpu::ColorTargetState { blend, ..COLOR.into() })];
    let pipeline = device.create_render_pipeline(&pipeline_descriptor(&module, "fs_outline", &targets));

    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[attachment(color, wgpu::LoadOp::Load)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group(device, &pipeline, (0, 3), uniform.as_entire_binding()), &[]);
    pass.set_bind_group(1, &bind_group(device, &pipeline, (1, 0), wgpu::BindingResource::TextureView(depth)), &[]);
    // One triangle that covers the screen.
    pass.draw(0..3, 0..1);
}

// The rest is what any wgpu program needs.

fn render_target(device: &wgpu::Device, format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// For a module with one vertex entry point and no vertex buffers. wgpu works out the layout.
fn pipeline_descriptor<'a>(
    module: &'a wgpu::ShaderModule,
    fragment: &'a str,
    targets: &'a [Option<wgpu::ColorTargetState>],
) -> wgpu::RenderPipelineDescriptor<'a> {
    wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }
}

fn uniform_buffer(device: &wgpu::Device, value: &impl bytemuck::Pod) -> wgpu::Buffer {
    let (contents, usage) = (bytemuck::bytes_of(value), wgpu::BufferUsages::UNIFORM);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

fn bind_group(
    device: &wgpu::Device,
    pipeline: &wgpu::RenderPipeline,
    (group, binding): (u32, u32),
    resource: wgpu::BindingResource<'_>,
) -> wgpu::BindGroup {
    let (layout, entries) = (&pipeline.get_bind_group_layout(group), &[wgpu::BindGroupEntry { binding, resource }]);
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// Runs the passes, and waits for the pixels.
fn read_back(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mut encoder: wgpu::CommandEncoder,
    texture: &wgpu::Texture,
) -> Result<image::RgbaImage> {
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIZE.width * SIZE.height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE.width), ..Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer, layout }, SIZE);
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let pixels = buffer.get_mapped_range(..)?.to_vec();
    image::RgbaImage::from_raw(SIZE.width, SIZE.height, pixels).context("the image came back short")
}
