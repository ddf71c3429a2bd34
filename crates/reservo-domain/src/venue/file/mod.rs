//! Reads everything in a venue file but its sites and rooms.

mod accounting;
mod diff;
mod node;
mod prices;
mod rooms;
mod sessions;
mod sites;

use std::ops::RangeInclusive;

use jiff::civil::Date;

pub use self::node::VenueError;
use self::node::{Fields, Node, Result, parse_document};
use self::prices::dated_price;
use self::rooms::Setting;
use crate::time::DailyHours;
use crate::time::parse_days;
use crate::{Currency, Extra, Hundredths, Per, RefundStep, Tax, Terms, Tier, Venue, Weekly, Zone, text};

const VENUE_KEYS: [&str; 19] = [
    "name",
    "timezone",
    "currency",
    "tax_percent",
    "prices_include_tax",
    "show_names",
    "slot_minutes",
    "default_tier",
    "guest_tier",
    "terms",
    "closed",
    "hours",
    "rate_bands",
    "cancellation",
    "tiers",
    "sites",
    "rooms",
    "extras",
    "accounting",
];
const HOURS_PER_YEAR: u32 = 366 * 24;

pub(super) fn venue(source: &str) -> Result<Venue> {
    let document = parse_document(source)?;
    let root = Node::root(source, &document);
    let top = root.fields(&VENUE_KEYS)?;

    let currency = top.required("currency")?;
    let currency = Currency::from_code(&currency.scalar())
        .ok_or_else(|| currency.must_be("an ISO 4217 code such as \"EUR\", \"USD\" or \"JPY\""))?;
    let slot_minutes = top.optional("slot_minutes", slot_minutes)?.unwrap_or(15);
    let tiers = tiers(&top, currency)?;
    let tier_ids: Vec<&str> = tiers.iter().map(|tier| &*tier.id).collect();
    let default_tier = match top.optional("default_tier", |node| node.one_of("tier", &tier_ids))? {
        None if tiers.len() > 1 => return Err(root.mistake("has several tiers, so it needs `default_tier`")),
        index => index.unwrap_or(0),
    };
    let sites = top.optional("sites", sites::sites)?.unwrap_or_default();
    let setting = Setting { currency, slot_minutes, tier_ids: &tier_ids, sites: &sites };
    let (rooms, room_index) = rooms::rooms(top.required("rooms")?, &setting)?;

    let name = top.required("name")?.text(200)?;
    let zone = zone(top.required("timezone")?)?;

    Ok(Venue {
        source: source.to_owned(),
        name,
        zone_rules: zone.rules_version(),
        zone,
        currency,
        tax: Tax {
            percent: top.optional("tax_percent", |node| node.hundredths(100))?.unwrap_or_default(),
            is_included: top.optional("prices_include_tax", Node::flag)?.unwrap_or(false),
        },
        show_names: top.optional("show_names", Node::flag)?.unwrap_or(false),
        slot_minutes,
        terms: top.optional("terms", |node| node.text(2000))?,
        closed: top.optional("closed", |node| node.each(1000, closed_days))?.unwrap_or_default(),
        hours: top.optional("hours", weekly_hours)?.unwrap_or_else(|| Weekly::every_day(&DailyHours::all_day())),
        rate_bands: top.optional("rate_bands", rate_bands)?.unwrap_or_default(),
        default_tier,
        guest_tier: top.optional("guest_tier", |node| node.one_of("tier", &tier_ids))?.unwrap_or(default_tier),
        longest_buffer_minutes: rooms.iter().map(|room| room.buffer_minutes).max().unwrap_or(0),
        extras: top.optional("extras", |node| extras(node, currency))?.unwrap_or_default(),
        has_free_uses: rooms.iter().any(|room| !room.free_uses.is_empty()),
        accounting: top.optional("accounting", accounting::accounting)?.unwrap_or_default(),
        tiers,
        sites,
        rooms,
        room_index,
    })
}

fn zone(node: &Node) -> Result<Zone> {
    let name = node.scalar();
    Zone::named(&name).ok_or_else(|| {
        let near = text::nearest_names(&name, Zone::names().iter().map(String::as_str)).join(", ");
        node.mistake(format!("must be an IANA time zone, not \"{}\". The nearest are: {near}", text::echo(&name)))
    })
}

fn slot_minutes(node: &Node) -> Result<u32> {
    Some(node.whole(1..=60)?)
        .filter(|minutes| 60 % minutes == 0)
        .ok_or_else(|| node.must_be("a number that divides 60"))
}

fn parse_date(text: &str) -> Option<Date> {
    Some(text.trim()).filter(|text| text.len() == 10)?.parse().ok()
}

fn closed_days(node: &Node) -> Result<RangeInclusive<Date>> {
    let text = node.scalar();
    let (first, last) = text.split_once("..").unwrap_or((&text, &text));
    let days =
        parse_date(first).zip(parse_date(last)).filter(|(first, last)| first <= last).map(|(first, last)| first..=last);
    days.ok_or_else(|| {
        node.must_be("a date such as 2027-12-25, or a range in order such as \"2027-08-09..2027-08-20\"")
    })
}

fn daily_hours(node: &Node) -> Result<DailyHours> {
    DailyHours::parse(&node.scalar()).ok_or_else(|| node.must_be(DailyHours::FORM))
}

fn days(node: &Node, text: &str) -> Result<Vec<usize>> {
    parse_days(text).ok_or_else(|| node.mistake("must name days such as mon, mon-fri or \"sat, sun\""))
}

