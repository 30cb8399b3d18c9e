//! Shader sources, and the few ways in which this game's pipelines differ.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result};

use super::gpu::Gpu;
use crate::level::mesh::Vertex;
use crate::scene::Instance;

/// Holds sRGB-encoded values as they are: blending them unconverted is part of the flat look.
pub const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../shaders/", $name, ".wgsl")))),*] };
}

/// The text of each file in `shaders/`.
pub struct Shaders(Vec<(&'static str, Cow<'static, str>)>);

impl Shaders {
    pub fn embedded() -> Self {
        let files = embed![
            "common",
            "shadow",
            "surface",
            "backdrop",
            "outline",
            "fade",
            "dots",
            "stream",
            "sprite",
            "lens",
            "present",
            "distortion"
        ];
        Self(files.map(|(name, text)| (name, text.into())).into())
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let mut shaders = Self::embedded();
        for (name, text) in &mut shaders.0 {
            let path = folder.join(name).with_extension("wgsl");
            *text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?.into();
        }
        Ok(shaders)
    }

    /// WGSL has no imports, so a module is some files and `common` end to end. The last file named
    /// comes first, which keeps its line numbers true in error messages.
    pub fn source(&self, names: &[&str]) -> String {
        let named = names.iter().rev().chain(&["common"]);
        named.flat_map(|name| self.0.iter().find(|file| file.0 == *name)).map(|file| &*file.1).collect()
    }

    pub fn module(&self, gpu: &Gpu, names: &[&str]) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source(names).into());
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&names.join(" + ")), source })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// Colour and depth; the nearest wins.
    Opaque,
    /// The same, but only where nothing has been drawn.
    Behind,
    DepthOnly,
    Shadow,
    /// Premultiplied, with no depth attachment. GL cannot test against a depth buffer that a shader
    /// is reading, so these shaders make the test themselves.
    Blended,
    Window(wgpu::TextureFormat),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Geometry {
    /// Instanced meshes, seen from outside.
    Solids,
    /// Instanced meshes, seen from both sides.
    Sheets,
    /// Made up by the vertex shader.
    Generated,
}

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub geometry: Geometry,
    pub output: Output,
}

const VERTEX: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4],
};

const INSTANCE: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4],
};

/// An `override` flag of a shader. What holds for a whole draw is one of these and never an `if` on a
/// uniform: that spares the GPU a branch, and Mesa's software Vulkan recompiles such a shader, and
/// leaks it, at every draw.
pub type Switch = (&'static str, bool);

/// A recipe that is compiled for each set of switches when that is first asked for.
pub struct Pipeline {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    vertex: &'static str,
    fragment: Option<&'static str>,
    geometry: Geometry,
    output: Output,
    variants: RefCell<Vec<(Vec<Switch>, wgpu::RenderPipeline)>>,
}

impl Recipe<'_> {
    pub fn build(self, gpu: &Gpu) -> Pipeline {
        let Self { vertex, fragment, geometry, output, .. } = self;
        let groups: Vec<Option<&wgpu::BindGroupLayout>> = self.groups.iter().copied().map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let (device, module, layout) =
            (gpu.device.clone(), self.module.clone(), gpu.device.create_pipeline_layout(&layout));
        Pipeline { device, module, layout, vertex, fragment, geometry, output, variants: RefCell::default() }
    }
}

impl Pipeline {
    pub fn variant(&self, switches: &[Switch]) -> wgpu::RenderPipeline {
        let mut variants = self.variants.borrow_mut();
        let index = variants.iter().position(|(known, _)| known == switches).unwrap_or_else(|| {
            variants.push((switches.to_vec(), self.compile(switches)));
            variants.len() - 1
        });
        variants[index].1.clone()
    }

    fn compile(&self, switches: &[Switch]) -> wgpu::RenderPipeline {
        let constants: Vec<(&str, f64)> =
            switches.iter().map(|&(name, is_on)| (name, u8::from(is_on).into())).collect();
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let targets: Vec<Option<wgpu::ColorTargetState>> = self.output.color().into_iter().map(Some).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.or(Some(self.vertex)),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(self.vertex),
                compilation_options: options.clone(),
                buffers: if self.geometry == Geometry::Generated { &[] } else { &[Some(VERTEX), Some(INSTANCE)] },
            },
            fragment: self.fragment.map(|entry| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: (self.geometry == Geometry::Solids).then_some(wgpu::Face::Back),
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
            Self::Opaque | Self::Behind => Some(COLOR.into()),
            Self::Blended => Some(wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..COLOR.into()
            }),
            Self::Window(format) => Some(format.into()),
            Self::DepthOnly | Self::Shadow => None,
        }
    }

    fn depth(self) -> Option<wgpu::DepthStencilState> {
        let (format, compare) = match self {
            Self::Opaque | Self::DepthOnly => (DEPTH, wgpu::CompareFunction::Greater),
            Self::Behind => (DEPTH, wgpu::CompareFunction::GreaterEqual),
            Self::Shadow => (super::shadow::FORMAT, wgpu::CompareFunction::Less),
            Self::Blended | Self::Window(_) => return None,
        };
        Some(wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(self != Self::Behind),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}
