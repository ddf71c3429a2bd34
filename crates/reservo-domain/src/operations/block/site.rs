//! Blocks all rooms of a site at once. On each date, either all are blocked or none is.

use std::collections::BTreeSet;

use super::{BlockRequest, withdraw};
use crate::operations::book::Order;
use crate::operations::journal::Journal;
use crate::operations::{Booked, Desk, SeriesOutcome};
use crate::planning::{Draft, Placement, Planner};
use crate::{
    Booking, Customer, Decision, Error, Interval, Kind, Ledger, Money, Result, RoomId, Series, Site, Unavailable, text,
};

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
        let mut earlier = Vec::new();
        for draft in drafts.iter().filter(|_| !self.is_new_wish) {
            earlier.extend(planner.twins(draft, order.title.as_deref(), dates.intervals())?);
        }
        let in_the_way = self.make_way(&mut planner, &drafts, dates, request)?;

        let (blocks, unavailable) = decide_dates(&mut planner, site, &drafts, &order, &earlier);
        let count = blocks.len() + earlier.len();
        let is_resent = blocks.is_empty() && !earlier.is_empty();
        if count == 0 || !(unavailable.is_empty() || request.skip_unavailable) {
            return Err(self.refusal(&order, unavailable)?);
        }
        let not_in_rule = order.sum(count, Money::ZERO, Vec::new()).map(|sum| sum.not_in_rule).unwrap_or_default();
        let series = Some(SeriesOutcome { count, total: Money::ZERO, unavailable, not_in_rule });
        if let Some(booking) = earlier.iter().filter(|_| is_resent).min_by_key(|block| block.id).cloned() {
            return Ok(Decision::unchanged(Booked { booking, already_booked: true, series, cancelled: Vec::new() }));
        }

        let mut journal = Journal::new(self);
        let mut blocked: Vec<_> = blocks.iter().map(|(draft, _)| draft.interval).collect();
        blocked.dedup();
        let cancelled = withdraw(&mut journal, in_the_way, &blocked)?;
        let booking = write(&mut journal, &order, blocks, &earlier)?.ok_or_else(no_rooms)?;
        journal.close(Booked { booking, already_booked: false, series, cancelled })
    }
}

/// The blocks that are still missing on the dates that can be had, and the dates that cannot.
fn decide_dates<'a>(
    planner: &mut Planner,
    site: &Site,
    drafts: &[Draft<'a>],
    order: &Order,
    earlier: &[Booking],
) -> (Blocks<'a>, Vec<Unavailable>) {
    let held: BTreeSet<(&RoomId, Interval)> = earlier.iter().map(|block| (&block.room, block.interval)).collect();
    let mut blocks = Vec::new();
    let mut unavailable = Vec::new();
    for (_, occurrence) in &order.dates.each {
        let interval = match occurrence {
            Ok(interval) => *interval,
            Err(date) => {
                unavailable.push((**date).clone());
                continue;
            }
        };
        let missing = drafts.iter().filter(|draft| !held.contains(&(&draft.room.id, interval)));
        match decide_together(planner, site, missing.map(|draft| Draft { interval, ..*draft })) {
            Ok(placed) => {
                placed.iter().for_each(|(draft, placement)| planner.take(draft, placement, None));
                blocks.extend(placed);
            }
            Err(refusal) => unavailable.push(planner.scene.unavailable(interval.start(), refusal)),
        }
    }
    (blocks, unavailable)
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
    let Some(conflicts) = in_the_way.map(Vec::from_iter) else { return Ok(placed) };
    Err(Error::RoomTaken {
        room: format!("A room at {}", site.name),
        by_buffer: false,
        conflicts,
        alternatives: Vec::new(),
    })
}

/// Stores the blocks as one series, so that one call can end or move them all, and gives the first.
fn write(journal: &mut Journal, order: &Order, blocks: Blocks, earlier: &[Booking]) -> Result<Option<Booking>> {
    let mut series = earlier.iter().find_map(|block| block.series);
    let mut first = None;
    for (draft, placement) in blocks {
        let id = journal.ledger.fresh_id()?;
        if series.is_none() {
            let record = Series::new(id, order.rule, order.dates.first.start(), order.dates.left_out.clone());
            journal.changes().series.insert(id, record);
        }
        journal.add(id, &draft, placement, order.title.clone(), Some(*series.get_or_insert(id)))?;
        first.get_or_insert(id);
    }
    Ok(first.and_then(|id| journal.changes().bookings.get(&id).cloned()))
}
