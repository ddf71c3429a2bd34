use reservo_domain::LedgerError;

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

/// Why the database could not be used. The message names the cause, and is fit for any caller to read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Someone else holds the write lock.
    #[error("The database is locked by another program")]
    Locked,
    /// It has an older format, and someone else holds the write lock.
    #[error("The database is being upgraded by another program, or an older Reservo has locked it. Try again shortly")]
    Upgrading,
    /// The call's turn did not come in time. It was not run.
    #[error("The database has not answered within 5 seconds")]
    Slow,
    /// There is no room to write.
    #[error("The database's disk is full. Free some space")]
    Full,
    /// It may be read, but not written.
    #[error("The database is read-only. Check its permissions, and those of its folder")]
    ReadOnly,
    /// Its server does not answer just now.
    #[error("The database server does not answer: {0}")]
    Offline(String),
    /// It cannot be opened, read or signed in to.
    #[error("The database cannot be reached: {0}")]
    Unreachable(String),
    /// Its contents make no sense.
    #[error("The database is damaged ({0}). Restore a backup into a new one")]
    Damaged(String),
    /// It has a schema that this release does not know.
    #[error("The database is from a newer Reservo (schema {0}). Upgrade Reservo")]
    Newer(i64),
    /// It belongs to some other program.
    #[error("This is not a Reservo database, so it is left untouched. Name another one")]
    Foreign,
    /// Its own constraints refused a write.
    #[error("The database refused the change: {0}")]
    Refused(String),
    /// The work itself panicked, or was dropped unfinished.
    #[error("The call was interrupted, and nothing was stored")]
    Interrupted,
}

impl StoreError {
    /// Whether it may pass by itself, so that a server should start regardless.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Locked | Self::Upgrading | Self::Slow | Self::Full | Self::Offline(_))
    }

    /// Whether nothing was stored for certain, and other calls might succeed.
    pub(crate) fn may_lie_with_one_call(&self) -> bool {
        matches!(self, Self::Full | Self::Damaged(_) | Self::Refused(_) | Self::Interrupted)
    }
}

impl From<StoreError> for LedgerError {
    fn from(error: StoreError) -> Self {
        Self(error.to_string())
    }
}

impl From<StoreError> for reservo_domain::Error {
    fn from(error: StoreError) -> Self {
        Self::Ledger(error.into())
    }
}
