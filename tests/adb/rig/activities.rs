//! Stand-ins for the activity manager, which run the app on the simulator. Sources are Android 14's.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::Mutex;
use std::thread::{sleep, spawn};
use std::time::Duration;

use reprise::device::{Broadcast, Device, Exit, Extra, Stream};
use reprise::trace::{Launch, Record, log};

use super::stand_in::Answer;
use super::{System, lock};

const PULSE: Duration = Duration::from_millis(10);

impl System {
    /// `ActivityManagerShellCommand`.
    pub fn am(&mut self, words: &[&str]) -> Answer {
        let option = |name| {
            words
                .iter()
                .position(|it| *it == name)
                .map(|at| words[at + 1])
        };
        match *words {
            ["get-current-user"] => return Answer::ok("0\n"),
            ["force-stop", package] => self.force_stop(package),
            ["set-debug-app", "--persistent", .., package] => self.set("debug_app", package),
            ["clear-debug-app"] => drop(self.settings.remove("debug_app")),
            // runStartActivity
            ["start", "--user", "0", ..] => {
                match option("-n").map(|component| component.split_once('/').unwrap()) {
                    Some((package, class)) => {
                        assert_eq!(
                            self.packages[package].manifest.launcher.as_deref(),
                            Some(class)
                        );
                        // The simulator cannot start a process without its activity.
                        if !std::mem::take(&mut self.has_started_activity) {
                            self.launch(package, None);
                        }
                    }
                    None => self.simulator.open_link(option("-d").unwrap()).unwrap(),
                }
                return Answer::ok(format!(
                    "Starting: Intent {{ act={} }}\n",
                    option("-a").unwrap()
                ));
            }
            // runSendBroadcast
            ["broadcast", "--user", "0", "-a", action, ..] => {
                let texts = words.windows(3).filter(|it| it[0] == "--es");
                let broadcast = Broadcast {
                    action: action.into(),
                    data: option("-d").map(Into::into),
                    extras: texts
                        .map(|it| (it[1].into(), Extra::Text(it[2].into())))
                        .collect(),
                };
                self.simulator.send_broadcast(&broadcast).unwrap();
                let start = format!("Broadcasting: Intent {{ act={action} }}");
                return Answer::ok(format!("{start}\nBroadcast completed: result=0\n"));
            }
            _ => return super::unknown(words),
        }
        Answer::ok("")
    }

    /// What a tap on the app's icon does.
    pub fn launch(&mut self, package: &str, instrumentation: Option<&str>) {
        if self.running.as_deref() != Some(package) {
            self.end_process();
            self.load(package);
            self.running = Some(package.into());
            self.log.clear();
        }
        self.simulator.launch(instrumentation).unwrap();
    }

    pub fn force_stop(&mut self, package: &str) {
        if self.running.as_deref() == Some(package) {
            self.end_process();
        }
    }

    pub fn end_process(&mut self) {
        if self.running.take().is_some() {
            self.simulator.force_stop().unwrap();
            (self.life, self.has_started_activity) = (self.life + 1, false);
        }
    }

    /// The id of the process that a host last started.
    pub fn pid(&self, package: &str) -> Option<u32> {
        let file = self.data_folders(package)[0].join("reprise/pid");
        fs::read_to_string(file).ok()?.trim().parse().ok()
    }

    /// Adds lines in the `threadtime` format of liblog's `logprint.cpp`.
    pub fn write_log(&mut self, pid: u32, level: char, tag: &str, text: &str) {
        let buffer = match (level, tag) {
            ('F', _) | ('E', "AndroidRuntime") => "crash",
            (_, "WindowManager") => "system",
            _ => "main",
        };
        let divider = format!("--------- beginning of {buffer}\n");
        if !self.log.contains(&divider) {
            self.log += &divider;
        }
        for line in text.lines() {
            self.log += &format!("01-01 00:00:00.000 {pid:5} {pid:5} {level} {tag:<8}: {line}\n");
        }
    }

