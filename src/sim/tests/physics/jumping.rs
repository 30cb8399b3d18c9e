use crate::sim::tests::rig::*;

#[test]
fn a_held_jump_peaks_at_two_metres_after_0_38_seconds_and_falls_faster() {
    for (site, input) in sweep([JUMP, LEAP]) {
        let mut trial = site.on_floor(&[]);
        let path = trial.until(input, is_grounded);
        assert_near(peak(&path), 2.0, 0.005);
        let apex = path.iter().position(|robot| robot.feet.y == peak(&path)).unwrap() + 1;
        assert_near(apex as f32 * DT, 0.38, DT);
        assert_near((path.len() - apex) as f32 * DT, (2.0 * 2.0 / FALL_GRAVITY).sqrt(), DT);
        trial.hold(1.0, input);
        assert_eq!((trial.count(EventKind::JUMP), trial.landings()), (1, 1), "holding on does not jump again");
    }
}

#[test]
fn a_tap_jumps_0_7_metres_and_a_longer_press_never_jumps_lower() {
    let height = |held: u32| {
        let mut trial = HOME.on_floor(&[]);
        peak(&[trial.hold(held as f32 * DT, JUMP), trial.hold(1.0, STILL)].concat())
    };
    assert_near(height(1), 0.7, 0.01);
    for held in 1..30 {
        assert!((-0.005..0.2).contains(&(height(held + 1) - height(held))), "held for {held} ticks");
    }
}

#[test]
fn a_long_fall_is_capped_and_ends_on_even_the_thinnest_floor() {
    for (site, height) in sweep([40.0, 40.13, 40.31]) {
        let mut trial = site.start([0.0, height, 0.0], &[slab([-0.02, 0.0], [-5.0, 5.0])]);
        for (tick, robot) in (1..).zip(trial.until(STILL, is_grounded)).filter(|(_, robot)| !is_grounded(robot)) {
            assert_near(-robot.velocity.y, (FALL_GRAVITY * DT * tick as f32).min(28.0), 0.01);
        }
        assert_near(trial.feet().y, 0.0, 0.002);
        let landings = trial.game.events.iter().filter(|event| event.kind == EventKind::LAND);
        assert_eq!(landings.map(|event| event.speed).collect::<Vec<_>>(), [28.0]);
    }
}

#[test]
fn a_jump_still_works_for_0_12_seconds_after_leaving_an_edge() {
    for (site, late) in sweep([1, 4, 7, 8, 12]) {
        let mut trial = site.start(Vec3::ZERO, &[slab([-1.0, 0.0], [-2.0, 2.0])]);
        trial.until(FORWARD, |robot| !is_grounded(robot));
        for _ in 1..late {
            trial.tick(FORWARD);
        }
        trial.tick(LEAP);
        assert_eq!(trial.count(EventKind::JUMP) == 1, late as f32 * DT <= 0.12);
    }
}

#[test]
fn there_is_no_second_jump_in_the_air() {
    let mut trial = HOME.on_floor(&[]);
    for _ in 0..5 {
        trial.tick(JUMP);
        trial.tick(STILL);
    }
    assert_eq!(trial.count(EventKind::JUMP), 1);
}

#[test]
fn a_jump_pressed_up_to_0_12_seconds_early_happens_on_landing() {
    for (site, early) in sweep([1, 4, 7, 8, 12]) {
        let dropped = || site.start([0.0, 3.0, 0.0], &[floor()]);
        let (fall, mut trial) = (dropped().until(STILL, is_grounded).len(), dropped());
        trial.hold((fall - early) as f32 * DT, STILL);
        trial.hold(0.5, JUMP);
        assert_eq!(trial.count(EventKind::JUMP) == 1, early as f32 * DT <= 0.12);
    }
}

#[test]
fn a_low_ceiling_ends_the_rise_at_once() {
    for (site, (room, input)) in sweep([(0.02, JUMP), (0.3, JUMP), (0.3, LEAP), (1.5, LEAP)]) {
        let mut trial = site.on_floor(&[slab([HEIGHT + room, 5.0], [-20.0, 20.0])]);
        let path = trial.until(input, is_grounded);
        assert_near(peak(&path), room, 0.003);
        let top = path.iter().position(|robot| robot.feet.y > room - 0.001).unwrap();
        assert_near((path.len() - 1 - top) as f32 * DT, (2.0 * room / FALL_GRAVITY).sqrt(), 1.5 * DT);
    }
}

#[test]
fn a_head_that_clips_a_ceilings_edge_is_nudged_round_it() {
    for (site, (overlap, slips)) in sweep([(0.05, true), (0.15, true), (0.24, true), (0.33, false), (0.6, false)]) {
        let mut trial = site.on_floor(&[slab([2.5, 3.0], [RADIUS - overlap, 9.0])]);
        let path = trial.until(JUMP, is_grounded);
        if slips {
            assert_near(peak(&path), 2.0, 0.01);
            assert_near(trial.feet().z, overlap, 0.01);
        } else {
            assert_near(peak(&path), 2.5 - HEIGHT, 0.02);
        }
    }
}

