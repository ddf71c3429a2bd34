//! Domain values as rows, and back. This is the stored format, so each word here is fixed.

pub(crate) mod billing;
pub(crate) mod bookings;
pub(crate) mod companies;
pub(crate) mod events;
pub(crate) mod funds;
pub(crate) mod members;
pub(crate) mod origins;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{
    BillId, BookingId, CompanyId, Email, Hundredths, Interval, LocalTime, MemberId, MemberRef, Moment, Money, Month,
    Owner, PackId, RoomId, TierId,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::sql::{Columns, FromValue, Value, unreadable};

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
    i32: i64::from, |number| i32::try_from(number).ok();
    u64: u64::cast_signed, i64::cast_unsigned;
    bool: i64::from, |number| number != 0;
    Moment: Moment::seconds, Moment::from_seconds;
    Month: month_number, numbered_month;
    BookingId: BookingId::number, BookingId::from_number;
    MemberId: |id: MemberId| id.0, MemberId;
    CompanyId: |id: CompanyId| id.0, CompanyId;
    PackId: |id: PackId| id.0, PackId;
    BillId: billing::bill_number, billing::numbered_bill;
    Hundredths: |number: Hundredths| i64::from(number.0), |number| u32::try_from(number).ok().map(Hundredths);
    Money: minor, Money::from_minor;
}

macro_rules! stored_as_text {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl<'a> From<&'a $type> for Value<'a> {
            fn from(value: &'a $type) -> Self {
                Self::Text($to(value).into())
            }
        }

        impl FromValue<'_> for $type {
            fn from_value(value: Value) -> Option<Self> {
                <&str>::from_value(value).map($from)
            }
        }
    )*};
}

stored_as_text! {
    Email: Email::as_str, Email::unchecked;
    RoomId: std::ops::Deref::deref, RoomId::from;
    TierId: std::ops::Deref::deref, TierId::from;
}

/// The domain refuses any single amount that is within four digits of this limit.
fn minor(money: Money) -> i64 {
    i64::try_from(money.minor()).unwrap_or(i64::MAX)
}

fn month_number(month: Month) -> i64 {
    100 * i64::from(month.first().year()) + i64::from(month.first().month())
}

fn numbered_month(number: i64) -> Option<Month> {
    Date::new((number / 100).try_into().ok()?, (number % 100).try_into().ok()?, 1).ok().map(Month::of)
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

pub(crate) fn json<T: DeserializeOwned>(row: &mut Columns) -> Result<T> {
    serde_json::from_str(row.next()?).map_err(|_| unreadable("JSON column"))
}

pub(crate) fn interval(row: &mut Columns) -> Result<Interval> {
    Interval::new(row.next()?, row.next()?).ok_or_else(|| unreadable("interval"))
}

fn local_time(row: &mut Columns) -> Result<LocalTime> {
    Ok(LocalTime { moment: row.next()?, offset_seconds: row.next()? })
}

fn member_ref(id: Option<MemberId>, email: Option<Email>) -> Result<Option<MemberRef>> {
    id.map(|id| Ok(MemberRef { id, email: email.ok_or_else(|| unreadable("member"))? })).transpose()
}

/// The columns `member` and `company`.
fn owner_values(owner: Option<Owner>) -> (Option<MemberId>, Option<CompanyId>) {
    match owner {
        Some(Owner::Member(member)) => (Some(member), None),
        Some(Owner::Company(company)) => (None, Some(company)),
        None => (None, None),
    }
}

/// Reads the columns `member` and `company`. Where there are both, the company counts.
fn owner(row: &mut Columns) -> Result<Option<Owner>> {
    let member = row.next::<Option<_>>()?.map(Owner::Member);
    Ok(row.next::<Option<_>>()?.map(Owner::Company).or(member))
}

/// The one of these values whose word is in the next column.
pub(crate) fn word<T: Copy>(row: &mut Columns, choices: &[T], as_str: fn(T) -> &'static str) -> Result<T> {
    let word: &str = row.next()?;
    choices.iter().copied().find(|choice| as_str(*choice) == word).ok_or_else(|| unreadable(std::any::type_name::<T>()))
}
