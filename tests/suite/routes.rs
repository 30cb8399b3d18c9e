//! Every built-in level can be finished, with every spark, by its script in `tests/routes`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use inkfall::level::{BUILT_IN, Kind, Level, Source};
use inkfall::sim::EventKind;

use crate::scripts::Played;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn route(name: &str) -> Source {
    Source::read(&in_project(&format!("tests/routes/{name}.toml"))).unwrap_or_else(|report| panic!("{report}"))
}

pub fn levels() -> impl Iterator<Item = (&'static str, Arc<Level>)> {
    BUILT_IN.iter().map(|&(name, text)| {
        let level = Level::parse(Source::new(format!("levels/{name}.toml"), text));
        (name, Arc::new(level.unwrap_or_else(|report| panic!("{report}"))))
    })
}

#[test]
fn every_level_file_is_built_in_under_its_own_name() {
    let paths = fs::read_dir(in_project("levels")).unwrap().map(|entry| entry.unwrap().path());
    let files: BTreeSet<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "toml")).collect();
    let file_of = |name: &str| in_project(&format!("levels/{name}.toml"));
    assert_eq!(files, BUILT_IN.iter().map(|(name, _)| file_of(name)).collect());
    for (name, text) in BUILT_IN {
        assert!(fs::read_to_string(file_of(name)).unwrap() == *text, "{name} is built from another file");
    }
}

#[test]
fn each_route_reaches_the_goal_with_every_pickup_and_no_respawn() {
    for (name, level) in levels() {
        let played = Played::new(level.clone(), route(name), || 1.0 / 60.0);
        if let Some(report) = &played.failure {
            panic!("{report}");
        }
        let pickups = level.objects.iter().filter(|object| matches!(object.kind, Kind::Pickup(_))).count();
        let counts = [EventKind::GOAL, EventKind::PICKUP, EventKind::RESPAWN].map(|kind| played.count(kind));
        assert_eq!(counts, [1, pickups, 0], "goals, pickups and respawns in {name}");
    }
}

#[test]
#[cfg(feature = "tools")]
fn check_finds_nothing_misplaced_or_out_of_reach() {
    use inkfall::check;
    use inkfall::sim::Sim;

    for (_, level) in levels() {
        let problems = [check::warnings(&Sim::new(level.clone())), check::reach(level.clone(), &mut |_| {})].concat();
        assert!(problems.is_empty(), "{}", level.source.report(problems));
    }
}
