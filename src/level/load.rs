//! From text to objects: parse, validate, deserialize, expand.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::assets::Assets;
use super::expand::{self, Listing};
use super::kinds::Contents;
use super::references::References;
use super::settings::Settings;
use super::validate::{Document, deserialize};
use super::{Object, Problem, RULES, Source, batches, layout};

/// Where each of the settings stands in the source, by its key.
pub type Spans = BTreeMap<String, Range<usize>>;

pub fn read(source: &Source, assets: &mut Assets) -> Result<(Settings, Vec<Object>, Spans), Vec<Problem>> {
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
    let spans = settings.iter().map(|(key, value)| (key.get_ref().to_string(), value.span())).collect();
    listing.append(deserialize::<Contents>(DeTable::from_iter(lists))?.into(), 0);
    Ok((deserialize(DeTable::from_iter(settings))?, expand::expand(listing, &prefabs)?, spans))
}
