//! One row of a table, and its cells as values.

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use super::{DateStyle, Stamp, Table};
use crate::Options;
use crate::report::flag;
use crate::vocabulary::{BLANKS, FOOTERS, YES_OR_NO};
use crate::words::Words;

pub(crate) struct Record<'a> {
    pub table: &'a Table<'a>,
    pub line: usize,
    pub(super) cells: &'a StringRecord,
    pub(super) has_open_quote: bool,
}

/// A cell that is not blank, under the header that the file gives it.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub header: &'a str,
    pub text: &'a str,
    options: &'a Options<'a>,
}

impl<'a> Record<'a> {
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

    pub(crate) fn is_struck_through(&self) -> bool {
        matches!(self.table.grid, super::Grid::Sheet(sheet) if sheet.struck.get(&self.line) == Some(&true))
    }

    /// Whether it is a note beside a sheet's columns, or begins like a total and has nothing where a date or an address
    /// must be.
    pub(super) fn is_footer(&self) -> bool {
        if self.table.is_workbook() && self.table.places.iter().all(|(_, place)| self.at(*place).is_none()) {
            return true;
        }
        let Some(first) = self.filled().next().filter(|it| !it.contains('@') && FOOTERS.at_start_of(it).is_some())
        else {
            return false;
        };
        let is_count = |text: &str| text.len() < 5 && text.bytes().all(|byte| byte.is_ascii_digit());
        let mut needed = self.table.layout.needs_one_of.iter().flat_map(|column| self.fields(column));
        needed.all(|field| field.text == first || is_count(field.text))
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &'a str> {
        (0..self.cells.len()).filter_map(|place| self.at(place))
    }

    /// Its cells under the headers that count, to compare it with another row.
    pub(crate) fn as_text(&self, counts: impl Fn(&str) -> bool) -> String {
        let cells = self.table.header.iter().zip(self.cells).filter(|(header, _)| counts(header));
        Vec::from_iter(cells.map(|(_, cell)| cell.trim())).join("\0")
    }

    /// `None` if the cell is blank.
    pub(super) fn at(&self, place: usize) -> Option<&'a str> {
        let cell = Some(self.cells.get(place)?.trim()).filter(|cell| !cell.is_empty() && !BLANKS.contains(cell))?;
        Some(super::formula::without_guard(cell))
    }

    /// The cells of a column that are not blank. Only a joint column has several that differ.
    pub(crate) fn fields(&self, column: &str) -> impl Iterator<Item = Field<'a>> {
        let table = self.table;
        table.places.iter().filter(move |(it, _)| it.name == column).filter_map(move |(_, place)| {
            Some(Field { header: &table.header[*place], text: self.at(*place)?, options: &table.options })
        })
    }

    pub(crate) fn field(&self, column: &str) -> Option<Field<'a>> {
        self.fields(column).next()
    }

    pub(crate) fn get(&self, column: &str) -> Option<&'a str> {
        self.field(column).map(|field| field.text)
    }

    /// A person's whole name. `column` may have only the part of it that the table has no other column for.
    pub(crate) fn full_name(&self, column: &str) -> Option<String> {
        let parts = match (self.get(column), self.get("first_name"), self.get("last_name")) {
            (Some(name), None, Some(last)) if !self.table.has("first_name") && !has_words(name, last) => {
                [Some(name), Some(last)]
            }
            (Some(name), Some(first), None) if !self.table.has("last_name") && !has_words(name, first) => {
                [Some(first), Some(name)]
            }
            (Some(name), ..) => [Some(name), None],
            (None, first, last) => [first, last],
        };
        Some(Vec::from_iter(parts.into_iter().flatten()).join(" ")).filter(|name| !name.is_empty())
    }

    pub(crate) fn whole(&self, column: &str) -> Result<Option<u32>, String> {
        self.field(column).map(|field| field.parsed("a whole number", whole)).transpose()
    }
}

impl<'a> Field<'a> {
    /// Its text, or what the operator has renamed that to. `None` if that is nothing.
    pub(crate) fn renamed(self) -> Option<&'a str> {
        Some(self.options.rename(self.text).unwrap_or(self.text)).filter(|text| !text.is_empty())
    }

    pub(crate) fn parsed<T>(self, form: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        let Self { header, text, .. } = self;
        parse(text).ok_or_else(|| format!("`{header:.60}` must be {form}, not \"{text:.60}\""))
    }

    /// `None` if the operator has renamed it to nothing.
    pub(crate) fn word<T: Copy>(self, words: &Words<T>) -> Result<Option<T>, String> {
        let Self { header, text, .. } = self;
        let unknown = || {
            let ours = Vec::from_iter(words.ours());
            format!(
                "`{header:.60}` must be {}, not \"{text:.60}\". Say which it is, as in {}, or pass the column over with {}",
                ours.join(" or "),
                flag("rename", text, ours.first().unwrap_or(&"")),
                flag("column", header, ""),
            )
        };
        self.renamed().map(|word| words.get(word).ok_or_else(unknown)).transpose()
    }

    pub(crate) fn stamp(self, style: DateStyle) -> Result<Stamp, String> {
        self.parsed(Stamp::FORM, |text| Stamp::parse(text, style)).map_err(|problem| {
            let after_weekday = self.text.trim_start_matches(|c: char| !c.is_ascii_digit());
            match Stamp::parse(after_weekday, style).and_then(|stamp| stamp.date).filter(|_| after_weekday != self.text)
            {
                Some(date) => format!("{problem}. {date} is a {}", date.strftime("%A")),
                None => problem,
            }
        })
    }

    /// Whether the thing that its header names has happened. A date says that it has.
    pub(crate) fn has_happened(self, style: DateStyle) -> Result<bool, String> {
        let is_date = |style| Stamp::parse(self.text, style).is_some_and(|stamp| stamp.date.is_some());
        let repeats_header = crate::words::key(self.text) == crate::words::key(self.header);
        Ok(repeats_header || style.in_each_order().into_iter().any(is_date) || self.word(&YES_OR_NO)? == Some(true))
    }
}

fn has_words(name: &str, part: &str) -> bool {
    let spaced = |text| format!(" {} ", crate::words::spaced_key(text));
    spaced(name).contains(&spaced(part))
}

/// Spreadsheets may add `.0`, group thousands, or write `1.2E+03`. `1.000` could be one or a thousand, and is refused.
fn whole(text: &str) -> Option<u32> {
    let text: String = text.nfkc().collect();
    let is_separator = |c: char| matches!(c, ',' | '.' | '\'' | '’' | ' ');
    let bare = [".00", ",00", ".0", ",0"].iter().find_map(|zeros| text.strip_suffix(zeros)).unwrap_or(&text);
    let groups: Vec<_> = bare.split(is_separator).collect();
    let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let number: f64 = match groups[..] {
        [_, "000"] if bare.contains([',', '.']) => return None,
        [first, ref rest @ ..] if first.len() <= 3 && !first.starts_with('0') && rest.iter().all(is_group) => {
            groups.concat()
        }
        _ => text.replace(',', "."),
    }
    .parse()
    .ok()?;
    Some(number as u32).filter(|whole| f64::from(*whole) == number)
}
