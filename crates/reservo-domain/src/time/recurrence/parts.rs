//! A rule's text as `NAME=value` parts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::text;

const MAX_RULE_BYTES: usize = 500;

const DEFAULTS: [&str; 2] = ["INTERVAL=1", "WKST=MO"];

/// In the order in which they are written out.
const NAMES: [&str; 14] = [
    "FREQ",
    "INTERVAL",
    "COUNT",
    "UNTIL",
    "BYDAY",
    "BYMONTHDAY",
    "BYYEARDAY",
    "BYWEEKNO",
    "BYMONTH",
    "BYSETPOS",
    "WKST",
    "BYHOUR",
    "BYMINUTE",
    "BYSECOND",
];

#[derive(Clone, Debug)]
pub(super) struct Parts(BTreeMap<usize, String>);

impl Parts {
    pub(super) fn parse(rule: &str) -> Result<Self, String> {
        if rule.len() > MAX_RULE_BYTES {
            return Err(format!("is longer than {MAX_RULE_BYTES} characters"));
        }
        let rule = rule.to_ascii_uppercase().replace(char::is_whitespace, "");
        // Some calendar programs add parts of their own.
        let is_private = |part: &str| part.starts_with("X-");
        let mut parts = BTreeMap::new();
        for part in rule.trim_start_matches("RRULE:").split(';').filter(|part| !part.is_empty() && !is_private(part)) {
            let known = part.split_once('=').and_then(|(name, value)| Some((index_of(name)?, value)));
            let (index, value) = known.filter(|(_, value)| value.is_ascii() && !value.is_empty()).ok_or_else(|| {
                format!("is no RFC 5545 rule such as FREQ=WEEKLY;COUNT=4: \"{}\" is unknown", text::echo(part))
            })?;
            if parts.insert(index, value.to_owned()).is_some() {
                return Err(format!("has {} twice", NAMES[index]));
            }
        }
        Ok(Self(parts))
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&index_of(name)?).map(String::as_str)
    }

    pub(super) fn positive(&self, name: &str) -> Result<Option<u16>, String> {
        let number = |value: &str| value.parse().ok().filter(|number| *number > 0);
        self.get(name).map(|value| number(value).ok_or(format!("needs {name} to be from 1 to 65535"))).transpose()
    }

    /// A part's items, or none if it is left out. `form` says what `read` accepts.
    pub(super) fn list<T>(&self, name: &str, form: &str, read: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, String> {
        let item = |item| read(item).ok_or_else(|| format!("needs {name} to be {form}, not \"{}\"", text::echo(item)));
        self.get(name).into_iter().flat_map(|list| list.split(',')).map(item).collect()
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |(index, value): (&usize, &String)| {
            let items: BTreeSet<&str> = value.split(',').map(|item| item.trim_start_matches('+')).collect();
            format!("{}={}", NAMES[*index], Vec::from_iter(items).join(","))
        };
        let parts: Vec<_> = self.0.iter().map(spell).filter(|part| !DEFAULTS.contains(&&**part)).collect();
        f.write_str(&parts.join(";"))
    }
}

fn index_of(name: &str) -> Option<usize> {
    NAMES.iter().position(|known| *known == name)
}
