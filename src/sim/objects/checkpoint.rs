//! `[[checkpoint]]`: a lamp at which the robot respawns.

use glam::{Vec3, vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::scene::particles::FLARE;
use crate::scene::parts::palette::{CORAL, CREAM, CYAN, SLATE, STONE, TEAL};
use crate::scene::parts::{ModelBuilder, Part};
use crate::scene::sound::Cue;
use crate::sim::components::{Animation, CollisionShape, Model, Transform};
use crate::sim::player::Player;
use crate::sim::save::Saved;
use crate::sim::spawn::Bundle;
use crate::sim::trigger::Trigger;
use crate::sim::{Event, EventKind, Sim, ticks};

impl EventKind {
    pub const CHECKPOINT: Self = Self("checkpoint");
    /// A lamp has been lit, and has not become the checkpoint.
    pub const LAMP: Self = Self("lamp");
}

/// Metres: the trigger's full extents, and where the lamp hangs.
const SIZE: Vec3 = vec3(2.6, 3.0, 2.6);
const LAMP: Vec3 = vec3(-1.3, 2.1, 0.0);

/// Metres. A longer drop than this is taken for a mishap, which must not cost the player their lamp.
const LONG_FALL: f32 = 4.0;
/// Seconds after such a fall in which the robot may still be running on from it.
const RECOVERY: f32 = 1.0;

#[derive(Clone, Copy)]
pub struct Checkpoint {
    /// The tick at which the robot first touched it.
    lit_at: Option<u32>,
}

/// On the robot: whether it is in a long fall, or just out of one.
#[derive(Clone, Copy)]
struct LongFall {
    /// The height at which it last stood.
    from: f32,
    ticks_left: u32,
}

pub fn bundle(bundle: &mut Bundle<'_>) {
    bundle.add_saved(Checkpoint { lit_at: None });
    bundle.add(CollisionShape::cuboid(SIZE).standing()).add(Trigger).add(Model::Animated(draw));
}

pub fn update(sim: &mut Sim) {
    let fall = follow_fall(sim);
    for entity in sim.triggers.entered.clone() {
        let Some(Checkpoint { lit_at }) = sim.component(entity).filter(|_| !is_current(sim, entity)) else { continue };
        let position = sim.position(entity);
        let is_fallen_onto = fall.ticks_left > 0 || fall.from - position.y > LONG_FALL;
        // A new lamp that is no lower than the last is progress, however the robot came to it.
        let is_setback = |current: Entity| lit_at.is_some() || sim.position(current).y > position.y;
        let kind = match sim.player().checkpoint {
            Some(current) if is_fallen_onto && is_setback(current) => lit_at.is_none().then_some(EventKind::LAMP),
            _ => Some(EventKind::CHECKPOINT),
        };
        let Some(kind) = kind else { continue };
        let lit_at = lit_at.unwrap_or(sim.tick as u32);
        Checkpoint::restore(sim, entity, State { lit_at, is_current: kind == EventKind::CHECKPOINT });
        sim.emit(entity, Event::new(kind).with_sound(Cue::Checkpoint).with_particles(&FLARE, position, 0.8));
    }
}

fn follow_fall(sim: &mut Sim) -> LongFall {
    let character = sim.player().character;
    let height = character.feet.y;
    let mut fall = sim.component(sim.player).unwrap_or(LongFall { from: height, ticks_left: 0 });
    // So it is after a respawn, which is no fall.
    if sim.component(sim.player).is_some_and(|moved: Transform| moved.previous == moved.current) {
        fall.from = height;
    }
    fall.ticks_left = if fall.from - height > LONG_FALL { ticks(RECOVERY) } else { fall.ticks_left.saturating_sub(1) };
    if character.ground.is_some() {
        fall.from = height;
    }
    _ = sim.world.insert_one(sim.player, fall);
    fall
}

/// The lamps that have been lit, the earliest first.
pub fn lit(sim: &Sim) -> Vec<Entity> {
    let mut lamps = sim.world.query::<(Entity, &Checkpoint)>();
    let mut lit: Vec<(u32, Entity)> = lamps.iter().filter_map(|(entity, lamp)| Some((lamp.lit_at?, entity))).collect();
    lit.sort_unstable();
    lit.into_iter().map(|(_, entity)| entity).collect()
}

fn is_current(sim: &Sim, entity: Entity) -> bool {
    sim.player().checkpoint == Some(entity)
}

/// The robot's next respawn is at this lamp.
pub fn make_current(sim: &mut Sim, entity: Entity) {
    if let Ok(player) = sim.world.query_one_mut::<&mut Player>(sim.player) {
        player.checkpoint = Some(entity);
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    lit_at: u32,
    /// Whether the robot respawns here.
    is_current: bool,
}

impl Saved for Checkpoint {
    const KEY: &str = "checkpoints";
    type State = State;

    fn capture(&self, sim: &Sim, entity: Entity) -> Option<State> {
        Some(State { lit_at: self.lit_at?, is_current: is_current(sim, entity) })
    }

    fn restore(sim: &mut Sim, entity: Entity, State { lit_at, is_current }: State) {
        if let Ok(lamp) = sim.world.query_one_mut::<&mut Self>(entity) {
            lamp.lit_at = Some(lit_at);
        }
        if is_current {
            make_current(sim, entity);
        }
    }
}

fn draw(animation: &Animation<'_>, model: &mut ModelBuilder<'_>) {
    let is_current = is_current(animation.sim, animation.entity.entity());
    model.part(Part::Cylinder, [0.0, 0.0, 0.0], [2.2, 0.06, 2.2], CREAM);
    model.part(Part::Cylinder, [0.0, 0.0, 0.0], [1.7, 0.08, 1.7], if is_current { TEAL } else { STONE });
    model.part(Part::Cylinder, [LAMP.x, 0.15, 0.0], [0.3, 0.3, 0.3], SLATE);
    model.part(Part::Cylinder, [LAMP.x, 1.0, 0.0], [0.1, 2.0, 0.1], SLATE);
    model.part(Part::Cylinder, [LAMP.x, LAMP.y + 0.2, 0.0], [0.44, 0.07, 0.44], CORAL);
    if is_current {
        model.unlit(Part::Ball, LAMP.into(), [0.38 + 0.3 * (-animation.since_event * 5.0).exp(); 3], CYAN);
        model.glow(LAMP, 1.8, CYAN);
    } else if animation.entity.get::<&Checkpoint>().is_some_and(|lamp| lamp.lit_at.is_some()) {
        model.unlit(Part::Ball, LAMP.into(), [0.38; 3], CYAN);
    } else {
        model.part(Part::Ball, LAMP.into(), [0.38; 3], STONE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::fixture::{FLOOR, FORWARD, Fixture, STILL, level};
    use crate::sim::{Input, player};

    /// The robot at a lamp on a ledge that ends 3 m ahead, over a lamp on the floor that is `ahead` metres away.
    fn on_ledge(height: f32, ahead: f32, is_low_lit: bool) -> Fixture {
        let objects = format!(
            "{FLOOR}[[block]]\nposition = [0, {}, 0]\nsize = [6, 0.2, 6]\n\
            [[checkpoint]]\nname = 'high'\nposition = [0, {height}, 0]\n\
            [[checkpoint]]\nname = 'low'\nposition = [0, 0, -{ahead}]\n",
            height - 0.1
        );
        let mut game = Fixture::new([0.0, 0.0, if is_low_lit { -ahead } else { 50.0 }], &objects);
        game.tick(STILL);
        player::teleport(&mut game.sim, Vec3::Y * height, 0.0);
        game.tick(STILL);
        game
    }

    fn is_at(game: &Fixture, lamp: &str) -> bool {
        game.sim.player().checkpoint == game.sim.find(lamp)
    }

    #[test]
    fn a_lamp_that_is_fallen_onto_or_just_short_of_is_lit_and_does_not_take_over() {
        for (height, ahead, was_lit) in [(28.0, 12.0, true), (28.0, 16.0, true), (6.0, 7.0, true), (6.0, 7.0, false)] {
            let mut game = on_ledge(height, ahead, was_lit);
            game.simulate(4.0, FORWARD);
            assert!(game.feet().z < -ahead - 2.0 && is_at(&game, "high"), "{height} m");
            assert_eq!((lit(&game.sim).len(), game.count(EventKind::LAMP)), (2, usize::from(!was_lit)));
            game.simulate(4.0, Input { direction: -FORWARD.direction, ..STILL });
            assert!(is_at(&game, "low"), "walking back to it is a choice");
        }
    }

    #[test]
    fn a_lamp_that_is_hopped_down_to_or_reached_well_after_a_fall_takes_over() {
        for (height, ahead) in [(3.5, 6.0), (28.0, 25.0)] {
            let mut game = on_ledge(height, ahead, true);
            game.simulate(5.0, FORWARD);
            assert!(is_at(&game, "low"), "{height} m");
        }
    }

    #[test]
    fn a_save_keeps_every_lit_lamp_in_order_and_which_is_current() {
        let mut game = on_ledge(6.0, 7.0, false);
        game.simulate(2.0, FORWARD);
        let sim = Sim::resume(game.sim.level.clone(), &game.sim.capture());
        assert_eq!(lit(&sim), ["high", "low"].map(|name| sim.find(name).unwrap()));
        assert_eq!(sim.player().checkpoint, sim.find("high"));

        let without_high = level([0.0; 3], &format!("{FLOOR}[[checkpoint]]\nname = 'low'\nposition = [9, 0, 0]"));
        assert_eq!(Sim::resume(without_high, &sim.capture()).player().character.feet.x, 9.0);
    }
}
