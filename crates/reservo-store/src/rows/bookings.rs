//! Bookings, what they occupy and use, and their series.

use std::sync::LazyLock;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{
    Agreement, Booking, Cancellation, FreeExit, Guest, Holder, Hundredths, Interval, Kind, ListPrice, Moment, Money,
    Occupancy, Occupant, PaidExtra, Per, Price, RefundStep, RoomTime, Series, SetPrice, Size, Status, Tax, Terms, Unit,
    Usage,
};

use super::{funds, interval, json, local_time, member_ref, minor, to_json, word};
use crate::error::Result;
use crate::sql::{Columns, Value, unreadable, values};
use crate::tables::BOOKINGS;

/// What [`booking`] reads.
pub(crate) static COLUMNS: LazyLock<String> =
    LazyLock::new(|| format!("(SELECT email FROM members WHERE members.id = bookings.member), {}", BOOKINGS.columns));
/// What [`usage`] reads.
pub(crate) const USAGE_COLUMNS: &str = "id, starts, start_offset, quota_minutes, used_minutes";
/// What [`room_time`] reads.
pub(crate) const ROOM_TIME_COLUMNS: &str = "kind, room, member, starts, ends, released_at, quantity";
/// What [`occupancy`] reads.
pub(crate) const OCCUPANCY_COLUMNS: &str = "starts, ends, booking, is_block, through";

pub(crate) fn values(booking: &Booking) -> [Value<'_>; 45] {
    let Booking { price, terms, .. } = booking;
    let cancellation = booking.cancellation();
    let usage = booking.usage();
    let units: Vec<_> = booking.units.iter().map(|unit| (&*unit.room, unit.number)).collect();
    let steps: Vec<_> = terms.steps.iter().map(|step| (step.notice_minutes, step.percent.0)).collect();
    values![
        booking.id,
        booking.kind.as_str(),
        &booking.room,
        booking.interval.start(),
        booking.interval.end(),
        booking.offsets[0],
        booking.offsets[1],
        booking.quantity,
        booking.holder.member().map(|member| member.id),
        booking.holder.guest(),
        booking.holder.guest_email(),
        booking.company.as_ref(),
        booking.status.as_str(),
        booking.status.released_at(),
        cancellation.map(|it| it.refund),
        cancellation.map(|it| it.credit),
        cancellation.map(|it| it.minutes_returned),
        cancellation.map(|it| it.named),
        price.list,
        price.included,
        price.discount,
        price.extras,
        price.tax,
        price.total,
        price.included_minutes,
        booking.adjustments,
        booking.free_exit.map(free_exit_word),
        booking.title.as_ref(),
        booking.attendees,
        booking.series,
        to_json(&units),
        to_json(&booking.extras),
        to_json(&(terms.grace_minutes, terms.change_notice_minutes, steps)),
        agreement_json(&booking.agreement),
        booking.made_at,
        booking.updated_at,
        booking.last_event,
        booking.sequence,
        booking.agreement.company,
        funds::draws_json(&booking.agreement.draws),
        price.deposit,
        usage.quota_minutes,
        usage.included_minutes,
        booking.unit_days(),
        funds::want_number(booking.want()),
    ]
}

pub(crate) fn booking(mut row: Columns) -> Result<Booking> {
    let row = &mut row;
    let email = row.next()?;
    let mut booking = Booking {
        id: row.next()?,
        kind: kind(row)?,
        room: row.next()?,
        interval: interval(row)?,
        offsets: [row.next()?, row.next()?],
        quantity: row.next()?,
        holder: match (member_ref(row.next()?, email)?, Guest { name: row.next()?, email: row.next()? }) {
            (Some(member), _) => Holder::Member(member),
            (None, guest) => Holder::Guest(guest),
        },
        company: row.next()?,
        status: status(row)?,
        price: price(row)?,
        adjustments: row.next()?,
        free_exit: row.next::<Option<&str>>()?.map(free_exit).transpose()?,
        title: row.next()?,
        attendees: row.next()?,
        series: row.next()?,
        units: units(row)?,
        extras: json(row)?,
        terms: terms(row)?,
        agreement: agreement(row)?,
        made_at: row.next()?,
        updated_at: row.next()?,
        last_event: row.next()?,
        sequence: row.next()?,
    };
    booking.agreement.company = row.next()?;
    booking.agreement.draws = funds::draws(row)?;
    booking.price.deposit = row.next()?;
    Ok(booking)
}

