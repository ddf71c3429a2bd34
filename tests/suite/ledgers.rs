//! One suite for every ledger: each must answer as the plain one in memory does.

use reservo_domain::{
    BlockRequest, BookingFilter, BookingId, BookingRequest, CancelRequest, ChargeFilter, Desk, Email, Identity,
    Interval, Ledger, MemberFilter, MemberUpdate, MemoryLedger, Moment, Period, StatusFilter, Venue, Whom,
};

use crate::support::{AnyLedger, IRIS, OMAR, Plan, moment};

const ROOMS: [&str; 4] = ["loft", "nook", "floor", "seat"];

fn desk<'a>(venue: &'a Venue, ledger: &'a dyn Ledger) -> Desk<'a> {
    Desk::open(venue, ledger, &Identity::FrontDesk, moment("2027-05-03T00:00Z")).unwrap()
}

fn hour(number: u32) -> Moment {
    moment("2027-05-04T00:00Z").plus(60 * number)
}

/// Stores the same changes in both ledgers.
fn store<T>(
    (ledger, model): &mut (AnyLedger, MemoryLedger),
    decide: impl FnOnce(&Desk) -> reservo_domain::Result<reservo_domain::Decision<T>>,
) -> Option<T> {
    let outcome =
        ledger.run(|venue, ledger| decide(&desk(venue, ledger)).inspect(|it| model.apply(it.changes.clone()).unwrap()));
    outcome.inspect_err(|refusal| assert_ne!(refusal.code(), "unavailable", "{refusal}")).ok()
}

fn fill(both: &mut (AnyLedger, MemoryLedger), random: &mut fastrand::Rng) {
    let tables = "[rooms.floor]\ncapacity = 9\njoins = ['loft', 'nook']\n[rooms.seat]\ncapacity = 1\ncount = 3\n[extras.kit]\nprice = 1";
    let venue = Plan { cancellation: "change_notice_hours = 1", plus: "included_hours = 9", tables, ..Plan::default() };
    store(both, |desk| desk.apply_venue(&Venue::parse(&venue.toml()).unwrap())).unwrap();
    for (email, name, tier) in
        [(IRIS, "Íris 100%", "plus"), (OMAR, "O_mar", "flex"), ("Ünal@example.org", "Ünal!", "flex")]
    {
        store(both, |desk| {
            desk.save_member(&MemberUpdate { email, name: Some(name), tier: Some(tier), ..Default::default() })
        })
        .unwrap();
    }
    for _ in 0..120 {
        let period = Period::lasting(hour(random.u32(..900)), 60 * [1, 1, 2, 3, 24, 25, 70][random.usize(..7)]);
        let (room, repeat) = (ROOMS[random.usize(..4)], (random.u8(..6) == 0).then_some("FREQ=WEEKLY;COUNT=3"));
        let whom = [
            Whom { member: Some(IRIS), guest: None },
            Whom { member: Some(OMAR), guest: None },
            Whom { member: None, guest: Some("Noa") },
        ];
        let (whom, extras, title) =
            (whom[random.usize(..3)], &["kit".to_owned()][..random.usize(..2)], Some("It's ?1; --"));
        let booked = match random.u8(..10) {
            0 => store(both, |desk| desk.block(&BlockRequest { room, period, ..Default::default() })),
            _ => store(both, |desk| {
                desk.book(&BookingRequest { whom, repeat, extras, title, ..BookingRequest::new(room, period) })
            }),
        };
        let Some(booking) = &booked.map(|booked| booked.booking.id.to_string()) else { continue };
        match random.u8(..5) {
            0 => {
                _ = store(both, |desk| desk.cancel(&CancelRequest { booking, accept_fee: true, ..Default::default() }))
            }
            1 => _ = store(both, |desk| desk.add_charge(booking, "-2.5", "Goodwill")),
            _ => {}
        }
    }
}

