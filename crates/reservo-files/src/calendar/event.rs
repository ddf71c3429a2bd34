//! One VEVENT, read as far as booking needs it.

use calcard::common::PartialDateTime;
use calcard::icalendar::{
    ICalendarComponent, ICalendarDuration, ICalendarEntry, ICalendarParameterName, ICalendarPeriod, ICalendarStatus,
    ICalendarValue,
};
use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use reservo_domain::{BookingRow, Interval, Kind, Moment, Rule};

use super::components::{self, entries, text};
use super::own;
use super::zones::{Clock, Zones};
use crate::bookings;

#[derive(Clone)]
pub(super) struct When {
    pub wall: DateTime,
    pub clock: Clock,
    /// It is a whole day.
    pub is_date: bool,
}

impl When {
    pub(super) fn instant(&self) -> Moment {
        self.clock.instant(self.wall)
    }

    pub(super) fn at(&self, wall: DateTime) -> Self {
        Self { wall, ..self.clone() }
    }
}

/// Days follow the wall clock, and the rest is elapsed time.
#[derive(Clone, Copy)]
pub(super) struct Length {
    days: i64,
    seconds: i64,
}

impl Length {
    fn between(start: &When, end: &When) -> Self {
        match start.is_date && end.is_date {
            // Some programs end a one-day event on the day that it starts.
            true if start.wall == end.wall => Self { days: 1, seconds: 0 },
            true => Self { days: end.wall.duration_since(start.wall).as_hours() / 24, seconds: 0 },
            false => Self { days: 0, seconds: end.instant().seconds() - start.instant().seconds() },
        }
    }

    fn of(duration: &ICalendarDuration) -> Self {
        let [weeks, days, hours, minutes, seconds] =
            [duration.weeks, duration.days, duration.hours, duration.minutes, duration.seconds].map(i64::from);
        let sign = if duration.neg { -1 } else { 1 };
        Self { days: sign * (7 * weeks + days), seconds: sign * (3600 * hours + 60 * minutes + seconds) }
    }

    pub(super) fn end(self, start: &When) -> Moment {
        let wall = start.wall.saturating_add(SignedDuration::from_hours(24 * self.days));
        Moment::from_seconds(start.clock.instant(wall).seconds() + self.seconds)
    }
}

/// How the times of one calendar are read.
pub(super) struct Context<'a> {
    pub zones: Zones<'a>,
    /// For whole days.
    pub venue: Clock,
    /// For times that name no zone.
    pub floating: Clock,
    pub room: Option<&'a str>,
}

pub(super) struct Event {
    pub line: usize,
    pub uid: Option<String>,
    pub sequence: i64,
    pub start: When,
    pub length: Length,
    pub is_cancelled: bool,
    pub rules: Vec<Rule>,
    pub more_dates: Vec<(When, Option<Length>)>,
    pub left_out: Vec<When>,
    /// The occurrence that it stands in for, and whether also for the later ones.
    pub replaces: Option<(When, bool)>,
    /// A booking but for its time. A fault matters only if the event falls in the window.
    pub booking: Result<BookingRow, String>,
}

impl Event {
    pub(super) fn read(line: usize, event: &ICalendarComponent, context: &Context) -> Result<Self, String> {
        let mut times = Times { context, unknown_zone: None };
        let start = times.first(event, "DTSTART")?.ok_or("the event has no DTSTART")?;
        let length = match (times.first(event, "DTEND")?, components::value(event, "DURATION")) {
            (Some(end), _) => Length::between(&start, &end),
            (None, Some(ICalendarValue::Duration(duration))) => Length::of(duration),
            (None, Some(_)) => return Err("its DURATION cannot be read".into()),
            (None, None) => Length { days: start.is_date.into(), seconds: 0 },
        };
        if entries(event, "EXRULE").next().is_some() {
            return Err("it has an EXRULE, which RFC 5545 dropped. List those dates as EXDATE".into());
        }
        let onwards = entries(event, "RECURRENCE-ID").any(|entry| entry.has_parameter(&ICalendarParameterName::Range));
        Ok(Self {
            line,
            uid: text(event, "UID").map(str::to_owned),
            sequence: components::value(event, "SEQUENCE").and_then(ICalendarValue::as_integer).unwrap_or(0),
            is_cancelled: event.status() == Some(&ICalendarStatus::Cancelled),
            rules: components::rules(event)?,
            more_dates: times.all(event, "RDATE")?,
            left_out: times.all(event, "EXDATE")?.into_iter().map(|(when, _)| when).collect(),
            replaces: times.first(event, "RECURRENCE-ID")?.map(|when| (when, onwards)),
            booking: match times.unknown_zone {
                Some(id) => Err(format!("the time zone \"{id}\" is unknown, and the file has no VTIMEZONE for it")),
                None => booking(event, context.room),
            },
            start,
            length,
        })
    }
}

