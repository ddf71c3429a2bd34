//! Which records a query asks for.

use std::ops::{Range, RangeInclusive};

use jiff::civil::{Date, DateTime};

use crate::{
    Booking, BookingId, Company, CompanyId, Entry, Fund, Interval, Member, MemberId, Moment, Month, Origin, Owner,
    Pack, PackId, RoomId, Status,
};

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

/// Which companies to list.
#[derive(Clone, Copy, Debug)]
pub enum CompanyFilter<'a> {
    /// Every company.
    All,
    /// The one with this id.
    Id(CompanyId),
    /// The one with this [`key`](Company::key).
    Key(&'a str),
}

impl CompanyFilter<'_> {
    /// Whether the company is one of those asked for.
    pub fn admits(self, company: &Company) -> bool {
        match self {
            Self::All => true,
            Self::Id(id) => company.id == id,
            Self::Key(key) => company.key() == key,
        }
    }
}

/// Which packs to list.
#[derive(Clone, Copy, Debug)]
pub enum PackFilter {
    /// The one with this id.
    Id(PackId),
    /// This owner's that have not expired before this day.
    Of(Owner, Date),
}

impl PackFilter {
    /// Whether the pack is one of those asked for.
    pub fn admits(self, pack: &Pack) -> bool {
        match self {
            Self::Id(id) => pack.id == id,
            Self::Of(owner, day) => pack.owner == owner && pack.last_day() >= day,
        }
    }
}

/// Which funds to sum the draws on. A member's own allowance is summed from their [`Usage`](crate::Usage).
#[derive(Clone, Debug)]
pub enum FundFilter<'a> {
    /// This member's free uses of any room in these months.
    FreeUses(MemberId, RangeInclusive<Month>),
    /// This company's pools for these months.
    Pools(CompanyId, RangeInclusive<Month>),
    /// These packs, which are distinct.
    Packs(&'a [PackId]),
}

impl FundFilter<'_> {
    /// Whether the fund is one of those asked for.
    pub fn admits(&self, fund: &Fund) -> bool {
        match (self, fund) {
            (Self::FreeUses(wanted, months), Fund::FreeUses(member, month, _)) => {
                wanted == member && months.contains(month)
            }
            (Self::Pools(wanted, months), Fund::Pool(company, month)) => wanted == company && months.contains(month),
            (Self::Packs(wanted), Fund::Pack(pack)) => wanted.contains(pack),
            _ => false,
        }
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
    /// Only those that this company pays for.
    pub company: Option<CompanyId>,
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
        company: None,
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
            && self.company.is_none_or(|company| booking.agreement.company == Some(company))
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
    /// Only those that are about this member, whoever pays them, or only those that this company pays.
    pub owner: Option<Owner>,
}

impl EntryFilter {
    /// One member's or company's entries of one month.
    pub fn account(owner: Owner, month: Month) -> Self {
        Self { period: month.first().into()..month.next().first().into(), owner: Some(owner) }
    }

    /// Whether the entry is one of those asked for.
    pub fn admits(&self, entry: &Entry) -> bool {
        let is_theirs = |owner| match owner {
            Owner::Member(id) => entry.payer.member.as_ref().is_some_and(|member| member.id == id),
            Owner::Company(id) => entry.payer.paid_by == Some(id),
        };
        self.owner.is_none_or(is_theirs) && self.period.contains(&entry.date.wall())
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
