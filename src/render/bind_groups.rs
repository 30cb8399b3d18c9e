//! Shorthand for bind groups and their layouts, and the ones that many passes share.

use bytemuck::Pod;

use super::gpu::Gpu;
use super::resources::UniformBuffer;

pub struct Layouts {
    /// Usually group 0: the frame's uniforms, the shadow maps, their sampler, and the outline's uniforms.
    pub frame: wgpu::BindGroupLayout,
    /// Usually group 1: a texture and its sampler.
    pub texture: wgpu::BindGroupLayout,
    /// Group 1 of meshes: a material's uniforms, and two textures with their samplers.
    pub material: wgpu::BindGroupLayout,
    /// Usually group 2: the depth of the opaque scene, of a faded object, and of the hidden objects.
    pub depths: wgpu::BindGroupLayout,
    /// One uniform buffer.
    pub uniform: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            frame: gpu.bind_group_layout(
                "frame",
                &[Binding::Uniform, Binding::ShadowMaps, Binding::ShadowSampler, Binding::Uniform],
            ),
            texture: gpu.bind_group_layout("texture", &[Binding::Texture, Binding::Sampler]),
            material: gpu.bind_group_layout(
                "material",
                &[Binding::Uniform, Binding::Texture, Binding::Sampler, Binding::Texture, Binding::Sampler],
            ),
            depths: gpu.bind_group_layout("depths", &[Binding::Depth; 3]),
            uniform: gpu.bind_group_layout("uniform", &[Binding::Uniform]),
        }
    }

    /// A uniform buffer, and a bind group that holds only it.
    pub fn uniform_group<T: Pod>(&self, gpu: &Gpu, label: &str) -> (UniformBuffer<T>, wgpu::BindGroup) {
        let uniform = UniformBuffer::new(gpu, label);
        let group = gpu.bind_group(label, &self.uniform, &[&uniform]);
        (uniform, group)
    }
}

#[derive(Clone, Copy)]
pub struct SharedGroups<'a> {
    pub frame: &'a wgpu::BindGroup,
    /// Fills group 1 where a shader has no use for it. wgpu loses the groups that follow a gap.
    pub no_texture: &'a wgpu::BindGroup,
    /// The same, for a mesh with no material.
    pub no_material: &'a wgpu::BindGroup,
    pub depths: &'a wgpu::BindGroup,
}

/// The type of one entry of a bind group layout.
#[derive(Clone, Copy)]
pub enum Binding {
    Uniform,
    Texture,
    Sampler,
    /// A depth buffer, read texel by texel as plain floats.
    Depth,
    ShadowMaps,
    ShadowSampler,
}

impl Binding {
    fn to_wgpu(self) -> wgpu::BindingType {
        use wgpu::TextureSampleType::{Depth, Float};
        use wgpu::TextureViewDimension::{D2, D2Array};
        let texture = |sample_type: wgpu::TextureSampleType, view_dimension: wgpu::TextureViewDimension| {
            wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
        };
        match self {
            Self::Uniform => wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            Self::Texture => texture(Float { filterable: true }, D2),
            Self::Depth => texture(Float { filterable: false }, D2),
            Self::ShadowMaps => texture(Depth, D2Array),
            Self::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::ShadowSampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        }
    }
}

impl Gpu {
    /// The bindings are numbered from 0.
    pub fn bind_group_layout(&self, label: &str, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        let entry = |(binding, kind): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty: kind.to_wgpu(),
            count: None,
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = (0..).zip(bindings).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    pub fn bind_group(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: &[&dyn Bindable],
    ) -> wgpu::BindGroup {
        let entries: Vec<wgpu::BindGroupEntry<'_>> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.as_binding() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
}

pub trait Bindable {
    fn as_binding(&self) -> wgpu::BindingResource<'_>;
}

impl Bindable for wgpu::TextureView {
    fn as_binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(self)
    }
}

impl Bindable for wgpu::Sampler {
    fn as_binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Sampler(self)
    }
}

impl<T> Bindable for UniformBuffer<T> {
    fn as_binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }
}
