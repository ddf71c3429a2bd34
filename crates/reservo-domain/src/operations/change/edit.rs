//! What a change asks of each occurrence, before any rule is applied.

use super::ChangeRequest;
use crate::operations::{Desk, Period, request};
use crate::time::add_days;
use crate::{Booking, Error, Interval, Kind, Moment, Result, Room, Unavailable, text};

/// What a request names, resolved against the named booking.
pub(super) struct Edit<'a> {
    room: Option<&'a Room>,
    named_interval: Interval,
    start: Option<Moment>,
    minutes: Option<u32>,
    title: Option<String>,
    attendees: Option<u32>,
    extras: Option<Vec<String>>,
}

impl<'a> Desk<'a> {
    pub(super) fn edit(&self, named: &Booking, request: &ChangeRequest) -> Result<Edit<'a>> {
        let (period, attendees) = (request.period, request::attendees(request.attendees)?);
        let start = period.start.unwrap_or(named.interval.start());
        let named_interval = match period.has_length() {
            true => Period { start: Some(start), ..period }.interval()?,
            false => Period::lasting(start, named.interval.minutes()).interval()?,
        };
        let extras = request.extras.map(|ids| self.extras(ids, attendees.or(named.attendees))).transpose()?;
        if named.kind == Kind::Block && (attendees.is_some() || extras.as_ref().is_some_and(|it| !it.is_empty())) {
            return Err(Error::argument("booking_id", "names a block, which has no attendees or extras"));
        }
        Ok(Edit {
            room: request.room.map(|room| self.venue.room(room)).transpose()?,
            named_interval,
            start: period.start,
            minutes: period.has_length().then(|| named_interval.minutes()),
            title: text::clean("title", request.title)?,
            attendees,
            extras: extras.map(|extras| extras.iter().map(|extra| extra.id.clone()).collect()),
        })
    }
}

impl Edit<'_> {
    pub(super) fn apply(
        &self,
        desk: &Desk,
        named: &Booking,
        before: &Booking,
    ) -> std::result::Result<Booking, Box<Unavailable>> {
        let (zone, minutes) = (desk.venue.zone(), self.minutes.unwrap_or(before.interval.minutes()));
        let start = before.interval.start();
        let interval = match self.start.map(|start| zone.local(start).wall()) {
            _ if before.id == named.id => self.named_interval,
            Some(wall) => {
                let days = wall.date().duration_since(zone.date(named.interval.start())).as_hours() / 24;
                desk.occurrence(add_days(zone.date(start), days).to_datetime(wall.time()), minutes)?
            }
            None => Interval::new(start, start.plus(minutes)).unwrap_or(before.interval),
        };
        let is_same_set =
            |ids: &&Vec<String>| ids.len() == before.extras.len() && ids.iter().all(|id| before.extras.contains(id));
        Ok(Booking {
            interval,
            room: self.room.map_or(&before.room, |room| &room.id).clone(),
            title: self.title.clone().or_else(|| before.title.clone()),
            attendees: self.attendees.or(before.attendees),
            extras: self.extras.as_ref().filter(|ids| !is_same_set(ids)).unwrap_or(&before.extras).clone(),
            ..before.clone()
        })
    }

    pub(super) fn fingerprint(&self, named: &Booking, request: &ChangeRequest) -> String {
        let (room, start) = (self.room.map(|room| &room.id), self.start.map(Moment::seconds));
        let end = self.minutes.map(|_| self.named_interval.end().seconds());
        let what = (room, start, end, &self.title, self.attendees, &self.extras);
        format!("{} {:?} {} {} {what:?}", named.id, request.scope, request.skip_unavailable, request.overriding)
    }
}
