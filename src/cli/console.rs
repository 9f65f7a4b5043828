//! Everything that Reprise prints.
//!
//! Text from an app or a trace passes through here on its way to a terminal, so control characters
//! are escaped. A closed pipe, as under `head`, is no error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use reprise::trace::Crash;

use super::Failure;

/// The most frames of a crash that are printed; `--json` and `show --verbose` have them all.
const FRAMES: usize = 8;

#[derive(Clone, Copy)]
pub struct Console {
    is_json: bool,
}

impl Console {
    pub fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    pub fn is_json(self) -> bool {
        self.is_json
    }

    /// A line of the result for people. Under `--json` it counts as progress.
    pub fn say(self, line: impl Display) {
        if self.is_json {
            return self.progress(line);
        }
        let _ = writeln!(io::stdout(), "{}", harmless(line));
    }

    pub fn progress(self, line: impl Display) {
        let _ = writeln!(io::stderr(), "{}", harmless(line));
    }

    pub fn warn(self, warning: impl Display) {
        self.progress(format_args!("warning: {warning}"));
    }

    pub fn fail(self, failure: &Failure) {
        format!("error: {}", failure.cause)
            .lines()
            .for_each(|line| self.progress(line));
        if let Some(help) = &failure.help {
            self.progress(format_args!("  help: {help}"));
        }
    }

    /// The one object that `--json` prints.
    pub fn result(self, result: &serde_json::Value) {
        if self.is_json {
            let _ = writeln!(io::stdout(), "{result:#}");
        }
    }

    pub fn crash(self, crash: &Crash) {
        let message = crash
            .message
            .as_ref()
            .map(|message| format!(": {message}"))
            .unwrap_or_default();
        self.say(format_args!(
            "Crash on thread {}: {}{message}",
            crash.thread, crash.exception
        ));
        crash
            .frames
            .iter()
            .take(FRAMES)
            .for_each(|frame| self.say(format_args!("    at {frame}")));
        if crash.frames.len() > FRAMES {
            self.say(format_args!("    ... {} more", crash.frames.len() - FRAMES));
        }
    }
}

fn harmless(line: impl Display) -> String {
    let mut harmless = String::new();
    for character in line.to_string().chars() {
        if character.is_control() && character != '\t' {
            harmless.extend(character.escape_default());
        } else {
            harmless.push(character);
        }
    }
    harmless
}

/// A number with its noun: "1 input", "2 inputs".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A path as a shell takes it.
pub fn quoted(path: &Path) -> String {
    let path = path.display().to_string();
    let is_plain = path
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-+:\\".contains(c));
    if is_plain {
        path
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_apps_text_cannot_command_the_terminal() {
        assert_eq!(
            super::harmless("Zoë\x1b[2J\r\nfaithful"),
            r"Zoë\u{1b}[2J\r\nfaithful"
        );
    }
}
