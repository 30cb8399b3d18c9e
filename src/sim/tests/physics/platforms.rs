use crate::sim::character::shortest_turn;
use crate::sim::tests::rig::*;

fn deck() -> Part {
    block([0.0, -0.25, 0.0], [8.0, 0.5, 8.0])
}

#[test]
fn blocks_and_dot_planes_that_rise_sink_slide_and_pause_carry_it() {
    for (site, offset) in sweep([[0.0, 6.0, 0.0], [0.0, -6.0, 0.0], [7.0, 0.0, 0.0], [-3.0, 4.0, 5.0]]) {
        for part in [deck(), sized("dots", Vec3::ZERO, [8.0; 3])] {
            for timing in ["seconds = 3, pause = 0.5", "seconds = 0.4, pause = 0.2"] {
                let mut trial = site.start([1.0, 0.0, 2.0], &[part.clone().sliding(offset, timing)]);
                let seat = trial.feet() - trial.place_of(0);
                for _ in 0..ticks(7.0) {
                    assert!(is_grounded(&trial.tick(STILL)), "{timing}");
                    assert_near((trial.feet() - trial.place_of(0)).distance(seat), 0.0, 0.02);
                }
            }
        }
    }
}

#[test]
fn a_mover_reaches_its_far_end_on_time_and_rests_there() {
    let mut trial = HOME.start(Vec3::ZERO, &[deck().sliding([4.0, 0.0, 0.0], "seconds = 2, pause = 1")]);
    for (seconds, x) in [(1.0, 2.0), (1.0, 4.0), (1.0, 4.0), (1.0, 2.0), (1.0, 0.0), (1.0, 0.0)] {
        trial.hold(seconds, STILL);
        assert_near(trial.place_of(0).x, x, 1e-3);
    }
}

#[test]
fn a_spinning_platform_carries_it_round_and_turns_it() {
    for (site, spin) in sweep([20.0, -90.0, 240.0_f32]) {
        let mut trial = site.start([3.0, 0.0, 0.0], &[deck().with(&format!("motion = {{ spin = {spin} }}"))]);
        for (tick, robot) in (1..).zip(trial.hold(6.0, STILL)) {
            let angle = spin.to_radians() * DT * tick as f32;
            assert!(is_grounded(&robot));
            assert_near(robot.feet.distance(Quat::from_rotation_y(angle) * Vec3::X * 3.0), 0.0, 0.02);
            assert_near(shortest_turn(robot.heading, angle), 0.0, 0.01);
        }
    }
}

#[test]
fn a_jump_keeps_the_platforms_velocity() {
    for (site, velocity) in sweep([vec3(4.0, 0.0, 0.0), vec3(0.0, 3.0, 0.0), vec3(-2.0, -2.0, 1.0)]) {
        // Half-way, an eased slide moves at 1.5 times its mean speed, and hardly accelerates.
        let mut trial = site.start(Vec3::ZERO, &[deck().sliding(velocity * 20.0 / 1.5, "seconds = 20")]);
        trial.hold(10.0, STILL);
        let seat = trial.feet() - trial.place_of(0);
        let path = trial.until(JUMP, is_grounded);
        assert_near(path[0].velocity.distance(velocity + Vec3::Y * RISE_GRAVITY * (0.38 - DT)), 0.0, 0.05);
        assert_near((trial.feet() - trial.place_of(0)).distance(seat), 0.0, 0.03);
    }
}

#[test]
fn it_lands_on_a_lift_coming_up_to_meet_it() {
    for (site, seconds) in sweep([0.8, 2.0, 6.0]) {
        let mut trial =
            site.start([0.0, 9.0, 0.0], &[deck().sliding([0.0, 12.0, 0.0], &format!("seconds = {seconds}"))]);
        for _ in 0..ticks(2.0) {
            assert!(trial.tick(STILL).feet.y > trial.place_of(0).y + 0.24);
        }
        assert_eq!((trial.landings(), trial.count(EventKind::RESPAWN)), (1, 0));
    }
}

#[test]
fn a_moving_wall_pushes_it_along() {
    for (site, (seconds, thickness)) in sweep([(4.0, 1.0), (1.0, 1.0), (0.5, 0.1), (0.25, 0.1), (0.25, 2.0)]) {
        let wall = slab([0.0, 3.0], [1.0, 1.0 + thickness]).sliding([0.0, 0.0, 8.0], &format!("seconds = {seconds}"));
        for input in [STILL, FORWARD] {
            let mut trial = site.on_floor(std::slice::from_ref(&wall));
            for _ in 0..ticks(seconds) {
                let robot = trial.tick(input);
                assert!(robot.feet.z - RADIUS > trial.place_of(0).z + thickness / 2.0 - 0.05, "{robot:?}");
                assert!(is_grounded(&robot) && robot.feet.y.abs() < 0.003, "{robot:?}");
            }
        }
    }
}

