mod machines;
mod switches;

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, vec3};

use super::*;
use crate::input::Controls;
use crate::level::Source;
use crate::level::kinds::Sign;
use crate::level::shape::Form;
use crate::sim::fixture::{FORWARD, Fixture, level};
use crate::sim::physics::solids;
use crate::sim::{Input, Sim};

/// Metres either side of a true limit at which the answer must be right.
const MARGIN: f32 = 0.1;
const VALVE: &str = "name = 'key'\nkind = 'valve'";

/// A box whose top has its centre at `top`.
fn slab(top: [f32; 3], size: [f32; 3], keys: &str) -> String {
    thing("block", [top[0], top[1] - size[1] / 2.0, top[2]], &format!("size = {size:?}\n{keys}"))
}

fn thing(kind: &str, position: [f32; 3], keys: &str) -> String {
    format!("[[{kind}]]\nposition = {position:?}\n{keys}\n")
}

fn goal(position: [f32; 3]) -> String {
    thing("goal", position, "")
}

/// 8 m square, around the spawn.
fn yard() -> String {
    slab([0.0; 3], [8.0, 1.0, 8.0], "")
}

/// 8 m square, with a goal too far in to be touched from outside.
fn island(top: [f32; 3]) -> String {
    slab(top, [8.0, 1.0, 8.0], "") + &goal(top)
}

fn errors(parts: &[String]) -> Vec<String> {
    reach(level([0.0; 3], &parts.concat()), &mut |_| {}).into_iter().map(|problem| problem.message).collect()
}

#[track_caller]
fn assert_needs(base: &[String], help: &[String]) {
    assert!(errors(base).iter().any(|error| error.starts_with("cannot reach")), "reached without help");
    assert_eq!(errors(&[base, help].concat()), [""; 0]);
}

/// The largest value at which some run and jump in the real game gets the robot to win.
fn true_limit(start: f32, mut high: f32, objects: impl Fn(f32) -> String) -> f32 {
    let mut low = 0.0;
    while high - low > 0.02 {
        let middle = (low + high) / 2.0;
        let wins = |start: f32, take_off: u32| {
            let mut game = Fixture::new([0.0, 0.0, start], &objects(middle));
            (0..200).any(|tick| {
                game.tick(Input { jump: tick >= take_off, ..FORWARD });
                game.sim.finished || game.sim.pickups > 0
            })
        };
        let is_possible =
            [0.0, 0.04, 0.08].into_iter().any(|ahead| (10..34).any(|take_off| wins(start - ahead, take_off)));
        if is_possible { low = middle } else { high = middle }
    }
    low
}

/// Checks just inside and outside the true limit, with the whole scene turned and shifted several ways.
fn assert_limit(high: f32, objects: impl Fn(f32) -> String) {
    assert_limit_from(-2.0, high, objects);
}

/// The true limit is found with a run-up from z = `start`.
fn assert_limit_from(start: f32, high: f32, objects: impl Fn(f32) -> String) {
    let limit = true_limit(start, high, &objects);
    assert!(limit > 1.0 && limit < high - 0.1, "{limit}");
    for (yaw, shift) in
        [(0.0, Vec3::ZERO), (17.0, vec3(0.3, 0.1, 0.7)), (45.0, vec3(-51.4, 7.3, 20.2)), (200.0, Vec3::ONE)]
    {
        for (value, is_reachable) in [(limit - MARGIN, true), (limit + MARGIN, false)] {
            let parts = objects(value).replace("[[", "[[prefab.");
            let place = thing("place", shift.into(), &format!("prefab = 'all'\nrotation = [0, {yaw}, 0]"));
            let level = level(shift.into(), &format!("{place}[[prefab]]\nname = 'all'\n{parts}"));
            assert_eq!(
                reach(level, &mut |_| {}).is_empty(),
                is_reachable,
                "{value} at yaw {yaw}; the limit is {limit}"
            );
        }
    }
}

