//! The seeded questions that a ledger under test is asked.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use fastrand::Rng;
use jiff::civil::Date;

use super::story::{AWKWARD, PEOPLE, ROOMS, hour};
use crate::{
    Actor, Booking, BookingFilter, BookingId, CompanyFilter, CompanyId, Email, EntryFilter, FundFilter, Interval,
    Ledger, LedgerError, LocalTime, MemberFilter, MemberId, Month, OriginFilter, Owner, PackFilter, PackId, RoomId,
    StatusFilter,
};

type Result<T> = std::result::Result<T, LedgerError>;

/// Each question with its answer, as text.
#[derive(Default)]
struct Answers(Vec<(String, String)>);

impl Answers {
    fn note(&mut self, method: &str, arguments: impl Debug, answer: impl Debug) {
        self.0.push((format!("{method}({arguments:?})"), format!("{answer:?}")));
    }

    /// For an answer that may come in any order.
    fn note_sorted(&mut self, method: &str, arguments: impl Debug, mut answer: Vec<String>) {
        answer.sort();
        self.note(method, arguments, answer);
    }
}

/// `model` only suggests what to ask about.
pub(super) fn answers(
    ledger: &dyn Ledger,
    model: &dyn Ledger,
    random: &mut Rng,
    rounds: usize,
) -> Result<Vec<(String, String)>> {
    let mut answers = Answers::default();
    about_people(ledger, &mut answers)?;
    answers.note("books", (), ledger.books()?);
    answers.note("last_event", (), ledger.last_event()?);
    answers.note("events", 0, ledger.events(0, u32::MAX)?);
    let all = model.bookings(&BookingFilter::ALL)?;
    for _ in 0..rounds {
        if let Some(some) = random.choice(&all) {
            about_a_window(ledger, some, random, &mut answers)?;
            let ids = [some.id, BookingId::from_number(0), all[0].id];
            answers.note("bookings_by_id", ids, ledger.bookings_by_id(&ids)?);
            for limit in [0, 2, u32::MAX] {
                answers.note("history", (some.id, limit), ledger.history(some.id, limit)?);
            }
            let distinct = if some.id == all[0].id { &ids[..2] } else { &ids };
            answers.note("bills", distinct, ledger.bills(distinct)?);
            answers.note("series", some.series, some.series.map(|id| ledger.series(id)).transpose()?);
            answers.note("events", some.last_event - 3, ledger.events(some.last_event - 3, 5)?);
        }
    }
    Ok(answers.0)
}

fn about_people(ledger: &dyn Ledger, answers: &mut Answers) -> Result<()> {
    for (containing, after) in
        [("", ""), ("", PEOPLE[0].0), ("%", ""), ("_", ""), ("!", ""), ("iris 1", ""), ("birch", "")]
    {
        let filter = MemberFilter { containing, after, limit: 2 };
        answers.note("members", filter, ledger.members(&filter)?);
    }
    for email in PEOPLE.map(|(email, _)| email).into_iter().chain(["nobody@example.org"]) {
        answers.note("member", email, ledger.member(&Email::unchecked(email))?);
    }
    let ids = [3, 99, 1].map(MemberId);
    answers.note("members_by_id", ids, ledger.members_by_id(&ids)?);
    for filter in
        [CompanyFilter::All, CompanyFilter::Id(CompanyId(1)), CompanyFilter::Key("acme"), CompanyFilter::Key("birch")]
    {
        answers.note("companies", filter, ledger.companies(filter)?);
    }
    answers.note_sorted("receipts", (), ledger.receipts()?.iter().map(|receipt| format!("{receipt:?}")).collect());
    for key in ["acme", "birch", "Acme"] {
        answers.note("people", key, ledger.people(key)?);
    }
    answers.note("last_member", (), ledger.last_member()?);
    for caller in [Actor::FrontDesk, Actor::Member(MemberId(1)), Actor::Member(MemberId(2))] {
        for id in (0..9).map(|id| id.to_string()) {
            answers.note("receipt", (&caller, &id), ledger.receipt(&caller, &id)?);
        }
    }
    Ok(())
}

