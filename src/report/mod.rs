//! Puts a trace into words, pages and other programs' formats, and takes their files in.

mod campaign;
mod diff;
mod export;
mod junit;
mod listing;
mod media;
mod page;
mod source;
mod steps;
mod story;
mod swap;
mod timeline;

use std::fmt::Write;

pub use campaign::{Told, campaign_junit, coverage_csv, crashes_log, states_dot};
pub use diff::{Comparison, compare};
pub use export::{Format, Sink, Unexportable, export};
pub use junit::{Case, CaseResult, junit};
pub use listing::listing;
pub use media::Picture;
pub use page::{Photographer, fuzz_page, races_page, trace_page};
pub use source::source_lines;
pub use steps::{Step, steps};
pub use story::{causes, find_task};
pub use swap::{swap_pictures, swap_responses, swap_route, swap_sound};
pub use timeline::{Lane, Reading, Task, Timeline};

use crate::trace::Value;

/// The most bytes of a value that a line or a label shows.
const EXCERPT: usize = 400;

/// The beginning of a value, in words.
pub fn excerpt(value: &Value) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            text.chars().try_for_each(|character| {
                self.0.push(character);
                (self.0.len() < EXCERPT)
                    .then_some(())
                    .ok_or(std::fmt::Error)
            })
        }
    }

    let mut words = Bounded(String::new());
    let is_whole = write!(words, "{value}").is_ok();
    words.0 + if is_whole { "" } else { "..." }
}
