//! The spots worth trying to get to: along rims and walls, here and there on open floor, in streams
//! and at targets. They are surveyed a tile at a time, as the search comes near.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::f32::consts::TAU;

use glam::{IVec2, IVec3, Quat, Vec3, Vec3Swizzles, ivec2, vec3};
use hecs::Entity;
use rapier3d::prelude::*;

use super::crates::is_pushable;
use super::space::{Sample, SearchSpace, around_robot, samples_within};
use crate::level::mesh::Mesh;
use crate::level::shape::Form;
use crate::level::values::MAX_COORDINATE;
use crate::sim::character::TUNING;
use crate::sim::character::contacts::gather;
use crate::sim::character::move_and_slide::{contact_above, depth, is_walkable};
use crate::sim::components::{Model, Objective, Solid};
use crate::sim::objects::water::Stream;
use crate::sim::scaled_mesh::ScaledMesh;

/// Metres a side.
const TILE: i32 = 8;
/// Metres between spots on open floor, along a rim and in a stream. Beside walls it is 1.
pub const OPEN_SPACING: i32 = 4;
const RIM_SPACING: f32 = 1.25;
const STREAM_SPACING: f32 = 2.0;
const MAX_STREAM_SPOTS_A_SIDE: f32 = 24.0;
/// Metres. Two robots this close cannot have a wall between them.
const CELL: f32 = 0.5;
/// The most that a wall's normal has.
const UPRIGHT: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpotKind {
    Open,
    ByWall,
    Rim {
        outward: Vec3,
    },
    Stream,
    /// On a trigger that throws the robot, such as a spring.
    Launch,
    Target {
        entity: Entity,
    },
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub feet: Vec3,
    pub site: SpotKind,
    /// The sample that must be there, if it is one that can be elsewhere.
    pub sample: Option<usize>,
}

pub type Cell = (IVec3, Option<usize>);

impl Spot {
    pub fn cell(&self) -> Cell {
        ((self.feet / CELL).round().as_ivec3(), self.sample)
    }
}

#[derive(Default)]
pub struct Survey {
    tiles: HashMap<IVec2, Vec<Spot>>,
    /// Spots that came from whole entities and are not yet checked for room, with their samples.
    outlined: HashMap<IVec2, Vec<(Vec3, SpotKind, usize)>>,
    outlined_samples: HashSet<usize>,
}

fn tile_of(point: Vec3) -> IVec2 {
    (point.xz() / TILE as f32).floor().as_ivec2()
}

pub fn tiles_around(point: Vec3, radius: f32) -> impl Iterator<Item = IVec2> {
    let (low, high) = (tile_of(point - radius), tile_of(point + radius));
    (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |z| ivec2(x, z)))
}

impl Survey {
    /// The caller strikes out those that it is done with.
    pub fn spots(&mut self, tile: IVec2, space: &SearchSpace) -> &mut Vec<Spot> {
        let spots = self.tiles.remove(&tile).unwrap_or_else(|| self.survey(tile, space));
        self.tiles.entry(tile).or_insert(spots)
    }

    pub fn forget(&mut self, bounds: Aabb, space: &SearchSpace) {
        space.spend(self.tiles.len() as u64 / 20);
        let (low, high) = (tile_of(bounds.mins - 1.0), tile_of(bounds.maxs + 1.0));
        self.tiles.retain(|tile, _| tile.cmplt(low).any() || tile.cmpgt(high).any());
    }

    fn survey(&mut self, tile: IVec2, space: &SearchSpace) -> Vec<Spot> {
        let corner = vec3(tile.x as f32, 0.0, tile.y as f32) * TILE as f32;
        let column =
            Aabb::new(corner.with_y(space.sim.kill_plane), (corner + TILE as f32).with_y(2.0 * MAX_COORDINATE));
        let solids = samples_within(&space.solids, column.loosened(1.0));
        for &sample in solids.iter().chain(&samples_within(&space.sensors, column)) {
            if !space.is_exhausted() && self.outlined_samples.insert(sample) {
                for (point, site) in outline(space, sample) {
                    space.spend(1);
                    self.outlined.entry(tile_of(point)).or_default().push((point, site, sample));
                }
            }
        }
        let mut points = self.outlined.get(&tile).cloned().unwrap_or_default();
        let is_model = |&sample: &usize| ScaledMesh::of(space.samples[sample].collider.shape()).is_some();
        let may_have_walls = solids.len() > 1 || solids.iter().any(is_model);
        for (x, z) in (0..TILE).flat_map(|x| (0..TILE).map(move |z| (x, z))) {
            let is_open = x % OPEN_SPACING == 0 && z % OPEN_SPACING == 0;
            if is_open || may_have_walls {
                let site = if is_open { SpotKind::Open } else { SpotKind::ByWall };
                let floors = floors_at(space, corner + vec3(x as f32, 0.0, z as f32));
                points.extend(floors.into_iter().map(|(point, sample)| (point, site, sample)));
            }
        }
        space.spend(points.len() as u64 + 1);

        let mut cells = HashSet::new();
        let spots = points.into_iter().take_while(|_| !space.is_exhausted()).filter_map(|(point, site, sample)| {
            if matches!(site, SpotKind::Stream | SpotKind::Launch | SpotKind::Target { .. }) {
                return Some(Spot { feet: point, site, sample: Some(sample) });
            }
            let sample = space.movable(sample);
            let feet = footing(space, point, sample)?;
            let spot = Spot { feet, site, sample };
            let is_new = feet.y > space.sim.kill_plane && !cells.contains(&spot.cell());
            (is_new && (site != SpotKind::ByWall || is_by_wall(space, feet, sample)) && cells.insert(spot.cell()))
                .then_some(spot)
        });
        spots.collect()
    }
}

