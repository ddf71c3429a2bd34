//! Taking over members and bookings that were kept somewhere else.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::journal::Journal;
use super::request::{self, Party};
use super::{Desk, MemberUpdate, members};
use crate::planning::admission::Wish;
use crate::planning::planner::Planner;
use crate::{BookingId, ChangeSet, Decision, Email, Error, Interval, Kind, Member, Result, text};

/// One booking or block to take over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BookingRow {
    /// A booking or a block.
    pub kind: Kind,
    /// The room's id or name.
    pub room: String,
    /// When. It is widened to the slot grid.
    pub interval: Interval,
    /// A member's email or full name.
    pub member: Option<String>,
    /// An outsider's name.
    pub guest: Option<String>,
    /// The email of whoever arranged it. It becomes theirs if they are a member and no other holder is named.
    pub organizer: Option<String>,
    /// What it is for.
    pub title: Option<String>,
    /// The head count.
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

impl<'a> Desk<'a> {
    /// Begins an import. For staff.
    pub fn importer(&'a self) -> Result<Importer<'a>> {
        self.require_staff("import")?;
        let (members, mut by_name) = (self.all_members()?, HashMap::<_, Vec<_>>::new());
        for (name, member) in members.iter().filter_map(|member| Some((member.name.as_ref()?, member))) {
            by_name.entry(text::name_key(name)).or_default().push(member.email.clone());
        }
        let members = members.into_iter().map(|member| (member.email.clone(), member)).collect();
        Ok(Importer { desk: self, members, by_name, seen: HashSet::new() })
    }
}

impl<'a> Importer<'a> {
    /// Creates or updates a member. A second row that contradicts the first for the same email is refused.
    pub fn member(&mut self, update: &MemberUpdate) -> Result<Decision<RowOutcome>> {
        let email = members::email(update.email)?;
        let before = self.members.get(&email);
        let (member, is_first) =
            (self.desk.updated_member(email.clone(), before, update)?, self.seen.insert(email.clone()));
        let answer = match before {
            Some(before) if *before == member => return Ok(Decision::unchanged(RowOutcome::Unchanged)),
            _ if !is_first => {
                return Err(Error::argument("email", format!("{email} is on an earlier line too, with other details")));
            }
            Some(_) => RowOutcome::Updated,
            None => RowOutcome::Added(None),
        };
        self.members.insert(email, member.clone());
        Ok(Decision { answer, changes: ChangeSet { members: vec![member], ..ChangeSet::default() } })
    }

    /// Books each row as staff would with `override`, free unless `charge` is set. Rows that lie close together in
    /// time are decided fastest.
    pub fn bookings(&self, rows: &[&BookingRow], charge: bool) -> Result<Decision<Vec<Result<RowOutcome>>>> {
        let (desk, venue) = (self.desk, self.desk.venue);
        let Some(window) = rows.iter().map(|row| self.widened(row)).reduce(Interval::spanning) else {
            return Ok(Decision::unchanged(Vec::new()));
        };
        let rooms: BTreeSet<&str> = rows.iter().map(|row| &*row.room).collect();
        let mut planner = Planner::new(desk, rooms.into_iter().filter_map(|room| venue.room(room).ok()), window)?;
        let (mut journal, mut outcomes) = (Journal::new(desk), Vec::new());
        for row in rows {
            match self.book(row, charge, &mut planner, &mut journal) {
                Err(failure @ Error::Ledger(_)) => return Err(failure),
                outcome => outcomes.push(outcome),
            }
        }
        Ok(journal.close(outcomes))
    }

    fn widened(&self, row: &BookingRow) -> Interval {
        let (venue, interval) = (self.desk.venue, row.interval);
        Interval::new(venue.slot_at(interval.start()), venue.slot_from(interval.end())).unwrap_or(interval)
    }

    fn book(&self, row: &BookingRow, charge: bool, planner: &mut Planner, journal: &mut Journal) -> Result<RowOutcome> {
        let (desk, room, party) = (self.desk, self.desk.venue.room(&row.room)?, self.party(row)?);
        let (title, attendees) = (text::clean("title", row.title.as_deref())?, request::attendees(row.attendees)?);
        let wish = Wish {
            quantity: request::quantity(room, row.quantity)?,
            attendees,
            extras: &desk.extras(&row.extras, attendees)?,
            overriding: true,
            complimentary: !charge,
            ..Wish::new(row.kind, room, self.widened(row), &party)
        };
        let mut same_batch =
            journal.changes.added.iter().rev().take_while(|it| it.interval.start() == wish.interval.start());
        if same_batch.any(|it| it.interval == wish.interval && wish.is_twin_of(it, title.as_deref()))
            || !planner.twins(&wish, title.as_deref(), [wish.interval].into_iter())?.is_empty()
        {
            return Ok(RowOutcome::Unchanged);
        }
        let (placement, id) = (planner.decide(&wish)??, desk.ledger.fresh_id()?);
        planner.take(&wish, &placement, Some(id))?;
        journal.add(id, &wish, placement, title, None);
        Ok(RowOutcome::Added(Some(id)))
    }

    fn party(&self, row: &BookingRow) -> Result<Party<'a>> {
        let by_email = |text: &str| self.members.get(&Email::parse(text)?);
        let by_name =
            |name: &str| self.members.get(self.by_name.get(&text::name_key(name)).filter(|it| it.len() == 1)?.first()?);
        match (row.member.as_deref(), text::clean("guest", row.guest.as_deref())?) {
            _ if row.kind == Kind::Block => Ok(self.desk.guest_party(None)),
            (Some(_), Some(_)) => Err(Error::argument("guest", "cannot go with `member`. Give only one of them")),
            (Some(name), None) => {
                (by_email(name).or_else(|| by_name(name)).map(|member| self.desk.member_party(member)))
                    .ok_or_else(|| Error::UnknownMember { given: text::echo(name), near: Vec::new() })
            }
            (None, guest) => Ok(match row.organizer.as_deref().and_then(by_email).filter(|_| guest.is_none()) {
                Some(member) => self.desk.member_party(member),
                None => self.desk.guest_party(guest),
            }),
        }
    }
}
