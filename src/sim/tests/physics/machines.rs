//! Wheels, hinges and paths.

use std::f32::consts::FRAC_PI_2;

use crate::sim::components::Transform;
use crate::sim::fixture::Fixture;
use crate::sim::tests::rig::*;

fn deck() -> Part {
    block([0.0, -0.25, 0.0], [6.0, 0.5, 8.0])
}

#[track_caller]
fn assert_at(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.distance(expected) < 0.005, "{actual} is not at {expected}");
}

fn named(game: &Fixture, name: &str) -> Vec3 {
    game.sim.position(game.sim.find(name).unwrap())
}

/// Plays with the robot and the crates, which are the parts after the first, aboard. Gives how far each strays.
fn slips(trial: &mut Trial, crates: usize, seconds: f32) -> Vec<f32> {
    let seats = |trial: &Trial| {
        let riders = [trial.feet()].into_iter().chain((1..=crates).map(|part| trial.place_of(part)));
        Vec::from_iter(riders.map(|rider| trial.seen_from(0, rider)))
    };
    let (start, mut slips) = (seats(trial), vec![0.0_f32; crates + 1]);
    for _ in 0..ticks(seconds) {
        assert!(is_grounded(&trial.tick(STILL)));
        for ((slip, start), now) in slips.iter_mut().zip(&start).zip(seats(trial)) {
            *slip = slip.max((now - *start).with_y(0.0).length());
        }
    }
    slips
}

#[test]
fn a_spin_and_a_turn_go_about_their_axis_and_pivot_by_the_right_hand_rule() {
    for (site, keys) in sweep(["spin = 45", "turn = 90, seconds = 2"]) {
        let arm = block([0.0, 9.0, -5.0], [1.0; 3]).hinged([3.0, 0.0, 0.0], [0.0, 6.0, -5.0], keys);
        let mut trial = site.on_floor(&[arm]);
        trial.hold(2.0, STILL);
        assert_at(trial.place_of(0), [0.0, 6.0, -2.0]);
        trial.hold(2.0, STILL);
        assert_at(trial.place_of(0), [0.0, if keys.starts_with("spin") { 3.0 } else { 9.0 }, -5.0]);
    }
}

#[test]
fn a_motion_turns_and_grows_with_the_placements_round_it_but_not_with_its_own_rotation() {
    // The placement takes the prefab's Y to the world's Z, and its -Z to the world's Y.
    for (motion, inner, own) in [
        ("spin = 90", [0.0, 14.0, 0.0], [0.0, 10.0, -4.0]),
        ("turn = 90, seconds = 1, pivot = [1, 0, 0]", [2.0, 12.0, 0.0], [1.0, 10.0, -3.0]),
        ("path = [[0, 0, -9]], speed = 3", [4.0, 13.0, 0.0], [4.0, 10.0, -3.0]),
    ] {
        let placed = "position = [0, 10, 0], rotation = [90, 0, 0], scale = 2";
        let mut game = Fixture::on_floor(&format!(
            "[[prefab]]\nname = 'arm'\nblock = [{{ name = 'tip', position = [2, 0, 0], size = [1, 1, 1] }}]\n\
             [[prefab]]\nname = 'mill'\nplace = [{{ prefab = 'arm', motion = {{ {motion} }} }}]\n\
             [[prefab]]\nname = 'both'\n\
             place = [{{ prefab = 'mill', {placed} }}, {{ prefab = 'arm', {placed}, motion = {{ {motion} }} }}]\n\
             [[place]]\nprefab = 'both'"
        ));
        game.simulate(1.0, STILL);
        assert_at(named(&game, "tip"), inner);
        assert_at(named(&game, "tip#2"), own);
    }
}

#[test]
fn a_repeat_makes_a_ring_about_its_axis_and_takes_each_pivot_along() {
    let mut game = Fixture::on_floor(
        "[[block]]\nname = 'flap'\nposition = [9, 8, 0]\nsize = [1, 1, 1]\n\
         repeat = { count = 4, turn = 90, axis = [1, 0, 0], around = [9, 5, 0] }\n\
         motion = { turn = 180, axis = [1, 0, 0], pivot = [9, 7, 0], seconds = 1 }",
    );
    assert_at(named(&game, "flap#2"), [9.0, 5.0, 3.0]);
    game.simulate(1.0, STILL);
    assert_at(named(&game, "flap#2"), [9.0, 5.0, 1.0]);
}

