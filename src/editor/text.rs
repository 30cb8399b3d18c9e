//! Edits as pure functions from text to text.
//!
//! `toml_edit` finds where everything is, and only those bytes are replaced. Printing its document
//! instead would change line ends and add a final newline.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};
use toml_edit::{Item, Key};

use super::entry::{Change, EntryId, PathSegment, kinds, top_fields};
use super::splice::Splicer;

pub type Toml = toml_edit::Document<String>;

pub fn empty() -> Toml {
    Toml::parse(String::new()).expect("no text at all is valid TOML")
}

fn child<'a>(item: &'a Item, step: &PathSegment) -> Option<&'a Item> {
    match step {
        PathSegment::Key(key) => item.get(key),
        PathSegment::Index(index) => item.get(index),
    }
}

pub fn find(toml: &Toml, entry: EntryId) -> Option<&Item> {
    entry.path().iter().try_fold(toml.as_item(), child)
}

pub fn items(list: &Item) -> impl Iterator<Item = &Item> {
    (0..).map_while(|index: usize| list.get(index))
}

fn children(item: &Item) -> impl Iterator<Item = &Item> {
    item.as_table_like().into_iter().flat_map(|table| table.iter().map(|(_, child)| child)).chain(items(item))
}

fn span(item: &Item) -> Range<usize> {
    item.span().unwrap_or_default()
}

fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(|table| table.is_dotted())
}

