//! The level file: its schema, loading and validation. What comes out is a checked [`Level`].

pub mod assets;
mod builtin;
mod chunks;
pub mod entry;
mod expand;
pub mod foreign;
mod include;
pub mod kinds;
mod layout;
pub mod limits;
mod load;
pub mod material;
pub mod mesh;
pub mod model;
mod motion;
pub mod path;
mod problem;
mod references;
pub mod schema;
pub mod settings;
pub mod shape;
pub mod source;
mod syntax;
pub mod validate;
pub mod values;
mod wiring;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use schemars::JsonSchema;

use self::assets::Assets;
pub use self::builtin::{BUILT_IN, KITS, TEMPLATE, find};
pub use self::include::MAX_INCLUDES;
use self::kinds::Contents;
pub use self::kinds::Kind;
pub use self::motion::PlacedMotion;
pub use self::problem::{MAX_PROBLEMS_SHOWN, Problem, Report};
pub use self::references::SWITCH_TABLES;
use self::schema::Rule;
use self::settings::Settings;
pub use self::source::Source;
pub use self::wiring::Condition;

/// After repeats and prefabs are unrolled. Room for 200,000 blocks and plenty to go with them.
pub const MAX_OBJECTS: usize = 250_000;
pub const MAX_PREFAB_DEPTH: usize = 16;

/// An Inkfall level.
#[derive(JsonSchema)]
pub struct LevelFile {
    #[serde(flatten)]
    pub settings: Settings,
    #[serde(flatten)]
    pub contents: Contents,
    /// Several objects under one name, to `[[place]]` many times. List them as `[[prefab.block]]`
    /// and so on, with positions measured from the prefab's own origin.
    #[serde(default)]
    pub prefab: Vec<Prefab>,
}

#[derive(JsonSchema)]
pub struct Prefab {
    /// What a `[[place]]` calls it.
    #[schemars(extend("format" = "prefab name"))]
    pub name: String,
    /// A switch name that its parts use. A placement's `when` takes its place, and hides nothing. With no `when` it is
    /// the prefab's own switch of that name, which also drives the placement's `motion`, or else always on.
    #[schemars(extend("format" = "switch"))]
    pub input: Option<String>,
    #[serde(flatten)]
    pub contents: Contents,
}

pub static RULES: LazyLock<Rule> = LazyLock::new(Rule::of::<LevelFile>);

#[derive(Clone)]
pub struct Level {
    pub source: Source,
    pub settings: Settings,
    pub objects: Vec<Object>,
    /// The names that a `[[place]]` may use: the level's own prefabs and the included ones, sorted.
    pub prefabs: Vec<Arc<str>>,
    pub assets: Assets,
    spans: load::Spans,
}

/// One object, in world space.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: Option<Arc<str>>,
    /// The name of the `[[place]]` that it is a part of.
    pub placement_name: Option<Arc<str>>,
    /// Its own table's header in the source. For a part that is inside its prefab, perhaps in an included file.
    pub span: Range<usize>,
    /// Which of its table's `repeat` copies it is, from 0.
    pub copy: usize,
    /// The innermost `[[place]]` that made it.
    pub placement: Option<Arc<Placement>>,
    pub kind: Kind,
    pub position: Vec3,
    pub rotation: Quat,
    /// [`Kind::size`], scaled by the prefabs that hold it.
    pub size: Vec3,
    /// The `scale` of those prefabs together.
    pub scale: f32,
    pub fade: bool,
    pub hidden: bool,
    pub hazard: bool,
    pub brittle: bool,
    pub group: Option<u32>,
    /// It exists only while all of these hold.
    pub conditions: Vec<Condition>,
    /// Applied in order.
    pub motions: Vec<PlacedMotion>,
    /// Of a switch or goal: each [`Condition::switch`] that it turns on.
    pub signals: Vec<Arc<str>>,
    /// Of a switch: the index of the object that its `show` means.
    pub show: Option<usize>,
}

impl Object {
    /// The conditions on which it exists or moves.
    pub fn listens_to(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().chain(self.motions.iter().flat_map(|motion| &motion.when))
    }

    pub fn can_move(&self) -> bool {
        !self.motions.is_empty() || matches!(self.kind, Kind::Crate(_))
    }

    /// The `[[place]]`s that made it, innermost first.
    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        Placement::chain(&self.placement)
    }

    /// The table outside all prefabs that it comes from: its own, or its outermost `[[place]]`.
    pub fn top_level_span(&self) -> &Range<usize> {
        self.placements().last().map_or(&self.span, |placement| &placement.span)
    }

    /// An error at its own table. A report adds its placements as notes, and merges those of its copies.
    pub fn error(&self, message: impl Into<String>) -> Problem {
        Problem { copy: self.copy, placement: self.placement.clone(), ..Problem::error(self.span.clone(), message) }
    }

    pub fn warning(&self, message: impl Into<String>) -> Problem {
        Problem { is_error: false, ..self.error(message) }
    }
}

/// One placed copy of a prefab, shared by all its parts.
#[derive(Debug, PartialEq, Eq)]
pub struct Placement {
    pub prefab: Arc<str>,
    /// The header of its `[[place]]` in the source.
    pub span: Range<usize>,
    /// Which of that table's `repeat` copies it is, from 0.
    pub copy: usize,
    /// The placement that it is itself a part of.
    pub parent: Option<Arc<Placement>>,
}

impl Placement {
    fn chain(innermost: &Option<Arc<Self>>) -> impl Iterator<Item = &Self> {
        std::iter::successors(innermost.as_deref(), |placement| placement.parent.as_deref())
    }
}

impl Level {
    pub fn parse(source: Source) -> Result<Self, Report> {
        Self::parse_with(source, &mut Assets::default())
    }

    /// Leaves in `assets.files` every file that the level asked for, even if it fails.
    pub fn parse_with(mut source: Source, assets: &mut Assets) -> Result<Self, Report> {
        match assets.measure_first(|assets| load::read(&mut source, assets)) {
            Ok(load::Loaded { settings, objects, prefabs, spans }) => {
                Ok(Self { source, settings, objects, prefabs, assets: assets.clone(), spans })
            }
            Err(problems) => Err(foreign::explain(&source, foreign::LEVEL).unwrap_or_else(|| source.report(problems))),
        }
    }

    /// Where a table of settings, such as `player`, stands in the source.
    pub fn span_of(&self, table: &str) -> Range<usize> {
        self.spans.get(table).cloned().unwrap_or_default()
    }

    /// What to call an object: its name, its placement's, or else its kind and top-level line.
    pub fn label(&self, object: &Object) -> String {
        match object.name.as_ref().or(object.placement_name.as_ref()) {
            Some(name) => name.to_string(),
            None => format!("{}:{}", object.kind.table(), self.source.line(object.top_level_span().start)),
        }
    }
}
