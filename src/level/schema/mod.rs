//! The rules of a file's JSON Schema, as a tree that is quick to walk.

mod json;

use schemars::JsonSchema;
use serde_json::Value;

use self::json::inlined_schema;
pub use self::json::json_schema;

/// What a value must be.
#[derive(Debug)]
pub enum Rule {
    Flag,
    Number {
        min: f64,
        max: f64,
        whole: bool,
    },
    /// `format` says what the text refers to, such as a colour or a switch; it may be empty.
    Text {
        format: String,
    },
    Choice(Vec<String>),
    List {
        item: Box<Rule>,
        length: Option<usize>,
    },
    Table(Table),
    /// A table whose keys are the author's own.
    Map(Box<Rule>),
    Either(Vec<Rule>),
}

#[derive(Debug)]
pub struct Table {
    pub fields: Vec<Field>,
    /// At least one of these keys must be given.
    pub needs_one_of: Vec<String>,
}

impl Table {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }
}

#[derive(Debug)]
pub struct Field {
    pub key: String,
    pub rule: Rule,
    pub doc: String,
    pub default: Option<Value>,
    pub required: bool,
    /// Without one of these keys it would do nothing.
    pub needs: Vec<String>,
}

impl Rule {
    pub fn of<T: JsonSchema>() -> Self {
        Self::new(&inlined_schema::<T>())
    }

    /// The table that it takes, or takes a list of.
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Table(table) => Some(table),
            Self::List { item, .. } => item.table(),
            _ => None,
        }
    }

    fn new(schema: &Value) -> Self {
        let alternatives = schema["anyOf"].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        match schema["type"].as_str() {
            Some("boolean") => Self::Flag,
            Some(kind @ ("number" | "integer")) => Self::Number {
                min: schema["minimum"].as_f64().unwrap_or(f32::MIN.into()),
                max: schema["maximum"].as_f64().unwrap_or(f32::MAX.into()),
                whole: kind == "integer",
            },
            Some("string") if schema["enum"].is_array() => Self::Choice(strings(&schema["enum"])),
            Some("string") => Self::Text { format: text(&schema["format"]) },
            Some("array") => Self::List {
                item: Box::new(Self::new(&schema["items"])),
                length: schema["maxItems"].as_u64().map(|length| length as usize),
            },
            Some(_) => match schema["properties"].as_object() {
                None => Self::Map(Box::new(Self::new(&schema["additionalProperties"]))),
                Some(properties) => {
                    let required = strings(&schema["required"]);
                    let field = |(key, property): (&String, &Value)| Field {
                        key: key.clone(),
                        rule: Self::new(property),
                        doc: text(&property["description"]),
                        default: property.get("default").cloned(),
                        required: required.contains(key),
                        needs: one_of(&schema["dependencies"][key]),
                    };
                    Self::Table(Table { fields: properties.iter().map(field).collect(), needs_one_of: one_of(schema) })
                }
            },
            None => Self::Either(alternatives.map(Self::new).collect()),
        }
    }

    /// The rule in words, for messages and for the reference page.
    pub fn describe(&self) -> String {
        match self {
            Self::Flag => "`true` or `false`".into(),
            Self::Number { min, max, .. } if min == max => format!("{min}"),
            Self::Number { min, max, whole: true } => format!("a whole number from {min} to {max}"),
            Self::Number { min, max, .. } => format!("a number from {min} to {max}"),
            Self::Text { format } if format.is_empty() => "text in quotes".into(),
            Self::Text { format } if format == "object" => "a name in quotes".into(),
            Self::Text { format } => format!("a {format} in quotes"),
            Self::Choice(words) => format!("one of \"{}\"", words.join("\", \"")),
            Self::List { length: Some(length), .. } => format!("a list of {length} numbers"),
            Self::List { .. } if self.table().is_some() => "a list of tables".into(),
            Self::List { item, .. } => format!("a list, each item {}", item.describe()),
            Self::Table(_) | Self::Map(_) => "a table".into(),
            Self::Either(rules) => rules.iter().map(Self::describe).collect::<Vec<_>>().join(" or "),
        }
    }
}

/// The keys of which a table must have at least one.
fn one_of(schema: &Value) -> Vec<String> {
    schema["anyOf"].as_array().into_iter().flatten().flat_map(|one| strings(&one["required"])).collect()
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect()
}
