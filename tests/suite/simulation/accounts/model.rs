//! What the story remembers of people, companies and packs, from the calls that it made and by `docs/accounts.md`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;
use reservo_domain::{Booking, BookingId, Moment, Month};
use serde_json::Value;

use super::offer::Offer;
use crate::simulation::card::{month_of, start_of};
use crate::support::{each, text};

/// The two addresses that each person switches between.
pub const ADDRESSES: [[&str; 2]; 6] = [
    ["ada@example.org", "ada@example.net"],
    ["bo@example.org", "bo@example.net"],
    ["cy@example.org", "cy@example.net"],
    ["dee@example.org", "dee@example.net"],
    ["eli@example.org", "eli@example.net"],
    ["fay@example.org", "fay@example.net"],
];

/// The person who has, or once had, this address.
pub fn who(email: &str) -> usize {
    ADDRESSES.iter().position(|both| both.contains(&email)).unwrap()
}

pub fn holder(booking: &Booking) -> Option<usize> {
    booking.holder.member().map(|member| who(member.email.as_str()))
}

pub fn last_second(day: Date) -> Moment {
    Moment::from_seconds(start_of(day.tomorrow().unwrap()).seconds() - 1)
}

/// The moment from which a call's `from` holds.
pub fn since(arguments: &Value, now: Moment) -> Moment {
    arguments["from"].as_str().map_or(now, |day| start_of(day.parse().unwrap()))
}

/// A person by their place in `ADDRESSES`, or a company by its place in the order of their making.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    Person(usize),
    Company(usize),
    Guests,
}

pub struct Person {
    pub email: &'static str,
    joined: Moment,
    /// The arguments of each `save_member`, with the moment from which they hold.
    saves: Vec<(Moment, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan<'a> {
    pub tier: &'a str,
    pub label: Option<&'a str>,
    pub active: bool,
}

pub struct Company {
    pub name: String,
    pub since: Moment,
    pub admins: Vec<usize>,
    /// The minutes of its pool, from each of these months on.
    pools: BTreeMap<Month, u32>,
}

impl Company {
    pub fn pool(&self, month: Month) -> u32 {
        let set = self.pools.range(..=month).next_back();
        set.filter(|_| month >= month_of(self.since)).map_or(0, |(_, minutes)| *minutes)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pack {
    pub owner: Party,
    pub minutes: u32,
    pub first_month: Month,
    pub last_day: Date,
}

impl Pack {
    pub fn is_valid_on(self, day: Date) -> bool {
        self.first_month.first() <= day && day <= self.last_day
    }
}

/// What is remembered of one booking.
#[derive(Clone, Debug)]
pub struct Deal {
    /// The moment whose plan it is under: its start or, if it was placed in the current slot, that moment.
    pub at: Moment,
    /// The deposit that its room asks of it.
    pub deposit_asked: i128,
    pub deposit_held: i128,
    /// Everyone who has held it or paid for it.
    pub parties: BTreeSet<Party>,
}

pub struct Model {
    pub offer: Offer,
    /// The venue that each month that is over ended with.
    pub past_offers: BTreeMap<Month, Offer>,
    pub people: BTreeMap<usize, Person>,
    pub companies: Vec<Company>,
    /// In the order of their ids, which begin at 1.
    pub packs: Vec<Pack>,
    pub deals: BTreeMap<BookingId, Deal>,
}

impl Model {
    pub fn new() -> Self {
        Self {
            offer: Offer::FIRST,
            past_offers: BTreeMap::new(),
            people: BTreeMap::new(),
            companies: Vec::new(),
            packs: Vec::new(),
            deals: BTreeMap::new(),
        }
    }

    /// Takes in a call that succeeded, and was no repeat.
    pub fn note(&mut self, tool: &str, arguments: &Value, now: Moment) {
        match tool {
            "save_member" => self.save_member(arguments, now),
            "save_company" => self.save_company(arguments, now),
            "grant_hours" => self.grant_hours(arguments, now),
            _ => {}
        }
    }

    fn save_member(&mut self, arguments: &Value, now: Moment) {
        let index = who(text(&arguments["email"]));
        let since = since(arguments, now);
        let first = Person { email: ADDRESSES[index][0], joined: since, saves: Vec::new() };
        let person = self.people.entry(index).or_insert(first);
        if arguments.get("tier").is_some() || arguments["active"] == true {
            person.joined = person.joined.min(since);
        }
        person.email = ADDRESSES[index].into_iter().find(|it| arguments["new_email"] == *it).unwrap_or(person.email);
        let mut save = arguments.clone();
        if arguments.get("clear").is_some() {
            save["company"] = Value::Null;
        }
        // The plan that someone comes with also stands for the time before.
        let is_first_plan = person.saves.is_empty() && since <= now;
        person.saves.push((if is_first_plan { Moment::from_seconds(0) } else { since }, save));
    }

    fn save_company(&mut self, arguments: &Value, now: Moment) {
        let from = since(arguments, now);
        let name = text(&arguments["name"]);
        let index = self.company_named(name).unwrap_or_else(|| {
            self.companies.push(Company { name: name.into(), since: from, admins: Vec::new(), pools: BTreeMap::new() });
            self.companies.len() - 1
        });
        let company = &mut self.companies[index];
        let hours = arguments["included_hours"].as_u64();
        if arguments.get("from").is_some() && (hours.is_none() || from <= company.since) {
            // Its start moves, and takes the pool along.
            let later = month_of(from.max(company.since));
            let minutes = company.pool(later);
            company.pools.retain(|month, _| *month > later);
            company.pools.insert(month_of(from), minutes);
            company.since = from;
        }
        if let Some(hours) = hours {
            company.pools.retain(|month, _| *month < month_of(from));
            company.pools.insert(month_of(from), 60 * hours as u32);
        }
        if let Some(admins) = arguments.get("admins") {
            company.admins = each(admins, |email| who(text(email)));
        }
        if let Some(new_name) = arguments["new_name"].as_str() {
            let saves = self.people.values_mut().flat_map(|person| &mut person.saves);
            for (_, save) in
                saves.filter(|(_, it)| it["company"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name)))
            {
                save["company"] = new_name.into();
            }
            company.name = new_name.into();
        }
    }

    fn grant_hours(&mut self, arguments: &Value, now: Moment) {
        let index = arguments["pack_id"].as_u64().map_or(self.packs.len(), |id| id as usize - 1);
        if let Some(owner) = self.party_named(arguments) {
            self.packs.push(Pack { owner, minutes: 0, first_month: month_of(now), last_day: Date::MAX });
        }
        let pack = &mut self.packs[index];
        pack.minutes = arguments["hours"].as_u64().map_or(pack.minutes, |hours| 60 * hours as u32);
        pack.last_day = arguments["expires"].as_str().map_or(pack.last_day, |day| day.parse().unwrap_or(Date::MAX));
    }

    /// Whom a call names as its `member` or its `company`.
    pub fn party_named(&self, arguments: &Value) -> Option<Party> {
        let person = arguments["member"].as_str().map(|email| Party::Person(who(email)));
        person.or_else(|| self.company_named(arguments["company"].as_str()?).map(Party::Company))
    }

    pub fn company_named(&self, label: &str) -> Option<usize> {
        self.companies.iter().position(|company| company.name.eq_ignore_ascii_case(label))
    }

    /// For each field, the last call that covers the moment decides.
    pub fn plan(&self, person: usize, moment: Moment) -> Plan<'_> {
        let last = |field| {
            let covering = self.people[&person].saves.iter().rev().filter(|(since, _)| *since <= moment);
            covering.filter_map(|(_, save)| save.get(field)).next()
        };
        Plan {
            tier: last("tier").and_then(Value::as_str).unwrap_or("flex"),
            label: last("company").and_then(Value::as_str),
            active: last("active").and_then(Value::as_bool).unwrap_or(true),
        }
    }

