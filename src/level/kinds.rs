//! The kinds of object and their own keys. Doc comments here are the users' reference.

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::{Entries, Entry};
use super::values::{Color, Pair, Scale, Size2, Size3, TexturePath};

/// Declares each kind once: as a variant of `Kind`, and as the `[[table]]` that lists it.
macro_rules! kinds {
    ($($(#[$doc:meta])* $table:literal $field:ident: $variant:ident($keys:ty),)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Kind {
            $($variant($keys),)*
        }

        impl Kind {
            /// The name of the `[[table]]` that lists this kind.
            pub fn table(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $table,)*
                }
            }
        }

        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(default)]
        pub struct Contents {
            $($(#[$doc])* #[serde(rename = $table)] $field: Entries<$keys>,)*
            /// One copy of a prefab, in the level or in another prefab. Its `tags`, `motion` and `when` apply
            /// to all the parts, on top of their own: nested motions add.
            pub place: Entries<Place>,
        }

        impl Contents {
            /// Takes out every object but the placements, in the file's order.
            pub fn take_objects(&mut self) -> Vec<Entry<Kind>> {
                let mut all = Vec::new();
                $(all.extend(self.$field.take().map(|entry| entry.map(Kind::$variant)));)*
                all.sort_by_key(|entry| entry.span.start);
                all
            }
        }
    };
}

kinds! {
    /// Floors, walls and all other architecture.
    "block" blocks: Block(Block),
    /// A box that falls, and can be pushed and stood on. A kerb stops it. It goes home if it is lost, or at R unless it
    /// is on a plate.
    "crate" crates: Crate(Crate),
    /// A glTF or GLB file.
    "model" models: Model(Model),
    /// A box of running water. Entering it ripples the screen.
    "water" streams: Water(Water),
    /// A level plane of dots to stand on. With `when` it unfolds from its +Z edge.
    "dots" planes: Dots(Dots),
    /// A pane, not solid, that shows a pattern on whatever lies behind it. It faces Z unless rotated.
    "lens" lenses: Lens(Box<Lens>),
    /// A spark to gather. With a `name`, a save still knows it after it is moved.
    "pickup" pickups: Pickup(Marker),
    /// Once touched, the robot respawns here, facing its yaw, with the lamp on its left. `position` is on the floor. A
    /// fall of over 4 m onto it only lights it. The pause menu lists lit lamps by `name`.
    "checkpoint" checkpoints: Checkpoint(Marker),
    /// Touching it finishes the level. `position` is on the floor.
    "goal" goals: Goal(Marker),
    /// Drives every object whose `when` names it. `position` is on the floor, or a zone's centre.
    "switch" switches: Switch(Switch),
    /// A post that shows a line of text while the robot is near. `position` is on the floor.
    "sign" signs: Sign(Sign),
    /// A pad that throws the robot straight up. Crates ignore it. `position` is on the floor.
    "spring" springs: Spring(Spring),
}

impl Kind {
    /// The size that the file gives: full extents, or a model's scale. Flat kinds have a 0, and ready-made ones none.
    pub fn size(&self) -> Option<Vec3> {
        match self {
            Self::Block(Block { size, .. }) | Self::Crate(Crate { size, .. }) | Self::Water(Water { size, .. }) => {
                Some(*size)
            }
            Self::Model(model) => Some(model.scale.into()),
            Self::Dots(dots) => Some(Vec3::new(dots.size.x, 0.0, dots.size.y)),
            Self::Lens(lens) => Some(lens.size.extend(0.0)),
            Self::Switch(switch) => switch.size,
            Self::Pickup(_) | Self::Checkpoint(_) | Self::Goal(_) | Self::Sign(_) | Self::Spring(_) => None,
        }
    }

