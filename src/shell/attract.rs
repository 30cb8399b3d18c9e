//! The attract camera, which moves by itself behind the title and the results.

use crate::game::Game;
use crate::view::camera::Aim;
use crate::view::damp;

/// Degrees to each side, and radians of its cycle a second.
const SWAY_ANGLE: f32 = 14.0;
const SWAY_RATE: f64 = 0.15;
/// Degrees a second.
const ORBIT_SPEED: f32 = 9.0;
/// Seconds for the pitch and distance to settle.
const ORBIT_LAG: f32 = 1.5;
/// Far enough back to show the whole of the last level. Its yaw is not used.
const FINALE: Aim = Aim { yaw: 0.0, pitch: 18.0, distance: 28.0, tilt: 0.0 };

#[derive(Clone, Copy, PartialEq)]
pub enum AttractCamera {
    Sway,
    Orbit,
    WideOrbit,
}

impl AttractCamera {
    pub fn choose(is_title: bool, is_last_level: bool) -> Self {
        match (is_title, is_last_level) {
            (true, _) => Self::Sway,
            (false, false) => Self::Orbit,
            (false, true) => Self::WideOrbit,
        }
    }

    /// `motion` is the player's comfort setting, from 1 down to 0 for none.
    pub fn update(self, game: &mut Game, motion: f32, dt: f32) {
        let (start, view) = (Aim::at_start(&game.sim.level), &mut game.view);
        if self == Self::Sway {
            view.aim.yaw = start.yaw + SWAY_ANGLE * motion * (view.time * SWAY_RATE).sin() as f32;
        } else {
            let target = if self == Self::WideOrbit { FINALE } else { start };
            view.aim.yaw = (view.aim.yaw + ORBIT_SPEED * motion * dt) % 360.0;
            view.aim.pitch = damp(view.aim.pitch, target.pitch, ORBIT_LAG, dt);
            view.aim.tilt = damp(view.aim.tilt, 0.0, ORBIT_LAG, dt);
            view.aim.distance = damp(view.aim.distance, target.distance, ORBIT_LAG, dt);
        }
    }

    /// Hands the camera back after an orbit, still facing the same way.
    pub fn stop(game: &mut Game) {
        game.view.aim = Aim { yaw: game.view.aim.yaw, ..Aim::at_start(&game.sim.level) };
    }
}
