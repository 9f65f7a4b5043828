//! A phone without a phone.
//!
//! The adb server, adbd, the shell and its utilities are the real ones. Android's own commands are
//! stand-ins, each written from the source that its comment names, and they run apps on the simulator.

mod activities;
pub mod fault;
mod packages;
pub mod stand_in;
mod system;

use std::collections::BTreeMap;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use reprise::device::adb::{Server, Transport, block_on};
use reprise::device::simulator::{Options, Simulator};
use reprise::device::{App, Device, Key, Profile};
use serde_json::Value;
use tempfile::TempDir;

use self::system::{System, lock, unknown};
use crate::support::{cache, finish, fixture, json, project, tool_path};

pub const SERIAL: &str = "127.0.0.1:7555";
pub const DIARY: &str = "fixture.diary";
pub const CAMERA: &str = "android.permission.CAMERA";
pub const CARD: &str = "1A2B-3C4D";
const SERVER_PORT: u16 = 7037;

/// The diary's keys.
pub const WRITE: Key = Key(131);
pub const CRASH: Key = Key(132);
pub const KNOCK: Key = Key(133);

pub static DIARY_APK: LazyLock<PathBuf> = LazyLock::new(|| fixture("diary").apk);
static SHARED: Mutex<Option<Arc<Rig>>> = Mutex::new(None);

pub struct Rig {
    system: Arc<Mutex<System>>,
    adb: PathBuf,
    folder: TempDir,
}

/// Fetches and builds all that the tests need, while there is a network.
pub fn prepare() {
    tool_path("adb");
    LazyLock::force(&DIARY_APK);
    fixture("diary:online");
    tool_path("aapt2");
    Simulator::start(Options::new(cache())).unwrap();
}

