//! Books the rows that are new.

use super::bookings::{Row, Run};
use super::{BATCH_ROWS, RowHolder, RowOutcome, unless_failed};
use crate::operations::journal::Journal;
use crate::planning::{Draft, Planner, Rates};
use crate::{Customer, Ledger, Money, Result};

impl<'a> Run<'a> {
    pub(super) fn add(&mut self, rows: &[&Row<'a>]) -> Result<()> {
        for batch in rows.chunks(BATCH_ROWS) {
            let Some((rooms, window)) = self.reach_of(batch) else { continue };
            let mut planner = Planner::new(self.desk.scene(), rooms, window, Customer::Guest(None))?;
            let mut journal = Journal::new(self.desk);
            for row in batch {
                let outcome = match self.book(row, &mut planner, &mut journal) {
                    Ok(outcome) => outcome,
                    Err(error) => RowOutcome::Refused(unless_failed(error)?.into()),
                };
                self.decided(row.index, outcome);
            }
            self.store(journal)?;
        }
        Ok(())
    }

    fn book(&mut self, row: &Row<'a>, planner: &mut Planner, journal: &mut Journal) -> Result<RowOutcome> {
        let wanted = self.importer.wanted(row.given, row.given.kind)?;
        let rates = if self.options.charge { Rates::Own } else { Rates::Set(Money::ZERO) };
        let draft = Draft { rates, ..wanted.draft() };
        if self.options.charge {
            planner.meet(draft.customer)?;
        } else {
            planner.meet_payer(draft.customer)?;
        }
        let placement = planner.decide(&draft)?;
        let id = journal.ledger.fresh_id()?;
        planner.take(&draft, &placement, Some(id));
        let series = self.series_for(row, id, journal);
        journal.add(id, &draft, placement, wanted.title.clone(), series)?;
        journal.changes().origins.insert(id, Some(self.origin(row, id)));
        if let RowHolder::Organizer { .. } = row.given.details.holder {
            self.imported.outsiders.extend(wanted.holder.guest_name_or_email().map(str::to_owned));
        }
        Ok(RowOutcome::Added(id))
    }
}
