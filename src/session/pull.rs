//! Makes traces of the runs that a phone has kept.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use tempfile::{NamedTempFile, TempDir};

use super::{Build, Cache, Error};
use crate::apk;
use crate::device::adb::{KeptRun, Remote};
use crate::device::{self, Exit};
use crate::trace::{self, Action, Digest, Ending, Header, Life, Trace, log};

/// Collects the runs of one app.
pub struct Collector<'a> {
    remote: &'a Remote,
    cache: &'a Cache,
    package: &'a str,
    mapping: Option<PathBuf>,
    /// The builds that a run may have been of, apart from those in the cache.
    apps: Vec<apk::App>,
    permissions: Vec<(String, bool)>,
    _fetched: TempDir,
}

/// A kept run, as a trace.
pub struct Collected {
    /// Its last life is the run.
    pub trace: Trace,
    /// What the phone's log still has of it.
    pub logcat: String,
}

impl<'a> Collector<'a> {
    /// Fetches the installed app. `earlier` is a build that it has replaced, and `mapping` R8's.
    pub fn new(
        remote: &'a Remote,
        cache: &'a Cache,
        package: &'a str,
        earlier: Option<apk::App>,
        mapping: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let fetched = TempDir::new_in(cache.shelf("pulls")?).map_err(Error::cache(cache.root()))?;
        let installed = apk::App::open(&on_phone(remote.fetch_app(package, fetched.path()))?)?;
        Ok(Self {
            remote,
            cache,
            package,
            mapping,
            apps: [installed].into_iter().chain(earlier).collect(),
            permissions: on_phone(remote.permissions(package))?,
            _fetched: fetched,
        })
    }

    /// The trace of a run, or `None` if the process ended before it logged anything.
    pub fn collect(&self, run: &KeptRun) -> Result<Option<Collected>, Error> {
        let Some(file) = self.open(run, "log")? else {
            return Ok(None);
        };
        let mut records = log::read(file).map_err(Error::cache(&std::env::temp_dir()))??;
        if records.is_empty() {
            return Ok(None);
        }
        let (mut trace, build) = match self.open(run, "recording")? {
            Some(recording) => self.rescued(recording)?,
            None => self.unattended(run)?,
        };
        records.iter_mut().for_each(|record| build.retrace(record));
        let (exit, logcat) = on_phone(self.remote.post_mortem(self.package, run))?;
        if let Some(life) = trace.lives.last_mut() {
            life.records = records;
            match exit {
                Exit::Crashed(stack) => build.conclude(life, Ending::Died, Some(stack)),
                Exit::Exited(status) => build.conclude(life, Ending::Exited(status), None),
                _ => build.conclude(life, Ending::Died, None),
            }
        }
        trace.forget_unused_sites();
        Ok(Some(Collected { trace, logcat }))
    }

    /// A recording that lost its cable left its trace so far beside the log.
    fn rescued(&self, mut recording: File) -> Result<(Trace, Build), Error> {
        let folder = std::env::temp_dir();
        let mut copy = NamedTempFile::new().map_err(Error::cache(&folder))?;
        io::copy(&mut recording, &mut copy).map_err(Error::cache(&folder))?;
        let trace = Trace::read(copy.path())?;
        let build = self.build(&trace, None)?;
        Ok((trace, build))
    }

    /// The run does not say which permissions it had, so it gets those that the app has now.
    fn unattended(&self, run: &KeptRun) -> Result<(Trace, Build), Error> {
        let hash = on_phone(self.remote.read_note(self.package, &run.path("app")))?;
        let hash = hash.and_then(|hash| hash.parse::<apk::AppHash>().ok());
        let hash = hash.ok_or_else(|| Error::Runtime("left a run that names no build".into()))?;
        let mut trace = Trace::new(Header {
            app: trace::App {
                package: self.package.into(),
                digest: Digest(hash.0),
                mapping: None,
            },
            ..Header::default()
        });
        let build = self.build(&trace, self.mapping.as_deref())?;
        trace.header = build.header.clone();
        trace.lives.push(Life {
            before: build.permission_actions(self.permissions.clone()),
            ..Life::default()
        });
        Ok((trace, build))
    }

    fn build(&self, trace: &Trace, mapping: Option<&std::path::Path>) -> Result<Build, Error> {
        let is_it = |app: &&apk::App| app.hash().is_ok_and(|it| it.0 == trace.header.app.digest.0);
        match self.apps.iter().find(is_it) {
            Some(app) => Build::for_trace(self.cache, trace, app, mapping),
            None => {
                let app = Build::app_for(self.cache, trace, None)?;
                Build::for_trace(self.cache, trace, &app, mapping)
            }
        }
    }

    fn open(&self, run: &KeptRun, file: &str) -> Result<Option<File>, Error> {
        on_phone(self.remote.read_private(self.package, &run.path(file)))
    }
}

impl Build {
    /// What gives another device the same `permissions`. A phone may add some that are not asked for.
    pub(super) fn permission_actions(&self, permissions: Vec<(String, bool)>) -> Vec<Action> {
        let asked = permissions.into_iter();
        let asked = asked.filter(|(name, _)| self.permissions.contains(name));
        let action = |(name, granted)| Action::Permission { name, granted };
        asked.map(action).collect()
    }
}

fn on_phone<T>(result: device::adb::Result<T>) -> Result<T, Error> {
    Ok(result.map_err(device::Error::from)?)
}
