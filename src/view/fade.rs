//! Occluder fade: two rays from the camera to the robot decide what turns see-through.
//! `render/fade.rs` draws the result.

use std::collections::{BTreeMap, HashMap};

use glam::{FloatExt, Vec3};
use rapier3d::prelude::{Ball, Collider, ColliderHandle, Pose, QueryFilter, Ray};

use super::camera::CLEARANCE;
use crate::level::{Kind, Level};
use crate::sim::body::entity_of;
use crate::sim::{ObjectIndex, Sim};

#[derive(Clone, Copy, Default)]
struct Fading {
    /// From 0 for opaque to 1 for fully faded.
    progress: f32,
    /// Seconds until it starts to return. This is what stops a grazing ray from making it flicker.
    hold: f32,
}

pub struct Fades {
    /// The objects of each group.
    groups: HashMap<u32, Vec<usize>>,
    /// By the index of the object, or of its group's first.
    active: BTreeMap<usize, Fading>,
    /// Where this frame's rays ended, and met something that fades.
    pub ray_ends: [Vec3; 2],
    pub ray_hits: Vec<Vec3>,
}

impl Fades {
    pub fn new(level: &Level) -> Self {
        let mut groups: HashMap<u32, Vec<usize>> = HashMap::new();
        for (index, object) in level.objects.iter().enumerate() {
            if let Some(group) = object.group {
                groups.entry(group).or_default().push(index);
            }
        }
        Self { groups, active: BTreeMap::new(), ray_ends: [Vec3::ZERO; 2], ray_hits: Vec::new() }
    }

    pub fn update(&mut self, sim: &Sim, camera: Vec3, feet: Vec3, dt: f32) {
        let settings = &sim.level.settings.fade;
        let in_the_way = self.cast_rays(sim, camera, feet);
        for &leader in &in_the_way {
            self.active.entry(leader).or_default();
        }
        let share_of_fade = |seconds: f32| seconds / settings.seconds.max(1e-6);
        self.active.retain(|leader, fading| {
            if in_the_way.contains(leader) {
                *fading = Fading { progress: (fading.progress + share_of_fade(dt)).min(1.0), hold: settings.hold };
            } else {
                fading.progress -= share_of_fade((dt - fading.hold).max(0.0));
                fading.hold = (fading.hold - dt).max(0.0);
            }
            fading.progress > 0.0
        });
    }

    fn cast_rays(&mut self, sim: &Sim, camera: Vec3, feet: Vec3) -> Vec<usize> {
        let can_fade = |_: ColliderHandle, collider: &Collider| {
            let Some(object) = sim.object(entity_of(collider)) else { return false };
            // These hide nothing though the rays cross them, so they must not fade a building that they are part of.
            let is_air = match object.kind {
                Kind::Pickup(_) | Kind::Checkpoint(_) | Kind::Goal(_) | Kind::Switch(_) => true,
                Kind::Water(_) => sim.touches.inside.contains(&entity_of(collider)),
                Kind::Block(_) | Kind::Model(_) | Kind::Crate(_) | Kind::Dots(_) | Kind::Lens(_) | Kind::Sign(_) => {
                    false
                }
            };
            object.fade && !object.hidden && !(is_air && object.group.is_some())
        };
        let query = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&can_fade));
        // What the near plane might cut through is in the way too, though no ray need cross it.
        let lens = Ball::new(CLEARANCE);
        let mut found: Vec<&Collider> =
            query.intersect_shape(Pose::from_translation(camera), &lens).map(|(_, collider)| collider).collect();
        self.ray_ends = sim.level.settings.fade.rays.to_array().map(|height| feet + Vec3::Y * height);
        self.ray_hits.clear();
        for end in self.ray_ends {
            let ray = Ray::new(camera, end - camera);
            for (_, collider, hit) in query.intersect_ray(ray, 1.0, true) {
                found.push(collider);
                self.ray_hits.push(ray.point_at(hit.time_of_impact));
            }
        }
        let indices = found.into_iter().filter_map(|collider| sim.component(entity_of(collider)));
        indices
            .map(|ObjectIndex(index)| sim.level.objects[index].group.map_or(index, |group| self.groups[&group][0]))
            .collect()
    }

    /// Each set of objects that is fading as one, and its opacity.
    pub fn iter<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = (&'a [usize], f32)> {
        let opacities = self.active.iter().map(|(leader, Fading { progress, .. })| {
            let members =
                level.objects[*leader].group.map_or(std::slice::from_ref(leader), |group| &self.groups[&group]);
            let eased = progress.smoothstep(0.0, 1.0);
            (members, (1.0 - eased) + level.settings.fade.opacity * eased)
        });
        opacities.filter(|(_, opacity)| *opacity < 1.0)
    }
}
