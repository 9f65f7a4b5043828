//! Starts and ends the lives of the app's process, and gathers their logs.

use std::time::Duration;

use super::{Halt, LAUNCHER, Live, PATIENCE};
use crate::device::Exit;
use crate::session::link::{Link, Reply, Request, Silence};
use crate::session::observer::{STOPS, instructions};
use crate::session::{Build, Error};
use crate::trace::{
    DeviationKind, Ending, Life, Outcome, Plan, Record, TaskId, Terms, Throwable, Value, log,
};

const PLAN: &str = "reprise/plan";
const LOG: &str = "reprise/log";
/// The trace so far, kept beside a log that only the device has, for `pull` to complete.
const RECORDING: &str = "reprise/recording";

/// How long the process may outlive its socket.
const LAST_BREATH: Duration = Duration::from_secs(10);

impl Live<'_> {
    /// Starts the next life, under its part of `plan`.
    pub(super) fn begin(&mut self, plan: &Plan, continues: bool) -> Result<(), Halt> {
        self.keeps_activities = false;
        let terms = Terms {
            socket: format!("reprise-{}", secret()?),
            token: secret()?,
            limit_mb: self.journal.map_or(0, |journal| journal.limit_mb),
            reach: self.reach,
            continues,
        };
        let (index, has_site) = (self.trace.lives.len(), |site| self.build.has_site(site));
        self.device
            .fill_file(PLAN, &|out| plan.write(index, &terms, has_site, out))?;
        let Terms { socket, token, .. } = terms;
        let stops = self.observer.as_deref().map(|it| instructions(it, index));
        if let Some(stops) = stops.filter(|stops| !stops.is_empty()) {
            self.device.write_file(STOPS, stops.as_bytes())?;
        }
        // If the runtime never starts, the previous life's log must not pass for this one's.
        self.device.write_file(LOG, &[])?;
        for name in self.build.probes.outputs() {
            self.device.write_file(&format!("reprise/{name}"), &[])?;
        }
        self.trace.lives.push(Life {
            before: std::mem::take(&mut self.before),
            ..Life::default()
        });
        if self.is_journal_remote() {
            self.leave_trace_on_device()?;
        }
        self.device.launch(Some(LAUNCHER))?;
        self.device.meet_runtime(&socket, &token);
        let Some(stream) = self.device.connect(&socket, self.patience(PATIENCE))? else {
            return self.await_exit(Ending::Hung);
        };
        self.link = Some(Link::new(stream));
        if let Some(journal) = self.journal {
            self.read_log()?;
            journal.save(&mut self.trace, self.device.host_path(LOG).as_deref())?;
        }
        self.ask(&Request::Hello { token: &token }, PATIENCE)
            .map(drop)
    }

    /// Whether a journal is kept of a log that this computer cannot link to.
    fn is_journal_remote(&self) -> bool {
        self.journal.is_some() && self.device.host_path(LOG).is_none()
    }

    fn leave_trace_on_device(&mut self) -> Result<(), Error> {
        let folder = tempfile::tempdir().map_err(Error::cache(&std::env::temp_dir()))?;
        let path = folder.path().join("trace");
        self.trace.write(&path)?;
        let copy = |out: &mut dyn std::io::Write| {
            std::io::copy(&mut std::fs::File::open(&path)?, out).map(drop)
        };
        Ok(self.device.fill_file(RECORDING, &copy)?)
    }

    /// Gives `None` if the process is not running, or ends without a crash before it replies.
    pub(super) fn ask(
        &mut self,
        request: &Request,
        patience: Duration,
    ) -> Result<Option<Reply>, Halt> {
        let patience = self.patience(patience);
        match self
            .link
            .as_mut()
            .map(|link| link.ask(request, patience))
            .transpose()
        {
            Ok(reply) => Ok(reply),
            Err(Silence::Closed) => self.await_exit(Ending::Hung).map(|()| None),
            Err(Silence::TimedOut) => self.end(Ending::Hung).map(|()| None),
            Err(Silence::Garbled(why)) => {
                Err(Error::Runtime(format!("failed a request: {why}")).into())
            }
        }
    }

    /// Ends a life whose process is expected to go by itself. If it stays, it ends as `otherwise`.
    pub(super) fn await_exit(&mut self, otherwise: Ending) -> Result<(), Halt> {
        self.link = None;
        let (ending, stack) = match self.device.wait_for_exit(LAST_BREATH)? {
            None => (otherwise, None),
            Some(Exit::Crashed(stack)) => (Ending::Died, Some(stack)),
            Some(Exit::Killed) => (Ending::Died, None),
            Some(Exit::Exited(status)) => (Ending::Exited(status), None),
            Some(Exit::Limit(limit)) => (Ending::Limit(limit), None),
        };
        self.read_log()?;
        self.close(ending, stack)
    }

    /// Ends a life whose process is still there.
    pub(super) fn end(&mut self, ending: Ending) -> Result<(), Halt> {
        self.link = None;
        self.read_log()?;
        // Only the way the process dies tells a crash from a limit of the simulator.
        if self.trace.lives.last().and_then(Life::crash).is_some() {
            return self.await_exit(Ending::Died);
        }
        self.close(ending, None)
    }

    /// Completes the last life. `stack` is the exception that the device saw end the process.
    fn close(&mut self, ending: Ending, stack: Option<String>) -> Result<(), Halt> {
        if std::mem::take(&mut self.keeps_activities) {
            self.device.kill()?;
        } else {
            self.device.force_stop()?;
        }
        let outputs = self.probe_outputs()?;
        self.probed.push(outputs);
        let Some(life) = self.trace.lives.last_mut() else {
            return Ok(());
        };
        if life.records.is_empty() && !matches!(ending, Ending::Limit(_)) {
            let why = stack.unwrap_or_else(|| format!("the process {ending}"));
            return Err(Error::Runtime(format!("never started: {why}")).into());
        }
        self.build.conclude(life, ending, stack);
        let outcome = life.outcome();
        self.save()?;
        if self.is_journal_remote() {
            self.device.write_file(RECORDING, &[])?;
        }
        match outcome {
            Outcome::Crashed(_) | Outcome::Ended(Ending::Hung | Ending::Limit(_) | Ending::Cut) => {
                Err(Halt::Over)
            }
            Outcome::Ended(_) => Ok(()),
        }
    }

    /// Saves the trace in its journal. A log that has filled the disk first makes room for it.
    fn save(&mut self) -> Result<(), Error> {
        let Some(journal) = self.journal else {
            return Ok(());
        };
        match journal.save_whole(&self.trace) {
            Err(Error::Trace(error)) if error.is_disk_full() => {
                self.device.write_file(LOG, &[])?;
                journal.save_whole(&self.trace)
            }
            saved => saved,
        }
    }

    fn read_log(&mut self) -> Result<(), Error> {
        let unreadable = |cause| Error::Runtime(format!("left a log that cannot be read: {cause}"));
        let mut records = match self.device.open_file(LOG)? {
            Some(log) => log::read(log).map_err(unreadable)??,
            None => Vec::new(),
        };
        records
            .iter_mut()
            .for_each(|record| self.build.retrace(record));
        if let Some(life) = self.trace.lives.last_mut() {
            life.records = records;
        }
        Ok(())
    }
}

impl Build {
    /// Says how a life ended. `stack` is the exception that the device saw end the process.
    pub(in crate::session) fn conclude(
        &self,
        life: &mut Life,
        ending: Ending,
        stack: Option<String>,
    ) {
        let is_cut = life
            .deviations()
            .any(|it| it.kind == DeviationKind::CutShort);
        life.ending = if is_cut { Ending::Cut } else { ending };
        if let (None, Some(stack), false) = (life.crash(), stack, is_cut) {
            let chain = Value::List(
                Throwable::parse(&stack)
                    .into_iter()
                    .map(Throwable::into_value)
                    .collect(),
            );
            let mut crash = Record::Crash {
                task: TaskId::NONE,
                thread: "unknown".into(),
                chain,
            };
            self.retrace(&mut crash);
            life.records.push(crash);
        }
    }
}

fn secret() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Error::Token)?;
    Ok(hex::encode(bytes))
}
