//! What the search and the warnings make of hinges, paths, wiring and hazards.

use super::*;

const HAZARD: &str = "tags = ['hazard']";

fn far_shore() -> [String; 2] {
    [yard(), island([0.0, 0.0, -22.0])]
}

/// A bridge to that shore, with a switch or several.
fn bridge(when: &str) -> String {
    slab([0.0, 0.0, -11.0], [2.0, 0.5, 14.0], &format!("when = {when}"))
}

#[test]
fn a_drawbridge_a_boat_and_a_wheel_are_ways_across() {
    let valve = thing("switch", [3.0, 0.0, 3.0], "name = 'a'\nkind = 'valve'");
    let hinge = "motion = { turn = -90, axis = [1, 0, 0], pivot = [0, -0.2, -4.2] }\nwhen = 'a'";
    assert_needs(&far_shore(), &[valve, slab([0.0, 13.8, -4.2], [2.0, 14.0, 0.4], hinge)]);

    let boat = "motion = { path = [[14, 0, -9], [0, 0, -22]], face = true }";
    assert_needs(&far_shore(), &[slab([6.0, 0.0, 0.0], [2.0, 0.5, 3.0], boat)]);

    let wheel = "motion = { spin = 9, axis = [1, 0, 0], pivot = [6, 0, -9] }";
    assert_needs(&[yard(), island([0.0, 6.0, -4.0])], &[slab([6.0, 0.0, 0.0], [2.0, 0.3, 3.0], wheel)]);
}

#[test]
fn a_list_needs_all_its_switches_and_a_placement_its_own() {
    let zone = |name: &str, y: f32| {
        thing("switch", [3.0, y, 3.0], &format!("name = '{name}'\nkind = 'zone'\nsize = [1, 1, 1]\nseconds = 9"))
    };
    let with = |rest: &[String]| errors(&[&far_shore()[..], rest].concat()).len();
    assert_eq!(with(&[bridge("['a', 'b']"), zone("a", 1.0), zone("b", 1.0)]), 0);
    assert_eq!(with(&[bridge("['a', 'b']"), zone("a", 1.0), zone("b", 9.0)]), 2);

    let parts = (bridge("'a'") + &zone("a", 9.0)).replace("[[", "[[prefab.");
    let prefab = format!("[[prefab]]\nname = 'p'\n{parts}");
    // The second copy's switch is within reach, but its bridge is under the yard.
    let copies = thing("place", [0.0; 3], "prefab = 'p'\nrepeat = { count = 2, step = [0, -8, 0] }");
    assert_eq!(with(&[copies, prefab]), 2);
}

#[test]
fn a_spark_meter_needs_that_many_within_reach() {
    let meter = thing("switch", [0.0, 30.0, 0.0], "name = 'm'\nkind = 'sparks'\ncount = 2");
    let base = [&far_shore()[..], &[bridge("'m'"), meter, thing("pickup", [3.0, 1.0, 3.0], "")]].concat();
    assert_needs(&base, &[thing("pickup", [-3.0, 1.0, 3.0], "")]);
    let beyond = errors(&[&base[..], &[thing("pickup", [2.0, 1.0, -22.0], "")]].concat());
    assert!(beyond.contains(&"switch `m` needs 2 sparks, but only 1 can be reached".into()), "{beyond:?}");
    let found = warnings(&Sim::new(level([0.0; 3], &base.concat())));
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it.message)), ["switch `m` needs 2 sparks, but the level has 1"]);
}

#[test]
fn a_hazard_is_jumped_if_it_is_narrow_and_passed_if_it_moves_or_can_be_switched_off() {
    let is_passable = |hazard: String| {
        let valve = thing("switch", [0.0, 0.0, 2.0], "name = 'a'\nkind = 'valve'");
        errors(&[slab([0.0, 0.0, -9.0], [3.0, 1.0, 26.0], ""), goal([0.0, 0.0, -20.0]), valve, hazard]).is_empty()
    };
    for (width, expected) in [(3.8, true), (7.0, false)] {
        assert_eq!(is_passable(slab([0.0, 0.0, -9.3], [9.0, 0.5, width], HAZARD)), expected, "{width}");
    }
    let curtain = |keys: &str| thing("water", [0.0, 0.0, -9.0], &format!("size = [20, 20, 1]\n{HAZARD}\n{keys}"));
    assert!(!is_passable(curtain("")));
    assert!(is_passable(curtain("when = '!a'")));
    assert!(is_passable(curtain("motion = { offset = [0, 15, 0] }")));
    assert!(!is_passable(curtain("motion = { offset = [0, 2, 0] }")));
}

#[test]
fn a_spawn_over_a_hazard_is_warned_of() {
    let found = warnings(&Sim::new(level([0.0, 3.0, 0.0], &slab([0.0; 3], [8.0, 1.0, 8.0], HAZARD))));
    assert!(found.len() == 1 && found[0].message.starts_with("the spawn is on or in a hazard"), "{found:?}");
}
