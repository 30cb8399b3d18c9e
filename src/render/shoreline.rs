//! Finds where meshes cut the surface of the sea or of a pool. `shore.wgsl` draws the distance from those lines.

use std::collections::HashMap;

use glam::{Affine3A, I64Vec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4, vec3, vec4};

use super::batches::{Draw, DynamicInstances};
use super::cull::{Aabb, Frustum};
use super::meshes::{MeshHandle, Meshes};
use crate::level::mesh::Mesh;
use crate::scene::water::WaterForm;
use crate::scene::{Frame, Instance, MeshInstance, StaticScene, Transparent};

/// Metres from the shore that its foam and waves reach.
const SEA_REACH: f32 = 2.6;
const POOL_REACH: f32 = 0.75;
/// Metres from the camera beyond which there is no foam.
const RANGE: f32 = 130.0;
/// Metres above the surface at which meshes are cut, so that a floor flush with it is no shore.
const CLEARANCE: f32 = 0.004;
/// Metres of the dry side that are covered too, which leaves no crack along the shore.
const OVERLAP: f32 = 0.1;

/// From start to end, as x and z on a surface.
type Segment = [Vec2; 2];

/// A flat sheet of water.
struct Surface {
    /// Rigid. The water lies at y = 0.
    to_world: Affine3A,
    /// In its own frame, with the foam's reach added.
    half_size: Vec2,
    reach: f32,
    /// What the shaders tell it from others by.
    height: f32,
}

/// Where one instance cuts one surface.
struct Shore {
    bounds: Aabb,
    stretches: Vec<Instance>,
}

impl Surface {
    fn sea(height: f32) -> Self {
        Self { to_world: Affine3A::from_translation(Vec3::Y * height), half_size: Vec2::MAX, reach: SEA_REACH, height }
    }

    fn pool(volume: Affine3A) -> Self {
        let (size, rotation, centre) = volume.to_scale_rotation_translation();
        let to_world = Affine3A::from_rotation_translation(rotation, volume.transform_point3(Vec3::Y / 2.0));
        Self { to_world, half_size: size.xz() / 2.0 + POOL_REACH / 2.0, reach: POOL_REACH, height: centre.y }
    }

    fn shores<'a>(&self, parts: impl Iterator<Item = &'a MeshInstance>, frame: &Frame, meshes: &Meshes) -> Vec<Shore> {
        let from_world = self.to_world.inverse();
        let shore = |&MeshInstance { mesh, instance }: &MeshInstance| {
            let bounds = meshes.bounds(meshes.handle(mesh), &instance);
            let Aabb { centre, half } = bounds.transformed(from_world);
            let touches = (centre.abs() - half).cmple(Vec3A::new(self.half_size.x, CLEARANCE, self.half_size.y));
            touches.all().then(|| Shore {
                bounds: Aabb { half: bounds.half + self.reach, ..bounds },
                stretches: self.stretches(&cut(&frame.assets.meshes[mesh as usize], from_world * instance.transform())),
            })
        };
        parts.filter_map(shore).collect()
    }

    /// Joins the segments that run straight on, and gives each only as much of its corners as it needs, since a
    /// round leg would otherwise be drawn over once for each of its sides.
    fn stretches(&self, segments: &[Segment]) -> Vec<Instance> {
        let key = |point: Vec2| (point * 1e4).round().as_i64vec2();
        // The segments that end at each point, and those that start there.
        let mut joints: HashMap<I64Vec2, [Vec<Segment>; 2]> = HashMap::new();
        for &segment in segments {
            joints.entry(key(segment[1])).or_default()[0].push(segment);
            joints.entry(key(segment[0])).or_default()[1].push(segment);
        }
        // Where more than two meet, as on a two-sided mesh, each counts as a loose end.
        let joint = |point: Vec2| match joints[&key(point)].each_ref().map(Vec::as_slice) {
            [[before], [after]] => Some((*before, *after)),
            _ => None,
        };
        let heading = |[start, end]: Segment| (end - start).normalize();
        let stretch = |&[start, mut end]: &Segment| {
            let along = heading([start, end]);
            let is_straight = |other: &Segment| heading(*other).abs_diff_eq(along, 1e-4);
            let before = joint(start).map(|(before, _)| before);
            if before.filter(is_straight).is_some() {
                return None;
            }
            while let Some(next) = joint(end).map(|(_, next)| next).filter(is_straight) {
                end = next[1];
            }
            // Radians by which the shore turns away from the water.
            let turn = |from: Vec2, to: Vec2| to.angle_to(from).clamp(0.0, std::f32::consts::FRAC_PI_2);
            let after = joint(end).map(|(_, next)| turn(along, heading(next)).sin());
            let is_sharp = before.is_none_or(|before| heading(before).dot(along) < -0.01);
            let behind = if before.is_some() && after.is_some() { OVERLAP } else { self.reach };
            let margins = vec3(f32::from(is_sharp), after.unwrap_or(1.0), 0.0) * self.reach + OVERLAP / 4.0;
            self.place(start, end, margins.with_z(behind))
        };
        segments.iter().filter_map(stretch).collect()
    }

    /// The instance for the part of a stretch that lies on the surface.
    fn place(&self, start: Vec2, end: Vec2, margins: Vec3) -> Option<Instance> {
        let (along, length) = (end - start).normalize_and_length();
        let [low, high] = [-self.half_size, self.half_size].map(|side| (side - start) / along);
        let (from, to) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(length));
        let flat = |vector: Vec2| Vec3A::new(vector.x, 0.0, vector.y);
        let local = Affine3A::from_cols(flat(along), flat(along.perp()), Vec3A::Y, flat(start + along * from));
        let params = vec4(to - from, self.reach, self.height, 0.0);
        (from < to).then(|| Instance::new(self.to_world * local, Vec4::from((margins, 0.0)), params))
    }
}