#[test]
fn a_path_is_followed_at_its_speed_there_and_back_or_round_a_loop() {
    let corners = [vec3(6.0, 0.0, 0.0), vec3(6.0, 0.0, -8.0)];
    let back = [(1.5, [3.0, 0.0]), (3.5, [6.0, -4.0]), (3.0, [6.0, -8.0]), (5.0, [4.0, 0.0]), (3.0, [0.0, 0.0])];
    let round = [(5.0, [6.0, -4.0]), (4.5, [3.0, -4.0]), (3.5, [0.0, 0.0]), (1.0, [2.0, 0.0]), (13.0, [2.0, 0.0])];
    for (keys, stops) in [("pause = 1", back), ("pause = 1, loop = true", round)] {
        let mut trial = HOME.start(Vec3::ZERO, &[deck().sailing(&corners, &format!("speed = 2, {keys}"))]);
        for (seconds, [x, z]) in stops {
            trial.hold(seconds, STILL);
            assert_at(trial.place_of(0), [x, -0.25, z]);
        }
    }
}

#[test]
fn a_boat_faces_along_each_leg_and_turns_smoothly_lap_after_lap() {
    let corners = [vec3(8.0, 0.0, 0.0), vec3(8.0, 0.0, -8.0), vec3(0.0, 0.0, -8.0), Vec3::ZERO];
    let mut trial = HOME.start(Vec3::ZERO, &[deck().sailing(&corners, "speed = 4, loop = true, face = true")]);
    for tick in 1..=ticks(26.0) {
        trial.tick(STILL);
        let sim = &trial.game.sim;
        let Transform { previous, current } = sim.component(sim.level_entities()[0]).unwrap();
        // Not the shorter angle, since a quaternion that changed its sign would whirl the robot and crates.
        assert!(previous.rotation.dot(current.rotation) > 0.999, "tick {tick}");
        if tick % ticks(2.0) == ticks(1.0) {
            let way = Quat::from_rotation_y(FRAC_PI_2 * (tick / ticks(2.0)) as f32) * Vec3::X;
            assert_at(current.rotation * Vec3::NEG_Z, way);
        }
    }
}

#[test]
fn the_robot_and_a_stack_of_crates_keep_their_seats_along_a_path() {
    let corners = [vec3(0.0, 0.0, -8.0), vec3(6.0, 4.0, -8.0), vec3(6.0, -2.0, -2.0)];
    for (site, keys) in sweep(["speed = 4, pause = 0.5", "speed = 5, loop = true, face = true"]) {
        let parts = [deck().sailing(&corners, keys), cube([-1.0, 0.0, -1.5], 1.0), cube([-1.0, 1.0, -1.5], 0.8)];
        let slips = slips(&mut site.start([1.0, 0.0, 2.0], &parts), 2, 9.0);
        // Far from the origin, each tick's move is rounded by up to a tenth of a millimetre.
        assert!(slips.iter().all(|&slip| slip < 0.02 + 2e-5 * site.origin.length()), "{slips:?}");
    }
}

#[test]
fn the_robot_and_a_crate_keep_their_seats_on_a_see_saw_and_a_swing() {
    for (site, pivot) in sweep([[0.0, -0.25, 0.0], [0.0, 5.0, 0.0]]) {
        let plank = deck().hinged(Vec3::X, pivot, "turn = 18, seconds = 2");
        let slips = slips(&mut site.start([1.0, 0.0, 2.0], &[plank, cube([-1.0, 0.0, -2.0], 1.0)]), 1, 12.0);
        assert!(slips[0] < 0.02 && slips[1] < 0.05, "{slips:?}");
    }
}

