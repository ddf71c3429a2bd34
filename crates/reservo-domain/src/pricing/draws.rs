//! Where a booking's included minutes come from.

use jiff::civil::Date;

use crate::{CompanyId, MemberId, Moment, Money, Month, Owner, PackId, RoomId};

/// Hours that outlast the month.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pack {
    /// What bookings and staff know it by.
    pub id: PackId,
    /// The member whose bookings it is for, or the company for whose people's it is.
    pub owner: Owner,
    /// How many minutes it was granted with.
    pub minutes: u32,
    /// The first month in which a booking that uses it may start: the one in which it was granted.
    pub first_month: Month,
    /// The last day on which such a booking may start, unless it never expires.
    pub expires: Option<Date>,
    /// What it was sold for, tax included.
    pub price: Money,
    /// The event of its first line, once it has had a price. Corrections go to the payer of that line.
    pub sale: Option<i64>,
    /// When it was granted.
    pub granted_at: Moment,
    /// A digest of the size, expiry and price that it was granted with, by which a resent grant is known.
    pub grant_digest: u64,
}

impl Pack {
    /// Whether a booking that starts on this day can use it.
    pub fn is_valid_on(&self, day: Date) -> bool {
        (self.first_month.first()..=self.last_day()).contains(&day)
    }

    pub(crate) fn last_day(&self) -> Date {
        self.expires.unwrap_or(Date::MAX)
    }

    /// Packs are used in this order, so that the fewest minutes lapse.
    pub(crate) fn rank(&self) -> (Date, PackId) {
        (self.last_day(), self.id)
    }
}

/// Where some of a booking's included minutes come from. A booking draws on them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Source {
    /// One of the free uses that its room gives its holder in that month.
    FreeUse,
    /// Its holder's own allowance for that month.
    Allowance,
    /// Its company's pool for that month.
    Pool,
    /// This pack, which is its holder's or its company's.
    Pack(PackId),
}

/// The included minutes that a booking has from one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Draw {
    /// Where they come from.
    pub source: Source,
    /// How many they are.
    pub minutes: u32,
}

impl Draw {
    /// How much of its fund it takes. A free use counts once, however long it is.
    pub fn amount(self) -> u32 {
        if self.source == Source::FreeUse { self.minutes.min(1) } else { self.minutes }
    }

    /// The first so many minutes of these draws. So what was drawn last goes back first.
    pub(crate) fn first_of(draws: &[Self], mut minutes: u32) -> impl Iterator<Item = Self> {
        draws.iter().map_while(move |draw| {
            let kept = draw.minutes.min(minutes);
            minutes -= kept;
            (kept > 0).then_some(Self { minutes: kept, ..*draw })
        })
    }
}

/// One supply of included minutes or free uses, which several bookings may draw on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fund {
    /// A member's free uses of one room in one month.
    FreeUses(MemberId, Month, RoomId),
    /// A member's own allowance for one month.
    Allowance(MemberId, Month),
    /// A company's pool for one month.
    Pool(CompanyId, Month),
    /// A pack.
    Pack(PackId),
}

impl Fund {
    /// The fund that a source is for a member's booking of this room in this month. Only a company has a pool.
    pub(crate) fn of(
        source: Source,
        member: MemberId,
        company: Option<CompanyId>,
        month: Month,
        room: &RoomId,
    ) -> Option<Self> {
        Some(match source {
            Source::FreeUse => Self::FreeUses(member, month, room.clone()),
            Source::Allowance => Self::Allowance(member, month),
            Source::Pool => Self::Pool(company?, month),
            Source::Pack(pack) => Self::Pack(pack),
        })
    }

    /// What it is to a booking that draws on it.
    pub fn source(&self) -> Source {
        match *self {
            Self::FreeUses(..) => Source::FreeUse,
            Self::Allowance(..) => Source::Allowance,
            Self::Pool(..) => Source::Pool,
            Self::Pack(pack) => Source::Pack(pack),
        }
    }
}