#[test]
fn crushed_by_a_lift_a_press_or_a_wall_it_respawns_once() {
    for (site, seconds) in sweep([0.5, 2.0, 8.0]) {
        let timing = &format!("seconds = {seconds}, pause = 9");
        let lift = [slab([-0.5, 0.1], [2.0, 6.0]).sliding([0.0, 3.0, 0.0], timing), slab([3.0, 4.0], [2.0, 6.0])];
        let press = [slab([3.0, 4.0], [2.0, 6.0]).sliding([0.0, -3.0, 0.0], timing), floor()];
        let vice = [slab([0.0, 3.0], [6.0, 7.0]).sliding([0.0, 0.0, 3.0], timing), slab([0.0, 3.0], [2.0, 3.0])];
        for parts in [lift, press, vice] {
            let mut trial = site.start([0.0, 0.1, -4.0], &parts);
            // The same scene, but with a safe place to respawn.
            trial.reload(&parts);
            assert_always(&trial.hold(seconds, STILL), |robot| robot.feet.y > -0.05 && robot.feet.y < 3.05 - HEIGHT);
            assert_eq!(trial.count(EventKind::RESPAWN), 1, "{parts:?}");
        }
    }
}

#[test]
fn a_wall_scrapes_it_off_a_platform_without_harm() {
    for site in sites() {
        let ferry = block([0.0, 0.25, 0.0], [3.0, 0.5, 3.0]).sliding([0.0, 0.0, -9.0], "seconds = 3");
        let mut trial = site.start([0.0, 0.5, 0.0], &[ferry, slab([0.6, 4.0], [3.0, 4.0]), floor()]);
        assert_always(&trial.hold(3.0, STILL), |robot| robot.feet.z > RADIUS - 3.01);
        assert_near(trial.feet().y, 0.0, 0.003);
        assert_eq!(trial.count(EventKind::RESPAWN), 0);
    }
}

#[test]
fn movers_carry_crates_even_after_a_long_pause() {
    for (site, offset) in sweep([[0.0, 4.0, 0.0], [0.0, -4.0, 0.0], [5.0, 0.0, 0.0]]) {
        let parts = [deck().sliding(offset, "seconds = 3, pause = 4"), cube([2.0, 0.0, 2.0], 1.0)];
        let mut trial = site.start(Vec3::ZERO, &parts);
        for _ in 0..ticks(11.0) {
            trial.tick(STILL);
            assert_near((trial.place_of(1) - trial.place_of(0)).distance(vec3(2.0, 0.75, 2.0)), 0.0, 0.1);
        }
    }
}

#[test]
fn it_runs_on_a_moving_platform_as_on_a_still_one() {
    for (site, offset) in sweep([[0.0, 9.0, 0.0], [0.0, -9.0, 0.0], [9.0, 0.0, 0.0], [0.0, 3.0, 9.0]]) {
        let mut trial = site.start([0.0, 0.0, 3.5], &[deck().sliding(offset, "seconds = 1.5")]);
        assert_always(&trial.hold(1.0, FORWARD), is_grounded);
        let run = RUN - RUN * RUN / (2.0 * 50.0) + RUN * DT / 2.0;
        assert_near((trial.feet() - trial.place_of(0)).distance(vec3(0.0, 0.25, 3.5 - run)), 0.0, 0.02);
    }
}

#[test]
fn a_spinning_bar_sweeps_it_aside_or_round_but_never_passes_through_it() {
    for (site, spin) in sweep([30.0, -180.0, 720.0]) {
        let bar = block([0.0, 1.0, 0.0], [8.0, 0.3, 0.1]).with(&format!("motion = {{ spin = {spin} }}"));
        let mut trial = site.start([0.0, 0.0, 2.0], &[bar, floor()]);
        for (tick, robot) in (1..).zip(trial.hold(5.0, STILL)) {
            let seen_from_bar = Quat::from_rotation_y(-f32::to_radians(spin) * DT * tick as f32) * robot.feet;
            assert!(seen_from_bar.z > RADIUS || seen_from_bar.length() > 4.0, "{robot:?}");
            assert!(is_grounded(&robot));
        }
    }
}

#[test]
fn a_mover_takes_robot_and_crate_together_whether_side_by_side_or_stacked() {
    for (site, offset) in sweep([[0.0, 9.0, 0.0], [0.0, -9.0, 0.0], [0.0, 0.0, 9.0], [0.0, 0.0, -9.0]]) {
        for feet in [[0.0, 1.0, 0.0], [0.0, 0.0, 0.5 + RADIUS]] {
            let mut trial = site.start(feet, &[deck().sliding(offset, "seconds = 3"), cube([0.0; 3], 1.0)]);
            for _ in 0..ticks(6.0) {
                let (robot, deck) = (trial.tick(STILL), trial.place_of(0) + Vec3::Y * 0.25);
                assert!(is_grounded(&robot));
                assert_near(robot.feet.distance(deck + Vec3::from(feet)), 0.0, 0.1);
                assert_near(trial.place_of(1).distance(deck + Vec3::Y * 0.5), 0.0, 0.1);
            }
        }
    }
}

