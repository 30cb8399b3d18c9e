//! Names for the places in a level file, and what the schema says of each.

use serde_json::{Value, json};

use crate::level::RULES;
use crate::level::schema::{Field, Rule, Table};

/// One table of a level, such as `[sky]`, the third `[[block]]` or a part of a prefab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    /// For a part, the index of its `[[prefab]]`.
    pub prefab: Option<usize>,
    pub table: &'static str,
    pub index: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PathSegment {
    Key(String),
    Index(usize),
}

impl From<&str> for PathSegment {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

/// Gives a key its value, or with none removes it. With no `keys` it is about the entry itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub entry: EntryId,
    pub keys: Vec<PathSegment>,
    pub value: Option<Value>,
}

impl EntryId {
    /// The keys above the first table.
    pub const TOP: Self = Self::single("");
    pub const PLAYER: Self = Self::single("player");

    pub const fn single(table: &'static str) -> Self {
        Self { prefab: None, table, index: None }
    }

    pub fn listed(table: &'static str, index: usize) -> Self {
        Self { prefab: None, table, index: Some(index) }
    }

    /// The entry of the same table and index in a prefab, or with None at the top level.
    pub fn within(self, prefab: Option<usize>) -> Self {
        Self { prefab, ..self }
    }

    pub fn path(self) -> Vec<PathSegment> {
        let mut path = self.prefab.map(|prefab| Self::listed("prefab", prefab).path()).unwrap_or_default();
        path.extend((self != Self::TOP).then(|| self.table.into()));
        path.extend(self.index.map(PathSegment::Index));
        path
    }

    pub fn field(self) -> Option<&'static Field> {
        RULES.table()?.field(self.table)
    }

    /// The schema of one of its keys.
    pub fn key(self, key: &str) -> Option<&'static Field> {
        self.field()?.rule.table()?.field(key)
    }

    pub fn set(self, keys: &[&str], value: Value) -> Change {
        Change { entry: self, keys: keys.iter().map(|&key| key.into()).collect(), value: Some(value) }
    }

    pub fn removal(self) -> Change {
        Change { entry: self, keys: Vec::new(), value: None }
    }
}

/// The value at a path among an entry's keys. A missing key is made, as null.
pub fn slot<'a>(keys: &'a mut Value, path: &[PathSegment]) -> Option<&'a mut Value> {
    path.iter().try_fold(keys, |table, step| match step {
        PathSegment::Key(key) => (table.is_object() || table.is_null()).then(|| &mut table[key]),
        PathSegment::Index(index) => table.get_mut(index),
    })
}

/// The entry that holds a byte, given [`super::text::entries`].
pub fn entry_at(entries: &[(usize, EntryId)], offset: usize) -> EntryId {
    entries[..entries.partition_point(|&(start, _)| start <= offset)].last().map_or(EntryId::TOP, |&(_, entry)| entry)
}

pub fn top_fields() -> impl Iterator<Item = &'static Field> {
    RULES.table().into_iter().flat_map(|table| &table.fields)
}

/// The tables that can be put somewhere in the world.
pub fn kinds() -> impl Iterator<Item = &'static Field> {
    top_fields().filter(|field| {
        matches!(field.rule, Rule::List { .. }) && EntryId::single(&field.key).key("position").is_some()
    })
}

/// The simplest value that `rule` accepts, for a new key or object.
pub fn minimal_value(rule: &Rule) -> Value {
    match rule {
        Rule::Flag => json!(false),
        Rule::Number { min, max, .. } => json!(2f64.clamp(*min, *max)),
        Rule::Text { format } if format.ends_with("colour") => json!("#ffffff"),
        Rule::Text { .. } => json!(""),
        Rule::Choice(words) => json!(words.first()),
        // A path needs a point.
        Rule::List { item, length: None } if matches!(**item, Rule::List { .. }) => json!([minimal_value(item)]),
        Rule::List { item, length } => vec![minimal_value(item); length.unwrap_or(0)].into(),
        Rule::Table(table) => required_fields(table)
            .map(|field| (field.key.clone(), field.default.clone().unwrap_or_else(|| minimal_value(&field.rule))))
            .collect(),
        Rule::Map(_) => json!({}),
        Rule::Either(rules) => rules.first().map(minimal_value).unwrap_or_default(),
    }
}

/// The keys without which a table does not load.
pub fn required_fields(table: &Table) -> impl Iterator<Item = &Field> {
    table.fields.iter().filter(|field| field.required || table.needs_one_of.first() == Some(&field.key))
}
