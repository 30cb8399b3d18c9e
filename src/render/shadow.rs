//! The sun's two shadow maps: a fine one round the robot, and a coarse one of all that stands still.
//! Both are kept from frame to frame; only what has changed is drawn again.

use glam::camera::rh::proj::directx;
use glam::{EulerRot, Mat4, Quat, UVec2, Vec3, vec3};

use super::batches::Draw;
use super::cull::Frustum;
use super::gpu::{Gpu, Uniform};
use super::pipeline::{Geometry, Output, Pipeline, Recipe, Shaders};
use super::recorder::{Canvas, Recorder};
use super::shared::Layouts;
use super::stale::Patch;
use crate::level::settings::Sun;
use crate::scene::Frame;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;
pub const DEFAULT_SIZE: u32 = 2048;
/// Metres across the fine map.
const NEAR_WIDTH: f32 = 50.0;
/// The coarse map's width, as a multiple of the view distance.
const FAR_WIDTH: f32 = 1.6;
/// Each map moves, and is redrawn whole, in steps of this share of its width, or of its depth.
const STEP: f32 = 1.0 / 8.0;
/// Metres toward the sun from which shadows still fall on the fine map.
const NEAR_DEPTH: f32 = 150.0;

/// The sun as a camera, looking along -Z.
pub fn sun_rotation(sun: &Sun) -> Quat {
    Quat::from_euler(EulerRot::YXZ, (sun.yaw + 180.0).to_radians(), -sun.elevation.to_radians(), 0.0)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Cascade {
    view_projection: Mat4,
    /// Metres.
    pub texel: f32,
    /// Texels along each side.
    pub size: u32,
}

impl Cascade {
    /// Moving only by whole texels keeps the edges of shadows from crawling.
    fn new(sun: Quat, centre: Vec3, width: f32, depth: f32, map_size: u32) -> Self {
        let texel = width / map_size as f32;
        let step = Vec3::splat((map_size as f32 * STEP).round().max(1.0) * texel).with_z(2.0 * depth * STEP);
        let snapped = (sun.inverse() * centre / step).round() * step;
        let view = Mat4::from_translation(-snapped) * Mat4::from_quat(sun.inverse());
        let half = width / 2.0;
        Self {
            view_projection: directx::orthographic(-half, half, -half, half, -depth, depth) * view,
            texel,
            size: map_size,
        }
    }

    /// From the world to the map's u, v and depth, less two steps of depth for rounding.
    pub fn into_map(self) -> Mat4 {
        let offset = vec3(0.5, 0.5, -2.0 / f32::from(u16::MAX));
        Mat4::from_translation(offset) * Mat4::from_scale(vec3(0.5, -0.5, 1.0)) * self.view_projection
    }

    pub fn whole(self) -> Patch {
        Patch { low: UVec2::ZERO, high: UVec2::splat(self.size) }
    }

    /// What casts shadows on a patch of the map.
    pub fn frustum(self, patch: Patch) -> Frustum {
        let [low, high] = [patch.low, patch.high].map(|corner| corner.as_vec2() / self.size as f32 * 2.0 - 1.0);
        let crop = directx::orthographic(low.x, high.x, -high.y, -low.y, 0.0, -1.0);
        Frustum::of_sun(crop * self.view_projection, self.texel)
    }
}

/// The parts of one map that must be drawn again, each with its casters.
pub struct Redraw {
    pub map: usize,
    pub cascade: Cascade,
    pub parts: Vec<(Patch, Vec<Draw>)>,
}

struct Map {
    view: wgpu::TextureView,
    uniform: Uniform<Mat4>,
    group: wgpu::BindGroup,
}

pub struct Shadows {
    pipeline: Pipeline,
    cutouts: Pipeline,
    erase: Pipeline,
    size: u32,
    maps: [Map; 2],
    pub both_maps: wgpu::TextureView,
}

impl Shadows {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts, size: u32) -> Self {
        let texture = gpu.target(UVec2::splat(size), 2, FORMAT);
        let map = |layer: u32| {
            let (uniform, group) = layouts.bound_uniform(gpu);
            let view = wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            };
            Map { view: texture.create_view(&view), uniform, group }
        };
        let recipe = Recipe {
            module: &shaders.module(gpu, &["shadow"]),
            vertex: "from_sun",
            fragment: None,
            groups: &[&layouts.uniform],
            geometry: Geometry::Solids,
            output: Output::Shadow,
        };
        Self {
            pipeline: recipe.build(gpu),
            cutouts: Recipe {
                vertex: "place_cutout",
                fragment: Some("cut_out"),
                groups: &[&layouts.uniform, &layouts.picture],
                ..recipe
            }
            .build(gpu),
            erase: Recipe { vertex: "erase", geometry: Geometry::Generated, output: Output::OverShadow, ..recipe }
                .build(gpu),
            size,
            maps: [map(0), map(1)],
            both_maps: texture.create_view(&Default::default()),
        }
    }

    pub fn cascades(&self, sun: &Sun, frame: &Frame) -> [Cascade; 2] {
        let (sun, far_width) = (sun_rotation(sun), FAR_WIDTH * frame.camera.far);
        [
            Cascade::new(sun, frame.focus, NEAR_WIDTH, NEAR_DEPTH, self.size),
            Cascade::new(sun, frame.focus, far_width, far_width, self.size),
        ]
    }

    pub fn draw(&self, gpu: &Gpu, recorder: &mut Recorder<'_>, Redraw { map, cascade, parts }: &Redraw) {
        let map = &self.maps[*map];
        map.uniform.set(gpu, &cascade.view_projection);
        let is_whole = parts.iter().any(|(patch, _)| *patch == cascade.whole());
        let load = if is_whole { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let mut pass = recorder.pass("shadow", Canvas::Depth(&map.view, load));
        for (Patch { low, high }, casters) in parts {
            pass.raw.set_scissor_rect(low.x, low.y, high.x - low.x, high.y - low.y);
            if !is_whole {
                pass.set(&self.erase, &[], &[&map.group]);
                pass.draw_triangles(1);
            }
            let meshes = pass.meshes;
            let holes = |draw: &Draw| meshes.get(draw.mesh).paint.as_ref().filter(|_| meshes.get(draw.mesh).has_holes);
            for alike in casters.chunk_by(|a, b| holes(a) == holes(b)) {
                match holes(&alike[0]) {
                    Some(paint) => pass.set(&self.cutouts, &[], &[&map.group, paint]),
                    None => pass.set(&self.pipeline, &[], &[&map.group]),
                }
                alike.iter().for_each(|draw| pass.draw(draw));
            }
        }
    }
}
