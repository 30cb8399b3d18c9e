//! `motion`: its keys, and what they come to in world space. Doc comments on keys are the users' reference.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

use super::path::{Path, PlacedPath};
use super::values::{Point, direction, is_vertical};
use super::wiring::Condition;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend(
    "anyOf" = any_of(&["offset", "turn", "spin", "path"])["anyOf"],
    "dependencies" = {
        "axis": any_of(&["turn", "spin"]),
        "pivot": any_of(&["turn", "spin", "face"]),
        "speed": any_of(&["path"]),
        "loop": any_of(&["path"]),
        "face": any_of(&["path"]),
        "seconds": any_of(&["offset", "turn"]),
        "pause": any_of(&["offset", "turn", "path"]),
        "phase": any_of(&["offset", "turn", "path"]),
        "shuttle": any_of(&["offset", "turn", "path"]),
    },
))]
pub struct Motion {
    /// It slides this far, and back.
    #[schemars(with = "Point")]
    pub offset: Vec3,
    /// It swings this far, and back.
    #[schemars(range(min = -720, max = 720))]
    pub turn: f32,
    /// Degrees a second.
    #[schemars(range(min = -1440, max = 1440))]
    pub spin: f32,
    /// What it turns about, by the right-hand rule.
    #[schemars(with = "Point")]
    pub axis: Vec3,
    /// A point on the axis, if not `position`.
    #[schemars(with = "Option<Point>")]
    pub pivot: Option<Vec3>,
    /// It goes through these offsets from `position`, and back.
    #[schemars(with = "Vec<Point>")]
    pub path: Option<Path>,
    /// Metres a second.
    #[schemars(range(min = 0.01, max = 100))]
    pub speed: f32,
    /// It goes on from the last point to the start, round and round.
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// It steers its -Z along the path, and comes back astern.
    pub face: bool,
    /// Time to go one way.
    #[schemars(range(min = 0.05, max = 3600))]
    pub seconds: f32,
    /// Time that it rests on reaching either end, though not before it first leaves.
    #[schemars(range(min = 0, max = 3600))]
    pub pause: f32,
    /// Share of the round trip already done at the start.
    #[schemars(range(min = 0, max = 1))]
    pub phase: f32,
    /// With `when`: keep going there and back while on. Otherwise it is a gate, which stays at
    /// the far end while on and returns when off.
    pub shuttle: bool,
}

/// The schema of a table that has at least one of `keys`.
pub(super) fn any_of(keys: &[&str]) -> serde_json::Value {
    serde_json::json!({ "anyOf": Vec::from_iter(keys.iter().map(|key| serde_json::json!({ "required": [key] }))) })
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            offset: Vec3::ZERO,
            turn: 0.0,
            spin: 0.0,
            axis: Vec3::Y,
            pivot: None,
            path: None,
            speed: 2.0,
            is_loop: false,
            face: false,
            seconds: 2.0,
            pause: 0.0,
            phase: 0.0,
            shuttle: false,
        }
    }
}

/// One motion in world space, with a clock of its own. It has either a `path`, or an `offset`, `turn` and `spin`.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedMotion {
    pub offset: Vec3,
    /// Degrees, and degrees a second.
    pub turn: f32,
    pub spin: f32,
    /// A unit vector.
    pub axis: Vec3,
    pub pivot: Vec3,
    /// Of something `upright`: the point, at rest, that goes round the axis while all else follows it untipped.
    pub hanger: Option<Vec3>,
    pub path: Option<PlacedPath>,
    /// To go one way, or once round a loop.
    pub seconds: f32,
    pub pause: f32,
    pub phase: f32,
    /// It stays at the far end while switched on. Otherwise its time runs while it is on.
    pub is_gate: bool,
    /// It is on while all of these hold.
    pub when: Vec<Condition>,
}

impl Motion {
    /// What the ranges of single keys cannot rule out.
    pub(super) fn mistake(&self) -> Option<&'static str> {
        if direction(self.axis).is_none() {
            return Some("the `axis` of this `motion` has no direction: write [1, 0, 0] for X");
        }
        let stays_put = self.path.as_ref().is_some_and(Path::is_empty);
        stays_put.then_some("this `path` goes nowhere: it needs an offset from `position`, such as [[0, 0, -8]]")
    }

    /// In the order that they apply. `rotation` and `scale` take the frame of its keys to the world's.
    pub(super) fn place(&self, rotation: Quat, scale: f32, pivot: Vec3, when: &[Condition]) -> Vec<PlacedMotion> {
        let Self { turn, spin, seconds, pause, phase, .. } = *self;
        let turned = |axis: Vec3| direction(rotation * axis).unwrap_or(Vec3::Y);
        let own = PlacedMotion {
            offset: rotation * self.offset * scale,
            turn,
            spin,
            axis: turned(self.axis),
            pivot,
            hanger: None,
            path: None,
            seconds,
            pause,
            phase,
            is_gate: !when.is_empty() && !self.shuttle,
            when: when.to_vec(),
        };
        let Some(path) = self.path.as_ref().filter(|path| !path.is_empty()) else { return vec![own] };
        let path = PlacedPath::new(path.clone(), self, rotation, scale);
        let along_path = PlacedMotion {
            offset: Vec3::ZERO,
            turn: 0.0,
            spin: 0.0,
            axis: turned(Vec3::Y),
            seconds: path.length() / self.speed,
            is_gate: own.is_gate && !self.is_loop,
            path: Some(path),
            ..own.clone()
        };
        // A boat can rock as it sails.
        let has_own = self.offset != Vec3::ZERO || turn != 0.0 || spin != 0.0;
        has_own.then_some(own).into_iter().chain([along_path]).collect()
    }
}

impl PlacedMotion {
    /// From the pivot to the point that sets how far something at `position` swings.
    pub fn lever(&self, position: Vec3) -> Vec3 {
        self.hanger.filter(|_| !is_vertical(self.axis)).unwrap_or(position) - self.pivot
    }

    pub fn is_loop(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.is_loop)
    }
}