/// Every surface that faces up on the upright line through `point`.
pub fn floors_at(space: &SearchSpace, point: Vec3) -> Vec<(Vec3, usize)> {
    const MAX_STOREYS: usize = 64;
    let solids = space.solids.query_pipeline();
    let line = Aabb::new(point.with_y(space.sim.kill_plane), point.with_y(2.0 * MAX_COORDINATE));
    let mut floors = Vec::new();
    for (_, collider) in solids.intersect_aabb_conservative(line) {
        space.spend(2);
        let sample = collider.user_data as usize;
        let mut ray = Ray::new(point.with_y(space.samples[sample].bounds.maxs.y + 1.0), Vec3::NEG_Y);
        for _ in 0..if ScaledMesh::of(collider.shape()).is_some() { MAX_STOREYS } else { 1 } {
            let Some(hit) = collider.shape().cast_ray_and_get_normal(collider.position(), &ray, f32::MAX, true) else {
                break;
            };
            floors.extend((is_walkable(hit.normal)).then_some((ray.point_at(hit.time_of_impact), sample)));
            ray.origin.y -= hit.time_of_impact + 0.05;
        }
    }
    floors
}

/// Where the robot can stand near `point`. Moving points out of walls is what puts spots in doorways.
pub fn footing(space: &SearchSpace, point: Vec3, sample: Option<usize>) -> Option<Vec3> {
    /// Metres.
    const MAX_SHIFT: f32 = 0.9;
    const TOUCHING: f32 = 0.01;
    let (radius, step) = (TUNING.radius, TUNING.step_height);
    space.with_solids(sample.as_slice(), |solids| {
        let mut feet = point;
        for _ in 0..4 {
            let pieces = gather(solids, around_robot(feet, TOUCHING));
            let contacts = pieces.iter().map(|piece| contact_above(piece, feet, step));
            let nearest = contacts.min_by(|a, b| a.distance.total_cmp(&b.distance));
            if let Some(wall) = nearest.filter(|wall| depth(wall) > TOUCHING) {
                feet += wall.normal.with_y(0.0).try_normalize()? * depth(&wall);
                if feet.distance(point) > MAX_SHIFT {
                    return None;
                }
                continue;
            }
            let centre = feet + Vec3::Y * (radius + step);
            let hits = pieces.iter().filter_map(|piece| piece.cast_ball(centre, radius, Vec3::NEG_Y, 2.0 * step));
            let (drop, _) = hits.filter(|(_, hit)| is_walkable(hit.normal)).min_by(|a, b| a.0.total_cmp(&b.0))?;
            return Some(feet + Vec3::Y * (step - drop));
        }
        None
    })
}

fn is_by_wall(space: &SearchSpace, feet: Vec3, sample: Option<usize>) -> bool {
    /// Metres.
    const BESIDE: f32 = 0.7;
    space.with_solids(sample.as_slice(), |solids| {
        let pieces = gather(solids, around_robot(feet, BESIDE));
        let mut contacts = pieces.iter().map(|piece| contact_above(piece, feet, TUNING.step_height));
        contacts.any(|contact| !is_walkable(contact.normal) && depth(&contact) > -BESIDE)
    })
}