#[test]
fn gaps_are_judged_at_the_limit() {
    for rise in [0.0, 1.7, -4.0] {
        assert_limit(10.0, |gap| yard() + &island([0.4, rise, -8.0 - gap]));
    }
}

#[test]
fn gaps_after_a_spring_are_judged_at_the_limit() {
    for (height, rise) in [(4.0, 3.0), (9.0, 0.0)] {
        // The longest way is to jump onto the far edge of the pad.
        let spring = thing("spring", [0.0, 0.0, -2.5], &format!("height = {height}"));
        assert_limit_from(3.5, 12.0, |gap| yard() + &spring + &island([0.0, rise, -8.0 - gap]));
    }
}

#[test]
fn ledges_are_judged_at_the_limit() {
    assert_limit(2.9, |height| yard() + &slab([0.0, height, -8.0], [8.0, 4.0, 8.0], "") + &goal([0.0, height, -8.0]));
}

#[test]
fn pickups_in_the_air_are_judged_at_the_limit() {
    assert_limit(6.0, |height| slab([0.0; 3], [20.0, 1.0, 20.0], "") + &thing("pickup", [0.0, height, -6.0], ""));
    assert_limit(12.0, |out| yard() + &thing("pickup", [0.0, 1.0, -4.0 - out], ""));
}

#[test]
fn an_error_names_the_target_its_line_and_the_nearest_place() {
    let level = level([0.0; 3], &(yard() + &thing("pickup", [4.0, 9.0, 4.0], "name = 'high'")));
    let mut last = SearchProgress::default();
    let problems = reach(level.clone(), &mut |progress| last = progress);
    let message = "cannot reach pickup `high`: the nearest place reached is [4.0, 0.0, 4.0], 9.0 m away";
    let [problem] = &problems[..] else { panic!("{problems:?}") };
    let rounded = problem.message.replace("3.9", "4.0").replace("4.1", "4.0");
    assert_eq!((&*rounded, &problem.span, problem.is_error), (message, &level.objects[1].span, true));
    assert_eq!((last.explored, last.found, last.targets), (last.known, 0, 1));
}

#[test]
fn small_and_narrow_footing_is_found() {
    let base = [yard(), island([0.0, 0.0, -26.0])];
    let stones = [[1.3, 0.0, -8.6], [-0.9, 0.8, -12.7], [0.6, 0.0, -17.4]];
    assert_needs(&base, &stones.map(|top| slab(top, [0.2, 0.2, 0.2], "shape = 'cylinder'")));
    assert_needs(&base, &[slab([0.37, 0.0, -13.0], [0.1, 0.1, 19.0], "rotation = [0, 11, 0]\ntags = ['hidden']")]);
    let checkpoint = thing("checkpoint", [0.0, 0.0, -13.0], "");
    assert_needs(&base, &[thing("dots", [0.0, 0.0, -13.0], "size = [1, 18]"), checkpoint]);
}

#[test]
fn a_far_small_platform_is_aimed_at() {
    let base = [yard(), thing("pickup", [10.3, -3.0, -14.1], "")];
    assert_needs(&base, &[slab([8.3, -6.0, -10.1], [0.4, 0.4, 0.4], "")]);
}

#[test]
fn a_passage_must_be_wider_than_the_robot() {
    for (width, yaw) in [(0.8, 0.0), (0.8, 31.0), (0.6, 0.0), (0.6, 31.0)] {
        let turn = |point: Vec3| (Quat::from_rotation_y(f32::to_radians(yaw)) * point).into();
        let keys = format!("rotation = [0, {yaw}, 0]");
        let wall = |side: f32| slab(turn(vec3(0.43 + side * (10.0 + width / 2.0), 6.0, -6.0)), [20.0, 6.0, 5.0], &keys);
        let parts = [slab([0.0; 3], [8.0, 1.0, 30.0], &keys), wall(-1.0), wall(1.0), goal(turn(vec3(0.0, 0.0, -13.0)))];
        assert_eq!(errors(&parts).is_empty(), width > 0.7, "{width} at yaw {yaw}");
    }
}

