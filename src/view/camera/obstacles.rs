//! Stage 2: keeps the robot in sight by shortening the boom, raising it, or swinging it along a wall.
//!
//! It picks the cheapest of a few booms and eases toward that. On the way the robot may be hidden, which the silhouette
//! makes up for, and the eye may be in a wall, which `collision` sees to.

use glam::Vec3;

use super::eased::Eased;
use super::walls::{RADIUS, Walls};
use super::{Aim, PIVOT_HEIGHT, Shot, Subject};

/// Seconds. A boom is tried from where the robot is, and where it will be after this long and twice as long. The
/// middle result counts: so a pillar that will soon have passed is ignored, and a building is seen coming.
const LOOK_AHEAD: f32 = 0.35;
/// Metres. A shorter boom is cramped, and is worth a swing to avoid.
const ROOMY: f32 = 3.0;
/// Metres. Nothing that is yet to come makes the boom shorter than this.
const LEAST_FORESEEN: f32 = 2.6;
/// Degrees added to the aim's yaw, and to its pitch.
const SWINGS: [f32; 12] = [0.0, 30.0, -30.0, 60.0, -60.0, 90.0, -90.0, 120.0, -120.0, 150.0, -150.0, 180.0];
const RISES: [f32; 10] = [0.0, 14.0, -14.0, 28.0, -28.0, 42.0, -50.0, 60.0, 110.0, -90.0];
/// Degrees of pitch. Beyond the first, the picture is of a scalp. The last is right overhead.
const STEEP: f32 = 50.0;
const OVERHEAD: f32 = 89.0;

/// What a boom costs, where losing its whole length costs 1. First for being wholly cramped.
const CRAMPED_COST: f32 = 7.5;
/// For swinging at all, since that changes which way is forward.
const SWING_COST: f32 = 0.4;
/// For each degree of swing, of rise, of pitch beyond `STEEP`, and of difference from the last choice.
const SWING_RATE: f32 = 0.008;
const RISE_RATE: f32 = 0.011;
const STEEP_RATE: f32 = 0.04;
const CHANGE_RATE: f32 = 0.005;

/// Seconds between choices, and for which a new choice or a shortened boom is kept, so that it does not pump.
const CHOICE_INTERVAL: f32 = 0.1;
const HOLD: f32 = 0.5;
/// A boom that has become this much more cramped is chosen anew at once.
const SUDDEN_CRAMP: f32 = 0.1;
/// Time constants, in seconds.
const IN_LAG: f32 = 0.12;
const OUT_LAG: f32 = 0.35;
const RISE_LAG: f32 = 0.16;
const SWING_LAG: f32 = 0.2;

/// Degrees away from the aim.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Dodge {
    swing: f32,
    rise: f32,
}

#[derive(Default)]
pub struct Obstacles {
    /// None after a cut.
    choice: Option<Dodge>,
    /// Seconds since the last choice, and until a roomy one may change.
    since_choice: f32,
    choice_hold: f32,
    /// How cramped it was when it was chosen.
    chosen_cramp: f32,
    /// The least share of the boom that was clear of late, and the seconds for which that still counts.
    shortest: f32,
    shortest_hold: f32,
    swing: Eased,
    rise: Eased,
    share: Eased,
}

/// Tries booms from the robot's present and coming places.
struct Feelers<'a> {
    walls: Walls<'a>,
    pivots: [Vec3; 3],
    stray: Vec3,
    aim: Aim,
}

impl Obstacles {
    pub fn swing(&self) -> f32 {
        self.swing.value
    }

    /// Gives up the swing, for the aim to take over.
    pub fn take_swing(&mut self) -> f32 {
        self.choice.iter_mut().for_each(|choice| choice.swing = 0.0);
        std::mem::take(&mut self.swing).value
    }

