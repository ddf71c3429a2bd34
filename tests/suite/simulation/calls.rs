//! The calls that the simulation makes up, and the checks that need the desk that answers them.

use fastrand::Rng;
use reservo_domain::{
    BlockRequest, Booking, BookingRequest, CancelRequest, ChangeRequest, Decision, Desk, Error, Identity, ListRequest,
    MemberUpdate, Moment, Offer, Period, Result, Scope, SearchRequest, StatusFilter, Venue, Whom,
};

use crate::support::Plan;

/// The first is staff.
pub const PEOPLE: [&str; 4] = ["staff@example.org", "ada@example.org", "bo@example.org", "cy@example.org"];
pub const ALLOWANCE_MINUTES: u32 = 300;
const ROOMS: [&str; 5] = ["loft", "nook", "floor", "seat", "porch"];

/// The bits choose rates, buffers, parts, units and terms.
pub fn venue(bits: u8) -> String {
    let pick = |bit: u8, off, on| if bits >> bit & 1 == 0 { off } else { on };
    let tables = format!(
        "[rooms.porch]\ncapacity = 3\n[rooms.floor]\ncapacity = 12\nhourly_rate = 55.55\njoins = [{}]\nbuffer_minutes = 15\n\
         [rooms.seat]\ncapacity = 1\nhourly_rate = 3.33\ncount = {}\n[extras.tea]\nprice = {}\nper = 'attendee'\n\
         [[rate_bands]]\nhours = '01:30-11:10'\npercent = 137.5\n{}",
        pick(0, "'loft', 'nook'", "'loft', 'porch'"),
        pick(1, "3", "2"),
        pick(2, "1.25", "2"),
        pick(3, "[hours]\nmon-sun = '06:00-03:00'", ""),
    );
    Plan {
        top: pick(4, "tax_percent = 23", "tax_percent = 6.5\nprices_include_tax = true"),
        cancellation: pick(5, "", "change_notice_hours = 6"),
        flex: "max_hours_per_week = 20\nhorizon_days = 20",
        plus: &format!("included_hours = {}", ALLOWANCE_MINUTES / 60),
        loft: pick(
            6,
            "packages = [{ hours = 2, price = 90 }]",
            "buffer_minutes = 30\nmin_minutes = 30\nnotice_minutes = 45",
        ),
        tables: &tables,
    }
    .toml()
}

#[derive(Debug)]
pub struct Slot {
    room: &'static str,
    period: Period,
    repeat: Option<&'static str>,
    skip: bool,
}

#[derive(Debug)]
pub enum Call {
    Book {
        slot: Slot,
        member: Option<&'static str>,
        title: String,
        quantity: u32,
        extras: Vec<String>,
        overriding: bool,
    },
    Block {
        slot: Slot,
        cancel_conflicts: bool,
    },
    Cancel {
        id: String,
        scope: Scope,
        accept_fee: bool,
        waive_fee: bool,
    },
    Change {
        id: String,
        scope: Scope,
        room: Option<&'static str>,
        period: Period,
        extras: Option<Vec<String>>,
        skip: bool,
        overriding: bool,
    },
    Charge {
        id: String,
        amount: &'static str,
    },
    Retier {
        email: &'static str,
        tier: &'static str,
    },
    Apply(String),
    Look {
        minutes: u32,
        quantity: u32,
        id: String,
    },
}

fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl Call {
    pub fn random(random: &mut Rng, caller: &Identity, venue: &Venue, bookings: &[Booking], now: Moment) -> Self {
        let own = if let Identity::Member(email) = caller {
            Some(email.as_str()).filter(|it| *it != PEOPLE[0])
        } else {
            None
        };
        // Members try what only staff may do now and then.
        let privileged = random.u8(..if own.is_some() { 30 } else { 3 }) == 0;
        let is_theirs = |it: &&Booking| own.is_none() || it.holder.member().map(|email| email.as_str()) == own;
        let mut near: Vec<_> =
            bookings.iter().filter(|it| it.interval.end() > now.minus(60)).filter(is_theirs).collect();
        if random.u8(..10) == 0 {
            near = bookings.iter().collect();
        }
        let target = random.choice(near);
        let id = target.map_or("NONE".into(), |booking| booking.id.to_string());
        let (reach, minutes) = (one_of(random, &[8, 100, 500]), 15 * one_of(random, &[1, 2, 4, 4, 8, 12, 110]));
        let start = venue.slot_at(now).minus(30).plus(15 * random.u32(..reach));
        let repeat = one_of(random, &[None, None, None, Some("FREQ=DAILY;COUNT=4"), Some("FREQ=WEEKLY;COUNT=3")]);
        let slot =
            Slot { room: one_of(random, &ROOMS), period: Period::lasting(start, minutes), repeat, skip: random.bool() };
        let extras = if random.u8(..3) == 0 { vec!["tea".to_owned()] } else { Vec::new() };
        let (scope, quantity) = (one_of(random, &[Scope::One, Scope::Following, Scope::All]), random.u32(1..3));
        match random.u8(..40) {
            0..=12 => {
                let member = PEOPLE.get(random.usize(..5)).copied().filter(|_| own.is_none());
                let title = format!("secret of {}", member.or(own).unwrap_or("staff"));
                let quantity = if slot.room == "seat" { quantity } else { 1 };
                let period = if privileged && random.bool() {
                    Period::lasting(start.minus(9 * 24 * 60), minutes)
                } else {
                    slot.period
                };
                Self::Book { slot: Slot { period, ..slot }, member, title, quantity, extras, overriding: privileged }
            }
            13..=14 => Self::Block { slot, cancel_conflicts: random.bool() },
            15..=18 => Self::Cancel { id, scope, accept_fee: random.u8(..4) > 0, waive_fee: privileged },
            19..=31 => {
                let nudged = target.map(|it| it.interval.start().plus(one_of(random, &[30, 24 * 60])));
                let start = one_of(random, &[None, None, nudged, Some(start)]);
                let period = Period { start, end: None, duration_minutes: random.bool().then_some(minutes) };
                let (room, extras) =
                    ((random.u8(..5) == 0).then_some(slot.room), (random.u8(..4) == 0).then_some(extras));
                Self::Change { id, scope, room, period, extras, skip: slot.skip, overriding: privileged }
            }
            32..=33 => Self::Charge { id, amount: one_of(random, &["7.77", "-3"]) },
            34 => Self::Retier { email: one_of(random, &PEOPLE), tier: one_of(random, &["flex", "plus"]) },
            35..=36 => Self::Apply(self::venue(random.u8(..))),
            _ => Self::Look { minutes, quantity, id },
        }
    }

    pub fn name(&self) -> String {
        format!("{self:?}").split([' ', '(']).next().unwrap().to_lowercase()
    }

    /// Whether staff use a power that may undo a fee.
    pub fn is_privileged(&self) -> bool {
        matches!(
            self,
            Self::Block { .. } | Self::Cancel { waive_fee: true, .. } | Self::Change { overriding: true, .. }
        )
    }

    /// All that the caller gets to see, as text.
    pub fn make(&self, desk: &Desk) -> Result<Decision<String>> {
        fn shown<T: std::fmt::Debug>(outcome: Result<Decision<T>>) -> Result<Decision<String>> {
            Ok(outcome?.map(|answer| format!("{answer:?}")))
        }
        match *self {
            Self::Book { ref slot, member, ref title, quantity, ref extras, overriding } => shown(book_as_quoted(
                desk,
                &BookingRequest {
                    whom: Whom { member, guest: None },
                    title: Some(title),
                    attendees: Some(1),
                    quantity: Some(quantity),
                    extras,
                    repeat: slot.repeat,
                    skip_unavailable: slot.skip,
                    overriding,
                    ..BookingRequest::new(slot.room, slot.period)
                },
            )),
            Self::Block { slot: Slot { room, period, repeat, skip }, cancel_conflicts } => {
                let title = Some("secret of staff");
                shown(desk.block(&BlockRequest {
                    room,
                    period,
                    title,
                    repeat,
                    cancel_conflicts,
                    skip_unavailable: skip,
                }))
            }
            Self::Cancel { ref id, scope, accept_fee, waive_fee } => {
                shown(desk.cancel(&CancelRequest { booking: id, scope, reason: None, accept_fee, waive_fee }))
            }
            Self::Change { ref id, scope, room, period, ref extras, skip, overriding } => {
                let plain = ChangeRequest { booking: id, scope, room, period, overriding, ..ChangeRequest::default() };
                let request = ChangeRequest { extras: extras.as_deref(), skip_unavailable: skip, ..plain };
                let outcome = desk.change(&request);
                for offer in alternatives(&outcome).iter().filter(|offer| offer.is_move) {
                    let instead = ChangeRequest {
                        room: Some(&offer.room),
                        period: offer.interval.into(),
                        scope: Scope::One,
                        ..request
                    };
                    assert_eq!(desk.change(&instead).unwrap().answer.booking.price.total, offer.total);
                }
                shown(outcome)
            }
            Self::Charge { ref id, amount } => shown(desk.add_charge(id, amount, "Repair")),
            Self::Retier { email, tier } => {
                shown(desk.save_member(&MemberUpdate { email, tier: Some(tier), ..Default::default() }))
            }
            Self::Apply(ref venue) => shown(desk.apply_venue(&Venue::parse(venue).unwrap())),
            Self::Look { minutes, quantity, ref id } => {
                let quantity = Some(quantity);
                let found =
                    desk.find(&SearchRequest { duration_minutes: minutes, quantity, ..SearchRequest::default() })?;
                for (offer, _) in &found.options {
                    assert_bookable(desk, offer, &BookingRequest { quantity, ..BookingRequest::default() });
                }
                let rooms: Vec<_> = desk.venue().rooms().iter().collect();
                let day = desk.schedule(&rooms, desk.schedule_window(None, None)?);
                let listed = desk.bookings(&ListRequest { status: StatusFilter::All, ..ListRequest::default() });
                let details = desk.details(id).ok();
                shown(Ok(Decision::unchanged((found, day, listed, details, desk.account(None, None)))))
            }
        }
    }
}

