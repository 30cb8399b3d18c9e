//! The fade to a flat colour and back, which hides a change of level.

use super::menu::Destination;

/// Seconds.
const FADE_OUT: f32 = 0.25;
const FADE_IN: f32 = 0.45;

#[derive(Default)]
pub struct ScreenFade {
    /// From 0 for clear to 1 for nothing to be seen.
    pub opacity: f32,
    destination: Option<Destination>,
}

impl ScreenFade {
    pub fn fade_out_to(&mut self, destination: Destination) {
        self.destination = Some(destination);
    }

    /// Hides the scene at once. It then fades in.
    pub fn cut(&mut self) {
        self.opacity = 1.0;
    }

    /// Ends a fade out at once, and gives its destination.
    pub fn skip(&mut self) -> Option<Destination> {
        self.destination.take().inspect(|_| self.cut())
    }

    pub fn is_fading_out(&self) -> bool {
        self.destination.is_some()
    }

    pub fn is_active(&self) -> bool {
        self.opacity > 0.0 || self.is_fading_out()
    }

    /// Gives the destination once the old scene has been hidden for a frame.
    pub fn update(&mut self, dt: f32) -> Option<Destination> {
        if self.is_fading_out() && self.opacity >= 1.0 {
            return self.destination.take();
        }
        self.opacity = (self.opacity + dt / if self.is_fading_out() { FADE_OUT } else { -FADE_IN }).clamp(0.0, 1.0);
        None
    }
}
