//! Why a trace or a log could not be read or written.

use std::{io, path::PathBuf};

/// What is wrong with stored bytes.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    /// The bytes end in the middle of something.
    #[error("it ends too early")]
    Truncated,
    /// A checksum does not match.
    #[error("a checksum does not match")]
    Checksum,
    /// A tag has no meaning.
    #[error("it has an unknown {0} ({1})")]
    Unknown(&'static str, i64),
    /// A stated limit is exceeded.
    #[error("it exceeds the limit on {0}")]
    Limit(&'static str),
    /// A path leads out of the directory it is meant for.
    #[error("the path {0:?} leads outside the app's storage")]
    Escapes(String),
    /// Anything else that the format forbids.
    #[error("{0}")]
    Malformed(&'static str),
}

/// A failure to read or write a trace file.
#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    /// The file could not be read.
    #[error("cannot read the trace {}: {cause}", path.display())]
    Read {
        /// The trace.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// The file could not be written.
    #[error("cannot write the trace {}: {cause}", path.display())]
    Write {
        /// The trace.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// The file needs a key that this user lacks.
    #[error("the trace {} holds credentials, and is sealed with another user's key", .0.display())]
    Sealed(PathBuf),
    /// The file is something else.
    #[error("{} is not a trace", .0.display())]
    NotATrace(PathBuf),
    /// The file is of a version that this build does not read.
    #[error("{} has trace format {version}, and this Reprise reads format {}", path.display(), super::VERSION)]
    Version {
        /// The trace.
        path: PathBuf,
        /// Its version.
        version: u32,
    },
    /// The file was changed or cut after it was written.
    #[error("the trace {} is damaged: {damage}", path.display())]
    Damaged {
        /// The trace.
        path: PathBuf,
        /// What is wrong.
        damage: Damage,
    },
}

impl TraceError {
    /// Whether it could not be written for lack of room.
    pub fn is_disk_full(&self) -> bool {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        matches!(self, Self::Write { cause, .. } if matches!(cause.kind(), StorageFull | QuotaExceeded))
    }

    /// The way out.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Read { .. } => "check the path and its permissions",
            Self::Write { .. } => {
                "choose a file in a folder that exists, is writable and has space"
            }
            Self::Sealed(_) => "ask its owner for a copy made with `reprise share`",
            Self::NotATrace(_) => "pass a file written by `reprise record`",
            Self::Version { .. } => "update Reprise",
            Self::Damaged { .. } => "copy the trace again from its source, or record a new one",
        }
    }
}
