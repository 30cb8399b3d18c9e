//! What the robot does to the sea and to pools: a splash as it goes in, rings as it stands, and a wake as it wades.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use hecs::Entity;

use super::spray::{Brush, Column, Tint};
use super::streams::{self, Upright};
use super::transparent::TransparentQueue;
use crate::scene::sound::Cue;
use crate::sim::character::TUNING;
use crate::sim::components::{Hidden, Transform};
use crate::sim::hazard::Hazard;
use crate::sim::objects::water::Stream;
use crate::sim::{DT, Sim};

/// Seconds that each lasts.
const SPLASH_LIFE: f32 = 0.7;
const RING_LIFE: f32 = 1.5;
const WAKE_LIFE: f32 = 0.8;
/// Ticks between rings, and between the marks of a wake.
const RING_TICKS: u64 = 32;
const WAKE_TICKS: u64 = 4;
/// In m/s: the least speed through the water that leaves a wake, and the least fall that makes a splash.
const WAKE_SPEED: f32 = 1.0;
const SPLASH_SPEED: f32 = 2.0;

/// The water's surface where the robot is.
#[derive(Clone, Copy)]
struct Waterline {
    point: Vec3,
    /// Turns +Y to its normal.
    rotation: Quat,
    flow: Vec3,
    tint: Tint,
    /// `None` for the sea.
    pool: Option<Upright>,
}

#[derive(Clone, Copy)]
enum Mark {
    /// `size` is 1 for the hardest fall.
    Splash {
        size: f32,
    },
    Ring,
    /// `velocity` is the robot's, through the water.
    Wake {
        velocity: Vec3,
    },
}

struct WaterMark {
    mark: Mark,
    at: Waterline,
    seconds: f32,
    seed: u64,
}

#[derive(Default)]
pub struct Wake {
    marks: Vec<WaterMark>,
    was_in_water: bool,
    /// Downward, at the last tick. A shallow pool's floor may have stopped the robot by the time that it is wet.
    fall_speed: f32,
}

/// The highest surface that the feet are under.
fn waterline(sim: &Sim, feet: Vec3) -> Option<Waterline> {
    let sea = sim.level.settings.sea.as_ref().map(|sea| Waterline {
        point: feet.with_y(sea.height),
        rotation: Quat::IDENTITY,
        flow: Vec3::ZERO,
        tint: Tint { color: sea.color.rgb().lerp(sea.foam.rgb(), 0.3).extend(1.0), is_hazard: false },
        pool: None,
    });
    let pool = |&entity: &Entity| {
        let stream = sim.component::<Stream>(entity).filter(|_| !sim.has::<Hidden>(entity))?;
        let shape = Upright::new(sim.component::<Transform>(entity)?.current, stream.size);
        let point = feet + Vec3::Y * (shape.end(1.0) - feet).dot(shape.up()) / shape.up().y;
        let (flow, tint) =
            (stream.flow.reject_from_normalized(shape.up()), streams::tint(&stream, 1.0, sim.has::<Hazard>(entity)));
        shape.is_pool(stream.flow).then_some(Waterline {
            point,
            rotation: shape.rotation,
            flow,
            tint,
            pool: Some(shape),
        })
    };
    let surfaces = sea.into_iter().chain(sim.triggers.inside.iter().filter_map(pool));
    surfaces.filter(|surface| surface.point.y > feet.y).max_by(|a, b| a.point.y.total_cmp(&b.point.y))
}

impl Wake {
    /// Gives the sound of going into the sea. A pool's comes with its trigger's event.
    pub fn after_tick(&mut self, sim: &Sim) -> Option<Cue> {
        let Transform { previous, current } = sim.component(sim.player)?;
        let (feet, velocity) = (current.translation, (current.translation - previous.translation) / DT);
        let fall_speed = std::mem::replace(&mut self.fall_speed, -velocity.y).max(-velocity.y);
        let found = waterline(sim, feet);
        let goes_in = !std::mem::replace(&mut self.was_in_water, found.is_some());
        let at = found?;
        let mut add = |mark: Mark| self.marks.push(WaterMark { mark, at, seconds: 0.0, seed: sim.tick });
        let through = (velocity - at.flow).with_y(0.0);
        if goes_in && fall_speed > SPLASH_SPEED {
            add(Mark::Splash {
                size: (fall_speed / TUNING.max_fall_speed).min(1.0) * if at.pool.is_none() { 1.0 } else { 0.5 },
            });
        } else if at.point.y < feet.y + TUNING.height {
            // Carried along by a current, it still churns the water.
            let churn = if through.length() > WAKE_SPEED { through } else { velocity.with_y(0.0) };
            if churn.length() > WAKE_SPEED && sim.tick.is_multiple_of(WAKE_TICKS) {
                add(Mark::Wake { velocity: churn });
            } else if churn.length() <= WAKE_SPEED && sim.tick.is_multiple_of(RING_TICKS) {
                add(Mark::Ring);
            }
        }
        (goes_in && at.pool.is_none() && velocity != Vec3::ZERO).then_some(Cue::Splash)
    }

