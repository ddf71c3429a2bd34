//! The lines on people's bills, and the closing of months.

mod bill;
mod books;
mod entry;

pub(crate) use bill::{Bill, Billed};
pub(crate) use books::Today;
pub use books::{Books, Closing};
pub use entry::{Entry, EntryKind, Payer};
