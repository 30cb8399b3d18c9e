//! `[[spring]]`: a pad that throws the robot up. `docs/adding-a-kind.md` walks through this file.

use glam::{Quat, Vec3};
use hecs::EntityRef;
use rapier3d::prelude::SharedShape;

use crate::level::kinds;
use crate::scene::particles::DUST;
use crate::scene::parts::palette::{CORAL, CREAM, GOLD, SLATE};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::{Cue, Tone};
use crate::sim::character::{Character, TUNING};
use crate::sim::components::{Animation, CollisionShape, Model};
use crate::sim::save::Stateless;
use crate::sim::spawn::Bundle;
use crate::sim::trigger::{OnTouch, Trigger};
use crate::sim::{DT, Event, EventKind};

impl EventKind {
    pub const SPRING: Self = Self("spring");
}

/// Metres: the trigger, which is a flat disc.
const RADIUS: f32 = 0.7;
const THICKNESS: f32 = 0.2;
/// Metres. Feet further below the pad than one tick's fall have not come down on it.
const MAX_OVERSHOOT: f32 = TUNING.max_fall_speed * DT + TUNING.radius;

const BOING: &[Tone] = &[
    Tone { start: 0.0, seconds: 0.14, from_hz: 150.0, to_hz: 70.0, gain: 0.18 },
    Tone { start: 0.02, seconds: 0.55, from_hz: 190.0, to_hz: 1100.0, gain: 0.2 },
    Tone { start: 0.02, seconds: 0.55, from_hz: 203.0, to_hz: 1130.0, gain: 0.1 },
];

pub struct Spring {
    /// Metres above the pad to which the feet rise.
    height: f32,
}

impl Stateless for Spring {}

pub fn bundle(keys: &kinds::Spring, bundle: &mut Bundle<'_>) {
    let disc = CollisionShape::new(SharedShape::cylinder(THICKNESS / 2.0, RADIUS)).standing();
    let height = keys.height * bundle.object.scale;
    bundle.add(Spring { height }).add(disc).add(Trigger).add(OnTouch(launch)).add(Model::Animated(draw));
}

fn launch(entity: EntityRef<'_>, position: Vec3, robot: &mut Character) -> Option<Event> {
    let above = robot.feet.y - position.y;
    // On its way up the robot still touches the pad for a tick or two.
    if robot.own_velocity.y > 0.0 || above < -MAX_OVERSHOOT {
        return None;
    }
    let rise = (entity.get::<&Spring>()?.height - above).max(0.0);
    robot.launch((2.0 * TUNING.rise_gravity() * rise).sqrt());
    Some(Event::new(EventKind::SPRING).with_sound(Cue::Tones(BOING)).with_particles(&DUST, position, 1.3))
}

fn draw(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    const COILS: u32 = 3;
    // The top shoots up, and rings down to rest within a second.
    let age = animation.since_event.min(2.0);
    let top = THICKNESS + 1.1 * (-6.0 * age).exp() * (18.0 * age).sin().abs();
    let width = 2.0 * RADIUS;
    model.part(Part::Cylinder, [0.0; 3], [width + 0.3, 0.08, width + 0.3], SLATE);
    for coil in 1..=COILS {
        let height = top * coil as f32 / (COILS + 1) as f32;
        model.at(Vec3::Y * height, Quat::from_rotation_x(90_f32.to_radians())).ring(0.55, 0.045, GOLD);
    }
    model.part(Part::Cylinder, [0.0, top, 0.0], [width, 0.08, width], CORAL);
    model.part(Part::Cylinder, [0.0, top, 0.0], [0.65 * width, 0.1, 0.65 * width], CREAM);
    model.part(Part::Cylinder, [0.0, top, 0.0], [0.3 * width, 0.12, 0.3 * width], CORAL);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Input;
    use crate::sim::fixture::{FLOOR, FORWARD, Fixture, STILL};

    fn spring(position: [f32; 3], height: f32) -> String {
        format!("[[spring]]\nposition = {position:?}\nheight = {height}\n")
    }

    fn peak(path: &[Character]) -> f32 {
        path.iter().map(|robot| robot.feet.y).fold(f32::MIN, f32::max)
    }

    #[test]
    fn physics_the_feet_rise_by_its_height_when_the_robot_runs_over_it() {
        for height in [0.5, 2.0, 6.0, 100.0] {
            let mut game = Fixture::on_floor(&spring([0.0, 0.0, -4.0], height));
            let top = peak(&game.simulate(4.0, FORWARD));
            assert!((top - height).abs() < 0.01, "{top} for {height}");
            assert_eq!(game.count(EventKind::SPRING), 1);
        }
    }

    #[test]
    fn physics_neither_a_long_fall_nor_the_jump_button_changes_the_height() {
        for (drop, floor) in [(1.0, FLOOR), (40.0, FLOOR), (40.0, ""), (40.2, "")] {
            let mut game = Fixture::new([0.0, drop, 0.0], &(spring([0.0; 3], 6.0) + floor));
            let path: Vec<_> = (0..400).map(|tick| game.tick(Input { jump: tick % 4 < 2, ..STILL })).collect();
            assert!((peak(&path[200..]) - 6.0).abs() < 0.01, "{} from {drop}", peak(&path[200..]));
        }
    }

    #[test]
    fn as_a_trigger_it_ignores_a_head_from_below_and_obeys_its_switch() {
        let mut below = Fixture::on_floor(&spring([0.0, 3.0, 0.0], 6.0));
        below.simulate(2.0, Input { jump: true, ..STILL });
        let valve = "when = 'a'\n[[switch]]\nname = 'a'\nkind = 'valve'\nposition = [0, 0, -4]\n";
        let mut switched = Fixture::on_floor(&(spring([0.0, 0.0, -2.0], 6.0) + valve));
        switched.simulate(0.8, FORWARD);
        assert_eq!([below.count(EventKind::SPRING), switched.count(EventKind::SPRING)], [0, 0]);
        switched.simulate(0.8, Input { direction: -FORWARD.direction, ..STILL });
        assert_eq!(switched.count(EventKind::SPRING), 1);
    }

    #[test]
    #[cfg(feature = "tools")]
    fn reach_knows_how_high_it_throws() {
        let highest = 6.0 + TUNING.ledge_nudge;
        for (ledge, errors) in [(highest - 0.1, 0), (highest + 0.1, 1)] {
            let tower = format!("[[block]]\nposition = [0, {}, -12]\nsize = [8, 20, 8]\n", ledge - 10.0);
            let goal = format!(
                "[[goal]]\nposition = [0, {ledge}, -12]\n[[block]]\nposition = [0, -1, 0]\nsize = [20, 2, 20]\n"
            );
            let level = crate::sim::fixture::level([0.0; 3], &(spring([0.0, 0.0, -4.0], 6.0) + &tower + &goal));
            assert_eq!(crate::check::reach(level, &mut |_| {}).len(), errors, "a ledge of {ledge}");
        }
    }
}
