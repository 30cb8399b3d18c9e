//! From the title to the ending, and what is kept on the way.

use std::collections::HashSet;

use tempfile::TempDir;
use winit::keyboard::KeyCode::*;

use super::{key, on_floor};
use crate::level::{BUILT_IN, Source};
use crate::script::Playback;
use crate::shell::campaign::{SUMMARIES, built_in};
use crate::shell::{Screen, Shell, format_time};
use crate::sim::Sim;
use crate::sim::fixture::level;
use crate::sim::objects::pickup::{found, gather};
use crate::store::Store;

#[test]
fn the_story_runs_from_the_title_through_every_level_to_the_ending() {
    let mut shell = Shell::at_title(Store::default());
    shell.choose(&["Play"]);
    let story = &BUILT_IN[..BUILT_IN.len() - 1];
    for (index, (name, _)) in story.iter().enumerate() {
        assert_eq!(shell.game.sim.level.settings.name, SUMMARIES[index].0);
        assert_eq!(shell.campaign.save.value.current.as_deref(), Some(*name));
        shell.skip_to_results();
        assert_eq!(shell.menu().unwrap().notes[1], format!("Sparks  0 of {}", SUMMARIES[index].1));
        // Staying a while does not lose the way on.
        if index % 2 == 0 {
            shell.choose(&["Keep exploring"]);
            shell.press(Escape);
        }
        shell.choose(&[if index + 1 < story.len() { "Next level" } else { "Onward" }]);
    }
    assert_eq!((shell.screen(), shell.is_paused()), (Screen::Ending, false));
    let shows_total = |shell: &Shell| shell.campaign.ending_notes().iter().any(|note| note.starts_with("Best times"));
    assert!(shows_total(&shell) && !shows_total(&Shell::at_title(Store::default())));
    shell.choose(&["Title screen"]);
    assert_eq!((shell.screen(), shell.labels()[0].as_str()), (Screen::Title, "Play"));
    assert!(story.iter().all(|(name, _)| shell.campaign.save.value.levels[*name].best_seconds.is_some()));
}

#[test]
fn only_a_faster_run_replaces_the_best_time() {
    let mut shell = Shell::at_title(Store::default());
    shell.choose(&["Play"]);
    for (seconds, line) in
        [(70, "Time  1:10.0"), (80, "Time  1:20.0   (best 1:10.0)"), (61, "Time  1:01.0   A new best!")]
    {
        shell.game.sim.tick = seconds * 60;
        shell.skip_to_results();
        assert_eq!(shell.menu().unwrap().notes[2], line);
        shell.choose(&["Play it again"]);
    }
    assert_eq!(format_time(599.99), "9:59.9");
}

#[test]
fn a_level_waits_for_a_player_who_left_during_the_fade_into_it() {
    let mut shell = Shell::at_title(Store::default());
    shell.pass(1.0);
    shell.press(Enter);
    shell.pass(0.1);
    shell.lose_focus();
    shell.pass(2.0);
    assert_eq!((shell.screen(), shell.game.sim.tick, shell.fade.opacity), (Screen::Unfocused, 0, 0.0));
}

#[test]
fn the_save_is_on_disk_once_the_shell_has_shut_down() {
    let folder = TempDir::new().unwrap();
    let open = || Store::open(folder.path(), folder.path());
    let mut shell = Shell::at_title(open());
    shell.choose(&["Play"]);
    shell.pass(1.0);
    shell.shut_down();
    assert_eq!(open().save.value.levels[BUILT_IN[0].0].underway, Some(shell.game.sim.capture()));
}

#[test]
fn a_kill_after_a_checkpoint_resumes_there_with_the_sparks_and_the_time() {
    let folder = TempDir::new().unwrap();
    let start = || {
        let mut shell = Shell::at_title(Store::open(folder.path(), folder.path()));
        shell.choose(&["Levels", &SUMMARIES[BUILT_IN.len() - 1].0]);
        shell
    };
    let mut shell = start();
    shell.script = Playback::parse(Source::new("route", include_str!("../../../tests/routes/gallery.toml"))).ok();
    while shell.game.sim.player().checkpoint.is_none() {
        assert!(shell.script.is_some(), "the route passes no checkpoint");
        shell.update(1.0 / 60.0);
    }
    let Sim { tick, pickups, .. } = shell.game.sim;
    let checkpoint = shell.game.sim.position(shell.game.sim.player().checkpoint.unwrap());
    drop(shell);

    let sim = start().game.sim;
    assert!(pickups > 0 && sim.pickups == pickups && (tick..tick + 10).contains(&sim.tick));
    assert!(sim.player().character.feet.distance(checkpoint) < 0.2);
}

