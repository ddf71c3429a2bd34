//! Wall-clock hours that come back every week: opening hours, rate bands and sessions.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::zone::DayPart;
use super::{Interval, MINUTES_PER_DAY, Zone, add_days};

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// Ranges of a day, such as `09:00-13:00, 22:00-02:00`. One that ends before it starts runs into the next day.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct DailyHours(Vec<(u32, u32)>);

impl DailyHours {
    pub(crate) const FORM: &str = "hours such as \"08:00-12:00\" or \"09:00-13:00, 22:00-02:00\"";

    pub(crate) fn all_day() -> Self {
        Self(vec![(0, MINUTES_PER_DAY)])
    }

    /// Its start and end in minutes from midnight, if it is one range.
    pub(crate) fn only_range(&self) -> Option<(u32, u32)> {
        <[_; 1]>::try_from(&self.0[..]).ok().map(|[range]| range)
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let minute = |clock: &str| {
            let (hour, minute) = clock.trim().split_once(':').filter(|(_, minute)| minute.len() == 2)?;
            let (hour, minute) = (u32::from(hour.parse::<u8>().ok()?), u32::from(minute.parse::<u8>().ok()?));
            Some(60 * hour + minute).filter(|total| minute < 60 && *total <= MINUTES_PER_DAY)
        };
        let range = |range: &str| {
            let (start, end) = range.split_once(['-', '–'])?;
            let (start, end) = (minute(start).filter(|start| *start < MINUTES_PER_DAY)?, minute(end)?);
            (start != end).then_some((start, if end < start { end + MINUTES_PER_DAY } else { end }))
        };
        if text.trim().eq_ignore_ascii_case("closed") {
            return Some(Self::default());
        }
        let ranges: Vec<_> = text.split(',').map(range).take(49).collect::<Option<_>>()?;
        (ranges.len() <= 48).then_some(Self(ranges))
    }
}

impl fmt::Display for DailyHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("closed");
        }
        for (index, &(start, end)) in self.0.iter().enumerate() {
            let end = if end > MINUTES_PER_DAY { end - MINUTES_PER_DAY } else { end };
            let comma = if index == 0 { "" } else { ", " };
            write!(f, "{comma}{:02}:{:02}-{:02}:{:02}", start / 60, start % 60, end / 60, end % 60)?;
        }
        Ok(())
    }
}

/// Reads `mon`, `Monday`, `mon-fri`, `fri-mon` or `sat, sun` as days counted from Monday.
pub(crate) fn parse_days(text: &str) -> Option<Vec<usize>> {
    let day = |name: &str| {
        let name = Some(name.trim().to_lowercase()).filter(|name| name.len() >= 3)?;
        DAYS.iter().position(|day| day.to_lowercase().starts_with(&name))
    };
    let mut days = Vec::new();
    for part in text.split(',') {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        let (first, last) = (day(first)?, day(last)?);
        days.extend((first..=first + (7 + last - first) % 7).map(|day| day % 7));
    }
    days.sort_unstable();
    days.dedup();
    Some(days)
}

/// Hours for each day of the week. It displays as `Monday to Friday 08:00-20:00; Saturday 09:00-13:00`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Weekly(pub(crate) [DailyHours; 7]);

impl Weekly {
    pub(crate) fn every_day(hours: &DailyHours) -> Self {
        Self(std::array::from_fn(|_| hours.clone()))
    }

    /// The minutes of one day that are covered, including what runs over from the day before.
    fn ranges(&self, day: usize) -> impl Iterator<Item = (u32, u32)> {
        let overnight = self.0[(day + 6) % 7].0.iter().filter(|(_, end)| *end > MINUTES_PER_DAY);
        let own = self.0[day].0.iter().map(|&(start, end)| (start, end.min(MINUTES_PER_DAY)));
        overnight.map(|(_, end)| (0, end - MINUTES_PER_DAY)).chain(own)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..7).any(|day| self.ranges(day).any(|ours| other.ranges(day).any(|it| ours.0 < it.1 && it.0 < ours.1)))
    }

    pub(crate) fn during(&self, part: DayPart) -> impl Iterator<Item = Interval> {
        self.ranges(part.date.weekday().to_monday_zero_offset() as usize).filter_map(move |(start, end)| {
            Interval::new(part.midnight.plus(start), part.midnight.plus(end))?.intersect(part.interval)
        })
    }

    /// The instants of a window at which the zone's clocks show one of these hours.
    pub(crate) fn within(&self, zone: &Zone, window: Interval) -> Vec<Interval> {
        Interval::merge(zone.day_parts(window).flat_map(|part| self.during(part)).collect())
    }

    /// Each range that overlaps the window, whole and by itself, even where it runs past midnight or touches the next.
    pub(crate) fn each_range(&self, zone: &Zone, window: Interval) -> impl Iterator<Item = Interval> {
        let last = zone.date(window.end());
        let dates = add_days(zone.date(window.start()), -1).series(jiff::Span::new().days(1));
        let ranges = dates.take_while(move |date| *date <= last).flat_map(move |date| {
            let wall = move |minute: u32| DateTime::from(date).saturating_add(SignedDuration::from_mins(minute.into()));
            let own = self.0[date.weekday().to_monday_zero_offset() as usize].0.iter();
            own.filter_map(move |&(start, end)| {
                Interval::new(zone.at_or_after(wall(start)), zone.at_or_after(wall(end)))
            })
        });
        ranges.filter(move |range| range.overlaps(window))
    }

    /// The parts of a window that lie in these hours, with each day's kept apart even where they touch.
    pub(crate) fn by_day(&self, zone: &Zone, window: Interval) -> Vec<Interval> {
        let runs_overnight = self.0.iter().flat_map(|hours| &hours.0).any(|(_, end)| *end > MINUTES_PER_DAY);
        let whole = self.within(zone, window);
        if runs_overnight {
            return whole;
        }
        let days = |stretch: Interval| {
            let dates = zone.date(stretch.start()).series(jiff::Span::new().days(1));
            dates.map_while(move |date| zone.days(date, date).intersect(stretch))
        };
        whole.into_iter().flat_map(days).collect()
    }
}

impl fmt::Display for Weekly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days: Vec<_> = DAYS.iter().zip(&self.0).collect();
        let runs = days.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1.0.is_empty());
        let describe = |run: &[(&&str, &DailyHours)]| match run {
            [(first, hours), .., (last, _)] => format!("{first} to {last} {hours}"),
            _ => format!("{} {}", run[0].0, run[0].1),
        };
        match runs.map(describe).collect::<Vec<_>>().join("; ") {
            none if none.is_empty() => f.write_str("closed"),
            text => f.write_str(&text),
        }
    }
}