#[test]
fn a_ledge_missed_by_under_0_2_metres_is_climbed() {
    for (site, (height, climbs)) in sweep([(1.0, true), (2.0, true), (2.18, true), (2.25, false), (2.4, false)]) {
        for distance in [RADIUS, 1.0, 2.0] {
            let mut trial = site.on_floor(&[slab([0.0, height], [distance, 30.0])]);
            trial.hold(1.5, LEAP);
            assert_near(trial.feet().y, if climbs { height } else { 0.0 }, 0.003);
        }
    }
}

#[test]
fn landing_on_a_ledges_very_edge_stands_still_or_falls_but_never_hangs() {
    for (site, beyond) in sweep([-0.1, 0.0, 0.1, 0.2, 0.24, 0.26, 0.3, 0.34]) {
        let mut trial = site.start([0.0, 4.0, beyond], &[floor(), slab([0.0, 3.0], [0.0, 5.0])]);
        trial.hold(1.5, STILL);
        let rest = trial.feet();
        assert_always(&trial.hold(0.5, STILL), |robot| is_grounded(robot) && robot.feet.distance(rest) < 0.001);
        // The round foot bears on an edge up to 45 degrees from its lowest point.
        let sag = RADIUS - (RADIUS * RADIUS - beyond.max(0.0).powi(2)).sqrt();
        assert_near(rest.y, if beyond < RADIUS * 0.5_f32.sqrt() { 3.0 - sag } else { 0.0 }, 0.003);
    }
}

#[test]
fn wedged_between_steep_faces_it_can_jump_out() {
    for (site, lean) in sweep([10.0, 20.0, 35.0]) {
        let face = |side: f32| block([side * 0.3, 0.0, 0.0], [0.5, 12.0, 6.0]).turned([0.0, 0.0, -side * lean]);
        let mut trial = site.start([0.05, 5.0, 0.0], &[face(1.0), face(-1.0)]);
        trial.hold(2.0, STILL);
        let rest = trial.feet();
        assert_always(&trial.hold(0.5, STILL), |robot| is_grounded(robot) && robot.feet.distance(rest) < 0.003);
        assert_eq!(trial.landings(), 1);
        assert_near(peak(&trial.hold(0.6, JUMP)), rest.y + 2.0, 0.02);
    }
}

#[test]
fn jump_held_through_a_respawn_does_not_jump_again() {
    let mut trial = HOME.on_floor(&[]);
    trial.hold(0.2, JUMP);
    trial.tick(Input { jump: true, ..RESPAWN });
    assert_always(&trial.hold(0.5, JUMP), is_grounded);
}

#[test]
fn it_jumps_its_full_height_from_a_slope_and_along_a_wall() {
    for (site, degrees) in sweep([20.0, 45.0, -45.0]) {
        let slope = block(Vec3::NEG_Y, [30.0, 1.0, 30.0]).turned([0.0, 0.0, degrees]);
        let mut trial = site.start(Vec3::Y * 0.5, &[slope, slab([-9.0, 9.0], [RADIUS, 2.0])]);
        trial.until(STILL, is_grounded);
        let rest = trial.feet();
        assert_near(peak(&trial.until(LEAP, is_grounded)), rest.y + 2.0, 0.005);
        assert_near(trial.feet().distance(rest), 0.0, 0.005);
    }
}

#[test]
fn one_press_is_one_jump_however_soon_it_lands() {
    let mut trial = HOME.on_floor(&[slab([HEIGHT + 0.02, 5.0], [-20.0, 20.0])]);
    trial.hold(0.5, JUMP);
    assert_eq!((trial.count(EventKind::JUMP), trial.landings()), (1, 1));
}

#[test]
fn letting_go_half_way_up_leaves_0_35_of_the_speed() {
    let mut trial = HOME.on_floor(&[]);
    trial.hold(0.2, JUMP);
    let (height, speed) = (trial.feet().y, 0.35 * RISE_GRAVITY * (0.38 - 0.2));
    assert_near(peak(&trial.hold(0.5, STILL)), height + speed * speed / (2.0 * RISE_GRAVITY), 0.005);
}

#[test]
fn a_sloping_ceiling_ends_the_rise_and_is_no_edge_to_slip_round() {
    for site in sites() {
        let mut trial = site.on_floor(&[block([0.0, 2.7, 0.0], [9.0, 0.2, 9.0]).turned([30.0, 0.0, 0.0])]);
        let touches_at = 2.7 - (0.1 + RADIUS) / 30_f32.to_radians().cos() - (HEIGHT - RADIUS);
        assert_near(peak(&trial.until(JUMP, is_grounded)), touches_at, 0.05);
    }
}
