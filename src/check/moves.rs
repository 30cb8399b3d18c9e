//! Steers the game's own robot from one place toward a spot, as a good player would.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::prelude::{QueryPipeline, Ray};

use super::space::{Sample, SearchSpace};
use super::spots::{Spot, SpotKind};
use crate::sim::character::TUNING;
use crate::sim::character::move_and_slide::middle;
use crate::sim::character::{Character, Influences, JET};
use crate::sim::objects::water::mixed_flow;
use crate::sim::trigger::OnTouch;
use crate::sim::{DT, Input};

const MAX_TICKS: u32 = 900;
/// Ticks without getting nearer after which a move has failed, on the ground and in a stream.
const PATIENCE: u32 = 5;
const PATIENCE_AFLOAT: u32 = 40;
/// Metres from a spot, sideways and in height, that count as being there.
const ARRIVED: f32 = 0.12;
const ARRIVED_HEIGHT: f32 = 0.4;
/// Ticks spent heading away from a rim, to get round it.
const SWERVE_TICKS: u32 = 8;
/// Metres that a landing or a touch adds to a jump's range, at the most.
const SLACK: f32 = 1.0;
/// Metres that a jet covers, with the braking after it.
const JET_TRAVEL: f32 = JET.speed * JET.dash_ticks as f32 * DT
    + JET.exit_speed * JET.exit_speed / (2.0 * TUNING.braking * TUNING.air_control);
/// A move that has bounced more often than this has failed.
const MAX_LAUNCHES: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Never,
    AtOnce,
    /// Off an edge, at an obstacle, or so as to peak at the spot, whichever comes first.
    Late,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JetUse {
    Never,
    AtOnce,
    /// Half-way down from the top of the flight, where stopping the fall gains the most, or sooner if that would overshoot.
    Falling,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub jump: Jump,
    pub jet: JetUse,
    /// The way to go first, to get under or on top of an overhang.
    pub swerve: Option<Vec3>,
}

pub struct Trip {
    pub end: Character,
    pub has_arrived: bool,
    /// The samples of the targets and crates met on the way.
    pub touched: Vec<usize>,
    /// The robot at each tick that it was in a stream, whether it then left it, and the tick.
    pub afloat: Vec<(Character, bool, u32)>,
    pub launches: u32,
    pub ticks: u32,
}

/// The lowest that the feet can be and still get to the spot.
pub fn lowest_feet(spot: &Spot) -> f32 {
    match spot.site {
        SpotKind::Target { .. } | SpotKind::Stream => spot.feet.y - TUNING.height,
        _ => spot.feet.y - TUNING.ledge_nudge,
    }
}

/// Seconds from leaving at `speed` upward until falling past `rise`, if it gets that high.
fn flight_time(speed: f32, rise: f32) -> Option<f32> {
    let drop = speed * speed / (2.0 * TUNING.rise_gravity()) - rise;
    let accelerating = drop.min(TUNING.max_fall_speed.powi(2) / (2.0 * TUNING.fall_gravity()));
    let falling =
        || (2.0 * accelerating / TUNING.fall_gravity()).sqrt() + (drop - accelerating) / TUNING.max_fall_speed;
    (drop >= 0.0).then(|| speed / TUNING.rise_gravity() + falling())
}

/// A little more than the furthest that the robot could fly and still be `rise` higher. It only rules moves out.
pub fn range(robot: &Character, rise: f32) -> Option<f32> {
    /// Metres gained by jumping from a slope or a low step on the way.
    const SPARE_HEIGHT: f32 = 0.1;
    let lift = if robot.ground.is_some() { TUNING.jump_speed() } else { robot.velocity.y.max(0.0) };
    let carried = (robot.velocity - robot.own_velocity).xz().length();
    let flight = |rise: f32| {
        Some((flight_time(lift, rise - SPARE_HEIGHT)? + TUNING.coyote_time) * (TUNING.run_speed + carried) + SLACK)
    };
    if !(robot.jet.is_full || robot.jet.is_active()) {
        return flight(rise);
    }
    // A fall in two halves takes √2 times as long.
    Some(flight(rise - JET.ledge_nudge)? * std::f32::consts::SQRT_2 + JET_TRAVEL)
}

/// The ticks to fall past an edge before jumping, so as to get furthest at `rise`.
fn best_delay(rise: f32) -> u32 {
    let airtime = |ticks: &u32| {
        let delay = *ticks as f32 * DT;
        // The robot has already rolled this far down the edge when it loses its footing.
        let fallen =
            TUNING.radius * (1.0 - TUNING.max_slope.to_radians().cos()) + TUNING.fall_gravity() * delay * delay / 2.0;
        flight_time(TUNING.jump_speed(), rise + fallen).map_or(-delay, |time| time + delay)
    };
    (1..=(TUNING.coyote_time / DT) as u32).max_by(|a, b| airtime(a).total_cmp(&airtime(b))).unwrap_or(1)
}

