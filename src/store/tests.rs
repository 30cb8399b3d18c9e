//! The player's files are never lost, and old ones always open.

use std::fs;

use glam::vec3;
use tempfile::TempDir;

use super::*;
use crate::sim::Sim;
use crate::sim::fixture::{FLOOR, STILL, level};
use crate::sim::objects::switch::Switch;

const SETTINGS: &str = include_str!("../../tests/saves/settings.toml");
const SAVE: &str = include_str!("../../tests/saves/save.toml");

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn open(folder: &TempDir) -> Store {
    Store::open(folder.path(), folder.path())
}

/// Whether all that `old` says is in `new`, which may say more.
fn is_within(old: &toml::Value, new: &toml::Value) -> bool {
    match (old.as_table(), old.as_float().zip(new.as_float())) {
        (Some(table), _) => table.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_within(old, new))),
        (_, Some((old, new))) => old as f32 == new as f32,
        _ => old == new,
    }
}

#[test]
fn the_first_releases_files_open_whole() {
    let folder = folder_with(&[(SETTINGS_FILE, SETTINGS.as_bytes()), (SAVE_FILE, SAVE.as_bytes())]);
    let mut store = open(&folder);
    assert_eq!([store.settings.take_warning(), store.save.take_warning()], [None, None]);
    store.settings.write();
    store.save.write();
    drop(store);
    let [settings, save] = [SETTINGS_FILE, SAVE_FILE].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    let migrated = r#"
        version = 2
        current = "planes"
        levels.cloisters = { sparks = 9, best_seconds = 183.25 }
        [levels.planes]
        sparks = 2
        [levels.planes.underway]
        tick = 4321
        checkpoints = { "checkpoint at [0.00, 0.00, -4.00]" = true }
        pickups = { "pickup at [0.00, 1.00, -2.00]" = true, "pickup prize" = true }
        switches = { "switch tap" = 0 }
        crates."crate box".pose = [[5.0, 0.5, 3.0], [0.0, 0.0, 0.0, 1.0]]
    "#;
    for (expected, new) in [(SETTINGS, settings), (migrated, save)] {
        assert!(
            new != expected && is_within(&toml::from_str(expected).unwrap(), &toml::from_str(&new).unwrap()),
            "{new}"
        );
    }
}

#[test]
fn the_first_releases_snapshot_resumes_with_its_checkpoint_sparks_switches_and_crates() {
    let objects = "[[checkpoint]]\nposition = [0, 0, -4]\n[[pickup]]\nposition = [0, 1, -2]\n\
        [[pickup]]\nname = 'prize'\nposition = [9, 1, 9]\n[[pickup]]\nposition = [-9, 1, 9]\n\
        [[switch]]\nname = 'tap'\nkind = 'valve'\nposition = [20, 0, 0]\n\
        [[crate]]\nname = 'box'\nposition = [-5, 0.5, 0]\n";
    let store = open(&folder_with(&[(SAVE_FILE, SAVE.as_bytes())]));
    let snapshot = store.save.value.levels["planes"].underway.as_ref().unwrap();
    let mut sim = Sim::resume(level([0.0; 3], &format!("{FLOOR}{objects}")), snapshot);
    assert_eq!((sim.tick, sim.pickups, sim.position(sim.find("box").unwrap())), (4321, 2, vec3(5.0, 0.5, 3.0)));
    assert!(sim.component::<Switch>(sim.find("tap").unwrap()).unwrap().is_on);
    sim.step(STILL);
    assert!(sim.player().character.feet.distance(vec3(0.0, 0.0, -4.0)) < 0.1);

    let changed = Sim::resume(level([3.0, 0.0, 0.0], FLOOR), snapshot);
    assert_eq!((changed.pickups, changed.player().character.feet.x), (0, 3.0), "what has gone is passed over");
}

#[test]
fn a_damaged_empty_or_newer_file_is_kept_aside_and_reported_once() {
    let cases: [(&[u8], &str); 5] = [
        (b"", "damaged"),
        (b"\0\xff\xfe\0", "damaged"),
        (&SAVE.as_bytes()[..SAVE.len() - 9], "damaged"),
        (b"version = 1\nlevels = 3", "damaged"),
        (b"version = 3\nmedals = 3", "newer"),
    ];
    let folder = folder_with(&[]);
    for (number, (bytes, why)) in (1..).zip(cases) {
        fs::write(folder.path().join(SAVE_FILE), bytes).unwrap();
        let (mut store, kept) = (open(&folder), format!("save.kept-{number}.toml"));
        let warning = store.save.take_warning().unwrap();
        assert!(warning.contains(why) && warning.contains(&kept), "{warning}");
        assert_eq!((store.save.take_warning(), &store.save.value), (None, &SaveData::default()));
        store.save.write();
        drop(store);
        assert_eq!(fs::read(folder.path().join(kept)).unwrap(), bytes);
        assert_eq!(open(&folder).save.take_warning(), None);
    }
}

#[test]
fn a_file_from_notepad_opens() {
    let text = format!("\u{feff}{}", SETTINGS.replace('\n', "\r\n"));
    assert_eq!(open(&folder_with(&[(SETTINGS_FILE, text.as_bytes())])).settings.value.fov, 75.0);
}

#[test]
fn an_unwritable_folder_is_reported_and_the_value_lives_on() {
    // A file in the folder's place stops even root.
    let folder = folder_with(&[("blocked", b"")]);
    let mut progress = Stored::<SaveData>::open(folder.path().join("blocked").join(SAVE_FILE));
    progress.value.current = Some("tower".into());
    progress.write();
    let warning = (0..6000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        progress.take_warning()
    });
    assert!(warning.unwrap().starts_with("cannot write"));
    assert_eq!(progress.value.current.as_deref(), Some("tower"));
}

#[test]
fn a_reader_never_sees_half_a_file() {
    let folder = folder_with(&[(SAVE_FILE, &[0; 100_000])]);
    let path = folder.path().join(SAVE_FILE);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (1..=20).for_each(|byte| write_atomically(&path, &[byte; 100_000]).unwrap()));
        while !writer.is_finished() {
            let seen = fs::read(&path).unwrap();
            assert!(seen == [seen[0]; 100_000]);
        }
    });
    assert_eq!((fs::read(&path).unwrap()[0], fs::read_dir(&folder).unwrap().count()), (20, 1));
}
