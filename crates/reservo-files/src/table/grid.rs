//! Rows of cells, whatever kind of file they are in.

use std::collections::BTreeSet;

use csv::StringRecord;
use serde_json::{Map, Value};

use super::{MAX_COLUMNS, Sheet, formula};
use crate::Problem;

pub(super) enum Grid<'a> {
    Csv { text: &'a str, separator: u8 },
    Json { keys: StringRecord, objects: Vec<Map<String, Value>> },
    Sheet(&'a Sheet),
}

impl<'a> Grid<'a> {
    /// The one way to read JSON, or a way for each separator. An empty array is given `keys_if_empty` as its header.
    pub(super) fn of_text(text: &'a str, keys_if_empty: &[&str]) -> Result<Vec<Self>, Problem> {
        if text.contains('\0') {
            return Err(Problem::new(1, "this is neither text nor a workbook. Save it as CSV or .xlsx"));
        }
        if !text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']'])) {
            return Ok(b",;\t|".iter().map(|&separator| Self::Csv { text, separator }).collect());
        }
        let objects: Vec<Map<String, Value>> = serde_json::from_str(text)
            .map_err(|cause| Problem::new(cause.line(), format!("this is no JSON array of objects: {cause}")))?;
        let mut keys: BTreeSet<&str> = objects.iter().flat_map(Map::keys).map(String::as_str).collect();
        if objects.is_empty() {
            keys.extend(keys_if_empty);
        }
        if keys.len() > MAX_COLUMNS {
            return Err(Problem::new(1, format!("the objects have more than {MAX_COLUMNS} different keys")));
        }
        let keys = keys.into_iter().collect();
        Ok(vec![Self::Json { keys, objects }])
    }

    pub(super) fn sheet_name(&self) -> Option<&'a str> {
        match self {
            Self::Sheet(sheet) => Some(&sheet.name),
            Self::Csv { .. } | Self::Json { .. } => None,
        }
    }

    /// Visits each row with its line, and with whether a quote in it is never closed, until `visit` gives false.
    pub(super) fn rows(
        &self,
        mut visit: impl FnMut(usize, &StringRecord, bool) -> Result<bool, Problem>,
    ) -> Result<(), Problem> {
        match self {
            Self::Csv { text, separator } => records(text, *separator, visit)?,
            // An export has each object on a line of its own, below the opening bracket.
            Self::Json { keys, objects } => {
                let cells = objects.iter().map(|object| keys.iter().map(|key| json_cell(object.get(key))).collect());
                for (index, cells) in std::iter::once(keys.clone()).chain(cells).enumerate() {
                    if !visit(index + 1, &cells, false)? {
                        break;
                    }
                }
            }
            Self::Sheet(sheet) => {
                for (line, cells) in &sheet.rows {
                    if !visit(*line, cells, false)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

fn records(
    text: &str,
    separator: u8,
    mut visit: impl FnMut(usize, &StringRecord, bool) -> Result<bool, Problem>,
) -> Result<(), Problem> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut cells, mut line, mut done, bytes) = (StringRecord::new(), 1, 0, text.as_bytes());
    let ends_line = |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    while reader.read_record(&mut cells).map_err(|cause| Problem::new(line, cause.to_string()))? {
        let end = usize::try_from(reader.position().byte()).unwrap_or(usize::MAX).min(bytes.len());
        let start = (done..end).find(|at| !b"\r\n".contains(&bytes[*at])).unwrap_or(end);
        line += (done..start).filter(ends_line).count();
        if cells.as_slice().contains('\'') {
            cells = cells.iter().map(formula::without_inner_guards).collect();
        }
        let spans_lines = cells.as_slice().contains(['\n', '\r']);
        if !visit(line, &cells, spans_lines && !is_well_quoted(&bytes[start..end], separator))? {
            break;
        }
        line += (start..end).filter(ends_line).count();
        done = end;
    }
    Ok(())
}

/// The csv crate accepts a stray quote, which then swallows the rows up to the next one.
fn is_well_quoted(record: &[u8], separator: u8) -> bool {
    let parts: Vec<&[u8]> = record.split(|byte| *byte == b'"').collect();
    let follows_quote_well =
        |outside: &&[u8]| outside.first().is_none_or(|next| [separator, b'\r', b'\n'].contains(next));
    parts.len() % 2 == 1 && parts.iter().step_by(2).skip(1).all(follows_quote_well)
}

/// As a cell of a CSV export is read.
fn json_cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) if formula::looks_like_formula(text) => format!("'{text}"),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(items)) => items.iter().map(|item| json_cell(Some(item))).collect::<Vec<_>>().join(" "),
        Some(other) => other.to_string(),
    }
}
