//! Finding members.

use super::listing::bad_cursor;
use super::{Desk, Page, request};
use crate::{Actor, Email, Error, Member, MemberFilter, Result, Staff, text};

impl Desk<'_> {
    /// The members whose email, name or company contains the query, by email. A company that they have left does not
    /// count.
    ///
    /// # Errors
    ///
    /// If the limit is past 200, or the cursor is not that of the page before.
    pub fn members(
        &self,
        _: Staff,
        query: Option<&str>,
        limit: Option<u32>,
        cursor: Option<&str>,
    ) -> Result<Page<Member>> {
        let containing = &text::search_key(&text::clean("query", query)?.unwrap_or_default());
        let limit = request::limit(limit, 50)?;
        if cursor.is_some_and(|cursor| !cursor.contains('@') || cursor.contains(char::is_control)) {
            return Err(bad_cursor());
        }
        let fits = |member: &Member| {
            let companies = member.plans.onward(self.now).filter_map(|plan| plan.company.as_deref());
            member.search_key_with(companies).contains(containing)
        };
        let mut after = cursor.unwrap_or_default().to_owned();
        let mut found = Vec::new();
        while found.len() <= limit as usize {
            let some = self.ledger().members(&MemberFilter { containing, after: &after, limit: limit + 1 })?;
            let last = some.get(limit as usize).map(|member| member.email.to_string());
            found.extend(some.into_iter().filter(fits));
            let Some(last) = last else { break };
            after = last;
        }
        Ok(Page::cut(found, limit, |last| last.email.to_string()))
    }

    /// Every member, by email.
    pub fn all_members(&self, _: Staff) -> Result<Vec<Member>> {
        Ok(self.ledger().members(&MemberFilter::ALL)?)
    }

    /// The member with this email or full name, or the caller for `me`. Members can name only themselves, and a
    /// company's admins its people.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownMember`], with the nearest addresses, unless exactly one member fits.
    pub fn named_member(&self, name: &str) -> Result<Member> {
        let email = (name.contains('@') && !name.contains(char::is_control)).then(|| Email::unchecked(name.trim()));
        let is_me = name.trim().eq_ignore_ascii_case("me");
        let has_name =
            |member: &Member| member.name.as_deref().is_some_and(|own| text::name_key(own) == text::name_key(name));
        match &self.actor {
            Actor::Member(caller) if is_me || email.as_ref() == Some(&caller.email) => return Ok(caller.clone()),
            Actor::Member(caller) if !self.is_staff() && has_name(caller) => return Ok(caller.clone()),
            Actor::FrontDesk if is_me => {
                return Err(Error::argument("member", "cannot be `me`: the front desk is no member"));
            }
            _ if self.is_admin() => {}
            _ => _ = self.require_staff("act for someone else")?,
        }
        let company = self.administered()?;
        let is_colleague = |member: &Member| company.as_ref().is_some_and(|it| it.has_from(member, self.now));
        let may_name = |member: &Member| !member.is_erased() && (self.is_staff() || is_colleague(member));
        if let Some(member) = email.map(|email| self.ledger().member(&email)).transpose()?.flatten().filter(may_name) {
            return Ok(member);
        }
        let containing = &text::search_key(&text::echo(name));
        let mut similar = match &company {
            Some(company) => self.people_of(company)?,
            None => self.ledger().members(&MemberFilter { containing, ..MemberFilter::ALL })?,
        };
        similar.retain(may_name);
        match similar.iter().filter(|member| has_name(member) && Email::parse(name).is_none()).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            _ if self.is_admin() => {
                Err(Error::StaffOnly { action: "act for someone who is not with your company. Check the email" })
            }
            _ => Err(self.unknown_member(name, similar)?),
        }
    }

    /// The calling member.
    ///
    /// # Errors
    ///
    /// If the caller is no member, and so must name one.
    pub fn own_member(&self) -> Result<&Member> {
        self.refuse_visitors()?;
        self.actor.member().ok_or_else(|| Error::argument("member", "is required at the front desk"))
    }

    pub(super) fn require_self_or_staff(&self, member: &Member) -> Result<()> {
        match self.actor.may_act_for(Some(member.id)) {
            true => Ok(()),
            false => Err(Error::StaffOnly { action: "act for someone else" }),
        }
    }

    /// An admin passes for anyone who is with their company, or is going to be.
    pub(super) fn require_right_to_book_for(&self, member: &Member) -> Result<()> {
        match self.administered()?.is_some_and(|company| company.has_from(member, self.now)) {
            true => Ok(()),
            false => self.require_self_or_staff(member),
        }
    }

    /// Suggests from those who contain the name or, failing that, its first letters.
    fn unknown_member(&self, name: &str, mut candidates: Vec<Member>) -> Result<Error> {
        let first_letters: String = text::search_key(&text::echo(name)).chars().take(3).collect();
        for containing in [&*first_letters, ""] {
            if candidates.is_empty() {
                candidates = self.ledger().members(&MemberFilter { containing, after: "", limit: 200 })?;
            }
        }
        let keys = candidates.iter().flat_map(|member| {
            let email = member.email.as_str();
            [Some(email), member.name.as_deref()].into_iter().flatten().map(move |key| (key, email))
        });
        Ok(Error::UnknownMember { given: text::echo(name), near: text::nearest(name, keys) })
    }
}
