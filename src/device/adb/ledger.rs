//! What a command has changed on the phone, written there before each change.
//!
//! `apps/PACKAGE` in adb's own folder says that the app's data may be on loan, and holds one script
//! for each other change, which undoes it. Whichever command next holds the phone settles it. No
//! app can write there, so no app can have its own script run.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::loan::Loan;
use super::shell::Shell;
use super::{Error, PATIENCE, Remote, Result, quote};
use crate::device::is_package_name;

pub(super) const HOME: &str = "/data/local/tmp/reprise";

/// How long the shell of a command that has just died may take to end.
const LINGER: Duration = Duration::from_secs(3);

/// The right to change the phone, which one command has at a time.
pub(super) struct Ledger {
    /// Holds the lock for as long as it waits for input, so a lost cable releases it.
    _holder: Shell,
    /// The changes that have their undoing.
    noted: FxHashSet<String>,
}

impl Ledger {
    pub fn lock(remote: &Remote) -> Result<Self> {
        // After a restart, the number in a stale lock may be that of some other process.
        let line = format!(
            "mkdir -p {HOME}/apps && chmod 700 {HOME} && cd {HOME} || exit
            if [ -L lock ] && ! grep -q {HOME} lock/cmdline 2>/dev/null; then rm lock; fi
            if [ -L lock ]; then echo busy; exit; fi
            ln -s /proc/$$ lock && echo locked && read -r nothing"
        );
        let started = Instant::now();
        loop {
            let (holder, said) = remote.wait(async {
                let mut shell = remote.transport.start(&line).await?;
                let said = shell.first_line(PATIENCE).await?.both();
                Ok((shell, said))
            })?;
            match said.trim() {
                "locked" => {
                    return Ok(Self {
                        _holder: holder,
                        noted: FxHashSet::default(),
                    });
                }
                _ if started.elapsed() < LINGER => sleep(Duration::from_millis(50)),
                "busy" => return Err(Error::Busy(remote.serial().into())),
                _ => return Err(Error::failed(&format!("mkdir {HOME}"), &said)),
            }
        }
    }

    /// The apps that have an entry.
    pub fn unsettled(remote: &Remote) -> Result<Vec<String>> {
        let line = format!(r#"for app in {HOME}/apps/*; do echo "${{app##*/}}"; done"#);
        let names = remote.line(&line)?;
        let names = names.lines().filter(|name| is_package_name(name));
        Ok(names.map(Into::into).collect())
    }

    pub fn open(&mut self, remote: &Remote, package: &str) -> Result<()> {
        remote.line(&format!("mkdir -p {}", entry(package)))?;
        Ok(())
    }

    /// Whether the state that `what` had at first has been written down.
    pub fn knows(&self, what: &str) -> bool {
        self.noted.contains(what)
    }

    /// Writes down how to undo the first change to `what`. The script may run more than once.
    pub fn note(&mut self, remote: &Remote, package: &str, what: &str, undo: &str) -> Result<()> {
        if self.noted.insert(what.into()) {
            // The latest sorts first.
            let name = 999_999 - self.noted.len();
            let (entry, undo) = (entry(package), quote(undo));
            let line = format!("cd {entry} && print -r -- {undo} >.part && mv .part {name}");
            remote.line(&line).inspect_err(|_| {
                self.noted.remove(what);
            })?;
        }
        Ok(())
    }

    /// Undoes all that was done to an app. Returns what the user should hear of it.
    pub fn settle(&mut self, remote: &Remote, package: &str, how: Loan) -> Result<Vec<String>> {
        let mut news = Vec::new();
        remote.force_stop(package)?;
        match how.apply(remote, package) {
            Ok(true) => news.push(format!(
                "A recording was cut off; `reprise pull {package} -o DIR` collects it"
            )),
            Ok(false) => {}
            // Its data has gone with it, or else its install failed before anything was lent.
            Err(Error::RunAs { .. }) if remote.apk_paths(package)?.is_empty() => {}
            Err(error) => return Err(error),
        }
        let entry = entry(package);
        let undo = r#"for undo in [0-9]*; do [ ! -f "$undo" ] || sh "$undo" 2>&1; done"#;
        let said = remote.line(&format!("cd {entry} || exit 0; {undo}"))?;
        // A script can outlive adbd with its commands failing, so only its reply closes the entry.
        remote.line(&format!("rm -rf {entry}"))?;
        if let Some(line) = said.lines().find(|line| !line.is_empty()) {
            news.push(format!(
                "While a setting was put back, Android said: {line}"
            ));
        }
        self.noted.clear();
        Ok(news)
    }
}

pub(super) fn entry_path(package: &str) -> String {
    format!("{HOME}/apps/{package}")
}

fn entry(package: &str) -> String {
    quote(entry_path(package))
}
