//! One life of the app's process, under an instrumentation.
//!
//! `am instrument -w` ends when the process does, so the command that starts a life also watches it.
//! The process does not depend on that command, and goes on logging if the cable is pulled.

use std::time::{Duration, Instant};

use super::files::as_app;
use super::shell::{Shell, words};
use super::{Error, PATIENCE, Remote, Result, logcat};
use crate::device::Exit;

/// How long one wait lasts, between looks at something else.
const POLL: Duration = Duration::from_millis(30);

/// Before Android 8, `ps` lists all processes, with the id second and the name last.
const PID_FROM_PS: &str =
    r#"ps | while read -r user pid rest; do [ "${rest##* }" != "$1" ] || echo "$pid"; done"#;

pub(super) struct Process {
    package: String,
    watch: Shell,
    /// The phone's clock just before the start.
    began: String,
    /// Known once the runtime has begun.
    pub pid: Option<u32>,
    pub exit: Option<Exit>,
}

impl Process {
    /// Starts a process with no activity, and waits for it to exist: an activity that was started
    /// any sooner would get a process of its own, which the instrumentation would then kill.
    pub fn start(
        remote: &Remote,
        package: &str,
        instrumentation: &str,
        api: u32,
        awaits_debugger: bool,
    ) -> Result<Self> {
        remote.line(&as_app(package, "rm -f reprise/pid", &[]))?;
        let component = format!("{package}/{instrumentation}");
        let mut command = vec!["am", "instrument", "-w", "--user", "0"];
        command.extend((api >= 28).then_some("--no-hidden-api-checks"));
        command.push(&component);
        let mut process = Self {
            package: package.into(),
            began: remote.now()?,
            watch: remote.wait(remote.transport.start(&words(&command)))?,
            pid: None,
            exit: None,
        };
        let ask = match awaits_debugger {
            // Android 5 has no `pidof`, and Android 6's may list every process.
            true if api < 24 => words(&["sh", "-c", PID_FROM_PS, "sh", package]),
            true => words(&["pidof", package]),
            false => as_app(package, "cat reprise/pid", &[]),
        };
        let started = Instant::now();
        while process.pid.is_none() && started.elapsed() < PATIENCE {
            let is_over = process.has_ended(remote, POLL)?;
            process.pid = remote.attempt(&ask, PATIENCE)?.text().trim().parse().ok();
            if is_over {
                process.wait(remote, Duration::ZERO)?;
                break;
            }
        }
        Ok(process)
    }

    /// How the process ended, waiting up to `timeout` for that.
    pub fn wait(&mut self, remote: &Remote, timeout: Duration) -> Result<Option<Exit>> {
        let started = Instant::now();
        let left = || timeout.saturating_sub(started.elapsed());
        while self.exit.is_none() {
            if self.has_ended(remote, left().min(POLL))? {
                self.exit = Some(self.post_mortem(remote)?);
            } else if left().is_zero() {
                break;
            }
        }
        Ok(self.exit.clone())
    }

    fn has_ended(&mut self, remote: &Remote, patience: Duration) -> Result<bool> {
        match remote.wait(self.watch.finish(patience)) {
            Err(Error::TimedOut { .. }) => Ok(false),
            ended => ended.map(|_| true),
        }
    }

    /// An instrumented app gets no dialog: for an input that it does not take, the system ends it.
    fn post_mortem(&mut self, remote: &Remote) -> Result<Exit> {
        let said = remote.wait(self.watch.finish(POLL))?.both();
        let result = |key| {
            let start = format!("INSTRUMENTATION_RESULT: {key}=");
            said.lines().find_map(|line| line.strip_prefix(&start))
        };
        if result("shortMsg") == Some("keyDispatchingTimedOut") {
            return Ok(logcat::anr("Input dispatching timed out"));
        }
        if !said.contains("INSTRUMENTATION_CODE") {
            return Err(Error::failed("am instrument", &said));
        }
        let log = remote.log(Some(&self.began))?;
        let pid = self
            .pid
            .or_else(|| logcat::crashed_pid(&log, &self.package));
        Ok(pid.map_or(Exit::Killed, |pid| logcat::exit(&log, &self.package, pid)))
    }
}
