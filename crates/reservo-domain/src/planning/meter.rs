//! What members have to come, and what they have used of their weekly quotas and monthly allowances around one window.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::Scene;
use crate::time::week_of;
use crate::{Closing, Interval, LedgerError, Member, MemberId, Month, Tier};

/// Minutes that are counted on one day. Those of a booking that is about to move are taken off again.
#[derive(Clone, Copy)]
pub(super) struct DayMinutes {
    pub day: Date,
    pub quota_minutes: i64,
    pub included_minutes: i64,
}

#[derive(Clone)]
pub(super) struct Meter {
    window: Interval,
    /// Only members whose minutes count for something are here.
    members: BTreeMap<MemberId, Vec<DayMinutes>>,
    /// The unit-days that each member who has been read has to come.
    upcoming: BTreeMap<MemberId, u64>,
    /// What is known of the window's months that are over, the earliest first.
    closings: Vec<Closing>,
}

impl Meter {
    pub(super) fn new(window: Interval) -> Self {
        Self { window, members: BTreeMap::new(), upcoming: BTreeMap::new(), closings: Vec::new() }
    }

    /// Reads what the member has used, unless that is known.
    pub(super) fn read(&mut self, scene: &Scene, member: &Member) -> Result<(), LedgerError> {
        if self.upcoming.contains_key(&member.id) {
            return Ok(());
        }
        self.upcoming.insert(member.id, scene.ledger.upcoming(member.id, scene.now)?);
        let first = scene.local(self.window.start()).date();
        let last = scene.local(self.window.end()).date();
        self.read_closings(scene, Month::of(first))?;
        let is_metered = |tier: &Tier| tier.included_minutes > 0 || tier.max_minutes_per_week.is_some();
        let mut tiers = member.plans.iter().map(|plan| scene.venue.tier_by_id(&plan.tier));
        if self.closings.is_empty() && !tiers.any(|tier| tier.is_none_or(is_metered)) {
            return Ok(());
        }
        let days = first.first_of_month().min(*week_of(first).start())..=last.last_of_month().max(*week_of(last).end());
        let counted_days = scene.ledger.usage(member.id, days)?.into_iter().map(|usage| DayMinutes {
            day: usage.day,
            quota_minutes: usage.quota_minutes.into(),
            included_minutes: usage.included_minutes.into(),
        });
        self.members.insert(member.id, counted_days.collect());
        Ok(())
    }

    fn read_closings(&mut self, scene: &Scene, first: Month) -> Result<(), LedgerError> {
        let mut month = self.closings.last().map_or(first, |closing| closing.before);
        while month < scene.open_month {
            let closing = scene.ledger.closing(month)?.filter(|closing| closing.before > month);
            let closing = closing.unwrap_or_else(|| Closing::new(scene.open_month, scene.venue));
            month = closing.before;
            self.closings.push(closing);
        }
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
        self.sum(member, week, |counted| counted.quota_minutes)
    }

    /// What is left of the month's allowance under this tier, not counting so many minutes that a booking gives back.
    pub(super) fn free_minutes(&self, member: MemberId, tier: &Tier, month: Month, given_back: u32) -> u32 {
        let closing = self.closings.iter().find(|closing| closing.before > month);
        let allowance = closing.map_or(tier.included_minutes, |closing| closing.allowance(&tier.id));
        if allowance == 0 {
            return 0;
        }
        let used = self.sum(member, month.days(), |counted| counted.included_minutes).saturating_sub(given_back.into());
        allowance.saturating_sub(used.try_into().unwrap_or(u32::MAX))
    }

    fn sum(&self, member: MemberId, days: RangeInclusive<Date>, measure: fn(&DayMinutes) -> i64) -> u64 {
        let counted_days = self.members.get(&member).into_iter().flatten();
        counted_days.filter(|counted| days.contains(&counted.day)).map(measure).sum::<i64>().try_into().unwrap_or(0)
    }
}
