//! The level with time taken out: each object stands in every pose that it can take, all at once.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};

use glam::Vec3;
use rapier3d::prelude::*;

use super::{crates, paths};
use crate::level::{Condition, Kind, Object};
use crate::sim::Sim;
use crate::sim::body::{Shapes, is_solid};
use crate::sim::nearby::{Contact, Piece, gather};
use crate::sim::tuning::TUNING;

/// Metres from a crate at which the robot can push it.
const ARM: f32 = 0.2;

/// One object in one pose. Its colliders' `user_data` is its index.
pub struct Stand {
    pub object: usize,
    pub pose: Pose,
    pub bounds: Aabb,
    collider: Collider,
    cost: u64,
}

pub struct Stage {
    pub sim: Sim,
    pub stands: Vec<Stand>,
    /// For each object.
    pub stands_of: Vec<Vec<usize>>,
    /// For each object, whether it can be elsewhere or gone.
    is_loose: Vec<bool>,
    pub solids: PhysicsWorld,
    pub sensors: PhysicsWorld,
    /// The names of the switches and goals that have been reached.
    signals: HashSet<String>,
    shapes: Shapes,
    /// The work done so far, counted in looks at a box. Unlike time, it is the same on every machine.
    effort: Cell<u64>,
}

pub fn is_target(object: &Object) -> bool {
    matches!(object.kind, Kind::Pickup(_) | Kind::Switch(_) | Kind::Goal(_))
}

pub fn flow_of(object: &Object) -> Vec3 {
    if let Kind::Water(water) = &object.kind { water.flow } else { Vec3::ZERO }
}

/// The nearest point of `piece` to the robot's axis, leaving out the lowest `skipped` metres.
pub fn nearest_to_robot<'a>(piece: &'a Piece<'a>, feet: Vec3, skipped: f32) -> Contact<'a> {
    piece.nearest_to_upright(feet + Vec3::Y * (TUNING.radius + skipped), TUNING.height - 2.0 * TUNING.radius - skipped)
}

pub fn around_robot(feet: Vec3, margin: f32) -> Aabb {
    Aabb::new(feet, feet + Vec3::Y * TUNING.height).loosened(TUNING.radius + margin)
}

impl Stage {
    pub fn new(sim: Sim) -> Self {
        let count = sim.level.objects.len();
        let mut stage = Self {
            sim,
            stands: Vec::new(),
            stands_of: vec![Vec::new(); count],
            is_loose: vec![false; count],
            solids: PhysicsWorld::new(),
            sensors: PhysicsWorld::new(),
            signals: HashSet::new(),
            shapes: Shapes::default(),
            effort: Cell::new(0),
        };
        stage.set_out(0..count);
        stage
    }

    /// Lets a switch be on, and gives the bounds of all that this changes.
    pub fn allow(&mut self, signal: &str) -> Vec<Aabb> {
        if !self.signals.insert(signal.to_owned()) {
            return Vec::new();
        }
        let level = self.sim.level.clone();
        let listens = |&index: &usize| {
            let object = &level.objects[index];
            let of_motions = object.motions.iter().flat_map(|placed| &placed.when);
            object.conditions.iter().chain(of_motions).any(|condition| *condition.switch == *signal)
        };
        let listeners: Vec<usize> = (0..level.objects.len()).filter(listens).collect();
        self.set_out(listeners.iter().copied());
        let bounds = |&index: &usize| {
            self.stands_of[index].iter().map(|&stand| self.stands[stand].bounds).reduce(|a, b| a.merged(&b))
        };
        listeners.iter().filter_map(bounds).collect()
    }

    fn set_out(&mut self, objects: impl Iterator<Item = usize>) {
        let level = self.sim.level.clone();
        for index in objects {
            let object = &level.objects[index];
            let can_change = |condition: &Condition| self.signals.contains(&*condition.switch);
            let can_exist = object.conditions.iter().all(|condition| !condition.wants_on || can_change(condition));
            if can_exist && (is_solid(object) || is_target(object) || flow_of(object) != Vec3::ZERO) {
                for pose in paths::poses(&self.sim, index, can_change) {
                    self.add_stand(index, object, pose);
                }
                self.is_loose[index] = self.stands_of[index].len() > 1 || self.can_vanish(index);
            }
        }
        // New colliders are invisible to queries until this has run.
        self.solids.detect_collisions(&(), &());
        self.sensors.detect_collisions(&(), &());
    }

