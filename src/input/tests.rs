//! The input rules, felt through the whole shell as a player would.

use gilrs::{Axis, Button};
use glam::{Vec2, vec2};
use winit::keyboard::KeyCode::*;

use super::*;
use crate::scene::sound::Cue;
use crate::shell::tests::{button, key, on_floor};
use crate::shell::{Screen, Shell};
use crate::sim::character::TUNING;

const RATES: [u32; 3] = [20, 60, 240];

/// The robot's velocity over the ground once it has had time to settle.
fn settled_run(shell: &mut Shell) -> Vec2 {
    shell.pass(0.5);
    shell.game.sim.player().character.velocity.xz()
}

fn runs_ahead(shell: &mut Shell) -> bool {
    settled_run(shell).distance(Vec2::NEG_Y * TUNING.run_speed) < 0.01
}

#[test]
fn losing_focus_with_w_down_pauses_and_lets_go() {
    let mut shell = on_floor("");
    shell.input(&key(KeyW, true));
    assert!(runs_ahead(&mut shell));
    shell.lose_focus();
    let tick = shell.game.sim.tick;
    shell.pass(1.0);
    assert_eq!((shell.screen(), shell.game.sim.tick, shell.is_animating()), (Screen::Unfocused, tick, false));
    shell.regain_focus();
    assert_eq!(settled_run(&mut shell), Vec2::ZERO);
}

#[test]
fn a_key_or_a_stick_goes_on_after_a_lost_focus_and_the_mouses_way_back_turns_nothing() {
    let stick = InputEvent::Axis { pad: 0, axis: Axis::LeftStickY, value: 0.9499 };
    for raw in [key(KeyW, true), stick] {
        let mut shell = on_floor("");
        shell.lose_focus();
        shell.input(&InputEvent::MouseMotion(vec2(700.0, 0.0)));
        shell.input(&raw);
        assert!(runs_ahead(&mut shell), "{raw:?}");
    }
}

#[test]
fn a_tap_inside_one_frame_acts_once_at_any_rate() {
    for (rate, delay) in RATES.into_iter().flat_map(|rate| (0..4).map(move |delay| (rate, delay))) {
        let mut shell = on_floor("");
        let mut jumps = 0;
        for frame in 0..3 * rate {
            if frame == rate / 2 + delay {
                shell.press(Space);
            }
            shell.update(1.0 / f64::from(rate));
            jumps += shell.take_soundscape().cues.iter().filter(|cue| **cue == Cue::Jump).count();
        }
        assert_eq!(jumps, 1, "at {rate} fps");
    }
}

#[test]
fn equal_mouse_travel_and_equal_stick_time_turn_equally_at_any_rate() {
    for rate in RATES {
        let (mut mouse, mut pad) = (on_floor(""), on_floor(""));
        pad.tilt(0, [Axis::RightStickX, Axis::RightStickY], Vec2::X);
        for _ in 0..rate {
            mouse.input(&InputEvent::MouseMotion(vec2(600.0 / rate as f32, 0.0)));
            [&mut mouse, &mut pad].into_iter().for_each(|shell| shell.update(1.0 / f64::from(rate)));
        }
        assert!((mouse.game.view.aim.yaw + 600.0 * MOUSE_TURN).abs() < 0.01, "at {rate} fps");
        assert!((pad.game.view.aim.yaw + STICK_TURN.x).abs() < 0.01, "at {rate} fps");
    }
}

#[test]
fn keys_go_by_place_whatever_their_letter_or_its_case() {
    let mut shell = on_floor("");
    shell.input(&InputEvent::Key { code: KeyW, is_down: true, label: Some("z".into()) });
    shell.input(&key(ShiftLeft, true));
    assert!(runs_ahead(&mut shell));
    shell.input(&InputEvent::Key { code: KeyW, is_down: false, label: Some("Z".into()) });
    assert_eq!(settled_run(&mut shell), Vec2::ZERO);
    assert_eq!(shell.controls.control_name(Action::Forward, Device::Keyboard), "Z");
}

#[test]
fn absolute_positions_from_a_virtual_mouse_do_not_spin_the_camera() {
    let mut shell = on_floor("");
    for step in 0..100 {
        shell.input(&InputEvent::MouseMotion(vec2(30_000.0 + 30.0 * step as f32, 41_000.0)));
        shell.pass(0.02);
    }
    // About 90 pixels to the right.
    assert!((-12.0..-8.0).contains(&shell.game.view.aim.yaw), "{:?}", shell.game.view.aim);
}

#[test]
fn a_menu_over_a_held_key_leaves_none_stuck_and_tab_steals_nothing() {
    let mut shell = on_floor("");
    shell.input(&key(KeyW, true));
    [Escape, Tab, Escape, Tab].into_iter().for_each(|code| shell.press(code));
    assert_eq!((settled_run(&mut shell), shell.screen()), (Vec2::ZERO, Screen::Playing));
    shell.input(&key(KeyW, true));
    assert!(runs_ahead(&mut shell));
}

#[test]
fn a_stick_has_a_round_dead_zone_and_no_faster_diagonal() {
    let speed = |tilt: Vec2| {
        let mut shell = on_floor("");
        shell.push_stick(0, tilt);
        settled_run(&mut shell).length()
    };
    assert_eq!(speed(vec2(0.12, 0.08)), 0.0);
    for full in [Vec2::X, Vec2::ONE] {
        assert!((speed(full) - TUNING.run_speed).abs() < 0.01);
    }
    assert!((speed(Vec2::Y * 0.5) - speed(vec2(0.3, 0.4))).abs() < 0.01);
    assert!((0.3..0.5).contains(&(speed(Vec2::Y * 0.5) / TUNING.run_speed)));
}