#[test]
fn stairs_and_ramps_are_climbed() {
    for shape in ["stairs", "ramp"] {
        let flight = slab([1.3, 6.0, -9.0], [1.2, 6.0, 10.0], &format!("shape = '{shape}'"));
        assert_needs(&[yard(), island([0.0, 6.0, -18.0])], &[flight]);
    }
}

#[test]
fn a_drop_is_steered_outward_or_back_under_the_floor() {
    // From the post, and only from there, a second jump gets far enough out.
    let base = [yard(), thing("pickup", [0.0, -8.0, -15.5], "")];
    assert_needs(&base, &[slab([0.0, -9.0, -10.5], [1.0, 1.0, 1.0], "")]);
    assert_eq!(errors(&[yard(), slab([0.0, -30.0, 0.0], [1.0; 3], ""), goal([0.0, -30.0, 0.0])]), [""; 0]);
}

#[test]
fn streams_lift_carry_and_bar_the_way() {
    let geyser = thing("water", [2.3, 5.0, -3.0], "size = [1, 10, 1]\nflow = [0, 12, 0]");
    assert_needs(&[yard(), island([0.0, 12.0, -9.0])], &[geyser]);
    let current = |flow: f32, keys: &str| {
        thing("water", [0.0, 4.0, -9.0], &format!("size = [40, 20, 10]\nflow = [0, 0, {flow}]\n{keys}"))
    };
    assert_needs(&[yard(), island([0.0, 0.0, -18.0])], &[current(-12.0, "")]);
    let barred = [slab([0.0; 3], [8.0, 1.0, 40.0], ""), goal([0.0, 0.0, -18.0]), current(12.0, "when = '!tap'")];
    let tap = |height: f32| [thing("switch", [2.0, height, 2.0], "name = 'tap'\nkind = 'valve'")];
    assert_eq!(errors(&[&barred[..], &tap(30.0)].concat()).len(), 2);
    assert_eq!(errors(&[&barred[..], &tap(0.0)].concat()), [""; 0]);
}

#[test]
fn movers_are_ridden() {
    let ferry = slab([0.0, 0.0, -6.0], [2.0, 0.5, 2.0], "motion = { offset = [0, 15, -30] }");
    assert_needs(&[yard(), island([0.0, 15.0, -42.0])], &[ferry]);
    let arm = slab([0.0, 0.0, -16.0], [20.0, 0.5, 1.0], "motion = { spin = 20 }");
    assert_needs(&[yard(), island([0.0, 0.0, -32.0])], &[arm]);
}

#[test]
fn a_lift_under_the_spawn_waits_for_its_switch() {
    let lift = slab([0.0; 3], [4.0, 1.0, 4.0], "when = 'key'\nmotion = { offset = [0, 20, 0], shuttle = true }");
    let key = |height: f32| thing("switch", [1.0, height, 1.0], "name = 'key'\nkind = 'toggle'\nseconds = 1");
    let scene = |height: f32| [lift.clone(), island([0.0, 20.0, -7.0]), key(height)];
    assert_eq!((errors(&scene(0.0)).len(), errors(&scene(9.0)).len()), (0, 2));
}

/// A long floor with a goal behind a wall that cannot be jumped round.
fn walled(keys: &str) -> String {
    slab([0.0; 3], [8.0, 1.0, 30.0], "") + &slab([0.0, 6.0, -6.0], [30.0, 6.0, 1.0], keys) + &goal([0.0, 0.0, -12.0])
}

#[test]
fn a_gate_opens_only_if_its_switch_is_reached() {
    for keys in ["when = 'key'\nmotion = { offset = [0, 5, 0] }", "when = '!key'"] {
        let key = |z: f32| thing("switch", [2.0, 0.0, z], VALVE);
        assert_eq!(errors(&[walled(keys), key(13.0)]), [""; 0]);
        assert_eq!(errors(&[walled(keys), key(-10.0)]).len(), 2);
    }
    assert_eq!(errors(&[walled("motion = { offset = [0, 5, 0] }")]), [""; 0]);
    assert_eq!(errors(&[walled("motion = { offset = [0, 1, 0] }")]).len(), 1);
}

