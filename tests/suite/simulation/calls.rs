//! The calls that the simulation makes up.

use fastrand::Rng;
use reservo_domain::{Booking, Conflicts, Moment};
use serde_json::{Value, json};

use super::card::{self, Card};
use super::chance::Chance;
use super::model::Model;
use crate::support::{Person, Site, with};

/// The first is staff.
pub const PEOPLE: [&str; 4] = ["staff@example.org", "ada@example.org", "bo@example.org", "cy@example.org"];
const ROOMS: [&str; 6] = ["loft", "loft", "nook", "floor", "seat", "porch"];

#[derive(Clone, Debug)]
pub struct Call {
    /// `None` is the front desk.
    pub caller: Option<&'static str>,
    pub tool: &'static str,
    pub arguments: Value,
    /// The venue to apply, which no tool does.
    pub venue: Option<(Card, Conflicts)>,
}

impl Call {
    pub fn random(random: &mut Rng, step: usize, model: &Model, bookings: &[Booking], now: Moment) -> Self {
        let mut dice = Dice { random, now, model, bookings };
        let kind = dice.random.u8(..48);
        // Members try what only staff may do now and then.
        let is_for_staff = (36..46).contains(&kind) && !dice.one_in(12);
        let caller = if is_for_staff {
            dice.pick(&[None, Some(PEOPLE[0])])
        } else {
            PEOPLE.get(dice.random.usize(..5)).copied()
        };
        let own = caller.filter(|email| *email != PEOPLE[0]);
        let mut venue = None;
        let (tool, mut arguments) = match kind {
            0..15 => ("book_room", dice.booking(own)),
            15..19 => ("cancel_booking", dice.cancellation(own)),
            19..36 => ("change_booking", dice.change(own)),
            36 => (
                "block_room",
                with(dice.slot(), json!({ "title": "secret of staff", "cancel_conflicts": dice.random.bool() })),
            ),
            37..40 => ("add_charge", dice.charge()),
            40..43 => ("save_member", dice.member()),
            43..46 => {
                let conflicts = dice.pick(&[Conflicts::Refuse, Conflicts::Cancel, Conflicts::Keep]);
                venue = Some((model.card.varied(dice.random, now), conflicts));
                ("apply", json!({}))
            }
            _ => dice.look(own),
        };
        if kind < 43 && dice.one_in(3) {
            // A refused call leaves its id free, so ids come back until they are used.
            arguments["request_id"] = format!("call {}", model.ids_used).into();
        }
        if tool == "book_room" && step.is_multiple_of(9) {
            arguments = with(
                model.last_booking.clone().filter(|_| own.is_none()).unwrap_or(arguments),
                json!({ "request_id": format!("again {step}") }),
            );
        }
        arguments.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        Self { caller: caller.filter(|_| venue.is_none()), tool, arguments, venue }
    }

    pub fn person<'a>(&self, site: &'a Site) -> Person<'a> {
        self.caller.map_or_else(|| site.desk(), |email| site.member(email))
    }

    pub fn has_id(&self) -> bool {
        self.arguments.get("request_id").is_some()
    }

    pub fn is_by_staff(&self) -> bool {
        self.caller.is_none_or(|email| email == PEOPLE[0])
    }

    /// The quote for a booking or a change.
    pub fn as_quote(&self) -> Option<Self> {
        let mut arguments = self.arguments.clone();
        arguments.as_object_mut()?.retain(|key, _| !["title", "request_id"].contains(&&**key));
        ["book_room", "change_booking"].contains(&self.tool).then(|| Self {
            tool: "get_quote",
            arguments,
            ..self.clone()
        })
    }

    /// The quote for taking an offer instead. `None` if the offer is a further booking for someone else's.
    pub fn instead(&self, offer: &Value) -> Option<Self> {
        let mut quote = self.as_quote().unwrap_or_else(|| Self { tool: "get_quote", ..self.clone() });
        quote
            .arguments
            .as_object_mut()?
            .retain(|key, _| !["duration_minutes", "override", "scope", "limit"].contains(&&**key));
        quote.arguments =
            with(quote.arguments, json!({ "room": offer["room"], "start": offer["start"], "end": offer["end"] }));
        (self.tool != "change_booking" || offer["tool"] == "change_booking").then_some(quote)
    }
}

struct Dice<'a> {
    random: &'a mut Rng,
    now: Moment,
    model: &'a Model,
    bookings: &'a [Booking],
}

impl Chance for Dice<'_> {
    fn random(&mut self) -> &mut Rng {
        self.random
    }
}

impl<'a> Dice<'a> {
    /// Whether to use a power that only staff have.
    fn is_privileged(&mut self, own: Option<&str>, one_in: u8) -> bool {
        self.one_in(if own.is_some() { 60 } else { one_in })
    }

    fn start(&mut self) -> Moment {
        let slot = Moment::from_seconds(self.now.seconds() / 900 * 900);
        let reach = self.pick(&[8, 100, 500, 1200]);
        slot.minus(30).plus(15 * self.random.u32(..reach))
    }

    fn minutes(&mut self) -> u32 {
        15 * self.pick(&[1, 2, 4, 4, 6, 8, 8, 12, 20, 110])
    }

