//! The level with time taken out: each entity is in every pose that it can take, all at once.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::*;

use super::crates;
use crate::level::Condition;
use crate::sim::Sim;
use crate::sim::character::contacts::{Contact, Piece, gather};
use crate::sim::character::{Character, TUNING};
use crate::sim::components::{CollisionShape, Objective, Solid};
use crate::sim::enabled::Enabled;
use crate::sim::hazard::Hazard;
use crate::sim::mover::Mover;
use crate::sim::objects::water::Stream;
use crate::sim::paths;
use crate::sim::scaled_mesh::ScaledMesh;
use crate::sim::trigger::{OnTouch, SKIN};

/// Metres from a crate at which the robot can push it.
const ARM: f32 = 0.2;

/// One entity in one pose. Its colliders' `user_data` is its index.
pub struct Sample {
    pub entity: Entity,
    pub pose: Pose,
    pub bounds: Aabb,
    pub collider: Collider,
    /// Zero unless it is a stream.
    pub flow: Vec3,
    pub on_touch: Option<OnTouch>,
    pub is_hazard: bool,
    /// Whether the entity can be elsewhere or gone.
    is_movable: bool,
    cost: u64,
}

pub struct SearchSpace {
    pub sim: Sim,
    pub samples: Vec<Sample>,
    pub samples_of: BTreeMap<Entity, Vec<usize>>,
    pub solids: PhysicsWorld,
    pub sensors: PhysicsWorld,
    /// The names of the switches and goals that have been reached.
    signals: HashSet<Arc<str>>,
    /// The entities that each signal drives.
    listeners: HashMap<Arc<str>, BTreeSet<Entity>>,
    /// The work done so far, counted in looks at a box. Unlike time, it is the same on every machine.
    effort: Cell<u64>,
}

pub fn flow_of(sim: &Sim, entity: Entity) -> Vec3 {
    sim.component::<Stream>(entity).map_or(Vec3::ZERO, |stream| stream.flow)
}

/// The nearest point of `piece` to the robot's axis, leaving out the lowest `skipped` metres.
pub fn nearest_to_robot<'a>(piece: &'a Piece<'a>, feet: Vec3, skipped: f32) -> Contact<'a> {
    piece.nearest_to_upright(feet + Vec3::Y * (TUNING.radius + skipped), TUNING.height - 2.0 * TUNING.radius - skipped)
}

pub fn around_robot(feet: Vec3, margin: f32) -> Aabb {
    Aabb::new(feet, feet + Vec3::Y * TUNING.height).loosened(TUNING.radius + margin)
}

impl SearchSpace {
    pub fn new(sim: Sim) -> Self {
        let mut listeners: HashMap<Arc<str>, BTreeSet<Entity>> = HashMap::new();
        for (entity, enabled, mover) in &mut sim.world.query::<(Entity, Option<&Enabled>, Option<&Mover>)>() {
            let of_motions = mover.into_iter().flat_map(|mover| &mover.motions).flat_map(|(placed, _)| &placed.when);
            for condition in enabled.into_iter().flat_map(|enabled| &enabled.conditions).chain(of_motions) {
                listeners.entry(condition.switch.clone()).or_default().insert(entity);
            }
        }
        let entities = sim.level_entities();
        let mut space = Self {
            sim,
            samples: Vec::new(),
            samples_of: BTreeMap::new(),
            solids: PhysicsWorld::new(),
            sensors: PhysicsWorld::new(),
            signals: HashSet::new(),
            listeners,
            effort: Cell::new(0),
        };
        space.sample_entities(entities);
        space
    }

    /// Lets a switch be on, and gives the bounds of all that this changes.
    pub fn allow(&mut self, signal: Arc<str>) -> Vec<Aabb> {
        let Some(listeners) = self.listeners.remove(&signal) else { return Vec::new() };
        self.signals.insert(signal);
        self.sample_entities(listeners.iter().copied());
        let bounds = |entity: &Entity| {
            self.samples_of.get(entity)?.iter().map(|&sample| self.samples[sample].bounds).reduce(|a, b| a.merged(&b))
        };
        listeners.iter().filter_map(bounds).collect()
    }