#[test]
fn a_switch_brings_a_bridge() {
    let bridge = thing("dots", [0.0, 0.0, -13.0], "size = [2, 18]\nwhen = 'key'");
    let scene =
        |height: f32| [yard(), island([0.0, 0.0, -26.0]), bridge.clone(), thing("switch", [3.0, height, 3.0], VALVE)];
    assert_eq!((errors(&scene(0.0)).len(), errors(&scene(9.0)).len()), (0, 2));
}

#[test]
fn a_plate_that_nothing_holds_counts_only_until_it_lets_go() {
    let plate = |keys: &str| thing("switch", [2.0, 0.0, -2.0], &format!("name = 'key'\n{keys}"));
    let bridge = [yard(), island([0.0, 0.0, -38.0]), slab([0.0, 0.0, -19.0], [2.0, 1.0, 30.0], "when = 'key'")];
    let geyser = thing("water", [2.0, 10.0, -2.0], "size = [2, 20, 2]\nflow = [0, 5, 0]\nwhen = 'key'");
    let mover = |keys: &str| slab([0.0, 0.0, -5.5], [3.0, 1.0, 3.0], &format!("when = 'key'\nmotion = {{ {keys} }}"));
    for scene in [
        bridge.concat(),
        slab([0.0; 3], [8.0, 1.0, 8.0], "")
            + &walled("when = '!key'").replace("-6.0", "-9.0").replace("-12.0", "-13.0"),
        yard() + &geyser + &island([0.0, 19.0, -8.0]),
        yard() + &mover("offset = [0, 9, 0]") + &island([0.0, 9.0, -11.0]),
        yard() + &mover("offset = [0, 0, -30], shuttle = true") + &island([0.0, 0.0, -41.0]),
    ] {
        let found = errors(&[scene.clone(), plate("")]);
        assert!(matches!(&found[..], [only] if only.contains("Nothing keeps switch `key` on")), "{found:?} in {scene}");
        assert_eq!(errors(&[scene.clone(), plate(""), thing("crate", [-2.0, 0.5, 2.0], "")]), [""; 0], "{scene}");
        assert_eq!(errors(&[scene.clone(), plate("seconds = 8")]), [""; 0], "{scene}");
    }
}

#[test]
fn a_timer_must_last_for_the_run_but_not_for_the_last_jump() {
    // The robot leaves the valve at z = -2.9. It must run to z = -28.2, and can jump the last 5.8 m.
    let needed = (28.2 - 2.9) / 6.5;
    for (seconds, count) in [(needed - 0.4, 1), (needed + 0.2, 0)] {
        let valve = thing("switch", [0.0, 0.0, -2.0], &format!("{VALVE}\nseconds = {seconds}"));
        let bridge = slab([0.0, 0.0, -19.0], [2.0, 1.0, 30.0], "when = 'key'");
        assert_eq!(errors(&[yard(), island([0.0, 0.0, -38.0]), bridge, valve]).len(), count, "{seconds} s");
    }
}

#[test]
fn a_slow_gate_or_a_returning_lift_is_caught_from_a_bare_plate() {
    let plate = thing("switch", [0.0, 0.0, -2.0], "name = 'key'");
    let gate = |seconds: f32| walled(&format!("when = 'key'\nmotion = {{ offset = [0, 5, 0], seconds = {seconds} }}"));
    let found = [2.0, 0.1].map(|seconds| errors(&[gate(seconds), plate.clone()]).len());
    assert_eq!(found, [0, 1]);
    let lift = slab([0.0, 9.0, -5.5], [3.0, 1.0, 3.0], "when = 'key'\nmotion = { offset = [0, -9, 0] }");
    assert_eq!(errors(&[yard(), lift, plate, island([0.0, 9.0, -11.0])]), [""; 0]);
}

