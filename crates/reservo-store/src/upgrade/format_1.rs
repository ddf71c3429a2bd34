//! Turns the rows of format 1 into those of format 2. Every amount, id, token and calendar key stays as it was.

use std::collections::HashMap;

use reservo_domain::jiff::civil::Date;
use reservo_domain::{
    Action, Actor, BillId, Booking, BookingId, Books, Counts, Covered, Email, Entry, EntryKind, Event, EventNumber,
    Guest, Holder, Member, MemberId, Moment, Money, Month, Owed, Payer, Plan, Plans, RoomId, Series, Subject, Venue,
    one_line,
};

use super::agreement::{self, Evidence};
use super::{Report, Upgrade};
use crate::error::Result;
use crate::rows::{self, billing, bookings, events, members};
use crate::sql::{Columns, Connection, Value, unreadable, values};
use crate::tables::{BOOKINGS, ENTRIES, EVENTS, MEMBERS, PLANS, SERIES};
use crate::{CalendarKey, schema, writing};

const PAGE: u32 = 5000;

const OLD_MEMBERS: &str =
    "SELECT email, name, role, tier, company, active, calendar_id, calendar_secret FROM old_members ORDER BY email";
const OLD_BOOKINGS: &str = "SELECT id, kind, room, starts, ends, quantity, member, guest, status, cancelled_at, refund, \
    0 * refund, minutes_returned, cancelled_with, list, included, discount, extras_price, tax, total, included_minutes, \
    paid_minutes, attendees, extras, title, series, units, terms, made_at, updated_at, revision, opening_total, \
    opening_tax FROM old_bookings WHERE id > $1 ORDER BY id LIMIT $2";
const OLD_EVENTS: &str = "SELECT at, actor, note, booking, action, room, starts, ends, amount FROM old_events \
    WHERE booking > $1 AND booking <= $2 ORDER BY booking, number";
const OLD_CHARGES: &str = "SELECT booking, number, at, room, description, total, tax FROM old_charges \
    WHERE booking > $1 AND booking <= $2 ORDER BY booking, number";
const TOKENS: &str = "INSERT INTO tokens (hash, member, read_only, created_at) \
    SELECT hash, (SELECT id FROM members WHERE email = old_tokens.member), read_only, created_at FROM old_tokens";
const OLD_TABLES: [&str; 6] = ["members", "tokens", "bookings", "events", "charges", "series"];

pub(super) fn convert(connection: &dyn Connection, report: Report) -> Result<()> {
    let venue = schema::stored_venue(connection)?;
    let mut converter = Converter { venue: &venue, members: convert_members(connection)?, last_event: 0 };
    connection.execute(TOKENS, &[])?;
    for series in connection.all("SELECT id, rule, first_start FROM old_series", &[], series)? {
        connection.insert(&SERIES, &bookings::series_values(&series))?;
    }
    let mut after = -1;
    while let Some((last, count)) = converter.convert_page(connection, after)? {
        after = last.number();
        report(Upgrade::Converted(count as u64));
    }
    // The first call closes every month that is over by then.
    let books = Books {
        open_month: Month::of(Date::constant(1980, 1, 1)),
        zone_rules: venue.zone().rules_version(),
        counts: Counts::default(),
    };
    writing::put_books(connection, &books)?;
    OLD_TABLES.iter().try_for_each(|table| connection.script(&format!("DROP TABLE old_{table}")))
}

/// Format 1 knew one plan for each member, so that plan holds for all time.
fn convert_members(connection: &dyn Connection) -> Result<HashMap<Email, Member>> {
    let mut all = Vec::new();
    connection.query(OLD_MEMBERS, &[], |mut row| {
        let member = Member {
            id: MemberId(all.len() as i64 + 1),
            email: row.next()?,
            name: words(&mut row)?,
            role: members::role(&mut row)?,
            joined: Moment::MIN,
            plans: Plans::new(Plan {
                since: Moment::MIN,
                tier: row.next()?,
                company: words(&mut row)?,
                active: row.next()?,
            }),
        };
        all.push((member, CalendarKey { id: row.next()?, secret: row.next()? }));
        Ok(())
    })?;
    all.iter().try_for_each(|(member, key)| connection.insert(&MEMBERS, &members::values(member, key.clone())))?;
    all.iter().try_for_each(|(member, _)| connection.insert(&PLANS, &members::plan_values(member.id, plan(member))))?;
    Ok(all.into_iter().map(|(member, _)| (member.email.clone(), member)).collect())
}