fn outline(space: &SearchSpace, sample: usize) -> Vec<(Vec3, SpotKind)> {
    let (sim, Sample { entity, pose, bounds, collider, on_touch, is_hazard, .. }) =
        (&space.sim, &space.samples[sample]);
    let foot = bounds.center().with_y(bounds.mins.y);
    let mut points: Vec<(Vec3, SpotKind)> = Vec::new();
    if sim.has::<Solid>(*entity) {
        points = match sim.component(*entity) {
            Some(Model::Meshes { meshes, scale, .. }) => {
                let meshes = meshes.map(|mesh| &sim.assets.scene.meshes[mesh as usize]);
                meshes.flat_map(|mesh| rim(mesh, |local| *pose * (local * scale))).collect()
            }
            _ => {
                let size = collider.shape().compute_local_aabb().extents();
                rim(&Form::Box.mesh(), |local| *collider.position() * (local * size))
            }
        };
    }
    if let Some(model) = ScaledMesh::of(collider.shape()) {
        space.spend(model.triangle_count() as u64 / 2);
        // A fine mesh has far more corners than there is room to stand on.
        let mut cells = HashSet::new();
        points.retain(|(point, _)| cells.insert((*point / CELL).round().as_ivec3()));
    }
    if *is_hazard {
        points = beside_hazard(space, collider, bounds);
    }
    if sim.has::<Objective>(*entity) || is_pushable(sim, *entity) || space.samples[sample].is_brittle {
        points.push((foot, SpotKind::Target { entity: *entity }));
    }
    if on_touch.is_some() {
        // Round its edge, since a launch from the far side carries furthest.
        let radius = bounds.half_extents().xz().min_element() + TUNING.radius / 2.0;
        let edge = (0..8).map(|eighth| Quat::from_rotation_y(eighth as f32 * TAU / 8.0) * Vec3::X * radius);
        points.extend(edge.chain([Vec3::ZERO]).map(|offset| (foot + offset, SpotKind::Launch)));
    }
    if let Some(Stream { size, .. }) = sim.component(*entity) {
        let counts = (size / STREAM_SPACING).ceil().min(Vec3::splat(MAX_STREAM_SPOTS_A_SIDE));
        let along = |count: f32| (0..count as u32).map(move |index| (index as f32 + 0.5) / count - 0.5);
        let layer = move |y: f32| along(counts.x).flat_map(move |x| along(counts.z).map(move |z| vec3(x, y, z)));
        points.extend(along(counts.y).flat_map(layer).map(|local| (*pose * (local * size), SpotKind::Stream)));
    }
    points
}

/// The floor all round a hazard, which is a rim to jump from as that of a pit is.
fn beside_hazard(space: &SearchSpace, collider: &Collider, bounds: &Aabb) -> Vec<(Vec3, SpotKind)> {
    /// Metres, beyond the nearest that the robot can stand.
    const CLEARANCE: f32 = 0.2;
    let local = collider.shape().compute_local_aabb();
    let edge = rim(&Form::Box.mesh(), |corner| *collider.position() * (local.center() + corner * local.extents()));
    let beside = |(point, site): (Vec3, SpotKind)| {
        let away = if let SpotKind::Rim { outward } = site { outward } else { Vec3::ZERO };
        let floors = floors_at(space, point + away * TUNING.radius).into_iter().map(|(floor, _)| floor.y);
        let heights = bounds.mins.y - TUNING.height..bounds.maxs.y + TUNING.step_height;
        floors.filter(move |floor| heights.contains(floor)).map(move |floor| {
            // Its round foot lets it stand closer to what is low.
            let under = (TUNING.radius - (point.y - floor)).clamp(0.0, TUNING.radius);
            let gap = (TUNING.radius.powi(2) - under.powi(2)).sqrt() + CLEARANCE;
            ((point + away * gap).with_y(floor), SpotKind::Rim { outward: -away })
        })
    };
    edge.into_iter().flat_map(beside).collect()
}

/// Points along the edges at which a mesh's walkable surface ends, corners first. The edges of steep
/// faces count too, since the robot can balance on a ridge.
fn rim(mesh: &Mesh, place: impl Fn(Vec3) -> Vec3) -> Vec<(Vec3, SpotKind)> {
    let points: Vec<Vec3> = mesh.vertices.iter().map(|vertex| place(vertex.position)).collect();
    let mut edges = BTreeMap::new();
    for &[a, b, c] in &mesh.triangles {
        let [p, q, r] = [a, b, c].map(|index| points[index as usize]);
        let normal = (q - p).cross(r - p).normalize_or_zero();
        if normal.y > UPRIGHT {
            let is_floor = is_walkable(normal);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                // An edge between two triangles of a kind is no rim.
                if edges.remove(&(is_floor, to, from)).is_none() {
                    edges.insert((is_floor, from, to), (points[from as usize], points[to as usize]));
                }
            }
        }
    }
    let (mut corners, mut between) = (Vec::new(), Vec::new());
    for (from, to) in edges.into_values() {
        let site = SpotKind::Rim { outward: (to - from).cross(Vec3::Y).normalize_or_zero() };
        let count = (from.distance(to) / RIM_SPACING).ceil().min(2.0 * MAX_COORDINATE);
        corners.push((from, site));
        between.extend((1..count as u32).map(|index| (from.lerp(to, index as f32 / count), site)));
    }
    [corners, between].concat()
}
