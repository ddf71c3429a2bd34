//! A seeded simulation of a venue's life: members and staff, every write, resent calls, venue changes, restarts and a
//! moving clock. A separate, naive model checks each step.
//!
//! `SIMULATION_SEEDS=500` runs longer, and `SIMULATION_SEED=17` replays one seed.

mod audit;
mod calls;

use std::panic::{AssertUnwindSafe, catch_unwind};

use reservo_domain::{Desk, Email, Identity, MemberUpdate, Moment, Role};

use self::audit::{Auditor, State};
use self::calls::{Call, PEOPLE};
use crate::support::{AnyLedger, moment};

const STEPS: usize = 220;

pub fn seeds() -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    number("SIMULATION_SEED").map_or(0..number("SIMULATION_SEEDS").unwrap_or(5), |seed| seed..seed + 1)
}

/// What each call came to, without ids, which differ between ledgers.
pub fn run(seed: u64, ledger: AnyLedger) -> Vec<String> {
    let mut world = World { ledger, now: moment("2027-10-24T08:00Z"), auditor: Auditor::default(), story: Vec::new() };
    if catch_unwind(AssertUnwindSafe(|| world.live(&mut fastrand::Rng::with_seed(seed)))).is_err() {
        panic!(
            "replay with SIMULATION_SEED={seed}. It failed after {} calls, at {:?}",
            world.story.len(),
            world.now.timestamp()
        );
    }
    world.story
}

struct World {
    ledger: AnyLedger,
    now: Moment,
    auditor: Auditor,
    story: Vec<String>,
}

impl World {
    fn live(&mut self, random: &mut fastrand::Rng) {
        self.make(&Identity::FrontDesk, &Call::Apply(calls::venue(0))).unwrap();
        for (index, email) in PEOPLE.into_iter().enumerate() {
            let role = Some(if index == 0 { Role::Staff } else { Role::Member });
            let update =
                MemberUpdate { email, role, tier: Some(["plus", "flex"][index % 2]), ..MemberUpdate::default() };
            self.ledger
                .run(|venue, ledger| Desk::open(venue, ledger, &Identity::FrontDesk, self.now)?.save_member(&update))
                .unwrap();
        }
        let mut before = self.state();
        for _ in 0..STEPS {
            match random.u8(..40) {
                0 => self.ledger.restart(),
                1 => self.now = self.now.plus(random.u32(..3 * 24 * 60)),
                2..=13 => self.now = self.now.plus(random.u32(..90)),
                _ => {}
            }
            let caller = PEOPLE.get(random.usize(..5)).and_then(|email| Email::parse(email));
            let caller = caller.map_or(Identity::FrontDesk, Identity::Member);
            let call = self.ledger.read(|venue, _| Call::random(random, &caller, venue, &before.bookings, self.now));
            let outcome = self.make(&caller, &call);
            let after = self.state();
            if let Err(refusal) = &outcome {
                assert!(
                    refusal.code() != "unavailable" && after == before,
                    "a refusal changed something: {call:?} {refusal}"
                );
            } else if random.u8(..3) == 0 {
                assert!(self.make(&caller, &call).is_ok() && self.state() == after, "twice is not once: {call:?}");
            }
            self.ledger
                .read(|venue, _| self.auditor.check(venue, self.now, (&caller, &call, &outcome), &before, &after));
            let total: i128 = after.lines.iter().map(|line| line.owed.total.minor()).sum();
            self.story.push(format!(
                "{} {} {total}",
                call.name(),
                outcome.map_or_else(|refusal| refusal.code(), |_| "ok")
            ));
            before = after;
        }
    }

    fn make(&mut self, caller: &Identity, call: &Call) -> reservo_domain::Result<String> {
        self.ledger.run(|venue, ledger| call.make(&Desk::open(venue, ledger, caller, self.now)?))
    }

    fn state(&mut self) -> State {
        self.ledger.read(|venue, ledger| State::read(venue, ledger, self.now))
    }
}

#[test]
fn memory_and_sqlite_keep_every_promise_and_agree() {
    let mut outcomes = std::collections::BTreeSet::new();
    for seed in seeds() {
        let story = run(seed, AnyLedger::memory());
        assert!(run(seed, AnyLedger::sqlite()) == story, "the ledgers disagree. Replay with SIMULATION_SEED={seed}");
        outcomes.extend(story.iter().map(|line| line.rsplit_once(' ').unwrap().0.to_owned()));
    }
    let wanted = [
        "book ok",
        "book room_taken",
        "book series_unavailable",
        "change ok",
        "change booking_locked",
        "cancel ok",
        "block ok",
        "charge ok",
        "apply ok",
    ];
    assert!(seeds().count() == 1 || wanted.iter().all(|it| outcomes.contains(*it)), "it reached only {outcomes:?}");
}
