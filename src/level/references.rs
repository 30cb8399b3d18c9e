//! Text that refers to something else: palette colours, names, switches, prefabs and files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use toml::de::DeTable;

use super::assets::{Assets, resolve_path};
use super::builtin;
use super::source::{Source, is_included};
use super::validate::unknown;
use super::values::Color;

/// The kinds whose names a `when` may use.
pub const SWITCH_TABLES: [&str; 2] = ["switch", "goal"];
/// Hints stop after this many comparisons, which only thousands of wrong names among thousands reach.
const MAX_COMPARISONS: usize = 200_000;

pub struct References<'a> {
    source: &'a Source,
    assets: &'a mut Assets,
    /// The level's own colours and the included ones.
    pub palette: BTreeMap<String, String>,
    switches: BTreeSet<String>,
    prefabs: BTreeSet<String>,
    /// An included file could not be read, and may hold what seems unknown.
    is_incomplete: bool,
    /// Where each name of an object or prefab was first seen, in each file.
    declared: HashMap<(Option<usize>, bool, String), usize>,
    /// A file that is named many times is read, and reported, once.
    bad_files: HashSet<String>,
    comparisons: usize,
}

/// The `[[key]]` tables of `table`.
fn listed<'a, 'b>(table: &'a DeTable<'b>, key: &str) -> impl Iterator<Item = &'a DeTable<'b>> + Clone + use<'a, 'b> {
    let list = table.get(key).and_then(|value| value.get_ref().as_array());
    list.into_iter().flatten().filter_map(|item| item.get_ref().as_table())
}

pub(super) fn text_of(table: &DeTable<'_>, key: &str) -> Option<String> {
    Some(table.get(key)?.get_ref().as_str()?.to_owned())
}

fn guess<'a>(what: &str, word: &str, known: impl ExactSizeIterator<Item = &'a String>, spent: &mut usize) -> String {
    if *spent > MAX_COMPARISONS {
        return format!("unknown {what} `{word}`");
    }
    *spent += known.len();
    unknown(what, word, known.map(String::as_str))
}

impl<'a> References<'a> {
    /// Gathers what the files declare, so that a use may come before its declaration. The level is the last of them.
    pub fn new<'b, 'c: 'b>(
        source: &'a Source,
        roots: impl DoubleEndedIterator<Item = &'b DeTable<'c>> + Clone,
        assets: &'a mut Assets,
        is_incomplete: bool,
    ) -> Self {
        let prefabs = roots.clone().flat_map(|root| listed(root, "prefab"));
        let palette =
            roots.clone().filter_map(|root| root.get("palette")?.get_ref().as_table()).flatten().map(|(key, value)| {
                (key.get_ref().to_string(), value.get_ref().as_str().unwrap_or_default().to_owned())
            });
        let switches = prefabs
            .clone()
            .chain(roots.clone().next_back())
            .flat_map(|table| SWITCH_TABLES.iter().flat_map(move |key| listed(table, key)));
        let inputs = prefabs.clone().filter_map(|prefab| text_of(prefab, "input"));
        Self {
            source,
            assets,
            palette: palette.collect(),
            switches: switches.filter_map(|switch| text_of(switch, "name")).chain(inputs).collect(),
            prefabs: prefabs.filter_map(|prefab| text_of(prefab, "name")).collect(),
            is_incomplete,
            declared: HashMap::new(),
            bad_files: HashSet::new(),
            comparisons: 0,
        }
    }

    pub fn resolve(&mut self, format: &str, text: &mut Cow<'_, str>, span: Range<usize>) -> Result<(), String> {
        let mut among = |known: &BTreeSet<String>, word: &str| {
            if known.contains(word) || self.is_incomplete {
                Ok(())
            } else {
                Err(guess(format, word, known.iter(), &mut self.comparisons))
            }
        };
        match format {
            "colour" | "hex colour" => self.colour(text, format == "colour"),
            "name" | "prefab name" => self.declare(format == "name", text, span.start),
            // It may name a switch of the level that places it, so it is checked once it has been placed.
            "switch" if is_included(&span) => Ok(()),
            "switch" => among(&self.switches, text.strip_prefix('!').unwrap_or(text).split('#').next().unwrap_or(text)),
            "prefab" => among(&self.prefabs, text).map_err(|message| match builtin::kit_with(text) {
                Some(kit) => format!("unknown prefab `{text}`: for the kit's, add `include = [\"{kit}\"]` at the top"),
                None => message,
            }),
            "picture" | "model" if text.is_empty() => Err(format!("this needs the path of a {format}")),
            "picture" | "model" => self.load_file(format == "model", text, span.start),
            _ => Ok(()),
        }
    }

    /// A path in an included file is rewritten to lead from the level.
    fn load_file(&mut self, is_model: bool, path: &mut Cow<'_, str>, offset: usize) -> Result<(), String> {
        if let Some(file) = self.source.included_file(offset) {
            *path = resolve_path(&file.name, path).to_string_lossy().into_owned().into();
        }
        if self.bad_files.contains(path.as_ref()) {
            return Ok(());
        }
        let load = if is_model { Assets::load_model } else { Assets::load_texture };
        load(self.assets, &self.source.path, path).inspect_err(|_| _ = self.bad_files.insert(path.to_string()))
    }

    fn colour(&mut self, text: &mut Cow<'_, str>, may_be_named: bool) -> Result<(), String> {
        if let Some(hex) = self.palette.get(text.as_ref()).filter(|_| may_be_named) {
            *text = hex.clone().into();
            Ok(())
        } else if Color::parse(text).is_some() || (self.is_incomplete && may_be_named && !text.starts_with('#')) {
            Ok(())
        } else if Color::parse(&format!("#{text}")).is_some() {
            Err(format!("unknown colour `{text}`: did you mean `#{text}`?"))
        } else if may_be_named && !text.starts_with('#') && !self.palette.is_empty() {
            Err(guess("colour", text, self.palette.keys(), &mut self.comparisons) + " (or write `#rrggbb`)")
        } else {
            let or_name = if may_be_named { ", or a name from `[palette]`" } else { "" };
            Err(format!("`{text}` is not a colour: write `#rgb` or `#rrggbb`{or_name}"))
        }
    }

    fn declare(&mut self, is_object: bool, name: &str, offset: usize) -> Result<(), String> {
        if name.is_empty() || name.starts_with('!') || name.contains('#') {
            return Err("a name cannot be empty, start with `!` or hold a `#`".into());
        }
        let file = self.source.included_file(offset).map(|file| file.offset);
        let first = *self.declared.entry((file, is_object, name.to_owned())).or_insert(offset);
        if first == offset {
            return Ok(());
        }
        Err(format!("duplicate name `{name}`: line {} uses it too", self.source.line(first)))
    }
}
