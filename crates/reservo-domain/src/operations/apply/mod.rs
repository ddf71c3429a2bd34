//! Replacing the venue without orphaning or double-booking anything, or billing for what it withdraws.

mod accounts;

use std::collections::BTreeMap;

use super::journal::{Journal, Record};
use super::{Desk, Repriced};
use crate::planning::Timetable;
use crate::{
    Action, Booking, Decision, Error, FreeExit, Holder, Interval, Kind, Result, Room, Staff, StatusFilter, Subject,
    Unit, Venue,
};

/// What to do with the bookings whose time a new venue closes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conflicts {
    /// The venue is refused with [`Error::VenueConflicts`], which names them.
    #[default]
    Refuse,
    /// They are cancelled with a full refund, and so are those of rooms and units that it retires.
    Cancel,
    /// They stay, and are free to cancel.
    Keep,
}

/// The answer to replacing the venue.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Applied {
    /// One line for each key that differs.
    pub differences: Vec<String>,
    /// Bookings to come that the new rules would not allow. They stay as they are. Also what becomes of this month's fees.
    pub warnings: Vec<String>,
    /// One line, with its holder, for each booking that was cancelled or kept as [`Conflicts`] said.
    pub conflicts: Vec<String>,
    /// The bookings that got included minutes from a larger allowance.
    pub repriced: Vec<Repriced>,
}

/// Problems, each with the first few things that have it.
#[derive(Default)]
struct Findings(BTreeMap<String, (usize, Vec<String>)>);

impl Findings {
    fn note(&mut self, problem: String, example: impl ToString) {
        let (count, examples) = self.0.entry(problem).or_default();
        *count += 1;
        if examples.len() < 5 {
            examples.push(example.to_string());
        }
    }

    fn into_lines(self) -> Vec<String> {
        let line = |(problem, (count, examples)): (String, (usize, Vec<String>))| match count - examples.len() {
            0 => format!("{problem}: {}", examples.join(", ")),
            more => format!("{problem}: {} and {more} more", examples.join(", ")),
        };
        self.0.into_iter().map(line).collect()
    }
}

/// What a new venue would do to the bookings to come.
#[derive(Default)]
struct Survey {
    obstacles: Findings,
    warnings: Findings,
    conflicts: Vec<Booking>,
    /// Bookings as they are, with the units that they would have.
    reseated: Vec<(Booking, Vec<Unit>)>,
    /// Bookings whose time was closed, and is open again.
    reopened: Vec<Booking>,
}

