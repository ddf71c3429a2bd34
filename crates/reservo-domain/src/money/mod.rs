//! Amounts, percentages and tax. No floating point is used.

mod currency;
pub(crate) mod decimal;
mod tax;

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};

pub use currency::{Amount, Currency};
pub use decimal::Hundredths;
pub use tax::{Owed, Tax};

/// Whole minor units of the venue's currency.
///
/// Each stored amount fits 64 bits and sums are taken in 128, so arithmetic cannot overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Money(i128);

impl Money {
    /// No money at all.
    pub const ZERO: Self = Self(0);
    /// The most that one rate, charge or booking may come to.
    pub(crate) const MAX: Self = Self(1_000_000_000_000);

    /// From cents, or whatever the currency's smallest unit is.
    pub const fn from_minor(minor: i64) -> Self {
        Self(minor as i128)
    }

    /// The number of cents, or whatever the currency's smallest unit is.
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

    pub(crate) fn times(self, factor: impl Into<i128>) -> Self {
        Self(self.0 * factor.into())
    }

    pub(crate) fn at_least_zero(self) -> Self {
        self.max(Self::ZERO)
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

impl Neg for Money {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}
