//! Stage 7: the field of view. It comes last, so a passing zoom or kick moves nothing else.

use crate::level::Level;
use crate::view::{Preferences, damp};

/// Degrees.
const NARROWEST: f32 = 10.0;
const WIDEST: f32 = 130.0;
const KICK: f32 = 8.0;
/// Time constants, in seconds.
const KICK_IN: f32 = 0.05;
const KICK_OUT: f32 = 0.22;

/// The level's, as the player has adjusted it. The other stages frame the robot for this.
pub fn resting(level: &Level, preferences: Preferences) -> f32 {
    widened(level.settings.camera.fov, [preferences.extra_fov])
}

/// The lens widens during a jet, and settles afterwards.
#[derive(Default)]
pub struct Kick(f32);

impl Kick {
    /// Gives the degrees that it adds.
    pub fn update(&mut self, is_dashing: bool, motion: f32, dt: f32) -> f32 {
        self.0 = if is_dashing { damp(self.0, KICK, KICK_IN, dt) } else { damp(self.0, 0.0, KICK_OUT, dt) };
        self.0 * motion
    }
}

/// Each effect gives the degrees that it adds.
pub fn widened(fov: f32, effects: impl IntoIterator<Item = f32>) -> f32 {
    (fov + effects.into_iter().sum::<f32>()).clamp(NARROWEST, WIDEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jet_kicks_the_lens_and_it_settles_unless_the_player_wants_no_motion() {
        let mut kick = Kick::default();
        assert!(kick.update(true, 1.0, 0.18) > 0.9 * KICK);
        assert_eq!(kick.update(true, 0.0, 0.0), 0.0);
        assert!(kick.update(false, 1.0, 1.0) < 0.1);
    }

    #[test]
    fn effects_add_up_within_the_limits() {
        assert_eq!(
            [[-20.0, 5.0], [-40.0, -40.0], [90.0, 0.0]].map(|effects| widened(60.0, effects)),
            [45.0, 10.0, 130.0]
        );
    }
}
