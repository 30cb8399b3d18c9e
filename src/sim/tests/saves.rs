use super::rig::*;
use crate::sim::objects::switch::Switch;
use crate::sim::save::Snapshot;

/// Quits and continues, by way of the text of a save.
fn resume(trial: &mut Trial) {
    let text = toml::to_string(&trial.game.sim.capture()).unwrap();
    trial.game.sim = Sim::resume(trial.game.sim.level.clone(), &toml::from_str(&text).unwrap());
}

#[test]
fn continuing_from_a_save_is_the_same_as_a_respawn() {
    for site in sites() {
        let parts = [
            marker("switch", [0.0, 0.0, -2.0]).with("name = 'a'\nkind = 'valve'\nseconds = 3"),
            slab([5.0, 6.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 2").with("when = 'a'"),
            slab([9.0, 9.5], [1.0, 2.0]).sliding([3.0, 0.0, 0.0], "seconds = 3, shuttle = true").with("when = 'a'"),
            cube([9.0, 30.0, 0.0], 1.0),
            marker("checkpoint", [0.0, 0.0, -5.0]),
            marker("pickup", [0.0, 1.0, -3.0]),
            marker("pickup", [0.0, 1.0, -3.0]),
        ];
        let [mut played, mut resumed] = [(); 2].map(|()| site.on_floor(&parts));
        for trial in [&mut played, &mut resumed] {
            trial.hold(1.2, FORWARD);
        }
        resume(&mut resumed);
        // As after a fall, which leaves the crates where they are.
        crate::sim::player::respawn(&mut played.game.sim);
        played.tick(STILL);
        resumed.tick(STILL);
        for _ in 0..8 {
            played.hold(0.5, STILL);
            resumed.hold(0.5, STILL);
            assert_near(played.feet().distance(resumed.feet()), 0.0, 0.002);
            (0..4).for_each(|part| assert_near(played.place_of(part).distance(resumed.place_of(part)), 0.0, 0.05));
            assert_eq!(played.count(EventKind::SWITCH_OFF), resumed.count(EventKind::SWITCH_OFF));
        }
        assert_eq!((resumed.game.sim.pickups, resumed.count(EventKind::SWITCH_OFF)), (2, 1));
    }
}

#[test]
fn two_nameless_crates_from_one_place_are_told_apart() {
    let mut trial = HOME.on_floor(&[cube([5.0, 0.0, 0.0], 1.0), cube([5.0, 0.0, 0.0], 1.0).turned([0.0, 30.0, 0.0])]);
    trial.hold(3.0, STILL);
    let before = [0, 1].map(|part| trial.place_of(part));
    assert!(before[0].distance(before[1]) > 0.9);
    resume(&mut trial);
    // The lower one is still at home, and so starts anew.
    assert_near(trial.place_of(0).distance(before[0]), 0.0, 0.001);
    assert_eq!(trial.place_of(1), before[1]);
}

#[test]
fn what_was_despawned_stays_gone_through_saves_and_reloads() {
    let parts = [slab([0.0, 3.0], [2.0, 3.0])];
    let mut trial = HOME.on_floor(&parts);
    trial.game.sim.despawn(trial.game.sim.level_entities()[0]);
    resume(&mut trial);
    trial.reload(&parts);
    resume(&mut trial);
    assert!(trial.hold(1.0, FORWARD).last().unwrap().feet.z < -5.0);
}

#[test]
fn nonsense_in_a_save_is_passed_over() {
    let parts = [
        cube([5.0, 0.0, 0.0], 1.0).with("name = 'box'"),
        marker("switch", [9.0, 0.0, 0.0]).with("name = 'a'\nseconds = 1"),
        slab([5.0, 6.0], [8.0, 9.0]).sliding([0.0, 4.0, 0.0], "seconds = 2").with("name = 'gate'\nwhen = 'a'"),
    ];
    let text = "crates.'crate box'.pose = [[nan, 0, 0], [0, 0, 0, 1]]\nswitches.'switch a' = 4000000000\n\
        movers.'block gate' = [{ running = 9223372036854775807, opened = 4294967295 }]\npickups.gone = 'x'";
    let mut trial = HOME.on_floor(&parts);
    trial.game.sim = Sim::resume(trial.game.sim.level.clone(), &toml::from_str::<Snapshot>(text).unwrap());
    trial.hold(3.1, STILL);
    let sim = &trial.game.sim;
    assert!(!sim.component::<Switch>(sim.find("a").unwrap()).unwrap().is_on);
    assert_near(trial.place_of(0).x, 5.0, 0.01);
    assert_near(trial.place_of(2).y, 5.5, 0.01);
}