/// The answers to many questions, as text.
fn answers(venue: &Venue, ledger: &dyn Ledger) -> Vec<String> {
    let (mut random, mut answers) = (fastrand::Rng::with_seed(2), Vec::new());
    let (all, emails) =
        (ledger.bookings(&BookingFilter::ALL).unwrap(), [IRIS, OMAR].map(|it| Email::parse(it).unwrap()));
    assert!(all.len() > 60 && venue.rooms().len() == 4);
    for _ in 0..150 {
        let (start, some) = (hour(random.u32(..900)), &all[random.usize(..all.len())]);
        let window = Interval::new(start, start.plus(60 * random.u32(1..300))).unwrap();
        let member = emails.get(random.usize(..4));
        let filter = BookingFilter {
            window,
            member,
            room: ROOMS.get(random.usize(..8)).copied(),
            series: some.series.filter(|_| random.bool()),
            status: [StatusFilter::All, StatusFilter::Confirmed, StatusFilter::Cancelled][random.usize(..5) % 3],
            after: (random.u8(..3) == 0).then_some((some.interval.start(), some.id)),
            limit: [1, 3, 500][random.usize(..3)],
        };
        answers.push(format!("{filter:?} {:?}", ledger.bookings(&filter)));
        answers.push(format!("{:?}", ledger.holds(&Vec::from_iter(&some.units), window)));
        answers.push(format!("{:?}", ledger.bookings_by_id(&[some.id, BookingId::from_number(0), all[0].id])));
        answers.push(format!("{:?} {:?}", ledger.history(some.id), ledger.series(some.id)));
        answers.push(format!(
            "{:?}",
            [ChargeFilter::Of(some.id), ChargeFilter::Dated(window, member)].map(|it| ledger.charges(&it))
        ));
        ledger.tallies(member, window, &mut |tally| answers.push(format!("{tally:?}"))).unwrap();
        answers.extend(member.map(|member| format!("{:?}", ledger.usage(member, window))));
    }
    for (containing, after, limit) in
        [("", "", 2), ("", IRIS, 9), ("%", "", 9), ("_", "", 9), ("!", "", 9), ("iris 1", "", 9)]
    {
        answers.push(format!("{:?}", ledger.members(&MemberFilter { containing, after, limit })));
    }
    answers.push(format!("{:?}", ledger.members_by_email(&[&emails[1], &emails[0]])));
    answers
}

pub fn answers_like_memory(ledger: AnyLedger) {
    let mut both = (ledger, MemoryLedger::default());
    fill(&mut both, &mut fastrand::Rng::with_seed(1));
    both.0.restart();
    let (actual, expected) = both.0.read(|venue, ledger| (answers(venue, ledger), answers(venue, &both.1)));
    actual.iter().zip(&expected).for_each(|(actual, expected)| assert_eq!(actual, expected));
    assert_eq!(actual.len(), expected.len());
}

/// A change set that is stored late, as a fault in Reservo might cause, cannot double-book.
pub fn refuses_a_stale_change_set(mut ledger: AnyLedger) {
    let book = |start| {
        move |venue: &Venue, ledger: &dyn Ledger| {
            desk(venue, ledger).book(&BookingRequest::new("focus", Period::lasting(hour(start), 120)))
        }
    };
    let stale = ledger.read(|venue, ledger| {
        // With an id that the other booking will not have, so that only the overlap is at fault.
        ledger.fresh_id().unwrap();
        book(10)(venue, ledger)
    });
    ledger.run(book(11)).unwrap();
    assert_eq!(ledger.run(|_, _| stale).unwrap_err().code(), "unavailable");
    assert_eq!(ledger.read(|_, ledger| ledger.bookings(&BookingFilter::ALL).unwrap().len()), 1);
}

#[test]
fn sqlite_answers_like_memory() {
    answers_like_memory(AnyLedger::sqlite());
}

#[test]
fn memory_and_sqlite_refuse_a_stale_change_set() {
    refuses_a_stale_change_set(AnyLedger::memory());
    refuses_a_stale_change_set(AnyLedger::sqlite());
}

#[test]
fn an_id_reads_back_in_any_case_and_keeps_its_spelling() {
    for number in [1, 2, 4097, (1 << 40) - 1] {
        let id = BookingId::from_number(number);
        assert_eq!(BookingId::parse(&id.to_string().to_lowercase().replace('0', "o")), Some(id));
    }
    assert_eq!(BookingId::from_number(123_456_789).to_string(), "ZCGGQDQZ");
}
