//! A phone or an emulator as a [`Device`], left afterwards as it was found but for the app's build.

use std::io::{BufWriter, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::debugger::Debugger;
use super::input::{self, Hands};
use super::ledger::Ledger;
use super::loan::Loan;
use super::process::Process;
use super::settings::Changes;
use super::{Data, Error, Options, Remote, build, logcat};
use crate::device::error::At;
use crate::device::paths::{within_data, within_shared_storage};
use crate::device::{
    self, App, Broadcast, Device, Exit, Filler, Key, Location, Profile, Result, Rotation, Sensor,
    Stream, Touch,
};
use crate::trace::Reach;

const WAKE_UP: Key = Key(224);

/// A phone that this command holds. Dropping it gives the user's data and settings back.
pub struct Phone {
    remote: Remote,
    options: Options,
    profile: Profile,
    ledger: Ledger,
    installed: Option<Installed>,
    process: Option<Process>,
    hands: Hands,
    debugger: Option<Debugger>,
}

struct Installed {
    app: App,
    launcher: Option<String>,
    /// The phone's clock at the start of the run, and the processes that it has had since.
    since: String,
    pids: Vec<u32>,
}

impl Phone {
    /// Takes the phone, and first undoes whatever an interrupted command has left on it.
    pub fn open(mut remote: Remote, options: Options) -> Result<Self> {
        remote.interrupt = options.interrupt.clone();
        let profile = remote.profile()?;
        remote.check_user()?;
        let mut phone = Self {
            ledger: Ledger::lock(&remote)?,
            remote,
            options,
            profile,
            installed: None,
            process: None,
            hands: Hands::default(),
            debugger: None,
        };
        for package in Ledger::unsettled(&phone.remote)? {
            match phone.settle(&package, Loan::Tidy) {
                Ok(()) => phone.say(&format!("Put back what an interrupted command had changed in {package}")),
                // The entry stays for another try, and one app must not lock the user out of the rest.
                Err(error @ (Error::NotDebuggable(_) | Error::RunAs { .. })) => phone.say(&format!(
                    "warning: an interrupted command may have left the data of {package} set aside: {error}"
                )),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(phone)
    }

    /// Whether a command has changed something that it has not yet put back.
    pub fn is_unsettled(remote: &Remote) -> Result<bool> {
        Ok(!Ledger::unsettled(remote)?.is_empty())
    }

    /// The phone's files and packages.
    pub fn remote(&self) -> &Remote {
        &self.remote
    }

    fn say(&self, line: &str) {
        (self.options.progress)(line);
    }

    fn settle(&mut self, package: &str, how: Loan) -> super::Result<()> {
        let news = self.ledger.settle(&self.remote, package, how)?;
        news.iter().for_each(|line| self.say(line));
        Ok(())
    }

    /// Ends the use of the app that is installed.
    fn release(&mut self) -> super::Result<()> {
        self.forget_process();
        match self.installed.take() {
            Some(installed) => self.settle(&installed.app.package, Loan::Finish),
            None => Ok(()),
        }
    }

    fn app(&self) -> Result<&Installed> {
        self.installed.as_ref().ok_or(device::Error::NoApp)
    }

    fn package(&self) -> Result<&str> {
        Ok(&self.app()?.app.package)
    }

    fn change(&mut self, how: impl FnOnce(&mut Changes) -> super::Result<()>) -> Result<()> {
        let installed = self.installed.as_ref().ok_or(device::Error::NoApp)?;
        Ok(how(&mut Changes {
            remote: &self.remote,
            ledger: &mut self.ledger,
            package: &installed.app.package,
        })?)
    }

    fn run(&self, command: &[&str]) -> Result<()> {
        Ok(self.remote.run(command).map(drop)?)
    }

    fn loan(&self, step: Loan) -> Result<()> {
        Ok(step.apply(&self.remote, self.package()?).map(drop)?)
    }

    fn replace_build(&mut self, app: &App) -> Result<()> {
        let package = &app.package;
        let manifest = build::install(&self.remote, app, &self.options, self.profile.api)?;
        // This also shows that `run-as` works, before the ledger comes to depend on it.
        self.settle(package, Loan::Tidy)?;
        self.ledger.open(&self.remote, package)?;
        self.installed = Some(Installed {
            app: app.clone(),
            launcher: manifest.launcher,
            since: String::new(),
            pids: Vec::new(),
        });
        self.press(WAKE_UP)
    }

    fn start_process(&mut self, instrumentation: &str) -> Result<()> {
        // If the user has opened the app meanwhile, its runtime has taken the data back.
        self.force_stop()?;
        self.loan(Loan::Lend(self.options.data))?;
        let waits = self.debugger.as_ref().is_some_and(|it| it.waits);
        if self.debugger.is_some() {
            self.change(|phone| phone.debug_app(waits))?;
        }
        let (package, api) = (self.package()?, self.profile.api);
        let process = Process::start(&self.remote, package, instrumentation, api, waits)?;
        if let (Some(debugger), Some(pid)) = (&mut self.debugger, process.pid) {
            debugger.attach(&self.remote, pid)?;
        }
        if let Some(installed) = &mut self.installed {
            installed.pids.extend(process.pid);
        }
        self.process = Some(process);
        Ok(())
    }

    fn is_running(&mut self) -> Result<bool> {
        Ok(self.process.is_some() && self.wait_for_exit(Duration::ZERO)?.is_none())
    }

    fn forget_process(&mut self) {
        self.hands = Hands::default();
        if let Some(process) = &mut self.process {
            process.exit.get_or_insert(Exit::Killed);
        }
        if let Some(debugger) = &mut self.debugger {
            debugger.detach(&self.remote);
        }
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        self.remote.interrupt = Arc::default();
        if let Err(error) = self.release() {
            self.say(&format!(
                "warning: could not put the app's data and settings back: {error}; \
                 the next command on this device will"
            ));
        }
    }
}

impl Device for Phone {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The keys and accounts are the user's, and cannot be put back.
    fn reach(&self) -> Reach {
        Reach {
            network: self.options.network,
            apps: self.options.network,
            belongings: false,
        }
    }

    fn has_sandbox(&self) -> bool {
        false
    }

    fn install(&mut self, app: &App) -> Result<()> {
        if self.installed.as_ref().is_none_or(|it| it.app != *app) {
            self.release()?;
            self.replace_build(app)?;
        }
        self.force_stop()?;
        self.process = None;
        self.loan(Loan::Reset(self.options.data))?;
        if let Some(installed) = &mut self.installed {
            (installed.since, installed.pids) = (self.remote.now()?, Vec::new());
        }
        Ok(())
    }

    fn uninstall(&mut self) -> Result<()> {
        let package = self.package()?.to_owned();
        self.release()?;
        self.run(&["pm", "uninstall", &package])
    }

    /// The user's data is only set aside, where `pm clear` would destroy it with its keys.
    fn clear_data(&mut self) -> Result<()> {
        self.force_stop()?;
        self.loan(Loan::Clear)
    }

    fn write_file(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        within_data(path)?;
        Ok(self.remote.write_private(self.package()?, path, contents)?)
    }

    fn fill_file(&mut self, path: &str, fill: Filler) -> Result<()> {
        within_data(path)?;
        let spool = || {
            let mut out = BufWriter::new(tempfile::tempfile()?);
            fill(&mut out)?;
            let mut file = out.into_inner()?;
            file.rewind().map(|()| file)
        };
        let file = spool().at(&std::env::temp_dir())?;
        Ok(self.remote.write_private(self.package()?, path, file)?)
    }

    fn read_file(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let read = |mut file: Box<dyn Read + '_>| {
            let mut contents = Vec::new();
            file.read_to_end(&mut contents).map(|_| contents)
        };
        self.open_file(path)?
            .map(read)
            .transpose()
            .at(Path::new(path))
    }

    fn open_file(&mut self, path: &str) -> Result<Option<Box<dyn Read + '_>>> {
        within_data(path)?;
        let file = self.remote.read_private(self.package()?, path)?;
        Ok(file.map(|file| Box::new(file) as _))
    }

    fn push_file(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        let is_lent = Loan::covers(self.package()?, within_shared_storage(path)?);
        if !is_lent || self.options.data == Data::Own {
            return self.change(|phone| phone.shared_file(path, contents));
        }
        // It goes with the run's files. An undoing of its own would meet the user's file instead.
        self.loan(Loan::Lend(self.options.data))?;
        let push = self.remote.transport.push(contents, path);
        Ok(self.remote.wait(push)?)
    }

    fn launch(&mut self, instrumentation: Option<&str>) -> Result<()> {
        let launcher = self.app()?.launcher.as_ref();
        let launcher =
            launcher.ok_or(Error::Unable("start an app that has no launcher activity"))?;
        let component = format!("{}/{launcher}", self.package()?);
        if let (Some(instrumentation), false) = (instrumentation, self.is_running()?) {
            self.start_process(instrumentation)?;
            // The activity would start another process, outside the session.
            if !self.is_running()? {
                return Ok(());
            }
        }
        Ok(self.remote.start_as_launcher(&component)?)
    }

    fn connect(&mut self, socket: &str, timeout: Duration) -> Result<Option<Box<dyn Stream>>> {
        let started = Instant::now();
        loop {
            if let Some(socket) = self.remote.socket(socket)? {
                return Ok(Some(Box::new(socket)));
            }
            let has_ended = self.wait_for_exit(Duration::from_millis(30))?.is_some();
            if has_ended || started.elapsed() > timeout {
                return Ok(None);
            }
        }
    }

    fn meet_runtime(&mut self, socket: &str, token: &str) {
        self.hands.runtime = Some((socket.into(), token.into()));
    }

    fn debug(&mut self, port: u16, waits: bool) -> Result<()> {
        self.debugger = Some(Debugger::new(port, waits));
        Ok(())
    }

    fn touch(&mut self, touch: &Touch) -> Result<()> {
        Ok(self.hands.touch(&self.remote, touch)?)
    }

    fn press(&mut self, key: Key) -> Result<()> {
        self.run(&["input", "keyevent", &key.0.to_string()])
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        Ok(self.hands.type_text(&self.remote, text)?)
    }

    fn editor_action(&mut self) -> Result<()> {
        self.press(Key::ENTER)
    }

    /// Back goes to the keyboard only while that is open.
    fn hide_keyboard(&mut self) -> Result<()> {
        match self.remote.is_keyboard_shown()? {
            true => self.press(Key::BACK),
            false => Ok(()),
        }
    }

    fn rotate(&mut self, rotation: Rotation) -> Result<()> {
        self.change(|phone| phone.rotation(rotation))
    }

    fn set_location(&mut self, location: &Location) -> Result<()> {
        let api = self.profile.api;
        self.change(|phone| phone.location(location, api))
    }

    fn set_sensor(&mut self, _: Sensor, _: &[f32]) -> Result<()> {
        Err(Error::Unable("be given a sensor's readings").into())
    }

    fn send_broadcast(&mut self, broadcast: &Broadcast) -> Result<()> {
        let command = input::broadcast(self.package()?, broadcast, self.profile.api)?;
        Ok(input::run(&self.remote, &command)?)
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        Ok(self.remote.open_link(self.package()?, url)?)
    }

    fn permissions(&mut self) -> Result<Vec<(String, bool)>> {
        Ok(self.remote.permissions(self.package()?)?)
    }

    fn set_permission(&mut self, permission: &str, granted: bool) -> Result<()> {
        self.change(|phone| phone.permission(permission, granted))
    }

    fn screenshot(&mut self) -> Result<Vec<u8>> {
        Ok(self.remote.wait(self.remote.transport.screenshot())?)
    }

    fn foreground(&mut self) -> Result<Option<String>> {
        Ok(self.remote.foreground()?)
    }

    fn wait_for_exit(&mut self, timeout: Duration) -> Result<Option<Exit>> {
        match &mut self.process {
            Some(process) => Ok(process.wait(&self.remote, timeout)?),
            None => Ok(None),
        }
    }

    fn force_stop(&mut self) -> Result<()> {
        self.forget_process();
        Ok(self.remote.force_stop(self.package()?)?)
    }

    /// The system force-stops an instrumented app whose process dies, which forgets its activities.
    fn kill(&mut self) -> Result<()> {
        Err(Error::Unable("kill an instrumented app and keep its activities").into())
    }

    fn logcat(&mut self) -> Result<String> {
        let Installed {
            app, since, pids, ..
        } = self.app()?;
        Ok(logcat::about(
            &self.remote.log(Some(since))?,
            &app.package,
            pids,
        ))
    }
}
