//! Grabs the mouse cursor during play.

use winit::window::CursorGrabMode;

#[derive(Default)]
pub struct Cursor {
    is_wanted: bool,
    pub is_held: bool,
}

impl Cursor {
    /// Grabs or frees the cursor if `is_wanted` has changed, and gives whether it had. `grab` says if a mode was granted.
    pub fn set_wanted(&mut self, is_wanted: bool, mut grab: impl FnMut(CursorGrabMode) -> bool) -> bool {
        if std::mem::replace(&mut self.is_wanted, is_wanted) == is_wanted {
            return false;
        }
        // X11 can only confine it, and macOS can only lock it.
        self.is_held = is_wanted && (grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined));
        if !is_wanted {
            grab(CursorGrabMode::None);
        }
        true
    }

    /// After a click, a grab that was refused is tried again.
    pub fn retry(&mut self) {
        self.is_wanted = self.is_held;
    }
}
