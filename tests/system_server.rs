//! The simulator's system server, seen from an app. The `components` fixture reports each callback,
//! and these tests hold the reports to the order that Android documents, on every API level.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::time::Duration;

use reprise::device::simulator::{Options, Simulator};
use reprise::device::{
    App, Broadcast, Device, Exit, Extra, Key, Rotation, Stream, Touch, TouchAction,
};

const PATIENCE: Duration = Duration::from_secs(60);

struct Phone {
    device: Simulator,
    app: App,
    journal: Option<BufReader<Box<dyn Stream>>>,
}

impl Phone {
    fn new(api: u32) -> Self {
        let cache = std::env::var_os("REPRISE_CACHE").map(PathBuf::from);
        let cache = cache.unwrap_or_else(|| dirs::cache_dir().unwrap().join("reprise"));
        let mut options = Options::new(cache);
        options.profile.api = api;
        Self {
            device: Simulator::start(options).unwrap(),
            app: App {
                package: "fixture.components".into(),
                apks: vec![support::fixture("components").apk],
            },
            journal: None,
        }
    }

    /// Installs the app afresh, and waits until its first screen takes input.
    fn reinstall(&mut self) {
        self.device.install(&self.app).unwrap();
        self.start_process();
        self.expect("Main.create; Main.resume");
        self.run("focus", "focused 720");
    }

    fn start_process(&mut self) {
        self.device.launch(None).unwrap();
        let stream = self.device.connect("fixture", PATIENCE).unwrap();
        let mut stream = stream.unwrap_or_else(|| panic!("{}", self.device.logcat().unwrap()));
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        self.journal = Some(BufReader::new(stream));
    }

    fn send(&mut self, command: &str) {
        let stream = self.journal.as_mut().unwrap().get_mut();
        stream.write_all(format!("{command}\n").as_bytes()).unwrap();
    }

    #[track_caller]
    fn run(&mut self, command: &str, notes: &str) {
        self.send(command);
        self.expect(notes);
    }

    /// Checks that these notes, separated by semicolons, are the app's next ones.
    #[track_caller]
    fn expect(&mut self, notes: &str) {
        for note in notes.split("; ") {
            let mut line = String::new();
            let read = self.journal.as_mut().unwrap().read_line(&mut line);
            if line.trim_end() != note {
                let log = self.device.logcat().unwrap();
                panic!("expected {note:?} of {notes:?}, got {line:?} ({read:?})\n{log}");
            }
        }
    }

    fn tap(&mut self, x: f32, y: f32) {
        for action in [TouchAction::Down, TouchAction::Up] {
            self.device.touch(&Touch::single(action, x, y)).unwrap();
        }
    }
}

const OPEN_SECOND: &str = "Main.pause; Second.create; Second.resume; Main.stop";

fn activities_stack_and_return_results(phone: &mut Phone) {
    phone.run("second", OPEN_SECOND);
    phone.run(
        "answer",
        "Second.pause; Main.result 7 -1 yes; Main.resume; Second.stop; Second.destroy",
    );
    phone.run("second", OPEN_SECOND);
    phone.device.press(Key::BACK).unwrap();
    phone.expect("Second.pause; Main.result 7 0 nothing; Main.resume; Second.stop; Second.destroy");
    // Main is not stopped, or that note would come before the next ones.
    phone.run("floating", "Main.pause; Floating.create; Floating.resume");
    phone.run(
        "clearTop",
        "Floating.pause; Main.intent null; Main.resume; Floating.stop; Floating.destroy",
    );
    phone.device.open_link("fixture://one").unwrap();
    phone.expect(OPEN_SECOND);
    phone.device.open_link("fixture://two").unwrap();
    phone.expect("Second.pause; Second.intent fixture://two; Second.resume");
}

