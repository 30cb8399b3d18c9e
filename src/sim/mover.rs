//! Kinematic entities that slide, swing, spin and follow paths. A pose is a function of tick counts, so it never drifts.

use glam::{FloatExt, Quat, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Aabb, Pose, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::components::Transform;
use super::save::Saved;
use super::{Sim, TICK_RATE, riding, ticks};
use crate::level::PlacedMotion;
use crate::level::values::is_vertical;

#[derive(Clone)]
pub struct Mover {
    /// The pose with no motion applied.
    pub rest: Pose,
    /// Applied in order.
    pub motions: Vec<(PlacedMotion, Clock)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clock {
    /// Ticks for which the motion has run.
    running: u64,
    /// Ticks of travel from a gate's near end; unknown until its switch is first read.
    opened: Option<u32>,
    /// Ticks for which a gate has yet to `pause`.
    #[serde(default)]
    resting: u32,
}

/// How far one motion has got.
#[derive(Clone, Copy, Default)]
pub struct Travel {
    /// Share of the offset, turn or path.
    pub along: f32,
    /// Degrees.
    pub spun: f32,
}

impl Mover {
    pub fn new(rest: Pose, motions: &[PlacedMotion]) -> Self {
        Self { rest, motions: motions.iter().map(|motion| (motion.clone(), Clock::default())).collect() }
    }

    /// The pose with each of the motions this far along.
    pub fn pose_at(&self, travels: impl IntoIterator<Item = Travel>) -> Pose {
        // Where a hanger rests, and where the motions so far have taken it.
        let mut carried: Option<(Vec3, Vec3)> = None;
        self.motions.iter().zip(travels).fold(self.rest, |pose, ((placed, _), travel)| {
            let (offset, angle) = match &placed.path {
                Some(path) => path.at(travel.along),
                None => (placed.offset * travel.along, (travel.spun + placed.turn * travel.along).to_radians()),
            };
            let turn = Quat::from_axis_angle(placed.axis, angle);
            let moved = |point: Vec3| placed.pivot + turn * (point - placed.pivot) + offset;
            if let Some(rest) = placed.hanger {
                let from = carried.filter(|(hanger, _)| *hanger == rest).map_or(rest, |(_, now)| now);
                carried = Some((rest, moved(from)));
                if !is_vertical(placed.axis) {
                    return Pose::from_parts(pose.translation + moved(from) - from, pose.rotation);
                }
            }
            Pose::from_parts(moved(pose.translation), turn * pose.rotation)
        })
    }

    pub fn follows_path(&self) -> bool {
        self.motions.iter().any(|(placed, _)| placed.path.is_some())
    }

    /// No less than the metres by which its motions can lower any point of `bounds`.
    pub fn descent(&self, bounds: &Aabb) -> f32 {
        let (mut descent, mut radius) = (0.0, bounds.half_extents().length());
        for (placed, _) in &self.motions {
            let lever = placed.lever(bounds.center());
            let arm = radius + lever.length();
            let turns = placed.turn != 0.0 || placed.spin != 0.0 || placed.path.is_some();
            let (lowest, furthest) =
                placed.path.as_ref().map_or((placed.offset.y.min(0.0), placed.offset.length()), |path| path.extent());
            descent += if turns { 2.0 * arm * placed.axis.cross(Vec3::Y).length() } else { 0.0 } - lowest;
            radius += furthest + if turns { 2.0 * lever.length() } else { 0.0 };
        }
        descent
    }
}

impl Saved for Mover {
    const KEY: &str = "movers";
    /// Of the motions that a switch drives. The others follow from the tick.
    type State = Vec<Clock>;

    fn capture(&self, _: &Sim, _: Entity) -> Option<Vec<Clock>> {
        let switched = self.motions.iter().filter(|(motion, _)| !motion.when.is_empty());
        Some(switched.map(|(_, clock)| *clock).collect::<Vec<Clock>>()).filter(|clocks| !clocks.is_empty())
    }

    fn restore(sim: &mut Sim, entity: Entity, clocks: Vec<Clock>) {
        if let Ok(mover) = sim.world.query_one_mut::<&mut Self>(entity) {
            let switched = mover.motions.iter_mut().filter(|(motion, _)| !motion.when.is_empty());
            switched.zip(clocks).for_each(|((_, clock), saved)| *clock = saved);
        }
    }
}

pub fn update(sim: &mut Sim) {
    let mut carriers = Vec::new();
    advance(sim, 1, |entity, mover, transform, pose| {
        if mover.follows_path() {
            carriers.push((entity, *transform, Transform { previous: transform.current, current: pose }));
        }
        transform.move_to(pose);
    });
    riding::hold_cargo(sim, &carriers);
}

pub fn settle(sim: &mut Sim) {
    advance(sim, 0, |_, _, transform, pose| *transform = Transform::new(pose));
    for (transform, &body) in sim.world.query_mut::<(&Transform, &RigidBodyHandle)>().with::<&Mover>() {
        sim.physics.bodies[body].set_position(transform.current, true);
    }
}

fn advance(sim: &mut Sim, elapsed: u32, mut place: impl FnMut(Entity, &Mover, &mut Transform, Pose)) {
    for (entity, mover, transform, body) in
        sim.world.query_mut::<(Entity, &mut Mover, &mut Transform, Option<&RigidBodyHandle>)>()
    {
        for (placed, clock) in &mut mover.motions {
            if placed.when.is_empty() {
                clock.running = sim.tick;
            } else {
                clock.advance(placed, sim.signals.allow(&placed.when), elapsed);
            }
        }
        let pose = mover.pose_at(mover.motions.iter().map(|(motion, clock)| clock.travel(motion)));
        place(entity, mover, transform, pose);
        // Left alone, a mover at rest lets its crates sleep.
        if let Some(&body) = body
            && sim.physics.bodies[body].is_kinematic()
            && *sim.physics.bodies[body].position() != pose
        {
            sim.physics.bodies[body].set_next_kinematic_position(pose);
        }
    }
}

impl Clock {
    fn advance(&mut self, motion: &PlacedMotion, is_on: bool, elapsed: u32) {
        self.running += u64::from(elapsed * u32::from(is_on));
        if !motion.is_gate {
            return;
        }
        let (length, pause) = (ticks(motion.seconds), (motion.pause * TICK_RATE as f32).round() as u32);
        let end = if is_on { length } else { 0 };
        let start = || if motion.phase > 0.0 { (cycle(motion, 0.0) * length as f32).round() as u32 } else { end };
        let before = self.opened.unwrap_or_else(start).min(length);
        let step = if self.resting > 0 { 0 } else { elapsed };
        let opened = end.clamp(before.saturating_sub(step), before.saturating_add(step));
        let has_arrived = opened == end && before != end;
        self.resting = if has_arrived { pause } else { self.resting.saturating_sub(elapsed).min(pause) };
        self.opened = Some(opened);
    }

    pub fn travel(&self, motion: &PlacedMotion) -> Travel {
        let time = self.running as f64 / f64::from(TICK_RATE);
        let along = match self.opened.filter(|_| motion.is_gate) {
            Some(opened) => opened as f32 / ticks(motion.seconds) as f32,
            None => cycle(motion, time),
        };
        // A quaternion repeats after two turns. Wrapped after one, it would seem to whirl back in a tick.
        let spun = (time * f64::from(motion.spin) % 720.0) as f32;
        // Eased, so that a lift does not fling its load when it stops. A path keeps to its `speed`.
        Travel { along: if motion.path.is_some() { along } else { along.smoothstep(0.0, 1.0) }, spun }
    }
}

/// How far along a motion is after running for `time` seconds. A loop counts two laps, as a spin does two turns.
fn cycle(motion: &PlacedMotion, time: f64) -> f32 {
    let (legs, second_leg) = if motion.is_loop() { (1.0, 1.0) } else { (2.0, -1.0) };
    let one_way = f64::from(motion.seconds + motion.pause);
    let time = ((time + f64::from(motion.phase) * legs * one_way) % (2.0 * one_way)) as f32;
    let leg = |start: f32| ((time - start) / motion.seconds).clamp(0.0, 1.0);
    leg(0.0) + second_leg * leg(one_way as f32)
}
