//! Arguments that several operations take.

use reservo_domain::jiff::civil::Date;
use reservo_domain::{
    AccountHolder, Company, Customer, Desk, Error, Hundredths, Member, Moment, Money, Period, Result, Rule, Update,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    #[default]
    One,
    Following,
    All,
}

impl From<Scope> for reservo_domain::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::One => Self::One,
            Scope::Following => Self::Following,
            Scope::All => Self::All,
        }
    }
}

pub(crate) fn period(
    desk: &Desk,
    start: Option<&str>,
    end: Option<&str>,
    duration_minutes: Option<u32>,
) -> Result<Period> {
    let start = start.map(|text| desk.read_time("start", text)).transpose()?;
    Ok(Period { start, end: end.map(|text| desk.read_time("end", text)).transpose()?, duration_minutes })
}

pub(crate) fn bounds(desk: &Desk, from: Option<&str>, to: Option<&str>) -> Result<(Option<Moment>, Option<Moment>)> {
    Ok((from.map(|text| desk.read_from(text)).transpose()?, to.map(|text| desk.read_to(text)).transpose()?))
}

pub(crate) fn money(desk: &Desk, argument: &'static str, text: Option<&String>) -> Result<Option<Money>> {
    text.map(|text| desk.read_money(argument, text)).transpose()
}

pub(crate) fn member(desk: &Desk, name: Option<&String>) -> Result<Option<Member>> {
    name.map(|name| desk.named_member(name)).transpose()
}

pub(crate) fn company(desk: &Desk, name: Option<&String>) -> Result<Option<Company>> {
    name.map(|name| desk.named_company(name)).transpose()
}

/// Whose account `member` or `company` names, if either is given.
pub(crate) fn account_holder<'a>(
    member: Option<&'a Member>,
    company: Option<&'a Company>,
) -> Result<Option<AccountHolder<'a>>> {
    match (member, company) {
        (Some(_), Some(_)) => Err(Error::argument("company", "cannot go with `member`. Give only one of them")),
        (member, company) => Ok(member.map(AccountHolder::Member).or(company.map(AccountHolder::Company))),
    }
}

/// Hours, as minutes.
pub(crate) fn hours(argument: &'static str, hours: Option<f64>) -> Result<Option<u32>> {
    let problem = "must be from 0 to 1000000, and make whole minutes with at most two decimals, as 1.5 does";
    hours
        .map(|hours| Hundredths::parse_hours(&hours.to_string()).ok_or_else(|| Error::argument(argument, problem)))
        .transpose()
}

/// The day in `from`. `now` is none, since as a day it would reach back to midnight.
pub(crate) fn first_day(desk: &Desk, from: Option<&String>) -> Result<Option<Date>> {
    from.filter(|from| !from.trim().eq_ignore_ascii_case("now")).map(|from| desk.read_day("from", from)).transpose()
}

/// Whom `member` or `guest` names, if either is given.
pub(crate) fn customer<'a>(member: Option<&'a Member>, guest: Option<&'a String>) -> Result<Option<Customer<'a>>> {
    match (member, guest) {
        (Some(_), Some(_)) => Err(Error::argument("guest", "cannot go with `member`. Give only one of them")),
        (Some(member), None) => Ok(Some(Customer::Member(member))),
        (None, guest) => Ok(guest.map(|name| Customer::Guest(Some(name)))),
    }
}

/// The rule in `repeat`, and the dates in `except`.
pub(crate) fn series(desk: &Desk, repeat: Option<&String>, except: &[String]) -> Result<(Option<Rule>, Vec<Date>)> {
    let rule = repeat.map(|text| desk.read_rule(text)).transpose()?;
    Ok((rule, except.iter().map(|text| desk.read_day("except", text)).collect::<Result<_>>()?))
}

/// A value that is given, named in `clear`, or neither.
pub(crate) fn update<T>(argument: &'static str, given: Option<T>, is_cleared: bool) -> Result<Update<T>> {
    match (given, is_cleared) {
        (Some(_), true) => Err(Error::argument(argument, "is both given and named in `clear`. Choose one")),
        (None, true) => Ok(Update::Clear),
        (given, false) => Ok(given.into()),
    }
}
