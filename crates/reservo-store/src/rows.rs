//! Domain values as rows, and back. This is the stored format, so each word here is fixed.

use reservo_domain::{
    Action, Booking, BookingId, Cancellation, Charge, Email, Event, Hold, HoldKind, Holder, Hundredths, Identity,
    Interval, Kind, Member, Moment, Money, Owed, Price, RefundStep, Role, Series, Status, Tally, Terms, Unit, Usage,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::CalendarKey;
use crate::error::Result;
use crate::sql::{Columns, FromValue, Value, unreadable, values};

pub(crate) const TALLY_COLUMNS: &str =
    "id, kind, room, starts, ends, quantity, member, guest, opening_total, opening_tax, cancelled_at";
pub(crate) const BOOKING_COLUMNS_AFTER_ID: &str = "kind, status, room, starts, ends, quantity, member, guest, \
    opening_total, opening_tax, included_minutes, cancelled_at, minutes_returned, refund, cancelled_with, list, included, \
    discount, extras_price, tax, total, paid_minutes, title, attendees, series, units, extras, terms, made_at, \
    updated_at, revision";

macro_rules! stored_as_integer {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl From<$type> for Value<'_> {
            fn from(value: $type) -> Self {
                Self::Integer($to(value))
            }
        }

        impl FromValue<'_> for $type {
            fn from_value(value: Value) -> Option<Self> {
                $from(i64::from_value(value)?).into()
            }
        }
    )*};
}

stored_as_integer! {
    u32: i64::from, |number| u32::try_from(number).ok();
    bool: i64::from, |number| number != 0;
    Moment: Moment::seconds, Moment::from_seconds;
    BookingId: BookingId::number, BookingId::from_number;
    // The domain refuses any single amount that is within six digits of this limit.
    Money: |money: Money| i64::try_from(money.minor()).unwrap_or(i64::MAX), Money::from_minor;
}

impl<'a> From<&'a Email> for Value<'a> {
    fn from(email: &'a Email) -> Self {
        email.as_str().into()
    }
}

