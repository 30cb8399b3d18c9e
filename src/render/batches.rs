//! Batches mesh instances into instanced draws: static ones once, by chunk, and dynamic ones every frame.

use std::ops::Range;

use glam::IVec3;

use super::cull::{Aabb, Extent, Frustum, Lod};
use super::gpu::Gpu;
use super::meshes::{MeshHandle, Meshes};
use crate::scene::{Instance, MeshInstance};

/// Metres. Larger chunks mean fewer draws, but more drawn that is out of view.
const CHUNK_SIZE: f32 = 32.0;
/// Metres. Nothing as wide as this is ever drawn as a stroke.
const ROD_WIDTH: f32 = 0.4;
/// Metres. Nearer than this, what moves is mostly the robot, whose fine marks lie too flush to show as strokes.
const NEAREST_MOVING_STROKE: f32 = 10.0;
/// What moves keeps its finer mesh this many times as far. On the robot's small balls, inked facets would flicker.
const MOVING_DETAIL: f32 = 2.0;

/// One instanced draw call.
#[derive(Clone, Debug)]
pub struct Draw {
    pub mesh: MeshHandle,
    /// Whether `instances` are in the static instance buffer, or in the dynamic one.
    pub is_static: bool,
    pub instances: Range<u32>,
}

/// Its width, if it is thin enough to be drawn as a stroke from afar.
fn rod_width(meshes: &Meshes, &MeshInstance { mesh, instance }: &MeshInstance) -> Option<f32> {
    let mesh = meshes.handle(mesh);
    Some(meshes.extent(mesh, &instance).width).filter(|&width| width < ROD_WIDTH && meshes.is_unit_shape(mesh))
}

/// The instances of one mesh in one chunk of the world, which are culled together.
struct Batch {
    bounds: Aabb,
    /// Of its largest instance.
    extent: Extent,
    mesh: MeshHandle,
    instances: Range<u32>,
    /// Its rods come first, from thin to thick. These are their widths.
    rod_widths: Vec<f32>,
}

pub struct StaticBatches {
    batches: Vec<Batch>,
    /// Where in the instance buffer each of the baked instances went.
    slots: Vec<u32>,
    removed_count: usize,
}

impl StaticBatches {
    /// Appends `baked`, sorted by batch, to `instances`, which the caller uploads.
    pub fn new(baked: &[MeshInstance], meshes: &Meshes, instances: &mut Vec<Instance>) -> Self {
        let mesh = |index: usize| meshes.handle(baked[index].mesh);
        let extent = |index: usize| meshes.extent(mesh(index), &baked[index].instance);
        let bounds: Vec<Aabb> =
            (0..baked.len()).map(|index| meshes.bounds(mesh(index), &baked[index].instance)).collect();
        let key = |index: usize| {
            let Aabb { centre, half } = bounds[index];
            // Something as large as a floor would stretch a batch's bounds over the neighbouring chunks.
            let is_large = half.max_element() > CHUNK_SIZE / 2.0;
            let chunk: IVec3 = (centre / CHUNK_SIZE).round().as_ivec3();
            // A batch is drawn at the LOD that its largest instance needs, so large and small ones are kept apart.
            let size_class = meshes.has_lod(mesh(index)).then(|| extent(index).width.log2().floor() as i32);
            (is_large, chunk.to_array(), mesh(index), size_class)
        };
        let mut order: Vec<usize> = (0..baked.len()).collect();
        let rod_width = |index: usize| rod_width(meshes, &baked[index]);
        order.sort_by_cached_key(|&index| (key(index), rod_width(index).unwrap_or(ROD_WIDTH).to_bits()));

        let (mut batches, mut slots) = (Vec::new(), vec![0; baked.len()]);
        for members in order.chunk_by(|&a, &b| key(a) == key(b)) {
            let first = instances.len() as u32;
            let (mut around, mut largest) = (bounds[members[0]], extent(members[0]));
            for &index in members {
                slots[index] = instances.len() as u32;
                let mut instance = baked[index].instance;
                instance.params.w = rod_width(index).map_or(0.0, f32::recip);
                instances.push(instance);
                around = around.union(bounds[index]);
                largest = largest.max(extent(index));
            }
            let instances = first..instances.len() as u32;
            let rod_widths = members.iter().map_while(|&index| rod_width(index)).collect();
            batches.push(Batch { bounds: around, extent: largest, mesh: mesh(members[0]), instances, rod_widths });
        }
        Self { batches, slots, removed_count: 0 }
    }

