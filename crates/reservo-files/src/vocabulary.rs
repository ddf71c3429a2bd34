//! What other systems call our columns, and the words in their cells. Reading another system's export starts here.
//!
//! Each string is a list with commas between its items. Case, accents, spaces and punctuation do not count.

use reservo_domain::{Kind, Role};

use crate::bookings::Standing;
use crate::table::{Column, Layout, Suspicion};
use crate::words::Words;

/// A column's lists are in order of preference. A header that loses to another can still become a later column.
pub(crate) static BOOKINGS: Layout = Layout {
    needs_one_of: &["start", "date"],
    columns: &[
        Column::one(
            "room",
            &[
                "room name, rooms, meeting room, space, spaces, space name, resource, resources, resource name, desk, hall, \
             raum, platz, salle, sala, ruimte",
                "location, place, where, ort, emplacement, lieu, ubicación",
            ],
        ),
        Column::one("resources", &["meeting resources, besprechungsressourcen, ressources de la réunion"]),
        Column::one("area", &["building, room group, bereich", "location"]),
        Column::joint(
            "date",
            &[
                "start date, booking date, event date, date from, from date, datum, beginnt am, fecha, fecha de comienzo, data",
                "day",
            ],
        ),
        Column::joint(
            "start",
            &[
                "start time, starts, starts at, start at, start date time, begin, begins, begin time, enter, scheduled start, \
             occurrence start, time from, from time, beginn, beginnt um, début, comienzo, inicio",
                "from, von, time, times, time slot, when, date time, uhrzeit, hora",
            ],
        ),
        Column::joint("end_date", &["date to, to date, finish date, endet am, fecha de finalización"]),
        Column::joint(
            "end",
            &[
                "end time, ends, ends at, end at, end date time, finish, finish time, leave, scheduled end, occurrence end, \
             time to, to time, ende, endet um, fin, finalización",
                "to, until, till, bis",
            ],
        ),
        Column::one(
            "all_day",
            &["all day event, whole day, full day, ganztägiges Ereignis, journée entière, todo el día"],
        ),
        Column::one("duration_minutes", &["minutes, mins, duration min, duration mins, length minutes"]),
        Column::one("duration", &["length, dauer, durée, duración"]),
        Column::one("hours", &["duration hours, duration h, hrs"]),
        Column::one("time_zone", &["tz"]),
        Column::one("member", &["member email", "member name"]),
        Column::one("guest", &["guest name"]),
        Column::one("guest_email", &[]),
        Column::one(
            "organizer",
            &[
                "booked for, reserved for, holder, holder name, hirer, customer, customer name, client, owner, host",
                "organiser, organizer name, meeting organizer, besprechungsplanung, organisateur d'une réunion",
                "user, full name, person, who, booked by, reserved by, requested by, contact, contact name, benutzer",
                "name",
                "created by, username",
            ],
        ),
        Column::one("first_name", &["holder first name, given name"]),
        Column::one("last_name", &["holder last name, surname, family name"]),
        Column::one(
            "email",
            &["email address, holder email, organizer email, user email, customer email, contact email"],
        ),
        Column::one(
            "title",
            &[
                "subject, brief description, booking title, event, event name, event title, meeting, summary, reason, purpose, \
             betreff, titel, objet, asunto",
                "notes",
            ],
        ),
        Column::one("attendees", &["people, headcount, number of attendees, number of people"]),
        Column::one("quantity", &["qty"]),
        Column::one("unit", &[]),
        Column::one("extras", &[]),
        Column::one("kind", &[]),
        Column::one("type", &["booking type"]),
        Column::joint("status", &["booking status, reservation status, confirmation status, approval status"]),
        Column::joint(
            "cancelled",
            &[
                "canceled, is cancelled, is canceled, cancelled at, canceled at, cancelled on, canceled on, cancellation date, \
             deleted, deleted at, rejected, declined",
            ],
        ),
        Column::joint("confirmed", &["is confirmed, approved, is approved"]),
        Column::one("show_as", &["show time as, zeitspanne zeigen als, afficher la disponibilité"]),
        Column::one("id", &["booking id, reservation id, reference number, booking reference, booking number, uid"]),
        Column::one("series", &["series id, recurring id"]),
    ],
    harmless: "total, payment status, invoice status, cancelled user, cancelled by, cancellation fee, cancellation policy, \
        cancellation reason, confirmation number, confirmation code, approved by, description, full description, \
        required attendees, optional attendees",
    suspects: &[
        (Suspicion::Column("status"), "status, state"),
        (Suspicion::Column("cancelled"), "cancel, delet, reject, declin"),
        (Suspicion::Column("confirmed"), "confirm, approv"),
        (Suspicion::Column("all_day"), "all day"),
        (Suspicion::Column("time_zone"), "time zone"),
        (Suspicion::Unsupported, "active, repeat, recur, frequency, rrule"),
    ],
};

/// With these headers, each row is one date of a booking, even if the file has only one row with its id.
pub(crate) static OCCURRENCE_HEADERS: Words<()> = Words::new(&[((), "occurrence start")]);

/// Skedda may give a booking a row for each thing on its bill. Those rows differ only under these headers.
pub(crate) static LINE_ITEM_HEADERS: Words<()> = Words::new(&[((), "line item, add-on")]);

