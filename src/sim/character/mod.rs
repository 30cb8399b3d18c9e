//! The kinematic character controller, which is our own on rapier's queries. This file has the moves.
//!
//! State and input go in and new state comes out; the world is only read.

pub mod contacts;
mod depenetration;
pub mod jet;
pub mod move_and_slide;
mod tuning;

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rapier3d::prelude::{ColliderHandle, QueryPipeline};

use self::contacts::{Piece, gather, is_within_model};
use self::depenetration::{Trapped, give_way, nearest_free_place};
use self::jet::Jet;
pub use self::move_and_slide::Ground;
use self::move_and_slide::{Capsule, contact, depth, middle, region};
pub use self::tuning::{JET, TUNING};
use super::{DT, Input};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Character {
    pub feet: Vec3,
    /// Through the world, with platforms, streams and walls taken into account.
    pub velocity: Vec3,
    /// The yaw of the body, in radians.
    pub heading: f32,
    pub ground: Option<Ground>,
    /// The crate that it is leaning on.
    pub pushing: Option<ColliderHandle>,
    /// What its own legs and gravity contribute to `velocity`.
    pub own_velocity: Vec3,
    /// The velocity of the platform that it stands on, or last left.
    pub platform_velocity: Vec3,
    /// The sideways velocity that streams have given it.
    drift: Vec3,
    coyote_left: f32,
    buffer_left: f32,
    pub jump_was_held: bool,
    /// Time since take-off, while letting go would still shorten the jump.
    jump_age: Option<f32>,
    pub jet: Jet,
}

/// What the world does to the robot during one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influences {
    /// How far the ground has carried it.
    pub ride: Vec3,
    /// The velocity of the water around it.
    pub flow: Vec3,
    /// Whether it has touched water that fills its pack.
    pub fills_pack: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub jumped: bool,
    pub jetted: bool,
    /// The speed at which it landed.
    pub landed: Option<f32>,
    pub crushed: bool,
}

impl Character {
    /// A robot at rest at `feet`, or as near to there as it fits.
    pub fn standing(feet: Vec3, heading: f32, solids: &QueryPipeline<'_>) -> Self {
        let mut character = Self { feet, heading, ..Self::default() };
        character.find_footing(solids);
        character
    }

    /// Frees it from any solid, and finds the ground if that is right under its feet.
    pub fn find_footing(&mut self, solids: &QueryPipeline<'_>) {
        self.feet = nearest_free_place(self.feet, solids);
        let pieces = gather(solids, region(self.feet, 0.0));
        let mut capsule = Capsule::adrift(&pieces, self.feet);
        capsule.fall(0.01);
        self.ground = capsule.ground.filter(|_| self.own_velocity.y <= 0.0);
        self.pushing = None;
        if self.ground.is_some() {
            self.feet = capsule.feet;
        }
    }

    /// Throws it upward at `speed`. This is no jump: letting go does not cut it short.
    pub fn launch(&mut self, speed: f32) {
        self.end_jet(JET.jump_speed);
        let lift = self.ground.take().map_or(0.0, |_| self.platform_velocity.y.max(0.0));
        (self.own_velocity.y, self.velocity.y) = (speed + lift, speed + lift);
        (self.coyote_left, self.buffer_left, self.jump_age) = (0.0, 0.0, None);
    }

