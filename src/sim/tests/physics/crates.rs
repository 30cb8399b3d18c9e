use crate::sim::tests::rig::*;

#[test]
fn a_dropped_crate_falls_at_twice_earths_gravity_and_rests_on_the_floor() {
    for site in sites() {
        let mut trial = site.on_floor(&[cube([3.0, 5.0, 0.0], 1.0)]);
        trial.hold(0.5, STILL);
        assert_near(trial.place_of(0).y, 5.5 - 20.0 * 0.5 * 0.5 / 2.0, 0.1);
        trial.hold(2.0, STILL);
        assert_near(trial.place_of(0).distance(vec3(3.0, 0.5, 0.0)), 0.0, 0.05);
    }
}

#[test]
fn a_pushed_crate_slides_at_pushing_speed_and_is_not_launched() {
    for (site, (side, tilt)) in sweep([(0.5, 1.0), (1.0, 1.0), (1.0, 0.4), (2.0, 1.0)]) {
        let mut trial = site.on_floor(&[cube([0.0, 0.0, -2.0 - side / 2.0], side)]);
        trial.until(steer(0.0, tilt), |robot| robot.pushing.is_some());
        let start = trial.place_of(0);
        for _ in 0..ticks(3.0) {
            let before = trial.place_of(0);
            let robot = trial.tick(steer(0.0, tilt));
            assert!(is_grounded(&robot) && robot.feet.y < 0.003, "{robot:?}");
            assert!(trial.place_of(0).distance(before) / DT < 2.8 * 1.1);
            assert_near(trial.place_of(0).y, side / 2.0, 0.03);
        }
        let pushed = trial.place_of(0);
        assert_near(start.z - pushed.z, 2.8 * tilt * 3.0, if side > 1.0 { 2.0 } else { 0.6 });
        trial.hold(1.0, STILL);
        // Friction of 0.5 under a gravity of 20 stops it within v² / 20.
        assert_near(trial.place_of(0).distance(pushed), 0.0, 2.8 * 2.8 / 20.0 + 0.05);
    }
}

#[test]
fn a_crate_against_a_wall_or_too_heavy_stops_the_robot() {
    for (site, (side, wall)) in sweep([(1.0, 3.0), (3.0, 30.0)]) {
        let mut trial = site.on_floor(&[cube([0.0, 0.0, -1.0 - side / 2.0], side), slab([0.0, 3.0], [wall, 31.0])]);
        trial.hold(2.0, FORWARD);
        let face = if side > 2.0 { 1.0 } else { wall - side };
        assert_always(&trial.hold(1.0, FORWARD), |robot| (robot.feet.z + face - RADIUS).abs() < 0.05);
    }
}

#[test]
fn standing_on_a_crate_moves_neither_and_a_jump_from_it_is_a_plain_jump() {
    for (site, (side, aside)) in sweep([(0.5, 0.0), (1.0, 0.0), (1.0, 0.45), (2.0, 0.9)]) {
        let mut trial = site.start([aside, side + 2.0, 0.0], &[cube([0.0; 3], side), floor()]);
        trial.until(STILL, is_grounded);
        let top = vec3(aside, side, 0.0);
        assert_always(&trial.hold(3.0, STILL), |robot| is_grounded(robot) && robot.feet.distance(top) < 0.02);
        assert_near(peak(&trial.until(JUMP, is_grounded)), side + 2.0, 0.02);
        assert_near(trial.feet().distance(top), 0.0, 0.02);
    }
}

#[test]
fn a_crate_dropped_on_the_robot_does_not_press_it_into_the_floor() {
    for (site, height) in sweep([2.0, 6.0, 20.0]) {
        let mut trial = site.on_floor(&[cube([0.1, height, 0.0], 1.0)]);
        assert_always(&trial.hold(3.0, STILL), |robot| robot.feet.y.abs() < 0.01 && robot.feet.length() < 1.0);
        assert_eq!(trial.count(EventKind::RESPAWN), 0);
    }
}

#[test]
fn a_crate_rammed_into_the_robot_never_presses_it_into_a_wall() {
    for (site, seconds) in sweep([0.2, 0.5, 2.0]) {
        let ram = slab([0.0, 1.0], [-5.0, -4.0]).sliding([0.0, 0.0, -3.0], &format!("seconds = {seconds}"));
        let mut trial = site.on_floor(&[ram, cube([0.0, 0.0, 3.0], 1.0), slab([0.0, 5.0], [0.4, 0.5])]);
        assert_always(&trial.hold(3.0, STILL), |robot| robot.feet.z > RADIUS - 0.41 && robot.feet.y > -0.01);
    }
}

#[test]
fn a_crate_pushed_out_of_the_level_comes_home() {
    let mut trial = HOME.start(Vec3::ZERO, &[cube([0.0, 0.0, -1.5], 1.0), slab([-1.0, 0.0], [-3.0, 3.0])]);
    trial.until(FORWARD, |robot| robot.feet.z < -2.3);
    trial.hold(0.5, BACK);
    assert!(trial.place_of(0).y < 0.0);
    trial.hold(4.0, STILL);
    assert_near(trial.place_of(0).distance(vec3(0.0, 0.5, -1.5)), 0.0, 0.01);
}