    /// `RuntimeInit.LoggingHandler`, and `AndroidRuntime::exit`.
    fn log_exit(&mut self, package: &str, exit: Exit) {
        let pid = self.pid(package).unwrap_or(1);
        let (level, text) = match exit {
            Exit::Crashed(stack) => (
                'E',
                format!("FATAL EXCEPTION: main\nProcess: {package}, PID: {pid}\n{stack}"),
            ),
            Exit::Exited(status) => ('I', format!("VM exiting with result code {status}.")),
            Exit::Limit(limit) => panic!("the app needed {limit}"),
            Exit::Killed => return,
        };
        self.write_log(pid, level, "AndroidRuntime", &text);
    }

    /// `ActivityTaskManagerService.dumpActivitiesLocked`.
    pub fn dump_activities(&mut self) -> Answer {
        let front = self
            .running
            .as_ref()
            .and_then(|_| self.simulator.foreground().unwrap());
        let front = front.unwrap_or("com.android.launcher3".into());
        Answer::ok(format!(
            "  ResumedActivity: ActivityRecord{{1a2b u0 {front}/.Main t7}}\n"
        ))
    }
}

/// `am instrument -w`: `Instrument.TextStatusReporter` prints what
/// `ActivityManagerService.handleAppDiedLocked` or `inputDispatchingTimedOut` reports. Meanwhile
/// this offers the app's socket where adbd looks for it, in the kernel's abstract names.
pub fn instrument(shared: &Mutex<System>, component: &str) -> Answer {
    let (package, class) = component.split_once('/').unwrap();
    let mut system = lock(shared);
    system.force_stop(package);
    let plan = fs::read(system.data_folders(package)[0].join("reprise/plan"));
    let launch = match log::decode(&plan.unwrap_or_default()).unwrap().first() {
        Some(Record::Launch(launch)) => Some(Launch::clone(launch)),
        _ => None,
    };
    system.launch(package, Some(class));
    (system.has_started_activity, system.verdict) = (true, "Process crashed.");
    system.runtime.clone_from(&launch);
    let (life, mut listener) = (system.life, None);
    while system.life == life {
        system.watch_for_fault(package, false);
        if let Some(exit) = system.simulator.wait_for_exit(Duration::ZERO).unwrap() {
            system.log_exit(package, exit);
            system.end_process();
        } else if let Some(Launch { socket, .. }) = &launch {
            let mut connect = || system.simulator.connect(socket, Duration::ZERO).unwrap();
            if listener.is_none() && connect().is_some() {
                let address = SocketAddr::from_abstract_name(socket).unwrap();
                let bound = listener.insert(UnixListener::bind_addr(&address).unwrap());
                bound.set_nonblocking(true).unwrap();
            }
            if let Some((client, _)) = listener.as_ref().and_then(|it| it.accept().ok())
                && let Some(app) = connect()
            {
                spawn(|| join(client, app));
            }
        }
        drop(system);
        sleep(PULSE);
        system = lock(shared);
    }
    let verdict = system.verdict;
    Answer::ok(format!(
        "INSTRUMENTATION_RESULT: shortMsg={verdict}\nINSTRUMENTATION_CODE: 0\n"
    ))
}

fn join(mut client: UnixStream, mut app: Box<dyn Stream>) {
    fn pass(from: &mut dyn Read, to: &mut dyn Write) -> bool {
        let mut bytes = [0; 16 << 10];
        match from.read(&mut bytes) {
            Ok(count) => count > 0 && to.write_all(&bytes[..count]).is_ok(),
            Err(error) => matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut),
        }
    }
    client.set_read_timeout(Some(PULSE / 4)).unwrap();
    app.set_read_timeout(Some(PULSE / 4)).unwrap();
    while pass(&mut client, &mut app) && pass(&mut app, &mut client) {}
}
