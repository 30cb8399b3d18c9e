//! The follow camera.

use glam::vec3;
use rapier3d::prelude::{Ball, Pose, Ray};

use super::*;
use crate::sim::physics::solids;
use crate::view::camera::Aim;

const PICTURE: Vec2 = Vec2::new(1280.0, 720.0);

/// Some of the robot's upper half is in the picture with nothing before it, and no wall cuts the near plane.
#[track_caller]
fn assert_sees_robot(rig: &Rig) {
    let (camera, walls) = (rig.game.view.camera, solids(&rig.game.sim.physics));
    let is_seen = |height: f32| {
        let point = rig.feet() + Vec3::Y * height;
        let pixel = camera.project(point, PICTURE);
        pixel.is_some_and(|pixel| pixel == pixel.clamp(Vec2::ZERO, PICTURE))
            && walls.cast_ray(&Ray::new(camera.position, point - camera.position), 1.0, true).is_none()
    };
    let place = || format!("{:?}, the robot at {}, the camera at {}", rig.game.view.aim, rig.feet(), rig.eye());
    assert!([1.0, 1.2, 1.4, 1.6].into_iter().any(is_seen), "out of sight: {}", place());
    let near_plane = Ball::new(camera.clearance);
    let cuts = walls.intersect_shape(Pose::from_translation(camera.position), &near_plane).count();
    assert_eq!(cuts, 0, "in a wall: {}", place());
}

/// Its face is `gap` metres from the robot's axis, on the side that `yaw` puts the camera.
fn wall(yaw: f32, gap: f32) -> String {
    let centre = glam::Quat::from_rotation_y(yaw.to_radians()) * vec3(0.0, 5.0, gap + 0.1);
    block(centre.into(), [30.0, 10.0, 0.2], &format!("rotation = [0, {yaw}, 0]"))
}

fn range(values: impl IntoIterator<Item = f32>) -> f32 {
    let (low, high) = values.into_iter().fold((f32::MAX, f32::MIN), |(low, high), now| (low.min(now), high.max(now)));
    high - low
}

#[test]
fn it_starts_behind_the_robot_and_looks_at_its_chest() {
    let rig = Rig::new(60.0, [2.0, 0.0, 3.0], &format!("yaw = 90\n[camera]\ndistance = 4\npitch = 30\n{FLOOR}"));
    assert!(rig.eye().abs_diff_eq(vec3(2.0 + 12_f32.sqrt(), 3.4, 3.0), 1e-3), "{}", rig.eye());
    let chest = rig.game.view.camera.project(vec3(2.0, 1.4, 3.0), PICTURE).unwrap();
    assert!(chest.abs_diff_eq(PICTURE / 2.0, 0.5), "{chest}");
}

#[test]
fn orbiting_in_tight_places_keeps_the_robot_in_sight_and_the_near_plane_out_of_walls() {
    let ceiling = |height: f32| block([0.0, height + 0.1, 0.0], [30.0, 0.2, 30.0], "");
    let places = [
        String::new(),
        wall(0.0, 0.36),
        wall(17.0, 1.0),
        wall(0.0, 0.36) + &wall(90.0, 0.36),
        wall(0.0, 0.36) + &wall(140.0, 0.36),
        wall(90.0, 0.5) + &wall(270.0, 0.5),
        ceiling(1.85),
        ceiling(1.85) + &wall(0.0, 0.36) + &wall(90.0, 0.36),
        ceiling(2.4) + &wall(90.0, 0.8) + &wall(270.0, 0.8),
        block([0.0, 2.0, 0.9], [1.0, 4.0, 1.0], "shape = 'cylinder'"),
        block([0.0, 1.4, 0.0], [2.0, 2.8, 3.0], "shape = 'arch'"),
    ];
    for place in places {
        for pitch in [-70.0, -40.0, -15.0, 0.0, 20.0, 45.0, 70.0, 89.0] {
            let mut rig = Rig::on_floor(20.0, &place);
            for step in 0..=72 {
                (rig.game.view.aim.yaw, rig.game.view.aim.pitch) = (5.0 * step as f32, pitch);
                rig.watch(0.1, STAND, assert_sees_robot);
            }
        }
    }
}

#[test]
fn under_a_low_ceiling_it_slides_back_and_shows_the_robots_head() {
    for (height, pitch) in [1.85, 2.0].into_iter().flat_map(|height| [45.0, 60.0, 80.0].map(|pitch| (height, pitch))) {
        let mut rig = Rig::on_floor(60.0, &block([0.0, height + 0.1, 0.0], [30.0, 0.2, 30.0], ""));
        rig.game.view.aim.pitch = pitch;
        rig.watch(0.2, STAND, assert_sees_robot);
        assert!(rig.eye().z > 0.9, "under {height} m at {pitch} degrees: {}", rig.eye());
        let crown = rig.game.view.camera.project(Vec3::Y * 1.8, PICTURE).unwrap();
        assert_eq!(crown, crown.clamp(Vec2::ZERO, PICTURE));
    }
}

