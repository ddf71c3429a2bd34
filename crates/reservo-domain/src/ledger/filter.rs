//! Which records a query asks for.

use std::ops::Range;

use jiff::civil::DateTime;

use crate::{Booking, BookingId, Entry, Interval, Member, MemberId, Moment, Month, Origin, RoomId, Status};

/// Which members to list.
#[derive(Clone, Copy, Debug)]
pub struct MemberFilter<'a> {
    /// Only those whose [`Member::search_key`] contains this.
    pub containing: &'a str,
    /// Only those whose email sorts after this, byte by byte.
    pub after: &'a str,
    /// At most so many.
    pub limit: u32,
}

impl MemberFilter<'_> {
    /// The filter that admits everyone.
    pub const ALL: Self = Self { containing: "", after: "", limit: u32::MAX };

    /// Whether the member is one of those asked for, the limit aside.
    pub fn admits(&self, member: &Member) -> bool {
        member.email.as_str() > self.after && member.search_key().contains(self.containing)
    }
}

/// Which statuses to list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StatusFilter {
    /// Only confirmed bookings.
    #[default]
    Confirmed,
    /// Only cancelled ones.
    Cancelled,
    /// Bookings of any status.
    All,
}

impl StatusFilter {
    /// Whether the status is one of those asked for.
    pub fn admits(self, status: Status) -> bool {
        match status {
            Status::Confirmed => self != Self::Cancelled,
            Status::Cancelled(_) => self != Self::Confirmed,
        }
    }
}

/// Which bookings to list.
#[derive(Clone, Copy, Debug)]
pub struct BookingFilter<'a> {
    /// Only those that overlap this.
    pub window: Interval,
    /// Only this member's.
    pub member: Option<MemberId>,
    /// Only those of this room.
    pub room: Option<&'a RoomId>,
    /// Only those of one of these rooms.
    pub rooms: Option<&'a [RoomId]>,
    /// Only those of this series.
    pub series: Option<BookingId>,
    /// Only those with this status.
    pub status: StatusFilter,
    /// Only those that sort after this start and id.
    pub after: Option<(Moment, BookingId)>,
    /// At most so many.
    pub limit: u32,
}

impl BookingFilter<'_> {
    /// The filter that admits every booking.
    pub const ALL: Self = Self {
        window: Interval::ALL,
        member: None,
        room: None,
        rooms: None,
        series: None,
        status: StatusFilter::All,
        after: None,
        limit: u32::MAX,
    };

    /// Whether the booking is one of those asked for, the limit aside.
    pub fn admits(&self, booking: &Booking) -> bool {
        self.member.is_none_or(|member| booking.holder.member_id() == Some(member))
            && booking.interval.overlaps(self.window)
            && self.after.is_none_or(|after| (booking.interval.start(), booking.id) > after)
            && self.room.is_none_or(|room| booking.room == *room)
            && self.rooms.is_none_or(|rooms| rooms.contains(&booking.room))
            && self.series.is_none_or(|series| booking.series == Some(series))
            && self.status.admits(booking.status)
    }
}

/// Which entries to list.
#[derive(Clone, Debug)]
pub struct EntryFilter {
    /// Only those whose date, as the clocks showed it then, lies in this.
    pub period: Range<DateTime>,
    /// Only those that this member pays.
    pub member: Option<MemberId>,
}

impl EntryFilter {
    /// One member's entries of one month.
    pub fn account(member: MemberId, month: Month) -> Self {
        Self { period: month.first().into()..month.next().first().into(), member: Some(member) }
    }

    /// Whether the entry is one of those asked for.
    pub fn admits(&self, entry: &Entry) -> bool {
        let payer = entry.payer.member.as_ref().map(|member| member.id);
        self.member.is_none_or(|member| payer == Some(member)) && self.period.contains(&entry.date.wall())
    }
}

/// Which origins to list.
#[derive(Clone, Copy, Debug)]
pub enum OriginFilter<'a> {
    /// Those of these bookings, which are in order and distinct.
    Bookings(&'a [BookingId]),
    /// Those that any source calls by one of these ids, which are in order and distinct.
    Ids(&'a [&'a str]),
    /// Those of the source with this name whose stated time overlaps the window.
    Source(&'a str, Interval),
    /// Those of any source whose stated time starts at one of these moments, which are in order and distinct.
    Starts(&'a [Moment]),
}

impl OriginFilter<'_> {
    /// Whether the origin is one of those asked for.
    pub fn admits(&self, origin: &Origin) -> bool {
        match *self {
            Self::Bookings(bookings) => bookings.binary_search(&origin.booking).is_ok(),
            Self::Starts(starts) => starts.binary_search(&origin.stated.interval().start()).is_ok(),
            Self::Ids(ids) => ids.binary_search(&&*origin.id).is_ok(),
            Self::Source(name, window) => *origin.source == *name && origin.stated.interval().overlaps(window),
        }
    }
}
