//! The follow camera.

use glam::vec3;
use rapier3d::prelude::{Ball, Pose, Ray};

use super::*;
use crate::sim::physics::solids;
use crate::view::camera::Aim;

const PICTURE: Vec2 = Vec2::new(1280.0, 720.0);

/// Whether the robot's axis at `height` is in the picture, with nothing before it.
fn shows(rig: &Rig, height: f32) -> bool {
    let (camera, point) = (rig.game.view.camera, rig.feet() + Vec3::Y * height);
    let ray = Ray::new(camera.position, point - camera.position);
    camera.project(point, PICTURE).is_some_and(|pixel| pixel == pixel.clamp(Vec2::ZERO, PICTURE))
        && solids(&rig.game.sim.physics).cast_ray(&ray, 1.0, true).is_none()
}

fn place(rig: &Rig) -> String {
    format!("{:?}, the robot at {}, the camera at {}", rig.game.view.aim, rig.feet(), rig.eye())
}

/// Whether some of the robot's upper half can be seen. No wall may cut the near plane, and if one hides the robot
/// then the silhouette must be drawn.
#[track_caller]
fn sees_robot(rig: &Rig) -> bool {
    let (Game { sim, view, .. }, near_plane) = (&rig.game, Ball::new(rig.game.view.camera.clearance));
    let cuts = solids(&sim.physics).intersect_shape(Pose::from_translation(rig.eye()), &near_plane).count();
    assert_eq!(cuts, 0, "in a wall: {}", place(rig));
    let is_seen = [1.0, 1.2, 1.4, 1.6].into_iter().any(|height| shows(rig, height));
    assert!(is_seen || !view.frame(sim).silhouette.is_empty(), "lost: {}", place(rig));
    is_seen
}

#[track_caller]
fn assert_sees_robot(rig: &Rig) {
    assert!(sees_robot(rig), "out of sight: {}", place(rig));
}

/// It rides out a brief obstacle, so the robot may be a silhouette for up to `most` seconds.
#[track_caller]
fn assert_only_briefly_hidden(seen: &[bool], fps: f32, most: f32) {
    let longest = seen.split(|&is_seen| is_seen).map(<[bool]>::len).max().unwrap() as f32 / fps;
    assert!(longest <= most, "hidden for {longest} s");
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
            let mut seen = Vec::new();
            for step in 0..=72 {
                (rig.game.view.aim.yaw, rig.game.view.aim.pitch) = (5.0 * step as f32, pitch);
                seen.extend(rig.watch(0.1, STAND, sees_robot));
            }
            assert_only_briefly_hidden(&seen, rig.fps, 1.0);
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
            let mut seen = Vec::new();
            for stick in [Vec2::ZERO, Vec2::Y, Vec2::NEG_Y, Vec2::NEG_Y, Vec2::X, Vec2::NEG_X] {
                for command in [JUMP, STAND] {
                    seen.extend(rig.watch(0.6, Command { stick, ..command }, sees_robot));
                }
            }
            // The longest boom reaches over the walls, and can be caught outside them.
            assert_only_briefly_hidden(&seen, rig.fps, if distance > 10.0 && !objects.is_empty() { 2.0 } else { 0.0 });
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
        let mut seen = Vec::new();
        for _ in 0..30 {
            rig.game.view.aim =
                Aim { yaw: within(180.0), pitch: 10.0 + within(70.0), distance: 7.0 + within(5.0), tilt: 0.0 };
            let command = Command { stick: Vec2::from_angle(within(3.2)), jump: within(1.0) > 0.0, ..STAND };
            seen.extend(rig.watch(0.3, command, sees_robot));
        }
        assert_only_briefly_hidden(&seen, rig.fps, 1.0);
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
fn a_cut_brings_the_boom_in_at_once_and_it_goes_out_slowly() {
    let gate = wall(180.0, 4.0) + "name = 'gate'";
    let after_a_second = RATES.map(|fps| {
        let mut rig = Rig::on_floor(fps, &gate);
        rig.game.view.aim.yaw = 180.0;
        rig.frame(STAND);
        assert!((-3.8..-3.6).contains(&rig.eye().z), "{}", rig.eye());
        rig.game.sim.despawn(rig.game.sim.find("gate").unwrap());
        let booms = rig.watch(4.0, STAND, Rig::boom);
        assert!(booms.is_sorted_by(|a, b| a - 1e-4 <= *b) && booms[0] < 4.1);
        assert_near(rig.boom(), 6.0, 0.01);
        booms[fps as usize - 1]
    });
    assert!(after_a_second[0] < 5.5);
    // The hold before it goes out ends on a frame.
    assert_near(range(after_a_second), 0.0, 0.12);
}

#[test]
fn backing_into_a_wall_or_a_corner_keeps_the_whole_robot_in_view_from_a_distance() {
    for objects in [wall(0.0, 8.0), wall(25.0, 8.0), wall(45.0, 8.0) + &wall(-45.0, 8.0)] {
        for (fps, assist) in [(20.0, true), (60.0, true), (144.0, true), (60.0, false)] {
            let mut rig = Rig::on_floor(fps, &objects);
            rig.game.view.preferences.assist = assist;
            for command in [BACK, STAND] {
                rig.watch(2.2, command, |rig| assert!(rig.boom() > 2.0 && sees_robot(rig), "{}", place(rig)));
            }
            assert!(shows(&rig, 0.05) && shows(&rig, 1.8) && rig.boom() > 3.0, "{}", place(&rig));
            assert!(!assist || rig.eye().y - 1.4 < 0.8 * rig.boom(), "it shows a scalp: {}", place(&rig));
        }
    }
}

#[test]
fn off_a_pier_it_stays_above_and_sees_the_splash() {
    let pier = block([0.0, -10.0, 10.0], [6.0, 20.0, 24.0], "") + "[sea]\nheight = -9\n[camera]\npitch = 6";
    for (fps, pace) in RATES.into_iter().flat_map(|fps| [(fps, 1.0), (fps, 0.3)]) {
        let mut rig = Rig::new(fps, [0.0; 3], &pier);
        while rig.game.sim.player().character.feet.y > -9.0 {
            assert!(rig.eye().y > 0.5 && rig.boom() > 3.0, "{}", place(&rig));
            rig.frame(Command { stick: Vec2::Y * pace, ..STAND });
        }
        assert!(shows(&rig, 0.9), "at {fps} fps: {}", place(&rig));
        assert!(rig.game.view.soundscape(&rig.game.sim).cues.contains(&crate::scene::sound::Cue::Splash));
    }
}

#[test]
fn the_assistance_turns_it_evenly_between_ticks() {
    let mut script = crate::script::Playback::parse(crate::level::Source::new(
        "",
        "follow = true\nsteps = [{ seconds = 99, to = [190, 0] }]",
    ))
    .unwrap();
    let mut rig = Rig::on_floor(240.0, "");
    let rotations = [(); 200].map(|()| {
        rig.game.advance(1.0 / 240.0, &mut script);
        rig.game.view.camera.rotation.to_euler(glam::EulerRot::YXZ).0
    });
    let turns: Vec<f32> = rotations[100..].windows(2).map(|pair| pair[0] - pair[1]).collect();
    assert!(turns.windows(2).all(|pair| pair[0] > 0.0 && (pair[1] / pair[0] - 1.0).abs() < 0.05), "{turns:?}");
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
