//! The lines on people's bills, and the closing of months.

mod bill;
mod books;
mod entry;
mod fees;

pub(crate) use bill::{Bill, Billed};
pub(crate) use books::Today;
pub use books::{Books, Closing, Counts, TierHours};
pub use entry::{BillId, Covered, Entry, EntryKind, Payer};
pub(crate) use fees::Fees;
