//! Menus and settings. The pointer's tests are in `ui`.

use gilrs::Button;
use glam::{Vec2, vec2};
use tempfile::TempDir;
use winit::keyboard::KeyCode::*;

use super::{key, on_floor};
use crate::input::{Action, Device, InputEvent};
use crate::level::Report;
use crate::shell::menu::{MenuAction, Widget};
use crate::shell::settings::{SLIDERS, TOGGLES};
use crate::shell::{MenuInput, Screen, Shell};
use crate::sim::fixture::{FLOOR, level};
use crate::store::{Settings, Store};

/// One device's way to go down, go right, accept and go back.
type MenuKeys = [fn(&mut Shell); 4];

/// Opens every menu below this one and changes every setting, and gives how many it changed.
fn tour(shell: &mut Shell, menu_keys @ [down, right, accept, back]: MenuKeys) -> usize {
    let (screen, mut changed) = (shell.screen(), 0);
    for (index, item) in shell.menu().unwrap().items.into_iter().enumerate() {
        assert_eq!((shell.screen(), shell.selected()), (screen, index));
        if let MenuAction::Open(inner) = item.action {
            accept(shell);
            assert_eq!(shell.screen(), inner);
            changed += tour(shell, menu_keys);
            back(shell);
        } else if let MenuAction::Slide(_) | MenuAction::Toggle(_) | MenuAction::StepQuality(_) = item.action {
            right(shell);
            changed += usize::from(shell.menu().unwrap().items[index].widget != item.widget);
        }
        down(shell);
    }
    changed
}

#[test]
fn keys_alone_or_a_pad_alone_reach_and_change_every_setting_and_a_restart_keeps_them() {
    let keys: MenuKeys = [|it| it.press(ArrowDown), |it| it.press(KeyD), |it| it.press(Enter), |it| it.press(Escape)];
    let pad: MenuKeys = [
        |it| it.push_stick(0, Vec2::NEG_Y),
        |it| it.press_button(Button::DPadRight),
        |it| it.press_button(Button::South),
        |it| it.press_button(Button::East),
    ];
    for menu_keys in [keys, pad] {
        let folder = TempDir::new().unwrap();
        let open = || Store::open(folder.path(), folder.path());
        let mut store = open();
        SLIDERS.iter().for_each(|slider| slider.set(&mut store.settings.value, Some(0.0), 0.0));
        let mut shell = Shell::at_title(store);
        assert_eq!(tour(&mut shell, menu_keys), SLIDERS.len() + TOGGLES.len() + 1);
        let settings = shell.settings().clone();
        drop(shell);
        assert_eq!(open().settings.value, settings);
    }
}

#[test]
fn camera_settings_apply_at_once() {
    let turn = |path: &[&str], code| {
        let mut shell = on_floor("");
        let (aim, fov) = (shell.game.view.aim, shell.game.view.camera.fov);
        shell.press(Escape);
        shell.choose(&["Settings", "Camera and comfort"]);
        shell.choose(path);
        [code, Escape, Escape, Escape].into_iter().for_each(|code| shell.press(code));
        shell.input(&InputEvent::MouseMotion(vec2(100.0, 100.0)));
        shell.pass(0.1);
        let view = &shell.game.view;
        [view.aim.yaw - aim.yaw, view.aim.pitch - aim.pitch, view.camera.fov - fov, view.preferences.motion]
    };
    let [yaw, pitch, ..] = turn(&[], KeyX);
    for (label, code, expected) in [
        ("Mouse speed", ArrowRight, [yaw * 1.1, pitch * 1.1, 0.0, 1.0]),
        ("Invert left and right", KeyX, [-yaw, pitch, 0.0, 1.0]),
        ("Invert up and down", KeyX, [yaw, -pitch, 0.0, 1.0]),
        ("Field of view", ArrowRight, [yaw, pitch, 5.0, 1.0]),
        ("Ripple and sway", ArrowLeft, [yaw, pitch, 0.0, 0.9]),
    ] {
        let found = turn(&[label], code);
        assert!(glam::Vec4::from(found).abs_diff_eq(expected.into(), 1e-3), "{label}: {found:?}");
    }
}

#[test]
fn a_held_key_runs_a_slider_to_its_end() {
    let mut shell = on_floor("");
    shell.press(Escape);
    shell.choose(&["Settings", "Sound and rumble"]);
    shell.input(&key(ArrowLeft, true));
    shell.pass(0.3);
    assert_eq!(shell.settings().volumes.master, 0.9);
    shell.pass(2.0);
    assert_eq!(shell.settings().volumes.master, 0.0);
}

#[test]
fn settings_edited_out_of_range_are_brought_back() {
    let mut store = Store::default();
    store.settings.value = Settings { fov: f32::NAN, render_scale: 1e9, ..Settings::default() };
    let shell = Shell::playing(level([0.0; 3], FLOOR), store);
    assert_eq!((shell.settings().fov, shell.settings().render_scale), (45.0, 2.0));
}

#[test]
fn rebinding_swaps_on_a_conflict_refuses_reserved_keys_and_can_be_called_off() {
    let mut shell = on_floor("");
    shell.press(Escape);
    shell.choose(&["Settings", "Keyboard"]);
    let shown = |shell: &Shell| {
        ["Jump", "Forward"].map(|label| shell.menu().unwrap().items[shell.index_of(label)].widget.clone())
    };
    for code in [KeyW, F3, Escape] {
        shell.choose(&["Jump"]);
        shell.press(code);
        assert_eq!(shown(&shell), ["W", "Space"].map(|name| Widget::Text(name.into())));
        assert_eq!(std::mem::take(&mut shell.notice).text().is_some(), code != Escape);
    }
    shell.choose(&["Back", "Gamepad", "Jump"]);
    shell.press_button(Button::East);
    assert_eq!(
        (shell.screen(), shell.controls.control_name(Action::Jump, Device::Pad)),
        (Screen::Bindings(Device::Pad), "B".into())
    );
    shell.choose(&["Reset all controls"]);
    assert_eq!(shell.controls.settings, Default::default());
}