fn alternatives<T>(outcome: &Result<T>) -> &[Offer] {
    match outcome {
        Err(Error::RoomTaken { alternatives, .. } | Error::Closed { alternatives, .. }) => alternatives,
        _ => &[],
    }
}

fn assert_bookable(desk: &Desk, offer: &Offer, like: &BookingRequest) {
    let request =
        BookingRequest { room: &offer.room, period: offer.interval.into(), title: None, overriding: false, ..*like };
    assert_eq!(desk.book(&request).unwrap().answer.booking.price.total, offer.total, "{offer:?}");
}

fn book_as_quoted(desk: &Desk, request: &BookingRequest) -> Result<Decision<reservo_domain::Booked>> {
    let (quote, outcome) = (desk.quote(request, None), desk.book(request));
    match (quote, &outcome) {
        (_, Ok(decision)) if decision.answer.already_booked => {}
        (Ok(quote), Ok(Decision { answer, .. })) => match (&quote.series, &answer.series) {
            (Some(quoted), Some(booked)) => assert_eq!((quoted.count, quoted.total), (booked.count, booked.total)),
            _ => assert_eq!((quote.problem, quote.price), (None, answer.booking.price)),
        },
        (quote, _) => assert_eq!(quote.map_or_else(Some, |quote| quote.problem).as_ref(), outcome.as_ref().err()),
    }
    alternatives(&outcome).iter().for_each(|offer| assert_bookable(desk, offer, request));
    outcome
}
