//! The records behind sign-in. What makes a token or a link valid is the service's business.

use reservo_domain::{Email, MemberId, MemberRef, Moment};

use crate::error::Result;
use crate::sql::{Columns, Connection, values};
use crate::tables::TOKENS;
use crate::{Access, StoreError, Transaction};

/// A personal token, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenRecord {
    /// Its hash. The token itself is never stored.
    pub hash: String,
    /// Whom it signs in.
    pub member: MemberRef,
    /// What it allows.
    pub access: Access,
    /// When it was made.
    pub created_at: Moment,
}

/// What a member's calendar links are made from. Each member has one from the start.
#[derive(Clone)]
pub struct CalendarKey {
    /// Finds the member without naming them.
    pub id: String,
    /// Signs each link.
    pub secret: String,
}

impl CalendarKey {
    pub(crate) fn random() -> Result<Self> {
        let hex = || {
            getrandom::u64()
                .map(|bits| format!("{bits:016x}"))
                .map_err(|cause| StoreError::Unreachable(cause.to_string()))
        };
        Ok(Self { id: hex()?, secret: hex()? + &hex()? })
    }
}

/// Without statistics, PostgreSQL would run a join by comparing each token with each member.
const SELECT_TOKENS: &str =
    "SELECT hash, member, (SELECT email FROM members WHERE id = member) AS email, read_only, created_at FROM tokens";

fn token(mut row: Columns) -> Result<TokenRecord> {
    Ok(TokenRecord {
        hash: row.next()?,
        member: MemberRef { id: row.next()?, email: row.next()? },
        access: if row.next()? { Access::Read } else { Access::Write },
        created_at: row.next()?,
    })
}

fn key(row: &mut Columns) -> Result<CalendarKey> {
    Ok(CalendarKey { id: row.next()?, secret: row.next()? })
}

/// Each of these fails only if the database does.
impl Transaction<'_> {
    /// The token with this hash.
    pub fn token(&self, hash: &str) -> Result<Option<TokenRecord>> {
        Ok(self.reading(|it| it.all(&format!("{SELECT_TOKENS} WHERE hash = $1"), &values![hash], token))?.pop())
    }

    /// Every token, by member and age.
    pub fn tokens(&self) -> Result<Vec<TokenRecord>> {
        self.reading(|it| it.all(&format!("{SELECT_TOKENS} ORDER BY email, created_at, hash"), &[], token))
    }

    /// Stores a token.
    pub fn add_token(&self, TokenRecord { hash, member, access, created_at }: &TokenRecord) -> Result<()> {
        let row = values![hash, member.id, *access == Access::Read, *created_at];
        self.writing(|it| it.insert(&TOKENS, &row))
    }

    /// Deletes the token with this hash.
    pub fn remove_token(&self, hash: &str) -> Result<()> {
        self.writing(|it| it.execute("DELETE FROM tokens WHERE hash = $1", &values![hash]))
    }

    /// A member's key.
    pub fn calendar_key(&self, member: MemberId) -> Result<Option<CalendarKey>> {
        let sql = "SELECT calendar_id, calendar_secret FROM members WHERE id = $1";
        Ok(self.reading(|it| it.all(sql, &values![member], |mut row| key(&mut row)))?.pop())
    }

    /// The member whose key has this id, with the key.
    pub fn calendar_owner(&self, id: &str) -> Result<Option<(Email, CalendarKey)>> {
        let sql = "SELECT email, calendar_id, calendar_secret FROM members WHERE calendar_id = $1";
        Ok(self.reading(|it| it.all(sql, &values![id], |mut row| Ok((row.next()?, key(&mut row)?))))?.pop())
    }

    /// Gives a member a new key, which ends all links that were made from the old one.
    pub fn renew_calendar_key(&self, member: MemberId) -> Result<()> {
        self.writing(|it| renew_calendar_key(it, member))
    }
}

pub(crate) fn renew_calendar_key(connection: &dyn Connection, member: MemberId) -> Result<()> {
    let key = CalendarKey::random()?;
    let sql = "UPDATE members SET calendar_id = $1, calendar_secret = $2 WHERE id = $3";
    connection.execute(sql, &values![key.id, key.secret, member])
}
