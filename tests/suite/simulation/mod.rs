//! A seeded simulation of a venue's months: members and staff, every write, new plans and prices, credits, calls that
//! are resent at once or late, restarts and a moving clock. A separate, naive model checks each step.
//!
//! Calls go through the tools and the executor, which commits after a refusal too. So whatever a refused call had
//! stored would be seen.
//!
//! A second story, in `accounts`, does the same for companies, packs and fees.
//!
//! `SIMULATION_SEEDS=500` runs longer, and `SIMULATION_SEED=17` replays one seed.

mod accounts;
mod audit;
mod calls;
mod card;
mod chance;
mod model;
mod promises;
mod state;

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use reservo_domain::{Error, Moment, Month};
use reservo_store::{Database, Location};
use serde_json::{Value, json};

use self::audit::Step;
use self::calls::{Call, PEOPLE};
use self::card::Card;
use self::model::Model;
use self::state::State;
use crate::support::{Site, moment, text, with};

const STEPS: usize = 260;
const SPARE_SEEDS: u64 = 8;

pub fn seeds() -> Range<u64> {
    seeds_or(8)
}

/// The seeds that were asked for, or else so many.
fn seeds_or(usual: u64) -> Range<u64> {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    number("SIMULATION_SEED").map_or(0..number("SIMULATION_SEEDS").unwrap_or(usual), |seed| seed..seed + 1)
}

/// What each call of both stories came to, without ids, which differ between databases. Each story asks for a database
/// of its own, and has a new file if it gets none.
pub fn run(seed: u64, database: impl Fn() -> Option<Location>) -> Vec<String> {
    [run_rooms(seed, database()), accounts::run(seed, database())].concat()
}

fn run_rooms(seed: u64, database: Option<Location>) -> Vec<String> {
    let mut world = World::new(database);
    if catch_unwind(AssertUnwindSafe(|| world.live(&mut Rng::with_seed(seed)))).is_err() {
        fail(seed, world.now, world.last_call.as_ref());
    }
    world.story
}

fn fail(seed: u64, now: Moment, call: Option<&Call>) -> ! {
    panic!("replay with SIMULATION_SEED={seed}. It failed at {} on {call:?}", now.timestamp());
}

/// Runs a story for each seed. Unless that is a replay, it goes on with further seeds until it has come across all that
/// is wanted, since any change to the product gives each seed another story.
fn assert_reaches(story: fn(u64, Option<Location>) -> Vec<String>, seeds: Range<u64>, wanted: &[&[&str]]) {
    let spare = if std::env::var("SIMULATION_SEED").is_ok() { 0 } else { SPARE_SEEDS };
    let mut missed = BTreeSet::from_iter(wanted.concat());
    for seed in seeds.start..seeds.end + spare {
        if seeds.contains(&seed) || !missed.is_empty() {
            for case in story(seed, None) {
                missed.remove(&*case);
            }
        }
    }
    assert!(spare == 0 || missed.is_empty(), "it never reached {missed:?}");
}

type Outcome = Result<Value, Value>;

struct World {
    site: Site,
    reader: Database,
    now: Moment,
    state: State,
    model: Model,
    /// The calls that had a `request_id`, with their time and their answer.
    sent: Vec<(Call, Moment, Value)>,
    /// What each month that is over first showed.
    closed_months: Vec<(Month, Value)>,
    last_call: Option<Call>,
    story: Vec<String>,
}

impl World {
    fn new(database: Option<Location>) -> Self {
        let site = Site::in_database(database, &Card::FIRST.toml());
        let now = moment("2027-10-24T08:00Z");
        for (index, email) in PEOPLE.into_iter().enumerate() {
            let role = if index == 0 { "staff" } else { "member" };
            site.desk().ok("save_member", json!({ "email": email, "role": role, "tier": model::first_tier(email) }));
        }
        site.set_clock(now);
        let mut reader = site.database();
        let state = State::read(&mut reader);
        Self {
            site,
            reader,
            now,
            state,
            model: Model::new(),
            sent: Vec::new(),
            closed_months: Vec::new(),
            last_call: None,
            story: Vec::new(),
        }
    }

    fn live(&mut self, random: &mut Rng) {
        for step in 0..STEPS {
            self.pass_time(random);
            if random.u8(..12) == 0 {
                self.resend_late(random);
            }
            let call = Call::random(random, step, &self.model, &self.state.bookings, self.now);
            self.make_and_audit(call, random);
            if step % 20 == 0 {
                self.check_closed_months();
            }
        }
        self.check_closed_months();
    }

    fn pass_time(&mut self, random: &mut Rng) {
        let month = card::month_of(self.now);
        match random.u8(..120) {
            0..3 => self.site.restart(),
            3..6 => self.now = self.now.plus(random.u32(..4 * 24 * 60)),
            6 => self.now = card::start_of(month.next().first()).minus(random.u32(30..600)).max(self.now),
            7..40 => self.now = self.now.plus(random.u32(..90)),
            _ => {}
        }
        self.site.set_clock(self.now);
        if card::month_of(self.now) > month {
            self.closed_months.push((month, self.show_month(month)));
            self.story.push("month end".into());
        }
    }

