//! Reads, edits and signs APK files, without Java or the Android SDK.
//!
//! An [`App`] is what the user names on the command line: one [`Apk`], or a base with its
//! splits. Changing one means writing a new file through [`Rewrite`], which copies every
//! untouched entry without recompressing it.

mod app;
mod archive;
mod error;
mod file;
mod jar_signature;
mod key;
mod manifest;
mod rewrite;
mod signing_block;
mod strings;
mod writer;
pub mod xml;

pub use app::{App, AppHash};
pub use error::Error;
pub use file::{Apk, ORIGIN_ENTRY, dex_name};
pub use key::{Key, Keystore};
pub use manifest::{Component, Manifest, attribute};
pub use rewrite::{Packed, Rewrite};

/// The result of reading or writing an APK.
pub type Result<T> = std::result::Result<T, Error>;
