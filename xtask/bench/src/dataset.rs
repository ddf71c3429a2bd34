//! The venues that are timed. They use every pricing rule, a quota and buffers, so no call takes a short cut.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use reservo_domain::{
    BillId, BookingRequest, ChangeSet, Customer, Decision, Identity, Interval, Ledger, MemberUpdate, Moment, Period,
    Subject, Unit, Update, Venue,
};
use reservo_store::{Access, Database, Location, Transaction};

use crate::SERVER;

const ZONE: &str = "Europe/Berlin";
/// Each room of a large venue is booked at these hours each day, until so many days ahead. Evenings are free.
pub(crate) const BOOKED_HOURS: [i8; 4] = [8, 10, 13, 15];
const BOOKED_DAYS_AHEAD: i32 = 31;

#[derive(Clone, Copy)]
pub(crate) enum Size {
    /// 3 rooms, 50 members and no bookings.
    Empty,
    /// 500 rooms, 10,000 members and so many bookings. The coming month is the same, however many there are.
    Large(usize),
    /// 20 rooms, 1,000 members and no bookings. Without `every_rule` it has no bands, packages, allowance or quota.
    ForPeers { every_rule: bool },
    /// 2,000 rooms, 50 members and no bookings. Two of the rooms, `full` and `hall`, have so many desks.
    Crowded { desks: usize },
}

#[derive(Clone)]
pub(crate) struct Dataset {
    pub name: String,
    pub database: String,
    pub rooms: usize,
    pub members: usize,
    today: Date,
}

pub(crate) fn email(number: usize) -> String {
    format!("member{number}@example.org")
}

pub(crate) fn venue_file(rooms: usize, every_rule: bool) -> String {
    let rule = |lines| if every_rule { lines } else { "" };
    let room = |number: usize| {
        format!(
            "[rooms.r{number}]\ncapacity = {}\nhourly_rate = {}\nbuffer_minutes = 15\namenities = ['screen']\n{}",
            2 + number % 12,
            20 + number % 17,
            rule("packages = [{ hours = 4, price = 90 }]\n")
        )
    };
    format!(
        "name = 'Bench'\ntimezone = '{ZONE}'\ncurrency = 'EUR'\ntax_percent = 19\ndefault_tier = 'member'\n[hours]\nmon-sun = '05:00-23:00'\n\
         {}[cancellation]\nrefunds = [{{ notice_hours = 12, percent = 100 }}, {{ notice_hours = 2, percent = 50 }}]\n\
         [tiers.visitor]\n[tiers.member]\nhorizon_days = 800\ndiscount_percent = 10\n{}{}",
        rule("[[rate_bands]]\nhours = '11:00-19:00'\npercent = 120\n"),
        rule("included_hours = 2\nmax_hours_per_week = 60\n"),
        (0..rooms).map(room).collect::<String>()
    )
}

impl Dataset {
    /// The venue, with its file's text, before anything is written.
    fn describe(file: &Path, size: Size) -> Result<(Self, Venue)> {
        let (name, rooms, members) = match size {
            Size::Empty => ("empty".into(), 3, 50),
            Size::ForPeers { every_rule } => (format!("every-rule-{every_rule}"), 20, 1000),
            Size::Crowded { .. } => ("crowded".into(), 1998, 50),
            Size::Large(bookings) => (format!("{}k", bookings / 1000), 500, 10_000),
        };
        let mut source = venue_file(rooms, !matches!(size, Size::ForPeers { every_rule: false }));
        if let Size::Crowded { desks } = size {
            // The ordinary members book in every scene.
            source = source.replace("[tiers.member]\n", "[tiers.member]\nmax_upcoming = 10000\n");
            source.extend(
                ["full", "hall"].map(|id| format!("[rooms.{id}]\ncapacity = 1\nhourly_rate = 3\ncount = {desks}\n")),
            );
        }
        let venue = Venue::parse(&source)?;
        let database = file.with_extension(format!("{name}.db")).display().to_string();
        Ok((Self { name, database, rooms, members, today: venue.zone().date(jiff::Timestamp::now().into()) }, venue))
    }

    /// The venue with its members but no bookings, as this binary of an earlier release writes it.
    pub(crate) fn released(program: &Path, folder: &Path, size: Size) -> Result<Self> {
        let (dataset, venue) = Self::describe(&folder.join("released"), size)?;
        let members: String = (0..dataset.members).map(|it| format!("{},Member Number {it}\n", email(it))).collect();
        for (command, contents) in
            [(["venue", "apply"], venue.source()), (["import", "members"], &format!("email,name\n{members}"))]
        {
            let file = folder.join(command[0]);
            std::fs::write(&file, contents)?;
            succeed(dataset.command_of(program, &command).arg(file))?;
        }
        Ok(dataset)
    }