fn booking(event: &ICalendarComponent, room: Option<&str>) -> Result<BookingRow, String> {
    let owned = |name| text(event, name).map(str::to_owned);
    let number =
        |name| text(event, name).map(|it| it.parse().map_err(|_| format!("its {name} is no number"))).transpose();
    let is_ours = text(event, own::ROOM).is_some();
    let room = room.or(text(event, own::ROOM)).or(text(event, "LOCATION"));
    Ok(BookingRow {
        kind: text(event, own::KIND).and_then(bookings::kind).unwrap_or(Kind::Booking),
        room: room.ok_or("the event has no LOCATION. Name its room with --room")?.to_owned(),
        interval: Interval::ALL,
        member: owned(own::MEMBER),
        guest: owned(own::GUEST),
        organizer: entries(event, "ORGANIZER").next().and_then(ICalendarEntry::calendar_address).map(str::to_owned),
        title: owned(if is_ours { own::TITLE } else { "SUMMARY" }),
        attendees: number(own::ATTENDEES)?,
        quantity: number(own::QUANTITY)?,
        extras: bookings::extras(text(event, own::EXTRAS)),
    })
}

struct Times<'a> {
    context: &'a Context<'a>,
    unknown_zone: Option<String>,
}

impl Times<'_> {
    fn first(&mut self, event: &ICalendarComponent, name: &str) -> Result<Option<When>, String> {
        Ok(self.all(event, name)?.into_iter().next().map(|(when, _)| when))
    }

    fn all(&mut self, event: &ICalendarComponent, name: &str) -> Result<Vec<(When, Option<Length>)>, String> {
        let values = entries(event, name).flat_map(|entry| entry.values.iter().map(move |value| (entry, value)));
        let read = |(entry, value): (_, &ICalendarValue)| match value {
            ICalendarValue::PartialDateTime(time) => Some((self.when(entry, time)?, None)),
            ICalendarValue::Period(ICalendarPeriod::Duration { start, duration }) => {
                Some((self.when(entry, start)?, Some(Length::of(duration))))
            }
            ICalendarValue::Period(ICalendarPeriod::Range { start, end }) => {
                let (start, end) = (self.when(entry, start)?, self.when(entry, end)?);
                Some((start.clone(), Some(Length::between(&start, &end))))
            }
            _ => None,
        };
        let values = values.filter(|(_, value)| value.as_text() != Some(""));
        values
            .map(read)
            .collect::<Option<_>>()
            .ok_or_else(|| format!("its {name} is no date or time such as 20270301T100000"))
    }

    fn when(&mut self, entry: &ICalendarEntry, time: &PartialDateTime) -> Option<When> {
        let zone = entry.parameter(&ICalendarParameterName::Tzid).and_then(|id| id.as_text()).map(str::trim);
        let clock = match (time.hour, time.tz_hour, zone) {
            (None, ..) => self.context.venue.clone(),
            (_, Some(hours), _) => {
                let seconds = 3600 * i32::from(hours) + 60 * i32::from(time.tz_minute.unwrap_or(0));
                Clock::Known(TimeZone::fixed(
                    Offset::from_seconds(if time.tz_minus { -seconds } else { seconds }).ok()?,
                ))
            }
            (_, None, Some(id)) => self.context.zones.clock(id).unwrap_or_else(|| {
                self.unknown_zone = Some(id.to_owned());
                self.context.venue.clone()
            }),
            (_, None, None) => self.context.floating.clone(),
        };
        Some(When { wall: components::wall(time)?, clock, is_date: time.hour.is_none() })
    }
}
