//! The units of a room, and how people name one.

use std::collections::BTreeSet;

use crate::{Booking, Error, Kind, Result, Room, RoomId, text};

/// The smallest thing that can be occupied. Conflicts are only ever about units.
///
/// A plain room is one, a room with a `count` has so many, and a joined room is its parts' units.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Unit {
    /// The room that it belongs to.
    pub room: RoomId,
    /// Its number there, from 1.
    pub number: u32,
}

impl Room {
    /// The name of the unit with this number, if the room's units have names.
    pub fn unit_name(&self, number: u32) -> Option<&str> {
        self.unit_names.get(number.checked_sub(1)? as usize).map(String::as_str)
    }

    /// The number of the unit that has this name in any letter case.
    fn number_called(&self, name: &str) -> Option<u32> {
        if self.unit_names.is_empty() {
            return None;
        }
        let key = text::name_key(name);
        (1..).zip(&self.unit_names).find(|(_, name)| text::name_key(name) == key).map(|(number, _)| number)
    }

    /// The number that a unit of the room as it was has now, unless its name was taken off the list.
    ///
    /// A unit follows its name. One whose name is gone was only renamed if the list is no shorter, and its place has a
    /// name that is new.
    pub(crate) fn successor_of(&self, old: &Self, number: u32) -> Option<u32> {
        let name =
            old.unit_name(number).filter(|name| !self.unit_names.is_empty() && self.unit_name(number) != Some(name));
        let Some(name) = name else { return Some(number) };
        self.number_called(name).or_else(|| {
            let is_new_name = old.number_called(self.unit_name(number)?).is_none();
            (is_new_name && self.unit_names.len() >= old.unit_names.len()).then_some(number)
        })
    }

    /// The units that a file's cell names, in order: one by its name, or several by their numbers.
    pub(crate) fn units_listed(&self, cell: &str) -> Vec<Unit> {
        let numbers: BTreeSet<u32> = match self.number_called(cell) {
            Some(number) => [number].into(),
            None => cell.split_whitespace().map(str::parse).collect::<std::result::Result<_, _>>().unwrap_or_default(),
        };
        let known = numbers.into_iter().filter(|number| (1..=self.count.unwrap_or(0)).contains(number));
        known.map(|number| Unit { room: self.id.clone(), number }).collect()
    }

    /// The number of the unit that a request for this quantity picks, by its number or by its name in any letter case.
    pub(crate) fn pick_unit(&self, given: Option<&str>, quantity: u32) -> Result<Option<u32>> {
        let Some(given) = given else { return Ok(None) };
        let invalid = |problem: String| Err(Error::argument("unit", problem));
        let Some(count) = self.count else {
            return invalid(format!("is for rooms that have a `count`, and {} has none. Leave it out", self.name));
        };
        if quantity > 1 {
            return invalid(format!("picks one, so `quantity` must be 1, not {quantity}. Book each unit by itself"));
        }
        match self.number_called(given).or_else(|| text::name_key(given).parse().ok()) {
            Some(number) if (1..=count).contains(&number) => Ok(Some(number)),
            _ if self.unit_names.is_empty() => {
                invalid(format!("must be a number from 1 to {count} for {}, not \"{}\"", self.name, text::echo(given)))
            }
            _ => invalid(format!(
                "must be a number from 1 to {count} or the name of a unit of {}, not \"{}\". The nearest are: {}",
                self.name,
                text::echo(given),
                text::nearest_names(given, self.unit_names.iter().map(String::as_str)).join(", ")
            )),
        }
    }

    /// What a message calls the unit with this number or, without one, the whole room.
    pub(crate) fn describe(&self, unit: Option<u32>) -> String {
        match unit.map(|number| (number, self.unit_name(number))) {
            None => self.name.clone(),
            Some((_, Some(name))) => format!("{name} in {}", self.name),
            Some((number, None)) => format!("Number {number} in {}", self.name),
        }
    }

    /// The unit with this number or, without one, all of them. Each comes with its buffer.
    pub(crate) fn units_or_only(&self, unit: Option<u32>) -> &[(Unit, u32)] {
        let Some(number) = unit else { return &self.units };
        self.units.get((number as usize).saturating_sub(1)..number as usize).unwrap_or_default()
    }

    /// Whether something of this kind that takes so many of its units is a block that leaves the others in use.
    pub fn is_block_of_one(&self, kind: Kind, units: usize) -> bool {
        kind == Kind::Block && units == 1 && self.count > Some(1)
    }

    /// The number of the one unit that the booking takes, if it is a block that leaves the room's other units in use.
    pub fn unit_blocked_by(&self, booking: &Booking) -> Option<u32> {
        let unit = booking.units.first().filter(|unit| unit.room == self.id)?;
        self.is_block_of_one(booking.kind, booking.units.len()).then_some(unit.number)
    }

    /// Those of these units that it has, each with its buffer.
    pub(crate) fn units_among<'r>(&'r self, units: &[Unit]) -> impl Iterator<Item = &'r (Unit, u32)> {
        let place = |unit: &Unit| self.units.binary_search_by(|(own, _)| own.cmp(unit)).ok();
        units.iter().filter_map(place).map(|place| &self.units[place])
    }

    /// How many of its units a booking of this quantity takes.
    pub(crate) fn units_needed(&self, quantity: u32) -> usize {
        if self.count.is_some() { quantity as usize } else { self.units.len() }
    }
}
