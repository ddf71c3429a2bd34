use crate::Hundredths;

/// What an accounting program needs to know of the venue, to take its draft invoices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Accounting {
    /// What each invoice's number begins with.
    pub invoice_prefix: String,
    /// How many days after its date an invoice is due.
    pub due_days: u32,
    /// How the program reads a date.
    pub date_order: DateOrder,
    /// The account for bookings, and for whatever has none of its own.
    pub account: Option<String>,
    /// The account for monthly fees.
    pub fees_account: Option<String>,
    /// The account for packs of hours.
    pub packs_account: Option<String>,
    /// The account for deposits, which are no revenue.
    pub deposits_account: Option<String>,
    /// The program's name for each tax rate.
    pub tax_codes: Vec<(Hundredths, String)>,
}

impl Default for Accounting {
    fn default() -> Self {
        Self {
            invoice_prefix: "R".into(),
            due_days: 14,
            date_order: DateOrder::YearMonthDay,
            account: None,
            fees_account: None,
            packs_account: None,
            deposits_account: None,
            tax_codes: Vec::new(),
        }
    }
}

/// The order in which a date is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// It is written `2027-03-31`.
    YearMonthDay,
    /// It is written `31/03/2027`.
    DayMonthYear,
    /// It is written `03/31/2027`.
    MonthDayYear,
}
