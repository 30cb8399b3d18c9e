//! Spreads out from the spawn, nearest a target first, until all are found or no move is left.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};
use std::sync::Arc;

use glam::{IVec3, Vec3, Vec3Swizzles};
use hecs::Entity;
use rapier3d::prelude::{Aabb, BoundingVolume};

use super::SearchProgress;
use super::crates::{Territory, is_pushable};
use super::moves::{JetUse, Jump, Move, Trip, is_in_sight, lowest_feet, range, with_run_up};
use super::space::{SearchSpace, samples_within};
use super::spots::{Cell, OPEN_SPACING, Spot, SpotKind, Survey, footing, tiles_around};
use super::timers::Hold;
use super::visits::Visits;
use super::weights::Weights;
use crate::level::Level;
use crate::sim::character::Character;
use crate::sim::character::TUNING;
use crate::sim::components::{Dynamic, Objective};
use crate::sim::objects::pickup::Pickup;
use crate::sim::objects::switch::Switch;
use crate::sim::signal::Signal;
use crate::sim::{Input, Sim, physics, ticks};

/// Seconds for crates to fall into place before the search.
const SETTLING: f32 = 2.0;
/// Metres to the furthest spot that is walked to: between spots that lie close, and on open floor.
const SHORT_WALK: f32 = 2.0;
const LONG_WALK: f32 = OPEN_SPACING as f32 + 0.5;
/// Metres sideways. It takes a drop of over 200 m to get further.
const LONGEST_LEAP: f32 = 60.0;
/// A stride is cheapest, so it is tried from places this many metres further from a target before the others are.
const WALK_PENALTY: f32 = 6.0;
const LEAP_PENALTY: f32 = 30.0;
/// Metres. Leaps at a spot from one bucket of this size are alike, so only a shorter one is tried again.
const BUCKET: Vec3 = Vec3::new(2.0, 1.0, 2.0);
const SHORTER: f32 = 0.05;
/// How many targets draw the search at a time.
const BEACONS: usize = 16;
/// In the units of `SearchSpace::effort`, before what the robot is near.
const TICK_COST: u64 = 5;