pub(crate) static MEMBERS: Layout = Layout {
    needs_one_of: &["email", "login"],
    columns: &[
        Column::one(
            "email",
            &[
                "email address, mail, primary email, member email, correo, correo electrónico, courriel, e-mail-adresse",
                "work email, contact email",
            ],
        ),
        Column::joint("login", &["proxy addresses, user principal name, user name"]),
        Column::one("name", &["full name, display name, member name, customer name", "member, nombre, nom"]),
        Column::one("first_name", &["given name, forename, vorname, prénom"]),
        Column::one("last_name", &["surname, family name, nachname, apellido, apellidos"]),
        Column::one(
            "company",
            &["company name, organization, organisation, firma, empresa, société", "team, team name"],
        ),
        Column::one(
            "tier",
            &[
                "plan, plan name, price plan, current plan, tariff, tariff name, membership, membership plan, membership type",
            ],
        ),
        Column::one("role", &[]),
        Column::joint(
            "active",
            &["is active, enabled, account enabled, status, member status, account status, membership status"],
        ),
        Column::joint(
            "inactive",
            &["disabled, suspended, blocked, archived, deleted, cancelled, canceled, block credential, \
             block sign in (yes/no), soft deletion time stamp"],
        ),
        Column::one(
            "last_day",
            &[
                "canceled to, cancelled to, cancellation date, end date, contract end date, membership end date, leaving date, \
                 left, left on, date left, member until",
            ],
        ),
    ],
    harmless: "payment status, marital status, dir sync enabled, on premises sync enabled, password never expires, \
        membership id, membership number, cancellation reason, plan price, last active",
    suspects: &[
        (Suspicion::Column("active"), "status, active, enabled"),
        (Suspicion::Column("inactive"), "disabl, suspend, block, archiv, delet"),
        (Suspicion::Column("last_day"), "cancel, expir, terminat, left, leav, resign, lapse, until"),
        (Suspicion::Column("tier"), "plan, tier, tariff, membership"),
    ],
};

pub(crate) static YES_OR_NO: Words<bool> = Words::new(&[
    (true, "true, yes, y, t, 1, x, on, ja, wahr, ein, oui, vrai, sí, verdadero"),
    (false, "false, no, n, f, 0, off, nein, falsch, aus, non, faux, falso"),
]);

/// Whether a member with this status is active.
pub(crate) static MEMBER_STATUSES: Words<bool> = Words::new(&[
    (true, "active, current, enabled, member, drop-in, aktiv, actif, activo"),
    (
        false,
        "inactive, former, suspended, disabled, blocked, archived, deleted, cancelled, canceled, expired, paused, \
        pending, unconfirmed, not approved, lead, contact, inaktiv, inactif, inactivo",
    ),
]);

/// Another system's administrators are not made staff without being asked for.
pub(crate) static ROLES: Words<Role> = Words::new(&[(Role::Member, "member, user"), (Role::Staff, "staff")]);

pub(crate) static BOOKING_STATUSES: Words<Standing> = Words::new(&[
    (Standing::Firm, "confirmed, booked, approved, accepted, created, active, reserved, paid, checked in, completed"),
    (
        Standing::Tentative,
        "tentative, pending, provisional, awaiting approval, pending approval, requested, unconfirmed, \
        pre-booking, on hold",
    ),
    (
        Standing::Cancelled,
        "cancelled, canceled, deleted, rejected, declined, denied, expired, void, waitlist, waitlisted, \
        storniert, abgesagt, annulé, annulée, cancelado, cancelada",
    ),
]);

/// Outlook's CSV has numbers here, of which 3 is free.
pub(crate) static SHOWN_AS_FREE: Words<()> = Words::new(&[((), "free, 3")]);

/// Exchange keeps a cancelled meeting and puts one of these before its title, as do people who keep a list by hand.
pub(crate) static CANCELLED_TITLES: Words<()> =
    Words::new(&[((), "canceled, cancelled, declined, abgesagt, annulé, cancelado, cancelada, geannuleerd")]);

/// In a cell for a time.
pub(crate) static ALL_DAY: Words<()> = Words::new(&[((), "all day, whole day, full day, ganztägig")]);

pub(crate) static KINDS: Words<Kind> =
    Words::new(&[(Kind::Booking, "booking"), (Kind::Block, "block, blocked, unavailable, blackout, closed, closure")]);

/// Locations that are no room anywhere.
pub(crate) static ONLINE_PLACES: Words<()> = Words::new(&[(
    (),
    "Microsoft Teams Meeting, Microsoft Teams-Besprechung, Réunion Microsoft Teams, Reunión de Microsoft Teams, \
     Microsoft Teams, Teams, Zoom, Zoom Meeting, Google Meet, Skype Meeting, Webex, online, virtual, remote",
)]);

/// A row that begins with one of these and has no date or address sums the others up, or signs the file.
pub(crate) static FOOTERS: Words<()> = Words::new(&[(
    (),
    "total, totals, subtotal, grand total, sum, count, summe, gesamt, exported, generated, printed, source, note, notes, \
     page, end of",
)]);

/// Cells that stand for no value. They count only as they are written, since Na and Null are names too.
pub(crate) const BLANKS: [&str; 11] = ["n/a", "N/A", "#N/A", "NA", "NaN", "null", "NULL", r"\N", "-", "–", "—"];

/// In English, German, French, Spanish, Italian, Dutch and Portuguese. The first three letters or more will do.
pub(crate) const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mrz mars marzo maart marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];

/// From Monday. The first two letters or more will do.
pub(crate) const WEEKDAYS: [&str; 7] = [
    "monday montag lundi lunes lunedi maandag segunda",
    "tuesday dienstag mardi martes martedi dinsdag terca",
    "wednesday mittwoch mercredi miercoles mercoledi woensdag quarta",
    "thursday donnerstag jeudi jueves giovedi donderdag quinta",
    "friday freitag vendredi viernes venerdi vrijdag sexta",
    "saturday samstag samedi sabado sabato zaterdag",
    "sunday sonntag dimanche domingo domenica zondag",
];

/// What stands between the parts of a date, or before its time.
pub(crate) const DATE_FILLERS: [&str; 11] = ["at", "of", "um", "a", "as", "de", "las", "om", "alle", "ore", "feira"];
