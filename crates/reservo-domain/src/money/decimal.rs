//! Decimal numbers without floating point.

use std::fmt;

/// Reads `12`, `-12.5` or `12.50` as a whole number of 10^-`decimals`. Digits that would be lost make it `None`.
pub(crate) fn parse(text: &str, decimals: u32) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let padding = decimals.checked_sub(u32::try_from(fraction.len()).ok()?)?;
    let mut digits = whole.chars().chain(fraction.chars());
    let value = digits.try_fold(0i64, |value, digit| value.checked_mul(10)?.checked_add(digit.to_digit(10)?.into()))?;
    (!whole.is_empty()).then_some(sign * value.checked_mul(10i64.checked_pow(padding)?)?)
}

/// A number with up to two decimals, such as a percentage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Hundredths(pub u32);

impl Hundredths {
    /// 100, as a percentage: all of it.
    pub const HUNDRED: Self = Self(10_000);

    /// Reads a percentage from 0 to 100, such as `21` or `7.7`.
    pub fn parse_percent(text: &str) -> Option<Self> {
        let hundredths = u32::try_from(parse(text.trim().trim_end_matches('%'), 2)?).ok()?;
        Some(Self(hundredths)).filter(|percent| *percent <= Self::HUNDRED)
    }

    /// Reads up to a million hours, and gives their minutes. They must be whole ones.
    pub fn parse_hours(text: &str) -> Option<u32> {
        let hundredths = u32::try_from(parse(text.trim(), 2)?).ok()?;
        (hundredths <= 100_000_000 && hundredths % 5 == 0).then(|| hundredths / 5 * 3)
    }

    /// Minutes as hours, rounded down.
    pub fn hours(minutes: u32) -> Self {
        Self(minutes.saturating_mul(5) / 3)
    }
}

/// Without trailing zeros: `21`, `7.7`, `8.25`.
impl fmt::Display for Hundredths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0 / 100, self.0 % 100) {
            (whole, 0) => write!(f, "{whole}"),
            (whole, fraction) if fraction % 10 == 0 => write!(f, "{whole}.{}", fraction / 10),
            (whole, fraction) => write!(f, "{whole}.{fraction:02}"),
        }
    }
}
