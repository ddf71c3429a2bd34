//! The least that a booking server can do: one hourly rate, a check for overlap, and a transaction for each booking.

use std::sync::{Arc, Mutex};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The same as in Reservo.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CENTS_PER_HOUR: i64 = 3000;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize, JsonSchema)]
pub struct Wish {
    room: String,
    start: String,
    duration_minutes: i64,
    member: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    id: i64,
    room: String,
    start: String,
    end: String,
    total: String,
    bookable: bool,
}

#[derive(Clone)]
pub struct Rooms(Arc<Mutex<Connection>>, TimeZone);

impl Rooms {
    /// Opens the file that the first argument names.
    pub fn open() -> Result<Self> {
        let database = Connection::open(std::env::args().nth(1).ok_or("name a database file")?)?;
        database.execute_batch(include_str!("../../schema.sql"))?;
        Ok(Self(Arc::new(database.into()), TimeZone::get("Europe/Berlin")?))
    }

    pub fn quote(&self, wish: Wish) -> Result<Answer> {
        let (start, end) = self.times(&wish)?;
        let bookable = is_free(&*self.0.lock().map_err(|_| "poisoned")?, &wish.room, start, end)?;
        Ok(self.answer(0, wish, (start, end), bookable))
    }

    pub fn book(&self, wish: Wish) -> Result<Answer> {
        let ((start, end), database) = (self.times(&wish)?, self.0.lock().map_err(|_| "poisoned")?);
        database.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
        let row = (&wish.room, start.as_second(), end.as_second(), &wish.member);
        let id = match is_free(&database, &wish.room, start, end)? {
            true => Some(database.prepare_cached("INSERT INTO bookings VALUES (NULL, ?, ?, ?, ?)")?.insert(row)?),
            false => None,
        };
        database.prepare_cached("COMMIT")?.execute([])?;
        Ok(self.answer(id.ok_or("the room is taken")?, wish, (start, end), true))
    }

    fn times(&self, wish: &Wish) -> Result<(Timestamp, Timestamp)> {
        let start = self.1.to_timestamp(wish.start.parse()?)?;
        Ok((start, start.checked_add(SignedDuration::from_mins(wish.duration_minutes))?))
    }

    fn answer(&self, id: i64, wish: Wish, (start, end): (Timestamp, Timestamp), bookable: bool) -> Answer {
        let local = |time: Timestamp| time.display_with_offset(self.1.to_offset(time)).to_string();
        let cents = CENTS_PER_HOUR * wish.duration_minutes / 60;
        let total = format!("{}.{:02}", cents / 100, cents % 100);
        Answer { id, room: wish.room, start: local(start), end: local(end), total, bookable }
    }
}

fn is_free(database: &Connection, room: &str, start: Timestamp, end: Timestamp) -> Result<bool> {
    let mut last = database
        .prepare_cached("SELECT ends FROM bookings WHERE room = ? AND starts < ? ORDER BY starts DESC LIMIT 1")?;
    let last_end: Option<i64> = last.query_row((room, end.as_second()), |row| row.get(0)).optional()?;
    Ok(last_end <= Some(start.as_second()))
}
