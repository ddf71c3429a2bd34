//! A venue's rooms, tiers, hours and prices.

mod accounting;
mod dated_price;
mod extra;
mod file;
mod notice;
mod opening;
mod room;
mod session;
mod site;
mod terms;
mod tier;
mod unit;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub use file::VenueError;
use jiff::civil::Date;
pub use terms::{RefundStep, Terms};

pub use accounting::{Accounting, DateOrder};
pub use dated_price::DatedPrice;
pub use extra::{Extra, Per};
pub use notice::Notice;
pub(crate) use opening::ClosedBy;
pub use room::{MAX_BOOKING_MINUTES, Package, Room};
pub use session::Session;
pub(crate) use session::{LONGEST_BREAK_MINUTES, LONGEST_SESSION_MINUTES, SessionTimes};
pub use site::Site;
pub use tier::Tier;
pub use unit::Unit;

use crate::{
    Amount, Currency, Error, Hundredths, Interval, Moment, Money, Result, Tax, TierId, Weekly, Zone, ZoneRules, text,
};

/// The rules of one place. It is made from TOML, and exists only if that is valid.
#[derive(Clone, Debug)]
pub struct Venue {
    source: String,
    name: String,
    zone: Zone,
    zone_rules: ZoneRules,
    currency: Currency,
    tax: Tax,
    show_names: bool,
    slot_minutes: u32,
    terms: Option<String>,
    closed: Vec<RangeInclusive<Date>>,
    hours: Weekly,
    rate_bands: Vec<(Weekly, Hundredths)>,
    tiers: Vec<Tier>,
    default_tier: usize,
    guest_tier: usize,
    sites: Vec<Arc<Site>>,
    rooms: Vec<Room>,
    /// Each room's id and name, in lower case.
    room_index: HashMap<String, usize>,
    longest_buffer_minutes: u32,
    extras: Vec<Extra>,
    accounting: Accounting,
    has_free_uses: bool,
}

impl Venue {
    /// Reads a venue file.
    ///
    /// # Errors
    ///
    /// The first mistake, with its line.
    pub fn parse(source: &str) -> std::result::Result<Self, VenueError> {
        file::venue(source)
    }

    /// The venue that a new database starts with: three rooms and two tiers, open every day from 07:00 to 22:00.
    ///
    /// # Errors
    ///
    /// If there is no such time zone.
    pub fn sample(zone: &str) -> std::result::Result<Self, VenueError> {
        Self::parse(&include_str!("sample.toml").replace("\"UTC\"", &format!("{zone:?}")))
    }

    /// The TOML, as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// What the venue is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The zone of its clocks.
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    pub(crate) fn zone_rules(&self) -> &ZoneRules {
        &self.zone_rules
    }

    /// The currency of all its amounts.
    pub fn currency(&self) -> Currency {
        self.currency
    }

    /// Money in its currency, ready to display.
    pub fn amount(&self, money: Money) -> Amount {
        self.currency.amount(money)
    }

    /// Its tax rate, and whether its prices already contain the tax.
    pub fn tax(&self) -> Tax {
        self.tax
    }

    /// Whether members see who holds a room.
    pub fn shows_names(&self) -> bool {
        self.show_names
    }

    /// The grid that bookings start and end on.
    pub fn slot_minutes(&self) -> u32 {
        self.slot_minutes
    }

    /// The operator's own words, shown with quotes and policies.
    pub fn terms(&self) -> Option<&str> {
        self.terms.as_deref()
    }

    /// The days on which every room is closed.
    pub fn closed_days(&self) -> &[RangeInclusive<Date>] {
        &self.closed
    }

    /// The opening hours of each room that has none of its own or from its site.
    pub fn hours(&self) -> &Weekly {
        &self.hours
    }

    /// The hours in which hourly rates are taken at another percentage, in each room that has no bands of its own.
    pub fn rate_bands(&self) -> &[(Weekly, Hundredths)] {
        &self.rate_bands
    }

    /// Its tiers, in the file's order.
    pub fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    /// The tier of new members.
    pub fn default_tier(&self) -> &Tier {
        &self.tiers[self.default_tier]
    }

    /// The tier whose rules and prices apply to guests.
    pub fn guest_tier(&self) -> &Tier {
        &self.tiers[self.guest_tier]
    }

    /// Its rooms, in the file's order.
    pub fn rooms(&self) -> &[Room] {
        &self.rooms
    }

    /// Its extras, in the file's order.
    pub fn extras(&self) -> &[Extra] {
        &self.extras
    }

    /// What its accountant's program needs to know.
    pub fn accounting(&self) -> &Accounting {
        &self.accounting
    }

    /// The room with this id or name, in any letter case.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRoom`], with the nearest ids.
    pub fn room(&self, name: &str) -> Result<&Room> {
        self.room_named(name).ok_or_else(|| {
            let names = self.rooms.iter().flat_map(|room| [(&*room.id, &*room.id), (&*room.name, &*room.id)]);
            Error::UnknownRoom { given: text::echo(name), near: text::nearest(name, names) }
        })
    }

    fn room_named(&self, name: &str) -> Option<&Room> {
        let index = self.room_index.get(name).or_else(|| self.room_index.get(&text::name_key(name)))?;
        self.rooms.get(*index)
    }

    /// The room with exactly this id. An old booking's room may be gone.
    pub fn room_by_id(&self, id: &str) -> Option<&Room> {
        self.room_named(id).filter(|room| room.id == id)
    }

    /// The tier with this id, in any letter case.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownTier`], with the nearest ids.
    pub fn tier(&self, id: &str) -> Result<&Tier> {
        let exact = self.tiers.iter().find(|tier| tier.id == id);
        exact.or_else(|| self.tiers.iter().find(|tier| text::name_key(&tier.id) == text::name_key(id))).ok_or_else(
            || {
                let near = text::nearest_names(id, self.tiers.iter().map(|tier| &*tier.id));
                Error::UnknownTier { given: text::echo(id), near }
            },
        )
    }

    /// The tier with exactly this id. An old plan's tier may be gone.
    pub fn tier_by_id(&self, id: &TierId) -> Option<&Tier> {
        self.tiers.iter().find(|tier| tier.id == *id)
    }

    pub(crate) fn extra(&self, id: &str) -> Option<&Extra> {
        self.extras.iter().find(|extra| extra.id == id)
    }

    /// The start of the slot that holds the instant.
    pub fn slot_at(&self, moment: Moment) -> Moment {
        let on_the_wall = self.zone.local(moment).wall_seconds();
        Moment::from_seconds(moment.seconds() - on_the_wall.rem_euclid(60 * i64::from(self.slot_minutes)))
    }

    /// The first start of a slot that is not before the instant.
    pub(crate) fn slot_from(&self, moment: Moment) -> Moment {
        match self.slot_at(moment) {
            start if start == moment => start,
            start => start.plus(self.slot_minutes),
        }
    }

    /// The whole slots that the interval touches.
    pub fn widened_to_grid(&self, interval: Interval) -> Interval {
        Interval::new(self.slot_at(interval.start()), self.slot_from(interval.end())).unwrap_or(interval)
    }

    pub(crate) fn is_on_grid(&self, moment: Moment) -> bool {
        self.slot_at(moment) == moment
    }

    pub(crate) fn has_free_uses(&self) -> bool {
        self.has_free_uses
    }

    pub(crate) fn has_fees(&self) -> bool {
        self.tiers.iter().any(|tier| tier.monthly_fee.is_some())
    }

    pub(crate) fn longest_buffer_minutes(&self) -> u32 {
        self.longest_buffer_minutes
    }
}