#[test]
fn a_crate_and_then_the_robot_slide_off_what_tips_too_far() {
    for site in sites() {
        let plank = deck().hinged(Vec3::X, Vec3::ZERO, "spin = 10");
        let mut trial =
            site.start([1.0, 0.0, 1.0], &[plank, cube([-1.0, 0.0, 1.0], 1.0), slab([-9.0, -8.0], [-50.0, 50.0])]);
        // A friction of 0.5 holds a crate up to 26 degrees, and the robot stands on 45.
        assert!(slips(&mut trial, 1, 2.3)[1] < 0.05);
        let slips = slips(&mut trial, 1, 2.1);
        assert!(slips[0] < 0.05 && slips[1] > 1.0, "{slips:?}");
        trial.hold(2.5, STILL);
        assert_near(trial.feet().y, -8.0, 0.01);
        assert_eq!(trial.count(EventKind::RESPAWN), 0);
    }
}

#[test]
fn a_wheel_lifts_the_robot_on_a_paddle() {
    for site in sites() {
        let paddle = block([0.0, -0.1, 0.0], [3.0, 0.2, 3.0]).hinged(Vec3::X, [0.0, 0.0, 5.0], "spin = 20");
        let mut trial = site.start(Vec3::ZERO, &[paddle]);
        assert_always(&trial.hold(1.5, STILL), is_grounded);
        // On a slope, its round foot touches a little to one side, which holds it up.
        let angle = 30_f32.to_radians();
        assert_near(trial.feet().y, 5.0 * angle.sin() + RADIUS * (1.0 / angle.cos() - 1.0), 0.05);
        assert_near(trial.feet().z, 5.0 - 5.0 * angle.cos(), 0.05);
    }
}

#[test]
fn a_hinge_or_a_boat_pushes_the_robot_aside_and_crushes_it_only_against_something() {
    let door = block([0.0, 1.5, -1.0], [30.0, 3.0, 0.2]);
    let pushers = [
        door.clone().hinged(Vec3::NEG_Y, [-15.0, 0.0, -1.0], "turn = 10, seconds = 1, pause = 9"),
        block([0.0, 4.0, -1.0], [6.0, 7.8, 0.2]).hinged(Vec3::X, [0.0, 0.1, -1.0], "turn = 55, pause = 9"),
        door.sailing(&[Vec3::Z * 3.0], "speed = 9, pause = 9"),
    ];
    for (site, pusher) in sweep([0, 1, 2]) {
        let mut trial = site.on_floor(&pushers[pusher..=pusher]);
        trial.hold(2.5, STILL);
        assert!(trial.feet().z > 1.2 && trial.count(EventKind::RESPAWN) == 0, "{}", trial.feet());

        let corner = [slab([0.0, 3.0], [-2.0, -0.5]), block([-1.0, 1.5, 0.0], [1.0, 3.0, 4.0])];
        let mut trial = site.on_floor(&[&pushers[pusher..=pusher], &corner].concat());
        trial.hold(2.5, STILL);
        assert!(trial.count(EventKind::RESPAWN) > 0, "{}", trial.feet());
    }
}

#[test]
fn a_falling_drawbridge_crushes_the_robot() {
    for (site, seconds) in sweep([0.3, 2.0]) {
        let keys = format!("turn = 90, seconds = {seconds}, pause = 9");
        let bridge = block([0.0, 15.2, -10.0], [6.0, 30.0, 0.2]).hinged(Vec3::X, [0.0, 0.2, -10.0], &keys);
        let mut trial = site.on_floor(&[bridge]);
        trial.hold(2.0, STILL);
        assert!(trial.count(EventKind::RESPAWN) > 0, "{}", trial.feet());
    }
}

#[test]
fn nothing_is_lost_at_the_bottom_of_a_long_path_or_a_great_wheel() {
    let lift = deck().sailing(&[vec3(0.0, -60.0, 0.0)], "speed = 20");
    let mut trial = HOME.start(Vec3::ZERO, &[lift]);
    trial.hold(3.0, STILL);
    assert_at(trial.feet(), [0.0, -60.0, 0.0]);
    let car = deck().hinged(Vec3::X, [0.0, -40.0, 0.0], "spin = 1");
    assert!(HOME.start(Vec3::ZERO, &[car]).game.sim.kill_plane < -80.0);
}