fn about_a_window(ledger: &dyn Ledger, some: &Booking, random: &mut Rng, answers: &mut Answers) -> Result<()> {
    let start = hour(random.u32(..1200));
    let window = Interval::new(start, start.plus(60 * random.u32(1..300))).unwrap_or(Interval::ALL);
    let member = random.bool().then(|| MemberId(random.i64(1..=3)));
    let room = ROOMS.get(random.usize(..8)).copied().map(RoomId::from);
    let rooms = ROOMS.get(random.usize(..16)..).map(|ids| Vec::from_iter(ids.iter().copied().map(RoomId::from)));
    let filter = BookingFilter {
        window,
        member,
        company: (random.u8(..4) == 0).then_some(CompanyId(1)),
        room: room.as_ref(),
        rooms: rooms.as_deref(),
        series: some.series.filter(|_| random.bool()),
        status: [StatusFilter::All, StatusFilter::Confirmed, StatusFilter::Cancelled][random.usize(..5) % 3],
        after: (random.u8(..3) == 0).then_some((some.interval.start(), some.id)),
        limit: [1, 3, 500][random.usize(..3)],
    };
    answers.note("bookings", filter, ledger.bookings(&filter)?);
    let units = Vec::from_iter(&some.units);
    answers.note("occupancy", (&units, window), ledger.occupancy(&units, window, u32::MAX)?);
    answers.note("occupancy", (&units, window, 2), ledger.occupancy(&units, window, 2)?.concat().len().min(2));
    for filter in [
        OriginFilter::Bookings(&[some.id]),
        OriginFilter::Ids(&["1", "3"]),
        OriginFilter::Source(AWKWARD, window),
        OriginFilter::Starts(&[some.interval.start()]),
    ] {
        answers.note_sorted(
            "origins",
            filter,
            ledger.origins(filter)?.iter().map(|origin| format!("{origin:?}")).collect(),
        );
    }
    let mut times = Vec::new();
    ledger.room_times(window, &mut |time| times.push(format!("{time:?}")))?;
    answers.note_sorted("room_times", window, times);

    let [first, last] = [window.start(), window.end()].map(|moment| LocalTime { moment, offset_seconds: 0 }.wall());
    let month = Month::of(first.date());
    answers.note("closing", month, ledger.closing(month)?);
    let mut revenue = Vec::new();
    ledger.revenue(first..last, &mut |line| revenue.push(format!("{line:?}")))?;
    answers.note_sorted("revenue", first..last, revenue);
    let owner = member.map_or(Owner::Company(CompanyId(1)), Owner::Member);
    about_funds(ledger, owner, first.date()..=last.date(), answers)?;
    for filter in
        [EntryFilter { period: first..last, owner: random.bool().then_some(owner) }, EntryFilter::account(owner, month)]
    {
        let mut entries = Vec::new();
        ledger.entries(&filter, &mut |entry| entries.push(entry))?;
        answers.note("entries", filter, entries);
    }
    if let Some(member) = member {
        answers.note("upcoming", (member, start), ledger.upcoming(member, start)?);
        let usage = ledger.usage(member, first.date()..=last.date())?;
        answers.note_sorted("usage", (member, first, last), usage.iter().map(|usage| format!("{usage:?}")).collect());
    }
    Ok(())
}

fn about_funds(ledger: &dyn Ledger, owner: Owner, days: RangeInclusive<Date>, answers: &mut Answers) -> Result<()> {
    for filter in [PackFilter::Id(PackId(2)), PackFilter::Of(owner, *days.end())] {
        answers.note("packs", filter, ledger.packs(filter)?);
    }
    let months = Month::of(*days.start())..=Month::of(*days.end());
    let monthly = match owner {
        Owner::Member(member) => FundFilter::FreeUses(member, months),
        Owner::Company(company) => FundFilter::Pools(company, months),
    };
    for filter in [monthly, FundFilter::Packs(&[PackId(3), PackId(999), PackId(1)])] {
        answers.note("drawn", &filter, ledger.drawn(&filter)?);
    }
    let wants = ledger.wants(owner, days.clone())?;
    answers.note_sorted("wants", (owner, days), wants.iter().map(|want| format!("{want:?}")).collect());
    Ok(())
}
