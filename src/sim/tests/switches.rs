use super::rig::*;

/// A switch called `a`, 2 m ahead.
fn switch(keys: &str) -> Part {
    marker("switch", [0.0, 0.0, -2.0]).with("name = 'a'").with(keys)
}

fn changes(trial: &Trial) -> [usize; 2] {
    [EventKind::SWITCH_ON, EventKind::SWITCH_OFF].map(|kind| trial.count(kind))
}

fn run_until_it_switches(trial: &mut Trial) {
    let has_switched = (0..ticks(5.0)).any(|_| {
        trial.tick(FORWARD);
        changes(trial) != [0, 0]
    });
    assert!(has_switched, "{:?}", trial.robot());
}

fn step_on(trial: &mut Trial) {
    trial.until(FORWARD, |robot| robot.feet.z < -1.7);
}

#[test]
fn a_plate_follows_the_robot_a_valve_latches_and_a_toggle_changes_over() {
    for (site, (kind, after_each_visit)) in
        sweep([("plate", [[1, 1], [2, 2]]), ("valve", [[1, 0], [1, 0]]), ("toggle", [[1, 0], [1, 1]])])
    {
        let mut trial = site.on_floor(&[switch(&format!("kind = '{kind}'"))]);
        for expected in after_each_visit {
            step_on(&mut trial);
            trial.hold(1.0, STILL);
            trial.hold(0.6, BACK);
            assert_eq!(changes(&trial), expected);
        }
    }
}

#[test]
fn a_crate_holds_a_plate_down_even_asleep_but_does_not_turn_a_valve() {
    for (site, (kind, on)) in sweep([("plate", 1), ("valve", 0)]) {
        let mut trial = site.on_floor(&[switch(&format!("kind = '{kind}'")), cube([0.0, 1.0, -2.0], 1.0)]);
        trial.hold(6.0, STILL);
        assert_eq!(changes(&trial), [on, 0]);
    }
}

#[test]
fn a_timed_switch_goes_off_that_long_after_its_last_touch() {
    for kind in ["plate", "valve", "toggle"] {
        let mut trial = HOME.on_floor(&[switch(&format!("kind = '{kind}'\nseconds = 2"))]);
        step_on(&mut trial);
        trial.hold(3.0, STILL);
        trial.tick(RESPAWN);
        trial.hold(2.0 - 2.0 * DT, STILL);
        assert_eq!(changes(&trial), [1, 0], "{kind}");
        trial.tick(STILL);
        assert_eq!(changes(&trial), [1, 1], "{kind}");
    }
}

#[test]
fn a_gate_opens_while_its_switch_is_on_and_turns_back_from_where_it_is() {
    for (site, (when, shut, open)) in sweep([("a", 1.0, 5.0), ("!a", 5.0, 1.0)]) {
        let gate =
            slab([0.0, 2.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 2").with(&format!("when = '{when}'"));
        let mut trial = site.on_floor(&[gate, switch("")]);
        trial.hold(1.0, STILL);
        assert_near(trial.place_of(0).y, shut, 1e-3);
        step_on(&mut trial);
        trial.hold(3.0, STILL);
        assert_near(trial.place_of(0).y, open, 1e-3);
        trial.tick(RESPAWN);
        trial.hold(1.0, STILL);
        assert_near(trial.place_of(0).y, 3.0, 1e-3);
        for input in [FORWARD; 20].into_iter().chain([STILL; 120]) {
            let before = trial.place_of(0).y;
            trial.tick(input);
            assert_near(trial.place_of(0).y, before, 1.5 * 4.0 / 2.0 * DT + 1e-3);
        }
        assert_near(trial.place_of(0).y, open, 1e-3);
    }
}

#[test]
fn a_shuttle_runs_only_while_its_switch_is_on() {
    let ferry = slab([0.0, 2.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 2, shuttle = true").with("when = 'a'");
    let mut trial = HOME.on_floor(&[ferry, switch("")]);
    run_until_it_switches(&mut trial);
    trial.hold(3.0 - DT, STILL);
    trial.tick(RESPAWN);
    trial.hold(1.5, STILL);
    assert_near(trial.place_of(0).y, 3.0, 1e-3);
}

#[test]
fn a_wall_is_there_only_while_its_condition_holds() {
    for (site, (when, blocks)) in sweep([("a", true), ("!a", false)]) {
        let mut trial =
            site.on_floor(&[slab([0.0, 3.0], [5.0, 6.0]).with(&format!("when = '{when}'")), switch("kind = 'valve'")]);
        trial.hold(2.0, FORWARD);
        assert_eq!(trial.feet().z > -5.0, blocks);
    }
}

#[test]
fn a_wall_that_appears_on_the_robot_moves_it_aside() {
    for (site, near) in sweep([1.2, 0.9, 0.6]) {
        let mut trial = site.on_floor(&[slab([0.0, 9.0], [near, 4.0]).with("when = 'a'"), switch("kind = 'valve'")]);
        assert_always(&trial.hold(1.0, FORWARD), |robot| robot.feet.y > -0.003);
        assert_near(trial.feet().z, RADIUS - near, 0.003);
        assert_eq!(trial.count(EventKind::RESPAWN), 0);
    }
}

#[test]
fn a_dot_plane_unfolds_from_its_near_edge_and_then_bears_the_robot() {
    for site in sites() {
        let bridge = sized("dots", [0.0, 0.0, -9.0], [3.0, 0.0, 12.0]).with("when = 'a'");
        let parts = [bridge, switch("kind = 'valve'"), slab([-1.0, 0.0], [-1.0, 3.0])];
        let mut trial = site.start(Vec3::ZERO, &parts);
        run_until_it_switches(&mut trial);
        trial.hold(0.3, FORWARD);
        let sim = &trial.game.sim;
        let collider = &sim.physics.colliders
            [sim.component::<rapier3d::prelude::ColliderHandle>(sim.level_entities()[0]).unwrap()];
        assert_near(collider.shape().compute_local_aabb().extents().z, 6.0, 0.01);
        assert_near(collider.translation().distance(site.origin), 6.0, 0.01);
        assert_always(&trial.until(FORWARD, |robot| robot.feet.z < -14.0), is_grounded);
    }
}

#[test]
fn a_sleeping_crate_falls_when_its_shelf_vanishes_and_a_switched_crate_falls_when_it_appears() {
    for site in sites() {
        let shelf = slab([2.0, 3.0], [7.0, 9.0]).with("when = '!a'");
        let spare = cube([5.0, 3.0, 0.0], 1.0).with("when = 'a'");
        let mut trial = site.on_floor(&[cube([0.0, 3.0, -8.0], 1.0), spare, shelf, switch("kind = 'valve'")]);
        trial.hold(5.0, STILL);
        (0..2).for_each(|part| assert_near(trial.place_of(part).y, 3.5, 0.02));
        step_on(&mut trial);
        trial.hold(2.0, STILL);
        (0..2).for_each(|part| assert_near(trial.place_of(part).y, 0.5, 0.02));
    }
}

#[test]
fn a_second_goal_turns_on_its_own_signal() {
    let gate = slab([5.0, 6.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 1").with("when = 'second'");
    let goals = [("first", -2.0), ("second", -6.0)]
        .map(|(name, z)| marker("goal", [0.0, 0.0, z]).with(&format!("name = '{name}'")));
    let mut trial = HOME.on_floor(&[&[gate], &goals[..]].concat());
    trial.hold(2.5, FORWARD);
    assert_near(trial.place_of(0).y, 9.5, 1e-3);
    assert_eq!(trial.count(EventKind::GOAL), 1);
}
