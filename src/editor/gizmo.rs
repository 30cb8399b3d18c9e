//! The transform gizmo: handles that move, resize and rotate the selection, and the changes that a drag makes.
//!
//! It works in the space of the open prefab, as the numbers in the text do. Rays are brought into that space, and
//! lines taken out of it.

use std::f64::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};
use glam::{DAffine3, DQuat, DVec3, EulerRot};
use rapier3d::prelude::Ray;
use serde_json::{Value, json};

use super::camera::FreeCamera;
use super::document::Document;
use super::entry::{Change, EntryId};
use super::guides::AXIS_REACH;
use super::knobs::{Knob, KnobForm, knobs};
use super::overlay::MOTION;
use crate::ui::style::{GOLD, INK, PAPER};

/// Points on the screen.
const ARM: f32 = 84.0;
const KNOB: f32 = 7.0;
/// Share of `ARM` that the stalk has, by which a point of a machine is raised.
const STALK: f64 = 0.42;
const GRAB_DISTANCE: f32 = 11.0;
const RING_SEGMENTS: u32 = 48;
/// Degrees.
const TURN_STEP: f64 = 15.0;
/// Metres. The step while the grid is off.
pub const FINEST_GRID: f64 = 0.01;
const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(0xe8, 0x4a, 0x3c), Color32::from_rgb(0x4c, 0xb8, 0x48), Color32::from_rgb(0x3c, 0x7c, 0xf0)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Move,
    Resize,
    Rotate,
    /// Edits `motion` and `repeat`.
    Machine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum HandleKind {
    /// Moves along X and Z.
    Plane,
    Axis,
    /// Changes this number of `size`.
    Face(usize),
    /// Changes this number of `rotation`.
    Ring(usize),
    /// Points its axis in a new direction.
    Aim,
    /// Changes a `turn`.
    Swing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GizmoHandle {
    kind: HandleKind,
    origin: DVec3,
    /// What it moves along, or else the normal of its plane.
    axis: DVec3,
    color: Color32,
    to_world: DAffine3,
    /// The key that it changes, if not those of the whole selection.
    knob: Option<Knob>,
}

pub fn vector(value: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|index| value[index].as_f64().unwrap_or(0.0)))
}

