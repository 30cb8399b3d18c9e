//! The intensity of the water distortion.

use super::*;

/// Across the robot's way, from `near` to `far` metres ahead.
fn stream(near: f32, far: f32) -> String {
    thing("water", [0.0, 2.0, -(near + far) / 2.0], [4.0, 4.0, far - near], "")
}

/// What the renderer is given.
fn intensity(rig: &Rig) -> f32 {
    rig.game.view.frame(&rig.game.sim).distortion
}

fn is_wet(rig: &Rig) -> bool {
    rig.count(EventKind::WATER_ENTER) > rig.count(EventKind::WATER_EXIT)
}

/// Holds `command` until the robot is in water, or out of it.
fn until_wet(rig: &mut Rig, wanted: bool, command: Command) {
    let has_happened = (0..3 * rig.fps as u32).any(|_| {
        rig.frame(command);
        is_wet(rig) == wanted
    });
    assert!(has_happened);
}

/// From the frame of the last exit: down in a straight line to exactly 0, with one exit for each enter.
#[track_caller]
fn assert_dries(rig: &mut Rig, seconds: f32, enters: usize) {
    let (fps, slack) = (rig.fps, 1.01 / rig.fps.min(60.0) / seconds);
    for (frame, now) in rig.watch(seconds + 0.5, STAND, intensity).into_iter().enumerate() {
        let expected = 1.0 - (frame + 1) as f32 / fps / seconds;
        assert_near(now, expected.max(0.0), if expected < -slack { 0.0 } else { slack });
    }
    assert_eq!([rig.count(EventKind::WATER_ENTER), rig.count(EventKind::WATER_EXIT)], [enters; 2]);
}

#[test]
fn it_is_one_on_entering_and_falls_to_exactly_zero_two_seconds_after_leaving() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, &stream(3.0, 6.0));
        for (is_wet, now) in rig.watch(0.7, RUN, |rig| (is_wet(rig), intensity(rig))) {
            assert_eq!(now, if is_wet { 1.0 } else { 0.0 });
        }
        assert!(rig.watch(2.5, STAND, intensity).iter().all(|&now| now == 1.0));
        until_wet(&mut rig, false, RUN);
        assert_dries(&mut rig, 2.0, 1);
    }
}

#[test]
fn the_level_sets_the_time_to_dry() {
    for seconds in [0.5, 3.0] {
        let mut rig = Rig::on_floor(60.0, &format!("{}[distortion]\nfade_seconds = {seconds}", stream(-1.0, 1.0)));
        until_wet(&mut rig, false, RUN);
        assert_dries(&mut rig, seconds, 1);
    }
    let mut rig = Rig::on_floor(60.0, &(stream(-1.0, 1.0) + "[distortion]\nfade_seconds = 0"));
    rig.frame(STAND);
    assert_eq!(intensity(&rig), 1.0);
    until_wet(&mut rig, false, RUN);
    rig.frame(RUN);
    assert_eq!(intensity(&rig), 0.0);
}

#[test]
fn going_back_in_stops_the_fade_and_the_next_runs_at_the_usual_speed() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, &stream(-2.0, 2.0));
        rig.hold(0.7, RUN);
        assert!(intensity(&rig) < 1.0);
        until_wet(&mut rig, true, BACK);
        assert!(rig.watch(0.3, STAND, intensity).iter().all(|&now| now == 1.0));
        until_wet(&mut rig, false, RUN);
        assert_dries(&mut rig, 2.0, 2);
    }
}

#[test]
fn it_never_dips_between_streams_that_abut_or_overlap() {
    for (fps, overlap) in RATES.into_iter().flat_map(|fps| [(fps, 0.0), (fps, 2.0)]) {
        let mut rig = Rig::on_floor(fps, &(stream(-1.0, 3.0) + &stream(3.0 - overlap, 8.0)));
        assert!(rig.watch(1.0, RUN, intensity).iter().all(|&now| now == 1.0));
        assert_eq!(rig.count(EventKind::WATER_EXIT), 1);
        until_wet(&mut rig, false, RUN);
        assert_dries(&mut rig, 2.0, 2);
    }
}

