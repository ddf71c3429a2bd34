use std::collections::BTreeMap;

use super::journal::Journal;
use super::planner::Planner;
use super::request;
use super::rules::{Placement, Replacing, Wish};
use super::{Desk, Period, Scope};
use crate::time::add_days;
use crate::{Booking, Decision, Error, Extra, Interval, Kind, Moment, Money, Result, Room, Series, Unavailable, text};

/// For so long after its end, a meeting that runs over can still be extended.
const OVERRUN_MINUTES: u32 = 30;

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

/// What a request names, resolved against the named booking.
struct Edit<'a> {
    room: Option<&'a Room>,
    named_interval: Interval,
    start: Option<Moment>,
    minutes: Option<u32>,
    title: Option<String>,
    attendees: Option<u32>,
    extras: Option<Vec<String>>,
}

/// One occurrence as it is, and as it should be but for its units and price.
struct Move<'a> {
    before: Booking,
    after: Booking,
    room: &'a Room,
    extras: Vec<&'a Extra>,
}

/// For each move, by its place in the list.
type Outcomes = (BTreeMap<usize, Placement>, BTreeMap<usize, Error>);

impl<'a> Desk<'a> {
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

    fn edit(&self, named: &Booking, request: &ChangeRequest) -> Result<Edit<'a>> {
        let (period, attendees) = (request.period, request::attendees(request.attendees)?);
        let start = period.start.unwrap_or(named.interval.start());
        let named_interval = match period.has_length() {
            true => Period { start: Some(start), ..period }.interval()?,
            false => Period::lasting(start, named.interval.minutes()).interval()?,
        };
        let extras = request.extras.map(|ids| self.extras(ids, attendees.or(named.attendees))).transpose()?;
        if named.kind == Kind::Block && (attendees.is_some() || extras.as_ref().is_some_and(|it| !it.is_empty())) {
            return Err(Error::argument("booking_id", "names a block, which has no attendees or extras"));
        }
        Ok(Edit {
            room: request.room.map(|room| self.venue.room(room)).transpose()?,
            named_interval,
            start: period.start,
            minutes: period.has_length().then(|| named_interval.minutes()),
            title: text::clean("title", request.title)?,
            attendees,
            extras: extras.map(|extras| extras.iter().map(|extra| extra.id.clone()).collect()),
        })
    }

    fn prepare(&self, before: Booking, after: Booking, overriding: bool) -> Result<Move<'a>> {
        let only_runs_over = self.now <= before.interval.end().plus(OVERRUN_MINUTES)
            && after.interval.start() == before.interval.start()
            && after.interval.end() > before.interval.end()
            && after == Booking { interval: after.interval, ..before.clone() };
        if before.has_ended(self.now) && !only_runs_over {
            return Err(self.booking_over(&before));
        }
        if !overriding {
            self.check_clock(&before)?;
        }
        let room = self.venue.room(&after.room)?;
        request::quantity(room, Some(after.quantity))?;
        // An old extra that today's rules cannot price stays paid for, as long as the booking is not priced afresh.
        let stays = (&after.room, after.interval.start()) == (&before.room, before.interval.start());
        let is_same_size = (after.interval, after.attendees) == (before.interval, before.attendees);
        let keeps_price = stays && (before.is_locked(self.now) || is_same_size);
        let is_dropped =
            |id: &String| before.extras.contains(id) && self.extras(std::slice::from_ref(id), after.attendees).is_err();
        let ids: Vec<_> = after.extras.iter().filter(|id| !(keeps_price && is_dropped(id))).cloned().collect();
        let extras = self.extras(&ids, after.attendees)?;
        Ok(Move { before, after, room, extras })
    }

    /// Decides the moves together. A skipped one stays in the others' way, so they are decided again until none fails.
    fn decide_moves(&self, wishes: &[Wish], skip_unavailable: bool) -> Result<Outcomes> {
        wishes.iter().try_for_each(|wish| wish.check_size(wishes.len() > 1))?;
        let Some(window) = wishes.iter().map(|wish| wish.interval).reduce(Interval::spanning) else {
            return Ok(Outcomes::default());
        };
        let stored = Planner::new(self, wishes.iter().map(|wish| wish.room), window)?;
        let (mut failures, mut round) = (BTreeMap::new(), 0);
        loop {
            let (mut planner, mut placements) = (stored.clone(), BTreeMap::new());
            let mut moving: Vec<_> =
                wishes.iter().enumerate().filter(|(index, _)| !failures.contains_key(index)).collect();
            // When each skipped one blocks the one before it, going backwards finds them all in one round.
            let is_backwards = round > 0 && round % 2 == 0;
            if is_backwards {
                moving.reverse();
            }
            // Those that give time up go first, so that the others can have it.
            moving.sort_by_key(|(_, wish)| wish.needs_no_new_time().is_none());
            for (_, wish) in moving.iter().filter(|(_, wish)| wish.needs_no_new_time().is_none()) {
                planner.release(wish)?;
            }
            for &(index, wish) in &moving {
                match planner.decide(wish)?.outcome {
                    Ok(placement) => {
                        planner.take(wish, &placement, wish.old().map(|old| old.id))?;
                        placements.insert(index, placement);
                    }
                    Err(error) => {
                        failures.insert(index, error);
                        if skip_unavailable {
                            planner.put_back(wish)?;
                        }
                    }
                }
            }
            if (placements.len() == moving.len() && !is_backwards) || !skip_unavailable {
                return Ok((placements, failures));
            }
            round += 1;
        }
    }
}