    pub fn step(&mut self, input: Input, influences: Influences, solids: &QueryPipeline<'_>) -> Outcome {
        let wish = input.wish();
        let mut outcome = Outcome::default();
        let was_grounded = self.ground.is_some();
        if was_grounded {
            self.platform_velocity = influences.ride / DT;
            self.coyote_left = TUNING.coyote_time;
        }
        outcome.jetted = self.update_jet(input.jet, wish, influences.fills_pack);
        if !self.jet.is_active() {
            self.run(wish);
            self.follow_current(influences.flow);
        }
        outcome.jumped = self.jump(input.jump);

        let fastest = self.own_velocity.length() + self.platform_velocity.length() + self.drift.length();
        let nudge = self.jet.dash().filter(|_| self.jet.is_blocked);
        let lookahead = nudge.map_or(0.0, |_| jet::CLEAR_AHEAD);
        let pieces = gather(solids, region(self.feet, (fastest + TUNING.stream_grip * DT) * DT + lookahead));
        match give_way(self.feet, influences.ride, &pieces) {
            Ok(feet) if !is_within_model(solids, middle(feet)) => self.feet = feet,
            Err(Trapped::Crushed) => return Outcome { crushed: true, ..outcome },
            _ => {
                self.find_footing(solids);
                return outcome;
            }
        }
        let mut capsule = Capsule { pieces: &pieces, feet: self.feet, ground: self.ground, wish };
        if let Some(direction) = nudge {
            jet::nudge_past_corner(&mut capsule, direction);
        }
        self.move_sideways(&mut capsule, was_grounded);
        self.jet.is_blocked =
            self.jet.dash().is_some_and(|direction| self.own_velocity.dot(direction) < JET.speed / 2.0);
        let impact = self.move_vertically(&mut capsule, influences.flow.y, was_grounded && outcome.jumped);
        outcome.landed = impact.filter(|_| !was_grounded);
        (self.feet, self.ground) = (capsule.feet, capsule.ground);
        self.pushing = self.crate_in_the_way(&pieces, wish);
        outcome
    }

    fn run(&mut self, wish: Vec3) {
        self.wear_off_boost();
        let velocity = self.own_velocity.with_y(0.0);
        let target = wish * if self.pushing.is_some() { TUNING.push_speed } else { TUNING.run_speed + self.jet.boost };
        let is_braking = target.dot(velocity) < 0.0 || target == Vec3::ZERO;
        let rate = if is_braking { TUNING.braking } else { TUNING.acceleration };
        let grip = if self.ground.is_some() { 1.0 } else { TUNING.air_control };
        self.own_velocity = velocity.move_towards(target, rate * grip * DT).with_y(self.own_velocity.y);
        if wish != Vec3::ZERO {
            let turn = shortest_turn(self.heading, f32::atan2(-wish.x, -wish.z));
            self.heading += turn * (1.0 - (-TUNING.turn_rate * DT).exp());
        }
    }

    fn follow_current(&mut self, flow: Vec3) {
        let is_flung = flow == Vec3::ZERO && self.ground.is_none();
        let rate = if is_flung { TUNING.stream_release } else { TUNING.stream_grip };
        // A raft that already goes with the current leaves it less to add.
        let (downstream, speed) = flow.with_y(0.0).normalize_and_length();
        let left = speed - self.platform_velocity.dot(downstream).clamp(0.0, speed);
        self.drift = self.drift.move_towards(downstream * left, rate * DT);
        if flow.y > 0.0 {
            self.ground = None;
        }
    }

    fn jump(&mut self, is_held: bool) -> bool {
        if is_held && !self.jump_was_held {
            self.buffer_left = TUNING.jump_buffer + DT;
        }
        self.jump_was_held = is_held;
        // A jump that is pressed with the jet waits out its pause.
        if self.jet.is_active() && self.jet.dash().is_none() {
            return false;
        }
        self.buffer_left -= DT;
        let takes_off = self.buffer_left > 0.0 && self.coyote_left > 0.0;
        self.coyote_left -= DT;
        if takes_off {
            self.end_jet(JET.jump_speed);
            // From a lift that sinks fast, this is still downward. In the air it never slows a rise.
            let speed = TUNING.jump_speed() + self.platform_velocity.y;
            self.own_velocity.y = if self.ground.is_some() { speed } else { self.own_velocity.y.max(speed) };
            (self.buffer_left, self.coyote_left) = (0.0, 0.0);
            self.ground = None;
            self.jump_age = Some(0.0);
        }
        match self.jump_age {
            Some(age) if is_held && age < TUNING.time_to_apex => self.jump_age = Some(age + DT),
            Some(age) => {
                self.own_velocity.y -= speed_to_cut(age).min(self.own_velocity.y.max(0.0));
                self.jump_age = None;
            }
            None => {}
        }
        takes_off
    }

