//! Which days a rule names.
//!
//! The calendar is cut into periods of the rule's frequency. Each `BY…` part sifts a period's days, and `BYSETPOS` picks
//! among those that are left. For whole days, that is the same as the expanding and limiting in RFC 5545, 3.3.10.

use jiff::civil::{Date, Weekday};

use super::parts::Parts;
use crate::time::{add_days, first_of_week};

const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Frequency {
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// Places that count from 1, or from -1 at the end. With none, any place will do.
#[derive(Clone, Debug, Default)]
struct Places(Vec<i16>);

impl Places {
    fn read(parts: &Parts, name: &str, max: i16) -> Result<Self, String> {
        parts.list(name, &format!("from 1 to {max}, or from -1 at the end"), |item| place(item, max)).map(Self)
    }

    fn is_any(&self) -> bool {
        self.0.is_empty()
    }

    fn admit(&self, place: i16, of: i16) -> bool {
        self.is_any() || self.0.contains(&place) || self.0.contains(&(place - of - 1))
    }

    /// Places a day among every seventh one, as with "the second Tuesday".
    fn admit_by_sevens(&self, day: i16, of: i16) -> bool {
        let place = (day + 6) / 7;
        self.admit(place, place + (of - day) / 7)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    frequency: Frequency,
    interval: u16,
    week_start: Weekday,
    weekdays: Vec<(Weekday, Places)>,
    /// Whether `2TU` is the second Tuesday of the year, and not of the month.
    counts_weekdays_in_year: bool,
    month_days: Places,
    year_days: Places,
    weeks: Places,
    months: Places,
    positions: Places,
}

impl Pattern {
    pub(super) fn read(parts: &Parts) -> Result<Self, String> {
        let frequency = match parts.get("FREQ") {
            Some("DAILY") => Frequency::Daily,
            Some("WEEKLY") => Frequency::Weekly,
            Some("MONTHLY") => Frequency::Monthly,
            Some("YEARLY") => Frequency::Yearly,
            _ => return Err("needs FREQ=DAILY, WEEKLY, MONTHLY or YEARLY".into()),
        };
        let months = parts.list("BYMONTH", "from 1 to 12", |item| place(item, 12).filter(|month| *month > 0))?;
        let counts_weekdays_in_year = frequency == Frequency::Yearly && months.is_empty();
        let numbered_weekday = |item: &str| {
            let (number, name) = item.split_at_checked(item.len().checked_sub(2)?)?;
            let max = if counts_weekdays_in_year { 53 } else { 5 };
            Some((
                weekday(name)?,
                if number.is_empty() { Places::default() } else { Places(vec![place(number, max)?]) },
            ))
        };
        let pattern = Self {
            frequency,
            interval: parts.positive("INTERVAL")?.unwrap_or(1),
            week_start: weekday(parts.get("WKST").unwrap_or("MO")).ok_or("needs WKST to be a day such as MO or SU")?,
            weekdays: parts.list(
                "BYDAY",
                "days such as MO, 2TU for the second or -1FR for the last",
                numbered_weekday,
            )?,
            counts_weekdays_in_year,
            month_days: Places::read(parts, "BYMONTHDAY", 31)?,
            year_days: Places::read(parts, "BYYEARDAY", 366)?,
            weeks: Places::read(parts, "BYWEEKNO", 53)?,
            months: Places(months),
            positions: Places::read(parts, "BYSETPOS", 366)?,
        };
        pattern.contradiction().map_or(Ok(pattern), |problem| Err(problem.into()))
    }

    /// What RFC 5545 forbids.
    fn contradiction(&self) -> Option<&'static str> {
        let numbers_a_weekday = self.weekdays.iter().any(|(_, places)| !places.is_any());
        let by_year = !self.year_days.is_any() || !self.weeks.is_any();
        Some(match self.frequency {
            Frequency::Daily | Frequency::Weekly if numbers_a_weekday => {
                "can number a weekday only with FREQ=MONTHLY or YEARLY"
            }
            Frequency::Weekly if !self.month_days.is_any() => "cannot have BYMONTHDAY with FREQ=WEEKLY",
            other if other != Frequency::Yearly && by_year => "can have BYYEARDAY and BYWEEKNO only with FREQ=YEARLY",
            _ if numbers_a_weekday && !self.weeks.is_any() => "cannot number a weekday beside BYWEEKNO",
            _ if !self.positions.is_any() && !self.names_days() && self.months.is_any() && self.weeks.is_any() => {
                "needs a part such as BYDAY for BYSETPOS to choose from"
            }
            _ => return None,
        })
    }

    fn names_days(&self) -> bool {
        !(self.weekdays.is_empty() && self.month_days.is_any() && self.year_days.is_any())
    }

    /// The days from `start` to `last` that it names, in order.
    pub(super) fn days(&self, start: Date, last: Date) -> impl Iterator<Item = Date> + use<> {
        let pattern = self.clone().completed_from(start);
        let periods = (0..).map_while(move |number: i64| {
            let period = pattern.period(start, number * i64::from(pattern.interval));
            period.filter(|(first, _)| *first <= last).map(|(first, length)| pattern.days_in(first, length))
        });
        periods.flatten().filter(move |day| (start..=last).contains(day))
    }

    /// What a rule leaves unsaid is as in its start.
    fn completed_from(mut self, start: Date) -> Self {
        let own_weekday = (start.weekday(), Places::default());
        match self.frequency {
            _ if self.names_days() => {}
            Frequency::Daily => {}
            Frequency::Weekly => self.weekdays.push(own_weekday),
            Frequency::Yearly if !self.weeks.is_any() => self.weekdays.push(own_weekday),
            Frequency::Monthly | Frequency::Yearly => {
                self.month_days.0.push(start.day().into());
                if self.frequency == Frequency::Yearly && self.months.is_any() {
                    self.months.0.push(start.month().into());
                }
            }
        }
        self
    }

    /// The first day and the length of the period that is so many after the start's, until the calendar ends.
    fn period(&self, start: Date, later: i64) -> Option<(Date, i16)> {
        let first_of = |year: i64, month: i64| Date::new(year.try_into().ok()?, month.try_into().ok()?, 1).ok();
        let (year, month) = (i64::from(start.year()), i64::from(start.month()) - 1);
        match self.frequency {
            Frequency::Daily => Some((add_days(start, later), 1)),
            Frequency::Weekly => Some((add_days(first_of_week(start, self.week_start), 7 * later), 7)),
            Frequency::Monthly => first_of(year + (month + later) / 12, (month + later) % 12 + 1)
                .map(|first| (first, first.days_in_month().into())),
            Frequency::Yearly if self.weeks.is_any() => {
                first_of(year + later, 1).map(|first| (first, first.days_in_year()))
            }
            Frequency::Yearly => {
                let year = i64::from(self.fourth_of_week(start).year()) + later;
                let week_one = |year| first_of(year, 1).map(|first| first_of_week(add_days(first, 3), self.week_start));
                let (first, next) = (week_one(year)?, week_one(year + 1)?);
                Some((first, (next.duration_since(first).as_hours() / 24).try_into().ok()?))
            }
        }
        .filter(|(first, _)| *first < Date::MAX)
    }

    /// A week belongs to the year that has this day of it.
    fn fourth_of_week(&self, day: Date) -> Date {
        add_days(first_of_week(day, self.week_start), 3)
    }

    fn days_in(&self, first: Date, length: i16) -> Vec<Date> {
        let all = std::iter::successors(Some(first), |day| day.tomorrow().ok()).take(length.unsigned_abs().into());
        let mut days: Vec<Date> = all.filter(|day| self.admits(*day)).collect();
        let (mut place, count) = (0, days.len() as i16);
        days.retain(|_| {
            place += 1;
            self.positions.admit(place, count)
        });
        days
    }

    fn admits(&self, day: Date) -> bool {
        let is_weekday = |(weekday, places): &(Weekday, Places)| match self.counts_weekdays_in_year {
            _ if *weekday != day.weekday() => false,
            true => places.admit_by_sevens(day.day_of_year(), day.days_in_year()),
            false => places.admit_by_sevens(day.day().into(), day.days_in_month().into()),
        };
        let is_in_week = || {
            let fourth = self.fourth_of_week(day);
            self.weeks.admit_by_sevens(fourth.day_of_year(), fourth.days_in_year())
        };
        self.months.admit(day.month().into(), 12)
            && self.month_days.admit(day.day().into(), day.days_in_month().into())
            && (self.weekdays.is_empty() || self.weekdays.iter().any(is_weekday))
            && (self.year_days.is_any() || self.year_days.admit(day.day_of_year(), day.days_in_year()))
            && (self.weeks.is_any() || is_in_week())
    }
}

fn place(text: &str, max: i16) -> Option<i16> {
    text.parse().ok().filter(|place| *place != 0 && (-max..=max).contains(place))
}

fn weekday(name: &str) -> Option<Weekday> {
    Weekday::Monday.cycle_forward().zip(WEEKDAYS).find(|(_, known)| *known == name).map(|(weekday, _)| weekday)
}
