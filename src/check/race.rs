//! How soon the robot can get from a switch to a place: Dijkstra's search, with the game's own moves as its edges.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::BoundingVolume;

use super::moves::{JetUse, Jump, Move, is_in_sight, lowest_feet, range, with_run_up};
use super::space::SearchSpace;
use super::spots::{Cell, OPEN_SPACING, Spot, SpotKind, Survey, floors_at, footing, tiles_around};
use super::timers::Hold;
use crate::level::PlacedMotion;
use crate::sim::DT;
use crate::sim::character::move_and_slide::bounds;
use crate::sim::character::{Character, TUNING};
use crate::sim::mover::Mover;

/// Metres. Every point of a floor is this near to some spot.
const LAST_STRETCH: f32 = OPEN_SPACING as f32 + 0.5;
/// Metres. No leap is tried that is longer than one with this drop.
const DEEP_DROP: f32 = 10.0;
/// Seconds. A way that is no quicker than this is not worth trying.
const QUICKER: f32 = 0.04;

#[derive(Clone, Copy)]
struct Arrival {
    robot: Character,
    spot: Spot,
    /// Since the robot left the switch.
    seconds: f32,
}

enum Step {
    Arrive(Box<Arrival>),
    /// From an arrival, by its index. It is played only when its turn comes, and most never are.
    Head(usize, Spot),
}

/// It goes only as far as each question needs, and resumes for the next.
pub struct Race {
    hold: Hold,
    /// The space has changed since it began, so there may be quicker ways.
    pub is_stale: bool,
    survey: Survey,
    steps: Vec<Step>,
    /// By the soonest that each step could end. The bits of a positive float sort as it does.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    /// The soonest arrival that has been queued, with the pack full or not.
    soonest: HashMap<(Cell, bool), f32>,
    settled: HashSet<(Cell, bool)>,
    arrivals: Vec<Arrival>,
    by_tile: HashMap<IVec2, Vec<usize>>,
}

impl Race {
    pub fn new(space: &SearchSpace, hold: Hold) -> Self {
        let mut race = Self {
            hold,
            is_stale: false,
            survey: Survey::default(),
            steps: Vec::new(),
            queue: BinaryHeap::new(),
            soonest: HashMap::new(),
            settled: HashSet::new(),
            arrivals: Vec::new(),
            by_tile: HashMap::new(),
        };
        let floors = floors_at(space, hold.bounds.center()).into_iter();
        let floors = floors.filter(|&(floor, _)| bounds(floor).intersects(&hold.bounds));
        let starts = floors.map(|(floor, sample)| (floor, space.movable(sample)));
        for (point, sample) in starts.chain([(hold.bounds.center(), None)]) {
            race.stand(space, footing(space, point, sample).unwrap_or(point), sample, 0.0, hold.is_pack_full);
        }
        race
    }

    /// The seconds that some way to `point` takes, if one takes no more than `limit`.
    pub fn time_to(&mut self, space: &SearchSpace, point: Vec3, limit: f32) -> Option<f32> {
        let hold = self.hold;
        let via = |&Arrival { robot, seconds, .. }: &Arrival| {
            let seconds = seconds + hold.run_time(robot.feet, point, space.timers.top_speed);
            let is_near = (point - robot.feet).xz().length() < LAST_STRETCH
                && range(&robot, point.y - robot.feet.y - TUNING.ledge_nudge).is_some();
            let is_seen = || space.with_solids(&[], |solids| is_in_sight(solids, robot.feet, point));
            (seconds <= limit && is_near && is_seen()).then_some(seconds)
        };
        let near = tiles_around(point, LAST_STRETCH).filter_map(|tile| self.by_tile.get(&tile)).flatten();
        let mut found = near.inspect(|_| space.spend(1)).filter_map(|&at| via(&self.arrivals[at])).reduce(f32::min);
        while found.is_none()
            && !space.is_exhausted()
            && let Some(&Reverse((key, step))) = self.queue.peek()
            && f32::from_bits(key) <= limit
        {
            self.queue.pop();
            match &self.steps[step] {
                Step::Head(from, to) => self.play(space, self.arrivals[*from], *to, f32::from_bits(key)),
                Step::Arrive(arrival) => {
                    let arrival = **arrival;
                    if self.settled.insert((arrival.spot.cell(), arrival.robot.jet.is_full)) {
                        self.settle(space, arrival);
                        found = via(&arrival);
                    }
                }
            }
        }
        found
    }

    fn push(&mut self, seconds: f32, step: Step) {
        self.queue.push(Reverse((seconds.to_bits(), self.steps.len())));
        self.steps.push(step);
    }

    fn is_quicker(&self, spot: &Spot, robot: &Character, seconds: f32) -> bool {
        self.soonest.get(&(spot.cell(), robot.jet.is_full)).is_none_or(|&soonest| seconds < soonest - QUICKER)
    }

    fn arrive(&mut self, robot: Character, spot: Spot, seconds: f32) {
        if self.is_quicker(&spot, &robot, seconds) {
            self.soonest.insert((spot.cell(), robot.jet.is_full), seconds);
            self.push(seconds, Step::Arrive(Box::new(Arrival { robot, spot, seconds })));
        }
    }

