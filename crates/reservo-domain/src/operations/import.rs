//! Taking over members and bookings that were kept somewhere else.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::journal::Journal;
use super::{Desk, MemberUpdate, Update, request};
use crate::planning::{Draft, Planner, Rates};
use crate::{BookingId, Customer, Decision, Email, Error, Interval, Kind, Ledger, Member, Money, Result, Staff, text};

/// One booking or block to take over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BookingRow {
    /// Whether someone uses the room, or it is out of use.
    pub kind: Kind,
    /// The room's id or name.
    pub room: String,
    /// Its time, which is widened to the slot grid.
    pub interval: Interval,
    /// The email or full name of the member whose it is.
    pub member: Option<String>,
    /// The name of the outsider whose it is.
    pub guest: Option<String>,
    /// The email of whoever arranged it. It becomes theirs if they are a member and no other holder is named.
    pub organizer: Option<String>,
    /// What it is for.
    pub title: Option<String>,
    /// How many people are expected.
    pub attendees: Option<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// The ids of its extras.
    pub extras: Vec<String>,
}

/// What became of a row that was not refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowOutcome {
    /// It is new. A booking has its id here.
    Added(Option<BookingId>),
    /// It changed a member.
    Updated,
    /// It was already there.
    Unchanged,
}

/// Decides rows a batch at a time. Each batch's changes must be stored before the next is decided.
pub struct Importer<'a> {
    desk: &'a Desk<'a>,
    members: HashMap<Email, Member>,
    by_name: HashMap<String, Vec<Email>>,
    seen: HashSet<Email>,
}

/// For each row of a batch, what became of it or why it was refused.
type Outcomes = Decision<Vec<Result<RowOutcome>>>;

impl<'a> Desk<'a> {
    /// Begins an import. If the desk is not [settled](Self::is_settled), store its settlement and open another first.
    pub fn importer(&'a self, staff: Staff) -> Result<Importer<'a>> {
        let members = self.all_members(staff)?;
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (name, member) in members.iter().filter_map(|member| Some((member.name.as_ref()?, member))) {
            by_name.entry(text::name_key(name)).or_default().push(member.email.clone());
        }
        let members = members.into_iter().map(|member| (member.email.clone(), member)).collect();
        Ok(Importer { desk: self, members, by_name, seen: HashSet::new() })
    }
}

/// Decides each row. A refusal is that row's outcome, and a failure ends the batch.
fn each<R>(
    rows: impl IntoIterator<Item = R>,
    mut decide: impl FnMut(R) -> Result<RowOutcome>,
) -> Result<Vec<Result<RowOutcome>>> {
    let outcome = |row| match decide(row) {
        Err(failure @ Error::Ledger(_)) => Err(failure),
        outcome => Ok(outcome),
    };
    rows.into_iter().map(outcome).collect()
}

impl Importer<'_> {
    /// Creates or updates members as [`Desk::save_member`] does, except that a value which a member has already leaves
    /// their later plans alone. A second row that contradicts the first for the same email is refused.
    ///
    /// # Errors
    ///
    /// Only if the ledger fails.
    pub fn members(&mut self, updates: &[MemberUpdate]) -> Result<Outcomes> {
        let mut journal = Journal::new(self.desk);
        let outcomes = each(updates, |update| self.save(update, &mut journal))?;
        journal.close(outcomes)
    }

    fn save(&mut self, update: &MemberUpdate, journal: &mut Journal) -> Result<RowOutcome> {
        let email = &update.email;
        let before = self.members.get(email);
        let (member, amendment) = self.desk.updated_member(journal, before, &self.what_differs(update, before)?)?;
        let is_first = self.seen.insert(email.clone());
        let outcome = match before {
            Some(before) if *before == member => return Ok(RowOutcome::Unchanged),
            _ if !is_first => {
                return Err(Error::argument("email", format!("{email} is on an earlier line too, with other details")));
            }
            Some(_) => RowOutcome::Updated,
            None => RowOutcome::Added(None),
        };
        journal.put_member(before, &member, &amendment)?;
        self.members.insert(email.clone(), member);
        Ok(outcome)
    }

