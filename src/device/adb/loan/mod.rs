//! Borrows the app's folders from its user. `steps.sh` does the work, and says how.

use std::path::Path;

use super::files::{as_app, check};
use super::shell::words;
use super::{Error, LONG_PATIENCE, Remote, Result, ledger};

const STEPS: &str = include_str!("steps.sh");
const PRIVATE: &str = include_str!("private.sh");
const EXTERNAL: &str = include_str!("external.sh");

/// What the app finds in its data directory, and in its own folders in external storage.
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
        let what = format!("{action} the app's data");
        let private = || {
            let line = as_app(package, &script(PRIVATE), &[action, filling, package]);
            let output = check(package, &what, remote.attempt(&line, LONG_PATIENCE)?)?;
            Ok(output.text().contains("rescued"))
        };
        let external = || {
            let (script, entry) = (script(EXTERNAL), ledger::entry_path(package));
            let line = words(&["sh", "-c", &script, "sh", action, filling, package, &entry]);
            match remote.attempt(&line, LONG_PATIENCE)? {
                output if output.status == 0 => Ok(()),
                output => Err(Error::failed(&what, &output.both())),
            }
        };
        match (self, private()) {
            // A part that cannot be given back must not hold up the other.
            (Self::Tidy | Self::Finish, rescued) => external().and(rescued),
            (_, lent) => lent.and_then(|_| external()).map(|()| false),
        }
    }

    /// Whether a path within shared storage, which ignores case, is in a folder that is lent.
    pub fn covers(package: &str, path: &Path) -> bool {
        let path = path.to_string_lossy().to_lowercase();
        let folder = |kind| format!("android/{kind}/{}", package.to_lowercase());
        let folders = ["data", "media"].map(folder);
        folders.iter().any(|it| Path::new(&path).starts_with(it))
    }
}

fn script(ending: &str) -> String {
    let lines = STEPS.lines().chain(ending.lines()).map(str::trim);
    let code = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    Vec::from_iter(code).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its adbd takes 4096 bytes, of which the package and the call need some.
    #[test]
    fn each_script_fits_a_request_to_android_5() {
        for ending in [PRIVATE, EXTERNAL] {
            let length = words(&[&script(ending)]).len();
            assert!(length < 3600, "{length}");
        }
    }

    #[test]
    fn only_the_apps_own_folders_are_covered() {
        let covers = |path| Loan::covers("a.B", Path::new(path));
        assert!(covers("Android/data/a.B/files/x") && covers("android//Media/a.b/x"));
        assert!(!covers("Android/data/a.Bc/x") && !covers("Android/obb/a.B/x"));
    }
}
