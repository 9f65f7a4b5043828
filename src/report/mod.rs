//! Puts a trace into words, for people and for programs.

mod listing;
mod story;

pub use listing::listing;
pub use story::{Step, causes, steps};
