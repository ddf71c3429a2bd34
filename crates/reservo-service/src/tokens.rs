//! Personal tokens. Each is 256 random bits, so a plain SHA-256 is all that the stored form needs.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reservo_domain::{Desk, Error, LedgerError, Member, MemberRef, Result, Staff};
use reservo_store::{Access, TokenRecord, Transaction};

/// What each token begins with.
pub const PREFIX: &str = "rsv_";
/// How many characters follow that.
pub const SECRET_CHARS: usize = 43;
const ACTION: &str = "manage tokens";

pub(crate) fn hash(token: &str) -> String {
    hex(digest(&SHA256, token.as_bytes()).as_ref())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// The short name under which a token is listed and revoked.
pub fn id(token: &TokenRecord) -> &str {
    token.hash.get(..12).unwrap_or(&token.hash)
}

/// The tokens of one venue, for staff. Each method fails for anyone else, or if the database does.
pub struct Tokens<'a> {
    desk: &'a Desk<'a>,
    transaction: &'a Transaction<'a>,
    staff: Staff,
}

impl<'a> Tokens<'a> {
    /// The desk must be one on this transaction.
    pub fn open(desk: &'a Desk<'a>, transaction: &'a Transaction<'a>) -> Result<Self> {
        desk.require_staff(ACTION).map(|staff| Self { desk, transaction, staff })
    }

    /// Makes a token for an active member. This is the only time that it can be seen.
    pub fn create(&self, member: &Member, access: Access) -> Result<String> {
        if !self.desk.may_sign_in(member) {
            return Err(Error::NotAMember { email: member.email.to_string() });
        }
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|cause| LedgerError(cause.to_string()))?;
        let token = format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(secret));
        let record =
            TokenRecord { hash: hash(&token), member: member.reference(), access, created_at: self.desk.now() };
        self.transaction.add_token(&record)?;
        Ok(token)
    }

    /// The active members who have no token.
    pub fn uninvited(&self) -> Result<Vec<Member>> {
        let invited: std::collections::HashSet<_> = self.list()?.into_iter().map(|token| token.member.id).collect();
        Ok(self
            .desk
            .all_members(self.staff)?
            .into_iter()
            .filter(|member| self.desk.may_sign_in(member) && !invited.contains(&member.id))
            .collect())
    }

    /// Every token, by member.
    pub fn list(&self) -> Result<Vec<TokenRecord>> {
        Ok(self.transaction.tokens()?)
    }

    /// The member and the tokens that a token, an id or an email names.
    pub fn find(&self, which: &str) -> Result<(MemberRef, Vec<TokenRecord>)> {
        let (which, mut tokens) = (which.trim(), self.list()?);
        if which.contains('@') {
            let member = self.desk.named_member(which)?.reference();
            tokens.retain(|token| token.member == member);
            return Ok((member, tokens));
        }
        let hashed = hash(which);
        let token = tokens.into_iter().find(|token| token.hash == hashed || id(token).eq_ignore_ascii_case(which));
        // What was given may be a token, so it is not repeated.
        let token = token
            .ok_or_else(|| Error::argument("WHICH", "is no token, id or email here. `token list` shows the ids"))?;
        Ok((token.member.clone(), vec![token]))
    }

    /// Ends these tokens, and the member's calendar links, which any of their tokens could have read.
    pub fn revoke(&self, member: &MemberRef, tokens: &[TokenRecord]) -> Result<()> {
        tokens.iter().try_for_each(|token| self.transaction.remove_token(&token.hash))?;
        Ok(self.transaction.renew_calendar_key(member.id)?)
    }
}
