//! The input rules, felt through the whole shell as a player would.

use gilrs::{Axis, Button};
use glam::{Vec2, Vec3Swizzles, vec2};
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
fn the_camera_drifts_behind_a_held_direction_which_stays_straight() {
    let (mut keys, mut pad) = (on_floor(""), on_floor(""));
    keys.input(&key(KeyD, true));
    pad.push_stick(0, Vec2::X);
    for mut shell in [keys, pad] {
        shell.pass(6.0);
        assert!((-76.0..-70.0).contains(&shell.game.view.aim.yaw), "{:?}", shell.game.view.aim);
        assert!(shell.game.sim.player().character.feet.z.abs() < 0.01);
    }
}

#[test]
fn the_setting_and_the_comfort_setting_each_keep_the_camera_from_steering_itself() {
    let cliff = "[[block]]\nposition = [0, 20, 0]\nsize = [60, 1, 4]";
    let aim_after = |label: &str, code: KeyCode, presses: u8| {
        let mut shell = Shell::playing(crate::sim::fixture::level([10.0, 20.5, 0.0], cliff), Default::default());
        shell.press(Escape);
        shell.choose(&["Settings", "Camera and comfort", label]);
        (0..presses).for_each(|_| shell.press(code));
        [Escape; 3].into_iter().for_each(|code| shell.press(code));
        shell.input(&key(KeyD, true));
        shell.pass(2.8);
        [shell.game.view.aim.yaw, shell.game.view.aim.tilt]
    };
    let [yaw, tilt] = aim_after("Ripple and sway", ArrowLeft, 0);
    assert!(yaw < -45.0 && tilt > 5.0, "{yaw} {tilt}");
    assert_eq!(aim_after("Ripple and sway", ArrowLeft, 10), [0.0; 2]);
    assert_eq!(aim_after("Camera steers itself", KeyX, 0), [0.0; 2]);
}

#[test]
fn the_camera_stays_where_a_hand_puts_it_until_the_robot_has_run_for_a_while() {
    let mut shell =
        Shell::playing(crate::sim::fixture::level([0.0, 0.0, -198.0], crate::sim::fixture::FLOOR), Default::default());
    shell.pass(3.0);
    assert_eq!(shell.game.view.aim.full_pitch(), 30.0, "at the floor's edge");
    shell.input(&InputEvent::MouseMotion(vec2(1.0, -15.0) / MOUSE_TURN));
    shell.pass(0.02);
    let aim = shell.game.view.aim;
    assert!((aim.pitch - 15.0).abs() < 1e-3 && aim.tilt == 0.0, "{aim:?}");
    shell.pass(5.0);
    shell.input(&key(KeyD, true));
    shell.pass(0.9);
    assert_eq!(shell.game.view.aim, aim);
    shell.pass(1.0);
    assert!(shell.game.view.aim.yaw < -20.0);
}

#[test]
fn a_hand_that_turns_a_swung_camera_starts_from_the_picture() {
    let mut shell = on_floor("[[block]]\nposition = [0, 10, 0.9]\nsize = [40, 20, 1]");
    shell.pass(2.0);
    let before = shell.game.view.camera;
    assert!(before.position.x.abs() > 5.0, "it slides along the wall");
    shell.input(&InputEvent::MouseMotion(Vec2::X * -before.position.x.signum() * 10.0 / MOUSE_TURN));
    shell.pass(3.0);
    assert!((shell.game.view.camera.rotation.angle_between(before.rotation).to_degrees() - 10.0).abs() < 0.5);
}

#[test]
fn a_direction_held_through_a_respawn_does_not_swing_the_camera() {
    for (rate, code) in RATES.into_iter().zip([KeyD, KeyS, KeyA]) {
        let mut shell = on_floor("");
        shell.input(&key(code, true));
        shell.pass(2.0);
        shell.press(KeyR);
        shell.pass(0.02);
        for _ in 0..2 * rate {
            shell.update(1.0 / f64::from(rate));
            assert_eq!(shell.game.view.aim.yaw, 0.0, "{code:?}");
        }
    }
}

