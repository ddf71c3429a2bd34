use std::collections::BTreeSet;

use csv::StringRecord;
use serde_json::{Map, Value};

use crate::Problem;

/// The header is looked for among so many rows, since a title may stand above it.
const HEADER_ROWS: usize = 50;
const MAX_COLUMNS: usize = 1000;

/// A column that is understood. Headers match whatever their case, spaces and punctuation.
pub(crate) struct Column {
    name: &'static str,
    aliases: &'static [&'static str],
    is_required: bool,
}

impl Column {
    pub(crate) const fn required(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self { name, aliases, is_required: true }
    }

    pub(crate) const fn optional(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self { name, aliases, is_required: false }
    }

    fn is_called(&self, header: &str) -> bool {
        let header = key(header);
        key(self.name) == header || self.aliases.contains(&header.as_str())
    }
}

fn key(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

enum Source<'a> {
    Csv { text: &'a str, separator: u8 },
    Json(Vec<Map<String, Value>>),
}

pub(crate) struct Table<'a> {
    source: Source<'a>,
    header: StringRecord,
    header_line: usize,
    /// The known columns that it has, with their places.
    places: Vec<(&'static str, usize)>,
}

impl<'a> Table<'a> {
    pub(crate) fn read(text: &'a str, columns: &[Column]) -> Result<Self, Problem> {
        if text.contains('\0') {
            return Err(Problem::new(1, "this is not a text file. Save it as CSV in UTF-8"));
        }
        let is_json = text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']']));
        let (source, header_line, header) = if is_json { json(text, columns)? } else { find_header(text, columns)? };
        let mut table = Self { source, header, header_line, places: Vec::new() };
        for column in columns {
            let own_name: Vec<_> = table.positions(|header| key(header) == key(column.name));
            match if own_name.is_empty() { table.positions(|header| column.is_called(header)) } else { own_name }[..] {
                [] => {}
                [place] => table.places.push((column.name, place)),
                _ => return Err(table.header_problem(format!("several columns could be `{}`. Keep one", column.name))),
            }
        }
        for (header, column) in table.unknown().flat_map(|header| columns.iter().map(move |column| (header, column))) {
            if !table.has(column.name)
                && strsim::damerau_levenshtein(&key(header), &key(column.name)) == 1
                && column.name.len() > 3
            {
                let name = column.name;
                return Err(table
                    .header_problem(format!("is the column `{header}` meant to be `{name}`? Rename it either way")));
            }
        }
        Ok(table)
    }

    fn positions(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        self.header.iter().enumerate().filter(|(_, header)| fits(header)).map(|(place, _)| place).collect()
    }

    fn unknown(&self) -> impl Iterator<Item = &str> {
        let is_unknown =
            |(place, header): &(usize, &str)| !header.is_empty() && self.places.iter().all(|it| it.1 != *place);
        self.header.iter().enumerate().filter(is_unknown).map(|(_, header)| header).filter(|header| header.len() < 100)
    }

    pub(crate) fn has(&self, column: &str) -> bool {
        self.places.iter().any(|(name, _)| *name == column)
    }

    pub(crate) fn header_problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.header_line, message)
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let unknown: Vec<_> = self.unknown().take(30).map(|header| format!("{header:?}")).collect();
        Vec::from_iter((!unknown.is_empty()).then(|| format!("Ignored the columns {}.", unknown.join(", "))))
    }

    /// Visits the rows below the header, but not empty ones or the header again.
    pub(crate) fn each(&self, mut visit: impl FnMut(&Record) -> Result<(), Problem>) -> Result<(), Problem> {
        let mut row = |line, cells: &StringRecord, has_open_quote| match cells.iter().all(|cell| cell.trim().is_empty())
        {
            false if !cells.iter().map(str::trim).eq(&self.header) => {
                visit(&Record { table: self, line, cells, has_open_quote })
            }
            _ => Ok(()),
        };
        match &self.source {
            Source::Csv { text, separator } => records(text, *separator, |line, cells, has_open_quote| {
                if line > self.header_line { row(line, cells, has_open_quote).map(|()| true) } else { Ok(true) }
            }),
            // An export has each object on a line of its own, below the opening bracket.
            Source::Json(objects) => objects.iter().enumerate().try_for_each(|(index, object)| {
                row(index + 2, &self.header.iter().map(|name| json_cell(object.get(name))).collect(), false)
            }),
        }
    }
}

/// Visits each record with its line, and with whether a quote in it is never closed, until `visit` gives false.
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

