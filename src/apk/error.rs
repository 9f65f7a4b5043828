//! What can go wrong with an APK or a key, each with its remedy.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to read, write or sign an APK.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    #[error("cannot read {path}: {cause}\n  help: check the path and its permissions")]
    Read { path: PathBuf, cause: io::Error },
    #[error(
        "cannot write {path}: {cause}\n  help: check that its folder exists, is writable and has room"
    )]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "{path} is not an APK: {cause}\n  help: pass an APK, a folder of splits, or an .apks or .xapk file"
    )]
    NotAnApk { path: PathBuf, cause: String },
    #[error("{path} is damaged: {cause}\n  help: build or download it again")]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "{path} is an app bundle, which cannot be installed as it is\n  help: run `bundletool build-apks --bundle={path:?} --output={apks:?} --mode=universal` and pass {apks}"
    )]
    Bundle { path: PathBuf, apks: PathBuf },
    #[error(
        "these APKs are not one app: {0}\n  help: pass one base APK and its splits; `reprise pull` copies a whole set from a device"
    )]
    NotOneApp(String),
    #[error("{path} is too large: {cause}\n  help: move large assets to an asset pack or a split")]
    TooLarge { path: PathBuf, cause: String },
    #[error("cannot use the keystore {path}: {cause}\n  help: {help}")]
    Keystore {
        path: PathBuf,
        cause: String,
        help: String,
    },
    #[error(
        "this user has no configuration folder to keep a signing key in\n  help: set REPRISE_CONFIG, or pass --keystore"
    )]
    NoConfigFolder,
    #[error("cannot sign: {0}\n  help: use an RSA key of 2048 to 8192 bits")]
    Signing(String),
}

impl Error {
    pub(super) fn read(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn write(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }

    pub(super) fn signing(cause: impl std::fmt::Display) -> Self {
        Self::Signing(cause.to_string())
    }
}
