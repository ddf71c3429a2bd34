use super::{Email, Member, MemberRef, Role};
use crate::MemberId;

/// Who a caller says they are. It comes from the process or a token, never from a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Staff with no member record.
    FrontDesk,
    /// Whoever has this address. Their role is read afresh on each call.
    Member(Email),
    /// Someone who has not signed in.
    Visitor,
}

/// Who does something. A desk holds a member's whole record, and history only refers to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Actor<M = MemberRef> {
    /// Someone who has not signed in. They can see no booking, and book nothing.
    Visitor,
    /// A member, who may be staff.
    Member(M),
    /// Staff with no member record.
    FrontDesk,
    /// Reservo itself, doing what follows from the rules or has fallen due.
    System,
}

impl<M> Actor<M> {
    /// The member, if it is one.
    pub fn member(&self) -> Option<&M> {
        match self {
            Self::Member(member) => Some(member),
            Self::Visitor | Self::FrontDesk | Self::System => None,
        }
    }
}

impl Actor<Member> {
    /// The proof that they are staff, if they are.
    pub(crate) fn staff(&self) -> Option<Staff> {
        match self {
            Self::Visitor => None,
            Self::Member(member) => (member.role == Role::Staff).then_some(Staff(())),
            Self::FrontDesk | Self::System => Some(Staff(())),
        }
    }

    /// Whether they may see and change what belongs to this member or, with `None`, to a guest.
    pub(crate) fn may_act_for(&self, owner: Option<MemberId>) -> bool {
        self.staff().is_some() || self.is(owner)
    }

    pub(crate) fn is(&self, member: Option<MemberId>) -> bool {
        self.member().is_some_and(|own| Some(own.id) == member)
    }

    pub(crate) fn reference(&self) -> Actor {
        match self {
            Self::Visitor => Actor::Visitor,
            Self::Member(member) => Actor::Member(member.reference()),
            Self::FrontDesk => Actor::FrontDesk,
            Self::System => Actor::System,
        }
    }
}

/// Proof that the caller is staff. [`Desk::require_staff`](crate::Desk::require_staff) gives it, and each operation
/// that is only for staff takes it.
#[derive(Clone, Copy, Debug)]
pub struct Staff(());
