//! Objects as the TOML text that is copied and pasted.

use std::collections::HashMap;

use serde_json::Value;

use super::entry::{EntryId, kinds, slot};
use super::rename;
use super::text::{self, Toml, UsedNames};

/// A kind's table, and the keys of one or more objects of that kind.
pub type Batch = (&'static str, Vec<Value>);

const HINT: &str = "Copy whole tables, such as [[block]] with its keys.";

/// They are written as top-level tables, wherever they came from.
pub fn write(toml: &Toml, entries: &[EntryId]) -> String {
    let mut entries = entries.to_vec();
    entries.sort();
    let tables = entries.into_iter().filter_map(|entry| {
        Some(text::paragraph(format!("[[{}]]", entry.table), &text::read(text::find(toml, entry)?)))
    });
    tables.flatten().skip(1).map(|line| line + "\n").collect()
}

/// The objects in a text, or why it is not objects. Mistakes in their keys are left for loading to find.
pub fn read(pasted: &str) -> Result<Vec<Batch>, String> {
    let toml = Toml::parse(pasted.to_owned()).map_err(|error| {
        let line =
            pasted.bytes().take(error.span().unwrap_or_default().start).filter(|&byte| byte == b'\n').count() + 1;
        format!("line {line} of the clipboard is not TOML ({}). {HINT}", error.message().trim())
    })?;
    let batch = |(key, item)| match (kinds().find(|kind| kind.key == key), text::read(item)) {
        (Some(kind), Value::Array(objects)) if !objects.is_empty() && objects.iter().all(Value::is_object) => {
            let is_writable = objects.iter().all(is_writable);
            is_writable.then_some((&*kind.key, objects)).ok_or(format!("a `{key}` holds a date, `nan` or `inf`."))
        }
        (Some(_), _) => Err(format!("`{key}` must be written [[{key}]], with its keys below.")),
        (None, _) => Err(format!("`{key}` is not a kind of object. {HINT}")),
    };
    let batches: Vec<Batch> = toml.iter().map(batch).collect::<Result<_, _>>()?;
    if batches.is_empty() { Err(format!("the clipboard holds no objects. {HINT}")) } else { Ok(batches) }
}

/// What no key takes is read as null.
fn is_writable(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_writable),
        Value::Object(keys) => keys.values().all(is_writable),
        other => !other.is_null(),
    }
}

/// Replaces the names that are taken. A switch that comes with its door then drives that door, and not the original.
pub fn make_names_unique(batches: &mut [Batch], mut used: UsedNames) {
    let mut renamed: HashMap<String, (&str, String)> = HashMap::new();
    for (table, objects) in batches.iter_mut() {
        for name in objects.iter_mut().filter_map(|keys| keys.get_mut("name")) {
            let Value::String(name) = name else { continue };
            let fresh = used.fresh(name);
            renamed.entry(std::mem::replace(name, fresh.clone())).or_insert((table, fresh));
        }
    }
    for (table, objects) in batches {
        for keys in objects {
            for name_use in rename::uses(EntryId::single(table), keys) {
                let new = renamed.get(name_use.name()).filter(|(table, _)| name_use.can_mean(table));
                if let Some(((_, new), slot)) = new.zip(slot(keys, &name_use.keys)) {
                    *slot = name_use.renamed(new);
                }
            }
        }
    }
}
