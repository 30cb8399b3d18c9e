//! The look of a `sparks` switch: a dial that reads how many are still needed, in a ring of lamps that fills up.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::switch::Switch;
use crate::scene::parts::palette::{CORAL, GOLD, NIGHT, SLATE, SPARK, STONE, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::sim::components::Animation;

/// Metres: the full extents of the sensor by which it fades and is picked, and the dial's centre.
pub const SIZE: Vec3 = vec3(1.5, 2.4, 0.3);
const DIAL: Vec3 = vec3(0.0, 1.65, 0.0);
/// With more sparks than this, each lamp stands for several.
const MAX_LAMPS: u32 = 16;

/// A seven-segment digit: each bar's centre, in a figure 1 wide and 2 tall, and the digits in which it is lit.
const SEGMENTS: [(f32, f32, &str); 7] = [
    (0.0, 1.0, "02356789"),
    (0.0, 0.0, "2345689"),
    (0.0, -1.0, "0235689"),
    (-0.5, 0.5, "045689"),
    (0.5, 0.5, "01234789"),
    (-0.5, -0.5, "0268"),
    (0.5, -0.5, "013456789"),
];

pub fn draw(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let Some(switch) = animation.entity.get::<&Switch>() else { return };
    let Some(count) = switch.sparks else { return };
    let gathered = animation.sim.pickups.min(count);
    model.part(Part::Cylinder, [0.0, 0.08, 0.0], [0.7, 0.16, 0.7], SLATE);
    model.part(Part::Cylinder, [0.0, 0.5, 0.0], [0.16, 1.0, 0.16], GOLD);
    let mut disc = model.at(DIAL, Quat::from_rotation_x(FRAC_PI_2));
    disc.part(Part::Cylinder, [0.0; 3], [1.5, 0.1, 1.5], if switch.is_on { TEAL } else { CORAL });
    disc.unlit(Part::Cylinder, [0.0; 3], [1.34, 0.14, 1.34], NIGHT);

    let lamps = count.min(MAX_LAMPS);
    for lamp in 0..lamps {
        let centre = DIAL + Quat::from_rotation_z(-TAU * lamp as f32 / lamps as f32) * Vec3::Y * 0.54;
        if (lamp + 1) * count <= gathered * lamps {
            model.unlit(Part::Box, centre.into(), [0.16, 0.16, 0.2], SPARK);
        } else {
            model.part(Part::Box, centre.into(), [0.1, 0.1, 0.16], STONE);
        }
    }
    if gathered == count {
        model.at(DIAL, Quat::from_rotation_z(animation.time)).unlit(Part::Box, [0.0; 3], [0.42, 0.42, 0.3], SPARK);
        return model.glow(DIAL, 2.4, SPARK);
    }
    for side in [0.0, PI] {
        number(count - gathered, &mut model.at(DIAL, Quat::from_rotation_y(side)));
    }
}

/// On the dial's +Z face.
fn number(number: u32, model: &mut ModelBuilder<'_>) {
    let digits = number.to_string();
    let width = (0.5 / digits.len() as f32).min(0.28);
    let (long, thin) = (1.34 * width, 0.34 * width);
    for (place, digit) in digits.chars().enumerate() {
        let middle = 1.6 * (place as f32 - (digits.len() - 1) as f32 / 2.0);
        for &(x, y, _) in SEGMENTS.iter().filter(|(_, _, lit_in)| lit_in.contains(digit)) {
            let size = if x == 0.0 { [long, thin, 0.02] } else { [thin, long, 0.02] };
            // A one stands in the middle of its place.
            let x = if digit == '1' { 0.0 } else { x };
            model.unlit(Part::Box, [(middle + x) * width, y * width, 0.075], size, SPARK);
        }
    }
}