/// What someone wrote, without the invisible characters that 0.1 let through.
fn words(row: &mut Columns) -> Result<Option<String>> {
    Ok(row.next::<Option<&str>>()?.map(one_line).filter(|text| !text.is_empty()))
}

fn plan(member: &Member) -> &Plan {
    member.plans.at(Moment::MIN)
}

fn series(mut row: Columns) -> Result<Series> {
    Ok(Series {
        id: row.next()?,
        rule: row.next()?,
        first_start: row.next()?,
        except: Vec::new(),
        later_dates: Vec::new(),
        last_change: None,
        cancelled_from: None,
    })
}

/// A line of format 1 beyond a booking's first.
struct Charge {
    booking: BookingId,
    number: u32,
    at: Moment,
    room: RoomId,
    description: String,
    owed: Owed,
}

fn charge(mut row: Columns) -> Result<Charge> {
    Ok(Charge {
        booking: row.next()?,
        number: row.next()?,
        at: row.next()?,
        room: row.next()?,
        description: one_line(row.next()?),
        owed: Owed { total: row.next()?, tax: row.next()? },
    })
}

struct Converter<'a> {
    venue: &'a Venue,
    members: HashMap<Email, Member>,
    last_event: EventNumber,
}

impl Converter<'_> {
    /// Converts the next bookings with their events and lines. It gives the last id and their number, if there were any.
    fn convert_page(&mut self, connection: &dyn Connection, after: i64) -> Result<Option<(BookingId, usize)>> {
        let mut page = connection.all(OLD_BOOKINGS, &values![after, PAGE], |row| self.booking(row))?;
        let Some(last) = page.last().map(|(booking, _)| booking.id) else { return Ok(None) };
        let range: [Value; 2] = values![after, last];
        let mut history = connection.all(OLD_EVENTS, &range, |row| self.event(row))?;
        for event in &mut history {
            self.last_event += 1;
            event.number = self.last_event;
        }
        let mut histories = history.chunk_by(|a, b| a.booking() == b.booking()).peekable();
        let mut charges = connection.all(OLD_CHARGES, &range, charge)?.into_iter().peekable();

        let mut entries = Vec::new();
        for (booking, opening) in &mut page {
            let id = booking.id;
            let own =
                histories.next_if(|events| events[0].booking() == Some(id)).ok_or_else(|| unreadable("history"))?;
            booking.last_event = own[own.len() - 1].number;
            booking.adjustments = own.iter().filter_map(added_charge).map(|(amount, _)| amount).sum();
            let first = self.opening_entry(booking, *opening);
            let later = std::iter::from_fn(|| charges.next_if(|charge| charge.booking == id));
            entries.extend(later.map(|charge| self.later_entry(&first, charge, own)));
            entries.extend(Some(first).filter(|entry| entry.has_money() || entry.minutes != Covered::default()));
        }

        page.iter().try_for_each(|(booking, _)| connection.insert(&BOOKINGS, &bookings::values(booking)))?;
        entries.iter().try_for_each(|entry| connection.insert(&ENTRIES, &billing::entry_values(entry)))?;
        for own in history.chunk_by(|a, b| a.booking() == b.booking()) {
            for (place, event) in own.iter().enumerate() {
                connection.insert(&EVENTS, &events::values(event, (place > 0).then_some(event.number - 1)))?;
            }
        }
        Ok(Some((last, page.len())))
    }

    fn member(&self, row: &mut Columns) -> Result<Option<&Member>> {
        let email: Option<Email> = row.next()?;
        email.map(|email| self.members.get(&email).ok_or_else(|| unreadable("member"))).transpose()
    }

    /// The booking, but for what its events tell, with the line that was dated at its start.
    fn booking(&self, mut row: Columns) -> Result<(Booking, Owed)> {
        let row = &mut row;
        let id = row.next()?;
        let kind = bookings::kind(row)?;
        let room: RoomId = row.next()?;
        let interval = rows::interval(row)?;
        let quantity = row.next()?;
        let member = self.member(row)?;
        let guest = words(row)?;
        let status = bookings::status(row)?;
        let evidence = Evidence {
            kind,
            room: &room,
            start: interval.start(),
            quantity,
            tier: member.map_or(&self.venue.guest_tier().id, |member| &plan(member).tier),
            price: bookings::price(row)?,
            paid_minutes: row.next()?,
            attendees: row.next()?,
            extras: rows::json(row)?,
        };
        let agreement = agreement::infer(self.venue, &evidence);
        let Evidence { price, attendees, extras, .. } = evidence;
        let booking = Booking {
            id,
            kind,
            status,
            room,
            quantity,
            interval,
            offsets: [interval.start(), interval.end()].map(|moment| self.venue.zone().local(moment).offset_seconds),
            holder: member
                .map_or(Holder::Guest(Guest { name: guest, email: None }), |member| Holder::Member(member.reference())),
            company: member.and_then(|member| plan(member).company.clone()),
            attendees,
            extras,
            price,
            agreement,
            adjustments: Money::ZERO,
            free_exit: None,
            last_event: 0,
            title: words(row)?,
            series: row.next()?,
            units: bookings::units(row)?,
            terms: bookings::terms(row)?,
            made_at: row.next()?,
            updated_at: row.next()?,
            sequence: row.next::<u32>()?.saturating_sub(1),
        };
        Ok((booking, Owed { total: row.next()?, tax: row.next()? }))
    }

    /// The event, but for its number.
    fn event(&self, mut row: Columns) -> Result<Event> {
        Ok(Event {
            number: 0,
            at: row.next()?,
            by: self.member(&mut row)?.map_or(Actor::FrontDesk, |member| Actor::Member(member.reference())),
            note: words(&mut row)?,
            subject: Subject::Booking {
                id: row.next()?,
                action: events::action(row.next()?)?,
                room: row.next()?,
                interval: rows::interval(&mut row)?,
                amount: row.next()?,
            },
        })
    }

    /// Format 1 made this line's words and payer each time that it was read. They are fixed as it last showed them.
    fn opening_entry(&self, booking: &Booking, owed: Owed) -> Entry {
        let date = booking.local_start();
        let member = booking.holder.member();
        let name =
            member.and_then(|member| self.members.get(&member.email)?.name.as_deref()).or(booking.holder.guest());
        let is_fee = booking.status.released_at().is_some_and(|cancelled| cancelled < date.moment);
        Entry {
            bill: BillId::Booking(booking.id),
            number: 0,
            kind: EntryKind::Price,
            date,
            payer: Payer {
                member: member.cloned(),
                guest_email: None,
                name: name.map(str::to_owned),
                company: booking.company.clone(),
                paid_by: None,
            },
            room: Some(booking.room.clone()),
            description: format!(
                "{}: {}, {}",
                if is_fee { "Cancellation fee" } else { "Booking" },
                booking.room,
                date.readable()
            ),
            owed,
            tax_percent: booking.agreement.tax.percent,
            minutes: Covered::of(booking),
            allowance_month: date.month(),
        }
    }

    fn later_entry(&self, opening: &Entry, charge: Charge, history: &[Event]) -> Entry {
        let Charge { number, at, room, description, owed, .. } = charge;
        let was_added = history.iter().filter_map(added_charge).any(|added| added == (owed.total, &*description));
        Entry {
            number,
            kind: if was_added { EntryKind::Adjustment } else { EntryKind::Price },
            date: self.venue.zone().local(at),
            room: Some(room),
            description,
            owed,
            tax_percent: match was_added {
                true => agreement::percentage(owed.tax, owed.total - owed.tax, opening.tax_percent),
                false => opening.tax_percent,
            },
            minutes: Covered::default(),
            ..opening.clone()
        }
    }
}

/// The amount and the reason, if the event is a charge that staff added.
fn added_charge(event: &Event) -> Option<(Money, &str)> {
    match event.subject {
        Subject::Booking { action: Action::Charged, amount, .. } => {
            Some((amount, event.note.as_deref().unwrap_or_default()))
        }
        _ => None,
    }
}
