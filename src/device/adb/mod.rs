//! Phones and emulators, over adb.
//!
//! [`Server`] and [`Transport`] are an asynchronous client for the adb server, with a deadline on
//! every call. [`Phone`] makes a [`Device`](super::Device) of them, with Android's own shell
//! commands. A cable may be pulled at any moment, so whatever a command changes on the phone is
//! first written down there, in a form that the next command can undo.

mod activities;
mod build;
mod debugger;
mod error;
mod files;
mod input;
mod ledger;
mod loan;
mod logcat;
mod options;
mod packages;
mod phone;
mod process;
mod remote;
mod server;
mod settings;
mod shell;
mod sync;
mod transport;
mod wire;

use std::time::Duration;

pub use error::Error;
pub use files::KeptRun;
pub use loan::Data;
pub use options::Options;
pub use phone::Phone;
pub use remote::{Remote, block_on};
pub use server::{Attached, Server};
pub use shell::{Output, quote};
pub use transport::Transport;

/// The result of asking adb for something.
pub type Result<T> = std::result::Result<T, Error>;

/// How long an ordinary call may take.
const PATIENCE: Duration = Duration::from_secs(60);

/// How long an install may take, with its prompts and compiling, or a copy of an app's data.
const LONG_PATIENCE: Duration = Duration::from_secs(600);
