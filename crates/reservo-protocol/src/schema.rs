//! Derives JSON Schemas in the plain subset that every host and model API accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::Audience;

/// Marks an input field that only a privileged audience is shown: `#[schemars(extend("restricted" = true))]`.
/// With `"trusted"` in place of `true`, a trusted audience is shown it too.
const RESTRICTED: &str = "restricted";

pub(crate) fn input<T: JsonSchema>() -> Map<String, Value> {
    let mut schema = derive::<T>(SchemaSettings::draft2020_12());
    schema.insert("additionalProperties".into(), false.into());
    schema
}

pub(crate) fn output<T: JsonSchema>() -> Map<String, Value> {
    derive::<T>(SchemaSettings::draft2020_12().for_serialize())
}

/// Removes the marks from an input schema, and the marked fields too unless they are for this audience.
pub(crate) fn apply_restrictions(schema: &mut Map<String, Value>, audience: Audience) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.retain(|_, property| {
            let restricted = property.as_object_mut().and_then(|property| property.shift_remove(RESTRICTED));
            restricted.is_none_or(|mark| audience.privileged || (audience.trusted && mark == "trusted"))
        });
    }
}

fn derive<T: JsonSchema>(mut settings: SchemaSettings) -> Map<String, Value> {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let Value::Object(mut schema) = settings.into_generator().into_root_schema_for::<T>().to_value() else {
        return Map::new();
    };
    simplify(&mut schema);
    schema
}

fn simplify(schema: &mut Map<String, Value>) {
    fold_choices(schema);
    schema.retain(|key, value| match key.as_str() {
        "title" | "format" | "default" => false,
        "minimum" => *value != 0,
        _ => true,
    });
    for key in ["type", "enum"] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| !choice.is_null() && (key == "enum" || choice != "null"));
        }
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only] = types.as_slice()
    {
        schema.insert("type".into(), only.clone());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if schema.get("type").is_some_and(|kind| kind == "object")
        && let Value::Object(properties) = schema.entry("properties").or_insert(json!({}))
    {
        properties.values_mut().filter_map(Value::as_object_mut).for_each(simplify);
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        simplify(items);
    }
}

/// Turns "this or null" into "this", and a choice of documented constants into an `enum`.
fn fold_choices(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(choices)) = schema.get("anyOf")
        && let [Value::Object(inner), null] = choices.as_slice()
        && null["type"] == "null"
    {
        for (key, value) in inner.clone() {
            schema.entry(key).or_insert(value);
        }
        schema.shift_remove("anyOf");
    }
    if let Some(Value::Array(choices)) = schema.get("oneOf")
        && let Some(constants) = choices.iter().map(constants_of).collect::<Option<Vec<_>>>()
    {
        schema.shift_remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), constants.concat().into());
    }
}

fn constants_of(choice: &Value) -> Option<Vec<Value>> {
    choice.get("const").map(|constant| vec![constant.clone()]).or_else(|| choice["enum"].as_array().cloned())
}
