//! The seeded calls that fill a ledger under test with records of every kind.

use fastrand::Rng;

use crate::{
    AccountHolder, BlockRequest, Booking, BookingFilter, BookingRequest, CancelRequest, ChangeRequest, ChangeSet,
    ChargeRequest, CompanyUpdate, Conflicts, Customer, Desk, Email, Error, GrantRequest, Identity, Ledger,
    MemberUpdate, Moment, Money, Origin, Period, Result, SaleRequest, Staff, Stated, StatusFilter, Update, Venue,
};

pub(super) const STEPS: u32 = 280;
pub(super) const ROOMS: [&str; 4] = ["loft", "nook", "floor", "seat"];
/// Addresses and names with the characters that mean something in a query.
pub(super) const PEOPLE: [(&str, &str); 3] =
    [("iris@example.org", "Íris 100%"), ("omar@example.org", "O_mar"), ("Ünal@example.org", "Ünal!")];
pub(super) const AWKWARD: &str = "It's $1; --";
const VENUE: &str = "name = 'Suite'\ntimezone = 'Australia/Adelaide'\ncurrency = 'AUD'\ntax_percent = 10\n\
    default_tier = 'flex'\n[cancellation]\nchange_notice_hours = 1\nrefunds = [{ notice_hours = 200, percent = 50 }]\n\
    [tiers.flex]\n[tiers.plus]\nincluded_hours = 30\nmonthly_fee = 90\ndiscount_percent = 25\n\
    [rooms.loft]\ncapacity = 8\nhourly_rate = 48\ntier_rates = { plus = 30 }\n[rooms.nook]\ncapacity = 2\nhourly_rate = 12\n\
    free_uses = { flex = 1 }\ndeposit = 20\n\
    [rooms.floor]\ncapacity = 9\njoins = ['loft', 'nook']\n[rooms.seat]\ncapacity = 1\nhourly_rate = 3\ncount = 3\n\
    [extras.kit]\nprice = 1";

/// So many hours after the story begins, on 10 March 2027. The clocks change in its fourth week.
pub(super) fn hour(number: u32) -> Moment {
    Moment::from_seconds(1_804_636_800).plus(60 * number)
}

pub(super) struct Story {
    pub venue: Venue,
    random: Rng,
}

impl Story {
    pub(super) fn new() -> std::result::Result<Self, String> {
        Ok(Self { venue: Venue::parse(VENUE).map_err(|mistake| mistake.to_string())?, random: Rng::with_seed(1) })
    }

    /// The changes of one call. A refusal has none, and only a failure of the ledger is an error.
    pub(super) fn step(&mut self, step: u32, ledger: &dyn Ledger) -> Result<ChangeSet> {
        let desk = Desk::open(&self.venue, ledger, &Identity::FrontDesk, hour(3 * step))?;
        let staff = desk.require_staff("test")?;
        let changes = match PEOPLE.get(step as usize) {
            Some(&(email, name)) => {
                let update = MemberUpdate { name: Update::Set(name), ..MemberUpdate::new(Email::unchecked(email)) };
                desk.save_member(staff, &update).map(|decision| decision.changes)
            }
            None if step == 3 => desk.apply_venue(staff, &self.venue, Conflicts::Refuse).map(|it| it.changes),
            None => {
                let (email, _) = PEOPLE[self.random.usize(..PEOPLE.len())];
                call(&desk, staff, ledger, Email::unchecked(email), &mut self.random)
            }
        };
        changes.or_else(|error| if matches!(error, Error::Ledger(_)) { Err(error) } else { Ok(desk.settle().changes) })
    }

    /// A second booking in the place of a stored one.
    pub(super) fn double_booking(&self, ledger: &dyn Ledger) -> Result<ChangeSet> {
        let stored =
            ledger.bookings(&BookingFilter { status: StatusFilter::Confirmed, limit: 1, ..BookingFilter::ALL })?;
        let id = ledger.fresh_id()?;
        Ok(ChangeSet {
            bookings: stored.into_iter().map(|it| (id, Booking { id, ..it })).collect(),
            ..ChangeSet::default()
        })
    }
}

