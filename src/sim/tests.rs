//! The specification of the rules, as tests.

use super::fixture::*;

#[test]
fn physics_runs_at_full_speed() {
    let mut game = Fixture::on_floor("");
    let last = *game.simulate(2.0, FORWARD).last().unwrap();
    assert!((last.velocity.z + 6.5).abs() < 1e-3 && last.ground.is_some(), "{last:?}");
    game.simulate(1.0, STILL);
    assert!(game.feet().y.abs() < 1e-3 && game.count(super::EventKind::Respawn) == 0);
}
