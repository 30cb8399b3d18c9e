//! Lists of conditions, zones, spark meters, delays, `show`, and which copy of a switch a `when` means.

use super::rig::*;
use crate::sim::enabled::Enabled;
use crate::sim::fixture::Fixture;
use crate::sim::player;

/// An unreachable block called `name` that exists on these conditions.
fn lamp(name: &str, when: &str) -> String {
    format!("[[block]]\nname = '{name}'\nposition = [0, 9, 0]\nsize = [1, 1, 1]\nwhen = {when}\n")
}

/// A switch at this `x`, in a row that is out of the spawn's way.
fn switch(name: &str, x: f32, keys: &str) -> String {
    format!("[[switch]]\nname = '{name}'\nposition = [{x}, 0, -20]\n{keys}\n")
}

/// Stands the robot in that row until what it touches has had its effect.
fn visit(game: &mut Fixture, x: f32) {
    player::teleport(&mut game.sim, vec3(x, 0.0, -20.0), 0.0);
    game.simulate(2.0 * DT, STILL);
}

fn are_on<const N: usize>(game: &Fixture, names: [&str; N]) -> [bool; N] {
    names.map(|name| game.sim.component::<Enabled>(game.sim.find(name).unwrap()).unwrap().is_on)
}

fn height(game: &Fixture, name: &str) -> f32 {
    game.sim.position(game.sim.find(name).unwrap()).y
}

/// Goes through a save file's text.
fn save_and_continue(game: &mut Fixture) {
    let text = toml::to_string(&game.sim.capture()).unwrap();
    game.sim = Sim::resume(game.sim.level.clone(), &toml::from_str(&text).unwrap());
}

#[test]
fn a_list_holds_only_while_all_of_it_does() {
    let gate = lamp("gate", "['a', '!b']") + "motion = { offset = [0, 1, 0], seconds = 0.05 }\n";
    let switches = switch("a", 0.0, "kind = 'toggle'") + &switch("b", 5.0, "kind = 'toggle'");
    let mut game = Fixture::on_floor(&(switches + &lamp("lamp", "['a', '!b']") + &gate));
    for (x, expected) in [(0.0, true), (5.0, false), (0.0, false), (5.0, false), (0.0, true)] {
        visit(&mut game, x);
        game.simulate(0.1, STILL);
        assert_eq!((are_on(&game, ["lamp"]), height(&game, "gate") == 10.0), ([expected], expected));
    }
}

#[test]
fn a_zone_is_on_while_the_robot_is_in_it_and_ignores_crates() {
    for site in sites() {
        let zone = sized("switch", [0.0, 1.0, -6.0], [4.0, 2.0, 4.0]).with("name = 'a'\nkind = 'zone'");
        let mut trial = site.on_floor(&[zone, cube([1.2, 0.0, -6.0], 1.0)]);
        for _ in 0..ticks(1.6) {
            let depth = 2.0 + RADIUS - (trial.tick(FORWARD).feet.z + 6.0).abs();
            let is_on = trial.count(EventKind::SWITCH_ON) > trial.count(EventKind::SWITCH_OFF);
            assert!(is_on == (depth > 0.0) || depth.abs() < RUN * DT, "{depth}");
        }
        assert_eq!([EventKind::SWITCH_ON, EventKind::SWITCH_OFF].map(|kind| trial.count(kind)), [1, 1]);
    }
}

#[test]
fn a_spark_meter_comes_on_at_its_count_and_is_still_on_after_a_save() {
    let sparks = "[[pickup]]\nposition = [0, 1, -20]\nrepeat = { count = 3, step = [5, 0, 0] }\n";
    let mut game =
        Fixture::on_floor(&(switch("m", 20.0, "kind = 'sparks'\ncount = 2") + sparks + &lamp("lamp", "'m'")));
    for (x, expected) in [(20.0, false), (0.0, false), (10.0, true), (5.0, true)] {
        visit(&mut game, x);
        assert_eq!(are_on(&game, ["lamp"]), [expected]);
        save_and_continue(&mut game);
        assert_eq!(are_on(&game, ["lamp"]), [expected]);
    }
    assert_eq!(game.count(EventKind::SWITCH_ON), 1);
}