#[test]
fn a_thin_sheet_wets_a_robot_that_falls_through_it() {
    for fps in RATES {
        let sheet = thing("water", [0.0, 10.0, 0.0], [4.0, 0.001, 4.0], "");
        let mut rig = Rig::new(fps, [0.0, 40.0, 0.0], &format!("{FLOOR}{sheet}"));
        until_wet(&mut rig, true, STAND);
        until_wet(&mut rig, false, STAND);
        assert_dries(&mut rig, 2.0, 1);
    }
}

#[test]
fn other_triggers_and_other_bodies_do_nothing() {
    let triggers = "[[pickup]]\nposition = [0, 1, -1]\n[[checkpoint]]\nposition = [0, 0, -2]\n\
                    [[goal]]\nposition = [0, 0, -4]\n[[crate]]\nposition = [0, 2, -20]\n";
    let mut rig = Rig::on_floor(60.0, &(stream(18.0, 22.0) + triggers));
    assert!(rig.watch(1.5, RUN, intensity).iter().all(|&now| now == 0.0));
    let kinds: Vec<_> = rig.events.iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::PICKUP, EventKind::CHECKPOINT, EventKind::GOAL]);
}

#[test]
fn a_respawn_a_switch_and_a_deletion_each_end_it_with_one_exit() {
    let valve = "when = '!tap'\n[[switch]]\nname = 'tap'\nkind = 'valve'\nposition = [0, 0, -10]\n";
    let ways_out: [fn(&mut Rig); 3] = [
        |rig| until_wet(rig, false, Command { respawn: true, ..STAND }),
        |rig| {
            until_wet(rig, false, RUN);
            assert!(rig.feet().z > -11.0, "it ran out of the far side");
        },
        |rig| {
            rig.reload_on_floor("");
            until_wet(rig, false, STAND);
        },
    ];
    for fps in RATES {
        for leave in ways_out {
            let mut rig = Rig::on_floor(fps, &(stream(2.0, 15.0) + valve));
            rig.hold(0.7, RUN);
            assert_eq!(intensity(&rig), 1.0);
            leave(&mut rig);
            assert_dries(&mut rig, 2.0, 1);
        }
    }
}

#[test]
fn a_reload_neither_interrupts_it_nor_restarts_the_fade() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, &stream(-1.0, 1.0));
        rig.hold(0.2, STAND);
        rig.reload_on_floor(&stream(-1.0, 1.0));
        assert!(rig.watch(0.2, STAND, intensity).iter().all(|&now| now == 1.0));
        until_wet(&mut rig, false, RUN);
        rig.reload_on_floor(&stream(-1.0, 1.0));
        assert_dries(&mut rig, 2.0, 1);
    }
}

#[test]
fn a_sheet_crossed_within_one_tick_wets_the_robot_in_that_tick() {
    let river = thing("water", [0.0, 2.0, 0.0], [4.0, 4.0, 200.0], "flow = [0, 0, -99]");
    for ahead in [110.0, 110.4, 110.8, 111.2] {
        let sheet = stream(ahead, ahead + 0.01);
        let mut rig = Rig::on_floor(60.0, &format!("{river}{sheet}[distortion]\nfade_seconds = 0"));
        let frames = rig.watch(2.5, STAND, |rig| (rig.count(EventKind::WATER_ENTER), intensity(rig)));
        let crossing = frames.iter().position(|&(enters, _)| enters == 2).expect("it is flung through the sheet");
        assert_eq!([frames[crossing - 1].1, frames[crossing].1], [0.0, 1.0]);
    }
}

#[test]
fn the_motion_setting_scales_it() {
    let mut rig = Rig::on_floor(60.0, &stream(-1.0, 1.0));
    rig.game.view.preferences.motion = 0.25;
    rig.frame(STAND);
    assert_eq!(intensity(&rig), 0.25);
}
