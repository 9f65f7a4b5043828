//! Records and replays as a user does: through the `reprise` program and its JSON.

use std::path::{Path, PathBuf};
use std::process::Command;

use reprise::trace::{Part, Trace};
use serde_json::Value;
use tempfile::TempDir;

use super::{Fixture, finish};

/// The cache that the tests give `reprise`: `$REPRISE_CACHE`, or one under `target/`.
pub fn cache() -> PathBuf {
    let ours = || Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    std::env::var_os("REPRISE_CACHE").map_or_else(ours, PathBuf::from)
}

/// The program under test, kept away from the user's own cache, keys and phone.
pub fn reprise() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reprise"));
    let config = Path::new(env!("CARGO_TARGET_TMPDIR")).join("config");
    command
        .env("REPRISE_CACHE", cache())
        .env("REPRISE_CONFIG", config)
        .env("ANDROID_SERIAL", "sim");
    command
}

/// Runs a command with `--json`, and returns whether it exited 0 rather than 1, and its object.
#[track_caller]
pub fn json(command: &mut Command) -> (bool, Value) {
    let output = finish(command.arg("--json"));
    let (stdout, stderr) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    let could_run = matches!(output.status.code(), Some(0 | 1));
    match serde_json::from_str(&stdout) {
        Ok(object) if could_run => (output.status.success(), object),
        _ => panic!("{command:?}: {}\n{stdout}{stderr}", output.status),
    }
}

impl Fixture {
    /// Records the flow on the default simulator. Every step must pass.
    #[track_caller]
    pub fn record(&self) -> Recording {
        self.record_with(&["-s", "sim"])
    }

    /// Records the flow, with more options for `reprise record`.
    #[track_caller]
    pub fn record_with(&self, options: &[&str]) -> Recording {
        self.record_by(reprise(), options)
    }

    /// As [`Fixture::record_with`], with a `reprise` command that the test has prepared.
    #[track_caller]
    pub fn record_by(&self, mut command: Command, options: &[&str]) -> Recording {
        let recording = Recording::empty();
        command
            .arg("record")
            .arg(&self.apk)
            .arg("--flow")
            .arg(&self.flow);
        let (passed, result) = json(command.arg("-o").arg(recording.path()).args(options));
        assert!(passed, "{}: {result:#}", self.flow.display());
        recording
    }

    /// Records a flow that crashes half of the time, until it does.
    #[track_caller]
    pub fn record_until_crash(&self, options: &[&str]) -> Recording {
        let mut attempts = (0..20).map(|_| self.record_with(options));
        attempts
            .find(|recording| recording.trace().crash().is_some())
            .expect("20 recordings without a crash")
    }
}

/// A trace in a temporary file.
pub struct Recording {
    folder: TempDir,
}

impl Recording {
    fn empty() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Saves a trace that a test made or changed.
    pub fn of(trace: &Trace) -> Self {
        let recording = Self::empty();
        trace.write_with(&recording.path(), None).unwrap();
        recording
    }

    /// The file.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("session.trace")
    }

    /// Its content.
    pub fn trace(&self) -> Trace {
        Trace::read(&self.path()).unwrap()
    }

    /// One part of the last checkpoint.
    pub fn last(&self, part: Part) -> String {
        let trace = self.trace();
        let last = trace
            .lives
            .iter()
            .flat_map(|life| life.checkpoints())
            .next_back();
        last.expect("the trace has no checkpoint")
            .part(part)
            .to_owned()
    }

    /// Replays `times` times, with more options for `reprise replay`.
    #[track_caller]
    pub fn replay(&self, times: usize, options: &[&str]) -> Replays {
        let output = Self::empty();
        let mut command = reprise();
        command
            .arg("replay")
            .arg(self.path())
            .args(["--times", &times.to_string()]);
        let (passed, result) = json(command.arg("-o").arg(output.path()).args(options));
        let runs = result["runs"].as_array().cloned().unwrap_or_default();
        assert_eq!(runs.len(), times, "{result:#}");
        Replays {
            passed,
            runs,
            output,
        }
    }
}

/// What one `reprise replay` reported.
pub struct Replays {
    /// Whether it exited 0.
    pub passed: bool,
    /// The JSON of each run.
    pub runs: Vec<Value>,
    /// The trace of the first run that fell short, or else of the last.
    pub output: Recording,
}

impl Replays {
    /// Asserts that the command passed, and that every run has this verdict.
    #[track_caller]
    pub fn assert_all(&self, verdict: &str) {
        let is_bad = |run: &&Value| run["verdict"] != verdict || !run["unmet"].is_null();
        let bad: Vec<_> = self
            .runs
            .iter()
            .filter(is_bad)
            .map(Value::to_string)
            .collect();
        let (count, total) = (bad.len(), self.runs.len());
        assert!(
            self.passed && bad.is_empty(),
            "{count} of {total} runs are not {verdict}:\n{}",
            bad.join("\n")
        );
    }
}

/// A failing test keeps its traces: the schedule that broke it may not come again.
impl Drop for Recording {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.folder.disable_cleanup(true);
            eprintln!("kept {}", self.path().display());
        }
    }
}
