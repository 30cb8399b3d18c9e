//! The level file: its schema, loading and validation. What comes out is a checked [`Level`].

pub mod assets;
mod batches;
mod builtin;
mod census;
pub mod entry;
mod expand;
pub mod kinds;
mod layout;
pub mod mesh;
pub mod model;
mod model_check;
mod references;
pub mod schema;
pub mod settings;
pub mod shape;
pub mod source;
mod syntax;
pub mod validate;
pub mod values;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use toml::de::{DeTable, DeValue};

use self::assets::Assets;
pub use self::builtin::{BUILT_IN, TEMPLATE, find};
use self::entry::Motion;
use self::expand::Listing;
use self::kinds::Contents;
pub use self::kinds::Kind;
use self::references::References;
use self::schema::Rule;
use self::settings::Settings;
pub use self::source::{Problem, Report, Source};
use self::validate::{Document, deserialize};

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
    #[serde(flatten)]
    pub contents: Contents,
}

pub static RULES: LazyLock<Rule> = LazyLock::new(Rule::of::<LevelFile>);

#[derive(Clone)]
pub struct Level {
    pub source: Source,
    pub settings: Settings,
    pub objects: Vec<Object>,
    pub assets: Assets,
    /// Where `[player]` stands in the source.
    pub player_span: Range<usize>,
}

/// One object, in world space.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: Option<Arc<str>>,
    /// The name of the `[[place]]` that it is a part of.
    pub placement_name: Option<Arc<str>>,
    /// Its table's header in the source, or that of the `[[place]]` that made it.
    pub span: Range<usize>,
    pub kind: Kind,
    pub position: Vec3,
    pub rotation: Quat,
    /// [`Kind::size`], scaled by the prefabs that hold it.
    pub size: Vec3,
    pub fade: bool,
    pub hidden: bool,
    pub group: Option<u32>,
    /// It exists only while all of these hold.
    pub conditions: Vec<Condition>,
    /// Applied in order.
    pub motions: Vec<PlacedMotion>,
}

impl Object {
    /// The name by which `when` refers to it, which all its copies share.
    pub fn signal(&self) -> Option<&str> {
        self.name.as_deref()?.split('#').next()
    }

    pub fn can_move(&self) -> bool {
        !self.motions.is_empty() || matches!(self.kind, Kind::Crate(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub switch: Arc<str>,
    pub wants_on: bool,
}

impl Condition {
    fn parse(when: &str) -> Self {
        Self { switch: when.strip_prefix('!').unwrap_or(when).into(), wants_on: !when.starts_with('!') }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedMotion {
    pub motion: Motion,
    pub pivot: Vec3,
    pub when: Option<Condition>,
}

impl Level {
    pub fn parse(source: Source) -> Result<Self, Report> {
        Self::parse_with(source, &mut Assets::default())
    }

    /// Leaves in `assets.files` every file that the level asked for, even if it fails.
    pub fn parse_with(source: Source, assets: &mut Assets) -> Result<Self, Report> {
        match read(&source, assets) {
            Ok((settings, objects, player_span)) => {
                Ok(Self { source, settings, objects, assets: assets.clone(), player_span })
            }
            Err(problems) => Err(source.report(problems)),
        }
    }

    /// What to call an object: its name, its placement's, or else its kind and line.
    pub fn label(&self, object: &Object) -> String {
        match object.name.as_ref().or(object.placement_name.as_ref()) {
            Some(name) => name.to_string(),
            None => format!("{}:{}", object.kind.table(), self.source.line(object.span.start)),
        }
    }
}

fn read(source: &Source, assets: &mut Assets) -> Result<(Settings, Vec<Object>, Range<usize>), Vec<Problem>> {
    let batches = batches::find(&source.text);
    let rest = Source::new("", layout::blank_out(&source.text, batches.iter().cloned(), ' '));
    let document = Document::parse(&rest);
    let mut references = References::new(source, &document.root, assets);
    let (mut root, mut problems) =
        match document.validate(&RULES, &mut |format, text, span| references.resolve(format, text, span)) {
            Ok(root) => (root, Vec::new()),
            Err(problems) => (DeTable::new(), problems),
        };

    let mut listing = Listing::default();
    for batch in batches {
        let shift = |span: Range<usize>| batch.start + span.start..batch.start + span.end;
        let part = Source::new("", &source.text[batch.clone()]);
        match Document::parse_part(&part)
            .validate(&RULES, &mut |format, text, span| references.resolve(format, text, shift(span)))
        {
            Ok(tables) if problems.is_empty() => listing.append(deserialize::<Contents>(tables)?.into(), batch.start),
            Ok(_) => {}
            Err(found) => {
                problems.extend(found.into_iter().map(|problem| Problem { span: shift(problem.span), ..problem }))
            }
        }
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let player_span = root.get("player").map(toml::Spanned::span).unwrap_or_default();

    // Serde's `flatten` would lose the spans, so each part of the file is read by itself.
    let mut prefabs = BTreeMap::new();
    if let Some(DeValue::Array(tables)) = root.remove("prefab").map(toml::Spanned::into_inner) {
        for table in tables {
            if let DeValue::Table(table) = table.into_inner() {
                let name = table.get("name").and_then(|name| name.get_ref().as_str()).unwrap_or_default().to_owned();
                prefabs.insert(name, Listing::from(deserialize::<Contents>(table)?));
            }
        }
    }
    let (lists, settings): (Vec<_>, Vec<_>) = root.into_iter().partition(|(_, value)| value.get_ref().is_array());
    listing.append(deserialize::<Contents>(DeTable::from_iter(lists))?.into(), 0);
    Ok((deserialize(DeTable::from_iter(settings))?, expand::expand(listing, &prefabs)?, player_span))
}
