//! The camera, sun, sky and fog, which most shaders read.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};

use super::cascade::{CASCADE_COUNT, Cascade, CascadeUniform, Cascades, sun_rotation};
use crate::level::settings::{OutlineMethod, Settings};
use crate::scene::Frame;

/// Seconds. Shaders get time modulo this, since an `f32` grows coarse within hours.
const TIME_WRAP: f64 = 3600.0;
/// A rod is drawn as a stroke when it is thinner than this share of the picture's height, or than this many pixels.
const STROKE_SHARE: f32 = 2.0 / 720.0;
const STROKE_PIXELS: f32 = 1.25;

/// `common.wgsl` says what each field means.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameUniform {
    pub view_projection: Mat4,
    pub cascades: [CascadeUniform; CASCADE_COUNT],
    pub eye: Vec3,
    pub time: f32,
    pub right: Vec3,
    pub near: f32,
    pub up: Vec3,
    pub far: f32,
    pub forward: Vec3,
    pub focal_length: f32,
    pub to_sun: Vec3,
    pub fog_start: f32,
    pub sun_color: Vec3,
    pub fog_end: f32,
    pub shade_color: Vec3,
    pub clouds: f32,
    pub zenith: Vec3,
    pub stars: f32,
    pub horizon: Vec3,
    pub sea_height: f32,
    pub sea_color: Vec3,
    pub stroke_distance: f32,
    pub sea_foam: Vec3,
    padding: f32,
    pub size: Vec2,
    end_padding: Vec2,
}

impl FrameUniform {
    pub fn new(settings: &Settings, frame: &Frame, size: Vec2, cascades: &Cascades) -> Self {
        let Settings { sky, sun, fog, .. } = settings;
        let sea = settings.sea.clone().unwrap_or_default();
        let (camera, aspect) = (&frame.camera, size.x / size.y);
        let spread = camera.spread(aspect);
        let fog_end = fog.end.min(camera.far);
        let focal_length = size.y / 2.0 / spread.y;
        let stroke_distance = match settings.outline.method {
            OutlineMethod::Planar => focal_length / STROKE_PIXELS.max(STROKE_SHARE * size.y),
            // A stroke has no depth, and the textbook method is to see all that there is.
            OutlineMethod::Roberts => f32::MAX,
        };
        Self {
            view_projection: camera.view_projection(aspect),
            cascades: cascades.map(Cascade::uniform),
            eye: camera.position,
            time: (frame.time % TIME_WRAP) as f32,
            right: camera.rotation * Vec3::X * spread.x,
            near: camera.near(aspect),
            up: camera.rotation * Vec3::Y * spread.y,
            far: camera.far,
            forward: camera.rotation * Vec3::NEG_Z,
            focal_length,
            to_sun: sun_rotation(sun) * Vec3::Z,
            fog_start: fog.start.min(fog_end - 0.5),
            sun_color: sun.color.rgb(),
            fog_end,
            shade_color: sun.shade.rgb(),
            clouds: sky.clouds,
            zenith: sky.zenith.rgb(),
            stars: sky.stars,
            horizon: sky.horizon.rgb(),
            sea_height: sea.height,
            sea_color: sea.color.rgb(),
            stroke_distance,
            sea_foam: sea.foam.rgb(),
            padding: 0.0,
            size,
            end_padding: Vec2::ZERO,
        }
    }
}
