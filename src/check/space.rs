//! The level with time taken out: each entity is in every pose that it can take, all at once.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::*;

use super::crates;
use super::timers::{Hold, Timers, lag, swept_bounds};
use crate::level::{Condition, PlacedMotion};
use crate::sim::Sim;
use crate::sim::character::contacts::{Piece, gather};
use crate::sim::character::move_and_slide::{bounds, contact};
use crate::sim::character::{Character, TUNING};
use crate::sim::components::{Brittle, CollisionShape, Objective, Solid};
use crate::sim::enabled::Enabled;
use crate::sim::hazard::Hazard;
use crate::sim::mover::{Clock, Mover};
use crate::sim::objects::water::Stream;
use crate::sim::paths;
use crate::sim::scaled_mesh::ScaledMesh;
use crate::sim::signal::Signal;
use crate::sim::trigger::{OnTouch, SKIN};

/// Metres from a crate at which the robot can push it.
const ARM: f32 = 0.2;
/// More would take over 400 MB.
const MAX_SAMPLES: usize = 300_000;
/// In the units of [`SearchSpace::effort`].
const SAMPLE_COST: u64 = 20;
const TRIANGLE_COST: f32 = 4.0;
/// A search that keeps finding things may go on for this many times its patience.
const MAX_RENEWED: u64 = 4;

/// One entity in one pose. Its colliders' `user_data` is its index.
pub struct Sample {
    pub entity: Entity,
    pub pose: Pose,
    pub bounds: Aabb,
    pub collider: Collider,
    /// Zero unless it is a stream.
    pub flow: Vec3,
    pub is_stream: bool,
    pub is_brittle: bool,
    pub on_touch: Option<OnTouch>,
    pub is_hazard: bool,
    /// Whether the entity can be elsewhere or gone.
    is_movable: bool,
    /// Whether it is there only for a while after the robot has left some switch.
    is_fleeting: bool,
    cost: u64,
}

pub struct SearchSpace {
    pub sim: Sim,
    pub samples: Vec<Sample>,
    pub samples_of: BTreeMap<Entity, Vec<usize>>,
    pub solids: PhysicsWorld,
    pub sensors: PhysicsWorld,
    pub timers: Timers,
    pub has_jet: bool,
    /// The brittle entities that the robot has come to with a full pack.
    burst: BTreeSet<Entity>,
    /// For each entity, the signals that can be on when the robot gets to it.
    drivers: HashMap<Entity, BTreeSet<Arc<str>>>,
    /// The entities that each signal drives.
    listeners: HashMap<Arc<str>, BTreeSet<Entity>>,
    /// The work done so far, counted in looks at a box. Unlike time, it is the same on every machine.
    effort: Cell<u64>,
    /// The work allowed from one target to the next, and the effort at which that runs out.
    patience: u64,
    deadline: u64,
}

pub fn flow_of(sim: &Sim, entity: Entity) -> Vec3 {
    sim.component::<Stream>(entity).map_or(Vec3::ZERO, |stream| stream.flow)
}

/// The box round the robot and a step under it.
pub fn around_robot(feet: Vec3, margin: f32) -> Aabb {
    bounds(feet).merged(&bounds(feet - Vec3::Y * TUNING.step_height)).loosened(margin)
}

impl SearchSpace {
    pub fn new(sim: Sim, patience: u64) -> Self {
        let mut listeners: HashMap<Arc<str>, BTreeSet<Entity>> = HashMap::new();
        for (entity, enabled, mover) in &mut sim.world.query::<(Entity, Option<&Enabled>, Option<&Mover>)>() {
            let of_motions = mover.into_iter().flat_map(|mover| &mover.motions).flat_map(|(placed, _)| &placed.when);
            for condition in enabled.into_iter().flat_map(|enabled| &enabled.conditions).chain(of_motions) {
                listeners.entry(condition.switch.clone()).or_default().insert(entity);
            }
        }
        let entities = sim.level_entities();
        let mut space = Self {
            timers: Timers::new(&sim),
            has_jet: sim.level.settings.player.jet,
            burst: BTreeSet::new(),
            drivers: HashMap::new(),
            patience,
            deadline: patience,
            sim,
            samples: Vec::new(),
            samples_of: BTreeMap::new(),
            solids: PhysicsWorld::new(),
            sensors: PhysicsWorld::new(),
            listeners,
            effort: Cell::new(0),
        };
        space.sample_entities(entities);
        space
    }

