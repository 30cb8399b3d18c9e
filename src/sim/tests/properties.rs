//! What holds in any level, whatever the player does. Levels and input are random, from fixed seeds.
//!
//! `INKFALL_SEEDS=0..10000 cargo test never_nan` plays ten million ticks.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use rapier3d::prelude::{Capsule, Pose, QueryFilter, QueryFilterFlags, Ray};

use super::rig::*;
use crate::level::kinds::Shape;
use crate::sim::components::{LevelIndex, Transform};
use crate::sim::enabled::Enabled;
use crate::sim::objects::water::is_player_in_water;
use crate::sim::physics::{entity_of, solids};

const TICKS_PER_LEVEL: u32 = 1000;
const SHAPES: [Shape; 6] = [Shape::Box, Shape::Ramp, Shape::Stairs, Shape::Cylinder, Shape::Sphere, Shape::Arch];

fn seeds() -> Range<u64> {
    let text = std::env::var("INKFALL_SEEDS").unwrap_or("0..40".into());
    let (first, end) = text.split_once("..").expect("INKFALL_SEEDS is a range, such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

fn between(rng: &mut Rng, low: [f32; 3], high: [f32; 3]) -> Vec3 {
    Vec3::from(low) + (Vec3::from(high) - Vec3::from(low)) * vec3(rng.f32(), rng.f32(), rng.f32())
}

fn random_placing(rng: &mut Rng) -> [Vec3; 3] {
    let place = between(rng, [-8.0, -0.5, -8.0], [8.0, 3.0, 8.0]);
    let size = between(rng, [0.05; 3], [5.0, 3.0, 5.0]);
    [place, size, between(rng, [-180.0; 3], [180.0; 3]) * [Vec3::ZERO, Vec3::Y, Vec3::ONE][rng.usize(..3)]]
}

fn random_block(rng: &mut Rng) -> Part {
    let [place, size, turn] = random_placing(rng);
    // True cylinders and balls have colliders of their own.
    let size = if rng.u8(..5) == 0 { Vec3::splat(size.y) } else { size };
    block(place, size).shaped(SHAPES[rng.usize(..SHAPES.len())]).turned(turn)
}

fn random_part(rng: &mut Rng) -> Part {
    let [place, size, turn] = random_placing(rng);
    let part = match rng.u8(..12) {
        0 | 1 => return sized("crate", place + Vec3::Y * 2.0, between(rng, [0.3; 3], [1.8; 3])).turned(turn),
        2 | 3 => sized("water", place, size).flowing(between(rng, [-12.0; 3], [12.0; 3])),
        4 => sized("dots", place, size),
        5 => marker(["pickup", "checkpoint"][rng.usize(..2)], place),
        _ => random_block(rng),
    };
    let way = |rng: &mut Rng| between(rng, [-5.0; 3], [5.0; 3]);
    let part = match rng.u8(..12) {
        0 => part.sliding(way(rng), &format!("seconds = {}", 0.7 + 3.0 * rng.f32())),
        1 => part.with(&format!("motion = {{ spin = {} }}", rng.i32(-180..180))),
        2 => part.hinged(way(rng), place + way(rng) / 2.0, &format!("spin = {}", rng.i32(-90..90))),
        3 => part.hinged(way(rng), place + way(rng) / 2.0, &format!("turn = {}, pause = 0.5", rng.i32(-180..180))),
        4 => {
            let keys = format!("speed = {}, loop = {}, face = {}", rng.u8(1..7), rng.bool(), rng.bool());
            part.sailing(&[way(rng), way(rng), way(rng)], &keys)
        }
        _ => part,
    };
    let tags = ["hazard", "brittle", "brittle", "brittle"].get(rng.usize(..25));
    let part = tags.map_or(part.clone(), |tag| part.with(&format!("tags = ['{tag}']")));
    let whens = ["'s0'", "'!s1'", "'s2'", "['zone', '!s0']", "'meter'"];
    whens.get(rng.usize(..20)).map_or(part.clone(), |when| part.with(&format!("when = {when}")))
}

fn random_trial(rng: &mut Rng) -> Trial {
    let mut parts = vec![block([0.0, -0.5, 0.0], [22.0, 1.0, 22.0])];
    for (index, kind) in ["plate", "toggle", "valve"].into_iter().enumerate() {
        let switch = marker("switch", between(rng, [-5.0, 0.0, -5.0], [5.0, 0.0, 5.0]));
        parts.push(switch.with(&format!("name = 's{index}'\nkind = '{kind}'\nseconds = 2")));
    }
    let [place, size, _] = random_placing(rng);
    parts.push(sized("switch", place, size * 2.0).with("name = 'zone'\nkind = 'zone'\ndelay = 0.4\nshow = 's0'"));
    parts.push(marker("switch", place).with("name = 'meter'\nkind = 'sparks'\ncount = 1"));
    parts.extend((0..rng.u8(5..35)).map(|_| random_part(rng)));
    // So that the pack is often full.
    parts.push(stream([0.0, 2.0, 0.0], [3.0, 4.0, 3.0], [0.0; 3]));
    SITES[rng.usize(..SITES.len())].with_jet().start([0.0, 1.0, 0.0], &parts)
}

fn random_input(rng: &mut Rng, last: Input) -> Input {
    let fresh = steer(360.0 * rng.f32(), [0.0, rng.f32(), 1.0, 1.0][rng.usize(..4)]);
    Input {
        direction: if rng.u8(..25) == 0 { fresh.direction } else { last.direction },
        jump: last.jump != (rng.u8(..20) == 0),
        jet: rng.u8(..20) == 0,
        respawn: rng.u16(..1000) == 0,
    }
}

/// What the robot is more than 5 cm inside, or has just gone through, by rapier's own queries.
fn trespass(sim: &Sim) -> Option<String> {
    const ALLOWED: f32 = 0.055;
    let path = sim.component::<Transform>(sim.player)?;
    let [from, to] = [path.previous, path.current].map(|feet| feet.translation + Vec3::Y * HEIGHT / 2.0);
    let label = |collider| {
        sim.component(entity_of(collider))
            .map(|LevelIndex(index)| &sim.level.objects[index])
            .map(|object| format!("{:?}, moving: {}", object.kind, object.can_move()))
    };
    let query = solids(&sim.physics);
    let only = |flags| query.with_filter(QueryFilter { flags: query.filter.flags | flags, ..query.filter });
    // A crate may press on the robot, but never reaches its middle.
    let core = Capsule::new_y(HEIGHT / 2.0 - RADIUS, 0.02);
    if let Some((_, collider)) = query.intersect_shape(Pose::from_translation(to), &core).next() {
        return Some(format!("deep inside {:?}", label(collider)));
    }
    let query = only(QueryFilterFlags::EXCLUDE_DYNAMIC);
    let body = Capsule::new_y(HEIGHT / 2.0 - RADIUS, RADIUS - ALLOWED);
    if let Some((_, collider)) = query.intersect_shape(Pose::from_translation(to), &body).next() {
        return Some(format!("inside {:?}", label(collider)));
    }
    // Whatever has just appeared may have buried the robot, which is then lifted out.
    if sim.world.query::<&Enabled>().iter().any(|enabled| enabled.amount > enabled.previous_amount) {
        return None;
    }
    let query = only(QueryFilterFlags::ONLY_FIXED);
    let (handle, _) = query.cast_ray(&Ray::new(from, to - from), 1.0, true).filter(|_| from != to)?;
    Some(format!("through {:?} by {}", label(&sim.physics.colliders[handle]), to - from))
}

fn play(seed: u64) -> Result<(), String> {
    let mut rng = Rng::with_seed(seed);
    let mut trial = random_trial(&mut rng);
    let (mut input, mut streams, mut aloft) = (STILL, HashSet::new(), 0);
    for tick in 0..TICKS_PER_LEVEL {
        input = random_input(&mut rng, input);
        let robot = trial.tick(input);
        let sim = &trial.game.sim;
        let fail = |why: &str| Err(format!("seed {seed}, tick {tick}: {why}, at {}", robot.feet));
        aloft = if is_grounded(&robot) || is_player_in_water(sim) { 0 } else { aloft + 1 };
        for event in trial.game.events.drain(..) {
            match event.kind {
                EventKind::WATER_ENTER if !streams.insert(event.entity) => return fail("entered twice"),
                EventKind::WATER_EXIT if !streams.remove(&event.entity) => return fail("an exit with no enter"),
                EventKind::RESPAWN => aloft = 0,
                _ => {}
            }
        }
        if streams.is_empty() == is_player_in_water(sim) {
            return fail("an enter with no exit");
        }
        let are_finite = sim.world.query::<&Transform>().iter().all(|placed| placed.current.translation.is_finite());
        if !(are_finite && robot.velocity.is_finite() && robot.heading.is_finite()) {
            return fail("not a number");
        }
        if aloft > ticks(5.0) {
            return fail("stuck in the air");
        }
        if let Some(why) = trespass(sim) {
            return fail(&why);
        }
    }
    Ok(())
}

#[test]
fn the_robot_is_never_nan_inside_a_solid_stuck_aloft_or_left_wet() {
    let failures = seeds().filter_map(|seed| play(seed).err()).inspect(|why| eprintln!("{why}"));
    assert_eq!(failures.count(), 0);
}

#[test]
fn the_same_input_gives_the_same_state() {
    let history = |seed: u64| {
        let mut rng = Rng::with_seed(seed);
        let mut trial = random_trial(&mut rng);
        let inputs = std::iter::successors(Some(STILL), |&last| Some(random_input(&mut rng, last)));
        let path: Vec<Character> = inputs.take(600).map(|input| trial.tick(input)).collect();
        let places: Vec<Vec3> = (0..trial.game.sim.level_entities().len()).map(|part| trial.place_of(part)).collect();
        (path, places, trial.game.events)
    };
    for seed in 0..6 {
        assert!(history(seed) == history(seed), "seed {seed}");
    }
}

#[test]
fn among_things_that_stand_still_a_robot_let_go_comes_to_rest_on_its_feet() {
    let is_restless = |&seed: &u64| {
        let mut rng = Rng::with_seed(seed);
        let mut parts: Vec<Part> = (0..40).map(|_| random_block(&mut rng)).collect();
        parts.push(floor());
        let mut trial = SITES[rng.usize(..SITES.len())].start([0.0, 6.0, 0.0], &parts);
        (0..100).fold(FORWARD, |input, _| {
            trial.tick(input);
            random_input(&mut rng, input)
        });
        trial.hold(4.0, STILL);
        let rest = trial.feet();
        let path = trial.hold(0.5, STILL);
        !path.iter().all(|robot| is_grounded(robot) && robot.feet.distance(rest) < 0.005)
    };
    assert_eq!(seeds().filter(is_restless).collect::<Vec<_>>(), [0_u64; 0]);
}