pub(crate) fn kind(row: &mut Columns) -> Result<Kind> {
    word(row, &[Kind::Booking, Kind::Block], Kind::as_str)
}

pub(crate) fn status(row: &mut Columns) -> Result<Status> {
    match (row.next()?, row.next()?, row.next()?, row.next()?, row.next()?, row.next()?) {
        ("confirmed", ..) => Ok(Status::Confirmed),
        ("cancelled", Some(at), Some(refund), Some(credit), Some(minutes_returned), Some(named)) => {
            Ok(Status::Cancelled(Cancellation { at, refund, credit, minutes_returned, named }))
        }
        _ => Err(unreadable("status")),
    }
}

/// The price but for its deposit, which format 1 did not have.
pub(crate) fn price(row: &mut Columns) -> Result<Price> {
    Ok(Price {
        list: row.next()?,
        included: row.next()?,
        discount: row.next()?,
        extras: row.next()?,
        tax: row.next()?,
        total: row.next()?,
        included_minutes: row.next()?,
        deposit: Money::ZERO,
    })
}

fn free_exit_word(reason: FreeExit) -> &'static str {
    match reason {
        FreeExit::Repriced => "repriced",
        FreeExit::Withdrawn => "withdrawn",
        FreeExit::Disturbed => "disturbed",
    }
}

fn free_exit(word: &str) -> Result<FreeExit> {
    let reasons = [FreeExit::Repriced, FreeExit::Withdrawn, FreeExit::Disturbed];
    reasons.into_iter().find(|reason| free_exit_word(*reason) == word).ok_or_else(|| unreadable("reason to cancel"))
}

pub(crate) fn units(row: &mut Columns) -> Result<Vec<Unit>> {
    let units: Vec<(String, u32)> = json(row)?;
    Ok(units.into_iter().map(|(room, number)| Unit { room: room.as_str().into(), number }).collect())
}

pub(crate) fn terms(row: &mut Columns) -> Result<Terms> {
    let (grace_minutes, change_notice_minutes, steps): (_, _, Vec<_>) = json(row)?;
    let step = |(notice_minutes, percent)| RefundStep { notice_minutes, percent: Hundredths(percent) };
    Ok(Terms { grace_minutes, change_notice_minutes, steps: steps.into_iter().map(step).collect() })
}

/// An [`Agreement`] as the schema describes it, with text of type `T`.
type StoredAgreement<T> = (
    T,
    u32,
    (u32, bool),
    u32,
    (u32, u32),
    Vec<(Option<T>, i64)>,
    Vec<(T, T, u32, i64)>,
    Option<(i64, T, i64, (u32, u32))>,
    u32,
);

fn agreement_json(agreement: &Agreement) -> String {
    let size = |size: Size| (size.minutes, size.quantity);
    let stored: StoredAgreement<&str> = (
        &agreement.tier,
        agreement.discount.0,
        (agreement.tax.percent.0, agreement.tax.is_included),
        agreement.included_weight.0,
        size(agreement.paid),
        agreement.lists.iter().map(|it| (it.rate.as_deref(), minor(it.list))).collect(),
        agreement.extras.iter().map(|it| (&*it.id, it.per.as_str(), it.count, minor(it.sixtieths))).collect(),
        agreement.set_price.as_ref().map(|it| (minor(it.list), &*it.room, it.start.seconds(), size(it.size))),
        agreement.quota_weight.0,
    );
    to_json(&stored)
}