#[derive(Clone, Copy)]
struct Node {
    robot: Character,
    spot: Spot,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Task {
    /// A walk to a target, or across open floor.
    Stride,
    Walk,
    Leap,
}

pub struct Search {
    /// The entities that are yet to be reached.
    pub missing: BTreeSet<Entity>,
    targets: usize,
    /// The `sparks` switches that are not on yet, by the count that they need.
    meters: BTreeSet<(u32, Entity)>,
    /// How many sparks have been reached.
    pub sparks: u32,
    pub space: SearchSpace,
    survey: Survey,
    places: Vec<Node>,
    queue: BinaryHeap<Reverse<(u32, Task, usize)>>,
    queued: HashSet<(Task, usize)>,
    beacons: Vec<Vec3>,
    visited: Visits,
    /// Buckets in which a move has ended.
    strayed: Visits,
    /// Buckets in which the robot has been in a stream, or has left one at some upward speed, with its pack full or not.
    afloat: HashSet<(IVec3, Option<i32>, bool)>,
    /// The shortest leap tried at a spot from a bucket, with the pack full or not.
    leaps: HashMap<(Cell, Cell, bool), f32>,
    /// Samples of movers that have been ridden to, with the pack full or not.
    boarded: HashSet<(usize, bool)>,
    /// The entities that have been touched.
    met: BTreeSet<Entity>,
    /// The switches that stay on with no robot: mostly plates with a crate.
    pressed: BTreeSet<Entity>,
    pub weights: Weights,
    /// Whether the latest move began with a full pack.
    is_pack_full: bool,
    territory: Territory,
}

fn bucket(point: Vec3) -> IVec3 {
    (point / BUCKET).round().as_ivec3()
}

impl Search {
    /// No crate is left on a plate that is `bare`.
    pub fn new(level: Arc<Level>, patience: u64, bare: BTreeSet<Entity>) -> Self {
        let mut sim = Sim::new(level);
        let robot = sim.player().character;
        if sim.world.query_mut::<&Dynamic>().into_iter().len() > 0 {
            for _ in 0..ticks(SETTLING) {
                sim.step(Input::default());
            }
        }
        let mut missing: BTreeSet<Entity> = sim.world.query::<Entity>().with::<&Objective>().iter().collect();
        let switches = sim.world.query_mut::<(Entity, &Switch)>().into_iter();
        let meters: BTreeSet<_> = switches.filter_map(|(entity, switch)| Some((switch.sparks?, entity))).collect();
        missing.extend(meters.iter().map(|&(_, entity)| entity));
        let is_on = |&entity: &Entity| sim.component::<Switch>(entity).is_some_and(|switch| switch.is_on);
        let pressed: Vec<Entity> = missing.iter().copied().filter(is_on).collect();
        let mut search = Self {
            targets: missing.len(),
            missing,
            meters,
            sparks: 0,
            space: SearchSpace::new(sim, patience),
            survey: Survey::default(),
            places: Vec::new(),
            queue: BinaryHeap::new(),
            queued: HashSet::new(),
            beacons: Vec::new(),
            visited: Visits::default(),
            strayed: Visits::default(),
            afloat: HashSet::new(),
            leaps: HashMap::new(),
            boarded: HashSet::new(),
            met: BTreeSet::new(),
            pressed: BTreeSet::new(),
            weights: Weights::new(bare),
            is_pack_full: false,
            territory: Territory::default(),
        };
        let under = samples_within(&search.space.solids, Aabb::new(robot.feet, robot.feet).loosened(TUNING.radius));
        let sample = under.into_iter().find_map(|sample| search.space.movable(sample));
        search.add(robot, Spot { feet: robot.feet, site: SpotKind::Open, sample });
        pressed.into_iter().for_each(|entity| search.start_on(entity));
        search.aim();
        // Standing still is a move too: the spawn may be high above anything to steer at.
        let below = Spot { feet: robot.feet.with_y(search.space.sim.kill_plane), site: SpotKind::Open, sample };
        search.attempt(search.places[0], &below, Move::new(Jump::Never));
        search
    }

    /// Takes in a switch that is on from the start.
    fn start_on(&mut self, switch: Entity) {
        let (sim, mut weight) = (&self.space.sim, None);
        if let Some(sensor) = sim.component(switch) {
            let owner = |collider| physics::entity_of(&sim.physics.colliders[collider]);
            physics::dynamic_overlaps(&sim.physics, sensor, |collider| weight = Some(owner(collider)));
        }
        match weight {
            Some(weight) if is_pushable(sim, weight) && self.weights.bare.contains(&switch) => {}
            Some(weight) => {
                self.weights.held.insert(switch, weight);
                self.press(switch);
            }
            // The robot starts on it.
            None => self.meet(switch),
        }
    }

    /// What has been done for good: the sparks, goals and latching switches that have been reached.
    pub fn achievements(&self) -> impl Iterator<Item = Entity> {
        let sim = &self.space.sim;
        self.met.iter().copied().filter(|&met| sim.has::<Objective>(met) && Hold::new(sim, met, false, false).lasts())
    }

    /// Carries on from an earlier search, in which the crates were on other plates.
    pub fn resume(&mut self, achievements: &BTreeSet<Entity>, missing: &BTreeSet<Entity>) {
        achievements.iter().for_each(|&entity| self.meet(entity));
        self.missing.retain(|entity| missing.contains(entity));
        self.aim();
    }

    /// Gives false if it stopped for want of effort.
    pub fn run(&mut self, report: &mut dyn FnMut(SearchProgress)) -> bool {
        let (mut aimed_for, mut next_aim) = (self.missing.len(), 0);
        while !self.missing.is_empty()
            && let Some(Reverse((_, task, index))) = self.queue.pop()
        {
            if self.space.is_exhausted() {
                return false;
            }
            self.queued.remove(&(task, index));
            match task {
                Task::Stride | Task::Walk => self.walk_from(index, task),
                Task::Leap => self.leap_from(index),
            }
            // Aiming sorts every target and task, so it waits until as much other work has been done.
            if self.missing.len() < aimed_for && self.space.effort() > next_aim {
                self.aim();
                aimed_for = self.missing.len();
                next_aim = self.space.effort() + (aimed_for + self.queue.len()) as u64;
            }
            report(self.progress());
        }
        report(self.progress());
        !self.space.is_exhausted()
    }