#[test]
fn a_player_who_narrows_the_view_gets_the_camera_of_a_level_that_does() {
    let cameras = [(60, -15.0), (45, 0.0)].map(|(fov, extra_fov)| {
        let mut rig = Rig::on_floor(60.0, &format!("[camera]\ndistance = 2\nfov = {fov}"));
        rig.game.view.preferences.extra_fov = extra_fov;
        rig.watch(1.0, Command { jump: true, ..RUN }, |rig| rig.game.view.camera)
    });
    assert!(cameras[0] == cameras[1]);
}

#[test]
fn running_and_jumping_keep_the_robot_in_sight_at_any_zoom() {
    let room: String = [0.0, 90.0, 180.0, 270.0].map(|yaw| wall(yaw, 5.0)).concat();
    for (distance, fov) in [(1.0, 60), (2.0, 60), (3.0, 60), (6.0, 60), (6.0, 25), (14.0, 60)] {
        for objects in ["", &room] {
            let mut rig = Rig::on_floor(60.0, &format!("{objects}[camera]\ndistance = {distance}\nfov = {fov}"));
            for stick in [Vec2::ZERO, Vec2::Y, Vec2::NEG_Y, Vec2::NEG_Y, Vec2::X, Vec2::NEG_X] {
                rig.watch(0.6, Command { stick, ..JUMP }, assert_sees_robot);
                rig.watch(0.6, Command { stick, ..STAND }, assert_sees_robot);
            }
        }
    }
}

#[test]
fn wandering_through_clutter_keeps_the_robot_in_sight() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut within = |reach: f32| (random.f32() * 2.0 - 1.0) * reach;
        let clutter = ["box", "ramp", "stairs", "cylinder", "sphere", "arch"].repeat(5).into_iter().map(|shape| {
            let keys = format!("shape = '{shape}'\nrotation = {:?}", [within(20.0), within(180.0), 0.0]);
            block([within(9.0), 2.0 + within(2.0), within(9.0)], [(); 3].map(|()| 2.0 + within(1.9)), &keys)
        });
        let mut rig = Rig::on_floor(RATES[seed as usize % 3], &clutter.collect::<String>());
        for _ in 0..30 {
            rig.game.view.aim = Aim { yaw: within(180.0), pitch: 10.0 + within(70.0), distance: 7.0 + within(5.0) };
            let command = Command { stick: Vec2::from_angle(within(3.2)), jump: within(1.0) > 0.0, ..STAND };
            rig.watch(0.3, command, assert_sees_robot);
        }
    }
}

#[test]
fn in_a_steady_run_it_advances_the_same_distance_each_frame() {
    for fps in [20.0, 60.0, 75.0, 90.0, 144.0, 165.0, 240.0] {
        let mut rig = Rig::on_floor(fps, "");
        rig.hold(2.0, RUN);
        for pair in rig.watch(2.0, RUN, Rig::eye).windows(2) {
            assert_near(pair[0].distance(pair[1]) * fps / 6.5, 1.0, 0.01);
        }
    }
}

#[test]
fn uneven_frames_do_not_shake_it() {
    let (mut rig, mut random) = (Rig::on_floor(60.0, ""), fastrand::Rng::with_seed(3));
    rig.hold(4.0, RUN);
    let offsets = (0..200).map(|_| {
        rig.fps = 20.0 + 220.0 * random.f32();
        rig.frame(RUN);
        rig.eye().z - rig.feet().z
    });
    assert_near(range(offsets), 0.0, 0.002);
}

#[test]
fn it_does_not_bob_on_a_jump() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, "");
        let heights = rig.watch(1.2, Command { jump: true, ..RUN }, |rig| (rig.feet().y, rig.eye().y));
        assert_near(range(heights.iter().map(|(feet, _)| *feet)), 2.0, 0.05);
        assert_near(range(heights.iter().map(|(_, eye)| *eye)), 0.0, 0.005);
    }
}

#[test]
fn it_glides_up_and_down_stairs_as_on_a_ramp() {
    // 40 steps, each 0.25 m high and 0.5 m deep.
    let stairs = block([0.0, 5.0, 0.0], [4.0, 10.0, 20.0], "shape = 'stairs'");
    for fps in RATES {
        for (start, command, slope) in [([0.0, 0.0, 11.0], RUN, 0.5), ([0.0, 10.0, -9.8], BACK, -0.5)] {
            let mut rig = Rig::new(fps, start, &format!("[camera]\npitch = 40\n{FLOOR}{stairs}"));
            rig.hold(1.4, command);
            let above_slope = rig.watch(1.2, command, |rig| rig.eye().y + 0.5 * rig.feet().z);
            assert!((rig.feet().y - start[1]) / slope > 10.0, "it stopped at {}", rig.feet());
            // A tenth of a step, or a quarter when frames come hardly faster than the steps do.
            assert_near(range(above_slope), 0.0, if fps < 60.0 { 0.25 / 4.0 } else { 0.25 / 10.0 });
        }
    }
}

