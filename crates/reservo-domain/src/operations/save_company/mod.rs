//! Adding and updating companies.

mod following;

use jiff::civil::Date;

use self::following::Change;
use super::journal::Journal;
use super::{Desk, Repriced, Update};
use crate::{
    Company, CompanyId, Decision, Email, EntryFilter, EntryKind, Error, Interval, Ledger, Member, Moment, Month, Owner,
    Profile, Result, Staff, Subject, text,
};

/// A company to create or update. Start from [`new`](Self::new): whatever is not set stays, or gets its default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompanyUpdate<'a> {
    /// The name of the company to update, in any letter case, or of the new one.
    pub name: &'a str,
    /// The name that it is to have. Its people's plans follow.
    pub new_name: Option<&'a str>,
    /// Where its invoices go.
    pub billing_email: Update<Email>,
    /// The minutes that its people share in each month.
    pub included_minutes: Option<u32>,
    /// The admins that replace its present ones.
    pub admins: Option<&'a [Member]>,
    /// The day from whose start it pays, and from whose month `included_minutes` holds: any from the first of this
    /// month on. Without it they hold from now, and bookings that have begun keep their payer and their minutes.
    pub from: Option<Date>,
}

impl<'a> CompanyUpdate<'a> {
    /// The most admins that a company may have.
    pub const MAX_ADMINS: usize = 50;

    /// An update that only makes sure that there is a company with this name.
    pub fn new(name: &'a str) -> Self {
        Self { name, new_name: None, billing_email: Update::Keep, included_minutes: None, admins: None, from: None }
    }
}

/// The answer to saving a company.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedCompany {
    /// The company as it is now.
    pub company: Company,
    /// Whether it is new.
    pub created: bool,
    /// How many active members are with it, or are going to be.
    pub people: usize,
    /// Its admins who are not among those, and so have no rights until they are.
    pub admins_elsewhere: Vec<Email>,
    /// The bookings whose price followed its pool.
    pub repriced: Vec<Repriced>,
}

impl Desk<'_> {
    /// Creates or updates a company. It pays for the members whose plan names it, and they share its pool.
    ///
    /// # Errors
    ///
    /// If the new name is another company's, or `from` lies in a month that is over.
    pub fn save_company(&self, _: Staff, update: &CompanyUpdate) -> Result<Decision<SavedCompany>> {
        let name = text::clean("name", Some(update.name))?.ok_or_else(|| Error::argument("name", "is required"))?;
        let new_name = text::clean("new_name", update.new_name)?;
        let before = self.company_to_update(&name, new_name.as_deref())?;
        let from = self.first_moment(update.from)?;
        let mut journal = Journal::new(self);
        let company = match &before {
            Some(before) => before.clone(),
            None => Company {
                id: CompanyId(journal.count_one_more(|counts| &mut counts.companies)?),
                since: from.unwrap_or(self.now),
                admins: Vec::new(),
                first: Profile { from: self.open_month, name, billing_email: None, included_minutes: 0 },
                later: Vec::new(),
            },
        };
        let company = self.updated_company(company, update, new_name, from)?;

        if before.as_ref() != Some(&company) {
            journal.changes().companies.insert(company.id, company.clone());
            journal.event(self.actor.reference(), Subject::Company(company.id), None)?;
            let first_start = from.unwrap_or(Moment::from_seconds(self.now.seconds() + 1));
            Change { before: before.as_ref(), after: &company, first_start }.follow(&mut journal)?;
        }
        let mut people = journal.ledger.people(&company.key())?;
        let is_with_it = |member: &Member| company.has_from(member, self.now);
        people.retain(|member| is_with_it(member) && member.plans.onward(self.now).any(|plan| plan.active));
        let mut admins = journal.ledger.members_by_id(&company.admins)?;
        admins.retain(|admin| !is_with_it(admin));
        let answer = SavedCompany {
            created: before.is_none(),
            people: people.len(),
            admins_elsewhere: admins.into_iter().map(|admin| admin.email).collect(),
            repriced: std::mem::take(&mut journal.repriced),
            company,
        };
        journal.close(answer)
    }

    /// A renaming that is sent again finds the company under its new name.
    fn company_to_update(&self, name: &str, new_name: Option<&str>) -> Result<Option<Company>> {
        match (self.company_named(Some(name))?, self.company_named(new_name)?) {
            (Some(named), Some(other)) if named.id != other.id => Err(Error::argument(
                "new_name",
                format!("is taken by the company {}. Move people with save_member", other.name()),
            )),
            (None, None) if new_name.is_some() => self.named_company(name).map(Some),
            (named, renamed) => Ok(named.or(renamed)),
        }
    }

    fn updated_company(
        &self,
        mut company: Company,
        update: &CompanyUpdate,
        new_name: Option<String>,
        from: Option<Moment>,
    ) -> Result<Company> {
        if let Some(from) = from.filter(|from| *from <= company.since || update.included_minutes.is_none()) {
            if self.first_month_of(&company) < self.open_month || (from > company.since && self.has_paid(&company)?) {
                let problem = "dates a change of `included_hours`, since this company pays already. Give that too";
                return Err(Error::argument("from", problem));
            }
            self.move_start(&mut company, from);
        }
        if let Some(minutes) = update.included_minutes {
            let month = update.from.map_or(self.open_month, Into::into).max(self.first_month_of(&company));
            company.amend(month, |profile| profile.included_minutes = minutes);
        }
        company.amend(self.open_month, |profile| {
            profile.name = new_name.as_ref().unwrap_or(&profile.name).clone();
            profile.billing_email = update.billing_email.applied_to(&profile.billing_email);
        });
        if let Some(admins) = update.admins {
            if admins.len() > CompanyUpdate::MAX_ADMINS {
                return Err(Error::argument(
                    "admins",
                    format!("may have at most {} entries", CompanyUpdate::MAX_ADMINS),
                ));
            }
            company.admins = admins.iter().map(|admin| admin.id).collect();
            company.admins.sort_unstable();
            company.admins.dedup();
        }
        Ok(company)
    }

    /// Whether it pays for a booking that has begun.
    fn has_paid(&self, company: &Company) -> Result<bool> {
        let period = self.venue.zone().on_the_wall(Interval::since(company.since));
        let mut has_paid = false;
        self.ledger().entries(&EntryFilter { period, owner: Some(Owner::Company(company.id)) }, &mut |line| {
            has_paid |= line.date.moment <= self.now && line.kind == EntryKind::Price;
        })?;
        Ok(has_paid)
    }

    /// The month in which the company begins to pay. Until then its pool is empty.
    fn first_month_of(&self, company: &Company) -> Month {
        self.local(company.since).month()
    }

    /// Lets the company pay from another moment, and takes its pool along. It keeps its profile for the months before,
    /// in which it may have bought something.
    fn move_start(&self, company: &mut Company, since: Moment) {
        let month = self.local(since).month();
        let last = month.max(self.first_month_of(company));
        let later = company.later.iter().filter(|it| it.from > last).map(|it| (it.from, it.included_minutes));
        let pools =
            Vec::from_iter([(self.open_month, 0), (month, company.pool_minutes(last))].into_iter().chain(later));
        for (from, minutes) in pools {
            company.amend(from, |profile| profile.included_minutes = minutes);
        }
        company.since = since;
    }
}
