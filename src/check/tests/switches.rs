//! What the search makes of too few crates, and of timers on a way that is not straight.

use super::*;

fn plate(name: &str, x: f32, keys: &str) -> String {
    thing("switch", [x, 0.0, 2.0], &format!("name = '{name}'\n{keys}"))
}

fn crates(count: usize) -> String {
    (0..count).map(|index| thing("crate", [index as f32 * 2.0 - 1.0, 0.5, -1.0], "")).collect()
}

/// From `near` to `far` along -Z.
fn span(near: f32, far: f32, when: &str) -> String {
    slab([0.0, 0.0, -near.midpoint(far)], [2.0, 1.0, far - near], &format!("when = {when}"))
}

fn passes(parts: &[String]) -> bool {
    let found = errors(parts);
    assert!(found.iter().all(|error| error.starts_with("cannot reach")), "{found:?}");
    found.is_empty()
}

#[test]
fn plates_that_are_needed_at_once_need_a_crate_each() {
    let base = yard() + &island([0.0, 0.0, -32.0]) + &plate("a", -2.5, "") + &plate("b", 2.5, "");
    for bridge in [span(4.0, 28.0, "['a', 'b']"), span(4.0, 16.0, "'a'") + &span(16.0, 28.0, "'b'")] {
        let found = [0, 1, 2].map(|count| passes(&[base.clone(), bridge.clone(), crates(count)]));
        assert_eq!(found, [false, false, true], "{bridge}");
        let on_a = thing("crate", [-2.5, 0.5, 2.0], "");
        assert_eq!(
            [0, 1].map(|count| passes(&[base.clone(), bridge.clone(), on_a.clone(), crates(count)])),
            [false, true]
        );
    }
}

#[test]
fn one_crate_serves_two_plates_in_turn() {
    // Each order, since either plate may get the crate first.
    for (first, second) in [("a", "b"), ("b", "a")] {
        let parts = [
            yard() + &crates(1) + &plate("a", -2.5, "") + &plate("b", 2.5, ""),
            slab([12.0, 0.0, 0.0], [16.0, 1.0, 2.0], &format!("when = '{first}'")),
            slab([22.0, 0.0, 0.0], [4.0, 1.0, 4.0], "") + &thing("switch", [22.0, 0.0, 0.0], VALVE),
            span(4.0, 20.0, &format!("['key', '{second}']")) + &island([0.0, 0.0, -24.0]),
        ];
        assert!(passes(&parts), "{first} first");
    }
}

#[test]
fn a_crate_that_cannot_get_to_the_plates_does_not_count() {
    let base = yard() + &island([0.0, 0.0, -24.0]) + &span(4.0, 20.0, "['a', 'b']") + &plate("a", -2.5, "");
    let pit = slab([8.0, -1.0, 0.0], [8.0, 1.0, 8.0], "") + &thing("crate", [8.0, -0.5, 0.0], "");
    assert!(!passes(&[base, plate("b", 2.5, ""), crates(1), pit]));
}

#[test]
fn two_timers_must_last_for_the_way_from_one_to_the_other() {
    let scene = |seconds: f32| {
        let keys = format!("kind = 'valve'\nseconds = {seconds}");
        let valves = plate("a", -11.0, &keys) + &plate("b", 11.0, &keys);
        [slab([0.0; 3], [24.0, 1.0, 8.0], ""), valves, span(4.0, 16.0, "['a', 'b']"), island([0.0, 0.0, -20.0])]
    };
    // From either it is 2.7 s to the last jump, and 3.2 s to the other.
    assert_eq!([4.5, 7.0].map(|seconds| passes(&scene(seconds))), [false, true]);
}

#[test]
fn a_timer_must_last_for_the_way_round_a_wall_or_a_gap() {
    // The way from the valve leads 20 m east and back again, where a straight run would be 12 m.
    let round = slab([10.0, 0.0, 1.0], [26.0, 1.0, 4.0], "")
        + &slab([22.0, 0.0, -5.0], [2.0, 1.0, 8.0], "")
        + &slab([10.0, 0.0, -11.0], [26.0, 1.0, 4.0], "");
    let wall = slab([8.0, 0.0, -5.0], [26.0, 1.0, 8.0], "") + &slab([4.0, 3.0, -5.0], [34.0, 3.0, 0.5], "");
    let door =
        |keys: &str| slab([0.0, 0.0, -19.0], [2.0, 1.0, 12.0], "") + &slab([0.0, 6.0, -19.0], [20.0, 6.0, 1.0], keys);
    for between in [String::new(), wall] {
        for last in [
            span(13.0, 25.0, "'a'"),
            door("when = '!a'"),
            door("when = 'a'\nmotion = { offset = [0, 5, 0], seconds = 0.1 }"),
        ] {
            let scene = |seconds: f32| {
                let valve = plate("a", 0.0, &format!("kind = 'valve'\nseconds = {seconds}"));
                [round.clone(), between.clone(), last.clone(), valve, island([0.0, 0.0, -29.0])]
            };
            assert_eq!([5.0, 10.0].map(|seconds| passes(&scene(seconds))), [false, true], "{between}{last}");
        }
    }
}
