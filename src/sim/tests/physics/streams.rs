use crate::sim::tests::rig::*;

fn flood(flow: [f32; 3]) -> Part {
    stream([0.0, 5.0, 0.0], [100.0, 10.0, 100.0], flow)
}

#[test]
fn a_current_adds_its_flow_to_the_robots_own_speed() {
    for (site, (input, own)) in sweep([(STILL, 0.0), (FORWARD, -RUN), (BACK, RUN)]) {
        let mut trial = site.on_floor(&[flood([2.0, 0.0, 4.0])]);
        trial.hold(0.3, input);
        let path = trial.hold(1.0, input);
        assert_always(&path, is_grounded);
        velocities(&path).for_each(|velocity| assert_near(velocity.distance(vec3(2.0, 0.0, 4.0 + own)), 0.0, 0.03));
    }
}

#[test]
fn overlapping_currents_give_no_boost_and_a_current_lets_go_at_its_end() {
    for site in sites() {
        let current = |z: f32| stream([0.0, 1.0, z], [4.0, 2.0, 6.0], [0.0, 0.0, -5.0]);
        let mut trial = site.on_floor(&[current(0.0), current(-4.0)]);
        assert!(velocities(&trial.hold(3.0, STILL)).all(|velocity| velocity.length() < 5.03));
        assert_near(trial.feet().z, -7.0 - RADIUS - 5.0 * 5.0 / (2.0 * 60.0), 5.0 * DT);
    }
}

#[test]
fn the_fiercest_current_does_not_carry_it_through_a_thin_wall() {
    for site in sites() {
        let river = stream([0.0, 2.0, 0.0], [9.0, 4.0, 300.0], [0.0, 0.0, -99.0]);
        let mut trial = site.on_floor(&[river, slab([0.0, 4.0], [90.0, 90.02])]);
        trial.hold(3.0, FORWARD);
        assert_near(trial.feet().z, RADIUS - 90.0, 0.005);
    }
}

#[test]
fn a_downpour_shortens_a_jump_by_its_weight() {
    for (site, flow) in sweep([2.0, 8.0]) {
        let mut trial = site.on_floor(&[flood([0.0, -flow, 0.0])]);
        assert_always(&trial.hold(0.2, STILL), is_grounded);
        assert_near(peak(&trial.hold(1.0, JUMP)), 2.0 * RISE_GRAVITY / (RISE_GRAVITY + 6.0 * flow), 0.02);
    }
}

#[test]
fn a_geyser_lifts_it_at_the_flows_speed_and_throws_it_above_the_top() {
    for (site, flow) in sweep([3.0, 8.0, 15.0]) {
        let mut trial = site.on_floor(&[flood([0.0, flow, 0.0])]);
        trial.until(STILL, |robot| robot.feet.y > 5.0);
        assert_near(trial.robot().velocity.y, flow, 0.01);
        let overshoot = flow * flow / (2.0 * RISE_GRAVITY);
        assert_near(peak(&trial.hold(2.5, STILL)), 10.0 + overshoot + flow * DT / 2.0, flow * DT);
        assert_eq!(trial.landings(), 0);
    }
}

#[test]
fn streams_carry_crates_at_the_flows_speed() {
    for (site, flow) in sweep([[3.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, -15.0, 0.0]]) {
        let height = if flow[1] < 0.0 { 9.0 } else { 0.0 };
        let mut trial = site.on_floor(&[cube([5.0, height, 5.0], 1.0), flood(flow)]);
        trial.hold(0.25, STILL);
        let before = trial.place_of(0);
        trial.hold(0.1, STILL);
        let velocity = (trial.place_of(0) - before) / 0.1;
        // A downpour only hurries a fall, which gravity then carries on.
        assert_near(velocity.distance(flow.into()), 0.0, if flow[1] < 0.0 { 20.0 * 0.2 } else { 0.2 });
    }
}

