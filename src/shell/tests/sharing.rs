//! Levels that are not built in: the player's folder, `next`, and files that do not load.

use std::fs;

use tempfile::TempDir;

use crate::level::{Level, Source};
use crate::shell::menu::Widget;
use crate::shell::{Arrival, Screen, Shell};
use crate::store::Store;

/// The robot starts on one of its two sparks.
pub fn level(top: &str) -> String {
    format!(
        "version = 1\n{top}\n[player]\n[[block]]\nposition = [0, -0.5, 0]\nsize = [9, 1, 9]\n\
         [[pickup]]\nposition = [0, 1, 0]\n[[pickup]]\nposition = [4, 1, 4]\n"
    )
}

/// The files are in its level folder.
pub fn home_with(files: &[(&str, &str)]) -> TempDir {
    let home = TempDir::new().unwrap();
    for (name, text) in files {
        let path = home.path().join("levels").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    home
}

pub fn start(home: &TempDir) -> Shell {
    Shell::at_title(Store::open(home.path(), home.path()))
}

fn widget(shell: &Shell, label: &str) -> Widget {
    shell.menu().unwrap().items[shell.index_of(label)].widget.clone()
}

fn score(sparks: u32, note: &str, byline: &str) -> Widget {
    Widget::Score { sparks, of: 2, note: note.into(), byline: byline.into() }
}

fn name(shell: &Shell) -> &str {
    &shell.game.sim.level.settings.name
}

#[test]
fn the_menu_lists_the_levels_in_the_folder_and_nothing_else() {
    let home = home_with(&[
        ("z.toml", &level("name = 'A mill'\nauthor = 'Ada'")),
        ("gift/Untitled.TOML", &(level("") + "[[model]]\nfile = 'not read.glb'")),
        ("one.toml", &level("name = 'Twin'")),
        ("gift/two.toml", &level("name = 'Twin'")),
        ("broken.toml", &level("name = 3")),
        ("gift/kit.toml", "[palette]\nplayer-red = '#f00'"),
        ("route.toml", "steps = [{ seconds = 1 }]"),
        ("._z.toml", &level("")),
        ("notes.txt", &level("")),
    ]);
    let mut shell = start(&home);
    shell.choose(&["Levels"]);
    let first = shell.index_of("A mill");
    let expected = ["A mill", "broken", "Twin (gift/two.toml)", "Twin (one.toml)", "Untitled"];
    assert_eq!(shell.labels()[first..first + 5], expected);
    assert_eq!(shell.labels()[first + 5], if cfg!(feature = "tools") { "New level" } else { "Open your level folder" });
    assert_eq!(
        [widget(&shell, "A mill"), widget(&shell, "Untitled")],
        [score(0, "new", "by Ada"), score(0, "new", "")]
    );
    assert_eq!(widget(&shell, "broken"), Widget::Text("does not load".into()));

    shell.choose(&["Open your level folder"]);
    assert_eq!(shell.folder_to_show, Some(home.path().join("levels")));
    fs::remove_dir_all(home.path().join("levels")).unwrap();
    shell.refresh_levels();
    assert_eq!(shell.labels()[shell.selected()], "Back");
}

#[test]
fn a_users_level_keeps_its_own_sparks_and_time_even_under_a_built_in_name() {
    let home = home_with(&[("cloisters.toml", &level("name = 'Mine'\nauthor = 'Ada'"))]);
    let mut shell = start(&home);
    shell.choose(&["Levels", "Mine"]);
    shell.pass(1.0);
    shell.shut_down();

    let mut shell = start(&home);
    assert_eq!(shell.labels()[0], "Play");
    shell.choose(&["Levels"]);
    assert_eq!(widget(&shell, "Mine"), score(1, "begun", "by Ada"));
    shell.choose(&["Mine"]);
    assert_eq!(shell.game.sim.pickups, 1);
    let time = crate::shell::format_time(crate::shell::seconds_played(&shell.game.sim));
    shell.skip_to_results();
    assert_eq!(shell.menu().unwrap().notes[0], "Mine by Ada");
    assert_eq!(shell.labels()[0], "Keep exploring");
    shell.choose(&["Title screen", "Levels"]);
    assert_eq!(widget(&shell, "Mine"), score(1, &time, "by Ada"));
    assert_eq!(shell.campaign.save.value.levels.keys().collect::<Vec<_>>(), ["levels/cloisters.toml"]);
}

#[test]
fn next_leads_from_file_to_file_and_on_to_a_built_in_level() {
    let home = home_with(&[
        ("mill/one.toml", &level("name = 'One'\nnext = '..\\two.toml'")),
        ("two.toml", &level("name = 'Two'\nnext = 'gallery'")),
    ]);
    let mut from_menu = start(&home);
    from_menu.choose(&["Levels", "One"]);
    let one = Level::parse(Source::read(&home.path().join("levels/mill/one.toml")).unwrap()).unwrap();
    let by_itself = Shell::playing(one.into(), Store::default());
    let kept = ["gallery", "levels/mill/one.toml", "levels/two.toml"];
    for (mut shell, kept) in [(from_menu, &kept[..]), (by_itself, &[])] {
        shell.skip_to_results();
        shell.choose(&["Next level"]);
        assert_eq!((name(&shell), shell.screen()), ("Two", Screen::Playing));
        assert!(shell.travel.arrival.take().unwrap().file.unwrap().ends_with("two.toml"));
        shell.skip_to_results();
        shell.choose(&["Next level"]);
        assert_eq!(shell.game.sim.level.source.path, std::path::Path::new("gallery"));
        assert_eq!(shell.travel.arrival, Some(Arrival::default()));
        assert_eq!(shell.campaign.save.value.levels.keys().collect::<Vec<_>>(), kept);
    }
}

#[test]
fn a_level_that_does_not_load_says_why_loses_nothing_and_can_be_tried_again() {
    let home = home_with(&[("one.toml", &level("name = 'One'\nnext = 'two.toml'"))]);
    let (mut shell, two) = (start(&home), home.path().join("levels/two.toml"));
    shell.choose(&["Levels", "One"]);
    shell.skip_to_results();
    shell.choose(&["Next level"]);
    assert!(shell.failure().unwrap().to_string().contains("cannot read"));
    fs::write(&two, level("name = 2")).unwrap();
    shell.choose(&["Try again"]);
    assert!(shell.failure().unwrap().to_string().contains("two.toml:2:8: error"));
    shell.choose(&["Back"]);
    assert_eq!((name(&shell), shell.screen(), shell.failure()), ("One", Screen::Results, None));
    fs::write(&two, level("name = 'Two'")).unwrap();
    shell.choose(&["Next level"]);
    assert_eq!(name(&shell), "Two");

    let mut shell = Shell::failing(&two, crate::level::Report::plain("bad"), Store::default());
    assert!(shell.has_only_failed() && shell.labels() == ["Try again", "Quit"]);
    shell.choose(&["Try again"]);
    assert!(!shell.has_only_failed() && name(&shell) == "Two");
}

#[test]
fn a_dropped_file_plays_at_once_after_the_story_is_saved() {
    let home = home_with(&[("../gift.toml", &level("name = 'Gift'")), ("../photo.png", "\0")]);
    let mut shell = start(&home);
    shell.choose(&["Play"]);
    shell.pass(0.1);
    shell.open_file(home.path().join("photo.png"));
    assert!(shell.failure().is_some() && shell.is_paused());
    shell.open_file(home.path().join("gift.toml"));
    assert_eq!((name(&shell), shell.screen()), ("Gift", Screen::Playing));
    shell.pass(0.5);
    shell.autosave();
    // It is outside the folder, so it has no record, and its spark must not go into the story's.
    let save = &shell.campaign.save.value;
    assert_eq!((shell.game.sim.pickups, save.levels.len(), save.levels["cloisters"].sparks), (1, 1, 0));
    assert!(save.levels["cloisters"].underway.is_some() && save.current.as_deref() == Some("cloisters"));
}

#[cfg(feature = "tools")]
#[test]
fn a_new_level_overwrites_no_file_and_inherits_no_record() {
    let home = home_with(&[("level-1.toml", "precious")]);
    let mut shell = start(&home);
    shell.campaign.save.value.levels.insert("levels/level-2.toml".into(), Default::default());
    shell.choose(&["Levels", "New level"]);
    let path = |name| home.path().join("levels").join(name);
    assert_eq!(shell.travel.arrival, Some(Arrival { file: Some(path("level-3.toml")), opens_editor: true }));
    assert_eq!(
        ["level-1.toml", "level-3.toml"].map(|name| fs::read_to_string(path(name)).unwrap()),
        ["precious", crate::level::TEMPLATE]
    );

    let mut homeless = Shell::at_title(Store::default());
    homeless.choose(&["Levels", "New level"]);
    assert!(homeless.failure().unwrap().to_string().contains("no home folder"));
}
