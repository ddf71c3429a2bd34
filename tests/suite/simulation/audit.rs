//! The promises, checked naively and without the domain's own rules.

use std::collections::BTreeMap;

use reservo_domain::{
    Action, BillLine, Booking, BookingFilter, BookingId, Desk, Event, Identity, Interval, Kind, Ledger, Member,
    MemberFilter, Moment, Result, Venue,
};

use super::calls::{ALLOWANCE_MINUTES, Call, PEOPLE};

/// All that is stored.
#[derive(Debug, PartialEq)]
pub struct State {
    /// In the order in which they were made.
    pub bookings: Vec<Booking>,
    pub lines: Vec<BillLine>,
    events: Vec<Event>,
    members: Vec<Member>,
    venue: String,
}

impl State {
    pub fn read(venue: &Venue, ledger: &dyn Ledger, now: Moment) -> Self {
        let (mut bookings, mut lines) = (ledger.bookings(&BookingFilter::ALL).unwrap(), Vec::new());
        bookings.sort_by_key(|booking| booking.id);
        let desk = Desk::open(venue, ledger, &Identity::FrontDesk, now).unwrap();
        desk.bill_lines(Interval::ALL, &mut |line| lines.push(line)).unwrap();
        let events =
            bookings.iter().filter(|it| it.revision > 1).flat_map(|it| ledger.history(it.id).unwrap()).collect();
        Self {
            bookings,
            lines,
            events,
            members: ledger.members(&MemberFilter::ALL).unwrap(),
            venue: venue.source().into(),
        }
    }
}

#[derive(Default)]
pub struct Auditor {
    /// The most that cancelling has been seen to cost, since staff last stepped in.
    fee_floors: BTreeMap<BookingId, i128>,
}

impl Auditor {
    pub fn check(
        &mut self,
        venue: &Venue,
        now: Moment,
        step: (&Identity, &Call, &Result<String>),
        before: &State,
        after: &State,
    ) {
        let (caller, call, outcome) = step;
        check_units(venue, now, call, before, after);
        check_bills(venue, now, before, after);
        self.check_fees(now, call, before, after);
        if let Identity::Member(email) = caller
            && email.as_str() != PEOPLE[0]
        {
            let seen = if let Err(reservo_domain::Error::UnknownBooking { .. }) = outcome {
                String::new()
            } else {
                format!("{outcome:?}")
            };
            let others = after.bookings.iter().filter(|booking| booking.holder.member() != Some(email));
            let ids = others.map(|booking| booking.id.to_string());
            let names = PEOPLE.iter().filter(|other| **other != email.as_str()).map(ToString::to_string);
            for private in ids.chain(names).chain(["secret of staff".into()]) {
                assert!(!seen.contains(&private), "{email} saw {private} in {seen}");
            }
        }
    }

    fn check_fees(&mut self, now: Moment, call: &Call, before: &State, after: &State) {
        for (old, new) in before.bookings.iter().zip(&after.bookings) {
            let floor = self.fee_floors.entry(old.id).or_default();
            if (call.is_privileged() && old != new)
                || (old.terms.change_notice_minutes.is_some() && now <= old.interval.start().minus(360))
            {
                *floor = 0;
                continue;
            }
            *floor = fee(old, now).max(*floor);
            assert!(fee(new, now) >= *floor, "{call:?} beat a fee of {floor}: {old:?} became {new:?}");
        }
    }
}

/// The fee that was paid, or that cancelling now would cost, under the steps of `Plan`.
fn fee(booking: &Booking, now: Moment) -> i128 {
    let (total, notice) = (booking.price.total.minor(), booking.interval.start().seconds() - now.seconds());
    match booking.cancellation() {
        Some(cancellation) => total - cancellation.refund.minor(),
        None if notice > 0 && (notice >= 48 * 3600 || now <= booking.made_at.plus(5)) => 0,
        None if notice >= 3 * 3600 => total - (total * 40 + 50) / 100,
        None => total,
    }
}

fn check_units(venue: &Venue, now: Moment, call: &Call, before: &State, after: &State) {
    let live: Vec<_> = after.bookings.iter().filter(|booking| booking.is_confirmed()).collect();
    let buffer = |booking: &Booking, part: &str| {
        [&*booking.room, part].map(|id| venue.room(id).unwrap().buffer_minutes).into_iter().max().unwrap()
    };
    for booking in &live {
        let room = venue.room(&booking.room).unwrap();
        let needed = match (room.joins.len(), booking.kind) {
            (0, Kind::Block) => room.count.unwrap_or(1) as usize,
            (0, Kind::Booking) => booking.quantity as usize,
            (parts, _) => parts,
        };
        let exists = |unit: &reservo_domain::Unit| {
            room.joins.contains(&unit.room) || (unit.room == room.id && unit.number <= room.count.unwrap_or(1))
        };
        assert!(
            booking.interval.end() <= now || (booking.units.len() == needed && booking.units.iter().all(exists)),
            "{booking:?}"
        );

        let old = before.bookings.iter().find(|old| old.id == booking.id);
        let kept_its_place = |old: &Booking| {
            old.room == booking.room && old.interval.intersect(booking.interval) == Some(booking.interval)
        };
        let was_placed = !matches!(call, Call::Apply(_)) && !old.is_some_and(kept_its_place);
        for other in live.iter().filter(|other| other.id != booking.id) {
            for unit in booking.units.iter().filter(|unit| other.units.contains(unit)) {
                let counts_buffers = was_placed && (booking.kind, other.kind) == (Kind::Booking, Kind::Booking);
                let end =
                    |it: &Booking| it.interval.end().plus(if counts_buffers { buffer(it, &unit.room) } else { 0 });
                let apart = end(booking) <= other.interval.start() || end(other) <= booking.interval.start();
                assert!(apart, "{call:?} double-booked {unit:?}: {booking:?} and {other:?}");
            }
        }
    }
}

fn check_bills(venue: &Venue, now: Moment, before: &State, after: &State) {
    let month_of = |moment| venue.zone().date(moment).first_of_month();
    let billed = |state: &State| {
        let lines = state.lines.iter().filter(|line| month_of(line.at) < month_of(now));
        let mut lines: Vec<_> = lines.map(|line| (line.at, line.booking, line.owed.total, line.owed.tax)).collect();
        lines.sort();
        lines
    };
    assert_eq!(billed(before), billed(after), "a billed month changed");

    let mut included = BTreeMap::new();
    for booking in &after.bookings {
        let charges =
            after.events.iter().filter(|event| event.booking == booking.id && event.action == Action::Charged);
        let owed = booking.price.total.minor() - booking.cancellation().map_or(0, |it| it.refund.minor());
        let lines = after.lines.iter().filter(|line| line.booking == booking.id).map(|line| line.owed.total.minor());
        assert_eq!(lines.sum::<i128>(), owed + charges.map(|event| event.amount.minor()).sum::<i128>(), "{booking:?}");
        let used = included.entry((booking.holder.member(), month_of(booking.interval.start()))).or_insert(0);
        *used += booking.price.included_minutes - booking.cancellation().map_or(0, |it| it.minutes_returned);
        assert!(*used <= ALLOWANCE_MINUTES, "the allowance is overdrawn: {booking:?}");
    }
}
