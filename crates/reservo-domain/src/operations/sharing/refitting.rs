//! Puts bookings under a new plan or company, or under a pool or pack that has become smaller.

use super::Sharing;
use crate::pricing::Tariff;
use crate::{Booking, CompanyId, Draw, Fund, Owner, Result, Source, Tier};

/// A booking, and what is new for it.
pub(in crate::operations) struct Refit<'a> {
    pub booking: Booking,
    /// The company that is to stand beside it on the bill.
    pub company: Option<String>,
    /// That company, if it pays.
    pub paid_by: Option<CompanyId>,
    /// The tier that it is to be priced for, if that may be another.
    pub tier: Option<&'a Tier>,
    /// Whether its holder's own allowance has become smaller.
    pub has_less_allowance: bool,
    /// Whether its company's pool has become smaller, from a day that reaches it.
    pub has_smaller_pool: bool,
}

impl Refit<'_> {
    /// Nothing is new for it but the size of its packs.
    pub(in crate::operations) fn new(booking: Booking) -> Self {
        let company = booking.company.clone();
        let paid_by = booking.agreement.company;
        Self { company, paid_by, tier: None, has_less_allowance: false, has_smaller_pool: false, booking }
    }

    fn new_tier(&self) -> Option<&Tier> {
        self.tier.filter(|tier| tier.id != self.booking.agreement.tier)
    }

    /// The draws that have to fit again. What a tier gave stays while the tier does, even if the venue now gives less,
    /// and so does what a cut in the pool once left alone.
    fn draws_in_doubt(&self) -> impl Iterator<Item = (Fund, Draw)> {
        self.booking.draws().filter(|(_, draw)| match draw.source {
            Source::FreeUse => self.new_tier().is_some(),
            Source::Allowance => self.new_tier().is_some() || self.has_less_allowance,
            Source::Pool => self.has_smaller_pool || self.paid_by != self.booking.agreement.company,
            Source::Pack(_) => true,
        })
    }

    /// The booking under its new company and tier, but at its old price.
    fn reassigned(&self) -> Booking {
        let mut booking = Booking { company: self.company.clone(), ..self.booking.clone() };
        booking.agreement.company = self.paid_by;
        booking.agreement.tier = self.tier.map_or(&self.booking.agreement.tier, |tier| &tier.id).clone();
        booking
    }
}

impl Sharing<'_> {
    /// In the order of their making, each keeps the minutes that it has as far as the funds go. So none loses them to a
    /// later one.
    pub(super) fn refit(&mut self, mut refits: Vec<Refit>) -> Result<()> {
        refits.sort_by_key(|refit| refit.booking.id);
        let (live, cancelled): (Vec<_>, Vec<_>) =
            refits.into_iter().partition(|it| it.booking.status.can_be_repriced());
        for refit in cancelled {
            // Minutes that were lost stay lost to the company that they were taken from, so its fee stays there too.
            let refit = Refit { tier: None, ..refit };
            if refit.paid_by == refit.booking.agreement.company || !self.draws_on_its_company(&refit.booking)? {
                self.replace(refit.booking.clone(), refit.reassigned())?;
            }
        }
        for refit in &live {
            for (fund, draw) in refit.draws_in_doubt() {
                self.read(&fund, refit.booking.owners())?;
                self.funds.count(&fund, draw.minutes, 0);
            }
        }
        for refit in live {
            let after = self.refitted(&refit)?;
            refit.draws_in_doubt().for_each(|(fund, draw)| self.funds.count(&fund, 0, draw.minutes));
            self.replace(refit.booking, after)?;
        }
        Ok(())
    }

    fn draws_on_its_company(&mut self, booking: &Booking) -> Result<bool> {
        let Some(company) = booking.agreement.company.map(Owner::Company) else { return Ok(false) };
        self.funds.read_packs(&self.scene, company, self.scene.open_month.first())?;
        Ok(booking.draws().any(|(fund, _)| match fund {
            Fund::Pool(..) => true,
            Fund::Pack(id) => self.funds.packs_of(company).iter().any(|pack| pack.id == id),
            Fund::FreeUses(..) | Fund::Allowance(..) => false,
        }))
    }

    fn refitted(&self, refit: &Refit) -> Result<Booking> {
        let booking = refit.reassigned();
        let in_doubt = Vec::from_iter(refit.draws_in_doubt());
        let keep = |(fund, draw): (Fund, Draw)| {
            let minutes = match self.left(&booking, draw.source) {
                _ if in_doubt.iter().all(|(it, _)| *it != fund) => draw.minutes,
                _ if booking.fund(draw.source) != Some(fund) => 0,
                1.. if draw.source == Source::FreeUse => draw.minutes,
                left => draw.minutes.min(left),
            };
            (minutes > 0).then_some(Draw { minutes, ..draw })
        };
        let mut kept: Vec<_> = refit.booking.draws().filter_map(keep).collect();
        // A pack with a new expiry has a new place among the others.
        kept.sort_by_key(|draw| self.rank(&booking, draw.source));
        let minutes = kept.iter().map(|draw| draw.minutes).sum();
        let mut priced = match refit.new_tier() {
            Some(tier) => booking.priced().for_tier(tier, self.tariff(&booking, tier).as_ref(), minutes)?,
            None => booking.priced().uncovered(minutes)?,
        };
        priced.agreement.draws = Draw::first_of(&kept, priced.price.included_minutes).collect();
        Ok(booking.at_price(priced))
    }

    /// Today's rates for the booking under this tier. A retired room has none.
    fn tariff<'t>(&'t self, booking: &Booking, tier: &'t Tier) -> Option<Tariff<'t>> {
        let venue = self.scene.venue;
        let room = venue.room_by_id(&booking.room)?;
        let start = Some(booking.interval.start());
        Some(Tariff {
            venue,
            room,
            tier,
            start,
            day: booking.local_start().date(),
            size: booking.agreement.paid,
            attendees: None,
            extras: &[],
        })
    }
}
