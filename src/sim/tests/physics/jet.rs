use crate::sim::debris::Debris;
use crate::sim::tests::rig::*;

/// 11 ticks at 22 m/s, after a pause of 3.
const DASH: f32 = 11.0 * 22.0 * DT;
const PAUSE: usize = 3;
const JET: Input = Input { jet: true, ..FORWARD };

/// A thin fall that only just touches a robot at the origin, from behind.
fn tap() -> Part {
    stream([0.0, 5.0, 0.35], [1.0, 30.0, 0.1], [0.0; 3])
}

fn filled(site: Site, feet: [f32; 3], parts: &[Part]) -> Trial {
    let mut trial = site.with_jet().start(feet, &[parts, &[tap(), floor()]].concat());
    trial.hold(2.0 * DT, STILL);
    assert!(trial.robot().jet.is_full);
    trial
}

/// Presses the button, and gives the robot at each tick of the pause and the dash.
fn dash(trial: &mut Trial, input: Input) -> Vec<Character> {
    trial.hold(14.0 * DT, input)
}

#[test]
fn it_pauses_and_then_dashes_level_on_the_ground_or_in_the_air_and_empties_the_pack() {
    for (site, height) in sweep([0.0, 9.0]) {
        let mut trial = filled(site, [0.0, height, 0.0], &[]);
        let start = trial.feet();
        let path = dash(&mut trial, JET);
        assert_always(&path[..PAUSE], |robot| robot.feet.distance(start) < 0.002);
        assert_always(&path, |robot| (robot.feet.y - start.y).abs() < 0.002 && !robot.jet.is_full);
        assert_near(-trial.feet().z, DASH, 0.01);
        trial.hold(0.1, FORWARD);
        trial.hold(1.5, JET);
        assert_eq!(trial.count(EventKind::JET), 1);
        assert_near(trial.robot().velocity.length(), RUN, 0.01);
    }
}

#[test]
fn it_needs_water_and_a_level_that_allows_it() {
    for mut trial in [HOME.with_jet().on_floor(&[]), HOME.on_floor(&[tap()])] {
        trial.hold(0.1, STILL);
        trial.hold(0.5, JET);
        assert_eq!((trial.count(EventKind::JET), trial.robot().jet.is_full), (0, false));
    }
    let mut trial = filled(HOME, [0.0; 3], &[marker("checkpoint", [0.0, 0.0, -4.0])]);
    trial.hold(1.0, FORWARD);
    assert!(trial.robot().jet.is_full && !trial.tick(RESPAWN).jet.is_full);
}

#[test]
fn the_stick_aims_it_until_the_pause_ends_and_with_none_it_goes_ahead() {
    for (turn_at, way) in [(2, Vec3::X), (6, Vec3::NEG_Z)] {
        let mut trial = filled(HOME, [0.0; 3], &[]);
        for tick in 0..14 {
            trial.tick(Input { jet: true, ..if tick < turn_at { STILL } else { steer(90.0, 0.4) } });
        }
        assert_near(trial.feet().distance(way * DASH), 0.0, 0.01);
    }
}

#[test]
fn a_thin_fall_refills_it_in_mid_dash_and_an_early_press_is_kept() {
    for (site, (early, jets)) in sweep([(5, 2), (10, 1)]) {
        let mut trial = filled(site, [0.0, 15.0, 0.0], &[stream([0.0, 15.0, -3.0], [4.0, 4.0, 0.01], [0.0; 3])]);
        for tick in 0..28 {
            trial.tick(Input { jet: tick == 0 || tick == 14 - early, ..FORWARD });
        }
        assert_eq!(trial.count(EventKind::JET), jets);
        assert_eq!((-trial.feet().z - 2.0 * DASH).abs() < 0.02, jets == 2);
    }
}

#[test]
fn its_speed_carries_into_a_jump() {
    for (site, jump_at) in sweep([1, 6, 12]) {
        let mut trial = filled(site, [0.0; 3], &[]);
        trial.hold(jump_at as f32 * DT, JET);
        let take_off = trial.until(LEAP, |robot| !is_grounded(robot)).pop().unwrap().feet;
        let path = trial.until(LEAP, is_grounded);
        // It leaves at 13 m/s, which falls by 5 m/s² over the jump's 0.7 s.
        assert_near(take_off.z - trial.feet().z, 13.0 * 0.69 - 5.0 * 0.69 * 0.69 / 2.0, 0.25);
        assert_near(peak(&path), 2.0, 0.01);
    }
}