    /// `stray` is the focus's offset from the pivot.
    pub(super) fn update(
        &mut self,
        walls: Walls<'_>,
        subject: &Subject,
        stray: Vec3,
        aim: Aim,
        may_swing: bool,
        dt: f32,
    ) -> Shot {
        let is_cut = self.choice.is_none();
        // A cut has no earlier view to ride anything out with, so it must be clear now.
        let velocity = if is_cut { Vec3::ZERO } else { subject.velocity };
        let feelers = Feelers::new(walls, &Subject { velocity, ..*subject }, stray, aim);
        let (choice, clear) = self.choose(&feelers, may_swing, dt);
        self.shortest_hold -= dt;
        if is_cut || clear <= self.shortest {
            (self.shortest, self.shortest_hold) = (clear, HOLD);
        } else if self.shortest_hold <= 0.0 {
            self.shortest = clear;
        }
        if is_cut {
            [self.swing, self.rise, self.share] = [choice.swing, choice.rise, clear].map(Eased::at);
        }
        let eased = Dodge {
            swing: self.swing.approach(choice.swing, SWING_LAG, dt),
            rise: self.rise.approach(choice.rise, RISE_LAG, dt),
        };
        let lag = if self.shortest < self.share.value { IN_LAG } else { OUT_LAG };
        let share = self.share.approach(self.shortest, lag, dt).clamp(0.0, 1.0);
        let pivot = subject.pivot();
        Shot { eye: pivot + feelers.boom(eased) * share, focus: pivot + stray * share, yaw: aim.yaw + eased.swing }
    }

    /// Gives the dodge to head for, and the share of its boom that is clear.
    fn choose(&mut self, feelers: &Feelers<'_>, may_swing: bool, dt: f32) -> (Dodge, f32) {
        (self.since_choice, self.choice_hold) = (self.since_choice + dt, self.choice_hold - dt);
        let last = self.choice.filter(|last| may_swing || last.swing == 0.0);
        if let Some(last) = last {
            let clear = feelers.clear_share(last);
            let is_due =
                self.since_choice >= CHOICE_INTERVAL && (self.choice_hold <= 0.0 || feelers.cramp(clear) > 0.0);
            if !is_due && feelers.cramp(clear) < self.chosen_cramp + SUDDEN_CRAMP {
                return (last, clear);
            }
        }
        let best = feelers.cheapest(if may_swing { &SWINGS } else { &SWINGS[..1] }, last.unwrap_or_default());
        (self.since_choice, self.chosen_cramp) = (0.0, feelers.cramp(best.1));
        if self.choice.replace(best.0) != Some(best.0) {
            (self.choice_hold, self.shortest_hold) = (if best.0 == Dodge::default() { 0.0 } else { HOLD }, 0.0);
        }
        best
    }
}

impl<'a> Feelers<'a> {
    fn new(walls: Walls<'a>, subject: &Subject, stray: Vec3, aim: Aim) -> Self {
        let (pivot, travel) = (subject.pivot(), subject.velocity.with_y(0.0) * LOOK_AHEAD);
        let steps = if travel == Vec3::ZERO { 0.0 } else { 2.0 * walls.sight(pivot, pivot + 2.0 * travel) };
        Self { walls, pivots: [0.0, 1.0, 2.0].map(|step: f32| pivot + travel * step.min(steps)), stray, aim }
    }

    /// A dodge never takes the camera below the level, unless the aim is there already.
    fn pitch(&self, dodge: Dodge) -> f32 {
        (self.aim.pitch + dodge.rise).clamp(self.aim.pitch.min(0.0), OVERHEAD)
    }

    fn boom(&self, dodge: Dodge) -> Vec3 {
        let pitch = self.pitch(dodge);
        // Overhead, a focus that strays toward a wall would lean the boom into it.
        let upright = ((pitch - self.aim.pitch.max(STEEP)) / (OVERHEAD - STEEP)).max(0.0);
        self.stray * (1.0 - upright) + Aim { yaw: self.aim.yaw + dodge.swing, pitch, ..self.aim }.boom()
    }

    fn clear_share(&self, dodge: Dodge) -> f32 {
        let boom = self.boom(dodge);
        let from = |pivot: Vec3| self.walls.sight(pivot, pivot + boom);
        let now = from(self.pivots[0]);
        if self.pivots[1] == self.pivots[0] {
            return now;
        }
        let soon = from(self.pivots[1]);
        let middle = if soon == now { now } else { from(self.pivots[2]).clamp(now.min(soon), now.max(soon)) };
        // A lintel ahead is no reason to crowd the robot: the camera will follow it through the door.
        middle.max(now.min(LEAST_FORESEEN / self.aim.distance))
    }

