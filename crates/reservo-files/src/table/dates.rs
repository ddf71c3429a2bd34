//! Dates and times as spreadsheets and people write them.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::Table;
use crate::Problem;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The order of the numbers in a date such as 03/04/27.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

impl DateOrder {
    const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    /// The one order that fits every date in these columns. If several do and it matters, the file is refused.
    pub(crate) fn infer(table: &Table, columns: &[&str], notes: &mut Vec<String>) -> Result<Self, Problem> {
        // For each order, the first date that rules it out. For each two, the first that they read differently.
        let mut ruled_out: [Option<(usize, String)>; 3] = Default::default();
        let mut doubts: [Option<(usize, String)>; 3] = Default::default();
        table.each(|record| {
            let is_iso = |cell: &&str| cell.as_bytes().get(4) == Some(&b'-') && cell.starts_with(['1', '2']);
            for cell in columns.iter().filter_map(|column| record.get(column)).filter(|cell| !is_iso(cell)) {
                let dates = Self::ALL.map(|order| Stamp::parse(cell, order).and_then(|stamp| stamp.date));
                for index in (0..3).filter(|_| dates.iter().any(Option::is_some)) {
                    let found = || (record.line, cell.to_owned());
                    match (dates[index], dates[(index + 1) % 3]) {
                        (None, _) => _ = ruled_out[index].get_or_insert_with(found),
                        (Some(one), Some(other)) if one != other => _ = doubts[index].get_or_insert_with(found),
                        _ => {}
                    }
                }
            }
            Ok(())
        })?;
        let advice = "Say which with --date-order dmy, mdy or ymd";
        let fits = |index: usize| ruled_out[index % 3].is_none();
        if let Some((line, cell)) =
            (0..3).filter(|index| fits(*index) && fits(index + 1)).find_map(|index| doubts[index].clone())
        {
            return Err(Problem::new(line, format!("in \"{cell}\", day and month could be swapped. {advice}")));
        }
        let Some(index) = (0..3).find(|index| fits(*index)) else {
            let (line, cell) = ruled_out.iter().take(2).flatten().max().cloned().unwrap_or_default();
            return Err(Problem::new(
                line,
                format!("\"{cell}\" has day and month in another order than earlier dates. {advice}"),
            ));
        };
        if let Some((line, cell)) = ruled_out.iter().take(2).flatten().min() {
            let order = ["day, month, year", "month, day, year", "year, month, day"][index];
            notes.push(format!("Read dates as {order}, because of \"{cell}\" on line {line}."));
        }
        Ok(Self::ALL[index])
    }
}

/// A cell that has a date, a time of day or both.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp {
    pub date: Option<Date>,
    pub time: Option<Time>,
    /// It says 24:00.
    pub is_end_of_day: bool,
    pub offset: Option<Offset>,
}

impl Stamp {
    pub(crate) const FORM: &str = "a date and a time such as 2027-03-01 10:00, 1/3/2027 10:00 AM or 1 Mar 2027 10:00";

    pub(crate) fn parse(text: &str, order: DateOrder) -> Option<Self> {
        let stamp = match Pieces::parse(text).ok().filter(|pieces| pieces.time_zone_annotation().is_none()) {
            Some(iso) => {
                Self { date: Some(iso.date()), time: iso.time(), is_end_of_day: false, offset: iso.to_numeric_offset() }
            }
            None => Self::parse_words(&text.to_lowercase(), order)?,
        };
        stamp.date.is_none_or(|date| (1980..=2999).contains(&date.year())).then_some(stamp)
    }

    fn parse_words(text: &str, order: DateOrder) -> Option<Self> {
        // The time starts with the digits before the first colon, or before a closing am or pm.
        let text = text.replace("a.m.", "am").replace("p.m.", "pm");
        let hour_end =
            text.find(':').or_else(|| Some(text.strip_suffix("am").or(text.strip_suffix("pm"))?.trim_end().len()));
        let split = hour_end.map_or(text.len(), |end| text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let (date, time) = (text[..split].trim_end_matches(|c: char| c.is_whitespace() || c == ','), &text[split..]);
        let mut stamp = if time.is_empty() { Self::default() } else { Self::parse_time(time)? };
        if !date.is_empty() {
            let date =
                date.strip_suffix('t').filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(date);
            stamp.date = Some(parse_date(date, order)?);
        }
        Some(stamp)
    }

    fn parse_time(text: &str) -> Option<Self> {
        let (clock, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.".contains(c)).unwrap_or(text.len()));
        let numbers = clock.split('.').next()?.split(':').map(|part| part.parse().ok()).collect::<Option<Vec<i8>>>()?;
        let (hour, minute, second) = match numbers[..] {
            [hour] if !clock.contains('.') => (hour, 0, 0),
            [hour, minute] if !clock.contains('.') => (hour, minute, 0),
            [hour, minute, second] => (hour, minute, second),
            _ => return None,
        };
        let (hour, zone) = match rest.trim().split_at_checked(2) {
            Some((half @ ("am" | "pm"), zone)) => {
                (1..=12).contains(&hour).then_some((hour % 12 + if half == "pm" { 12 } else { 0 }, zone.trim()))?
            }
            _ => (hour, rest.trim()),
        };
        let offset = match zone.trim_start_matches("utc").trim_start_matches("gmt") {
            _ if zone.is_empty() => None,
            "" | "z" => Some(Offset::UTC),
            offset => Some(Pieces::parse(&format!("2000-01-01T00:00{offset}")).ok()?.to_numeric_offset()?),
        };
        let is_end_of_day = (hour, minute, second) == (24, 0, 0);
        let time = if is_end_of_day { Time::midnight() } else { Time::new(hour, minute, second, 0).ok()? };
        Some(Self { date: None, time: Some(time), is_end_of_day, offset })
    }

    /// Its time of day on that date.
    pub(crate) fn on(self, date: Date) -> Option<DateTime> {
        Some(if self.is_end_of_day { date.tomorrow().ok()? } else { date }.to_datetime(self.time?))
    }
}

fn parse_date(text: &str, order: DateOrder) -> Option<Date> {
    let named = |names: &[&str], word: &str| names.iter().position(|name| word.len() >= 3 && name.starts_with(word));
    let (mut numbers, mut month, mut weekday) = (Vec::new(), None, None);
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "at", "of"].contains(word)) {
        match (named(&MONTHS, word), named(&WEEKDAYS, word)) {
            (Some(index), _) => month = Some(i16::try_from(index + 1).ok()?),
            (_, Some(index)) => weekday = Some(index),
            _ => numbers.push(
                ["st", "nd", "rd", "th"]
                    .iter()
                    .find_map(|end| word.strip_suffix(end))
                    .unwrap_or(word)
                    .parse::<i16>()
                    .ok()?,
            ),
        }
    }
    let (year, month, day) = match (month, &numbers[..], order) {
        (Some(month), &[year @ 100..=9999, day] | &[day, year], _) => (year, month, day),
        (None, &[year @ 100..=9999, month, day], _) => (year, month, day),
        // Nobody writes the month first with dots.
        (None, &[day, month, year], _) if text.contains('.') && (year >= 100 || order != DateOrder::Ymd) => {
            (year, month, day)
        }
        (None, &[day, month, year], DateOrder::Dmy) | (None, &[month, day, year], DateOrder::Mdy) => (year, month, day),
        (None, &[year, month, day], DateOrder::Ymd) => (year, month, day),
        _ => return None,
    };
    let date =
        Date::new(if year < 100 { 2000 + year } else { year }, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    weekday.is_none_or(|weekday| weekday == date.weekday().to_monday_zero_offset() as usize).then_some(date)
}
