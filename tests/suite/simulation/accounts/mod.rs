//! The second story: companies, pools, packs, free uses, monthly fees and deposits, and people who join, move and leave.

mod audit;
mod calls;
mod model;
mod offer;
mod statements;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use reservo_domain::{EntryKind, Moment, Month};
use reservo_store::{Database, Location};
use serde_json::{Value, json};

use self::calls::Dice;
use self::model::{Model, last_second, who};
use self::offer::Offer;
use self::statements::Statements;
use super::audit::{Seen, Step};
use super::calls::Call;
use super::card::month_of;
use super::state::State;
use super::{Outcome, assert_reaches, fail, is_repeat, promises, seeds_or};
use crate::support::{Site, moment, text, with};

const STEPS: usize = 200;

/// What each call came to, and the cases that it came across.
pub fn run(seed: u64, database: Option<Location>) -> Vec<String> {
    let mut world = World::new(database);
    if catch_unwind(AssertUnwindSafe(|| world.live(&mut Rng::with_seed(seed)))).is_err() {
        fail(seed, world.now, world.last_call.as_ref());
    }
    world.story.into_iter().chain(world.seen.into_iter().map(Into::into)).collect()
}

/// Any call may be the one that stores a month's fees, so those are left to the statements.
fn read_state(reader: &mut Database) -> State {
    let mut state = State::read(reader);
    state.entries.retain(|line| line.kind != EntryKind::Fee);
    state
}

struct World {
    site: Site,
    reader: Database,
    now: Moment,
    state: State,
    model: Model,
    /// The calls that had a `request_id`, with their time.
    sent: Vec<(Call, Moment)>,
    /// What each month that is over showed in its last second.
    closed_months: BTreeMap<Month, Value>,
    last_call: Option<Call>,
    story: Vec<String>,
    seen: Seen,
}

impl World {
    fn new(database: Option<Location>) -> Self {
        let site = Site::in_database(database, &Offer::FIRST.toml());
        let mut reader = site.database();
        let state = read_state(&mut reader);
        Self {
            site,
            reader,
            now: moment("2027-10-17T08:00:07Z"),
            state,
            model: Model::new(),
            sent: Vec::new(),
            closed_months: BTreeMap::new(),
            last_call: None,
            story: Vec::new(),
            seen: Vec::new(),
        }
    }

    fn live(&mut self, random: &mut Rng) {
        for step in 0..STEPS {
            self.pass_time(random);
            let call = Dice { random, step, now: self.now, model: &self.model, bookings: &self.state.bookings }.call();
            self.make_and_audit(call, random);
            if random.u8(..8) == 0 {
                self.resend_late(random);
            }
            if step % 40 == 0 {
                self.check_closed_months();
            }
        }
        self.check_closed_months();
    }

    /// The clock always moves, and never shows a whole minute, so that it is plain what comes before "from now".
    fn pass_time(&mut self, random: &mut Rng) {
        let month = month_of(self.now);
        let end = last_second(*month.days().end());
        let later = match random.u8(..100) {
            0..7 => self.now.plus(random.u32(1..4 * 24 * 60)),
            7 => end.minus(random.u32(10..300)).max(self.now.plus(1)),
            8..40 => self.now.plus(random.u32(1..90)),
            _ => self.now.plus(1),
        };
        if later > end {
            self.now = end;
            self.site.set_clock(end);
            let shown = self.statements(month).lasting();
            self.closed_months.insert(month, shown);
            self.model.past_offers.insert(month, self.model.offer);
            self.seen.push("month end");
        }
        self.now = later;
        self.site.set_clock(later);
        if random.u8(..40) == 0 {
            self.site.restart();
        }
    }

