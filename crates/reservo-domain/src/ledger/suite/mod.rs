//! A test for any [`Ledger`]: it must answer as the plain one in memory does.

mod ending;
mod questions;
mod story;

use fastrand::Rng;

use self::questions::answers;
use self::story::{STEPS, Story};
use crate::{ChangeSet, Ledger, LedgerError, MemoryLedger};

/// Whatever holds a ledger under test.
pub trait Storage {
    /// Gives the work a consistent view, and then stores the changes that it returns: all of them, or none.
    ///
    /// # Errors
    ///
    /// If they are refused, or cannot be stored.
    fn transact(&mut self, work: &mut dyn FnMut(&dyn Ledger) -> ChangeSet) -> Result<(), LedgerError>;
}

impl Storage for MemoryLedger {
    fn transact(&mut self, work: &mut dyn FnMut(&dyn Ledger) -> ChangeSet) -> Result<(), LedgerError> {
        self.apply(work(self))
    }
}

/// Runs two months of a small venue on storage that is empty, and asks the ledger many questions about them.
///
/// It also checks that a change set which would double-book a room is refused, and ends by erasing a member
/// and a guest.
///
/// # Errors
///
/// The first failure or wrong answer, in words.
///
/// ```
/// reservo_domain::check_ledger(&mut reservo_domain::MemoryLedger::default()).unwrap();
/// ```
pub fn check_ledger(storage: &mut impl Storage) -> Result<(), String> {
    let mut story = Story::new()?;
    let mut model = MemoryLedger::default();
    for step in 0..STEPS {
        play(storage, &mut model, step % 20 == 0, |ledger| story.step(step, ledger))
            .map_err(|fault| format!("step {step}: {fault}"))?;
    }

    let mut clash = ChangeSet::default();
    storage
        .transact(&mut |ledger| {
            clash = story.double_booking(ledger).unwrap_or_default();
            ChangeSet::default()
        })
        .map_err(|failure| failure.0)?;
    if storage.transact(&mut |_| clash.clone()).is_ok() {
        return Err("it stored two bookings that overlap on a unit".into());
    }
    compare_stored(storage, &model, 60)?;

    for step in 0..ending::STEPS {
        play(storage, &mut model, true, |ledger| ending::step(&story.venue, step, ledger))
            .map_err(|fault| format!("step {step} of erasing: {fault}"))?;
    }
    compare_stored(storage, &model, 20)
}

/// Stores one step's changes in both. If `looks_ahead`, it also compares them before the storage has the changes.
fn play(
    storage: &mut impl Storage,
    model: &mut MemoryLedger,
    looks_ahead: bool,
    mut step: impl FnMut(&dyn Ledger) -> crate::Result<ChangeSet>,
) -> Result<(), String> {
    let mut verdict = Ok(());
    let stored = storage.transact(&mut |ledger| {
        let changes = step(ledger).inspect_err(|failure| verdict = Err(failure.to_string())).unwrap_or_default();
        if let Err(failure) = model.apply(changes.clone()) {
            verdict = Err(format!("its answers led to changes that cannot be right: {failure}"));
        } else if looks_ahead && verdict.is_ok() {
            verdict = compare(&MemoryLedger::over(ledger, changes.clone()), model, 3);
        }
        changes
    });
    verdict.and(stored.map_err(|failure| failure.0))
}

fn compare_stored(storage: &mut impl Storage, model: &MemoryLedger, rounds: usize) -> Result<(), String> {
    let mut verdict = Ok(());
    let asked = storage.transact(&mut |ledger| {
        verdict = compare(ledger, model, rounds);
        ChangeSet::default()
    });
    verdict.and(asked.map_err(|failure| failure.0))
}

fn compare(ledger: &dyn Ledger, model: &MemoryLedger, rounds: usize) -> Result<(), String> {
    let ask = |ledger| answers(ledger, model, &mut Rng::with_seed(2), rounds).map_err(|failure| failure.0);
    match ask(ledger)?.into_iter().zip(ask(model)?).find(|(given, expected)| given != expected) {
        Some(((question, given), (_, expected))) => {
            Err(format!("{question} gives\n{given}\nand should give\n{expected}"))
        }
        None => Ok(()),
    }
}
