//! A [`StaticScene`] and its assets on the GPU.

use std::sync::Arc;

use super::batches::StaticBatches;
use super::bind_groups::Layouts;
use super::distortion::DistortionPass;
use super::gpu::Gpu;
use super::lens::{GpuLensMaterial, LensPass};
use super::meshes::Meshes;
use super::shadow_cache::ShadowCache;
use super::shoreline::Shorelines;
use crate::scene::{Frame, Instance, SceneAssets, StaticScene};

pub struct GpuScene {
    pub baked: Arc<StaticScene>,
    pub meshes: Meshes,
    /// Those of `opaque` and of `hidden`.
    pub instances: wgpu::Buffer,
    pub opaque: StaticBatches,
    pub hidden: StaticBatches,
    pub lens_materials: Vec<GpuLensMaterial>,
    pub distortion_group: wgpu::BindGroup,
    pub shadow_cache: ShadowCache,
    pub shorelines: Shorelines,
    pub frames_drawn: u64,
}

impl GpuScene {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        distortion: &DistortionPass,
        baked: &Arc<StaticScene>,
        assets: &SceneAssets,
    ) -> Self {
        let mut meshes = Meshes::new(gpu, &layouts.material);
        meshes.sync(gpu, assets, &layouts.material);
        let mut instances: Vec<Instance> = Vec::with_capacity(baked.opaque.len() + baked.hidden.len());
        Self {
            baked: baked.clone(),
            opaque: StaticBatches::new(&baked.opaque, &meshes, &mut instances),
            hidden: StaticBatches::new(&baked.hidden, &meshes, &mut instances),
            instances: gpu.buffer_with("static instances", wgpu::BufferUsages::VERTEX, &instances),
            meshes,
            lens_materials: Vec::new(),
            distortion_group: distortion.bind_group(gpu, baked.normal_map.as_deref()),
            shadow_cache: ShadowCache::default(),
            shorelines: Shorelines::default(),
            frames_drawn: 0,
        }
    }

    /// Uploads the assets that are new, and removes the instances that are newly despawned. The frame's lists of
    /// both only grow, so what is new is at their ends, and a frame with nothing new costs nothing.
    pub fn sync(&mut self, gpu: &Gpu, layouts: &Layouts, lens: &LensPass, frame: &Frame) {
        self.meshes.sync(gpu, &frame.assets, &layouts.material);
        let new_materials = frame.assets.lenses.iter().skip(self.lens_materials.len());
        self.lens_materials.extend(new_materials.map(|material| lens.upload_material(gpu, material)));

        self.hidden.remove_despawned(gpu, &self.instances, &frame.despawned.hidden);
        for &index in self.opaque.remove_despawned(gpu, &self.instances, &frame.despawned.opaque) {
            self.shadow_cache.invalidate(self.baked.opaque[index as usize]);
        }
    }
}