/// Rounds away floating-point error, so that it is not written to the file.
pub fn round_off(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

pub fn snap(number: f64, step: f64) -> f64 {
    round_off((number / step).round() * step)
}

fn size_of(entry: EntryId, keys: &Value) -> Option<Vec<f64>> {
    keys.get("size").or(entry.key("size")?.default.as_ref())?.as_array()?.iter().map(Value::as_f64).collect()
}

/// The selected entries that have a position in the open prefab, or else in the level.
fn movable(document: &Document) -> impl Iterator<Item = EntryId> {
    let prefab = document.open_prefab();
    document.selection.iter().copied().filter(move |entry| entry.prefab == prefab && entry.key("position").is_some())
}

pub fn handles(tool: Tool, document: &Document) -> Vec<GizmoHandle> {
    let all: Vec<(EntryId, Value)> = movable(document).map(|entry| (entry, document.pending_keys(entry))).collect();
    let Some((entry, keys)) = all.last().filter(|_| document.errors.is_none()) else { return Vec::new() };
    let centre = all.iter().map(|(_, keys)| vector(&keys["position"])).sum::<DVec3>() / all.len() as f64;
    let [pitch, yaw, roll] = vector(&keys["rotation"]).to_array().map(f64::to_radians);
    let to_world = document.scope.to_world(&document.toml);
    let handle = |kind, origin, axis, index: usize| GizmoHandle {
        kind,
        origin,
        axis,
        color: AXIS_COLORS[index],
        to_world,
        knob: None,
    };
    match tool {
        Tool::Move => {
            let arrows = (0..3).map(|index| handle(HandleKind::Axis, centre, DVec3::AXES[index], index));
            arrows.chain([GizmoHandle { color: GOLD, ..handle(HandleKind::Plane, centre, DVec3::Y, 1) }]).collect()
        }
        Tool::Resize => {
            // A flat kind's two numbers are for the axes along which it has any extent.
            let start = document.entries.iter().find(|(_, listed)| listed == entry).map(|&(start, _)| start);
            let object = document.level.objects.iter().find(|object| Some(object.span.start) == start);
            let axes = (0..3).filter(|&index| object.is_some_and(|object| object.size[index] > 0.0));
            let sizes = size_of(*entry, keys).unwrap_or_default().into_iter().enumerate();
            let rotation = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
            let faces = axes.zip(sizes).flat_map(|(index, (number, size))| {
                [1.0, -1.0].map(|side| {
                    let normal = rotation * DVec3::AXES[index] * side;
                    handle(HandleKind::Face(number), vector(&keys["position"]) + normal * size / 2.0, normal, index)
                })
            });
            faces.collect()
        }
        Tool::Machine => {
            let handles = knobs(*entry, keys).into_iter().flat_map(|knob| {
                let parts = match knob.form {
                    KnobForm::Point(_) => {
                        vec![(HandleKind::Axis, DVec3::Y, AXIS_COLORS[1]), (HandleKind::Plane, DVec3::Y, GOLD)]
                    }
                    KnobForm::Axis(axis) => vec![(HandleKind::Aim, axis, MOTION)],
                    KnobForm::Angle { axis, .. } => vec![(HandleKind::Swing, axis, MOTION)],
                };
                parts.into_iter().map(move |(kind, axis, color)| GizmoHandle {
                    color,
                    knob: Some(knob.clone()),
                    ..handle(kind, knob.origin, axis, 0)
                })
            });
            handles.collect()
        }
        Tool::Rotate if entry.key("rotation").is_none() => Vec::new(),
        Tool::Rotate => {
            // The rings are gimbals, so that each changes one number. Several objects turn only about Y.
            let turned = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
            let axes = [turned * DVec3::X, DVec3::Y, turned * DVec3::Z];
            let rings = (0..3).filter(|&index| index == 1 || all.len() == 1);
            rings.map(|index| handle(HandleKind::Ring(index), centre, axes[index], index)).collect()
        }
    }
}

impl GizmoHandle {
    /// Its line on the screen. All but a ring end in a knob.
    fn line(&self, camera: &FreeCamera) -> Vec<[Pos2; 2]> {
        let in_world = |point: DVec3| self.to_world.transform_point3(point).as_vec3();
        let scale = self.to_world.x_axis.length();
        let arm = f64::from(ARM * camera.metres_per_point(in_world(self.origin))) / scale;
        let points: Vec<DVec3> = match self.kind {
            HandleKind::Plane | HandleKind::Face(_) => vec![self.origin; 2],
            HandleKind::Axis if self.knob.is_some() => {
                [0.1, STALK].map(|share| self.origin + self.axis * arm * share).into()
            }
            HandleKind::Aim => [-1.0, 1.0].map(|side| self.origin + self.axis * self.reach() * side).into(),
            HandleKind::Swing => match &self.knob {
                Some(Knob { form: KnobForm::Angle { arc, .. }, .. }) => arc.clone(),
                _ => Vec::new(),
            },
            HandleKind::Axis => [0.25, 1.0].map(|share| self.origin + self.axis * arm * share).into(),
            HandleKind::Ring(_) => {
                let turn =
                    |step: u32| DQuat::from_axis_angle(self.axis, TAU * f64::from(step) / f64::from(RING_SEGMENTS));
                (0..=RING_SEGMENTS)
                    .map(|step| self.origin + turn(step) * self.axis.any_orthonormal_vector() * arm)
                    .collect()
            }
        };
        points.windows(2).filter_map(|pair| camera.line(in_world(pair[0]), in_world(pair[1]))).collect()
    }

    /// The length of half an axis, in the space that it works in.
    fn reach(&self) -> f64 {
        f64::from(AXIS_REACH) / self.to_world.x_axis.length()
    }

    /// The part of its line by which it can be taken hold of. An axis and an arc pass through other handles.
    fn grip(&self, camera: &FreeCamera) -> Vec<[Pos2; 2]> {
        let line = self.line(camera);
        let is_held_by_end = matches!(self.kind, HandleKind::Aim | HandleKind::Swing);
        if is_held_by_end { line.last().map(|&[_, end]| [end; 2]).into_iter().collect() } else { line }
    }

    pub fn paint(&self, painter: &Painter, camera: &FreeCamera, is_hovered: bool) {
        let (line, color) = (self.line(camera), if is_hovered { PAPER } else { self.color });
        for stroke in [Stroke::new(5.5, INK), Stroke::new(3.0, color)] {
            for &segment in &line {
                painter.line_segment(segment, stroke);
            }
        }
        let Some(&[_, end]) = line.last().filter(|_| !matches!(self.kind, HandleKind::Ring(_))) else { return };
        let is_stalk = self.knob.is_some() && self.kind == HandleKind::Axis;
        painter.circle(end, if is_stalk { KNOB * 0.7 } else { KNOB }, color, Stroke::new(1.5, INK));
        if let Some(knob) = self.knob.as_ref().filter(|_| !is_stalk) {
            let label = painter.layout_no_wrap(knob.label.clone(), FontId::proportional(13.0), PAPER);
            let place = Align2::LEFT_TOP.anchor_size(end + vec2(KNOB + 4.0, 2.0), label.size());
            painter.rect_filled(place.expand2(vec2(3.0, 0.0)), 3.0, INK);
            painter.galley(place.min, label, PAPER);
        }
    }

    /// Where a ray meets the handle's plane or sphere, or comes closest to its axis.
    fn hit(&self, ray: &Ray) -> Option<DVec3> {
        let to_local = self.to_world.inverse();
        let (eye, direction) =
            (to_local.transform_point3(ray.origin.as_dvec3()), to_local.transform_vector3(ray.dir.as_dvec3()));
        if self.kind == HandleKind::Aim {
            // On the sphere that the axis's end can reach, and on the side that it is on now.
            let (direction, from_centre) = (direction.normalize(), eye - self.origin);
            let closest = from_centre.reject_from(direction);
            let depth = (self.reach().powi(2) - closest.length_squared()).max(0.0).sqrt();
            return Some(closest + direction * depth.copysign(self.axis.dot(direction)));
        }
        let is_plane = matches!(self.kind, HandleKind::Plane | HandleKind::Ring(_) | HandleKind::Swing);
        let normal = if is_plane { self.axis } else { (self.origin - eye).reject_from(self.axis).try_normalize()? };
        let distance = (self.origin - eye).dot(normal) / direction.dot(normal);
        (distance.is_finite() && distance > 0.0).then(|| eye + direction * distance - self.origin)
    }

    /// What dragging it from one ray to another does to the selection, in steps of `grid`.
    pub fn changes(&self, document: &Document, from: &Ray, to: &Ray, grid: f64) -> Option<Vec<Change>> {
        let (from, to) = (self.hit(from)?, self.hit(to)?);
        let along = snap((to - from).dot(self.axis), grid);
        let across = (to - from).with_y(0.0).map(|metres| snap(metres, grid));
        let turn_step = if grid > FINEST_GRID { TURN_STEP } else { 1.0 };
        let angle = snap(from.cross(to).dot(self.axis).atan2(from.dot(to)).to_degrees(), turn_step);
        if let Some(knob) = &self.knob {
            return Some(Vec::from_iter(match self.kind {
                HandleKind::Aim => knob.aimed(to, turn_step),
                HandleKind::Swing => knob.turned(angle),
                HandleKind::Plane => knob.moved(across),
                _ => knob.moved(self.axis * along),
            }));
        }
        let (mut changes, mut carried) = (Vec::new(), Vec::new());
        let mut shift = |entry: EntryId, keys: &[&str], old: &[f64], by: &[f64]| {
            let new =
                old.iter().zip(by).map(|(&old, &by)| if round_off(by) == 0.0 { old } else { round_off(old + by) });
            let new: Vec<f64> = new.collect();
            changes.extend((new != old).then(|| entry.set(keys, json!(new))));
        };
        let entries: Vec<EntryId> = movable(document).collect();
        let skipped = if let HandleKind::Face(_) = self.kind { entries.len().saturating_sub(1) } else { 0 };
        for &entry in &entries[skipped..] {
            let keys = document.keys(entry);
            let position = vector(&keys["position"]);
            let (step, turn) = match self.kind {
                HandleKind::Aim | HandleKind::Swing => return None,
                HandleKind::Plane => (across, Some(DQuat::IDENTITY)),
                HandleKind::Axis => (self.axis * along, Some(DQuat::IDENTITY)),
                HandleKind::Face(number) => {
                    let size = size_of(entry, &keys)?;
                    let mut growth = vec![0.0; size.len()];
                    growth[number] = along.max((grid - size.get(number)?).min(0.0));
                    shift(entry, &["size"], &size, &growth);
                    (self.axis * growth[number] / 2.0, None)
                }
                HandleKind::Ring(number) => {
                    if entry.key("rotation").is_some() {
                        let turn = DVec3::AXES[number] * angle;
                        shift(entry, &["rotation"], &vector(&keys["rotation"]).to_array(), &turn.to_array());
                    }
                    let (arm, turn) = (position - self.origin, DQuat::from_axis_angle(self.axis, angle.to_radians()));
                    (turn * arm - arm, (entries.len() > 1).then_some(turn))
                }
            };
            shift(entry, &["position"], &position.to_array(), &step.to_array());
            if let Some(turn) = turn {
                carried.extend(knobs(entry, &keys).iter().filter_map(|knob| knob.carried(&keys, step, turn)));
            }
        }
        Some([changes, carried].concat())
    }
}

/// The handle that the pointer is on.
pub fn nearest<'a>(handles: &'a [GizmoHandle], camera: &FreeCamera, pointer: Pos2) -> Option<&'a GizmoHandle> {
    let to_segment = |[a, b]: [Pos2; 2]| {
        let share = ((pointer - a).dot(b - a) / a.distance_sq(b).max(f32::EPSILON)).clamp(0.0, 1.0);
        pointer.distance(a.lerp(b, share))
    };
    let distance = |handle: &GizmoHandle| handle.grip(camera).into_iter().map(to_segment).fold(f32::MAX, f32::min);
    let within_reach =
        handles.iter().map(|handle| (distance(handle), handle)).filter(|(away, _)| *away < GRAB_DISTANCE);
    within_reach.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
}
