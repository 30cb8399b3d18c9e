//! Keeps a held direction from becoming a circle.
//!
//! The stick is read against the yaw that the picture had when it was pushed: its course. As the stick or the camera
//! is turned by hand, the course closes on the picture by as many degrees. So a player who rolls the stick forward as
//! the camera comes round goes straight on, as does one who holds it still.

use glam::Vec2;

use super::super::degrees_between;

/// Degrees that a thumb may wobble and still be holding one direction.
const WOBBLE: f32 = 6.0;
/// Degrees by which the camera may drift from the course, and over which it slows as it gets there.
const MOST_SLIP: f32 = 75.0;
const BRAKING: f32 = 25.0;

#[derive(Default)]
pub struct Latch {
    held: Option<Held>,
}

struct Held {
    /// Degrees: the yaw that the stick is read against, and the stick's own angle.
    course: f32,
    angle: f32,
    /// Degrees turned by hand since the last tick.
    turned: f32,
    /// It has been held since before a respawn, and so says nothing of where the player wants to go.
    is_stale: bool,
}

impl Latch {
    /// Gives the yaw to read `stick` against.
    pub fn update(&mut self, stick: Vec2, picture: f32) -> f32 {
        if stick == Vec2::ZERO {
            self.held = None;
            return picture;
        }
        let angle = stick.to_angle().to_degrees();
        let held = self.held.get_or_insert(Held { course: picture, angle, turned: 0.0, is_stale: false });
        let moved = degrees_between(held.angle, angle);
        let beyond_wobble = moved - moved.clamp(-WOBBLE, WOBBLE);
        held.angle += beyond_wobble;
        held.is_stale &= beyond_wobble == 0.0;
        let (slip, by_hand) =
            (degrees_between(held.course, picture), beyond_wobble.abs() + std::mem::take(&mut held.turned));
        held.course = if slip.abs() <= by_hand { picture } else { held.course + by_hand.copysign(slip) };
        held.course
    }

    pub fn turn(&mut self, degrees: f32) {
        if let Some(held) = &mut self.held {
            (held.course, held.turned) = (held.course + degrees, held.turned + degrees.abs());
        }
    }

    pub fn respawn(&mut self, yaw: f32) {
        if let Some(held) = &mut self.held {
            (held.course, held.is_stale) = (yaw, true);
        }
    }

    /// The share of a `turn` from `yaw` that the drift may make.
    pub fn slack(&self, yaw: f32, turn: f32) -> f32 {
        match &self.held {
            None => 1.0,
            Some(Held { is_stale: true, .. }) => 0.0,
            Some(Held { course, .. }) => {
                let share = ((MOST_SLIP - degrees_between(*course, yaw) * turn.signum()) / BRAKING).min(1.0);
                if share < 0.01 { 0.0 } else { share }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stick(degrees: f32) -> Vec2 {
        Vec2::from_angle(degrees.to_radians())
    }

    #[test]
    fn a_wobbling_thumb_keeps_its_course_and_a_fresh_push_takes_the_pictures() {
        let mut latch = Latch::default();
        for tick in 0..60_u8 {
            assert_eq!(latch.update(stick(f32::from(tick % 3) * 2.0), -f32::from(tick)), 0.0);
        }
        latch.update(Vec2::ZERO, -60.0);
        assert_eq!(latch.update(Vec2::X, -60.0), -60.0);
    }

    #[test]
    fn rolling_the_stick_forward_after_the_camera_goes_straight_on() {
        let mut latch = Latch::default();
        latch.update(stick(0.0), 0.0);
        for angle in [10.0, 30.0, 60.0] {
            assert!((latch.update(stick(angle), -60.0) + angle - WOBBLE).abs() < 1e-3);
        }
        assert_eq!(latch.update(stick(90.0), -60.0), -60.0);
    }
}
