//! The simulator: Android's real framework on a confined JVM, with `simulator/` as its system.
//!
//! One JVM serves many lives of the app. After each, it says whether it could remove every trace
//! of the process; if not, a new JVM takes over the same storage, and the caller sees only a delay.

mod cache;
mod classes;
mod confine;
mod debugger;
mod dexer;
mod jvm;
mod rehearsal;
mod setup;
mod storage;
mod toolchain;
mod wire;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use self::cache::Cache;
use self::classes::Staged;
use self::debugger::Debugger;
pub use self::dexer::to_dex;
use self::jvm::{Jvm, PATIENCE};
use self::setup::{Installation, Sharing};
use self::storage::Storage;
use self::toolchain::Jdk;
use self::wire::Message;
use super::{
    App, Broadcast, Device, Error, Exit, Key, Location, Profile, Result, Rotation, Sensor, Stream,
    Touch,
};

/// Past either of these, the next install gets a new JVM.
const MOST_MEGABYTES: u64 = 1024;
const MOST_INSTALLS: usize = 1000;

/// How to run the simulator.
#[derive(Clone)]
pub struct Options {
    /// The user's cache, in which the simulator installs itself.
    pub cache: PathBuf,
    /// The device to simulate.
    pub profile: Profile,
    /// Whether the app may use the network.
    pub network: bool,
    /// Keeps replays from the stand-ins for other apps, and from keys and accounts, as a phone does.
    pub contained: bool,
    /// Whether to do without the operating system's sandbox.
    pub unconfined: bool,
    /// Whether frames come late and are sometimes dropped, as on a busy phone.
    pub jitter: bool,
    /// Told of each slow step as it begins.
    pub progress: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Options {
    /// The default device: confined, offline and silent.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            profile: Profile::default(),
            network: false,
            contained: false,
            unconfined: false,
            jitter: true,
            progress: Arc::new(|_| {}),
        }
    }
}

/// One thing that the simulator needs of this computer.
#[derive(Debug)]
pub struct Check {
    /// What is needed.
    pub name: &'static str,
    /// What was found.
    pub result: Result<String>,
}

/// Looks for all that the simulator needs, and installs nothing.
pub fn diagnose(options: &Options) -> Vec<Check> {
    let api = options.profile.api;
    let framework = setup::framework_version(api).map(|_| format!("API {api}"));
    let jdk = Jdk::find(api).map(|jdk| format!("{} at {}", jdk.major, jdk.home.display()));
    let maven = toolchain::maven().map(|path| path.display().to_string());
    let results = [
        ("Android", framework),
        ("JDK", jdk),
        ("Maven", maven),
        ("Sandbox", confine::describe()),
    ];
    results.map(|(name, result)| Check { name, result }).into()
}

/// The API levels that the simulator has, in order.
pub fn apis() -> impl Iterator<Item = u32> {
    setup::FRAMEWORKS.into_iter().map(|(api, _)| api)
}

/// Fails if apps cannot be confined on this computer.
pub fn check_confinement() -> Result<()> {
    confine::describe().map(drop)
}

/// A profile may come from a stranger's trace, and the screen is drawn in memory.
fn check_screen(
    &Profile {
        width, height, dpi, ..
    }: &Profile,
) -> Result<()> {
    let sides = 100..=8192;
    match sides.contains(&width) && sides.contains(&height) && (60..=1000).contains(&dpi) {
        true => Ok(()),
        false => Err(Error::BadScreen { width, height, dpi }),
    }
}

/// A running simulator. Dropping it stops the JVM and removes its storage.
pub struct Simulator {
    // Declared first, so that the JVM is dead before its storage goes.
    jvm: Jvm,
    storage: Storage,
    options: Options,
    cache: Cache,
    installation: Installation,
    installed: Option<Installed>,
    launched: bool,
    boots: usize,
    /// How many this JVM has had.
    installs: usize,
    debugger: Option<Debugger>,
}

