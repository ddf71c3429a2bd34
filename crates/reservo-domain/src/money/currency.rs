use std::fmt::{self, Write};

use super::{Money, decimal};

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

    /// Its three-letter code, such as `EUR`.
    pub fn code(self) -> &'static str {
        self.code
    }

    /// Reads `40`, `40.5` or `-40.50`. It is `None` with more decimals than the currency has, or past 10^12 minor units.
    pub fn parse(self, text: &str) -> Option<Money> {
        decimal::parse(text, self.decimals)
            .map(Money::from_minor)
            .filter(|money| money.minor().abs() <= Money::MAX.minor())
    }

    /// What an amount must look like, for messages.
    pub(crate) fn expected_form(self) -> String {
        let example = self.amount(Money::from_minor(40 * 10i64.pow(self.decimals)));
        format!("an amount in {} such as {example}, with at most {} decimals", self.code, self.decimals)
    }

    pub(crate) fn amount(self, money: Money) -> Amount {
        Amount { money, currency: self }
    }
}

/// Money with its currency. It displays as a plain decimal: `40.00`, `4000`, `-3.094`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    /// The number of minor units.
    pub money: Money,
    /// The currency, which decides how many decimals are shown.
    pub currency: Currency,
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = itoa::Buffer::new();
        let decimals = self.currency.decimals as usize;
        let digits = buffer.format(self.money.minor().unsigned_abs());
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
        if self.money.minor() < 0 {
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
