//! What a command may do to a phone, and how it hears of what happens there.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Data;
use crate::apk;

/// How to use a phone.
#[derive(Clone)]
pub struct Options {
    /// What the app finds in its data directory.
    pub data: Data,
    /// Whether a replay may use the network and start other apps.
    pub network: bool,
    /// Signs what is installed, in place of the key that it has.
    pub key: Option<apk::Key>,
    /// Whether an app that is signed with another key may be erased, with its data.
    pub reinstall: bool,
    /// Whether an older version may replace a newer one.
    pub downgrade: bool,
    /// Setting this makes the call in progress, or the next, fail.
    pub interrupt: Arc<AtomicBool>,
    /// Told of each slow step, and of whatever was put back.
    pub progress: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Default for Options {
    /// Nothing of the user's is lost or sent anywhere.
    fn default() -> Self {
        Self {
            data: Data::default(),
            network: false,
            key: None,
            reinstall: false,
            downgrade: false,
            interrupt: Arc::default(),
            progress: Arc::new(|_| {}),
        }
    }
}