#[test]
fn a_crate_rides_a_lift_to_its_plate() {
    let parts = [
        yard() + &thing("crate", [0.0, 0.5, 2.0], ""),
        slab([0.0, 0.0, -5.5], [3.0, 1.0, 3.0], "motion = { offset = [0, 9, 0] }"),
        slab([0.0, 9.0, -11.0], [8.0, 1.0, 8.0], "") + &thing("switch", [0.0, 9.0, -10.0], "name = 'key'"),
        slab([0.0, 9.0, -25.0], [2.0, 1.0, 20.0], "when = 'key'") + &island([0.0, 9.0, -39.0]),
    ];
    assert_eq!(errors(&parts), [""; 0]);
}

#[test]
fn a_level_with_no_goal_cannot_be_finished() {
    let found = [yard(), island([0.0; 3])].map(|parts| missing_goal(&level([0.0; 3], &parts)));
    assert!(matches!(&found, [Some(problem), None] if problem.is_error), "{found:?}");
}

#[test]
fn a_crate_is_a_step_and_presses_a_plate_out_of_reach() {
    let crate_at = |position: [f32; 3]| thing("crate", position, "");
    let ledge = [yard(), slab([0.0, 3.0, -8.0], [8.0, 4.0, 8.0], ""), goal([0.0, 3.0, -8.0])];
    assert_needs(&ledge, &[crate_at([2.0, 0.5, 2.5])]);
    assert_eq!(
        errors(&[&ledge[..], &[slab([0.0, 0.0, 30.0], [4.0, 1.0, 4.0], ""), crate_at([0.0, 0.5, 30.0])]].concat())
            .len(),
        1
    );
    let under_a_low_roof = [
        yard(),
        slab([0.0, 6.0, -3.0], [8.0, 4.8, 4.0], ""),
        slab([0.0, 0.0, -4.5], [8.0, 1.0, 1.0], ""),
        thing("switch", [0.0, 0.0, -3.0], "name = 'key'"),
    ];
    assert_needs(&under_a_low_roof, &[crate_at([2.0, 0.5, 2.5])]);
}

/// A level that can name `cube.gltf`, a unit cube.
fn level_with_cube(objects: &str) -> Arc<Level> {
    let (folder, cube) = (tempfile::tempdir().unwrap(), Form::Box.mesh());
    let corners: Vec<Vec3> =
        cube.triangles.iter().flatten().map(|&index| cube.vertices[index as usize].position).collect();
    let bytes: &[u8] = bytemuck::cast_slice(&corners);
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": corners.len(), "type": "VEC3",
            "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": "cube.bin", "byteLength": bytes.len()}],
    });
    std::fs::write(folder.path().join("cube.bin"), bytes).unwrap();
    std::fs::write(folder.path().join("cube.gltf"), gltf.to_string()).unwrap();
    let source =
        Source::new(folder.path().join("test.toml"), format!("version = 1\n[player]\nposition = [0, 0, 0]\n{objects}"));
    Arc::new(Level::parse(source).unwrap_or_else(|report| panic!("{report}")))
}

#[test]
fn a_model_is_a_floor_and_can_bury_a_pickup() {
    let bridge = thing("model", [0.0, -1.0, -13.0], "file = 'cube.gltf'\nscale = [3, 3, 14]");
    let level = level_with_cube(
        &(yard() + &island([0.0, 0.0, -26.0]) + &bridge + &thing("pickup", [0.1, -1.2, -13.0], "name = 'in'")),
    );
    for problems in [reach(level.clone(), &mut |_| {}), warnings(&Sim::new(level))] {
        assert!(matches!(&problems[..], [only] if only.message.contains("pickup `in`")), "{problems:?}");
    }
}

#[test]
fn a_huge_level_says_that_it_gave_up() {
    let level = level([0.0; 3], &(slab([0.0; 3], [9000.0, 1.0, 9000.0], "") + &goal([0.0, 50.0, 0.0])));
    let problems = reach_within(50_000, level, &mut |_| {});
    assert!(matches!(&problems[..], [only] if only.is_error && only.message.starts_with("too large")), "{problems:?}");
}

