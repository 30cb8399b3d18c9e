//! A level made in code, in which F throws physics balls that vanish after a few seconds.
//!
//!     cargo run --example throw_balls
//!
//! An entity is only its components: a `Model` gets it drawn, a `CollisionShape` gives it a collider,
//! `Solid` makes that block things, and `Dynamic` hands it to rapier.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use hecs::Entity;
use inkfall::app::{self, KeyCode};
use inkfall::level::kinds::{Finish, Shape};
use inkfall::level::values::Color;
use inkfall::level::{Level, Source};
use inkfall::sim::components::{CollisionShape, Dynamic, Fade, Model, Name, Solid, Transform};
use inkfall::sim::objects::sign::Sign;
use inkfall::sim::{Sim, ticks};

/// Metres, and metres a second.
const BALL_RADIUS: f32 = 0.3;
const THROW: Vec3 = vec3(0.0, 4.0, -18.0);
const BALL_SECONDS: f32 = 5.0;

/// A component of our own. Any Rust type will do.
struct Lifetime {
    last_tick: u64,
}

fn main() -> anyhow::Result<()> {
    // An empty level, for its sky, sun and camera.
    let level = Level::parse(Source::new("empty", "version = 1\n[player]\nposition = [0, 0, 0]"))?;
    app::run_with(Arc::new(level), |game, pressed| {
        // True at the start, and after "Start level again".
        if game.sim.find("floor").is_none() {
            build_level(&mut game.sim);
        }
        if pressed.contains(&KeyCode::KeyF) {
            throw_ball(&mut game.sim, game.view.aim.yaw);
        }
        despawn_expired(&mut game.sim);
    })
}

fn build_level(sim: &mut Sim) {
    let (model, shape) = cuboid(sim, vec3(30.0, 1.0, 30.0), Color(0xecd3a2), Finish::Tiles);
    sim.spawn((Transform::at(vec3(0.0, -0.5, -4.0)), model, shape, Solid, Name("floor".into())));

    // With `Fade`, it turns see-through when it hides the robot.
    let (model, shape) = cuboid(sim, vec3(0.6, 4.0, 8.0), Color(0x7fb5b0), Finish::Bricks);
    sim.spawn((Transform::at(vec3(-4.0, 2.0, -2.0)), model, shape, Solid, Fade));

    // A pyramid to knock over.
    for row in 0..4 {
        for column in row..4 {
            let position = vec3(0.7 * (column as f32 - row as f32 / 2.0 - 1.5), 0.3 + 0.6 * row as f32, -9.0);
            let (model, shape) = cuboid(sim, Vec3::splat(0.6), Color(0xd9784f), Finish::Stripes);
            sim.spawn((Transform::at(position), model, shape, Solid, Dynamic::default()));
        }
    }
    sim.spawn((Transform::at(Vec3::ZERO), Sign { text: "Press F to throw a ball".into(), radius: 100.0 }));
}

fn cuboid(sim: &mut Sim, size: Vec3, color: Color, finish: Finish) -> (Model, CollisionShape) {
    (sim.assets.primitive(Shape::Box, size, color, finish), CollisionShape::cuboid(size))
}

/// `yaw` is the camera's, in degrees.
fn throw_ball(sim: &mut Sim, yaw: f32) {
    let facing = Quat::from_rotation_y(yaw.to_radians());
    let hand = sim.player().character.feet + facing * vec3(0.0, 1.3, -0.8);
    let model = sim.assets.primitive(Shape::Sphere, Vec3::splat(2.0 * BALL_RADIUS), Color(0x35a39b), Finish::Plain);
    sim.spawn((
        Transform::at(hand),
        model,
        CollisionShape::ball(BALL_RADIUS),
        Solid,
        Dynamic { velocity: facing * THROW, restitution: 0.6 },
        Lifetime { last_tick: sim.tick + u64::from(ticks(BALL_SECONDS)) },
    ));
}

/// A system is a function that queries the world.
fn despawn_expired(sim: &mut Sim) {
    // The world cannot change while a query borrows it, so list them first.
    let lifetimes = sim.world.query_mut::<(Entity, &Lifetime)>().into_iter();
    let expired: Vec<Entity> = lifetimes.filter(|(_, life)| life.last_tick <= sim.tick).map(|(ball, _)| ball).collect();
    for ball in expired {
        // Not `sim.world.despawn`, which would leave its collider behind.
        sim.despawn(ball);
    }
}
