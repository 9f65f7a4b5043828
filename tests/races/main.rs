//! Probes, and finding and proving races.

mod probes;
#[path = "../support/mod.rs"]
mod support;