impl Edit<'_> {
    fn apply(&self, desk: &Desk, named: &Booking, before: &Booking) -> std::result::Result<Booking, Box<Unavailable>> {
        let (zone, minutes) = (desk.venue.zone(), self.minutes.unwrap_or(before.interval.minutes()));
        let start = before.interval.start();
        let interval = match self.start.map(|start| zone.local(start).wall()) {
            _ if before.id == named.id => self.named_interval,
            Some(wall) => {
                let days = wall.date().duration_since(zone.date(named.interval.start())).as_hours() / 24;
                desk.occurrence(add_days(zone.date(start), days).to_datetime(wall.time()), minutes)?
            }
            None => Interval::new(start, start.plus(minutes)).unwrap_or(before.interval),
        };
        let is_same_set =
            |ids: &&Vec<String>| ids.len() == before.extras.len() && ids.iter().all(|id| before.extras.contains(id));
        Ok(Booking {
            interval,
            room: self.room.map_or(&before.room, |room| &room.id).clone(),
            title: self.title.clone().or_else(|| before.title.clone()),
            attendees: self.attendees.or(before.attendees),
            extras: self.extras.as_ref().filter(|ids| !is_same_set(ids)).unwrap_or(&before.extras).clone(),
            ..before.clone()
        })
    }

    fn fingerprint(&self, named: &Booking, request: &ChangeRequest) -> String {
        let (room, start) = (self.room.map(|room| &room.id), self.start.map(Moment::seconds));
        let end = self.minutes.map(|_| self.named_interval.end().seconds());
        let what = (room, start, end, &self.title, self.attendees, &self.extras);
        format!("{} {:?} {} {} {what:?}", named.id, request.scope, request.skip_unavailable, request.overriding)
    }
}

impl<'a> Move<'a> {
    fn wish(&'a self, party: &'a request::Party<'a>, overriding: bool) -> Wish<'a> {
        let Booking { kind, interval, quantity, attendees, .. } = self.after;
        let replacing = Some(Replacing { old: &self.before, other_extras: self.before.extras != self.after.extras });
        Wish {
            quantity,
            attendees,
            extras: &self.extras,
            overriding,
            replacing,
            ..Wish::new(kind, self.room, interval, party)
        }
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
