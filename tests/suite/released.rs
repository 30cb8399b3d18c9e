//! The first release's levels, routes and saves still work. `tests/released/README.md` says what they are.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;
use inkfall::game::Game;
use inkfall::level::{BUILT_IN, Level, Source};
use inkfall::script::Playback;
use inkfall::shell::menu::Widget;
use inkfall::shell::{MenuInput, Screen, Shell, format_time};
use inkfall::sim::components::Transform;
use inkfall::sim::objects::crates::Crate;
use inkfall::sim::objects::pickup::Pickup;
use inkfall::sim::objects::switch::Switch;
use inkfall::sim::{DT, Sim};
use inkfall::store::Store;
use serde::Deserialize;
use tempfile::TempDir;

/// Metres. The places in a resumed level are written to the centimetre.
const TOLERANCE: f32 = 0.02;

#[derive(Deserialize)]
struct Expected {
    routes: BTreeMap<String, RouteEnd>,
    saves: BTreeMap<String, Resumed>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct RouteEnd {
    sparks: u32,
    goal_tick: u64,
    last_tick: u64,
    last_position: Vec3,
}

#[derive(Deserialize)]
struct Resumed {
    level: String,
    tick: u64,
    sparks: u32,
    lamp: Vec3,
    sparks_left: Vec<Vec3>,
    switches_on: Vec<Vec3>,
    crates: Vec<Vec3>,
}

fn released(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(path)
}

fn expected() -> Expected {
    let expected: Expected = toml::from_str(&fs::read_to_string(released("expected.toml")).unwrap()).unwrap();
    assert_eq!((expected.routes.len(), expected.saves.len()), (6, 6));
    expected
}

#[test]
fn the_released_routes_end_exactly_as_they_did() {
    for (name, end) in expected().routes {
        let read = |folder: &str| Source::read(&released(&format!("{folder}/{name}.toml"))).unwrap();
        let mut game = Game::new(Level::parse(read("levels")).unwrap().into());
        let mut route = Playback::parse(read("routes")).unwrap();
        let mut goal_tick = None;
        while route.has_more(&game.sim, &mut game.view.aim) {
            game.advance(1.0 / 60.0, &mut route);
            goal_tick = goal_tick.or(game.sim.finished.then_some(game.sim.tick));
        }
        assert_eq!(route.failure(), None, "{name}");
        let sim = &game.sim;
        let found = RouteEnd {
            sparks: sim.pickups,
            goal_tick: goal_tick.unwrap_or_else(|| panic!("{name} was not finished")),
            last_tick: sim.tick,
            last_position: sim.player().character.feet,
        };
        assert_eq!((found, sparks_left(sim)), (end, Vec::new()), "{name}");
    }
}

#[test]
fn each_released_save_resumes_with_its_sparks_lamp_switches_and_crates() {
    for (save, resumed) in expected().saves {
        let folder = folder_with(&save);
        // The second time, it is today's save that is read.
        for _ in 0..2 {
            let mut shell = at_level_list(&folder);
            shell.navigate(MenuInput::Click(row_of(&resumed.level)));
            // Losing the focus skips the fade, and holds the level at its first tick.
            shell.lose_focus();
            let sim = &shell.game.sim;
            assert_eq!((sim.tick, sim.pickups), (resumed.tick, resumed.sparks), "{save}");
            assert_same_places(&[sim.player().character.feet], &[resumed.lamp], &format!("the lamp in {save}"));
            assert_same_places(&sparks_left(sim), &resumed.sparks_left, &format!("the sparks in {save}"));
            assert_same_places(&switches_on(sim), &resumed.switches_on, &format!("the switches in {save}"));
            assert_same_places(&crates(sim), &resumed.crates, &format!("the crates in {save}"));
            shell.shut_down();
        }
    }
}

#[test]
fn each_released_save_shows_the_best_times_and_sparks_of_its_finished_levels() {
    const ORDER: [&str; 6] = ["cloisters", "aqueducts", "planes", "lenses", "tower", "gallery"];
    let routes = expected().routes;
    for (save, finished) in ORDER.into_iter().zip(0..5).chain([("finished", 6), ("second-go", 6)]) {
        let folder = folder_with(save);
        let menu = at_level_list(&folder).menu().unwrap();
        for (index, level) in ORDER.into_iter().enumerate() {
            let Widget::Score { sparks, note, .. } = &menu.items[row_of(level)].widget else { panic!("no score") };
            let best = format_time(routes[level].goal_tick as f32 * DT);
            if index < finished {
                assert_eq!((*sparks, note), (routes[level].sparks, &best), "{level} in {save}");
            } else {
                assert_eq!(note, if level == save { "begun" } else { "new" }, "{level} in {save}");
            }
        }
    }
}

fn folder_with(save: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::copy(released(&format!("saves/{save}.toml")), folder.path().join("save.toml")).unwrap();
    folder
}

fn at_level_list(folder: &TempDir) -> Shell {
    let mut shell = Shell::at_title(Store::open(folder.path(), folder.path()));
    let levels = shell.menu().unwrap().items.iter().position(|item| item.label == "Levels").unwrap();
    shell.navigate(MenuInput::Click(levels));
    assert_eq!(shell.screen(), Screen::Levels);
    shell
}

fn row_of(level: &str) -> usize {
    BUILT_IN.iter().position(|(name, _)| *name == level).unwrap()
}

/// Where each entity is whose `T` passes the test.
fn places<T: hecs::Component>(sim: &Sim, test: impl Fn(&T) -> bool) -> Vec<Vec3> {
    let mut query = sim.world.query::<(&T, &Transform)>();
    query.iter().filter(|(component, _)| test(component)).map(|(_, placed)| placed.current.translation).collect()
}

fn sparks_left(sim: &Sim) -> Vec<Vec3> {
    places(sim, |pickup: &Pickup| !pickup.is_gathered)
}

fn switches_on(sim: &Sim) -> Vec<Vec3> {
    places(sim, |switch: &Switch| switch.is_on)
}

fn crates(sim: &Sim) -> Vec<Vec3> {
    places(sim, |_: &Crate| true)
}

fn assert_same_places(found: &[Vec3], expected: &[Vec3], what: &str) {
    let is_found = |place: &Vec3| found.iter().any(|other| other.distance(*place) < TOLERANCE);
    assert!(found.len() == expected.len() && expected.iter().all(is_found), "{what}: {found:?}, not {expected:?}");
}
