//! The lines that F3 draws: what the physics and the camera really see.

use glam::{Quat, Vec3, Vec3Swizzles};
use rapier3d::prelude::{Aabb, Capsule, Pose, QueryFilter, Shape, TypedShape};

use super::View;
use crate::sim::character::Influences;
use crate::sim::character::TUNING;
use crate::sim::components::Solid;
use crate::sim::mover::{Mover, Travel};
use crate::sim::physics::{entity_of, solids};
use crate::sim::scaled_mesh::ScaledMesh;
use crate::sim::trigger::Trigger;
use crate::sim::{Input, Sim, ticks};

/// Metres round the robot within which colliders are drawn.
const RANGE: f32 = 14.0;
const MAX_LINES: usize = 20_000;
const CIRCLE_SEGMENTS: u32 = 24;
/// Metres of a mover's axis that are drawn.
const AXIS_LENGTH: f32 = 4.0;
/// Seconds of the jump that are predicted.
const JUMP_TIME: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Collider,
    Trigger,
    CameraRay,
    RayHit,
    MoverPath,
    JumpArc,
}

pub type Line = (Subject, Vec3, Vec3);

impl View {
    pub fn debug_lines(&self, sim: &Sim) -> Vec<Line> {
        let mut lines: Vec<Line> = Vec::new();
        let feet = self.player_pose(sim).translation;
        jump_arc(sim, &mut lines);
        mover_paths(sim, &mut lines);
        for end in self.fades.ray_ends {
            // A ray from the eye itself would be seen end on, as a dot.
            let beside_eye = self.camera.position + self.camera.rotation * Vec3::new(0.12, -0.12, -0.4);
            lines.push((Subject::CameraRay, beside_eye, end));
        }
        for &hit in &self.fades.ray_hits {
            lines.extend(Vec3::AXES.map(|axis| (Subject::RayHit, hit - axis * 0.12, hit + axis * 0.12)));
        }
        for entity in self.fades.faded(sim).into_iter().flat_map(|(members, _)| members) {
            if let Some(collider) = sim.component(entity).and_then(|handle| sim.physics.colliders.get(handle)) {
                outline(collider.shape(), collider.position(), Subject::RayHit, &mut lines);
            }
        }

        let capsule = Capsule::new(
            feet + Vec3::Y * TUNING.radius,
            feet + Vec3::Y * (TUNING.height - TUNING.radius),
            TUNING.radius,
        );
        outline(&capsule, &Pose::IDENTITY, Subject::JumpArc, &mut lines);
        let everything = sim.physics.query_pipeline_with_filter(QueryFilter::new());
        for (_, collider) in everything.intersect_aabb_conservative(Aabb::from_half_extents(feet, Vec3::splat(RANGE))) {
            let is_trigger = sim.has::<Trigger>(entity_of(collider));
            if is_trigger || sim.has::<Solid>(entity_of(collider)) {
                outline(
                    collider.shape(),
                    collider.position(),
                    if is_trigger { Subject::Trigger } else { Subject::Collider },
                    &mut lines,
                );
            }
        }
        lines
    }
}

/// Where a running, held jump from here would go, found by playing it on a copy of the robot.
fn jump_arc(sim: &Sim, lines: &mut Vec<Line>) {
    let mut robot = sim.player().character;
    let ahead = Quat::from_rotation_y(robot.heading) * Vec3::NEG_Z;
    let leap = Input { direction: ahead.xz(), jump: true, jet: false, respawn: false };
    if robot.ground.is_some() {
        (robot.own_velocity, robot.jump_was_held) = (ahead * TUNING.run_speed, false);
    }
    for _ in 0..ticks(JUMP_TIME) {
        let from = robot.feet;
        let outcome = robot.step(leap, Influences::default(), &solids(&sim.physics));
        lines.push((Subject::JumpArc, from, robot.feet));
        if outcome.landed.is_some() {
            break;
        }
    }
}

/// The way that each motion takes its entity's centre, and the axis that it turns about.
fn mover_paths(sim: &Sim, lines: &mut Vec<Line>) {
    for mover in sim.world.query::<&Mover>().iter().take(MAX_LINES / 100) {
        for (moved, (placed, _)) in mover.motions.iter().enumerate() {
            let at = |share: f32| {
                let travel = Travel { along: share, spun: if placed.spin == 0.0 { 0.0 } else { 360.0 * share } };
                mover.pose_at((0..).map(|index| if index == moved { travel } else { Travel::default() })).translation
            };
            let points: Vec<Vec3> = match &placed.path {
                Some(path) => path.corner_shares().take(MAX_LINES / 100).map(at).collect(),
                None => (0..=CIRCLE_SEGMENTS).map(|segment| at(segment as f32 / CIRCLE_SEGMENTS as f32)).collect(),
            };
            lines.extend(points.windows(2).map(|ends| (Subject::MoverPath, ends[0], ends[1])));
            if placed.spin != 0.0 || placed.turn != 0.0 {
                let half = placed.axis * AXIS_LENGTH / 2.0;
                lines.push((Subject::MoverPath, placed.pivot - half, placed.pivot + half));
            }
        }
    }
}

/// Adds the edges of a collision shape.
pub fn outline(shape: &dyn Shape, pose: &Pose, subject: Subject, lines: &mut Vec<Line>) {
    let room = MAX_LINES.saturating_sub(lines.len());
    let (points, edges): (Vec<Vec3>, Vec<[u32; 2]>) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(CIRCLE_SEGMENTS),
        TypedShape::Capsule(capsule) => capsule.to_outline(CIRCLE_SEGMENTS),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(CIRCLE_SEGMENTS),
        TypedShape::ConvexPolyhedron(hull) => {
            (hull.points().to_vec(), hull.edges().iter().map(|edge| edge.vertices).collect())
        }
        TypedShape::Custom(custom) => {
            let triangles = ScaledMesh::of(custom).into_iter().flat_map(ScaledMesh::triangles).take(room / 3);
            let corners: Vec<Vec3> = triangles.flat_map(|triangle| *triangle.vertices()).collect();
            let edges = (0..corners.len() as u32).map(|corner| [corner, corner / 3 * 3 + (corner + 1) % 3]).collect();
            (corners, edges)
        }
        TypedShape::Compound(compound) => {
            return compound
                .shapes()
                .iter()
                .for_each(|(within, part)| outline(&**part, &(*pose * *within), subject, lines));
        }
        _ => return,
    };
    let placed = |index: u32| pose.transform_point(points[index as usize]);
    lines.extend(edges.into_iter().take(room).map(|[a, b]| (subject, placed(a), placed(b))));
}
