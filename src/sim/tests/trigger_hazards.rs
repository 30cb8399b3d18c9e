use super::rig::*;

const TAG: &str = "tags = ['hazard']";

fn respawns(trial: &Trial) -> usize {
    trial.count(EventKind::RESPAWN)
}

#[test]
fn a_touch_from_any_side_respawns_the_robot_once() {
    let hazards = [
        (slab([0.0, 3.0], [3.0, 4.0]), FORWARD),
        (slab([-0.5, 0.0], [3.0, 4.0]), FORWARD),
        (slab([3.0, 4.0], [-9.0, 9.0]), JUMP),
        (slab([0.0, 3.0], [3.0, 3.01]).with("solid = false"), FORWARD),
        (slab([0.0, 3.0], [3.0, 4.0]).with("solid = false").sliding([0.0, 0.0, 9.0], "pause = 9"), STILL),
        (slab([0.0, 3.0], [2.0, 3.0]).hinged(Vec3::X, [0.0, 0.0, -2.0], "turn = 60, seconds = 0.7, pause = 9"), STILL),
        (stream([0.0, 1.0, -4.0], [9.0, 2.0, 2.0], [0.0; 3]), FORWARD),
        (sized("dots", [0.0, 0.05, -4.0], [9.0, 0.0, 2.0]), FORWARD),
        (cube([0.0, 0.0, -4.0], 1.0), FORWARD),
    ];
    for (site, case) in sweep([0, 1, 2, 3, 4, 5, 6, 7, 8]) {
        let (hazard, input) = hazards[case].clone();
        let mut trial = site.on_floor(&[hazard.with(TAG)]);
        let touched = (0..ticks(1.5)).find(|_| {
            trial.tick(input);
            respawns(&trial) > 0
        });
        assert!(touched.is_some_and(|tick| tick > 3), "{touched:?}");
        assert_eq!(respawns(&trial), 1);
    }
}

#[test]
fn one_that_is_jumped_over_passed_closely_or_switched_off_does_nothing() {
    for site in sites() {
        let strip = slab([-0.5, 0.02], [1.5, 3.0]).with(TAG);
        let wall = block([RADIUS + 0.53, 1.0, -6.0], [1.0, 2.0, 4.0]).with(TAG);
        let off = slab([0.0, 3.0], [8.0, 9.0]).with(TAG).with("when = 'a'");
        let mut trial = site.on_floor(&[strip, wall, off, marker("switch", [9.0, 0.0, 0.0]).with("name = 'a'")]);
        trial.hold(2.0, LEAP);
        assert!(trial.feet().z < -10.0 && respawns(&trial) == 0);
    }
}

#[test]
fn a_hazardous_stream_gives_its_exit_and_one_round_the_spawn_causes_no_loop() {
    let mut trial = HOME.on_floor(&[stream([0.0, 1.0, -4.0], [9.0, 2.0, 2.0], [0.0; 3]).with(TAG)]);
    trial.hold(0.7, FORWARD);
    trial.hold(0.5, STILL);
    assert_eq!(
        [EventKind::WATER_ENTER, EventKind::WATER_EXIT, EventKind::RESPAWN].map(|kind| trial.count(kind)),
        [1; 3]
    );

    let mut trial = HOME.on_floor(&[stream([0.0; 3], [4.0; 3], [0.0; 3]).with(TAG)]);
    trial.hold(2.0, STILL);
    assert_eq!(respawns(&trial), 1);
}