impl Desk<'_> {
    /// Replaces the venue. Bookings keep their times, prices and terms, and follow their rooms' new parts.
    ///
    /// # Errors
    ///
    /// [`Error::VenueInUse`] or [`Error::VenueConflicts`], which name all that is in the way.
    pub fn apply_venue(&self, staff: Staff, new: &Venue, conflicts: Conflicts) -> Result<Decision<Applied>> {
        let desk = Desk { venue: new, ..self.clone() };
        let mut survey = Survey::default();
        self.check_currency_and_tiers(new, &mut survey.obstacles)?;
        for booking in self.all_bookings(staff, Interval::since(self.now), StatusFilter::Confirmed) {
            self.survey(new, booking?, conflicts, &mut survey);
        }
        desk.check_reseated(&mut survey, conflicts)?;
        let obstacles = survey.obstacles.into_lines();
        if !obstacles.is_empty() {
            return Err(Error::VenueInUse { obstacles });
        }
        let named: Vec<_> = survey.conflicts.iter().map(|booking| self.with_holder(booking)).collect();
        if conflicts == Conflicts::Refuse && !named.is_empty() {
            return Err(Error::VenueConflicts { bookings: named });
        }

        let mut journal = Journal::new(&desk);
        journal.changes().venue = Some(Box::new(new.clone()));
        journal.changes().books = Some(desk.books());
        if new.source() != self.venue.source() {
            journal.event(self.actor.reference(), Subject::Venue, None)?;
        }
        for (before, units) in survey.reseated {
            journal.replace(before.clone(), Booking { units, ..before });
        }
        for booking in &survey.reopened {
            let booking = journal.latest(booking).clone();
            journal.replace(booking.clone(), Booking { free_exit: Some(FreeExit::Disturbed), ..booking });
        }
        for booking in &survey.conflicts {
            let booking = journal.latest(booking).clone();
            match conflicts {
                Conflicts::Cancel => journal.withdraw(booking, "The venue withdrew the room")?,
                Conflicts::Keep | Conflicts::Refuse => desk.free_to_cancel(&mut journal, booking)?,
            }
        }
        self.offer_larger_allowances(staff, new, &mut journal)?;
        let answer = Applied {
            differences: self.venue.differences(new),
            warnings: survey.warnings.into_lines().into_iter().chain(self.fee_warnings(new)?).collect(),
            conflicts: named,
            repriced: std::mem::take(&mut journal.repriced),
        };
        journal.close(answer)
    }

    fn survey(&self, new: &Venue, booking: Booking, conflicts: Conflicts, survey: &mut Survey) {
        let room = new.room_by_id(&booking.room);
        let units = room.and_then(|room| units_in(room, self.venue.room_by_id(&booking.room), &booking));
        let is_withdrawn = room.is_some_and(|room| self.is_withdrawn(new, room, &booking));
        if conflicts == Conflicts::Cancel && (is_withdrawn || units.is_none()) {
            return survey.conflicts.push(booking);
        }
        if new.zone().name() != self.venue.zone().name() {
            let zone = self.venue.zone().name();
            survey
                .obstacles
                .note(format!("the time zone must stay {zone} while there are bookings to come"), booking.id);
        }
        let (room, units) = match room.zip(units) {
            Some(seat) => seat,
            None => {
                let loss = if room.is_some() { "loses units that have" } else { "is removed, but has" };
                return survey
                    .obstacles
                    .note(format!("the room `{}` {loss} bookings to come", booking.room), booking.id);
            }
        };
        if is_withdrawn {
            survey.conflicts.push(booking.clone());
        } else {
            warn(new, room, &booking, &mut survey.warnings);
        }
        if booking.free_exit == Some(FreeExit::Withdrawn) && is_open_for(new, room, &booking) {
            survey.reopened.push(booking.clone());
        }
        if units != booking.units {
            survey.reseated.push((booking, units));
        }
    }

    /// Whether the new venue closes some of the time that is left of the booking. Staff may have booked time that was
    /// outside the hours already, and that stands unless its whole day is now closed.
    fn is_withdrawn(&self, new: &Venue, room: &Room, booking: &Booking) -> bool {
        let rest = booking.interval.intersect(Interval::since(self.now)).filter(|_| booking.kind == Kind::Booking);
        let Some(rest) = rest else { return false };
        let open = open_for(new, room, booking, rest);
        if open == [rest] {
            return false;
        }
        let old = self.venue.room_by_id(&booking.room);
        let was_open = old.map(|old| open_for(self.venue, old, booking, rest));
        let was_closed = |date| old.is_some_and(|old| self.venue.is_closed_on(old, date));
        let is_newly_closed = |date| new.is_closed_on(room, date) && !was_closed(date);
        !Interval::subtract(&was_open.unwrap_or_default(), &open).is_empty()
            || new.zone().day_parts(rest).any(|part| is_newly_closed(part.date))
    }

    fn with_holder(&self, booking: &Booking) -> String {
        let holder = match &booking.holder {
            _ if booking.kind == Kind::Block => "a block",
            Holder::Member(member) => member.email.as_str(),
            Holder::Guest(guest) => guest.name.as_deref().unwrap_or("a guest"),
        };
        format!("{}: {}, {}, {holder}", booking.id, booking.room, self.venue.zone().describe(booking.interval))
    }

    fn check_reseated(&self, survey: &mut Survey, conflicts: Conflicts) -> Result<()> {
        let Survey { reseated, obstacles, .. } = survey;
        let cancelled = survey.conflicts.iter().filter(|_| conflicts == Conflicts::Cancel);
        let Some(window) = reseated.iter().map(|(booking, _)| booking.interval).reduce(Interval::spanning) else {
            return Ok(());
        };
        let rooms = reseated.iter().map(|(booking, _)| self.venue.room(&booking.room)).collect::<Result<Vec<_>>>()?;
        let mut timetable = Timetable::read(&self.scene(), rooms.iter().copied(), window)?;
        reseated.iter().map(|(booking, _)| booking).chain(cancelled).for_each(|booking| timetable.vacate(booking));
        for ((booking, units), room) in reseated.iter().zip(rooms) {
            match units.iter().find_map(|unit| timetable.claims(unit, booking.interval).first()?.booking) {
                Some(other) => obstacles.note(
                    format!("the new parts or units of `{}` would be double-booked", room.id),
                    format!("{} with {other}", booking.id),
                ),
                None => timetable.occupy(room, units, Some(booking.id), booking.kind, booking.interval),
            }
        }
        Ok(())
    }

    fn free_to_cancel(&self, journal: &mut Journal, booking: Booking) -> Result<()> {
        let open = open_for(self.venue, self.venue.room(&booking.room)?, &booking, booking.interval);
        let can_begin = !booking.has_begun(self.now) && open.iter().any(|it| it.contains(booking.interval.start()));
        let free_exit = Some(if can_begin { FreeExit::Disturbed } else { FreeExit::Withdrawn });
        let note = Some("terms: free to cancel, as the venue has closed this time".into());
        let record = Record { by: self.actor.reference(), action: Action::Changed, note, on_the_bill: "Closed" };
        journal.update(booking.clone(), Booking { free_exit, ..booking }, record)
    }
}

