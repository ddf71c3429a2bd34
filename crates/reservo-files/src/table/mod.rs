//! Tables with named columns: CSV, a workbook's sheet, or a JSON array of objects.

mod columns;
mod dates;
mod formula;
mod grid;
mod opendocument;
mod record;
mod stamp;
mod survey;
mod workbook;
mod write;

use csv::StringRecord;

use self::columns::Headers;
pub(crate) use self::columns::{Column, Layout};
pub use self::dates::DateOrder;
pub(crate) use self::dates::DateStyle;
use self::grid::Grid;
pub(crate) use self::record::{Field, Record};
pub(crate) use self::stamp::{Stamp, TimeOfDay, offset};
pub(crate) use self::survey::Suspicion;
pub(crate) use self::workbook::{Sheet, is_workbook, read_sheets};
pub(crate) use self::write::{Cell, TableWriter};
use crate::contents::Form;
use crate::report::{flag, some_of};
use crate::{Contents, Options, Problem};

/// The header is looked for among so many rows, since a title may stand above it.
const HEADER_ROWS: usize = 50;
const MAX_COLUMNS: usize = 1000;

pub(crate) struct Table<'a> {
    grid: Grid<'a>,
    layout: &'static Layout,
    pub options: Options<'a>,
    header: StringRecord,
    header_line: usize,
    /// The columns that it has, each with a place. A column that has several places stands here for each.
    places: Vec<(&'static Column, usize)>,
}

/// A row that could be the header.
struct Candidate<'a> {
    grid: Grid<'a>,
    line: usize,
    cells: StringRecord,
    known: usize,
}

impl<'a> Table<'a> {
    pub(crate) fn read(contents: &'a Contents, layout: &'static Layout, options: Options<'a>) -> Result<Self, Problem> {
        let headers = Headers::new(layout, options.columns)?;
        let mut candidates = Vec::new();
        for grid in grids(contents, &options, layout)? {
            candidates.extend(best_header(grid, &headers)?);
        }
        if let (Form::Workbook(_), [_, _, ..]) = (&contents.0, &candidates[..]) {
            let names = some_of(candidates.iter().filter_map(|it| it.grid.sheet_name()), 20);
            return Err(Problem::new(1, format!("several sheets could be meant: {names}. Name one with --sheet")));
        }
        // Of several separators, the one that gives the most known headers is right.
        let best = candidates.into_iter().rev().max_by_key(|candidate| candidate.known);
        let Candidate { grid, line, mut cells, .. } = best.ok_or_else(|| no_header(layout))?;
        if let Grid::Sheet(sheet) = grid {
            // A sheet's cells cannot slip, so one beyond the header is only in a column that has no name.
            let width = sheet.rows.iter().map(|(_, row)| row.len()).max().unwrap_or_default();
            cells.extend(std::iter::repeat_n("", width.saturating_sub(cells.len())));
        }
        let places = headers.places(&cells).map_err(|message| Problem::new(line, message))?;
        Ok(Self { grid, layout, options, header: cells, header_line: line, places })
    }

    pub(crate) fn has(&self, column: &str) -> bool {
        self.headers_of(column).next().is_some()
    }

    /// What the file calls a column.
    pub(crate) fn headers_of(&self, column: &str) -> impl Iterator<Item = &str> {
        self.places.iter().filter(move |(it, _)| it.name == column).map(|(_, place)| &self.header[*place])
    }

    /// A workbook's date cell cannot tell midnight from no time at all.
    pub(crate) fn is_workbook(&self) -> bool {
        self.grid.sheet_name().is_some()
    }

    pub(crate) fn header_problem(&self, message: impl AsRef<str>) -> Problem {
        Problem::new(self.header_line, message)
    }

    /// Visits the rows that hold a member or a booking.
    pub(crate) fn each(&self, mut visit: impl FnMut(&Record) -> Result<(), Problem>) -> Result<(), Problem> {
        self.each_with_footers(|record| if record.is_footer() { Ok(()) } else { visit(record) })
    }

    /// Visits the rows below the header, but not the header again, or one with no letter or digit.
    fn each_with_footers(&self, mut visit: impl FnMut(&Record) -> Result<(), Problem>) -> Result<(), Problem> {
        self.grid.rows(|line, cells, has_open_quote| {
            let record = Record { table: self, line, cells, has_open_quote };
            if line > self.header_line
                && record.filled().any(|cell| cell.contains(char::is_alphanumeric))
                && !record.filled().eq(self.header.iter().filter(|header| !header.is_empty()))
            {
                visit(&record)?;
            }
            Ok(true)
        })
    }
}

/// The ways in which the file could be a table.
fn grids<'a>(contents: &'a Contents, options: &Options, layout: &Layout) -> Result<Vec<Grid<'a>>, Problem> {
    match (&contents.0, options.sheet) {
        (Form::Text(text), _) => Grid::of_text(text, layout.needs_one_of),
        (Form::Workbook(sheets), None) => Ok(sheets.iter().filter(|it| it.is_visible).map(Grid::Sheet).collect()),
        (Form::Workbook(sheets), Some(name)) => {
            let sheet = sheets.iter().find(|sheet| sheet.name.trim().to_lowercase() == name.trim().to_lowercase());
            let names = some_of(sheets.iter().map(|sheet| &sheet.name), 20);
            let unknown = || Problem::new(1, format!("there is no sheet \"{name}\". The workbook has: {names}"));
            Ok(vec![Grid::Sheet(sheet.ok_or_else(unknown)?)])
        }
    }
}

/// The first of the rows that have the most known headers.
fn best_header<'a>(grid: Grid<'a>, headers: &Headers) -> Result<Option<Candidate<'a>>, Problem> {
    let mut best: Option<(usize, usize, StringRecord)> = None;
    let mut rows = 0;
    grid.rows(|line, cells, _| {
        let known = headers.known_in(cells);
        if known > best.as_ref().map_or(0, |(known, ..)| *known) {
            best = Some((known, line, cells.iter().take(MAX_COLUMNS).map(str::trim).collect()));
        }
        rows += 1;
        Ok(rows < HEADER_ROWS)
    })?;
    Ok(best.map(|(known, line, cells)| Candidate { grid, line, cells, known }))
}

fn no_header(layout: &Layout) -> Problem {
    let needed = layout.needs_one_of.first().copied().unwrap_or_default();
    let advice = flag("column", "Their header", needed);
    Problem::new(1, format!("no header row has the column `{needed}`. Add one, or say which it is with {advice}"))
}
