//! How a stream looks. Its trigger is a box, but it is drawn as a pool, a fall or a geyser, by its shape and flow.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter, Ray};

use super::extract::Shown;
use super::spray::{Brush, Column, Tint, each_life};
use super::transparent::TransparentQueue;
use crate::level::values::Color;
use crate::sim::Sim;
use crate::sim::components::{Dynamic, Hidden};
use crate::sim::objects::water::Stream;
use crate::sim::physics::entity_of;
use crate::sim::trigger::Trigger;

/// How fast a stream with no `flow` seems to fall, or to drift if it is flat, in m/s.
const APPARENT_FALL: f32 = 7.0;
const APPARENT_DRIFT: f32 = 0.15;
/// The least and the most speed at which a fall or geyser is drawn, in m/s.
const COLUMN_SPEED: [f32; 2] = [3.0, 16.0];
/// Metres within which a stream has all its spray, and beyond which it has none.
const SPRAY_RANGE: [f32; 2] = [18.0, 70.0];
/// Metres round each end of a fall within which it finds its lip and its landing.
const SEARCH: f32 = 0.6;
/// Of water that must not be touched, whatever colour it was given.
const HAZARD: Color = Color(0xd92b14);

/// A stream's box, with its axes swapped so that Y is the one nearest to upright, and Z the thinner of the others.
#[derive(Clone, Copy)]
pub struct Upright {
    pub centre: Vec3,
    pub rotation: Quat,
    pub size: Vec3,
}

impl Upright {
    pub fn new(pose: Pose, size: Vec3) -> Self {
        let axes = Mat3::from_quat(pose.rotation);
        let y = axes.row(1).abs().max_position();
        let (a, b) = ((y + 1) % 3, (y + 2) % 3);
        let (x, z) = if size[a] < size[b] { (b, a) } else { (a, b) };
        let up = axes.col(y) * axes.col(y).y.signum();
        let rotation = Quat::from_mat3(&Mat3::from_cols(axes.col(x), up, axes.col(x).cross(up)));
        Self { centre: pose.translation, rotation, size: vec3(size[x], size[y], size[z]) }
    }

    /// Whether water with this flow lies in the box, rather than falling or rising through it.
    pub fn is_pool(&self, flow: Vec3) -> bool {
        let is_flat = self.size.y < self.size.z / 2.0;
        is_flat || flow != Vec3::ZERO && (self.rotation.inverse() * flow).normalize_or_zero().y.abs() < 0.6
    }

    fn volume(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.size, self.rotation, self.centre)
    }

    pub fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// The middle of its top (1) or bottom (-1).
    pub fn end(&self, side: f32) -> Vec3 {
        self.centre + self.up() * side * self.size.y / 2.0
    }

    /// With its top (1) or bottom (-1) moved out by `metres`.
    fn extended(self, side: f32, metres: f32) -> Self {
        let metres = metres.max(0.01 - self.size.y);
        Self { centre: self.centre + self.up() * side * metres / 2.0, size: self.size + Vec3::Y * metres, ..self }
    }

    /// Turned about its Y.
    fn turned(self, quarters: u8) -> Self {
        let size = if quarters % 2 == 1 { self.size.zyx() } else { self.size };
        Self { rotation: self.rotation * Quat::from_rotation_y(FRAC_PI_2 * f32::from(quarters)), size, ..self }
    }

    /// A random place on the rounded rim of one end, and the way out from there.
    fn on_rim(&self, side: f32, random: &mut fastrand::Rng) -> (Vec3, Vec3) {
        let straight = (self.size.x - self.size.z).max(0.0);
        let mut outward = Vec2::from_angle(random.f32() * TAU);
        let mut along = outward.x.signum() / 2.0;
        if random.f32() * (straight + FRAC_PI_2 * self.size.z) < straight {
            (outward, along) = (Vec2::Y * outward.y.signum(), random.f32() - 0.5);
        }
        let outward = self.rotation * vec3(outward.x, 0.0, outward.y);
        (self.end(side) + self.rotation * Vec3::X * along * straight + outward * self.size.z / 2.0, outward)
    }
}

