//! Hands a file's rows to the domain, and sums up what became of them.

use std::collections::HashMap;

use reservo_domain::{
    Action, BookingId, BookingRow, ChangeSet, Desk, Error, Event, MemberUpdate, Result, RowOutcome, Subject,
};

use crate::{MemberRow, Problem, Rows};

const BATCH_ROWS: usize = 1000;

/// Stores the changes of so many rows where the desk's ledger will see them.
pub type Store<'a> = &'a mut dyn FnMut(ChangeSet, usize) -> Result<()>;

/// What became of a file. Whether to keep it despite problems is the caller's choice.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// How many rows were stored as new.
    pub added: usize,
    /// How many changed a member.
    pub updated: usize,
    /// How many were already there.
    pub unchanged: usize,
    /// The rows that could not be read or stored, by line.
    pub problems: Vec<Problem>,
    /// What was assumed or passed over.
    pub notes: Vec<String>,
}

impl Summary {
    fn count(&mut self, outcome: RowOutcome) {
        *match outcome {
            RowOutcome::Added(_) => &mut self.added,
            RowOutcome::Updated => &mut self.updated,
            RowOutcome::Unchanged => &mut self.unchanged,
        } += 1;
    }

    fn sorted(mut self) -> Self {
        self.problems.sort_by_key(|problem| problem.line);
        self.problems.dedup();
        self
    }
}

/// Creates or updates each member.
///
/// # Errors
///
/// If the caller is not staff, or storing fails.
pub fn members(desk: &Desk, Rows { rows, problems, notes }: Rows<MemberRow>, store: Store) -> Result<Summary> {
    let mut importer = desk.importer(desk.require_staff("import")?)?;
    let mut summary = Summary { problems, notes, ..Summary::default() };
    let mut repriced = 0;
    for batch in rows.chunks(BATCH_ROWS) {
        let mut lines = Vec::new();
        let mut updates = Vec::new();
        for (line, row) in batch {
            match member_update(desk, row) {
                Ok(update) => {
                    lines.push(*line);
                    updates.push(update);
                }
                Err(refusal) => summary.problems.push(Problem::new(*line, refusal.to_string())),
            }
        }
        let decision = importer.members(&updates)?;
        let is_repricing = |event: &&Event| matches!(event.subject, Subject::Booking { action: Action::Repriced, .. });
        repriced += decision.changes.events.iter().filter(is_repricing).count();
        store(decision.changes, batch.len())?;
        for (line, outcome) in lines.into_iter().zip(decision.answer) {
            match outcome {
                Ok(outcome) => summary.count(outcome),
                Err(refusal) => summary.problems.push(Problem::new(line, refusal.to_string())),
            }
        }
    }
    summary.notes.extend((repriced > 0).then(|| format!("Bookings whose price follows a new tier: {repriced}.")));
    Ok(summary.sorted())
}

fn member_update<'a>(desk: &Desk, row: &'a MemberRow) -> Result<MemberUpdate<'a>> {
    let mut update = MemberUpdate::new(desk.read_email(&row.email)?);
    update.name = row.name.as_deref().into();
    update.company = row.company.as_deref().into();
    update.tier = row.tier.as_deref();
    update.role = row.role;
    update.active = row.active;
    Ok(update)
}

/// Books each row, free unless `charge` is set.
///
/// # Errors
///
/// If the caller is not staff, or storing fails.
pub fn bookings(
    desk: &Desk,
    Rows { rows, problems, notes }: Rows<BookingRow>,
    charge: bool,
    store: Store,
) -> Result<Summary> {
    let importer = desk.importer(desk.require_staff("import")?)?;
    let mut summary = Summary { problems, notes, ..Summary::default() };
    let mut lines = HashMap::new();
    for batch in rows.chunks(BATCH_ROWS) {
        let decision = importer.bookings(&batch.iter().map(|(_, row)| row).collect::<Vec<_>>(), charge)?;
        store(decision.changes, batch.len())?;
        for ((line, row), outcome) in batch.iter().zip(decision.answer) {
            match outcome {
                Ok(outcome) => {
                    summary.count(outcome);
                    if let RowOutcome::Added(Some(id)) = outcome {
                        lines.insert(id, *line);
                    }
                }
                Err(refusal) => summary.problems.push(Problem::new(*line, explain(desk, row, &refusal, &lines))),
            }
        }
    }
    Ok(summary.sorted())
}

fn explain(desk: &Desk, row: &BookingRow, refusal: &Error, lines: &HashMap<BookingId, usize>) -> String {
    match refusal {
        Error::RoomTaken { conflicts, .. } => {
            let place =
                |id: &BookingId| lines.get(id).map_or_else(|| format!("booking {id}"), |line| format!("line {line}"));
            let others = conflicts.iter().take(5).map(place).collect::<Vec<_>>().join(", ");
            format!("{}: {refusal} In the way: {others}.", desk.venue().zone().describe(row.interval))
        }
        Error::UnknownMember { .. } => format!("{refusal} Import the members first, or put outsiders under `guest`."),
        _ => refusal.to_string(),
    }
}