    fn stand(&mut self, space: &SearchSpace, feet: Vec3, sample: Option<usize>, seconds: f32, is_full: bool) {
        let mut robot = space.with_solids(sample.as_slice(), |solids| Character::standing(feet, 0.0, solids));
        robot.jet.is_full = is_full;
        self.arrive(robot, Spot { feet, site: SpotKind::Open, sample }, seconds);
    }

    fn settle(&mut self, space: &SearchSpace, from: Arrival) {
        let (robot, feet, index) = (from.robot, from.robot.feet, self.arrivals.len());
        let (hold, speed) = (self.hold, space.timers.top_speed);
        self.arrivals.push(from);
        tiles_around(feet, 0.0).for_each(|tile| self.by_tile.entry(tile).or_default().push(index));
        let mut spots = Vec::new();
        for tile in tiles_around(feet, range(&robot, -DEEP_DROP).unwrap_or(0.0)) {
            spots.extend_from_slice(self.survey.spots(tile, space));
        }
        space.spend(spots.len() as u64 / 4);
        for to in spots.into_iter().filter(|to| !matches!(to.site, SpotKind::Target { .. })) {
            let seconds = from.seconds + hold.run_time(feet, to.feet, speed);
            let reach = range(&robot, lowest_feet(&to) - feet.y).unwrap_or(0.0);
            // A mover cannot be in two places during one move.
            let entity = |sample: Option<usize>| sample.map(|sample| space.samples[sample].entity);
            let is_elsewhere = to.sample != from.spot.sample && entity(to.sample) == entity(from.spot.sample);
            if (to.feet - feet).xz().length() < reach && !is_elsewhere && self.is_quicker(&to, &robot, seconds) {
                self.push(seconds, Step::Head(index, to));
            }
        }
        // The player can choose when to start the clock, so a mover is waiting. But it goes at its own pace.
        let Some(sample) = space.sample_under(&robot) else { return };
        for (other, point) in space.rides(sample, feet) {
            let pace = mean_speed(space, sample, feet).max(f32::EPSILON);
            let seconds = from.seconds + feet.distance(point) / pace;
            if self.is_quicker(&Spot { feet: point, site: SpotKind::Open, sample: Some(other) }, &robot, seconds)
                && let Some(feet) = footing(space, point, Some(other))
            {
                self.stand(space, feet, Some(other), seconds, robot.jet.is_full);
            }
        }
    }

    /// `at_best` is when a straight run would arrive.
    fn play(&mut self, space: &SearchSpace, from: Arrival, to: Spot, at_best: f32) {
        let feet = from.robot.feet;
        let is_seen = || space.with_solids(&[], |solids| is_in_sight(solids, feet, to.feet));
        if !self.is_quicker(&to, &from.robot, at_best) || (from.robot.ground.is_some() && !is_seen()) {
            return;
        }
        let mut chosen: Vec<usize> = from.spot.sample.into_iter().chain(to.sample).collect();
        space.clear_the_way(feet, to.feet, &mut chosen);
        let pad = from.spot.sample.filter(|_| from.spot.site == SpotKind::Launch);
        let start = pad.map_or(from.robot, |pad| with_run_up(space, pad, from.robot, to.feet));
        // A move brakes to a stop, which a runner would not. Nor does the clock run while it is on the switch.
        let braking = TUNING.run_speed / (2.0 * TUNING.braking * TUNING.air_control) + DT;
        let on_switch = (to.feet - feet).xz().length() / space.timers.top_speed - (at_best - from.seconds);
        let after = |ticks: u32| from.seconds + (ticks as f32 * DT - braking - on_switch).max(0.0);
        let jet = from.robot.jet.is_full.then_some(Move { jet: JetUse::Falling, ..Move::new(Jump::Late) });
        for how in [Jump::Never, Jump::Late].map(Move::new).into_iter().chain(jet) {
            let trip = space.with_solids(&chosen, |solids| how.run(space, solids, start, &to, true));
            for &(robot, is_leaving, tick) in &trip.afloat {
                let spot = Spot { feet: robot.feet, site: SpotKind::Stream, sample: space.sample_under(&robot) };
                // A geyser's top is all that is new: the rest of a stream has spots of its own.
                if is_leaving && robot.velocity.y > 0.0 {
                    self.arrive(robot, spot, after(tick));
                }
            }
            if trip.has_arrived {
                return self.arrive(trip.end, to, after(trip.ticks).max(at_best));
            }
        }
    }
}

/// In m/s, of a rider at `feet` on the mover that `sample` is a pose of.
fn mean_speed(space: &SearchSpace, sample: usize, feet: Vec3) -> f32 {
    let Ok(mover) = space.sim.world.get::<&Mover>(space.samples[sample].entity) else { return 0.0 };
    let at_rest = mover.rest * space.samples[sample].pose.inverse_transform_point(feet);
    let speed = |motion: &PlacedMotion| {
        let radius = (at_rest - motion.pivot).reject_from_normalized(motion.axis).length();
        let along = motion.offset.length() + motion.path.as_ref().map_or(0.0, |path| path.length());
        (along + radius * motion.turn.abs().to_radians()) / motion.seconds + radius * motion.spin.abs().to_radians()
    };
    mover.motions.iter().map(|(motion, _)| speed(motion)).sum()
}