    pub fn progress(&self) -> SearchProgress {
        let (known, targets) = (self.places.len(), self.targets);
        SearchProgress {
            explored: known - self.queue.len().div_ceil(3),
            known,
            found: targets - self.missing.len(),
            targets,
        }
    }

    pub fn places(&self) -> Vec<Vec3> {
        self.places.iter().map(|place| place.robot.feet).collect()
    }

    /// Turns the search toward the missing targets nearest to where it has got to.
    fn aim(&mut self) {
        let here = self.places[self.places.len() - 1].robot.feet;
        let touchable = self.missing.iter().filter(|&&entity| self.space.sim.has::<Objective>(entity));
        self.beacons = touchable.map(|&entity| self.space.sim.position(entity)).collect();
        self.beacons.sort_by_cached_key(|beacon| beacon.distance(here).to_bits());
        self.beacons.truncate(BEACONS);
        let tasks = std::mem::take(&mut self.queue);
        self.queue = tasks.into_iter().map(|Reverse((_, task, index))| self.queue_key(task, index)).collect();
    }

    fn queue_key(&self, task: Task, index: usize) -> Reverse<(u32, Task, usize)> {
        let feet = self.places[index].robot.feet;
        let distance = self.beacons.iter().map(|beacon| beacon.distance(feet)).fold(f32::MAX, f32::min);
        let penalty = match task {
            Task::Stride => 0.0,
            Task::Walk => WALK_PENALTY,
            Task::Leap => LEAP_PENALTY,
        };
        // The bits of a positive float sort as it does.
        Reverse(((distance + penalty).to_bits(), task, index))
    }

    fn enqueue(&mut self, task: Task, index: usize) {
        if self.queued.insert((task, index)) {
            self.queue.push(self.queue_key(task, index));
        }
    }

    fn enqueue_all(&mut self, index: usize) {
        self.enqueue(Task::Stride, index);
        self.enqueue(Task::Walk, index);
        self.enqueue(Task::Leap, index);
    }

    fn add(&mut self, robot: Character, spot: Spot) {
        if spot.site == SpotKind::Stream || self.visited.insert(spot.cell(), robot.jet.is_full) {
            self.places.push(Node { robot, spot });
            self.enqueue_all(self.places.len() - 1);
        }
    }

