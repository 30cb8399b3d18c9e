//! The tables that hold for a whole level. Doc comments here are the users' reference.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Angle, Color, Pair, Point, TexturePath};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["version", "player"]))]
pub struct Settings {
    /// The version of the level format.
    #[schemars(range(min = 1, max = 1))]
    pub version: f32,
    /// The title that the player sees.
    pub name: String,
    /// Who made it, shown under the title.
    pub author: String,
    /// The level that is offered when this one is finished: a file, or the name of a built-in level.
    #[schemars(extend("format" = "level"))]
    pub next: Option<String>,
    /// Files, or [kits](kits.md) such as `"inkfall:garden"`, whose colours and prefabs the level may use. Where names
    /// clash, the level's own win, and then those of the file listed later.
    #[schemars(with = "Vec<IncludePath>")]
    pub include: Vec<String>,
    /// Named colours, such as `sand = "#ecd3a2"`. Any colour key takes one of these names.
    #[schemars(with = "BTreeMap<String, PaletteEntry>")]
    pub palette: BTreeMap<String, String>,
    /// Where the robot starts.
    pub player: Player,
    /// The follow camera, which looks at a point 1.4 m above the feet.
    pub camera: Camera,
    /// The sky behind everything.
    pub sky: Sky,
    /// The one light.
    pub sun: Sun,
    /// Haze that turns distant things the colour of the sky.
    pub fog: Fog,
    /// An endless sea. Falling into it respawns the robot. Without this table there is none.
    pub sea: Option<Sea>,
    /// How objects tagged `fade` turn see-through when they hide the robot.
    pub fade: Fade,
    /// Ink lines, found from depth alone.
    pub outline: Outline,
    /// Ripples on the screen while the robot is wet.
    pub distortion: Distortion,
    /// Calm music, composed from these few choices. Without this table there is none.
    pub music: Option<Music>,
}

/// What a level's `next` names.
#[derive(Debug, PartialEq)]
pub enum NextLevel {
    /// An index into [`super::BUILT_IN`].
    BuiltIn(usize),
    At(PathBuf),
}

#[derive(JsonSchema)]
#[schemars(extend("format" = "file"))]
pub struct IncludePath(pub String);

