//! The keys that every kind of object shares. Doc comments here are the users' reference.

use std::ops::Range;

use glam::{EulerRot, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::values::{Angle, Point};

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
    pub tags: Vec<Tag>,
    /// Objects with the same group fade as one.
    pub group: Option<String>,
    /// The name of a switch or goal, or `!name` for the opposite. It drives the object's `motion`;
    /// a stream, or an object with no motion, exists only while it is on.
    #[schemars(extend("format" = "switch"))]
    pub when: Option<String>,
    /// Slides or spins the object, with whatever stands on it.
    pub motion: Option<Motion>,
    /// Makes a row, ring or spiral of copies.
    pub repeat: Option<Repeat>,
}

impl Common {
    pub fn copies(&self) -> usize {
        self.repeat.map_or(1, |repeat| repeat.count as usize)
    }

    /// Where one of its copies is in the space of the level or prefab that lists it, and how `repeat` has turned it.
    pub fn locate_copy(&self, copy: usize) -> (Vec3, Quat) {
        let repeat = self.repeat.unwrap_or_default();
        let turn = Quat::from_rotation_y((repeat.turn * copy as f32 % 360.0).to_radians());
        (repeat.around + turn * (self.position - repeat.around) + repeat.step * copy as f32, turn)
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
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend(
    "anyOf" = [{"required": ["offset"]}, {"required": ["spin"]}],
    "dependencies" = {"seconds": ["offset"], "pause": ["offset"], "phase": ["offset"], "shuttle": ["offset"]},
))]
pub struct Motion {
    /// It slides this far, and back.
    #[schemars(with = "Point")]
    pub offset: Vec3,
    /// Time to go one way.
    #[schemars(range(min = 0.05, max = 3600))]
    pub seconds: f32,
    /// Time that it rests on reaching either end.
    #[schemars(range(min = 0, max = 3600))]
    pub pause: f32,
    /// Share of the round trip already done at the start.
    #[schemars(range(min = 0, max = 1))]
    pub phase: f32,
    /// With `when`: keep going there and back while on. Otherwise it is a gate, which stays at
    /// the far end while on and returns when off.
    pub shuttle: bool,
    /// Degrees a second about Y.
    #[schemars(range(min = -1440, max = 1440))]
    pub spin: f32,
}

impl Default for Motion {
    fn default() -> Self {
        Self { offset: Vec3::ZERO, seconds: 2.0, pause: 0.0, phase: 0.0, shuttle: false, spin: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend(
    "required" = ["count"],
    "anyOf" = [{"required": ["step"]}, {"required": ["turn"]}],
    "dependencies" = {"around": ["turn"]},
))]
pub struct Repeat {
    // A float, so that `6.0` is as good as `6`.
    /// How many, the first included.
    #[schemars(with = "u32", range(min = 1, max = super::MAX_OBJECTS))]
    pub count: f32,
    /// Each copy lies this much further on.
    #[schemars(with = "Point")]
    pub step: Vec3,
    /// Each copy is turned this much further about the upright through `around`.
    #[schemars(with = "Angle")]
    pub turn: f32,
    /// The centre of the ring.
    #[schemars(with = "Point")]
    pub around: Vec3,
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