#[test]
fn a_save_tells_apart_every_spark_of_every_built_in_level() {
    for (index, (name, _)) in BUILT_IN.iter().enumerate() {
        let level = built_in(index);
        let mut sim = Sim::new(level.clone());
        let mut snapshots = HashSet::new();
        for entity in sim.level_entities() {
            if gather(&mut sim, entity) {
                snapshots.insert(toml::to_string(&sim.capture()).unwrap());
            }
        }
        let resumed = Sim::resume(level, &sim.capture());
        assert_eq!([snapshots.len() as u32, resumed.pickups], [SUMMARIES[index].1; 2], "{name}");
    }
}

#[test]
fn a_level_played_by_itself_shows_results_and_leaves_progress_alone() {
    let mut shell = on_floor("[[pickup]]\nposition = [0, 1, -2]\n[[goal]]\nposition = [0, 0, -5]\n");
    shell.input(&key(KeyW, true));
    shell.pass(2.5);
    assert!(shell.menu().unwrap().notes.contains(&"Sparks  1 of 1   Every one!".into()));
    shell.choose(&["Quit"]);
    shell.autosave();
    assert!(shell.wants_quit && shell.campaign.save.value == Default::default());
}

#[test]
fn warnings_about_both_files_are_shown_and_play_goes_on() {
    let folder = TempDir::new().unwrap();
    ["settings.toml", "save.toml"].into_iter().for_each(|name| std::fs::write(folder.path().join(name), "?").unwrap());
    let mut shell = Shell::at_title(Store::open(folder.path(), folder.path()));
    shell.choose(&["Play"]);
    shell.pass(0.1);
    assert_eq!((shell.screen(), shell.notice.text().unwrap().matches("is damaged").count()), (Screen::Playing, 2));
}

#[test]
fn a_finished_level_is_played_again_with_ghosts_of_its_sparks() {
    let folder = TempDir::new().unwrap();
    let start = || {
        let mut shell = Shell::at_title(Store::open(folder.path(), folder.path()));
        shell.choose(&["Levels", &SUMMARIES[0].0]);
        shell
    };
    let mut shell = start();
    for (spark, again) in [("path-spark", true), ("hedge-spark", false)] {
        let spark = shell.game.sim.find(spark).unwrap();
        gather(&mut shell.game.sim, spark);
        shell.skip_to_results();
        if again {
            shell.choose(&["Play it again"]);
        }
    }
    assert_eq!(shell.menu().unwrap().notes[1], format!("Sparks  2 of {}", SUMMARIES[0].1));
    drop(shell);
    let sim = start().game.sim;
    assert_eq!((sim.pickups, found(&sim)), (0, ["pickup hedge-spark", "pickup path-spark"].map(String::from).into()));
}

#[test]
fn continue_says_what_a_changed_level_could_not_keep() {
    let mut shell = Shell::at_title(Store::default());
    let save = "current = 'tower'\nlevels.tower.underway.pickups = { 'pickup gone' = true, 'pickup jet-spark' = true }";
    shell.campaign.save.value = toml::from_str(save).unwrap();
    shell.choose(&["Continue"]);
    shell.pass(0.1);
    assert!(shell.game.sim.pickups == 1 && shell.notice.text().unwrap().ends_with("Could not keep: 1 spark"));
}

#[test]
fn the_pause_menu_offers_every_lit_lamp_in_the_order_of_lighting() {
    let lamp = |z: i32, name: &str| format!("[[checkpoint]]\nposition = [0, 0, {z}]\n{name}\n");
    let mut shell = on_floor(&[lamp(-9, ""), lamp(-4, "name = 'old-mill-lamp'"), lamp(9, "")].concat());
    shell.input(&key(KeyW, true));
    shell.pass(2.0);
    for (label, z) in [("Old mill", -4.0), ("Lamp 2", -9.0)] {
        shell.press(Escape);
        shell.choose(&["Go to a lamp"]);
        assert_eq!(shell.labels(), ["Old mill", "Lamp 2", "Back"]);
        shell.choose(&[label]);
        shell.pass(0.5);
        assert_eq!((shell.screen(), shell.game.sim.player().character.feet.z), (Screen::Playing, z));
    }
}

#[test]
fn play_waits_for_the_splash_in_the_sea_to_be_seen() {
    let mut shell = Shell::playing(level([0.0; 3], "[sea]\nheight = -20\n"), Store::default());
    while shell.game.sim.player().character.feet.y > -20.0 {
        shell.update(1.0 / 60.0);
    }
    shell.pass(0.2);
    let (tick, feet) = (shell.game.sim.tick, shell.game.sim.player().character.feet);
    assert_eq!(feet.y, 0.0);
    shell.pass(0.3);
    assert_eq!((shell.game.sim.tick, shell.fade.opacity), (tick, 0.0));
    assert!(shell.game.view.watch_splash(0.0));
    shell.pass(0.2);
    assert!(shell.game.sim.tick > tick && shell.fade.opacity > 0.5);
}