    fn move_sideways(&mut self, capsule: &mut Capsule<'_>, was_grounded: bool) {
        // On the ground the platform has done its own carrying.
        let kept = if was_grounded { Vec3::ZERO } else { self.platform_velocity };
        let intended = (self.own_velocity + self.drift + kept).with_y(0.0);
        let pushed_back = capsule.walk(intended * DT);
        self.velocity = intended + self.platform_velocity - kept;
        if let Some(wall) = pushed_back.try_normalize().filter(|_| pushed_back.length() > 1e-4) {
            let along_wall = |velocity: Vec3, spare: f32| velocity - wall * (velocity.dot(wall) + spare).min(0.0);
            // Losing all speed to a crate that is giving way would make pushing it stutter.
            let spare =
                if self.crate_in_the_way(capsule.pieces, capsule.wish).is_some() { TUNING.push_speed } else { 0.0 };
            self.own_velocity = along_wall(self.own_velocity, spare);
            self.platform_velocity += along_wall(kept, 0.0) - kept;
            self.velocity += wall * (pushed_back.length() / DT).min(-intended.dot(wall)).max(0.0);
        }
    }

    /// Gives the speed of landing, if it lands.
    fn move_vertically(&mut self, capsule: &mut Capsule<'_>, flow: f32, takes_off: bool) -> Option<f32> {
        if capsule.ground.is_some() {
            self.own_velocity.y = 0.0;
            self.velocity.y = self.platform_velocity.y;
            return None;
        }
        if self.jet.is_active() {
            self.velocity.y = 0.0;
            return None;
        }
        let before = self.own_velocity.y;
        let after = vertical_speed_after_tick(before, flow);
        // The mean of the two is exact under constant gravity, so jumps reach their stated height.
        let distance = (before + after) / 2.0 * DT;
        let mut is_stopped = distance > 0.0 && !capsule.rise(distance);
        // At take-off a sinking lift has carried it down already, and is still right under its feet.
        if distance <= 0.0 && !takes_off {
            capsule.fall(-distance);
            is_stopped = capsule.ground.is_some();
        }
        self.own_velocity.y = if is_stopped { 0.0 } else { after };
        self.velocity.y = self.own_velocity.y;
        self.jump_age = self.jump_age.filter(|_| !is_stopped);
        capsule.ground.map(|_| -after)
    }

    fn crate_in_the_way(&self, pieces: &[Piece<'_>], wish: Vec3) -> Option<ColliderHandle> {
        /// Metres from the crate, and the cosine of the widest angle to its face.
        const REACH: f32 = 0.15;
        const HEAD_ON: f32 = 0.7;
        let ground = self.ground?;
        let leans_on = |piece: &&Piece<'_>| {
            let contact = contact(piece, self.feet);
            depth(&contact) > -REACH
                && piece.collider.compute_aabb().maxs.y > self.feet.y + TUNING.step_height
                && contact.normal.y.abs() < HEAD_ON
                && -contact.normal.dot(wish.normalize_or_zero()) > HEAD_ON
        };
        let mut crates = pieces.iter().filter(|piece| piece.is_crate() && piece.handle != ground.collider);
        crates.find(leans_on).map(|piece| piece.handle)
    }
}

/// The angle from one yaw to another, the short way round, in radians.
pub fn shortest_turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// The speed that letting go of jump takes away, `age` seconds after take-off.
fn speed_to_cut(age: f32) -> f32 {
    let gravity = TUNING.rise_gravity();
    let speed = (TUNING.jump_speed() - gravity * age).max(0.0);
    let risen = (TUNING.jump_speed() + speed) / 2.0 * age;
    let to_reach_tapped_height = (2.0 * gravity * (TUNING.tapped_jump_height - risen).max(0.0)).sqrt();
    speed - to_reach_tapped_height.max(speed * TUNING.jump_cut)
}

fn vertical_speed_after_tick(speed: f32, flow: f32) -> f32 {
    let gravity = if speed > 0.0 { TUNING.rise_gravity() } else { TUNING.fall_gravity() };
    if flow > 0.0 {
        // A geyser bears the whole weight.
        return flow.clamp(speed - gravity * DT, speed + TUNING.stream_grip * DT);
    }
    let downpour = if speed > flow { -flow * TUNING.downpour_weight } else { 0.0 };
    (speed - (gravity + downpour) * DT).max(flow.min(-TUNING.max_fall_speed))
}
