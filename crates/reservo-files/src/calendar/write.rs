use std::io::{self, Write};

use calcard::icalendar::{ICalendarEntry, ICalendarProperty};
use reservo_domain::{Booking, Busy, Email, Interval, Kind, Moment, Room, Status, Venue};

use super::own;
use crate::export::unit_numbers;

const OUT_OF_USE: &str = "Out of use";
/// RFC 5545 wants at least one component, so a calendar with no event gets this.
const UTC_ZONE: &str = "BEGIN:VTIMEZONE\r\nTZID:UTC\r\nBEGIN:STANDARD\r\nDTSTART:19700101T000000\r\n\
    TZOFFSETFROM:+0000\r\nTZOFFSETTO:+0000\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\n";

/// Writes bookings as a calendar, one at a time. Times are in UTC, so that no program has a zone to misread.
pub struct CalendarWriter<'a, W> {
    out: W,
    venue: &'a Venue,
    is_empty: bool,
}

impl<'a, W: Write> CalendarWriter<'a, W> {
    /// Begins a calendar with this name.
    ///
    /// # Errors
    ///
    /// Here and below, if writing fails.
    pub fn begin(out: W, venue: &'a Venue, name: &str) -> io::Result<Self> {
        let mut writer = Self { out, venue, is_empty: true };
        writer.out.write_all(b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Reservo//Reservo//EN\r\n")?;
        writer.text("X-WR-CALNAME", name)?;
        Ok(writer)
    }

    /// Says something about the calendar as a whole. It must come before any event.
    pub fn describe(&mut self, description: &str) -> io::Result<()> {
        self.text("X-WR-CALDESC", description)
    }

    /// Adds a booking. Its UID never changes, and its SEQUENCE rises with each change that shows.
    pub fn event(&mut self, booking: &Booking) -> io::Result<()> {
        let status = match booking.status {
            Status::Confirmed => "CONFIRMED",
            Status::Cancelled(_) => "CANCELLED",
        };
        self.begin_event(&booking.id.to_string(), booking.sequence, booking.updated_at, booking.interval, status)?;
        let known = self.venue.room_by_id(&booking.room);
        let room = known.map_or(&*booking.room, |room| &room.name);
        let location = known.filter(|room| room.site.is_some()).map(Room::location);
        let untitled = if booking.kind == Kind::Block { OUT_OF_USE } else { room };
        let number = |number: Option<u32>| number.map(|number| number.to_string());
        let (attendees, quantity) = (number(booking.attendees), number(Some(booking.quantity).filter(|it| *it > 1)));
        let extras = booking.extras.join(" ");
        let units = unit_numbers(self.venue, booking);
        let properties = [
            ("SUMMARY", Some(booking.title.as_deref().unwrap_or(untitled))),
            ("LOCATION", location.as_deref().or(Some(room))),
            (own::ROOM, Some(&booking.room)),
            (own::KIND, (booking.kind == Kind::Block).then_some(booking.kind.as_str())),
            (own::TITLE, booking.title.as_deref()),
            (own::MEMBER, booking.holder.member().map(|member| member.email.as_str())),
            (own::GUEST, booking.holder.guest()),
            (own::GUEST_EMAIL, booking.holder.guest_email().map(Email::as_str)),
            (own::ATTENDEES, attendees.as_deref()),
            (own::QUANTITY, quantity.as_deref()),
            (own::UNIT, units.as_deref()),
            (own::EXTRAS, Some(&*extras).filter(|extras| !extras.is_empty())),
        ];
        for (name, value) in properties {
            value.map_or(Ok(()), |value| self.text(name, value))?;
        }
        self.out.write_all(b"END:VEVENT\r\n")
    }

    /// Adds a time at which a room is taken. Its UID is made of the room and the time, and so tells nothing more.
    pub fn busy(&mut self, room: &Room, busy: &Busy) -> io::Result<()> {
        let start = busy.interval.start();
        let id = format!("busy-{}-{}-{}", room.id, start.seconds(), busy.interval.end().seconds());
        // When it was made is not told, and the present time would change the feed with each request.
        self.begin_event(&id, 0, Moment::from_seconds(0), busy.interval, "CONFIRMED")?;
        self.text(
            "SUMMARY",
            if busy.kind == Kind::Block { OUT_OF_USE } else { busy.name.as_deref().unwrap_or("Busy") },
        )?;
        self.text("LOCATION", &room.location())?;
        self.out.write_all(b"END:VEVENT\r\n")
    }

    fn begin_event(
        &mut self,
        id: &str,
        sequence: u32,
        stamp: Moment,
        interval: Interval,
        status: &str,
    ) -> io::Result<()> {
        let [stamp, start, end] =
            [stamp, interval.start(), interval.end()].map(|it| it.timestamp().strftime("%Y%m%dT%H%M%SZ"));
        self.is_empty = false;
        self.out.write_all(b"BEGIN:VEVENT\r\n")?;
        self.text("UID", &format!("{id}@reservo"))?;
        write!(
            self.out,
            "SEQUENCE:{sequence}\r\nDTSTAMP:{stamp}\r\nDTSTART:{start}\r\nDTEND:{end}\r\nSTATUS:{status}\r\n"
        )
    }

    /// Ends the calendar.
    pub fn finish(mut self) -> io::Result<W> {
        if self.is_empty {
            self.out.write_all(UTC_ZONE.as_bytes())?;
        }
        self.out.write_all(b"END:VCALENDAR\r\n")?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Escaped and folded.
    fn text(&mut self, name: &str, value: &str) -> io::Result<()> {
        let mut line = String::new();
        let entry = ICalendarEntry::new(ICalendarProperty::Other(name.to_owned())).with_value(value.to_owned());
        entry.write_to(&mut line).map_err(io::Error::other)?;
        self.out.write_all(line.as_bytes())
    }
}
