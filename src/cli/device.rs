//! The options that choose a device, shared by the commands that run an app.

use std::path::PathBuf;
use std::sync::Arc;

use reprise::device::simulator::{Options, Simulator};
use reprise::device::{Device, Profile};
use reprise::session::{self, Build, Cache, Finished, Run};

use super::{Console, Failure};

/// The device that `-s` names.
#[derive(clap::Args, Default)]
pub struct Choice {
    /// The device: `sim`, or `sim:API` for another API level
    #[arg(short = 's', long, value_name = "SERIAL")]
    serial: Option<String>,
}

impl Choice {
    /// The options for a simulator like `profile`, but of the chosen API level.
    pub fn options(&self, cache: &Cache, mut profile: Profile) -> Result<Options, Failure> {
        let serial = self.serial.as_deref().unwrap_or("sim");
        match serial.strip_prefix("sim:").map(str::parse) {
            Some(Ok(api)) => profile.api = api,
            None if serial == "sim" => {}
            _ => {
                let cause = format!(
                    "there is no device `{serial}`: this version runs apps on the simulator only"
                );
                return Err(Failure::new(
                    cause,
                    "pass -s sim, or -s sim:API such as sim:28",
                ));
            }
        }
        Ok(Options {
            profile,
            ..Options::new(cache.root())
        })
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Device")]
#[group(id = "device")]
pub struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Let the app use the network
    #[arg(long)]
    pub network: bool,
    /// Keep a replay from the simulator's other apps, keys and accounts, as on a phone
    #[arg(long)]
    contained: bool,
    /// Run the app without the system's sandbox, with access to your files and network
    #[arg(long)]
    pub unconfined: bool,
    /// Save the device's log of the last run
    #[arg(long, value_name = "FILE")]
    logcat: Option<PathBuf>,
}

/// A device that stays warm for all the runs of a command.
pub struct Bench {
    device: Box<dyn Device>,
    logcat: Option<PathBuf>,
    console: Console,
}

impl Arguments {
    /// Starts the device. It boots while the caller builds the app.
    pub fn start(
        &self,
        cache: &Cache,
        profile: Profile,
        console: Console,
    ) -> Result<Bench, Failure> {
        self.logcat
            .as_deref()
            .map_or(Ok(()), super::failure::check_writable)?;
        let simulator = Simulator::start(Options {
            network: self.network,
            contained: self.contained,
            unconfined: self.unconfined,
            progress: Arc::new(move |step| console.progress(step)),
            ..self.choice.options(cache, profile)?
        })?;
        Ok(Bench {
            device: Box::new(simulator),
            logcat: self.logcat.clone(),
            console,
        })
    }
}

impl Bench {
    pub fn profile(&self) -> &Profile {
        self.device.profile()
    }

    pub fn share(
        &mut self,
        build: &Build,
        app: &reprise::apk::App,
        trace: &reprise::trace::Trace,
    ) -> Result<Result<session::Shared, session::Unshareable>, Failure> {
        Ok(session::share(&mut *self.device, build, app, trace)?)
    }

    pub fn device(&mut self) -> &mut dyn Device {
        &mut *self.device
    }

    pub fn run(&mut self, build: &Build, run: Run) -> Result<Finished, Failure> {
        let finished = session::run(&mut *self.device, build, run);
        if let Some(path) = &self.logcat {
            let log = self.device.logcat().map_err(|error| error.to_string());
            if let Err(cause) =
                log.and_then(|log| std::fs::write(path, log).map_err(|error| error.to_string()))
            {
                self.console
                    .warn(format_args!("cannot save the device's log: {cause}"));
            }
        }
        Ok(finished?)
    }
}