#[test]
fn it_follows_a_long_fall_a_lift_and_a_geyser() {
    let lift = block([0.0, 0.0, 0.0], [3.0, 0.2, 3.0], "motion = { offset = [0, 30, 0], seconds = 3, pause = 2 }");
    let geyser = thing("water", [0.0, 30.0, 0.0], [3.0, 60.0, 3.0], "flow = [0, 20, 0]");
    for fps in RATES {
        for (start, objects) in [(80.0, ""), (0.1, &lift), (0.0, &geyser)] {
            let mut rig = Rig::new(fps, [0.0, start, 0.0], &format!("{FLOOR}{objects}"));
            let heights = rig.watch(4.8, STAND, |rig| {
                assert_sees_robot(rig);
                rig.feet().y
            });
            assert!(range(heights) > 25.0);
            if objects != geyser {
                assert_near(rig.boom(), 6.0, 0.02);
            }
        }
    }
}

#[test]
fn the_boom_comes_in_at_once_and_goes_out_slowly() {
    let after_half_a_second = RATES.map(|fps| {
        let mut rig = Rig::on_floor(fps, &wall(180.0, 2.5));
        rig.game.view.aim.yaw = 180.0;
        rig.frame(STAND);
        assert!((-2.3..-2.0).contains(&rig.eye().z), "{}", rig.eye());
        rig.game.view.aim.yaw = 0.0;
        let booms = rig.watch(4.0, STAND, Rig::boom);
        assert!(booms.is_sorted() && booms[0] < 3.0);
        assert_near(rig.boom(), 6.0, 0.01);
        booms[fps as usize / 2 - 1]
    });
    assert!(after_half_a_second[0] < 5.5);
    assert_near(range(after_half_a_second), 0.0, 0.01);
}

#[test]
fn aiming_acts_in_full_in_a_frame_that_has_no_tick() {
    let mut rig = Rig::on_floor(240.0, "");
    rig.frame(STAND);
    (rig.game.view.aim.yaw, rig.game.view.aim.pitch) = (-90.0, 30.0);
    rig.frame(STAND);
    assert_eq!(rig.game.sim.tick, 1);
    assert!(rig.eye().abs_diff_eq(vec3(-(27_f32.sqrt()), 4.4, 0.0), 1e-3), "{}", rig.eye());
    assert!((rig.game.view.camera.rotation * Vec3::NEG_Z).abs_diff_eq(vec3(0.75_f32.sqrt(), -0.5, 0.0), 1e-5));
}

#[test]
fn an_hour_long_frame_runs_a_quarter_of_a_second_and_does_not_overshoot() {
    let mut rig = Rig::on_floor(60.0, "");
    rig.hold(3.0, RUN);
    let (tick, offset) = (rig.game.sim.tick, rig.eye() - rig.feet());
    rig.game.advance(3600.0, &mut { RUN });
    assert_eq!(rig.game.sim.tick, tick + 15);
    assert!((rig.eye() - rig.feet()).abs_diff_eq(offset, 0.005));
    rig.frame(RUN);
    assert_eq!(rig.game.sim.tick, tick + 16);
}

#[test]
fn it_cuts_to_a_respawned_robot() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, "");
        let at_start = rig.eye();
        rig.hold(2.0, RUN);
        rig.frame(Command { respawn: true, ..STAND });
        assert!(rig.count(EventKind::RESPAWN) > 0);
        assert!(rig.eye().abs_diff_eq(at_start, 1e-3), "{}", rig.eye());
    }
}

#[test]
fn looking_up_from_a_pier_does_not_take_it_under_the_sea() {
    let mut rig = Rig::new(60.0, [0.0; 3], &(block([0.0, -0.5, 0.0], [1.0; 3], "") + "[sea]\nheight = -2"));
    (rig.game.view.aim.pitch, rig.game.view.aim.distance) = (-40.0, 12.0);
    rig.watch(0.5, STAND, |rig| assert!((-1.8..-1.5).contains(&rig.eye().y), "{}", rig.eye()));
}

#[test]
fn a_sea_level_with_the_quay_still_drowns() {
    let mut rig = Rig::new(60.0, [0.0; 3], &(block([0.0, -0.5, 0.0], [1.0; 3], "") + "[sea]\nheight = 0"));
    rig.watch(1.5, RUN, |rig| assert!(rig.game.sim.player().character.feet.y > -2.5));
    assert!(rig.count(EventKind::RESPAWN) > 0);
}