#[test]
fn a_switch_shows_its_object_while_the_robot_runs_on_and_any_fresh_press_skips_that() {
    let level = "[[switch]]\nname = 'step'\nkind = 'zone'\nposition = [0, 1, -2]\nsize = [4, 2, 1]\nshow = 'bridge'\n\
        [[block]]\nname = 'bridge'\nposition = [30, 3, 0]\nsize = [2, 2, 2]";
    let looks_aside = |shell: &Shell| (shell.game.view.camera.rotation * glam::Vec3::NEG_Z).x > 0.01;
    let click = InputEvent::RightMouse { is_down: true };
    for press in [None, Some(key(KeyX, true)), Some(button(Button::North, true)), Some(click)] {
        let mut shell = on_floor(level);
        shell.input(&key(KeyW, true));
        shell.pass(0.8);
        assert!(runs_ahead(&mut shell) && looks_aside(&shell) && shell.game.view.camera.fov < 50.0);
        press.iter().for_each(|press| shell.input(press));
        shell.pass(0.3);
        assert_eq!(looks_aside(&shell), press.is_none());
        shell.pass(1.5);
        assert!(!looks_aside(&shell) && shell.game.view.camera.fov == 60.0);
        assert_eq!(shell.game.sim.player().character.feet.x, 0.0);
    }
}

#[test]
fn a_recording_of_assisted_play_plays_back_bit_for_bit() {
    use crate::game::Game;
    use crate::script::{Playback, Recorded, Recording};

    let walls =
        "[[block]]\nposition = [0, 5, 2]\nsize = [9, 10, 1]\n[[block]]\nposition = [0, -0.5, 0]\nsize = [30, 1, 30]";
    let (level, mut random) = (crate::sim::fixture::level([0.0; 3], walls), fastrand::Rng::with_seed(5));
    let (mut live, mut controls, mut recording) = (Game::new(level.clone()), Controls::default(), Recording::default());
    let mut most_tilt = 0_f32;
    for _ in 0..60 {
        let code = random.choice([KeyW, KeyA, KeyS, KeyD, KeyW, KeyA, KeyS, KeyD, Space, KeyC]).unwrap();
        controls.handle_event(&key(code, random.bool()));
        if random.u8(..12) == 0 {
            controls.handle_event(&InputEvent::MouseMotion(vec2(90.0, 7.0)));
        }
        for seconds in [(); 25].map(|()| random.f32() / 25.0) {
            controls.look(&mut live.view, &live.sim.player().character, seconds);
            live.advance(seconds.into(), &mut Recorded(&mut controls, &mut recording));
            most_tilt = most_tilt.max(live.view.aim.tilt);
        }
    }
    assert!(most_tilt > 5.0, "the assistance did nothing");
    let mut playback = Playback::parse(crate::level::Source::new("", recording.to_script())).unwrap();
    let mut replayed = Game::new(level);
    while playback.has_more(&replayed.sim, &mut replayed.view.aim) {
        replayed.advance(0.1, &mut playback);
    }
    assert_eq!(format!("{:?}", replayed.sim.player()), format!("{:?}", live.sim.player()));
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

#[test]
fn shift_and_the_right_mouse_button_work_the_jet_and_it_never_shares_a_control_that_was_taken_before_it_existed() {
    let sim = Sim::new(crate::sim::fixture::level([0.0; 3], ""));
    let shift = |code| InputEvent::Key { code, is_down: true, label: None };
    for press in [shift(KeyCode::ShiftLeft), shift(KeyCode::ShiftRight), InputEvent::RightMouse { is_down: true }] {
        let mut controls = Controls::default();
        controls.handle_event(&press);
        assert!(
            controls.command(&sim, &mut Aim::at_start(&sim.level)).is_some_and(|command| command.jet && !command.jump)
        );
    }
    let old: Bindings = toml::from_str("keys.respawn = 'ShiftLeft'\nbuttons.jump = 'West'").unwrap();
    assert_eq!((old.key(Action::Jet), old.button(Action::Jet)), (KeyCode::KeyR, Some(Button::South)));
    assert_eq!(old.action_of_button(Button::West), Some(Action::Jump));
}
