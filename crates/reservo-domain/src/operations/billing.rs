//! What people owe.

use jiff::civil::Date;

use super::Desk;
use super::journal::Journal;
use crate::{
    Action, BookingId, Charge, ChargeFilter, Decision, Email, Error, Interval, Kind, Member, Moment, Money, Owed,
    Result, Tally, Tier, text,
};

/// For so long, the same charge again is taken for a resent call.
const RESEND_MINUTES: u32 = 10;

/// One dated line of what someone owes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BillLine {
    /// The date that it is billed under.
    pub at: Moment,
    /// What it is about.
    pub booking: BookingId,
    /// The member who owes it.
    pub member: Option<String>,
    /// The guest who owes it.
    pub guest: Option<String>,
    /// What for.
    pub description: String,
    /// How much.
    pub owed: Owed,
}

/// One member's month.
#[derive(Clone, Debug)]
pub struct Account<'a> {
    /// Whose.
    pub member: Member,
    /// Their tier today.
    pub tier: &'a Tier,
    /// The first day of the month.
    pub month: Date,
    /// What is left of that month's allowance.
    pub included_minutes_left: u32,
    /// The lines that are dated in it.
    pub lines: Vec<BillLine>,
}

/// The answer to adding a charge.
#[derive(Clone, Copy, Debug)]
pub struct AddedCharge {
    /// What it is about.
    pub booking: BookingId,
    /// How much.
    pub amount: Money,
    /// The date that it is billed under.
    pub at: Moment,
    /// The request repeated one from the last ten minutes, and nothing was added.
    pub already_added: bool,
}

impl<'a> Desk<'a> {
    /// A member's allowance and charges for a month such as `2027-03`. The defaults are the caller and this month.
    pub fn account(&self, member: Option<&str>, month: Option<&str>) -> Result<Account<'a>> {
        let member = match member {
            Some(name) => self.named_member(name)?,
            None => self.caller.clone().ok_or_else(|| Error::argument("member", "is required at the front desk"))?,
        };
        let month = match month {
            Some(text) => self.read_month(text)?,
            None => self.venue.zone().date(self.now).first_of_month(),
        };
        let (window, party, mut lines) = (self.venue.zone().month(month), self.member_party(&member), Vec::new());
        let used = self.ledger.usage(&member.email, window)?.into_iter().map(|usage| usage.included_minutes());
        let included_minutes_left = used.fold(party.allowance_minutes, u32::saturating_sub);
        self.walk_bill(Some(&member.email), window, &mut |line| lines.push(line))?;
        Ok(Account { member, tier: party.tier, month, included_minutes_left, lines })
    }

    /// Visits every line that is dated in the window, by date. For staff.
    pub fn bill_lines(&self, window: Interval, visit: &mut dyn FnMut(BillLine)) -> Result<()> {
        self.require_staff("see everyone's charges")?;
        self.walk_bill(None, window, visit)
    }

    /// Merges opening charges and later ones.
    fn walk_bill(&self, member: Option<&Email>, window: Interval, visit: &mut dyn FnMut(BillLine)) -> Result<()> {
        let mut later = self.ledger.charges(&ChargeFilter::Dated(window, member))?.into_iter().peekable();
        self.ledger.tallies(member, window, &mut |tally| {
            if window.contains(tally.interval.start()) {
                std::iter::from_fn(|| later.next_if(|it| it.at < tally.interval.start()))
                    .for_each(|it| visit(it.into()));
                if tally.opening_charge.total != Money::ZERO {
                    visit(self.opening_line(&tally));
                }
            }
        })?;
        later.for_each(|charge| visit(charge.into()));
        Ok(())
    }

    /// They depend on nothing that can change after the line's date.
    pub(super) fn opening_words(&self, tally: &Tally) -> String {
        let at = tally.interval.start();
        let what =
            if tally.cancelled_at.is_some_and(|cancelled| cancelled < at) { "Cancellation fee" } else { "Booking" };
        format!("{what}: {}, {}", tally.room, self.local(at).readable())
    }

    fn opening_line(&self, tally: &Tally) -> BillLine {
        BillLine {
            at: tally.interval.start(),
            booking: tally.id,
            member: tally.member.map(str::to_owned),
            guest: tally.guest.map(str::to_owned),
            description: self.opening_words(tally),
            owed: tally.opening_charge,
        }
    }

    /// Adds a line to a booking's bill, tax included. A negative amount is a credit. For staff.
    pub fn add_charge(&self, booking: &str, amount: &str, reason: &str) -> Result<Decision<AddedCharge>> {
        self.require_staff("add a charge")?;
        let (booking, amount) = (self.visible_booking(booking)?, self.money("amount", amount)?);
        let reason = text::clean("reason", Some(reason))?.ok_or_else(|| Error::argument("reason", "is required"))?;
        if booking.kind == Kind::Block {
            return Err(Error::argument("booking_id", "names a block, which has no bill"));
        }
        if amount == Money::ZERO {
            return Err(Error::argument("amount", "must not be zero"));
        }
        let (id, start) = (booking.id, booking.interval.start());
        let earlier = self.ledger.history(id)?.into_iter().rfind(|event| {
            (event.action, event.amount, event.note.as_ref()) == (Action::Charged, amount, Some(&reason))
                && self.now <= event.at.plus(RESEND_MINUTES)
        });
        if let Some(event) = earlier {
            return Ok(Decision::unchanged(AddedCharge {
                booking: id,
                amount,
                at: event.at.max(start),
                already_added: true,
            }));
        }
        self.check_clock(&booking)?;
        let mut journal = Journal::new(self);
        let at = journal.charge(
            booking,
            Owed { total: amount, tax: amount.included_tax(self.venue.tax_percent()) },
            reason,
        )?;
        Ok(journal.close(AddedCharge { booking: id, amount, at, already_added: false }))
    }
}

impl From<Charge> for BillLine {
    fn from(Charge { at, booking, holder, description, owed, .. }: Charge) -> Self {
        let (member, guest) = (holder.member().map(Email::to_string), holder.guest().map(str::to_owned));
        Self { at, booking, member, guest, description, owed }
    }
}
