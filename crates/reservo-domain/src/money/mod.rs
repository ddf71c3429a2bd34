pub(crate) mod decimal;

use std::fmt::{self, Write};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

pub use decimal::Hundredths;

/// Whole minor units of the venue's currency.
///
/// Each stored amount fits 64 bits and sums are taken in 128, so arithmetic cannot overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(i128);

impl Money {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// The most that one rate, charge or booking may come to.
    pub(crate) const MAX: Self = Self(1_000_000_000_000);

    /// From cents, or whatever the currency's smallest unit is.
    pub const fn from_minor(minor: i64) -> Self {
        Self(minor as i128)
    }

    /// In the currency's smallest unit.
    pub const fn minor(self) -> i128 {
        self.0
    }

    /// `numerator / denominator` minor units, rounded half away from zero.
    pub(crate) fn rounded(numerator: i128, denominator: i128) -> Self {
        match (numerator, denominator) {
            (0, _) | (_, 0) => Self::ZERO,
            _ => Self((2 * numerator + numerator.signum() * denominator) / (2 * denominator)),
        }
    }

    /// The share `part / whole` of this, rounded once.
    pub(crate) fn share(self, part: impl Into<i128>, whole: impl Into<i128>) -> Self {
        Self::rounded(self.0 * part.into(), whole.into())
    }

    pub(crate) fn percent(self, percent: Hundredths) -> Self {
        self.share(percent.0, Hundredths::HUNDRED.0)
    }

    /// The tax inside a sum that includes it.
    pub(crate) fn included_tax(self, percent: Hundredths) -> Self {
        self.share(percent.0, Hundredths::HUNDRED.0 + percent.0)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

/// A sum on a bill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owed {
    /// With tax.
    pub total: Money,
    /// The part of the total that is tax.
    pub tax: Money,
}

impl Add for Owed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, tax: self.tax + other.tax }
    }
}

impl Sub for Owed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { total: self.total - other.total, tax: self.tax - other.tax }
    }
}

/// An ISO 4217 currency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Currency {
    code: &'static str,
    decimals: u32,
}

impl Currency {
    pub(crate) fn from_code(code: &str) -> Option<Self> {
        let currency = iso_currency::Currency::from_code(&code.to_ascii_uppercase())?;
        Some(Self { code: currency.code(), decimals: currency.exponent()?.into() })
    }

    /// Such as `EUR`.
    pub fn code(self) -> &'static str {
        self.code
    }

    /// Reads `40`, `40.5` or `-40.50`. It is `None` with more decimals than the currency has, or past 10^12 minor units.
    pub fn parse(self, text: &str) -> Option<Money> {
        decimal::parse(text, self.decimals).map(Money::from_minor).filter(|money| money.0.abs() <= Money::MAX.0)
    }

    /// What an amount must look like, for messages.
    pub(crate) fn expected_form(self) -> String {
        let example = self.amount(Money(40 * 10i128.pow(self.decimals)));
        format!("an amount in {} such as {example}, with at most {} decimals", self.code, self.decimals)
    }

    pub(crate) fn amount(self, money: Money) -> Amount {
        Amount { money, currency: self }
    }
}

/// Money with its currency. It displays as a plain decimal: `40.00`, `4000`, `-3.094`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    /// How much.
    pub money: Money,
    /// Of what.
    pub currency: Currency,
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut buffer, decimals) = (itoa::Buffer::new(), self.currency.decimals as usize);
        let digits = buffer.format(self.money.0.unsigned_abs());
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
        if self.money.0 < 0 {
            f.write_char('-')?;
        }
        f.write_str(if whole.is_empty() { "0" } else { whole })?;
        if decimals > 0 {
            f.write_char('.')?;
            (fraction.len()..decimals).try_for_each(|_| f.write_char('0'))?;
            f.write_str(fraction)?;
        }
        Ok(())
    }
}
