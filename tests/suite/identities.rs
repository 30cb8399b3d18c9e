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

#[test]
#[cfg(feature = "tools")]
fn run_resumes_a_released_save_in_todays_level_or_the_released_one_and_only_reads_it() {
    let folder = TempDir::new().unwrap();
    let (released, save) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released"), folder.path().join("save.toml"));
    let run = |level: &Path, text: &str| {
        fs::write(&save, text).unwrap();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_inkfall"));
        let output = command.arg("run").arg(level).arg("--resume").arg(&save).output().unwrap();
        assert_eq!((fs::read_to_string(&save).unwrap().as_str(), fs::read_dir(&folder).unwrap().count()), (text, 1));
        let state: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        (output.status.code(), state, String::from_utf8(output.stderr).unwrap())
    };
    let text = fs::read_to_string(released.join("saves/tower.toml")).unwrap();
    for level in [Path::new("tower"), &released.join("levels/tower.toml")] {
        let (code, state, messages) = run(level, &text);
        assert_eq!(
            (code, &state["tick"], &state["pickups"], messages.as_str()),
            (Some(0), &(5394 + 60).into(), &13.into(), "")
        );
    }
    let (code, state, messages) = run("tower".as_ref(), &text.replace("[0.00, 14.40,", "[0.00, 99.00,"));
    assert!(code == Some(0) && state["pickups"] == 12 && messages.contains("Could not keep: 1 spark"), "{messages}");
    for (level, text, words) in [("gallery", text.as_str(), "no progress in gallery"), ("tower", "?", "is damaged")] {
        let (code, _, messages) = run(level.as_ref(), text);
        assert!(code == Some(1) && messages.contains(words), "{messages}");
    }
}
