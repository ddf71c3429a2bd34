//! Showing what a new venue would do, and then applying exactly what was shown.

use super::{Applied, Conflicts, Desk, Repriced};
use crate::digest::digest;
use crate::planning::Bounds;
use crate::{Decision, Error, EventNumber, Result, Staff, Subject, Venue};

const EVENTS_AT_ONCE: u32 = 1000;

/// What a new venue would do, and whether it can be applied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VenueCheck {
    /// What applying it would answer. While there are obstacles, only its differences are known.
    pub effects: Applied,
    /// Whether it can be applied.
    pub verdict: Verdict,
}

/// Whether a new venue can be applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It can, by giving this token to [`Desk::apply_checked_venue`].
    Ready(String),
    /// It is the stored venue, letter for letter.
    Stored,
    /// It takes time from bookings, and nobody has chosen whether those are cancelled or kept.
    NeedsChoice,
    /// It cannot, and each of these lines names something that is in the way.
    Obstructed(Vec<String>),
}

impl Venue {
    /// A short text that identifies the venue's TOML. It changes with any letter of that, comments included.
    pub fn version(&self) -> String {
        format!("v{:016x}", digest([self.source().as_bytes()]))
    }
}

impl Desk<'_> {
    /// Works out what [`apply_venue`](Self::apply_venue) would do. What that would refuse is a verdict here.
    ///
    /// # Errors
    ///
    /// [`Error::VenueChanged`] if a `version` is given, and the stored venue has another.
    pub fn check_venue(
        &self,
        staff: Staff,
        new: &Venue,
        conflicts: Conflicts,
        version: Option<&str>,
    ) -> Result<VenueCheck> {
        Ok(self.try_venue(staff, new, conflicts, version, self.ledger().last_event()?)?.answer)
    }

    /// Replaces the venue if that does just what the check which gave the token showed, and answers as that check did.
    /// A venue that is stored already is left alone, so the call is safe to send again.
    ///
    /// # Errors
    ///
    /// [`Error::VenueChanged`] if the stored venue has another `version`. [`Error::CheckOutdated`] if the new venue,
    /// the bookings that it touches or the choice for them are not those of the check, or if any venue has been
    /// applied since.
    pub fn apply_checked_venue(
        &self,
        staff: Staff,
        new: &Venue,
        conflicts: Conflicts,
        version: &str,
        token: &str,
    ) -> Result<Decision<VenueCheck>> {
        let token = token.trim();
        let checked_at = token.rsplit_once('-').and_then(|(_, number)| number.parse().ok()).unwrap_or_default();
        let decision = self.try_venue(staff, new, conflicts, Some(version), checked_at)?;
        match &decision.answer.verdict {
            Verdict::Stored => Ok(decision),
            Verdict::Ready(expected) if expected == token && !self.has_venue_event_after(checked_at)? => Ok(decision),
            Verdict::Ready(_) | Verdict::NeedsChoice | Verdict::Obstructed(_) => Err(Error::CheckOutdated),
        }
    }

    /// Whether a venue was applied after that event. The texts cannot tell, as a change may have been undone.
    fn has_venue_event_after(&self, mut after: EventNumber) -> Result<bool> {
        loop {
            let events = self.ledger().events(after, EVENTS_AT_ONCE)?;
            if events.iter().any(|event| matches!(event.subject, Subject::Venue)) {
                return Ok(true);
            }
            let Some(last) = events.last() else { return Ok(false) };
            after = last.number;
        }
    }

    /// The check as made after that event. It comes with changes only if it is ready.
    fn try_venue(
        &self,
        staff: Staff,
        new: &Venue,
        conflicts: Conflicts,
        version: Option<&str>,
        checked_at: EventNumber,
    ) -> Result<Decision<VenueCheck>> {
        let unchanged = |effects, verdict| Ok(Decision::unchanged(VenueCheck { effects, verdict }));
        if new.source() == self.venue.source() {
            return unchanged(Applied::default(), Verdict::Stored);
        }
        if version.is_some_and(|version| version.trim() != self.venue.version()) {
            return Err(Error::VenueChanged);
        }
        // A venue cannot be applied in parts, so no bound may refuse it as too large.
        let desk = Desk { bounds: Bounds::NONE, ..self.clone() };
        let is_undecided = conflicts == Conflicts::Refuse;
        match desk.apply_venue(staff, new, if is_undecided { Conflicts::Keep } else { conflicts }) {
            Ok(Decision { answer, .. }) if is_undecided && !answer.conflicts.is_empty() => {
                unchanged(answer, Verdict::NeedsChoice)
            }
            Ok(decision) => Ok(decision.map(|effects| VenueCheck {
                verdict: Verdict::Ready(token(self.venue, new, conflicts, &effects, checked_at)),
                effects,
            })),
            Err(Error::VenueInUse { obstacles }) => {
                let effects = Applied { differences: self.venue.differences(new), ..Applied::default() };
                unchanged(effects, Verdict::Obstructed(obstacles))
            }
            Err(other) => Err(other),
        }
    }
}

/// A digest of both venues and of all that a check shows. Bookings that the change does not touch are not in it, so a
/// busy venue can still be changed. It ends with the number of the last event before the check.
fn token(stored: &Venue, new: &Venue, conflicts: Conflicts, effects: &Applied, checked_at: EventNumber) -> String {
    let cancels = conflicts == Conflicts::Cancel && !effects.conflicts.is_empty();
    let price_change = |Repriced { booking, total_before }: &Repriced| {
        format!("{} {} {}", booking.id, new.amount(*total_before), new.amount(booking.price.total))
    };
    let repriced: Vec<_> = effects.repriced.iter().map(price_change).collect();
    let bookings = effects.conflicts.iter().chain(&effects.warnings).chain(&repriced).map(String::as_str);
    let fields = [stored.source(), new.source(), if cancels { "cancel" } else { "keep" }].into_iter().chain(bookings);
    let number = checked_at.to_string();
    format!("t{:016x}-{number}", digest(fields.chain([&*number]).map(str::as_bytes)))
}
