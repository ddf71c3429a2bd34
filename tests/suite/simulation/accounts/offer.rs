//! The venues that this story switches between. Their rates never change, but their fees, hours and free uses do.

use fastrand::Rng;

use crate::simulation::card::rounded;
use crate::support::Plan;

/// The last two have a monthly fee.
pub const TIERS: [&str; 4] = ["flex", "plus", "resident", "studio"];
pub const ROOMS: [&str; 7] = ["loft", "loft", "nook", "hall", "seat", "seat", "booth"];
/// In hundredths of a percent.
pub const TAX: i128 = 2300;

/// One version of the venue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    /// The included hours of each tier.
    hours: [u32; 4],
    /// The monthly fee of each tier, in cents.
    fees: [i128; 4],
    free_uses: u32,
}

impl Offer {
    pub const FIRST: Self = Self { hours: [1, 2, 5, 3], fees: [0, 0, 30_000, 10_001], free_uses: 2 };

    /// The same venue with one thing changed.
    pub fn varied(self, random: &mut Rng) -> Self {
        let mut other = self;
        while other == self {
            match random.u8(..7) {
                0..3 => other.hours[random.usize(..4)] = random.u32(..6),
                3..6 => other.fees[random.usize(2..4)] = [0, 7777, 12_345, 20_000, 31_000][random.usize(..5)],
                _ => other.free_uses = random.u32(..4),
            }
        }
        other
    }

    pub fn minutes(self, tier: &str) -> u32 {
        60 * self.hours[place(tier)]
    }

    /// Before tax.
    pub fn fee(self, tier: &str) -> i128 {
        self.fees[place(tier)]
    }

    pub fn free_uses(self, tier: &str, room: &str) -> u32 {
        if ["seat", "booth"].contains(&room) && ["flex", "studio"].contains(&tier) { self.free_uses } else { 0 }
    }

    pub fn toml(self) -> String {
        let tier = |id| {
            let fee = self.fee(id);
            format!("included_hours = {}\nmonthly_fee = {}.{:02}", self.hours[place(id)], fee / 100, fee % 100)
        };
        let uses = format!("free_uses = {{ flex = {0}, studio = {0} }}", self.free_uses);
        let uses = if self.free_uses == 0 { "" } else { &uses };
        let tables = format!(
            "[tiers.resident]\n{}\n[tiers.studio]\n{}\n\
             [rooms.hall]\ncapacity = 40\nhourly_rate = 70\nincluded_weight = 2\ndeposit = 200\n\
             [rooms.seat]\ncapacity = 1\nhourly_rate = 5\ncount = 3\n{uses}\n\
             [rooms.booth]\ncapacity = 1\nhourly_rate = 7\nincluded_weight = 0\n{uses}",
            tier("resident"),
            tier("studio"),
        );
        Plan { top: "tax_percent = 23", flex: &tier("flex"), plus: &tier("plus"), tables: &tables, ..Plan::default() }
            .toml()
    }
}

fn place(tier: &str) -> usize {
    TIERS.iter().position(|it| *it == tier).unwrap()
}

pub fn deposit(room: &str) -> i128 {
    if room == "hall" { 20_000 } else { 0 }
}

/// Whether allowances, pools and packs apply to the room.
pub fn takes_minutes(room: &str) -> bool {
    room != "booth"
}

/// The included minutes that cover so many of the room's.
pub fn weighted(room: &str, minutes: u32) -> u32 {
    if room == "hall" { 2 * minutes } else { minutes }
}

/// What so many minutes of a room cost, tax included, if they get so many included ones.
pub fn total(room: &str, tier: &str, minutes: u32, included_minutes: u32) -> i128 {
    let hourly = match room {
        "loft" => 4800,
        "nook" => 1200,
        "hall" => 7000,
        "seat" => 500,
        _ => 700,
    };
    let list = rounded(hourly * i128::from(minutes), 60);
    let rest = list - rounded(list * i128::from(included_minutes), weighted(room, minutes).into());
    with_tax(if tier == "plus" { rest - rounded(rest, 4) } else { rest })
}

pub fn with_tax(net: i128) -> i128 {
    net + rounded(net * TAX, 10_000)
}
