use std::ops::RangeInclusive;

use reservo_domain::Site;
use reservo_domain::jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

/// The opening hours among the policies have them all.
const MAX_CLOSURES: usize = 20;

#[derive(Serialize, JsonSchema)]
pub(crate) struct SiteView {
    id: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hours: Option<String>,
    /// Its next closed days, besides the venue's.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    closed: Vec<String>,
}

impl SiteView {
    pub(crate) fn new(site: &Site, today: Date) -> Self {
        Self {
            id: site.id.clone(),
            name: site.name.clone(),
            address: site.address.clone(),
            hours: site.hours.as_ref().map(ToString::to_string),
            closed: next_closures(&site.closed, today),
        }
    }
}

/// The first few closures that are not over, as the venue file writes them.
pub(super) fn next_closures(closed: &[RangeInclusive<Date>], today: Date) -> Vec<String> {
    let mut to_come: Vec<_> =
        closed.iter().map(|days| (*days.start(), *days.end())).filter(|it| it.1 >= today).collect();
    to_come.sort_unstable();
    to_come.dedup();
    let written =
        |(first, last): (Date, Date)| if first == last { first.to_string() } else { format!("{first}..{last}") };
    to_come.into_iter().take(MAX_CLOSURES).map(written).collect()
}