pub fn tint(stream: &Stream, opacity: f32, is_hazard: bool) -> Tint {
    Tint { color: if is_hazard { HAZARD } else { stream.color }.rgb().extend(opacity), is_hazard }
}

pub fn draw(sim: &Sim, stream: &Stream, shown: Shown, time: f64, queue: &mut TransparentQueue) {
    let shape = Upright::new(shown.pose, stream.size);
    let flow = shape.rotation.inverse() * stream.flow;
    let speed = if flow == Vec3::ZERO { APPARENT_FALL } else { flow.length().clamp(COLUMN_SPEED[0], COLUMN_SPEED[1]) };
    let mut brush = Brush { queue, tint: tint(stream, shown.opacity, shown.is_hazard), within: None };
    if shape.is_pool(stream.flow) {
        brush.tint.color.w *= shown.enabled;
        let drift = if flow.length() < APPARENT_DRIFT { Vec3::X * APPARENT_DRIFT } else { flow };
        brush.pool(shape.volume(), drift);
    } else if flow.y > 0.0 {
        // It rises from its nozzle as it is switched on.
        geyser(sim, shape.extended(1.0, shape.size.y * (shown.enabled - 1.0)), speed, time, &mut brush);
    } else {
        fall(sim, shape.extended(-1.0, shape.size.y * (shown.enabled - 1.0)), speed, time, &mut brush);
    }
}

/// How much of the spray at `place` to draw, from 0 to 1.
fn detail(place: Vec3, brush: &Brush<'_>) -> f32 {
    let [near, far] = SPRAY_RANGE;
    ((far - place.distance(brush.queue.camera.position)) / (far - near)).clamp(0.0, 1.0).powi(2)
}

fn geyser(sim: &Sim, shape: Upright, speed: f32, time: f64, brush: &mut Brush<'_>) {
    brush.column(shape.volume(), Column::Geyser { speed });
    let radius = shape.size.z / 2.0;
    let amount = detail(shape.end(1.0), brush) * (shape.size.x + shape.size.z + 1.5).min(8.0);
    let head = shape.end(1.0);
    each_life((amount * 2.0) as u32, 0.7, time, |age, random| {
        let (place, outward) = shape.on_rim(1.0, random);
        let width = (0.4 + 0.75 * radius).min(1.6) * (0.6 + 0.4 * random.f32());
        let arc = outward * age * width + Vec3::Y * width * (age * (1.3 - 1.7 * age) - 0.1);
        brush.puff(place.move_towards(head, radius * 0.3) + arc, width, age, random.f32());
    });
    each_life((amount * 4.0) as u32, 0.9, time, |age, random| {
        let (place, outward) = shape.on_rim(1.0, random);
        let thrown = (outward * (0.8 + 1.6 * random.f32()) + Vec3::Y * (2.0 + 3.0 * random.f32()))
            * (0.6 + 0.3 * radius.min(2.0));
        brush.drop(place, thrown, 0.9, (0.07 + 0.04 * radius.min(2.0)) * (1.0 + random.f32()), age);
    });
    if let Some(gap) = landing(sim, &shape, brush) {
        rings(&shape.extended(-1.0, gap), time, brush);
    }
}

fn fall(sim: &Sim, shape: Upright, speed: f32, time: f64, brush: &mut Brush<'_>) {
    let with_lip = if detail(shape.end(1.0), brush) > 0.0 { over_lip(sim, shape) } else { None };
    let shape = with_lip.unwrap_or(shape);
    let gap = landing(sim, &shape, brush);
    let shape = shape.extended(-1.0, gap.unwrap_or(0.0));
    brush.column(shape.volume(), Column::Fall { speed, has_lip: with_lip.is_some(), lands: gap.is_some() });
    if gap.is_none() {
        return;
    }
    rings(&shape, time, brush);
    let amount = detail(shape.end(-1.0), brush).sqrt() * (shape.size.x + shape.size.z).min(8.0);
    let force = (0.4 + 0.04 * speed + 0.025 * shape.size.y).min(1.6).min(shape.size.y / 2.0);
    each_life((amount * 3.5) as u32, 0.8, time, |age, random| {
        let (place, outward) = shape.on_rim(-1.0, random);
        let width = force * (1.2 + 0.9 * random.f32());
        let billow = outward * (0.25 + 0.45 * age) + Vec3::Y * (0.18 + age * random.f32() * 0.5);
        brush.puff(place + billow * width, width, age, random.f32());
    });
    each_life((amount * 2.0) as u32, 0.65, time, |age, random| {
        let (place, outward) = shape.on_rim(-1.0, random);
        let thrown = outward * (1.0 + 2.0 * random.f32()) + Vec3::Y * (3.5 + 2.0 * random.f32());
        brush.drop(place, thrown * force.sqrt(), 0.65, 0.1 * force * (1.0 + random.f32()), age);
    });
}