#[derive(JsonSchema)]
#[schemars(extend("format" = "hex colour"))]
pub struct PaletteEntry(pub String);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Player {
    /// The feet.
    #[schemars(with = "Point")]
    pub position: Vec3,
    /// The way it faces: 0 is along -Z, and positive turns left.
    #[schemars(with = "Angle")]
    pub yaw: f32,
    /// Whether streams fill its pack, which one button then spends on a dash.
    pub jet: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Camera {
    /// Length of the boom.
    #[schemars(range(min = 0.5, max = 100))]
    pub distance: f32,
    /// Positive looks down.
    #[schemars(range(min = -89, max = 89))]
    pub pitch: f32,
    /// Vertical field of view.
    #[schemars(range(min = 10, max = 120))]
    pub fov: f32,
    /// Nothing is drawn beyond this distance.
    #[schemars(range(min = 10, max = 2000))]
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { distance: 6.0, pitch: 20.0, fov: 60.0, far: 200.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sky {
    /// Colour overhead.
    pub zenith: Color,
    /// Colour at the horizon.
    pub horizon: Color,
    /// How much of the sky is cloud.
    #[schemars(range(min = 0, max = 1))]
    pub clouds: f32,
    /// Brightness of the stars.
    #[schemars(range(min = 0, max = 1))]
    pub stars: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self { zenith: Color(0x62b0d8), horizon: Color(0xfbe2c6), clouds: 0.0, stars: 0.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sun {
    /// The yaw at which you would face it.
    #[schemars(with = "Angle")]
    pub yaw: f32,
    /// Its angle above the horizon.
    #[schemars(range(min = 5, max = 90))]
    pub elevation: f32,
    /// Tint of what it lights.
    pub color: Color,
    /// Tint of what lies in shadow.
    pub shade: Color,
}

impl Default for Sun {
    fn default() -> Self {
        Self { yaw: -125.0, elevation: 50.0, color: Color(0xfffcf4), shade: Color(0xaca8dc) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fog {
    /// Distance at which it begins.
    #[schemars(range(min = 0, max = 2000))]
    pub start: f32,
    /// Distance at which it hides everything; never beyond the camera's `far`.
    #[schemars(range(min = 1, max = 2000))]
    pub end: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { start: 25.0, end: 200.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sea {
    /// Height of the surface.
    #[schemars(range(min = -10_000, max = 10_000))]
    pub height: f32,
    /// Colour of the water.
    pub color: Color,
    /// Colour of the wave crests.
    pub foam: Color,
}

impl Default for Sea {
    fn default() -> Self {
        Self { height: -6.0, color: Color(0x2f8aa3), foam: Color(0xb4e6e0) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fade {
    /// Opacity of an object that is in the way.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: f32,
    /// Time to fade out, or back in.
    #[schemars(range(min = 0, max = 10))]
    pub seconds: f32,
    /// Time that it stays faded after the rays leave it.
    #[schemars(range(min = 0, max = 10))]
    pub hold: f32,
    /// Heights above the feet that the camera's two rays aim at.
    #[schemars(with = "[f32; 2]", inner(range(min = 0, max = 10)))]
    pub rays: Vec2,
}

impl Default for Fade {
    fn default() -> Self {
        Self { opacity: 0.25, seconds: 0.2, hold: 0.15, rays: Vec2::new(0.1, 1.7) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OutlineMethod {
    Planar,
    Roberts,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Outline {
    /// `planar` finds silhouettes and creases at any distance; `roberts` is the plain Roberts cross.
    pub method: OutlineMethod,
    /// Colour of the ink.
    pub color: Color,
    /// In pixels, or 0 for none. `planar` lines grow with windows taller than 720.
    #[schemars(range(min = 0, max = 16))]
    pub thickness: f32,
    /// Lower draws more lines. Unless set, 0.3 for `planar` and 0.01 for `roberts`.
    #[schemars(range(min = 0, max = 1000))]
    pub threshold: Option<f32>,
}

impl Outline {
    pub fn threshold(&self) -> f32 {
        self.threshold.unwrap_or(match self.method {
            OutlineMethod::Planar => 0.3,
            OutlineMethod::Roberts => 0.01,
        })
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self { method: OutlineMethod::Planar, color: Color(0x241c3a), thickness: 1.0, threshold: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Distortion {
    /// The largest shift, as a share of the screen.
    #[schemars(range(min = 0, max = 1))]
    pub strength: f32,
    /// How fast ripples run down, in screen heights a second.
    #[schemars(range(min = -100, max = 100))]
    pub speed: f32,
    /// Repeats of the normal map across and up the screen.
    #[schemars(with = "Pair")]
    pub tiling: Vec2,
    /// Time to dry after leaving the last stream.
    #[schemars(range(min = 0, max = 600))]
    pub fade_seconds: f32,
    /// A tiling normal map to use in place of the built-in one.
    pub normal_map: Option<TexturePath>,
}

impl Default for Distortion {
    fn default() -> Self {
        Self { strength: 0.03, speed: 0.9, tiling: Vec2::new(1.0, 0.1), fade_seconds: 2.0, normal_map: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mood {
    Morning,
    Flowing,
    Airy,
    Nocturne,
    Rising,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Music {
    /// Picks the scale, chords and instruments.
    pub mood: Mood,
    /// Semitones up from C.
    #[schemars(with = "i32", range(min = -12, max = 12))]
    pub key: f32,
    /// Beats a minute.
    #[schemars(range(min = 50, max = 140))]
    pub tempo: f32,
}

impl Default for Music {
    fn default() -> Self {
        Self { mood: Mood::Morning, key: 0.0, tempo: 76.0 }
    }
}
