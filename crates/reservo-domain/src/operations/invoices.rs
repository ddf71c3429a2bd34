//! A month's lines, gathered into one draft invoice for each payer.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::civil::Date;

use super::Desk;
use crate::digest::digest;
use crate::time::add_days;
use crate::{BookingId, CompanyId, Email, Entry, EntryFilter, MemberId, Month, Owed, Owner, Result, Staff, text};

/// A month's draft invoices. Their totals add up to its revenue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invoices {
    /// The month that they are for.
    pub month: Month,
    /// Whether that month is over. Until then they can still change.
    pub is_final: bool,
    /// The date that they all bear, which is the month's last day.
    pub date: Date,
    /// The day by which they are to be paid.
    pub due: Date,
    /// One for each payer who has a line: first companies, then members, then guests.
    pub each: Vec<Invoice>,
}

/// All of one payer's lines in one month.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invoice {
    /// The venue's prefix, the month and the payer's code, such as `R202703-M12`. It has 21 characters at most.
    pub number: String,
    /// Who owes it.
    pub payer: Recipient,
    /// Its lines by date, with those that are only about included minutes.
    pub lines: Vec<Entry>,
}

impl Invoice {
    /// What its lines come to. That is negative if the credits outweigh the charges.
    pub fn owed(&self) -> Owed {
        self.lines.iter().map(|line| line.owed).sum()
    }

    /// The minutes of its bookings that were included, less those that were given back.
    pub fn included_minutes(&self) -> i64 {
        self.lines.iter().map(|line| line.minutes.total()).sum()
    }
}

/// The payer of an [`Invoice`], as they were known in its month.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipient {
    /// The company or the member. A guest is neither.
    pub owner: Option<Owner>,
    /// What tells them from all other payers, in every month: `C3` for a company, `M12` for a member, `G` and eight
    /// characters for a guest, and `B` and the booking's id for a guest who has no name.
    pub code: String,
    /// Their name, if they have one.
    pub name: Option<String>,
    /// Where their invoices go, if that is known.
    pub email: Option<Email>,
}

/// Lines with one key have one payer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Company(CompanyId),
    Member(MemberId),
    Guest { name: String, email: Option<Email> },
    Nameless(Option<BookingId>),
}

impl Key {
    fn of(line: &Entry) -> Self {
        match (line.payer.owner(), line.payer.name.as_deref()) {
            (Some(Owner::Company(id)), _) => Self::Company(id),
            (Some(Owner::Member(id)), _) => Self::Member(id),
            (None, None) => Self::Nameless(line.booking()),
            (None, Some(name)) => Self::Guest { name: text::name_key(name), email: line.payer.guest_email.clone() },
        }
    }
}

impl Desk<'_> {
    /// One draft invoice for each payer who has a line in the month.
    ///
    /// Once the month is over, only the venue's [`Accounting`](crate::Accounting) and the erasing of a person change
    /// them.
    ///
    /// # Errors
    ///
    /// Only if the ledger fails.
    pub fn invoices(&self, _: Staff, month: Month) -> Result<Invoices> {
        let accounting = self.venue.accounting();
        let companies = self.companies()?;
        let profiles: HashMap<_, _> = companies.iter().map(|company| (company.id, company.in_month(month))).collect();
        let mut guest_codes = HashSet::new();
        let invoice = |(key, lines): (Key, Vec<Entry>)| {
            let latest = lines.last().map(|line| &line.payer);
            let owner = latest.and_then(|payer| payer.owner());
            let name = latest.and_then(|payer| payer.name.clone());
            let (code, name, email) = match key {
                Key::Company(id) => {
                    let profile = profiles.get(&id);
                    let email = profile.and_then(|profile| profile.billing_email.clone());
                    (format!("C{}", id.0), profile.map(|profile| profile.name.clone()), email)
                }
                Key::Member(id) => {
                    let member = latest.and_then(|payer| payer.member.as_ref());
                    (format!("M{}", id.0), name, member.map(|member| member.email.clone()))
                }
                Key::Guest { name: key, email } => (guest_code(&key, email.as_ref(), &mut guest_codes), name, email),
                Key::Nameless(booking) => (booking.map_or("B".into(), |id| format!("B{id}")), None, None),
            };
            let number = format!("{}{}-{code}", accounting.invoice_prefix, month.first().strftime("%Y%m"));
            Invoice { number, payer: Recipient { owner, code, name, email }, lines }
        };
        let date = *month.days().end();
        Ok(Invoices {
            month,
            is_final: month < self.open_month,
            date,
            due: add_days(date, accounting.due_days.into()),
            each: self.lines_by_payer(month)?.into_iter().map(invoice).collect(),
        })
    }

    fn lines_by_payer(&self, month: Month) -> Result<BTreeMap<Key, Vec<Entry>>> {
        let filter = EntryFilter { period: month.first().into()..month.next().first().into(), owner: None };
        let mut by_payer = BTreeMap::<_, Vec<_>>::new();
        self.lines(&filter, &mut |line| {
            if line.has_money() || line.minutes.total() != 0 {
                by_payer.entry(Key::of(&line)).or_default().push(line);
            }
        })?;
        Ok(by_payer)
    }
}

/// A guest has no id, so their code is a digest of their name and address, in the letters of a booking's id.
fn guest_code(name: &str, email: Option<&Email>, taken: &mut HashSet<BookingId>) -> String {
    let fields = [name, email.map_or("", Email::as_str)];
    let mut code = BookingId::from_number(digest(fields.map(str::as_bytes)).cast_signed());
    // Two invoices under one number would be imported as one.
    while !taken.insert(code) {
        code = BookingId::from_number(code.number() + 1);
    }
    format!("G{code}")
}
