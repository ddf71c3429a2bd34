//! How large the funds of included minutes are, how much of each is used, and which a booking can draw on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::Scene;
use crate::{
    Closing, Company, CompanyFilter, CompanyId, Draw, Fund, FundFilter, LedgerError, Member, MemberId, Moment, Month,
    Owner, Pack, PackFilter, PackId, Room, TierId, Usage, text,
};

type Result<T> = std::result::Result<T, LedgerError>;

/// The funds that have been read. Each is read once, and then only changes by what is counted here.
#[derive(Clone, Default)]
pub(crate) struct Funds {
    companies: BTreeMap<CompanyId, Company>,
    /// The company that each label names, if it names one.
    labels: BTreeMap<String, Option<CompanyId>>,
    packs: BTreeMap<Owner, Vec<Pack>>,
    /// What is known of the months that are over, the earliest first.
    closings: Vec<Closing>,
    months_read: BTreeSet<(Owner, Month, Month)>,
    used: BTreeMap<Fund, i64>,
}

impl Funds {
    /// Reads the companies that the member's plans name.
    pub(crate) fn read_companies_of(&mut self, scene: &Scene, member: &Member) -> Result<()> {
        let labels = member.plans.iter().filter_map(|plan| plan.company.as_ref());
        for label in labels.filter(|_| scene.counts.companies > 0) {
            if !self.labels.contains_key(label) {
                let company = scene.ledger.companies(CompanyFilter::Key(&text::name_key(label)))?.pop();
                self.labels.insert(label.clone(), company.as_ref().map(|company| company.id));
                self.companies.extend(company.map(|company| (company.id, company)));
            }
        }
        Ok(())
    }

    /// Reads all that the member can draw on in these months, but for what their own allowances have used.
    pub(crate) fn read_for(&mut self, scene: &Scene, member: &Member, months: RangeInclusive<Month>) -> Result<()> {
        self.read_companies_of(scene, member)?;
        let companies = member.plans.iter().filter_map(|plan| self.company_named(plan.company.as_deref()?));
        let companies: Vec<_> = companies.map(|company| Owner::Company(company.id)).collect();
        for owner in companies.into_iter().chain([Owner::Member(member.id)]) {
            self.read_months(scene, owner, months.clone())?;
            self.read_packs(scene, owner, months.start().first())?;
        }
        Ok(())
    }

    /// Reads a member's free uses, or a company's pools.
    pub(crate) fn read_months(&mut self, scene: &Scene, owner: Owner, months: RangeInclusive<Month>) -> Result<()> {
        let is_plain = matches!(owner, Owner::Member(_)) && !scene.venue.has_free_uses();
        if is_plain || !self.months_read.insert((owner, *months.start(), *months.end())) {
            return Ok(());
        }
        let filter = match owner {
            Owner::Member(member) => FundFilter::FreeUses(member, months),
            Owner::Company(id) => {
                if !self.companies.contains_key(&id) {
                    self.companies.extend(scene.ledger.companies(CompanyFilter::Id(id))?.pop().map(|it| (id, it)));
                }
                FundFilter::Pools(id, months)
            }
        };
        self.note(scene.ledger.drawn(&filter)?);
        Ok(())
    }

    /// Reads the owner's packs that have not expired before this day.
    pub(crate) fn read_packs(&mut self, scene: &Scene, owner: Owner, first_day: Date) -> Result<()> {
        if scene.counts.packs == 0 || self.packs.contains_key(&owner) {
            return Ok(());
        }
        let packs = scene.ledger.packs(PackFilter::Of(owner, first_day))?;
        if !packs.is_empty() {
            self.note(scene.ledger.drawn(&FundFilter::Packs(&Vec::from_iter(packs.iter().map(|pack| pack.id))))?);
        }
        self.packs.insert(owner, packs);
        Ok(())
    }

