//! All that is shown of one month: its lines, its accounts, its report, its invoices and its export, and whether they agree.

use std::collections::{BTreeMap, BTreeSet};

use reservo_domain::{Entry, EntryKind, Error, Identity, Invoice, Moment, Month};
use reservo_files::export::{Format, charges};
use reservo_store::{Access, Database};
use serde_json::{Value, json};

use super::audit::funds::{Fund, Usage};
use super::audit::{debtor, subject};
use super::model::{Model, Pack, Party, last_second, who};
use super::offer::with_tax;
use crate::simulation::audit::{Seen, cents};
use crate::simulation::card::{date_of, month_of, rounded, start_of};
use crate::simulation::state::State;
use crate::support::{Site, each, text};

pub const SIGHTS: [&str; 5] =
    ["fee for part of a month", "fee of two tiers", "fee of two payers", "fee of a month that is over", "pack lapsed"];

pub struct Statements {
    month: Month,
    now: Moment,
    /// The lines of money, fees too.
    lines: Vec<Entry>,
    invoices: Vec<Invoice>,
    export: String,
    report: Value,
    /// The first page of each.
    accounts: BTreeMap<Party, Value>,
}

impl Statements {
    /// It reads the accounts of these parties, or else of all.
    pub fn read(
        site: &Site,
        reader: &mut Database,
        model: &Model,
        month: Month,
        now: Moment,
        only: Option<&BTreeSet<Party>>,
    ) -> Self {
        let desk = site.desk();
        let account = |key: &str, name: &str| desk.ok("get_account", json!({ key: name, "month": month.to_string() }));
        let people = model.people.iter().map(|(place, it)| (Party::Person(*place), "member", it.email));
        let companies =
            model.companies.iter().enumerate().map(|(place, it)| (Party::Company(place), "company", &*it.name));
        let wanted = people.chain(companies).filter(|(party, ..)| only.is_none_or(|only| only.contains(party)));
        let accounts = wanted.map(|(party, key, name)| (party, account(key, name))).collect();
        let days = json!({ "from": month.first().to_string(), "to": month.days().end().to_string() });
        let report = desk.ok("get_report", days);
        let read = reader.transact(Access::Read, |transaction| {
            let desk = transaction.desk(&Identity::FrontDesk, now)?;
            let window = desk.venue().zone().month(month);
            let mut lines = Vec::new();
            let staff = desk.require_staff("test")?;
            let invoices = desk.invoices(staff, month)?.each;
            desk.bill_lines(staff, window, &mut |line| lines.push(line))?;
            let mut csv = Vec::new();
            // Only `lasting` asks for it.
            if now >= last_second(*month.days().end()) {
                charges(&desk, window, Format::Csv, &mut csv).unwrap();
            }
            Ok::<_, Error>(Self {
                month,
                now,
                lines,
                invoices,
                export: String::from_utf8(csv).unwrap(),
                report,
                accounts,
            })
        });
        read.unwrap()
    }

    /// What must never change once the month is over, part by part.
    pub fn lasting(&self) -> Value {
        let pick = |object: &Value, keys: &[&str]| Value::from_iter(keys.iter().map(|key| (*key, object[key].clone())));
        let mut parts = json!({
            "export": self.export,
            "invoices": format!("{:?}", self.invoices),
            "report": pick(&self.report, &["revenue", "guest_charges", "other_revenue", "deposits"]),
            "rooms": each(&self.report["rooms"], |room| pick(room, &["room", "revenue"])),
        });
        for (party, account) in &self.accounts {
            let keys =
                ["tier", "charges", "company_charges", "included_minutes_left", "included_minutes_used", "lines"];
            let people = account["people"].as_array().into_iter().flatten();
            let people = people.filter(|it| it["charges"] != "0.00" || it["included_minutes_used"] != 0);
            parts[format!("{party:?}")] = json!([pick(account, &keys), Vec::from_iter(people)]);
        }
        parts
    }

    pub fn check(&self, model: &Model, state: &State) -> Seen {
        let mut seen = Vec::new();
        let is_decided =
            |line: &&Entry| line.kind != EntryKind::Fee && line.date.month() == self.month && line.has_money();
        assert!(self.lines.iter().filter(is_decided).eq(state.entries.iter().filter(is_decided)), "lines are missing");
        model.people.keys().for_each(|person| self.check_fees(model, *person, &mut seen));
        self.check_sums(model);
        self.check_invoices(model);
        if self.month >= month_of(self.now) {
            let usage = Usage::new(state);
            self.accounts.keys().for_each(|party| self.check_minutes(model, &usage, *party, &mut seen));
        }
        seen
    }

