//! Leaves the app to a person who is holding the phone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use crate::session::{Counts, Driver, Halt, Live};

const POLL: Duration = Duration::from_millis(250);

/// A driver that launches the app and only watches, until it ends or the person says so.
pub struct Person {
    /// Set when the person has had enough.
    pub is_done: Arc<AtomicBool>,
    /// Told how much has been recorded, a few times a second.
    pub progress: Box<dyn FnMut(Counts)>,
}

impl Driver for Person {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        app.launch()?;
        while let Some(counts) = app.counts()?.filter(|counts| counts.recording) {
            (self.progress)(counts);
            if self.is_done.load(Ordering::Relaxed) {
                break;
            }
            sleep(POLL);
        }
        Ok(())
    }
}
