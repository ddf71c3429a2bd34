//! Whether a booking is allowed, where it goes, and what else is free.

pub(crate) mod admission;
mod alternatives;
pub(crate) mod occurrences;
pub(crate) mod offer;
pub(crate) mod planner;
