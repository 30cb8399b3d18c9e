//! The handles that move, resize and turn the selection, and the changes that dragging one makes.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Stroke};
use glam::{DQuat, DVec3, EulerRot};
use rapier3d::prelude::Ray;
use serde_json::{Value, json};

use super::camera::FreeCamera;
use super::draft::Draft;
use super::entry::{Change, Entry};
use crate::ui::style::{GOLD, INK, PAPER};

/// Points on the screen.
const ARM: f32 = 84.0;
const KNOB: f32 = 7.0;
const REACH: f32 = 11.0;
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
    Turn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grip {
    /// Moves over the level plane.
    Slide,
    Arrow,
    /// Changes this number of `size`.
    Face(usize),
    /// Changes this number of `rotation`.
    Ring(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    grip: Grip,
    origin: DVec3,
    /// What it moves along, or else the normal of its plane.
    axis: DVec3,
    color: Color32,
}

fn vector(value: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|index| value[index].as_f64().unwrap_or(0.0)))
}

/// Drops what is only the error of the arithmetic.
fn tidy(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

pub fn snap(number: f64, step: f64) -> f64 {
    tidy((number / step).round() * step)
}

fn size_of(entry: Entry, keys: &Value) -> Option<Vec<f64>> {
    keys.get("size").or(entry.key("size")?.default.as_ref())?.as_array()?.iter().map(Value::as_f64).collect()
}

/// The selected entries that have a place in the world.
fn placed(draft: &Draft) -> impl Iterator<Item = Entry> {
    draft.selection.iter().copied().filter(|entry| entry.key("position").is_some())
}

pub fn handles(tool: Tool, draft: &Draft) -> Vec<Handle> {
    let all: Vec<(Entry, Value)> = placed(draft).map(|entry| (entry, draft.proposed_keys(entry))).collect();
    let Some((entry, keys)) = all.last().filter(|_| draft.errors.is_none()) else { return Vec::new() };
    let centre = all.iter().map(|(_, keys)| vector(&keys["position"])).sum::<DVec3>() / all.len() as f64;
    let [pitch, yaw, roll] = vector(&keys["rotation"]).to_array().map(f64::to_radians);
    let handle = |grip, origin, axis, index: usize| Handle { grip, origin, axis, color: AXIS_COLORS[index] };
    match tool {
        Tool::Move => {
            let arrows = (0..3).map(|index| handle(Grip::Arrow, centre, DVec3::AXES[index], index));
            arrows.chain([Handle { grip: Grip::Slide, origin: centre, axis: DVec3::Y, color: GOLD }]).collect()
        }
        Tool::Resize => {
            // A flat kind's two numbers are for the axes along which it has any extent.
            let start = draft.entries.iter().find(|(_, listed)| listed == entry).map(|&(start, _)| start);
            let object = draft.level.objects.iter().find(|object| Some(object.top_level_span().start) == start);
            let axes = (0..3).filter(|&index| object.is_some_and(|object| object.size[index] > 0.0));
            let sizes = size_of(*entry, keys).unwrap_or_default().into_iter().enumerate();
            let rotation = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
            let faces = axes.zip(sizes).flat_map(|(index, (number, size))| {
                [1.0, -1.0].map(|side| {
                    let normal = rotation * DVec3::AXES[index] * side;
                    handle(Grip::Face(number), vector(&keys["position"]) + normal * size / 2.0, normal, index)
                })
            });
            faces.collect()
        }
        Tool::Turn if entry.key("rotation").is_none() => Vec::new(),
        Tool::Turn => {
            // The rings are gimbals, so that each changes one number. Several objects turn only about Y.
            let turned = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
            let axes = [turned * DVec3::X, DVec3::Y, turned * DVec3::Z];
            let rings = (0..3).filter(|&index| index == 1 || all.len() == 1);
            rings.map(|index| handle(Grip::Ring(index), centre, axes[index], index)).collect()
        }
    }
}

impl Handle {
    /// Its line on the screen. All but a ring end in a knob.
    fn line(&self, view: &FreeCamera) -> Vec<[Pos2; 2]> {
        let arm = f64::from(ARM * view.metres_a_point(self.origin.as_vec3()));
        let points: Vec<DVec3> = match self.grip {
            Grip::Slide | Grip::Face(_) => vec![self.origin; 2],
            Grip::Arrow => [0.25, 1.0].map(|share| self.origin + self.axis * arm * share).into(),
            Grip::Ring(_) => {
                let turn =
                    |step: u32| DQuat::from_axis_angle(self.axis, TAU * f64::from(step) / f64::from(RING_SEGMENTS));
                (0..=RING_SEGMENTS)
                    .map(|step| self.origin + turn(step) * self.axis.any_orthonormal_vector() * arm)
                    .collect()
            }
        };
        points.windows(2).filter_map(|pair| view.line(pair[0].as_vec3(), pair[1].as_vec3())).collect()
    }

    pub fn paint(&self, painter: &Painter, view: &FreeCamera, is_lit: bool) {
        let (line, color) = (self.line(view), if is_lit { PAPER } else { self.color });
        for stroke in [Stroke::new(5.5, INK), Stroke::new(3.0, color)] {
            for &segment in &line {
                painter.line_segment(segment, stroke);
            }
        }
        if let [[_, end]] = line[..] {
            painter.circle(end, KNOB, color, Stroke::new(1.5, INK));
        }
    }

    /// Where a ray meets the handle's plane, or comes closest to its axis.
    fn touch(&self, ray: &Ray) -> Option<DVec3> {
        let (eye, way) = (ray.origin.as_dvec3(), ray.dir.as_dvec3());
        let is_plane = matches!(self.grip, Grip::Slide | Grip::Ring(_));
        let normal = if is_plane { self.axis } else { (self.origin - eye).reject_from(self.axis).try_normalize()? };
        let distance = (self.origin - eye).dot(normal) / way.dot(normal);
        (distance.is_finite() && distance > 0.0).then(|| eye + way * distance - self.origin)
    }

    /// What dragging it from one ray to another does to the selection, in steps of `grid`.
    pub fn changes(&self, draft: &Draft, from: &Ray, to: &Ray, grid: f64) -> Option<Vec<Change>> {
        let (from, to) = (self.touch(from)?, self.touch(to)?);
        let along = snap((to - from).dot(self.axis), grid);
        let mut changes = Vec::new();
        let mut shift = |entry: Entry, keys: &[&str], old: &[f64], by: &[f64]| {
            let new = old.iter().zip(by).map(|(&old, &by)| if tidy(by) == 0.0 { old } else { tidy(old + by) });
            let new: Vec<f64> = new.collect();
            changes.extend((new != old).then(|| entry.set(keys, json!(new))));
        };
        let entries: Vec<Entry> = placed(draft).collect();
        let skipped = if let Grip::Face(_) = self.grip { entries.len().saturating_sub(1) } else { 0 };
        for &entry in &entries[skipped..] {
            let keys = draft.keys(entry);
            let position = vector(&keys["position"]);
            let (step, turn) = match self.grip {
                Grip::Slide => ((to - from).with_y(0.0).map(|metres| snap(metres, grid)), Some(DQuat::IDENTITY)),
                Grip::Arrow => (self.axis * along, Some(DQuat::IDENTITY)),
                Grip::Face(number) => {
                    let size = size_of(entry, &keys)?;
                    let mut growth = vec![0.0; size.len()];
                    growth[number] = along.max((grid - size.get(number)?).min(0.0));
                    shift(entry, &["size"], &size, &growth);
                    (self.axis * growth[number] / 2.0, None)
                }
                Grip::Ring(number) => {
                    let angle = from.cross(to).dot(self.axis).atan2(from.dot(to)).to_degrees();
                    let angle = snap(angle, if grid > FINEST_GRID { TURN_STEP } else { 1.0 });
                    if entry.key("rotation").is_some() {
                        let turn = DVec3::AXES[number] * angle;
                        shift(entry, &["rotation"], &vector(&keys["rotation"]).to_array(), &turn.to_array());
                    }
                    let (arm, turn) = (position - self.origin, DQuat::from_axis_angle(self.axis, angle.to_radians()));
                    (turn * arm - arm, (entries.len() > 1).then_some(turn))
                }
            };
            shift(entry, &["position"], &position.to_array(), &step.to_array());
            // Copies go along as one body only if their centre and their step do too.
            let Some(turn) = turn else { continue };
            let [around, stride] = ["around", "step"].map(|key| vector(&keys["repeat"][key]));
            if keys["repeat"].get("turn").is_some() {
                let arm = around - position;
                shift(
                    entry,
                    &["repeat", "around"],
                    &around.to_array(),
                    &(step + turn * arm - arm).with_y(0.0).to_array(),
                );
            }
            shift(entry, &["repeat", "step"], &stride.to_array(), &(turn * stride - stride).to_array());
        }
        Some(changes)
    }
}

/// The handle that the pointer is on.
pub fn nearest<'a>(handles: &'a [Handle], view: &FreeCamera, pointer: Pos2) -> Option<&'a Handle> {
    let to_segment = |[a, b]: [Pos2; 2]| {
        let share = ((pointer - a).dot(b - a) / a.distance_sq(b).max(f32::EPSILON)).clamp(0.0, 1.0);
        pointer.distance(a.lerp(b, share))
    };
    let distance = |handle: &Handle| handle.line(view).into_iter().map(to_segment).fold(f32::MAX, f32::min);
    let within_reach = handles.iter().map(|handle| (distance(handle), handle)).filter(|(away, _)| *away < REACH);
    within_reach.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
}
