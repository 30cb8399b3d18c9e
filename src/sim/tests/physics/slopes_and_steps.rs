use crate::level::kinds::Shape;
use crate::sim::tests::rig::*;

/// A ramp that starts 1 m ahead and is 6 m along its face, and its height and length.
fn ramp(degrees: f32) -> (Part, Vec2) {
    let Vec2 { x: run, y: rise } = Vec2::from_angle(degrees.to_radians()) * 6.0;
    (block([0.0, rise / 2.0, -1.0 - run / 2.0], [60.0, rise, run]).shaped(Shape::Ramp), Vec2::new(run, rise))
}

#[test]
fn it_stands_on_slopes_up_to_45_degrees_without_creeping() {
    for (site, degrees) in sweep([5.0, 15.0, 30.0, 44.0, 45.0]) {
        let tilted = block(Vec3::ZERO, [30.0, 1.0, 30.0]).turned([degrees, 25.0, 0.0]);
        let (ramp, size) = ramp(degrees);
        for (part, above) in [(tilted, Vec3::Y), (ramp, vec3(0.0, size.y / 2.0 + 0.5, -1.0 - size.x / 2.0))] {
            let mut trial = site.start(above, &[part]);
            trial.until(STILL, is_grounded);
            let rest = trial.feet();
            assert_always(&trial.hold(3.0, STILL), |robot| is_grounded(robot) && robot.feet.distance(rest) < 0.002);
        }
    }
}

#[test]
fn it_runs_up_and_down_slopes_up_to_45_degrees_grounded_and_at_full_speed() {
    for (site, degrees) in sweep([5.0, 20.0, 35.0, 45.0]) {
        for (slant, tilt) in [(0.0, 1.0), (50.0, 1.0), (-20.0, 0.3)] {
            let (ramp, size) = ramp(degrees);
            let mut trial = site.on_floor(&[ramp, slab([0.0, size.y], [1.0 + size.x, 30.0])]);
            let up = trial.until(steer(slant, tilt), |robot| robot.feet.z < -2.0 - size.x);
            assert_near(trial.feet().y, size.y, 0.003);
            let down = trial.until(steer(180.0 + slant, tilt), |robot| robot.feet.z > 0.0);
            for path in [up, down] {
                assert_always(&path, is_grounded);
                for (robot, velocity) in path[15..].iter().zip(velocities(&path[15..])) {
                    assert!((velocity.with_y(0.0).length() - RUN * tilt).abs() < 0.05, "{velocity} from {robot:?}");
                }
            }
        }
    }
}

#[test]
fn it_slides_off_slopes_from_55_degrees_even_when_steering_uphill() {
    for (site, degrees) in sweep([55.0, 65.0, 75.0, 85.0]) {
        for input in [STILL, FORWARD] {
            let (ramp, size) = ramp(degrees);
            let mut trial = site.start([0.0, size.y / 2.0, -0.6 - size.x / 2.0], &[floor(), ramp]);
            trial.until(input, is_grounded);
            assert_near(trial.feet().y, 0.0, 0.01);
            assert!(trial.game.sim.tick < 90);
        }
    }
}

#[test]
fn neither_running_nor_jumping_climbs_a_steep_slope() {
    for (site, degrees) in sweep([55.0, 65.0, 85.0]) {
        for slant in [0.0, 40.0] {
            let mut trial = site.on_floor(&[ramp(degrees).0]);
            assert_always(&trial.hold(1.0, steer(slant, 1.0)), |robot| is_grounded(robot) && robot.feet.y < 0.003);
            for tick in 0..240 {
                let robot = trial.tick(Input { jump: tick % 26 < 24, ..steer(slant, 1.0) });
                assert!(robot.feet.y < 2.01, "{robot:?}");
            }
        }
    }
}

fn climb_and_descend(mut trial: Trial, top: Vec2, slant: f32, tilt: f32) {
    println!("slant {slant}, tilt {tilt}");
    let up = trial.until(steer(slant, tilt), |robot| robot.feet.z < -top.x - 1.0);
    assert_near(trial.feet().y, top.y, 0.003);
    let down = trial.until(steer(180.0 + slant, tilt), |robot| robot.feet.z > 0.0);
    let pace = RUN * tilt * slant.to_radians().cos();
    for path in [up, down] {
        assert_always(&path, is_grounded);
        velocities(&path[15..]).for_each(|velocity| assert_near(velocity.z.abs(), pace, 0.05));
    }
}

const APPROACHES: [(f32, f32); 5] = [(0.0, 1.0), (45.0, 1.0), (-75.0, 1.0), (0.0, 0.15), (60.0, 0.3)];

#[test]
fn stairs_with_risers_up_to_0_35_metres_are_taken_in_stride() {
    for (site, (riser, tread)) in sweep([(0.05, 0.3), (0.18, 0.28), (0.25, 0.25), (0.35, 0.35), (0.35, 0.9)]) {
        let steps: Vec<Part> = (1..=5).map(|n| slab([0.0, n as f32 * riser], [1.0 + n as f32 * tread, 20.0])).collect();
        for (slant, tilt) in APPROACHES {
            climb_and_descend(site.on_floor(&steps), Vec2::new(1.0 + 5.0 * tread, 5.0 * riser), slant, tilt);
        }
    }
}

