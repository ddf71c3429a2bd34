//! What a [`Desk`] does, with one module for each thing.

mod account;
mod apply;
mod block;
mod book;
mod calendar;
mod cancel;
mod change;
mod charge;
mod check_venue;
mod companies;
mod deposits;
mod fees;
mod grant;
mod import;
mod invoices;
mod journal;
mod listing;
mod members;
mod once;
mod person;
mod quote;
mod reading;
mod report;
mod request;
mod sale;
mod save_company;
mod save_member;
mod schedule;
mod search;
mod settle;
mod sharing;

use std::rc::Rc;

pub use account::{Account, CompanyAccount, CompanyShare, PackBalance};
pub use apply::{Applied, Conflicts};
pub use block::{BlockRequest, BlockTarget};
pub use book::{Booked, BookingRequest, SeriesOutcome};
pub use calendar::Calendar;
pub use cancel::{CancelRequest, Cancelled};
pub use change::{ChangeRequest, Changed, OVERRUN_MINUTES};
pub use charge::{AddedCharge, ChargeRequest};
pub use check_venue::{VenueCheck, Verdict};
pub use grant::{GrantRequest, Granted, PackCorrection};
pub use import::{
    Absent, BookingRow, Change, Extent, Fate, ImportOptions, Imported, Importer, Listing, MemberOutcome, Mention,
    Parts, Reason, RowDetails, RowHolder, RowOutcome, Store,
};
pub use invoices::{Invoice, Invoices, Recipient};
pub use listing::{Details, ListRequest, Page};
pub use once::Answer;
pub use person::{Dossier, Erased, Remnant};
pub use quote::{ChangeQuote, Quote};
pub use report::{Report, RoomUse};
pub use request::{Period, Scope, Update};
pub use sale::SaleRequest;
pub use save_company::{CompanyUpdate, SavedCompany};
pub use save_member::{MemberUpdate, Saved};
pub use schedule::{Busy, Mark, RoomSchedule};
pub use search::SearchRequest;
pub use sharing::Repriced;

use crate::billing::Today;
use crate::planning::{Admin, Bounds, Scene};
use crate::{
    Actor, Booking, BookingId, Books, Counts, Error, Identity, Ledger, LocalTime, Member, MemoryLedger, Moment, Month,
    Result, Staff, Venue,
};

/// The clocks of a venue's machines may differ by this much.
const CLOCK_TOLERANCE_MINUTES: u32 = 1;

/// Answers one caller at one moment.
///
/// Each operation fails with an [`Error`] that says why, and none of them writes anything.
#[derive(Clone)]
pub struct Desk<'a> {
    venue: &'a Venue,
    stored: &'a dyn Ledger,
    /// The stored records with what has fallen due since, if anything has.
    settled: Option<Rc<MemoryLedger<&'a dyn Ledger>>>,
    actor: Actor<Member>,
    /// The caller, if they are an admin of the company that they are with, and not staff.
    admin: Option<Admin>,
    counts: Counts,
    now: Moment,
    open_month: Month,
    bounds: Bounds,
    /// The call has a `request_id` that is new, so it is not compared with earlier calls.
    is_new_wish: bool,
}

impl<'a> Desk<'a> {
    /// Looks the caller up, and works out whatever has fallen due, as [`settle`](Self::settle) describes.
    ///
    /// # Errors
    ///
    /// [`Error::NotAMember`] if the caller is unknown or inactive.
    pub fn open(venue: &'a Venue, ledger: &'a dyn Ledger, identity: &Identity, now: Moment) -> Result<Self> {
        let books = ledger.books()?;
        let open_month = Books::open_month_on(books.as_ref(), venue.zone().date(now));
        let mut desk = Self {
            venue,
            stored: ledger,
            settled: None,
            actor: Actor::System,
            admin: None,
            counts: books.as_ref().map(|books| books.counts).unwrap_or_default(),
            now,
            open_month,
            bounds: Bounds::NONE,
            is_new_wish: false,
        };
        desk.settled = desk.what_is_due(books)?.map(|changes| Rc::new(MemoryLedger::over(ledger, changes)));
        desk.actor = match identity {
            Identity::FrontDesk => Actor::FrontDesk,
            Identity::Visitor => Actor::Visitor,
            Identity::Member(email) => {
                let member = desk.ledger().member(email)?.filter(|member| desk.may_sign_in(member));
                Actor::Member(member.ok_or_else(|| Error::NotAMember { email: email.to_string() })?)
            }
        };
        desk.admin = desk.find_admin()?;
        Ok(desk)
    }