#[test]
fn a_delay_repeats_every_change_that_much_later_also_across_saves_and_reloads() {
    let level = switch("now", 0.0, "") + &switch("late", 0.0, "delay = 0.5");
    let mut game = Fixture::on_floor(&(level + &lamp("first", "'now'") + &lamp("second", "'late'")));
    let mut history = Vec::new();
    for tick in 0..120 {
        match tick {
            5 | 12 | 50 => player::teleport(&mut game.sim, vec3(0.0, 0.0, -20.0), 0.0),
            6 | 20 | 70 => player::teleport(&mut game.sim, Vec3::ZERO, 0.0),
            25 | 45 | 85 => save_and_continue(&mut game),
            15 | 60 => game.sim.reload(game.sim.level.clone()),
            _ => {}
        }
        game.tick(STILL);
        history.push(are_on(&game, ["first", "second"]));
    }
    let on_at = |lamp: usize| Vec::from_iter((0..history.len()).filter(|&tick| history[tick][lamp]));
    assert_eq!(on_at(0).len(), 29);
    assert_eq!(on_at(1), Vec::from_iter(on_at(0).into_iter().map(|tick| tick + 30)));
}

#[test]
fn show_names_its_object_when_the_switch_first_acts_and_never_again() {
    let mut game = Fixture::on_floor(&(switch("a", 0.0, "show = 'lamp'\ndelay = 0.1") + &lamp("lamp", "'a'")));
    visit(&mut game, 0.0);
    assert_eq!(game.count(EventKind::SHOW), 0);
    for _ in 0..3 {
        game.simulate(0.2, STILL);
        save_and_continue(&mut game);
        game.simulate(0.2, STILL);
        visit(&mut game, 0.0);
    }
    let shown = game.events.iter().filter(|event| event.kind == EventKind::SHOW);
    assert_eq!(Vec::from_iter(shown.map(|event| event.entity)), [game.sim.find("lamp")]);
}

#[test]
fn show_waits_for_the_rest_of_its_objects_conditions() {
    for motion in ["", "motion = { offset = [0, 5, 0] }"] {
        let valves = switch("a", 0.0, "kind = 'valve'\nshow = 'door'\nrepeat = { count = 2, step = [5, 0, 0] }");
        let mut game = Fixture::on_floor(&(valves + &lamp("door", "['a#1', 'a#2']") + motion));
        for (x, shown) in [(0.0, 0), (5.0, 1), (0.0, 1)] {
            visit(&mut game, x);
            assert_eq!(game.count(EventKind::SHOW), shown);
        }
    }
}

const TRAPS: &str = "
    [[prefab]]
    name = 'lever'
    switch = [{ name = 's', position = [0, 0, 0], show = 'door' }]
    [[prefab]]
    name = 'trap'
    block = [{ name = 'door', position = [0, 9, 0], size = [1, 1, 1], when = 's' }]
    place = [{ prefab = 'lever', repeat = { count = 2, step = [3, 0, 0] } }]
    [[prefab.dots]]
    name = 'flap'
    position = [0, 9, 0]
    size = [1, 1]
    when = 's#2'
    [[place]]
    prefab = 'trap'
    position = [0, 0, -20]
    repeat = { count = 3, step = [10, 0, 0] }
";

#[test]
fn in_a_placement_a_name_means_its_own_copies_and_outside_any_or_the_one_numbered() {
    let outside = lamp("any", "'s'") + &lamp("first", "'s#1'") + &lamp("fourth", "'s#4'");
    let mut game = Fixture::on_floor(&(outside + TRAPS));
    for (lever, x) in [0.0, 3.0, 10.0, 13.0, 20.0, 23.0].into_iter().enumerate() {
        visit(&mut game, x);
        assert_eq!(are_on(&game, ["door", "door#2", "door#3"]), [0, 1, 2].map(|trap| trap == lever / 2));
        assert_eq!(are_on(&game, ["flap", "flap#2", "flap#3"]), [1, 3, 5].map(|own| own == lever));
        assert_eq!(are_on(&game, ["any", "first", "fourth"]), [true, lever == 0, lever == 3]);
        let shown = game.events.iter().rfind(|event| event.kind == EventKind::SHOW).unwrap();
        assert_eq!(shown.entity, game.sim.find(["door", "door#2", "door#3"][lever / 2]));
    }
}

