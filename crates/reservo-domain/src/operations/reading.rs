//! Turns what people and models write into the values that requests take.

use jiff::civil::Date;

use super::Desk;
use crate::time::{Reading, YEARS, named_days};
use crate::{BookingId, Email, Error, Interval, Moment, Money, Month, Result, Rule, TimeProblem, text};

/// Each of these fails with an error that names the argument, and says what it must look like.
impl Desk<'_> {
    /// Reads a `start` or an `end`: `2027-03-01T10:00` or `tomorrow 10:00` on the venue's clock, an instant with an
    /// offset, or `now`, which is the start of the current slot.
    pub fn read_time(&self, argument: &'static str, text: &str) -> Result<Moment> {
        match self.read(argument, text)? {
            Reading::Instant(moment) => Ok(moment),
            Reading::Day(_) => Err(invalid_time(argument, text, TimeProblem::DateOnly)),
        }
    }

    /// Reads a day: `2027-03-01`, `today` or `tomorrow`. A time stands for its day at the venue.
    pub fn read_day(&self, argument: &'static str, text: &str) -> Result<Date> {
        match self.read(argument, text) {
            Ok(Reading::Instant(moment)) => Ok(self.local(moment).date()),
            Ok(Reading::Day(date)) => Ok(date),
            Err(_) => Err(Error::argument(
                argument,
                format!("must be a date such as 2027-03-01, not \"{}\"", text::echo(text)),
            )),
        }
    }

    /// Reads the start of a window. A bare date, a weekday, `this week` and `next week` stand for their start.
    pub fn read_from(&self, text: &str) -> Result<Moment> {
        self.read_edge("from", text, Interval::start)
    }

    /// Reads the end of a window. A bare date, a weekday, `this week` and `next week` stand for their end.
    pub fn read_to(&self, text: &str) -> Result<Moment> {
        self.read_edge("to", text, Interval::end)
    }

    fn read_edge(&self, argument: &'static str, text: &str, edge: fn(Interval) -> Moment) -> Result<Moment> {
        let zone = self.venue.zone();
        if let Some((first, last)) = named_days(text, zone.date(self.now)) {
            return Ok(edge(zone.days(first, last)));
        }
        Ok(match self.read(argument, text)? {
            Reading::Instant(moment) => moment,
            Reading::Day(date) => edge(zone.days(date, date)),
        })
    }

    fn read(&self, argument: &'static str, text: &str) -> Result<Reading> {
        Reading::parse(text, self.venue.zone(), self.current_slot())
            .map_err(|problem| invalid_time(argument, text, problem))
    }

    /// Reads a month such as `2027-03`.
    pub fn read_month(&self, text: &str) -> Result<Month> {
        let first = format!("{}-01", text.trim()).parse::<Date>().ok();
        (first.filter(|date| YEARS.contains(&date.year())).map(Month::of))
            .ok_or_else(|| Error::argument("month", "must be a year and a month, such as 2027-03"))
    }

    /// Reads an amount in the venue's currency, such as `40` or `-12.50`.
    pub fn read_money(&self, argument: &'static str, text: &str) -> Result<Money> {
        let currency = self.venue.currency();
        currency.parse(text).ok_or_else(|| Error::argument(argument, format!("must be {}", currency.expected_form())))
    }

    /// Reads a booking's id. Text that is no id is answered like an id that names no booking.
    pub fn read_booking_id(&self, text: &str) -> Result<BookingId> {
        BookingId::parse(text).ok_or_else(|| Error::UnknownBooking { given: text::echo(text) })
    }

    /// Reads the RFC 5545 rule of a series, such as `FREQ=WEEKLY;COUNT=10`.
    pub fn read_rule(&self, text: &str) -> Result<Rule> {
        Rule::parse(text).map_err(|problem| Error::argument("repeat", problem))
    }

    /// Reads the address of a member to save. One that a member has is accepted even if a new member could not have it.
    pub fn read_email(&self, text: &str) -> Result<Email> {
        self.read_address("email", text)
    }

    /// The same for an argument of any name.
    pub fn read_address(&self, argument: &'static str, text: &str) -> Result<Email> {
        if let Some(email) = Email::parse(text) {
            return Ok(email);
        }
        let could_be_stored = self.is_staff() && !text.contains(char::is_control);
        if could_be_stored && let Some(member) = self.ledger().member(&Email::unchecked(text.trim()))? {
            return Ok(member.email);
        }
        let problem = match text.trim().chars().find(|c| text::is_invisible(*c)) {
            Some(hidden) => format!("has the invisible character U+{:04X}. Type the address again", u32::from(hidden)),
            None => format!("must be an address such as ana@example.com, not \"{}\"", text::echo(text)),
        };
        Err(Error::argument(argument, problem))
    }

    /// The window from one time to another, of at most so many days.
    pub fn window(&self, from: Moment, to: Moment, max_days: Option<i64>) -> Result<Interval> {
        if let Some(days) = max_days.filter(|days| to > self.venue.zone().days_later(from, *days)) {
            return Err(Error::argument("to", format!("may be at most {days} days after `from`")));
        }
        Interval::new(from, to)
            .ok_or_else(|| Error::argument("to", format!("must be after `from`, which is {}", self.local(from))))
    }
}

fn invalid_time(argument: &'static str, text: &str, problem: TimeProblem) -> Error {
    Error::InvalidTime { argument, given: text::echo(text), problem }
}
