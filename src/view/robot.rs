//! The robot's body, posed from its [`Gait`]. It faces -Z, with its feet at the origin.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, EulerRot, FloatExt, Quat, Vec3, vec3};

use super::gait::Gait;
use crate::scene::parts::palette::*;
use crate::scene::parts::{ModelBuilder, Part};

/// Metres.
const HIP_HEIGHT: f32 = 0.6;
const LEG_BONE: f32 = 0.28;
const ARM_BONE: f32 = 0.22;
/// Radians.
const JET_PITCH: f32 = 0.95;

pub fn draw(gait: &Gait, has_jet: bool, time: f32, mut model: ModelBuilder<'_>) {
    let tall = (1.0 + gait.stretch.value.y).clamp(0.65, 1.25);
    // Wider when squashed, so that it keeps its bulk.
    let scale = Vec3::splat(tall.sqrt().recip()).with_y(tall);
    // It dives into a jet, turning about its hips.
    let hinge = Affine3A::from_translation(Vec3::Y * HIP_HEIGHT);
    model.transform *=
        hinge * Affine3A::from_rotation_x(-JET_PITCH * gait.jetting) * hinge.inverse() * Affine3A::from_scale(scale);

    let walking = gait.stride() * (1.0 - gait.airborne);
    let bounce = -0.035 * (2.0 * TAU * (gait.phase - 0.12)).cos() - 0.03;
    let breath = 0.008 * (time * 2.2).sin() + 0.05 * gait.cheering * (time * 7.0).sin().abs();
    let hips = Vec3::Y * (HIP_HEIGHT + breath.lerp(bounce, walking) - 0.07 * gait.drenched - 0.05 * gait.pushing);
    for side in [-1.0, 1.0] {
        leg(&mut model, gait, hips, side);
    }

    let lean = gait.lean.value;
    let twist = 0.16 * (TAU * gait.phase).cos() * walking * (1.0 - gait.pushing);
    let mut chest = model.at(hips, Quat::from_euler(EulerRot::XZY, lean.z - 0.12 * gait.drenched, -lean.x, twist));
    torso(&mut chest);
    if has_jet {
        jet_pack(&mut chest, gait, time)
    } else {
        gauge(&mut chest)
    }
    for side in [-1.0, 1.0] {
        arm(&mut chest, gait, side, time);
    }
    // The head stays level and on course, and looks about when there is nothing to do.
    let bored = (gait.idle - 2.5).clamp(0.0, 1.0) * (1.0 - gait.cheering);
    let glance = bored * 0.7 * ((time * 0.7).sin() * 2.5).clamp(-1.0, 1.0) + 0.22 * gait.drenched * (time * 19.0).sin();
    let nod = -0.7 * lean.z + 0.25 * (gait.airborne + gait.cheering) - 0.5 * gait.falling - 0.15 * gait.drenched;
    head(&mut chest.at(Vec3::Y * 0.6, Quat::from_euler(EulerRot::YXZ, glance - twist, nod, 0.12 * glance)), gait, time);
}

/// Two bones of equal length, with the joint pushed out toward `bend`.
fn limb(model: &mut ModelBuilder<'_>, root: Vec3, tip: Vec3, bone: f32, bend: Vec3) {
    let slack = (bone * bone - root.distance_squared(tip) / 4.0).max(0.0).sqrt();
    let joint = root.midpoint(tip) + bend.reject_from(tip - root).normalize_or_zero() * slack;
    model.rod(root, joint, 0.095, SLATE);
    model.rod(joint, tip, 0.095, SLATE);
}

fn leg(model: &mut ModelBuilder<'_>, gait: &Gait, hips: Vec3, side: f32) {
    let step = gait.foot(gait.phase + 0.25 * (1.0 + side));
    let leaping = vec3(0.0, 0.14 + 0.12 * side, -0.2 * side);
    let dangling = vec3(0.06 * side, 0.06, 0.07 * side);
    let foot = vec3(0.0, step.y, step.x).lerp(leaping.lerp(dangling, gait.falling), gait.airborne);
    let foot = foot.lerp(dangling, gait.jetting) + Vec3::X * side * 0.14;
    limb(model, hips + vec3(side * 0.13, 0.02, 0.0), foot + Vec3::Y * 0.1, LEG_BONE, Vec3::NEG_Z);
    let mut boot = model.at(foot, Quat::from_rotation_x(-foot.y * (1.5 + 8.0 * foot.z)));
    boot.part(Part::Box, [0.0, 0.025, -0.04], [0.19, 0.05, 0.31], CREAM);
    boot.part(Part::Box, [0.0, 0.105, -0.025], [0.17, 0.11, 0.25], CORAL);
}

