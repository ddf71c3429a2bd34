//! A row with its names looked up.

use super::{BookingRow, Importer, RowHolder};
use crate::operations::request;
use crate::planning::Draft;
use crate::{
    Booking, Customer, Email, Error, Guest, Holder, Interval, Kind, Member, Place, Result, Room, Stated, Unit, Zone,
    text,
};

pub(super) struct Wanted<'a> {
    kind: Kind,
    pub room: &'a Room,
    interval: Interval,
    member: Option<&'a Member>,
    pub holder: Holder,
    pub title: Option<String>,
    attendees: Option<u32>,
    quantity: u32,
    /// The one unit that a block takes.
    unit: Option<u32>,
    /// The units that a booking gets if they are free.
    preferred: Vec<Unit>,
    extras: Vec<String>,
}

impl Wanted<'_> {
    pub(super) fn stated(&self) -> Stated {
        Stated {
            place: Place { room: self.room.id.clone(), interval: self.interval },
            holder: Stated::holder(&self.holder),
            title: Stated::title(self.title.as_deref()),
            order: Stated::order(self.quantity, self.attendees, &self.extras),
        }
    }

    /// As staff would book it with `override`.
    pub(super) fn draft(&self) -> Draft<'_> {
        let customer = self.member.map_or(Customer::Guest(self.holder.guest()), Customer::Member);
        Draft {
            guest_email: self.holder.guest_email(),
            quantity: self.quantity,
            unit: self.unit,
            preferred: &self.preferred,
            attendees: self.attendees,
            extras: &self.extras,
            overriding: true,
            ..Draft::new(self.kind, self.room, self.interval, customer)
        }
    }

    /// The booking with each part that the source has changed from `before` to `now`, unless it was changed here too.
    pub(super) fn merged_into(self, booking: &Booking, [before, now]: [&Stated; 2], zone: &Zone) -> Booking {
        let ours = Stated::of(booking);
        let mut merged = booking.clone();
        if ours.place == before.place && now.place != before.place {
            merged.room = self.room.id.clone();
            merged.interval = self.interval;
            merged.offsets = Booking::offsets_of(self.interval, zone);
        }
        if ours.holder == before.holder && now.holder != before.holder {
            merged.holder = self.holder;
        }
        if ours.title == before.title && now.title != before.title {
            merged.title = self.title;
        }
        if ours.order == before.order && now.order != before.order {
            merged.quantity = self.quantity;
            merged.attendees = self.attendees;
            merged.extras = self.extras;
        }
        merged
    }
}

impl Importer<'_> {
    /// The kind is the row's own, or that of the booking which it already has.
    pub(super) fn wanted(&self, row: &BookingRow, kind: Kind) -> Result<Wanted<'_>> {
        let details = &*row.details;
        let room = self.desk.venue.room(&row.room)?;
        let is_block = kind == Kind::Block;
        let holder = if is_block { &RowHolder::Nobody } else { &details.holder };
        let member = self.member_behind(holder)?;
        let attendees = request::attendees(details.attendees.filter(|_| !is_block))?;
        Ok(Wanted {
            kind,
            room,
            interval: self.desk.venue.widened_to_grid(row.interval),
            member,
            holder: match member {
                Some(member) => Holder::Member(member.reference()),
                None => Holder::Guest(guest(holder)?),
            },
            title: text::clean("title", details.title.as_deref())?,
            attendees,
            quantity: request::quantity(room, details.quantity.filter(|_| !is_block))?,
            unit: if is_block { blocked_unit(room, row)? } else { None },
            preferred: details.unit.as_deref().map(|cell| room.units_listed(cell)).unwrap_or_default(),
            extras: self.desk.extras(if is_block { &[] } else { &details.extras }, attendees)?,
        })
    }

    fn member_behind(&self, holder: &RowHolder) -> Result<Option<&Member>> {
        let by_email = |text: &str| self.members.get(&Email::unchecked(text.trim()));
        match holder {
            RowHolder::Member(given) => match by_email(given) {
                Some(member) => Ok(Some(member)),
                None => self.member_called(given)?.map(Some).ok_or_else(|| unknown_member(given, &[])),
            },
            RowHolder::Organizer { email: Some(email), name } => {
                let by_name = name.as_deref().and_then(|name| self.member_called(name).ok().flatten());
                match by_email(email).zip(by_name).filter(|(one, other)| one.id != other.id) {
                    Some((one, other)) => {
                        let problem = format!("is {}, but the name beside it is that of {}", one.email, other.email);
                        Err(Error::argument(
                            "email",
                            problem + ". Correct one of them or, in a table, pass its column over",
                        ))
                    }
                    None => Ok(by_email(email)),
                }
            }
            RowHolder::Organizer { name: Some(name), .. } => self.member_called(name),
            RowHolder::Organizer { .. } | RowHolder::Guest { .. } | RowHolder::Nobody => Ok(None),
        }
    }

    /// A name that several members have is refused, as either guess may bill the wrong one.
    fn member_called(&self, name: &str) -> Result<Option<&Member>> {
        let in_brackets = name.strip_suffix(')').and_then(|rest| rest.split_once('('));
        let surname_last = name.split_once(',').map(|(surname, rest)| format!("{rest} {surname}"));
        let spellings = [Some(name), in_brackets.map(|it| it.0), in_brackets.map(|it| it.1), surname_last.as_deref()];
        match spellings.into_iter().flatten().find_map(|it| self.by_name.get(&text::name_key(it))).map(Vec::as_slice) {
            None => Ok(None),
            Some([email]) => Ok(self.members.get(email)),
            Some(several) => Err(unknown_member(name, several)),
        }
    }
}

/// The one unit that the row would take as a block, if that leaves others in use.
pub(super) fn blocked_unit(room: &Room, row: &BookingRow) -> Result<Option<u32>> {
    room.pick_unit(row.details.unit.as_deref().filter(|_| room.is_block_of_one(Kind::Block, 1)), 1)
}

fn unknown_member(given: &str, near: &[Email]) -> Error {
    Error::UnknownMember { given: text::echo(given), near: near.iter().take(5).map(Email::to_string).collect() }
}

fn guest(holder: &RowHolder) -> Result<Guest> {
    let (RowHolder::Guest { name, email } | RowHolder::Organizer { name, email }) = holder else {
        return Ok(Guest::default());
    };
    let no_address = |text: &str| Error::argument("guest_email", format!("\"{}\" is no address", text::echo(text)));
    Ok(Guest {
        name: text::clean("guest", name.as_deref())?,
        email: email.as_deref().map(|text| Email::parse(text).ok_or_else(|| no_address(text))).transpose()?,
    })
}
