use super::rig::*;
use crate::level::values::Color;
use crate::sim::components::{CollisionShape, Dynamic, Name, Solid, Transform};
use crate::sim::objects::water::{SPLASHES, Stream, is_player_in_water};
use crate::sim::trigger::Trigger;

#[test]
fn physics_a_thrown_ball_follows_its_parabola_and_is_despawned_when_it_falls_out_of_the_level() {
    let mut trial = HOME.start(Vec3::ZERO, &[slab([-1.0, 0.0], [-1.0, 1.0])]);
    let (bodies, colliders) = (trial.game.sim.physics.bodies.len(), trial.game.sim.physics.colliders.len());
    let thrown = Dynamic { velocity: vec3(0.0, 10.0, -5.0), restitution: 0.0 };
    let ball = trial.game.sim.spawn((Transform::at(vec3(3.0, 2.0, 0.0)), CollisionShape::ball(0.2), Solid, thrown));
    trial.hold(1.0, STILL);
    // Under a gravity of 20 m/s², it is back at its height after a second.
    assert_near(trial.game.sim.position(ball).distance(vec3(3.0, 2.0, -5.0)), 0.0, 0.1);
    trial.hold(3.0, STILL);
    let sim = &trial.game.sim;
    assert_eq!(
        (sim.world.contains(ball), sim.physics.bodies.len(), sim.physics.colliders.len()),
        (false, bodies, colliders)
    );
}

#[test]
fn physics_the_robot_and_a_sleeping_crate_fall_when_their_floor_is_despawned() {
    for site in sites() {
        let mut trial =
            site.start([0.0, 3.0, 0.0], &[slab([2.0, 3.0], [-5.0, 5.0]), cube([4.0, 3.0, 0.0], 1.0), floor()]);
        trial.hold(5.0, STILL);
        trial.game.sim.despawn(trial.game.sim.level_entities()[0]);
        trial.hold(2.0, STILL);
        assert_near(trial.feet().y, 0.0, 0.003);
        assert_near(trial.place_of(0).y, 0.5, 0.02);
    }
}

#[test]
fn a_trigger_that_is_spawned_round_the_robot_and_despawned_gives_one_enter_and_one_exit() {
    let mut trial = HOME.on_floor(&[]);
    let (size, name) = (Vec3::splat(4.0), Name("bath".into()));
    let stream = Stream { flow: Vec3::ZERO, size, color: Color(0) };
    let bath = trial.game.sim.spawn((
        Transform::at(Vec3::ZERO),
        CollisionShape::cuboid(size),
        Trigger,
        SPLASHES,
        stream,
        name,
    ));
    trial.hold(0.5, STILL);
    assert!(is_player_in_water(&trial.game.sim));
    trial.game.sim.despawn(bath);
    trial.game.sim.despawn(bath);
    trial.tick(STILL);
    assert_eq!(trial.game.sim.triggers.exited, [bath]);
    trial.hold(0.5, STILL);
    let story: Vec<_> = trial.game.events.iter().map(|event| (event.kind, event.name.as_deref())).collect();
    assert_eq!(story, [(EventKind::WATER_ENTER, Some("bath")), (EventKind::WATER_EXIT, Some("bath"))]);
}

#[test]
fn a_despawned_switch_stops_sending_its_signal() {
    let valve = marker("switch", [0.0; 3]).with("name = 'a'\nkind = 'valve'");
    let mut trial = HOME
        .on_floor(&[slab([5.0, 6.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 1").with("when = 'a'"), valve]);
    trial.hold(2.0, STILL);
    assert_near(trial.place_of(0).y, 9.5, 1e-3);
    trial.game.sim.despawn(trial.game.sim.find("a").unwrap());
    trial.hold(2.0, STILL);
    assert_near(trial.place_of(0).y, 5.5, 1e-3);
}

#[test]
fn any_one_entity_can_be_despawned_at_any_moment() {
    let parts = [
        marker("checkpoint", [0.0, 0.0, -1.0]),
        marker("switch", [0.0, 0.0, -2.0]).with("name = 'a'"),
        stream([0.0, 1.0, -3.0], [4.0; 3], [0.0, 0.0, -1.0]),
        cube([0.0, 0.0, -3.0], 1.0),
        sized("dots", [0.0, 0.1, -3.0], [9.0, 0.0, 9.0]).with("when = '!a'"),
        block([0.0, 0.0, 0.0], [3.0, 0.4, 3.0]).sliding([0.0, 0.0, -4.0], "seconds = 2"),
    ];
    for (part, wait) in (0..parts.len()).flat_map(|part| [0.1, 0.4, 0.8].map(|wait| (part, wait))) {
        let mut trial = HOME.on_floor(&parts);
        trial.hold(wait, FORWARD);
        trial.game.sim.despawn(trial.game.sim.level_entities()[part]);
        trial.game.sim.despawn(trial.game.sim.player);
        trial.hold(3.0, FORWARD);
        assert!(trial.feet().z < -7.0 && trial.feet().y.abs() < 0.2, "{part} after {wait}");
        assert_eq!(trial.count(EventKind::WATER_ENTER), trial.count(EventKind::WATER_EXIT));
    }
}
