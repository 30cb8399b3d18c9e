//! Where crates can be pushed to.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use glam::{IVec2, Vec3, Vec3Swizzles, ivec2};
use hecs::Entity;
use rapier3d::prelude::{Aabb, ColliderHandle, Ray};

use super::space::{Sample, SearchSpace, samples_within};
use crate::level::kinds::SwitchKind;
use crate::sim::Sim;
use crate::sim::character::contacts::sweep_ball;
use crate::sim::components::Dynamic;
use crate::sim::objects::switch::Switch;
use crate::sim::player::can_push;

/// Metres between the positions tried, and the most that are tried for one crate.
const STRIDE: f32 = 0.5;
const MAX_POSITIONS: usize = 40_000;
/// Metres. A crate catches on a higher step.
const KERB: f32 = 0.1;

pub fn is_pushable(sim: &Sim, entity: Entity) -> bool {
    let is_light = |collider: ColliderHandle| can_push(&sim.physics.colliders[collider]);
    sim.has::<Dynamic>(entity) && sim.component(entity).is_some_and(is_light)
}

/// For each square of floor that a crate can get to, the heights of the crate's bottom and top.
#[derive(Default)]
pub struct Territory(HashMap<IVec2, Vec<(f32, f32)>>);

fn square(point: Vec3) -> IVec2 {
    (point.xz() / STRIDE).round().as_ivec2()
}

impl Territory {
    /// Slides a crate everywhere that it can go. Gives the plates that it presses, and the bounds
    /// of where no crate of its height had been.
    pub fn spread(&mut self, space: &SearchSpace, sample: usize) -> (BTreeSet<Entity>, Option<Aabb>) {
        let bounds = space.samples[sample].bounds;
        let half = space.samples[sample].collider.shape().compute_local_aabb().half_extents();
        // Slimmer than the crate, so that a doorway need not line up with the positions tried.
        let radius = (half.min_element() - STRIDE / 2.0).max(half.min_element() / 2.0);
        let mut queue = VecDeque::from([bounds.center().with_y(bounds.mins.y)]);
        let (mut plates, mut count) = (BTreeSet::new(), 0);
        let (mut gained, mut ridden) = (Aabb::new_invalid(), HashSet::new());
        while let Some(base) = queue.pop_front().filter(|_| count < MAX_POSITIONS && !space.is_exhausted()) {
            if self.covers(base, 2.0 * half.y) {
                continue;
            }
            count += 1;
            space.spend(12);
            gained.take_point(base);
            self.0.entry(square(base)).or_default().push((base.y, base.y + 2.0 * half.y));
            let centre = base + Vec3::Y * half.y;
            let is_plate =
                |&entity: &Entity| space.sim.component::<Switch>(entity).is_some_and(|it| it.kind == SwitchKind::Plate);
            let under = samples_within(&space.sensors, Aabb::from_half_extents(centre, half));
            plates.extend(under.into_iter().map(|sample| space.samples[sample].entity).filter(is_plate));
            for way in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
                let next = centre + way * STRIDE;
                if !self.covers(base + way * STRIDE, 2.0 * half.y)
                    && space.with_solids(&[], |solids| sweep_ball(solids, centre, next, radius)) > STRIDE - 0.01
                {
                    let Some((floor, sample)) = floor_under(space, next, base.y) else { continue };
                    queue.push_back(floor);
                    // A mover takes it anywhere on its path.
                    let Sample { entity, pose, .. } = space.samples[sample];
                    let stops = space.samples_of[&entity].iter().map(|&stop| space.samples[stop].pose);
                    if stops.len() > 1 && ridden.insert(entity) {
                        queue.extend(stops.map(|stop| stop * pose.inverse_transform_point(floor)));
                    }
                }
            }
        }
        (plates, (count > 0).then_some(gained))
    }

    fn covers(&self, base: Vec3, height: f32) -> bool {
        let mut crates = self.0.get(&square(base)).into_iter().flatten();
        crates.any(|(bottom, top)| (bottom - base.y).abs() < STRIDE && (top - bottom - height).abs() < 0.01)
    }

    /// The top of the tallest crate that can be brought to a robot standing at `feet`.
    pub fn top_near(&self, feet: Vec3) -> Option<f32> {
        let squares = (-2..=2).flat_map(|x| (-2..=2).map(move |z| square(feet) + ivec2(x, z)));
        let crates = squares.filter_map(|square| self.0.get(&square)).flatten();
        crates.filter(|(bottom, _)| (bottom - feet.y).abs() < 2.0 * KERB).map(|&(_, top)| top).reduce(f32::max)
    }
}

/// Where a crate that slides off a floor at `height` comes to rest, and on which sample, unless a step stops it or it is lost.
fn floor_under(space: &SearchSpace, centre: Vec3, height: f32) -> Option<(Vec3, usize)> {
    const LEVEL: f32 = 0.999;
    let ray = Ray::new(centre, Vec3::NEG_Y);
    let solids = space.solids.query_pipeline();
    // A gate that can open is no floor, but a bridge that can appear is.
    let floors = solids.intersect_ray(ray, centre.y - space.sim.kill_plane, true).filter(|(_, collider, hit)| {
        space.spend(1);
        let sample = collider.user_data as usize;
        space.movable(sample).is_none()
            || (centre.y - hit.time_of_impact < height + KERB && !is_pushable(&space.sim, space.samples[sample].entity))
    });
    let (_, collider, hit) = floors.min_by(|a, b| a.2.time_of_impact.total_cmp(&b.2.time_of_impact))?;
    let floor = ray.point_at(hit.time_of_impact);
    (floor.y < height + KERB || (hit.time_of_impact > 0.0 && hit.normal.y < LEVEL))
        .then_some((floor, collider.user_data as usize))
}
