//! Cleans up what sticks and mice report.

use gilrs::Axis;
use glam::Vec2;

/// Shares of a stick's travel within which it is at rest, and beyond which it is at full tilt.
const DEAD_ZONE: f32 = 0.18;
const FULL_TILT: f32 = 0.95;

/// One pad's sticks.
#[derive(Clone, Copy, Default)]
pub struct Sticks {
    /// Left x and y, then right. An axis is `None` until it has been seen off its end stops: some
    /// devices that are no pad at all report full tilt for ever.
    axes: [Option<f32>; 4],
}

impl Sticks {
    pub fn set(&mut self, axis: Axis, value: f32) {
        let known = [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY];
        if let Some(index) = known.iter().position(|&known| known == axis)
            && value.is_finite()
            && (self.axes[index].is_some() || value.abs() < FULL_TILT)
        {
            self.axes[index] = Some(value);
        }
    }

    pub fn left(&self) -> Vec2 {
        self.stick(0)
    }

    pub fn right(&self) -> Vec2 {
        self.stick(2)
    }

    /// The dead zone is round, so that no direction snaps to an axis, and speed starts from zero at its edge.
    fn stick(&self, first: usize) -> Vec2 {
        let raw = Vec2::new(self.axes[first].unwrap_or(0.0), self.axes[first + 1].unwrap_or(0.0));
        raw.normalize_or_zero() * ((raw.length() - DEAD_ZONE) / (FULL_TILT - DEAD_ZONE)).clamp(0.0, 1.0)
    }
}

/// Counts. No hand moves a mouse this far in one report.
const IMPOSSIBLE_MOTION: f32 = 2000.0;
/// An absolute position this near the screen's corner is more likely a real mouse again.
const CORNER: f32 = 64.0;
/// Absolute positions run to 65,535 across a screen of some 2,000 pixels.
const PIXELS_PER_UNIT: f32 = 0.03;

/// In a virtual machine or over a remote desktop, "raw motion" is really the pointer's position.
#[derive(Default)]
pub struct Mouse {
    last_position: Option<Vec2>,
}

impl Mouse {
    pub fn motion(&mut self, reported: Vec2) -> Vec2 {
        let stays_absolute =
            self.last_position.is_some() && reported.min_element() >= 0.0 && reported.max_element() > CORNER;
        if stays_absolute || reported.abs().max_element() > IMPOSSIBLE_MOTION {
            let step = reported - self.last_position.replace(reported).unwrap_or(reported);
            // A leap is the pointer being warped back, not the hand.
            return if step.abs().max_element() > 2.0 * IMPOSSIBLE_MOTION {
                Vec2::ZERO
            } else {
                step * PIXELS_PER_UNIT
            };
        }
        self.last_position = None;
        reported
    }
}