pub fn signal(process: u32, signal: i32) {
    // SAFETY: a plain system call, about a child that has not been waited for.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}

#[track_caller]
pub fn wait_until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed().as_secs() < 60, "never saw {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

impl Rig {
    /// The one phone, plugged in and with no app on it.
    pub fn shared() -> Arc<Self> {
        let mut shared = SHARED.lock().unwrap();
        let rig = shared.get_or_insert_with(|| Self::start().into()).clone();
        drop(shared);
        let mut system = rig.system();
        for package in Vec::from_iter(system.packages.keys().cloned()) {
            system.uninstall(&package);
        }
        (system.is_full, system.is_run_as_broken, system.is_numb) = (false, false, false);
        system.fault = None;
        system.settings.clear();
        for folder in ["emulated/0/diary", "emulated/0/Android", CARD] {
            let _ = fs::remove_dir_all(system.disk.join("storage").join(folder));
        }
        system.calls.clear();
        drop(system);
        rig.plug_in();
        rig
    }

    /// The rest goes with the namespaces.
    pub fn shut_down() {
        if let Some(rig) = SHARED.lock().unwrap().take() {
            rig.system().kill_adbd();
        }
    }

    /// A German phone of 411 by 891 dp.
    fn start() -> Self {
        let profile = Profile {
            width: 1080,
            height: 2340,
            dpi: 420,
            locale: "de-DE".into(),
            zone: "Europe/Berlin".into(),
            ..Profile::default()
        };
        let options = Options::new(cache());
        let mut simulator = Simulator::start(Options { profile, ..options }).unwrap();
        let any = App {
            package: "com.example.notes".into(),
            apks: vec![project("fixtures/notes/notes.apk")],
        };
        simulator.install(&any).unwrap();
        let disk = simulator
            .host_path("file")
            .unwrap()
            .ancestors()
            .nth(4)
            .unwrap()
            .to_owned();
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("root");
        fs::create_dir(&root).unwrap();
        let system = Arc::new(Mutex::new(System {
            simulator,
            root,
            disk,
            adbd: None,
            packages: BTreeMap::new(),
            sessions: Vec::new(),
            settings: BTreeMap::new(),
            log: String::new(),
            running: None,
            life: 0,
            has_started_activity: false,
            verdict: "",
            runtime: None,
            is_full: false,
            is_run_as_broken: false,
            is_numb: false,
            calls: Vec::new(),
            fault: None,
        }));
        let (listener, served) = (
            UnixListener::bind_addr(&stand_in::address()),
            Arc::downgrade(&system),
        );
        thread::spawn(move || {
            for client in listener.unwrap().incoming().flatten() {
                let system = served.upgrade().unwrap();
                thread::spawn(move || system::serve(&system, client));
            }
        });
        let rig = Self {
            system,
            adb: tool_path("adb"),
            folder,
        };
        // No server is running yet, so this is also the test that Reprise starts one.
        let (_, listed) = json(&mut rig.reprise("devices"));
        assert_eq!(listed["devices"][0]["state"], "simulator");
        rig
    }

    pub fn system(&self) -> MutexGuard<'_, System> {
        lock(&self.system)
    }

    /// Starts adbd, unless it is running, and connects the server to it.
    pub fn plug_in(&self) {
        let mut system = self.system();
        if system.adbd.is_none() {
            self.adb(&["disconnect"]);
            let mut adbd = Command::new(self.adb.with_file_name("adbd"));
            adbd.arg(SERIAL.split_once(':').unwrap().1)
                .args([&system.root, &system.disk, &env::current_exe().unwrap()])
                .args(stand_in::COMMANDS.split(' '))
                .stderr(fs::File::create(self.path("adbd.log")).unwrap());
            let adbd = system.adbd.insert(adbd.spawn().unwrap());
            wait_until("adbd", || {
                let log = fs::read_to_string(self.path("adbd.log")).unwrap();
                assert!(adbd.try_wait().unwrap().is_none(), "adbd ended: {log}");
                self.adb(&["connect", SERIAL])
                    .contains("connected to")
                    .then_some(())
            });
            self.adb(&["-s", SERIAL, "wait-for-device"]);
        }
    }

    /// Runs the real `adb` command.
    pub fn adb(&self, arguments: &[&str]) -> String {
        let mut adb = Command::new(&self.adb);
        let output = finish(self.at_home(&mut adb).args(arguments));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn at_home<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let folders = env::var_os("PATH").unwrap();
        let folders = [self.adb.parent().unwrap().into()]
            .into_iter()
            .chain(env::split_paths(&folders));
        command
            .current_dir(self.folder.path())
            .env("PATH", env::join_paths(folders).unwrap())
            .env("ADB_HOME", self.folder.path())
            .env("ANDROID_ADB_SERVER_PORT", SERVER_PORT.to_string())
            .env_remove("ANDROID_ADB_SERVER_ADDRESS")
            .env_remove("ADB_SERVER_SOCKET")
            .env_remove("ANDROID_SERIAL")
    }

    pub fn transport(&self) -> Transport {
        block_on(Server::at("127.0.0.1", SERVER_PORT).device(Some(SERIAL))).unwrap()
    }

    /// A file in the folder where commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A command line, in which `PHONE` is the serial, and `DIARY` and `FLOW` the fixture's files.
    pub fn reprise(&self, line: &str) -> Command {
        let mut command = crate::support::reprise();
        self.at_home(&mut command)
            .args(line.split(' ').map(|word| match word {
                "PHONE" => SERIAL.into(),
                "DIARY" => DIARY_APK.clone(),
                "FLOW" => project("fixtures/diary/flow.yaml"),
                _ => word.into(),
            }));
        command
    }

    /// Runs a command that must exit 0, and returns its JSON.
    #[track_caller]
    pub fn passes(&self, line: &str) -> Value {
        let (passed, result) = json(&mut self.reprise(line));
        assert!(passed, "{line}: {result:#}");
        result
    }

    /// Starts a person's recording of the installed diary, and waits until it has settled.
    pub fn start_recording(&self, output: &str) -> Child {
        let mut command = self.reprise(&format!("record {DIARY} -o {output} --json"));
        let progress = fs::File::create(self.path("progress")).unwrap();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(progress)
            .spawn()
            .unwrap();
        wait_until("the recording", || {
            assert!(child.try_wait().unwrap().is_none(), "{}", self.progress());
            let is_shown = self.progress().contains("0 inputs, ");
            (is_shown && self.views().contains("entries: ")).then_some(())
        });
        child
    }

    pub fn progress(&self) -> String {
        fs::read_to_string(self.path("progress")).unwrap()
    }

    /// The views at the latest checkpoint of the diary's latest log.
    pub fn views(&self) -> String {
        let own = self.data().join("reprise");
        let runs = fs::read_dir(own.join("runs")).into_iter().flatten();
        let kept = runs.map(|run| run.unwrap().path().join("log")).max();
        let log = fs::read(own.join("log")).or_else(|_| fs::read(kept.unwrap_or_default()));
        let life = reprise::trace::Life {
            records: reprise::trace::log::decode(&log.unwrap_or_default()).unwrap(),
            ..Default::default()
        };
        let last = life.checkpoints().next_back();
        last.map(|it| it.part(reprise::trace::Part::Views).into())
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn await_view(&self, text: &str) {
        wait_until(text, || self.views().contains(text).then_some(()));
    }

    /// Presses a key, as the person who holds the phone.
    pub fn press(&self, key: Key) {
        self.system().simulator.press(key).unwrap();
    }

    /// Installs an APK with `adb` alone.
    #[track_caller]
    pub fn install(&self, apk: &Path) {
        self.adb(&["push", apk.to_str().unwrap(), "/data/local/tmp/app.apk"]);
        let size = fs::metadata(apk).unwrap().len();
        let said = self.adb(&["shell", &format!(
            "id=$(pm install-create -r); id=${{id#*[}}; id=${{id%]}}
            pm install-write -S {size} $id base.apk - </data/local/tmp/app.apk; pm install-commit $id"
        )]);
        assert!(said.ends_with("Success\n"), "{said}");
    }

    /// Installs the instrumented diary, and gives it three entries and files of every awkward kind,
    /// in each folder that is its own.
    pub fn install_diary(&self) -> Belongings {
        if !self.path("diary.apk").exists() {
            self.passes("instrument DIARY -o diary.apk");
        }
        self.install(&self.path("diary.apk"));
        let [data, protected] = self.system().data_folders(DIARY);
        let files = [
            "files/entries",
            "cache/thumbnail",
            ".hidden",
            "it's a $(name)/-x",
        ];
        let files = files.map(|name| data.join(name));
        let others = [
            protected.join("files/alarm"),
            self.external("data").join("files/scan"),
            self.external("data").join("cache/cover"),
            self.external("media").join("a photo"),
        ];
        for file in files.into_iter().chain(others) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "old").unwrap();
        }
        self.belongings()
    }

    /// The diary's data directory.
    pub fn data(&self) -> PathBuf {
        self.system().data_folders(DIARY)[0].clone()
    }

    /// The diary's folder of one kind in `/sdcard/Android`.
    pub fn external(&self, kind: &str) -> PathBuf {
        let android = self.system().disk.join("storage/emulated/0/Android");
        android.join(kind).join(DIARY)
    }

    pub fn belongings(&self) -> Belongings {
        let system = self.system();
        let shared = system.disk.join("storage");
        let mut pending = Vec::from_iter(system.data_folders(DIARY).into_iter().chain([shared]));
        let mut files = BTreeMap::new();
        while let Some(path) = pending.pop() {
            let name = path.file_name().unwrap().to_string_lossy();
            if path.is_file() {
                files.insert(path.clone(), fs::read(path).unwrap());
            } else if !name.ends_with("reprise") && name != "code_cache" {
                pending.extend(
                    fs::read_dir(path)
                        .into_iter()
                        .flatten()
                        .map(|it| it.unwrap().path()),
                );
            }
        }
        Belongings {
            files,
            permissions: system.packages[DIARY].permissions.clone(),
            settings: system.settings.clone(),
        }
    }
}

/// All that is the user's on the phone.
#[derive(Debug, PartialEq)]
pub struct Belongings {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    permissions: BTreeMap<String, bool>,
    settings: BTreeMap<String, String>,
}