    /// Lets a switch be on, and gives the bounds of all that this changes.
    pub fn allow(&mut self, signal: &Arc<str>, hold: Hold) -> Vec<Aabb> {
        if !self.listeners.contains_key(signal) || !self.timers.add(signal, hold) {
            return Vec::new();
        }
        let (sim, timers) = (&self.sim, &self.timers);
        let is_in_range = |&entity: &Entity| {
            self.spend(SAMPLE_COST + timers.holds(signal).len() as u64);
            timers.lasts(signal) || timers.is_in_time(signal, &swept_bounds(sim, entity), lag(sim, entity, signal), 0.0)
        };
        let listeners: Vec<Entity> = self.listeners[signal].iter().copied().filter(is_in_range).collect();
        listeners.iter().for_each(|&entity| _ = self.drivers.entry(entity).or_default().insert(signal.clone()));
        self.sample_entities(listeners.iter().copied());
        let bounds = |entity: &Entity| {
            self.samples_of.get(entity)?.iter().map(|&sample| self.samples[sample].bounds).reduce(|a, b| a.merged(&b))
        };
        listeners.iter().filter_map(bounds).collect()
    }

    pub fn drives_anything(&self, switch: Entity) -> bool {
        self.sim
            .component(switch)
            .is_some_and(|Signal(signals)| signals.iter().any(|it| self.listeners.contains_key(it)))
    }

    /// Lets a brittle entity be gone, and gives its bounds. None if it is not brittle.
    pub fn burst(&mut self, entity: Entity) -> Option<Aabb> {
        let samples = self.samples_of.get(&entity)?.iter().map(|&sample| &self.samples[sample]);
        let bounds =
            samples.filter(|sample| sample.is_brittle).map(|sample| sample.bounds).reduce(|a, b| a.merged(&b))?;
        self.burst.insert(entity);
        self.sample_entities([entity]);
        Some(bounds)
    }

    /// Whether the robot can get to `entity` with the switch of `condition` on.
    fn can_change(&self, entity: Entity, condition: &Condition) -> bool {
        self.drivers.get(&entity).is_some_and(|signals| signals.contains(&condition.switch))
    }

    /// Whether what that switch does to `entity` can be made to last.
    fn can_keep(&self, entity: Entity, condition: &Condition) -> bool {
        self.can_change(entity, condition)
            && (self.timers.lasts(&condition.switch) || lag(&self.sim, entity, &condition.switch).is_infinite())
    }

    fn sample_entities(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.timers.outdate();
        for entity in entities {
            let sim = &self.sim;
            let moves_robot = sim.has::<OnTouch>(entity)
                || sim.has::<Hazard>(entity)
                || flow_of(sim, entity) != Vec3::ZERO
                || (self.has_jet && sim.has::<Stream>(entity));
            if !self.can_exist(entity) || !(sim.has::<Solid>(entity) || sim.has::<Objective>(entity) || moves_robot) {
                continue;
            }
            if self.samples.len() > MAX_SAMPLES {
                return self.spend(MAX_RENEWED * self.patience + 1);
            }
            let can_stay = self.conditions(entity).iter().all(|when| !when.wants_on || self.can_keep(entity, when));
            let lasting = if can_stay { paths::poses(sim, entity, |when| self.can_keep(entity, when)) } else { vec![] };
            for pose in paths::poses(sim, entity, |when| self.can_change(entity, when)) {
                self.add_sample(entity, pose);
            }
            let samples = self.samples_of.get(&entity).map_or(&[][..], Vec::as_slice);
            let is_movable = samples.len() > 1 || self.can_vanish(entity);
            self.spend(SAMPLE_COST * samples.len() as u64);
            for &sample in samples {
                let sample = &mut self.samples[sample];
                (sample.is_movable, sample.is_fleeting) = (is_movable, !lasting.contains(&sample.pose));
            }
        }
    }