/// 25 courts, 200 m from end to end, each with a tower, a colonnade, stairs, bridges and a pickup.
fn town() -> String {
    let mut parts = String::new();
    for (x, z) in (0..5).flat_map(|x| (0..5).map(move |z| (x as f32 * 42.0, z as f32 * 42.0))) {
        let row = "repeat = { count = 12, step = [2, 0, 0] }";
        parts += &slab([x, 0.0, z], [28.0, 3.0, 28.0], "");
        parts +=
            &(slab([x + 21.0, 0.0, z], [14.0, 0.5, 3.0], "") + &slab([x + 8.0, 8.0, z - 8.0], [6.0, 8.0, 6.0], ""));
        parts +=
            &slab([x, 0.0, z + 16.0], [3.0, 0.5, 3.0], if x < 100.0 { "motion = { offset = [0, 0, 10] }" } else { "" });
        parts += &slab([x + 8.0, 8.0, z + 1.0], [2.0, 8.0, 12.0], "shape = 'stairs'");
        for side in [-13.0, 11.0] {
            parts += &slab([x - 11.0, 4.0, z + side], [0.6, 4.0, 0.6], &format!("shape = 'cylinder'\n{row}"));
            parts += &slab([x - 11.0, 4.4, z + side], [2.0, 0.4, 1.0], row);
        }
        parts += &slab([x - 13.0, 1.0, z - 11.0], [0.5, 1.0, 1.0], "repeat = { count = 12, step = [0, 0, 2] }");
        parts += &thing("pickup", [x + 8.0, 9.0, z - 8.0], "");
    }
    parts
}

#[test]
fn a_town_is_explored_with_effort_to_spare() {
    let mut last = SearchProgress::default();
    assert_eq!(reach_within(MAX_EFFORT / 15, level([0.0; 3], &town()), &mut |progress| last = progress), []);
    assert_eq!((last.found, last.targets), (25, 25));
    let with_stray = level([0.0; 3], &(town() + &goal([80.0, 30.0, 80.0])));
    let problems = reach_within(MAX_EFFORT / 2, with_stray, &mut |_| {});
    assert!(matches!(&problems[..], [only] if only.is_error), "{problems:?}");
}

#[test]
fn whatever_random_play_gets_to_is_reached() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
        let mut scene = yard();
        for shape in ["box", "box", "box", "ramp", "stairs", "cylinder", "sphere", "arch"].repeat(4) {
            let top = [between(-14.0, 14.0), between(-3.0, 7.0), between(-14.0, 14.0)];
            let keys = format!("shape = '{shape}'\nrotation = [0, {}, 0]", between(0.0, 360.0));
            let size = [between(0.3, 6.0), between(0.3, 4.0), between(0.3, 6.0)];
            // Stretched round shapes are slow to collide with.
            scene += &slab(top, if matches!(shape, "sphere" | "cylinder") { [size[1]; 3] } else { size }, &keys);
        }
        // The robot alone is copied, so play can go on from any place that it has stood.
        let sim = Sim::new(level([0.0; 3], &scene));
        let mut stood = vec![sim.player().character];
        for _ in 0..400 {
            let mut robot = stood[between(0.0, stood.len() as f32) as usize % stood.len()];
            let (direction, take_off) = (Vec2::from_angle(between(0.0, 6.3)), between(0.0, 30.0) as u32);
            for tick in 0..70 {
                robot.step(
                    Input { direction, jump: tick > take_off, jet: false, respawn: false },
                    Default::default(),
                    &solids(&sim.physics),
                );
                if robot.ground.is_some() && stood.iter().all(|other| other.feet.distance(robot.feet) > 1.5) {
                    stood.push(robot);
                }
            }
        }
        let pickups = stood.iter().map(|robot| thing("pickup", (robot.feet + Vec3::Y * 1.5).into(), ""));
        assert_eq!(errors(&[scene, pickups.collect()]), [""; 0], "seed {seed}");
    }
}

fn warned(start: [f32; 3], parts: &[String]) -> Vec<String> {
    warnings(&Sim::new(level(start, &parts.concat()))).into_iter().map(|problem| problem.message).collect()
}

