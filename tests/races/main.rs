//! Probes, and finding and proving races.

mod probes;
mod search;
#[path = "../support/mod.rs"]
mod support;
