//! Text that refers to something else: palette colours, names, switches, prefabs and files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use toml::de::DeTable;

use super::assets::Assets;
use super::source::Source;
use super::validate::unknown;
use super::values::Color;

/// The kinds whose names a `when` may use.
pub const SWITCH_TABLES: [&str; 2] = ["switch", "goal"];
/// Hints stop after this many comparisons, which only thousands of wrong names among thousands reach.
const MAX_COMPARISONS: usize = 200_000;

pub struct References<'a> {
    source: &'a Source,
    assets: &'a mut Assets,
    palette: BTreeMap<String, String>,
    switches: BTreeSet<String>,
    prefabs: BTreeSet<String>,
    /// Where each name of an object or prefab was first seen.
    declared: HashMap<(bool, String), usize>,
    /// A file that is named many times is read, and reported, once.
    bad_files: HashSet<String>,
    comparisons: usize,
}

/// The `[[key]]` tables of `table`.
fn listed<'a, 'b>(table: &'a DeTable<'b>, key: &str) -> impl Iterator<Item = &'a DeTable<'b>> + use<'a, 'b> {
    let list = table.get(key).and_then(|value| value.get_ref().as_array());
    list.into_iter().flatten().filter_map(|item| item.get_ref().as_table())
}

fn name(table: &DeTable<'_>) -> Option<String> {
    Some(table.get("name")?.get_ref().as_str()?.to_owned())
}

fn guess<'a>(what: &str, word: &str, known: impl ExactSizeIterator<Item = &'a String>, spent: &mut usize) -> String {
    if *spent > MAX_COMPARISONS {
        return format!("unknown {what} `{word}`");
    }
    *spent += known.len();
    unknown(what, word, known.map(String::as_str))
}

impl<'a> References<'a> {
    /// Gathers what the file declares, so that a use may come before its declaration.
    pub fn new(source: &'a Source, root: &DeTable<'_>, assets: &'a mut Assets) -> Self {
        let palette = root.get("palette").and_then(|value| value.get_ref().as_table());
        let palette = palette
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.get_ref().to_string(), value.get_ref().as_str().unwrap_or_default().to_owned()));
        let switches = listed(root, "prefab")
            .chain([root])
            .flat_map(|table| SWITCH_TABLES.iter().flat_map(move |key| listed(table, key)));
        Self {
            source,
            assets,
            palette: palette.collect(),
            switches: switches.filter_map(name).collect(),
            prefabs: listed(root, "prefab").filter_map(name).collect(),
            declared: HashMap::new(),
            bad_files: HashSet::new(),
            comparisons: 0,
        }
    }

    pub fn resolve(&mut self, format: &str, text: &mut Cow<'_, str>, span: Range<usize>) -> Result<(), String> {
        let mut among = |known: &BTreeSet<String>, word: &str| {
            if known.contains(word) { Ok(()) } else { Err(guess(format, word, known.iter(), &mut self.comparisons)) }
        };
        match format {
            "colour" | "hex colour" => self.colour(text, format == "colour"),
            "name" | "prefab name" => self.declare(format == "name", text, span.start),
            "switch" => among(&self.switches, text.strip_prefix('!').unwrap_or(text)),
            "prefab" => among(&self.prefabs, text),
            "picture" | "model" if text.is_empty() => Err(format!("this needs the path of a {format}")),
            "picture" | "model" if !self.bad_files.contains(text.as_ref()) => {
                let load = if format == "model" { Assets::load_model } else { Assets::load_texture };
                let loaded = load(self.assets, &self.source.path, text);
                if loaded.is_err() {
                    self.bad_files.insert(text.to_string());
                }
                loaded
            }
            _ => Ok(()),
        }
    }

    fn colour(&mut self, text: &mut Cow<'_, str>, may_be_named: bool) -> Result<(), String> {
        if let Some(hex) = self.palette.get(text.as_ref()).filter(|_| may_be_named) {
            *text = hex.clone().into();
            Ok(())
        } else if Color::parse(text).is_some() {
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
        let first = *self.declared.entry((is_object, name.to_owned())).or_insert(offset);
        if first == offset {
            return Ok(());
        }
        Err(format!("duplicate name `{name}`: line {} uses it too", self.source.line(first)))
    }
}
