//! Companies and packs.

use reservo_domain::{Company, Desk, LocalTime, Month, PackBalance, Profile};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Text, time};

#[derive(Serialize, JsonSchema)]
pub(crate) struct CompanyView {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    billing_email: Option<String>,
    /// It pays for what starts from then on.
    pays_from: Text<LocalTime>,
    /// What its people share in each month.
    included_minutes: u32,
    /// Other pools that are set for months to come.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    later: Vec<PoolView>,
}

#[derive(Serialize, JsonSchema)]
struct PoolView {
    from: Text<Month>,
    included_minutes: u32,
}

impl CompanyView {
    pub(crate) fn new(desk: &Desk, company: &Company) -> Self {
        Self::in_month(desk, company, Month::of(desk.venue().zone().date(desk.now())))
    }

    pub(crate) fn in_month(desk: &Desk, company: &Company, month: Month) -> Self {
        let today = Month::of(desk.venue().zone().date(desk.now()));
        let profile = company.in_month(month);
        let pool =
            |profile: &Profile| PoolView { from: Text(profile.from), included_minutes: profile.included_minutes };
        Self {
            name: profile.name.clone(),
            billing_email: profile.billing_email.as_ref().map(ToString::to_string),
            pays_from: time(desk.venue(), company.since),
            included_minutes: profile.included_minutes,
            later: company.later.iter().filter(|later| later.from > month && month >= today).map(pool).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct PackView {
    id: i64,
    minutes: u32,
    minutes_used: u32,
    minutes_left: u32,
    /// Those that were unused when it expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    minutes_lapsed: Option<u32>,
    /// The last day on which a booking can use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
}

impl PackView {
    pub(crate) fn new(balance: &PackBalance) -> Self {
        Self {
            id: balance.pack.id.0,
            minutes: balance.pack.minutes,
            minutes_used: balance.used_minutes,
            minutes_left: balance.minutes_left,
            minutes_lapsed: Some(balance.lapsed_minutes).filter(|minutes| *minutes > 0),
            expires: balance.pack.expires.map(|day| day.to_string()),
        }
    }
}