    /// The company that the person's plan names at that moment, even if it does not pay yet.
    pub fn company_of(&self, person: usize, moment: Moment) -> Option<usize> {
        self.company_named(self.plan(person, moment).label?)
    }

    /// Whether the person is with the company at that moment, or is going to be.
    pub fn is_with(&self, person: usize, company: usize, moment: Moment) -> bool {
        let changes = self.people[&person].saves.iter().map(|(since, _)| moment.max(*since));
        changes.chain([moment]).any(|then| self.company_of(person, then) == Some(company))
    }

    /// Who pays for what the person has at that moment.
    pub fn payer(&self, person: usize, moment: Moment) -> Party {
        let paying = self.company_of(person, moment).filter(|company| self.companies[*company].since <= moment);
        paying.map_or(Party::Person(person), Party::Company)
    }

    /// The company for which the person has an admin's rights.
    pub fn administered(&self, person: usize, now: Moment) -> Option<usize> {
        self.company_of(person, now).filter(|company| self.companies[*company].admins.contains(&person))
    }

    fn offer_in(&self, month: Month) -> Offer {
        self.past_offers.get(&month).copied().unwrap_or(self.offer)
    }

    /// The tier's fee for a whole month. A rise does not count for a month that has begun.
    pub fn fee(&self, tier: &str, month: Month, now: Moment) -> i128 {
        let at_its_start = self.past_offers.range(..month).next_back().map_or(Offer::FIRST, |(_, offer)| *offer);
        let fee = self.offer_in(month).fee(tier);
        if month <= month_of(now) { fee.min(at_its_start.fee(tier)) } else { fee }
    }

    /// The tier and the payer of each day of the month on which the person is an active member.
    pub fn days(&self, person: usize, month: Month) -> Vec<(&str, Party)> {
        let ends = month.first().series(1.day()).take_while(|day| month.days().contains(day)).map(last_second);
        let counted = ends.filter(|end| *end >= self.people[&person].joined && self.plan(person, *end).active);
        counted.map(|end| (self.plan(person, end).tier, self.payer(person, end))).collect()
    }

    /// The person's allowance for a month, as a booking under this tier has it.
    pub fn allowance(&self, person: usize, tier: &str, month: Month) -> u32 {
        let offer = self.offer_in(month);
        if offer.fee(tier) == 0 || offer.minutes(tier) == 0 {
            return offer.minutes(tier);
        }
        let paid_days = self.days(person, month).into_iter().filter(|(tier, _)| offer.fee(tier) > 0);
        paid_days.map(|(tier, _)| offer.minutes(tier)).sum::<u32>() / month.first().days_in_month() as u32
    }
}
