//! Which switches have been reached, and how far from each the robot gets before it lets go.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use hecs::Entity;
use rapier3d::prelude::{Aabb, BoundingVolume};

use super::race::Race;
use super::source_of;
use super::space::SearchSpace;
use crate::level::Kind;
use crate::sim::character::TUNING;
use crate::sim::character::move_and_slide::bounds;
use crate::sim::components::CollisionShape;
use crate::sim::enabled::TRANSITION_SECONDS;
use crate::sim::mover::Mover;
use crate::sim::objects::dots::DotPlane;
use crate::sim::objects::switch::Switch;
use crate::sim::objects::water::Stream;
use crate::sim::{DT, Sim, paths};

/// One switch's hold on a signal.
#[derive(Clone, Copy)]
pub struct Hold {
    switch: Entity,
    /// Wherever the robot can touch the switch.
    pub bounds: Aabb,
    /// Whether the robot had a full pack when it came to the switch.
    pub is_pack_full: bool,
    /// For which it stays on once the robot has left it. Infinite if it latches, or a crate is on it.
    seconds: f32,
}

impl Hold {
    pub fn new(sim: &Sim, entity: Entity, has_crate: bool, is_pack_full: bool) -> Self {
        let timer = sim.component::<Switch>(entity).filter(|it| !(has_crate || it.latches() || it.sparks.is_some()));
        let delay = match source_of(sim, entity).map(|object| &object.kind) {
            Some(Kind::Switch(keys)) => keys.delay,
            _ => 0.0,
        };
        let seconds = timer.map_or(f32::INFINITY, |switch| switch.duration.unwrap_or(0) as f32 * DT + delay);
        Self { switch: entity, bounds: swept_bounds(sim, entity).loosened(TUNING.radius), is_pack_full, seconds }
    }

    pub fn lasts(&self) -> bool {
        self.seconds.is_infinite()
    }

    /// The seconds that a straight run takes off the clock, which starts once the robot has left the switch.
    pub fn run_time(&self, from: Vec3, to: Vec3, speed: f32) -> f32 {
        let is_on = self.bounds.contains_local_point(from.with_y(self.bounds.center().y))
            && self.bounds.intersects(&bounds(from));
        (if is_on { self.gap(&Aabb::new(to, to)) } else { to - from }).xz().length() / speed
    }

    /// From the switch to the nearest point of `region`, along each axis.
    fn gap(&self, region: &Aabb) -> Vec3 {
        (self.bounds.mins - region.maxs).max(region.mins - self.bounds.maxs).max(Vec3::ZERO)
    }
}

/// The box round an entity in every pose that it could take.
pub fn swept_bounds(sim: &Sim, entity: Entity) -> Aabb {
    let Some(CollisionShape { shape, offset }) = sim.component(entity) else {
        return Aabb::new(Vec3::ZERO, Vec3::ZERO);
    };
    let poses = paths::poses(sim, entity, |_| true).into_iter();
    poses.fold(Aabb::new_invalid(), |all, pose| all.merged(&shape.compute_aabb(&pose.prepend_translation(offset))))
}

/// The seconds that `entity` takes to go back once `signal` has gone off. A shuttle never does.
pub fn lag(sim: &Sim, entity: Entity, signal: &str) -> f32 {
    let folding = if sim.has::<DotPlane>(entity) { TRANSITION_SECONDS } else { 0.0 };
    let Ok(mover) = sim.world.get::<&Mover>(entity) else { return folding };
    let driven = mover.motions.iter().filter(|(motion, _)| motion.when.iter().any(|when| *when.switch == *signal));
    let lags = driven.map(|(motion, _)| if motion.is_gate { motion.seconds + motion.pause } else { f32::INFINITY });
    // A stream stops at once, whatever its motion does.
    lags.filter(|_| !sim.has::<Stream>(entity)).fold(folding, f32::max)
}

pub struct Timers {
    /// By signal. One that lasts replaces the rest.
    holds: HashMap<Arc<str>, Vec<Hold>>,
    /// In m/s: a run along the level's fastest current.
    pub top_speed: f32,
    /// By switch.
    races: RefCell<HashMap<Entity, Race>>,
    /// The signals that were found to go off too soon for something.
    too_short: RefCell<BTreeSet<Arc<str>>>,
}

impl Timers {
    pub fn new(sim: &Sim) -> Self {
        let mut streams = sim.world.query::<&Stream>();
        let current = streams.iter().map(|stream| stream.flow.with_y(0.0).length()).fold(0.0, f32::max);
        let top_speed = TUNING.run_speed + current;
        Self { holds: HashMap::new(), top_speed, races: RefCell::default(), too_short: RefCell::default() }
    }

    /// Gives false if the signal could be left on already.
    pub fn add(&mut self, signal: &Arc<str>, hold: Hold) -> bool {
        if self.lasts(signal) {
            return false;
        }
        let holds = self.holds.entry(signal.clone()).or_default();
        if hold.lasts() {
            holds.clear();
        }
        holds.push(hold);
        true
    }

