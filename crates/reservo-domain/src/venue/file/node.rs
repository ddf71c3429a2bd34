//! Typed access to a TOML document, where each mistake knows its line. Numbers stay text until they are decimals.

use std::fmt::Display;
use std::ops::RangeInclusive;

use toml::de::{DeTable, DeValue};

use crate::money::decimal;
use crate::{Currency, Hundredths, Money, text};

const MAX_SOURCE_BYTES: usize = 1 << 20;

pub(super) type Result<T> = std::result::Result<T, VenueError>;

/// A mistake in a venue file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct VenueError {
    /// Where, from 1.
    pub line: usize,
    /// What is wrong, and what would be right.
    pub problem: String,
}

impl VenueError {
    fn at(source: &str, offset: usize, problem: String) -> Self {
        Self { line: 1 + source.bytes().take(offset).filter(|byte| *byte == b'\n').count(), problem }
    }
}

pub(super) fn parse_document(source: &str) -> Result<DeValue<'_>> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(VenueError::at(source, 0, "a venue file may have at most 1 MiB".into()));
    }
    DeTable::parse(source).map(|table| DeValue::Table(table.into_inner())).map_err(|error| {
        let mut mistake = VenueError::at(source, error.span().map_or(0, |span| span.start), String::new());
        let line = text::echo(source.lines().nth(mistake.line - 1).unwrap_or_default());
        mistake.problem = format!("this is not valid TOML ({}): {line}", error.message());
        mistake
    })
}

/// A value, with the place where it stands.
#[derive(Clone)]
pub(super) struct Node<'a> {
    source: &'a str,
    offset: usize,
    pub path: String,
    value: &'a DeValue<'a>,
}

impl<'a> Node<'a> {
    pub(super) fn root(source: &'a str, value: &'a DeValue<'a>) -> Self {
        Self { source, offset: 0, path: String::new(), value }
    }

    pub(super) fn mistake(&self, problem: impl Display) -> VenueError {
        let subject = if self.path.is_empty() { "the venue".into() } else { format!("`{}`", text::echo(&self.path)) };
        VenueError::at(self.source, self.offset, format!("{subject} {problem}"))
    }

    pub(super) fn must_be(&self, expected: impl Display) -> VenueError {
        self.mistake(format!("must be {expected}, not {}", text::echo(&self.to_text())))
    }

    /// The value in one spelling, for messages and comparisons.
    pub(super) fn to_text(&self) -> String {
        let join = |items: Vec<String>| items.join(", ");
        match self.value {
            DeValue::String(text) => format!("{text:?}"),
            DeValue::Array(_) => format!("[{}]", join(self.list().iter().flatten().map(Self::to_text).collect())),
            DeValue::Table(_) => {
                let pair = |(key, node): &(&str, Self)| format!("{key} = {}", node.to_text());
                format!("{{ {} }}", join(self.entries().iter().flatten().map(pair).collect()))
            }
            _ => self.scalar(),
        }
    }

