//! Tests of Reservo as a whole. They are one program, so that it is linked once.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod backup;
mod billing;
mod calendars;
mod cancelling;
mod catalogue;
mod changing;
mod commands;
mod examples;
mod exporting;
mod extremes;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
#[cfg(target_os = "linux")]
mod hosts;
mod importing;
mod ledgers;
mod lifecycle;
mod postgres;
mod prices;
mod privacy;
mod recurrence;
#[cfg(unix)]
mod registration;
mod rooms;
mod rules;
mod search;
mod series;
mod service;
mod simulation;
#[cfg(unix)]
mod stdio;
mod storage;
mod support;
mod times;
mod venue_file;
