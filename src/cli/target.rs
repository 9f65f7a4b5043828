//! The options that say which build a trace is run on.

use std::path::PathBuf;

use reprise::apk::App;
use reprise::concolic::unit::Harness;
use reprise::instrument::Probes;
use reprise::session::{Build, Cache, device_for};
use reprise::trace::Trace;

use super::device::{self, Bench};
use super::{Console, Failure};

#[derive(clap::Args)]
pub struct Target {
    /// Run on this build, rather than the recorded one; repeat it for splits
    #[arg(long, value_name = "APP")]
    apk: Vec<PathBuf>,
    /// R8's mapping.txt for that build
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
}

impl Target {
    /// The files that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.apk.iter().chain(&self.mapping)
    }

    /// The app to run `trace` on.
    pub fn app(&self, cache: &Cache, trace: &Trace) -> Result<App, Failure> {
        let given = match &self.apk[..] {
            [] => None,
            code if Harness::is_app_of(trace) => Some(Harness::new(cache, code, &|_| {})?.app),
            apks => Some(App::open(apks)?),
        };
        Ok(Build::app_for(cache, trace, given)?)
    }

    pub fn build(&self, cache: &Cache, trace: &Trace, app: &App) -> Result<Build, Failure> {
        self.probed(cache, trace, app, Probes::default())
    }

    pub fn probed(
        &self,
        cache: &Cache,
        trace: &Trace,
        app: &App,
        probes: Probes,
    ) -> Result<Build, Failure> {
        let mapping = self.mapping.as_deref();
        Ok(Build::probed_for_trace(cache, trace, app, mapping, probes)?)
    }

    /// Starts a device like that of `trace`, and builds the app while it boots.
    pub fn ready(
        &self,
        cache: &Cache,
        trace: &Trace,
        device: &device::Arguments,
        console: Console,
    ) -> Result<(Bench, Build), Failure> {
        let app = self.app(cache, trace)?;
        let bench = device.start(cache, device_for(trace).unwrap_or_default(), console)?;
        Ok((bench, self.build(cache, trace, &app)?))
    }
}