    /// A string's contents, or a number, date or flag as it was written.
    pub(super) fn scalar(&self) -> String {
        match self.value {
            DeValue::String(text) => text.trim().to_owned(),
            DeValue::Integer(integer) => integer.to_string(),
            DeValue::Float(float) => float.as_str().to_owned(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(date) => date.to_string(),
            DeValue::Array(_) | DeValue::Table(_) => String::new(),
        }
    }

    pub(super) fn text(&self, max_chars: usize) -> Result<String> {
        let text = Some(text::one_line(&self.scalar())).filter(|text| (1..=max_chars).contains(&text.chars().count()));
        text.ok_or_else(|| self.must_be(format!("text of 1 to {max_chars} characters")))
    }

    pub(super) fn flag(&self) -> Result<bool> {
        self.scalar().to_lowercase().parse().map_err(|_| self.must_be("true or false"))
    }

    fn scaled(&self, decimals: u32, range: &RangeInclusive<u32>) -> Option<u32> {
        let scale = 10u32.pow(decimals);
        let number = u32::try_from(decimal::parse(&self.scalar(), decimals)?).ok()?;
        (range.start() * scale..=range.end() * scale).contains(&number).then_some(number)
    }

    pub(super) fn whole(&self, range: RangeInclusive<u32>) -> Result<u32> {
        self.scaled(0, &range)
            .ok_or_else(|| self.must_be(format!("a whole number from {} to {}", range.start(), range.end())))
    }

    pub(super) fn hundredths(&self, max: u32) -> Result<Hundredths> {
        let number = self.scaled(2, &(0..=max)).map(Hundredths);
        number.ok_or_else(|| self.must_be(format!("a number from 0 to {max} with at most two decimals")))
    }

    /// Hours, as minutes.
    pub(super) fn hours(&self, max: u32) -> Result<u32> {
        let hundredths = self.hundredths(max)?.0;
        (hundredths % 5 == 0).then_some(hundredths * 3 / 5).ok_or_else(|| self.must_be("hours that make whole minutes"))
    }

    pub(super) fn money(&self, currency: Currency) -> Result<Money> {
        let money = currency.parse(&self.scalar()).filter(|money| *money >= Money::ZERO);
        money.ok_or_else(|| self.must_be(format!("{} and no minus sign", currency.expected_form())))
    }

    /// The index of the name that this value gives, in any letter case.
    pub(super) fn one_of(&self, kind: &str, names: &[&str]) -> Result<usize> {
        self.index_of(&self.scalar(), kind, names)
    }

    pub(super) fn index_of(&self, name: &str, kind: &str, names: &[&str]) -> Result<usize> {
        let key = text::name_key(name);
        names.iter().position(|known| text::name_key(known) == key).ok_or_else(|| {
            let near = text::nearest_names(name, names.iter().copied()).join(", ");
            self.mistake(format!("names the unknown {kind} \"{}\". The nearest are: {near}", text::echo(name)))
        })
    }

    pub(super) fn list(&self) -> Result<Vec<Self>> {
        let items = self.value.as_array().ok_or_else(|| self.must_be("a list in [brackets]"))?;
        Ok(items.iter().map(|item| Self { offset: item.span().start, value: item.get_ref(), ..self.clone() }).collect())
    }

    /// Reads each item of a list that may have at most so many.
    pub(super) fn each<T>(&self, max: usize, read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        match self.list()? {
            items if items.len() > max => Err(self.mistake(format!("may have at most {max} entries"))),
            items => items.iter().map(read).collect(),
        }
    }

    /// A table's keys and values, in the file's order.
    pub(super) fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        let DeValue::Table(table) = self.value else { return Err(self.must_be("a table")) };
        let mut entries = Vec::new();
        for (key, value) in table {
            let name: &str = key.get_ref();
            let path = if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) };
            entries.push((name, Self { source: self.source, offset: key.span().start, path, value: value.get_ref() }));
        }
        entries.sort_by_key(|(_, node)| node.offset);
        Ok(entries)
    }

    pub(super) fn is_table(&self) -> bool {
        self.value.is_table()
    }

    /// A table whose keys are the ids of rooms, tiers or extras.
    pub(super) fn named_entries(&self, max: usize) -> Result<Vec<(&'a str, Self)>> {
        let (entries, mut seen) = (self.entries()?, std::collections::HashSet::new());
        if entries.len() > max {
            return Err(self.mistake(format!("may have at most {max} entries")));
        }
        for (id, node) in &entries {
            if !(1..=64).contains(&id.chars().count()) || !id.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
                return Err(node.mistake("needs an id of 1 to 64 letters, digits, `-` and `_`"));
            }
            if !seen.insert(text::name_key(id)) {
                return Err(node.mistake("differs from an earlier id only in letter case"));
            }
        }
        Ok(entries)
    }

    /// A table that may have only these keys.
    pub(super) fn fields(&self, known: &[&str]) -> Result<Fields<'a>> {
        let entries = self.entries()?;
        if let Some((key, node)) = entries.iter().find(|(key, _)| !known.contains(key)) {
            let keys = known.join(", ");
            let move_up = "Keys of the whole venue go above the first [table]";
            let problem = match (text::meant_key(key, known), super::VENUE_KEYS.contains(key)) {
                (Some(meant), true) => format!("is not a key here. Did you mean `{meant}`? {move_up}"),
                (Some(meant), false) => format!("is not a known key. Did you mean `{meant}`?"),
                (None, true) => format!("is not a key here. {move_up}. The keys here are: {keys}"),
                (None, false) => format!("is not a known key. The keys here are: {keys}"),
            };
            return Err(node.mistake(problem));
        }
        Ok(Fields { table: self.clone(), entries })
    }
}

pub(super) struct Fields<'a> {
    table: Node<'a>,
    entries: Vec<(&'a str, Node<'a>)>,
}

impl<'a> Fields<'a> {
    pub(super) fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    pub(super) fn required(&self, key: &str) -> Result<&Node<'a>> {
        self.get(key).ok_or_else(|| self.table.mistake(format!("needs `{key}`")))
    }

    pub(super) fn optional<T>(&self, key: &str, read: impl FnOnce(&Node<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}
