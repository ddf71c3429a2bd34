//! Changes a booking or part of its series.

mod edit;
mod moves;

use self::moves::Move;
pub use self::moves::OVERRUN_MINUTES;
use super::journal::Journal;
use super::{Desk, Period, Scope};
use crate::planning::admission::{Placement, Wish};
use crate::{Booking, Decision, Error, Money, Result, Series, Unavailable};

/// What to change. Whatever is left out stays as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChangeRequest<'a> {
    /// The booking's id.
    pub booking: &'a str,
    /// How much of its series.
    pub scope: Scope,
    /// The new room's id or name.
    pub room: Option<&'a str>,
    /// The new time. A start alone keeps the length.
    pub period: Period,
    /// The new title.
    pub title: Option<&'a str>,
    /// The new head count.
    pub attendees: Option<u32>,
    /// The new extras. An empty list clears them.
    pub extras: Option<&'a [String]>,
    /// The new total that was agreed, of all that the scope covers. Any other is refused.
    pub expected_total: Option<&'a str>,
    /// Leaves the occurrences that cannot be changed as they are, where otherwise none is changed.
    pub skip_unavailable: bool,
    /// Staff lift the venue's rules and the lock, but never the grid or a clash.
    pub overriding: bool,
}

/// The answer to changing.
#[derive(Clone, Debug)]
pub struct Changed {
    /// The named booking.
    pub booking: Booking,
    /// How many were changed.
    pub count: usize,
    /// The occurrences that were skipped, by the start that they would have had.
    pub unavailable: Vec<Unavailable>,
    /// What is owed more, or less.
    pub price_difference: Money,
    /// The request repeated the last change of its series, and was not looked at again.
    pub is_repeat: bool,
}

impl Desk<'_> {
    /// Moves, extends, shortens or edits a booking, or part of its series. Asking for what already is changes nothing.
    pub fn change(&self, request: &ChangeRequest) -> Result<Decision<Changed>> {
        if request.overriding {
            self.require_staff("override the venue's rules")?;
        }
        let named = self.visible_booking(request.booking)?;
        if !named.is_confirmed() {
            return Err(Error::BookingCancelled { id: named.id });
        }
        let edit = self.edit(&named, request)?;
        let expected_total = request.expected_total.map(|total| self.money("expected_total", total)).transpose()?;
        let mut answer = Changed {
            booking: named.clone(),
            count: 0,
            unavailable: Vec::new(),
            price_difference: Money::ZERO,
            is_repeat: false,
        };

        // Moving by days is not the same the second time, so a series remembers its last change.
        let series = named.series.map(|id| self.ledger.series(id)).transpose()?.flatten();
        let fingerprint = edit.fingerprint(&named, request);
        if series.as_ref().is_some_and(|series| series.last_change.as_ref() == Some(&fingerprint)) {
            return Ok(Decision::unchanged(Changed { is_repeat: true, ..answer }));
        }

        let mut targets = self.in_scope(&named, request.scope)?;
        targets.retain(|it| it.is_confirmed() && (it.id == named.id || !it.has_ended(self.now)));
        let (count, mut moves, mut unchanged_total) = (targets.len(), Vec::new(), Money::ZERO);
        for before in targets {
            match edit.apply(self, &named, &before) {
                Ok(after) if after == before => unchanged_total += before.price.total,
                Ok(after) => moves.push(self.prepare(before, after, request.overriding)?),
                Err(unavailable) => answer.unavailable.push(*unavailable),
            }
        }

        let party = self.party_of(&named)?;
        let wishes: Vec<Wish> = moves.iter().map(|it| it.wish(&party, request.overriding)).collect();
        let (placements, mut failures) = self.decide_moves(&wishes, request.skip_unavailable)?;
        let named_fails = failures.keys().any(|index| moves[*index].before.id == named.id);
        if count == 1
            && let Some((index, error)) = failures.pop_first()
        {
            return Err(self.explain(error, &wishes[index])?);
        }
        let failed = failures.into_iter().map(|(index, error)| self.unavailable(wishes[index].interval.start(), error));
        answer.unavailable.extend(self.redact(failed.collect()));
        answer.unavailable.sort_by(|a, b| a.start.cmp(&b.start));
        if named_fails || !(answer.unavailable.is_empty() || request.skip_unavailable) {
            return Err(Error::SeriesUnavailable { count, unavailable: answer.unavailable });
        }
        if placements.is_empty() {
            return Ok(Decision::unchanged(answer));
        }
        self.check_total(expected_total, unchanged_total + placements.values().map(|it| it.price.total).sum())?;

        let mut journal = Journal::new(self);
        for (index, Placement { units, price, paid_minutes }) in placements {
            let Move { before, after, .. } = &moves[index];
            let after = Booking { units, price, paid_minutes, ..after.clone() };
            answer.count += 1;
            answer.price_difference += price.total - before.price.total;
            let note = what_changed(before, &after);
            let changed = journal.change(before.clone(), after, note)?;
            if changed.id == named.id {
                answer.booking = changed;
            }
        }
        journal.changes.series.extend(series.map(|series| Series { last_change: Some(fingerprint), ..series }));
        Ok(journal.close(answer))
    }
}

fn what_changed(before: &Booking, after: &Booking) -> String {
    let differences = [
        ("room", before.room != after.room),
        ("start", before.interval.start() != after.interval.start()),
        ("length", before.interval.minutes() != after.interval.minutes()),
        ("title", before.title != after.title),
        ("attendees", before.attendees != after.attendees),
        ("extras", before.extras != after.extras),
    ];
    differences.iter().filter(|(_, differs)| *differs).map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}
