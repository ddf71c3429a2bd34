//! Decides and prices drafts, each against the stored bookings and against the drafts before it.

use super::meter::{DayMinutes, Meter};
use super::supply::minutes_had;
use super::{Draft, Placement, Rates, Scene, Timetable};
use crate::pricing::{Priced, Tariff};
use crate::{
    Booking, BookingId, CompanyId, Customer, Error, Fund, Interval, Kind, LedgerError, Money, Offer, Result, Room,
};

/// It reads the ledger when it is made and when it meets a customer, and never while it decides. So whatever
/// [`decide`](Self::decide) returns is a refusal, never a failure.
#[derive(Clone)]
pub(crate) struct Planner<'a> {
    pub scene: Scene<'a>,
    pub timetable: Timetable<'a>,
    pub(super) meter: Meter,
}

impl<'a> Planner<'a> {
    /// A planner that can decide this customer's bookings of these rooms inside the window.
    pub(crate) fn new(
        scene: Scene<'a>,
        rooms: impl IntoIterator<Item = &'a Room>,
        window: Interval,
        customer: Customer,
    ) -> Result<Self> {
        let mut planner = Self { scene, timetable: Timetable::read(&scene, rooms, window)?, meter: Meter::new(window) };
        planner.meet(customer)?;
        Ok(planner)
    }

    /// Refuses to go on if deciding at each of these times would look at too many claims. A long one counts each time.
    ///
    /// The claims that it would add count too, so that the same request can still be read and known when it is resent.
    pub(crate) fn check_work(&self, times: impl Iterator<Item = Interval>, added_claims: usize) -> Result<()> {
        let claims = self.timetable.encounters(times).max(self.timetable.claim_count()) + added_claims;
        let is_too_much = claims >= self.scene.bounds.claims as usize;
        if is_too_much { Err(Error::TooManyToRead) } else { Ok(()) }
    }

    /// Makes it able to decide another customer's bookings too.
    pub(crate) fn meet(&mut self, customer: Customer) -> std::result::Result<(), LedgerError> {
        customer.member().map_or(Ok(()), |member| self.meter.read(&self.scene, member))
    }

    /// Makes it able to decide a customer's bookings that have a set price and override the rules.
    pub(crate) fn meet_payer(&mut self, customer: Customer) -> std::result::Result<(), LedgerError> {
        customer.member().map_or(Ok(()), |member| self.meter.funds.read_companies_of(&self.scene, member))
    }

    /// Whether the draft is allowed and, if so, its units and its price. What it replaces must have been released.
    pub(crate) fn decide(&self, draft: &Draft) -> Result<Placement> {
        draft.check_size(&self.scene, false)?;
        self.payer(draft)?;
        Ok(draft.placement(self.admit(draft)?, self.price(draft)?))
    }

    pub(super) fn offer(&self, draft: &Draft) -> Result<Offer> {
        let price = self.decide(draft)?.priced.price;
        Ok(Offer {
            room: draft.room.id.clone(),
            unit: draft.unit,
            interval: draft.interval,
            total: price.total,
            deposit: price.deposit,
            included_minutes: price.included_minutes,
            is_move: draft.replacing.is_some(),
        })
    }

    /// What the draft would cost. A quote also asks that of one which is refused.
    pub(crate) fn price(&self, draft: &Draft) -> Result<Priced> {
        let tariff = draft.tariff(&self.scene);
        if draft.kind == Kind::Block {
            return Ok(tariff.for_nothing());
        }
        let company = self.payer(draft)?;
        let supply = self.supply(draft, &tariff, company);
        let mut priced = self.price_with(draft, &tariff, supply.minutes())?;
        priced.agreement.company = company;
        priced.agreement.draws = supply.draw(priced.price.included_minutes);
        priced.price.deposit = self.deposit(draft);
        Ok(priced)
    }

    /// The company that would pay for the draft. An admin can book for a colleague only what their company pays for.
    fn payer(&self, draft: &Draft) -> Result<Option<CompanyId>> {
        let company = match draft.stays().filter(|_| !draft.has_new_holder()) {
            Some(old) => old.agreement.company,
            None => {
                let start = self.scene.plan_time(draft.interval.start());
                self.meter
                    .funds
                    .payer(draft.customer.member().and_then(|it| it.plans.at(start).company.as_deref()), start)
            }
        };
        match (self.scene.admin, draft.customer.member()) {
            (Some(admin), Some(member)) if member.id != admin.member && company != Some(admin.company) => {
                Err(Error::StaffOnly { action: "book for someone on a day when your company does not pay for them" })
            }
            _ => Ok(company),
        }
    }

