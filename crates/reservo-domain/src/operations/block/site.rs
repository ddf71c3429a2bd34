//! Blocks all that is not blocked yet at a site. On each date, either all of that is blocked or none is.

use std::collections::BTreeSet;

use super::{BlockRequest, withdraw};
use crate::operations::book::{Grouping, Order};
use crate::operations::journal::Journal;
use crate::operations::{Booked, Desk, SeriesOutcome};
use crate::planning::{Draft, Outcome, Placement, Planner, Timetable};
use crate::{Booking, BookingId, Customer, Decision, Error, Interval, Kind, Money, Result, Site, Unit, text};

type Blocks<'a> = Vec<(Draft<'a>, Placement)>;

impl Desk<'_> {
    pub(super) fn block_site(&self, site: &Site, request: &BlockRequest) -> Result<Decision<Booked>> {
        let interval = request.period.interval(self.venue.zone())?;
        // A joined room is blocked through its parts.
        let rooms = self.venue.rooms().iter().filter(|room| room.is_at(site) && room.joins.is_empty());
        let drafts: Vec<_> = rooms.map(|room| Draft::new(Kind::Block, room, interval, Customer::Guest(None))).collect();
        let no_rooms = || Error::argument("site", format!("names {}, which has no rooms to block", site.name));
        let first = *drafts.first().ok_or_else(no_rooms)?;
        let order = self.order(first, text::clean("title", request.title)?, request.repeat, request.except)?;
        let dates = &order.dates;

        let units: usize = drafts.iter().map(Draft::units_needed).sum();
        self.bounds.check_units(dates.each.iter().map(|_| units))?;
        let mut planner = Planner::new(self.scene(), drafts.iter().map(|it| it.room), dates.span(), first.customer)?;
        planner.check_work(dates.intervals(), dates.each.len() * units)?;
        let standing = standing_blocks(&planner.timetable, &drafts, &order);
        let in_the_way = self.make_way(&mut planner, &drafts, dates, request)?;
        let outcome = planner.decide_each(&dates.each, units, |planner, interval| {
            let missing = drafts.iter().flat_map(|it| missing_parts(&planner.timetable, Draft { interval, ..*it }));
            let blocks = decide_together(planner, site, missing)?;
            blocks.iter().for_each(|(draft, placement)| planner.take(draft, placement, None));
            Ok(blocks)
        })?;
        let Outcome { placed, unavailable } = self.accept(outcome, &order, request.skip_unavailable)?;
        let blocked: Vec<_> = placed.iter().map(|(time, _)| *time).collect();
        let mut blocks: Blocks = placed.into_iter().flat_map(|(_, blocks)| blocks).collect();
        // The scope `following` reaches all of them only from the earliest.
        blocks.sort_by_key(|(draft, _)| draft.interval.start());
        self.bounds.check_units(blocks.iter().map(|(draft, _)| draft.units_needed()))?;

        let earlier = self.blocked_before(&order, &standing)?;
        let not_in_rule = order.sum(0, Money::ZERO, Vec::new()).map(|sum| sum.not_in_rule).unwrap_or_default();
        let sum = |count| Some(SeriesOutcome { count, total: Money::ZERO, unavailable, not_in_rule });
        if blocks.is_empty() {
            let series = sum(earlier.len());
            let booking = earlier.into_iter().next().ok_or_else(|| taken(site, standing))?;
            return Ok(Decision::unchanged(Booked { booking, already_booked: true, series, cancelled: Vec::new() }));
        }

        // One room's series may have the same dates, and a shorter block of the site the same start.
        let is_this_block = are_side_by_side(&earlier) && earlier.iter().any(|it| blocked.contains(&it.interval));
        let (grouping, kept) = match earlier.first().and_then(|block| block.series).filter(|_| is_this_block) {
            Some(series) => (Grouping::Joining(series), earlier.len()),
            None => (Grouping::NewSeries, 0),
        };
        let series = sum(kept + blocks.len());
        let mut journal = Journal::new(self);
        let cancelled = withdraw(&mut journal, in_the_way, &blocked)?;
        let booking = order.write(&mut journal, blocks, grouping)?;
        journal.close(Booked { booking, already_booked: false, series, cancelled })
    }

    /// Those of the standing blocks that an earlier copy of this order could have made, by start. They are one series.
    fn blocked_before(&self, order: &Order, standing: &BTreeSet<BookingId>) -> Result<Vec<Booking>> {
        if self.is_new_wish {
            return Ok(Vec::new());
        }
        let times = Interval::merge(order.dates.intervals().collect());
        let mut blocks = self.ledger().bookings_by_id(&Vec::from_iter(standing.iter().copied()))?;
        blocks.retain(|block| block.title == order.title && Interval::subtract(&[block.interval], &times).is_empty());
        for id in BTreeSet::from_iter(blocks.iter().filter_map(|block| block.series)).into_iter().rev() {
            if self.ledger().series(id)?.is_some_and(|series| order.has_dates_of(&series)) {
                blocks.retain(|block| block.series == Some(id));
                blocks.sort_by_key(|block| (block.interval.start(), block.id));
                return Ok(blocks);
            }
        }
        Ok(Vec::new())
    }
}

