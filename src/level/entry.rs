//! The keys that every kind of object shares. Doc comments here are the users' reference.

use std::collections::HashSet;
use std::ops::Range;

use glam::{EulerRot, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::motion::{Motion, any_of};
use super::values::{Angle, Point, direction, is_vertical};
use super::wiring::When;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Common {
    /// Unique in the level. Copies made by `repeat` or a prefab get `#2`, `#3` and so on.
    #[schemars(extend("format" = "name"))]
    pub name: Option<String>,
    /// The centre, unless the kind says otherwise.
    #[schemars(with = "Point")]
    pub position: Vec3,
    /// About X, Y and Z, applied as yaw (Y) * pitch (X) * roll (Z).
    #[schemars(with = "[Angle; 3]")]
    pub rotation: Vec3,
    /// `fade` turns see-through when it hides the robot. `hidden` is seen only through a lens.
    /// `hazard` has warning stripes, and respawns the robot at a touch. `brittle` is cracked, and a jet bursts it.
    pub tags: Vec<Tag>,
    /// Objects with the same group fade as one.
    pub group: Option<String>,
    /// A switch or goal, `!name` for the opposite, or a list that must all hold. It drives the object's `motion`;
    /// a stream, or an object with no motion, exists only while it is on. In a prefab it means that placement's own
    /// switch; outside, any copy. `name#1` is the first copy alone, and `name#2` the second.
    pub when: When,
    /// Moves the object, with whatever stands on it. Its keys are in the frame that `position` is in.
    pub motion: Option<Motion>,
    /// Makes a row, ring or spiral of copies.
    pub repeat: Option<Repeat>,
    /// No `repeat` or `motion` tips it, its own or a placement's. It hangs from its `position`, like a wheel's cradle.
    pub upright: bool,
}

impl Common {
    pub fn copies(&self) -> usize {
        self.repeat.map_or(1, |repeat| repeat.count as usize)
    }

    /// Where one of its copies is in the space of the level or prefab that lists it, and how `repeat` has turned it.
    pub fn locate_copy(&self, copy: usize) -> (Vec3, Quat) {
        let repeat = self.repeat.unwrap_or_default();
        let (position, turn) = repeat.locate(self.position, copy);
        (position, if self.upright && !is_vertical(repeat.axis) { Quat::IDENTITY } else { turn })
    }

    /// Where that copy's `pivot` is. It goes along with the copy.
    pub fn locate_pivot(&self, copy: usize) -> Vec3 {
        let pivot = self.motion.as_ref().and_then(|motion| motion.pivot).unwrap_or(self.position);
        self.repeat.unwrap_or_default().locate(pivot, copy).0
    }

    /// What the ranges of single keys cannot rule out.
    pub(super) fn mistake(&self) -> Option<&'static str> {
        if self.repeat.is_some_and(|repeat| direction(repeat.axis).is_none()) {
            return Some("the `axis` of this `repeat` has no direction: write [1, 0, 0] for X");
        }
        let names: HashSet<&str> = self.when.names().collect();
        if names.iter().filter_map(|name| name.strip_prefix('!')).any(|name| names.contains(name)) {
            return Some("this `when` wants one switch both on and off, so it can never hold");
        }
        self.motion.as_ref()?.mistake()
    }

    pub fn orientation(&self) -> Quat {
        let [pitch, yaw, roll] = self.rotation.to_array().map(f32::to_radians);
        Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tag {
    Fade,
    Hidden,
    Hazard,
    Brittle,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend(
    "required" = ["count"],
    "anyOf" = any_of(&["step", "turn"])["anyOf"],
    "dependencies" = {"around": any_of(&["turn"]), "axis": any_of(&["turn"])},
))]
pub struct Repeat {
    // A float, so that `6.0` is as good as `6`.
    /// How many, the first included.
    #[schemars(with = "u32", range(min = 1, max = super::MAX_OBJECTS))]
    pub count: f32,
    /// Each copy lies this much further on.
    #[schemars(with = "Point")]
    pub step: Vec3,
    /// Each copy is turned this much further about `axis`, through `around`.
    #[schemars(with = "Angle")]
    pub turn: f32,
    /// The centre of the ring.
    #[schemars(with = "Point")]
    pub around: Vec3,
    /// The ring's axle.
    #[schemars(with = "Point")]
    pub axis: Vec3,
}

impl Default for Repeat {
    fn default() -> Self {
        Self { count: 0.0, step: Vec3::ZERO, turn: 0.0, around: Vec3::ZERO, axis: Vec3::Y }
    }
}

impl Repeat {
    fn locate(&self, point: Vec3, copy: usize) -> (Vec3, Quat) {
        let angle = (self.turn * copy as f32 % 360.0).to_radians();
        let turn = Quat::from_axis_angle(direction(self.axis).unwrap_or(Vec3::Y), angle);
        (self.around + turn * (point - self.around) + self.step * copy as f32, turn)
    }
}

/// One `[[table]]` as the file gives it, before repeats and prefabs are unrolled.
pub struct Entry<K> {
    pub span: Range<usize>,
    pub common: Common,
    pub kind: K,
}

impl<K> Entry<K> {
    pub fn map<T>(self, wrap: impl Fn(K) -> T) -> Entry<T> {
        Entry { span: self.span, common: self.common, kind: wrap(self.kind) }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Keys<K> {
    #[serde(flatten)]
    common: Common,
    #[serde(flatten)]
    kind: K,
}

/// All the `[[table]]`s of one kind.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Entries<K>(#[schemars(with = "Vec<Keys<K>>")] Vec<Spanned<Keys<K>>>);

impl<K> Default for Entries<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K> Entries<K> {
    pub fn take(&mut self) -> impl Iterator<Item = Entry<K>> {
        self.0.drain(..).map(|keys| {
            let span = keys.span();
            let Keys { common, kind } = keys.into_inner();
            Entry { span, common, kind }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::level::{Level, Source};

    #[test]
    fn a_when_that_contradicts_itself_is_an_error() {
        let parse = |when: &str| {
            let switches = "switch = [{ name = 'p', position = [0, 0, 0] }, { name = 'q', position = [3, 0, 0] }]";
            let text = format!("version = 1\n{switches}\n[player]\n[[pickup]]\nposition = [0, 1, 0]\nwhen = {when}");
            Level::parse(Source::new("test.toml", text)).err().map(|report| report.to_string())
        };
        assert_eq!(parse("['p', '!q']"), None);
        assert!(parse("['p', 'q', '!p']").unwrap().contains("both on and off"));
    }
}
