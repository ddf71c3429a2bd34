//! The units of a room, and how people name one.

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
        let key = text::name_key(given);
        let by_name = (1..).zip(&self.unit_names).find(|(_, name)| text::name_key(name) == key);
        match by_name.map(|(number, _)| number).or_else(|| key.parse().ok()) {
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

    /// The number of the one unit that the booking takes, if it is a block that leaves the room's other units in use.
    pub(crate) fn unit_blocked_by(&self, booking: &Booking) -> Option<u32> {
        let [unit] = &booking.units[..] else { return None };
        (booking.kind == Kind::Block && unit.room == self.id && self.count > Some(1)).then_some(unit.number)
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
