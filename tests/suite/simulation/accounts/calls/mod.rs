//! The calls that this story makes up.

mod staff;

use fastrand::Rng;
use reservo_domain::{Booking, Moment};
use serde_json::{Value, json};

use super::audit::funds::{Fund, drawn, open_to};
use super::audit::payer;
use super::model::{Model, holder};
use super::offer::ROOMS;
use crate::simulation::calls::{Call, id};
use crate::simulation::card::{date_of, month_of};
use crate::simulation::chance::Chance;
use crate::support::with;

const DAY: u32 = 24 * 60;
/// The first names of those who may become companies.
const FIRMS: [&str; 3] = ["Acme", "Birch", "Cedar"];

pub fn full_name(person: usize) -> String {
    format!("Person {person} Surname")
}

fn is_on_pool(booking: &Booking) -> bool {
    drawn(booking).keys().any(|fund| matches!(fund, Fund::Pool(..)))
}

fn pack_of(booking: &Booking) -> Option<usize> {
    drawn(booking).into_keys().find_map(|fund| if let Fund::Pack(pack) = fund { Some(pack) } else { None })
}

pub struct Dice<'a> {
    pub random: &'a mut Rng,
    pub step: usize,
    pub now: Moment,
    pub model: &'a Model,
    pub bookings: &'a [Booking],
}

impl Chance for Dice<'_> {
    fn random(&mut self) -> &mut Rng {
        self.random
    }
}

impl<'a> Dice<'a> {
    /// The first few give the story people and a company. The arguments of `set_venue` are left to the caller.
    pub fn call(&mut self) -> Call {
        let kind = match self.step {
            0..4 => 43,
            4 => 51,
            _ => self.random.u8(..66),
        };
        let envied = if (17..32).contains(&kind) && self.one_in(2) { self.envied() } else { None };
        let target = envied.or_else(|| self.target());
        let caller = match kind {
            32..35 => None,
            _ if envied.is_some() => envied.and_then(holder),
            0..17 => (!self.one_in(4)).then(|| self.caller()),
            17..38 => self.caller_about(target),
            38..43 => self.admin().filter(|_| !self.one_in(3)).or_else(|| Some(self.caller())),
            // Members try what only staff may do now and then.
            _ => (self.step > 4 && self.one_in(30)).then(|| self.caller()),
        };
        let (tool, mut arguments) = match kind {
            0..17 => ("book_room", self.booking(caller)),
            17..23 => ("cancel_booking", self.cancellation(caller, target)),
            23..32 => ("change_booking", self.change(caller, target)),
            32..35 => ("change_booking", self.postponement()),
            35..38 => ("get_booking", json!({ "booking_id": id(target) })),
            38..43 => self.look(caller),
            43..51 => ("save_member", self.member()),
            51..56 => ("save_company", self.company()),
            56..60 => ("grant_hours", self.grant()),
            60..64 => ("add_charge", self.charge(target)),
            _ => return Call { caller: None, tool: "set_venue", arguments: json!({}), venue: None },
        };
        if !(35..43).contains(&kind) && self.one_in(3) {
            arguments["request_id"] = format!("call {}", self.step).into();
        }
        arguments.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        Call { caller: caller.map(|person| self.model.people[&person].email), tool, arguments, venue: None }
    }

    fn person(&mut self) -> usize {
        *self.random.choice(self.model.people.keys()).unwrap()
    }