    fn scope(&mut self) -> &'static str {
        self.pick(&["one", "one", "following", "all"])
    }

    /// Mostly one of the caller's own that is not long over.
    fn target(&mut self, own: Option<&str>) -> Option<&'a Booking> {
        let is_any = self.one_in(12);
        let is_theirs = |it: &Booking| own.is_none() || it.holder.member().map(|member| member.email.as_str()) == own;
        let is_near =
            |it: &&Booking| is_any || (is_theirs(it) && it.status.occupies() && it.interval.end() > self.now.minus(60));
        let near: Vec<_> = self.bookings.iter().filter(is_near).collect();
        self.random.choice(near)
    }

    fn slot(&mut self) -> Value {
        json!({
            "room": self.pick(&ROOMS),
            "start": self.start().timestamp().to_string(),
            "duration_minutes": self.minutes(),
            "repeat": self.sometimes(4, &["FREQ=DAILY;COUNT=4", "FREQ=WEEKLY;COUNT=3"]),
            "skip_unavailable": self.random.bool(),
        })
    }

    fn booking(&mut self, own: Option<&str>) -> Value {
        let mut slot = self.slot();
        let member = PEOPLE.get(self.random.usize(..5)).copied().filter(|_| own.is_none());
        let overriding = self.is_privileged(own, 4);
        if overriding && self.random.bool() {
            slot["start"] = self.start().minus(9 * 24 * 60).timestamp().to_string().into();
        }
        let more = json!({
            "member": member,
            "title": format!("secret of {}", member.or(own).unwrap_or("staff")),
            "quantity": (slot["room"] == "seat").then(|| self.random.u32(1..3)),
            "attendees": self.random.u32(1..3),
            "extras": self.sometimes(3, &[["tea"]]),
            "price": self.is_privileged(own, 3).then(|| self.pick(&["0", "19.99"])),
            "override": overriding,
        });
        with(slot, more)
    }

    fn cancellation(&mut self, own: Option<&str>) -> Value {
        let target = self.target(own);
        let fee = target.map(|booking| self.model.fee(booking, self.now).0 + self.pick(&[0, 0, 1]));
        json!({
            "booking_id": id(target),
            "scope": self.scope(),
            "accept_fee": !self.one_in(4),
            "expected_fee": fee.filter(|_| self.random.bool()).map(|cents| format!("{}.{:02}", cents / 100, cents % 100)),
            "waive_fee": self.is_privileged(own, 3),
        })
    }

    fn change(&mut self, own: Option<&str>) -> Value {
        let target = self.target(own);
        let named = json!({ "booking_id": id(target), "skip_unavailable": self.random.bool(), "override": self.is_privileged(own, 3) });
        if self.one_in(14) {
            return with(named, json!({ "repeat": self.pick(&["FREQ=DAILY;COUNT=6", "FREQ=WEEKLY;COUNT=4"]) }));
        }
        let nudged = target.map_or(self.now, |it| it.interval.start().plus(self.pick(&[30, 24 * 60])));
        let elsewhen = self.start();
        let member = self.is_privileged(own, 8).then(|| self.pick(&PEOPLE));
        let more = json!({
            "scope": self.scope(),
            "start": self.sometimes(3, &[nudged, elsewhen]).map(|start| start.timestamp().to_string()),
            "duration_minutes": (!self.one_in(3)).then(|| self.minutes()),
            "room": self.sometimes(7, &ROOMS),
            "quantity": target.filter(|it| it.room == "seat").and_then(|_| self.sometimes(2, &[1, 2, 3])),
            "attendees": self.sometimes(8, &[1, 2]),
            "extras": self.sometimes(5, &[&["tea"][..], &[]]),
            "member": member,
            "title": member.map(|member| format!("secret of {member}")),
            "price": self.is_privileged(own, 12).then_some("7.50"),
        });
        with(named, more)
    }

    fn charge(&mut self) -> Value {
        let amount = self.pick(&["7.77", "-3", "-11", "-25", "-60"]);
        json!({ "booking_id": id(self.target(None)), "amount": amount, "reason": "Repair", "tax_percent": self.sometimes(5, &[0]) })
    }

    fn member(&mut self) -> Value {
        let email = self.pick(&PEOPLE);
        let is_away = !self.model.plan(email, Moment::MAX).active;
        let active = if is_away { Some(true) } else { self.sometimes(6, &[false]).filter(|_| email != PEOPLE[0]) };
        let day = card::date_of(self.now.minus(4 * 24 * 60).plus(self.random.u32(..12 * 24 * 60)));
        json!({
            "email": email,
            "name": self.sometimes(4, &["One Name", "Another Name"]),
            "tier": self.pick(&["flex", "plus"]),
            "company": self.sometimes(3, &["Acme", "Birch"]),
            "active": active,
            "cancel_bookings": active == Some(false) && self.random.bool(),
            "from": self.sometimes(2, &[day]).filter(|_| !is_away).map(|day| day.to_string()),
        })
    }

    fn look(&mut self, own: Option<&str>) -> (&'static str, Value) {
        match self.random.u8(..5) {
            0 => ("get_schedule", json!({ "limit": 9 })),
            1 => ("list_bookings", json!({ "status": "all" })),
            2 => ("get_booking", json!({ "booking_id": id(self.target(own)) })),
            3 => ("get_account", json!({})),
            _ => ("find_rooms", json!({ "duration_minutes": self.minutes(), "quantity": self.random.u32(1..3) })),
        }
    }
}

pub fn id(booking: Option<&Booking>) -> String {
    booking.map_or("NONE".into(), |booking| booking.id.to_string())
}
