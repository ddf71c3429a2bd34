use reservo_domain::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Call;

/// Reads the venue's set-up (rooms, prices, tiers, hours and terms) as TOML, with a guide to its keys. Call it before
/// set_venue.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// The venue as it was written.
    toml: String,
    /// Identifies this text to set_venue.
    version: String,
    guide: &'static str,
}

pub(super) fn run(&Call { desk, .. }: &Call, _: &Input) -> Result<Output> {
    desk.require_staff("see the venue file")?;
    let venue = desk.venue();
    Ok(Output { toml: venue.source().to_owned(), version: venue.version(), guide: include_str!("venue_guide.txt") })
}
