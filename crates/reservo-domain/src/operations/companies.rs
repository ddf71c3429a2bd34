//! Finding companies and their people, and who may act for them.

use super::Desk;
use crate::planning::Admin;
use crate::{Company, CompanyFilter, CompanyId, Error, Member, Result, text};

impl Desk<'_> {
    /// The company with this name, in any letter case. Only staff and its own admins can name it.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownCompany`], with the nearest names. Anyone else gets [`Error::StaffOnly`], whether it exists or not.
    pub fn named_company(&self, name: &str) -> Result<Company> {
        let company = self.company_named(Some(name))?;
        self.require_admin_or_staff(company.as_ref().map(|company| company.id))?;
        company.map_or_else(|| Err(self.unknown_company(name)?), Ok)
    }

    /// The company that pays for those whose plan has this label, if there is one.
    pub(super) fn company_named(&self, label: Option<&str>) -> Result<Option<Company>> {
        let Some(label) = label.filter(|_| self.counts.companies > 0) else { return Ok(None) };
        Ok(self.ledger().companies(CompanyFilter::Key(&text::name_key(label)))?.pop())
    }

    /// The company that pays for what the member has just now, if one does.
    ///
    /// # Errors
    ///
    /// Only if the ledger fails.
    pub fn payer_of(&self, member: &Member) -> Result<Option<CompanyId>> {
        let company = self.company_named(member.plans.at(self.now).company.as_deref())?;
        Ok(company.filter(|company| company.since <= self.now).map(|company| company.id))
    }

    /// Whether the caller is a company's admin, and so may act for its people without being staff.
    pub fn is_admin(&self) -> bool {
        self.admin.is_some()
    }

    /// The company's admins.
    ///
    /// # Errors
    ///
    /// [`Error::StaffOnly`] unless the caller is one of them, or staff.
    pub fn admins_of(&self, company: &Company) -> Result<Vec<Member>> {
        self.require_admin_or_staff(Some(company.id))?;
        Ok(self.ledger().members_by_id(&company.admins)?)
    }

    pub(super) fn companies(&self) -> Result<Vec<Company>> {
        Ok(if self.counts.companies == 0 { Vec::new() } else { self.ledger().companies(CompanyFilter::All)? })
    }

    /// Everyone whose plans name the company, at any time, by email.
    pub(super) fn people_of(&self, company: &Company) -> Result<Vec<Member>> {
        Ok(self.ledger().people(&company.key())?)
    }

    /// An admin who leaves the company is one no longer, with nobody having to think of it.
    pub(super) fn find_admin(&self) -> Result<Option<Admin>> {
        let Some(member) = self.actor.member().filter(|_| !self.is_staff()) else { return Ok(None) };
        let company = self.company_named(member.plans.at(self.now).company.as_deref())?;
        let own = company.filter(|company| company.admins.contains(&member.id));
        Ok(own.map(|company| Admin { member: member.id, company: company.id }))
    }

    /// The company whose admin the caller is.
    pub(super) fn administered(&self) -> Result<Option<Company>> {
        let Some(admin) = self.admin else { return Ok(None) };
        Ok(self.ledger().companies(CompanyFilter::Id(admin.company))?.pop())
    }

    pub(super) fn require_admin_or_staff(&self, company: Option<CompanyId>) -> Result<()> {
        if self.admin.is_none_or(|admin| Some(admin.company) != company) {
            self.require_staff("look into a company of which you are no admin")?;
        }
        Ok(())
    }

    /// The name of a company that the label may be a slip for.
    pub(super) fn company_like(&self, label: &str) -> Result<Option<String>> {
        Ok(self.companies()?.iter().map(Company::name).find(|name| text::are_alike(name, label)).map(Into::into))
    }

    fn unknown_company(&self, name: &str) -> Result<Error> {
        let near = text::nearest_names(name, self.companies()?.iter().map(Company::name));
        Ok(Error::UnknownCompany { given: text::echo(name), near })
    }
}