    /// Makes it refuse any request that would hold other callers up for long, with an error whose code is `too_large`.
    /// Staff may ask for ten times as much as members.
    pub fn bounded(self) -> Self {
        Self { bounds: if self.is_staff() { Bounds::STAFF } else { Bounds::MEMBER }, ..self }
    }

    /// The rules that it applies.
    pub fn venue(&self) -> &'a Venue {
        self.venue
    }

    /// The moment at which it answers.
    pub fn now(&self) -> Moment {
        self.now
    }

    /// Who is calling.
    pub fn actor(&self) -> &Actor<Member> {
        &self.actor
    }

    /// Whether the caller may act for anyone.
    pub fn is_staff(&self) -> bool {
        self.actor.staff().is_some()
    }

    /// The proof that operations for staff take.
    ///
    /// # Errors
    ///
    /// [`Error::StaffOnly`] for anyone else. The action completes its message, "Only staff can …".
    pub fn require_staff(&self, action: &'static str) -> Result<Staff> {
        self.actor.staff().ok_or(Error::StaffOnly { action })
    }

    /// Whether this member can call just now, and so may be given a token.
    pub fn may_sign_in(&self, member: &Member) -> bool {
        member.plans.at(self.now).active
    }

    fn refuse_visitors(&self) -> Result<()> {
        match self.actor {
            Actor::Visitor => Err(Error::MembersOnly),
            Actor::Member(_) | Actor::FrontDesk | Actor::System => Ok(()),
        }
    }

    fn ledger(&self) -> &dyn Ledger {
        self.settled.as_deref().map_or(self.stored, |settled| settled)
    }

    fn scene(&self) -> Scene<'_> {
        Scene {
            venue: self.venue,
            ledger: self.ledger(),
            now: self.now,
            open_month: self.open_month,
            bounds: self.bounds,
            counts: self.counts,
            admin: self.admin,
        }
    }

    /// The books as they stand under this desk's venue.
    fn books(&self) -> Books {
        Books { open_month: self.open_month, zone_rules: self.venue.zone_rules().clone(), counts: self.counts }
    }

    fn local(&self, moment: Moment) -> LocalTime {
        self.venue.zone().local(moment)
    }

    fn today(&self) -> Today {
        Today::new(self.venue.zone(), self.now, self.open_month)
    }

    fn current_slot(&self) -> Moment {
        self.venue.slot_at(self.now)
    }

    fn may_see(&self, booking: &Booking) -> bool {
        let is_their_companys = self.admin.is_some_and(|admin| booking.agreement.company == Some(admin.company));
        is_their_companys || self.actor.may_act_for(booking.holder.member_id())
    }

    /// The booking with this id.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownBooking`] if there is none. Someone else's is answered in the same way.
    pub fn booking(&self, id: BookingId) -> Result<Booking> {
        let found = self.ledger().bookings_by_id(&[id])?.pop();
        found.filter(|booking| self.may_see(booking)).ok_or_else(|| Error::UnknownBooking { given: id.to_string() })
    }

    /// A clock that was set back would give refunds and dates that the booking's own history contradicts.
    fn check_clock(&self, booking: &Booking) -> Result<()> {
        if booking.updated_at > self.now.plus(CLOCK_TOLERANCE_MINUTES) {
            return Err(Error::ClockBehind { now: self.local(self.now), written: self.local(booking.updated_at) });
        }
        Ok(())
    }

    fn booking_over(&self, booking: &Booking) -> Error {
        Error::BookingOver { id: booking.id, end: self.local(booking.interval.end()) }
    }
}
