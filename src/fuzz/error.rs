//! Why a campaign could not start or go on. What the app does in one run is never an error.

use std::io;
use std::path::{Path, PathBuf};

use crate::trace::TraceError;
use crate::{apk, session};

/// A failure of the campaign as a whole.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    #[error(transparent)]
    Session(#[from] session::Error),
    #[error(transparent)]
    Apk(#[from] apk::Error),
    #[error(transparent)]
    Trace(#[from] TraceError),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} holds other files, and no campaign", .0.display())]
    NotACampaign(PathBuf),
    #[error("another campaign is running in {}", .0.display())]
    Busy(PathBuf),
    #[error("{} is of {found}, but the app is {expected}", path.display())]
    OtherApp {
        path: PathBuf,
        found: String,
        expected: String,
    },
    #[error("none of the app's classes counts as its own code")]
    NoOwnCode,
    #[error("the app ran, but no coverage probe did")]
    SilentProbes,
    #[error("the app shows no screen: it {0}")]
    NoScreen(String),
    #[error("the trace to start from does not replay: {0}")]
    NoStart(String),
    #[error("the app has none of the classes in the target's stack")]
    ForeignTarget,
}

impl Error {
    /// The way out, unless the message already gives it.
    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::Session(error) => return error.help(),
            Self::Apk(_) => return None,
            Self::Trace(error) => error.help(),
            Self::File { .. } => "choose a folder that is writable and has space",
            Self::NotACampaign(_) | Self::OtherApp { .. } => "choose a new or empty folder for -o",
            Self::Busy(_) => "give each campaign its own folder, and merge them by copying",
            Self::NoOwnCode => "name its packages with --app-code",
            Self::SilentProbes => "its code may be packed, native or in another process",
            Self::NoScreen(_) => "`reprise record APP -o TRACE --logcat FILE` shows its launch",
            Self::NoStart(_) => "record it again on this build, or pass a flow with --setup",
            Self::ForeignTarget => {
                "check the app, and pass --mapping if R8 has renamed its classes"
            }
        };
        Some(help.into())
    }

    pub(super) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File {
            path: path.to_owned(),
            cause,
        }
    }
}
