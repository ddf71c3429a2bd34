//! A month's fees. They follow from the plans and the venue until the month ends, and are only stored then.

use std::collections::HashMap;

use jiff::civil::Date;

use super::{BillId, Closing, Covered, Entry, EntryKind, Payer};
use crate::people::{Day, Days};
use crate::time::add_days;
use crate::{Company, CompanyId, Member, Money, Month, Owed, Plan, Tier, TierId, Venue, text};

/// Works out members' fees for one month.
pub(crate) struct Fees<'a> {
    venue: &'a Venue,
    month: Month,
    days: Days,
    /// The fees that were set when the month began.
    announced: Vec<(TierId, Money)>,
    /// Each company, by its key.
    companies: HashMap<String, &'a Company>,
}

/// Days in a row that have one tier and one payer.
struct Run<'a> {
    tier: &'a Tier,
    company: Option<&'a str>,
    paid_by: Option<CompanyId>,
    days: Vec<Day>,
}

impl<'a> Fees<'a> {
    /// `closing` is the one with which the month began, if there is any.
    pub(crate) fn new(venue: &'a Venue, month: Month, closing: Option<Closing>, companies: &'a [Company]) -> Self {
        let companies = companies.iter().map(|company| (company.key(), company)).collect();
        let announced = closing.map(|closing| closing.fees).unwrap_or_default();
        Self { venue, month, days: Days::new(venue.zone(), month), announced, companies }
    }

    /// The tier's fee for a day of the month. A rise does not reach into a month that has begun, unless it is dated there.
    pub(crate) fn on(&self, tier: &Tier, day: Date) -> Money {
        let Some(fee) = &tier.monthly_fee else { return Money::ZERO };
        let is_dated = fee.after(add_days(self.month.first(), -1)).first().is_some_and(|(from, _)| *from <= day);
        let announced = self.announced.iter().find(|(id, _)| *id == tier.id).filter(|_| !is_dated);
        announced.map_or(fee.on(day), |(_, most)| fee.on(day).min(*most))
    }

    /// One line for each run of days that costs something.
    pub(crate) fn of(&self, member: &Member) -> Vec<Entry> {
        let mut lines = Vec::new();
        // The sum so far is what is rounded, so a month that is cut in two costs what the whole would.
        let mut fee_days = Money::ZERO;
        for run in self.runs(member) {
            let before = fee_days.share(1, self.days.count());
            fee_days += run.days.iter().map(|day| self.on(run.tier, day.date)).sum();
            let price = fee_days.share(1, self.days.count()) - before;
            lines.extend(self.line(member, &run, price, lines.len() as u32));
        }
        lines
    }

    fn runs<'m>(&'m self, member: &'m Member) -> Vec<Run<'m>> {
        let fee_tier = |plan: &Plan| self.venue.tier_by_id(&plan.tier).filter(|tier| tier.monthly_fee.is_some());
        let days: Vec<_> = self.days.of(member).collect();
        let mut runs: Vec<Run> = Vec::new();
        for under_one_plan in days.chunk_by(|a, b| a.1.since == b.1.since) {
            let plan = under_one_plan[0].1;
            let Some(tier) = fee_tier(plan) else { continue };
            let company = plan.company.as_deref();
            let payer = company.and_then(|label| self.companies.get(&text::name_key(label)));
            for (day, _) in under_one_plan {
                let paid_by = payer.filter(|payer| payer.since <= day.last_second).map(|payer| payer.id);
                let goes_on = |run: &&mut Run| {
                    let follows = run.days.last().is_some_and(|last| last.date.day() + 1 == day.date.day());
                    follows && run.tier.id == tier.id && run.paid_by == paid_by
                };
                match runs.last_mut().filter(goes_on) {
                    Some(run) => run.days.push(*day),
                    None => runs.push(Run { tier, company, paid_by, days: vec![*day] }),
                }
            }
        }
        runs
    }

    fn line(&self, member: &Member, run: &Run, price: Money, number: u32) -> Option<Entry> {
        let first = run.days.first().filter(|_| price > Money::ZERO)?.date;
        let last = run.days.last()?.date;
        let tier = &run.tier.id;
        let description = match run.days.len() as u32 {
            all if all == self.days.count() => format!("Monthly fee: {tier}, {}", self.month),
            some => format!("Monthly fee: {tier}, {first} to {last} ({some} of {} days)", self.days.count()),
        };
        let tax = self.venue.tax();
        let zone = self.venue.zone();
        Some(Entry {
            bill: BillId::Fees(member.id, self.month),
            number,
            kind: EntryKind::Fee,
            date: zone.local(zone.start_of(first)),
            payer: Payer {
                member: Some(member.reference()),
                name: member.name.clone(),
                company: run.company.map(str::to_owned),
                paid_by: run.paid_by,
            },
            room: None,
            description,
            owed: Owed { total: if tax.is_included { price } else { price + tax.on(price) }, tax: tax.on(price) },
            tax_percent: tax.percent,
            minutes: Covered::default(),
            allowance_month: self.month,
        })
    }
}
