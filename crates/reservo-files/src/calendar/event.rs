//! One VEVENT, read as far as booking needs it.

use std::rc::Rc;
use std::sync::Arc;

use calcard::common::PartialDateTime;
use calcard::icalendar::{
    ICalendarComponent, ICalendarDuration, ICalendarEntry, ICalendarParameterName, ICalendarPeriod, ICalendarValue,
};
use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use reservo_domain::{Email, Kind, Moment, RowDetails, RowHolder, Rule};

use super::components::{self, entries, parameter, text};
use super::own;
use super::whereabouts::Whereabouts;
use super::zones::{Clock, Zones};
use crate::bookings::{self, Entry, Standing};
use crate::vocabulary::KINDS;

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

    /// No fewer days than it lasts.
    pub(super) fn days_at_most(self) -> i64 {
        (self.days + self.seconds / 86_400).max(0) + 1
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
    /// The calendar's name, which may be its room's or its owner's.
    pub name: Option<&'a str>,
    /// The whole file is a cancellation.
    pub is_withdrawal: bool,
}

pub(super) struct Event {
    pub entry: Entry,
    pub whereabouts: Rc<Whereabouts>,
    pub sequence: i64,
    pub start: When,
    pub length: Length,
    pub rules: Vec<Rule>,
    pub more_dates: Vec<(When, Option<Length>)>,
    pub left_out: Vec<When>,
    /// The occurrence that it stands in for, and whether also for the later ones.
    pub replaces: Option<(When, bool)>,
    /// What keeps it from being booked. That matters only if it falls in the window.
    pub fault: Option<String>,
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
        let rules = components::rules(event)?;
        let more_dates = times.all(event, "RDATE")?;
        let onwards = entries(event, "RECURRENCE-ID").any(|entry| entry.has_parameter(&ICalendarParameterName::Range));
        let replaces = times.first(event, "RECURRENCE-ID")?.map(|when| (when, onwards));
        let uid = text(event, "UID").map(lasting_uid);
        let repeats = !rules.is_empty() || !more_dates.is_empty() || replaces.is_some();
        let series = repeats.then(|| uid.map_or_else(|| format!("line {line}").into(), Entry::id));
        let details = RowDetails { series, ..details(event)? };
        let kind = text(event, own::KIND).and_then(|word| KINDS.get(word)).unwrap_or(Kind::Booking);
        Ok(Self {
            entry: Entry::new(line, uid, kind, standing(event, context), details),
            whereabouts: Whereabouts::read(event, context.name).into(),
            sequence: components::value(event, "SEQUENCE").and_then(ICalendarValue::as_integer).unwrap_or(0),
            left_out: times.all(event, "EXDATE")?.into_iter().map(|(when, _)| when).collect(),
            fault: (times.unknown_zone)
                .map(|id| format!("the time zone \"{id}\" is unknown, and the file has no VTIMEZONE for it")),
            start,
            length,
            rules,
            more_dates,
            replaces,
        })
    }

    /// The occurrence that an event stands in for, which may be readable when the rest of it is not.
    pub(super) fn replaced_by(event: &ICalendarComponent, context: &Context) -> Option<When> {
        Times { context, unknown_zone: None }.first(event, "RECURRENCE-ID").ok().flatten()
    }

    /// Takes from its series the holder, the title and the rooms that it says nothing of. With the title goes whether it
    /// is free, tentative or off.
    pub(super) fn fill_in_from(&mut self, series: &Self) {
        let details = Arc::make_mut(&mut self.entry.details);
        if details.holder == RowHolder::Nobody {
            details.holder = series.entry.details.holder.clone();
        }
        if details.title.is_none() {
            details.title.clone_from(&series.entry.details.title);
            self.entry.standing = self.entry.standing.max(series.entry.standing);
        }
        if self.whereabouts.is_unstated {
            self.whereabouts = series.whereabouts.clone();
        }
    }

    /// What tells it from another event that has its UID by mistake.
    pub(super) fn start_and_location(&self) -> (Moment, Option<&str>) {
        (self.start.instant(), self.whereabouts.location())
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.entry.standing == Standing::Cancelled
    }
}

/// An edit of "this and following" in Google Calendar splits a series, and adds `_R` and a date to the later part's UID.
pub(super) fn lasting_uid(uid: &str) -> &str {
    let Some(own_part) = uid.strip_suffix("@google.com") else { return uid };
    let is_date = |text: &str| text.len() >= 8 && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'T');
    own_part.rsplit_once("_R").filter(|(_, date)| is_date(date)).map_or(own_part, |(first, _)| first)
}

