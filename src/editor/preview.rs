//! The level at rest, as its author placed it: what is drawn and what the pointer hits.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rapier3d::prelude::{Aabb, BoundingVolume, Collider, Cuboid, Pose, QueryFilter, Ray};

use super::entry::EntryId;
use super::scope::{EntryCopy, ObjectPath, Scope};
use crate::game::Game;
use crate::level::Level;
use crate::sim::components::LevelIndex;
use crate::sim::physics::{entity_of, solids};
use crate::sim::trigger::Trigger;
use crate::view::debug::{Line, Subject, outline};

/// Metres from the camera within which triggers and hidden objects are outlined.
const OUTLINE_RANGE: f32 = 40.0;
/// Metres between the open placement and the box drawn round it.
const SCOPE_MARGIN: f32 = 0.1;

pub struct Preview {
    /// It is never stepped, and is not the one being played.
    pub game: Game,
    /// Whether `hidden` objects are drawn outside lenses too.
    pub shows_hidden: bool,
    /// For each of the level's objects.
    origins: Vec<Origin>,
}

struct Origin {
    path: ObjectPath,
    /// It is hidden or waits for a switch.
    is_unseen_in_play: bool,
}

impl Preview {
    pub fn new(level: Arc<Level>) -> Self {
        Self { game: Game::new(level), shows_hidden: true, origins: Vec::new() }
    }

    pub fn show(&mut self, mut level: Level, paths: Vec<ObjectPath>) {
        self.origins.clear();
        for (object, path) in level.objects.iter_mut().zip(paths) {
            self.origins.push(Origin { path, is_unseen_in_play: object.hidden || !object.conditions.is_empty() });
            (object.fade, object.group, object.hidden) = (false, None, object.hidden && !self.shows_hidden);
            object.conditions.clear();
            // What moves is drawn, picked and outlined where the file puts it, whatever its `phase`.
            object.motions.clear();
        }
        let time = self.game.view.time;
        self.game = Game::new(level.into());
        self.game.view.time = time;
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
        outlines(self.colliders_of(scope, entries))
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
        let sim = &self.game.sim;
        let everything = sim.physics.query_pipeline_with_filter(QueryFilter::new());
        let near = everything.intersect_aabb_conservative(Aabb::from_half_extents(eye, Vec3::splat(OUTLINE_RANGE)));
        outlines(near.map(|(_, collider)| collider).filter(|collider| {
            sim.has::<Trigger>(entity_of(collider))
                || self.origin(collider).is_some_and(|origin| origin.is_unseen_in_play)
        }))
    }
}

fn outlines<'a>(colliders: impl Iterator<Item = &'a Collider>) -> Vec<Line> {
    let mut lines = Vec::new();
    for collider in colliders {
        // Every edge of an arch or a model would hide it, so those get a box.
        let (shape, bounds) = (collider.shape(), collider.shape().compute_local_aabb());
        let boxed = Cuboid::new(bounds.half_extents());
        let pose = collider.position().prepend_translation(bounds.center());
        outline(if shape.is_convex() { shape } else { &boxed }, &pose, Subject::Collider, &mut lines);
    }
    lines
}
