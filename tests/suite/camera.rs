//! The camera in the built-in levels: left alone in random play, and along the story routes.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3};
use hecs::Entity;
use inkfall::game::Game;
use inkfall::level::{Level, Source};
use inkfall::render::{Gpu, Offscreen, QualityParams, Renderer, Shaders};
use inkfall::scene::{Camera, Quality};
use inkfall::script::Playback;
use inkfall::sim::components::{BlocksCamera, Hidden, Model, Solid, Transform};
use inkfall::sim::mover::Mover;
use inkfall::sim::objects::checkpoint::Checkpoint;
use inkfall::sim::objects::lens::LensPane;
use inkfall::sim::objects::water::flow_around_player;
use inkfall::sim::physics::entity_of;
use inkfall::sim::{DT, EventKind, Sim, TICK_RATE, player};
use inkfall::view::View;
use rapier3d::prelude::{Ball, Collider, ColliderHandle, Cuboid, Pose, QueryFilter, QueryPipeline, Ray, RayCast};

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

/// `INKFALL_PICTURES=FOLDER` saves the pictures too.
#[test]
fn a_second_before_each_jump_of_the_story_routes_its_landing_place_is_in_sight() {
    let (mut unseen, mut pictures) = (Vec::new(), std::env::var_os("INKFALL_PICTURES").map(Pictures::new));
    for (name, level) in story() {
        let landings = landings(&level, name);
        assert!(landings.len() > 10, "{name} has few jumps");
        let (mut game, mut route) = (Game::new(level), Playback::parse(route(name)).unwrap());
        for (jump, ground, point) in landings {
            while game.sim.tick + u64::from(TICK_RATE) < jump {
                game.advance(DT.into(), &mut route);
            }
            // A place on a mover counts where it is now.
            let ground = ground.map(|ground| &game.sim.physics.colliders[ground]);
            let point = ground.map_or(point, |ground| ground.position() * point);
            if let Some(pictures) = &mut pictures {
                pictures.save(&game, point, &format!("{name}-{:05}", game.sim.tick));
            }
            if let Some(why) = why_unseen(&game, point, ground.map_or(Entity::DANGLING, entity_of)) {
                let feet = game.sim.player().character.feet;
                unseen.push(format!(
                    "{name} at {:.2} s: {point:.1} is {why}; the robot is at {feet:.1}",
                    game.sim.tick as f32 * DT
                ));
            }
        }
    }
    assert!(unseen.is_empty(), "{unseen:#?}");
}

/// What keeps a player from seeing `point`, which is on `ground`.
fn why_unseen(game: &Game, point: Vec3, ground: Entity) -> Option<&'static str> {
    /// Metres.
    const PISTON_WIDTH: f32 = 3.0;
    let (sim, camera) = (&game.sim, game.view.camera);
    // A piston that is overhead now will have come down by then. Its side is as much as can be seen.
    let is_overhead = point.y > camera.position.y && sim.has::<Mover>(ground);
    let point = if is_overhead { point.move_towards(camera.position, PISTON_WIDTH) } else { point };
    let faded: Vec<Entity> = game.view.fades.faded(sim).into_iter().flat_map(|(members, _)| members).collect();
    let is_opaque = |entity: Entity| {
        let is_block = matches!(sim.component(entity), Some(Model::Meshes { .. }));
        // The colliders of moving ornament stay where they began.
        let is_stale = sim.has::<Mover>(entity) && !sim.has::<Solid>(entity);
        is_block && !is_stale && !sim.has::<Hidden>(entity) && !faded.contains(&entity)
    };
    if !is_in_picture(camera, point) {
        Some("out of the picture")
    } else if crosses(game, point, is_opaque) {
        Some("behind something")
    } else if sim.has::<Hidden>(ground) && !is_in_lens(game, point) {
        Some("hidden, and in no lens")
    } else {
        None
    }
}

fn is_in_lens(Game { sim, view, .. }: &Game, point: Vec3) -> bool {
    let ray = Ray::new(view.camera.position, point - view.camera.position);
    let mut panes = sim.world.query::<(&LensPane, &Transform)>();
    panes.iter().any(|(pane, at)| Cuboid::new(pane.size.with_z(0.01) / 2.0).intersects_ray(&at.current, &ray, 1.0))
}

/// For each jump: its tick, what it lands on, and a point just above the landing in that collider's frame.
fn landings(level: &Arc<Level>, name: &str) -> Vec<(u64, Option<ColliderHandle>, Vec3)> {
    const ABOVE: Vec3 = Vec3::new(0.0, 0.05, 0.0);
    let (mut game, mut route) = (Game::new(level.clone()), Playback::parse(route(name)).unwrap());
    let (mut landings, mut jump) = (Vec::new(), None);
    while route.has_more(&game.sim, &mut game.view.aim) {
        if game.advance(DT.into(), &mut route).iter().any(|event| event.kind == EventKind::JUMP) {
            jump = Some(game.sim.tick);
        }
        let robot = game.sim.player().character;
        if let Some(tick) = jump.take_if(|_| robot.ground.is_some() || flow_around_player(&game.sim).y > 0.0) {
            let ground = robot.ground.map(|ground| ground.collider);
            let pose = ground.map_or(Pose::IDENTITY, |ground| *game.sim.physics.colliders[ground].position());
            landings.push((tick, ground, pose.inverse_transform_point(robot.feet + ABOVE)));
        }
    }
    landings
}

/// Saves pictures in a folder, each with a cross on the landing place.
struct Pictures {
    folder: PathBuf,
    gpu: Gpu,
    renderer: Renderer,
}

impl Pictures {
    const SIZE: UVec2 = UVec2::new(384, 216);

    fn new(folder: OsString) -> Self {
        let gpu = Gpu::headless().unwrap();
        let renderer =
            Renderer::new(&gpu, &Shaders::embedded(), Offscreen::FORMAT, QualityParams::of(Quality::Standard));
        Self { folder: folder.into(), gpu, renderer }
    }

    fn save(&mut self, Game { sim, view, .. }: &Game, landing: Vec3, name: &str) {
        let target = Offscreen::new(&self.gpu, Self::SIZE, Offscreen::FORMAT).unwrap();
        self.renderer.draw(view.static_scene(), &view.frame(sim), Self::SIZE, &target.view);
        let mut picture = target.read(&self.gpu).unwrap();
        let centre = view.camera.project(landing, Self::SIZE.as_vec2()).unwrap_or(Vec2::MAX);
        for (x, y, pixel) in picture.enumerate_pixels_mut() {
            let offset = (UVec2::new(x, y).as_vec2() - centre).abs();
            if offset.min_element() < 1.0 && offset.max_element() < 6.0 {
                pixel.0 = [255, 0, 0, 255];
            }
        }
        picture.save(self.folder.join(name).with_extension("png")).unwrap();
    }
}