/// The segments in which `mesh` crosses y = 0. Each has the outside toward its `perp`.
fn cut(mesh: &Mesh, transform: Affine3A) -> Vec<Segment> {
    let points: Vec<Vec3> =
        mesh.vertices.iter().map(|vertex| transform.transform_point3(vertex.position) - Vec3::Y * CLEARANCE).collect();
    // Worked from the dry end, so that the two triangles on an edge agree to the last bit.
    let crossing = |dry: Vec3, wet: Vec3| {
        (dry.y > 0.0 && wet.y <= 0.0).then(|| dry.xz() + (wet - dry).xz() * (dry.y / (dry.y - wet.y)))
    };
    let segment = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| points[index as usize]);
        let edges = [(a, b), (b, c), (c, a)];
        let start = edges.iter().find_map(|&(from, to)| crossing(from, to))?;
        let end = edges.iter().find_map(|&(from, to)| crossing(to, from))?;
        (start.distance(end) > 3e-4).then_some([start, end])
    };
    mesh.triangles.iter().filter_map(segment).collect()
}

/// The shores of what never moves, which are found when a surface is first seen and kept while it stays put.
#[derive(Default)]
pub struct Shorelines {
    sea: Option<Vec<Shore>>,
    /// By the bits of the pool's transform.
    pools: HashMap<[u32; 12], Vec<Shore>>,
    despawned_count: usize,
}

impl Shorelines {
    /// One draw for all the shores in view, or `None` if there is no water to have any.
    pub fn visible(
        &mut self,
        baked: &StaticScene,
        frame: &Frame,
        meshes: &Meshes,
        frustum: &Frustum,
        dynamic: &mut DynamicInstances,
    ) -> Option<Draw> {
        let gone = &frame.despawned.opaque;
        if self.despawned_count != gone.len() {
            *self = Self { despawned_count: gone.len(), ..Self::default() };
        }
        let still_shores = |surface: &Surface| {
            let mut is_gone = vec![false; baked.opaque.len()];
            gone.iter().for_each(|&index| is_gone[index as usize] = true);
            let parts = baked.opaque.iter().zip(is_gone).filter_map(|(part, is_gone)| (!is_gone).then_some(part));
            surface.shores(parts, frame, meshes)
        };
        let is_seen = |bounds: Aabb| frustum.intersects(bounds) && bounds.distance(frustum.eye) < RANGE;
        let mut draw: Option<Draw> = None;
        let mut add = |surface: &Surface, still: &[Shore]| {
            let moving = frame.opaque.iter().chain(&frame.faded);
            let moving = surface.shores(moving, frame, meshes);
            let seen = still.iter().chain(&moving).filter(|shore| is_seen(shore.bounds));
            let added = dynamic.add_all(MeshHandle::QUAD, seen.flat_map(|shore| &shore.stretches));
            draw.get_or_insert(added.clone()).instances.end = added.instances.end;
        };

        if let Some(sea) = &baked.settings.sea {
            let surface = Surface::sea(sea.height);
            add(&surface, self.sea.get_or_insert_with(|| still_shores(&surface)));
        }
        let mut kept = std::mem::take(&mut self.pools);
        for item in &frame.transparent {
            let Transparent::Water(WaterForm::Pool, pool) = item else { continue };
            let key = pool.transform().to_cols_array().map(f32::to_bits);
            self.pools.extend(kept.remove_entry(&key));
            if is_seen(meshes.bounds(MeshHandle::CUBE, pool)) {
                let surface = Surface::pool(pool.transform());
                add(&surface, self.pools.entry(key).or_insert_with(|| still_shores(&surface)));
            }
        }
        // A pool that is out of range still reads the map.
        let has_pool = || frame.transparent.iter().any(|item| matches!(item, Transparent::Water(WaterForm::Pool, _)));
        draw.or_else(|| has_pool().then(|| dynamic.add_all(MeshHandle::QUAD, [])))
    }
}