#[test]
fn misplaced_things_are_warned_of() {
    let over_nothing = "is over nothing, so the robot will fall again each time it respawns";
    assert_eq!(warned([0.0, -0.9, 0.0], &[yard()]), ["the spawn is inside the block on line 4"]);
    assert_eq!(warned([9.0, 0.0, 0.0], &[yard()]), [format!("the spawn {over_nothing}")]);
    let sea = |height: f32| format!("[sea]\nheight = {height}\n");
    assert_eq!(warned([0.0; 3], &[yard(), sea(5.0)]), ["the spawn is under the sea"]);
    assert_eq!(warned([0.0, 9.0, 0.0], &[yard(), sea(5.0)]), [format!("the spawn {over_nothing}")]);
    let strays = [yard(), thing("pickup", [1.0, -0.5, 0.0], ""), thing("checkpoint", [9.0, 0.0, 0.0], "name = 'far'")];
    let buried = "the pickup at [1.0, -0.5, 0.0] is buried in the block on line 4".to_owned();
    assert_eq!(warned([0.0; 3], &strays), [buried, format!("checkpoint `far` {over_nothing}")]);
}

#[test]
fn a_spawn_that_is_sealed_in_is_warned_of_unless_the_level_is_played_in_there() {
    let wall = |keys: &str| slab([0.0, 3.0, 3.0], [7.0, 3.0, 0.1], keys);
    let hut = yard() + &slab([0.0, 3.1, 0.0], [7.0, 0.1, 7.0], "") + &wall("repeat = { count = 3, turn = 90 }");
    let front = |x: f32, keys: &str| slab([-3.0, 3.0, x], [0.1, 3.0, 7.0], keys);
    let sealed = "the spawn is sealed in under the block on line 8, with no way out";
    assert_eq!(warned([0.0; 3], &[hut.clone(), front(0.0, "")]), [sealed]);
    for way_out in
        [front(1.35, ""), front(0.0, "motion = { offset = [0, 3, 0] }"), front(0.0, "") + &goal([1.0, 0.0, 1.0])]
    {
        assert_eq!(warned([0.0; 3], &[hut.clone(), way_out]), [""; 0]);
    }
}

#[test]
fn things_that_move_or_open_raise_no_alarm() {
    let parts = [
        yard(),
        thing("switch", [3.0, 0.0, 3.0], VALVE),
        slab([0.0, 3.0, -3.0], [2.0, 3.0, 2.0], "when = '!key'") + &thing("pickup", [0.0, 1.0, -3.0], ""),
        thing("pickup", [2.0, -0.5, 0.0], "motion = { offset = [0, 2, 0] }") + &thing("pickup", [-2.0, 0.0, 0.0], ""),
        slab([9.0, 0.0, 0.0], [2.0, 1.0, 2.0], "motion = { offset = [9, 0, 0] }")
            + &thing("checkpoint", [18.0, 0.0, 0.0], ""),
        thing("dots", [0.0, 0.0, 9.0], "size = [2, 2]\nwhen = 'key'") + &thing("checkpoint", [0.0, 0.0, 9.0], ""),
    ];
    assert_eq!(warned([0.0, 20.0, 0.0], &parts), [""; 0]);
}

#[test]
fn fog_that_ends_before_it_starts_is_warned_of_at_its_table() {
    let level = level([0.0; 3], &(yard() + "[fog]\nstart = 90\nend = 40"));
    let problems = warnings(&Sim::new(level.clone()));
    assert!(matches!(&problems[..], [only] if only.message.contains("`start` (90) is beyond its `end` (40)")));
    assert!(level.source.text[problems[0].span.start..].starts_with("[fog]"));
    assert_eq!(warned([0.0; 3], &[yard(), "[fog]\nstart = 40\nend = 40".into()]), [""; 0]);
}