fn state_survives_rotation_and_death(phone: &mut Phone) {
    phone.device.rotate(Rotation::LandscapeLeft).unwrap();
    phone.expect("Main.pause; Main.stop; Main.destroy; Main.create saved; Main.resume");
    phone.run("focus", "focused 1440");
    phone.device.press(Key::HOME).unwrap();
    phone.expect("Main.pause; Main.stop");
    assert_eq!(phone.device.foreground().unwrap(), None);
    phone.device.launch(None).unwrap();
    phone.expect("Main.resume");
    phone.device.press(Key::HOME).unwrap();
    phone.expect("Main.pause; Main.stop");
    phone.send("die");
    assert!(phone.device.wait_for_exit(PATIENCE).unwrap().is_some());
    phone.device.rotate(Rotation::Portrait).unwrap();
    phone.start_process();
    phone.expect("Main.create saved; Main.resume");
    phone.run("focus", "focused 720");
}

fn input_reaches_the_right_window(phone: &mut Phone) {
    let plain = phone.device.screenshot().unwrap();
    phone.run("dialog", "dialog focused");
    phone.run("animate", "animated to 9");
    assert_ne!(phone.device.screenshot().unwrap(), plain);
    phone.tap(5.0, 5.0);
    phone.expect("dialog cancelled");
    phone.run("focus", "focused 720");
    phone.run("popup", "popup at 600,1300");
    phone.tap(590.0, 1350.0);
    phone.expect("Main.touch 590,1350 in poll");
    phone.tap(610.0, 1350.0);
    phone.expect("popup clicked");
    phone.device.type_text("héllo").unwrap();
    phone.device.editor_action().unwrap();
    phone.expect("Main.action 4 héllo");
}

fn background_components_run(phone: &mut Phone) {
    phone.run(
        "service",
        "Worker.create; Worker.start 1; Worker.bind; connected true; Worker.unbind; Worker.destroy",
    );
    let ping = Broadcast {
        action: "fixture.PING".into(),
        extras: [("word".into(), Extra::Text("outside".into()))].into(),
        ..Broadcast::default()
    };
    phone.device.send_broadcast(&ping).unwrap();
    phone.expect("receive outside 0");
    phone.run("alarm", "receive alarm 0");
    phone.run(
        "ordered",
        "receive turn 10; receive turn 11; receive turn 12",
    );
    phone.run("job", "Job.start 5; Job.destroy");
    phone.run("content", "songs 0; changed 3");
    phone.run("play", "played false");
    phone.run("date", "September 9, 2001");
}

fn the_user_answers_for_other_apps(phone: &mut Phone) {
    let microphone = "android.permission.RECORD_AUDIO";
    phone.device.set_permission(microphone, false).unwrap();
    phone.run(
        "permissions",
        "camera -1; Main.pause; Main.permissions [0, -1]; Main.resume",
    );
    phone.run(
        "pick",
        "Main.pause; Main.result 8 -1 picture 160; Main.resume",
    );
    phone.run(
        "photograph",
        "Main.pause; Main.result 9 -1 thumbnail 160; Main.resume",
    );
}

fn web_content_is_a_limit_and_no_crash(phone: &mut Phone) {
    phone.run("web", "web 720 120");
    phone.send("script");
    let exit = phone.device.wait_for_exit(PATIENCE).unwrap();
    assert!(
        matches!(&exit, Some(Exit::Limit(what)) if what.contains("WebView")),
        "{exit:?}"
    );
}

/// One JVM serves all the claims, since starting it costs more than they do.
fn behaves_like_android(api: u32) {
    let mut phone = Phone::new(api);
    for claim in [
        activities_stack_and_return_results,
        state_survives_rotation_and_death,
        input_reaches_the_right_window,
        background_components_run,
        the_user_answers_for_other_apps,
        web_content_is_a_limit_and_no_crash,
    ] {
        phone.reinstall();
        claim(&mut phone);
    }
}

#[test]
fn api_28_behaves_like_android() {
    behaves_like_android(28);
}

#[test]
fn api_35_behaves_like_android() {
    behaves_like_android(35);
}

#[test]
fn api_37_behaves_like_android() {
    behaves_like_android(37);
}
