//! Borrows the app's data directory from its user. `loan.sh` does the work, and says how.

use super::files::{as_app, check};
use super::{LONG_PATIENCE, Remote, Result};

/// What the app finds in its data directory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Data {
    /// Nothing, as after a fresh install. The user's data is set aside, and comes back afterwards.
    #[default]
    Empty,
    /// A copy of the user's data, which is thrown away afterwards.
    Copy,
    /// The user's data, to keep whatever the app does to it.
    Own,
}

/// What the script can be told to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Loan {
    /// Sets the user's data aside, unless it is.
    Lend(Data),
    /// The same, and throws away what a run has left.
    Reset(Data),
    /// As `Reset`, but the app gets nothing at all.
    Clear,
    /// Gives the data back after an interruption.
    Tidy,
    /// Gives the data back in good order.
    Finish,
}

impl Loan {
    /// Returns whether the script rescued the log of a recording.
    pub fn apply(self, remote: &Remote, package: &str) -> Result<bool> {
        let (action, data) = match self {
            Self::Lend(Data::Own) | Self::Reset(Data::Own) => return Ok(false),
            Self::Lend(data) => ("lend", data),
            Self::Reset(data) => ("reset", data),
            Self::Clear => ("clear", Data::Empty),
            Self::Tidy => ("tidy", Data::Empty),
            Self::Finish => ("finish", Data::Empty),
        };
        let filling = if data == Data::Copy { "copy" } else { "empty" };
        let lines = include_str!("loan.sh").lines().map(str::trim);
        let code = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let script = Vec::from_iter(code).join("\n");
        let protected = format!("/data/user_de/0/{package}");
        let line = as_app(package, &script, &[&protected, action, filling]);
        let what = format!("{action} the app's data");
        let output = check(package, &what, remote.attempt(&line, LONG_PATIENCE)?)?;
        Ok(output.text().contains("rescued"))
    }
}