/// The agreement but for its company and its draws, which have columns of their own.
fn agreement(row: &mut Columns) -> Result<Agreement> {
    let (tier, discount, (tax, is_included), weight, paid, lists, extras, set_price, quota): StoredAgreement<String> =
        json(row)?;
    let size = |(minutes, quantity)| Size { minutes, quantity };
    let list = |(rate, list): (Option<String>, _)| ListPrice {
        rate: rate.as_deref().map(Into::into),
        list: Money::from_minor(list),
    };
    let extra = |(id, per, count, sixtieths): (_, String, _, _)| {
        let per = Per::ALL.into_iter().find(|known| known.as_str() == per).ok_or_else(|| unreadable("extra"))?;
        Ok(PaidExtra { id, per, count, sixtieths: Money::from_minor(sixtieths) })
    };
    Ok(Agreement {
        tier: tier.as_str().into(),
        company: None,
        draws: Vec::new(),
        discount: Hundredths(discount),
        tax: Tax { percent: Hundredths(tax), is_included },
        included_weight: Hundredths(weight),
        quota_weight: Hundredths(quota),
        paid: size(paid),
        lists: lists.into_iter().map(list).collect(),
        extras: extras.into_iter().map(extra).collect::<Result<_>>()?,
        set_price: set_price.map(|(list, room, start, set_for)| SetPrice {
            list: Money::from_minor(list),
            room: room.as_str().into(),
            start: Moment::from_seconds(start),
            size: size(set_for),
        }),
    })
}

pub(crate) fn usage(mut row: Columns) -> Result<Usage> {
    Ok(Usage {
        booking: row.next()?,
        day: local_time(&mut row)?.date(),
        quota_minutes: row.next()?,
        included_minutes: row.next()?,
    })
}

pub(crate) fn room_time(mut row: Columns<'_>) -> Result<Option<RoomTime<'_>>> {
    let is_booking = kind(&mut row)? == Kind::Booking;
    let room = row.next()?;
    let member = row.next()?;
    let booked = interval(&mut row)?;
    let end = row.next::<Option<Moment>>()?.map_or(booked.end(), |released| released.min(booked.end()));
    let quantity = row.next()?;
    Ok(Interval::new(booked.start(), end).filter(|_| is_booking).map(|interval| RoomTime {
        room,
        member,
        interval,
        quantity,
    }))
}

pub(crate) fn occupancy_values<'a>(
    unit: &'a Unit,
    Occupancy { booking, interval, occupant }: &'a Occupancy,
) -> [Value<'a>; 7] {
    let through = if let Occupant::Through(room) = occupant { Some(room) } else { None };
    values![&unit.room, unit.number, interval.start(), interval.end(), *booking, *occupant == Occupant::Block, through]
}

pub(crate) fn occupancy(mut row: Columns) -> Result<Occupancy> {
    Ok(Occupancy {
        interval: interval(&mut row)?,
        booking: row.next()?,
        occupant: match (row.next()?, row.next()?) {
            (true, _) => Occupant::Block,
            (false, Some(room)) => Occupant::Through(room),
            (false, None) => Occupant::Direct,
        },
    })
}

pub(crate) fn series_values(series: &Series) -> [Value<'_>; 7] {
    let dates = |dates: &[Date]| to_json(&dates.iter().map(Date::to_string).collect::<Vec<_>>());
    values![
        series.id,
        series.rule.as_ref(),
        series.first_start,
        dates(&series.except),
        dates(&series.later_dates),
        series.last_change,
        series.cancelled_from
    ]
}

pub(crate) fn series(mut row: Columns) -> Result<Series> {
    Ok(Series {
        id: row.next()?,
        rule: row.next()?,
        first_start: row.next()?,
        except: dates(&mut row)?,
        later_dates: dates(&mut row)?,
        last_change: row.next()?,
        cancelled_from: row.next()?,
    })
}

fn dates(row: &mut Columns) -> Result<Vec<Date>> {
    json::<Vec<String>>(row)?.iter().map(|date| date.parse().map_err(|_| unreadable("date"))).collect()
}
