//! A venue of your own, a member, a change of mind, a change of plan, and the month's bill. It needs no database.

use reservo_domain::jiff::Timestamp;
use reservo_domain::{
    BookingRequest, ChangeRequest, Decision, Desk, Email, Identity, MemberUpdate, MemoryLedger, Moment, Period, Update,
    Venue,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const VENUE: &str = r#"
name = "Pottery Yard"
timezone = "Europe/Dublin"
currency = "EUR"
default_tier = "casual"

[tiers.casual]

[tiers.regular]
included_hours = 2
discount_percent = 10

[rooms.kiln]
capacity = 4
hourly_rate = 20
"#;

struct Yard {
    venue: Venue,
    ledger: MemoryLedger,
    now: Moment,
}

impl Yard {
    fn desk(&self, caller: &Identity) -> Result<Desk<'_>> {
        Ok(Desk::open(&self.venue, &self.ledger, caller, self.now)?)
    }

    /// A desk only decides. Its answer is true once its changes are stored.
    fn run<T>(
        &mut self,
        caller: &Identity,
        decide: impl FnOnce(&Desk) -> reservo_domain::Result<Decision<T>>,
    ) -> Result<T> {
        let Decision { answer, changes } = decide(&self.desk(caller)?)?;
        self.ledger.apply(changes)?;
        Ok(answer)
    }
}

fn main() -> Result<()> {
    let now = "2027-03-01T09:00Z".parse::<Timestamp>()?.into();
    let mut yard = Yard { venue: Venue::parse(VENUE)?, ledger: MemoryLedger::default(), now };
    let email = Email::parse("ana@example.com").ok_or("no address")?;
    let ana = Identity::Member(email.clone());

    let mut update = MemberUpdate::new(email);
    update.name = Update::Set("Ana");
    yard.run(&Identity::FrontDesk, |desk| desk.save_member(desk.require_staff("add members")?, &update))?;

    let booked = yard.run(&ana, |desk| {
        desk.book(&BookingRequest::new("kiln", Period::lasting(desk.read_time("start", "2027-03-10 10:00")?, 120)))
    })?;
    let mut longer = ChangeRequest::new(booked.booking.id);
    longer.period.duration_minutes = Some(180);
    let changed = yard.run(&ana, |desk| desk.change(&longer))?;
    println!("Three hours cost {}.", yard.venue.amount(changed.booking.price.total));

    // Her new plan includes two of the three hours, and takes 10% off the third.
    update.tier = Some("regular");
    let saved =
        yard.run(&Identity::FrontDesk, |desk| desk.save_member(desk.require_staff("change plans")?, &update))?;

    let desk = yard.desk(&ana)?;
    let account = desk.account(&saved.member, desk.read_month("2027-03")?)?;
    for line in &account.lines {
        println!("{}  {}  {}", line.date.date(), line.description, yard.venue.amount(line.owed.total));
    }
    assert_eq!(yard.venue.amount(account.total()).to_string(), "18.00");
    Ok(())
}

#[test]
fn the_bill_adds_up() -> Result<()> {
    main()
}
