//! Stage 1: a damped focus, which leads the robot a little and ignores its jumps and stairs.

use glam::Vec3;

use super::Subject;
use crate::sim::character::TUNING;
use crate::view::damp;

/// Time constants, in seconds.
const FOLLOW_LAG: f32 = 0.08;
const LEAD_LAG: f32 = 0.35;
const HEIGHT_LAG: f32 = 0.11;
/// The focus leads the robot by this many seconds of its travel, up to so many metres.
const LEAD_TIME: f32 = 0.15;
const MAX_LEAD: f32 = 1.2;
/// Metres that the robot may rise above its last ground before the camera goes with it.
const JUMP_ROOM: f32 = TUNING.held_jump_height + 0.15;
/// Metres that the focus may trail a fall or a climb.
const MAX_HEIGHT_LAG: f32 = 1.2;
/// How far the focus may stray from the robot, as a share of the way from the picture's middle to its top.
const MAX_STRAY: f32 = 0.65;

pub struct Follow {
    last_feet: Vec3,
    /// The focus's offset from the robot is the sum of these two.
    trail: Vec3,
    lead: Vec3,
    /// The height to follow, then that smoothed once and twice. Twice is what irons out stairs.
    heights: [f32; 3],
}

impl Follow {
    pub fn new(feet: Vec3) -> Self {
        Self { last_feet: feet, trail: Vec3::ZERO, lead: Vec3::ZERO, heights: [feet.y; 3] }
    }

    /// Gives the focus's offset from the pivot. `motion` is the comfort setting.
    pub(super) fn update(&mut self, subject: &Subject, distance: f32, fov: f32, motion: f32, dt: f32) -> Vec3 {
        self.follow_sideways(subject, dt);
        self.follow_height(subject.feet.y, subject.is_supported, dt);
        // Zoomed in, the picture has less room for a jump or a lead.
        let room = MAX_STRAY * distance * (fov.to_radians() / 2.0).tan();
        let sideways = ((self.trail + self.lead) * motion).with_y(0.0).clamp_length_max(room);
        sideways.with_y((self.heights[2] - subject.feet.y).clamp(-room, room))
    }

    fn follow_sideways(&mut self, &Subject { feet, velocity, .. }: &Subject, dt: f32) {
        // Exact for a robot at a steady speed, so uneven frames do not shake the camera.
        let speed = (feet - self.last_feet) / dt.max(1e-6);
        self.trail = damp(self.trail, -speed * FOLLOW_LAG, FOLLOW_LAG, dt).clamp_length_max(MAX_LEAD * 2.0);
        self.lead = damp(self.lead, (velocity.with_y(0.0) * LEAD_TIME).clamp_length_max(MAX_LEAD), LEAD_LAG, dt);
        self.last_feet = feet;
    }

    fn follow_height(&mut self, feet: f32, is_supported: bool, dt: f32) {
        let [target, once, twice] = &mut self.heights;
        *target = if is_supported { feet } else { target.clamp(feet - JUMP_ROOM, feet) };
        // Hurrying when far behind keeps a long fall from hitting the limit with a jolt.
        let lag = HEIGHT_LAG / (1.0 + (*twice - feet).max(0.0).powi(2) * 3.0);
        *once = damp(*once, *target, lag, dt);
        *twice = damp(*twice, *once, lag, dt).clamp(feet - JUMP_ROOM - MAX_HEIGHT_LAG, feet + MAX_HEIGHT_LAG);
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::*;
    use super::*;

    #[test]
    fn in_a_steady_run_the_focus_leads_unless_the_player_wants_no_motion() {
        for motion in [0.0, 1.0] {
            let (mut follow, velocity) = (Follow::new(Vec3::ZERO), Vec3::X * 6.0);
            let strays = (1..240).map(|frame| {
                let subject = Subject { feet: velocity * frame as f32 * FRAME, velocity, ..STANDING };
                follow.update(&subject, 6.0, 60.0, motion, FRAME)
            });
            let stray = strays.reduce(|_, last| last).unwrap();
            assert!(stray.abs_diff_eq(velocity * (LEAD_TIME - FOLLOW_LAG) * motion, 1e-3), "{stray}");
        }
    }

    #[test]
    fn the_focus_stays_down_through_a_jump_and_rises_to_a_ledge() {
        for (is_supported, expected) in [(false, -2.0), (true, 0.0)] {
            let (mut follow, subject) =
                (Follow::new(Vec3::ZERO), Subject { feet: Vec3::Y * 2.0, is_supported, ..STANDING });
            assert!((follow.update(&subject, 6.0, 60.0, 1.0, 3.0).y - expected).abs() < 1e-3);
        }
    }
}
