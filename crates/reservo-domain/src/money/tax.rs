use std::iter::Sum;
use std::ops::{Add, Neg, Sub};

use super::{Hundredths, Money};

/// A tax rate, and whether the prices that it applies to already contain it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tax {
    /// The rate, such as 21.
    pub percent: Hundredths,
    /// Whether prices contain the tax. Otherwise it is added to them.
    pub is_included: bool,
}

impl Tax {
    /// The tax that is added to a price, or contained in it.
    pub(crate) fn on(self, price: Money) -> Money {
        if self.is_included { Owed::containing(price, self.percent).tax } else { price.percent(self.percent) }
    }

    /// A price as it would be quoted under this rule, given whether it contains the tax as it stands.
    pub(crate) fn restate(self, price: Money, contains_tax: bool) -> Money {
        match (contains_tax, self.is_included) {
            (true, false) => price - Owed::containing(price, self.percent).tax,
            (false, true) => price + price.percent(self.percent),
            (true, true) | (false, false) => price,
        }
    }
}

/// A sum on a bill. A credit is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Owed {
    /// The sum, tax included.
    pub total: Money,
    /// The part of the total that is tax.
    pub tax: Money,
}

impl Owed {
    /// A total that contains tax at this rate.
    pub(crate) fn containing(total: Money, percent: Hundredths) -> Self {
        Self { total, tax: total.share(percent.0, Hundredths::HUNDRED.0 + percent.0) }
    }
}

impl Add for Owed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, tax: self.tax + other.tax }
    }
}

impl Neg for Owed {
    type Output = Self;

    fn neg(self) -> Self {
        Self { total: -self.total, tax: -self.tax }
    }
}

impl Sub for Owed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Sum for Owed {
    fn sum<I: Iterator<Item = Self>>(sums: I) -> Self {
        sums.fold(Self::default(), Add::add)
    }
}
