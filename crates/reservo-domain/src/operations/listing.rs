//! Reading bookings, one or many.

use jiff::civil::Date;

use super::{Cancelled, Desk, request};
use crate::billing::Bill;
use crate::{
    Actor, Booking, BookingFilter, BookingId, Company, Error, Event, Interval, Ledger, Member, MemberId, Moment, Money,
    Result, Staff, StatusFilter,
};

/// How many bookings a long list reads at a time.
const PAGE: u32 = 1000;
/// How many of a booking's latest events are read.
pub(super) const MAX_HISTORY: u32 = 100;

/// Which bookings to list. Members get only their own, and admins also those that their company pays for.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ListRequest<'a> {
    /// Those that end after this. The default is now.
    pub from: Option<Moment>,
    /// Those that start before this.
    pub to: Option<Moment>,
    /// Only those of the room with this id or name.
    pub room: Option<&'a str>,
    /// Only those of the rooms at the site with this id or name.
    pub site: Option<&'a str>,
    /// Only this series.
    pub series: Option<BookingId>,
    /// Only this member's.
    pub member: Option<&'a Member>,
    /// Only those that this company pays for.
    pub company: Option<&'a Company>,
    /// Only those with this status.
    pub status: StatusFilter,
    /// At most so many. The default is 20.
    pub limit: Option<u32>,
    /// Where the last page ended.
    pub cursor: Option<&'a str>,
}

/// Part of a list.
#[derive(Clone, Debug)]
pub struct Page<T> {
    /// The items on this page, in order.
    pub items: Vec<T>,
    /// Where the next page starts, if there is one.
    pub next_cursor: Option<String>,
    cursor_after: fn(&T) -> String,
}

impl<T> Page<T> {
    /// From a list that was read with one item more than the limit.
    pub(super) fn cut(mut items: Vec<T>, limit: u32, cursor_after: fn(&T) -> String) -> Self {
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Self { next_cursor: items.last().filter(|_| has_more).map(cursor_after), items, cursor_after }
    }

    /// The cursor of the page that starts after this item, for whoever shows only the items up to it.
    pub fn cursor_after(&self, item: &T) -> String {
        (self.cursor_after)(item)
    }

    /// From a whole list, where each item has a key of its own.
    ///
    /// # Errors
    ///
    /// If the limit is out of range, or no item has the cursor as its key.
    pub fn of(
        mut all: Vec<T>,
        key: fn(&T) -> String,
        cursor: Option<&str>,
        limit: Option<u32>,
        default_limit: u32,
    ) -> Result<Self> {
        if let Some(cursor) = cursor {
            all.drain(..=all.iter().position(|item| key(item) == cursor).ok_or_else(bad_cursor)?);
        }
        Ok(Self::cut(all, request::limit(limit, default_limit)?, key))
    }
}

pub(super) fn bad_cursor() -> Error {
    Error::argument("cursor", "must be the `next_cursor` of the page before, with the same other arguments")
}

/// One booking with its history.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Details {
    /// The booking as it stands.
    pub booking: Booking,
    /// What cancelling it alone would do, if it can be cancelled.
    pub if_cancelled_now: Option<Cancelled>,
    /// The last 100 things that happened to it, oldest first. To a member, whatever was done by anyone but
    /// themselves or its holder was done by the front desk.
    pub history: Vec<Event>,
    /// The deposit that has been billed for it, and not returned.
    pub deposit_held: Money,
    /// Whether more happened before those.
    pub has_earlier_history: bool,
}

