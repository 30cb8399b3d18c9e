//! `[[lens]]`: a framed pane that shows a pattern on what lies behind it. `render/lens.rs` draws the pattern.

use glam::Vec3;

use crate::level::kinds::{self, Finish, Shape};
use crate::level::values::Color;
use crate::scene::LensMaterial;
use crate::scene::parts::palette::CREAM;
use crate::scene::parts::{ModelBuilder, Part};
use crate::sim::components::{Animation, CollisionShape, Model};
use crate::sim::save::Stateless;
use crate::sim::spawn::Bundle;

/// Metres.
const THICKNESS: f32 = 0.05;
const BORDER: f32 = 0.14;
const THINNEST_PROXY: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct LensPane {
    /// Its z is 0.
    pub size: Vec3,
    pub border_color: Color,
    /// From `AssetStore::lens`.
    pub material: usize,
}

impl Stateless for LensPane {}

pub fn bundle(keys: &kinds::Lens, bundle: &mut Bundle<'_>) {
    let paths =
        [&keys.x.texture, &keys.y.texture, &keys.z.texture, &keys.x.emission, &keys.y.emission, &keys.z.emission];
    let textures = paths.map(|path| bundle.level.assets.textures.get(&path.as_ref()?.0).cloned());
    let (size, material) = (bundle.object.size, bundle.assets.lens(LensMaterial { keys: keys.clone(), textures }));
    bundle.add(LensPane { size, border_color: keys.color, material });
    bundle.add(CollisionShape::cuboid(size.with_z(THICKNESS))).add(Model::Animated(draw_border));
}

/// A lens reads only depth, so a hidden object that is usually transparent needs an opaque box to be seen through one.
pub fn add_depth_proxy(bundle: &mut Bundle<'_>) {
    if bundle.object.hidden {
        let size = bundle.object.size.max(Vec3::splat(THINNEST_PROXY));
        let model = bundle.assets.primitive(Shape::Box, size, CREAM, Finish::Plain);
        bundle.add(model);
    }
}

fn draw_border(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some(&LensPane { size, border_color: color, .. }) = animation.entity.get::<&LensPane>().as_deref() else {
        return;
    };
    let edge = (size + BORDER) / 2.0;
    for side in [-1.0, 1.0] {
        model.part(Part::Box, [0.0, side * edge.y, 0.0], [size.x + 2.0 * BORDER, BORDER, BORDER], color);
        model.part(Part::Box, [side * edge.x, 0.0, 0.0], [BORDER, size.y, BORDER], color);
    }
}
