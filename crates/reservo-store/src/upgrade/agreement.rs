//! Format 1 kept a booking's price, but not what it rested on. That is worked out here from the price and the venue.
//!
//! No amount depends on it until the booking is changed.

use reservo_domain::{
    Agreement, Draw, Hundredths, Kind, ListPrice, Moment, Money, PaidExtra, Per, Price, Room, RoomId, SetPrice, Size,
    Source, Tax, TierId, Venue,
};

/// What format 1 tells of a booking.
pub(super) struct Evidence<'a> {
    pub kind: Kind,
    pub room: &'a RoomId,
    pub start: Moment,
    pub quantity: u32,
    /// The tier that its holder has now.
    pub tier: &'a TierId,
    pub price: Price,
    pub paid_minutes: u32,
    pub attendees: Option<u32>,
    pub extras: Vec<String>,
}

pub(super) fn infer(venue: &Venue, evidence: &Evidence) -> Agreement {
    let Evidence { price, tier, .. } = *evidence;
    let room = venue.room_by_id(evidence.room);
    let own_rate = room.and_then(|room| room.tier_rate(tier));
    let todays_tier = venue.tier_by_id(tier);
    let todays_discount = todays_tier.filter(|_| own_rate.is_none()).map_or(Hundredths(0), |tier| tier.discount);
    let before_tax = price.list - price.included - price.discount + price.extras;
    let paid = Size { minutes: evidence.paid_minutes, quantity: evidence.quantity };
    // Only an import had no price in a room that costs something.
    let day = venue.zone().date(evidence.start);
    let costs = |room: &Room| own_rate.or(room.hourly_rate.as_ref()).is_none_or(|rate| rate.on(day) > Money::ZERO);
    let was_free_import = evidence.kind == Kind::Booking && price.list == Money::ZERO && room.is_some_and(costs);
    let discount = percentage(price.discount, price.list - price.included, todays_discount);
    let todays_allowance = todays_tier.map_or(0, |tier| tier.included_minutes);
    let fits_tier = discount == todays_discount && price.included_minutes <= todays_allowance;
    Agreement {
        tier: if fits_tier { tier.clone() } else { TierId::from("") },
        company: None,
        draws: Vec::from_iter(
            (price.included_minutes > 0).then_some(Draw { source: Source::Allowance, minutes: price.included_minutes }),
        ),
        discount,
        tax: Tax {
            percent: percentage(price.tax, price.total - price.tax, venue.tax().percent),
            is_included: if price.tax == Money::ZERO { venue.tax().is_included } else { price.total == before_tax },
        },
        included_weight: room.map_or(Hundredths(100), |room| room.included_weight),
        quota_weight: Hundredths(100),
        paid,
        lists: vec![ListPrice { rate: own_rate.map(|_| tier.clone()), list: price.list }],
        extras: paid_extras(venue, evidence),
        set_price: was_free_import.then(|| SetPrice {
            list: Money::ZERO,
            room: evidence.room.clone(),
            start: evidence.start,
            size: paid,
        }),
    }
}

/// The percentage of `whole` that `part` is: the likely one if that fits, and otherwise the roundest one that does.
pub(super) fn percentage(part: Money, whole: Money, likely: Hundredths) -> Hundredths {
    let all = i128::from(Hundredths::HUNDRED.0);
    let part = part.minor().abs();
    let whole = whole.minor().abs();
    // A price that was added up from several was rounded several times.
    let fits = |percent: &i128| (whole * percent - part * all).abs() <= all;
    let rounded =
        [100, 50, 10, 1].map(|step| (part * all + whole * step / 2).checked_div(whole * step).unwrap_or(0) * step);
    let percent = std::iter::once(likely.0.into()).chain(rounded).find(fits).unwrap_or(rounded[3]);
    Hundredths(percent.clamp(0, all).try_into().unwrap_or(0))
}

/// Shares the line for extras among them by today's prices, or evenly if those say nothing.
fn paid_extras(venue: &Venue, evidence: &Evidence) -> Vec<PaidExtra> {
    let day = venue.zone().date(evidence.start);
    let weighed = evidence.extras.iter().map(|id| {
        let offered = venue.extras().iter().find(|extra| extra.id == *id);
        let (per, count, sixtieths_each) = match (offered.map(|extra| extra.per), evidence.attendees) {
            (Some(Per::Hour), _) => (Per::Hour, evidence.paid_minutes, 1),
            (Some(Per::Attendee), Some(heads)) => (Per::Attendee, heads, 60),
            _ => (Per::Booking, 1, 60),
        };
        (id, per, count, offered.map_or(0, |extra| extra.price.on(day).minor() * sixtieths_each * i128::from(count)))
    });
    let weighed: Vec<_> = weighed.collect();
    let all: i128 = weighed.iter().map(|(.., weight)| weight).sum();
    let line = 60 * evidence.price.extras.minor();
    let paid = |&(id, per, count, weight): &(&String, Per, u32, i128)| {
        let share = (line * weight).checked_div(all).unwrap_or(line / weighed.len() as i128);
        PaidExtra { id: id.clone(), per, count, sixtieths: Money::from_minor(share.try_into().unwrap_or(0)) }
    };
    weighed.iter().map(paid).collect()
}