#[test]
fn a_crumbling_floor_is_a_short_prefab_and_only_the_tile_underfoot_gives_way() {
    let mut game = Fixture::new(
        [0.0; 3],
        "[[prefab]]
        name = 'tile'
        switch = [{ name = 'step', kind = 'zone', position = [0, 0, 0], size = [2, 1, 2], delay = 0.5, seconds = 2 }]
        block = [{ name = 'slab', position = [0, -0.2, 0], size = [2, 0.4, 2], when = '!step' }]
        [[place]]
        prefab = 'tile'
        repeat = { count = 3, step = [0, 0, -3] }",
    );
    assert_always(&game.simulate(0.5, STILL), is_grounded);
    game.simulate(0.5, STILL);
    assert!(game.feet().y < -2.0);
    assert_eq!(are_on(&game, ["slab", "slab#2", "slab#3"]), [false, true, true]);
}

#[test]
fn a_gate_obeys_pause_and_phase_whether_it_slides_or_follows_a_path() {
    for course in ["offset = [0, 4, 0], seconds = 1", "path = [[0, 4, 0]], speed = 4"] {
        let level =
            |keys: &str| switch("a", 0.0, "") + &lamp("gate", "'a'") + &format!("motion = {{ {course}, {keys} }}");
        let mut game = Fixture::on_floor(&level("pause = 2"));
        visit(&mut game, 0.0);
        game.simulate(1.0 - DT, STILL);
        save_and_continue(&mut game);
        for (seconds, expected) in [(2.0, 13.0), (0.5, 11.0), (0.5, 9.0)] {
            game.simulate(seconds, STILL);
            assert_near(height(&game, "gate"), expected, 1e-3);
        }

        let mut game = Fixture::on_floor(&level("phase = 0.25"));
        assert_near(height(&game, "gate"), 11.0, 1e-3);
        game.simulate(0.5, STILL);
        assert_near(height(&game, "gate"), 9.0, 1e-3);
    }
}

#[test]
fn a_switched_loop_runs_while_it_is_on_and_a_save_keeps_its_place() {
    let boat = lamp("boat", "'a'") + "motion = { path = [[0, 8, 0]], speed = 2, loop = true }";
    let mut game = Fixture::on_floor(&(switch("a", 0.0, "") + &boat));
    visit(&mut game, 0.0);
    game.simulate(5.0 - 2.0 * DT, STILL);
    save_and_continue(&mut game);
    game.simulate(1.0, STILL);
    assert_near(height(&game, "boat"), 15.0, 1e-3);
}

#[test]
fn a_placements_scale_enlarges_the_reach_of_every_ready_made_kind() {
    use crate::sim::objects::sign::readable;
    let kinds = [
        ("switch", "name = 's'", EventKind::SWITCH_ON),
        ("pickup", "", EventKind::PICKUP),
        ("checkpoint", "", EventKind::CHECKPOINT),
        ("goal", "", EventKind::GOAL),
        ("spring", "", EventKind::SPRING),
    ];
    for (scale, reaches) in [(1, false), (8, true)] {
        let placed = |kind: &str, keys: &str| {
            let part = format!("[[prefab.{kind}]]\nposition = [0, 0, 0]\n{keys}");
            let place = format!("[[place]]\nprefab = 'p'\nposition = [4, 0, 0]\nscale = {scale}");
            Fixture::on_floor(&format!("{place}\n[[prefab]]\nname = 'p'\n{part}"))
        };
        for (kind, keys, event) in kinds {
            let mut game = placed(kind, keys);
            game.tick(STILL);
            assert_eq!(game.count(event) == 1, reaches, "{kind}");
        }
        assert_eq!(readable(&placed("sign", "text = 'Hi'").sim, Vec3::ZERO).is_some(), reaches);
    }
}