struct Installed {
    package: String,
    files: Staged,
    /// The latest request for each thing that outlives a process, to repeat to a new JVM.
    settings: BTreeMap<String, Value>,
}

impl Simulator {
    /// Installs the simulator if this is its first use, and starts it booting in the background.
    pub fn start(options: Options) -> Result<Self> {
        check_screen(&options.profile)?;
        if !options.unconfined {
            check_confinement()?;
        }
        let cache = Cache::open(&options.cache)?;
        let mut installation =
            Installation::ensure(&cache, options.profile.api, &*options.progress)?;
        if let Some(archive) = rehearsal::archive(&cache, &installation, &options)? {
            installation.sharing = Sharing::Archive(archive);
        }
        let simulator = Self::boot(options, cache, installation)?;
        simulator.cache.expire();
        Ok(simulator)
    }

    fn boot(options: Options, cache: Cache, installation: Installation) -> Result<Self> {
        let storage = Storage::create(&cache)?;
        Ok(Self {
            jvm: Jvm::start(&installation, &storage, &options, None)?,
            storage,
            options,
            cache,
            installation,
            installed: None,
            launched: false,
            boots: 1,
            installs: 0,
            debugger: None,
        })
    }

    /// How many JVMs have been started. It stays at one for as long as every restart is warm.
    pub fn boots(&self) -> usize {
        self.boots
    }

    fn request(&mut self, request: Value) -> Result<Message> {
        self.jvm.request(&request, PATIENCE)
    }

    /// Asks for something that needs an installed app.
    fn act(&mut self, op: &str, mut fields: Value) -> Result<Message> {
        self.package()?;
        fields["op"] = op.into();
        self.request(fields)
    }

    /// Changes something that outlives the app's process.
    fn set(&mut self, what: String, op: &str, mut fields: Value) -> Result<()> {
        self.act(op, fields.clone())?;
        fields["op"] = op.into();
        let installed = self.installed.as_mut().ok_or(Error::NoApp)?;
        installed.settings.insert(what, fields);
        Ok(())
    }

    fn package(&self) -> Result<&str> {
        Ok(&self.installed.as_ref().ok_or(Error::NoApp)?.package)
    }

    /// Ends the process, if any, and leaves a JVM fit for another. True if that is a new one.
    fn stop_process(&mut self) -> Result<bool> {
        if self.installed.is_none() && !self.jvm.wire.is_broken() {
            return Ok(false);
        }
        let reply = self.request(json!({"op": "kill"}));
        let doubt = match reply.as_ref().map(|reply| reply.fields["doubt"].as_str()) {
            Ok(None) => return Ok(false),
            Ok(Some(doubt)) => doubt,
            Err(_) => "its JVM was lost",
        };
        let again = self
            .debugger
            .as_ref()
            .map_or("", |_| "; attach the debugger again");
        (self.options.progress)(&format!("Restarting the simulator: {doubt}{again}"));
        self.reboot().map(|()| true)
    }

    /// Native graphics and compiled code outlast the lives that needed them.
    fn renew_if_worn(&mut self) -> Result<()> {
        self.installs += 1;
        let is_worn = self.installs > MOST_INSTALLS || self.jvm.megabytes() > Some(MOST_MEGABYTES);
        if is_worn && self.debugger.is_none() {
            self.reboot()?;
        }
        Ok(())
    }

    fn reboot(&mut self) -> Result<()> {
        self.installs = 0;
        self.jvm.post_mortem();
        let debugger = self.debugger.as_ref();
        self.jvm = Jvm::start(&self.installation, &self.storage, &self.options, debugger)?;
        self.boots += 1;
        Ok(())
    }

    /// Tells the JVM of the app and its settings.
    fn announce(&mut self) -> Result<()> {
        let app = self.installed.as_ref().ok_or(Error::NoApp)?;
        let (apks, classes) = (&app.files.apks, &app.files.classes);
        let apks: Vec<_> = apks.iter().map(|apk| apk.to_string_lossy()).collect();
        let install = json!({"op": "install", "apks": apks, "classes": classes.to_string_lossy()});
        for request in [&install].into_iter().chain(app.settings.values()) {
            self.jvm.request(request, PATIENCE)?;
        }
        Ok(())
    }