    fn add_stand(&mut self, index: usize, object: &Object, pose: Pose) {
        if self.stands_of[index].iter().any(|&stand| self.stands[stand].pose == pose) {
            return;
        }
        let (shape, centre) = self.shapes.of(object, &self.sim.level);
        let build = |shape: SharedShape| {
            let builder = ColliderBuilder::new(shape).position(pose.prepend_translation(centre));
            builder.user_data(self.stands.len() as u128).collision_groups(InteractionGroups::none()).build()
        };
        let collider = build(shape);
        if crates::is_pushable(object) {
            let half = object.size / 2.0 + ARM;
            self.sensors.insert_collider(build(SharedShape::cuboid(half.x, half.y, half.z)), None);
        }
        let world = if is_solid(object) { &mut self.solids } else { &mut self.sensors };
        world.insert_collider(collider.clone(), None);
        self.stands_of[index].push(self.stands.len());
        self.stands.push(Stand {
            object: index,
            pose,
            bounds: collider.compute_aabb(),
            cost: cost(collider.shape()),
            collider,
        });
    }

    fn can_vanish(&self, index: usize) -> bool {
        let object = &self.sim.level.objects[index];
        crates::is_pushable(object) || object.conditions.iter().any(|when| self.signals.contains(&*when.switch))
    }

    pub fn spend(&self, effort: u64) {
        self.effort.set(self.effort.get() + effort);
    }

    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    pub fn object(&self, stand: usize) -> &Object {
        &self.sim.level.objects[self.stands[stand].object]
    }

    /// `stand`, if its object can be elsewhere or gone.
    pub fn loose(&self, stand: usize) -> Option<usize> {
        self.is_loose[self.stands[stand].object].then_some(stand)
    }

    /// Queries the solids that never give way, and the `chosen` stands of the rest.
    pub fn with_solids<T>(&self, chosen: &[usize], query: impl FnOnce(&QueryPipeline<'_>) -> T) -> T {
        let is_there = |_: ColliderHandle, collider: &Collider| {
            let stand = collider.user_data as usize;
            self.spend(self.stands[stand].cost);
            self.loose(stand).is_none() || chosen.contains(&stand)
        };
        query(&self.solids.query_pipeline_with_filter(QueryFilter::new().predicate(&is_there)))
    }

    /// Adds to `chosen`, for each other mover near the way, the stand that leaves the most room.
    pub fn clear_the_way(&self, from: Vec3, to: Vec3, chosen: &mut Vec<usize>) {
        let region = around_robot(from, 0.0).merged(&around_robot(to, 0.0));
        let near = stands_within(&self.solids, region).into_iter().filter_map(|stand| self.loose(stand));
        let room = |stand: &usize| {
            let collider = &self.stands[*stand].collider;
            let points = (0..=4).map(|quarter| from.lerp(to, quarter as f32 / 4.0) + Vec3::Y * TUNING.height / 2.0);
            points
                .map(|point| collider.shape().distance_to_point(collider.position(), point, true))
                .fold(f32::MAX, f32::min)
        };
        for object in near.map(|stand| self.stands[stand].object).collect::<BTreeSet<_>>() {
            if !self.can_vanish(object) && chosen.iter().all(|&stand| self.stands[stand].object != object) {
                let rooms = self.stands_of[object].iter().map(|stand| (room(stand), *stand));
                chosen.extend(rooms.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, stand)| stand));
            }
        }
    }

    /// The stands of the targets, streams and crates that the robot touches.
    pub fn touched(&self, feet: Vec3) -> Vec<usize> {
        let sensors = self.sensors.query_pipeline();
        let pieces = gather(&sensors, around_robot(feet, 0.0));
        let touched = pieces.iter().filter(|piece| nearest_to_robot(piece, feet, 0.0).distance < TUNING.radius);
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
        TypedShape::TriMesh(mesh) => 1 + (mesh.num_triangles() as f32 / mesh.local_aabb().half_area().max(1.0)) as u64,
        _ => 1,
    }
}

pub fn stands_within(world: &PhysicsWorld, region: Aabb) -> Vec<usize> {
    let query = world.query_pipeline();
    let mut stands =
        Vec::from_iter(query.intersect_aabb_conservative(region).map(|(_, found)| found.user_data as usize));
    stands.sort_unstable();
    stands
}
