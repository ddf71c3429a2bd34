//! All that is held about a person, as one JSON document.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use reservo_domain::{
    Actor, Booking, Desk, Dossier, Entry, Event, Member, Moment, Money, Origin, Pack, Plan, Receipt, Subject, Venue,
};
use serde_json::{Value, json};

/// What a dossier says of one of a member's tokens. It has nothing that could sign anyone in.
#[derive(Clone, Copy, Debug)]
pub struct TokenDate {
    /// When the token was made.
    pub created_at: Moment,
    /// Whether it can only look.
    pub is_read_only: bool,
}

/// Writes the dossier, with times on the venue's clock. It does not say who else changed their bookings.
///
/// # Errors
///
/// If the output fails.
pub fn write_dossier(desk: &Desk, dossier: &Dossier, tokens: &[TokenDate], mut out: impl Write) -> io::Result<()> {
    let venue = desk.venue();
    let writer = Writer { venue, dossier };
    let origins: HashMap<_, _> = dossier.origins.iter().map(|origin| (origin.booking, origin)).collect();
    let mut histories: BTreeMap<_, _> = dossier.bookings.iter().map(|booking| (booking.id, Vec::new())).collect();
    let mut other_events = Vec::new();
    for event in &dossier.events {
        event.booking().and_then(|id| histories.get_mut(&id)).unwrap_or(&mut other_events).push(writer.event(event));
    }
    let booking =
        |it: &Booking| writer.booking(it, origins.get(&it.id).copied(), histories.remove(&it.id).unwrap_or_default());
    let token = |it: &TokenDate| json!({ "created_at": writer.time(it.created_at), "read_only": it.is_read_only });
    let request = |it: &Receipt| json!({ "request_id": it.request_id, "at": writer.time(it.at) });
    let plans = dossier.member.iter().flat_map(|member| member.plans.iter());
    let document = json!({
        "venue": venue.name(),
        "currency": venue.currency().code(),
        "exported_at": writer.time(desk.now()),
        "member": dossier.member.as_ref().map(|member| writer.member(member)),
        "names": dossier.names,
        "addresses": Value::from_iter(dossier.addresses.iter().map(|address| address.as_str())),
        "plans": Value::from_iter(plans.map(|plan| writer.plan(plan))),
        "bookings": Value::from_iter(dossier.bookings.iter().map(booking)),
        "other_events": other_events,
        "lines": Value::from_iter(dossier.lines.iter().map(|line| writer.line(line))),
        "packs": Value::from_iter(dossier.packs.iter().map(|pack| writer.pack(pack))),
        "admin_of": dossier.admin_of,
        "billing_contact_of": dossier.billing_contact_of,
        "tokens": Value::from_iter(tokens.iter().map(token)),
        "requests": Value::from_iter(dossier.receipts.iter().map(request)),
    });
    writeln!(out, "{document:#}")?;
    out.flush()
}

struct Writer<'a> {
    venue: &'a Venue,
    dossier: &'a Dossier,
}

impl Writer<'_> {
    fn time(&self, moment: Moment) -> String {
        self.venue.zone().local(moment).to_string()
    }

    fn amount(&self, money: Money) -> String {
        self.venue.amount(money).to_string()
    }

    fn member(&self, Member { email, name, role, joined, .. }: &Member) -> Value {
        json!({ "email": email.as_str(), "name": name, "role": role.as_str(), "joined": self.time(*joined) })
    }

    fn plan(&self, Plan { since, tier, company, active }: &Plan) -> Value {
        json!({ "since": self.time(*since), "tier": &**tier, "company": company, "active": active })
    }

    fn booking(&self, booking: &Booking, origin: Option<&Origin>, history: Vec<Value>) -> Value {
        json!({
            "id": booking.id.to_string(),
            "status": booking.status.as_str(),
            "room": &*booking.room,
            "start": self.time(booking.interval.start()),
            "end": self.time(booking.interval.end()),
            "title": booking.title,
            "guest": booking.holder.guest(),
            "guest_email": booking.holder.guest_email().map(|address| address.as_str()),
            "company": booking.company,
            "attendees": booking.attendees,
            "quantity": booking.quantity,
            "extras": booking.extras,
            "series": booking.series.map(|id| id.to_string()),
            "total": self.amount(booking.price.total),
            "included_minutes": booking.price.included_minutes,
            "imported_from": origin.map(|origin| json!({ "source": &*origin.source, "id": &*origin.id })),
            "history": history,
        })
    }

    fn event(&self, event: &Event) -> Value {
        let own_id = self.dossier.member.as_ref().map(|member| member.id);
        let by = match &event.by {
            Actor::Member(member) if Some(member.id) == own_id => "themselves",
            Actor::Member(_) => "another member",
            Actor::Visitor => "a visitor",
            Actor::FrontDesk => "the front desk",
            Actor::System => "Reservo",
        };
        let action = match &event.subject {
            Subject::Booking { action, .. } => action.as_str(),
            Subject::Member(_) => "member_saved",
            Subject::Company(_) => "company_saved",
            Subject::Granted(_) => "hours_granted",
            Subject::Charged(_) => "account_charged",
            Subject::Erased(_) => "person_erased",
            Subject::Venue => "venue_applied",
        };
        let mut shown = json!({ "at": self.time(event.at), "by": by, "action": action, "note": event.note });
        if let Subject::Booking { id, room, interval, amount, .. } = &event.subject {
            shown["booking"] = id.to_string().into();
            shown["room"] = (**room).into();
            shown["start"] = self.time(interval.start()).into();
            shown["end"] = self.time(interval.end()).into();
            shown["amount"] = self.amount(*amount).into();
        }
        shown
    }

    fn line(&self, line: &Entry) -> Value {
        json!({
            "date": line.date.to_string(),
            "email": line.payer.member.as_ref().map(|member| member.email.as_str()),
            "name": line.payer.name,
            "company": line.payer.company,
            "paid_by_company": line.payer.paid_by.is_some(),
            "booking": line.booking().map(|id| id.to_string()),
            "description": line.description,
            "tax": self.amount(line.owed.tax),
            "total": self.amount(line.owed.total),
            "included_minutes": line.minutes.total(),
        })
    }

    fn pack(&self, pack: &Pack) -> Value {
        json!({
            "granted_at": self.time(pack.granted_at),
            "minutes": pack.minutes,
            "expires": pack.expires.map(|day| day.to_string()),
            "price": self.amount(pack.price),
        })
    }
}
