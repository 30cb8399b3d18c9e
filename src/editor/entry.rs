//! Names for the places in a level file, and what the schema says of each.

use serde_json::{Value, json};

use crate::level::RULES;
use crate::level::schema::{Field, Rule, Table};

/// One of a level's top tables, such as `[sky]` or the third `[[block]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    pub table: &'static str,
    pub index: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

/// Gives a key its value, or with none removes it. With no `keys` it is about the entry itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub entry: Entry,
    pub keys: Vec<Step>,
    pub value: Option<Value>,
}

impl Entry {
    /// The keys above the first table.
    pub const TOP: Self = Self::single("");
    pub const PLAYER: Self = Self::single("player");

    pub const fn single(table: &'static str) -> Self {
        Self { table, index: None }
    }

    pub fn listed(table: &'static str, index: usize) -> Self {
        Self { table, index: Some(index) }
    }

    pub fn path(self) -> Vec<Step> {
        (self != Self::TOP).then(|| self.table.into()).into_iter().chain(self.index.map(Step::Index)).collect()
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

pub fn top_fields() -> impl Iterator<Item = &'static Field> {
    RULES.table().into_iter().flat_map(|table| &table.fields)
}

/// The tables that can be put somewhere in the world.
pub fn kinds() -> impl Iterator<Item = &'static Field> {
    top_fields()
        .filter(|field| matches!(field.rule, Rule::List { .. }) && Entry::single(&field.key).key("position").is_some())
}

/// The least that `rule` accepts, to begin from.
pub fn starter(rule: &Rule) -> Value {
    match rule {
        Rule::Flag => json!(false),
        Rule::Number { min, max, .. } => json!(2f64.clamp(*min, *max)),
        Rule::Text { format } if format.ends_with("colour") => json!("#ffffff"),
        Rule::Text { .. } => json!(""),
        Rule::Choice(words) => json!(words.first()),
        Rule::List { item, length } => vec![starter(item); length.unwrap_or(0)].into(),
        Rule::Table(table) => needed(table)
            .map(|field| (field.key.clone(), field.default.clone().unwrap_or_else(|| starter(&field.rule))))
            .collect(),
        Rule::Map(_) => json!({}),
        Rule::Either(rules) => rules.first().map(starter).unwrap_or_default(),
    }
}

/// The keys without which a table does not load.
pub fn needed(table: &Table) -> impl Iterator<Item = &Field> {
    table.fields.iter().filter(|field| field.required || table.needs_one_of.first() == Some(&field.key))
}