    fn email(&mut self) -> &'static str {
        self.model.people[&self.person()].email
    }

    /// Those who have left call seldom.
    fn caller(&mut self) -> usize {
        let few = [self.person(), self.person(), self.person()];
        few.into_iter().max_by_key(|it| self.model.plan(*it, self.now).active).unwrap()
    }

    fn admin(&mut self) -> Option<usize> {
        let admins = self.model.people.keys().filter(|it| self.model.administered(**it, self.now).is_some());
        self.random.choice(Vec::from_iter(admins.copied()))
    }

    /// Who calls about a booking: its holder, staff, an admin, or someone with the same payer.
    fn caller_about(&mut self, booking: Option<&Booking>) -> Option<usize> {
        let booking = booking?;
        let is_colleague =
            |it: &&usize| self.model.payer(**it, self.now) == payer(booking) && Some(**it) != holder(booking);
        let colleagues = self.model.people.keys().filter(is_colleague);
        match self.random.u8(..12) {
            0..5 => holder(booking),
            5..8 => None,
            8 | 9 => self.admin(),
            _ => self.random.choice(Vec::from_iter(colleagues.copied())),
        }
    }

    /// Whom the caller acts for, if they name anyone. That is mostly one of an admin's colleagues.
    fn someone_else(&mut self, caller: Option<usize>) -> Option<&'static str> {
        let Some(caller) = caller else { return (!self.one_in(10)).then(|| self.email()) };
        let company = self.model.administered(caller, self.now).filter(|_| !self.one_in(3));
        let colleagues =
            self.model.people.iter().filter(|(it, _)| company.is_some_and(|of| self.model.is_with(**it, of, self.now)));
        let colleague = self.random.choice(Vec::from_iter(colleagues)).map(|(_, person)| person.email);
        if self.one_in(14) { Some(self.email()) } else { colleague }
    }

    /// The present name of a company, or of one that may yet be made, now and then in other letters.
    fn firm(&mut self) -> String {
        let first = FIRMS[self.pick(&[0, 0, 0, 0, 0, 0, 1, 1, 2])];
        let made = self.model.companies.iter().find(|company| company.name[..4].eq_ignore_ascii_case(&first[..4]));
        let name = made.map_or(first, |company| &company.name);
        if self.one_in(5) { name.to_lowercase() } else { name.into() }
    }

    fn party(&mut self) -> Value {
        if self.one_in(2) { json!({ "member": self.email() }) } else { json!({ "company": self.firm() }) }
    }

    /// A day near today or the first of a month, which is seldom in a month that is over.
    fn day(&mut self) -> String {
        let month = month_of(self.now);
        let near = date_of(self.now.minus(8 * DAY).plus(self.random.u32(..24 * DAY)));
        let allowed = near.max(month.first());
        self.pick(&[near, allowed, allowed, allowed, month.first(), month.next().first()]).to_string()
    }

    fn start(&mut self) -> Moment {
        let slot = Moment::from_seconds(self.now.seconds() / 900 * 900);
        let reach = self.pick(&[4, 200, 200, 600, 1000, 1000, 2500]);
        slot.plus(15 * self.random.u32(..reach))
    }

    fn minutes(&mut self) -> u32 {
        15 * self.pick(&[1, 2, 4, 4, 6, 8, 8, 12, 20])
    }

    fn scope(&mut self) -> &'static str {
        self.pick(&["one", "one", "following", "all"])
    }

    /// One of the bookings that are not cancelled or over, and are as wanted.
    fn live(&mut self, is_wanted: impl Fn(&Booking) -> bool) -> Option<&'a Booking> {
        let live = self.bookings.iter().filter(|it| it.status.occupies() && it.interval.end() > self.now);
        self.random.choice(Vec::from_iter(live.filter(|it| is_wanted(it))))
    }

    /// A plain member's booking with a pool's minutes that a colleague's could use.
    fn envied(&mut self) -> Option<&'a Booking> {
        let Self { bookings, model, now, .. } = *self;
        let pool = |it: &Booking| (payer(it), month_of(it.interval.start()));
        self.live(|it| {
            let wants_them = |other: &Booking| {
                let owes = other.status.occupies() && other.price.list > other.price.included;
                owes && holder(other) != holder(it) && pool(other) == pool(it) && open_to(model, other).len() > 1
            };
            is_on_pool(it) && model.administered(holder(it).unwrap(), now).is_none() && bookings.iter().any(wants_them)
        })
    }

    /// Often one that draws on a pool or a pack, since that is where one booking touches another's.
    fn target(&mut self) -> Option<&'a Booking> {
        let target = match self.random.u8(..12) {
            0 => self.random.choice(self.bookings),
            1..6 => self.live(is_on_pool),
            6..9 => self.live(|it| pack_of(it).is_some()),
            _ => None,
        };
        target.or_else(|| self.live(|_| true))
    }

    fn booking(&mut self, caller: Option<usize>) -> Value {
        let room = self.pick(&ROOMS);
        let is_forgotten = caller.is_none() && self.one_in(3);
        json!({
            "room": room,
            "start": self.start().minus(if is_forgotten { 15 * DAY } else { 0 }).timestamp().to_string(),
            "duration_minutes": self.minutes(),
            "quantity": (room == "seat").then(|| self.random.u32(1..3)),
            "repeat": self.sometimes(5, &["FREQ=DAILY;COUNT=3", "FREQ=WEEKLY;COUNT=3"]),
            "skip_unavailable": self.random.bool(),
            "member": self.someone_else(caller),
            "title": format!("secret {} of many", self.step),
            "price": self.sometimes(8, &["0", "19.99"]).filter(|_| caller.is_none()),
            "override": is_forgotten,
        })
    }

    fn cancellation(&mut self, caller: Option<usize>, target: Option<&Booking>) -> Value {
        json!({
            "booking_id": id(target),
            "scope": self.scope(),
            "accept_fee": !self.one_in(6),
            "waive_fee": caller.is_none() && self.one_in(3),
        })
    }

    fn change(&mut self, caller: Option<usize>, target: Option<&Booking>) -> Value {
        let named = json!({
            "booking_id": id(target),
            "skip_unavailable": self.random.bool(),
            "override": caller.is_none() && self.random.bool(),
        });
        if self.one_in(16) {
            return with(named, json!({ "repeat": "FREQ=WEEKLY;COUNT=4" }));
        }
        let nudged = target.map_or(self.now, |it| it.interval.start().plus(self.pick(&[30, DAY, 9 * DAY])));
        let elsewhen = self.start();
        let more = json!({
            "scope": self.scope(),
            "start": self.sometimes(2, &[nudged, nudged, elsewhen]).map(|start| start.timestamp().to_string()),
            "duration_minutes": (!self.one_in(3)).then(|| self.minutes()),
            "room": self.sometimes(7, &ROOMS),
            "quantity": target.filter(|it| it.room == "seat").and_then(|_| self.sometimes(2, &[1, 2, 3])),
            "member": self.one_in(if caller.is_none() { 2 } else { 40 }).then(|| self.email()),
        });
        with(named, more)
    }

    /// Moves a booking that has a pack's or a pool's minutes past the end of its month, and of most packs.
    fn postponement(&mut self) -> Value {
        let target = self.live(|it| pack_of(it).is_some()).or_else(|| self.live(is_on_pool)).or_else(|| self.target());
        let start = target.map_or(self.now, |it| it.interval.start().plus(31 * DAY));
        json!({ "booking_id": id(target), "start": start.timestamp().to_string(), "override": true })
    }

    fn look(&mut self, caller: Option<usize>) -> (&'static str, Value) {
        let own = caller.and_then(|it| self.model.company_of(it, self.now)).filter(|_| !self.one_in(5));
        let company = own.map(|it| self.model.companies[it].name.clone()).unwrap_or_else(|| self.firm());
        let everything = json!({ "from": "2027-01-01", "status": "all", "limit": 200 });
        match self.random.u8(..7) {
            0 => ("get_schedule", json!({ "from": "today", "to": date_of(self.now.plus(3 * DAY)).to_string() })),
            1 | 2 => ("list_bookings", with(everything, json!({ "member": self.someone_else(caller) }))),
            3 => ("list_bookings", with(everything, json!({ "company": company }))),
            4 | 5 => ("get_account", json!({ "member": self.someone_else(caller) })),
            _ => ("get_account", json!({ "company": company })),
        }
    }
}
