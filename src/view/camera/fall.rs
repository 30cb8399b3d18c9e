//! Stage 3: when the robot drops off an edge, the camera stays above, leans out and watches it go.

use glam::{FloatExt, Quat, Vec3};
use rapier3d::prelude::Ray;

use super::eased::Eased;
use super::walls::Walls;
use super::{Shot, Subject};
use crate::sim::physics::solids;
use crate::view::damp;

/// Metres below its last footing at which the robot is falling, unless there is ground within `SHORT_DROP` more.
const DROP: f32 = 0.3;
const SHORT_DROP: f32 = 2.5;
/// Seconds of the robot's travel. Ground is looked for under it, and this far ahead.
const LOOK_AHEAD: f32 = 0.25;
/// Metres that the robot may drop away before the camera goes after it: if it will land, and if it will not.
const LANDING_TRAIL: f32 = 2.5;
const LOST_TRAIL: f32 = 16.0;
/// Shares of the way to right over the robot. The camera takes the nearest that sees past the edge.
const LEANS: [f32; 6] = [0.0, 0.3, 0.55, 0.75, 0.9, 1.0];
/// Metres above the pivot that it climbs to as it leans, if it was lower.
const LEAST_HEIGHT: f32 = 3.0;
/// Time constants, in seconds.
const LEAN_LAG: f32 = 0.1;
const TRAIL_LAG: f32 = 0.3;
const RETURN_LAG: f32 = 0.2;

pub struct Fall {
    /// The height of the feet when they were last supported.
    footing: f32,
    watch: Option<Watch>,
    /// The last frame's shot, measured from its pivot.
    last: Option<Shot>,
}

struct Watch {
    /// The shot when the fall began, measured from the pivot, and the pivot's height at the last frame.
    start: Shot,
    height: f32,
    /// Metres that the robot has dropped away.
    trail: f32,
    lean: Eased,
    wanted_lean: f32,
    /// 1 during the fall, and down to 0 after it.
    weight: Eased,
    is_over: bool,
}

impl Fall {
    pub fn new(feet: Vec3) -> Self {
        Self { footing: feet.y, watch: None, last: None }
    }

    pub fn cut(&mut self) {
        (self.watch, self.last) = (None, None);
    }

    pub(super) fn update(&mut self, walls: Walls<'_>, subject: &Subject, shot: Shot, dt: f32) -> Shot {
        let pivot = subject.pivot();
        let usual = Shot { eye: shot.eye - pivot, focus: shot.focus - pivot, ..shot };
        if subject.is_supported || subject.velocity.y > 0.0 {
            self.footing = if subject.is_supported { subject.feet.y } else { self.footing.min(subject.feet.y) };
            self.watch.iter_mut().for_each(|watch| watch.is_over = true);
        } else if subject.feet.y < self.footing - DROP {
            let below = ground_below(walls, subject);
            if self.watch.as_ref().is_none_or(|watch| watch.is_over) && below.is_none_or(|depth| depth > SHORT_DROP) {
                self.watch = Some(Watch::new(self.last.unwrap_or(usual), pivot.y));
            }
            if let Some(watch) = self.watch.as_mut().filter(|watch| !watch.is_over) {
                watch.fall(walls, subject, if below.is_some() { LANDING_TRAIL } else { LOST_TRAIL }, dt);
            }
        }
        let blended = self.watch.as_mut().map(|watch| watch.blend(usual, dt));
        self.watch.take_if(|watch| watch.weight.value < 1e-3);
        self.last = Some(blended.unwrap_or(usual));
        blended.map_or(shot, |blended| Shot { eye: pivot + blended.eye, focus: pivot + blended.focus, ..blended })
    }
}

impl Watch {
    fn new(start: Shot, height: f32) -> Self {
        Self {
            start,
            height,
            trail: 0.0,
            lean: Eased::at(0.0),
            wanted_lean: 0.0,
            weight: Eased::at(1.0),
            is_over: false,
        }
    }

    fn eye(&self, lean: f32) -> Vec3 {
        let height = self.start.eye.y + self.trail;
        (self.start.eye * (1.0 - lean)).with_y(height.lerp(height.max(LEAST_HEIGHT), lean))
    }