    /// False if `sample` needs a switch that will have let go by the time that the robot is at `feet`.
    pub fn is_in_time(&self, sample: usize, feet: Vec3) -> bool {
        self.is_in_time_after(sample, feet, 0.0)
    }

    /// The same, for `later` seconds after that.
    fn is_in_time_after(&self, sample: usize, feet: Vec3, later: f32) -> bool {
        let Sample { entity, is_fleeting, flow, bounds, .. } = self.samples[sample];
        if !is_fleeting {
            return true;
        }
        let conditions = self.conditions(entity);
        let is_needed = |signal: &&Arc<str>| !conditions.iter().any(|when| when.switch == **signal && !when.wants_on);
        let needed = self.drivers.get(&entity).into_iter().flatten().filter(is_needed);
        let needed = Vec::from_iter(needed.map(|signal| (signal.clone(), lag(&self.sim, entity, signal) - later)));
        let is_in_range = |(signal, lag): &(Arc<str>, f32)| {
            self.spend(self.timers.holds(signal).len() as u64);
            self.timers.is_in_time(signal, &Aabb::new(feet, feet), *lag, flow.y)
        };
        // The way up a geyser is straight, so the race is to its foot.
        let ends = [Some(feet), (flow.y > 0.0).then(|| feet.with_y(bounds.mins.y))];
        needed.iter().all(is_in_range) && ends.into_iter().flatten().any(|end| self.timers.can_race(self, &needed, end))
    }

    /// Whether something that can vanish can still be gone `later` seconds after the robot is at `feet`.
    fn is_gone_in_time(&self, entity: Entity, feet: Vec3, later: f32) -> bool {
        let is_gone = |when: &Condition| {
            let lag = lag(&self.sim, entity, &when.switch) - later;
            when.wants_on || self.timers.can_race(self, &[(when.switch.clone(), lag)], feet)
        };
        crates::is_pushable(&self.sim, entity)
            || self.burst.contains(&entity)
            || self.conditions(entity).iter().filter(|when| self.can_change(entity, when)).any(is_gone)
    }

    /// The samples to which a mover can take a rider who stands at `feet` on `sample`, and where that puts the rider.
    pub fn rides(&self, sample: usize, feet: Vec3) -> Vec<(usize, Vec3)> {
        let local = self.samples[sample].pose.inverse_transform_point(feet);
        let stops = self.samples_of[&self.samples[sample].entity].iter().map(|&to| (to, self.samples[to].pose * local));
        stops.filter(|&(to, point)| self.can_carry(sample, to, point)).collect()
    }

    /// Whether a mover can take a rider from one of its samples to another, and so to `feet`. With nothing left to
    /// hold its switch, a shuttle stands still and a gate only goes back.
    fn can_carry(&self, from: usize, to: usize, feet: Vec3) -> bool {
        let entity = self.samples[to].entity;
        let Ok(mover) = self.sim.world.get::<&Mover>(entity) else { return true };
        let stays_on = |when: &Condition| self.timers.stays_on_until(&when.switch, &bounds(feet));
        let runs = |(motion, _): &(PlacedMotion, Clock)| {
            motion.when.iter().all(|when| !(when.wants_on || motion.is_gate) || stays_on(when))
        };
        let goes_back = || {
            let Some(rest) = self.samples_of[&entity].iter().find(|&&sample| !self.samples[sample].is_fleeting) else {
                return true;
            };
            let corner = |sample: usize| self.samples[sample].pose * Vec3::ONE;
            corner(to).distance(corner(*rest)) < corner(from).distance(corner(*rest))
        };
        mover.motions.iter().any(runs) || (mover.motions.iter().any(|(motion, _)| motion.is_gate) && goes_back())
    }