impl Desk<'_> {
    /// The bookings that overlap a window, by start.
    pub fn bookings(&self, request: &ListRequest) -> Result<Page<Booking>> {
        self.refuse_visitors()?;
        request.member.map_or(Ok(()), |member| self.require_right_to_book_for(member))?;
        request.company.map_or(Ok(()), |company| self.require_admin_or_staff(Some(company.id)))?;
        let member = request.member.or(self.actor.member().filter(|_| !self.is_staff() && request.company.is_none()));
        let as_admin = self.admin.filter(|admin| member.is_none_or(|member| member.id != admin.member));
        let after = request.cursor.map(|cursor| {
            let (start, id) = cursor.split_once('.')?;
            Some((Moment::from_seconds(start.parse().ok()?), BookingId::parse(id)?))
        });
        let limit = request::limit(request.limit, 20)?;
        let at_site = request.site.map(|site| self.venue.rooms_among(Some(site), request.room)).transpose()?;
        let at_site = at_site.map(|rooms| Vec::from_iter(rooms.iter().map(|room| room.id.clone())));
        let bookings = self.ledger().bookings(&BookingFilter {
            window: self.window(
                request.from.unwrap_or_else(|| self.current_slot()),
                request.to.unwrap_or(Moment::MAX),
                None,
            )?,
            member: member.map(|member| member.id),
            company: request.company.map(|company| company.id).or(as_admin.map(|admin| admin.company)),
            room: request.room.map(|room| self.venue.room(room)).transpose()?.map(|room| &room.id),
            rooms: at_site.as_deref(),
            series: request.series,
            status: request.status,
            after: after.map(|after| after.ok_or_else(bad_cursor)).transpose()?,
            limit: limit + 1,
        })?;
        Ok(Page::cut(bookings, limit, |last| format!("{}.{}", last.interval.start().seconds(), last.id)))
    }

    /// Everyone's bookings that overlap a window, by start. It reads them page by page as it is consumed.
    pub fn all_bookings(
        &self,
        _: Staff,
        window: Interval,
        status: StatusFilter,
    ) -> impl Iterator<Item = Result<Booking>> {
        self.stream(window, status, None)
    }

    /// The member's bookings of any status that start in a month which is not over.
    pub(super) fn open_bookings_of(&self, ledger: &dyn Ledger, member: MemberId) -> Result<Vec<Booking>> {
        let window = Interval::anywhere_on(&(self.open_month.first()..=Date::MAX));
        let mut bookings = ledger.bookings(&BookingFilter { window, member: Some(member), ..BookingFilter::ALL })?;
        bookings.retain(|booking| booking.local_start().month() >= self.open_month);
        Ok(bookings)
    }

    pub(super) fn stream(
        &self,
        window: Interval,
        status: StatusFilter,
        member: Option<MemberId>,
    ) -> impl Iterator<Item = Result<Booking>> {
        let filter = BookingFilter { window, status, member, ..BookingFilter::ALL };
        let mut next = Some(BookingFilter { limit: PAGE, ..filter });
        let pages = std::iter::from_fn(move || {
            let page = self.ledger().bookings(&next.take()?);
            let last = page.as_ref().ok().and_then(|page| page.get(PAGE as usize - 1));
            next =
                last.map(|last| BookingFilter { after: Some((last.interval.start(), last.id)), limit: PAGE, ..filter });
            Some(page)
        });
        pages.flat_map(|page| {
            page.map_or_else(|failure| vec![Err(failure.into())], |page| page.into_iter().map(Ok).collect())
        })
    }

    /// One booking with its history, and what cancelling it would cost.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownBooking`] unless the caller may see it.
    pub fn details(&self, id: BookingId) -> Result<Details> {
        let booking = self.booking(id)?;
        let mut history = self.ledger().history(booking.id, MAX_HISTORY + 1)?;
        let has_earlier_history = history.drain(..history.len().saturating_sub(MAX_HISTORY as usize)).count() > 0;
        for event in &mut history {
            let by = event.by.member().map(|member| member.id);
            if by.is_some() && by != booking.holder.member_id() && !self.actor.may_act_for(by) {
                event.by = Actor::FrontDesk;
            }
        }
        let if_cancelled_now = (booking.is_live(self.now))
            .then(|| Cancelled::sum(booking.clone(), [(&booking, booking.cancellation_by_terms(self.now))]));
        let deposit_held = Bill::new(self.today(), self.ledger().bills(&[booking.id])?).deposit();
        Ok(Details { deposit_held, booking, if_cancelled_now, history, has_earlier_history })
    }
}