#[test]
fn a_placeholder_is_warned_of_once_unless_the_game_fills_it_in() {
    let copies = "repeat = { count = 2, step = [1, 0, 0] }\nmotion = { spin = 9 }";
    let signs =
        |text: &str| warned([0.0; 3], &[yard(), thing("sign", [0.0; 3], &format!("text = '{text}'\n{copies}"))]);
    let hints = ["`jmup`: did you mean `jump`?", "`Move`: did you mean `move`?"];
    assert_eq!(signs("{jmup} {look} {Move} :-{"), hints.map(|hint| format!("unknown placeholder {hint}")));
    let all = Sign::PLACEHOLDERS.map(|word| format!("{{{word}}}")).concat();
    assert_eq!(signs(&all), [""; 0]);
    assert!(!Controls::default().expand_prompts(&all).contains('{'));
}

fn is_reachable_with_jet(parts: &[String]) -> bool {
    reach(level([0.0; 3], &format!("jet = true\n{}", parts.concat())), &mut |_| {}).is_empty()
}

fn fall(position: [f32; 3]) -> String {
    thing("water", position, "size = [2, 8, 0.5]")
}

#[test]
fn a_jet_crosses_the_gaps_of_the_movement_page_but_only_with_water() {
    let row = include_str!("../../docs/movement.md")
        .lines()
        .filter(|line| line.starts_with("| Longest gap") && line.contains("jet"));
    let longest =
        row.filter_map(|row| row.split('|').nth(2)?.trim().strip_suffix(" m")?.parse().ok()).fold(0.0, f32::max);
    let across = |gap: f32| [yard(), island([0.0, 0.0, -8.0 - gap])].concat();
    assert!(is_reachable_with_jet(&[across(longest - 0.5), fall([2.0, 2.0, 3.0])]));
    assert!(!is_reachable_with_jet(&[across(longest + 0.5), fall([2.0, 2.0, 3.0])]));
    assert!(!is_reachable_with_jet(&[across(8.0)]));
    assert!(!errors(&[across(8.0), fall([2.0, 2.0, 3.0])]).is_empty(), "this level has no jet");
}

#[test]
fn a_spent_pack_needs_another_fall_which_may_hang_in_mid_air() {
    let course =
        [yard(), fall([2.0, 2.0, 3.0]), slab([0.0, 0.0, -13.0], [2.0, 1.0, 2.0], ""), island([0.0, 0.0, -26.0])]
            .concat();
    assert!(!is_reachable_with_jet(std::slice::from_ref(&course)));
    assert!(is_reachable_with_jet(&[course, fall([0.0, 2.0, -17.0])]));
}

#[test]
fn a_brittle_door_opens_to_a_full_pack() {
    let wall = |keys: &str| slab([0.0, 9.0, -2.0], [40.0, 12.0, 0.5], keys);
    let room = [slab([0.0, 0.0, -2.0], [8.0, 1.0, 12.0], ""), goal([0.0, 0.0, -6.0])].concat();
    assert!(is_reachable_with_jet(&[room.clone(), wall("tags = ['brittle']"), fall([2.0, 2.0, 3.0])]));
    assert!(!is_reachable_with_jet(&[room.clone(), wall("tags = ['brittle']")]));
    assert!(!is_reachable_with_jet(&[room, wall(""), fall([2.0, 2.0, 3.0])]));
}

#[test]
fn a_timer_must_last_as_long_as_a_ride_takes() {
    let course = |seconds: f32| {
        let ferry = slab(
            [0.0, 0.0, -6.0],
            [3.0, 0.4, 3.0],
            &format!("motion = {{ offset = [0, 0, -26], seconds = {seconds} }}"),
        );
        let valve = thing("switch", [0.0, 0.0, -3.0], "name = 'a'\nkind = 'valve'\nseconds = 9");
        let far_bank = slab([0.0, 0.0, -38.0], [8.0, 1.0, 8.0], "when = 'a'") + &goal([0.0, 0.0, -41.0]);
        [yard(), ferry, valve, far_bank]
    };
    assert_eq!(errors(&course(5.0)), [""; 0]);
    assert_eq!(errors(&course(30.0)).len(), 1);
}
