//! What bookings draw on, and what more they want.

use reservo_domain::{Booking, Draw, Fund, PackId, Source, Want};

use super::{local_time, to_json};
use crate::error::Result;
use crate::sql::{Columns, Value, unreadable, values};

/// What [`want`] reads.
pub(crate) const WANT_COLUMNS: &str = "id, starts, start_offset, wants";

const OWES: i64 = 1;
const ON_POOL: i64 = 2;
const ON_PACK: i64 = 4;

fn source_word(source: Source) -> &'static str {
    match source {
        Source::FreeUse => "free_use",
        Source::Allowance => "allowance",
        Source::Pool => "pool",
        Source::Pack(_) => "pack",
    }
}

pub(super) fn draws_json(draws: &[Draw]) -> Option<String> {
    let pack = |source| if let Source::Pack(PackId(id)) = source { Some(id) } else { None };
    let stored: Vec<_> = draws.iter().map(|draw| (source_word(draw.source), pack(draw.source), draw.minutes)).collect();
    (!stored.is_empty()).then(|| to_json(&stored))
}

pub(super) fn draws(row: &mut Columns) -> Result<Vec<Draw>> {
    let Some(text) = row.next::<Option<&str>>()? else { return Ok(Vec::new()) };
    let stored: Vec<(&str, Option<i64>, u32)> = serde_json::from_str(text).map_err(|_| unreadable("JSON column"))?;
    let draw = |(word, pack, minutes): (&str, Option<i64>, u32)| {
        let mut sources =
            [Source::FreeUse, Source::Allowance, Source::Pool].into_iter().chain(pack.map(PackId).map(Source::Pack));
        let source = sources.find(|source| source_word(*source) == word).ok_or_else(|| unreadable("source"))?;
        Ok(Draw { source, minutes })
    };
    stored.into_iter().map(draw).collect()
}

/// The booking's rows of the table `draws`. The first four values of each are its key.
pub(crate) fn draw_rows(booking: &Booking) -> impl Iterator<Item = [Value<'_>; 6]> {
    booking.draws().filter_map(|(fund, draw)| {
        let owner = match fund {
            Fund::FreeUses(member, ..) => member.0,
            Fund::Pool(company, _) => company.0,
            Fund::Allowance(..) | Fund::Pack(_) => return None,
        };
        Some(values![
            source_word(draw.source),
            owner,
            booking.local_start().month(),
            booking.id,
            &booking.room,
            draw.amount()
        ])
    })
}

pub(super) fn want_number(want: Option<Want>) -> i64 {
    want.map_or(0, |want| {
        OWES * i64::from(want.owes) + ON_POOL * i64::from(want.is_on_pool) + ON_PACK * i64::from(want.is_on_pack)
    })
}

pub(crate) fn want(mut row: Columns) -> Result<Want> {
    let booking = row.next()?;
    let day = local_time(&mut row)?.date();
    let number: i64 = row.next()?;
    Ok(Want {
        booking,
        day,
        owes: number & OWES != 0,
        is_on_pool: number & ON_POOL != 0,
        is_on_pack: number & ON_PACK != 0,
    })
}
