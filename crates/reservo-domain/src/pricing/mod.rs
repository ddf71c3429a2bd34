//! What a booking costs, and how that changes when the booking or its holder's plan does.
//!
//! Nothing here reads a ledger. The caller says how many included minutes are free.

mod agreement;
mod allowance;
mod changes;
mod draws;
mod extras;
mod price;
mod set_price;
mod tariff;

pub(crate) use agreement::Priced;
pub use agreement::{Agreement, ListPrice, PaidExtra, SetPrice, Size};
pub use draws::{Draw, Fund, Pack, Source};
pub use price::Price;
pub(crate) use tariff::Tariff;
