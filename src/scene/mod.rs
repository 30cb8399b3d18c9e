//! Plain data for the renderer and the mixer: a [`StaticScene`] that is uploaded once, and a small [`Frame`].
//!
//! Colours are sRGB-encoded throughout, and are blended that way.

pub mod particles;
pub mod parts;
pub mod sound;
pub mod water;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use self::water::WaterForm;
use crate::level::kinds::{Finish, Lens};
use crate::level::mesh::Mesh;
use crate::level::settings::Settings;

/// An index into [`SceneAssets::meshes`].
pub type MeshId = u32;

/// How much the renderer spends on the picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Standard,
    High,
}

/// One drawing of a mesh, laid out as the shaders read it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Instance {
    rows: [Vec4; 3],
    /// With opacity.
    pub color: Vec4,
    /// Each shader says what it expects here.
    pub params: Vec4,
}

impl Instance {
    pub fn new(transform: Affine3A, color: Vec4, params: Vec4) -> Self {
        let rows = Mat4::from(transform).transpose();
        Self { rows: [rows.x_axis, rows.y_axis, rows.z_axis], color, params }
    }

    pub fn transform(&self) -> Affine3A {
        Affine3A::from_mat4(Mat4::from_cols(self.rows[0], self.rows[1], self.rows[2], Vec4::W).transpose())
    }
}

/// One lit, opaque drawing of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshInstance {
    pub mesh: MeshId,
    pub instance: Instance,
}

impl MeshInstance {
    pub fn new(mesh: MeshId, transform: Affine3A, color: Vec3, finish: Finish) -> Self {
        Self { mesh, instance: Instance::new(transform, color.extend(1.0), Vec4::X * finish as u8 as f32) }
    }
}

/// The entities that never move, baked when the level is loaded.
pub struct StaticScene {
    pub settings: Settings,
    pub opaque: Vec<MeshInstance>,
    /// Seen only through a lens.
    pub hidden: Vec<MeshInstance>,
    /// In place of the built-in ripples.
    pub normal_map: Option<Arc<RgbaImage>>,
}

/// What instances refer to by index. It only grows while a [`StaticScene`] lasts, so indices stay good: an entity
/// that is spawned with a new mesh gives the next frame a new, longer copy.
#[derive(Clone, Default)]
pub struct SceneAssets {
    pub meshes: Vec<Arc<Mesh>>,
    pub lenses: Vec<LensMaterial>,
}

#[derive(Clone)]
pub struct LensMaterial {
    pub keys: Lens,
    /// Textures for X, Y and Z, then emissions. `None` is the built-in grid.
    pub textures: [Option<Arc<RgbaImage>>; 6],
}

#[derive(Default)]
pub struct Frame {
    pub assets: Arc<SceneAssets>,
    pub camera: Camera,
    /// The point round which shadows are finest.
    pub focus: Vec3,
    /// The middle of the robot, which falling water must not hide.
    pub subject: Vec3,
    /// Seconds.
    pub time: f64,
    /// Intensity of the water distortion, from 0 to 1.
    pub distortion: f32,
    pub opaque: Vec<MeshInstance>,
    pub hidden: Vec<MeshInstance>,
    /// Those of [`StaticScene::opaque`] that are faded just now, and so are among `faded` too.
    pub omitted: Vec<u32>,
    /// The baked instances whose entities are gone. They are not drawn, and cast no shadow.
    pub despawned: Arc<Despawned>,
    pub faded: Vec<MeshInstance>,
    /// All that is blended, from back to front.
    pub transparent: Vec<Transparent>,
    /// The robot's parts again, if something may be hiding it.
    pub silhouette: Vec<MeshInstance>,
}

/// Indices into the two lists of a [`StaticScene`], in the order of despawning. They only grow while it lasts.
#[derive(Clone, Default)]
pub struct Despawned {
    pub opaque: Vec<u32>,
    pub hidden: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Transparent {
    /// Some of [`Frame::faded`], shown as one surface.
    Faded(Range<usize>),
    /// What is see-through of a mesh with a blended material. The rest of it is drawn like any other mesh.
    Blended(MeshInstance),
    Water(WaterForm, Instance),
    /// This and the rest are a unit square facing Z.
    Dots(Instance),
    Lens {
        /// An index into [`SceneAssets::lenses`].
        material: usize,
        instance: Instance,
    },
    Sprite(Instance),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    /// It looks along -Z before this.
    pub rotation: Quat,
    /// Vertical, in degrees.
    pub fov: f32,
    /// The near plane's corners lie no further than this from `position`.
    pub clearance: f32,
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, fov: 60.0, clearance: 0.2, far: 200.0 }
    }
}

impl Camera {
    /// Half the width and height of the view, one metre ahead.
    pub fn spread(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0) * (self.fov.to_radians() / 2.0).tan()
    }

    pub fn near(&self, aspect: f32) -> f32 {
        self.clearance / self.spread(aspect).extend(1.0).length()
    }

    /// Depth is `near / distance`: 1 at the near plane and 0 on the sky, which suits floats best.
    pub fn view_projection(&self, aspect: f32) -> Mat4 {
        let view = Mat4::from_quat(self.rotation.inverse()) * Mat4::from_translation(-self.position);
        directx::perspective_infinite_reverse(self.fov.to_radians(), aspect, self.near(aspect)) * view
    }

    /// The pixel of an image of `size` on which a point falls, if it is in front of the camera.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let clip = self.view_projection(size.x / size.y) * point.extend(1.0);
        (clip.w > 0.0).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size)
    }
}
