//! What a save remembers of the built-in levels survives their being rearranged.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use inkfall::level::{BUILT_IN, Level, Object, Source};
use inkfall::store::Store;
use tempfile::TempDir;

const KEPT_KINDS: [&str; 4] = ["pickup", "checkpoint", "switch", "crate"];

fn kept(level: &Level) -> impl Iterator<Item = &Object> {
    level.objects.iter().filter(|object| KEPT_KINDS.contains(&object.kind.table()))
}

#[test]
fn every_spark_lamp_switch_and_crate_has_a_name_that_no_order_of_copies_decides() {
    for &(name, text) in BUILT_IN {
        let level = Level::parse(Source::new(name, text)).unwrap();
        for object in kept(&level) {
            let is_named = object.name.as_ref().is_some_and(|name| !name.contains('#'));
            assert!(is_named, "the {} at {} in {name} needs a name of its own", object.kind.table(), object.position);
        }
    }
}

/// What version 2 calls the one thing in a version 1 save.
fn migrated_id(level: &str, kind: &str, id: &str) -> String {
    let (run, table) = match kind {
        "pickup" => (format!("gathered = ['{id}']"), "pickups"),
        "checkpoint" => (format!("checkpoint = '{id}'"), "checkpoints"),
        "switch" => (format!("switched_on = ['{id}']"), "switches"),
        _ => (format!("crates.'{id}' = [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]]"), "crates"),
    };
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("save.toml"), format!("version = 1\n[levels.{level}.underway]\n{run}")).unwrap();
    let store = Store::open(folder.path(), folder.path());
    let run = toml::Table::try_from(&store.save.value.levels[level].underway).unwrap();
    run[table].as_table().unwrap().keys().next().unwrap().clone()
}

#[test]
fn every_id_that_the_released_levels_can_write_migrates_to_its_own_thing_of_today() {
    let mut count = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/levels")).unwrap() {
        let path = entry.unwrap().path();
        let &(name, text) = BUILT_IN.iter().find(|(name, _)| path.file_stem().unwrap() == *name).unwrap();
        let today = Level::parse(Source::new(name, text)).unwrap();
        let mut unclaimed: BTreeSet<String> = kept(&today)
            .filter_map(|object| Some(format!("{} {}", object.kind.table(), object.name.as_ref()?)))
            .collect();
        for object in kept(&Level::parse(Source::read(&path).unwrap()).unwrap()) {
            let kind = object.kind.table();
            let id = match &object.name {
                Some(name) => format!("{kind} {name}"),
                None => format!("{kind} at {:.2?}", object.position.to_array()),
            };
            let migrated = migrated_id(name, kind, &id);
            assert!(unclaimed.remove(&migrated), "`{id}` became `{migrated}`, which {name} lacks or has given away");
            count += 1;
        }
    }
    // Sparks, lamps, switches and crates.
    assert_eq!(count, 73 + 51 + 25 + 6);
}