#[test]
fn crates_and_robot_keep_their_places_on_a_turntable_for_turn_after_turn() {
    for (site, spin) in sweep([40.0, -90.0_f32]) {
        let table = deck().with(&format!("motion = {{ spin = {spin} }}"));
        let mut trial = site.start([-3.0, 0.0, 0.0], &[table, cube([1.5, 0.0, 0.0], 1.0), cube([1.5, 1.0, 0.0], 0.5)]);
        let mut seats_after = |seconds: f32| {
            trial.hold(seconds, STILL);
            let back = Quat::from_rotation_y(-spin.to_radians() * DT * trial.game.sim.tick as f32);
            [trial.feet(), trial.place_of(1), trial.place_of(2)].map(|place| back * place)
        };
        // They slip at first, since the table starts at full speed.
        for (first, last) in seats_after(2.0).into_iter().zip(seats_after(20.0)) {
            assert_near(first.distance(last), 0.0, if site.origin.length() < 100.0 { 0.003 } else { 0.03 });
        }
    }
}

#[test]
fn a_turntable_still_flings_off_a_crate_that_friction_cannot_hold() {
    // At 3 m and 120 degrees a second it would take 13 m/s², and friction gives 10.
    let mut trial = HOME.start(Vec3::ZERO, &[deck().with("motion = { spin = 120 }"), cube([3.0, 0.0, 0.0], 1.0)]);
    assert!((0..ticks(4.0)).any(|_| {
        trial.tick(STILL);
        trial.place_of(1).y < -1.0
    }));
}

#[test]
fn a_jump_clears_a_lift_however_fast_that_sinks() {
    for (site, speed) in sweep([10.3, 10.5, 10.6, 12.0, 18.0]) {
        let mut trial = site.start(Vec3::ZERO, &[deck().sliding([0.0, -speed * 10.0 / 1.5, 0.0], "seconds = 10")]);
        trial.hold(4.8, STILL);
        let gaps = (0..ticks(0.4)).map(|_| trial.tick(JUMP).feet.y - trial.place_of(0).y - 0.25);
        // All of it is a fall, as seen from the ground.
        assert_near(gaps.fold(0.0, f32::max), (RISE_GRAVITY * 0.38).powi(2) / (2.0 * FALL_GRAVITY), 0.2);
    }
}

#[test]
fn a_spawn_or_checkpoint_on_a_mover_is_wherever_that_has_got_to() {
    for (site, (start, lamp)) in sweep([(0.0, None), (1.0, None), (0.0, Some(15.0))]) {
        let mut parts = vec![deck().sliding([30.0, 0.0, 0.0], "seconds = 5, pause = 1")];
        parts.extend(lamp.map(|x| marker("checkpoint", [x, 0.0, 0.0])));
        let mut trial = site.start([0.0, start, 0.0], &parts);
        trial.hold(4.0, STILL);
        trial.tick(RESPAWN);
        assert_always(&trial.hold(3.0, STILL), is_grounded);
        assert_near(trial.feet().distance(trial.place_of(0)), 0.25, 0.8);
    }
}

#[test]
fn a_spawn_whose_floor_is_switched_off_moves_to_the_nearest_floor() {
    for (site, bridge) in sites().flat_map(|site| [(site, deck()), (site, sized("dots", Vec3::ZERO, [8.0; 3]))]) {
        let valve = marker("switch", [0.0, 0.0, -7.0]).with("name = 'a'\nkind = 'valve'");
        let mut trial =
            site.start(Vec3::ZERO, &[bridge.with("when = '!a'"), valve, block([0.0, -1.0, -8.0], [8.0, 2.0, 8.0])]);
        trial.until(FORWARD, |robot| robot.feet.z < -7.0);
        trial.hold(1.0, STILL);
        trial.tick(RESPAWN);
        assert_always(&trial.hold(1.0, STILL), is_grounded);
    }
}

#[test]
fn a_crate_is_pushed_across_a_ferry_as_across_a_floor() {
    for (site, ferry) in sweep([-60.0, 60.0]) {
        let parts =
            [slab([-1.0, 0.0], [-9.0, 9.0]).sliding([0.0, 0.0, ferry], "seconds = 20"), cube([0.0, 0.0, -0.9], 1.0)];
        let mut trial = site.start(Vec3::ZERO, &parts);
        trial.hold(9.0, STILL);
        trial.hold(2.0, FORWARD);
        assert_near(trial.place_of(0).z - trial.place_of(1).z, 0.9 + 2.0 * 2.8, 0.4);
    }
}

#[test]
fn a_wall_takes_away_the_speed_that_a_jump_kept_from_a_ferry() {
    // Half-way, the ferry passes under the beam at 4 m/s. The robot hits the beam and rises past it.
    let ferry = deck().sliding([0.0, 0.0, -8.0], "seconds = 3");
    let mut trial = HOME.start(Vec3::ZERO, &[ferry, slab([0.1, 1.0], [4.5, 4.6]), slab([-9.0, -8.0], [-20.0, 20.0])]);
    trial.hold(1.5, STILL);
    let path = trial.hold(0.38, JUMP);
    assert_near(peak(&path), 2.0, 0.02);
    assert_near(trial.robot().velocity.z, 0.0, 0.05);
}
