//! `[[sign]]`: a post that shows a line of text while the robot is near.

use std::sync::Arc;

use glam::{Vec3, vec3};

use crate::level::kinds;
use crate::scene::parts::palette::{CREAM, SLATE, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::sim::Sim;
use crate::sim::components::{CollisionShape, Model, Transform};
use crate::sim::enabled::Enabled;
use crate::sim::save::Stateless;
use crate::sim::spawn::Bundle;

/// Metres: the full extents of the sensor by which it fades and is picked.
const SIZE: Vec3 = vec3(0.8, 1.4, 0.2);

pub struct Sign {
    pub text: Arc<str>,
    /// Metres within which it can be read.
    pub radius: f32,
}

impl Stateless for Sign {}

pub fn bundle(keys: &kinds::Sign, bundle: &mut Bundle<'_>) {
    bundle.add(Sign { text: keys.text.as_str().into(), radius: keys.radius * bundle.object.scale });
    bundle.add(CollisionShape::cuboid(SIZE).standing()).add(Model::Parts(draw));
}

/// The text of the nearest sign that can be read from `feet`.
pub fn readable(sim: &Sim, feet: Vec3) -> Option<Arc<str>> {
    let mut signs = sim.world.query::<(&Sign, &Transform, Option<&Enabled>)>();
    let readable = signs.iter().filter_map(|(sign, transform, enabled)| {
        let distance = transform.position().distance(feet);
        (enabled.is_none_or(|enabled| enabled.is_on) && distance <= sign.radius).then_some((distance, sign))
    });
    readable.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, sign)| sign.text.clone())
}

fn draw(model: &mut ModelBuilder<'_>) {
    model.part(Part::Box, [0.0, 0.45, 0.0], [0.1, 0.9, 0.08], SLATE);
    model.part(Part::Box, [0.0, 1.1, 0.0], [0.8, 0.56, 0.12], TEAL);
    model.part(Part::Box, [0.0, 1.1, 0.0], [0.68, 0.44, 0.124], CREAM);
    for (y, width) in [(1.21, 0.46), (1.1, 0.46), (0.99, 0.28)] {
        model.part(Part::Box, [(width - 0.46) / 2.0, y, 0.0], [width, 0.04, 0.128], SLATE);
    }
}
