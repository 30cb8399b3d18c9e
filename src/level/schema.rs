//! The JSON Schema of a file's Rust types, and the same rules as a tree that is quick to walk.

use std::collections::HashMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

/// The schema for editors, in draft 7, which is the newest that they all read.
pub fn json_schema<T: JsonSchema>() -> Value {
    let mut schema = inlined_schema::<T>();
    let mut definitions = Definitions::default();
    definitions.count(&schema);
    definitions.share(&mut schema);
    schema["definitions"] = definitions.shared.into();
    schema
}

/// Keys that several tables have in common, so that each is written out once.
#[derive(Default)]
struct Definitions {
    uses: HashMap<Value, usize>,
    names: HashMap<Value, String>,
    shared: Map<String, Value>,
}

impl Definitions {
    fn count(&mut self, schema: &Value) {
        let properties = schema.get("items").unwrap_or(schema)["properties"].as_object();
        for property in properties.into_iter().flat_map(Map::values) {
            let uses = self.uses.entry(property.clone()).or_default();
            *uses += 1;
            if *uses == 1 {
                self.count(property);
            }
        }
    }

    fn share(&mut self, schema: &mut Value) {
        let path = if schema.get("items").is_some() { "/items/properties" } else { "/properties" };
        for (key, property) in schema.pointer_mut(path).and_then(Value::as_object_mut).into_iter().flatten() {
            let original = property.clone();
            if self.uses[&original] == 1 {
                self.share(property);
                continue;
            }
            if !self.names.contains_key(&original) {
                let name = format!("{key}-{}", self.names.len());
                self.names.insert(original.clone(), name.clone());
                self.share(property);
                self.shared.insert(name, property.take());
            }
            *property = json!({ "$ref": format!("#/definitions/{}", self.names[&original]) });
        }
    }
}

fn inlined_schema<T: JsonSchema>() -> Value {
    SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(fit_to_toml))
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

/// TOML has no null, and no key may be ignored.
fn fit_to_toml(schema: &mut Schema) {
    let Some(object) = schema.as_object_mut() else { return };
    if let Some([Value::Object(some), none]) = object.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
        && none["type"] == "null"
    {
        let mut some = some.clone();
        object.shift_remove("anyOf");
        some.append(object);
        *object = some;
    }
    if let Some(Value::Array(types)) = object.get("type") {
        object["type"] = types[0].clone();
    }
    let without = object.shift_remove("without");
    let required = strings(object.get("required").unwrap_or(&Value::Null));
    if let Some(Value::Object(properties)) = object.get_mut("properties") {
        properties.retain(|key, _| without.as_ref().is_none_or(|without| without != key));
        for (key, property) in properties {
            let is_table = property.get("properties").is_some();
            if let Value::Object(property) = property
                && property.get("default").is_some_and(|value| value.is_null() || is_table || required.contains(key))
            {
                property.shift_remove("default");
            }
        }
        object.insert("additionalProperties".into(), false.into());
    }
    for key in ["default", "minimum", "maximum"] {
        if let Some(value) = object.get_mut(key) {
            shorten_numbers(value);
        }
    }
    if let Some(Value::String(text)) = object.get_mut("description") {
        *text = text.replace('\n', " ");
    }
}

/// An `f32` widened to JSON's numbers reads 0.30000001192; write it as it was typed.
fn shorten_numbers(value: &mut Value) {
    if let Value::Array(items) = value {
        items.iter_mut().for_each(shorten_numbers);
    } else if let Some(number) = value.as_f64() {
        *value = (number as f32).to_string().parse().unwrap_or(json!(number));
    }
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect()
}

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
    /// Keys without which this one would do nothing.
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
                        needs: strings(&schema["dependencies"][key]),
                    };
                    Self::Table(Table {
                        fields: properties.iter().map(field).collect(),
                        needs_one_of: alternatives.flat_map(|one| strings(&one["required"])).collect(),
                    })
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
