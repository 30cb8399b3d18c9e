//! The level at rest, as its author placed it: what is drawn and what the pointer hits.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{Aabb, BoundingVolume, Collider, Cuboid, QueryFilter, Ray};

use super::entry::Entry;
use crate::game::Game;
use crate::level::{Level, Object};
use crate::sim::ObjectIndex;
use crate::sim::body::{entity_of, solids};
use crate::sim::trigger::Trigger;
use crate::view::debug::{Line, Subject, outline};

/// Metres from the camera within which triggers and hidden objects are outlined.
const OUTLINE_RANGE: f32 = 40.0;

pub struct Scene {
    /// It is never stepped, and is not the one being played.
    pub game: Game,
    /// Whether `hidden` objects are drawn outside lenses too.
    pub reveals: bool,
    /// For each object, the entry that made it, and whether play may not show it.
    marks: Vec<(Entry, bool)>,
}

impl Scene {
    pub fn new(level: Arc<Level>) -> Self {
        Self { game: Game::new(level), reveals: true, marks: Vec::new() }
    }

    pub fn show(&mut self, mut level: Level, owners: Vec<Entry>) {
        let is_elusive = |object: &Object| object.hidden || !object.conditions.is_empty();
        self.marks = owners.into_iter().zip(level.objects.iter().map(is_elusive)).collect();
        for object in &mut level.objects {
            (object.fade, object.group, object.hidden) = (false, None, object.hidden && !self.reveals);
            object.conditions.clear();
            // What moves is drawn, picked and outlined where the file puts it, whatever its `phase`.
            object.motions.clear();
        }
        let time = self.game.view.time;
        self.game = Game::new(level.into());
        self.game.view.time = time;
    }

    fn mark(&self, collider: &Collider) -> Option<(Entry, bool)> {
        match self.game.sim.component(entity_of(collider)) {
            Some(ObjectIndex(index)) => self.marks.get(index).copied(),
            None => Some((Entry::PLAYER, false)),
        }
    }

    pub fn pick(&self, ray: &Ray) -> Option<Entry> {
        let physics = &self.game.sim.physics;
        // From inside a trigger, what lies within it can still be picked.
        let (hit, _) = physics.query_pipeline_with_filter(QueryFilter::new()).cast_ray(ray, f32::MAX, false)?;
        self.mark(&physics.colliders[hit]).map(|(entry, _)| entry)
    }

    /// Where a ray meets something solid.
    pub fn ground(&self, ray: &Ray) -> Option<Vec3> {
        solids(&self.game.sim.physics).cast_ray(ray, f32::MAX, false).map(|(_, distance)| ray.point_at(distance))
    }

    fn colliders_of(&self, entries: &[Entry]) -> impl Iterator<Item = &Collider> {
        let entries: BTreeSet<Entry> = entries.iter().copied().collect();
        let all = self.game.sim.physics.colliders.iter().map(|(_, collider)| collider);
        all.filter(move |collider| self.mark(collider).is_some_and(|(entry, _)| entries.contains(&entry)))
    }

    pub fn bounds(&self, entries: &[Entry]) -> Option<Aabb> {
        let bounds = self.colliders_of(entries).map(Collider::compute_aabb);
        bounds.reduce(|a, b| a.merged(&b))
    }

    pub fn outlines(&self, entries: &[Entry]) -> Vec<Line> {
        outlines(self.colliders_of(entries))
    }

    /// The edges of triggers, and of what is hidden or waits for a switch, near `eye`.
    pub fn unseen_outlines(&self, eye: Vec3) -> Vec<Line> {
        let sim = &self.game.sim;
        let everything = sim.physics.query_pipeline_with_filter(QueryFilter::new());
        let near = everything.intersect_aabb_conservative(Aabb::from_half_extents(eye, Vec3::splat(OUTLINE_RANGE)));
        outlines(near.map(|(_, collider)| collider).filter(|collider| {
            sim.world.satisfies::<&Trigger>(entity_of(collider)) || self.mark(collider).is_some_and(|mark| mark.1)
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