#[test]
fn a_crate_afloat_in_a_current_carries_its_rider_no_faster_than_the_water() {
    for site in sites() {
        let mut trial = site.start(
            [0.0, 1.0, 0.0],
            &[sized("crate", [0.0, 0.5, 0.0], [2.0, 1.0, 2.0]), flood([3.0, 0.0, 0.0]), floor()],
        );
        trial.hold(0.3, STILL);
        velocities(&trial.hold(1.0, STILL)).for_each(|velocity| assert_near(velocity.x, 3.0, 0.3));
    }
}

#[test]
fn a_geyser_lifts_a_crate_with_the_robot_on_it() {
    for site in sites() {
        let geyser = stream([0.0, 0.3, 0.0], [3.0, 0.6, 3.0], [0.0, 2.0, 0.0]);
        let mut trial = site.start([0.0, 1.0, 0.0], &[cube([0.0; 3], 1.0), geyser, floor()]);
        let path = trial.hold(1.0, STILL);
        assert_always(&path, is_grounded);
        assert_near(peak(&path), 1.6 + 2.0 * 2.0 / (2.0 * 20.0), 2.0 * 2.0 * DT);
    }
}

#[test]
fn still_water_does_not_slow_a_current_that_runs_through_it() {
    let mut trial = HOME.on_floor(&[flood([4.0, 0.0, 0.0]), flood([0.0; 3])]);
    trial.hold(0.3, STILL);
    assert_near(trial.robot().velocity.x, 4.0, 0.01);
}

#[test]
fn flung_out_of_a_current_it_loses_6_metres_a_second_each_second() {
    let mut trial =
        HOME.start([0.0, 60.0, 0.0], &[stream([0.0, 60.0, 0.0], [4.0, 9.0, 6.0], [0.0, 0.0, -9.0]), floor()]);
    trial.until(STILL, |robot| robot.feet.z < -3.0 - RADIUS);
    trial.hold(0.5, STILL);
    assert_near(-trial.robot().velocity.z, 9.0 - 6.0 * 0.5, 0.01);
}

#[test]
fn a_downpour_faster_than_any_fall_takes_it_down_at_the_flows_speed() {
    let mut trial =
        HOME.start([0.0, 90.0, 0.0], &[stream([0.0, 50.0, 0.0], [4.0, 100.0, 4.0], [0.0, -40.0, 0.0]), floor()]);
    trial.hold(0.5, STILL);
    assert_near(trial.robot().velocity.y, -40.0, 0.01);
}

#[test]
fn a_slight_rise_is_no_geyser_so_it_stands_and_jumps() {
    for (site, flow) in sweep([[3.0, 0.05, 0.0], [3.0, 1e-7, 0.0], [0.0, 1e-7, 0.0], [0.0, 0.4, -8.0]]) {
        let mut trial = site.on_floor(&[flood(flow)]);
        assert_always(&trial.hold(0.5, STILL), is_grounded);
        assert_near(peak(&trial.hold(1.0, JUMP)), 2.0, 0.02);
    }
    let upside_down = "[[place]]\nprefab = 'river'\nrotation = [0, 0, 180]\n[[prefab]]\nname = 'river'\n\
        water = [{ position = [0, 0, 0], size = [40, 9, 40], flow = [3, 0, 0] }, \
        { position = [0, 0, 0], size = [40, 9, 40], flow = [-1, 0, 0] }]";
    assert_always(&crate::sim::fixture::Fixture::on_floor(upside_down).simulate(0.5, STILL), is_grounded);
}

#[test]
fn a_rise_of_half_a_metre_a_second_bears_it_and_so_does_less_with_no_current() {
    for (site, flow) in sweep([[0.0, 0.5, 8.0], [0.0, 0.2, 0.0]]) {
        let mut trial = site.on_floor(&[flood(flow)]);
        assert_near(peak(&trial.hold(2.0, STILL)), 2.0 * flow[1], 0.03);
    }
}
