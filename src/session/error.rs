//! Why a session could not run. What the app itself does, crashes included, is never an error.

use std::io;
use std::path::{Path, PathBuf};

use crate::trace::{Damage, Digest, TraceError};
use crate::{apk, device, instrument};

/// A failure to build or run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    #[error(transparent)]
    Apk(#[from] apk::Error),
    #[error(transparent)]
    Instrument(#[from] instrument::Error),
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error(transparent)]
    Trace(#[from] TraceError),
    #[error("this user has no cache folder")]
    NoCache,
    #[error("cannot use {} in the cache: {cause}", path.display())]
    Cache { path: PathBuf, cause: io::Error },
    #[error(
        "the trace was recorded on a build of {package} that is not in the cache ({digest:.12})"
    )]
    UnknownApp { package: String, digest: Digest },
    #[error("the trace was recorded with an R8 mapping that is not in the cache ({0:.12})")]
    UnknownMapping(Digest),
    #[error("the trace is of {recorded}, but the APK is {given}")]
    OtherApp { recorded: String, given: String },
    #[error("the trace lacks the file that it pushes to {0}")]
    NoAttachment(String),
    #[error("on a phone, nothing can keep this app off the network: {0}")]
    StaysOnline(String),
    #[error("the runtime's log cannot be read: {0}")]
    Log(#[from] Damage),
    #[error("the runtime in the app {0}")]
    Runtime(String),
    #[error("cannot get random bytes for the runtime's token: {0}")]
    Token(getrandom::Error),
}

impl Error {
    /// The way out, unless the message already gives it.
    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::Apk(_) | Self::Instrument(_) | Self::Token(_) => return None,
            Self::Device(error) => return error.help(),
            Self::Trace(error) => error.help(),
            Self::NoCache | Self::Cache { .. } => {
                "set REPRISE_CACHE to a writable folder with space"
            }
            Self::UnknownApp { .. } => "pass that APK with --apk",
            Self::UnknownMapping(_) => "pass that mapping with --mapping",
            Self::OtherApp { .. } => "pass a build of the app that was recorded",
            Self::StaysOnline(_) => "use -s sim, or pass --network to let those requests leave",
            Self::NoAttachment(_) => "record the trace again",
            Self::Log(_) | Self::Runtime(_) => {
                "run again with --logcat FILE to see the device's log"
            }
        };
        Some(help.into())
    }

    pub(crate) fn cache(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Cache {
            path: path.to_owned(),
            cause,
        }
    }
}