    fn make_and_audit(&mut self, mut call: Call, random: &mut Rng) {
        let mut offer = self.model.offer;
        if call.tool == "set_venue" {
            offer = offer.varied(random);
            call.arguments = self.checked(offer);
        }
        self.last_call = Some(call.clone());
        let quote = call.as_quote().map(|quote| self.make(&quote));
        let lookup = json!({ "booking_id": call.arguments["booking_id"] });
        let terms = (call.tool == "cancel_booking").then(|| self.site.desk().call("get_booking", lookup));
        let outcome = self.make(&call);
        let before = std::mem::replace(&mut self.state, read_state(&mut self.reader));
        let step = Step { call: &call, outcome: &outcome, now: self.now, before: &before, after: &self.state };
        audit::check(&step, &mut self.model, offer, &mut self.seen);
        if let Some(quote) = quote {
            audit::check_quote_is_private(&step, &self.model, &quote);
            promises::check_quote(&self.site, &step, &quote);
        }
        if let Some(Ok(details)) = terms {
            audit::check_cancellation(&step, &details, &mut self.seen);
        }
        let parties = audit::parties_touched(&step, &self.model);
        for month in audit::months_touched(&step) {
            let statements =
                Statements::read(&self.site, &mut self.reader, &self.model, month, self.now, parties.as_ref());
            self.seen.extend(statements.check(&self.model, &self.state));
        }
        if outcome.is_ok() && call.has_id() {
            self.sent.push((call.clone(), self.now));
        }
        if outcome.is_ok() && random.u8(..3) == 0 {
            self.resend(&call);
        }
        let total: i128 = self.state.entries.iter().map(|line| line.owed.total.minor()).sum();
        let code = outcome.as_ref().map_or_else(|refusal| text(&refusal["error"]), |_| "ok");
        self.story.extend([format!("{} {code}", call.tool), total.to_string()]);
    }

    /// The arguments with which `set_venue` applies this venue.
    fn checked(&self, offer: Offer) -> Value {
        let desk = self.site.desk();
        let asked = json!({ "toml": offer.toml(), "version": desk.ok("get_venue", json!({}))["version"] });
        let check = desk.ok("set_venue", asked.clone());
        with(asked, json!({ "apply": true, "check_token": check["check_token"] }))
    }

    fn make(&self, call: &Call) -> Outcome {
        call.person(&self.site).call(call.tool, call.arguments.clone())
    }

    /// Rule 9.
    fn resend(&mut self, call: &Call) {
        self.last_call = Some(call.clone());
        let outcome = self.make(call);
        assert!(read_state(&mut self.reader) == self.state, "rule 9: a resent call changed something");
        assert!(!call.has_id() || outcome.as_ref().is_ok_and(is_repeat), "rule 9: {outcome:?}");
    }

    fn resend_late(&mut self, random: &mut Rng) {
        self.sent.retain(|(call, at)| {
            let can_call =
                |email| self.model.people[&who(email)].email == email && self.model.plan(who(email), self.now).active;
            self.now <= at.plus(24 * 60) && call.caller.is_none_or(can_call)
        });
        if let Some((call, _)) = random.choice(&self.sent).cloned() {
            self.resend(&call);
            self.seen.push("late resend");
        }
    }

    fn statements(&mut self, month: Month) -> Statements {
        Statements::read(&self.site, &mut self.reader, &self.model, month, self.now, None)
    }

    /// Rule 6. What a month showed before its fees were stored is what it shows ever after.
    fn check_closed_months(&mut self) {
        for (month, first) in self.closed_months.clone() {
            let statements = self.statements(month);
            // Those who came later have nothing in it, and were not asked then.
            for (part, shown) in statements.lasting().as_object().unwrap() {
                assert!(
                    first.get(part).is_none_or(|it| it == shown),
                    "rule 6: {part} in {month}: {} is now {shown}",
                    first[part]
                );
            }
            self.seen.extend(statements.check(&self.model, &self.state));
        }
    }
}

#[test]
fn companies_packs_and_fees_keep_every_promise() {
    let wanted = [
        "book_room ok",
        "book_room forbidden",
        "change_booking ok",
        "cancel_booking ok",
        "get_booking unknown_booking",
        "get_account forbidden",
        "save_company ok",
        "grant_hours ok",
        "add_charge ok",
        "set_venue ok",
        "month end",
        "late resend",
    ];
    assert_reaches(run, seeds_or(3), &[&wanted, &statements::SIGHTS, &audit::SIGHTS.concat()]);
}