#[test]
fn a_pad_unplugged_at_full_tilt_stops_the_robot() {
    let mut shell = on_floor("");
    shell.push_stick(0, Vec2::Y);
    assert!(runs_ahead(&mut shell));
    shell.input(&InputEvent::Unplugged { pad: 0 });
    assert_eq!((settled_run(&mut shell), shell.controls.device), (Vec2::ZERO, Device::Keyboard));
}

#[test]
fn a_device_stuck_in_a_corner_is_ignored_until_it_is_really_used() {
    let mut shell = on_floor("");
    [Axis::LeftStickX, Axis::LeftStickY]
        .into_iter()
        .for_each(|axis| shell.input(&InputEvent::Axis { pad: 3, axis, value: -1.0 }));
    assert_eq!((settled_run(&mut shell), shell.controls.device), (Vec2::ZERO, Device::Keyboard));
    shell.push_stick(3, Vec2::Y);
    assert!(runs_ahead(&mut shell));
}

#[test]
fn the_pad_used_last_wins_and_an_idle_one_does_not() {
    let mut shell = on_floor("");
    shell.push_stick(0, Vec2::X);
    shell.push_stick(1, Vec2::Y);
    shell.push_stick(2, vec2(0.1, 0.0));
    shell.input(&InputEvent::Unplugged { pad: 0 });
    assert!(runs_ahead(&mut shell) && shell.controls.pad == Some(1));
}

#[test]
fn recentring_swings_the_short_way_to_behind_the_robot() {
    for (rate, press) in RATES.into_iter().zip([key(KeyC, true), button(Button::LeftTrigger, true)].iter().cycle()) {
        let mut shell = on_floor("");
        shell.game.view.aim.yaw = 250.0;
        shell.input(press);
        (0..rate).for_each(|_| shell.update(1.0 / f64::from(rate)));
        assert!((shell.game.view.aim.yaw - 360.0).abs() < 0.1, "{:?}", shell.game.view.aim);
    }
}

#[test]
fn the_camera_follows_a_sideways_run_by_itself_only_for_a_pad() {
    let (mut keys, mut pad) = (on_floor(""), on_floor(""));
    keys.input(&key(KeyD, true));
    pad.push_stick(0, Vec2::X);
    [&mut keys, &mut pad].into_iter().for_each(|shell| shell.pass(3.0));
    assert!(keys.game.view.aim.yaw == 0.0 && (-120.0..-30.0).contains(&pad.game.view.aim.yaw));
}

#[test]
fn a_pad_rumbles_on_hard_landings_and_in_water_but_not_in_menus() {
    let strongest = |shell: &mut Shell, press: Button| {
        shell.input(&button(press, true));
        let strengths = (0..240).map(|_| {
            shell.update(1.0 / 60.0);
            shell.rumble()
        });
        strengths.fold(0.0, f32::max)
    };
    assert_eq!(strongest(&mut on_floor(""), Button::South), 0.0, "a jump is not a hard landing");
    let level = crate::sim::fixture::level([0.0, 20.0, 0.0], crate::sim::fixture::FLOOR);
    let mut falling = Shell::playing(level, Default::default());
    assert!(strongest(&mut falling, Button::North) > 0.5 && falling.rumble() == 0.0);

    let mut wet = on_floor("[[water]]\nposition = [0, 2, 0]\nsize = [4, 4, 4]\nflow = [0, -1, 0]\n");
    assert!(strongest(&mut wet, Button::North) > 0.0);
    wet.controls.settings.rumble = 0.0;
    assert_eq!(wet.rumble(), 0.0);
    wet.controls.settings.rumble = 1.0;
    assert_eq!(strongest(&mut wet, Button::Start), 0.0);
}

#[test]
fn prompts_follow_the_device_and_its_bindings() {
    let mut controls = Controls::default();
    assert_eq!(controls.expand_prompts("{move} {jump} {other}"), "[W A S D] [Space] {other}");
    controls.settings.bindings.bind_key(Action::Jump, KeyJ);
    controls.settings.bindings.bind_button(Action::Jump, Button::West);
    controls.handle_event(&button(Button::North, true));
    controls.handle_event(&InputEvent::MouseMotion(Vec2::ONE));
    assert_eq!(controls.expand_prompts("{move} {jump}"), "[Left stick] [X]");
    controls.handle_event(&InputEvent::MouseMotion(Vec2::X * 40.0));
    assert_eq!(controls.expand_prompts("{jump}"), "[J]");
}

#[test]
fn no_run_of_rebindings_leaves_an_action_without_a_control_of_its_own() {
    let (mut bindings, mut random) = (Bindings::default(), fastrand::Rng::with_seed(1));
    let actions: Vec<Action> = Action::all().collect();
    for _ in 0..500 {
        let action = actions[random.usize(..actions.len())];
        bindings.bind_key(action, random.choice([KeyW, KeyS, Space, KeyJ, ArrowUp, Escape, F3]).unwrap());
        if bindings.button(action).is_some() {
            bindings.bind_button(action, random.choice([Button::South, Button::Select, Button::Start]).unwrap());
        }
        for &action in &actions {
            assert_eq!(bindings.action_of_key(bindings.key(action)), Some(action));
            assert!(bindings.button(action).is_none_or(|button| bindings.action_of_button(button) == Some(action)));
        }
        assert_eq!([bindings.action_of_key(Escape), bindings.action_of_button(Button::Start)], [None, None]);
    }
}
