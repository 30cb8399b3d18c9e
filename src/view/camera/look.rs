//! Stage 5: turns the camera to the focus from wherever it has ended up, with the whole robot in the picture.

use glam::{Quat, Vec3};

use super::aim::{rotation, yaw_along};
use super::{Shot, Subject, degrees_between};
use crate::sim::character::TUNING;
use crate::view::damp;

/// The share of the way from the picture's middle to its top or bottom that the robot stays within.
const SAFE_FRAME: f32 = 0.88;
/// A camera that a wall has pushed aside turns after the robot with a time constant of so many seconds for each metre
/// between them, up to so many.
const TURN_LAG: f32 = 0.01;
const MOST_TURN_LAG: f32 = 0.05;
/// Nearly overhead, a small move would spin the picture. So each metre of height counts as this much toward the yaw.
const STEADYING: f32 = 0.4;

#[derive(Default)]
pub struct Look {
    /// Degrees from the shot's yaw.
    turn: f32,
}

impl Look {
    /// `look_up` is the degrees by which the player looks up beyond what the boom allows.
    pub(super) fn update(&mut self, subject: &Subject, shot: Shot, look_up: f32, fov: f32, dt: f32) -> Quat {
        let ahead = |yaw: f32| rotation(yaw, 0.0) * Vec3::NEG_Z;
        let to_focus = shot.focus - shot.eye;
        let yaw = yaw_along(to_focus + ahead(shot.yaw) * (to_focus.y.abs() * STEADYING + 1e-3));
        let left = degrees_between(shot.yaw + self.turn, yaw);
        let lag = (TURN_LAG * to_focus.length()).clamp(1e-3, MOST_TURN_LAG);
        self.turn = degrees_between(0.0, self.turn + damp(0.0, left, lag, dt));

        let yaw = shot.yaw + self.turn;
        let pitch_to = |point: Vec3| f32::atan2(shot.eye.y - point.y, (point - shot.eye).dot(ahead(yaw))).to_degrees();
        let [feet, chest, crown] =
            [subject.feet, subject.pivot(), subject.feet + Vec3::Y * TUNING.height].map(pitch_to);
        let margin = SAFE_FRAME * fov / 2.0;
        // Where not all of it fits, the legs go first.
        let pitch = pitch_to(shot.focus).max(feet - margin).min(crown + margin) - look_up;
        rotation(yaw, pitch.clamp(chest - margin, chest + margin))
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec3};

    use super::super::fixture::*;
    use super::*;
    use crate::scene::Camera;

    #[test]
    fn feet_and_crown_are_in_the_picture_from_near_aside_and_overhead() {
        for eye in [vec3(0.0, 1.4, 2.1), vec3(5.0, 2.0, 0.0), vec3(-3.0, 0.4, -3.0), vec3(0.1, 5.0, -0.1)] {
            let shot = Shot { eye, focus: STANDING.pivot(), yaw: 0.0 };
            let rotation = Look::default().update(&STANDING, shot, 0.0, 60.0, 1.0);
            for height in [0.0, TUNING.height] {
                let pixel =
                    Camera { position: eye, rotation, ..Camera::default() }.project(Vec3::Y * height, Vec2::ONE);
                assert!(pixel.is_some_and(|pixel| pixel.abs_diff_eq(Vec2::splat(0.5), 0.45)), "{pixel:?} from {eye}");
            }
        }
    }
}