#[test]
fn a_crate_slides_over_the_seams_of_a_tiled_floor() {
    let mut parts = vec![cube([0.0, 0.0, -1.0], 1.0)];
    parts.extend((-1..12).map(|tile| slab([-1.0, 0.0], [tile as f32 * 1.5, (tile + 1) as f32 * 1.5])));
    for site in sites() {
        let mut trial = site.start(Vec3::ZERO, &parts);
        for _ in 0..ticks(4.0) {
            trial.tick(FORWARD);
            assert_near(trial.place_of(0).y, 0.5, 0.03);
        }
        assert_near(trial.place_of(0).z, -1.0 - 2.8 * 4.0, 0.8);
    }
}

#[test]
fn a_crate_no_higher_than_a_step_is_walked_over_and_gives_no_speed() {
    for (site, tilt) in sweep([0.3, 1.0]) {
        let mut trial = site.on_floor(&[sized("crate", [0.0, 0.15, -2.0], [1.0, 0.3, 1.0])]);
        let path = trial.until(steer(0.0, tilt), |robot| robot.feet.z < -4.0);
        assert_near(peak(&path), 0.3, 0.02);
        assert!(velocities(&path).all(|velocity| velocity.with_y(0.0).length() < RUN * tilt + 0.05));
    }
}

#[test]
fn brushing_along_a_crate_does_not_push_it() {
    let mut trial = HOME.on_floor(&[sized("crate", [2.0, 0.5, -0.7], [8.0, 1.0, 0.5])]);
    assert_always(&trial.hold(0.8, steer(60.0, 1.0)), |robot| robot.pushing.is_none());
    assert_near(trial.feet().z, RADIUS - 0.45, 0.01);
}

#[test]
fn the_robot_follows_a_crate_that_it_pushes_without_a_stutter() {
    let mut trial = HOME.on_floor(&[cube([0.0, 0.0, -1.0], 1.0)]);
    trial.hold(1.0, FORWARD);
    velocities(&trial.hold(2.0, FORWARD)).for_each(|velocity| assert_near(-velocity.z, 2.8, 0.3));
}

#[test]
fn a_low_kerb_stops_a_crate_however_it_is_pushed() {
    let cases =
        [(0.5, 0.1, 0.0), (0.8, 0.2, 25.0), (1.0, 0.05, 0.0), (1.3, 0.28, 0.0), (1.3, 0.1, 45.0), (2.0, 0.3, 10.0)];
    for (site, (side, height, turn)) in sweep(cases) {
        let pushed = cube([0.0, 0.0, -0.5 - side], side).turned([0.0, turn, 0.0]);
        let mut trial = site.on_floor(&[pushed, slab([0.0, height], [5.0, 5.4])]);
        for _ in 0..ticks(4.0) {
            let toward = trial.place_of(0) - trial.feet();
            trial.tick(steer(toward.x.atan2(-toward.z).to_degrees(), 1.0));
            assert_near(trial.place_of(0).y, side / 2.0, 0.04);
        }
        assert_near(trial.place_of(0).z, -5.0 + side * 0.6, side * 0.12 + 0.02);
    }
}

#[test]
fn a_low_kerb_stops_a_crate_that_a_current_carries() {
    for site in sites() {
        let current = stream([0.0, 1.0, -10.0], [4.0, 2.0, 18.0], [0.0, 0.0, -6.0]);
        let mut trial = site.on_floor(&[cube([0.0, 0.0, -3.0], 1.0), slab([0.0, 0.2], [8.0, 8.4]), current]);
        trial.hold(4.0, STILL);
        assert_near(trial.place_of(0).distance(vec3(0.0, 0.5, -7.5)), 0.0, 0.1);
    }
}

#[test]
fn respawning_by_choice_puts_back_every_crate_that_holds_no_plate() {
    for (kind, stays) in [("plate", true), ("valve", false)] {
        let switch = marker("switch", [0.0, 0.0, -6.0]).with(&format!("name = 'a'\nkind = '{kind}'"));
        let (near, far) = (cube([0.0, 0.0, -1.5], 1.0), cube([0.0, 0.0, -3.0], 1.0));
        let mut trial = HOME.on_floor(&[near, far, switch, slab([0.0, 3.0], [6.0, 7.0])]);
        trial.hold(3.0, FORWARD);
        assert_near(trial.place_of(0).z, -4.5, 0.1);
        trial.tick(RESPAWN);
        trial.hold(0.5, STILL);
        assert_near(trial.place_of(1).z, if stays { -5.5 } else { -3.0 }, 0.1);
        assert_near(trial.place_of(0).z, -1.5, 0.1);
    }
}

#[test]
fn a_crate_that_starts_on_a_mover_is_put_back_on_it() {
    let ferry = block([5.0, 2.0, 0.0], [3.0, 1.0, 3.0]).sliding([0.0, 0.0, -9.0], "seconds = 3, pause = 9");
    for site in sites() {
        let mut trial = site.on_floor(&[cube([5.0, 2.5, 0.0], 1.0), ferry.clone()]);
        trial.hold(4.0, STILL);
        trial.tick(RESPAWN);
        trial.hold(1.0, STILL);
        assert_near(trial.place_of(0).distance(vec3(5.0, 3.0, -9.0)), 0.0, 0.02);
    }
}
