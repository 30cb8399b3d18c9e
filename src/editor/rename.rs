//! When a name changes, the keys that use it follow. The schema's formats say which keys those are.

use std::collections::HashSet;

use serde_json::Value;

use super::document::Document;
use super::entry::{Change, EntryId, PathSegment};
use crate::level::schema::Rule;
use crate::level::source::is_included;
use crate::level::{Object, SWITCH_TABLES};

/// A text in an entry that names a switch, an object or a prefab.
pub struct NameUse {
    pub keys: Vec<PathSegment>,
    pub format: &'static str,
    /// As written, such as `!tap#2`.
    text: String,
}

impl NameUse {
    pub fn name(&self) -> &str {
        self.text.trim_start_matches('!').split('#').next().unwrap_or_default()
    }

    pub fn renamed(&self, new: &str) -> Value {
        self.text.replacen(self.name(), new, 1).into()
    }

    /// Whether it may mean an entry of this table.
    pub fn can_mean(&self, table: &str) -> bool {
        match self.format {
            "switch" => SWITCH_TABLES.contains(&table),
            format => (format == "prefab") == (table == "prefab"),
        }
    }
}

/// All the uses of names among an entry's keys.
pub fn uses(entry: EntryId, keys: &Value) -> Vec<NameUse> {
    fn walk(rule: &'static Rule, value: &Value, path: &[PathSegment], found: &mut Vec<NameUse>) {
        let mut enter = |rule, value, step| walk(rule, value, &[path, &[step]].concat(), found);
        match (rule, value) {
            (Rule::Text { format }, Value::String(text)) if matches!(&**format, "switch" | "object" | "prefab") => {
                found.push(NameUse { keys: path.to_vec(), format, text: text.clone() });
            }
            (Rule::List { item, .. }, Value::Array(items)) => {
                items.iter().enumerate().for_each(|(index, value)| enter(item, value, PathSegment::Index(index)));
            }
            (_, Value::Object(keys)) => {
                let known = keys.iter().filter_map(|(key, value)| Some((rule.table()?.field(key)?, value)));
                known.for_each(|(field, value)| enter(&field.rule, value, field.key.as_str().into()));
            }
            (Rule::Either(rules), _) => rules.iter().for_each(|rule| walk(rule, value, path, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    // A prefab's parts are entries of their own.
    if let Some(field) = entry.field().filter(|_| entry.table != "prefab") {
        walk(&field.rule, keys, &[], &mut found);
    }
    found
}

/// The changes that must go with `change` if it is to a name, or why it cannot be made.
pub fn follow(document: &Document, change: &Change) -> Result<Vec<Change>, String> {
    let renamed = change.entry;
    let is_rename = renamed.index.is_some() && change.keys == ["name".into()];
    let Some(new) = change.value.as_ref().and_then(Value::as_str).filter(|_| is_rename) else { return Ok(Vec::new()) };
    let Some(old) = document.name_of(renamed).filter(|&old| old != new) else { return Ok(Vec::new()) };
    let listed = || document.entries.iter().map(|&(_, entry)| entry).filter(|entry| entry.index.is_some());
    let is_taken = |name: &str| {
        let is_rival = |entry: &EntryId| *entry != renamed && (entry.table == "prefab") == (renamed.table == "prefab");
        listed().filter(is_rival).any(|entry| document.name_of(entry) == Some(name))
    };
    // Of two with one name, the other keeps the uses.
    if is_taken(old) {
        return Ok(Vec::new());
    }

    let shadowed = ["switch", "object"].map(|format| (format, shadowed_prefabs(document, renamed, old, format)));
    let mut changes = Vec::new();
    for entry in listed() {
        let prefab = entry.prefab.and_then(|prefab| document.name_of(EntryId::listed("prefab", prefab)));
        let is_shadowed = |used: &NameUse| {
            prefab.is_some_and(|prefab| {
                shadowed.iter().any(|(format, all)| *format == used.format && all.contains(prefab))
            })
        };
        for used in uses(entry, &document.keys(entry)) {
            if used.name() == old && used.can_mean(renamed.table) && !is_shadowed(&used) {
                changes.push(Change { entry, value: Some(used.renamed(new)), keys: used.keys });
            }
        }
    }

    // Once its uses were mixed with another's, or could not be read, no later renaming could find them.
    let level = &document.level;
    let is_in_use = match renamed.table {
        "prefab" => level.prefabs.iter().any(|name| **name == *new),
        _ => level.objects.iter().any(|object| is_included(&object.span) && object.name.as_deref() == Some(new)),
    };
    match changes.is_empty() {
        false if is_in_use || is_taken(new) => Err(format!("`{old}` keeps its name: `{new}` is taken.")),
        false if new.is_empty() || new.starts_with('!') || new.contains('#') => {
            Err(format!("`{old}` keeps its name: a name cannot be empty, start with `!` or hold a `#`."))
        }
        _ => Ok(changes),
    }
}

/// The prefabs in which `name` always means something of an included file, which is nearer to them than `own` is.
fn shadowed_prefabs<'a>(document: &'a Document, own: EntryId, name: &str, format: &str) -> HashSet<&'a str> {
    let chain = |object: &'a Object| object.placements().map(|placement| &*placement.prefab);
    let home = own.prefab.and_then(|prefab| document.name_of(EntryId::listed("prefab", prefab)));
    let is_named =
        |copy: &Option<std::sync::Arc<str>>| copy.as_ref().is_some_and(|copy| copy.split('#').next() == Some(name));
    let objects = &document.level.objects;
    let (mut holds_own, mut holds_included) = (HashSet::new(), HashSet::new());
    for object in objects {
        holds_own.extend(chain(object).skip_while(|&prefab| Some(prefab) != home));
        let can_be_meant = format == "object" || SWITCH_TABLES.contains(&object.kind.table());
        let is_in_included_placement = object.placements().any(|placement| is_included(&placement.span));
        if is_included(&object.span) && can_be_meant && is_named(&object.name)
            || is_in_included_placement
                && format == "object"
                && own.table != "place"
                && is_named(&object.placement_name)
        {
            holds_included.extend(chain(object));
        }
    }
    let (mut means_included, mut means_own) = (HashSet::new(), HashSet::new());
    for object in objects {
        let mut is_included = false;
        // From the level inward, so that the nearest placement that holds the name decides.
        for prefab in chain(object).collect::<Vec<_>>().into_iter().rev() {
            is_included = !holds_own.contains(prefab) && (is_included || holds_included.contains(prefab));
            _ = if is_included { means_included.insert(prefab) } else { means_own.insert(prefab) };
        }
    }
    &means_included - &means_own
}
