//! Tests of Reservo as a whole. They are one program, so that it is linked once.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod allowances;
mod backup;
mod billing;
mod bounds;
mod cancelling;
mod catalogue;
mod changing;
mod commands;
mod companies;
mod credits;
mod deposits;
mod erasing;
mod examples;
mod exporting;
mod extremes;
#[cfg(target_os = "linux")]
mod faults;
mod fees;
mod formats;
mod hidden_text;
#[cfg(target_os = "linux")]
mod hosts;
mod importing;
#[cfg(target_os = "linux")]
mod interrupted;
mod invoices;
mod kept_prices;
mod ledgers;
mod lifecycle;
mod limits;
mod month_end;
mod more_dates;
mod observing;
mod packs;
mod passwords;
mod plans;
mod pools;
mod postgres;
mod prices;
mod prices_ahead;
mod privacy;
#[cfg(unix)]
mod proxy;
mod recurrence;
#[cfg(unix)]
mod registration;
#[cfg(unix)]
mod released;
mod resending;
mod rooms;
mod rules;
mod search;
mod series;
mod service;
mod sessions;
mod setting_up;
mod simulation;
mod sites;
#[cfg(unix)]
mod stdio;
mod storage;
mod support;
mod tier_hours;
mod times;
mod two_months;
mod units;
mod venue_file;
mod venue_keys;
mod whole_days;
mod windows_home;
mod withdrawing;
mod working_days;
mod zone_rules;
