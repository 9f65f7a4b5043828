//! Why an exploration could not run. What the code under test does is never an error.

use std::path::PathBuf;

use crate::{apk, device, dex, instrument, session};

/// A failure to explore.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    #[error(transparent)]
    Session(#[from] session::Error),
    #[error("the app's code cannot be read: {0}")]
    Dex(#[from] dex::Error),
    #[error("cannot run the solver z3: {0}")]
    NoSolver(String),
    #[error("cannot read {}: {cause}", path.display())]
    Input { path: PathBuf, cause: String },
    #[error("cannot pack the code as an app: {0}")]
    Harness(#[from] std::io::Error),
    #[error(
        "there is no method {name}{}",
        listed("; these come nearest", candidates)
    )]
    UnknownMethod {
        name: String,
        candidates: Vec<String>,
    },
    #[error("{name} is overloaded{}", listed("", candidates))]
    Overloaded {
        name: String,
        candidates: Vec<String>,
    },
    #[error("{method} cannot be explored: {why}")]
    Uncallable { method: String, why: String },
    #[error("the trace no longer runs: it {0}")]
    Unplayable(String),
}

fn listed(heading: &str, candidates: &[String]) -> String {
    match candidates {
        [] => String::new(),
        _ => format!("{heading}:\n    {}", candidates.join("\n    ")),
    }
}

macro_rules! through_session {
    ($($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Session(error.into())
            }
        }
    )+};
}

through_session!(apk::Error, instrument::Error, device::Error);

impl Error {
    /// The way out, unless the message already gives it.
    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::Session(error) => return error.help(),
            Self::Dex(_) => "build the code again",
            Self::NoSolver(_) => {
                "install it with `apt install z3` or `brew install z3`, or set REPRISE_Z3 to the program"
            }
            Self::Input { .. } => "pass an APK, or a .dex, .jar or .aar file",
            Self::Harness(_) => "set TMPDIR to a writable folder with space",
            Self::UnknownMethod { .. } => {
                "pass --method pkg.Class.name, with the names that the built code has"
            }
            Self::Overloaded { .. } => "pass one of these as --method, in quotes",
            Self::Uncallable { .. } => {
                "write a static driver method that calls it, and explore that"
            }
            Self::Unplayable(_) => "check it with `reprise replay`",
        };
        Some(help.into())
    }
}
