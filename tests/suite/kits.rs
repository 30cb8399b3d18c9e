//! The kits' machines as an author wires and rides them, and the keys that they are made with.

use std::sync::Arc;

use glam::{Vec3, vec3};
use inkfall::check;
use inkfall::level::{Kind, Level, Source};
use inkfall::sim::components::Transform;
use inkfall::sim::mover::{Mover, Travel};
use rapier3d::prelude::Pose;

use crate::level_files::parse;
use crate::scripts::Played;

/// The robot starts in the middle of a quay 4 m square.
fn level(tables: &str) -> Arc<Level> {
    let quay = "[[block]]\nposition = [0, -1, 0]\nsize = [4, 2, 4]";
    let text = format!("include = ['inkfall:machines', 'inkfall:traps']\nSTART{quay}\n{tables}");
    parse(&text).unwrap_or_else(|report| panic!("{report}")).into()
}

fn play(level: &Arc<Level>, steps: &str) -> Played {
    let played = Played::new(level.clone(), Source::new("", format!("steps = [{steps}]")), || 1.0 / 60.0);
    assert_eq!(played.failure, None);
    played
}

fn feet(played: Played) -> Vec3 {
    played.game.sim.player().character.feet
}

/// For each mover, whether it is away from its rest.
fn have_moved(played: Played) -> Vec<bool> {
    let mut movers = played.game.sim.world.query::<(&Mover, &Transform)>();
    let is_away = |now: Pose, rest: Pose| {
        now.translation.distance(rest.translation) > 0.01 || now.rotation.angle_between(rest.rotation) > 0.01
    };
    movers.iter().map(|(mover, transform)| is_away(transform.current, mover.rest)).collect()
}

#[test]
fn a_placements_when_drives_each_machine_and_hides_none_of_it() {
    let own =
        ["drawbridge", "gate", "water-wheel", "cradle-wheel", "trapdoor", "sweeper", "crusher", "pendulum", "spikes"];
    let moved = ["lift", "ferry", "barge", "piston"].map(|name| (name, "motion = { offset = [0, 3, 0] }"));
    for (prefab, motion) in own.map(|name| (name, "")).into_iter().chain(moved) {
        let level = level(&format!(
            "[[switch]]\nname = 'mine'\nkind = 'valve'\nposition = [1.5, 0, 0]\n\
             [[place]]\nprefab = '{prefab}'\nposition = [0, 0, -20]\nwhen = 'mine'\n{motion}"
        ));
        assert!(level.objects.iter().all(|object| object.conditions.is_empty()), "{prefab}");
        assert_eq!(level.objects.iter().filter(|object| matches!(object.kind, Kind::Switch(_))).count(), 1);
        assert!(!have_moved(play(&level, "{ seconds = 1 }")).contains(&true), "{prefab}");
        let driven = have_moved(play(&level, "{ seconds = 1, to = [1.5, 0] }, { seconds = 1 }"));
        assert!(!driven.is_empty() && !driven.contains(&false), "{prefab}");
    }
}

#[test]
fn each_ferry_and_lift_waits_for_its_own_rider_and_then_goes_home() {
    for (prefab, motion, end) in [
        ("ferry", "path = [[0, 0, -8]], speed = 8", vec3(0.0, 0.0, -12.0)),
        ("lift", "offset = [0, 6, -1], seconds = 1", vec3(0.0, 6.0, -5.0)),
    ] {
        let level = level(&format!(
            "[[place]]\nprefab = '{prefab}'\nposition = [0, 0, -3.8]\nmotion = {{ {motion} }}\n\
             repeat = {{ count = 2, step = [9, 0, 0] }}\n[[pickup]]\nposition = {:?}",
            (end + Vec3::Y).to_array()
        ));
        let ride = "{ seconds = 2 }, { seconds = 2, to = [0, -4] }, { seconds = 3 }";
        let moved = have_moved(play(&level, ride));
        assert_eq!(moved.iter().filter(|&&has| has).count() * 2, moved.len(), "{prefab}");
        assert!(feet(play(&level, ride)).distance(end) < 0.5, "{prefab}");
        let left = format!("{ride}, {{ seconds = 0.1, respawn = true }}, {{ seconds = 4.5 }}");
        assert!(!have_moved(play(&level, &left)).contains(&true), "{prefab}");
        assert_eq!(check::reach(level, &mut |_| {}), []);
    }
}

#[test]
fn the_cradle_wheel_carries_a_rider_to_its_top() {
    let level = level("[[place]]\nprefab = 'cradle-wheel'\nposition = [3.4, 4, 0]\n[[pickup]]\nposition = [3.4, 9, 0]");
    let top = feet(play(&level, "{ seconds = 1, to = [3.4, 0] }, { seconds = 11.4 }"));
    assert!((top.y - 8.0).abs() < 0.1, "{top}");
    assert_eq!(check::reach(level, &mut |_| {}), []);
}

#[test]
fn an_upright_part_hangs_level_in_a_tipped_copy_and_still_turns_with_a_turntable() {
    let level = level(
        "[[prefab]]\nname = 'seat'\nblock = [{ position = [0, -1, 0.5], size = [1, 1, 1] }]\n\
         [[prefab]]\nname = 'arm'\nplace = [{ prefab = 'seat', position = [4, 0, 0], upright = true }]\n\
         [[prefab]]\nname = 'wheel'\n[[prefab.place]]\nprefab = 'arm'\nmotion = { spin = 9, axis = [0, 0, 1] }\n\
         repeat = { count = 2, turn = 90, axis = [0, 0, 1] }\n\
         [[place]]\nprefab = 'wheel'\nmotion = { spin = 9 }",
    );
    let seat = &level.objects[2];
    assert!(seat.position.abs_diff_eq(vec3(0.0, 3.0, 0.5), 1e-4), "{}", seat.position);
    let mover = Mover::new(Pose::from_parts(seat.position, seat.rotation), &seat.motions);
    let pose = mover.pose_at([Travel { along: 0.0, spun: 90.0 }; 2]);
    assert!(pose.translation.abs_diff_eq(vec3(0.5, -1.0, 4.0), 1e-4), "{}", pose.translation);
    assert!((pose.rotation * Vec3::ONE).abs_diff_eq(vec3(1.0, 1.0, -1.0), 1e-4));
}

#[test]
fn an_input_that_could_not_work_is_an_error() {
    for (when, rest, words) in [
        ("[]", "", "4:9: error: this prefab has no switch `go`"),
        ("'!go'", "", "4:9: error: an `input` cannot be used with `!`"),
        ("'go'", "[[pickup]]\nposition = [0, 0, 0]\nwhen = 'go'", "is only an `input`"),
    ] {
        let prefab =
            format!("[[prefab]]\ninput = 'go'\nname = 'p'\npickup = [{{ position = [0, 0, 0], when = {when} }}]");
        let report = parse(&format!("START{prefab}\n[[place]]\nprefab = 'p'\n{rest}")).err().unwrap();
        assert!(report.to_string().contains(words), "{report}");
    }
}