impl FromValue<'_> for Email {
    fn from_value(value: Value) -> Option<Self> {
        Self::parse(<&str>::from_value(value)?)
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn json<T: DeserializeOwned>(row: &mut Columns) -> Result<T> {
    serde_json::from_str(row.next()?).map_err(|_| unreadable("JSON column"))
}

fn interval(row: &mut Columns) -> Result<Interval> {
    Interval::new(row.next()?, row.next()?).ok_or_else(|| unreadable("interval"))
}

fn holder(row: &mut Columns) -> Result<Holder> {
    let (member, guest): (Option<Email>, _) = (row.next()?, row.next()?);
    Ok(member.map_or(Holder::Guest(guest), Holder::Member))
}

fn kind(row: &mut Columns) -> Result<Kind> {
    match row.next()? {
        "booking" => Ok(Kind::Booking),
        "block" => Ok(Kind::Block),
        _ => Err(unreadable("kind")),
    }
}

pub(crate) fn booking_values(booking: &Booking) -> [Value<'_>; 32] {
    let (price, terms, cancellation) = (&booking.price, &booking.terms, booking.cancellation());
    let units: Vec<_> = booking.units.iter().map(|unit| (&unit.room, unit.number)).collect();
    let steps: Vec<_> = terms.steps.iter().map(|step| (step.notice_minutes, step.percent.0)).collect();
    values![
        booking.id,
        booking.kind.as_str(),
        booking.status.as_str(),
        &booking.room,
        booking.interval.start(),
        booking.interval.end(),
        booking.quantity,
        booking.holder.member(),
        booking.holder.guest(),
        booking.opening_charge.total,
        booking.opening_charge.tax,
        price.included_minutes,
        cancellation.map(|it| it.at),
        cancellation.map(|it| it.minutes_returned),
        cancellation.map(|it| it.refund),
        cancellation.map(|it| it.named),
        price.list,
        price.included,
        price.discount,
        price.extras,
        price.tax,
        price.total,
        booking.paid_minutes,
        booking.title.as_ref(),
        booking.attendees,
        booking.series,
        to_json(&units),
        to_json(&booking.extras),
        to_json(&(terms.grace_minutes, terms.change_notice_minutes, steps)),
        booking.made_at,
        booking.updated_at,
        booking.revision,
    ]
}

pub(crate) fn booking(mut row: Columns) -> Result<Booking> {
    let (id, kind, status, room): (_, _, &str, _) = (row.next()?, kind(&mut row)?, row.next()?, row.next()?);
    let (interval, quantity, holder) = (interval(&mut row)?, row.next()?, holder(&mut row)?);
    let (opening_charge, included_minutes) = (Owed { total: row.next()?, tax: row.next()? }, row.next()?);
    let status = match (status, row.next()?, row.next()?, row.next()?, row.next()?) {
        ("confirmed", ..) => Status::Confirmed,
        ("cancelled", Some(at), Some(minutes_returned), Some(refund), Some(named)) => {
            Status::Cancelled(Cancellation { at, refund, minutes_returned, named })
        }
        _ => return Err(unreadable("status")),
    };
    let (list, included, discount, extras) = (row.next()?, row.next()?, row.next()?, row.next()?);
    Ok(Booking {
        id,
        kind,
        status,
        room,
        interval,
        quantity,
        holder,
        opening_charge,
        price: Price { list, included, discount, extras, tax: row.next()?, total: row.next()?, included_minutes },
        paid_minutes: row.next()?,
        title: row.next()?,
        attendees: row.next()?,
        series: row.next()?,
        units: json::<Vec<_>>(&mut row)?.into_iter().map(|(room, number)| Unit { room, number }).collect(),
        extras: json(&mut row)?,
        terms: terms(&mut row)?,
        made_at: row.next()?,
        updated_at: row.next()?,
        revision: row.next()?,
    })
}

fn terms(row: &mut Columns) -> Result<Terms> {
    let (grace_minutes, change_notice_minutes, steps): (_, _, Vec<_>) = json(row)?;
    let step = |(notice_minutes, percent)| RefundStep { notice_minutes, percent: Hundredths(percent) };
    Ok(Terms { grace_minutes, change_notice_minutes, steps: steps.into_iter().map(step).collect() })
}

pub(crate) fn tally(mut row: Columns<'_>) -> Result<Tally<'_>> {
    Ok(Tally {
        id: row.next()?,
        kind: kind(&mut row)?,
        room: row.next()?,
        interval: interval(&mut row)?,
        quantity: row.next()?,
        member: row.next()?,
        guest: row.next()?,
        opening_charge: Owed { total: row.next()?, tax: row.next()? },
        cancelled_at: row.next()?,
    })
}

pub(crate) fn usage(mut row: Columns) -> Result<Usage> {
    Ok(Usage {
        id: row.next()?,
        interval: interval(&mut row)?,
        quantity: row.next()?,
        cancelled_at: row.next()?,
        minutes_included: row.next()?,
        minutes_returned: row.next()?,
    })
}

pub(crate) fn hold_values<'a>(unit: &'a Unit, hold: &'a Hold) -> [Value<'a>; 7] {
    let through = if let HoldKind::Through(room) = &hold.kind { Some(room) } else { None };
    let (start, end) = (hold.interval.start(), hold.interval.end());
    values![&unit.room, unit.number, start, end, hold.booking, hold.kind == HoldKind::Block, through]
}

/// Without the unit.
pub(crate) fn hold(mut row: Columns) -> Result<Hold> {
    let (interval, booking) = (interval(&mut row)?, row.next()?);
    let kind = match (row.next()?, row.next()?) {
        (true, _) => HoldKind::Block,
        (false, Some(room)) => HoldKind::Through(room),
        (false, None) => HoldKind::Direct,
    };
    Ok(Hold { booking, interval, kind })
}

/// The key is stored only for a new member.
pub(crate) fn member_values(member: &Member, key: CalendarKey) -> [Value<'_>; 9] {
    let Member { email, name, company, tier, role, active } = member;
    values![
        email,
        name.as_ref(),
        company.as_ref(),
        tier,
        role.as_str(),
        *active,
        member.search_key(),
        key.id,
        key.secret
    ]
}

pub(crate) fn member(mut row: Columns) -> Result<Member> {
    Ok(Member {
        email: row.next()?,
        name: row.next()?,
        company: row.next()?,
        tier: row.next()?,
        role: Role::parse(row.next()?).ok_or_else(|| unreadable("role"))?,
        active: row.next()?,
    })
}

pub(crate) fn event_values(event: &Event) -> [Value<'_>; 10] {
    let Event { booking, number, at, by, action, room, interval, amount, note } = event;
    let actor = match by {
        Identity::FrontDesk => None,
        Identity::Member(email) => Some(email),
    };
    values![
        *booking,
        *number,
        *at,
        actor,
        action.as_str(),
        room,
        interval.start(),
        interval.end(),
        *amount,
        note.as_ref()
    ]
}

pub(crate) fn event(mut row: Columns) -> Result<Event> {
    let action = |name: &str| Action::ALL.into_iter().find(|action| action.as_str() == name);
    Ok(Event {
        booking: row.next()?,
        number: row.next()?,
        at: row.next()?,
        by: row.next::<Option<_>>()?.map_or(Identity::FrontDesk, Identity::Member),
        action: action(row.next()?).ok_or_else(|| unreadable("action"))?,
        room: row.next()?,
        interval: interval(&mut row)?,
        amount: row.next()?,
        note: row.next()?,
    })
}

pub(crate) fn charge_values(charge: &Charge) -> [Value<'_>; 9] {
    let Charge { booking, number, at, holder, room, owed, description } = charge;
    values![*booking, *number, *at, holder.member(), holder.guest(), room, owed.total, owed.tax, description]
}

pub(crate) fn charge(mut row: Columns) -> Result<Charge> {
    Ok(Charge {
        booking: row.next()?,
        number: row.next()?,
        at: row.next()?,
        holder: holder(&mut row)?,
        room: row.next()?,
        owed: Owed { total: row.next()?, tax: row.next()? },
        description: row.next()?,
    })
}

pub(crate) fn series_values(series: &Series) -> [Value<'_>; 4] {
    values![series.id, &series.rule, series.first_start, series.last_change.as_ref()]
}

pub(crate) fn series(mut row: Columns) -> Result<Series> {
    Ok(Series { id: row.next()?, rule: row.next()?, first_start: row.next()?, last_change: row.next()? })
}
