//! Turns props into instanced draws: static ones by chunk and only once, the rest anew each frame.

use std::ops::Range;

use glam::IVec3;

use super::cull::{Bounds, Extent, Frustum};
use super::gpu::Gpu;
use super::meshes::{MeshHandle, Meshes};
use crate::scene::{Instance, MeshInstance};

/// Metres. Larger chunks mean fewer draws, but more drawn that is out of view.
const CHUNK_SIZE: f32 = 32.0;

#[derive(Clone, Debug)]
pub struct Draw {
    pub mesh: MeshHandle,
    /// Whether `instances` are in a stage's buffer, or in this frame's.
    pub is_static: bool,
    pub instances: Range<u32>,
}

struct Chunk {
    bounds: Bounds,
    /// Of its largest.
    extent: Extent,
    draw: Draw,
}

/// Static props, sorted so that those of one mesh in one place make one draw.
#[derive(Default)]
pub struct Chunks {
    chunks: Vec<Chunk>,
    /// Where in the instance buffer each prop went.
    slots: Vec<u32>,
}

impl Chunks {
    /// Appends the props to `instances`, which the caller uploads.
    pub fn new(props: &[MeshInstance], meshes: &Meshes, instances: &mut Vec<Instance>) -> Self {
        let bounds: Vec<Bounds> =
            props.iter().map(|prop| meshes.bounds(meshes.handle(prop.mesh), &prop.instance)).collect();
        let mesh = |index: usize| meshes.handle(props[index].mesh);
        let extent = |index: usize| meshes.extent(mesh(index), &props[index].instance);
        let key = |index: usize| {
            let Bounds { centre, half } = bounds[index];
            // One floor would stretch a chunk's bounds over all its neighbours.
            let is_large = half.max_element() > CHUNK_SIZE / 2.0;
            let cell: IVec3 = (centre / CHUNK_SIZE).round().as_ivec3();
            // A chunk is drawn as finely as its largest needs, so large and small curves go apart.
            let size_class = meshes.has_rough(mesh(index)).then(|| extent(index).girth.log2().floor() as i32);
            (is_large, cell.to_array(), props[index].mesh, size_class)
        };
        let mut order: Vec<usize> = (0..props.len()).collect();
        order.sort_by_cached_key(|&index| key(index));

        let mut sorted = Self { chunks: Vec::new(), slots: vec![0; props.len()] };
        for members in order.chunk_by(|&a, &b| key(a) == key(b)) {
            let first = instances.len() as u32;
            let (mut around, mut largest) = (bounds[members[0]], extent(members[0]));
            for &index in members {
                sorted.slots[index] = instances.len() as u32;
                instances.push(props[index].instance);
                around = around.union(bounds[index]);
                let Extent { longest, girth } = extent(index);
                largest = Extent { longest: longest.max(largest.longest), girth: girth.max(largest.girth) };
            }
            let mesh = mesh(members[0]);
            let draw = Draw { mesh, is_static: true, instances: first..instances.len() as u32 };
            sorted.chunks.push(Chunk { bounds: around, extent: largest, draw });
        }
        sorted
    }

    /// Shrinks an instance in `buffer` to a point, which draws nothing in any pass and splits no draw.
    pub fn remove(&self, gpu: &Gpu, buffer: &wgpu::Buffer, index: u32) {
        let offset = u64::from(self.slots[index as usize]) * size_of::<Instance>() as u64;
        gpu.write_at(buffer, offset, &[0; size_of::<Instance>()]);
    }

    /// Adds draws for what `frustum` sees, near to far, so that hidden pixels are not shaded.
    pub fn visible(&self, meshes: &Meshes, frustum: &Frustum, omitted: &[u32], draws: &mut Vec<Draw>) {
        let mesh_for = |chunk: &Chunk| meshes.at(chunk.draw.mesh, frustum.detail(chunk.bounds, chunk.extent));
        let mut seen: Vec<(&Chunk, MeshHandle)> =
            self.chunks.iter().filter_map(|chunk| Some((chunk, mesh_for(chunk)?))).collect();
        seen.sort_by_cached_key(|(chunk, _)| chunk.bounds.distance(frustum.eye).to_bits());
        let mut gaps: Vec<u32> = omitted.iter().map(|&index| self.slots[index as usize]).collect();
        gaps.sort_unstable();
        for (Chunk { draw, .. }, mesh) in seen {
            // Drawing round a faded prop leaves the static buffer as it is.
            let Range { mut start, end } = draw.instances;
            let within = gaps[gaps.partition_point(|&gap| gap < start)..].iter().take_while(|&&gap| gap < end);
            for &gap in within.chain([&end]) {
                if start < gap {
                    draws.push(Draw { mesh, is_static: true, instances: start..gap });
                }
                start = gap + 1;
            }
        }
    }
}

/// The instances that are sent afresh each frame.
pub struct Moving {
    pub buffer: wgpu::Buffer,
    instances: Vec<Instance>,
}

impl Moving {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: gpu.empty_buffer(wgpu::BufferUsages::VERTEX, 0), instances: Vec::new() }
    }

    pub fn add(&mut self, mesh: MeshHandle, instance: Instance) -> Draw {
        self.instances.push(instance);
        let end = self.instances.len() as u32;
        Draw { mesh, is_static: false, instances: end - 1..end }
    }

    /// Adds one draw for each mesh among the props that `frustum` sees.
    pub fn add_visible(&mut self, props: &[MeshInstance], meshes: &Meshes, frustum: &Frustum, draws: &mut Vec<Draw>) {
        let as_seen = |&MeshInstance { mesh, instance }: &MeshInstance| {
            let mesh = meshes.handle(mesh);
            let detail = frustum.detail(meshes.bounds(mesh, &instance), meshes.extent(mesh, &instance));
            Some((meshes.at(mesh, detail)?, instance))
        };
        let mut seen: Vec<(MeshHandle, Instance)> = props.iter().filter_map(as_seen).collect();
        seen.sort_by_key(|&(mesh, _)| mesh);
        for alike in seen.chunk_by(|a, b| a.0 == b.0) {
            let first = self.instances.len() as u32;
            self.instances.extend(alike.iter().map(|&(_, instance)| instance));
            draws.push(Draw { mesh: alike[0].0, is_static: false, instances: first..self.instances.len() as u32 });
        }
    }

    pub fn upload(&mut self, gpu: &Gpu) {
        let bytes: &[u8] = bytemuck::cast_slice(&self.instances);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = gpu.empty_buffer(wgpu::BufferUsages::VERTEX, bytes.len().next_power_of_two() as u64);
        }
        gpu.write(&self.buffer, bytes);
        self.instances.clear();
    }
}
