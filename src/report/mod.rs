//! Puts a trace into words, for people and for programs.

mod campaign;
mod junit;
mod listing;
mod story;

pub use campaign::{Told, campaign_junit, coverage_csv, crashes_log, states_dot};
pub use junit::{Case, CaseResult, junit};
pub use listing::listing;
pub use story::{Step, causes, steps};
