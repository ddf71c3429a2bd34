//! What things are known by. An address or a name may change, and an id never does.

use std::fmt::{self, Write};
use std::ops::Deref;
use std::sync::Arc;

/// Identifies a member, whatever their address. Members are numbered from 1 in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MemberId(pub i64);

/// Identifies a company, whatever its name. Companies are numbered from 1 in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CompanyId(pub i64);

/// Identifies a pack of hours. Packs are numbered from 1 in the order in which they were granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PackId(pub i64);

/// Defines the id of something that is a table in the venue file. It is cheap to clone, and reads as its text.
macro_rules! key_in_the_venue_file {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(Arc<str>);

        impl From<&str> for $name {
            fn from(key: &str) -> Self {
                Self(key.into())
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, key: &&str) -> bool {
                *self.0 == **key
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

key_in_the_venue_file! {
    /// Identifies a room by its key in the venue file, such as `focus` in `[rooms.focus]`.
    RoomId
}

key_in_the_venue_file! {
    /// Identifies a tier by its key in the venue file, such as `pro` in `[tiers.pro]`.
    TierId
}

/// Crockford's base 32, which leaves out the letters that people confuse.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const MASK: u64 = (1 << 40) - 1;
const MIX: u64 = 0x9E_3779_B97F;
const UNMIX: u64 = inverse(MIX);

/// Names a booking with eight characters, such as `K7M2Q9XD`. A series has the id of its first booking.
///
/// Inside is a 40-bit number that a ledger may hand out in rising order, so that storing a booking appends. The
/// characters are a fixed shuffle of it: neighbours look unrelated, and a slip of the pen hits no other booking.
/// Stored ids depend on the shuffle, so it can never change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BookingId(u64);

impl BookingId {
    /// The id with this number, of which the low 40 bits count.
    pub const fn from_number(number: i64) -> Self {
        Self(number.cast_unsigned() & MASK)
    }

    /// The number that a ledger stores.
    pub const fn number(self) -> i64 {
        self.0.cast_signed()
    }

    /// Reads an id in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| text.len() == 8)?;
        let shuffled = text.bytes().try_fold(0, |number, letter| {
            let letter = match letter.to_ascii_uppercase() {
                b'O' => b'0',
                b'I' | b'L' => b'1',
                letter => letter,
            };
            Some(number << 5 | ALPHABET.iter().position(|known| *known == letter)? as u64)
        })?;
        Some(Self(times(fold(times(fold(shuffled), UNMIX)), UNMIX)))
    }
}

impl fmt::Display for BookingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shuffled = fold(times(fold(times(self.0, MIX)), MIX));
        (0..8).rev().try_for_each(|place| f.write_char(ALPHABET[(shuffled >> (5 * place) & 31) as usize].into()))
    }
}

impl fmt::Debug for BookingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

const fn times(number: u64, odd: u64) -> u64 {
    number.wrapping_mul(odd) & MASK
}

/// Its own inverse on 40 bits.
const fn fold(number: u64) -> u64 {
    number ^ number >> 20
}

/// Newton's method: each round doubles the number of right bits, from three.
const fn inverse(odd: u64) -> u64 {
    let (mut inverse, mut round) = (odd, 0);
    while round < 4 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        round += 1;
    }
    inverse
}