    fn add_sample(&mut self, entity: Entity, pose: Pose) {
        let Some(CollisionShape { shape, offset }) = self.sim.component(entity) else { return };
        let siblings = self.samples_of.entry(entity).or_default();
        if siblings.iter().any(|&sample| self.samples[sample].pose == pose) {
            return;
        }
        siblings.push(self.samples.len());
        let build = |shape: SharedShape| {
            let builder = ColliderBuilder::new(shape).position(pose.prepend_translation(offset));
            builder.user_data(self.samples.len() as u128).build()
        };
        let collider = build(shape);
        let is_brittle = self.has_jet && self.sim.has::<Brittle>(entity) && !crates::is_pushable(&self.sim, entity);
        if is_brittle || crates::is_pushable(&self.sim, entity) {
            let half = collider.shape().compute_local_aabb().half_extents() + ARM;
            insert(&mut self.sensors, build(SharedShape::cuboid(half.x, half.y, half.z)));
        }
        let is_hazard = self.sim.has::<Hazard>(entity);
        if is_hazard && self.sim.has::<Solid>(entity) {
            insert(&mut self.sensors, collider.clone());
        }
        let world = if self.sim.has::<Solid>(entity) { &mut self.solids } else { &mut self.sensors };
        insert(world, collider.clone());
        self.samples.push(Sample {
            entity,
            pose,
            bounds: collider.compute_aabb(),
            flow: flow_of(&self.sim, entity),
            on_touch: self.sim.component(entity),
            is_stream: self.sim.has::<Stream>(entity),
            is_brittle,
            is_hazard,
            is_movable: false,
            is_fleeting: false,
            cost: cost(collider.shape()),
            collider,
        });
    }

    fn conditions(&self, entity: Entity) -> Vec<Condition> {
        self.sim.component::<Enabled>(entity).map(|enabled| enabled.conditions).unwrap_or_default()
    }

    pub fn can_exist(&self, entity: Entity) -> bool {
        self.conditions(entity).iter().all(|when| !when.wants_on || self.can_change(entity, when))
    }

    /// Whether the robot stands on a hazard, or has `touched` one that it could neither wait out nor switch off.
    pub fn is_deadly(&self, robot: &Character, touched: &[usize]) -> bool {
        let is_inescapable = |&Sample { entity, .. }: &Sample| {
            !self.can_vanish(entity) && self.samples_of[&entity].iter().all(|sample| touched.contains(sample))
        };
        let ground = robot.ground.and_then(|ground| self.solids.colliders.get(ground.collider));
        ground.is_some_and(|ground| self.samples[ground.user_data as usize].is_hazard)
            || touched
                .iter()
                .map(|&sample| &self.samples[sample])
                .any(|sample| sample.is_hazard && is_inescapable(sample))
    }

    fn can_vanish(&self, entity: Entity) -> bool {
        crates::is_pushable(&self.sim, entity)
            || self.burst.contains(&entity)
            || self.conditions(entity).iter().any(|when| self.can_change(entity, when))
    }

    pub fn spend(&self, effort: u64) {
        self.effort.set(self.effort.get() + effort);
    }

    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    pub fn is_exhausted(&self) -> bool {
        self.effort() > self.deadline
    }

    pub fn renew_patience(&mut self) {
        if !self.is_exhausted() {
            self.deadline = (self.effort() + self.patience).min(MAX_RENEWED * self.patience);
        }
    }

    /// `sample`, if its entity can be elsewhere or gone.
    pub fn movable(&self, sample: usize) -> Option<usize> {
        self.samples[sample].is_movable.then_some(sample)
    }

    pub fn sample_under(&self, robot: &Character) -> Option<usize> {
        self.movable(self.solids.colliders.get(robot.ground?.collider)?.user_data as usize)
    }