    pub fn holds(&self, signal: &str) -> &[Hold] {
        self.holds.get(signal).map_or(&[], Vec::as_slice)
    }

    pub fn lasts(&self, signal: &str) -> bool {
        self.holds(signal).first().is_some_and(Hold::lasts)
    }

    /// Whether a straight run from the switch gets to `region` no more than `lag` after it has let go. `rise` is the
    /// speed of the geyser that the robot is to go up in, if any.
    pub fn is_in_time(&self, signal: &Arc<str>, region: &Aabb, lag: f32, rise: f32) -> bool {
        let is_in_time = self.holds(signal).iter().any(|hold| {
            let (gap, seconds) = (hold.gap(region), hold.seconds + lag + TUNING.coyote_time);
            let is_too_high = rise > 0.0 && region.mins.y > hold.bounds.maxs.y + (rise + TUNING.run_speed) * seconds;
            gap.with_y(0.0).length() <= self.top_speed * seconds && !is_too_high
        });
        if !is_in_time {
            self.too_short.borrow_mut().insert(signal.clone());
        }
        is_in_time
    }

    /// Whether the robot can touch a switch for each of `signals` in some order, and then get to `point` by real moves,
    /// with none of them off for longer than the seconds beside it.
    pub fn can_race(&self, space: &SearchSpace, signals: &[(Arc<str>, f32)], point: Vec3) -> bool {
        // A race plays moves, which ask this again. The straight run has to do for those.
        let Ok(mut races) = self.races.try_borrow_mut() else { return true };
        let timed = Vec::from_iter(signals.iter().filter(|(signal, _)| !self.lasts(signal)).cloned());
        let can_race = self.race_back(space, &mut races, &timed, point);
        if !can_race {
            self.too_short.borrow_mut().extend(timed.into_iter().map(|(signal, _)| signal));
        }
        can_race
    }

    /// Tries each signal as the last to be touched before `point`, which leaves the others that much less time.
    fn race_back(
        &self,
        space: &SearchSpace,
        races: &mut HashMap<Entity, Race>,
        signals: &[(Arc<str>, f32)],
        point: Vec3,
    ) -> bool {
        let longest = |(signal, lag): &(Arc<str>, f32)| {
            self.holds(signal).iter().map(|hold| hold.seconds + lag + TUNING.coyote_time).fold(f32::MIN, f32::max)
        };
        let shortest = signals.iter().map(longest).fold(f32::INFINITY, f32::min);
        let mut choices = signals.iter().flat_map(|last| self.holds(&last.0).iter().map(move |hold| (last, hold)));
        signals.is_empty()
            || choices.any(|((last, lag), hold)| {
                space.spend(signals.len() as u64);
                let limit = shortest.min(hold.seconds + lag + TUNING.coyote_time);
                let Some(taken) = self.time_to(space, races, hold, point, limit) else { return false };
                let others = signals.iter().filter(|(signal, _)| signal != last);
                let others = Vec::from_iter(others.map(|(signal, lag)| (signal.clone(), lag - taken)));
                let foot = hold.bounds.center().with_y(hold.bounds.mins.y + TUNING.radius);
                !space.is_exhausted() && self.race_back(space, races, &others, foot)
            })
    }

    fn time_to(
        &self,
        space: &SearchSpace,
        races: &mut HashMap<Entity, Race>,
        hold: &Hold,
        point: Vec3,
        limit: f32,
    ) -> Option<f32> {
        if hold.gap(&Aabb::new(point, point)).xz().length() > self.top_speed * limit {
            return None;
        }
        if hold.gap(&bounds(point)) == Vec3::ZERO {
            return Some(0.0);
        }
        let race = races.entry(hold.switch).or_insert_with(|| Race::new(space, *hold));
        race.time_to(space, point, limit).or_else(|| {
            race.is_stale.then(|| *race = Race::new(space, *hold))?;
            race.time_to(space, point, limit)
        })
    }

    /// Call this when the level has opened up.
    pub fn outdate(&mut self) {
        self.races.get_mut().values_mut().for_each(|race| race.is_stale = true);
    }

    /// Whether the signal can be on while a mover takes the robot to `region`.
    pub fn stays_on_until(&self, signal: &Arc<str>, region: &Aabb) -> bool {
        let stays_on = self.holds(signal).iter().any(|hold| hold.seconds > 0.0 || hold.gap(region) == Vec3::ZERO);
        if !stays_on && !self.holds(signal).is_empty() {
            self.too_short.borrow_mut().insert(signal.clone());
        }
        stays_on
    }

    /// A switch that may be why something is out of reach.
    pub fn suspect(&self) -> Option<Entity> {
        self.too_short
            .borrow()
            .iter()
            .filter(|signal| !self.lasts(signal))
            .find_map(|signal| Some(self.holds(signal).first()?.switch))
    }
}
