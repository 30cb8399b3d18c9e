//! The player's files are never lost, and old ones always open.

use std::fs;

use glam::vec3;
use tempfile::TempDir;

use super::*;
use crate::sim::Sim;
use crate::sim::fixture::{FLOOR, FORWARD, Fixture, STILL, level};
use crate::sim::objects::pickup::{self, Pickup};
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
        checkpoints = { "checkpoint at [0.00, 0.00, -4.00]" = { is_current = true } }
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

#[test]
fn what_a_killed_writer_left_is_removed_and_a_live_writers_file_is_not() {
    let folder = folder_with(&[(".dead.inkfall-tmp", b""), (".live.inkfall-tmp", b""), (".theirs.tmp", b"")]);
    let live = fs::File::open(folder.path().join(".live.inkfall-tmp")).unwrap();
    live.lock().unwrap();
    open(&folder);
    assert_eq!((fs::read_dir(&folder).unwrap().count(), folder.path().join(".dead.inkfall-tmp").exists()), (2, false));
}

#[test]
fn a_recording_keeps_each_file_that_it_replaces() {
    let folder = folder_with(&[("route.toml", b"# mine")]);
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    for (name, texts) in
        [("route.toml", &["a", "b"][..]), ("route.toml", &[]), ("route.toml", &["c"]), ("new.toml", &["d"])]
    {
        let writer = BackgroundWriter::replacing(&folder.path().join(name), "blank".into()).unwrap();
        texts.iter().for_each(|&text| writer.write(text.into()));
    }
    let names = ["route.kept-1.toml", "route.kept-2.toml", "route.toml", "new.toml"];
    assert_eq!(
        (names.map(read), fs::read_dir(&folder).unwrap().count()),
        (["# mine", "b", "c", "d"].map(String::from), 4)
    );
}

/// Ahead of the robot: two sparks, a lamp, a valve and a crate. Behind it: a spark.
const COURSE: &str = "[[pickup]]\nposition = [0, 1, -2]\n[[pickup]]\nname = 'a'\nposition = [0, 1, -3]\n\
    [[checkpoint]]\nposition = [0, 0, -4]\n[[switch]]\nname = 'tap'\nkind = 'valve'\nposition = [0, 0, -5]\n\
    [[crate]]\nname = 'box'\nposition = [0, 0.5, -7]\n[[crate]]\nname = 'idle'\nposition = [7, 0.5, 0]\n\
    [[pickup]]\nname = 'b'\nposition = [0, 1, 3]\n";

/// Plays on in a record's run, forward for positive seconds and backward for negative.
fn play(record: &mut LevelRecord, seconds: f32) -> Sim {
    let (sim, lost) = record.resume(level([0.0; 3], &format!("{FLOOR}{COURSE}")));
    assert_eq!(lost, None);
    let mut game = Fixture { sim, events: Vec::new() };
    game.simulate(seconds.abs(), crate::sim::Input { direction: FORWARD.direction * seconds.signum(), ..STILL });
    record.update(&game.sim);
    game.sim
}

#[test]
fn sparks_are_remembered_from_run_to_run_as_ghosts_that_can_be_gathered_again() {
    let mut record = LevelRecord::default();
    play(&mut record, -1.0);
    record.underway = None;
    let sim = play(&mut record, 1.0);
    let behind: Pickup = sim.component(sim.find("b").unwrap()).unwrap();
    assert_eq!((behind.is_ghost, behind.is_gathered, sim.pickups, record.sparks), (true, false, 2, 3));
    let sim = play(&mut record, -2.0);
    assert_eq!((sim.pickups, pickup::count_found(&sim), record.sparks), (3, 3, 3));
}

#[test]
fn in_a_changed_level_named_things_are_kept_and_what_cannot_be_is_announced() {
    let mut played = LevelRecord::default();
    play(&mut played, 3.0);
    let resume = |objects: &str| {
        let mut record = played.clone();
        let (sim, lost) = record.resume(level([0.0; 3], &format!("{FLOOR}{objects}")));
        (sim, lost.map(|lost| lost.rsplit(": ").next().unwrap().to_owned()), record.sparks)
    };
    let (sim, lost, sparks) = resume(&COURSE.replace("[0, 1, -3]", "[9, 1, 9]").replace("[7, 0.5", "[-7, 0.5"));
    assert_eq!((sim.pickups, sparks, lost, sim.position(sim.find("idle").unwrap()).x), (2, 2, None, -7.0));

    let (sim, lost, sparks) = resume(&COURSE.replace("position = [0,", "position = [1,"));
    assert_eq!((sim.pickups, sparks, lost.unwrap().as_str()), (1, 1, "1 lamp, 1 spark, 1 crate"));

    let (sim, lost, _) = resume(&format!("{COURSE}[[block]]\nposition = [0, 1, -14]\nsize = [9, 2, 10]"));
    assert_eq!((sim.position(sim.find("box").unwrap()).z, lost.unwrap().as_str()), (-7.0, "1 crate"));
}

#[test]
fn two_running_copies_keep_each_others_progress_whichever_quits_last() {
    for last in [0, 1] {
        let folder = folder_with(&[]);
        let mut copies = vec![open(&folder), open(&folder)];
        for (copy, (own, seconds, best)) in copies.iter_mut().zip([("one", 1.0, 50.0), ("two", -1.0, 40.0)]) {
            let save = &mut copy.save.value;
            play(save.levels.entry(own.into()).or_default(), 1.0);
            let shared = save.levels.entry("shared".into()).or_default();
            play(shared, seconds);
            shared.best_seconds = Some(best);
            copy.save.write();
        }
        copies[0].save.value.current = Some("one".into());
        (copies[0].settings.value.fov, copies[1].settings.value.vsync) = (90.0, false);
        for copy in [copies.remove(1 - last), copies.remove(0)] {
            copy.settings.write();
            copy.save.write();
        }

        let Store { settings, mut save, .. } = open(&folder);
        assert_eq!(
            (settings.value.fov, settings.value.vsync, save.value.current.as_deref()),
            (90.0, false, Some("one"))
        );
        assert_eq!(save.value.levels.values().map(|record| record.sparks).collect::<Vec<_>>(), [2, 3, 2]);
        let shared = save.value.levels.get_mut("shared").unwrap();
        let sim = play(shared, 0.0);
        assert_eq!((shared.best_seconds, sim.pickups, sim.player().checkpoint.is_some()), (Some(40.0), 3, true));
    }
}

#[test]
fn a_copy_takes_in_anothers_progress_and_can_then_start_the_level_again() {
    let folder = folder_with(&[]);
    let (mut idle, mut busy) = (open(&folder), open(&folder));
    play(busy.save.value.levels.entry("yard".into()).or_default(), 1.0);
    busy.save.write();
    drop(busy);
    idle.save.refresh();
    let record = idle.save.value.levels.get_mut("yard").unwrap();
    record.underway.take().unwrap();
    idle.save.write();
    drop(idle);
    let record = &open(&folder).save.value.levels["yard"];
    assert_eq!((record.sparks, &record.underway), (2, &None));
}

#[test]
fn a_version_1_count_of_every_spark_makes_a_ghost_of_each_and_a_lower_one_is_kept() {
    let folder = folder_with(&[(SAVE_FILE, b"version = 1\nlevels.gallery.sparks = 6\nlevels.tower.sparks = 9")]);
    let levels = open(&folder).save.value.levels;
    assert_eq!(["gallery", "tower"].map(|key| (levels[key].sparks, levels[key].found.len())), [(6, 6), (9, 0)]);
}