fn arm(model: &mut ModelBuilder<'_>, gait: &Gait, side: f32, time: f32) {
    let running = gait.stride() * (gait.speed / 6.0).min(1.0);
    let swing = (TAU * gait.phase).cos() * side * 0.26 * running;
    let poses = [
        (vec3(0.2 * side, 0.05 - 0.15 * side, 0.2 * side), gait.airborne),
        (vec3(0.3 * side, 0.27, 0.06 * (time * 16.0 + side).sin()), gait.falling),
        (vec3(0.0, 0.4, -0.15), gait.drenched),
        (vec3(-0.08 * side, 0.12, -0.33), gait.pushing),
        (vec3(0.2 * side, -0.33, 0.15), gait.jetting),
        (vec3(side * (0.2 + 0.08 * (time * 7.0).sin()), 0.37, -0.04), gait.cheering),
    ];
    let hanging = vec3(0.07 * side, -0.41 + 0.14 * running, -0.03 - swing);
    let reach = poses.into_iter().fold(hanging, |reach, (pose, weight)| reach.lerp(pose, weight));
    let shoulder = vec3(side * 0.32, 0.42, 0.0);
    model.part(Part::Ball, shoulder.into(), [0.17; 3], CREAM);
    limb(model, shoulder, shoulder + reach, ARM_BONE, vec3(0.5 * side, -0.3, 1.0));
    model.part(Part::Ball, (shoulder + reach).into(), [0.17; 3], CREAM);
}

fn torso(model: &mut ModelBuilder<'_>) {
    model.part(Part::Cylinder, [0.0, 0.02, 0.0], [0.42, 0.12, 0.34], SLATE);
    model.part(Part::Cylinder, [0.0, 0.3, 0.0], [0.56, 0.46, 0.46], CORAL);
    model.part(Part::Cylinder, [0.0, 0.56, 0.0], [0.2, 0.12, 0.2], SLATE);
    let mut dial = model.at(vec3(0.0, 0.33, -0.21), Quat::from_rotation_x(FRAC_PI_2));
    dial.part(Part::Cylinder, [0.0; 3], [0.22, 0.06, 0.22], CREAM);
    dial.part(Part::Box, [0.0, -0.02, -0.03], [0.025, 0.03, 0.08], NIGHT);
}

/// The back is what the player sees most. Two tanks stand there, dark when empty and shining when full.
fn jet_pack(model: &mut ModelBuilder<'_>, gait: &Gait, time: f32) {
    const TANK_HEIGHT: f32 = 0.4;
    let water = TANK_HEIGHT * gait.pack;
    for x in [-0.135, 0.135] {
        let mut tank = model.at(vec3(x, 0.13, 0.33), Quat::IDENTITY);
        tank.part(Part::Cylinder, [0.0, TANK_HEIGHT / 2.0, 0.0], [0.22, TANK_HEIGHT, 0.22], NIGHT);
        if gait.pack > 0.02 {
            tank.unlit(Part::Cylinder, [0.0, water / 2.0, 0.0], [0.25, water, 0.25], CYAN);
        }
        tank.part(Part::Ball, [0.0, TANK_HEIGHT, 0.0], [0.26, 0.14, 0.26], GOLD);
        tank.part(Part::Cylinder, [0.0, -0.02, 0.0], [0.27, 0.06, 0.27], GOLD);
        tank.part(Part::Cylinder, [0.0, -0.09, 0.0], [0.13, 0.1, 0.13], SLATE);
        if gait.jetting > 0.3 {
            let length = gait.jetting * (1.1 + 0.2 * (time * 70.0 + 9.0 * x).sin());
            tank.unlit(Part::Ball, [0.0, -0.1 - length / 2.0, 0.0], [0.2, length, 0.2], CYAN);
        }
    }
}

/// What the robot wears in a level with no jet.
fn gauge(model: &mut ModelBuilder<'_>) {
    model.part(Part::Box, [0.0, 0.32, 0.25], [0.38, 0.36, 0.18], GOLD);
    model.unlit(Part::Box, [0.08, 0.32, 0.335], [0.08, 0.22, 0.014], CYAN);
    for y in [0.26, 0.32, 0.38] {
        model.part(Part::Box, [-0.07, y, 0.335], [0.12, 0.025, 0.014], SLATE);
    }
}

fn head(model: &mut ModelBuilder<'_>, gait: &Gait, time: f32) {
    model.part(Part::Ball, [0.0, 0.25, 0.0], [0.66, 0.54, 0.58], CREAM);
    model.part(Part::Ball, [0.0, 0.25, -0.115], [0.53, 0.36, 0.4], NIGHT);
    let is_blinking = time % 3.7 > 3.58;
    let squint = gait.drenched.max(gait.pushing * 0.6).max(gait.cheering * 0.7).max(f32::from(is_blinking));
    let eye_height = (0.14 + 0.04 * gait.falling).lerp(0.03, squint);
    for side in [-1.0, 1.0] {
        let slant = Quat::from_rotation_z(side * 0.35 * (gait.pushing - gait.cheering - gait.drenched));
        model.at(vec3(side * 0.105, 0.26, -0.285), slant).unlit(
            Part::Ball,
            [0.0; 3],
            [0.09 + 0.03 * squint, eye_height, 0.05],
            CYAN,
        );
        model.rod(vec3(side * 0.27, 0.25, 0.0), vec3(side * 0.36, 0.25, 0.0), 0.2, TEAL);
    }
    let root = vec3(0.0, 0.5, 0.04);
    let tip = root + Vec3::Y * 0.26 + gait.antenna.value.clamp_length_max(0.2);
    let bend = root + Vec3::Y * 0.13 + gait.antenna.value.clamp_length_max(0.2) * 0.25;
    model.rod(root, bend, 0.03, SLATE);
    model.rod(bend, tip, 0.03, SLATE);
    model.unlit(Part::Ball, tip.into(), [0.12; 3], GOLD);
}