/// When the room is open inside the window, to the tier that the booking is under.
fn open_for(venue: &Venue, room: &Room, booking: &Booking, window: Interval) -> Vec<Interval> {
    venue.open_under(&booking.agreement.tier, room, window)
}

fn is_open_for(venue: &Venue, room: &Room, booking: &Booking) -> bool {
    open_for(venue, room, booking, booking.interval) == [booking.interval]
}

/// What the booking occupies in the room as it will be, or `None` if that no longer exists.
fn units_in(room: &Room, old: Option<&Room>, booking: &Booking) -> Option<Vec<Unit>> {
    let mut all: Vec<Unit> = room.units.iter().map(|(unit, _)| unit.clone()).collect();
    all.sort_unstable();
    let was_joined = booking.units.iter().any(|unit| unit.room != room.id);
    let blocks_one_unit = old.is_some_and(|old| old.unit_blocked_by(booking).is_some());
    match booking.kind {
        Kind::Block if !blocks_one_unit => Some(all),
        Kind::Booking if !room.joins.is_empty() => (booking.quantity == 1).then_some(all),
        Kind::Booking if was_joined => Some(all.into_iter().take(1).collect()),
        Kind::Booking | Kind::Block => {
            let follow = |unit: &Unit| {
                let number = old.map_or(Some(unit.number), |old| room.successor_of(old, unit.number))?;
                Some(Unit { number, ..unit.clone() }).filter(|unit| all.binary_search(unit).is_ok())
            };
            let mut units: Vec<Unit> = booking.units.iter().map(follow).collect::<Option<_>>()?;
            units.sort_unstable();
            Some(units)
        }
    }
}

fn warn(venue: &Venue, room: &Room, booking: &Booking, warnings: &mut Findings) {
    let sessions = venue.sessions(room, booking.interval);
    let problems = [
        ("are not whole sessions", sessions.is_some_and(|sessions| !sessions.is_whole(booking.interval))),
        ("are outside the opening hours", !is_open_for(venue, room, booking)),
        ("have more attendees than their room holds", booking.attendees > Some(room.capacity * booking.quantity)),
        ("have an extra that is not offered", booking.extras.iter().any(|id| venue.extra(id).is_none())),
    ];
    for (problem, _) in problems.iter().filter(|(_, applies)| *applies && booking.kind == Kind::Booking) {
        warnings.note(format!("these bookings stay, but {problem}"), booking.id);
    }
}