    /// Queries the solids that never give way, and the `chosen` samples of the rest.
    pub fn with_solids<T>(&self, chosen: &[usize], query: impl FnOnce(&QueryPipeline<'_>) -> T) -> T {
        let is_there = |_: ColliderHandle, collider: &Collider| {
            let sample = collider.user_data as usize;
            self.spend(self.samples[sample].cost);
            self.movable(sample).is_none() || chosen.contains(&sample)
        };
        query(&self.solids.query_pipeline_with_filter(QueryFilter::new().predicate(&is_there)))
    }

    /// Adds to `chosen`, for each other mover near the way, the sample that leaves the most room. A wall that will
    /// be back before the robot gets to it counts as one.
    pub fn clear_the_way(&self, from: Vec3, to: Vec3, chosen: &mut Vec<usize>) {
        let region = around_robot(from, 0.0).merged(&around_robot(to, 0.0));
        let near = samples_within(&self.solids, region).into_iter().filter_map(|sample| self.movable(sample));
        let room = |sample: &usize| {
            let collider = &self.samples[*sample].collider;
            let points = (0..=4).map(|quarter| from.lerp(to, quarter as f32 / 4.0) + Vec3::Y * TUNING.height / 2.0);
            // A model's box will do, and spares it a tree at its own scale.
            let is_model = ScaledMesh::of(collider.shape()).is_some();
            points
                .map(|point| match is_model {
                    true => self.samples[*sample].bounds.distance_to_local_point(point, true),
                    false => collider.shape().distance_to_point(collider.position(), point, true),
                })
                .fold(f32::MAX, f32::min)
        };
        for entity in near.map(|sample| self.samples[sample].entity).collect::<BTreeSet<_>>() {
            let samples = &self.samples_of[&entity];
            self.spend(samples.len() as u64 * 2);
            let distance = |&sample: &usize| {
                let bounds = self.samples[sample].bounds;
                (from.clamp(bounds.mins, bounds.maxs) - from).with_y(0.0).length()
            };
            let later = samples.iter().map(distance).fold(f32::MAX, f32::min) / self.timers.top_speed;
            if chosen.iter().all(|&sample| self.samples[sample].entity != entity)
                && !self.is_gone_in_time(entity, from, later)
            {
                let in_time = samples.iter().filter(|&&sample| self.is_in_time_after(sample, from, later));
                let rooms = in_time.map(|sample| (room(sample), *sample));
                chosen.extend(rooms.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, sample)| sample));
            }
        }
    }

    /// The samples of the objectives, streams, pads, hazards and crates that the robot touches.
    pub fn touched(&self, feet: Vec3) -> Vec<usize> {
        let sensors = self.sensors.query_pipeline();
        let pieces = gather(&sensors, around_robot(feet, SKIN));
        self.spend(pieces.len() as u64);
        let reach = |piece: &Piece<'_>| {
            TUNING.radius + SKIN * f32::from(self.samples[piece.collider.user_data as usize].is_hazard)
        };
        let touched = pieces.iter().filter(|piece| contact(piece, feet).distance < reach(piece));
        touched.map(|piece| piece.collider.user_data as usize).collect()
    }

    pub fn has_room(&self, feet: Vec3) -> bool {
        const TOUCHING: f32 = 0.02;
        let is_clear = |piece: &Piece<'_>| contact(piece, feet).distance > TUNING.radius - TOUCHING;
        self.with_solids(&[], |solids| gather(solids, around_robot(feet, 0.0)).iter().all(is_clear))
    }
}

/// Shows a collider to queries at once. A step would do that too, but would also list all that overlaps.
fn insert(world: &mut PhysicsWorld, collider: Collider) {
    let (bounds, handle) = (collider.compute_aabb(), world.insert_collider(collider, None));
    world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
}

/// Roughly how many boxes would take as long to move beside.
fn cost(shape: &dyn Shape) -> u64 {
    const CORNERS_PER_BOX: usize = 8;
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => compound.shapes().iter().map(|(_, part)| cost(&**part)).max().unwrap_or(1),
        TypedShape::ConvexPolyhedron(hull) => hull.points().len().div_ceil(CORNERS_PER_BOX) as u64,
        _ => {
            let triangles = ScaledMesh::of(shape).map_or(0, ScaledMesh::triangle_count);
            1 + (TRIANGLE_COST * triangles as f32 / shape.compute_local_aabb().half_area().max(1.0)) as u64
        }
    }
}

pub fn samples_within(world: &PhysicsWorld, region: Aabb) -> Vec<usize> {
    let query = world.query_pipeline();
    let mut samples =
        Vec::from_iter(query.intersect_aabb_conservative(region).map(|(_, found)| found.user_data as usize));
    samples.sort_unstable();
    samples
}
