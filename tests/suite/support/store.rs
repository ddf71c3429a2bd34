//! Each kind of ledger behind one face, so that a test is written once.

use reservo_domain::{ChangeSet, Decision, Ledger, LedgerError, MemoryLedger, Result, Storage, Venue};
use reservo_store::{Access, Database, Location, StoreError};

pub enum AnyLedger {
    Memory(Box<MemoryLedger>, Venue),
    Stored(Database, Option<tempfile::TempDir>),
}

impl AnyLedger {
    pub fn memory() -> Self {
        Self::Memory(Box::default(), Venue::sample("UTC").unwrap())
    }

    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self::Stored(Database::new(Location::File(folder.path().join("ledger.db")), || "UTC".into()), Some(folder))
    }

    pub fn postgres() -> Self {
        Self::Stored(Database::new(super::postgres_location(), || "UTC".into()), None)
    }

    /// Decides and stores. A refusal is committed like any answer, as it is when calls share a transaction.
    pub fn run<T>(&mut self, decide: impl FnOnce(&Venue, &dyn Ledger) -> Result<Decision<T>>) -> Result<T> {
        match self {
            Self::Memory(ledger, venue) => {
                let Decision { answer, changes } = decide(venue, &**ledger)?;
                let new_venue = changes.venue.clone();
                ledger.apply(changes)?;
                new_venue.into_iter().for_each(|new| *venue = *new);
                Ok(answer)
            }
            Self::Stored(database, _folder) => database.transact(Access::Write, |transaction| {
                Ok::<_, StoreError>(decide(transaction.venue(), transaction).and_then(|it| transaction.store(it)))
            })?,
        }
    }

    pub fn read<T>(&mut self, ask: impl FnOnce(&Venue, &dyn Ledger) -> T) -> T {
        self.run(|venue, ledger| Ok(Decision::unchanged(ask(venue, ledger)))).unwrap()
    }
}

impl Storage for AnyLedger {
    fn transact(&mut self, work: &mut dyn FnMut(&dyn Ledger) -> ChangeSet) -> std::result::Result<(), LedgerError> {
        self.run(|_, ledger| Ok(Decision { answer: (), changes: work(ledger) }))
            .map_err(|it| LedgerError(it.to_string()))
    }
}
