//! The robot in the world: what carries it, what it pushes, and where it returns when lost.

use glam::{EulerRot, Quat, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Collider, ColliderBuilder, Pose, RigidBody, RigidBodyBuilder, RigidBodyHandle};

use super::character::{Character, Influences, TUNING};
use super::components::Transform;
use super::mover::Mover;
use super::objects::water;
use super::physics::{self, entity_of, solids};
use super::{DT, Event, EventKind, Input, Sim, jet, respawn, riding};
use crate::scene::particles::{DUST, FLARE};
use crate::scene::sound::Cue;

impl EventKind {
    pub const JUMP: Self = Self("jump");
    pub const LAND: Self = Self("land");
    pub const RESPAWN: Self = Self("respawn");
}

/// Metres below the level's lowest point, or below its sea, at which things are lost.
const KILL_PLANE_MARGIN: f32 = 25.0;
const DROWNING_DEPTH: f32 = 2.0;
/// The robot's strength, in newtons. A crate weighs 1 kg a cubic metre, and has a friction of 0.5.
pub const PUSH_FORCE: f32 = 100.0;

/// Whether the robot is stronger than the friction of a floor on this collider.
pub fn can_push(collider: &Collider) -> bool {
    collider.mass() * collider.friction() * physics::GRAVITY.length() < PUSH_FORCE
}

#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub character: Character,
    pub checkpoint: Option<Entity>,
    /// Lets crates rest against the robot. The robot's own collisions do not use it.
    body: RigidBodyHandle,
}

pub fn spawn(sim: &mut Sim) {
    let start = &sim.level.settings.player;
    let mut character = Character::default();
    (character.feet, character.heading) = (start.position, start.yaw.to_radians());
    // A little slimmer than the robot, so that walking up to a crate does not shove it, and short in
    // the leg, so that it does not hold down a crate that it stands on.
    let (bottom, top) = (TUNING.step_height + TUNING.radius, TUNING.height - TUNING.radius);
    let shape = ColliderBuilder::capsule_y((top - bottom) / 2.0, TUNING.radius - 0.01).friction(0.0);
    let body = RigidBodyBuilder::kinematic_velocity_based().translation(start.position);
    let (body, _) = sim.physics.insert(body, shape.translation(Vec3::Y * (bottom + top) / 2.0));
    sim.player = sim.world.spawn((Player { character, checkpoint: None, body }, Transform::new(pose(&character))));
    sim.kill_plane = kill_plane(sim);
}

fn kill_plane(sim: &Sim) -> f32 {
    let settings = &sim.level.settings;
    // A robot that starts that deep would respawn for ever.
    let drowned = settings.sea.as_ref().map(|sea| sea.height - DROWNING_DEPTH);
    if let Some(drowned) = drowned.filter(|&drowned| drowned < settings.player.position.y) {
        return drowned;
    }
    let lowest_points = sim.physics.colliders.iter().map(|(_, collider)| {
        let bounds = collider.compute_aabb();
        bounds.mins.y - sim.world.get::<&Mover>(entity_of(collider)).map_or(0.0, |mover| mover.descent(&bounds))
    });
    lowest_points.fold(f32::MAX, f32::min) - KILL_PLANE_MARGIN
}

pub fn settle(sim: &mut Sim) {
    let mut player = sim.player();
    player.character.jet.is_full &= sim.level.settings.player.jet;
    player.character.find_footing(&solids(&sim.physics));
    store(sim, player, true);
}

