//! Reads hosts' files as JSON values, and edits them without disturbing their comments or layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JsonWithComments,
    Toml,
}

/// As strictly as the host would.
pub(crate) fn read(text: &str, syntax: Syntax) -> Result<Value, String> {
    match syntax {
        Syntax::Json if text.starts_with('\u{feff}') => {
            Err("it starts with a byte order mark. Save it as plain UTF-8".into())
        }
        Syntax::Json => serde_json::from_str(text).map_err(|cause| cause.to_string()),
        Syntax::JsonWithComments => Ok(parse_jsonc(text)?.to_serde_value().unwrap_or_default()),
        Syntax::Toml => Ok(from_toml(parse_toml(text)?.as_item())),
    }
}

/// Whatever [`merge`] can edit.
pub(crate) fn read_leniently(text: &str, syntax: Syntax) -> Result<Value, String> {
    read(text, if syntax == Syntax::Json { Syntax::JsonWithComments } else { syntax })
}

/// Merges a patch into the text as RFC 7396 does: objects merge, and null removes. What is already right is not touched.
pub(crate) fn merge(text: &str, syntax: Syntax, patch: &Map<String, Value>) -> Result<String, String> {
    if syntax == Syntax::Toml {
        let mut document = parse_toml(text)?;
        merge_toml(document.as_table_mut(), patch)?;
        return Ok(document.to_string());
    }
    let root = parse_jsonc(text)?;
    merge_json(&root.object_value_or_create().ok_or("it is not a JSON object")?, patch)?;
    Ok(root.to_string())
}

fn parse_jsonc(text: &str) -> Result<CstRootNode, String> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text.trim_start_matches('\u{feff}'), &options).map_err(|cause| cause.to_string())
}

/// The library's own message would quote the line, which may hold another server's secret.
fn parse_toml(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let line =
            text.bytes().take(cause.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n').count() + 1;
        format!("{} on line {line}", cause.message())
    })
}

fn merge_json(object: &CstObject, patch: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in patch {
        match (value, object.get(key)) {
            (Value::Null, property) => property.into_iter().for_each(|property| property.remove()),
            (Value::Object(inner), _) => {
                merge_json(
                    &object.object_value_or_create(key).ok_or_else(|| format!("`{key}` is not an object"))?,
                    inner,
                )?;
            }
            (_, Some(property)) if property.to_serde_value().as_ref() == Some(value) => {}
            (_, Some(property)) => property.set_value(to_json_input(value)),
            (_, None) => _ = object.append(key, to_json_input(value)),
        }
    }
    Ok(())
}

/// Entries hold only strings and lists of them.
fn to_json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_json_input).collect()),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn merge_toml(table: &mut dyn TableLike, patch: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in patch {
        match value {
            Value::Null => _ = table.remove(key),
            Value::Object(inner) => {
                if !table.contains_key(key) {
                    let mut new = toml_edit::Table::new();
                    new.set_implicit(true);
                    table.insert(key, new.into());
                }
                let nested = table.get_mut(key).and_then(Item::as_table_like_mut);
                merge_toml(nested.ok_or_else(|| format!("`{key}` is not a table"))?, inner)?;
            }
            _ if table.get(key).map(from_toml).as_ref() == Some(value) => {}
            Value::Array(items) => {
                _ = table
                    .insert(key, toml_edit::value(toml_edit::Array::from_iter(items.iter().filter_map(Value::as_str))))
            }
            other => _ = table.insert(key, other.as_str().unwrap_or_default().into()),
        }
    }
    Ok(())
}

/// Anything that is no table, list or string becomes `false`, which is enough to tell that it is none of those.
fn from_toml(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key.to_owned(), from_toml(item))).collect(),
        (_, Some(items)) => items.iter().map(|item| from_toml(&item.clone().into())).collect(),
        _ => item.as_str().map_or(false.into(), Value::from),
    }
}
