//! What erasing a person does to the names of companies, and to the labels that stand for them on other records.

use std::collections::HashSet;

use super::Person;
use crate::text::{Mentions, name_key};
use crate::{Company, CompanyId};

/// A company that pays is a party of its own, so it keeps its present name even if the person's is in it.
pub(super) struct Labels<'a> {
    companies: &'a [Company],
    keys: HashSet<String>,
    mentions: &'a Mentions,
}

impl<'a> Labels<'a> {
    pub(super) fn new(companies: &'a [Company], mentions: &'a Mentions) -> Self {
        Self { companies, keys: companies.iter().map(Company::key).collect(), mentions }
    }

    /// The label on a record of the person's own. One that is no payer's is only something that they said of themselves.
    pub(super) fn own(&self, label: Option<&str>, paid_by: Option<CompanyId>) -> Option<String> {
        self.others(label.filter(|label| paid_by.is_some() || self.keys.contains(&name_key(label))), paid_by)
    }

    /// The label on someone else's record.
    pub(super) fn others(&self, label: Option<&str>, paid_by: Option<CompanyId>) -> Option<String> {
        let label = label?;
        if !self.mentions.are_in(label) || self.keys.contains(&name_key(label)) {
            return Some(label.into());
        }
        let payer = self.companies.iter().find(|company| Some(company.id) == paid_by);
        Some(payer.map_or_else(|| self.mentions.removed_from(label), |company| company.name().into()))
    }

    /// The company without the person as its admin, as its billing contact, or in a name that it had before.
    pub(super) fn company_without(&self, person: &Person, before: &Company) -> Company {
        let mut after = before.clone();
        after.admins.retain(|admin| !person.is(*admin));
        for profile in std::iter::once(&mut after.first).chain(&mut after.later) {
            profile.billing_email.take_if(|address| person.addresses.contains(address));
            if self.mentions.are_in(&profile.name) {
                profile.name = before.name().into();
            }
        }
        after
    }
}
