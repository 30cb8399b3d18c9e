use super::rig::*;

#[test]
fn an_edit_elsewhere_changes_nothing_about_a_game_in_progress() {
    for site in sites() {
        let parts = [
            marker("pickup", [0.0, 1.0, -2.0]),
            marker("checkpoint", [0.0, 0.0, -3.0]),
            marker("switch", [0.0, 0.0, -4.0]).with("name = 'a'\nkind = 'toggle'\nseconds = 3"),
            slab([5.0, 6.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 2").with("when = 'a'"),
            slab([9.0, 9.5], [1.0, 2.0]).sliding([3.0, 0.0, 0.0], "seconds = 3"),
            stream([0.0, 2.0, -8.0], [6.0, 4.0, 8.0], [1.0, 0.0, 0.0]),
            marker("goal", [0.0, 0.0, -5.0]),
            cube([9.0, 30.0, 0.0], 1.0),
        ];
        let [mut kept, mut edited] = [(); 2].map(|()| site.on_floor(&parts));
        for trial in [&mut kept, &mut edited] {
            trial.hold(0.8, FORWARD);
            trial.hold(0.2, LEAP);
        }
        edited.reload(&[&[block([50.0, 1.0, 0.0], Vec3::ONE)], &parts[..]].concat());
        for (seconds, input) in [(0.5, LEAP), (3.0, STILL), (DT, RESPAWN), (1.0, BACK)] {
            kept.hold(seconds, input);
            edited.hold(seconds, input);
            assert_near(kept.feet().distance(edited.feet()), 0.0, 0.002);
            (0..parts.len())
                .for_each(|part| assert_near(kept.place_of(part).distance(edited.place_of(part + 1)), 0.0, 0.05));
        }
        let story = |trial: &Trial| trial.game.events.iter().map(|event| event.kind).collect::<Vec<_>>();
        assert_eq!(story(&kept), story(&edited));
        assert_eq!((edited.game.sim.pickups, edited.game.sim.finished), (1, true));
    }
}

#[test]
fn a_deleted_stream_gives_one_exit_however_many_saves_follow() {
    let mut trial = HOME.on_floor(&[stream([0.0; 3], [4.0; 3], [0.0; 3]).with("name = 'bath'")]);
    trial.hold(0.5, STILL);
    trial.reload(&[]);
    trial.reload(&[]);
    trial.hold(0.5, STILL);
    let story: Vec<_> = trial.game.events.iter().map(|event| (event.kind, event.name.as_deref())).collect();
    assert_eq!(story, [(EventKind::WATER_ENTER, Some("bath")), (EventKind::WATER_EXIT, Some("bath"))]);
}

#[test]
fn a_named_spark_stays_gathered_when_moved_and_a_deleted_one_leaves_the_count() {
    let spark = |x: f32| marker("pickup", [x, 1.0, 0.0]).with("name = 'first'");
    let mut trial = HOME.on_floor(&[spark(0.0), marker("pickup", [0.1, 1.0, 0.0])]);
    trial.tick(STILL);
    assert_eq!(trial.game.sim.pickups, 2);
    trial.reload(&[spark(9.0)]);
    assert_eq!(trial.game.sim.pickups, 1);
}

#[test]
fn a_wall_saved_onto_the_robot_frees_it_above_the_floor() {
    for (site, (near, far)) in sweep([(0.2, 3.0), (-0.1, 0.1), (-0.2, 3.0)]) {
        let mut trial = site.on_floor(&[]);
        trial.reload(&[slab([0.0, 9.0], [near, far])]);
        let path = trial.hold(0.5, STILL);
        assert_always(&path, |robot| robot.feet.y > -0.003);
        let is_clear = |ahead: f32| ahead < near - RADIUS + 0.003 || ahead > far + RADIUS - 0.003;
        assert_always(&path[9..], |robot| is_grounded(robot) && is_clear(-robot.feet.z) && robot.feet.length() < 1.0);
    }
}

#[test]
fn a_rider_stays_on_its_lift() {
    for (site, wait) in sweep([0.5, 1.0, 3.0]) {
        let lift = [block([0.0, -0.1, 0.0], [3.0, 0.4, 3.0]).sliding([4.0, 6.0, 0.0], "seconds = 2")];
        let mut trial = site.on_floor(&lift);
        trial.hold(wait, STILL);
        let seat = trial.feet() - trial.place_of(0);
        trial.reload(&lift);
        assert_always(&trial.hold(0.5, STILL), is_grounded);
        assert_near((trial.feet() - trial.place_of(0)).distance(seat), 0.0, 0.005);
    }
}

#[test]
fn a_crate_stays_where_it_was_pushed_unless_the_edit_moves_it() {
    let at = |z: f32| [cube([0.0, 0.0, z], 1.0).with("name = 'box'")];
    let mut trial = HOME.on_floor(&at(-1.0));
    trial.hold(1.0, FORWARD);
    trial.hold(1.0, STILL);
    let pushed = trial.place_of(0);
    assert!(pushed.z < -3.0);
    for (home, expected) in [(-1.0, pushed.z), (8.0, 8.0)] {
        trial.reload(&at(home));
        trial.hold(0.5, STILL);
        assert_near(trial.place_of(0).z, expected, 0.01);
    }
}

#[test]
fn a_named_gate_that_is_nudged_goes_on_from_where_it_had_got_to() {
    let parts = |x: f32| {
        [
            marker("switch", [0.0; 3]).with("name = 'a'"),
            block([x, 1.0, 0.0], Vec3::ONE).sliding([0.0, 4.0, 0.0], "seconds = 2").with("name = 'gate'\nwhen = 'a'"),
        ]
    };
    let mut trial = HOME.on_floor(&parts(5.0));
    trial.hold(1.0, STILL);
    trial.reload(&parts(5.1));
    assert_near(trial.place_of(1).y, 3.0, 0.1);
}
