//! The camera in the built-in levels: left alone in random play, and along the story routes.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use hecs::Entity;
use inkfall::game::Game;
use inkfall::level::{Level, Source};
use inkfall::scene::Camera;
use inkfall::script::Playback;
use inkfall::sim::components::{BlocksCamera, Transform};
use inkfall::sim::objects::checkpoint::Checkpoint;
use inkfall::sim::physics::entity_of;
use inkfall::sim::{DT, EventKind, Sim, player};
use inkfall::view::View;
use rapier3d::prelude::{Ball, Collider, ColliderHandle, Pose, QueryFilter, QueryPipeline, Ray};

use crate::routes::{levels, route};

/// Metres: from the camera to the robot's head, and from one frame to the next at 60 a second.
const CLOSE: f32 = 2.0;
const LEAP: f32 = 0.75;
const HEAD: Vec3 = Vec3::new(0.0, 1.5, 0.0);
/// Seconds of play from each start.
const BOUT: f32 = 15.0;

/// Queries the entities that `counts` picks.
fn query<T>(sim: &Sim, counts: impl Fn(Entity) -> bool, ask: impl FnOnce(QueryPipeline<'_>) -> T) -> T {
    let predicate = |_: ColliderHandle, collider: &Collider| counts(entity_of(collider));
    ask(sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&predicate)))
}

/// Whether the line from the camera to `point` meets an entity that `counts` picks.
fn crosses(Game { sim, view, .. }: &Game, point: Vec3, counts: impl Fn(Entity) -> bool) -> bool {
    let ray = Ray::new(view.camera.position, point - view.camera.position);
    query(sim, counts, |query| query.cast_ray(&ray, 1.0, true).is_some())
}

fn is_in_picture(camera: Camera, point: Vec3) -> bool {
    let size = Vec2::new(16.0, 9.0);
    camera.project(point, size).is_some_and(|at| at == at.clamp(Vec2::ZERO, size))
}

/// A new direction every 0.2 to 2 s, a third of them with a jump, and one in eight a rest.
fn random_script(random: &mut Rng, follow: bool) -> String {
    let (mut steps, mut total) = (format!("{{ seconds = 0, yaw = {} }},", random.i32(-180..180)), 0.0);
    while total < BOUT {
        let (seconds, way) = (0.2 + 1.8 * random.f32(), Vec2::from_angle(random.f32() * std::f32::consts::TAU));
        let stick = if random.u8(..8) == 0 { Vec2::ZERO } else { way };
        steps += &format!("{{ seconds = {seconds}, move = {stick}, jump = {} }},", random.u8(..3) == 0);
        total += seconds;
    }
    format!("follow = {follow}\nsteps = [{steps}]")
}

#[derive(Debug, Default)]
struct Tally {
    frames: u32,
    close: u32,
    hidden: u32,
    leaps: u32,
}

impl Tally {
    fn play(&mut self, level: &Arc<Level>, start: Vec3, script: String, place: &str) {
        let (mut game, mut script) = (Game::new(level.clone()), Playback::parse(Source::new("", script)).unwrap());
        player::teleport(&mut game.sim, start, 0.0);
        game.view = View::new(&game.sim);
        let mut last: Option<Vec3> = None;
        while script.has_more(&game.sim, &mut game.view.aim) {
            // A respawn is a cut, and is meant to be.
            let is_cut = game.advance(DT.into(), &mut script).iter().any(|event| event.kind == EventKind::RESPAWN);
            let (camera, head) = (game.view.camera, game.sim.player().character.feet + HEAD);
            let near_plane = Ball::new(camera.clearance);
            let is_wall = |entity| game.sim.has::<BlocksCamera>(entity);
            let is_in_wall = query(&game.sim, is_wall, |walls| {
                walls.intersect_shape(Pose::from_translation(camera.position), &near_plane).next().is_some()
            });
            assert!(!is_in_wall, "{place}, tick {}: the camera is in a wall at {}", game.sim.tick, camera.position);
            let step = last.replace(camera.position).map_or(0.0, |last| last.distance(camera.position));
            self.frames += 1;
            self.close += u32::from(camera.position.distance(head) < CLOSE);
            self.hidden += u32::from(!is_in_picture(camera, head) || crosses(&game, head, is_wall));
            self.leaps += u32::from(step > LEAP && !is_cut);
        }
    }
}

/// Each seed plays a bout in each level, from its start or one of its checkpoints. Odd seeds have no assistance.
#[test]
fn in_random_play_it_keeps_its_distance_and_does_not_leap() {
    let seeds: u64 = std::env::var("INKFALL_BOUTS").map_or(6, |count| count.parse().expect("a whole number"));
    let mut tally = Tally::default();
    for (index, (name, level)) in (0..).zip(levels()) {
        let sim = Sim::new(level.clone());
        let mut starts = vec![level.settings.player.position];
        starts.extend(sim.world.query::<&Transform>().with::<&Checkpoint>().iter().map(Transform::position));
        for seed in 0..seeds {
            let mut random = Rng::with_seed(seed << 8 | index);
            let (start, script) = (random.choice(&starts).unwrap(), random_script(&mut random, seed % 2 == 0));
            tally.play(&level, *start, script, &format!("{name}, seed {seed}"));
        }
    }
    let minutes = tally.frames as f32 * DT / 60.0;
    let [close, hidden] = [tally.close, tally.hidden].map(|frames| 100.0 * frames as f32 / tally.frames as f32);
    let leaps = tally.leaps as f32 / minutes;
    println!("{minutes:.0} minutes: {close:.3}% within {CLOSE} m, {hidden:.2}% hidden, {leaps:.3} leaps a minute");
    assert!(close < 0.3 && leaps < 0.3 && hidden < 3.0, "{tally:?}");
}

fn story() -> impl Iterator<Item = (&'static str, Arc<Level>)> {
    levels().filter(|(name, _)| *name != "gallery")
}

#[test]
fn the_story_routes_leave_the_camera_alone() {
    for (name, _) in story() {
        let route: toml::Table = route(name).text.parse().unwrap();
        assert_eq!(route["follow"].as_bool(), Some(true), "{name}");
        for step in route["steps"].as_array().unwrap() {
            assert!(["yaw", "pitch", "distance"].iter().all(|key| step.get(key).is_none()), "{name}: {step}");
        }
    }
}
