//! Occluder fade: two rays from the camera to the robot decide what turns see-through.
//! `render/fade.rs` draws the result.

use std::collections::BTreeMap;

use glam::{FloatExt, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Ball, Collider, ColliderHandle, Pose, QueryFilter, Ray};

use super::camera::CLEARANCE;
use crate::sim::Sim;
use crate::sim::components::{Fade, FadeGroup, Hidden};
use crate::sim::objects::water::Stream;
use crate::sim::physics::entity_of;
use crate::sim::trigger::Trigger;

/// What fades as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Occluder {
    Entity(Entity),
    Group(u32),
}

#[derive(Clone, Copy, Default)]
struct Fading {
    /// From 0 for opaque to 1 for fully faded.
    progress: f32,
    /// Seconds until it starts to return. This is what stops a grazing ray from making it flicker.
    hold: f32,
}

#[derive(Default)]
pub struct Fades {
    active: BTreeMap<Occluder, Fading>,
    /// Where this frame's rays ended, and met something that fades.
    pub ray_ends: [Vec3; 2],
    pub ray_hits: Vec<Vec3>,
}

impl Fades {
    pub fn update(&mut self, sim: &Sim, camera: Vec3, feet: Vec3, dt: f32) {
        let settings = &sim.level.settings.fade;
        let in_the_way = self.cast_rays(sim, camera, feet);
        for &occluder in &in_the_way {
            self.active.entry(occluder).or_default();
        }
        let share_of_fade = |seconds: f32| seconds / settings.seconds.max(1e-6);
        self.active.retain(|occluder, fading| {
            if in_the_way.binary_search(occluder).is_ok() {
                *fading = Fading { progress: (fading.progress + share_of_fade(dt)).min(1.0), hold: settings.hold };
            } else {
                fading.progress -= share_of_fade((dt - fading.hold).max(0.0));
                fading.hold = (fading.hold - dt).max(0.0);
            }
            fading.progress > 0.0
        });
    }

    /// Gives what is in the way, sorted.
    fn cast_rays(&mut self, sim: &Sim, camera: Vec3, feet: Vec3) -> Vec<Occluder> {
        let can_fade = |_: ColliderHandle, collider: &Collider| {
            let Ok(entity) = sim.world.entity(entity_of(collider)) else { return false };
            // A trigger hides nothing though the rays cross it, so it must not fade a building that it is part of.
            // A stream is the exception, when it is seen from outside.
            let is_air = || {
                entity.has::<Trigger>() && (!entity.has::<Stream>() || sim.triggers.inside.contains(&entity.entity()))
            };
            entity.has::<Fade>() && !entity.has::<Hidden>() && !(entity.has::<FadeGroup>() && is_air())
        };
        let query = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&can_fade));
        // What the near plane might cut through is in the way too, though no ray need cross it.
        let near_plane = Ball::new(CLEARANCE);
        let mut found: Vec<&Collider> =
            query.intersect_shape(Pose::from_translation(camera), &near_plane).map(|(_, collider)| collider).collect();
        self.ray_ends = sim.level.settings.fade.rays.to_array().map(|height| feet + Vec3::Y * height);
        self.ray_hits.clear();
        for end in self.ray_ends {
            let ray = Ray::new(camera, end - camera);
            for (_, collider, hit) in query.intersect_ray(ray, 1.0, true) {
                found.push(collider);
                self.ray_hits.push(ray.point_at(hit.time_of_impact));
            }
        }
        let occluder = |entity: Entity| {
            sim.component(entity).map_or(Occluder::Entity(entity), |FadeGroup(group)| Occluder::Group(group))
        };
        let mut occluders: Vec<Occluder> = found.into_iter().map(entity_of).map(occluder).collect();
        occluders.sort_unstable();
        occluders
    }

    /// Each set of entities that is fading as one, and its opacity.
    pub fn faded(&self, sim: &Sim) -> Vec<(Vec<Entity>, f32)> {
        let mut groups: BTreeMap<u32, Vec<Entity>> = BTreeMap::new();
        if let Some((Occluder::Group(_), _)) = self.active.last_key_value() {
            for (entity, &FadeGroup(group)) in &mut sim.world.query::<(Entity, &FadeGroup)>() {
                if self.active.contains_key(&Occluder::Group(group)) {
                    groups.entry(group).or_default().push(entity);
                }
            }
        }
        let sets = self.active.iter().filter_map(|(occluder, Fading { progress, .. })| {
            let mut members = match *occluder {
                Occluder::Entity(entity) => sim.world.contains(entity).then(|| vec![entity]),
                Occluder::Group(group) => groups.remove(&group),
            }?;
            members.sort_unstable();
            let eased = progress.smoothstep(0.0, 1.0);
            Some((members, (1.0 - eased) + sim.level.settings.fade.opacity * eased))
        });
        sets.filter(|(_, opacity)| *opacity < 1.0).collect()
    }
}
