//! Gives what each fund has left to the bookings that can use it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::{Due, Sharing};
use crate::{Booking, BookingId, CompanyId, Draw, Fund, MemberId, Month, Owner, Pack, Result, Source, Want};

/// Minutes mostly run out after a booking or two, so no more than so many are read at a time.
const BATCH: usize = 16;

/// What free minutes can do for a booking.
#[derive(Clone, Copy)]
enum Step {
    /// They lower its price.
    Cover,
    /// They replace those that it has from packs, which outlast the month.
    ReplacePacks,
    /// They replace those that it has from any source which is drawn on later.
    ReplaceLater,
}

impl Step {
    fn suits(self, want: &Want) -> bool {
        match self {
            Self::Cover => want.owes,
            Self::ReplacePacks => want.is_on_pack,
            Self::ReplaceLater => want.is_on_pool || want.is_on_pack,
        }
    }
}

impl Sharing<'_> {
    /// Each fund can only set free those that are drawn on after it, so this comes to an end.
    pub(super) fn hand_out(&mut self) -> Result<()> {
        while let Some(due) = self.due.pop_first() {
            match due {
                Due::Month(_, month) if month < self.scene.open_month => {}
                Due::Month(Owner::Member(member), month) => {
                    self.hand_out_free_uses(member, month)?;
                    self.hand_out_allowance(member, month)?;
                }
                Due::Month(Owner::Company(company), month) => self.hand_out_pool(company, month)?,
                Due::Packs(owner) => self.hand_out_packs(owner)?,
            }
        }
        Ok(())
    }

    fn hand_out_free_uses(&mut self, member: MemberId, month: Month) -> Result<()> {
        if !self.scene.venue.has_free_uses() {
            return Ok(());
        }
        self.read_allowance(member, month)?;
        self.funds.read_months(&self.scene, Owner::Member(member), month..=month)?;
        let mut ids = self.counting.get(&(member, month)).cloned().unwrap_or_default();
        ids.sort_unstable();
        for booking in self.current(&ids)? {
            if booking.minutes_from(Source::FreeUse) == 0 && self.left(&booking, Source::FreeUse) > 0 {
                let minutes = booking.agreement.paid.free_use_minutes(booking.agreement.included_weight);
                let covered = self.given(&booking, Source::FreeUse, minutes, Step::Cover)?;
                let rest = minutes - covered.minutes_from(Source::FreeUse);
                let after = self.given(&covered, Source::FreeUse, rest, Step::ReplaceLater)?;
                self.replace(booking, after)?;
            }
        }
        Ok(())
    }

    fn hand_out_allowance(&mut self, member: MemberId, month: Month) -> Result<()> {
        if self.scene.venue.tiers().iter().all(|tier| tier.included_minutes == 0) {
            return Ok(());
        }
        let wants = self.wants(Owner::Member(member), month.days())?;
        if !wants.is_empty() {
            self.read_allowance(member, month)?;
        }
        // What is left depends on each booking's tier, so all of them are asked.
        self.give(Source::Allowance, &wants, &[Step::ReplacePacks, Step::Cover, Step::ReplaceLater], |_| true)
    }

    fn hand_out_pool(&mut self, company: CompanyId, month: Month) -> Result<()> {
        self.read(&Fund::Pool(company, month), std::iter::empty())?;
        let has_more = |sharing: &Self| sharing.funds.pool_left(company, month) > 0;
        if !has_more(self) {
            return Ok(());
        }
        let wants = self.wants(Owner::Company(company), month.days())?;
        self.give(Source::Pool, &wants, &[Step::ReplacePacks, Step::Cover], has_more)
    }

    /// Only packs are due by now. All of them are taken together, so that those which expire first go first.
    fn hand_out_packs(&mut self, first: Owner) -> Result<()> {
        let first_day = self.scene.open_month.first();
        let others = std::mem::take(&mut self.due).into_iter().map(|(Due::Packs(owner) | Due::Month(owner, _))| owner);
        let mut packs: Vec<Pack> = Vec::new();
        for owner in others.chain([first]) {
            self.funds.read_packs(&self.scene, owner, first_day)?;
            packs.extend_from_slice(self.funds.packs_of(owner));
        }
        packs.sort_by_key(Pack::rank);
        for pack in packs {
            let has_more = |sharing: &Self| sharing.funds.pack_left(&pack) > 0;
            if has_more(self) {
                let wants = self.wants(pack.owner, first_day.max(pack.first_month.first())..=pack.last_day())?;
                self.give(Source::Pack(pack.id), &wants, &[Step::Cover, Step::ReplacePacks], has_more)?;
            }
        }
        Ok(())
    }

    /// Takes each step for all the bookings that it suits, for as long as the source has more.
    fn give(&mut self, source: Source, wants: &[Want], steps: &[Step], has_more: impl Fn(&Self) -> bool) -> Result<()> {
        for &step in steps {
            let ids = Vec::from_iter(wants.iter().filter(|want| step.suits(want)).map(|want| want.booking));
            for batch in ids.chunks(BATCH) {
                if !has_more(self) {
                    return Ok(());
                }
                for booking in self.current(batch)? {
                    let packs = booking.draws().filter(|(fund, _)| matches!(fund, Fund::Pack(_)));
                    packs.take(1).try_for_each(|(pack, _)| self.read(&pack, booking.owners()))?;
                    let after = self.given(&booking, source, self.left(&booking, source), step)?;
                    self.replace(booking, after)?;
                }
            }
        }
        Ok(())
    }

    /// The booking with up to so many minutes more from the source.
    fn given(&self, booking: &Booking, source: Source, minutes: u32, step: Step) -> Result<Booking> {
        let mut priced = booking.priced();
        let mut taken = 0;
        match step {
            _ if !booking.status.can_be_repriced() => {}
            Step::Cover if booking.owes_for_its_room() => {
                priced = priced.covered(minutes)?;
                taken = priced.price.included_minutes - booking.price.included_minutes;
            }
            Step::Cover => {}
            Step::ReplacePacks | Step::ReplaceLater => {
                let is_replaced = |draw: &&mut Draw| {
                    self.rank(booking, draw.source) > self.rank(booking, source)
                        && (matches!(step, Step::ReplaceLater) || matches!(draw.source, Source::Pack(_)))
                };
                for draw in priced.agreement.draws.iter_mut().rev().filter(is_replaced) {
                    let replaced = draw.minutes.min(minutes - taken);
                    draw.minutes -= replaced;
                    taken += replaced;
                }
            }
        }
        if taken > 0 {
            let draws = &mut priced.agreement.draws;
            draws.retain(|draw| draw.source != source && draw.minutes > 0);
            draws.push(Draw { source, minutes: booking.minutes_from(source) + taken });
            draws.sort_by_key(|draw| self.rank(booking, draw.source));
        }
        Ok(booking.at_price(priced))
    }

    /// What the owner's bookings on these days want by now, in the order of their making.
    fn wants(&self, owner: Owner, days: RangeInclusive<Date>) -> Result<Vec<Want>> {
        let mut wants = self.scene.ledger.wants(owner, days.clone())?;
        wants.retain(|want| !self.changed.contains_key(&want.booking));
        let all = (owner, BookingId::from_number(0))..=(owner, BookingId::from_number(i64::MAX));
        let changed = self.changed_by_owner.range(all).filter_map(|(_, id)| Some(&self.changed.get(id)?.1));
        let still_theirs = changed.filter(|booking| booking.owners().any(|it| it == owner));
        wants.extend(still_theirs.filter_map(Booking::want).filter(|want| days.contains(&want.day)));
        wants.sort_unstable_by_key(|want| want.booking);
        Ok(wants)
    }

    /// These bookings as they are by now, in the order of their making.
    fn current(&self, ids: &[BookingId]) -> Result<impl Iterator<Item = Booking> + use<>> {
        let unchanged = Vec::from_iter(ids.iter().copied().filter(|id| !self.changed.contains_key(id)));
        let changed = ids.iter().filter_map(|id| Some(self.changed.get(id)?.1.clone()));
        let all = self.scene.ledger.bookings_by_id(&unchanged)?.into_iter().chain(changed);
        Ok(BTreeMap::from_iter(all.map(|booking| (booking.id, booking))).into_values())
    }
}
