//! What members have to come, and what they have used of their weekly quotas and included minutes around one window.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::{Funds, Scene};
use crate::time::week_of;
use crate::{Interval, LedgerError, Member, MemberId, Month, Tier};

/// Minutes that are counted on one day. Those of a booking that is about to move are taken off again.
#[derive(Clone, Copy)]
pub(super) struct DayMinutes {
    pub day: Date,
    pub quota_minutes: i64,
}

#[derive(Clone)]
pub(super) struct Meter {
    window: Interval,
    /// Only members whose minutes count for something are here.
    members: BTreeMap<MemberId, Vec<DayMinutes>>,
    /// The unit-days that each member who has been read has to come.
    upcoming: BTreeMap<MemberId, u64>,
    pub funds: Funds,
}

impl Meter {
    pub(super) fn new(window: Interval) -> Self {
        Self { window, members: BTreeMap::new(), upcoming: BTreeMap::new(), funds: Funds::default() }
    }

    /// Reads what the member has used, unless that is known.
    pub(super) fn read(&mut self, scene: &Scene, member: &Member) -> Result<(), LedgerError> {
        if self.upcoming.contains_key(&member.id) {
            return Ok(());
        }
        self.upcoming.insert(member.id, scene.ledger.upcoming(member.id, scene.now)?);
        let first = scene.local(self.window.start()).date();
        let last = scene.local(self.window.end()).date();
        self.funds.read_for(scene, member, Month::of(first)..=Month::of(last))?;
        let has_closed_months = self.funds.read_closings(scene, Month::of(first))?;
        let is_metered = |tier: &Tier| tier.included_minutes > 0 || tier.max_minutes_per_week.is_some();
        let mut tiers = member.plans.iter().map(|plan| scene.venue.tier_by_id(&plan.tier));
        if !has_closed_months && !tiers.any(|tier| tier.is_none_or(is_metered)) {
            return Ok(());
        }
        let days = first.first_of_month().min(*week_of(first).start())..=last.last_of_month().max(*week_of(last).end());
        let usage = scene.ledger.usage(member.id, days)?;
        self.funds.note_usage(member.id, &usage);
        let counted_days =
            usage.iter().map(|usage| DayMinutes { day: usage.day, quota_minutes: usage.quota_minutes.into() });
        self.members.insert(member.id, counted_days.collect());
        Ok(())
    }

    pub(super) fn count(&mut self, member: MemberId, counted: DayMinutes) {
        self.members.entry(member).and_modify(|counted_days| counted_days.push(counted));
    }

    pub(super) fn count_upcoming(&mut self, member: MemberId, unit_days: i64) {
        self.upcoming.entry(member).and_modify(|sum| *sum = sum.saturating_add_signed(unit_days));
    }

    pub(super) fn upcoming(&self, member: MemberId) -> u64 {
        self.upcoming.get(&member).copied().unwrap_or(0)
    }

    pub(super) fn quota_minutes(&self, member: MemberId, week: RangeInclusive<Date>) -> u64 {
        let counted_days = self.members.get(&member).into_iter().flatten().filter(|it| week.contains(&it.day));
        counted_days.map(|counted| counted.quota_minutes).sum::<i64>().try_into().unwrap_or(0)
    }
}