fn standing(event: &ICalendarComponent, context: &Context) -> Standing {
    let says = |name, word: &str| text(event, name).is_some_and(|text| text.eq_ignore_ascii_case(word));
    let is_ours = text(event, own::ROOM).is_some();
    let signs = [
        (context.is_withdrawal || says("STATUS", "CANCELLED") || says("STATUS", "CANCELED"), Standing::Cancelled),
        (!is_ours, Standing::of_title(text(event, "SUMMARY"))),
        (says("TRANSP", "TRANSPARENT") || says("X-MICROSOFT-CDO-BUSYSTATUS", "FREE"), Standing::Free),
        (says("STATUS", "TENTATIVE") || says("X-MICROSOFT-CDO-BUSYSTATUS", "TENTATIVE"), Standing::Tentative),
    ];
    signs.into_iter().filter(|(holds, _)| *holds).map(|(_, standing)| standing).max().unwrap_or(Standing::Firm)
}

fn details(event: &ICalendarComponent) -> Result<RowDetails, String> {
    let owned = |name| text(event, name).map(str::to_owned);
    let number =
        |name| text(event, name).map(|it| it.parse().map_err(|_| format!("its {name} is no number"))).transpose();
    let is_ours = text(event, own::ROOM).is_some();
    Ok(RowDetails {
        holder: match (owned(own::MEMBER), owned(own::GUEST), owned(own::GUEST_EMAIL)) {
            (Some(member), ..) => RowHolder::Member(member),
            (None, None, None) => entries(event, "ORGANIZER").next().map(organizer).unwrap_or_default(),
            (None, name, email) => RowHolder::Guest { name, email },
        },
        title: owned(if is_ours { own::TITLE } else { "SUMMARY" }),
        attendees: number(own::ATTENDEES)?,
        quantity: number(own::QUANTITY)?,
        unit: owned(own::UNIT),
        extras: bookings::extras(text(event, own::EXTRAS)),
        series: None,
    })
}

/// Exchange writes `invalid:nomail` where it has no address.
fn organizer(entry: &ICalendarEntry) -> RowHolder {
    let addresses = [parameter(entry, &ICalendarParameterName::Email), entry.calendar_address()];
    let email = addresses.into_iter().flatten().find(|address| Email::parse(address).is_some()).map(str::to_owned);
    match (parameter(entry, &ICalendarParameterName::Cn).map(str::to_owned), email) {
        (None, None) => RowHolder::Nobody,
        (name, email) => RowHolder::Organizer { name, email },
    }
}

/// The clock of a TZID, or that id if it is unknown.
type NamedZone<'a> = Result<Clock, &'a str>;

struct Times<'a> {
    context: &'a Context<'a>,
    unknown_zone: Option<String>,
}

impl Times<'_> {
    fn first(&mut self, event: &ICalendarComponent, name: &str) -> Result<Option<When>, String> {
        Ok(self.all(event, name)?.into_iter().next().map(|(when, _)| when))
    }

    fn all(&mut self, event: &ICalendarComponent, name: &str) -> Result<Vec<(When, Option<Length>)>, String> {
        let mut all = Vec::new();
        for entry in entries(event, name) {
            // One property may have thousands of values, so its zone is looked up once.
            let zone = parameter(entry, &ICalendarParameterName::Tzid).map(|id| self.context.zones.clock(id).ok_or(id));
            for value in entry.values.iter().filter(|value| value.as_text() != Some("")) {
                let unreadable = || format!("its {name} is no date or time such as 20270301T100000");
                all.push(self.value(value, zone.as_ref()).ok_or_else(unreadable)?);
            }
        }
        Ok(all)
    }

    fn value(&mut self, value: &ICalendarValue, zone: Option<&NamedZone>) -> Option<(When, Option<Length>)> {
        match value {
            ICalendarValue::PartialDateTime(time) => Some((self.when(time, zone)?, None)),
            ICalendarValue::Period(ICalendarPeriod::Duration { start, duration }) => {
                Some((self.when(start, zone)?, Some(Length::of(duration))))
            }
            ICalendarValue::Period(ICalendarPeriod::Range { start, end }) => {
                let start = self.when(start, zone)?;
                let length = Length::between(&start, &self.when(end, zone)?);
                Some((start, Some(length)))
            }
            _ => None,
        }
    }

    fn when(&mut self, time: &PartialDateTime, zone: Option<&NamedZone>) -> Option<When> {
        let clock = match (time.hour, time.tz_hour, zone) {
            (None, ..) => self.context.venue.clone(),
            (_, Some(hours), _) => {
                let seconds = 3600 * i32::from(hours) + 60 * i32::from(time.tz_minute.unwrap_or(0));
                Clock::Known(TimeZone::fixed(
                    Offset::from_seconds(if time.tz_minus { -seconds } else { seconds }).ok()?,
                ))
            }
            (_, None, Some(Ok(clock))) => clock.clone(),
            (_, None, Some(Err(id))) => {
                self.unknown_zone = Some(format!("{id:.100}"));
                self.context.venue.clone()
            }
            (_, None, None) => self.context.floating.clone(),
        };
        Some(When { wall: components::wall(time)?, clock, is_date: time.hour.is_none() })
    }
}
