//! From text to objects: parse, include, validate, deserialize, expand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::assets::Assets;
use super::expand::{self, EntryList, Prefabs};
use super::kinds::Contents;
use super::references::{References, text_of};
use super::settings::Settings;
use super::validate::{ParsedToml, deserialize};
use super::{Object, Problem, RULES, Source, chunks, include, limits, wiring};

/// Where each of the settings stands in the source, by its key.
pub type Spans = BTreeMap<String, Range<usize>>;

pub struct Loaded {
    pub settings: Settings,
    pub objects: Vec<Object>,
    pub prefabs: Vec<Arc<str>>,
    pub spans: Spans,
}

/// Leaves the included files in `source`, even if it fails, since problems may point into them.
pub fn read(source: &mut Source, assets: &mut Assets) -> Result<Loaded, Vec<Problem>> {
    let (rest, chunks) = chunks::split(&source.text);
    let parsed = ParsedToml::parse(&rest);
    let mut problems = include::gather(source, &parsed.root, assets);
    let source = &*source;
    let included_texts: Vec<_> = source.included.iter().map(|file| chunks::split(&file.source.text)).collect();
    let included: Vec<_> = included_texts.iter().map(|(rest, _)| ParsedToml::parse_partial(rest)).collect();

    // Without all of its includes, nobody can tell which colours and prefabs a level has.
    let is_incomplete = !problems.is_empty() || included.iter().any(|file| file.may_have_misfiled_parts(&RULES));
    let may_have_misfiled_parts = is_incomplete || parsed.may_have_misfiled_parts(&RULES);
    let roots = included.iter().chain([&parsed]).map(|file| &file.root);
    let mut references = References::new(source, roots, assets, is_incomplete);

    let mut prefab_tables = Vec::new();
    for ((mut parsed, file), (_, chunks)) in included.into_iter().zip(&source.included).zip(&included_texts) {
        problems.extend(include::strip(&mut parsed.root, chunks).into_iter().map(|stray| stray.shifted(file.offset)));
        let mut root = validate(parsed, file.offset, &mut references, &mut problems);
        prefab_tables.push((root.remove("prefab"), file.offset));
    }
    let mut root = validate(parsed, 0, &mut references, &mut problems);
    prefab_tables.push((root.remove("prefab"), 0));

    let mut listing = EntryList::default();
    for chunk in chunks {
        let text = Source::new("", &source.text[chunk.clone()]);
        let tables = validate(ParsedToml::parse_partial(&text), chunk.start, &mut references, &mut problems);
        listing.append(list(tables, chunk.start, &mut problems), chunk.start);
    }

    if may_have_misfiled_parts && !problems.is_empty() {
        return Err(problems);
    }

    // Serde's `flatten` would lose the spans, so each part of the file is read by itself.
    let mut prefabs = Prefabs::new();
    for (tables, offset) in prefab_tables {
        // A later file's prefab replaces an earlier one's.
        prefabs
            .extend(tables.map(|tables| list_prefabs(tables.into_inner(), offset, &mut problems)).unwrap_or_default());
    }
    let (lists, settings): (Vec<_>, Vec<_>) =
        root.into_iter().partition(|(key, value)| value.get_ref().is_array() && key.get_ref() != "include");
    let spans = settings.iter().map(|(key, value)| (key.get_ref().to_string(), value.span())).collect();
    listing.append(list(DeTable::from_iter(lists), 0, &mut problems), 0);

    // What is valid is unrolled even beside mistakes, since that may show more of them.
    let objects = expand::expand(listing, &prefabs).map_err(|found| [found, problems.clone()].concat())?;
    if problems.is_empty() {
        problems = wiring::loose_ends(&objects);
    }
    let palette = references.palette;
    problems.extend(limits::excess(&objects, assets));
    if !problems.is_empty() {
        return Err(problems);
    }
    let settings = Settings { palette, ..deserialize(DeTable::from_iter(settings))? };
    Ok(Loaded { settings, objects, prefabs: prefabs.into_keys().collect(), spans })
}

/// Gives the valid tables of a text that starts at `offset`.
fn validate<'a>(
    parsed: ParsedToml<'a>,
    offset: usize,
    references: &mut References<'_>,
    problems: &mut Vec<Problem>,
) -> DeTable<'a> {
    let (tables, found) = parsed.validate_leniently(&RULES, &mut |format, text, span| {
        references.resolve(format, text, offset + span.start..offset + span.end)
    });
    problems.extend(found.into_iter().map(|problem| problem.shifted(offset)));
    tables
}

fn list_prefabs(tables: DeValue<'_>, offset: usize, problems: &mut Vec<Problem>) -> Prefabs {
    let mut prefabs = Prefabs::new();
    let DeValue::Array(tables) = tables else { return prefabs };
    for table in tables {
        if let DeValue::Table(table) = table.into_inner() {
            let name = text_of(&table, "name").unwrap_or_default().into();
            let mut parts = EntryList { input: text_of(&table, "input"), ..EntryList::default() };
            let input = table.get("input").map(|input| input.span());
            parts.append(list(table, offset, problems), offset);
            // A part that has a mistake of its own is left out, and may be the one that uses it.
            if let Some((span, mistake)) = input.zip(parts.input_mistake()).filter(|_| problems.is_empty()) {
                problems.push(Problem::error(span, mistake).shifted(offset));
            }
            prefabs.entry(name).or_insert(parts);
        }
    }
    prefabs
}

/// Serde's complaint about tables that already have a problem would only say it again.
fn list(tables: DeTable<'_>, offset: usize, problems: &mut Vec<Problem>) -> EntryList {
    deserialize::<Contents>(tables).map(EntryList::from).unwrap_or_else(|found| {
        if problems.is_empty() {
            problems.extend(found.into_iter().map(|problem| problem.shifted(offset)));
        }
        EntryList::default()
    })
}
