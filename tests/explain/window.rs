//! The window, driven by xdotool on a virtual display.

use std::process::Command;

use reprise::report::Picture;
use reprise::trace::Part;
use tempfile::TempDir;

use crate::process::{Process, eventually};
use crate::support::{finish, fixture, reprise, run};
use crate::{read, steps};

const WIDTH: usize = 660;
const HEIGHT: usize = 760;
const FINISH: (usize, usize) = (420, 420);

/// With no window manager, the window lies at the corner and has the keys while it has the pointer.
struct Display {
    name: String,
    folder: TempDir,
    _server: Process,
}

impl Display {
    fn start() -> Self {
        let (folder, size) = (tempfile::tempdir().unwrap(), format!("{WIDTH}x{HEIGHT}x24"));
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &size,
            "-fbdir",
        ]);
        let mut server = Process::start(command.arg(folder.path()));
        Self {
            name: format!(":{}", server.hear(r"\A(\d+)\n")),
            folder,
            _server: server,
        }
    }

    /// The pixels of so many rows and columns from a corner, as blue, green, red and a spare byte.
    fn pixels(&self, (left, top): (usize, usize), width: usize, height: usize) -> Vec<u8> {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let rows = file[file.len() - 4 * WIDTH * HEIGHT..]
            .chunks(4 * WIDTH)
            .skip(top)
            .take(height);
        Vec::from_iter(rows.map(|row| &row[4 * left..4 * (left + width)])).concat()
    }

    /// Waits until the app's screen is light at `place`, or is not.
    #[track_caller]
    fn await_app(&self, place: (usize, usize), is_light: bool) {
        let is_there = || ((self.pixels(place, 1, 1)[1] > 220) == is_light).then_some(());
        eventually(is_there).expect("the app's screen");
    }

    fn await_controls(&self) {
        let is_blue =
            || matches!(self.pixels(FINISH, 1, 1)[..], [200..=255, _, 0..100, _]).then_some(());
        eventually(is_blue).expect("the controls");
    }

    fn xdotool(&self, arguments: &[&str]) {
        run(Command::new("xdotool")
            .env("DISPLAY", &self.name)
            .args(arguments));
    }

    fn click(&self, (x, y): (usize, usize)) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    }

    /// Does something, and waits for the app's board to change.
    #[track_caller]
    fn change(&self, act: impl FnOnce()) {
        let board = || self.pixels((20, 200), 360, 200);
        let before = board();
        act();
        eventually(|| (board() != before).then_some(())).expect("a change on the screen");
    }

    /// Leaves a picture for whoever wants to look at the window.
    fn keep(&self, name: &str) {
        let all = self.pixels((0, 0), WIDTH, HEIGHT);
        let picture = Picture::paint(WIDTH, HEIGHT, |x, y| {
            [2, 1, 0].map(|it| all[4 * (y * WIDTH + x) + it])
        });
        std::fs::write(crate::browser::gallery(name), picture.png().unwrap()).unwrap();
    }
}

#[test]
fn a_recording_by_hand_replays_and_can_be_taken_over() {
    let display = Display::start();
    let start =
        |command: &mut Command| Process::start(command.arg("--json").env("DISPLAY", &display.name));
    let [path, continued] = ["hand.trace", "more.trace"].map(|it| display.folder.path().join(it));
    let mut record = reprise();
    record
        .arg("record")
        .arg(fixture("senses").apk)
        .args(["-s", "sim", "-o"])
        .arg(&path);
    let refusal = String::from_utf8(finish(record.env_remove("DISPLAY")).stderr).unwrap();
    assert!(
        refusal.contains("DISPLAY is not set") && refusal.contains("--flow"),
        "{refusal}"
    );

    let recorder = start(&mut record);
    display.await_controls();
    display.await_app((200, 650), true);
    // The end of the hint lies beyond both the text and its cursor.
    let hint = || display.pixels((48, 30), 10, 34);
    let untouched = hint();
    display.click((200, 50));
    // The field's underline takes the accent colour, teal, once it has the focus.
    let is_teal = |pixel: &[u8]| pixel[1] > pixel[2].saturating_add(60);
    eventually(|| {
        display
            .pixels((200, 60), 1, 20)
            .chunks(4)
            .any(is_teal)
            .then_some(())
    })
    .expect("the focus");
    display.xdotool(&["type", "Hi"]);
    eventually(|| (hint() != untouched).then_some(())).expect("the text");
    display.change(|| display.click((200, 110)));
    display.click((450, 197));
    display.xdotool(&["type", "48.5, 2.25"]);
    display.change(|| display.xdotool(&["key", "Return"]));
    display.click((450, 320));
    display.xdotool(&["type", "4 5 6"]);
    display.change(|| display.click((615, 320)));
    display.change(|| display.click((450, 72)));
    display.keep("window.png");
    display.click((450, 114));
    display.await_app((200, 650), false);
    display.click((580, 72));
    display.click(FINISH);
    recorder.result();

    let recording = read(&path);
    let all = steps(&recording.trace());
    let launch = all.iter().position(|it| it == "launch").unwrap();
    let taken = [
        "tap EditText",
        "type \"Hi\"",
        "tap \"Echo",
        "Back",
        "rotate to 90",
        "Home",
    ];
    assert_eq!(all.len(), launch + 1 + taken.len(), "{all:?}");
    assert!(
        all[launch + 1..]
            .iter()
            .zip(taken)
            .all(|(is, was)| is.starts_with(was)),
        "{all:?}"
    );
    let trace = recording.trace();
    let views = String::from_iter(trace.lives[0].checkpoints().map(|it| it.part(Part::Views)));
    for shown in ["echo=Hi", "at 48.5 2.25", "tilt=[4.0 5.0 6.0]", "back=true"] {
        assert!(views.contains(shown), "{shown} in {views}");
    }

    let watcher = start(reprise().arg("replay").arg(&path).arg("--watch"));
    display.await_app((200, 650), true);
    assert_eq!(watcher.result()["runs"][0]["verdict"], "faithful");

    let back = format!("step:{}", launch + 5);
    let taker = start(
        reprise()
            .arg("replay")
            .arg(&path)
            .args(["--until", &back, "-o"])
            .arg(&continued),
    );
    display.await_controls();
    display.click((580, 72));
    display.click(FINISH);
    assert_eq!(taker.result()["runs"][0]["verdict"], "followed");
    assert_eq!(
        steps(&read(&continued).trace()),
        [&all[..launch + 4], &["Home".into()]].concat()
    );
}