#[test]
fn the_stairs_shape_is_taken_in_stride() {
    for (site, (slant, tilt)) in sweep(APPROACHES) {
        let stairs = block([0.0, 1.0, -2.5], [80.0, 2.0, 3.0]).shaped(Shape::Stairs);
        climb_and_descend(site.on_floor(&[stairs, slab([0.0, 2.0], [4.0, 20.0])]), Vec2::new(4.0, 2.0), slant, tilt);
    }
}

#[test]
fn a_round_or_turned_step_is_taken_like_a_straight_one() {
    for (site, shape) in sweep([Shape::Box, Shape::Cylinder, Shape::Sphere]) {
        let step = block([0.3, 0.175, -4.0], [4.0, 0.35, 5.0]).shaped(shape).turned([0.0, 30.0, 0.0]);
        let path = site.on_floor(&[step]).until(FORWARD, |robot| robot.feet.z < -8.0);
        assert_always(&path, is_grounded);
        assert_near(peak(&path), 0.35, 0.01);
    }
}

#[test]
fn a_ledge_higher_than_a_step_needs_a_jump() {
    for (site, height) in sweep([0.4, 0.6]) {
        for (slant, tilt) in APPROACHES {
            let mut trial = site.on_floor(&[slab([0.0, height], [0.5, 20.0])]);
            assert_always(&trial.hold(1.0, steer(slant, tilt)), |robot| is_grounded(robot) && robot.feet.y < 0.003);
            trial.hold(1.2, LEAP);
            assert_near(trial.feet().y, height, 0.003);
        }
    }
}

#[test]
fn a_step_with_no_headroom_is_a_wall() {
    for site in sites() {
        let mut trial = site.on_floor(&[slab([0.0, 0.3], [1.0, 9.0]), slab([HEIGHT + 0.1, 3.0], [-9.0, 9.0])]);
        assert_always(&trial.hold(1.0, FORWARD), |robot| robot.feet.y < 0.103 && robot.feet.z > -1.0);
    }
}

#[test]
fn it_stands_on_top_of_a_ball_and_slides_off_its_side() {
    for (site, (aside, stays)) in sweep([(0.0, true), (1.2, true), (2.0, false)]) {
        let mut trial = site.start([aside, 4.5, 0.0], &[floor(), block(Vec3::Y * 2.0, [4.0; 3]).shaped(Shape::Sphere)]);
        trial.hold(2.0, STILL);
        let on_ball = 2.0 - RADIUS + ((2.0 + RADIUS).powi(2) - aside * aside).sqrt();
        assert_near(trial.feet().y, if stays { on_ball } else { 0.0 }, 0.02);
    }
}

#[test]
fn the_seams_of_a_steep_slope_give_no_foothold() {
    for (site, degrees) in sweep([55.0, 62.0, 75.0, 90.0_f32]) {
        let turn = Quat::from_rotation_x(degrees.to_radians());
        let course = |n: i32| {
            block(Vec3::NEG_Z + turn * vec3(0.0, -0.5, -0.3 * n as f32), [40.0, 1.0, 0.3]).turned([degrees, 0.0, 0.0])
        };
        let mut trial = site.on_floor(&(0..20).map(course).collect::<Vec<_>>());
        let mut path = trial.hold(1.0, FORWARD);
        path.extend((0..240).map(|tick| trial.tick(Input { jump: tick % 26 < 24, ..steer(10.0, 1.0) })));
        assert_always(&path, |robot| robot.feet.y < if is_grounded(robot) { 0.01 } else { 2.01 });
    }
}

#[test]
fn a_kerb_as_thin_as_a_blade_is_stepped_over() {
    for (site, (slant, tilt)) in sweep(APPROACHES) {
        let mut trial = site.on_floor(&[slab([0.0, 0.3], [1.0, 1.01])]);
        assert_always(&trial.until(steer(slant, tilt), |robot| robot.feet.z < -2.0), is_grounded);
    }
}

#[test]
fn it_stops_without_jitter_under_a_roof_that_slopes_down_to_the_floor() {
    for (site, degrees) in sweep([5.0, 20.0, 45.0, 70.0]) {
        let roof = block([0.0, 2.4, -2.0], [30.0, 0.2, 30.0]).turned([-degrees, 0.0, 0.0]);
        let mut trial = site.on_floor(&[roof]);
        trial.hold(2.0, FORWARD);
        let rest = trial.feet();
        assert_always(&trial.hold(0.5, FORWARD), |robot| is_grounded(robot) && robot.feet.distance(rest) < 0.005);
        assert_near(rest.y, 0.0, 0.003);
        assert!(trial.hold(0.5, BACK)[29].feet.z > rest.z + 2.0);
    }
}

#[test]
fn a_step_with_a_steep_bevel_is_taken_like_a_square_one() {
    for site in sites() {
        let bevel = block([0.0, 0.15, -1.05], [9.0, 0.3, 0.1]).shaped(Shape::Ramp);
        let mut trial = site.on_floor(&[bevel, slab([0.0, 0.3], [1.1, 20.0])]);
        assert_always(&trial.hold(2.0, steer(0.0, 0.3)), is_grounded);
        assert_near(trial.feet().y, 0.3, 0.003);
    }
}