fn weekly_hours(node: &Node) -> Result<Weekly> {
    let mut week: [Option<DailyHours>; 7] = Default::default();
    for (key, entry) in node.entries()? {
        if parse_days(key).is_none() && VENUE_KEYS.contains(&key) {
            return Err(entry.mistake("is not a day. Keys of the whole venue go above the first [table]"));
        }
        for day in days(&entry, key)? {
            if week[day].replace(daily_hours(&entry)?).is_some() {
                return Err(entry.mistake("names a day that already has hours. Name each day once"));
            }
        }
    }
    Ok(Weekly(week.map(Option::unwrap_or_default)))
}

/// These hours on the table's `days`, or on every day if it names none.
fn on_days(fields: &Fields, hours: &DailyHours) -> Result<Weekly> {
    let mut week = Weekly::default();
    for day in fields.optional("days", |node| days(node, &node.scalar()))?.unwrap_or_else(|| (0..7).collect()) {
        week.0[day] = hours.clone();
    }
    Ok(week)
}

fn rate_bands(node: &Node) -> Result<Vec<(Weekly, Hundredths)>> {
    let mut earlier: Vec<Weekly> = Vec::new();
    node.each(50, |band| {
        let fields = band.fields(&["days", "hours", "percent"])?;
        let hours = fields.optional("hours", daily_hours)?.unwrap_or_else(DailyHours::all_day);
        let week = on_days(&fields, &hours)?;
        if let Some(other) = earlier.iter().find(|other| other.overlaps(&week)) {
            return Err(band.mistake(format!("may not overlap, but {week} overlaps {other}")));
        }
        earlier.push(week.clone());
        Ok((week, fields.required("percent")?.hundredths(1000)?))
    })
}

fn refund_steps(node: &Node) -> Result<Vec<RefundStep>> {
    let mut steps = node.each(20, |step| {
        let fields = step.fields(&["notice_hours", "percent"])?;
        let notice_minutes = fields.required("notice_hours")?.hours(HOURS_PER_YEAR)?;
        Ok(RefundStep { notice_minutes, percent: fields.required("percent")?.hundredths(100)? })
    })?;
    steps.sort_by_key(|step| std::cmp::Reverse(step.notice_minutes));
    if steps.array_windows().any(|[a, b]| a.notice_minutes == b.notice_minutes) {
        return Err(node.mistake("has two steps with the same `notice_hours`"));
    }
    Ok(steps)
}

fn cancellation(top: &Fields) -> Result<Terms> {
    let free = vec![RefundStep { notice_minutes: 0, percent: Hundredths::HUNDRED }];
    let defaults = Terms { grace_minutes: 5, steps: free, change_notice_minutes: None };
    let Some(node) = top.get("cancellation") else { return Ok(defaults) };
    let fields = node.fields(&["grace_minutes", "change_notice_hours", "refunds"])?;
    Ok(Terms {
        grace_minutes: (fields.optional("grace_minutes", |node| node.whole(0..=60 * HOURS_PER_YEAR))?)
            .unwrap_or(defaults.grace_minutes),
        steps: fields.optional("refunds", refund_steps)?.unwrap_or(defaults.steps),
        change_notice_minutes: fields.optional("change_notice_hours", |node| node.hours(HOURS_PER_YEAR))?,
    })
}

fn tiers(top: &Fields, currency: Currency) -> Result<Vec<Tier>> {
    let terms = cancellation(top)?;
    let plain = Tier {
        id: "basic".into(),
        discount: Hundredths(0),
        horizon_days: 365,
        max_minutes_per_week: None,
        max_upcoming: 1000,
        included_minutes: 0,
        monthly_fee: None,
        hours: None,
        extra_hours: None,
        policy: terms.to_string(),
        terms,
    };
    let read = |(id, node): &(&str, Node)| {
        let keys = [
            "discount_percent",
            "horizon_days",
            "max_hours_per_week",
            "max_upcoming",
            "included_hours",
            "monthly_fee",
            "hours",
            "extra_hours",
            "refunds",
        ];
        let fields = node.fields(&keys)?;
        let steps = fields.optional("refunds", refund_steps)?.unwrap_or_else(|| plain.terms.steps.clone());
        let terms = Terms { steps, ..plain.terms };
        Ok(Tier {
            id: (*id).into(),
            discount: fields.optional("discount_percent", |node| node.hundredths(100))?.unwrap_or(plain.discount),
            horizon_days: fields.optional("horizon_days", |node| node.whole(0..=36_500))?.unwrap_or(plain.horizon_days),
            max_minutes_per_week: fields.optional("max_hours_per_week", |node| node.hours(1_000_000))?,
            max_upcoming: fields
                .optional("max_upcoming", |node| node.whole(1..=1_000_000))?
                .unwrap_or(plain.max_upcoming),
            included_minutes: fields.optional("included_hours", |node| node.hours(1_000_000))?.unwrap_or(0),
            monthly_fee: fields
                .optional("monthly_fee", |node| dated_price(node, currency))?
                .filter(|fee| !fee.is_always_zero()),
            hours: fields.optional("hours", weekly_hours)?,
            extra_hours: fields.optional("extra_hours", weekly_hours)?,
            policy: terms.to_string(),
            terms,
        })
    };
    match top.optional("tiers", |node| node.named_entries(100))?.unwrap_or_default() {
        entries if entries.is_empty() => Ok(vec![plain]),
        entries => entries.iter().map(read).collect(),
    }
}

fn extras(node: &Node, currency: Currency) -> Result<Vec<Extra>> {
    let read = |(id, node): &(&str, Node)| {
        let fields = node.fields(&["price", "per"])?;
        let per = fields.optional("per", |node| node.one_of("measure", &Per::ALL.map(Per::as_str)))?;
        Ok(Extra {
            id: (*id).to_owned(),
            price: dated_price(fields.required("price")?, currency)?,
            per: Per::ALL[per.unwrap_or(0)],
        })
    };
    node.named_entries(100)?.iter().map(read).collect()
}