    fn sum(&self, counts: impl Fn(&Entry) -> bool) -> i128 {
        self.lines.iter().filter(|line| counts(line)).map(|line| line.owed.total.minor()).sum()
    }

    /// Each day costs its share of its tier's fee, and its payer owes that.
    fn check_fees(&self, model: &Model, person: usize, seen: &mut Seen) {
        let fee = |tier| model.fee(tier, self.month, self.now);
        let length = self.month.first().days_in_month();
        let mut days = model.days(person, self.month);
        days.retain(|(tier, _)| fee(tier) > 0);
        let lines =
            Vec::from_iter(self.lines.iter().filter(|it| it.kind == EntryKind::Fee && subject(it) == Some(person)));
        let net = |line: &Entry| line.owed.total.minor() - line.owed.tax.minor();
        assert!(lines.iter().all(|line| line.owed.total.minor() == with_tax(net(line))), "not the tax of {lines:?}");
        let payers = BTreeSet::from_iter(days.iter().map(|(_, party)| *party).chain(lines.iter().map(|it| debtor(it))));
        for payer in payers.into_iter().map(Some).chain([None]) {
            let is_theirs = |party: Party| payer.is_none_or(|it| it == party);
            let whole = days.iter().filter(|(_, party)| is_theirs(*party)).map(|(tier, _)| fee(tier)).sum();
            let due = rounded(whole, length.into());
            let billed = Vec::from_iter(lines.iter().filter(|it| is_theirs(debtor(it))).map(|it| net(it)));
            // The whole is exact, so a part may have a cent of another's rounding.
            let slack = if payer.is_some() { billed.len() as i128 } else { 0 };
            assert!(
                (billed.iter().sum::<i128>() - due).abs() <= slack,
                "{payer:?} owes {due} for {days:?}, not {lines:?}"
            );
        }
        let Some(&(first_tier, first_payer)) = days.first() else { return };
        seen.extend((days.len() < length as usize).then_some("fee for part of a month"));
        seen.extend(days.iter().any(|(tier, _)| *tier != first_tier).then_some("fee of two tiers"));
        seen.extend(days.iter().any(|(_, payer)| *payer != first_payer).then_some("fee of two payers"));
        seen.extend((self.month < month_of(self.now)).then_some("fee of a month that is over"));
    }

    /// Each line is on the account of one payer, and those add up to the report.
    fn check_sums(&self, model: &Model) {
        let amount = |object: &Value, key: &str| object.get(key).map_or(0, cents);
        let list = |key: &str| self.report[key].as_array().into_iter().flatten();
        // A month that is over has each company under the name that it had then, as its account does.
        let company = |line: &Value| {
            let by_account = self.accounts.iter().find(|(_, account)| account["company"]["name"] == line["company"]);
            by_account.map_or_else(|| Party::Company(model.company_named(text(&line["company"])).unwrap()), |it| *it.0)
        };
        let members = list("members").map(|it| (Party::Person(who(text(&it["member"]))), amount(it, "charges")));
        let mut reported =
            BTreeMap::from_iter(members.chain(list("companies").map(|it| (company(it), amount(it, "charges")))));
        reported.insert(Party::Guests, amount(&self.report, "guest_charges"));
        let revenue = amount(&self.report, "revenue");
        assert_eq!([self.sum(|_| true), reported.values().sum()], [revenue; 2], "{}", self.report);
        assert_eq!(amount(&self.report, "deposits"), self.sum(|line| line.kind == EntryKind::Deposit));
        assert_eq!(
            amount(&self.report, "other_revenue"),
            self.sum(|it| it.kind != EntryKind::Deposit && it.room.is_none())
        );
        for (party, charges) in &reported {
            assert_eq!(*charges, self.sum(|line| debtor(line) == *party), "{party:?} in {}", self.report);
        }
        for (party, account) in &self.accounts {
            let owed = self.sum(|line| debtor(line) == *party);
            assert_eq!(amount(account, "charges"), owed, "{account}");
            let for_them = self.sum(|line| subject(line).map(Party::Person) == Some(*party) && debtor(line) != *party);
            assert_eq!(amount(account, "company_charges"), for_them, "{account}");
            let listed: i128 = each(&account["lines"], |line| cents(&line["amount"])).iter().sum();
            assert!(account.get("lines_left_out").is_some() || listed == owed + for_them, "{account}");
        }
    }

