use crate::level::kinds::Shape;
use crate::sim::character::shortest_turn;
use crate::sim::tests::rig::*;

#[test]
fn speed_follows_the_stick_in_any_direction_and_stops_at_full_tilt() {
    for (site, (degrees, tilt)) in sweep([(0.0, 1.0), (45.0, 1.42), (200.0, 0.5), (-77.0, 0.1)]) {
        let mut trial = site.on_floor(&[]);
        trial.hold(0.3, steer(degrees, tilt));
        let expected = steer(degrees, tilt.min(1.0)).direction * RUN;
        for velocity in velocities(&trial.hold(0.5, steer(degrees, tilt))) {
            assert_near(velocity.distance(vec3(expected.x, 0.0, expected.y)), 0.0, 0.03);
        }
    }
}

#[test]
fn it_accelerates_at_50_and_brakes_at_70_with_six_tenths_of_that_in_the_air() {
    for (site, (height, grip)) in sweep([(0.0, 1.0), (50.0, 0.6)]) {
        let mut trial = site.start([0.0, height, 0.0], &[floor()]);
        for (tick, robot) in (1..).zip(trial.hold(0.3, FORWARD)) {
            assert_near(-robot.velocity.z, (50.0 * grip * DT * tick as f32).min(RUN), 1e-3);
        }
        for (tick, robot) in (1..).zip(trial.hold(0.3, STILL)) {
            assert_near(-robot.velocity.z, (RUN - 70.0 * grip * DT * tick as f32).max(0.0), 1e-3);
        }
    }
}

#[test]
fn the_body_turns_smoothly_and_the_short_way_to_its_heading() {
    for (site, degrees) in sweep([30.0, 170.0, -170.0_f32]) {
        let path = site.on_floor(&[]).hold(0.5, steer(degrees, 0.4));
        let mut left = degrees.to_radians();
        for robot in path {
            let now = shortest_turn(-degrees.to_radians(), robot.heading);
            assert!((0.7..1.0).contains(&(now / left)), "from {left} to {now}");
            left = now;
        }
        assert_near(left, 0.0, 0.01);
    }
}

#[test]
fn a_thousand_ticks_over_any_flat_floor_are_grounded_level_and_at_full_speed() {
    let tiles = (-1..70).map(|tile| slab([-1.0, 0.0], [tile as f32 * 1.7, (tile + 1) as f32 * 1.7])).collect();
    let huge = |shape| vec![block([0.0, -0.5, 0.0], [1000.0, 1.0, 1000.0]).shaped(shape)];
    let dots = vec![sized("dots", Vec3::ZERO, [300.0; 3])];
    let floors: [Vec<Part>; 5] = [vec![floor()], tiles, huge(Shape::Box), huge(Shape::Cylinder), dots];
    for (site, (floor, degrees)) in sweep([(0, 0.0), (1, 0.0), (1, 33.0), (2, 20.0), (3, 70.0), (4, 10.0)]) {
        let mut trial = site.start(Vec3::ZERO, &floors[floor]);
        trial.hold(0.2, steer(degrees, 1.0));
        let path = trial.hold(1000.0 * DT, steer(degrees, 1.0));
        assert_always(&path, |robot| is_grounded(robot) && robot.feet.y.abs() < 0.002);
        velocities(&path).for_each(|velocity| assert_near(velocity.length(), RUN, 0.05));
    }
}

#[test]
fn it_slides_along_a_wall_of_abutting_boxes_at_the_tangential_speed() {
    let wall: Vec<Part> = (-1..25).map(|brick| block([brick as f32 * 1.3, 1.5, -1.0], [1.3, 3.0, 1.0])).collect();
    for (site, (degrees, tilt)) in sweep([(45.0, 1.0), (15.0, 1.0), (80.0, 1.0), (45.0, 0.3_f32)]) {
        let mut trial = site.on_floor(&wall);
        trial.hold(0.7, steer(degrees, tilt));
        let path = trial.hold(3.0, steer(degrees, tilt));
        assert_always(&path, |robot| is_grounded(robot) && (robot.feet.z + 0.5 - RADIUS).abs() < 0.003);
        velocities(&path).for_each(|velocity| assert_near(velocity.x, RUN * tilt * degrees.to_radians().sin(), 0.05));
    }
}

#[test]
fn a_wall_of_any_shape_or_thinness_stops_it() {
    let cases = [(Shape::Box, 0.02), (Shape::Cylinder, 9.0), (Shape::Ramp, 4.0), (Shape::Stairs, 4.0)];
    for (site, (shape, depth)) in sweep(cases) {
        let wall = block([0.0, 2.0, -3.0 - depth / 2.0], [9.0, 4.0, depth]).shaped(shape).turned([0.0, 180.0, 0.0]);
        let mut trial = site.on_floor(&[wall]);
        let path = trial.hold(0.65, FORWARD);
        assert_always(&path, |robot| is_grounded(robot) && robot.feet.y < 0.002);
        assert_near(trial.feet().z, RADIUS - 3.0, 0.01);
    }
}