/// Whether any of a series' blocks, which come by start, run at the same time. Those of a site do.
pub(in crate::operations) fn are_side_by_side(blocks: &[Booking]) -> bool {
    blocks.array_windows().any(|[one, next]| one.units != next.units && one.interval.overlaps(next.interval))
}

/// The stored blocks of these rooms during the order's times.
fn standing_blocks(timetable: &Timetable, drafts: &[Draft], order: &Order) -> BTreeSet<BookingId> {
    let claims_at = |time| drafts.iter().flat_map(move |draft| timetable.claims_on(draft.room, time));
    let claims = order.dates.intervals().flat_map(claims_at);
    claims.filter(|claim| claim.kind == Kind::Block).filter_map(|claim| claim.booking).collect()
}

/// What is not blocked yet of a room's block. Where its units differ in that, each gets blocks of its own.
fn missing_parts<'a>(timetable: &Timetable, whole: Draft<'a>) -> Vec<Draft<'a>> {
    let gaps_of = |(unit, _): &(Unit, u32)| {
        let blocks = timetable.claims(unit, whole.interval).iter().filter(|claim| claim.kind == Kind::Block);
        let blocked = Interval::merge(blocks.map(|claim| claim.interval).collect());
        (Some(unit.number), Interval::subtract(&[whole.interval], &blocked))
    };
    let mut gaps: Vec<_> = whole.possible_units().iter().map(gaps_of).collect();
    if gaps.array_windows().all(|[(_, one), (_, next)]| one == next) {
        gaps = Vec::from_iter(gaps.pop().map(|(_, times)| (None, times)));
    }
    let parts = |(unit, times): (_, Vec<_>)| times.into_iter().map(move |interval| Draft { unit, interval, ..whole });
    gaps.into_iter().flat_map(parts).collect()
}

/// All of one date's blocks, or a refusal that names what is in the way of any of them.
fn decide_together<'a>(planner: &Planner, site: &Site, drafts: impl Iterator<Item = Draft<'a>>) -> Result<Blocks<'a>> {
    let mut placed = Vec::new();
    let mut in_the_way: Option<BTreeSet<_>> = None;
    for draft in drafts {
        match planner.decide(&draft) {
            Ok(placement) => placed.push((draft, placement)),
            Err(Error::RoomTaken { conflicts, .. }) => in_the_way.get_or_insert_default().extend(conflicts),
            Err(refusal) => return Err(refusal),
        }
    }
    in_the_way.map_or(Ok(placed), |conflicts| Err(taken(site, conflicts)))
}

fn taken(site: &Site, conflicts: BTreeSet<BookingId>) -> Error {
    Error::RoomTaken {
        room: format!("A room at {}", site.name),
        by_buffer: false,
        conflicts: Vec::from_iter(conflicts),
        alternatives: Vec::new(),
    }
}
