//! A physics test and a trigger test, as you would write your own. They need no window and no GPU.
//!
//!     cargo test --example physics_test
//!
//! The simulation has a fixed step and no clock, so a test is a level, some input, and a value worked out by hand.

use std::sync::Arc;

use glam::Vec2;
use inkfall::level::{Level, Report, Source};
use inkfall::sim::{Input, Sim, ticks};

const LEVEL: &str = r#"
    version = 1
    player.position = [0, 0, 0]

    [[block]]
    position = [0, -0.5, 0]
    size = [20, 1, 40]

    [[water]]
    name = "shower"
    position = [0, 2, -5]
    size = [4, 4, 2]

    [[crate]]
    name = "box"
    position = [5, 10.5, 0]
"#;

/// Along -Z.
const FORWARD: Input = Input { direction: Vec2::NEG_Y, jump: false, jet: false, respawn: false };

fn start() -> Result<Sim, Report> {
    Ok(Sim::new(Arc::new(Level::parse(Source::new("level.toml", LEVEL))?)))
}

/// `cargo run --example physics_test` prints what happens on a run through the level.
fn main() -> Result<(), Report> {
    let mut sim = start()?;
    for _ in 0..ticks(2.0) {
        for event in sim.step(FORWARD) {
            println!("tick {}: {} at {:.2}", sim.tick, event.kind.0, sim.player().character.feet);
        }
    }
    Ok(())
}

#[test]
fn physics_a_crate_falls_as_newton_says_and_comes_to_rest_on_the_floor() {
    let mut sim = start().unwrap();
    let falling = sim.find("box").unwrap();
    let mut height_after = |seconds: f32| {
        (0..ticks(seconds)).for_each(|_| _ = sim.step(Input::default()));
        sim.position(falling).y
    };
    // Gravity is 20 m/s², and a fall covers g t² / 2.
    assert!((height_after(0.5) - (10.5 - 20.0 * 0.5 * 0.5 / 2.0)).abs() < 0.05);
    // Its centre ends half its 1 m side above the floor.
    assert!((height_after(3.0) - 0.5).abs() < 0.01);
}

#[test]
fn a_trigger_is_entered_and_left_once_where_the_body_meets_it() {
    use inkfall::sim::character::TUNING;
    use inkfall::sim::{DT, EventKind};

    let mut sim = start().unwrap();
    let mut seen = Vec::new();
    for _ in 0..ticks(2.0) {
        // A step gives back its events, so there are no callbacks to set up.
        let events = sim.step(FORWARD);
        seen.extend(events.iter().map(|event| (event.kind, -sim.player().character.feet.z)));
    }
    let [(EventKind::WATER_ENTER, entered), (EventKind::WATER_EXIT, left)] = seen[..] else { panic!("{seen:?}") };
    // The water lies from 4 to 6 m ahead. Each event comes within one tick's travel of the capsule's edge passing.
    let travel = 0.0..TUNING.run_speed * DT;
    assert!(travel.contains(&(entered - (4.0 - TUNING.radius))));
    assert!(travel.contains(&(left - (6.0 + TUNING.radius))));
}
