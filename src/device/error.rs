//! Why a device could not do what was asked, and what the user can do about it.

use std::io;
use std::path::{Path, PathBuf};

/// A failure of the device, as opposed to a failure of the app on it.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)] // The messages say what the fields are.
pub enum Error {
    #[error("the simulator needs a JDK {needed} or later for API {api}, and {found}")]
    NoJdk {
        api: u32,
        needed: u32,
        found: String,
    },
    #[error("the simulator installs itself with Maven, and `mvn` is not on the PATH")]
    NoMaven,
    #[error("the simulator has no API level {api}")]
    UnknownApi { api: u32, known: String },
    #[error("the simulator cannot have a screen of {width} by {height} pixels at {dpi} dpi")]
    BadScreen { width: u32, height: u32, dpi: u32 },
    #[error("cannot install the simulator: {cause}")]
    Setup { cause: String, log: PathBuf },
    #[error("cannot confine the app on this computer: {0}")]
    Unconfinable(String),
    #[error("cannot install {}: {cause}", apk.display())]
    BadApp { apk: PathBuf, cause: String },
    #[error("cannot open port {port} for a debugger: {source}")]
    DebugPort { port: u16, source: io::Error },
    #[error("no app is installed")]
    NoApp,
    #[error("{path:?} is not a path inside {within}")]
    BadPath { path: String, within: &'static str },
    #[error("the device refused `{request}`: {cause}")]
    Refused { request: String, cause: String },
    #[error("the simulator stopped working: {0}")]
    Lost(String),
    #[error(transparent)]
    Adb(#[from] super::adb::Error),
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
}

impl Error {
    /// The way out, where there is one to suggest.
    pub fn help(&self) -> Option<String> {
        Some(match self {
            Self::NoJdk { needed, .. } => {
                format!("install a JDK {needed} or later, or point JAVA_HOME at one")
            }
            Self::NoMaven => "install Maven (`apt install maven`, `brew install maven`)".into(),
            Self::UnknownApi { known, .. } => format!("choose one of {known}"),
            Self::BadScreen { .. } => "its sides take 100 to 8192 pixels, at 60 to 1000 dpi".into(),
            Self::Setup { log, .. } => format!(
                "check that Maven can reach its repositories; its output is in {}",
                log.display()
            ),
            Self::Unconfinable(_) => {
                "pass --unconfined if you trust the app with your files and network".into()
            }
            Self::DebugPort { .. } => "choose another with --port".into(),
            Self::BadApp { .. } => "check that the APK installs on a phone".into(),
            Self::Adb(error) => error.help(),
            _ => return None,
        })
    }
}

/// Names the file that an I/O error is about.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|source| Error::File {
            path: path.to_owned(),
            source,
        })
    }
}