/// Ripples that spread from the foot of a column.
fn rings(shape: &Upright, time: f64, brush: &mut Brush<'_>) {
    let count = if detail(shape.end(-1.0), brush) > 0.0 { 3 } else { 0 };
    let spread = (0.9 * shape.size.x + 0.5).min(3.2);
    each_life(count, 1.7, time, |age, random| {
        let size = vec2(shape.size.x, shape.size.z) * 1.15 + spread * (0.25 + age);
        brush.ripple(shape.end(-1.0), shape.rotation, size, age, random.f32());
    });
}

/// The distance to the first wall, floor or pool along a ray that starts outside it, and whether that is a pool.
fn probe(sim: &Sim, from: Vec3, way: Vec3, range: f32) -> Option<(f32, bool)> {
    let holds_water = |_: ColliderHandle, collider: &Collider| {
        let entity = (collider.user_data != 0).then(|| sim.world.entity(entity_of(collider)).ok()).flatten();
        entity.filter(|entity| !entity.has::<Hidden>() && !entity.has::<Dynamic>()).is_some_and(|entity| {
            let is_pool = |stream: &Stream| Upright::new(*collider.position(), stream.size).is_pool(stream.flow);
            entity.get::<&Stream>().map_or(!entity.has::<Trigger>(), |stream| is_pool(&stream))
        })
    };
    let query = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&holds_water));
    let (collider, distance) = query.cast_ray(&Ray::new(from, way), range, true)?;
    Some((distance, sim.has::<Stream>(entity_of(&sim.physics.colliders[collider]))))
}

/// Metres below the bottom of the box at which it meets the sea, a pool or a floor. Negative if that is within it.
fn landing(sim: &Sim, shape: &Upright, brush: &Brush<'_>) -> Option<f32> {
    let (bottom, up) = (shape.end(-1.0), shape.up());
    let to_sea = sim.level.settings.sea.as_ref().map(|sea| (bottom.y - sea.height) / up.y);
    let to_sea = to_sea.filter(|gap| (-shape.size.y..SEARCH).contains(gap));
    let above = (2.0 * SEARCH).min(shape.size.y / 2.0);
    let is_near = detail(bottom, brush) > 0.0;
    let ground = is_near.then(|| probe(sim, bottom + up * above, -up, above + SEARCH)).flatten();
    to_sea.into_iter().chain(ground.map(|(distance, _)| distance - above)).reduce(f32::min)
}

/// The fall turned to have its lip toward -Z, and level with the pool that feeds it, if it pours over anything.
fn over_lip(sim: &Sim, shape: Upright) -> Option<Upright> {
    let sides = (0..4).map(|quarters| shape.turned(quarters)).filter(|side| side.size.z < side.size.x * 1.3);
    let with_ledge = sides.filter_map(|side| {
        let behind = side.end(1.0) + side.rotation * Vec3::NEG_Z * (side.size.z / 2.0 + SEARCH / 2.0);
        let (distance, is_pool) = probe(sim, behind + side.up() * SEARCH, -side.up(), 2.0 * SEARCH)?;
        Some((if is_pool && distance > 0.0 { side.extended(1.0, SEARCH - distance) } else { side }, is_pool))
    });
    // With a wall or a ceiling on both sides, it comes out of a slot.
    match with_ledge.collect::<Vec<(Upright, bool)>>().as_slice() {
        [(only, _)] => Some(*only),
        several => several.iter().find(|(_, is_pool)| *is_pool).map(|(side, _)| *side),
    }
}
