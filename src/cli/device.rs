//! The options that choose a device, shared by the commands that run an app.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reprise::device::adb::{self, Data, Phone, Remote, Server, block_on};
use reprise::device::simulator::{Options, Simulator};
use reprise::device::{Device, Profile};
use reprise::session::{self, Build, Cache, Finished, Run};
use reprise::trace::{Ending, Trace};

use super::signing::Signing;
use super::{Console, Failure};

/// The device that `-s` names.
#[derive(clap::Args, Default)]
pub struct Choice {
    /// The device: a serial from `reprise devices`, `sim`, or `sim:API` for another API level
    #[arg(short = 's', long, value_name = "SERIAL")]
    serial: Option<String>,
}

impl Choice {
    fn phone_serial(&self) -> Option<&str> {
        let serial = self.serial.as_deref();
        serial.filter(|serial| *serial != "sim" && !serial.starts_with("sim:"))
    }

    pub fn is_phone(&self) -> bool {
        self.phone_serial().is_some()
    }

    /// Without `-s`, takes `ANDROID_SERIAL` or the only attached device. There may be neither.
    pub fn or_attached(&mut self) -> Result<(), Failure> {
        match self.take_attached() {
            Err(adb::Error::NoAdb | adb::Error::NoDevice) => Ok(()),
            taken => Ok(taken?),
        }
    }

    fn take_attached(&mut self) -> adb::Result<()> {
        let named = std::env::var("ANDROID_SERIAL").ok();
        self.serial = (self.serial.take()).or(named.filter(|serial| !serial.is_empty()));
        if self.serial.is_none() {
            self.serial = Some(block_on(Server::find()?.device(None))?.serial().into());
        }
        Ok(())
    }

    /// The phone, for a command that the simulator cannot serve.
    pub fn only_phone(mut self) -> Result<Remote, Failure> {
        self.take_attached()?;
        self.phone()?.ok_or_else(|| {
            let help = "pass -s with a phone from `reprise devices`";
            Failure::new("the simulator keeps nothing between commands", help)
        })
    }

    /// The phone, unless the choice is the simulator.
    pub fn phone(&self) -> Result<Option<Remote>, Failure> {
        let find = |serial| block_on(Server::find()?.device(Some(serial)));
        Ok(self.phone_serial().map(find).transpose()?.map(Into::into))
    }

