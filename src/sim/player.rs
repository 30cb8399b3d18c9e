//! The robot in the world: what carries it, what it pushes, and where it returns when lost.

use glam::{EulerRot, Quat, Vec3};
use hecs::Entity;
use rapier3d::prelude::{ColliderBuilder, Pose, RigidBodyBuilder, RigidBodyHandle};

use super::body::{Placed, entity_of, solids};
use super::character::{Character, Influences};
use super::tuning::TUNING;
use super::{EventKind, Input, Sim, crates, water};

/// Metres below the level's lowest point, or below its sea, at which things are lost.
const ABYSS_MARGIN: f32 = 25.0;
const DROWNING_DEPTH: f32 = 2.0;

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
    sim.player = sim.world.spawn((Player { character, checkpoint: None, body }, Placed::at(pose(&character))));
    sim.abyss = abyss(sim);
}

fn abyss(sim: &Sim) -> f32 {
    let settings = &sim.level.settings;
    // A robot that starts that deep would respawn for ever.
    let drowned = settings.sea.as_ref().map(|sea| sea.height - DROWNING_DEPTH);
    if let Some(drowned) = drowned.filter(|&drowned| drowned < settings.player.position.y) {
        return drowned;
    }
    let lowest_points = sim.physics.colliders.iter().map(|(_, collider)| {
        let motions = sim.object(entity_of(collider)).into_iter().flat_map(|object| &object.motions);
        collider.compute_aabb().mins.y + motions.map(|placed| placed.motion.offset.y.min(0.0)).sum::<f32>()
    });
    lowest_points.fold(f32::MAX, f32::min) - ABYSS_MARGIN
}

pub fn settle(sim: &mut Sim) {
    let mut player = sim.player();
    player.character.find_footing(&solids(&sim.physics));
    store(sim, player, true);
}

pub fn update(sim: &mut Sim, input: Input) {
    let mut player = sim.player();
    let character = &mut player.character;
    let (ride, turn) = ride(sim, character);
    character.heading += turn;
    let outcome =
        character.step(input, Influences { ride, flow: water::flow_around_player(sim) }, &solids(&sim.physics));

    if let Some(collider) = character.pushing {
        crates::push(&mut sim.physics, collider, character.platform_velocity + input.wish() * TUNING.push_speed);
    }
    if outcome.jumped {
        sim.emit(EventKind::Jump, sim.player);
    }
    if let Some(speed) = outcome.landed {
        sim.emit(EventKind::Land { speed }, sim.player);
    }
    let is_lost = outcome.crushed || character.feet.y < sim.abyss || input.respawn;
    if is_lost {
        player.character = respawned(sim, player.checkpoint);
        player.character.jump_was_held = input.jump;
        sim.emit(EventKind::Respawn, sim.player);
    }
    store(sim, player, is_lost);
}

/// How far the ground has moved and turned under the robot this tick.
fn ride(sim: &Sim, character: &Character) -> (Vec3, f32) {
    let under = character.ground.and_then(|ground| {
        let placed: Placed = sim.component(entity_of(sim.physics.colliders.get(ground.collider)?))?;
        (placed.previous != placed.current).then_some((placed, ground.point))
    });
    let Some((Placed { previous, current }, point)) = under else { return (Vec3::ZERO, 0.0) };
    let local = previous.inverse_transform_point(point);
    // Taken as differences, which keep their precision far from the origin.
    let ride = (current.translation - previous.translation) + (current.rotation * local - previous.rotation * local);
    (ride, yaw(current.rotation * previous.rotation.inverse()))
}

fn respawned(sim: &Sim, checkpoint: Option<Entity>) -> Character {
    let start = &sim.level.settings.player;
    let (feet, heading) = match checkpoint.and_then(|entity| sim.component::<Placed>(entity)) {
        Some(placed) => (placed.current.translation, yaw(placed.current.rotation)),
        None => (start.position, start.yaw.to_radians()),
    };
    Character::standing(feet, heading, &solids(&sim.physics))
}

/// Puts the robot at a checkpoint as if it had respawned there.
pub fn resume_at(sim: &mut Sim, checkpoint: Entity) {
    let player = Player { character: respawned(sim, Some(checkpoint)), checkpoint: Some(checkpoint), ..sim.player() };
    store(sim, player, true);
}

/// Stands the robot anywhere, facing `heading` in radians.
pub fn put(sim: &mut Sim, feet: Vec3, heading: f32) {
    let player = Player { character: Character::standing(feet, heading, &solids(&sim.physics)), ..sim.player() };
    store(sim, player, true);
}

fn store(sim: &mut Sim, player: Player, has_jumped_there: bool) {
    if let Ok((stored, placed)) = sim.world.query_one_mut::<(&mut Player, &mut Placed)>(sim.player) {
        *stored = player;
        placed.move_to(pose(&player.character));
        if has_jumped_there {
            *placed = Placed::at(placed.current);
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