    /// Readies the JVM for an action that may start a new process.
    fn revive(&mut self) -> Result<()> {
        self.package()?;
        if let Some(exit) = self.wait_for_exit(Duration::ZERO)?
            && self.stop_process()?
        {
            self.jvm.wire.remember_exit(exit);
            self.announce()?;
        }
        self.launched = true;
        Ok(())
    }
}

impl Device for Simulator {
    fn profile(&self) -> &Profile {
        &self.options.profile
    }

    /// Its other apps are stand-ins, and its keys and accounts go with each install.
    fn reach(&self) -> crate::trace::Reach {
        crate::trace::Reach {
            network: self.options.network,
            apps: !self.options.contained,
            belongings: !self.options.contained,
        }
    }

    fn install(&mut self, app: &App) -> Result<()> {
        let bad_app = |cause| Error::BadApp {
            apk: app.apks.first().cloned().unwrap_or_default(),
            cause,
        };
        if !super::is_package_name(&app.package) {
            return Err(bad_app(format!("{:?} is no package name", app.package)));
        }
        self.stop_process()?;
        self.renew_if_worn()?;
        self.launched = false;
        self.jvm.wire.forget_exit();
        let files = match self.installed.take() {
            Some(previous) if previous.files.is_from(app) => previous.files,
            _ => Staged::new(
                app,
                &self.cache,
                &self.storage.apps(),
                &*self.options.progress,
            )?,
        };
        self.storage.erase()?;
        self.storage.clear(&app.package)?;
        self.installed = Some(Installed {
            package: app.package.clone(),
            files,
            settings: BTreeMap::new(),
        });
        self.announce().map_err(|error| {
            self.installed = None;
            match error {
                Error::Refused { cause, .. } => bad_app(cause),
                other => other,
            }
        })
    }

    fn uninstall(&mut self) -> Result<()> {
        self.clear_data()?;
        self.installed = None;
        Ok(())
    }

    fn clear_data(&mut self) -> Result<()> {
        self.force_stop()?;
        self.storage.clear(self.package()?)
    }

    fn write_file(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        self.storage.write(self.package()?, path, contents)
    }

    fn read_file(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        self.storage.read(self.package()?, path)
    }

    fn fill_file(&mut self, path: &str, fill: super::Filler) -> Result<()> {
        self.storage.fill(self.package()?, path, fill)
    }

