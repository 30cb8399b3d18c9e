use super::rig::*;
use crate::sim::character::contacts::sweep_ball;
use crate::sim::character::shortest_turn;
use crate::sim::objects::water::is_player_in_water;
use crate::sim::physics::solids;

fn pool(centre: [f32; 3], size: [f32; 3]) -> Part {
    stream(centre, size, [0.0; 3])
}

fn crossings(trial: &Trial) -> [usize; 2] {
    [EventKind::WATER_ENTER, EventKind::WATER_EXIT].map(|kind| trial.count(kind))
}

#[test]
fn crossing_a_stream_gives_one_enter_and_one_exit_where_the_body_meets_it() {
    for (site, tilt) in sweep([0.1, 0.5, 1.0]) {
        let mut trial = site.on_floor(&[pool([0.0, 2.0, -3.0], [4.0, 4.0, 2.0])]);
        for _ in 0..ticks(6.2 / (RUN * tilt) + 0.1) {
            let ahead = -trial.tick(steer(0.0, tilt)).feet.z;
            let edges = [2.0 - RADIUS, 4.0 + RADIUS];
            if edges.iter().all(|edge| (ahead - edge).abs() > 0.002) {
                assert_eq!(crossings(&trial), edges.map(|edge| usize::from(ahead > edge)), "at {ahead}");
            }
        }
        assert!(trial.feet().z < -6.0);
    }
}

#[test]
fn a_stream_blocks_neither_robot_nor_camera_boom_nor_rays() {
    let mut trial = HOME.on_floor(&[pool([0.0, 2.0, -3.0], [4.0, 4.0, 2.0]), slab([0.0, 4.0], [9.0, 10.0])]);
    let query = solids(&trial.game.sim.physics);
    assert_near(sweep_ball(&query, Vec3::Y, vec3(0.0, 1.0, -20.0), 0.2), 9.0 - 0.2, 1e-3);
    assert_near(query.cast_ray(&rapier3d::prelude::Ray::new(Vec3::Y, Vec3::NEG_Z), 20.0, true).unwrap().1, 9.0, 1e-3);
    velocities(&trial.hold(1.0, FORWARD)[10..]).for_each(|velocity| assert_near(velocity.z, -RUN, 0.01));
}

#[test]
fn a_thin_stream_and_a_spark_crossed_within_one_tick_still_fire() {
    for (site, ahead) in sweep([100.0, 100.4, 100.8, 101.2]) {
        let river = stream([0.0, 2.0, 0.0], [9.0, 4.0, 280.0], [0.0, 0.0, -99.0]);
        let grazed = marker("pickup", [0.55 + RADIUS - 0.02, 1.0, -ahead]);
        let mut trial = site.on_floor(&[river, pool([0.0, 2.0, -ahead], [4.0, 4.0, 0.01]), grazed]);
        trial.until(STILL, |robot| robot.feet.z < -110.0);
        assert!(trial.robot().velocity.length() * DT > 4.0 * RADIUS);
        assert_eq!((crossings(&trial), trial.count(EventKind::PICKUP)), ([2, 1], 1));
    }
}

#[test]
fn the_robot_stays_wet_from_one_stream_into_one_that_abuts_or_overlaps_it() {
    for (site, second) in sweep([-5.0, -4.0, -3.0]) {
        let mut trial =
            site.on_floor(&[pool([0.0, 2.0, -3.0], [4.0, 4.0, 2.0]), pool([0.0, 2.0, second], [4.0, 4.0, 2.0])]);
        trial.until(FORWARD, |robot| robot.feet.z < -2.0);
        while trial.tick(FORWARD).feet.z > second - 1.0 {
            assert!(trial.game.sim.tick < 600, "it has stalled at {}", trial.feet());
            assert!(is_player_in_water(&trial.game.sim));
        }
        trial.hold(0.5, FORWARD);
        assert_eq!(crossings(&trial), [2, 2]);
    }
}

#[test]
fn a_stream_that_is_switched_off_moves_away_or_is_left_by_a_respawn_gives_one_exit() {
    let valve = marker("switch", [0.0, 0.0, -6.0]).with("name = 'tap'\nkind = 'valve'");
    let water = pool([0.0, 2.0, -10.0], [4.0, 4.0, 16.0]);
    let ways = [water.clone().with("when = '!tap'"), water.clone().sliding([9.0, 0.0, 0.0], "seconds = 2, pause = 9")];
    for (site, (way, input)) in sweep([(0, FORWARD), (1, FORWARD), (0, RESPAWN)]) {
        let mut trial = site.on_floor(&[ways[way].clone(), valve.clone()]);
        trial.until(FORWARD, |robot| robot.feet.z < -3.0);
        assert_eq!(crossings(&trial), [1, 0]);
        trial.hold(1.5, input);
        assert_eq!(crossings(&trial), [1, 1]);
        assert!(!is_player_in_water(&trial.game.sim));
    }
}

