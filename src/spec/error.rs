//! Mistakes in a spec, each with its place and a way out.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// A place in a spec. Lines and columns count characters from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Position {
    /// The spec's name.
    pub file: Arc<str>,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl Position {
    /// A mistake at this place.
    pub fn error(&self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        Error::Invalid {
            at: self.clone(),
            cause: cause.into(),
            help: help.into(),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A spec that cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    #[error("cannot read the spec {path}: {cause}\n  help: check the path and its permissions")]
    Read {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(
        "the spec {0} names no method\n  help: add a line such as `[downcall] long com.example.Clock.now();`"
    )]
    Empty(PathBuf),
    #[error("{at}: {cause}\n  help: {help}")]
    Invalid {
        at: Position,
        cause: String,
        help: String,
    },
}

/// The candidate that `typed` is most likely a slip for, if any is near enough.
pub fn closest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = typed.to_lowercase();
    let scored = candidates.into_iter().filter_map(|candidate| {
        let distance = strsim::osa_distance(&typed, &candidate.as_ref().to_lowercase());
        (distance <= (typed.len() / 3).clamp(1, 4)).then_some((distance, candidate))
    });
    let best = scored.min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())));
    best.map(|(_, candidate)| candidate)
}
