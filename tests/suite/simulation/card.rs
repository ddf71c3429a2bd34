//! The venues that the simulation switches between, and what a booking costs in each, worked out minute by minute.

use std::sync::LazyLock;

use fastrand::Rng;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use reservo_domain::{Booking, Moment, Month};

use crate::support::Plan;

static LISBON: LazyLock<TimeZone> =
    LazyLock::new(|| jiff::tz::TimeZoneDatabase::bundled().get("Europe/Lisbon").unwrap());

pub fn date_of(moment: Moment) -> Date {
    LISBON.to_datetime(moment.timestamp()).date()
}

pub fn month_of(moment: Moment) -> Month {
    Month::of(date_of(moment))
}

pub fn start_of(date: Date) -> Moment {
    LISBON.to_timestamp(date.into()).unwrap().into()
}

pub fn rounded(numerator: i128, denominator: i128) -> i128 {
    if denominator == 0 { 0 } else { (2 * numerator + denominator) / (2 * denominator) }
}

/// What is paid for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub minutes: u32,
    pub quantity: u32,
    pub teas: u32,
}

impl Size {
    pub fn of(booking: &Booking) -> Self {
        let teas = if booking.extras.is_empty() { 0 } else { booking.attendees.unwrap() };
        Self { minutes: booking.interval.minutes(), quantity: booking.quantity, teas }
    }
}

/// The part of a venue that prices depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    is_dear: bool,
    has_package: bool,
    /// In hundredths of a percent.
    pub tax: i128,
    pub includes_tax: bool,
}

impl Rates {
    /// In cents. The tier `plus` has a rate of its own on the floor.
    fn hourly(self, room: &str, tier: &str) -> i128 {
        let [usual, dear] = match (room, tier) {
            ("loft", _) => [4800, 6100],
            ("nook", _) => [1200, 1200],
            ("floor", "plus") => [3000, 4444],
            ("floor", _) => [5555, 5000],
            ("seat", _) => [333, 500],
            _ => [0, 0],
        };
        if self.is_dear { dear } else { usual }
    }

    fn tea(self) -> i128 {
        if self.is_dear { 200 } else { 125 }
    }

    pub fn list(self, room: &str, tier: &str, start: Moment, size: Size) -> i128 {
        const SCALE: i128 = 60 * 1000;
        let mut cheapest = vec![0];
        for minute in 0..size.minutes {
            let time = LISBON.to_datetime(start.plus(minute).timestamp()).time();
            let is_peak = (90..11 * 60 + 10).contains(&(i32::from(time.hour()) * 60 + i32::from(time.minute())));
            let mut cost = cheapest[minute as usize] + self.hourly(room, tier) * if is_peak { 1375 } else { 1000 };
            if self.has_package && room == "loft" {
                cost = cost.min(cheapest[(minute as usize + 1).saturating_sub(120)] + 9000 * SCALE);
            }
            cheapest.push(cost);
        }
        rounded(cheapest[size.minutes as usize] * i128::from(size.quantity), SCALE)
    }

    /// The total of a new booking that gets so many included minutes.
    pub fn total(self, room: &str, tier: &str, start: Moment, size: Size, included_minutes: u32) -> i128 {
        let list = self.list(room, tier, start, size);
        let rest = list - rounded(list * i128::from(included_minutes), i128::from(size.minutes * size.quantity));
        let discount = if tier == "plus" && room != "floor" { rounded(rest, 4) } else { 0 };
        let sum = rest - discount + self.tea() * i128::from(size.teas);
        if self.includes_tax { sum } else { sum + rounded(sum * self.tax, 10_000) }
    }
}

/// One version of the venue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Card {
    pub rates: Rates,
    /// The bits choose parts, units, hours, buffers and terms.
    layout: u8,
    plus_hours: u32,
    pub closed: Option<Date>,
}

impl Card {
    pub const FIRST: Self = Self {
        rates: Rates { is_dear: false, has_package: true, tax: 2300, includes_tax: false },
        layout: 0,
        plus_hours: 5,
        closed: None,
    };

    /// The same venue with one thing changed.
    pub fn varied(mut self, random: &mut Rng, now: Moment) -> Self {
        match random.u8(..12) {
            0..3 => self.rates.is_dear ^= true,
            3 => self.rates.has_package ^= true,
            4 => self.rates.tax = 2950 - self.rates.tax,
            5 => self.rates.includes_tax ^= true,
            6 => self.plus_hours = random.u32(3..12),
            7..9 => self.closed = Some(date_of(now.plus(random.u32(..4 * 24 * 60)))),
            _ => self.layout ^= 1 << random.u8(..5),
        }
        self
    }

    pub fn allowance(self, tier: &str) -> u32 {
        60 * if tier == "plus" { self.plus_hours } else { 1 }
    }

    fn has(self, bit: u8) -> bool {
        self.layout >> bit & 1 == 1
    }

    pub fn parts_of_floor(self) -> [&'static str; 2] {
        ["loft", if self.has(0) { "porch" } else { "nook" }]
    }

    pub fn seats(self) -> u32 {
        if self.has(1) { 2 } else { 3 }
    }

    pub fn buffer(self, room: &str) -> u32 {
        match room {
            "floor" => 15,
            "loft" if self.has(4) => 30,
            _ => 0,
        }
    }

    /// Whether the venue is closed in this minute, and whether for the whole day.
    pub fn is_closed_at(self, moment: Moment) -> [bool; 2] {
        let wall = LISBON.to_datetime(moment.timestamp());
        let is_closed_day = self.closed == Some(wall.date());
        [is_closed_day || (self.has(2) && (3..6).contains(&wall.hour())), is_closed_day]
    }

    pub fn toml(self) -> String {
        let Self { rates, .. } = self;
        let amount = |cents: i128| format!("{}.{:02}", cents / 100, cents % 100);
        let rate = |room, tier| amount(rates.hourly(room, tier));
        let when = |is_on, lines| if is_on { lines } else { "" };
        let tables = format!(
            "[rooms.porch]\ncapacity = 3\n[rooms.floor]\ncapacity = 12\nhourly_rate = {}\ntier_rates = {{ plus = {} }}\n\
             joins = {:?}\nbuffer_minutes = 15\n[rooms.seat]\ncapacity = 2\nhourly_rate = {}\ncount = {}\n\
             [extras.tea]\nprice = {}\nper = 'attendee'\n[[rate_bands]]\nhours = '01:30-11:10'\npercent = 137.5\n{}",
            rate("floor", "flex"),
            rate("floor", "plus"),
            self.parts_of_floor(),
            rate("seat", "flex"),
            self.seats(),
            amount(rates.tea()),
            when(self.has(2), "[hours]\nmon-sun = '06:00-03:00'"),
        );
        let closed = self.closed.map(|day| day.to_string()).unwrap_or_default();
        let plan = Plan {
            top: &format!(
                "tax_percent = {}\nprices_include_tax = {}\nclosed = [{closed}]",
                amount(rates.tax),
                rates.includes_tax
            ),
            cancellation: when(self.has(3), "change_notice_hours = 6"),
            flex: "max_hours_per_week = 20\nhorizon_days = 30\nincluded_hours = 1",
            plus: &format!("included_hours = {}", self.plus_hours),
            loft: &[
                when(rates.has_package, "packages = [{ hours = 2, price = 90 }]\n"),
                when(self.has(4), "buffer_minutes = 30\nmin_minutes = 30\nnotice_minutes = 45"),
            ]
            .concat(),
            tables: &tables,
        };
        plan.toml().replace("hourly_rate = 48\n", &format!("hourly_rate = {}\n", rate("loft", "flex")))
    }
}
