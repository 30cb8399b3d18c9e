//! The handles of the Machine tool: one for each place, direction and angle in a `motion` or a `repeat`.

use glam::{DQuat, DVec3};
use serde::Deserialize;
use serde_json::{Value, json};

use super::entry::{Change, EntryId, PathSegment};
use super::gizmo::{round_off, snap, vector};
use super::guides::arc;
use crate::level::entry::Common;
use crate::level::values::direction;

/// A key that can be dragged. Its places are in the space of the open prefab.
#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    pub entry: EntryId,
    keys: Vec<PathSegment>,
    pub label: String,
    /// Where it is, or else the pivot that it turns about.
    pub origin: DVec3,
    pub form: KnobForm,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KnobForm {
    /// A place, or an offset from one, with its value.
    Point(DVec3),
    /// A unit vector.
    Axis(DVec3),
    Angle {
        degrees: f64,
        axis: DVec3,
        arc: Vec<DVec3>,
    },
}

/// Those of an entry's first copy, whose frame is the one that its keys are in.
pub fn knobs(entry: EntryId, keys: &Value) -> Vec<Knob> {
    let Ok(common) = Common::deserialize(keys) else { return Vec::new() };
    let mut knobs = Vec::new();
    let mut add = |keys: Vec<PathSegment>, label: &str, origin, form| {
        knobs.push(Knob { entry, keys, label: label.into(), origin, form });
    };
    let position = vector(&keys["position"]);
    let pivot = keys["motion"].get("pivot").map_or(position, vector);
    // An offset is drawn from the point that it moves in a straight line.
    for (table, key, start) in [("motion", "offset", pivot), ("repeat", "step", position)] {
        if let Some(offset) = keys[table].get(key).map(vector) {
            add(vec![table.into(), key.into()], key, start + offset, KnobForm::Point(offset));
        }
    }
    for (index, offset) in keys["motion"]["path"].as_array().into_iter().flatten().map(vector).enumerate() {
        let keys = vec!["motion".into(), "path".into(), PathSegment::Index(index)];
        add(keys, &format!("path {}", index + 1), pivot + offset, KnobForm::Point(offset));
    }
    for (table, centre_key, centre, axis, prefix) in [
        ("motion", "pivot", pivot, common.motion.map(|motion| motion.axis), ""),
        ("repeat", "around", vector(&keys["repeat"]["around"]), common.repeat.map(|repeat| repeat.axis), "repeat "),
    ] {
        let (own, Some(axis)) = (&keys[table], axis.and_then(direction)) else { continue };
        let turns = own.get("turn").or(own.get("spin")).is_some();
        let mut add = |key: &str, form| add(vec![table.into(), key.into()], &format!("{prefix}{key}"), centre, form);
        if turns || own.get("face").is_some() {
            add(centre_key, KnobForm::Point(centre));
        }
        if turns {
            add("axis", KnobForm::Axis(axis.as_dvec3()));
        }
        if let Some(degrees) = own["turn"].as_f64() {
            let arc = arc(centre.as_vec3(), axis, position.as_vec3(), degrees as f32);
            let arc = arc.into_iter().map(|point| point.as_dvec3()).collect();
            add("turn", KnobForm::Angle { degrees, axis: axis.as_dvec3(), arc });
        }
    }
    knobs
}

impl Knob {
    fn set(&self, value: Value) -> Change {
        Change { entry: self.entry, keys: self.keys.clone(), value: Some(value) }
    }

    /// What keeps a machine in one piece while its entry, with these `keys`, moves by `step` and turns about itself.
    pub fn carried(&self, keys: &Value, step: DVec3, turn: DQuat) -> Option<Change> {
        let is = |table: &str, key: &str| self.keys == [table.into(), key.into()];
        let arm = self.origin - vector(&keys["position"]);
        let by = match self.form {
            // Until it is set, it follows `position`.
            KnobForm::Point(_) if is("motion", "pivot") => {
                keys["motion"].get("pivot").map(|_| step + turn * arm - arm)?
            }
            KnobForm::Point(_) if is("repeat", "around") => {
                // The height of an upright axle's centre makes no difference.
                let is_upright = keys["repeat"].get("axis").is_none();
                (step + turn * arm - arm) * DVec3::ONE.with_y(f64::from(!is_upright))
            }
            KnobForm::Point(offset) => turn * offset - offset,
            KnobForm::Axis(axis) => return self.pointed(turn * axis),
            KnobForm::Angle { .. } => return None,
        };
        self.moved(by.map(round_off))
    }

    /// Like the others, it gives nothing if the key would stay as it is, or is of another form.
    pub fn moved(&self, step: DVec3) -> Option<Change> {
        let KnobForm::Point(old) = self.form else { return None };
        (step != DVec3::ZERO).then(|| {
            self.set(json!(DVec3::select(step.cmpeq(DVec3::ZERO), old, (old + step).map(round_off)).to_array()))
        })
    }

    pub fn turned(&self, angle: f64) -> Option<Change> {
        let KnobForm::Angle { degrees, .. } = self.form else { return None };
        (angle != 0.0).then(|| self.set(json!(round_off(degrees + angle))))
    }

    /// Its bearing and elevation go in steps of `degrees`, so that X, Y and Z are easy to hit.
    pub fn aimed(&self, toward: DVec3, degrees: f64) -> Option<Change> {
        let [bearing, elevation] = [toward.x.atan2(toward.z), toward.y.atan2(toward.x.hypot(toward.z))]
            .map(|angle| snap(angle.to_degrees(), degrees).to_radians());
        self.pointed(DVec3::new(bearing.sin() * elevation.cos(), elevation.sin(), bearing.cos() * elevation.cos()))
    }

    fn pointed(&self, new: DVec3) -> Option<Change> {
        let KnobForm::Axis(old) = self.form else { return None };
        (!new.abs_diff_eq(old, 1e-3)).then(|| self.set(json!(new.map(round_off).to_array())))
    }
}
