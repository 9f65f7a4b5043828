//! Everything that Reprise prints.
//!
//! Text from an app or a trace passes through here on its way to a terminal, so control characters
//! are escaped and secrets are masked. A closed pipe, as under `head`, is no error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use reprise::trace::secrets::Secrets;
use reprise::trace::{Crash, Summary, Trace, TraceError};

use super::Failure;

/// The most frames of a crash that are printed; `--json` and `show --verbose` have them all.
const FRAMES: usize = 8;

/// The secrets of the traces that this command has read or made.
static HIDDEN: RwLock<Vec<Secrets>> = RwLock::new(Vec::new());

#[derive(Clone, Copy)]
pub struct Console {
    is_json: bool,
    keeps_secrets: bool,
}

impl Console {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            keeps_secrets: false,
        }
    }

    pub fn keeping_secrets(self, keeps_secrets: bool) -> Self {
        Self {
            keeps_secrets,
            ..self
        }
    }

    pub fn keeps_secrets(self) -> bool {
        self.keeps_secrets
    }

    /// Keeps the secrets of `trace` out of everything that is printed from now on.
    pub fn hide(self, trace: &Trace) {
        let secrets = Secrets::of(trace);
        if !self.keeps_secrets && !secrets.is_empty() {
            HIDDEN
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .push(secrets);
        }
    }

    /// The trace for a report or an export to be made from.
    pub fn masked(self, mut trace: Trace) -> Trace {
        if !self.keeps_secrets {
            Secrets::of(&trace).mask(&mut trace);
        }
        trace
    }

    /// Writes a trace, sealed if it saw a credential, unless the user keeps secrets.
    pub fn save(self, trace: &Trace, path: &Path) -> Result<Summary, TraceError> {
        self.hide(trace);
        if self.keeps_secrets {
            trace.write_with(path, None)
        } else {
            trace.write(path)
        }
    }

    /// The text without the secrets that this command has met.
    pub fn mask(self, text: &str) -> String {
        mask(text.to_owned())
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
            let _ = writeln!(io::stdout(), "{:#}", self.masked_json(result.clone()));
        }
    }

    /// A result as it may be printed or saved.
    pub fn masked_json(self, mut result: serde_json::Value) -> serde_json::Value {
        mask_strings(&mut result);
        result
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

fn mask(text: String) -> String {
    let hidden = HIDDEN.read().unwrap_or_else(PoisonError::into_inner);
    hidden
        .iter()
        .fold(text, |text, secrets| secrets.mask_text(&text))
}

fn mask_strings(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = mask(std::mem::take(text)),
        serde_json::Value::Array(items) => items.iter_mut().for_each(mask_strings),
        // A path or a verdict may have a word in common with a weak password.
        serde_json::Value::Object(fields) => (fields.iter_mut())
            .filter(|(key, _)| !["trace", "verdict", "mode"].contains(&key.as_str()))
            .for_each(|(_, field)| mask_strings(field)),
        _ => {}
    }
}

fn harmless(line: impl Display) -> String {
    let mut harmless = String::new();
    for character in mask(line.to_string()).chars() {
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
