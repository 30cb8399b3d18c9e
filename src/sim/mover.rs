//! Kinematic entities that slide and spin. A pose is a function of tick counts, so it never drifts.

use glam::{FloatExt, Quat};
use hecs::Entity;
use rapier3d::prelude::{Pose, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::components::Transform;
use super::save::Saved;
use super::{Sim, TICK_RATE, ticks};
use crate::level::PlacedMotion;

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
}

/// How far one motion has got.
#[derive(Clone, Copy)]
pub struct Travel {
    /// Share of the offset.
    pub slid: f32,
    /// Degrees.
    pub spun: f32,
}

impl Mover {
    pub fn new(rest: Pose, motions: &[PlacedMotion]) -> Self {
        Self { rest, motions: motions.iter().map(|motion| (motion.clone(), Clock::default())).collect() }
    }

    /// The pose with each of the motions this far along.
    pub fn pose_at(&self, travels: impl IntoIterator<Item = Travel>) -> Pose {
        self.motions.iter().zip(travels).fold(self.rest, |pose, ((placed, _), travel)| {
            let turn = Quat::from_rotation_y(travel.spun.to_radians());
            let position = placed.pivot + turn * (pose.translation - placed.pivot) + placed.motion.offset * travel.slid;
            Pose::from_parts(position, turn * pose.rotation)
        })
    }
}

impl Saved for Mover {
    const KEY: &str = "movers";
    /// Of the motions that a switch drives. The others follow from the tick.
    type State = Vec<Clock>;

    fn capture(&self, _: &Sim, _: Entity) -> Option<Vec<Clock>> {
        let switched = self.motions.iter().filter(|(motion, _)| motion.when.is_some());
        Some(switched.map(|(_, clock)| *clock).collect::<Vec<Clock>>()).filter(|clocks| !clocks.is_empty())
    }

    fn restore(sim: &mut Sim, entity: Entity, clocks: Vec<Clock>) {
        if let Ok(mover) = sim.world.query_one_mut::<&mut Self>(entity) {
            let switched = mover.motions.iter_mut().filter(|(motion, _)| motion.when.is_some());
            switched.zip(clocks).for_each(|((_, clock), saved)| *clock = saved);
        }
    }
}

pub fn update(sim: &mut Sim) {
    advance(sim, 1, Transform::move_to);
}

pub fn settle(sim: &mut Sim) {
    advance(sim, 0, |transform, pose| *transform = Transform::new(pose));
    for (transform, &body) in sim.world.query_mut::<(&Transform, &RigidBodyHandle)>().with::<&Mover>() {
        sim.physics.bodies[body].set_position(transform.current, true);
    }
}

fn advance(sim: &mut Sim, elapsed: u32, place: fn(&mut Transform, Pose)) {
    for (mover, transform, body) in sim.world.query_mut::<(&mut Mover, &mut Transform, Option<&RigidBodyHandle>)>() {
        for (PlacedMotion { motion, when, .. }, clock) in &mut mover.motions {
            let Some(when) = when else {
                clock.running = sim.tick;
                continue;
            };
            let (is_on, length) = (sim.signals.allow(when), ticks(motion.seconds));
            let opened = clock.opened.unwrap_or(if is_on { length } else { 0 }).min(length);
            clock.opened = Some(if is_on { opened + elapsed } else { opened.saturating_sub(elapsed) }.min(length));
            clock.running += u64::from(elapsed * u32::from(is_on));
        }
        let pose = mover.pose_at(mover.motions.iter().map(|(motion, clock)| clock.travel(motion)));
        place(transform, pose);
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
    pub fn travel(&self, PlacedMotion { motion, .. }: &PlacedMotion) -> Travel {
        let time = self.running as f64 / f64::from(TICK_RATE);
        let along = match self.opened.filter(|_| !motion.shuttle) {
            Some(opened) => opened as f32 / ticks(motion.seconds) as f32,
            None => {
                let one_way = f64::from(motion.seconds + motion.pause);
                let time = ((time + f64::from(motion.phase) * 2.0 * one_way) % (2.0 * one_way)) as f32;
                let leg = |start: f32| ((time - start) / motion.seconds).clamp(0.0, 1.0);
                leg(0.0) - leg(one_way as f32)
            }
        };
        // A quaternion repeats after two turns. Wrapped after one, it would seem to whirl back in a tick.
        let spun = (time * f64::from(motion.spin) % 720.0) as f32;
        // Eased, so that a lift does not fling its load when it stops.
        Travel { slid: along.smoothstep(0.0, 1.0), spun }
    }
}
