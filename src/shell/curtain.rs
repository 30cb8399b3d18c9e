//! The fade between scenes.

use super::menu::Destination;

/// Seconds.
const CLOSING: f32 = 0.25;
const OPENING: f32 = 0.45;

#[derive(Default)]
pub struct Curtain {
    /// From 0 for clear to 1 for nothing to be seen.
    pub opacity: f32,
    bound_for: Option<Destination>,
}

impl Curtain {
    pub fn close(&mut self, destination: Destination) {
        self.bound_for = Some(destination);
    }

    /// Cuts short a fade out, and gives where it was bound.
    pub fn close_at_once(&mut self) -> Option<Destination> {
        let destination = self.bound_for.take()?;
        self.opacity = 1.0;
        Some(destination)
    }

    pub fn is_closing(&self) -> bool {
        self.bound_for.is_some()
    }

    /// Gives the destination once the old scene has been hidden for a frame.
    pub fn update(&mut self, dt: f32) -> Option<Destination> {
        if self.is_closing() && self.opacity >= 1.0 {
            return self.bound_for.take();
        }
        self.opacity = (self.opacity + dt / if self.is_closing() { CLOSING } else { -OPENING }).clamp(0.0, 1.0);
        None
    }
}