    fn open_file(&mut self, path: &str) -> Result<Option<Box<dyn std::io::Read + '_>>> {
        let file = self.storage.open(self.package()?, path)?;
        Ok(file.map(|file| Box::new(file) as _))
    }

    fn host_path(&self, path: &str) -> Option<PathBuf> {
        self.storage.private(self.package().ok()?, path).ok()
    }

    fn push_file(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        self.storage.push(path, contents)
    }

    fn launch(&mut self, instrumentation: Option<&str>) -> Result<()> {
        self.revive()?;
        self.act("launch", json!({"instrumentation": instrumentation}))
            .map(drop)
    }

    fn connect(&mut self, name: &str, timeout: Duration) -> Result<Option<Box<dyn Stream>>> {
        let socket = self.jvm.wire.socket();
        let ms = timeout.as_millis().min(u32::MAX.into()) as u64;
        let request = json!({"op": "connect", "name": name, "socket": socket.id, "ms": ms});
        let reply = self
            .jvm
            .request(&request, PATIENCE.saturating_add(timeout))?;
        Ok((reply.fields["connected"] == true).then(|| Box::new(socket) as _))
    }

    fn touch(&mut self, touch: &Touch) -> Result<()> {
        self.act("touch", json!(touch)).map(drop)
    }

    fn press(&mut self, key: Key) -> Result<()> {
        self.act("press", json!({"code": key.0})).map(drop)
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        self.act("text", json!({"text": text})).map(drop)
    }

    fn editor_action(&mut self) -> Result<()> {
        self.act("editorAction", json!({})).map(drop)
    }

    fn hide_keyboard(&mut self) -> Result<()> {
        // The simulator's keyboard takes no room on the screen, so there is nothing to close.
        self.package().map(drop)
    }

    fn rotate(&mut self, rotation: Rotation) -> Result<()> {
        let fields = json!({"quarterTurns": rotation as u8});
        self.set("rotation".into(), "rotate", fields)
    }

    fn set_location(&mut self, location: &Location) -> Result<()> {
        self.set("location".into(), "location", json!(location))
    }

    fn set_sensor(&mut self, sensor: Sensor, values: &[f32]) -> Result<()> {
        let fields = json!({"type": sensor.0, "values": values});
        self.set(format!("sensor {}", sensor.0), "sensor", fields)
    }

    fn feed_microphone(&mut self, sound: &super::Sound) -> Result<()> {
        let pcm = Vec::from_iter(sound.samples.iter().flat_map(|it| it.to_le_bytes()));
        let fields = json!({"rate": sound.rate, "pcm": BASE64_STANDARD.encode(pcm)});
        self.revive()?;
        self.act("microphone", fields).map(drop)
    }

    fn feed_camera(&mut self, scene: &super::Scene) -> Result<()> {
        let images = Vec::from_iter(scene.images.iter().map(|it| BASE64_STANDARD.encode(it)));
        let fields = json!({"images": images, "hold": scene.hold.as_millis() as u64});
        self.set("camera".into(), "camera", fields)
    }

    fn send_broadcast(&mut self, broadcast: &Broadcast) -> Result<()> {
        self.revive()?;
        self.act("broadcast", json!(broadcast)).map(drop)
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        self.revive()?;
        self.act("link", json!({"url": url})).map(drop)
    }

    fn set_permission(&mut self, permission: &str, granted: bool) -> Result<()> {
        let fields = json!({"name": permission, "granted": granted});
        self.set(format!("permission {permission}"), "permission", fields)
    }

    fn screenshot(&mut self) -> Result<Vec<u8>> {
        Ok(self.act("screenshot", json!({}))?.payload)
    }

    fn foreground(&mut self) -> Result<Option<String>> {
        let reply = self.act("foreground", json!({}))?;
        Ok(reply.fields["package"].as_str().map(str::to_owned))
    }

    fn wait_for_exit(&mut self, timeout: Duration) -> Result<Option<Exit>> {
        if !self.launched {
            return Ok(None);
        }
        let exit = self.jvm.wire.exit(timeout);
        let lost = exit.is_none() && self.jvm.wire.is_broken();
        if lost && self.jvm.was_killed() {
            return Ok(Some(Exit::Killed));
        }
        Ok(exit.or_else(|| lost.then(|| Exit::Limit(self.jvm.post_mortem()))))
    }

    fn force_stop(&mut self) -> Result<()> {
        self.kill()?;
        self.act("forceStop", json!({})).map(drop)
    }

    fn kill(&mut self) -> Result<()> {
        self.package()?;
        let exit = self.wait_for_exit(Duration::ZERO)?;
        if self.stop_process()? {
            self.jvm.wire.remember_exit(exit.unwrap_or(Exit::Killed));
            self.announce()?;
        }
        Ok(())
    }

    fn has_screen(&self) -> bool {
        false
    }

    fn debug(&mut self, port: u16, waits: bool) -> Result<()> {
        self.debugger = Some(Debugger::open(port, waits, !self.options.unconfined)?);
        self.installed = None;
        self.reboot()
    }

    fn logcat(&mut self) -> Result<String> {
        let reply = self.request(json!({"op": "logcat"}))?;
        Ok(String::from_utf8_lossy(&reply.payload).into_owned())
    }
}
