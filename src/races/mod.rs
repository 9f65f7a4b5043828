//! Finds races in a trace, and proves them by running the other schedule.
//!
//! A replay with access probes gives a history. Happens-before over it leaves candidates: pairs of
//! accesses that nothing orders. Each is flipped in a derived plan, which is run and judged. Only
//! [`Search`] runs anything; the steps between its runs are pure.

mod candidates;
pub mod claims;
mod describe;
mod explore;
mod flip;
mod history;
mod judge;
mod order;
mod pins;
mod race;
mod reach;
pub mod sarif;
mod schedule;
mod search;
mod sighting;
mod source;
pub mod synthetic;
#[cfg(test)]
mod tests;
mod trial;

pub use race::{Access, Hazard, Race, RaceKind, Verdict};
pub use search::{Examined, Options, Search, Subject};