    fn fall(&mut self, walls: Walls<'_>, subject: &Subject, most_trail: f32, dt: f32) {
        let pivot = subject.pivot();
        let dropped = std::mem::replace(&mut self.height, pivot.y) - pivot.y;
        // It takes up the robot's speed bit by bit as the trail nears its limit.
        self.trail += dropped * (1.0 - (self.trail / most_trail).powi(4)).max(0.0);
        self.trail = damp(self.trail, self.trail.min(most_trail), TRAIL_LAG, dt);
        // The edge will hide the robot before the camera can get there, unless it aims for where the robot will be.
        let heading_for = pivot + subject.velocity * LOOK_AHEAD;
        let soon = pivot.lerp(heading_for, walls.sight(pivot, heading_for));
        let clear = LEANS.into_iter().filter(|&lean| walls.sees(soon, pivot + self.eye(lean)));
        let nearest = clear.min_by(|a, b| (a - self.wanted_lean).abs().total_cmp(&(b - self.wanted_lean).abs()));
        self.wanted_lean = nearest.unwrap_or(self.wanted_lean);
    }

    fn blend(&mut self, usual: Shot, dt: f32) -> Shot {
        let lean = self.lean.approach(self.wanted_lean, LEAN_LAG, dt).min(1.0);
        // From further up it takes longer, and so comes down no faster.
        let lag = RETURN_LAG * (self.trail / (2.0 * LANDING_TRAIL)).max(1.0).sqrt();
        let weight = self.weight.approach(if self.is_over { 0.0 } else { 1.0 }, lag, dt);
        let focus = self.start.focus / (1.0 + self.trail);
        // The player can still turn the camera, so the eye keeps to the yaw of the usual shot.
        let eye = Quat::from_rotation_y((usual.yaw - self.start.yaw).to_radians()) * self.eye(lean);
        Shot { eye: usual.eye.lerp(eye, weight), focus: usual.focus.lerp(focus, weight), ..usual }
    }
}

/// Metres down to where the robot may land.
fn ground_below(Walls(sim): Walls<'_>, subject: &Subject) -> Option<f32> {
    let depth = |ahead: f32| {
        let ray = Ray::new(subject.feet + subject.velocity.with_y(0.0) * ahead, Vec3::NEG_Y);
        let (_, depth) = solids(&sim.physics).cast_ray(&ray, (subject.feet.y - sim.kill_plane).max(0.0), true)?;
        // A ray that starts inside a cliff has found no ground.
        (depth > 0.0).then_some(depth)
    };
    [0.0, LOOK_AHEAD].into_iter().filter_map(depth).reduce(f32::min)
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::fixture::*;
    use super::*;

    const BOOM: Vec3 = vec3(0.0, 1.0, 6.0);

    /// Drops the robot by `depth` from just off a pier's end, and leaves it there. Gives pivot and eye in each frame.
    fn drop_by(depth: f32, objects: &str) -> (Vec<(Vec3, Vec3)>, bool) {
        let sim = world(&(block([0.0, -10.0, 10.5], [4.0, 20.0, 20.0]) + objects));
        let mut fall = Fall::new(Vec3::ZERO);
        let frames = (0..180_u8).map(|frame| {
            let time = f32::from(frame) * FRAME;
            let (fallen, is_supported) = ((20.0 * time * time).min(depth), 20.0 * time * time >= depth);
            let subject = Subject { feet: Vec3::NEG_Y * fallen, velocity: Vec3::NEG_Y * 40.0 * time, is_supported };
            let usual = Shot { eye: subject.pivot() + BOOM, focus: subject.pivot(), yaw: 0.0 };
            (subject.pivot(), fall.update(Walls(&sim), &subject, usual, FRAME).eye)
        });
        let frames: Vec<(Vec3, Vec3)> = frames.collect();
        let is_seen = Walls(&sim).sees(frames[42].0, frames[42].1);
        (frames, is_seen)
    }

    #[test]
    fn it_stays_above_the_pier_and_leans_out_to_see_the_splash() {
        // The robot meets the sea after 0.7 s.
        let (frames, is_seen) = drop_by(12.0, "[sea]\nheight = -10");
        assert!(is_seen && frames[..42].iter().all(|(_, eye)| eye.y > 1.4), "{:?}", frames[42]);
        assert!(frames[..42].windows(2).all(|pair| pair[0].1.distance(pair[1].1) < 0.45));
    }

    #[test]
    fn it_comes_down_after_a_robot_that_lands_and_ignores_a_short_drop() {
        let floor = |depth: f32| block([0.0, -depth - 0.5, 0.0], [40.0, 1.0, 40.0]);
        let (long, short) = (drop_by(15.0, &floor(15.0)).0, drop_by(2.0, &floor(2.0)).0);
        let highest = long.iter().map(|(pivot, eye)| eye.y - pivot.y).fold(0.0, f32::max);
        assert!((highest - BOOM.y - LANDING_TRAIL).abs() < 0.2, "{highest}");
        assert!(short.iter().chain(long.last()).all(|&(pivot, eye)| eye.abs_diff_eq(pivot + BOOM, 1e-3)));
    }
}
