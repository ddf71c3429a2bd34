//! Turns a [`BookingFilter`] into queries that each read one index range.
//!
//! `+ 0`, `|| ''` and `coalesce` hide a column from the planner, which would otherwise pick an index that scans the
//! history.

use std::fmt::Write;

use reservo_domain::{BookingFilter, Moment, StatusFilter};

use crate::error::Result;
use crate::sql::{Columns, Connection, Value, values};

/// The same as in the index `long_bookings`.
const LONG_MINUTES: u32 = 24 * 60;
/// The condition of the index `bookings_by_member`. A query must repeat it to the letter to be given that index.
pub(crate) const COUNTS: &str = "(released_at IS NULL OR quota_minutes > 0 OR used_minutes > 0)";

/// Bookings that share their indexes.
#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    /// They hold their room.
    Occupying,
    /// They have given it up.
    Released,
    /// They gave it up after their start.
    ReleasedInUse,
}

impl Shelf {
    /// Those on which the bookings with these statuses lie.
    pub(crate) fn of(status: StatusFilter) -> &'static [Self] {
        match status {
            StatusFilter::Confirmed => &[Self::Occupying],
            StatusFilter::Cancelled => &[Self::Released],
            StatusFilter::All => &[Self::Occupying, Self::Released],
        }
    }

    fn condition(self) -> &'static str {
        match self {
            Self::Occupying => "released_at IS NULL",
            Self::Released => "released_at IS NOT NULL",
            Self::ReleasedInUse => "released_at IS NOT NULL AND released_at > starts",
        }
    }
}

/// Where a query finds its bookings.
#[derive(Clone, Copy)]
enum Range {
    /// In the index by series.
    Series,
    /// In an index of long bookings: those that start before this.
    Long(Moment),
    /// In an index by start: those that start at this or later.
    From(Moment),
}

/// Visits these columns of the shelf's bookings that fit the filter, its status aside, by start and id.
pub(crate) fn select(
    connection: &dyn Connection,
    columns: &str,
    shelf: Shelf,
    filter: &BookingFilter,
    visit: &mut dyn FnMut(Columns) -> Result<()>,
) -> Result<()> {
    let (resume_at, _) = after(filter);
    // A booking that began more than a day before the window reaches into it only if it is long.
    let day_before = filter.window.start().minus(LONG_MINUTES);
    let ranges: &[Range] = match filter.series {
        Some(_) => &[Range::Series],
        None if resume_at >= day_before => &[Range::From(resume_at)],
        None => &[Range::Long(day_before), Range::From(day_before)],
    };
    let mut left = filter.limit;
    for range in ranges {
        let (sql, parameters) = query(columns, shelf, &BookingFilter { limit: left, ..*filter }, *range);
        connection.query(&sql, &parameters, |row| {
            left -= 1;
            visit(row)
        })?;
    }
    Ok(())
}

fn after(filter: &BookingFilter) -> (Moment, i64) {
    filter.after.map_or((Moment::MIN, -1), |(start, id)| (start, id.number()))
}

fn query<'a>(columns: &str, shelf: Shelf, filter: &BookingFilter<'a>, range: Range) -> (String, Vec<Value<'a>>) {
    let (after_start, after_id) = after(filter);
    let mut parameters = Vec::from(values![filter.window.start(), after_start, after_id]);
    let mut sql = format!(
        "SELECT {columns} FROM bookings WHERE ends > $1 AND (starts + 0 > $2 OR (starts + 0 = $2 AND id + 0 > $3)) AND "
    );
    match range {
        // Without statistics, PostgreSQL takes a shelf's index for tiny, and would scan all of it.
        Range::Series => sql.extend(["coalesce(", shelf.condition(), ", false)"]),
        Range::Long(_) | Range::From(_) => sql.push_str(shelf.condition()),
    }
    if let (Shelf::Occupying, Range::From(_), Some(_)) = (shelf, range, filter.member) {
        sql.extend([" AND ", COUNTS]);
    }
    let mut require = |comparison: &str, value: Value<'a>| {
        if !matches!(value, Value::Null) {
            parameters.push(value);
            // Writing into memory cannot fail.
            let _ = write!(sql, " AND {comparison} ${}", parameters.len());
        }
    };
    match range {
        Range::Series => require("starts + 0 <", filter.window.end().into()),
        Range::Long(before) => require("ends - starts > 86400 AND starts + 0 <", before.into()),
        Range::From(first) => {
            require("starts >=", first.into());
            require("starts <", filter.window.end().into());
        }
    }
    let is_by_start = matches!(range, Range::From(_));
    require(if is_by_start { "member =" } else { "member + 0 =" }, filter.member.into());
    // `+ 0` would still tell PostgreSQL that there is a company, and it would scan that whole index.
    require(
        if is_by_start && filter.member.is_none() { "paid_by =" } else { "coalesce(paid_by, 0) =" },
        filter.company.into(),
    );
    require(if is_by_start { "room =" } else { "room || '' =" }, filter.room.into());
    require("series =", filter.series.into());
    if let Some(rooms) = filter.rooms {
        let places: String = (1..=rooms.len()).map(|place| format!(", ${}", parameters.len() + place)).collect();
        // NULL matches nothing, and keeps an empty list valid.
        sql.extend([" AND room || '' IN (NULL", &places, ")"]);
        parameters.extend(rooms.iter().map(Value::from));
    }
    parameters.push(filter.limit.into());
    let order = if is_by_start { "starts, id" } else { "starts + 0, id + 0" };
    (format!("{sql} ORDER BY {order} LIMIT ${}", parameters.len()), parameters)
}