    /// Each line is on one invoice, which is its payer's only one, and the invoices add up to the report.
    fn check_invoices(&self, model: &Model) {
        let sum: i128 = self.invoices.iter().map(|invoice| invoice.owed().total.minor()).sum();
        assert_eq!(sum, cents(&self.report["revenue"]), "the invoices do not add up to {}", self.report);
        let mut invoiced = Vec::from_iter(self.invoices.iter().flat_map(|it| &it.lines).filter(|it| it.has_money()));
        invoiced.sort_by_key(|line| line.order());
        assert!(invoiced.into_iter().eq(&self.lines), "not each line is on one invoice: {:?}", self.invoices);
        let numbers = BTreeSet::from_iter(self.invoices.iter().map(|invoice| &invoice.number));
        assert_eq!(numbers.len(), self.invoices.len(), "two invoices have one number");
        for invoice in &self.invoices {
            let payer = debtor(&invoice.lines[0]);
            assert!(invoice.lines.iter().all(|line| debtor(line) == payer), "{invoice:?} has several payers");
            if let Some(account) = self.accounts.get(&payer) {
                assert_eq!(invoice.owed().total.minor(), cents(&account["charges"]), "{invoice:?} is not {account}");
            }
            match payer {
                _ if self.month < month_of(self.now) => {}
                Party::Company(it) => assert_eq!(invoice.payer.name.as_ref(), Some(&model.companies[it].name)),
                Party::Person(it) => {
                    assert_eq!(invoice.payer.email.as_ref().unwrap().as_str(), model.people[&it].email)
                }
                Party::Guests => assert_eq!(invoice.payer.owner, None),
            }
        }
    }

    /// The minutes that were granted are those used, lapsed and left.
    fn check_minutes(&self, model: &Model, usage: &Usage, party: Party, seen: &mut Seen) {
        let month = self.month;
        let account = &self.accounts[&party];
        let packs_of = |owner: Party| {
            let packs = model.packs.iter().enumerate();
            let shown = packs.filter(|(_, it)| it.owner == owner && it.last_day >= month.first());
            let shown = shown.filter(|(_, it)| it.minutes > 0 || it.first_month == month);
            let balance = |(place, pack): (usize, &Pack)| {
                let used = usage.of(&Fund::Pack(place));
                let lapsed = if pack.last_day < date_of(self.now) { pack.minutes - used } else { 0 };
                [place as u32 + 1, pack.minutes, used, lapsed, pack.minutes - used - lapsed]
            };
            Vec::from_iter(shown.map(balance))
        };
        let numbers = |pack: &Value| {
            ["id", "minutes", "minutes_used", "minutes_lapsed", "minutes_left"]
                .map(|key| pack[key].as_u64().unwrap_or(0) as u32)
        };
        let mut shown = account.get("packs").map_or(Vec::new(), |packs| each(packs, numbers));
        shown.sort_unstable();
        assert_eq!(shown, packs_of(party), "not the packs of {party:?} in {month}");
        seen.extend(shown.iter().any(|[.., lapsed, _]| *lapsed > 0).then_some("pack lapsed"));
        let pool_left = |company| usage.left(model, &Fund::Pool(company, month), "");
        match party {
            Party::Company(company) => assert_eq!(account["included_minutes_left"], pool_left(company), "{account}"),
            Party::Person(person) => {
                let moment = self.now.max(start_of(month.first()));
                let tier = model.plan(person, moment).tier;
                assert_eq!(account["tier"], tier, "{account}");
                assert_eq!(
                    account["included_minutes_left"],
                    usage.left(model, &Fund::Allowance(person, month), tier),
                    "{account}"
                );
                for room in account["free_uses_left"].as_array().into_iter().flatten() {
                    assert_eq!(
                        room["uses"],
                        usage.left(model, &Fund::FreeUses(person, month, text(&room["room"]).into()), tier)
                    );
                }
                let company = model
                    .company_of(person, moment)
                    .filter(|it| model.companies[*it].since <= last_second(*month.days().end()));
                let shared = company.map(|company| {
                    let in_packs: u32 = packs_of(Party::Company(company)).iter().map(|[.., left]| left).sum();
                    let name = &model.companies[company].name;
                    json!({ "company": name, "included_minutes_left": pool_left(company), "pack_minutes_left": in_packs })
                });
                assert_eq!(account.get("shared"), shared.as_ref(), "{account}");
            }
            Party::Guests => unreachable!("guests have no account"),
        }
    }
}
