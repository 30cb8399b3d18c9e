//! However badly a built-in level is played from any of its lamps, it can still be finished after R.
//!
//! `check`'s search shows a way from there to a lamp beyond all that the bad play has changed, or else to the goal.
//! From that lamp, the level's route shows the rest.
//!
//! `INKFALL_SEEDS=0..20 cargo test stuck` plays more games.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};
use hecs::Entity;
use inkfall::check;
use inkfall::game::Game;
use inkfall::level::kinds::SwitchKind;
use inkfall::level::{self, Kind, Level, Source};
use inkfall::script::Playback;
use inkfall::sim::components::{LevelIndex, Transform};
use inkfall::sim::objects::checkpoint::{self, Checkpoint};
use inkfall::sim::objects::crates::{self, Crate};
use inkfall::sim::objects::switch::Switch;
use inkfall::sim::save::Snapshot;
use inkfall::sim::{EventKind, Input, Sim, physics, player};
use rapier3d::prelude::{Pose, RigidBodyVelocity};

/// How many things a bad player does from each lamp, each for up to two seconds.
const WHIMS: usize = 16;

/// What a level's route shows of its order. Things go by their index in the level.
#[derive(Default)]
struct Route {
    /// For each lamp: how near the route comes to it, and the tick and state of play there.
    lamps: HashMap<usize, (f32, u64, Snapshot)>,
    /// The last tick at which the route uses each switch.
    switches: HashMap<usize, u64>,
}

fn all<T: hecs::Component>(sim: &Sim) -> Vec<Entity> {
    sim.level_entities().into_iter().filter(|&entity| sim.has::<T>(entity)).collect()
}

fn index(sim: &Sim, entity: Entity) -> usize {
    sim.component::<LevelIndex>(entity).unwrap().0
}

fn follow_route(name: &str, level: &Arc<Level>) -> Route {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/routes/{name}.toml"));
    let mut script = Playback::parse(Source::read(&path).unwrap()).unwrap();
    let (mut game, mut route) = (Game::new(level.clone()), Route::default());
    let lamps = all::<Checkpoint>(&game.sim);
    while script.has_more(&game.sim, &mut game.view.aim) && !game.sim.finished {
        let (events, sim) = (game.advance(0.1, &mut script), &game.sim);
        let used = events.iter().filter(|event| event.kind == EventKind::SWITCH_ON).filter_map(|event| event.entity);
        route.switches.extend(used.map(|switch| (index(sim, switch), sim.tick)));
        for &lamp in lamps.iter().filter(|_| !sim.finished) {
            let distance = sim.position(lamp).distance(sim.player().character.feet);
            if route.lamps.get(&index(sim, lamp)).is_none_or(|(nearest, ..)| distance < *nearest) {
                route.lamps.insert(index(sim, lamp), (distance, sim.tick, sim.capture()));
            }
        }
    }
    route
}

fn play_badly(sim: &mut Sim, random: &mut Rng) {
    for _ in 0..WHIMS {
        let mut way = Vec2::from_angle(random.f32() * std::f32::consts::TAU);
        let crates = all::<Crate>(sim).into_iter();
        let near = crates.filter(|&it| sim.position(it).distance(sim.player().character.feet) < 20.0).last();
        let mut jumps = random.bool();
        match (random.u8(0..8), near) {
            (0, _) => {
                let save = toml::to_string(&sim.capture()).unwrap();
                *sim = Sim::resume(sim.level.clone(), &toml::from_str(&save).unwrap());
            }
            (1..=3, Some(pushed)) => {
                player::teleport(sim, sim.position(pushed) - Vec3::new(way.x, 0.0, way.y) * 1.8, 0.0);
                (way, jumps) = ((sim.position(pushed) - sim.player().character.feet).xz().normalize_or_zero(), false);
            }
            // Further than any push that anyone has thought of.
            (4, Some(thrown)) => {
                let place = sim.position(thrown) + Vec3::new(way.x, 0.3, way.y) * 10.0 * random.f32();
                physics::teleport(sim, thrown, Pose::from_translation(place), RigidBodyVelocity::zero());
            }
            _ => {}
        }
        for tick in 0..random.u32(20..120) {
            sim.step(Input { direction: way, jump: jumps && tick % 45 < 30, ..Input::default() });
        }
    }
}

impl Route {
    /// The first lamp after `tick`, and its own tick, from which the route can go on whatever `sim` has been through.
    fn rejoin(&self, sim: &Sim, tick: u64) -> Option<(u64, usize)> {
        let on = all::<Switch>(sim).into_iter().filter(|&switch| sim.component::<Switch>(switch).unwrap().is_on);
        let last_use = |switch: Entity| self.switches.get(&index(sim, switch)).copied().unwrap_or(u64::MAX);
        let after = on.map(last_use).fold(tick, u64::max);
        let mut later: Vec<(u64, usize)> = self.lamps.iter().map(|(&lamp, &(_, tick, _))| (tick, lamp)).collect();
        later.sort_unstable();
        later.into_iter().filter(|&(tick, _)| tick > after).find(|(_, lamp)| {
            // Not one that the route passes with a crate in tow.
            let snapshot = &self.lamps[lamp].2;
            let mut there = Sim::resume(sim.level.clone(), snapshot);
            crates::put_back(&mut there);
            snapshot.missing_from(&there.capture()).is_none()
        })
    }
}

