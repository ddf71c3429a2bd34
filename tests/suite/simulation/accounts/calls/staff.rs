//! What staff do to people, companies, packs and bills.

use reservo_domain::{Booking, Moment};
use serde_json::{Value, json};

use super::{DAY, Dice, full_name, is_on_pool, pack_of};
use crate::simulation::accounts::model::{ADDRESSES, holder, who};
use crate::simulation::accounts::offer::TIERS;
use crate::simulation::calls::id;
use crate::simulation::card::{date_of, month_of};
use crate::simulation::chance::Chance;
use crate::support::with;

impl Dice<'_> {
    pub(super) fn member(&mut self) -> Value {
        let newcomer = self.model.people.len();
        if self.step < 4 || (newcomer < ADDRESSES.len() && self.one_in(7)) {
            return json!({
                "email": ADDRESSES[newcomer][0],
                "name": full_name(newcomer),
                "tier": self.pick(&TIERS),
                "company": self.firm(),
                "from": self.one_in(3).then(|| self.day()),
            });
        }
        // A fee that cost a pool's minutes must stay behind when its holder moves, which chance seldom brings about.
        let losers = self.bookings.iter().filter(|it| !it.status.occupies() && is_on_pool(it));
        let loser =
            self.random.choice(Vec::from_iter(losers.filter(|it| month_of(it.interval.start()) >= month_of(self.now))));
        if let Some(lost) = loser.filter(|_| self.one_in(4)) {
            let from = date_of(lost.interval.start()).to_string();
            return json!({ "email": self.model.people[&holder(lost).unwrap()].email, "company": "Freelance", "from": from });
        }
        let email = self.email();
        let is_away = !self.model.plan(who(email), Moment::MAX).active;
        let mut change = match self.random.u8(..14) {
            0..10 if is_away => json!({ "active": true }),
            0..5 => json!({ "tier": self.pick(&TIERS) }),
            5..9 => json!({ "company": self.firm(), "tier": self.sometimes(3, &TIERS) }),
            9 => json!({ "company": "Freelance" }),
            10 => json!({ "clear": ["company"] }),
            11 | 12 => json!({ "active": false, "cancel_bookings": self.one_in(3) }),
            _ => json!({ "tier": self.sometimes(3, &TIERS) }),
        };
        let is_only_the_address = change.as_object().unwrap().values().all(Value::is_null);
        if is_only_the_address || self.one_in(10) {
            change["new_email"] = ADDRESSES[who(email)].into_iter().find(|other| *other != email).into();
        }
        with(change, json!({ "email": email, "from": (!is_only_the_address && self.one_in(2)).then(|| self.day()) }))
    }

    pub(super) fn company(&mut self) -> Value {
        let name = self.firm();
        let is_new = self.model.company_named(&name).is_none();
        let is_young = |it: usize| month_of(self.model.companies[it].since) >= month_of(self.now);
        if self.model.company_named(&name).is_some_and(is_young) && self.one_in(4) {
            return json!({ "name": name, "from": self.day() });
        }
        let renamed = format!("{} no {} Ltd", &name[..4], self.step);
        let other_letters = name.to_uppercase();
        json!({
            "name": name,
            "new_name": self.sometimes(5, &[&renamed, &renamed, &other_letters]).filter(|_| !is_new),
            "included_hours": (is_new || !self.one_in(4)).then(|| self.pick(&[0, 3, 4, 6, 6, 8, 12])),
            "admins": (is_new || self.one_in(3)).then(|| self.admins()),
            "from": self.one_in(2).then(|| self.day()),
        })
    }

    fn admins(&mut self) -> Vec<&'static str> {
        (0..self.pick(&[1, 1, 2])).map(|_| self.email()).collect()
    }

    pub(super) fn grant(&mut self) -> Value {
        let expires = date_of(self.now.plus(self.random.u32(..16 * DAY))).to_string();
        if !self.model.packs.is_empty() && self.random.u8(..5) < 2 {
            let earlier = self.day();
            let in_use = self.live(|it| pack_of(it).is_some()).and_then(pack_of);
            return json!({
                "pack_id": in_use.unwrap_or_else(|| self.random.usize(..self.model.packs.len())) + 1,
                "hours": (!self.one_in(3)).then(|| self.pick(&[0, 0, 1, 1, 8])),
                "expires": self.sometimes(2, &[&*expires, &earlier, "never"]),
            });
        }
        let pack = json!({
            "hours": self.pick(&[1, 2, 3, 4, 8]),
            "expires": (!self.one_in(6)).then_some(expires),
            "price": self.sometimes(2, &["99.99", "300"]),
        });
        with(self.party(), pack)
    }

    pub(super) fn charge(&mut self, target: Option<&Booking>) -> Value {
        let is_deposit = self.one_in(2);
        let holds_one = |it: &&Booking| is_deposit && self.model.deals[&it.id].deposit_held > 0;
        let holding = self.random.choice(Vec::from_iter(self.bookings.iter().filter(holds_one)));
        let target = holding.filter(|_| !self.one_in(4)).or(target);
        let amounts = if is_deposit { ["50", "-50", "-50", "-200"] } else { ["7.77", "15", "-3", "-25"] };
        let line = json!({ "amount": self.pick(&amounts), "reason": "By hand", "deposit": is_deposit });
        with(if self.one_in(3) { self.party() } else { json!({ "booking_id": id(target) }) }, line)
    }
}