    /// Removes those of `despawned` that are new since the last call, and returns them. Each is zeroed in `buffer`,
    /// which shrinks it to a point: that draws nothing in any pass, and splits no draw call.
    pub fn remove_despawned<'a>(&mut self, gpu: &Gpu, buffer: &wgpu::Buffer, despawned: &'a [u32]) -> &'a [u32] {
        let new = despawned.get(self.removed_count..).unwrap_or_default();
        self.removed_count += new.len();
        for &index in new {
            let offset = u64::from(self.slots[index as usize]) * size_of::<Instance>() as u64;
            gpu.write_buffer(buffer, offset, &[0; size_of::<Instance>()]);
        }
        new
    }

    /// Adds draws for what is in `frustum`, from front to back, so that the early depth test saves shading.
    pub fn add_visible<'a>(&'a self, meshes: &Meshes, frustum: &Frustum, omitted: &[u32], draws: &mut Vec<Draw>) {
        let with_lod = |batch: &'a Batch| Some((batch, frustum.select_lod(batch.bounds, batch.extent)?));
        let mut visible: Vec<(&Batch, Lod)> = self.batches.iter().filter_map(with_lod).collect();
        visible.sort_by_cached_key(|(batch, _)| batch.bounds.distance(frustum.eye).to_bits());
        let whole = |(batch, lod): (&Batch, Lod)| (meshes.at_lod(batch.mesh, lod), batch.instances.clone());
        self.add_all_but(omitted, visible.into_iter().map(whole), draws);
    }

    /// Draws for the rods that may be `distance` times their own width away. The vertex shader has the last word.
    pub fn strokes(&self, meshes: &Meshes, frustum: &Frustum, omitted: &[u32], distance: f32) -> Vec<Draw> {
        let far_rods = |batch: &Batch| {
            batch.rod_widths.first().and_then(|_| frustum.select_lod(batch.bounds, batch.extent))?;
            let widest = frustum.furthest_depth(batch.bounds) / distance;
            let (first, count) = (batch.instances.start, batch.rod_widths.partition_point(|&width| width < widest));
            Some((meshes.at_lod(batch.mesh, Lod::Low), first..first + count as u32))
        };
        let mut draws = Vec::new();
        self.add_all_but(omitted, self.batches.iter().filter_map(far_rods), &mut draws);
        draws
    }

    /// Metres along the view axis within which `draw` shows nothing, if its rods show from `distance` widths away.
    pub fn nearest_depth(&self, draw: &Draw, frustum: &Frustum, distance: f32) -> f32 {
        let first = draw.instances.start;
        let batch = &self.batches[self.batches.partition_point(|batch| batch.instances.end <= first)];
        let thinnest = batch.rod_widths.get((first - batch.instances.start) as usize);
        frustum.nearest_depth(batch.bounds).max(thinnest.map_or(0.0, |width| width * distance))
    }

    fn add_all_but(&self, omitted: &[u32], all: impl Iterator<Item = (MeshHandle, Range<u32>)>, draws: &mut Vec<Draw>) {
        let mut gaps: Vec<u32> = omitted.iter().map(|&index| self.slots[index as usize]).collect();
        gaps.sort_unstable();
        for (mesh, Range { mut start, end }) in all {
            // The draw is split round each omitted instance, which leaves the static buffer as it is.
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

/// The instances that are uploaded every frame.
pub struct DynamicInstances {
    pub buffer: wgpu::Buffer,
    instances: Vec<Instance>,
}

impl DynamicInstances {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: Self::allocate(gpu, 0), instances: Vec::new() }
    }

    fn allocate(gpu: &Gpu, size: usize) -> wgpu::Buffer {
        gpu.buffer("dynamic instances", wgpu::BufferUsages::VERTEX, size as u64)
    }

    pub fn add(&mut self, mesh: MeshHandle, instance: Instance) -> Draw {
        self.add_all(mesh, [&instance])
    }

    pub fn add_all<'a>(&mut self, mesh: MeshHandle, all: impl IntoIterator<Item = &'a Instance>) -> Draw {
        let first = self.instances.len() as u32;
        self.instances.extend(all);
        Draw { mesh, is_static: false, instances: first..self.instances.len() as u32 }
    }

    /// Adds one draw for each mesh among those of `all` that are in `frustum`.
    pub fn add_visible(&mut self, all: &[MeshInstance], meshes: &Meshes, frustum: &Frustum, draws: &mut Vec<Draw>) {
        let if_visible = |&MeshInstance { mesh, instance }: &MeshInstance| {
            let mesh = meshes.handle(mesh);
            let extent = meshes.extent(mesh, &instance);
            let extent = Extent { width: extent.width * MOVING_DETAIL, ..extent };
            let lod = frustum.select_lod(meshes.bounds(mesh, &instance), extent)?;
            Some((meshes.at_lod(mesh, lod), instance))
        };
        let mut visible: Vec<(MeshHandle, Instance)> = all.iter().filter_map(if_visible).collect();
        visible.sort_by_key(|&(mesh, _)| mesh);
        for batch in visible.chunk_by(|a, b| a.0 == b.0) {
            let first = self.instances.len() as u32;
            self.instances.extend(batch.iter().map(|&(_, instance)| instance));
            draws.push(Draw { mesh: batch[0].0, is_static: false, instances: first..self.instances.len() as u32 });
        }
    }

    /// As [`Self::add_visible`], but rods that are `distance` times their own width away are left to be drawn as
    /// strokes. Gives the draws for those, and the depth of the nearest.
    pub fn add_opaque(
        &mut self,
        all: &[MeshInstance],
        meshes: &Meshes,
        frustum: &Frustum,
        distance: f32,
        draws: &mut Vec<Draw>,
    ) -> (f32, Vec<Draw>) {
        let (mut all, mut rods, mut nearest) = (all.to_vec(), Vec::new(), f32::MAX);
        for part in &mut all {
            let Some(width) = rod_width(meshes, part) else { continue };
            let depth = frustum.nearest_depth(meshes.bounds(meshes.handle(part.mesh), &part.instance));
            if depth > (width * distance).max(NEAREST_MOVING_STROKE) {
                part.instance.params.w = width.recip();
                rods.push(*part);
                nearest = nearest.min(depth);
            }
        }
        self.add_visible(&all, meshes, frustum, draws);
        let mut strokes = Vec::new();
        self.add_visible(&rods, meshes, frustum, &mut strokes);
        (nearest, strokes)
    }

    pub fn upload(&mut self, gpu: &Gpu) {
        let bytes: &[u8] = bytemuck::cast_slice(&self.instances);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = Self::allocate(gpu, bytes.len().next_power_of_two());
        }
        gpu.write_buffer(&self.buffer, 0, bytes);
        self.instances.clear();
    }
}