fn call(desk: &Desk, staff: Staff, ledger: &dyn Ledger, email: Email, random: &mut Rng) -> Result<ChangeSet> {
    let member = desk.named_member(email.as_str())?;
    let room = ROOMS[random.usize(..ROOMS.len())];
    let period =
        Period::lasting(desk.now().plus(60 * random.u32(..700)), 60 * [1, 1, 2, 3, 24, 25, 70][random.usize(..7)]);
    let weekly = desk.read_rule("FREQ=WEEKLY;COUNT=4")?;
    let second_date = [desk.venue().zone().date(period.start.unwrap_or(desk.now()).plus(7 * 24 * 60))];
    let extras = ["kit".to_owned()];
    let some = random.choice(ledger.bookings(&BookingFilter::ALL)?);
    let known = some.as_ref().map(|booking| booking.id);
    let is_series = random.u8(..6) == 0;
    let request = BookingRequest {
        customer: Some(if random.u8(..4) == 0 { Customer::Guest(Some("Noa")) } else { Customer::Member(&member) }),
        title: Some(AWKWARD),
        extras: &extras[..random.usize(..2)],
        repeat: is_series.then_some(&weekly),
        except: &second_date[..usize::from(is_series)],
        price: (random.u8(..8) == 0).then_some(Money::from_minor(999)),
        ..BookingRequest::new(room, period)
    };
    Ok(match (random.u8(..22), known) {
        (0, _) => desk.block(staff, &BlockRequest::new(room, period))?.changes,
        (1 | 2, Some(id)) => desk.cancel(&CancelRequest { accept_fee: true, ..CancelRequest::new(id) })?.changes,
        (3, Some(id)) => desk.add_charge(staff, &ChargeRequest::new(id, Money::from_minor(-250), AWKWARD))?.changes,
        (4, Some(id)) => desk.change(&ChangeRequest { period, overriding: true, ..ChangeRequest::new(id) })?.changes,
        (5, Some(id)) => desk.change(&ChangeRequest { repeat: Some(&weekly), ..ChangeRequest::new(id) })?.changes,
        (6, _) => {
            let update = MemberUpdate {
                tier: Some(["flex", "plus"][random.usize(..2)]),
                company: Update::Set(["Acme", "Birch"][random.usize(..2)]),
                from: random.bool().then_some(second_date[0]),
                ..MemberUpdate::new(email)
            };
            desk.save_member(staff, &update)?.changes
        }
        (7, _) => {
            desk.once(&random.u8(..9).to_string(), room.as_bytes(), |desk| desk.book(&request), |_| AWKWARD.into())?
                .changes
        }
        (8, _) => {
            let own = Desk::open(desk.venue(), ledger, &Identity::Member(email), desk.now())?;
            own.once("1", room.as_bytes(), |own| own.book(&BookingRequest::new(room, period)), |_| String::new())?
                .changes
        }
        (9 | 10, Some(id)) => {
            let origin = some.filter(|_| random.u8(..4) > 0).map(|booking| origin(&booking, random));
            ChangeSet { origins: [(id, origin)].into(), ..desk.settle().changes }
        }
        (11, _) => {
            let admins = [member.clone()];
            let included_minutes = Some(600 * random.u32(..6));
            desk.save_company(
                staff,
                &CompanyUpdate { included_minutes, admins: Some(&admins), ..CompanyUpdate::new("ACME") },
            )?
            .changes
        }
        (12 | 13, _) => {
            let company = desk.named_company("acme").ok().filter(|_| random.bool());
            let holder = company.as_ref().map_or(AccountHolder::Member(&member), AccountHolder::Company);
            let price = Money::from_minor(500);
            let pack = GrantRequest {
                expires: random.bool().then_some(second_date[0]),
                price,
                ..GrantRequest::new(holder, 300)
            };
            match random.bool() {
                true => desk.grant_hours(staff, &pack)?.changes,
                false => desk.add_sale(staff, &SaleRequest::new(holder, price, AWKWARD))?.changes,
            }
        }
        _ => desk.book(&request)?.changes,
    })
}

fn origin(booking: &Booking, random: &mut Rng) -> Origin {
    Origin {
        booking: booking.id,
        source: [AWKWARD, "other"][random.usize(..2)].into(),
        calendar: random.bool().then(|| booking.room.clone()),
        id: random.u8(..5).to_string().into(),
        occurrence: random.bool().then(|| booking.local_start().date()),
        stated: Stated::of(booking),
    }
}
