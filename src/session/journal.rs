//! Keeps a recording safe from the death of Reprise itself.
//!
//! As each life begins, the trace is written with that life left open, and the runtime's log is
//! linked into the cache. The runtime goes on appending to the same file, so whoever next reads the
//! trace finds everything up to the cut there. A lock tells a dead recording from a running one.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::{Cache, Error};
use crate::trace::{Ending, Reader, Trace, log};

const SHELF: &str = "journals";

/// The safety net of one recording. Dropping it removes the net, so write the trace first.
pub struct Journal {
    /// The megabytes of log after which a life is no longer recorded; 0 for the most possible.
    pub limit_mb: u32,
    id: u64,
    output: PathBuf,
    log: PathBuf,
    has_saved: Cell<bool>,
    _lock: File,
}

impl Journal {
    /// Starts a journal for a trace that is to be written to `output`.
    pub fn new(cache: &Cache, output: &Path) -> Result<Self, Error> {
        let id = getrandom::u64().map_err(Error::Token)?;
        let log = cache.shelf(SHELF)?.join(format!("{id:016x}"));
        let path = log.with_extension("lock");
        let lock = File::create(&path).and_then(|lock| lock.lock().map(|()| lock));
        Ok(Self {
            limit_mb: 0,
            id,
            output: output.to_owned(),
            has_saved: false.into(),
            _lock: lock.map_err(Error::cache(&path))?,
            log,
        })
    }

    /// Saves `trace`, whose last life is still being logged to the file `log` on this computer.
    pub(super) fn save(&self, trace: &mut Trace, log: Option<&Path>) -> Result<(), Error> {
        // The link to the previous life's log goes first: it must not complete the new life.
        let _ = fs::remove_file(&self.log);
        if let Some(life) = trace.lives.last_mut() {
            life.ending = Ending::Open(self.id);
        }
        self.save_whole(trace)?;
        log.map_or(Ok(()), |log| {
            fs::hard_link(log, &self.log).map_err(Error::cache(&self.log))
        })
    }

    /// Saves `trace` between two lives, when all of it is known.
    pub(super) fn save_whole(&self, trace: &Trace) -> Result<(), Error> {
        trace.write(&self.output)?;
        self.has_saved.set(true);
        Ok(())
    }

    /// Ends a recording that cannot go on, keeping what it has. Returns whether it had anything.
    pub fn abandon(self) -> bool {
        // A trace that cannot be completed is still valid as far as it goes.
        let _ = self.complete();
        self.has_saved.get()
    }

    /// If the recording that wrote the trace at `path` was killed, adds what its journal holds.
    /// Returns whether it did.
    pub fn recover(cache: &Cache, path: &Path) -> Result<bool, Error> {
        let Ending::Open(id) = Reader::open(path)?.summary.ending else {
            return Ok(false);
        };
        let log = cache.root().join(SHELF).join(format!("{id:016x}"));
        let lock = File::open(log.with_extension("lock"))
            .ok()
            .filter(|lock| lock.try_lock().is_ok());
        let Some(lock) = lock else {
            return Ok(false);
        };
        let journal = Self {
            limit_mb: 0,
            id,
            output: path.to_owned(),
            log,
            has_saved: true.into(),
            _lock: lock,
        };
        let completed = journal.complete();
        if completed.is_err() {
            // The journal may be all there is of the recording, so it stays for another try.
            std::mem::forget(journal);
        }
        completed
    }

    fn complete(&self) -> Result<bool, Error> {
        let Ok(log) = File::open(&self.log) else {
            return Ok(false);
        };
        let records = log::read(log).map_err(Error::cache(&self.log))??;
        if records.is_empty() {
            return Ok(false);
        }
        let mut trace = Trace::read(&self.output)?;
        let Some(life) = trace
            .lives
            .last_mut()
            .filter(|life| life.ending == Ending::Open(self.id))
        else {
            return Ok(false);
        };
        (life.records, life.ending) = (records, Ending::Died);
        trace.forget_unused_sites();
        trace.write(&self.output)?;
        Ok(true)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Nothing is lost if these stay behind.
        let _ = fs::remove_file(&self.log);
        let _ = fs::remove_file(self.log.with_extension("lock"));
    }
}
