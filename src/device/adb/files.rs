//! An app's private files, which only `run-as` can reach.

use std::fs::File;
use std::io::{Read, Seek};

use super::ledger::HOME;
use super::shell::words;
use super::{Error, LONG_PATIENCE, Output, Remote, Result, logcat, quote};
use crate::device::Exit;

/// The status with which a script says that there is no such file.
const ABSENT: u8 = 44;

const RUNS: &str = "reprise/runs";

/// A run that the phone has kept, as `KeptRuns.java` lays it out.
#[derive(Debug)]
pub struct KeptRun {
    /// When it began, in milliseconds since 1970 by the phone's clock.
    pub began: i64,
    /// The id of its process.
    pub pid: u32,
}

impl KeptRun {
    /// The path of one of its files in the app's data directory.
    pub fn path(&self, file: &str) -> String {
        format!("{RUNS}/{}-{}/{file}", self.began, self.pid)
    }
}

/// The command line that runs `script` as the app, in its data directory, with `$1` and so on.
pub(super) fn as_app(package: &str, script: &str, arguments: &[&str]) -> String {
    words(&[&["run-as", package, "sh", "-c", script, "sh"], arguments].concat())
}

/// Tells a failure of `run-as` itself from one of its command. Android 5's may even exit 0.
pub(super) fn check(package: &str, what: &str, output: Output) -> Result<Output> {
    let start = output.stdout.get(..7).filter(|_| output.stderr.is_empty());
    let is_run_as = start.unwrap_or(&output.stderr).starts_with(b"run-as:");
    match (is_run_as, output.status) {
        (false, 0) => Ok(output),
        (false, 127) | (true, _) if output.both().contains("not debuggable") => {
            Err(Error::NotDebuggable(package.into()))
        }
        (false, 127) | (true, _) if output.both().contains("run-as") => Err(Error::RunAs {
            package: package.into(),
            cause: output.both().trim().into(),
        }),
        _ => Err(Error::failed(what, &output.both())),
    }
}

impl Remote {
    /// The file appears only once it is whole. It goes by way of adb's own folder, because a stream
    /// that is cut looks to a command like one that has ended.
    pub(super) fn write_private(&self, package: &str, path: &str, from: impl Read) -> Result<()> {
        let staged = format!("{HOME}/staged");
        self.wait(self.transport.push(from, &staged))?;
        let script = r#"mkdir -p reprise "$2" && cat >reprise/part && mv reprise/part "$1""#;
        let path = format!("./{path}");
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let copy = as_app(package, script, &[&path, folder]);
        let line = format!("cat {staged} | {copy}; status=$?; rm -f {staged}; exit $status");
        let output = self.attempt(&line, LONG_PATIENCE)?;
        check(package, &format!("write {path}"), output).map(drop)
    }

    /// A temporary copy of a file in the app's data directory, if there is one.
    pub fn read_private(&self, package: &str, path: &str) -> Result<Option<File>> {
        let script = format!(r#"[ -f "$1" ] || exit {ABSENT}; cat "$1""#);
        let line = as_app(package, &script, &[&format!("./{path}")]);
        let mut copy = tempfile::tempfile()?;
        let output = self.wait(async {
            let mut shell = self.transport.start(&line).await?;
            shell.finish_into(LONG_PATIENCE, &mut copy).await?;
            Ok(shell.into_output())
        })?;
        if output.status == ABSENT {
            return Ok(None);
        }
        check(package, &format!("read {path}"), output)?;
        copy.rewind()?;
        Ok(Some(copy))
    }

    /// As [`Remote::read_private`], for a line or two of text.
    pub fn read_note(&self, package: &str, path: &str) -> Result<Option<String>> {
        let Some(file) = self.read_private(package, path)? else {
            return Ok(None);
        };
        let mut note = Vec::new();
        file.take(64 << 10).read_to_end(&mut note)?;
        Ok(Some(String::from_utf8_lossy(&note).trim().into()))
    }

    /// The runs that the app has recorded by itself, or that lost their cable; oldest first.
    pub fn kept_runs(&self, package: &str) -> Result<Vec<KeptRun>> {
        let script = format!(r#"for run in {RUNS}/*; do echo "${{run##*/}}"; done"#);
        let output = self.attempt(&as_app(package, &script, &[]), LONG_PATIENCE)?;
        let parse = |name: &str| {
            let (began, pid) = name.split_once('-')?;
            let (began, pid) = (began.parse().ok()?, pid.parse().ok()?);
            Some(KeptRun { began, pid })
        };
        let names = check(package, "list the runs", output)?.text();
        let mut runs: Vec<_> = names.lines().filter_map(parse).collect();
        runs.sort_by_key(|run| run.began);
        Ok(runs)
    }

    /// How a run's process ended, as far as the system remembers, and its part of the log.
    pub fn post_mortem(&self, package: &str, run: &KeptRun) -> Result<(Exit, String)> {
        let log = logcat::about(&self.log(None)?, package, &[run.pid]);
        let noted = self.read_note(package, &run.path("crash"))?;
        let exit = match logcat::exit(&log, package, run.pid) {
            Exit::Killed => logcat::noted_exit(&noted.unwrap_or_default()),
            exit => exit,
        };
        Ok((exit, log))
    }

    /// Deletes a run from the phone.
    pub fn remove_run(&self, package: &str, run: &KeptRun) -> Result<()> {
        let line = as_app(package, &format!("rm -r {}", quote(run.path(""))), &[]);
        check(package, "remove a run", self.attempt(&line, LONG_PATIENCE)?).map(drop)
    }
}
