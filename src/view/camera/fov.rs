//! Stage 7: the field of view. It comes last, so a passing zoom or kick moves nothing else.

use crate::level::Level;
use crate::view::Preferences;

/// Degrees.
const NARROWEST: f32 = 10.0;
const WIDEST: f32 = 130.0;

/// The level's, as the player has adjusted it. The other stages frame the robot for this.
pub fn resting(level: &Level, preferences: Preferences) -> f32 {
    widened(level.settings.camera.fov, [preferences.extra_fov])
}

/// Each effect gives the degrees that it adds.
pub fn widened(fov: f32, effects: impl IntoIterator<Item = f32>) -> f32 {
    (fov + effects.into_iter().sum::<f32>()).clamp(NARROWEST, WIDEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effects_add_up_within_the_limits() {
        assert_eq!(
            [[-20.0, 5.0], [-40.0, -40.0], [90.0, 0.0]].map(|effects| widened(60.0, effects)),
            [45.0, 10.0, 130.0]
        );
    }
}
