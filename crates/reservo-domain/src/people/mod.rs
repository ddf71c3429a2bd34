use std::fmt;

use crate::text;

/// An email address in lower case. It is a member's identity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Email(String);

impl Email {
    /// Reads an address in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (local, domain) = text.split_once('@')?;
        let is_foreign = |c: char| match c {
            'a'..='z' => false,
            '@' | '<' | '>' | '(' | ')' | '[' | ']' | ',' | ';' | ':' | '"' | '\\' => true,
            _ => c.is_whitespace() || c.is_control(),
        };
        let is_part = |part: &str| !part.is_empty() && !part.contains(is_foreign);
        (text.len() <= 254 && is_part(local) && is_part(domain)).then(|| Self(text.to_lowercase()))
    }

    /// The address.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Email {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Who is calling. It comes from the process or a token, never from a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Staff with no member record.
    FrontDesk,
    /// Whoever has this address. Their role is read afresh on each call.
    Member(Email),
}

/// What a member may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Sees and changes only their own bookings.
    Member,
    /// Acts for anyone.
    Staff,
}

impl Role {
    /// `member` or `staff`.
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
pub struct Member {
    /// Their identity.
    pub email: Email,
    /// Their full name.
    pub name: Option<String>,
    /// Whom their charges are billed to.
    pub company: Option<String>,
    /// The id of their tier.
    pub tier: String,
    /// What they may do.
    pub role: Role,
    /// An inactive member can do nothing, and keeps their bookings and charges.
    pub active: bool,
}

impl Member {
    /// What [`MemberFilter::containing`](crate::MemberFilter::containing) is looked for in.
    pub fn search_key(&self) -> String {
        let parts = [Some(self.email.as_str()), self.name.as_deref(), self.company.as_deref()];
        text::search_key(&parts.into_iter().flatten().collect::<Vec<_>>().join(" | "))
    }
}