#[test]
fn it_comes_to_rest_in_a_corner_without_jitter() {
    for (site, opening) in sweep([25.0, 60.0, 90.0, 140.0_f32]) {
        let wall = |side: f32| {
            let turn = Quat::from_rotation_y(side * opening.to_radians() / 2.0);
            block(vec3(0.0, 3.0, -4.0) + turn * vec3(side * 0.25, 0.0, 3.0), [0.5, 6.0, 8.0]).turned([
                0.0,
                side * opening / 2.0,
                0.0,
            ])
        };
        let mut trial = site.on_floor(&[wall(1.0), wall(-1.0)]);
        trial.hold(2.0, steer(5.0, 1.0));
        let rest = trial.feet();
        assert_near(rest.z, RADIUS / (opening.to_radians() / 2.0).sin() - 4.0, 0.02);
        assert_always(&trial.hold(0.5, steer(5.0, 1.0)), |robot| robot.feet.distance(rest) < 0.002);
        let jump = trial.hold(1.0, LEAP);
        assert_always(&jump, |robot| robot.feet.with_y(rest.y).distance(rest) < 0.005);
        assert_near(peak(&jump), 2.0, 0.02);
        assert!(is_grounded(&trial.robot()));
    }
}

#[test]
fn it_runs_through_an_arch_but_not_through_its_leg() {
    for (site, (x, passes)) in sweep([(0.0, true), (2.55, false)]) {
        let mut trial = site.on_floor(&[block([x, 3.0, -3.0], [6.0, 6.0, 1.0]).shaped(Shape::Arch)]);
        trial.hold(1.5, FORWARD);
        assert_eq!(trial.feet().z < -3.0, passes);
    }
}

#[test]
fn spawned_into_the_floor_it_is_freed_upward() {
    for (site, depth) in sweep([0.01, 0.2, 0.34, 0.6]) {
        let path = site.start([0.0, -depth, 0.0], &[floor()]).hold(0.5, STILL);
        assert_always(&path, |robot| robot.feet.y > -0.003);
        assert_always(&path[9..], |robot| is_grounded(robot) && robot.feet.length() < 0.003);
    }
}

#[test]
fn it_rounds_a_pillar_and_passes_a_doorway_barely_wider_than_itself() {
    let post = |x: f32| block([x, 1.5, -3.0], [2.0, 3.0, 0.5]);
    let pillar = |size: [f32; 3]| vec![block([0.0, 1.5, -3.0], size).shaped(Shape::Cylinder)];
    let scenes = [pillar([1.0, 3.0, 1.0]), pillar([1.0, 3.0, 2.0]), vec![post(-1.36), post(1.36)]];
    for (site, scene) in sweep([0, 1, 2]) {
        let mut trial = site.start([0.2, 0.0, 0.0], &[&scenes[scene][..], &[floor()]].concat());
        assert_always(&trial.hold(2.0, FORWARD), |robot| is_grounded(robot) && robot.feet.y < 0.003);
        assert!(trial.feet().z < -6.0, "{}", trial.feet());
    }
}

#[test]
fn turning_back_brakes_at_70() {
    let mut trial = HOME.on_floor(&[]);
    trial.hold(0.3, FORWARD);
    trial.hold(5.0 * DT, BACK);
    assert_near(-trial.robot().velocity.z, RUN - 70.0 * 5.0 * DT, 1e-3);
}

#[test]
fn a_wall_takes_its_speed_so_it_leaves_the_wall_from_rest() {
    for site in sites() {
        let mut trial = site.on_floor(&[slab([0.0, 3.0], [2.0, 3.0])]);
        trial.hold(1.0, FORWARD);
        assert_near(trial.robot().velocity.length(), 0.0, 0.05);
        trial.hold(0.1, BACK);
        // Rounding may leave a trace of speed, and then the first tick is at the braking rate.
        assert_near(trial.robot().velocity.z, 50.0 * 0.1, (70.0 - 50.0) * DT + 0.01);
    }
}

#[test]
fn a_huge_round_floor_is_as_good_as_any() {
    for size in [[9000.0, 8000.0], [9000.0, 9000.0], [900.0, 300.0], [199.0, 150.0], [64.0, 60.0], [64.0, 64.0]] {
        for (out, degrees) in [(0.0, 37.0), (0.11, 100.0), (0.3, 200.0), (-0.3, -50.0)] {
            let start = vec3(out * size[0], 0.0, -out * size[1] / 2.0);
            let floor = block([0.0, -10.0, 0.0], [size[0], 20.0, size[1]]).shaped(Shape::Cylinder);
            let mut trial = HOME.start(start, &[floor, cube((start + Vec3::X * 3.0 - Vec3::Z * 9.0).into(), 1.0)]);
            trial.hold(0.3, steer(degrees, 1.0));
            let path = trial.hold(1.5, steer(degrees, 1.0));
            println!("{size:?} {out}");
            assert_always(&path, |robot| is_grounded(robot) && robot.feet.y.abs() < 0.002);
            velocities(&path).for_each(|velocity| assert_near(velocity.length(), RUN, 0.05));
            assert_near(trial.place_of(1).distance(start + vec3(3.0, 0.5, -9.0)), 0.0, 0.02);
        }
    }
}
