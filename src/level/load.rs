//! From text to objects: parse, validate, deserialize, expand.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::assets::Assets;
use super::expand::{self, EntryList, Prefabs};
use super::kinds::Contents;
use super::references::References;
use super::settings::Settings;
use super::validate::{ParsedToml, deserialize};
use super::{Object, Problem, RULES, Source, chunks, layout};

/// Where each of the settings stands in the source, by its key.
pub type Spans = BTreeMap<String, Range<usize>>;

pub fn read(source: &Source, assets: &mut Assets) -> Result<(Settings, Vec<Object>, Spans), Vec<Problem>> {
    let chunks = chunks::find(&source.text);
    let rest = Source::new("", layout::blank_out(&source.text, chunks.iter().cloned(), ' '));
    let parsed = ParsedToml::parse(&rest);
    let may_have_misfiled_parts = parsed.may_have_misfiled_parts(&RULES);
    let mut references = References::new(source, &parsed.root, assets);
    let (mut root, mut problems) =
        parsed.validate_leniently(&RULES, &mut |format, text, span| references.resolve(format, text, span));

    let mut listing = EntryList::default();
    for chunk in chunks {
        let shift = |span: Range<usize>| chunk.start + span.start..chunk.start + span.end;
        let text = Source::new("", &source.text[chunk.clone()]);
        let (tables, found) = ParsedToml::parse_chunk(&text)
            .validate_leniently(&RULES, &mut |format, text, span| references.resolve(format, text, shift(span)));
        problems.extend(found.into_iter().map(|problem| Problem { span: shift(problem.span), ..problem }));
        listing.append(list(tables, &mut problems), chunk.start);
    }

    if may_have_misfiled_parts && !problems.is_empty() {
        return Err(problems);
    }

    // Serde's `flatten` would lose the spans, so each part of the file is read by itself.
    let mut prefabs = Prefabs::new();
    if let Some(DeValue::Array(tables)) = root.remove("prefab").map(toml::Spanned::into_inner) {
        for table in tables {
            if let DeValue::Table(table) = table.into_inner() {
                let name = table.get("name").and_then(|name| name.get_ref().as_str()).unwrap_or_default();
                prefabs.entry(name.into()).or_insert(list(table, &mut problems));
            }
        }
    }
    let (lists, settings): (Vec<_>, Vec<_>) = root.into_iter().partition(|(_, value)| value.get_ref().is_array());
    let spans = settings.iter().map(|(key, value)| (key.get_ref().to_string(), value.span())).collect();
    listing.append(list(DeTable::from_iter(lists), &mut problems), 0);

    // What is valid is unrolled even beside mistakes, since that may show more of them.
    let objects = expand::expand(listing, &prefabs).map_err(|found| [found, problems.clone()].concat())?;
    if problems.is_empty() {
        problems = expand::unplaced_switches(&objects);
    }
    if problems.is_empty() { Ok((deserialize(DeTable::from_iter(settings))?, objects, spans)) } else { Err(problems) }
}

/// Serde's complaint about tables that already have a problem would only say it again.
fn list(tables: DeTable<'_>, problems: &mut Vec<Problem>) -> EntryList {
    deserialize::<Contents>(tables).map(EntryList::from).unwrap_or_else(|found| {
        if problems.is_empty() {
            *problems = found;
        }
        EntryList::default()
    })
}