#[test]
fn a_spark_is_gathered_once_and_stays_gathered() {
    for site in sites() {
        let mut trial = site.on_floor(&[marker("pickup", [0.0, 1.0, -2.0]), marker("pickup", [1.0, 1.0, -2.0])]);
        for input in [FORWARD, BACK, RESPAWN, FORWARD] {
            trial.hold(1.0, input);
        }
        assert_eq!((trial.count(EventKind::PICKUP), trial.game.sim.pickups), (1, 1));
    }
}

#[test]
fn a_respawn_touches_nothing_on_the_way_back() {
    let mut trial = HOME.on_floor(&[marker("pickup", [0.0, 1.0, -4.0])]);
    trial.hold(1.0, steer(45.0, 1.0));
    trial.until(steer(-45.0, 1.0), |robot| robot.feet.x < 0.0);
    trial.tick(RESPAWN);
    assert_eq!((trial.feet(), trial.game.sim.pickups), (Vec3::ZERO, 0));
}

#[test]
fn a_fall_respawns_the_robot_at_rest_at_its_last_checkpoint_facing_its_way() {
    for site in sites() {
        let second = marker("checkpoint", [1.0, 0.0, -7.0]).turned([0.0, 50.0, 0.0]);
        let parts = [slab([-1.0, 0.0], [-1.0, 10.0]), marker("checkpoint", [0.0, 0.0, -3.0]), second];
        let mut trial = site.start(Vec3::ZERO, &parts);
        trial.until(FORWARD, |robot| robot.feet.y < -20.0);
        assert_eq!(trial.count(EventKind::RESPAWN), 0);
        trial.hold(1.0, STILL);
        assert_eq!((trial.count(EventKind::RESPAWN), trial.count(EventKind::CHECKPOINT)), (1, 2));
        assert_near(trial.feet().distance(vec3(1.0, 0.0, -7.0)), 0.0, 0.002);
        assert_near(shortest_turn(trial.robot().heading, 50.0_f32.to_radians()), 0.0, 1e-3);
    }
}

#[test]
fn the_goal_finishes_the_level_once() {
    let mut trial = HOME.on_floor(&[marker("goal", [0.0, 0.0, -3.0])]);
    trial.hold(0.2, FORWARD);
    assert!(!trial.game.sim.finished);
    trial.hold(1.0, FORWARD);
    trial.hold(1.0, BACK);
    assert!(trial.game.sim.finished);
    assert_eq!(trial.count(EventKind::GOAL), 1);
}

fn names(trial: &Trial, kinds: &[EventKind]) -> Vec<String> {
    let events = trial.game.events.iter().filter(|event| kinds.contains(&event.kind));
    events.map(|event| format!("{} {}", event.kind.0, event.name.as_deref().unwrap())).collect()
}

#[test]
fn one_stream_is_entered_before_another_is_left_in_the_same_tick() {
    let pools = [("home", 0.0), ("away", -9.0)]
        .map(|(name, z)| pool([0.0, 2.0, z], [4.0; 3]).with(&format!("name = '{name}'")));
    let mut trial = HOME.on_floor(&pools);
    trial.until(FORWARD, |robot| robot.feet.z < -9.0);
    trial.game.events.clear();
    trial.tick(RESPAWN);
    assert_eq!(
        names(&trial, &[EventKind::WATER_ENTER, EventKind::WATER_EXIT]),
        ["water_enter home", "water_exit away"]
    );
}

#[test]
fn triggers_touched_together_fire_in_the_order_of_the_level_file() {
    let spark = |n: u32| marker("pickup", [0.0, (n * 5 % 9) as f32 * 0.2, 0.0]).with(&format!("name = 's{n}'"));
    let mut trial = HOME.on_floor(&(0..9).map(spark).collect::<Vec<_>>());
    trial.tick(STILL);
    assert_eq!(names(&trial, &[EventKind::PICKUP]), (0..9).map(|n| format!("pickup s{n}")).collect::<Vec<_>>());
}
