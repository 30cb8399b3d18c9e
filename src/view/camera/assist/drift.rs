//! Turns the camera to behind the direction of travel.

use glam::{FloatExt, Vec3};

use super::super::aim::yaw_along;
use super::super::degrees_between;
use crate::sim::DT;
use crate::sim::character::TUNING;
use crate::view::damp;

/// At a full run: degrees a second for each degree that is left to turn, and the most degrees a second.
const GAIN: f32 = 2.2;
const TOP_RATE: f32 = 110.0;
/// Seconds to pick up that rate, and to lose it. A short sidestep hardly turns the camera.
const START_LAG: f32 = 0.45;
const STOP_LAG: f32 = 0.1;
/// Running at the camera, to within so many degrees, turns it only once that has lasted so many seconds.
const ONCOMING: f32 = 25.0;
const ONCOMING_DELAY: f32 = 0.45;
/// Degrees. A robot that stands facing a jump turns the camera until the jump is this near the picture's middle.
const IN_VIEW: f32 = 6.0;

#[derive(Default)]
pub struct Drift {
    /// Degrees a second.
    rate: f32,
    oncoming_for: f32,
}

impl Drift {
    /// Gives this tick's turn, in degrees. `jump` is the yaw of a gap or ledge that the robot faces, if any.
    pub fn update(&mut self, velocity: Vec3, jump: Option<f32>, yaw: f32) -> f32 {
        let pace = (velocity.with_y(0.0).length() / TUNING.run_speed).smoothstep(0.1, 0.9);
        let (left, pace) = match jump.filter(|_| pace < 0.5).map(|jump| degrees_between(yaw, jump)) {
            Some(left) => (left - left.clamp(-IN_VIEW, IN_VIEW), 1.0),
            None => (degrees_between(yaw, yaw_along(velocity)), pace),
        };
        let is_oncoming = pace > 0.0 && left.abs() > 180.0 - ONCOMING;
        self.oncoming_for = if is_oncoming { self.oncoming_for + DT } else { 0.0 };
        let is_waiting = is_oncoming && self.oncoming_for < ONCOMING_DELAY;
        let wanted = if is_waiting { 0.0 } else { (left * GAIN).clamp(-TOP_RATE, TOP_RATE) * pace };
        let is_slowing = (wanted - self.rate) * self.rate < 0.0;
        self.rate = damp(self.rate, wanted, if is_slowing { STOP_LAG } else { START_LAG }, DT);
        // It comes to rest exactly, or a recording would list the yaw at every tick.
        if self.rate.abs() < 0.05 { 0.0 } else { self.rate * DT }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::ticks;

    fn yaw_after(seconds: f32, direction: Vec3) -> f32 {
        let mut drift = Drift::default();
        (0..ticks(seconds)).fold(0.0, |yaw, _| yaw + drift.update(direction * TUNING.run_speed, None, yaw))
    }

    #[test]
    fn it_comes_round_behind_a_long_run_in_any_direction() {
        for (direction, yaw) in [(Vec3::X, -90.0), (Vec3::NEG_X, 90.0), (Vec3::Z, 180.0), (Vec3::NEG_Z, 0.0)] {
            assert!(degrees_between(yaw_after(6.0, direction), yaw).abs() < 1.0, "{direction}");
        }
    }

    #[test]
    fn standing_before_a_jump_brings_that_into_view() {
        let mut drift = Drift::default();
        let yaw = (0..ticks(4.0)).fold(0.0, |yaw, _| yaw + drift.update(Vec3::ZERO, Some(120.0), yaw));
        assert!((yaw - (120.0 - IN_VIEW)).abs() < 1.0, "{yaw}");
    }

    #[test]
    fn standing_a_sidestep_and_a_few_steps_back_leave_it_be() {
        assert_eq!([yaw_after(3.0, Vec3::ZERO), yaw_after(3.0, Vec3::Y), yaw_after(0.4, Vec3::Z)], [0.0; 3]);
        assert!(yaw_after(0.25, Vec3::X).abs() < 8.0);
    }
}
