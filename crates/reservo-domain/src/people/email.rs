use std::fmt;
use std::sync::Arc;

use crate::MemberId;
use crate::text::is_invisible;

/// An email address, with its ASCII letters in lower case. It is cheap to clone.
///
/// No other letter is folded, since that would make two addresses one: the Kelvin sign would become a `k`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Email(Arc<str>);

impl Email {
    /// How the placeholder address of each erased member ends. No mail can reach this domain.
    pub const ERASED_SUFFIX: &str = "@erased.invalid";

    /// Reads an address. It is `None` if the text is no address, or has a character that cannot be seen.
    ///
    /// ```
    /// use reservo_domain::Email;
    ///
    /// assert_eq!(Email::parse(" Ana@Example.com").unwrap().as_str(), "ana@example.com");
    /// assert_eq!(Email::parse("an\u{200b}a@example.com"), None);
    /// ```
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (local, domain) = text.split_once('@')?;
        let is_foreign = |c: char| match c {
            'a'..='z' => false,
            '@' | '<' | '>' | '(' | ')' | '[' | ']' | ',' | ';' | ':' | '"' | '\\' => true,
            _ => c.is_whitespace() || c.is_control() || is_invisible(c),
        };
        let is_part = |part: &str| !part.is_empty() && !part.contains(is_foreign);
        (text.len() <= 254 && is_part(local) && is_part(domain)).then(|| Self::unchecked(text))
    }

    /// An address that is taken as it is: one that a ledger stored, or one to look a member up by.
    pub fn unchecked(text: &str) -> Self {
        if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Self(text.to_ascii_lowercase().into());
        }
        Self(text.into())
    }

    pub(crate) fn of_erased_member(id: MemberId) -> Self {
        Self::unchecked(&format!("member-{}{}", id.0, Self::ERASED_SUFFIX))
    }

    pub(crate) fn is_of_erased_member(&self) -> bool {
        self.0.ends_with(Self::ERASED_SUFFIX)
    }

    /// The address as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Email {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
