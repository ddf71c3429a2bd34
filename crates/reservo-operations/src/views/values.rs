//! Times, amounts and ids.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use arrayvec::ArrayString;
use reservo_domain::{Amount, Desk, Hundredths, Interval, LocalTime, Moment, Money, Venue};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

/// A value that goes out as its text, of at most 64 bytes: an amount, a time or an id.
pub(crate) struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Escaping the whole is much quicker than escaping each piece that `Display` writes.
        let mut text = ArrayString::<64>::new();
        write!(text, "{}", self.0).map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(&text)
    }
}

impl<T> JsonSchema for Text<T> {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

pub(crate) fn time(venue: &Venue, moment: Moment) -> Text<LocalTime> {
    Text(venue.zone().local(moment))
}

pub(crate) fn percent(value: Hundredths) -> f64 {
    f64::from(value.0) / 100.0
}

pub(crate) fn unless_zero(venue: &Venue, money: Money) -> Option<Text<Amount>> {
    (money != Money::ZERO).then(|| Text(venue.amount(money)))
}

/// Models often do not know the date, and attach the wrong weekday to one.
#[derive(Serialize, JsonSchema)]
pub(crate) struct NowView {
    now: Text<LocalTime>,
    today: String,
}

impl NowView {
    pub(crate) fn new(desk: &Desk) -> Self {
        let now = time(desk.venue(), desk.now());
        Self { today: now.0.day().to_string(), now }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SpanView {
    start: Text<LocalTime>,
    end: Text<LocalTime>,
}

impl SpanView {
    pub(crate) fn new(venue: &Venue, interval: Interval) -> Self {
        Self { start: time(venue, interval.start()), end: time(venue, interval.end()) }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct WhenView {
    #[serde(flatten)]
    span: SpanView,
    when: String,
}

impl WhenView {
    pub(crate) fn new(venue: &Venue, interval: Interval) -> Self {
        Self { span: SpanView::new(venue, interval), when: venue.zone().describe(interval) }
    }
}
