//! The level as its author placed it: what is drawn and what the pointer hits.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rapier3d::prelude::{Aabb, BoundingVolume, Collider, Cuboid, Pose, QueryFilter, Ray};

use super::entry::EntryId;
use super::guides::{Machinery, far_end};
use super::scope::{EntryCopy, ObjectPath, Scope};
use crate::game::Game;
use crate::level::Level;
use crate::sim::components::LevelIndex;
use crate::sim::physics::{self, entity_of, solids};
use crate::sim::trigger::Trigger;
use crate::sim::{TICK_RATE, mover};
use crate::view::debug::{Line, Subject, outline};

/// Metres from the camera within which triggers, hidden objects and machines are outlined.
pub const OUTLINE_RANGE: f32 = 40.0;
/// Metres between the open placement and the box drawn round it.
const SCOPE_MARGIN: f32 = 0.1;

pub struct Preview {
    /// It is never stepped, and is not the one being played.
    pub game: Game,
    /// Whether `hidden` objects are drawn outside lenses too.
    pub shows_hidden: bool,
    /// Seconds for which the motions have been running, or None while all is at rest.
    pub motion_time: Option<f64>,
    pub machinery: Machinery,
    /// For each of the level's objects.
    origins: Vec<Origin>,
}

struct Origin {
    path: ObjectPath,
    /// It is hidden or waits for a switch.
    is_unseen_in_play: bool,
    far_end: Option<Pose>,
}

impl Preview {
    pub fn new(level: Arc<Level>) -> Self {
        Self {
            game: Game::new(level),
            shows_hidden: true,
            motion_time: None,
            machinery: Machinery::new(&[], &[]),
            origins: Vec::new(),
        }
    }

    pub fn show(&mut self, mut level: Level, paths: Vec<ObjectPath>) {
        self.origins.clear();
        self.machinery = Machinery::new(&level.objects, &paths);
        for (object, path) in level.objects.iter_mut().zip(paths) {
            let far_end = far_end(&object.motions).filter(|_| self.motion_time.is_none());
            self.origins.push(Origin {
                path,
                is_unseen_in_play: object.hidden || !object.conditions.is_empty(),
                far_end,
            });
            (object.fade, object.group, object.hidden) = (false, None, object.hidden && !self.shows_hidden);
            object.conditions.clear();
            // At rest, what moves is drawn, picked and outlined where the file puts it, whatever its `phase`.
            object.motions.retain(|_| self.motion_time.is_some());
            for motion in &mut object.motions {
                (motion.is_gate, motion.when) = (false, Vec::new());
            }
        }
        let time = self.game.view.time;
        self.game = Game::new(level.into());
        self.game.view.time = time;
        self.run_motions(0.0);
    }

    /// Moves the movers alone, if they are running. No switch holds one back, and nothing is pushed or carried.
    pub fn run_motions(&mut self, seconds: f64) {
        let (Some(time), sim) = (&mut self.motion_time, &mut self.game.sim) else { return };
        *time += seconds;
        sim.tick = (*time * f64::from(TICK_RATE)).round() as u64;
        mover::settle(sim);
        physics::settle(sim);
    }

    /// None for the robot.
    fn origin(&self, collider: &Collider) -> Option<&Origin> {
        self.game.sim.component(entity_of(collider)).and_then(|LevelIndex(index)| self.origins.get(index))
    }

    /// The entry of `scope` that made a collider, unless it lies outside.
    fn entry_in(&self, scope: &Scope, collider: &Collider) -> Option<EntryCopy> {
        const ROBOT: &[EntryCopy] = &[EntryCopy { entry: EntryId::PLAYER, copy: 0 }];
        scope.child(self.origin(collider).map_or(ROBOT, |origin| &origin.path))
    }