pub fn update(sim: &mut Sim, input: Input) {
    let mut player = sim.player();
    let character = &mut player.character;
    let (ride, turn) = riding::ride(sim, character.ground);
    character.heading += yaw(turn);
    let fills_pack = sim.level.settings.player.jet && water::has_player_touched_water(sim);
    let influences = Influences { ride, flow: water::flow_around_player(sim), fills_pack };
    let outcome = character.step(input, influences, &solids(&sim.physics));

    if let Some(body) = character.pushing.and_then(|collider| physics::body_of(&mut sim.physics, collider)) {
        push(body, character.platform_velocity + input.wish() * TUNING.push_speed);
    }
    if outcome.jetted {
        sim.emit(sim.player, jet::started(character));
    }
    jet::strike(sim, character);
    if outcome.jumped {
        let event = Event::new(EventKind::JUMP).with_sound(Cue::Jump);
        sim.emit(sim.player, event.with_particles(&DUST, character.feet, 0.55));
    }
    if let Some(speed) = outcome.landed {
        let hardness = hardness(speed);
        let event = Event { speed, ..Event::new(EventKind::LAND) }.with_sound(Cue::Land { hardness });
        sim.emit(sim.player, event.with_particles(&DUST, character.feet, 0.4 + 1.2 * hardness));
    }
    let is_lost = outcome.crushed || character.feet.y < sim.kill_plane || input.respawn;
    store(sim, player, false);
    if is_lost {
        lose(sim);
    }
}

/// Sends the robot back to its checkpoint.
pub fn lose(sim: &mut Sim) {
    let mut player = sim.player();
    let jump_was_held = player.character.jump_was_held;
    player.character = respawned(sim, player.checkpoint);
    player.character.jump_was_held = jump_was_held;
    let event = Event::new(EventKind::RESPAWN).with_sound(Cue::Respawn);
    sim.emit(sim.player, event.with_particles(&FLARE, player.character.feet, 1.0));
    store(sim, player, true);
}

/// Of a landing at `speed`: from 0 for a hop to 1 for the fastest fall.
pub fn hardness(speed: f32) -> f32 {
    (speed / TUNING.max_fall_speed).clamp(0.0, 1.0)
}

/// Brings a body toward `velocity` and never past it, so that it slides but is not launched.
fn push(body: &mut RigidBody, velocity: Vec3) {
    let most = PUSH_FORCE / body.mass() * DT;
    body.set_linvel(body.linvel().move_towards(velocity.with_y(body.linvel().y), most), true);
}

fn respawned(sim: &Sim, checkpoint: Option<Entity>) -> Character {
    let start = &sim.level.settings.player;
    let (feet, heading) = match checkpoint.and_then(|entity| sim.component::<Transform>(entity)) {
        Some(transform) => (transform.current.translation, yaw(transform.current.rotation)),
        None => (start.position, start.yaw.to_radians()),
    };
    Character::standing(respawn::safe_place(sim, feet), heading, &solids(&sim.physics))
}

/// Puts the robot at its checkpoint, with no event.
pub fn respawn(sim: &mut Sim) {
    let player = sim.player();
    store(sim, Player { character: respawned(sim, player.checkpoint), ..player }, true);
}

/// Stands the robot anywhere, facing `heading` in radians.
pub fn teleport(sim: &mut Sim, feet: Vec3, heading: f32) {
    let player = Player { character: Character::standing(feet, heading, &solids(&sim.physics)), ..sim.player() };
    store(sim, player, true);
}

fn store(sim: &mut Sim, player: Player, is_teleport: bool) {
    if let Ok((stored, transform)) = sim.world.query_one_mut::<(&mut Player, &mut Transform)>(sim.player) {
        *stored = player;
        transform.move_to(pose(&player.character));
        if is_teleport {
            *transform = Transform::new(transform.current);
        }
    }
    // The body goes along with the robot's platform, as the crates on it do. Touching it wakes them,
    // so leave it be while the robot stands still.
    let Character { feet, ground, platform_velocity, .. } = player.character;
    // Going along with a crate, it would push that crate ever faster.
    let under = ground.and_then(|ground| sim.physics.colliders.get(ground.collider)?.parent());
    let is_on_mover = under.is_some_and(|body| sim.physics.bodies[body].is_kinematic());
    let velocity = if is_on_mover { platform_velocity } else { Vec3::ZERO };
    let body = &sim.physics.bodies[player.body];
    if (body.translation(), body.linvel()) != (feet, velocity) {
        let body = &mut sim.physics.bodies[player.body];
        body.set_translation(feet, true);
        body.set_linvel(velocity, true);
    }
}

fn pose(character: &Character) -> Pose {
    Pose::from_parts(character.feet, Quat::from_rotation_y(character.heading))
}

fn yaw(rotation: Quat) -> f32 {
    rotation.to_euler(EulerRot::YXZ).0
}