    pub(crate) fn create(folder: &Path, size: Size) -> Result<Self> {
        let (dataset, venue) = Self::describe(&folder.join("venue"), size)?;
        let bookings = if let Size::Large(bookings) = size { bookings } else { 0 };
        if bookings > 0 {
            eprintln!("Making the venue `{}`", dataset.name);
        }
        let now = Moment::from(jiff::Timestamp::now());
        let mut database = Database::new(Location::File(dataset.database.clone().into()), || ZONE.into());
        database.transact(Access::Write, |transaction| {
            let staff = transaction.desk(&Identity::FrontDesk, now)?.require_staff("start afresh")?;
            anyhow::Ok(transaction.start_afresh(staff, &venue)?)
        })?;
        database.transact(Access::Write, |transaction| {
            let desk = transaction.desk(&Identity::FrontDesk, now)?;
            let staff = desk.require_staff("add members")?;
            for number in 0..dataset.members {
                let name = format!("Member Number {number}");
                let mut update = MemberUpdate::new(desk.read_email(&email(number))?);
                update.name = Update::Set(&name);
                transaction.store(desk.save_member(staff, &update)?)?;
            }
            dataset.fill(transaction, now, bookings)
        })?;
        Ok(dataset)
    }

    /// Copies one real booking with its line and its event, which is much quicker than deciding a million.
    fn fill(&self, transaction: &Transaction, now: Moment, bookings: usize) -> Result<()> {
        let desk = transaction.desk(&Identity::FrontDesk, now)?;
        let zone = transaction.venue().zone();
        let members = desk.all_members(desk.require_staff("list members")?)?;
        let mut request = BookingRequest::new("r0", Period::lasting(desk.read_time("start", "tomorrow 10:00")?, 60));
        request.title = Some("Weekly planning");
        request.customer = Some(Customer::Guest(None));
        let model = desk.book(&request)?;
        let model_line = model.changes.entries.values().next().context("the booking has no line")?;
        let days = i32::try_from(bookings / (self.rooms * BOOKED_HOURS.len()))?;
        let mut random = fastrand::Rng::with_seed(1);
        for day in BOOKED_DAYS_AHEAD - days..BOOKED_DAYS_AHEAD {
            let mut changes = ChangeSet::default();
            let mut number = transaction.last_event()?;
            for (room, hour) in
                transaction.venue().rooms().iter().flat_map(|room| BOOKED_HOURS.map(|hour| (room, hour)))
            {
                let start = zone.local(zone.resolve(self.day(day).at(hour, 0, 0, 0))?);
                let member = &members[random.usize(..members.len())];
                number += 1;

                let mut booking = model.answer.booking.clone();
                booking.id = transaction.fresh_id()?;
                booking.room = room.id.clone();
                booking.units = vec![Unit { room: room.id.clone(), number: 1 }];
                booking.interval = Interval::new(start.moment, start.moment.plus(60)).context("no time")?;
                booking.offsets = [start.offset_seconds; 2];
                booking.holder = Customer::Member(member).into();
                booking.last_event = number;

                let mut line = model_line.clone();
                line.bill = BillId::Booking(booking.id);
                line.room = Some(room.id.clone());
                line.date = start;
                line.allowance_month = start.month();
                line.payer.member = Some(member.reference());
                line.payer.name.clone_from(&member.name);

                let mut event = model.changes.events[0].clone();
                event.number = number;
                if let Subject::Booking { id, room, interval, .. } = &mut event.subject {
                    (*id, *room, *interval) = (booking.id, booking.room.clone(), booking.interval);
                }
                changes.events.push(event);
                changes.entries.insert((line.bill, 0), line);
                changes.bookings.insert(booking.id, booking);
            }
            transaction.store(Decision { answer: (), changes })?;
        }
        Ok(())
    }

    /// The same venue in a database of the same kind that nothing has used.
    pub(crate) fn beside(&self) -> Self {
        Self { database: format!("{}_{}", self.database, fastrand::u32(..)), ..self.clone() }
    }

    pub(crate) fn copy_to(&self, postgres: &str) -> Result<Self> {
        eprintln!("Copying the venue `{}` to PostgreSQL", self.name);
        let copy = self.on_server(postgres);
        copy.run(&["restore", &self.database])?;
        Ok(copy)
    }

    /// The same venue in a schema that nothing has used.
    pub(crate) fn on_server(&self, postgres: &str) -> Self {
        let joiner = if postgres.contains('?') { '&' } else { '?' };
        Self { database: format!("{postgres}{joiner}schema=bench"), ..self.clone() }.beside()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        succeed(&mut self.command(arguments))
    }

    pub(crate) fn day(&self, days_ahead: i32) -> Date {
        self.today.saturating_add(jiff::Span::new().days(days_ahead))
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        self.command_of(&std::path::absolute(SERVER).unwrap_or(SERVER.into()), arguments)
    }

    pub(crate) fn command_of(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("RESERVO_DATABASE", &self.database).args(arguments);
        command
    }
}

/// What the command prints.
pub(crate) fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{:?}: {}", command.get_args(), String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