    /// The ray passes through whatever is outside `scope`.
    pub fn pick(&self, scope: &Scope, ray: &Ray) -> Option<EntryCopy> {
        let physics = &self.game.sim.physics;
        let is_inside = |_, collider: &Collider| self.entry_in(scope, collider).is_some();
        let inside = physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_inside));
        // From inside a trigger, what lies within it can still be picked.
        let (hit, _) = inside.cast_ray(ray, f32::MAX, false)?;
        self.entry_in(scope, &physics.colliders[hit])
    }

    /// Where a ray meets something solid.
    pub fn ground(&self, ray: &Ray) -> Option<Vec3> {
        solids(&self.game.sim.physics).cast_ray(ray, f32::MAX, false).map(|(_, distance)| ray.point_at(distance))
    }

    /// Where a ray meets something solid or the sea, and whether that is level.
    pub fn surface(&self, ray: &Ray) -> Option<(Vec3, bool)> {
        let sim = &self.game.sim;
        let to_sea = sim.level.settings.sea.as_ref().map(|sea| (sea.height - ray.origin.y) / ray.dir.y);
        let to_sea = to_sea.filter(|distance| (0.0..sim.level.settings.camera.far).contains(distance));
        let hit = solids(&sim.physics).cast_ray_and_get_normal(ray, to_sea.unwrap_or(f32::MAX), false);
        let solid = hit.map(|(_, hit)| (hit.time_of_impact, hit.normal.abs_diff_eq(Vec3::Y, 1e-3)));
        solid.or(to_sea.zip(Some(true))).map(|(distance, is_level)| (ray.point_at(distance), is_level))
    }

    fn colliders(&self) -> impl Iterator<Item = &Collider> {
        self.game.sim.physics.colliders.iter().map(|(_, collider)| collider)
    }

    fn colliders_of(&self, scope: &Scope, entries: &[EntryId]) -> impl Iterator<Item = &Collider> {
        let entries: BTreeSet<EntryId> = entries.iter().copied().collect();
        self.colliders()
            .filter(move |collider| self.entry_in(scope, collider).is_some_and(|made| entries.contains(&made.entry)))
    }

    pub fn bounds(&self, scope: &Scope, entries: &[EntryId]) -> Option<Aabb> {
        self.colliders_of(scope, entries).map(Collider::compute_aabb).reduce(|a, b| a.merged(&b))
    }

    pub fn outlines(&self, scope: &Scope, entries: &[EntryId]) -> Vec<Line> {
        outlines(self.colliders_of(scope, entries).map(unmoved))
    }

    pub fn far_ends_of(&self, scope: &Scope, entries: &[EntryId]) -> Vec<Line> {
        self.far_ends(self.colliders_of(scope, entries))
    }

    pub fn far_ends_near(&self, eye: Vec3) -> Vec<Line> {
        self.far_ends(self.colliders_near(eye).into_iter())
    }

    fn far_ends<'a>(&self, colliders: impl Iterator<Item = &'a Collider>) -> Vec<Line> {
        outlines(colliders.filter_map(|collider| Some((collider, self.origin(collider)?.far_end?))))
    }

    fn colliders_near(&self, eye: Vec3) -> Vec<&Collider> {
        let physics = &self.game.sim.physics;
        let everything = physics.query_pipeline_with_filter(QueryFilter::new());
        let near = everything.intersect_aabb_conservative(Aabb::from_half_extents(eye, Vec3::splat(OUTLINE_RANGE)));
        near.map(|(handle, _)| &physics.colliders[handle]).collect()
    }

    /// A box round the open placement, along its own axes. `to_world` is [`Scope::to_world`].
    pub fn scope_outline(&self, scope: &Scope, to_world: DAffine3) -> Vec<Line> {
        let (_, rotation, origin) = to_world.as_affine3a().to_scale_rotation_translation();
        let (pose, mut lines) = (Pose::from_parts(origin, rotation), Vec::new());
        let inside = self.colliders().filter(|collider| self.entry_in(scope, collider).is_some());
        let bounds = inside.map(|collider| collider.shape().compute_aabb(&pose.inv_mul(collider.position())));
        if let Some(bounds) = bounds.reduce(|a, b| a.merged(&b)) {
            let boxed = Cuboid::new(bounds.half_extents() + SCOPE_MARGIN);
            outline(&boxed, &pose.prepend_translation(bounds.center()), Subject::Collider, &mut lines);
        }
        lines
    }

    /// The edges of triggers, and of what is hidden or waits for a switch, near `eye`.
    pub fn unseen_outlines(&self, eye: Vec3) -> Vec<Line> {
        let is_unseen = |collider: &&Collider| {
            self.game.sim.has::<Trigger>(entity_of(collider))
                || self.origin(collider).is_some_and(|origin| origin.is_unseen_in_play)
        };
        outlines(self.colliders_near(eye).into_iter().filter(is_unseen).map(unmoved))
    }
}

fn unmoved(collider: &Collider) -> (&Collider, Pose) {
    (collider, Pose::IDENTITY)
}

/// Each collider is drawn where its pose moves it to.
fn outlines<'a>(colliders: impl Iterator<Item = (&'a Collider, Pose)>) -> Vec<Line> {
    let mut lines = Vec::new();
    for (collider, moved) in colliders {
        // Every edge of an arch or a model would hide it, so those get a box.
        let (shape, bounds) = (collider.shape(), collider.shape().compute_local_aabb());
        let boxed = Cuboid::new(bounds.half_extents());
        let pose = (moved * *collider.position()).prepend_translation(bounds.center());
        outline(if shape.is_convex() { shape } else { &boxed }, &pose, Subject::Collider, &mut lines);
    }
    lines
}