    /// The spots not yet reached within `radius` that `is_wanted`, given their distance, nearest first.
    fn spots_near(&mut self, from: Node, radius: f32, is_wanted: impl Fn(&Spot, f32) -> bool) -> Vec<(f32, Spot)> {
        let mut found = Vec::new();
        let entity = |sample: Option<usize>| sample.map(|sample| self.space.samples[sample].entity);
        for tile in tiles_around(from.robot.feet, radius) {
            let spots = self.survey.spots(tile, &self.space);
            self.space.spend(1 + spots.len() as u64 / 100);
            spots.retain(|spot| {
                let distance = (spot.feet - from.robot.feet).xz().length();
                // A mover cannot be in two places during one move.
                let is_elsewhere =
                    || spot.sample != from.spot.sample && entity(spot.sample) == entity(from.spot.sample);
                let is_too_late = || {
                    let is_floor = !matches!(spot.site, SpotKind::Target { .. });
                    is_floor && spot.sample.is_some_and(|sample| !self.space.is_in_time(sample, spot.feet))
                };
                if distance > radius || !is_wanted(spot, distance) || is_elsewhere() || is_too_late() {
                    return true;
                }
                let is_open = |is_full: bool| match spot.site {
                    SpotKind::Target { entity } => !self.met.contains(&entity),
                    _ => !self.visited.contains(spot.cell(), is_full),
                };
                found.extend(is_open(from.robot.jet.is_full).then_some((distance, *spot)));
                is_open(self.space.has_jet)
            });
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }

    fn walk_from(&mut self, index: usize, task: Task) {
        let from = self.places[index];
        if task == Task::Walk {
            self.ride(from);
            self.climb_crate(from);
        }
        let is_near = |spot: &Spot, distance: f32| {
            let rise = spot.feet.y - from.robot.feet.y;
            let is_stride = matches!(spot.site, SpotKind::Open | SpotKind::Target { .. });
            match (from.spot.site, spot.site) {
                _ if is_stride != (task == Task::Stride) => false,
                (_, SpotKind::Target { .. }) => range(&from.robot, lowest_feet(spot) - from.robot.feet.y).is_some(),
                (SpotKind::Stream, SpotKind::Stream) => false,
                (SpotKind::Open, _) | (_, SpotKind::Open) => rise.abs() < distance + TUNING.step_height,
                _ => distance < SHORT_WALK && rise.abs() < distance + TUNING.step_height,
            }
        };
        for (_, spot) in self.spots_near(from, LONG_WALK, is_near) {
            let jumps = if matches!(spot.site, SpotKind::Target { .. }) {
                &[Jump::Never, Jump::Late][..]
            } else {
                &[Jump::Never]
            };
            for &jump in jumps {
                if self.attempt(from, &spot, Move::new(jump)) {
                    break;
                }
            }
        }
    }

    fn leap_from(&mut self, index: usize) {
        let from = self.places[index];
        let feet = from.robot.feet;
        // From anywhere but a rim there is floor to run over first, and only what is higher needs a leap.
        let is_inland = matches!(from.spot.site, SpotKind::Open | SpotKind::ByWall) && from.robot.ground.is_some();
        let run_up = if from.spot.site == SpotKind::Open { LONG_WALK / 2.0 } else { 0.0 };
        let lowest = if is_inland { feet.y - 2.0 * TUNING.height } else { self.space.sim.kill_plane };
        let radius = range(&from.robot, lowest - feet.y).unwrap_or(0.0).min(LONGEST_LEAP) + run_up;
        let is_in_range = |spot: &Spot, distance: f32| {
            spot.feet.y >= lowest
                && range(&from.robot, lowest_feet(spot) - feet.y).is_some_and(|range| distance < range + run_up)
        };
        for (distance, spot) in self.spots_near(from, radius, is_in_range) {
            let is_target = matches!(spot.site, SpotKind::Target { .. });
            // A metre of height is worth about a metre of distance.
            let length = distance - feet.y;
            // Within streams there is so much room that all of it counts as one bucket.
            let is_swim = from.spot.site == SpotKind::Stream && spot.site == SpotKind::Stream;
            let origin = if is_swim { (IVec3::MAX, None) } else { (bucket(feet), from.spot.sample) };
            let shortest = self.leaps.entry((spot.cell(), origin, from.robot.jet.is_full)).or_insert(f32::MAX);
            if length > *shortest - SHORTER {
                continue;
            }
            *shortest = length;
            self.space.spend(1);
            let is_seen = |from: Vec3| self.space.with_solids(&[], |solids| is_in_sight(solids, from, spot.feet));
            let is_below = spot.feet.y < feet.y - TUNING.step_height;
            let mut moves = Vec::new();
            if is_target || from.robot.ground.is_none() || is_seen(feet) {
                let jumps = match from.robot.ground {
                    None => &[Jump::Never][..],
                    Some(_) if is_below => &[Jump::Never, Jump::Late],
                    Some(_) => &[Jump::Late, Jump::AtOnce],
                };
                moves.extend(jumps.iter().map(|&jump| Move::new(jump)));
            }
            // A jet ends with the pack empty, so it gains nothing where the robot has been at all.
            if from.robot.jet.is_full && !moves.is_empty() && !self.visited.contains(spot.cell(), false) {
                let jump = if from.robot.ground.is_some() { Jump::Late } else { Jump::Never };
                let jets = [(jump, JetUse::Falling), (jump, JetUse::AtOnce), (Jump::Never, JetUse::AtOnce)];
                moves.extend(jets.map(|(jump, jet)| Move { jet, ..Move::new(jump) }));
            }
            if let SpotKind::Rim { outward } = from.spot.site
                && outward.dot(spot.feet - feet) < TUNING.radius
                && (spot.feet.y - feet.y).abs() > TUNING.height / 2.0
                && (is_below || distance < SHORT_WALK)
                && is_seen(feet + outward * 2.0 * TUNING.radius - Vec3::Y * if is_below { TUNING.height } else { 0.0 })
            {
                moves.push(Move {
                    swerve: Some(outward),
                    ..Move::new(if is_below { Jump::Never } else { Jump::AtOnce })
                });
            }
            if moves.into_iter().any(|how| self.attempt(from, &spot, how)) {
                // The spots around it are now a walk away.
                return self.enqueue(Task::Leap, index);
            }
        }
    }

    /// Gives true if the spot has now been reached.
    fn attempt(&mut self, from: Node, to: &Spot, how: Move) -> bool {
        if self.space.is_exhausted() {
            return false;
        }
        self.is_pack_full = from.robot.jet.is_full;
        let mut chosen: Vec<usize> = from.spot.sample.into_iter().chain(to.sample).collect();
        self.space.clear_the_way(from.robot.feet, to.feet, &mut chosen);
        let pad = from.spot.sample.filter(|_| from.spot.site == SpotKind::Launch);
        let start = pad.map_or(from.robot, |pad| with_run_up(&self.space, pad, from.robot, to.feet));
        for with_optional in [true, false] {
            let trip = self.space.with_solids(&chosen, |solids| how.run(&self.space, solids, start, to, with_optional));
            self.record(&trip, to);
            if trip.has_arrived || (trip.afloat.is_empty() && trip.launches == 0) {
                break;
            }
        }
        match to.site {
            SpotKind::Target { entity } => self.met.contains(&entity),
            _ => self.visited.contains(to.cell(), from.robot.jet.is_full && how.jet == JetUse::Never),
        }
    }

    fn record(&mut self, trip: &Trip, to: &Spot) {
        self.space.spend(TICK_COST * (u64::from(trip.ticks) + 1));
        for &(robot, is_leaving, _) in &trip.afloat {
            if self.afloat.insert((
                bucket(robot.feet),
                is_leaving.then_some(robot.velocity.y.max(0.0) as i32),
                robot.jet.is_full,
            )) {
                self.add(
                    robot,
                    Spot { feet: robot.feet, site: SpotKind::Stream, sample: self.space.sample_under(&robot) },
                );
            }
        }
        let robot = trip.end;
        let is_in_time = self.space.sample_under(&robot).is_none_or(|sample| self.space.is_in_time(sample, robot.feet));
        if trip.has_arrived && to.site == SpotKind::Stream {
            self.visited.insert(to.cell(), true);
        } else if trip.has_arrived && !matches!(to.site, SpotKind::Target { .. }) {
            self.strayed.insert((bucket(robot.feet), to.sample), robot.jet.is_full);
            self.add(robot, *to);
        } else if robot.ground.is_some()
            && is_in_time
            && self.strayed.insert((bucket(robot.feet), self.space.sample_under(&robot)), robot.jet.is_full)
        {
            self.add(robot, Spot { feet: robot.feet, site: SpotKind::Open, sample: self.space.sample_under(&robot) });
        }
        trip.touched.iter().for_each(|&sample| self.meet(self.space.samples[sample].entity));
    }

    fn ride(&mut self, from: Node) {
        let Some(sample) = self.space.sample_under(&from.robot).or(from.spot.sample) else { return };
        for (other, point) in self.space.rides(sample, from.robot.feet) {
            if !self.boarded.contains(&(other, from.robot.jet.is_full))
                && let Some(feet) = footing(&self.space, point, Some(other))
            {
                self.boarded.insert((other, from.robot.jet.is_full));
                let mut robot = self.space.with_solids(&[other], |solids| Character::standing(feet, 0.0, solids));
                robot.jet.is_full = from.robot.jet.is_full;
                self.add(robot, Spot { feet, site: SpotKind::Open, sample: Some(other) });
            }
        }
    }

    fn climb_crate(&mut self, Node { mut robot, spot }: Node) {
        self.space.spend(2);
        let is_on_floor = robot.ground.is_some_and(|ground| robot.feet.y - ground.point.y < TUNING.radius / 2.0);
        if let Some(top) = self
            .territory
            .top_near(robot.feet)
            .filter(|top| is_on_floor && top - robot.feet.y < TUNING.held_jump_height + TUNING.ledge_nudge)
        {
            // It keeps its ground, so it can jump from the crate that is not really there.
            robot.feet.y = top;
            if self.space.has_room(robot.feet) {
                self.add(robot, Spot { feet: robot.feet, ..spot });
            }
        }
    }

    fn meet(&mut self, entity: Entity) {
        if !self.met.insert(entity) {
            return;
        }
        if self.missing.remove(&entity) {
            self.space.renew_patience();
        }
        if is_pushable(&self.space.sim, entity) {
            self.push_crate(entity);
        } else if let Some(bounds) = self.space.burst(entity) {
            self.survey.forget(bounds, &self.space);
            self.reopen(bounds);
        } else {
            self.switch_on(entity, self.pressed.contains(&entity));
        }
        self.sparks += u32::from(self.space.sim.has::<Pickup>(entity));
        let full =
            self.meters.extract_if(..=(self.sparks, Entity::DANGLING), |&(_, meter)| self.space.can_exist(meter));
        Vec::from_iter(full).into_iter().for_each(|(_, meter)| self.meet(meter));
    }

    /// Leaves a crate on a plate.
    fn press(&mut self, plate: Entity) {
        if self.pressed.insert(plate) {
            if self.met.contains(&plate) { self.switch_on(plate, true) } else { self.meet(plate) }
        }
    }

    fn switch_on(&mut self, entity: Entity, has_crate: bool) {
        let Some(Signal(signals)) = self.space.sim.component(entity) else { return };
        let hold = Hold::new(&self.space.sim, entity, has_crate, self.is_pack_full);
        let changes = Vec::from_iter(signals.iter().flat_map(|signal| self.space.allow(signal, hold)));
        if let Some(changed) = changes.iter().copied().reduce(|a, b| a.merged(&b)) {
            changes.into_iter().for_each(|bounds| self.survey.forget(bounds, &self.space));
            self.reopen(changed);
        }
    }

    /// Tries again all that a change within `bounds` could have made possible.
    fn reopen(&mut self, bounds: Aabb) {
        self.space.spend((self.places.len() + self.afloat.len() + self.met.len()) as u64 / 4);
        self.leaps = HashMap::new();
        self.afloat.retain(|(bucket, ..)| !bounds.loosened(BUCKET.x).contains_local_point(bucket.as_vec3() * BUCKET));
        for index in 0..self.places.len() {
            let robot = &self.places[index].robot;
            let distance = (robot.feet - robot.feet.clamp(bounds.mins, bounds.maxs)).xz().length();
            if range(robot, bounds.mins.y - TUNING.height - robot.feet.y)
                .is_some_and(|range| distance < range + LONG_WALK)
            {
                self.enqueue_all(index);
            }
        }
        self.territory = Territory::default();
        self.weights.surveyed.clear();
        let crates: Vec<Entity> = self.met.iter().copied().filter(|&met| is_pushable(&self.space.sim, met)).collect();
        crates.into_iter().for_each(|entity| self.push_crate(entity));
    }

    fn push_crate(&mut self, entity: Entity) {
        let (plates, gained) = self.territory.spread(&self.space, self.space.samples_of[&entity][0]);
        // Most crates can go only where another already has.
        if let Some(gained) = gained.map(|gained| gained.loosened(LONG_WALK)) {
            self.space.spend(self.places.len() as u64 / 20);
            for place in 0..self.places.len() {
                if gained.contains_local_point(self.places[place].robot.feet) {
                    self.climb_crate(self.places[place]);
                }
            }
        }
        for plate in &plates {
            self.missing.remove(plate);
        }
        self.weights.offer(entity, plates.iter().copied().filter(|&plate| self.space.drives_anything(plate)));
        self.weights.share_out(&self.space).into_iter().for_each(|plate| self.press(plate));
    }
}
