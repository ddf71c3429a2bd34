//! Arguments that several tools take.

use reservo_domain::{Desk, Moment, Period, Result};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    #[default]
    One,
    Following,
    All,
}

impl From<Scope> for reservo_domain::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::One => Self::One,
            Scope::Following => Self::Following,
            Scope::All => Self::All,
        }
    }
}

pub(crate) fn period(
    desk: &Desk,
    start: Option<&str>,
    end: Option<&str>,
    duration_minutes: Option<u32>,
) -> Result<Period> {
    let start = start.map(|text| desk.read_time("start", text)).transpose()?;
    Ok(Period { start, end: end.map(|text| desk.read_time("end", text)).transpose()?, duration_minutes })
}

pub(crate) fn bounds(desk: &Desk, from: Option<&str>, to: Option<&str>) -> Result<(Option<Moment>, Option<Moment>)> {
    Ok((from.map(|text| desk.read_from(text)).transpose()?, to.map(|text| desk.read_to(text)).transpose()?))
}
