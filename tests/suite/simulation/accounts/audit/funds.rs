//! Which funds a booking has minutes from, which are open to it, and how large they are.

use std::collections::BTreeMap;

use reservo_domain::{Booking, Month, Source};

use super::payer;
use crate::simulation::accounts::model::{Model, Party, holder};
use crate::simulation::accounts::offer::takes_minutes;
use crate::simulation::card::{date_of, month_of};
use crate::simulation::state::State;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fund {
    FreeUses(usize, Month, String),
    Allowance(usize, Month),
    Pool(usize, Month),
    /// By its place among the model's packs.
    Pack(usize),
}

/// The minutes that a booking uses up, by fund. A cancelled one has given back those that it drew last.
pub fn drawn(booking: &Booking) -> BTreeMap<Fund, u32> {
    let month = month_of(booking.interval.start());
    let mut kept = booking.price.included_minutes - booking.cancellation().map_or(0, |it| it.minutes_returned);
    let mut funds = BTreeMap::new();
    for draw in &booking.agreement.draws {
        let minutes = draw.minutes.min(kept);
        kept -= minutes;
        let fund = match (draw.source, payer(booking)) {
            _ if minutes == 0 => continue,
            (Source::FreeUse, _) => Fund::FreeUses(holder(booking).unwrap(), month, booking.room.to_string()),
            (Source::Allowance, _) => Fund::Allowance(holder(booking).unwrap(), month),
            (Source::Pool, Party::Company(company)) => Fund::Pool(company, month),
            (Source::Pool, _) => panic!("no company pays for {booking:?}, which is on a pool"),
            (Source::Pack(id), _) => Fund::Pack(id.0 as usize - 1),
        };
        assert_eq!(funds.insert(fund, minutes), None, "{booking:?} draws on one fund twice");
    }
    funds
}

/// How much of each fund is used: minutes or, of free uses, uses.
pub struct Usage(BTreeMap<Fund, u32>);

impl Usage {
    pub fn new(state: &State) -> Self {
        let mut sums = BTreeMap::new();
        for (fund, minutes) in state.bookings.iter().flat_map(drawn) {
            let amount = if matches!(fund, Fund::FreeUses(..)) { 1 } else { minutes };
            *sums.entry(fund).or_default() += amount;
        }
        Self(sums)
    }

    pub fn of(&self, fund: &Fund) -> u32 {
        self.0.get(fund).copied().unwrap_or(0)
    }

    /// What the fund has left for a booking under this tier.
    pub fn left(&self, model: &Model, fund: &Fund, tier: &str) -> u32 {
        size(model, fund, tier).saturating_sub(self.of(fund))
    }
}

/// How large the fund is for a booking under this tier.
pub fn size(model: &Model, fund: &Fund, tier: &str) -> u32 {
    match *fund {
        Fund::FreeUses(_, _, ref room) => model.offer.free_uses(tier, room),
        Fund::Allowance(person, month) => model.allowance(person, tier, month),
        Fund::Pool(company, month) => model.companies[company].pool(month),
        Fund::Pack(pack) => model.packs[pack].minutes,
    }
}

/// The funds that a booking may draw on, in the order in which it does.
pub fn open_to(model: &Model, booking: &Booking) -> Vec<Fund> {
    let Some(person) = holder(booking).filter(|_| booking.agreement.set_price.is_none()) else { return Vec::new() };
    let day = date_of(booking.interval.start());
    let month = Month::of(day);
    let mut funds = vec![Fund::FreeUses(person, month, booking.room.to_string())];
    if takes_minutes(&booking.room) {
        funds.push(Fund::Allowance(person, month));
        if let Party::Company(company) = payer(booking) {
            funds.push(Fund::Pool(company, month));
        }
        let mut packs = Vec::from_iter(model.packs.iter().enumerate());
        packs
            .retain(|(_, pack)| [Party::Person(person), payer(booking)].contains(&pack.owner) && pack.is_valid_on(day));
        packs.sort_by_key(|(_, pack)| pack.last_day);
        funds.extend(packs.into_iter().map(|(place, _)| Fund::Pack(place)));
    }
    funds
}