#[test]
fn a_stick_still_pushed_at_the_goal_does_not_move_the_selection() {
    let mut shell = on_floor("[[goal]]\nposition = [0, 0, -3]\n");
    shell.push_stick(0, Vec2::Y);
    shell.pass(2.0);
    shell.input(&InputEvent::Axis { pad: 0, axis: gilrs::Axis::LeftStickY, value: 0.9 });
    assert_eq!((shell.screen(), shell.selected()), (Screen::Results, 0));
}

#[test]
fn an_hour_long_frame_plays_a_quarter_of_a_second() {
    let mut shell = on_floor("");
    shell.input(&key(KeyW, true));
    shell.input(&key(KeyE, true));
    shell.update(3600.0);
    let (game, feet) = (&shell.game, shell.game.sim.player().character.feet);
    assert!(game.sim.tick == 15 && game.view.aim.yaw.abs() < 45.0);
    assert!(game.view.camera.position.distance(feet) < game.view.aim.distance + 2.0);
}

#[test]
fn a_bad_save_is_shown_until_a_good_one_and_a_notice_goes_even_while_paused() {
    let mut shell = on_floor("");
    shell.lose_focus();
    shell.reload(Err(Report::plain("bad")));
    assert!(shell.problems.is_some());
    shell.reload(Ok(level([0.0; 3], &format!("{FLOOR}[[pickup]]\nposition = [5, 1, 5]"))));
    assert_eq!((&shell.problems, shell.sparks_in_level), (&None, 1));
    shell.announce("hello".into());
    let has_settled = (0..600).any(|_| {
        shell.update(0.1);
        !shell.is_animating()
    });
    assert!(has_settled);
    assert_eq!(shell.notice.text(), None);
}

#[test]
fn quality_starts_automatic_goes_round_both_ways_and_is_kept() {
    use crate::scene::Quality::{High, Standard};
    let folder = tempfile::tempdir().unwrap();
    let open = || Shell::at_title(Store::open(folder.path(), folder.path()));
    // As the first release wrote it, with no quality.
    std::fs::write(folder.path().join("settings.toml"), "version = 1\nrender_scale = 0.75").unwrap();
    let mut shell = open();
    assert_eq!(shell.settings().quality, None);
    shell.choose(&["Settings", "Display", "Quality"]);
    assert_eq!(shell.settings().quality, Some(Standard));
    for (input, quality) in [(MenuInput::Right, Some(High)), (MenuInput::Right, None), (MenuInput::Left, Some(High))] {
        shell.navigate(input);
        assert_eq!(shell.settings().quality, quality);
    }
    shell.shut_down();
    let shell = open();
    assert_eq!((shell.settings().quality, shell.settings().render_scale), (Some(High), 0.75));
}

#[test]
fn a_held_direction_flips_a_toggle_once() {
    let mut shell = Shell::at_title(Store::default());
    shell.choose(&["Settings", "Display", "Vsync"]);
    shell.input(&key(ArrowRight, true));
    for _ in 0..20 {
        shell.pass(0.05);
        assert!(shell.settings().vsync);
    }
}

#[test]
fn a_failed_script_says_why_and_leaves_nothing_over_the_game() {
    let mut shell = on_floor("");
    let script = crate::level::Source::new("far.toml", "steps = [{ seconds = 0.1, to = [0, -9] }]");
    shell.script = Some(crate::script::Playback::parse(script).unwrap());
    shell.pass(0.5);
    assert!(shell.notice.text().unwrap().contains("far.toml:1:"));
    shell.pass(9.0);
    assert_eq!((shell.notice.text(), &shell.problems), (None, &None));
}

#[test]
fn a_camera_that_starts_beyond_the_players_range_does_not_jump_into_it() {
    let mut shell = on_floor("[camera]\ndistance = 30\npitch = 88");
    shell.input(&InputEvent::Wheel(-1.0));
    shell.input(&InputEvent::MouseMotion(vec2(20.0, 0.0)));
    shell.pass(0.1);
    let aim = shell.game.view.aim;
    assert!(aim.yaw != 0.0 && (aim.distance, aim.pitch) == (30.0, 88.0));
}

#[test]
fn starting_again_asks_first_and_a_second_press_says_no() {
    let mut shell = on_floor("[[pickup]]\nposition = [0, 1, 0]");
    shell.pass(2.0);
    shell.press(Escape);
    shell.choose(&["Start level again"]);
    shell.press(Enter);
    assert_eq!((shell.screen(), shell.fade.is_fading_out(), shell.game.sim.pickups), (Screen::Paused, false, 1));
    let before = shell.game.sim.tick;
    shell.choose(&["Start level again", "Start again"]);
    assert!(shell.screen() == Screen::Playing && shell.game.sim.tick < before);
}

#[test]
fn the_results_wait_for_a_script_to_end() {
    let mut shell = on_floor("[[goal]]\nposition = [0, 0, 0]");
    shell.script =
        Some(crate::script::Playback::parse(crate::level::Source::new("", "steps = [{ seconds = 3 }]")).unwrap());
    let screens = [(); 2].map(|()| {
        shell.pass(2.5);
        shell.screen()
    });
    assert_eq!(screens, [Screen::Playing, Screen::Results]);
}