    fn make_and_audit(&mut self, call: Call, random: &mut Rng) {
        self.last_call = Some(call.clone());
        let quote = call.as_quote().map(|quote| self.changes_nothing(&quote, "a quote"));
        let outcome = self.make(&call);
        let before = std::mem::replace(&mut self.state, State::read(&mut self.reader));
        match &outcome {
            Err(refusal) => {
                assert!(!["unavailable", "internal"].contains(&text(&refusal["error"])), "{refusal}");
                assert!(self.state == before, "a refusal changed something: {refusal}");
            }
            Ok(answer) if call.has_id() => {
                assert!(!is_repeat(answer) || call.tool == "cancel_booking", "rule 9: a new id was taken for a resend");
                self.sent.push((call.clone(), self.now, answer.clone()));
            }
            Ok(_) => {}
        }
        let step = Step { call: &call, outcome: &outcome, now: self.now, before: &before, after: &self.state };
        promises::check(&step, &self.model);
        let seen = audit::check(&step, &mut self.model);
        self.story.extend(seen.into_iter().map(str::to_owned));
        quote.inspect(|quote| promises::check_quote(&self.site, &step, quote));
        self.try_offers(&call, &outcome);
        if outcome.is_ok() && random.u8(..3) == 0 {
            let again = self.changes_nothing(&call, "rule 9: a resent call");
            assert!(again.is_ok() || call.arguments.get("repeat").is_some(), "rule 9: {again:?}");
        }
        let total: i128 = self.state.entries.iter().map(|line| line.owed.total.minor()).sum();
        let code = outcome.as_ref().map_or_else(|refusal| text(&refusal["error"]), |_| "ok");
        self.story.extend([format!("{} {code}", call.tool), total.to_string()]);
    }

    fn make(&self, call: &Call) -> Outcome {
        let Some((card, conflicts)) = call.venue else {
            return call.person(&self.site).call(call.tool, call.arguments.clone());
        };
        let refusal = |error: Error| json!({ "error": error.code(), "message": error.to_string() });
        self.site.apply_with(&card.toml(), conflicts).map(|applied| json!(applied.conflicts)).map_err(refusal)
    }

    fn changes_nothing(&mut self, call: &Call, what: &str) -> Outcome {
        let outcome = self.make(call);
        assert!(State::read(&mut self.reader) == self.state, "{what} changed something: {call:?}");
        outcome
    }

    /// Whatever is offered can be had as it stands.
    fn try_offers(&self, call: &Call, outcome: &Outcome) {
        let (Ok(reply) | Err(reply)) = outcome;
        for offer in ["alternatives", "options"].iter().filter_map(|key| reply[key].as_array()).flatten() {
            let Some(quote) = call.instead(offer) else { continue };
            let quote = self.make(&quote).unwrap();
            assert!(quote["bookable"] == true && quote["price"]["total"] == offer["total"], "{offer} gives {quote}");
        }
    }

    /// Rule 9, for a call from the last day, whatever has happened since.
    fn resend_late(&mut self, random: &mut Rng) {
        self.sent.retain(|(_, at, _)| self.now <= at.plus(24 * 60));
        let Some((call, _, first)) = random.choice(&self.sent).cloned() else { return };
        self.last_call = Some(call.clone());
        if call.caller.is_some_and(|email| !self.model.plan(email, self.now).active) {
            return;
        }
        let again = self.changes_nothing(&call, "rule 9: a late resend").unwrap();
        assert!(is_repeat(&again), "rule 9: {again}");
        let lookup = json!({ "booking_id": first["booking"]["id"] });
        if let Ok(present) = call.person(&self.site).call("get_booking", lookup) {
            assert_eq!(again["booking"], present["booking"], "rule 9: it is not the booking as it is now");
        }
        let key = match call.tool {
            "cancel_booking" | "add_charge" => "reason",
            "save_member" => "name",
            _ => "title",
        };
        let other = Call { arguments: with(call.arguments.clone(), json!({ key: "Other" })), ..call };
        assert_eq!(self.changes_nothing(&other, "rule 9: a used id").unwrap_err()["argument"], "request_id");
        self.story.push("late resend".into());
    }

    /// All that is shown of a month's money.
    fn show_month(&self, month: Month) -> Value {
        let desk = self.site.desk();
        let accounts = PEOPLE.map(|email| {
            let mut account = desk.ok("get_account", json!({ "member": email, "month": month.to_string() }));
            let last_second = Moment::from_seconds(card::start_of(month.next().first()).seconds() - 1);
            assert_eq!(account["tier"], self.model.plan(email, last_second).tier, "rule 4: not that month's plan");
            account.as_object_mut().unwrap().remove("name");
            account
        });
        let report =
            desk.ok("get_report", json!({ "from": month.first().to_string(), "to": month.days().end().to_string() }));
        let amounts = |list: &str, key: &str| {
            let lines = report[list].as_array().unwrap().iter().filter(|line| line[key] != "0.00");
            lines.map(|line| json!([line["room"], line["member"], line[key]])).collect::<Vec<_>>()
        };
        json!([accounts, report["revenue"], amounts("rooms", "revenue"), amounts("members", "charges")])
    }

    fn check_closed_months(&self) {
        for (month, first) in &self.closed_months {
            assert_eq!(self.show_month(*month), *first, "rule 6: {month} changed");
        }
    }
}

fn is_repeat(answer: &Value) -> bool {
    let flags = ["already_booked", "already_cancelled", "already_added", "already_saved", "already_granted"];
    flags.iter().any(|flag| answer[flag] == true) || answer["note"].is_string()
}

#[test]
fn a_venue_keeps_every_promise() {
    let wanted = [
        "book_room ok",
        "book_room room_taken",
        "book_room series_unavailable",
        "change_booking ok",
        "change_booking booking_locked",
        "cancel_booking ok",
        "cancel_booking price_changed",
        "block_room ok",
        "add_charge ok",
        "apply ok",
        "month end",
        "late resend",
    ];
    assert_reaches(run_rooms, seeds(), &[&wanted, &audit::SIGHTS]);
}
