//! The included minutes that one draft can have, and where they come from.

use super::{Draft, Planner, at_least_zero};
use crate::pricing::Tariff;
use crate::{CompanyId, Draw, Fund, Hundredths, Owner};

/// What a draft can have from one fund.
struct Share {
    fund: Fund,
    /// What the booking that it changes has from there.
    had: u32,
    most: u32,
}

impl Share {
    /// What is drawn before any further minutes are. A free use is taken whole, as it spares all other funds.
    fn first(&self) -> u32 {
        if matches!(self.fund, Fund::FreeUses(..)) { self.most } else { self.had.min(self.most) }
    }
}

/// What a draft can have from each fund, in the order in which they are drawn on.
#[derive(Default)]
pub(super) struct Supply(Vec<Share>);

impl Supply {
    pub(super) fn minutes(&self) -> u32 {
        self.0.iter().map(|share| share.most).fold(0, u32::saturating_add)
    }

    /// Draws so many minutes: first a free use and those that the booking had, and then further ones.
    pub(super) fn draw(&self, mut minutes: u32) -> Vec<Draw> {
        let mut draws: Vec<_> = self.0.iter().map(|share| Draw { source: share.fund.source(), minutes: 0 }).collect();
        for limit in [Share::first, |share: &Share| share.most] {
            for (draw, share) in draws.iter_mut().zip(&self.0) {
                let more = (limit(share) - draw.minutes).min(minutes);
                draw.minutes += more;
                minutes -= more;
            }
        }
        draws.retain(|draw| draw.minutes > 0);
        draws
    }
}

impl Planner<'_> {
    /// The minutes that are free for the draft, and those of its booking that it can keep.
    pub(super) fn supply(&self, draft: &Draft, tariff: &Tariff, company: Option<CompanyId>) -> Supply {
        let Some(member) = draft.customer.member() else { return Supply::default() };
        let funds = &self.meter.funds;
        let tier = &tariff.tier.id;
        let day = self.scene.local(draft.interval.start()).date();
        let month = day.into();
        let weight = draft.stays().map_or(draft.room.included_weight, |old| old.agreement.included_weight);
        // A booking that moves to a day under another tier gives back what the first gave it, and draws again.
        let keeps_tier = draft.replacing.is_some_and(|old| old.agreement.tier == *tier || draft.stays().is_some());
        let mut shares = Vec::new();
        let mut offer = |fund: Fund, most: &dyn Fn(u32) -> u32| {
            let had = minutes_had(draft, &fund);
            shares.extend(Some(Share { fund, had, most: most(had) }).filter(|share| share.most > 0));
        };

        if !draft.room.free_uses.is_empty() || draft.replacing.is_some() {
            let left = funds.free_uses_left(member.id, tier, month, draft.room);
            offer(Fund::FreeUses(member.id, month, draft.room.id.clone()), &|had| {
                let has_one = left > 0 || (had > 0 && (keeps_tier || left == 0));
                if has_one { had.max(tariff.size.free_use_minutes(weight)) } else { 0 }
            });
        }
        if weight > Hundredths(0) {
            let on_top = |left: i64| move |had: u32| had.saturating_add(at_least_zero(left));
            let left = funds.allowance_left(&self.scene, member, tier, month);
            offer(Fund::Allowance(member.id, month), &|had| match keeps_tier {
                true => on_top(left)(had),
                false => at_least_zero(left + i64::from(had)),
            });
            if let Some(company) = company {
                offer(Fund::Pool(company, month), &on_top(funds.pool_left(company, month)));
            }
            let owners = company.map(Owner::Company).into_iter().chain([Owner::Member(member.id)]);
            for pack in funds.valid_packs(owners, day) {
                offer(Fund::Pack(pack.id), &on_top(funds.pack_left(pack)));
            }
        }
        Supply(shares)
    }
}

/// What the booking that the draft would change has from this fund.
pub(super) fn minutes_had(draft: &Draft, fund: &Fund) -> u32 {
    let mut draws = draft.replacing.into_iter().flat_map(|old| old.draws());
    draws.find(|(its_fund, _)| its_fund == fund).map_or(0, |(_, draw)| draw.minutes)
}