    /// From 0 for a roomy boom to 1 for none at all.
    fn cramp(&self, share: f32) -> f32 {
        (1.0 - share * self.aim.distance / ROOMY.min(self.aim.distance)).max(0.0)
    }

    fn cheapest(&self, swings: &[f32], last: Dodge) -> (Dodge, f32) {
        let price = |dodge: Dodge| {
            let change = (dodge.swing - last.swing).abs() + (dodge.rise - last.rise).abs();
            let swing = if dodge.swing == 0.0 { 0.0 } else { SWING_COST + dodge.swing.abs() * SWING_RATE };
            let steepness = (self.pitch(dodge) - self.aim.pitch.max(STEEP)).max(0.0);
            swing + dodge.rise.abs() * RISE_RATE + steepness * STEEP_RATE + change * CHANGE_RATE
        };
        let mut dodges: Vec<(f32, Dodge)> = swings
            .iter()
            .flat_map(|&swing| RISES.map(|rise| Dodge { swing, rise }))
            .map(|it| (price(it), it))
            .collect();
        dodges.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Looking up from a floor shortens the boom, and that is no reason to look down again.
        let expected = ((PIVOT_HEIGHT - RADIUS) / (-self.aim.boom().y).max(1e-3)).min(1.0);
        let (mut best, mut least) = ((Dodge::default(), 0.0), f32::MAX);
        for (price, dodge) in dodges {
            if price >= least {
                break;
            }
            let clear = self.clear_share(dodge);
            let cost = price + (expected - clear).max(0.0) + self.cramp(clear) * CRAMPED_COST;
            if cost < least {
                (best, least) = ((dodge, clear), cost);
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::*;
    use super::*;

    /// The eye's offset from the pivot in each frame, as the robot goes along +X from the origin.
    fn booms(objects: &str, speed: f32, may_swing: bool) -> Vec<Vec3> {
        let (sim, mut obstacles, velocity) = (on_floor(objects), Obstacles::default(), Vec3::X * speed);
        let boom = |frame: i16| {
            let subject = Subject { feet: velocity * f32::from(frame) * FRAME, velocity, ..STANDING };
            obstacles.update(Walls(&sim), &subject, Vec3::ZERO, LEVEL_AIM, may_swing, FRAME).eye - subject.pivot()
        };
        (0..180).map(boom).collect()
    }

    #[test]
    fn it_rides_out_a_pole_at_any_speed_and_a_pillar_at_a_run() {
        for (width, x, speed) in [(0.15, 0.0, 0.0), (0.15, 2.0, 1.0), (0.15, 8.0, 6.5), (1.2, 8.0, 6.5)] {
            let booms = booms(&block([x, 5.0, 1.5], [width, 10.0, width]), speed, true);
            assert!(booms.iter().all(|boom| boom.abs_diff_eq(Vec3::Z * 6.0, 1e-4)), "{width} m at {speed} m/s");
        }
    }

    #[test]
    fn it_sees_a_building_coming_and_eases_in_before_it() {
        let booms = booms(&block([30.0, 10.0, 9.25], [40.0, 20.0, 10.0]), 6.0, true);
        // The robot draws level with its corner at frame 100.
        assert!(booms[60].z == 6.0 && booms[100].z < 4.6 && (booms[179].z - 4.0).abs() < 0.01, "{}", booms[100]);
        assert!(booms.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.12));
    }

    #[test]
    fn it_rises_over_a_low_wall_and_keeps_its_distance() {
        let boom = booms(&block([0.0, 0.8, 2.5], [40.0, 1.6, 1.0]), 0.0, true)[179];
        assert!(boom.x == 0.0 && boom.y > 1.0 && (boom.length() - 6.0).abs() < 0.01, "{boom}");
    }

    #[test]
    fn with_a_tall_wall_close_behind_it_swings_along_it_or_else_goes_overhead() {
        let [swung, risen] = [true, false].map(|may| booms(&block([0.0, 10.0, 0.9], [40.0, 20.0, 1.0]), 0.0, may)[179]);
        assert!(swung.x.abs() > 5.0 && swung.z < 0.16, "{swung}");
        assert!(risen.x == 0.0 && risen.y > 5.0 && risen.z < 0.16, "{risen}");
    }
}