/// Where a table's own values are, those of dotted keys included, in the file's order.
fn value_spans(table: &Item) -> Vec<Range<usize>> {
    let values = table.as_table_like().map(|table| table.get_values()).unwrap_or_default();
    let mut spans: Vec<_> = values.into_iter().filter_map(|(_, value)| value.span()).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// From header to last value, for a table and for each one under it such as `[block.motion]`.
fn sections(item: &Item) -> Vec<Range<usize>> {
    let own = item.as_table().filter(|table| !table.is_dotted() && !table.is_implicit());
    let own = own.map(|_| span(item).start..value_spans(item).last().map_or(span(item).start, |last| last.end));
    let mut all: Vec<_> = children(item).filter(|child| !child.is_value()).flat_map(sections).chain(own).collect();
    all.sort_by_key(|section| section.start);
    all
}

/// Every entry that the file has, prefabs' parts included, with where it starts, in the file's order.
pub fn entries(toml: &Toml) -> Vec<(usize, EntryId)> {
    let mut all = vec![(0, EntryId::TOP)];
    for field in top_fields() {
        let Some((key, item)) = toml.get_key_value(&field.key) else { continue };
        let tables = items(item).enumerate().filter(|_| field.rule.table().is_some());
        all.extend(tables.map(|(index, item)| (span(item).start, EntryId::listed(&field.key, index))));
        if item.is_table_like() {
            // A header starts before its key, and an inline table after.
            let start = [key.span(), item.span()].into_iter().flatten().map(|span| span.start).min();
            all.push((start.unwrap_or_default(), EntryId::single(&field.key)));
        }
    }
    for (prefab, parts) in toml.get("prefab").into_iter().flat_map(items).enumerate() {
        for kind in kinds() {
            let part = |(index, item)| (span(item).start, EntryId::listed(&kind.key, index).within(Some(prefab)));
            all.extend(parts.get(&kind.key).into_iter().flat_map(items).enumerate().map(part));
        }
    }
    all.sort_by_key(|&(start, _)| start);
    all
}

pub fn read(item: &Item) -> Value {
    match item.as_table_like() {
        Some(table) => table.iter().map(|(key, item)| (key, read(item))).collect(),
        None if item.is_array() || item.is_array_of_tables() => items(item).map(read).collect(),
        None => {
            let number = item.as_float().or(item.as_integer().map(|whole| whole as f64));
            number.map(Value::from).or(item.as_bool().map(Value::from)).unwrap_or_else(|| json!(item.as_str()))
        }
    }
}

/// A value as a person would type it.
fn write(value: &Value) -> String {
    match value {
        // The game reads no more digits than an `f32` has. Adding zero turns -0 into 0.
        Value::Number(number) => (number.as_f64().unwrap_or_default() as f32 + 0.0).to_string(),
        Value::String(text) => toml_edit::Value::from(text).to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(write).collect::<Vec<_>>().join(", ")),
        Value::Object(keys) if !keys.is_empty() => format!("{{ {} }}", pairs(value).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

fn pairs(table: &Value) -> impl Iterator<Item = String> {
    table.as_object().into_iter().flatten().map(|(key, value)| format!("{} = {}", Key::new(key), write(value)))
}

pub fn paragraph(header: String, table: &Value) -> Vec<String> {
    [String::new(), header].into_iter().chain(pairs(table)).collect()
}

pub fn apply(toml: &Toml, changes: &[Change]) -> String {
    let mut splicer = Splicer::new(toml.raw());
    for change in changes {
        apply_one(&mut splicer, toml, &[change.entry.path(), change.keys.clone()].concat(), change.value.as_ref());
    }
    splicer.finish()
}

fn apply_one(splicer: &mut Splicer<'_>, toml: &Toml, path: &[PathSegment], value: Option<&Value>) {
    // The host is the table or list in whose lines or brackets the item is written.
    let (mut item, mut host, mut host_depth) = (toml.as_item(), toml.as_item(), 0);
    for (depth, step) in path.iter().enumerate() {
        if !is_dotted(item) {
            (host, host_depth) = (item, depth);
        }
        if let Some(next) = child(item, step) {
            item = next;
            continue;
        }
        let keys =
            path[host_depth..].iter().map(|step| if let PathSegment::Key(key) = step { Some(&**key) } else { None });
        let (Some(value), Some(keys)) = (value, keys.collect::<Option<Vec<&str>>>()) else { return };
        let (dotted, inner) = keys.split_at(depth + 1 - host_depth);
        let value = inner.iter().rfold(value.clone(), |value, &key| json!({ key: value }));
        let key = dotted.iter().map(|&key| Key::new(key).to_string()).collect::<Vec<_>>().join(".");
        return match depth {
            0 if value.is_object() => add_table(splicer, toml, paragraph(format!("[{key}]"), &value)),
            _ => insert(splicer, host, &format!("{key} = {}", write(&value))),
        };
    }
    match value {
        Some(value) => replace(splicer, item, value),
        None => remove(splicer, host, item),
    }
}

/// Puts a table of settings with the others.
fn add_table(splicer: &mut Splicer<'_>, toml: &Toml, lines: Vec<String>) {
    let settings = children(toml.as_item()).filter(|item| item.is_table());
    match settings.flat_map(sections).map(|section| section.end).max() {
        Some(end) => splicer.add_lines(end, lines),
        None => splicer.append_lines(lines),
    }
}

/// Each item between the brackets of an array or an inline table, with its key if it has one.
fn bracketed(splicer: &Splicer<'_>, host: &Item) -> Vec<Range<usize>> {
    let values = if host.is_array() { items(host).map(span).collect() } else { value_spans(host) };
    let mut end = span(host).start + 1;
    values.into_iter().map(|value| splicer.next_item(std::mem::replace(&mut end, value.end))..value.end).collect()
}

fn insert(splicer: &mut Splicer<'_>, host: &Item, new: &str) {
    let start = span(host).start;
    if host.is_table() {
        let last = value_spans(host).pop().unwrap_or(start..start);
        return splicer.add_lines(last.end, [format!("{}{new}", splicer.indent(last.start))]);
    }
    match bracketed(splicer, host).pop() {
        Some(last) => splicer.add_item_after(last, new),
        None => splicer.replace(start + 1..start + 1, format!(" {new} ")),
    }
}

/// Goes number by number, so that the others keep their spelling, spacing and comments.
fn replace(splicer: &mut Splicer<'_>, item: &Item, value: &Value) {
    match value.as_array() {
        Some(new) if item.as_array().is_some_and(|old| old.len() == new.len()) => {
            items(item).zip(new).for_each(|(item, value)| replace(splicer, item, value));
        }
        _ if item.is_value() && !is_dotted(item) && write(&read(item)) != write(value) => {
            splicer.replace(span(item), write(value));
        }
        _ => {}
    }
}

fn remove(splicer: &mut Splicer<'_>, host: &Item, item: &Item) {
    if is_dotted(item) {
        children(item).for_each(|child| remove(splicer, host, child));
    } else if !item.is_value() {
        sections(item).into_iter().for_each(|section| splicer.cut_paragraph(section));
    } else if host.is_table() {
        splicer.cut_lines(span(item));
    } else if host.is_array() {
        splicer.cut_item(span(item));
    } else if let Some(pair) = bracketed(splicer, host).into_iter().find(|pair| pair.end == span(item).end) {
        splicer.cut_item(pair);
    }
}

/// Adds objects to the level or to a prefab, written as the others there are. They come last of their kind.
pub fn add(toml: &Toml, prefab: Option<usize>, table: &'static str, objects: &[Value]) -> (String, Vec<EntryId>) {
    let mut splicer = Splicer::new(toml.raw());
    let list = find(toml, EntryId::single(table).within(prefab));
    let host = prefab.and_then(|prefab| find(toml, EntryId::listed("prefab", prefab)));
    let inline = || objects.iter().map(write).collect::<Vec<_>>();
    let paragraphs =
        |header: String| objects.iter().flat_map(|keys| paragraph(header.clone(), keys)).collect::<Vec<_>>();
    match (list, host) {
        (Some(list), _) if list.is_array() && list.get(0).is_some() => {
            inline().iter().for_each(|object| insert(&mut splicer, list, object));
        }
        (Some(list), _) if list.is_array() => insert(&mut splicer, list, &inline().join(", ")),
        (None, Some(host)) if host.is_value() || children(host).any(Item::is_array) => {
            insert(&mut splicer, host, &format!("{table} = [{}]", inline().join(", ")));
        }
        (_, Some(host)) => {
            // A `[[prefab.block]]` belongs to the nearest `[[prefab]]` above it.
            let end = sections(host).last().map_or(0, |section| section.end);
            splicer.add_lines(end, paragraphs(format!("[[prefab.{table}]]")));
        }
        (_, None) => splicer.append_lines(paragraphs(format!("[[{table}]]"))),
    }
    let first = list.map_or(0, |list| items(list).count());
    let added = (first..first + objects.len()).map(|index| EntryId::listed(table, index).within(prefab));
    (splicer.finish(), added.collect())
}

/// Adds files to `include`. They come first, so that they replace no colour or prefab of those already there.
pub fn include(toml: &Toml, files: &[&str]) -> String {
    let mut splicer = Splicer::new(toml.raw());
    match toml.get("include").and_then(|list| list.get(0)).map(|first| span(first).start) {
        _ if files.is_empty() => {}
        Some(first) => files.iter().for_each(|file| splicer.replace(first..first, write(&json!(file)) + ", ")),
        None => apply_one(&mut splicer, toml, &["include".into()], Some(&json!(files))),
    }
    splicer.finish()
}

/// Writes a copy below each of `originals`, and gives the copies.
pub fn duplicate(toml: &Toml, originals: &[EntryId]) -> (String, Vec<EntryId>) {
    let (text, mut splicer, mut copies) = (toml.raw(), Splicer::new(toml.raw()), Vec::new());
    for &entry in originals {
        let (Some(index), Some(item)) = (entry.index, find(toml, entry)) else { continue };
        let sections = sections(item);
        if let Some(last) = sections.last() {
            let lines =
                |section: &Range<usize>| &text[splicer.line_start(section.start)..splicer.line_end(section.end)];
            let lines: Vec<&str> = [""].into_iter().chain(sections.iter().map(lines)).collect();
            splicer.add_lines(last.end, lines);
        } else {
            splicer.add_item_after(span(item), &text[span(item)]);
        }
        let earlier = originals
            .iter()
            .filter(|other| (other.prefab, other.table) == (entry.prefab, entry.table) && **other < entry);
        copies.push(EntryId { index: Some(index + 1 + earlier.count()), ..entry });
    }
    let text = splicer.finish();
    let Ok(doubled) = Toml::parse(text.clone()) else { return (text, copies) };
    let mut names = UsedNames::in_use(toml);
    let rename = |copy: &EntryId| {
        let name = find(&doubled, *copy)?.get("name")?.as_str()?;
        Some(copy.set(&["name"], names.fresh(name).into()))
    };
    (apply(&doubled, &copies.iter().filter_map(rename).collect::<Vec<_>>()), copies)
}

pub struct UsedNames(HashSet<String>);

impl UsedNames {
    pub fn in_use(toml: &Toml) -> Self {
        let (mut names, mut unvisited) = (HashSet::new(), vec![toml.as_item()]);
        while let Some(item) = unvisited.pop() {
            names.extend(item.get("name").and_then(Item::as_str).map(str::to_owned));
            unvisited.extend(children(item));
        }
        Self(names)
    }

    /// `door` or `door-2` becomes the first of `door`, `door-2`, `door-3` and so on that is free.
    pub fn fresh(&mut self, like: &str) -> String {
        let stem = like.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(like, |(stem, _)| stem);
        let mut names = [like.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        names.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
