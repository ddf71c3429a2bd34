use super::{Email, Plans};
use crate::{MemberId, Moment, text};

/// What a member may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Role {
    /// Sees and changes only their own bookings.
    Member,
    /// Acts for anyone.
    Staff,
}

impl Role {
    /// The word for it: `member` or `staff`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Staff => "staff",
        }
    }

    /// Reads `member` or `staff` in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        [Self::Member, Self::Staff].into_iter().find(|role| role.as_str().eq_ignore_ascii_case(text.trim()))
    }
}

/// Someone whom the venue knows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    /// What all other records know them by.
    pub id: MemberId,
    /// The address that they sign in with. No two members share one.
    pub email: Email,
    /// Their full name, if it is known.
    pub name: Option<String>,
    /// Whether they are staff.
    pub role: Role,
    /// When their membership began. No monthly fee is due for the days before.
    pub joined: Moment,
    /// Their tier, company and standing over time.
    pub plans: Plans,
}

impl Member {
    /// Their id with their address.
    pub fn reference(&self) -> MemberRef {
        MemberRef { id: self.id, email: self.email.clone() }
    }

    /// Whether they were erased. The record then only keeps their amounts together, under a placeholder address.
    pub fn is_erased(&self) -> bool {
        self.email.is_of_erased_member()
    }

    /// Their name and address, as in `Ana Ruiz <ana@example.com>`.
    pub(crate) fn name_and_address(&self) -> String {
        format!("{} <{}>", self.name.as_deref().unwrap_or_default(), self.email)
    }

    /// Reads what [`name_and_address`](Self::name_and_address) wrote.
    pub(crate) fn read_name_and_address(text: &str) -> Option<(Option<&str>, Email)> {
        let (name, address) = text.strip_suffix('>')?.rsplit_once(" <")?;
        Some((Some(name).filter(|name| !name.is_empty()), Email::unchecked(address)))
    }

    /// What [`MemberFilter::containing`](crate::MemberFilter::containing) is looked for in: their address, their name
    /// and each company that they have been with, in lower case and without accents.
    pub fn search_key(&self) -> String {
        self.search_key_with(self.plans.iter().filter_map(|plan| plan.company.as_deref()))
    }

    pub(crate) fn search_key_with<'a>(&'a self, companies: impl Iterator<Item = &'a str>) -> String {
        let mut parts: Vec<_> =
            [self.email.as_str()].into_iter().chain(self.name.as_deref()).chain(companies).collect();
        parts.dedup();
        text::search_key(&parts.join(" | "))
    }
}

/// A member as other records refer to them. A ledger need only store the id, and give it back with the address that
/// the member has then.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MemberRef {
    /// Which member it is.
    pub id: MemberId,
    /// Their present address.
    pub email: Email,
}

/// Whom a booking is to be for.
#[derive(Clone, Copy, Debug)]
pub enum Customer<'a> {
    /// A member, under the plan that they have on the booking's date.
    Member(&'a Member),
    /// An outsider, with their name if it is known. They get the venue's guest tier, and no allowance or quota.
    Guest(Option<&'a str>),
}

impl<'a> Customer<'a> {
    pub(crate) fn member(self) -> Option<&'a Member> {
        match self {
            Self::Member(member) => Some(member),
            Self::Guest(_) => None,
        }
    }

    pub(crate) fn name(self) -> Option<&'a str> {
        match self {
            Self::Member(member) => member.name.as_deref(),
            Self::Guest(name) => name,
        }
    }
}