fn is_clear(solids: &QueryPipeline<'_>, from: Vec3, to: Vec3) -> bool {
    solids.cast_ray(&Ray::new(from, to - from), 1.0, true).is_none()
}

/// Whether there is a clear line to the spot, straight or over and down. Far cheaper than a failed jump.
pub fn is_in_sight(solids: &QueryPipeline<'_>, from: Vec3, to: Vec3) -> bool {
    let is_clear = |from: Vec3, to: Vec3| is_clear(solids, from, to);
    let chest = Vec3::Y * TUNING.height / 2.0;
    let over = |height: f32| {
        let (start, turn) = (from + Vec3::Y * height, to.with_y(from.y + height));
        is_clear(start, turn) && is_clear(turn, to + chest) && is_clear(from + chest, start)
    };
    is_clear(from + chest, to + chest)
        || [0.5, 1.0, 1.5].into_iter().any(|share| over(share * TUNING.held_jump_height + chest.y))
}

/// How to run while being `carried`: at full speed, then braking so as to stop on the spot.
fn velocity_toward(offset: Vec3, carried: Vec3) -> Vec3 {
    let (way, distance) = offset.normalize_and_length();
    let speed = (2.0 * TUNING.braking * TUNING.air_control * distance).sqrt().min(distance / (2.0 * DT));
    (way * speed.min(TUNING.run_speed + carried.dot(way).max(0.0)) - carried.with_y(0.0))
        .clamp_length_max(TUNING.run_speed)
}

/// Lets a trigger act on the robot as it does in play, and says whether it did.
fn touch(space: &SearchSpace, sample: &Sample, robot: &mut Character) -> bool {
    let acted = |OnTouch(act)| act(space.sim.world.entity(sample.entity).ok()?, sample.pose.translation, robot);
    sample.on_touch.and_then(acted).is_some()
}

/// The robot as it would be launched if it had come down on the very edge of `pad`, at a run toward `target`.
/// One on the other side of the pad stays there, since that may be clear of an overhang.
pub fn with_run_up(space: &SearchSpace, pad: usize, mut robot: Character, target: Vec3) -> Character {
    const BISECTIONS: u32 = 8;
    let bounds = space.samples[pad].bounds;
    let centre = bounds.center().with_y(bounds.mins.y);
    let way = (target - centre).with_y(0.0).normalize_or_zero();
    let (mut on, mut off) = (0.0, bounds.extents().max_element() + TUNING.radius);
    for _ in 0..BISECTIONS {
        let between = (on + off) / 2.0;
        if space.touched(centre + way * between).contains(&pad) { on = between } else { off = between }
    }
    let mut at_edge = Character::default();
    at_edge.feet = centre + way * on;
    let is_in_view = || space.with_solids(&[], |solids| is_clear(solids, middle(robot.feet), middle(at_edge.feet)));
    if way.dot(robot.feet - centre) > on / 2.0
        && space.has_room(at_edge.feet)
        && is_in_view()
        && touch(space, &space.samples[pad], &mut at_edge)
    {
        robot = at_edge;
    }
    robot.own_velocity = velocity_toward((target - robot.feet).with_y(0.0), Vec3::ZERO).with_y(robot.own_velocity.y);
    robot.velocity = robot.own_velocity;
    robot
}

impl Move {
    pub fn new(jump: Jump) -> Self {
        Self { jump, jet: JetUse::Never, swerve: None }
    }