    /// Reads what allowances were in the months from this one on that are over, and says whether there are any.
    pub(crate) fn read_closings(&mut self, scene: &Scene, first: Month) -> Result<bool> {
        let mut month = self.closings.last().map_or(first, |closing| closing.before);
        while month < scene.open_month {
            let closing = scene.ledger.closing(month)?.filter(|closing| closing.before > month);
            let closing = closing.unwrap_or_else(|| Closing::new(scene.open_month, scene.venue));
            month = closing.before;
            self.closings.push(closing);
        }
        Ok(!self.closings.is_empty())
    }

    /// Takes what the member's own allowances have used from all their usage in some months.
    pub(crate) fn note_usage(&mut self, member: MemberId, usage: &[Usage]) {
        let mut sums = BTreeMap::new();
        for usage in usage.iter().filter(|usage| usage.included_minutes > 0) {
            *sums.entry(Fund::Allowance(member, Month::of(usage.day))).or_default() +=
                i64::from(usage.included_minutes);
        }
        self.note(sums);
    }

    fn note(&mut self, sums: BTreeMap<Fund, i64>) {
        sums.into_iter().for_each(|(fund, sum)| _ = self.used.entry(fund).or_insert(sum));
    }

    /// Counts that a booking which had the first of these from the fund now has the second.
    pub(crate) fn count(&mut self, fund: &Fund, had_minutes: u32, minutes: u32) {
        let amount = |minutes| i64::from(Draw { source: fund.source(), minutes }.amount());
        *self.used.entry(fund.clone()).or_default() += amount(minutes) - amount(had_minutes);
    }

    pub(crate) fn company_named(&self, label: &str) -> Option<&Company> {
        self.companies.get(&(*self.labels.get(label)?)?)
    }

    /// The company that pays for what starts then under this label.
    pub(crate) fn payer(&self, label: Option<&str>, start: Moment) -> Option<CompanyId> {
        self.company_named(label?).filter(|company| company.since <= start).map(|company| company.id)
    }

    pub(crate) fn packs_of(&self, owner: Owner) -> &[Pack] {
        self.packs.get(&owner).map_or(&[], Vec::as_slice)
    }

    /// These owners' packs that are valid on that day, in the order in which they are used.
    pub(crate) fn valid_packs(&self, owners: impl Iterator<Item = Owner>, day: Date) -> Vec<&Pack> {
        let mut packs: Vec<_> = owners.flat_map(|it| self.packs_of(it)).filter(|pack| pack.is_valid_on(day)).collect();
        packs.sort_by_key(|pack| pack.rank());
        packs
    }

    pub(crate) fn pack(&self, mut owners: impl Iterator<Item = Owner>, id: PackId) -> Option<&Pack> {
        owners.find_map(|owner| self.packs_of(owner).iter().find(|pack| pack.id == id))
    }

    /// What a fund of this size has left. That is negative where more was drawn than it now holds.
    fn left(&self, fund: &Fund, size: u32) -> i64 {
        i64::from(size) - self.used.get(fund).copied().unwrap_or(0)
    }

    pub(crate) fn free_uses_left(&self, member: MemberId, tier: &TierId, month: Month, room: &Room) -> i64 {
        let uses = room.free_uses.iter().find(|(id, _)| id == tier).map_or(0, |(_, uses)| *uses);
        self.left(&Fund::FreeUses(member, month, room.id.clone()), uses)
    }

    pub(crate) fn allowance_left(&self, scene: &Scene, member: &Member, tier: &TierId, month: Month) -> i64 {
        let closing = self.closings.iter().find(|closing| closing.before > month);
        self.left(&Fund::Allowance(member.id, month), member.allowance(scene.venue, closing, tier, month))
    }

    pub(crate) fn pool_left(&self, company: CompanyId, month: Month) -> i64 {
        let size = self.companies.get(&company).map_or(0, |company| company.pool_minutes(month));
        self.left(&Fund::Pool(company, month), size)
    }

    pub(crate) fn pack_left(&self, pack: &Pack) -> i64 {
        self.left(&Fund::Pack(pack.id), pack.minutes)
    }
}

/// So many minutes, or none if that is negative.
pub(crate) fn at_least_zero(minutes: i64) -> u32 {
    minutes.clamp(0, u32::MAX.into()) as u32
}
