//! What a company's new name, start or pool does to its people's plans, bookings and lines.

use jiff::civil::Date;

use crate::operations::journal::Journal;
use crate::operations::sharing::{Due, Refit};
use crate::{Booking, BookingFilter, Company, EntryFilter, Interval, Ledger, Moment, Owner, Result, StatusFilter};

/// A company as it was, if it was, and as it is to be.
pub(super) struct Change<'a> {
    pub before: Option<&'a Company>,
    pub after: &'a Company,
    /// The first start of a booking that the change touches.
    pub first_start: Moment,
}

impl Change<'_> {
    pub(super) fn follow(&self, journal: &mut Journal) -> Result<()> {
        let renamed = self.before.filter(|before| before.name() != self.after.name());
        if let Some(before) = renamed {
            self.relabel_plans(before, journal)?;
        }
        let refits = match self.before {
            Some(before) if renamed.is_none() && before.since == self.after.since => {
                self.cut_bookings(before, journal)?
            }
            _ => self.reassigned_bookings(renamed, journal)?,
        };
        let owner = Owner::Company(self.after.id);
        let wants = journal.ledger.wants(owner, journal.desk.open_month.first()..=Date::MAX)?;
        journal.unshared.extend(wants.iter().map(|want| Due::Month(owner, want.day.into())));
        journal.refit(refits)?;
        renamed.map_or(Ok(()), |_| self.rename_bills(journal))
    }

    fn relabel_plans(&self, before: &Company, journal: &mut Journal) -> Result<()> {
        for mut member in journal.ledger.people(&before.key())? {
            member.plans.relabel(|label| {
                if before.is_named(label.as_deref()) {
                    *label = Some(self.after.name().into());
                }
            });
            journal.changes().members.insert(member.id, member);
        }
        Ok(())
    }

    fn cuts_pool_of(&self, booking: &Booking, now: Moment) -> bool {
        let month = booking.local_start().month();
        let is_smaller = self.before.is_some_and(|before| self.after.pool_minutes(month) < before.pool_minutes(month));
        is_smaller && (booking.interval.start() >= self.first_start || !booking.has_begun(now))
    }

    /// Its bookings whose pool has become smaller.
    fn cut_bookings(&self, before: &Company, journal: &Journal) -> Result<Vec<Refit<'static>>> {
        if !self.after.has_smaller_pool_than(before) {
            return Ok(Vec::new());
        }
        let window = Interval::anywhere_on(&(journal.desk.open_month.first()..=Date::MAX));
        let status = StatusFilter::Confirmed;
        let filter = BookingFilter { window, company: Some(self.after.id), status, ..BookingFilter::ALL };
        let cut = journal.ledger.bookings(&filter)?.into_iter().filter(|it| self.cuts_pool_of(it, journal.desk.now));
        Ok(cut.map(|booking| Refit { has_smaller_pool: true, ..Refit::new(booking) }).collect())
    }

    /// Its people's bookings that get another payer, another label or a smaller pool.
    fn reassigned_bookings(&self, renamed: Option<&Company>, journal: &Journal) -> Result<Vec<Refit<'static>>> {
        let Self { before, after, first_start } = *self;
        let keeps_start = before.is_some_and(|before| before.since == after.since);
        let mut refits = Vec::new();
        for member in journal.ledger.people(&after.key())? {
            for booking in journal.desk.open_bookings_of(&journal.ledger, member.id)? {
                let label = booking.company.as_deref();
                let was_theirs = booking.agreement.company == Some(after.id);
                let is_relabelled = renamed.is_some_and(|before| before.is_named(label));
                if !was_theirs && !is_relabelled && !after.is_named(label) {
                    continue;
                }
                let pays = (was_theirs && keeps_start) || booking.interval.start() >= first_start.max(after.since);
                let company = if is_relabelled { Some(after.name().into()) } else { booking.company.clone() };
                let has_smaller_pool = self.cuts_pool_of(&booking, journal.desk.now);
                if pays != was_theirs || is_relabelled || has_smaller_pool {
                    refits.push(Refit {
                        company,
                        paid_by: pays.then_some(after.id),
                        has_smaller_pool,
                        ..Refit::new(booking)
                    });
                }
            }
        }
        Ok(refits)
    }

    /// Puts its name on its lines in the months that are not over, and on all that it pays for, since any booking may
    /// get a later line.
    fn rename_bills(&self, journal: &mut Journal) -> Result<()> {
        let id = self.after.id;
        let name = Some(self.after.name().to_owned());
        for booking in journal.ledger.bookings(&BookingFilter { company: Some(id), ..BookingFilter::ALL })? {
            if booking.company != name {
                journal.replace(booking.clone(), Booking { company: name.clone(), ..booking });
            }
        }
        let period = journal.desk.open_month.first().into()..Date::MAX.into();
        let filter = EntryFilter { period, owner: Some(Owner::Company(id)) };
        journal.amend_payers(&filter, |payer| payer.company.clone_from(&name))
    }
}