    /// Seconds since the robot fell into the sea, if the marks of that are still there.
    pub fn since_sea_splash(&self) -> Option<f32> {
        let is_splash = |placed: &&WaterMark| placed.at.pool.is_none() && matches!(placed.mark, Mark::Splash { .. });
        self.marks.iter().rfind(is_splash).map(|placed| placed.seconds)
    }

    pub fn update(&mut self, dt: f32) {
        self.marks.retain_mut(|placed| {
            placed.seconds += dt;
            placed.seconds < RING_LIFE
        });
    }

    pub fn draw(&self, queue: &mut TransparentQueue) {
        for &WaterMark { mark, at, seconds, seed } in &self.marks {
            let brush = &mut Brush { queue, tint: at.tint, within: at.pool };
            let random = &mut fastrand::Rng::with_seed(seed);
            // A current carries marks only a little way, or they would run out of the end of their pool.
            let at = Waterline { point: at.point + at.flow.clamp_length_max(1.0) * seconds, ..at };
            match mark {
                Mark::Splash { size } => splash(at, size, seconds, random, brush),
                Mark::Ring => ring(at, 2.4, seconds / RING_LIFE, random, brush),
                Mark::Wake { velocity } => wake(at, velocity, seconds / WAKE_LIFE, random, brush),
            }
        }
    }
}

/// It spreads quickly at first, to `width` metres.
fn ring(at: Waterline, width: f32, age: f32, random: &mut fastrand::Rng, brush: &mut Brush<'_>) {
    let seed = random.f32();
    if (0.0..1.0).contains(&age) {
        let width = 0.5 + (width - 0.5) * age * (2.0 - age);
        brush.ripple(at.point, at.rotation, Vec2::splat(width), age, seed);
    }
}

/// One of a line of parting waves, which make a V, and the drops that the legs kick up.
fn wake(at: Waterline, velocity: Vec3, age: f32, random: &mut fastrand::Rng, brush: &mut Brush<'_>) {
    if age >= 1.0 {
        return;
    }
    let heading = Quat::from_rotation_y(velocity.x.atan2(velocity.z));
    let tilt = Quat::from_rotation_arc(Vec3::Y, at.rotation * Vec3::Y);
    let size = Vec2::new(0.7 + 2.4 * age, 1.3 + 1.0 * age);
    brush.wake(at.point, tilt * heading, size, age, random.f32());
    for side in [-1.0, 1.0] {
        let outward = heading * Vec3::X * side;
        let thrown = outward * (0.8 + random.f32()) + velocity * 0.3 + Vec3::Y * (2.2 + random.f32());
        if age < 0.55 {
            brush.drop(at.point + outward * 0.2, thrown, WAKE_LIFE * 0.55, 0.08 + 0.06 * random.f32(), age / 0.55);
        }
    }
}

fn splash(at: Waterline, size: f32, seconds: f32, random: &mut fastrand::Rng, brush: &mut Brush<'_>) {
    let (width, height) = (1.5 + 3.0 * size, 0.6 + 4.0 * size);
    for delay in [0.0, 0.15, 0.35] {
        ring(at, width * 1.7, (seconds - delay) / (RING_LIFE - 0.35), random, brush);
    }
    let age = seconds / SPLASH_LIFE;
    if age >= 1.0 {
        return;
    }
    let centre = at.point + Vec3::Y * height / 2.0;
    let volume = Affine3A::from_translation(centre) * Affine3A::from_scale(vec3(width, height, width));
    // In a pool the robot still stands where the spout would rise.
    brush.column(volume, Column::Splash { age, has_spout: at.pool.is_none() });
    for _ in 0..(10.0 + 20.0 * size) as u32 {
        let around = Vec2::from_angle(random.f32() * TAU);
        let outward = vec3(around.x, 0.0, around.y);
        let thrown = outward * width * (0.3 + 0.7 * random.f32()) + Vec3::Y * (3.5 + 7.0 * size * random.f32());
        brush.drop(
            at.point + outward * width / 5.0,
            thrown,
            SPLASH_LIFE,
            (0.1 + 0.14 * size) * (0.7 + random.f32()),
            age,
        );
    }
}
