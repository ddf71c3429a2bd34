//! Packs: hours that outlast the month.

use jiff::civil::Date;

use super::charge::{RESEND_MINUTES, Words};
use super::journal::Journal;
use super::sharing::{Due, Refit};
use super::{Desk, PackBalance, Repriced, Update};
use crate::digest::digest;
use crate::planning::{Funds, Scene};
use crate::{
    AccountHolder, BillId, Booking, CompanyFilter, Counts, Decision, Entry, EntryKind, Error, Hundredths, LedgerError,
    Money, Owner, Pack, PackFilter, PackId, Result, Source, Staff, Subject,
};

/// A pack to grant. Start from [`new`](Self::new).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GrantRequest<'a> {
    /// Whose pack it is to be.
    pub holder: AccountHolder<'a>,
    /// How many included minutes it has.
    pub minutes: u32,
    /// The last day on which a booking that uses it may start.
    pub expires: Option<Date>,
    /// What is billed for it now, tax included.
    pub price: Money,
}

impl<'a> GrantRequest<'a> {
    /// A pack that costs nothing and never expires.
    pub fn new(holder: AccountHolder<'a>, minutes: u32) -> Self {
        Self { holder, minutes, expires: None, price: Money::ZERO }
    }
}

/// What to correct of a pack. Start from [`new`](Self::new): whatever is not set stays.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PackCorrection {
    /// The pack to correct.
    pub pack: PackId,
    /// How many included minutes it has in all. With none, it is withdrawn.
    pub minutes: Option<u32>,
    /// The last day on which a booking that uses it may start.
    pub expires: Update<Date>,
    /// What it is to have cost. The difference goes to whoever was billed for it.
    pub price: Option<Money>,
}

impl PackCorrection {
    /// A correction that changes nothing yet.
    pub fn new(pack: PackId) -> Self {
        Self { pack, minutes: None, expires: Update::Keep, price: None }
    }
}

/// The answer to granting or correcting a pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Granted {
    /// The pack, once the bookings that still owed have drawn on it.
    pub balance: PackBalance,
    /// The bookings whose price followed.
    pub repriced: Vec<Repriced>,
    /// Whether the request repeated one of the last ten minutes, so that nothing was granted.
    pub already_granted: bool,
}

