//! The phone's state, and the stand-ins for its smaller commands, each after the source that
//! it names.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::Duration;

use reprise::device::simulator::Simulator;
use reprise::device::{Device, Key, Location, Touch, TouchAction};
use reprise::trace::Launch;

use super::activities::instrument;
use super::fault::Fault;
use super::packages::Package;
use super::stand_in::{Answer, Call};

pub struct System {
    pub simulator: Simulator,
    /// The root of adbd's file system, and the simulator's storage, which is part of it.
    pub root: PathBuf,
    pub disk: PathBuf,
    pub adbd: Option<Child>,
    pub packages: BTreeMap<String, Package>,
    /// For each install session, whether it may downgrade.
    pub sessions: Vec<bool>,
    pub settings: BTreeMap<String, String>,
    pub log: String,
    /// The app that has a process, and how many processes have ended.
    pub running: Option<String>,
    pub life: u32,
    pub has_started_activity: bool,
    /// What `am instrument` will say of the process's end.
    pub verdict: &'static str,
    /// How the runtime was last told to listen.
    pub runtime: Option<Launch>,
    pub is_full: bool,
    pub is_run_as_broken: bool,
    /// Whether touches go nowhere, as on a phone that forbids the shell to inject them.
    pub is_numb: bool,
    /// Each command that has been run, but for those that poll.
    pub calls: Vec<Vec<String>>,
    pub fault: Option<Fault>,
}

/// A failed test must not take the others with it.
pub fn lock(system: &Mutex<System>) -> MutexGuard<'_, System> {
    system.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `BasicShellCommandHandler.handleDefaultCommands`.
pub fn unknown(words: &[&str]) -> Answer {
    Answer::says(255, format!("Unknown command: {}\n", words.join(" ")))
}

pub fn serve(shared: &Mutex<System>, mut client: UnixStream) {
    let mut bytes = Vec::new();
    client.read_to_end(&mut bytes).unwrap();
    let Ok(call) = postcard::from_bytes::<Call>(&bytes) else {
        return;
    };
    let words = Vec::from_iter(call.words.iter().map(String::as_str));
    let goes_on = words.contains(&"cat reprise/pid")
        || words[0] == "pidof"
        || lock(shared).count(&call.words);
    let answer = match words[..] {
        _ if !goes_on => Answer::says(137, ""),
        [
            "am",
            "instrument",
            "-w",
            "--user",
            "0",
            "--no-hidden-api-checks",
            component,
        ] => instrument(shared, component),
        _ => lock(shared).answer(&words, &call.input),
    };
    // The command may have been killed.
    let _ = client.write_all(&postcard::to_stdvec(&answer).unwrap());
}

