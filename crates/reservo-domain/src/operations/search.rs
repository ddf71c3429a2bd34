//! Searching for a free room.

use super::{Desk, request};
use crate::planning::{MAX_BLOCK_MINUTES, Search};
use crate::time::DailyHours;
use crate::{Customer, Error, Found, Interval, MAX_BOOKING_MINUTES, Member, Moment, Result, Room, Weekly, text};

/// What to look for. Start from [`new`](Self::new), and set what else is needed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SearchRequest<'a> {
    /// How long the booking is to be.
    pub duration_minutes: u32,
    /// From when. The default is now.
    pub from: Option<Moment>,
    /// Until when. The default is 14 days on, and the most is 366.
    pub to: Option<Moment>,
    /// Only in these hours of each day, such as `08:00-12:00`.
    pub hours: Option<&'a str>,
    /// For how many people.
    pub attendees: Option<u32>,
    /// How many of a room with a `count`.
    pub quantity: Option<u32>,
    /// What the room must have.
    pub amenities: &'a [String],
    /// Only the room with this id or name.
    pub room: Option<&'a str>,
    /// Only the rooms at the site with this id or name.
    pub site: Option<&'a str>,
    /// At most so many options. The default is 5.
    pub limit: Option<u32>,
    /// The member whom staff search for.
    pub member: Option<&'a Member>,
}

impl SearchRequest<'_> {
    /// Any room for so long, within the next two weeks.
    pub fn new(duration_minutes: u32) -> Self {
        Self {
            duration_minutes,
            from: None,
            to: None,
            hours: None,
            attendees: None,
            quantity: None,
            amenities: &[],
            room: None,
            site: None,
            limit: None,
            member: None,
        }
    }
}

impl<'a> Desk<'a> {
    /// Those of these rooms that hold so many people and have these amenities.
    pub fn fitting_rooms(
        &self,
        mut rooms: Vec<&'a Room>,
        attendees: Option<u32>,
        amenities: &[String],
    ) -> Result<Vec<&'a Room>> {
        self.refuse_visitors()?;
        let attendees = request::attendees(attendees)?.unwrap_or(0);
        if amenities.len() > 50 {
            return Err(Error::argument("amenities", "may have at most 50 entries"));
        }
        let amenities: Vec<_> = amenities.iter().map(|amenity| text::search_key(amenity)).collect();
        rooms.retain(|room| room.capacity >= attendees && room.has_amenities(&amenities));
        Ok(rooms)
    }

    /// For each stretch in which a fitting room is open and free, the earliest booking that the caller could make.
    ///
    /// # Errors
    ///
    /// If the request makes no sense, or its window is over or longer than 366 days.
    pub fn find(&self, request: &SearchRequest) -> Result<Found> {
        let customer = self.customer(request.member.map(Customer::Member))?;
        self.refuse_leaver(request.member.map(Customer::Member))?;
        let search = self.search(request, customer.customer())?;
        let from = request.from.unwrap_or_else(|| self.current_slot());
        let to = request.to.unwrap_or_else(|| self.venue.zone().days_later(from, 14));
        self.window(from, to, Some(366))?;
        match Interval::new(from.max(self.current_slot()), to) {
            Some(window) => search.run(window),
            None => Err(Error::InThePast { given: self.local(to), earliest: self.local(self.current_slot()) }),
        }
    }

    fn search<'s>(&'s self, request: &SearchRequest, customer: Customer<'s>) -> Result<Search<'s>> {
        let minutes = request.duration_minutes;
        let slot_minutes = self.venue.slot_minutes();
        request::positive("duration_minutes", Some(minutes))?;
        if !minutes.is_multiple_of(slot_minutes) {
            return Err(Error::OffGrid { slot_minutes });
        }
        if minutes > MAX_BLOCK_MINUTES {
            return Err(Error::TooLong { minutes, max_minutes: MAX_BOOKING_MINUTES });
        }
        let attendees = request::attendees(request.attendees)?;
        let quantity = request::positive("quantity", request.quantity)?.unwrap_or(1);
        let named = self.venue.rooms_among(request.site, request.room)?;
        let mut rooms =
            self.fitting_rooms(named, attendees.map(|heads| heads.div_ceil(quantity)), request.amenities)?;
        rooms.retain(|room| quantity <= room.count.unwrap_or(1));
        let hours = request.hours.map(|hours| {
            DailyHours::parse(hours).ok_or_else(|| Error::argument("hours", format!("must be {}", DailyHours::FORM)))
        });
        let hours = hours.transpose()?.map(|hours| Weekly::every_day(&hours));
        let limit = request::limit(request.limit, 5)? as usize;
        Ok(Search { scene: self.scene(), rooms, hours, customer, minutes, quantity, attendees, limit })
    }
}