impl Desk<'_> {
    /// Grants a pack, and bills its price. The bookings of this month and later ones that still owe draw on it at once.
    ///
    /// # Errors
    ///
    /// If it has no minutes, a negative price, or has expired already.
    pub fn grant_hours(&self, _: Staff, request: &GrantRequest) -> Result<Decision<Granted>> {
        let GrantRequest { holder, minutes, expires, price } = *request;
        let today = self.today().time.date();
        if minutes == 0 {
            return Err(Error::argument("hours", "must be more than 0"));
        }
        checked_price(price)?;
        if expires.is_some_and(|day| day < today) {
            return Err(Error::argument("expires", format!("must be today, which is {today}, or later")));
        }
        let owner = holder.owner();
        let wish = format!("{minutes} {} {}", expires.unwrap_or(Date::MAX), price.minor());
        let grant_digest = digest([wish.as_bytes()]);
        let is_same =
            |last: &Pack| last.grant_digest == grant_digest && self.now <= last.granted_at.plus(RESEND_MINUTES);
        let mut journal = Journal::new(self);
        if !self.is_new_wish
            && let Some(last) = self.ledger().packs(PackFilter::Of(owner, today))?.pop().filter(is_same)
        {
            return Ok(self.granted(journal, &last)?.map(|granted| Granted { already_granted: true, ..granted }));
        }
        let event = journal.event(self.actor.reference(), Subject::Granted(owner), None)?;
        let pack = Pack {
            id: PackId(journal.count_one_more(|counts| &mut counts.packs)?),
            owner,
            minutes,
            first_month: self.open_month,
            expires,
            price,
            sale: (price > Money::ZERO).then_some(event),
            granted_at: self.now,
            grant_digest,
        };
        if price > Money::ZERO {
            let until = expires.map_or(String::new(), |day| format!(", until {day}"));
            let reason = format!("Pack of {} h{until}", Hundredths::hours(minutes));
            let words = Words { kind: EntryKind::Pack, reason, tax_percent: self.venue.tax().percent };
            journal.add_sale(event, self.sale(holder, price, words)?);
        }
        journal.changes().packs.insert(pack.id, pack.clone());
        journal.unshared.insert(Due::Packs(owner));
        self.granted(journal, &pack)
    }

    /// Changes a pack's size, expiry or price. A booking that loses minutes by it is free to cancel.
    ///
    /// # Errors
    ///
    /// If that would take minutes from a month that is over, or those that a cancellation lost.
    pub fn correct_pack(&self, _: Staff, correction: &PackCorrection) -> Result<Decision<Granted>> {
        let before = self.ledger().packs(PackFilter::Id(correction.pack))?.pop();
        let before = before.ok_or_else(|| Error::argument("pack_id", "names no pack. get_account lists them"))?;
        let minutes = correction.minutes.unwrap_or(before.minutes);
        let price = checked_price(correction.price.unwrap_or(before.price))?;
        let mut pack =
            Pack { minutes, price, expires: correction.expires.applied_to(&before.expires), ..before.clone() };
        let first_day = self.open_month.first();
        if pack.last_day() < first_day && pack.expires != before.expires {
            return Err(Error::argument(
                "expires",
                format!("must be {first_day} or later, as a month that is over never changes"),
            ));
        }
        let mut journal = Journal::new(self);
        if pack != before {
            let wants = self.ledger().wants(pack.owner, first_day..=Date::MAX)?;
            let ids = Vec::from_iter(wants.iter().filter(|want| want.is_on_pack).map(|want| want.booking));
            let mut drawing = self.ledger().bookings_by_id(&ids)?;
            drawing.retain(|booking| booking.minutes_from(Source::Pack(pack.id)) > 0);
            let event = journal.event(self.actor.reference(), Subject::Granted(pack.owner), None)?;
            if price != before.price {
                journal.add_sale(event, self.price_correction(&before, price)?);
                pack.sale.get_or_insert(event);
            }
            journal.changes().packs.insert(pack.id, pack.clone());
            journal.unshared.insert(Due::Packs(pack.owner));
            // With a later expiry, the other packs that these bookings can use may come before it.
            journal.unshared.extend(drawing.iter().flat_map(Booking::owners).map(Due::Packs));
            journal.refit(drawing.into_iter().map(Refit::new).collect())?;
        }
        self.granted(journal, &pack)
    }

    /// The line that brings what was billed for the pack to this price, for the same payer and at the same tax rate.
    fn price_correction(&self, pack: &Pack, price: Money) -> Result<Entry> {
        let (member, company) = match pack.owner {
            Owner::Member(id) => (self.ledger().members_by_id(&[id])?.pop(), None),
            Owner::Company(id) => (None, self.ledger().companies(CompanyFilter::Id(id))?.pop()),
        };
        let holder = member.as_ref().map(AccountHolder::Member).or(company.as_ref().map(AccountHolder::Company));
        let holder = holder.ok_or_else(|| LedgerError(format!("The owner of pack {} is missing", pack.id.0)))?;
        let since_grant = self.sales(holder, pack.granted_at)?;
        let sold = since_grant.iter().find(|line| Some(line.bill) == pack.sale.map(BillId::Sale));
        let reason = format!("Pack of {} h, price corrected", Hundredths::hours(pack.minutes));
        let tax_percent = sold.map_or(self.venue.tax().percent, |sold| sold.tax_percent);
        let line = self.sale(holder, price - pack.price, Words { kind: EntryKind::Pack, reason, tax_percent })?;
        self.billed_to(sold.map_or(line.payer.paid_by, |sold| sold.payer.paid_by), line)
    }

    fn granted(&self, mut journal: Journal, pack: &Pack) -> Result<Decision<Granted>> {
        journal.share_minutes()?;
        let counts = Counts { packs: self.counts.packs.max(pack.id.0), ..self.counts };
        let mut funds = Funds::default();
        funds.read_packs(&Scene { ledger: &journal.ledger, counts, ..self.scene() }, pack.owner, pack.last_day())?;
        if let left @ ..0 = funds.pack_left(pack) {
            let spent = Hundredths::hours(u32::try_from(i64::from(pack.minutes) - left).unwrap_or(u32::MAX));
            let problem =
                format!("must be at least {spent}, which months that are over and late cancellations have used");
            return Err(Error::argument("hours", problem));
        }
        let repriced = std::mem::take(&mut journal.repriced);
        journal.close(Granted { balance: self.balance(&funds, pack), repriced, already_granted: false })
    }
}

fn checked_price(price: Money) -> Result<Money> {
    let problem = "must not be negative, or past the largest amount that can be recorded";
    Some(price)
        .filter(|price| (Money::ZERO..=Money::MAX).contains(price))
        .ok_or_else(|| Error::argument("price", problem))
}