impl System {
    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.insert(name.into(), value.into());
    }

    fn answer(&mut self, words: &[&str], input: &[u8]) -> Answer {
        let profile = self.simulator.profile().clone();
        let setting = |name: &str| self.settings.get(name).cloned();
        Answer::ok(match *words {
            ["mv" | "cp", ..] => String::new(),
            ["run-as", package, ..] => return self.run_as(package),
            ["pm", ref rest @ ..] | ["cmd", "package", ref rest @ ..] => {
                return self.pm(rest, input);
            }
            ["am", ref rest @ ..] => return self.am(rest),
            ["input", ref rest @ ..] => return self.input(rest),
            ["dumpsys", "package", name] => return self.dump_package(name),
            ["dumpsys", "activity", "activities"] => return self.dump_activities(),
            // ImeVisibilityStateComputer.dump. The simulator's keyboard is never in the way.
            ["dumpsys", "input_method"] => "  mInputShown=false\n".into(),
            // PrintAllProperties in system/core/toolbox/getprop.cpp, which sorts by name. The
            // fingerprint is the one that apps see.
            ["getprop"] => format!(
                "[persist.sys.locale]: [{}]\n[persist.sys.timezone]: [{}]\n\
                 [ro.build.fingerprint]: [reprise/simulator/simulator:15/1/1:user/keys]\n\
                 [ro.build.version.sdk]: [{}]\n",
                profile.locale, profile.zone, profile.api
            ),
            // WindowManagerShellCommand.printInitialDisplaySize and printInitialDisplayDensity
            ["wm", "size"] => format!("Physical size: {}x{}\n", profile.width, profile.height),
            ["wm", "density"] => {
                format!("Physical density: 560\nOverride density: {}\n", profile.dpi)
            }
            // system/logging/logcat/logcat.cpp, where PrintDividers precedes a buffer's first line.
            // The log starts again with each process, which stands in for -T.
            ["logcat", "-d", "-v", "threadtime", ..] => self.log.clone(),
            // toybox's toys/lsb/pidof.c, which knows only living processes.
            ["pidof", package] => match self.pid(package) {
                Some(pid) if self.running.as_deref() == Some(package) => format!("{pid}\n"),
                _ => return Answer::says(1, ""),
            },
            // cmds/screencap/screencap.cpp: with one display and no file, only the image.
            ["screencap", "-p"] => return Answer::ok(self.simulator.screenshot().unwrap()),
            // SettingsService.MyShellCommand.onCommand, whose `put` prints nothing.
            ["settings", "get", "system", name] => setting(name).unwrap_or("null".into()) + "\n",
            ["settings", "delete", "system", name] => {
                format!(
                    "Deleted {} rows\n",
                    self.settings.remove(name).iter().count()
                )
            }
            // AppOpsService.onShellCommand
            ["appops", "get", "com.android.shell", right] => match setting(right) {
                Some(mode) => format!("MOCK_LOCATION: {mode}\n"),
                None => "No operations.\nDefault mode: deny\n".into(),
            },
            _ => return self.change(words),
        })
    }

    /// The commands that print nothing.
    fn change(&mut self, words: &[&str]) -> Answer {
        match *words {
            ["settings", "put", "system", name, value] => self.set(name, value),
            ["appops", "set", "com.android.shell", right, "deny"] => {
                drop(self.settings.remove(right))
            }
            ["appops", "set", "com.android.shell", right, mode] => self.set(right, mode),
            // LocationShellCommand
            ["cmd", "location", "providers", verb, "gps", ref rest @ ..] => match verb {
                "add-test-provider" | "set-test-provider-enabled" => self.set("test_gps", "on"),
                "remove-test-provider" => drop(self.settings.remove("test_gps")),
                _ => {
                    let (latitude, longitude) = rest.last().unwrap().split_once(',').unwrap();
                    let fix = Location {
                        latitude: latitude.parse().unwrap(),
                        longitude: longitude.parse().unwrap(),
                        ..Location::default()
                    };
                    self.simulator.set_location(&fix).unwrap();
                }
            },
            _ => return unknown(words),
        }
        Answer::ok("")
    }

    /// `InputShellCommand`, which prints nothing, and does not mind if no app is there.
    fn input(&mut self, words: &[&str]) -> Answer {
        let numbers = Vec::from_iter(words.iter().filter_map(|word| word.parse::<f32>().ok()));
        let mut stroke = |(x, y), (to_x, to_y), millis: f32| {
            self.simulator
                .touch(&Touch::single(TouchAction::Down, x, y))?;
            if millis > 0.0 {
                sleep(Duration::from_millis(millis as u64));
                self.simulator
                    .touch(&Touch::single(TouchAction::Move, to_x, to_y))?;
            }
            self.simulator
                .touch(&Touch::single(TouchAction::Up, to_x, to_y))
        };
        let _ = match (words, &numbers[..]) {
            _ if self.running.is_none() || self.is_numb => Ok(()),
            (["tap", ..], &[x, y]) => stroke((x, y), (x, y), 0.0),
            (["swipe", ..], &[x, y, to_x, to_y, millis]) => stroke((x, y), (to_x, to_y), millis),
            (["keyevent", _], &[code]) => self.simulator.press(Key(code as u32)),
            (["text", text], _) => self.simulator.type_text(&text.replace("%s", " ")),
            _ => return unknown(words),
        };
        Answer::ok("")
    }
}
