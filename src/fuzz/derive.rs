//! Lets other searches work on a campaign's runs: a solver when coverage stalls, a race finder
//! on new states.

use std::time::{Duration, Instant};

use super::Error;
use super::folder::CORPUS;
use super::walk::Notes;
use super::worker::Worker;
use crate::device::Device;
use crate::session;
use crate::trace::{Ending, Trace};

/// How many runs in a row without new code make a stall.
const STALLED: usize = 3;
/// The longest that a deriver is given at a time.
const TURN: Duration = Duration::from_secs(30);

/// A search that makes new traces from one of a campaign's.
pub trait Deriver: Send {
    /// Uses the device as it likes until about `until`. `trace` is a whole run that ended in good
    /// order. Of the traces returned, those with a crash are findings, and the others are replayed
    /// for their coverage.
    fn derive(
        &mut self,
        device: &mut dyn Device,
        trace: &Trace,
        until: Instant,
    ) -> Result<Vec<Trace>, session::Error>;
}

/// When a [`Deriver`] is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// After several runs in a row without new code.
    Stalled,
    /// After a run that reached a new state or new code.
    NewState,
}

/// The derivers of one worker.
#[derive(Default)]
pub(super) struct Derivers<'a> {
    pub all: Vec<(When, Box<dyn Deriver + 'a>)>,
    pub spent: Duration,
}

impl Worker<'_> {
    /// Gives each deriver that is due its turn. Together they get at most half of the time.
    pub(super) fn derive(&mut self, trace: &Trace, notes: &Notes) -> Result<(), Error> {
        let is_whole = trace
            .lives
            .last()
            .is_some_and(|it| it.ending == Ending::Finished);
        let mut derived = Vec::new();
        for (when, deriver) in &mut self.derivers.all {
            let mut campaign = self.shared.campaign();
            let is_due = match when {
                When::Stalled => campaign.vain_runs >= STALLED,
                When::NewState => notes.has_gained || notes.has_new_state,
            };
            let elapsed = Duration::from_millis(campaign.elapsed_ms());
            if !is_due || !is_whole || 2 * self.derivers.spent > elapsed || campaign.is_over() {
                continue;
            }
            let (now, left) = (Instant::now(), campaign.time.saturating_sub(elapsed));
            drop(campaign);
            derived.extend(deriver.derive(self.device, trace, now + left.min(TURN))?);
            self.derivers.spent += now.elapsed();
        }
        for mut trace in derived {
            trace.forget_deviations();
            self.note_ending(&trace)?;
            let last = trace.lives.len().saturating_sub(1);
            if let Some(seed) = trace.prefix(last, usize::MAX) {
                let path = self.shared.folder.add(CORPUS, &seed)?;
                self.shared.campaign().seeds.push(path);
            }
        }
        Ok(())
    }
}