    /// `with_optional` leaves on the streams and springs that could be switched off or waited out.
    pub fn run(
        self,
        space: &SearchSpace,
        solids: &QueryPipeline<'_>,
        start: Character,
        to: &Spot,
        with_optional: bool,
    ) -> Trip {
        let mut trip =
            Trip { end: start, has_arrived: false, touched: Vec::new(), afloat: Vec::new(), launches: 0, ticks: 0 };
        let robot = &mut trip.end;
        if robot.ground.is_some() {
            robot.own_velocity = velocity_toward(self.swerve.unwrap_or((to.feet - robot.feet).with_y(0.0)), Vec3::ZERO);
        }
        let delay = best_delay(lowest_feet(to) - start.feet.y);
        let (mut nearest, mut stalled, mut airborne) = (f32::MAX, 0, 0);
        let (mut has_jumped, mut is_holding) = (self.jump == Jump::Never, false);
        let (mut unharmed, mut is_wet, mut peak, mut has_jetted) = (start, false, start.feet.y, false);
        while trip.ticks < MAX_TICKS && robot.feet.y > space.sim.kill_plane {
            let touched = space.touched(robot.feet);
            if space.is_deadly(robot, &touched) {
                *robot = unharmed;
                break;
            }
            unharmed = *robot;
            let (streams, mut others): (Vec<_>, Vec<_>) =
                touched.into_iter().partition(|&sample| space.samples[sample].is_stream);
            others.retain(|&sample| robot.jet.is_full || !space.samples[sample].is_brittle);
            let feet = robot.feet;
            let is_on = |&&sample: &&usize| {
                (with_optional || space.movable(sample).is_none()) && space.is_in_time(sample, feet)
            };
            let is_launched = others.iter().filter(is_on).any(|&sample| touch(space, &space.samples[sample], robot));
            trip.launches += u32::from(is_launched);
            let running = streams.iter().filter(is_on);
            let was_afloat = std::mem::replace(&mut is_wet, running.clone().next().is_some());
            let flow = mixed_flow(running.map(|&sample| space.samples[sample].flow));
            if was_afloat || is_wet {
                trip.afloat.push((*robot, !is_wet, trip.ticks));
            }
            trip.touched.extend(others.iter().filter(|&&sample| space.is_in_time(sample, feet)));

            let offset = (to.feet - robot.feet).with_y(0.0);
            let is_grounded = robot.ground.is_some();
            trip.has_arrived = match to.site {
                SpotKind::Target { entity } => others.iter().any(|&sample| space.samples[sample].entity == entity),
                SpotKind::Launch => is_launched && offset.length() < 2.0 * ARRIVED,
                // A geyser is ridden to its top.
                SpotKind::Stream if flow.y > 0.0 => false,
                SpotKind::Stream => {
                    was_afloat && offset.length() < TUNING.radius * 2.0 && robot.feet.y > lowest_feet(to)
                }
                _ => is_grounded && offset.length() < ARRIVED && (to.feet.y - robot.feet.y).abs() < ARRIVED_HEIGHT,
            };
            let swerve = self.swerve.filter(|_| trip.ticks < SWERVE_TICKS);
            let is_gaining = offset.length() < nearest - ARRIVED / 10.0
                || swerve.is_some()
                || (robot.jet.is_active() && robot.jet.dash().is_none())
                || (flow.y > 0.0 && robot.velocity.y > 0.0);
            (nearest, stalled) = if is_gaining { (offset.length(), 0) } else { (nearest, stalled + 1) };
            let is_stuck =
                if is_grounded { has_jumped && stalled > PATIENCE } else { flow.y > 0.0 && stalled > PATIENCE_AFLOAT };
            let has_missed =
                has_jumped && flow.y <= 0.0 && robot.velocity.y < 0.0 && robot.feet.y < lowest_feet(to) - SLACK;
            if trip.has_arrived || is_stuck || has_missed || trip.launches > MAX_LAUNCHES {
                break;
            }

            airborne = if is_grounded { 0 } else { airborne + 1 };
            let would_peak_there = to.feet.y > robot.feet.y + TUNING.step_height
                && offset.length() < TUNING.run_speed * TUNING.time_to_apex;
            let is_floor_going = space.sample_under(robot).is_some_and(|sample| !space.is_in_time(sample, feet));
            let jumps = !has_jumped
                && (self.jump == Jump::AtOnce
                    || is_floor_going
                    || airborne >= delay
                    || stalled > 0
                    || would_peak_there);
            is_holding = jumps || (is_holding && robot.velocity.y > 0.0 && !is_grounded);
            has_jumped |= jumps;
            let carried = if is_grounded { flow } else { robot.velocity - robot.own_velocity };
            let velocity = swerve.map_or(velocity_toward(offset, carried), |way| way * TUNING.run_speed);
            peak = peak.max(robot.feet.y);
            let is_half_down = robot.velocity.y <= 0.0 && robot.feet.y < peak.midpoint(lowest_feet(to));
            let is_near = offset.length() < JET_TRAVEL && robot.feet.y > lowest_feet(to);
            let is_due = !is_grounded && has_jumped && (is_half_down || is_near);
            let jet = robot.jet.is_full
                && !has_jetted
                && (self.jet == JetUse::AtOnce || (self.jet == JetUse::Falling && is_due));
            has_jetted |= jet;
            let input = Input { direction: velocity.xz() / TUNING.run_speed, jump: is_holding, jet, respawn: false };
            robot.step(input, Influences { ride: Vec3::ZERO, flow, fills_pack: space.has_jet && is_wet }, solids);
            trip.ticks += 1;
        }
        trip.touched.dedup();
        trip
    }
}
