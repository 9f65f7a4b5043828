//! Why an app could not be instrumented.

use std::path::PathBuf;

use crate::{apk, dex, spec};

/// A failure to instrument an app.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    #[error(transparent)]
    Apk(#[from] apk::Error),
    #[error(transparent)]
    Spec(#[from] spec::Error),
    /// `place` is a DEX file, or a method in one. The cause carries its own remedy.
    #[error("cannot rewrite {place}: {cause}")]
    Dex { place: String, cause: dex::Error },
    #[error("there is no channel named {name}\n  help: {help}")]
    NoChannel { name: String, help: String },
    #[error(
        "cannot use the mapping {path}: {cause}\n  help: pass the mapping.txt that R8 wrote for this very build, from build/outputs/mapping"
    )]
    Mapping { path: PathBuf, cause: String },
    #[error(
        "{0} is instrumented, but has lost the original code that it carried\n  help: start again from the original APK"
    )]
    LostOriginal(PathBuf),
    #[error("cannot write to {path}: {cause}\n  help: {help}")]
    Destination {
        path: PathBuf,
        cause: &'static str,
        help: &'static str,
    },
}

impl Error {
    pub(super) fn dex(place: &str) -> impl FnOnce(dex::Error) -> Self {
        move |cause| Self::Dex {
            place: place.to_owned(),
            cause,
        }
    }
}
