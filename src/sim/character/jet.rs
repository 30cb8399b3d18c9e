//! The jet: a short, fast, level dash that spends the water in the robot's pack.

use glam::{Quat, Vec3};

use super::Character;
use super::contacts::Piece;
use super::move_and_slide::Capsule;
use super::tuning::{JET, TUNING};
use crate::sim::DT;

/// Metres that must be clear ahead after a nudge. It is more than one could gain along a slanting wall.
pub(super) const CLEAR_AHEAD: f32 = 3.0 * TUNING.radius;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jet {
    pub is_full: bool,
    pub was_held: bool,
    was_wet: bool,
    /// Whether the last tick's dash lost most of its speed to a wall.
    pub(super) is_blocked: bool,
    buffer_left: f32,
    /// Ticks since it began, while it lasts.
    age: Option<u32>,
    direction: Vec3,
    /// Metres a second by which the robot may still outrun its legs.
    pub(super) boost: f32,
}

impl Jet {
    /// From the press to the end of the dash.
    pub fn is_active(&self) -> bool {
        self.age.is_some()
    }

    /// The way that it is dashing, once the pause is over.
    pub fn dash(&self) -> Option<Vec3> {
        self.age.filter(|&age| age >= JET.pause_ticks).map(|_| self.direction)
    }
}

impl Character {
    /// Fills the pack, and starts, aims and ends the jet. Gives true on the tick that it starts.
    pub(super) fn update_jet(&mut self, is_held: bool, wish: Vec3, is_wet: bool) -> bool {
        self.jet.age = self.jet.age.map(|age| age + 1);
        if self.jet.age.is_some_and(|age| age >= JET.pause_ticks + JET.dash_ticks) {
            self.end_jet(JET.exit_speed);
        }
        let jet = &mut self.jet;
        // The stream that it starts in does not refill it, unless it ends there too.
        jet.is_full |= is_wet && !(jet.was_wet && jet.is_active());
        jet.was_wet = is_wet;
        jet.buffer_left = if is_held && !jet.was_held { JET.buffer } else { jet.buffer_left - DT }.max(0.0);
        jet.was_held = is_held;
        let starts = jet.buffer_left > 0.0 && jet.is_full && jet.age.is_none();
        if starts {
            (jet.is_full, jet.buffer_left, jet.age) = (false, 0.0, Some(0));
            jet.direction = Quat::from_rotation_y(self.heading) * Vec3::NEG_Z;
            (self.drift, self.jump_age, self.pushing) = (Vec3::ZERO, None, None);
        }
        // The stick still aims it during the pause, so a press that comes a moment early goes the right way.
        if jet.age.is_some_and(|age| age <= JET.pause_ticks) {
            jet.direction = wish.try_normalize().unwrap_or(jet.direction);
            self.heading = f32::atan2(-jet.direction.x, -jet.direction.z);
        }
        if jet.is_active() {
            self.own_velocity = jet.dash().unwrap_or_default() * JET.speed;
        }
        starts
    }

    /// Leaves the jet at `speed`, of which what is over a run wears off.
    pub fn end_jet(&mut self, speed: f32) {
        if self.jet.age.take().is_some() {
            self.own_velocity = self.own_velocity.with_y(0.0).clamp_length_max(speed).with_y(self.own_velocity.y);
            self.pushing = None;
            self.jet.boost = (speed - TUNING.run_speed).max(0.0);
        }
    }

    pub(super) fn wear_off_boost(&mut self) {
        let drag = if self.ground.is_some() { JET.ground_drag } else { JET.air_drag };
        // Speed that a wall or the stick has taken away does not come back.
        let excess = self.own_velocity.with_y(0.0).length() - TUNING.run_speed;
        self.jet.boost = (self.jet.boost - drag * DT).min(excess).max(0.0);
    }
}

/// Moves a dash that has clipped a corner or a ledge just far enough to clear it, if it is a near miss.
pub(super) fn nudge_past_corner(capsule: &mut Capsule<'_>, direction: Vec3) {
    const TRIES: u32 = 4;
    /// Metres by which a move may fall short and still count as clear.
    const SLACK: f32 = 0.1;
    let side = direction.cross(Vec3::Y) * JET.corner_nudge;
    // On the ground, a step that is too high still needs a jump.
    let up = capsule.ground.is_none().then_some(Vec3::Y * JET.ledge_nudge);
    let shifts =
        (1..=TRIES).flat_map(|n| [side, -side].into_iter().chain(up).map(move |way| way * n as f32 / TRIES as f32));
    // No shift at all comes first, since what blocked it may have burst.
    for shift in [Vec3::ZERO].into_iter().chain(shifts) {
        let mut shifted = *capsule;
        if shift.y > 0.0 {
            shifted.rise(shift.y);
        } else {
            shifted.walk(shift);
        }
        let mut ahead = shifted;
        if ahead.walk(direction * CLEAR_AHEAD).dot(direction) > -SLACK {
            *capsule = shifted;
            return;
        }
    }
}

/// Whether a dash along `direction` runs into the piece, as against passing over or beside it.
pub fn is_hit(piece: &Piece<'_>, feet: Vec3, direction: Vec3) -> bool {
    /// Metres from the capsule, and the cosine of the most glancing blow that counts.
    const REACH: f32 = 0.05;
    const GLANCING: f32 = 0.2;
    let contact = super::move_and_slide::contact(piece, feet);
    let is_faced = contact.distance < 0.0 || -contact.normal.dot(direction) > GLANCING;
    contact.distance < TUNING.radius + REACH && is_faced
}
