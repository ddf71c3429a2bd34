use crate::{CompanyId, Email, Member, MemberId, Moment, Month, text};

/// A company that pays for its people: the members whose plan names it, in any letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Company {
    /// What all other records know it by.
    pub id: CompanyId,
    /// It pays for what starts at this moment or later.
    pub since: Moment,
    /// The members who see its account and book for its people, for as long as they are with it.
    pub admins: Vec<MemberId>,
    /// Its first profile, which also stands for the months before it.
    pub first: Profile,
    /// Its later profiles, the earliest first.
    pub later: Vec<Profile>,
}

/// What holds for a company from one month until its next profile begins.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Profile {
    /// The first month in which it holds.
    pub from: Month,
    /// The name on the company's invoices.
    pub name: String,
    /// Where those invoices go.
    pub billing_email: Option<Email>,
    /// The pool: how many minutes of room time its people share in each month.
    pub included_minutes: u32,
}

impl Company {
    /// Its present name.
    pub fn name(&self) -> &str {
        &self.later.last().unwrap_or(&self.first).name
    }

    /// What it is looked up by. Two names have one key if they differ only in letter case or spacing.
    pub fn key(&self) -> String {
        text::name_key(self.name())
    }

    /// The profile that holds in that month.
    pub fn in_month(&self, month: Month) -> &Profile {
        self.later.iter().rfind(|profile| profile.from <= month).unwrap_or(&self.first)
    }

    /// The minutes that its people share in that month.
    pub fn pool_minutes(&self, month: Month) -> u32 {
        if month < self.first.from { 0 } else { self.in_month(month).included_minutes }
    }

    /// Whether its pool is smaller than the other's in any month.
    pub(crate) fn has_smaller_pool_than(&self, other: &Self) -> bool {
        let profiles = [self, other].into_iter().flat_map(|it| std::iter::once(&it.first).chain(&it.later));
        profiles.map(|profile| profile.from).any(|month| self.pool_minutes(month) < other.pool_minutes(month))
    }

    /// Whether a plan or a booking with this label means it.
    pub(crate) fn is_named(&self, label: Option<&str>) -> bool {
        label.is_some_and(|label| label == self.name() || text::name_key(label) == self.key())
    }

    /// Whether the member is with it at that moment, or is going to be.
    pub(crate) fn has_from(&self, member: &Member, moment: Moment) -> bool {
        member.plans.onward(moment).any(|plan| self.is_named(plan.company.as_deref()))
    }

    /// Amends the profiles from that month on, through any that were to begin later.
    pub(crate) fn amend(&mut self, from: Month, amend: impl Fn(&mut Profile)) {
        let mut all: Vec<_> = std::iter::once(&self.first).chain(&self.later).cloned().collect();
        let kept = all.partition_point(|profile| profile.from < from);
        if kept > 0 && all.get(kept).is_none_or(|next| next.from > from) {
            all.insert(kept, Profile { from, ..self.in_month(from).clone() });
        }
        all[kept..].iter_mut().for_each(amend);
        all.dedup_by(|next, last| *next == Profile { from: next.from, ..last.clone() });
        self.first = all.remove(0);
        self.later = all;
    }
}

/// Someone who can have an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Owner {
    /// It is this member.
    Member(MemberId),
    /// It is this company.
    Company(CompanyId),
}

/// The member or the company whose account a request is about.
#[derive(Clone, Copy, Debug)]
pub enum AccountHolder<'a> {
    /// It is this member's.
    Member(&'a Member),
    /// It is this company's.
    Company(&'a Company),
}

impl AccountHolder<'_> {
    pub(crate) fn owner(self) -> Owner {
        match self {
            Self::Member(member) => Owner::Member(member.id),
            Self::Company(company) => Owner::Company(company.id),
        }
    }
}
