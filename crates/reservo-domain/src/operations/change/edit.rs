//! What a change asks of each date, before any rule is applied.

use super::ChangeRequest;
use crate::digest::digest;
use crate::operations::{Desk, Period, Update, request};
use crate::planning::Pattern;
use crate::time::add_days;
use crate::{Booking, Error, Holder, Interval, Kind, Moment, Money, Result, RoomId, Unavailable, Zone};

/// What a request names, resolved against the named booking.
pub(super) struct Edit<'a> {
    named: &'a Booking,
    named_interval: Interval,
    room: Option<RoomId>,
    start: Option<Moment>,
    minutes: Option<u32>,
    title: Update<String>,
    attendees: Update<u32>,
    quantity: Option<u32>,
    extras: Option<Vec<String>>,
    holder: Option<Holder>,
    price: Update<Money>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(desk: &Desk, named: &'a Booking, request: &ChangeRequest) -> Result<Self> {
        let zone = desk.venue.zone();
        let period = request.period;
        let attendees = request::attendees(request.attendees.applied_to(&named.attendees))?;
        let start = period.start.unwrap_or(named.interval.start());
        let named_interval = match period.has_length() {
            true => Period { start: Some(start), ..period }.interval(zone)?,
            false if start == named.interval.start() => named.interval,
            false => Period::lasting(start, zone.counted_minutes(named.interval)).interval(zone)?,
        };
        if !request.except.is_empty() {
            return Err(Error::argument("except", "needs `repeat`. To drop a date from a series, cancel it"));
        }
        let has_extras = request.extras.is_some_and(|ids| !ids.is_empty());
        let is_for_people =
            attendees.is_some() || has_extras || request.quantity > Some(1) || request.customer.is_some();
        if named.kind == Kind::Block && (is_for_people || request.price != Update::Keep) {
            return Err(Error::argument(
                "booking_id",
                "names a block, which has no attendees, extras, quantity, holder or price",
            ));
        }
        let holder = request.customer.map(|customer| desk.customer(Some(customer))).transpose()?;
        desk.refuse_leaver(request.customer.filter(|_| !request.overriding))?;
        Ok(Self {
            named,
            named_interval,
            room: request.room.map(|room| desk.venue.room(room)).transpose()?.map(|room| room.id.clone()),
            start: period.start,
            minutes: period.has_length().then(|| zone.counted_minutes(named_interval)),
            title: request.title.cleaned("title")?,
            attendees: request.attendees,
            quantity: request::positive("quantity", request.quantity)?,
            extras: request.extras.map(|ids| desk.extras(ids, attendees)).transpose()?,
            holder: holder.map(|checked| checked.customer().into()),
            price: request.price,
        })
    }

    /// One booking as it should be, but for its units, its company and its price.
    pub(super) fn apply(&self, zone: &Zone, before: &Booking) -> std::result::Result<Booking, Box<Unavailable>> {
        let minutes = self.minutes.unwrap_or_else(|| zone.counted_minutes(before.interval));
        let old_start = before.interval.start();
        let interval = match self.start {
            _ if before.id == self.named.id => self.named_interval,
            Some(start) => {
                let days = zone.date(start).duration_since(zone.date(self.named.interval.start())).as_hours() / 24;
                Pattern::new(zone, start, minutes).on(zone, add_days(zone.date(old_start), days))?
            }
            None if self.minutes.is_none() => before.interval,
            None => Interval::new(old_start, zone.end_after(old_start, minutes)).unwrap_or(before.interval),
        };
        let is_same_set =
            |ids: &&Vec<String>| ids.len() == before.extras.len() && ids.iter().all(|id| before.extras.contains(id));
        // A request names a guest without their address, so naming the same one again must not drop it.
        let is_someone_else = |holder: &&Holder| {
            holder.member_id() != before.holder.member_id() || holder.guest() != before.holder.guest()
        };
        Ok(Booking {
            interval,
            offsets: if interval == before.interval { before.offsets } else { Booking::offsets_of(interval, zone) },
            room: self.room.as_ref().unwrap_or(&before.room).clone(),
            title: self.title.applied_to(&before.title),
            attendees: self.attendees.applied_to(&before.attendees),
            quantity: self.quantity.unwrap_or(before.quantity),
            extras: self.extras.as_ref().filter(|ids| !is_same_set(ids)).unwrap_or(&before.extras).clone(),
            holder: self.holder.as_ref().filter(is_someone_else).unwrap_or(&before.holder).clone(),
            ..before.clone()
        })
    }

    /// Whether it gives this booking a set price that it does not have, or takes one away.
    pub(super) fn sets_price_of(&self, booking: &Booking) -> bool {
        let present = booking.agreement.set_price.as_ref().map(|_| booking.price.total);
        self.price.applied_to(&present) != present
    }

    /// The same for two requests that ask for the same. It is stored, so it must stay the same across releases.
    pub(super) fn digest(&self, request: &ChangeRequest) -> u64 {
        fn shown<T: Clone + ToString>(update: &Update<T>) -> Option<String> {
            match update {
                Update::Keep => None,
                Update::Clear => Some(String::new()),
                Update::Set(value) => Some(value.to_string()),
            }
        }
        let seconds = |moment: Moment| moment.seconds().to_string();
        let price = self.price.applied_to(&None).map(|price| price.minor().to_string());
        let fields = [
            Some(format!(
                "{} {} {} {}",
                self.named.id, request.scope as u8, request.skip_unavailable, request.overriding
            )),
            self.room.as_ref().map(ToString::to_string),
            self.start.map(seconds),
            self.minutes.map(|_| seconds(self.named_interval.end())),
            shown(&self.title),
            shown(&self.attendees),
            self.quantity.map(|quantity| quantity.to_string()),
            self.extras.as_ref().map(|ids| ids.join("\n")),
            self.holder.as_ref().map(|holder| holder.member_id().map_or(String::new(), |id| id.0.to_string())),
            self.holder.as_ref().and_then(Holder::guest).map(str::to_owned),
            (self.price != Update::Keep).then(|| price.unwrap_or_default()),
        ];
        // This byte is in no UTF-8, so a missing field differs from every text.
        let fields = fields.iter().map(|field| field.as_ref().map_or(&[0xFE][..], String::as_bytes));
        digest(fields.chain(request.unit.map(str::as_bytes)))
    }
}
