//! What a booking takes from allowances, pools and packs, and what more it could use.

use jiff::civil::Date;

use super::Booking;
use crate::{BookingId, Draw, Fund, Hundredths, Money, Owner, Source};

/// What minutes that come free could do for a booking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Want {
    /// The booking that could use them.
    pub booking: BookingId,
    /// The local date of its start.
    pub day: Date,
    /// They would lower its price.
    pub owes: bool,
    /// They could replace minutes that it has from a pool.
    pub is_on_pool: bool,
    /// They could replace minutes that it has from a pack.
    pub is_on_pack: bool,
}

impl Booking {
    /// The included minutes that it uses up, fund by fund. A cancelled booking has only those that it lost.
    pub fn draws(&self) -> impl Iterator<Item = (Fund, Draw)> {
        let draws = Draw::first_of(&self.agreement.draws, self.used_minutes());
        draws.filter_map(|draw| Some((self.fund(draw.source)?, draw)))
    }

    /// The minutes that it uses up from one source.
    pub fn minutes_from(&self, source: Source) -> u32 {
        let mut draws = Draw::first_of(&self.agreement.draws, self.used_minutes());
        draws.find(|draw| draw.source == source).map_or(0, |draw| draw.minutes)
    }

    /// What minutes that come free could do for it, if anything.
    pub fn want(&self) -> Option<Want> {
        let has = |wanted: fn(Source) -> bool| self.agreement.draws.iter().any(|draw| wanted(draw.source));
        let want = Want {
            booking: self.id,
            day: self.local_start().date(),
            owes: self.takes_minutes() && self.owes_for_its_room(),
            is_on_pool: has(|source| source == Source::Pool),
            is_on_pack: has(|source| matches!(source, Source::Pack(_))),
        };
        let is_open = self.holder.member().is_some() && self.status.can_be_repriced();
        (is_open && (want.owes || want.is_on_pool || want.is_on_pack)).then_some(want)
    }

    /// Its holder and its company, as far as it has them.
    pub fn owners(&self) -> impl Iterator<Item = Owner> + use<> {
        self.holder.member_id().map(Owner::Member).into_iter().chain(self.agreement.company.map(Owner::Company))
    }

    /// Whether more included minutes would lower what is paid for it.
    pub(crate) fn owes_for_its_room(&self) -> bool {
        let owes = self.price.total + self.adjustments > Money::ZERO;
        self.status.can_be_repriced() && owes && self.agreement.could_cover_more(&self.price)
    }

    /// Whether allowances, pools and packs apply to it. A free use always does.
    pub(crate) fn takes_minutes(&self) -> bool {
        self.agreement.included_weight > Hundredths(0)
    }

    pub(crate) fn fund(&self, source: Source) -> Option<Fund> {
        Fund::of(source, self.holder.member_id()?, self.agreement.company, self.local_start().month(), &self.room)
    }
}
