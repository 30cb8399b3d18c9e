//! Tips the camera down before an edge, so that the landing place shows, and up before a climb or a geyser.

use glam::{FloatExt, Vec3};

use super::super::eased::Eased;
use super::super::{Aim, PIVOT_HEIGHT};
use super::ahead::{Ahead, End, GEYSER_TOP, REACH, geyser_above};
use crate::sim::character::TUNING;
use crate::sim::{DT, Sim};

/// Metres ahead within which an edge or a geyser counts in full. From there it counts less.
const NEAR: f32 = 6.0;
/// Degrees of pitch. At the first, a platform across a gap shows above the robot's head.
const EDGE_PITCH: f32 = 30.0;
const LOWEST_PITCH: f32 = -7.0;
/// Degrees of tilt for each degree of slope, and at the most.
const SLOPE_GAIN: f32 = 0.6;
const MOST_SLOPE_TILT: f32 = 14.0;
/// Metres that the camera keeps above a ledge, to see its top.
const OVER_LEDGE: f32 = 1.2;
/// Time constants for tipping down and for tipping up, and how long it stays down between two edges, in seconds.
const DOWN_LAG: f32 = 0.25;
const UP_LAG: f32 = 0.4;
const HOLD: f32 = 0.8;

#[derive(Default)]
pub struct Framing {
    /// The tilt to head for, the seconds until that may lessen, and its present rate in degrees a second.
    wanted: f32,
    hold: f32,
    speed: f32,
}

impl Framing {
    /// Gives the tilt after this tick.
    pub fn update(&mut self, sim: &Sim, ahead: Option<Ahead>, aim: Aim, strength: f32) -> f32 {
        if strength == 0.0 {
            self.wanted = 0.0;
        } else if let Some(pitch) = wanted_pitch(sim, ahead, aim) {
            let tilt = pitch - aim.pitch;
            self.hold = if tilt >= self.wanted { HOLD } else { self.hold - DT };
            if tilt >= self.wanted || self.hold <= 0.0 || self.wanted <= 0.0 || pitch == LOWEST_PITCH {
                self.wanted = tilt;
            }
        }
        let (mut tilt, wanted) = (Eased { value: aim.tilt, speed: self.speed }, self.wanted * strength);
        tilt.approach(wanted, if wanted > aim.tilt { DOWN_LAG } else { UP_LAG }, DT);
        self.speed = tilt.speed;
        // It comes to rest exactly, or a recording would list the pitch at every tick.
        if (tilt.value - wanted).abs() < 0.01 { wanted } else { tilt.value }
    }
}

/// None during a jump, when what was chosen before it stands.
fn wanted_pitch(sim: &Sim, ahead: Option<Ahead>, aim: Aim) -> Option<f32> {
    let robot = sim.player().character;
    let (up, down) = (aim.pitch.min(LOWEST_PITCH), aim.pitch.max(EDGE_PITCH));
    if let Some(height) = geyser_above(sim, robot.feet + Vec3::Y * TUNING.radius) {
        return Some(if height > GEYSER_TOP { up } else { down });
    }
    let ahead = ahead?;
    let slope = f32::atan2(ahead.rise, REACH).to_degrees();
    let sloped = (aim.pitch - (slope * SLOPE_GAIN).clamp(-MOST_SLOPE_TILT, MOST_SLOPE_TILT)).max(up);
    let over = |height: f32| ((height + OVER_LEDGE - PIVOT_HEIGHT) / aim.distance).clamp(0.0, 0.5).asin().to_degrees();
    let pitch = ahead.ledge.map_or(sloped, |height| sloped.max(over(height)));
    let nearness = |distance: f32| ((REACH - distance) / (REACH - NEAR)).clamp(0.0, 1.0);
    Some(match ahead.end {
        End::Edge(distance) => pitch.lerp(pitch.max(down), nearness(distance)),
        End::Geyser(distance) => pitch.lerp(up, nearness(distance)),
        End::Nothing => pitch,
    })
}

#[cfg(test)]
mod tests {
    use super::super::super::fixture::*;
    use super::*;

    /// Where a pitch of 10 degrees has got to after three seconds.
    fn pitch_in(sim: &Sim, strength: f32) -> f32 {
        let (mut framing, mut aim) = (Framing::default(), Aim { pitch: 10.0, ..LEVEL_AIM });
        (0..180).for_each(|_| aim.tilt = framing.update(sim, Ahead::feel(sim), aim, strength));
        aim.full_pitch()
    }

    #[test]
    fn it_tips_down_more_as_an_edge_ahead_gets_nearer_and_by_as_much_as_the_player_allows() {
        let edge_at = |metres: f32| world(&block([0.0, -0.5, 20.0 - metres], [40.0, 1.0, 40.0]));
        let [far, nearer, near] = [12.0, 7.5, 3.0].map(|metres| pitch_in(&edge_at(metres), 1.0));
        assert!(far == 10.0 && (12.0..28.0).contains(&nearer) && near == EDGE_PITCH, "{far} {nearer} {near}");
        assert_eq!([0.0, 0.5].map(|strength| pitch_in(&edge_at(3.0), strength)), [10.0, 20.0]);
    }

    #[test]
    fn an_edge_behind_a_wall_or_behind_the_robot_does_not_count() {
        let island = block([0.0, -0.5, -2.0], [40.0, 1.0, 6.0]) + &block([0.0, 3.0, -3.0], [40.0, 6.0, 0.2]);
        assert_eq!(pitch_in(&world(&island), 1.0), 10.0);
    }

    #[test]
    fn it_tips_up_before_stairs_and_a_geyser() {
        let stairs = block([0.0, 3.0, -8.0], [4.0, 6.0, 12.0]) + "shape = 'stairs'";
        assert!(pitch_in(&on_floor(&stairs), 1.0) < 0.0);
        let geyser = |flow: i8| format!("[[water]]\nposition = [0, 6, -4]\nsize = [2, 12, 2]\nflow = [0, {flow}, 0]");
        assert!((pitch_in(&on_floor(&geyser(9)), 1.0) - LOWEST_PITCH).abs() < 0.1);
        assert_eq!(pitch_in(&on_floor(&geyser(-9)), 1.0), 10.0, "a waterfall is no way up");
    }

    #[test]
    fn it_keeps_high_enough_to_see_the_top_of_a_ledge() {
        for thickness in [2.0, 0.1] {
            let pitch = pitch_in(&on_floor(&block([0.0, 2.0 - thickness / 2.0, -22.0], [40.0, thickness, 40.0])), 1.0);
            assert!((PIVOT_HEIGHT + 6.0 * pitch.to_radians().sin() - 2.0 - OVER_LEDGE).abs() < 0.01, "{pitch}");
        }
    }
}
