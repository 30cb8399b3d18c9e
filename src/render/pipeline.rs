//! Render pipelines, described by the few ways in which this game's differ.

use std::cell::RefCell;

use super::gpu::Gpu;
use super::targets::{COLOR_FORMAT, DEPTH_FORMAT, MASK_FORMAT, SHADOW_FORMAT};
use crate::level::mesh::Vertex;
use crate::scene::Instance;

/// What a pipeline writes, with its blend and depth state.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// Colour and depth.
    Opaque,
    /// Colour, only where nothing has been drawn.
    Background,
    DepthOnly,
    Shadow,
    /// A shadow map, with no depth test.
    ShadowClear,
    /// Premultiplied alpha, with no depth attachment. GL cannot test against a depth buffer that a shader
    /// is reading, so these shaders make the depth test themselves.
    Transparent,
    /// Only the mask.
    Mask,
    /// As `Transparent`, but only where the mask has been written.
    WithinMask,
    /// As `Transparent`, and it writes the mask.
    Masking,
    /// As `Transparent`, but not where the same surface has written the mask.
    OutsideMask,
    /// The window, or whatever stands in for it.
    Final(wgpu::TextureFormat),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Geometry {
    /// Instanced, with back faces culled.
    Meshes,
    TwoSidedMeshes,
    /// No vertex buffers: the vertex shader works from the vertex index.
    Procedural,
}

#[derive(Clone, Copy)]
pub struct PipelineDesc<'a> {
    pub label: &'static str,
    pub module: &'a wgpu::ShaderModule,
    /// Entry points.
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub geometry: Geometry,
    pub output: Output,
}

const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4, 9 => Float32x2],
};

const INSTANCE_LAYOUT: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4],
};

/// The name and value of a shader's `override` constant. Each set of values makes a variant of the pipeline. What
/// holds for a whole draw is a flag and never an `if` on a uniform: that spares the GPU a branch, and Mesa's software
/// Vulkan recompiles a shader with such a branch, and leaks it, at every draw.
pub type ShaderFlag = (&'static str, bool);

/// Compiles each of its variants when that is first asked for.
pub struct Pipeline {
    label: &'static str,
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    vertex: &'static str,
    fragment: Option<&'static str>,
    geometry: Geometry,
    output: Output,
    variants: RefCell<Vec<(Vec<ShaderFlag>, wgpu::RenderPipeline)>>,
}

impl<'a> PipelineDesc<'a> {
    /// For blended, two-sided meshes, with the entry points `vs_main` and `fs_main`.
    pub fn transparent(
        label: &'static str,
        module: &'a wgpu::ShaderModule,
        groups: &'a [&'a wgpu::BindGroupLayout],
    ) -> Self {
        let (geometry, output) = (Geometry::TwoSidedMeshes, Output::Transparent);
        Self { label, module, vertex: "vs_main", fragment: Some("fs_main"), groups, geometry, output }
    }

    pub fn build(self, gpu: &Gpu) -> Pipeline {
        let Self { label, vertex, fragment, geometry, output, .. } = self;
        let groups: Vec<Option<&wgpu::BindGroupLayout>> = self.groups.iter().copied().map(Some).collect();
        let layout =
            wgpu::PipelineLayoutDescriptor { label: Some(label), bind_group_layouts: &groups, ..Default::default() };
        let (device, module, layout) =
            (gpu.device.clone(), self.module.clone(), gpu.device.create_pipeline_layout(&layout));
        Pipeline { label, device, module, layout, vertex, fragment, geometry, output, variants: RefCell::default() }
    }
}

impl Pipeline {
    pub fn variant(&self, flags: &[ShaderFlag]) -> wgpu::RenderPipeline {
        let mut variants = self.variants.borrow_mut();
        let index = variants.iter().position(|(known, _)| known == flags).unwrap_or_else(|| {
            variants.push((flags.to_vec(), self.compile(flags)));
            variants.len() - 1
        });
        variants[index].1.clone()
    }

    fn compile(&self, flags: &[ShaderFlag]) -> wgpu::RenderPipeline {
        let label = flags.iter().filter(|flag| flag.1).fold(self.label.to_owned(), |label, flag| label + " " + flag.0);
        let constants: Vec<(&str, f64)> = flags.iter().map(|&(name, is_on)| (name, u8::from(is_on).into())).collect();
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let targets: Vec<Option<wgpu::ColorTargetState>> = self.output.color().into_iter().map(Some).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(self.vertex),
                compilation_options: options.clone(),
                buffers: if self.geometry == Geometry::Procedural {
                    &[]
                } else {
                    &[Some(VERTEX_LAYOUT), Some(INSTANCE_LAYOUT)]
                },
            },
            fragment: self.fragment.map(|name| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(name),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: (self.geometry == Geometry::Meshes).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: self.output.depth(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Output {
    fn color(self) -> Option<wgpu::ColorTargetState> {
        match self {
            Self::Opaque | Self::Background => Some(COLOR_FORMAT.into()),
            Self::Mask => {
                Some(wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..COLOR_FORMAT.into() })
            }
            Self::Transparent | Self::WithinMask | Self::Masking | Self::OutsideMask => Some(wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..COLOR_FORMAT.into()
            }),
            Self::Final(format) => Some(format.into()),
            Self::DepthOnly | Self::Shadow | Self::ShadowClear => None,
        }
    }

    fn depth(self) -> Option<wgpu::DepthStencilState> {
        // With reverse-Z, the greater depth is the nearer.
        let (format, compare) = match self {
            Self::Opaque | Self::DepthOnly => (DEPTH_FORMAT, wgpu::CompareFunction::Greater),
            Self::Background => (DEPTH_FORMAT, wgpu::CompareFunction::GreaterEqual),
            Self::Shadow => (SHADOW_FORMAT, wgpu::CompareFunction::Less),
            Self::ShadowClear => (SHADOW_FORMAT, wgpu::CompareFunction::Always),
            Self::Mask | Self::Masking => (MASK_FORMAT, wgpu::CompareFunction::Always),
            Self::OutsideMask => (MASK_FORMAT, wgpu::CompareFunction::Greater),
            Self::WithinMask => (MASK_FORMAT, wgpu::CompareFunction::Equal),
            Self::Transparent | Self::Final(_) => return None,
        };
        Some(wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(!matches!(self, Self::Background | Self::WithinMask | Self::OutsideMask)),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}