    /// The options for a simulator like `profile`, but of the chosen API level.
    pub fn options(&self, cache: &Cache, mut profile: Profile) -> Result<Options, Failure> {
        let serial = self.serial.as_deref().unwrap_or("sim");
        match serial.strip_prefix("sim:").map(str::parse) {
            Some(Ok(api)) => profile.api = api,
            None if serial == "sim" => {}
            _ => {
                return Err(Failure::new(
                    format!("this needs the simulator, and there is none called `{serial}`"),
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

/// The safe way to use a phone, telling the user what happens.
pub fn phone_options(console: Console) -> adb::Options {
    adb::Options {
        progress: Arc::new(move |step| console.progress(step)),
        ..adb::Options::default()
    }
}

/// Keeps a phone's log beside a trace that ends in a crash or a hang, and returns where.
pub fn save_logcat(trace: &Trace, log: &str, beside: &Path, console: Console) -> Option<String> {
    let has_hung = trace.lives.iter().any(|life| life.ending == Ending::Hung);
    if log.is_empty() || trace.crash().is_none() && !has_hung {
        return None;
    }
    let mut path = beside.as_os_str().to_owned();
    path.push(".logcat");
    let placed = super::failure::place(Path::new(&path), console.mask(log).as_bytes());
    placed.map_err(|failure| console.warn(failure.cause)).ok()?;
    Some(path.to_string_lossy().into_owned())
}

/// Reads `WIDTHxHEIGHT@DPI`.
fn screen(text: &str) -> Result<[u32; 3], &'static str> {
    let numbers = text.split(['x', 'X', '@']).map(|it| it.trim().parse().ok());
    let numbers = numbers.collect::<Option<Vec<u32>>>();
    (numbers.and_then(|numbers| numbers.try_into().ok()))
        .ok_or("expected a size such as 1080x2340@420")
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Device")]
#[group(id = "device")]
pub struct Arguments {
    #[command(flatten)]
    pub choice: Choice,
    /// Give the simulator this screen, in pixels, rather than the trace's or 720x1440@320
    #[arg(long, value_name = "WxH@DPI", value_parser = screen)]
    screen: Option<[u32; 3]>,
    /// Let the app use the network
    #[arg(long)]
    pub network: bool,
    /// Keep a replay from the simulator's other apps, keys, accounts and shared files, as on a phone
    #[arg(long)]
    contained: bool,
    /// Run the app without the system's sandbox, with access to your files and network
    #[arg(long)]
    pub unconfined: bool,
    /// Save the device's log of the last run
    #[arg(long, value_name = "FILE")]
    logcat: Option<PathBuf>,
    /// On a phone: erase the installed app, with its data, if it is signed with another key
    #[arg(long)]
    reinstall: bool,
    /// On a phone: install over a later version of the app
    #[arg(long)]
    downgrade: bool,
    #[command(flatten)]
    signing: Signing,
    /// What the app finds on a phone.
    #[arg(skip)]
    pub data: Data,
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
        self.start_one(&self.choice, cache, profile, console)
    }

    /// Starts that many simulators, or each phone of a list. What one has saved, the others must be
    /// able to follow, so they must be alike.
    pub fn start_several(
        &self,
        simulators: u8,
        cache: &Cache,
        profile: &Profile,
        console: Console,
    ) -> Result<Vec<Bench>, Failure> {
        let serials = match self.choice.phone_serial() {
            Some(list) => Vec::from_iter(BTreeSet::from_iter(
                list.split(',').map(|it| Some(it.trim().to_owned())),
            )),
            None => vec![self.choice.serial.clone(); simulators.into()],
        };
        if serials.len() < simulators.into() {
            let help = "pass -s with a serial for each job, such as -s emulator-5554,emulator-5556";
            return Err(Failure::new("a phone runs one job at a time", help));
        }
        let start = |serial| self.start_one(&Choice { serial }, cache, profile.clone(), console);
        let benches = serials
            .into_iter()
            .map(start)
            .collect::<Result<Vec<_>, _>>()?;
        if benches
            .iter()
            .any(|it| it.profile() != benches[0].profile())
        {
            let cause = "the devices differ in their system, screen, locale or time zone";
            return Err(Failure::new(
                cause,
                "run a campaign for each kind of device",
            ));
        }
        Ok(benches)
    }

    fn start_one(
        &self,
        choice: &Choice,
        cache: &Cache,
        mut profile: Profile,
        console: Console,
    ) -> Result<Bench, Failure> {
        self.logcat
            .as_deref()
            .map_or(Ok(()), super::failure::check_writable)?;
        if let Some(screen) = self.screen {
            if choice.is_phone() {
                let help = "leave --screen out, or pass -s sim";
                return Err(Failure::new("a phone keeps its own screen", help));
            }
            [profile.width, profile.height, profile.dpi] = screen;
        }
        let device: Box<dyn Device> = match choice.phone()? {
            Some(remote) => Box::new(Phone::open(remote, self.phone_options(console)?)?),
            None => Box::new(Simulator::start(Options {
                network: self.network,
                contained: self.contained,
                unconfined: self.unconfined,
                progress: Arc::new(move |step| console.progress(step)),
                ..choice.options(cache, profile)?
            })?),
        };
        Ok(Bench {
            device,
            logcat: self.logcat.clone(),
            console,
        })
    }

    fn phone_options(&self, console: Console) -> Result<adb::Options, Failure> {
        Ok(adb::Options {
            data: self.data,
            network: self.network,
            key: self.signing.key()?,
            reinstall: self.reinstall,
            downgrade: self.downgrade,
            interrupt: match self.data {
                // Ctrl-C is how a person ends a recording, and must not cut it off.
                Data::Own => Arc::default(),
                Data::Copy | Data::Empty => super::interrupt::flag().clone(),
            },
            ..phone_options(console)
        })
    }
}

impl Bench {
    pub fn profile(&self) -> &Profile {
        self.device.profile()
    }

    /// What a phone has logged during the last run.
    pub fn phone_log(&mut self) -> String {
        let log = self.profile().phone.is_some().then(|| self.device.logcat());
        log.and_then(Result::ok).unwrap_or_default()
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