    fn sample_entities(&mut self, entities: impl IntoIterator<Item = Entity>) {
        for entity in entities {
            let sim = &self.sim;
            let can_change = |condition: &Condition| self.signals.contains(&condition.switch);
            let moves_robot =
                sim.has::<OnTouch>(entity) || sim.has::<Hazard>(entity) || flow_of(sim, entity) != Vec3::ZERO;
            if self.can_exist(entity) && (sim.has::<Solid>(entity) || sim.has::<Objective>(entity) || moves_robot) {
                for pose in paths::poses(sim, entity, can_change) {
                    self.add_sample(entity, pose);
                }
                let samples = self.samples_of.get(&entity).map_or(&[][..], Vec::as_slice);
                let is_movable = samples.len() > 1 || self.can_vanish(entity);
                samples.iter().for_each(|&sample| self.samples[sample].is_movable = is_movable);
            }
        }
        // New colliders are invisible to queries until this has run.
        self.solids.detect_collisions(&(), &());
        self.sensors.detect_collisions(&(), &());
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
            builder.user_data(self.samples.len() as u128).collision_groups(InteractionGroups::none()).build()
        };
        let collider = build(shape);
        if crates::is_pushable(&self.sim, entity) {
            let half = collider.shape().compute_local_aabb().half_extents() + ARM;
            self.sensors.insert_collider(build(SharedShape::cuboid(half.x, half.y, half.z)), None);
        }
        let is_hazard = self.sim.has::<Hazard>(entity);
        if is_hazard && self.sim.has::<Solid>(entity) {
            self.sensors.insert_collider(collider.clone(), None);
        }
        let world = if self.sim.has::<Solid>(entity) { &mut self.solids } else { &mut self.sensors };
        world.insert_collider(collider.clone(), None);
        self.samples.push(Sample {
            entity,
            pose,
            bounds: collider.compute_aabb(),
            flow: flow_of(&self.sim, entity),
            on_touch: self.sim.component(entity),
            is_hazard,
            is_movable: false,
            cost: cost(collider.shape()),
            collider,
        });
    }

    fn conditions(&self, entity: Entity) -> Vec<Condition> {
        self.sim.component::<Enabled>(entity).map(|enabled| enabled.conditions).unwrap_or_default()
    }

    pub fn can_exist(&self, entity: Entity) -> bool {
        self.conditions(entity).iter().all(|when| !when.wants_on || self.signals.contains(&when.switch))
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
            || self.conditions(entity).iter().any(|when| self.signals.contains(&when.switch))
    }

    pub fn spend(&self, effort: u64) {
        self.effort.set(self.effort.get() + effort);
    }

    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    /// `sample`, if its entity can be elsewhere or gone.
    pub fn movable(&self, sample: usize) -> Option<usize> {
        self.samples[sample].is_movable.then_some(sample)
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

    /// Adds to `chosen`, for each other mover near the way, the sample that leaves the most room.
    pub fn clear_the_way(&self, from: Vec3, to: Vec3, chosen: &mut Vec<usize>) {
        let region = around_robot(from, 0.0).merged(&around_robot(to, 0.0));
        let near = samples_within(&self.solids, region).into_iter().filter_map(|sample| self.movable(sample));
        let room = |sample: &usize| {
            let collider = &self.samples[*sample].collider;
            let points = (0..=4).map(|quarter| from.lerp(to, quarter as f32 / 4.0) + Vec3::Y * TUNING.height / 2.0);
            points
                .map(|point| collider.shape().distance_to_point(collider.position(), point, true))
                .fold(f32::MAX, f32::min)
        };
        for entity in near.map(|sample| self.samples[sample].entity).collect::<BTreeSet<_>>() {
            if !self.can_vanish(entity) && chosen.iter().all(|&sample| self.samples[sample].entity != entity) {
                let rooms = self.samples_of[&entity].iter().map(|sample| (room(sample), *sample));
                chosen.extend(rooms.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, sample)| sample));
            }
        }
    }

    /// The samples of the objectives, streams, pads, hazards and crates that the robot touches.
    pub fn touched(&self, feet: Vec3) -> Vec<usize> {
        let sensors = self.sensors.query_pipeline();
        let pieces = gather(&sensors, around_robot(feet, SKIN));
        let reach = |piece: &Piece<'_>| {
            TUNING.radius + SKIN * f32::from(self.samples[piece.collider.user_data as usize].is_hazard)
        };
        let touched = pieces.iter().filter(|piece| nearest_to_robot(piece, feet, 0.0).distance < reach(piece));
        touched.map(|piece| piece.collider.user_data as usize).collect()
    }

    pub fn has_room(&self, feet: Vec3) -> bool {
        const TOUCHING: f32 = 0.02;
        let is_clear = |piece: &Piece<'_>| nearest_to_robot(piece, feet, 0.0).distance > TUNING.radius - TOUCHING;
        self.with_solids(&[], |solids| gather(solids, around_robot(feet, 0.0)).iter().all(is_clear))
    }
}

/// Roughly how many boxes would take as long to move beside.
fn cost(shape: &dyn Shape) -> u64 {
    const CORNERS_PER_BOX: usize = 8;
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => compound.shapes().iter().map(|(_, part)| cost(&**part)).max().unwrap_or(1),
        TypedShape::ConvexPolyhedron(hull) => hull.points().len().div_ceil(CORNERS_PER_BOX) as u64,
        _ => {
            let triangles = ScaledMesh::of(shape).map_or(0, ScaledMesh::triangle_count);
            1 + (triangles as f32 / shape.compute_local_aabb().half_area().max(1.0)) as u64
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
