//! Shows what a campaign is doing: one live line on a terminal, and an occasional one in a log.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reprise::fuzz::{Event, Totals};

use super::Console;
use super::console::count;

const LOG_EVERY_MS: u64 = 10_000;

pub struct StatusLine {
    bar: ProgressBar,
    console: Console,
    /// How many lines the log has had.
    logged: AtomicU64,
}

fn words(totals: &Totals) -> String {
    let seconds = totals.duration_ms as f64 / 1000.0;
    format!(
        "{seconds:.0} s, {} ({:.0}/s), {}, {}, {}/{} methods, {}",
        count(totals.inputs, "input"),
        totals.inputs as f64 / seconds.max(1.0),
        count(totals.states, "state"),
        count(totals.restores, "restore"),
        totals.own.methods_covered,
        totals.own.methods,
        count(totals.signatures, "signature"),
    )
}

impl StatusLine {
    pub fn new(console: Console, time: Duration) -> Self {
        let style = ProgressStyle::with_template("{bar:12} {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::new(time.as_millis() as u64).with_style(style),
            console,
            logged: 0.into(),
        }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Exploring(totals) if self.bar.is_hidden() => {
                let due = totals.duration_ms / LOG_EVERY_MS;
                if self.logged.swap(due, Ordering::Relaxed) < due {
                    self.console.progress(words(totals));
                }
            }
            Event::Exploring(totals) => {
                self.bar.set_position(totals.duration_ms);
                self.bar.set_message(words(totals));
            }
            Event::Minimizing(crash) => {
                self.clear();
                let signature = &crash.signature;
                self.console
                    .progress(format_args!("Minimising {signature}"));
            }
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
