//! The small values that keys hold, each with the range that the schema enforces.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Metres from the origin. Further out, `f32` cannot place the player within a millimetre.
pub const MAX_COORDINATE: f32 = 10_000.0;
const MIN_SIZE: f32 = 0.001;
const MAX_SIZE: f32 = 2.0 * MAX_COORDINATE;

/// Three numbers within the level's bounds. Only the schema uses this and the next few types.
#[derive(JsonSchema)]
pub struct Point(#[schemars(inner(range(min = -MAX_COORDINATE, max = MAX_COORDINATE)))] pub [f32; 3]);

#[derive(JsonSchema)]
pub struct Pair(#[schemars(inner(range(min = -MAX_COORDINATE, max = MAX_COORDINATE)))] pub [f32; 2]);

#[derive(JsonSchema)]
pub struct Size3(#[schemars(inner(range(min = MIN_SIZE, max = MAX_SIZE)))] pub [f32; 3]);

#[derive(JsonSchema)]
pub struct Size2(#[schemars(inner(range(min = MIN_SIZE, max = MAX_SIZE)))] pub [f32; 2]);

#[derive(JsonSchema)]
pub struct Angle(#[schemars(range(min = -36_000, max = 36_000))] pub f32);

/// The unit vector along an axis, unless it is all but zero. One that lies along X, Y or Z comes out exact.
pub fn direction(axis: Vec3) -> Option<Vec3> {
    (axis.length() > 1e-6).then(|| axis / axis.length())
}

/// One factor for all three axes, or one for each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Scale {
    Uniform(#[schemars(range(min = 0.001, max = 1000))] f32),
    PerAxis(#[schemars(inner(range(min = 0.001, max = 1000)))] [f32; 3]),
}

impl From<Scale> for Vec3 {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::Uniform(factor) => Vec3::splat(factor),
            Scale::PerAxis(factors) => factors.into(),
        }
    }
}

/// An sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("format" = "colour"))]
pub struct Color(pub u32);

impl Color {
    /// Reads `#rgb` or `#rrggbb`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#')?;
        let repeat = match digits.len() {
            3 => 2,
            6 => 1,
            _ => return None,
        };
        digits
            .chars()
            .flat_map(|digit| std::iter::repeat_n(digit, repeat))
            .try_fold(0, |sum, digit| Some(sum * 16 + digit.to_digit(16)?))
            .map(Self)
    }

    /// Red, green and blue from 0 to 1, still sRGB-encoded.
    pub fn rgb(self) -> Vec3 {
        let [_, red, green, blue] = self.0.to_be_bytes();
        Vec3::new(red.into(), green.into(), blue.into()) / 255.0
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a colour"))
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        format!("#{:06x}", color.0)
    }
}

/// The path of a picture, relative to the level file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("format" = "picture"))]
pub struct TexturePath(pub String);

/// Whether turning about `axis` leaves a floor level.
pub fn is_vertical(axis: Vec3) -> bool {
    axis.with_y(0.0).length() < 1e-3 * axis.y.abs()
}