    fn what_differs<'u>(&self, update: &MemberUpdate<'u>, before: Option<&Member>) -> Result<MemberUpdate<'u>> {
        let Some(plan) = before.map(|member| member.plans.at(self.desk.now)) else { return Ok(update.clone()) };
        let is_same_company = update.company.cleaned("company")?.applied_to(&plan.company) == plan.company;
        Ok(MemberUpdate {
            tier: update.tier.filter(|tier| !self.desk.venue.tier(tier).is_ok_and(|tier| tier.id == plan.tier)),
            company: if is_same_company { Update::Keep } else { update.company },
            active: update.active.filter(|active| *active != plan.active),
            ..update.clone()
        })
    }

    /// Books each row as staff would with `override`, at a set price of zero unless `charge` is given. Rows that lie
    /// close together in time are decided fastest.
    ///
    /// # Errors
    ///
    /// Only if the ledger fails.
    pub fn bookings(&self, rows: &[&BookingRow], charge: bool) -> Result<Outcomes> {
        let venue = self.desk.venue;
        let Some(window) = rows.iter().map(|row| self.widened(row)).reduce(Interval::spanning) else {
            return Ok(Decision::unchanged(Vec::new()));
        };
        let names: BTreeSet<&str> = rows.iter().map(|row| &*row.room).collect();
        let rooms = names.into_iter().filter_map(|room| venue.room(room).ok());
        let mut planner = Planner::new(self.desk.scene(), rooms, window, Customer::Guest(None))?;
        let mut journal = Journal::new(self.desk);
        let outcomes = each(rows, |row| self.book(row, charge, &mut planner, &mut journal))?;
        journal.close(outcomes)
    }

    fn widened(&self, BookingRow { interval, .. }: &BookingRow) -> Interval {
        let venue = self.desk.venue;
        Interval::new(venue.slot_at(interval.start()), venue.slot_from(interval.end())).unwrap_or(*interval)
    }

    fn book(&self, row: &BookingRow, charge: bool, planner: &mut Planner, journal: &mut Journal) -> Result<RowOutcome> {
        let room = self.desk.venue.room(&row.room)?;
        let guest = text::clean("guest", row.guest.as_deref())?;
        let customer = self.customer(row, guest.as_deref())?;
        let title = text::clean("title", row.title.as_deref())?;
        let attendees = request::attendees(row.attendees)?;
        let draft = Draft {
            quantity: request::quantity(room, row.quantity)?,
            attendees,
            extras: &self.desk.extras(&row.extras, attendees)?,
            rates: if charge { Rates::Own } else { Rates::Set(Money::ZERO) },
            overriding: true,
            ..Draft::new(row.kind, room, self.widened(row), customer)
        };
        let added = journal.ledger.changes.bookings.values().rev();
        let mut same_start = added.take_while(|it| it.interval.start() == draft.interval.start());
        if same_start.any(|it| it.interval == draft.interval && draft.is_twin_of(it, title.as_deref()))
            || !planner.twins(&draft, title.as_deref(), [draft.interval].into_iter())?.is_empty()
        {
            return Ok(RowOutcome::Unchanged);
        }
        if charge {
            planner.meet(customer)?;
        }
        let placement = planner.decide(&draft)?;
        let id = journal.ledger.fresh_id()?;
        planner.take(&draft, &placement, Some(id));
        journal.add(id, &draft, placement, title, None)?;
        Ok(RowOutcome::Added(Some(id)))
    }

    fn customer<'c>(&'c self, row: &BookingRow, guest: Option<&'c str>) -> Result<Customer<'c>> {
        let by_email = |text: &str| self.members.get(&Email::unchecked(text.trim()));
        let by_name =
            |name: &str| self.members.get(self.by_name.get(&text::name_key(name)).filter(|it| it.len() == 1)?.first()?);
        match (row.member.as_deref(), guest) {
            _ if row.kind == Kind::Block => Ok(Customer::Guest(None)),
            (Some(_), Some(_)) => Err(Error::argument("guest", "cannot go with `member`. Give only one of them")),
            (Some(name), None) => (by_email(name).or_else(|| by_name(name)).map(Customer::Member))
                .ok_or_else(|| Error::UnknownMember { given: text::echo(name), near: Vec::new() }),
            (None, Some(_)) => Ok(Customer::Guest(guest)),
            (None, None) => {
                Ok(row.organizer.as_deref().and_then(by_email).map_or(Customer::Guest(None), Customer::Member))
            }
        }
    }
}