#[test]
fn a_near_miss_slips_round_a_corner_or_onto_a_ledge_and_a_square_hit_does_not() {
    for (site, (overlap, passes)) in sweep([(0.1, true), (0.35, true), (0.55, true), (0.9, false)]) {
        let mut trial = filled(site, [0.0; 3], &[block([5.0 + RADIUS - overlap, 2.0, -2.5], [10.0, 4.0, 1.0])]);
        dash(&mut trial, JET);
        assert_eq!(trial.feet().z < -3.0, passes);
    }
    for (site, (missed_by, passes)) in sweep([(0.15, true), (0.45, true), (0.7, false)]) {
        let mut trial = filled(site, [0.0, 9.0, 0.0], &[slab([0.0, 9.0 + missed_by], [2.0, 9.0])]);
        dash(&mut trial, JET);
        assert_eq!(trial.feet().z < -2.5, passes);
    }
}

#[test]
fn it_never_tunnels_through_a_thin_wall_at_any_angle_or_distance() {
    for (site, degrees) in sweep([0.0, 20.0, 45.0, 70.0]) {
        for (ahead, height) in [(0.4, 0.0), (1.0, 5.0), (1.18, 0.0)] {
            let mut trial = filled(site, [0.0, height, 0.0], &[slab([-1.0, 20.0], [ahead, ahead + 0.002])]);
            let path = dash(&mut trial, Input { jet: true, ..steer(degrees, 1.0) });
            assert_always(&path, |robot| -robot.feet.z < ahead - RADIUS + 0.005);
            assert_near(trial.feet().x, DASH * f32::to_radians(degrees).sin(), 0.02);
        }
    }
}

#[test]
fn it_shoves_a_crate_and_stops_and_a_heavy_one_goes_less_far() {
    // Friction of 0.5 under 20 m/s² stops a crate in v² / 20 metres.
    for (site, (side, speed)) in sweep([(1.0, 9.0_f32), (2.5, 80.0 / 15.625)]) {
        let mut trial = filled(site, [0.0; 3], &[cube([0.0, 0.0, -1.5 - side / 2.0], side)]);
        trial.tick(JET);
        trial.hold(2.5, STILL);
        assert_near(-trial.place_of(0).z - 1.5 - side / 2.0, speed * speed / 20.0, 0.3);
        assert_near(trial.feet().z, RADIUS - 1.5, 0.1);
    }
}

#[test]
fn it_bursts_what_is_brittle_into_debris_that_tumbles_troubles_nothing_and_goes() {
    for site in sites() {
        let wall = block([0.0, 1.5, -1.5], [3.0, 3.0, 0.4]).with("name = 'wall'\ntags = ['brittle']");
        let plate = marker("switch", [1.2, 0.0, -5.0]).with("name = 'plate'");
        let mut trial = filled(site, [0.0; 3], &[wall, plate]);
        let bodies = trial.game.sim.physics.bodies.len();
        trial.hold(1.0, FORWARD);
        assert_eq!(trial.count(EventKind::BURST), 0, "walking into it does nothing");
        dash(&mut trial, JET);
        let burst: Vec<_> = trial.game.events.iter().filter(|event| event.kind == EventKind::BURST).collect();
        assert_eq!((burst.len(), burst[0].name.as_deref()), (1, Some("wall")));
        assert!(trial.game.sim.world.query::<&Debris>().iter().len() >= 9 && trial.feet().z < -4.5);
        assert_always(&trial.hold(3.5, FORWARD), |robot| robot.velocity.z < 0.01 - RUN && robot.feet.y.abs() < 0.003);
        assert_eq!((trial.game.sim.physics.bodies.len(), trial.count(EventKind::SWITCH_ON)), (bodies, 0));
    }
}

#[test]
fn a_brittle_floor_or_one_behind_a_wall_is_spared() {
    let deck = slab([-0.5, 0.1], [-5.0, 9.0]).with("tags = ['brittle']");
    let sheltered = slab([0.0, 3.0], [2.1, 2.2]).with("tags = ['brittle']");
    let mut trial = filled(HOME, [0.0, 0.1, 0.0], &[deck, slab([0.0, 3.0], [2.0, 2.1]), sheltered]);
    dash(&mut trial, JET);
    assert_eq!((trial.count(EventKind::JET), trial.count(EventKind::BURST)), (1, 0));
}
