//! Replacing the venue without orphaning or double-booking anything.

use std::collections::BTreeMap;

use super::Desk;
use crate::planning::planner::Planner;
use crate::{
    Booking, BookingFilter, ChangeSet, Decision, Error, Interval, Kind, MemberFilter, Moment, Result, Room,
    StatusFilter, Unit, Venue,
};

/// The answer to replacing the venue.
#[derive(Clone, Debug)]
pub struct Applied {
    /// One line for each key that differs.
    pub differences: Vec<String>,
    /// Bookings to come that the new rules would not allow. They stay as they are.
    pub warnings: Vec<String>,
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

impl Desk<'_> {
    /// Replaces the venue. Bookings keep their times, prices and terms, and follow their rooms' new parts. For staff.
    ///
    /// # Errors
    ///
    /// [`Error::VenueInUse`], which names all that is in the way.
    pub fn apply_venue(&self, new: &Venue) -> Result<Decision<Applied>> {
        self.require_staff("change the venue")?;
        let (mut obstacles, mut warnings, mut reseated) = (Findings::default(), Findings::default(), Vec::new());
        if new.currency() != self.venue.currency() {
            for booking in self.ledger.bookings(&BookingFilter { limit: 1, ..BookingFilter::ALL })? {
                let currency = self.venue.currency().code();
                obstacles
                    .note(format!("the currency must stay {currency} once there are bookings, such as"), booking.id);
            }
        }
        if self.venue.tiers().iter().any(|tier| new.tier(&tier.id).is_err()) {
            for member in self.ledger.members(&MemberFilter::ALL)?.iter().filter(|it| new.tier(&it.tier).is_err()) {
                obstacles.note(format!("the tier `{}` is removed, but has members", member.tier), &member.email);
            }
        }
        let window = Interval::new(self.now, Moment::MAX).unwrap_or(Interval::ALL);
        for booking in self.all_bookings(window, StatusFilter::Confirmed)? {
            let booking = booking?;
            if new.zone().name() != self.venue.zone().name() {
                let zone = self.venue.zone().name();
                obstacles.note(format!("the time zone must stay {zone} while there are bookings to come"), booking.id);
            }
            let Some(room) = new.room_by_id(&booking.room) else {
                obstacles.note(format!("the room `{}` is removed, but has bookings to come", booking.room), booking.id);
                continue;
            };
            warn(new, room, &booking, &mut warnings);
            match units_in(room, &booking) {
                None => obstacles.note(format!("`{}` loses units that have bookings to come", room.id), booking.id),
                Some(units) if units != booking.units => reseated.push((booking.clone(), Booking { units, ..booking })),
                Some(_) => {}
            }
        }
        Desk { venue: new, caller: None, ..*self }.check_reseated(&reseated, &mut obstacles)?;
        match obstacles.into_lines() {
            obstacles if !obstacles.is_empty() => Err(Error::VenueInUse { obstacles }),
            _ => Ok(Decision {
                answer: Applied { differences: self.venue.differences(new), warnings: warnings.into_lines() },
                changes: ChangeSet { venue: Some(new.clone()), replaced: reseated, ..ChangeSet::default() },
            }),
        }
    }

    fn check_reseated(&self, reseated: &[(Booking, Booking)], obstacles: &mut Findings) -> Result<()> {
        let Some(window) = reseated.iter().map(|(_, after)| after.interval).reduce(Interval::spanning) else {
            return Ok(());
        };
        let rooms = reseated.iter().map(|(_, after)| self.venue.room(&after.room)).collect::<Result<Vec<_>>>()?;
        let mut planner = Planner::new(self, rooms.iter().copied(), window)?;
        reseated.iter().for_each(|(before, _)| planner.vacate(before));
        for ((_, booking), room) in reseated.iter().zip(rooms) {
            let clash = booking.units.iter().find_map(|unit| planner.holds(unit, booking.interval).first()?.booking);
            match clash {
                Some(other) => obstacles.note(
                    format!("the new parts or units of `{}` would be double-booked", room.id),
                    format!("{} with {other}", booking.id),
                ),
                None => planner.occupy(room, &booking.units, Some(booking.id), booking.kind, booking.interval),
            }
        }
        Ok(())
    }
}

/// What the booking occupies in the room as it will be, or `None` if that no longer exists.
fn units_in(room: &Room, booking: &Booking) -> Option<Vec<Unit>> {
    let mut all: Vec<Unit> = room.units.iter().map(|(unit, _)| unit.clone()).collect();
    all.sort_unstable();
    let was_joined = booking.units.iter().any(|unit| unit.room != room.id);
    match booking.kind {
        Kind::Block => Some(all),
        Kind::Booking if !room.joins.is_empty() => (booking.quantity == 1).then_some(all),
        Kind::Booking if was_joined => Some(all.into_iter().take(1).collect()),
        Kind::Booking => {
            booking.units.iter().all(|unit| all.binary_search(unit).is_ok()).then(|| booking.units.clone())
        }
    }
}

fn warn(venue: &Venue, room: &Room, booking: &Booking, warnings: &mut Findings) {
    let problems = [
        ("are outside the opening hours", !venue.is_open(room, booking.interval)),
        ("have more attendees than their room holds", booking.attendees > Some(room.capacity * booking.quantity)),
        (
            "have an extra that is not offered",
            booking.extras.iter().any(|id| venue.extras().iter().all(|it| it.id != *id)),
        ),
    ];
    for (problem, _) in problems.iter().filter(|(_, applies)| *applies && booking.kind == Kind::Booking) {
        warnings.note(format!("these bookings stay, but {problem}"), booking.id);
    }
}
