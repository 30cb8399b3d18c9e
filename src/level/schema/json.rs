//! The JSON Schema of a file's Rust types, fitted to TOML.

use std::collections::HashMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::strings;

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

pub fn inlined_schema<T: JsonSchema>() -> Value {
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
