//! Objects that slide and spin. A pose is a function of tick counts, so it never drifts.

use glam::{FloatExt, Quat};
use hecs::EntityBuilder;
use rapier3d::prelude::{Pose, RigidBodyHandle};

use super::body::{Placed, rest_pose};
use super::{ObjectIndex, Sim, TICK_RATE, ticks};
use crate::level::{Object, PlacedMotion};

/// One clock for each of the object's motions.
#[derive(Clone)]
pub struct Mover(pub Vec<Clock>);

#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// Ticks for which the motion has run.
    running: u64,
    /// Ticks of travel from a gate's near end; unknown until its switch is first read.
    opened: Option<u32>,
}

/// How far one motion has got.
#[derive(Clone, Copy)]
pub struct Progress {
    /// Share of the offset.
    pub slid: f32,
    /// Degrees.
    pub spun: f32,
}

pub fn spawn(parts: &mut EntityBuilder, object: &Object) {
    if !object.motions.is_empty() {
        parts.add(Mover(vec![Clock::default(); object.motions.len()]));
    }
}

pub fn update(sim: &mut Sim) {
    wind_clocks(sim, 1, |placed, pose| placed.move_to(pose));
}

pub fn settle(sim: &mut Sim) {
    wind_clocks(sim, 0, |placed, pose| *placed = Placed::at(pose));
    for (_, placed, &body) in sim.world.query_mut::<(&Mover, &Placed, &RigidBodyHandle)>() {
        sim.physics.bodies[body].set_position(placed.current, true);
    }
}

fn wind_clocks(sim: &mut Sim, elapsed: u32, place: fn(&mut Placed, Pose)) {
    for (Mover(clocks), index, placed, &body) in
        sim.world.query_mut::<(&mut Mover, &ObjectIndex, &mut Placed, &RigidBodyHandle)>()
    {
        let object = &sim.level.objects[index.0];
        for (clock, PlacedMotion { motion, when, .. }) in clocks.iter_mut().zip(&object.motions) {
            let Some(when) = when else {
                clock.running = sim.tick;
                continue;
            };
            let (is_on, travel) = (sim.signals.allow(when), ticks(motion.seconds));
            let opened = clock.opened.unwrap_or(if is_on { travel } else { 0 });
            clock.opened = Some(if is_on { opened + elapsed } else { opened.saturating_sub(elapsed) }.min(travel));
            clock.running += u64::from(elapsed * u32::from(is_on));
        }
        let pose = pose_at(object, clocks.iter().zip(&object.motions).map(|(clock, motion)| clock.progress(motion)));
        place(placed, pose);
        // Left alone, a mover at rest lets its crates sleep.
        if sim.physics.bodies[body].is_kinematic() && *sim.physics.bodies[body].position() != pose {
            sim.physics.bodies[body].set_next_kinematic_position(pose);
        }
    }
}

/// The object's pose with each of its motions this far along.
pub fn pose_at(object: &Object, progress: impl IntoIterator<Item = Progress>) -> Pose {
    object.motions.iter().zip(progress).fold(rest_pose(object), |pose, (placed, progress)| {
        let turn = Quat::from_rotation_y(progress.spun.to_radians());
        let position = placed.pivot + turn * (pose.translation - placed.pivot) + placed.motion.offset * progress.slid;
        Pose::from_parts(position, turn * pose.rotation)
    })
}

impl Clock {
    pub fn progress(&self, PlacedMotion { motion, .. }: &PlacedMotion) -> Progress {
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
        Progress { slid: along.smoothstep(0.0, 1.0), spun }
    }
}
