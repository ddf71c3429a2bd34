use super::listing::bad_cursor;
use super::{Desk, Page, request};
use crate::{ChangeSet, Decision, Email, Error, Member, MemberFilter, Result, Role, text};

/// A member to create or update. Whatever is left out stays as it is, or gets its default.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemberUpdate<'a> {
    /// Who.
    pub email: &'a str,
    /// Their full name.
    pub name: Option<&'a str>,
    /// Their company.
    pub company: Option<&'a str>,
    /// Their tier.
    pub tier: Option<&'a str>,
    /// Their role.
    pub role: Option<Role>,
    /// Whether they may call at all.
    pub active: Option<bool>,
}

/// The answer to saving a member.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The member as they are now.
    pub member: Member,
    /// Whether they are new.
    pub created: bool,
}

impl Desk<'_> {
    /// Creates or updates a member. For staff.
    pub fn save_member(&self, update: &MemberUpdate) -> Result<Decision<Saved>> {
        self.require_staff("manage members")?;
        let email = email(update.email)?;
        let before = self.member(&email)?;
        let member = self.updated_member(email, before.as_ref(), update)?;
        let members = Vec::from_iter((before.as_ref() != Some(&member)).then(|| member.clone()));
        let answer = Saved { member, created: before.is_none() };
        Ok(Decision { answer, changes: ChangeSet { members, ..ChangeSet::default() } })
    }

    pub(super) fn updated_member(
        &self,
        email: Email,
        before: Option<&Member>,
        update: &MemberUpdate,
    ) -> Result<Member> {
        let tier = update.tier.map(|tier| self.venue.tier(tier)).transpose()?.map(|tier| &tier.id);
        Ok(Member {
            email,
            name: text::clean("name", update.name)?.or_else(|| before?.name.clone()),
            company: text::clean("company", update.company)?.or_else(|| before?.company.clone()),
            tier: tier.or(before.map(|it| &it.tier)).unwrap_or(&self.venue.default_tier().id).clone(),
            role: update.role.or(before.map(|it| it.role)).unwrap_or(Role::Member),
            active: update.active.or(before.map(|it| it.active)).unwrap_or(true),
        })
    }

    /// The members whose email, name or company contains the query, by email. For staff.
    pub fn members(&self, query: Option<&str>, limit: Option<u32>, cursor: Option<&str>) -> Result<Page<Member>> {
        self.require_staff("list members")?;
        let containing = text::search_key(&text::clean("query", query)?.unwrap_or_default());
        let after = cursor.map(|cursor| Email::parse(cursor).ok_or_else(bad_cursor)).transpose()?;
        let (after, limit) = (after.as_ref().map_or("", Email::as_str), request::limit(limit, 50)?);
        let members = self.ledger.members(&MemberFilter { containing: &containing, after, limit: limit + 1 })?;
        Ok(Page::cut(members, limit, |last| last.email.to_string()))
    }

    /// Every member, by email. For staff.
    pub fn all_members(&self) -> Result<Vec<Member>> {
        self.require_staff("list members")?;
        Ok(self.ledger.members(&MemberFilter::ALL)?)
    }

    /// The member with this email or full name, or the caller for `me`. Members can name only themselves.
    pub fn named_member(&self, name: &str) -> Result<Member> {
        let email = Email::parse(name);
        let is_me = name.trim().eq_ignore_ascii_case("me");
        let has_name =
            |member: &Member| member.name.as_deref().is_some_and(|own| text::name_key(own) == text::name_key(name));
        match &self.caller {
            Some(caller) if is_me || email.as_ref() == Some(&caller.email) => return Ok(caller.clone()),
            Some(caller) if !self.is_staff() && has_name(caller) => return Ok(caller.clone()),
            None if is_me => return Err(Error::argument("member", "cannot be `me`: the front desk is no member")),
            _ => self.require_staff("act for someone else")?,
        };
        if let Some(email) = email {
            return self.member(&email)?.map_or_else(|| Err(self.unknown_member(name, Vec::new())?), Ok);
        }
        let containing = &text::search_key(&text::echo(name));
        let similar = self.ledger.members(&MemberFilter { containing, ..MemberFilter::ALL })?;
        match similar.iter().filter(|member| has_name(member)).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            _ => Err(self.unknown_member(name, similar)?),
        }
    }

    /// Suggests from those who contain the name or, failing that, its first letters.
    fn unknown_member(&self, name: &str, mut candidates: Vec<Member>) -> Result<Error> {
        let first_letters: String = text::search_key(&text::echo(name)).chars().take(3).collect();
        for containing in [&*first_letters, ""] {
            if candidates.is_empty() {
                candidates = self.ledger.members(&MemberFilter { containing, after: "", limit: 200 })?;
            }
        }
        let keys = candidates.iter().flat_map(|member| {
            let email = member.email.as_str();
            [Some(email), member.name.as_deref()].into_iter().flatten().map(move |key| (key, email))
        });
        Ok(Error::UnknownMember { given: text::echo(name), near: text::nearest(name, keys) })
    }
}

pub(super) fn email(text: &str) -> Result<Email> {
    let problem = || format!("must be an address such as ana@example.com, not \"{}\"", text::echo(text));
    Email::parse(text).ok_or_else(|| Error::argument("email", problem()))
}