    /// What the ranges of single keys cannot rule out.
    pub(super) fn mistake(&self) -> Option<&'static str> {
        let Self::Switch(Switch { kind, size, count, seconds, .. }) = self else { return None };
        let (is_zone, is_meter) = (*kind == SwitchKind::Zone, *kind == SwitchKind::Sparks);
        let mistakes = [
            (is_zone && size.is_none(), "a zone needs a `size`, such as [4, 2, 4]"),
            (!is_zone && size.is_some(), "`size` does nothing without `kind = \"zone\"`"),
            (is_meter && count.is_none(), "a `sparks` switch needs a `count`"),
            (!is_meter && count.is_some(), "`count` does nothing without `kind = \"sparks\"`"),
            (is_meter && seconds.is_some(), "a `sparks` switch stays on, so it takes no `seconds`"),
        ];
        mistakes.into_iter().find_map(|(is_made, message)| is_made.then_some(message))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Box,
    Ramp,
    Stairs,
    Cylinder,
    Sphere,
    Arch,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Finish {
    Plain,
    Tiles,
    Bricks,
    Stripes,
    Glow,
    Cracked,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position", "size"]))]
pub struct Block {
    /// Full extents.
    #[schemars(with = "Size3")]
    pub size: Vec3,
    /// Ramps and stairs rise toward -Z, with steps of at most 0.25 m. A cylinder stands upright.
    /// An arch is open along Z, for 70% of its width.
    pub shape: Shape,
    /// Colour in full sun.
    pub color: Color,
    /// `tiles` marks the top, `bricks` the sides and `stripes` runs down them. `glow` ignores shade.
    pub finish: Finish,
    /// Turn this off for ornament that neither robot nor camera should bump into.
    pub solid: bool,
}

impl Default for Block {
    fn default() -> Self {
        Self { size: Vec3::ONE, shape: Shape::Box, color: Color(0xecd3a2), finish: Finish::Plain, solid: true }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position"], "without" = "motion"))]
pub struct Crate {
    /// Full extents. The robot can push one of up to about 2 m a side.
    #[schemars(with = "[f32; 3]", inner(range(min = 0.05, max = 100)))]
    pub size: Vec3,
    /// Colour in full sun.
    pub color: Color,
}

impl Default for Crate {
    fn default() -> Self {
        Self { size: Vec3::ONE, color: Color(0xd9784f) }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["file"]))]
pub struct Model {
    /// Its path, relative to the level file.
    #[schemars(extend("format" = "model"))]
    pub file: String,
    /// One factor, or one for each axis.
    pub scale: Scale,
    /// Whether its triangles collide.
    pub solid: bool,
}

impl Default for Model {
    fn default() -> Self {
        Self { file: String::new(), scale: Scale::Uniform(1.0), solid: true }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position", "size"]))]
pub struct Water {
    /// Full extents.
    #[schemars(with = "Size3")]
    pub size: Vec3,
    /// The velocity at which it carries robot and crates: sideways is a current, down a downpour,
    /// up a geyser. A `[[place]]`'s rotation turns it, but the stream's own does not.
    #[schemars(with = "[f32; 3]", inner(range(min = -100, max = 100)))]
    pub flow: Vec3,
    /// Colour of the water between its streaks.
    pub color: Color,
}

impl Default for Water {
    fn default() -> Self {
        Self { size: Vec3::ONE, flow: Vec3::ZERO, color: Color(0x4fc6e0) }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position", "size"]))]
pub struct Dots {
    /// Extents along X and Z.
    #[schemars(with = "Size2")]
    pub size: Vec2,
    /// Colour of the dots and rim.
    pub color: Color,
    /// Distance from one dot to the next.
    #[schemars(range(min = 0.01, max = 100))]
    pub spacing: f32,
    /// Opacity of the dark ground between the dots.
    #[schemars(range(min = 0, max = 1))]
    pub fill: f32,
}

impl Default for Dots {
    fn default() -> Self {
        Self { size: Vec2::ONE, color: Color(0x1ae6ff), spacing: 0.314, fill: 0.6 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LensStage {
    Pattern,
    Depth,
    Position,
    Normal,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position", "size"]))]
pub struct Lens {
    /// Width and height.
    #[schemars(with = "Size2")]
    pub size: Vec2,
    /// Colour of the lines.
    pub color: Color,
    /// Colour of the lines on `hidden` objects, if they should stand out.
    pub hidden_color: Option<Color>,
    /// Colour of the sky and of all that is out of range.
    pub backdrop: Color,
    /// Distance at which the pattern repeats.
    #[schemars(range(min = 0.01, max = 1000))]
    pub interval: f32,
    /// Higher keeps each axis's pattern to the faces that look along it.
    #[schemars(range(min = 0, max = 128))]
    pub sharpness: f32,
    /// Depth from the camera at which the pattern ends.
    #[schemars(range(min = 0.1, max = 2000))]
    pub range: f32,
    /// Shows an earlier stage of the effect in place of the pattern.
    pub show: LensStage,
    /// What is projected along X, onto (y, z).
    pub x: Projection,
    /// What is projected along Y, onto (z, x).
    pub y: Projection,
    /// What is projected along Z, onto (x, y).
    pub z: Projection,
}

impl Default for Lens {
    fn default() -> Self {
        Self {
            size: Vec2::ONE,
            color: Color(0xffc53d),
            hidden_color: None,
            backdrop: Color(0x16132f),
            interval: 1.0,
            sharpness: 4.0,
            range: 40.0,
            show: LensStage::Pattern,
            x: Projection::default(),
            y: Projection::default(),
            z: Projection::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Projection {
    /// A picture to use in place of the built-in grid.
    pub texture: Option<TexturePath>,
    /// Its drift, in repeats a second.
    #[schemars(with = "Pair")]
    pub scroll: Vec2,
    /// A second picture, added on top, in place of the built-in grid.
    pub emission: Option<TexturePath>,
    /// Its tint.
    pub emission_color: Color,
    /// Its brightness.
    #[schemars(range(min = 0, max = 100))]
    pub emission_power: f32,
    /// Its drift, in repeats a second.
    #[schemars(with = "Pair")]
    pub emission_scroll: Vec2,
}

impl Default for Projection {
    fn default() -> Self {
        Self {
            texture: None,
            scroll: Vec2::ZERO,
            emission: None,
            emission_color: Color(0xffffff),
            emission_power: 0.0,
            emission_scroll: Vec2::ZERO,
        }
    }
}

/// A kind that has only the keys common to all.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("required" = ["position"]))]
pub struct Marker {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SwitchKind {
    #[default]
    Plate,
    Valve,
    Toggle,
    Zone,
    Sparks,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["name", "position"]))]
pub struct Switch {
    /// A `plate` is on while the robot or a crate is on it. A `valve` latches on at the robot's
    /// touch. A `toggle` is a valve that changes over at each touch. A `zone` is an unseen box, on while
    /// the robot is in it. `sparks` is on once `count` have been gathered.
    pub kind: SwitchKind,
    /// Makes it timed: it goes off this long after it was last touched.
    #[schemars(range(min = 0.01, max = 3600))]
    pub seconds: Option<f32>,
    /// A zone's full extents.
    #[schemars(with = "Option<Size3>")]
    pub size: Option<Vec3>,
    // A float, so that `3.0` is as good as `3`.
    /// How many sparks.
    #[schemars(with = "Option<u32>", range(min = 1, max = super::MAX_OBJECTS))]
    pub count: Option<f32>,
    /// What it drives follows this much later, on and off.
    #[schemars(range(min = 0, max = 3600))]
    pub delay: f32,
    /// The name of an object or placement that the camera looks at, the first time it acts. It waits for the rest of that object's `when`.
    #[schemars(extend("format" = "object"))]
    pub show: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position", "text"]))]
pub struct Sign {
    /// What it says. `{move}`, `{look}`, `{jump}`, `{jet}`, `{recenter}` and `{respawn}` become the player's controls.
    pub text: String,
    /// How near the robot must come.
    #[schemars(range(min = 0.1, max = 100))]
    pub radius: f32,
}

impl Sign {
    /// The words that `Controls::expand_prompts` replaces. The last three are meant for menus.
    pub const PLACEHOLDERS: [&str; 9] =
        ["move", "look", "jump", "jet", "recenter", "respawn", "accept", "back", "pause"];
}

impl Default for Sign {
    fn default() -> Self {
        Self { text: String::new(), radius: 3.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["position"]))]
pub struct Spring {
    /// How far above the pad the feet rise.
    #[schemars(range(min = 0.5, max = 100))]
    pub height: f32,
}

impl Default for Spring {
    fn default() -> Self {
        Self { height: 5.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["prefab"]))]
pub struct Place {
    /// The prefab's name.
    #[schemars(extend("format" = "prefab"))]
    pub prefab: String,
    /// Enlarges the parts and their distances, a spring's `height` and a sign's `radius` included.
    #[schemars(range(min = 0.01, max = 100))]
    pub scale: f32,
}

impl Default for Place {
    fn default() -> Self {
        Self { prefab: String::new(), scale: 1.0 }
    }
}