/// The separator and the row are those that give the most known headers.
fn find_header<'a>(text: &'a str, columns: &[Column]) -> Result<(Source<'a>, usize, StringRecord), Problem> {
    let mut best = (0, b',', 0, StringRecord::new());
    for separator in *b",;\t|" {
        let mut rows = 0;
        records(text, separator, |line, cells, _| {
            let has = |column: &&Column| {
                cells.iter().take(MAX_COLUMNS).any(|header| header.len() < 100 && column.is_called(header))
            };
            let known = columns.iter().filter(has).count();
            if known > best.0 && columns.iter().filter(|column| column.is_required).all(|column| has(&column)) {
                best = (known, separator, line, cells.iter().map(str::trim).collect());
            }
            rows += 1;
            Ok(rows < HEADER_ROWS)
        })?;
    }
    match best {
        (0, ..) => Err(no_header(columns)),
        (_, separator, line, header) => Ok((Source::Csv { text, separator }, line, header)),
    }
}

fn no_header(columns: &[Column]) -> Problem {
    let names = |is_required| {
        columns.iter().filter(|it| it.is_required == is_required).map(|it| it.name).collect::<Vec<_>>().join(", ")
    };
    Problem::new(
        1,
        format!("no header row has the column `{}`. Other known columns are: {}", names(true), names(false)),
    )
}

fn json<'a>(text: &str, columns: &[Column]) -> Result<(Source<'a>, usize, StringRecord), Problem> {
    let objects: Vec<Map<String, Value>> = serde_json::from_str(text)
        .map_err(|cause| Problem::new(cause.line(), format!("this is no JSON array of objects: {cause}")))?;
    let mut names: BTreeSet<&str> = objects.iter().flat_map(Map::keys).map(String::as_str).collect();
    if objects.is_empty() {
        names.extend(columns.iter().map(|column| column.name));
    }
    if names.len() > MAX_COLUMNS {
        return Err(Problem::new(1, format!("the objects have more than {MAX_COLUMNS} different keys")));
    }
    let header = names.into_iter().collect();
    Ok((Source::Json(objects), 1, header))
}

/// As it would stand in a CSV export.
fn json_cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) if super::looks_like_formula(text) => format!("'{text}"),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(items)) => items.iter().map(|item| json_cell(Some(item))).collect::<Vec<_>>().join(" "),
        Some(other) => other.to_string(),
    }
}

pub(crate) struct Record<'a> {
    table: &'a Table<'a>,
    pub line: usize,
    cells: &'a StringRecord,
    has_open_quote: bool,
}

impl Record<'_> {
    /// Refuses a row whose cells may have slipped out of their columns.
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.has_open_quote {
            return Err(
                "a quotation mark here is not closed, and swallows the lines after it. Double it, or remove it".into(),
            );
        }
        match self.cells.iter().skip(self.table.header.len()).find(|cell| !cell.trim().is_empty()) {
            Some(cell) => {
                Err(format!("\"{cell:.40}\" is beyond the last column. Put text that has the separator in quotes"))
            }
            None => Ok(()),
        }
    }

    /// `None` if there is no such column, or the cell is blank.
    pub(crate) fn get(&self, column: &str) -> Option<&str> {
        let (_, place) = self.table.places.iter().find(|(name, _)| *name == column)?;
        let cell = self.cells.get(*place)?.trim();
        Some(cell.strip_prefix('\'').filter(|rest| super::looks_like_formula(rest)).unwrap_or(cell))
            .filter(|it| !it.is_empty())
    }

    pub(crate) fn owned(&self, column: &str) -> Option<String> {
        self.get(column).map(str::to_owned)
    }

    pub(crate) fn required(&self, column: &str) -> Result<&str, String> {
        self.get(column).ok_or_else(|| format!("`{column}` is empty"))
    }

    pub(crate) fn parsed<T>(
        &self,
        column: &str,
        form: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let parse = |cell| parse(cell).ok_or_else(|| format!("`{column}` must be {form}, not \"{cell:.60}\""));
        self.get(column).map(parse).transpose()
    }

    /// Spreadsheets may add `.0` or `,00`. Three zeros could be thousands, and are refused.
    pub(crate) fn whole(&self, column: &str) -> Result<Option<u32>, String> {
        self.parsed(column, "a whole number", |cell| match cell.split_once(['.', ',']) {
            Some((whole, "0" | "00")) => whole.parse().ok(),
            _ => cell.parse().ok(),
        })
    }
}