/// A level that starts where this state of play is. Its only targets are the switches that the route uses from here
/// to where it is rejoined, and a goal there.
fn what_is_left(sim: &Sim, route: &Route) -> Level {
    let &(_, passed, ref snapshot) = &route.lamps[&index(sim, sim.player().checkpoint.unwrap())];
    let on_route = Sim::resume(sim.level.clone(), snapshot);
    let rejoin = route.rejoin(sim, passed);
    let stretch = passed..=rejoin.map_or(u64::MAX, |(tick, _)| tick);
    let (mut level, feet) = (Level::clone(&sim.level), sim.player().character.feet);
    level.settings.player.position = feet;
    let mut unwanted: Vec<bool> = level.objects.iter().map(|object| matches!(object.kind, Kind::Pickup(_))).collect();
    for entity in all::<Crate>(sim) {
        let (object, pose) =
            (&mut level.objects[index(sim, entity)], sim.component::<Transform>(entity).unwrap().current);
        (object.position, object.rotation) = (pose.translation, pose.rotation);
    }
    for entity in all::<Switch>(sim) {
        let (switch, index) = (sim.component::<Switch>(entity).unwrap(), index(sim, entity));
        if switch.is_on && switch.kind != SwitchKind::Plate && switch.duration.is_none() {
            // The search starts with every switch off, so this puts it where it is reached at once.
            level.objects[index].position = feet;
        } else {
            // A plate that the route has weighed down by now may have to be weighed down again.
            let was_held = switch.duration.is_none() && on_route.component::<Switch>(entity).unwrap().is_on;
            let is_used = route.switches.get(&index).is_some_and(|used| stretch.contains(used));
            unwanted[index] = !(switch.is_on || was_held || is_used);
        }
    }
    if let Some((_, lamp)) = rejoin {
        let goal = level.objects.iter().position(|object| matches!(object.kind, Kind::Goal(_))).unwrap();
        (level.objects[lamp].kind, unwanted[goal]) = (level.objects[goal].kind.clone(), true);
    }
    let mut unwanted = unwanted.into_iter();
    level.objects.retain(|_| !unwanted.next().unwrap());
    level
}

fn cannot_get_stuck(name: &str) {
    let level = Arc::new(Level::parse(level::find(name.as_ref()).unwrap()).unwrap());
    let route = follow_route(name, &level);
    let seeds = std::env::var("INKFALL_SEEDS").unwrap_or("0..1".into());
    let (first, end) = seeds.split_once("..").unwrap();
    assert!(route.lamps.len() > 1);
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        for (&lamp, (_, _, snapshot)) in &route.lamps {
            let case = format!("seed {seed} from {:?} in {name}", level.objects[lamp].name);
            let mut sim = Sim::resume(level.clone(), snapshot);
            let entity = sim.level_entities()[lamp];
            checkpoint::make_current(&mut sim, entity);
            player::respawn(&mut sim);
            play_badly(&mut sim, &mut Rng::with_seed(seed << 32 | lamp as u64));

            sim.step(Input { respawn: true, ..Input::default() });
            let holders = all::<Switch>(&sim).into_iter().filter_map(|switch| sim.component::<Switch>(switch));
            let held = holders.filter(|switch| switch.is_on && switch.kind == SwitchKind::Plate).count();
            let strays = toml::Table::try_from(sim.capture())
                .unwrap()
                .get("crates")
                .map_or(0, |it| it.as_table().unwrap().len());
            assert!(strays <= held, "{case}: a crate is neither home nor on a plate");
            let events: Vec<_> = (0..240).flat_map(|_| sim.step(Input::default())).collect();
            assert!(events.iter().all(|event| event.kind != EventKind::RESPAWN), "{case}: the lamp is not safe");
            let problems = check::reach(what_is_left(&sim, &route).into(), &mut |_| {});
            assert!(problems.is_empty(), "{case}:\n{}", level.source.report(problems));
        }
    }
}

macro_rules! test_each {
    ($($name:ident),*) => {
        $(#[test] fn $name() { cannot_get_stuck(stringify!($name)) })*

        #[test]
        fn no_level_is_left_out() {
            let names: Vec<&str> = level::BUILT_IN.iter().map(|(name, _)| *name).collect();
            assert_eq!(names, [$(stringify!($name)),*]);
        }
    };
}

test_each!(cloisters, aqueducts, planes, lenses, tower, gallery);
