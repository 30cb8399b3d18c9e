//! Measures the moves by playing them, and holds docs/movement.md to what it finds.

use crate::sim::tests::rig::*;

const PAGE: &str = include_str!("../../../../docs/movement.md");

/// The greatest value in a range that `works`, by bisection.
fn limit([mut low, mut high]: [f32; 2], works: impl Fn(f32) -> bool) -> f32 {
    assert!(works(low) && !works(high));
    for _ in 0..12 {
        let middle = (low + high) / 2.0;
        if works(middle) { low = middle } else { high = middle }
    }
    low
}

/// Whether a running jump, taken with the feet `early` metres short of the edge, crosses a gap.
fn crosses(gap: f32, rise: f32, early: f32) -> bool {
    let mut trial = HOME.start([0.0, 0.0, 3.0], &[slab([-1.0, 0.0], [-4.0, 0.0]), slab([-9.0, rise], [gap, 30.0])]);
    trial.until(FORWARD, |robot| robot.feet.z < early);
    trial.hold(1.2, LEAP);
    trial.count(EventKind::JUMP) == 1 && is_grounded(&trial.robot()) && trial.feet().z < -gap
}

/// With the best of all moments to jump, a tick apart.
fn longest_gap(rise: f32) -> f32 {
    limit([1.0, 9.0], |gap| (0..14).any(|late| crosses(gap, rise, -RUN * DT * late as f32)))
}

/// A robot with a full pack, running at a gap.
fn before_a_gap(gap: f32) -> Trial {
    let parts =
        [slab([-1.0, 0.0], [-9.0, 0.0]), slab([-9.0, 0.0], [gap, 40.0]), stream([0.0, 1.0, 8.0], [1.0; 3], [0.0; 3])];
    HOME.with_jet().start([0.0, 0.0, 8.0], &parts)
}

fn dash_length() -> f32 {
    let mut trial = before_a_gap(1.0);
    trial.hold(0.1, STILL);
    let path = trial.until(Input { jet: true, ..STILL }, |robot| !robot.jet.is_active());
    8.0 - path[path.len() - 2].feet.z
}

/// Like `crosses`, with a jet so many ticks after the jump.
fn jets_across(gap: f32, early: f32, jet_at: u32) -> bool {
    let mut trial = before_a_gap(gap);
    trial.until(FORWARD, |robot| robot.feet.z < early);
    (0..110).for_each(|tick| _ = trial.tick(Input { jet: tick >= jet_at, ..LEAP }));
    is_grounded(&trial.robot()) && trial.feet().z < -gap
}

/// The jump is taken `late` metres past the edge.
fn jumps_out_of_a_jet_across(gap: f32, late: f32) -> bool {
    let mut trial = before_a_gap(gap);
    trial.until(FORWARD, |robot| robot.feet.z < 0.6);
    trial.until(Input { jet: true, ..FORWARD }, |robot| robot.feet.z < -late);
    trial.hold(1.2, LEAP);
    is_grounded(&trial.robot()) && trial.feet().z < -gap
}

fn gets_past(obstacle: Part, input: Input) -> bool {
    let mut trial = HOME.on_floor(&[obstacle]);
    trial.hold(2.0, input);
    trial.feet().z < -3.0
}

fn slope(degrees: f32) -> Part {
    let rise = 9.0 * degrees.to_radians().tan();
    block([0.0, rise / 2.0, -5.5], [9.0, rise, 9.0]).shaped(crate::level::kinds::Shape::Ramp)
}

#[test]
fn the_figures_on_the_movement_page_are_true() {
    let mut tapped = HOME.on_floor(&[]);
    tapped.tick(JUMP);
    let mut geyser = HOME.on_floor(&[stream([0.0, 3.0, 0.0], [2.0, 6.0, 2.0], [0.0, 10.0, 0.0])]);
    let mut pusher = HOME.on_floor(&[cube([0.0, 0.0, -1.0], 1.0)]);
    let measured = [
        ("Running speed", HOME.on_floor(&[]).hold(1.0, FORWARD)[59].velocity.length()),
        ("Tapped jump", peak(&tapped.hold(1.0, STILL))),
        ("Held jump", peak(&HOME.on_floor(&[]).hold(1.0, JUMP))),
        ("Highest ledge", limit([1.0, 3.0], |top| gets_past(slab([0.0, top], [2.0, 30.0]), LEAP))),
        ("Comfortable gap", limit([1.0, 9.0], |gap| crosses(gap, 0.0, 1.0))),
        ("Longest gap, level", longest_gap(0.0)),
        ("Longest gap, landing 1 m up", longest_gap(1.0)),
        ("Longest gap, landing 2 m down", longest_gap(-2.0)),
        ("Highest step", limit([0.1, 1.0], |top| gets_past(slab([0.0, top], [2.0, 30.0]), FORWARD))),
        ("Steepest slope", limit([10.0, 60.0], |degrees| gets_past(slope(degrees), FORWARD))),
        ("Headroom to walk", -limit([-3.0, -1.0], |roof| gets_past(slab([-roof, 5.0], [2.0, 30.0]), FORWARD))),
        ("Largest cube", limit([1.0, 4.0], |side| gets_past(cube([0.0, 0.0, -2.0 - side / 2.0], side), FORWARD))),
        ("Pushing speed", pusher.hold(1.0, FORWARD)[30].feet.distance(pusher.feet()) / (29.0 * DT)),
        ("Jet, length", dash_length()),
        ("Comfortable gap with a jet", limit([1.0, 16.0], |gap| jets_across(gap, 1.0, 20))),
        (
            "Longest gap, jump then jet",
            limit([1.0, 16.0], |gap| (26..44).step_by(2).any(|tick| jets_across(gap, -0.7, tick))),
        ),
        (
            "Longest gap, jet then jump",
            limit([1.0, 16.0], |gap| [2.0, 2.4, 2.8].into_iter().any(|late| jumps_out_of_a_jet_across(gap, late))),
        ),
        ("Geyser overshoot", peak(&geyser.hold(2.0, STILL)) - 6.0),
    ];
    assert_eq!(PAGE.lines().filter(|line| line.starts_with('|')).count(), measured.len() + 2);
    for (name, value) in measured {
        let row = PAGE.lines().find(|line| line.starts_with(&format!("| {name}"))).expect(name);
        let figure = row.split('|').nth(2).and_then(|cell| cell.split_whitespace().next()).unwrap();
        let decimals = figure.split_once('.').map_or(0, |(_, digits)| digits.len());
        assert_eq!(figure, format!("{value:.decimals$}"), "{name}");
    }
}
