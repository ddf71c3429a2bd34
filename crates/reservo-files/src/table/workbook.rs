//! The sheets of a workbook, with each cell as the text that a CSV file would have.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Cursor};

use calamine::{Data, Dimensions, Font, Reader, SheetType, SheetVisible, Sheets};
use csv::StringRecord;
use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Unit};

use super::MAX_COLUMNS;
use super::opendocument::{self, Outline};

const ZIP: &[u8] = b"PK\x03\x04";
/// How the older `.xls` begins.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub(crate) struct Sheet {
    pub name: String,
    pub is_visible: bool,
    /// The rows that are not empty, each with its number.
    pub rows: Vec<(usize, StringRecord)>,
    /// The number of each row that has a cell struck through, and whether the row as a whole is.
    pub struck: BTreeMap<usize, bool>,
}

pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

pub(crate) fn read_sheets(bytes: &[u8], max_mib: u16) -> io::Result<Vec<Sheet>> {
    sheets(bytes, usize::from(max_mib) << 20).map_err(|cause| {
        io::Error::other(match cause.is::<TooLarge>() {
            true => format!(
                "unpacked, it is larger than {max_mib} MiB. Delete any stray cell far below the table, or save the \
                 sheet as CSV"
            ),
            false => format!(
                "it cannot be read as a workbook ({cause}). If it is a zip archive, unpack it. Otherwise save it \
                 again, as .xlsx or CSV and without a password"
            ),
        })
    })
}

#[derive(Debug, thiserror::Error)]
#[error("too large")]
struct TooLarge;

/// Refuses an archive that is too large before calamine opens it, since it would take the memory first.
fn measured(bytes: &[u8], max_bytes: u64) -> Result<Outline, Box<dyn Error>> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(Outline::default()) };
    if archive.decompressed_size() > Some(max_bytes.into()) {
        return Err(TooLarge.into());
    }
    let outline = opendocument::outline(&mut archive)?;
    if outline.unpacked_bytes.max(outline.grid_bytes) > max_bytes {
        return Err(TooLarge.into());
    }
    Ok(outline)
}

fn sheets(bytes: &[u8], mut bytes_left: usize) -> Result<Vec<Sheet>, Box<dyn Error>> {
    let mut outline = measured(bytes, bytes_left as u64)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let mut sheets = Vec::new();
    for calamine::Sheet { name, visible, typ } in workbook.sheets_metadata().to_vec() {
        if typ != SheetType::WorkSheet {
            continue;
        }
        let mut cells = Cells { rows: BTreeMap::new(), bytes_left: &mut bytes_left };
        let mut struck = BTreeMap::<u32, usize>::new();
        if let Sheets::Xlsx(xlsx) = &mut workbook {
            // A range would take memory for each empty cell up to a stray one far below.
            let mut reader = xlsx.worksheet_cells_reader(&name)?;
            while let Some((cell, style)) = reader.next_cell_with_style_id()? {
                let text = text(&cell.get_value().clone().into());
                let font = reader.styles().get(style).and_then(|style| style.font.as_ref());
                if !text.is_empty() && font.is_some_and(Font::has_strikethrough) {
                    *struck.entry(cell.get_position().0).or_default() += 1;
                }
                cells.put(cell.get_position(), text)?;
            }
        } else {
            for (rows, count) in outline.struck.remove(&name).unwrap_or_default() {
                rows.for_each(|row| *struck.entry(row).or_default() += count);
            }
            let range = workbook.worksheet_range(&name)?;
            let (top, left) = range.start().unwrap_or_default();
            range
                .used_cells()
                .try_for_each(|(row, column, cell)| cells.put((top + row as u32, left + column as u32), text(cell)))?;
        }
        let merges = match &mut workbook {
            Sheets::Xlsx(xlsx) => xlsx.merge_cells_by_sheet_name(&name)?,
            Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(&name)?,
            _ => outline.merges.remove(&name).unwrap_or_default(),
        };
        // One struck cell may be a correction. A row is called off by striking through most of it.
        let struck =
            struck.into_iter().map(|(row, count)| (row as usize + 1, 2 * count > cells.filled_in(row))).collect();
        merges.iter().try_for_each(|merge| cells.fill_down(merge))?;
        let rows = cells.rows.into_iter().map(|(row, texts)| (row as usize + 1, texts.into())).collect();
        sheets.push(Sheet { name, is_visible: visible == SheetVisible::Visible, rows, struck });
    }
    Ok(sheets)
}

/// One sheet's texts. They are counted, since many cells can share one long text in the file.
struct Cells<'a> {
    rows: BTreeMap<u32, Vec<String>>,
    bytes_left: &'a mut usize,
}

impl Cells<'_> {
    fn put(&mut self, (row, column): (u32, u32), text: String) -> Result<(), TooLarge> {
        let column = column as usize;
        if text.is_empty() || column >= MAX_COLUMNS {
            return Ok(());
        }
        let texts = self.rows.entry(row).or_default();
        let blanks = (column + 1).saturating_sub(texts.len());
        *self.bytes_left = self.bytes_left.checked_sub(text.len() + blanks * size_of::<String>()).ok_or(TooLarge)?;
        texts.resize(texts.len() + blanks, String::new());
        texts[column] = text;
        Ok(())
    }

    fn filled_in(&self, row: u32) -> usize {
        self.rows.get(&row).map_or(0, |texts| texts.iter().filter(|text| !text.is_empty()).count())
    }

    fn fill_down(
        &mut self,
        &Dimensions { start: (top, column), end: (bottom, _) }: &Dimensions,
    ) -> Result<(), TooLarge> {
        let Some(text) = self.rows.get(&top).and_then(|texts| texts.get(column as usize)).cloned() else {
            return Ok(());
        };
        let below = Vec::from_iter(self.rows.range(top..=bottom.max(top)).skip(1).map(|(row, _)| *row));
        below.into_iter().try_for_each(|row| self.put((row, column), text.clone()))
    }
}

fn text(cell: &Data) -> String {
    match (cell, date_time(cell), time_of_day(cell)) {
        (_, Some(wall), _) if wall.time() == Time::midnight() => wall.date().to_string(),
        (_, Some(wall), _) => wall.to_string(),
        (_, _, Some(seconds)) => format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
        // Reading takes one apostrophe off such a text, as a CSV export adds one.
        (Data::String(text), ..) if text.starts_with('\'') && super::formula::looks_like_formula(text) => {
            format!("'{text}")
        }
        _ => cell.to_string(),
    }
}

fn date_time(cell: &Data) -> Option<DateTime> {
    match cell {
        Data::DateTime(value) if time_of_day(cell).is_none() => {
            let (year, month, day, hour, minute, second, millis) = value.to_ymd_hms_milli();
            let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(u8::cast_signed);
            let wall = DateTime::new(year.cast_signed(), month, day, hour, minute, second, 0).ok()?;
            wall.checked_add(SignedDuration::from_millis(millis.into())).ok()?.round(Unit::Second).ok()
        }
        Data::DateTimeIso(text) => text.parse::<DateTime>().ok()?.round(Unit::Second).ok(),
        _ => None,
    }
}

/// The seconds of a time of day or a length. Both are stored as a part of a day.
fn time_of_day(cell: &Data) -> Option<i64> {
    let seconds = match cell {
        Data::DateTime(value) if value.is_duration() || value.as_f64() <= 1.0 => value.as_f64() * 86_400.0,
        Data::DurationIso(text) => text.parse::<SignedDuration>().ok()?.as_secs_f64(),
        _ => return None,
    };
    Some(seconds.round() as i64)
}