    /// A booking keeps its deposit while it keeps its room. One that staff give for nothing before its start has none.
    fn deposit(&self, draft: &Draft) -> Money {
        let is_given = matches!(draft.rates, Rates::Set(Money::ZERO));
        match draft.replacing {
            Some(old) if old.room == draft.room.id && (!is_given || old.has_begun(self.scene.now)) => old.price.deposit,
            _ if is_given || draft.interval.end() <= self.scene.now => Money::ZERO,
            _ => draft.room.deposit,
        }
    }

    /// The price with up to so many included minutes in all.
    fn price_with(&self, draft: &Draft, tariff: &Tariff, available: u32) -> Result<Priced> {
        let old = match draft.rates {
            Rates::Set(total) => {
                return tariff.set_to(total, draft.stays().map_or(self.scene.venue.tax(), |old| old.agreement.tax));
            }
            Rates::OfTier(_) => return tariff.afresh(0),
            Rates::Unset => draft.replacing.filter(|old| old.agreement.set_price.is_none()),
            Rates::Own => draft.replacing,
        };
        let Some(old) = old else { return tariff.afresh(available) };
        match &old.agreement.set_price {
            _ if draft.stays().is_some() => self.price_in_place(draft, tariff, old, available),
            Some(set) => tariff.moved_under(set, &old.priced()),
            None => tariff.afresh(available),
        }
    }

    fn price_in_place(&self, draft: &Draft, tariff: &Tariff, old: &Booking, available: u32) -> Result<Priced> {
        let mut priced = old.priced();
        if draft.has_new_holder() {
            priced = priced.for_tier(tariff.tier, Some(tariff), available)?;
        }
        let is_same_size = draft.interval == old.interval && draft.quantity == old.quantity;
        if is_same_size && draft.attendees == old.attendees && draft.has_extras_of(old) {
            return Ok(priced);
        }
        let free_minutes = available.saturating_sub(priced.price.included_minutes);
        tariff.resized(&priced, old.is_locked(self.scene.now), free_minutes)
    }

    /// Frees the place and the quota of the booking that a draft would change.
    ///
    /// Its included minutes stay counted. Any that it gives up are shared out afterwards, in their proper order.
    pub(crate) fn release(&mut self, draft: &Draft) {
        if let Some(old) = draft.replacing {
            self.timetable.vacate(old);
            self.count_quota_of(old, -1);
        }
    }

    /// Undoes [`release`](Self::release), for a booking that stays as it was.
    pub(crate) fn put_back(&mut self, draft: &Draft) {
        if let Some(old) = draft.replacing {
            let room = self.scene.venue.room_by_id(&old.room).unwrap_or(draft.room);
            self.timetable.occupy(room, &old.units, Some(old.id), old.kind, old.interval);
            self.count_quota_of(old, 1);
        }
    }

    fn count_quota_of(&mut self, booking: &Booking, sign: i64) {
        if let Some(member) = booking.holder.member_id() {
            let usage = booking.usage();
            let quota_minutes = sign * i64::from(usage.quota_minutes);
            self.meter.count(member, DayMinutes { day: usage.day, quota_minutes });
            if booking.is_live(self.scene.now) {
                self.meter.count_upcoming(member, sign * i64::from(booking.unit_days()));
            }
        }
    }

    /// Counts a decided draft, so that the next one is decided against it.
    pub(crate) fn take(&mut self, draft: &Draft, placement: &Placement, booking: Option<BookingId>) {
        self.timetable.occupy(draft.room, &placement.units, booking, draft.kind, draft.interval);
        if let Some(member) = draft.customer.member() {
            let counted = DayMinutes {
                day: self.scene.local(draft.interval.start()).date(),
                quota_minutes: draft.quota_minutes(&self.scene).into(),
            };
            self.meter.count(member.id, counted);
            let agreement = &placement.priced.agreement;
            for draw in &agreement.draws {
                if let Some(fund) =
                    Fund::of(draw.source, member.id, agreement.company, counted.day.into(), &draft.room.id)
                {
                    let had = minutes_had(draft, &fund);
                    self.meter.funds.count(&fund, had, draw.minutes.max(had));
                }
            }
            self.meter.count_upcoming(member.id, draft.unit_days(&self.scene).into());
        }
    }
}
