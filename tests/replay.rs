//! A recording replays faithfully, on apps whose every run would otherwise be different.
//!
//! Each test has its control: a replay that leaves the schedule or the values to chance, and must
//! end with other text on the screen. Without it, a faithful replay might only mean a tame app.

mod support;

use std::process::Command;
use std::time::Duration;

use reprise::apk::App;
use reprise::device::simulator::{Options, Simulator};
use reprise::drive::gesture;
use reprise::session::{self, Build, Cache, Driver, Halt, Live, Run};
use reprise::trace::{Part, Record, Value};
use support::{Fixture, Recording, app, cache, fixture, load_every_core, project, run};

/// The control that leaves only the schedule to chance.
const FREE_SCHEDULE: [&str; 2] = ["--only", "inputs,values"];
/// The control that leaves clocks and randomness to chance too.
const FREE_VALUES: [&str; 2] = ["--only", "inputs"];

/// The lines of the last screen that hold a fixture's "label: value" text.
fn shown(recording: &Recording, label: &str) -> Vec<String> {
    let views = recording.last(Part::Views);
    let lines = views
        .lines()
        .filter_map(|line| Some(line[line.find(label)?..].to_owned()));
    lines.collect()
}

/// Asserts that, for each label, one of a few control runs shows another result than the recording.
#[track_caller]
fn assert_control_differs(recording: &Recording, control: [&str; 2], labels: &[&str]) {
    let mut unchanged = labels.to_vec();
    for _ in 0..5 {
        let replay = recording.replay(1, &control).output;
        unchanged.retain(|label| {
            let (recorded, replayed) = (shown(recording, label), shown(&replay, label));
            assert!(!recorded.is_empty(), "the recording does not show {label}");
            replayed.is_empty() || replayed == recorded
        });
        if unchanged.is_empty() {
            return;
        }
    }
    panic!("no control showed another result for {unchanged:?}");
}

#[track_caller]
fn assert_faithful_under_load(recording: &Recording, times: usize) {
    let _load = load_every_core();
    recording.replay(times, &[]).assert_all("faithful");
}

#[track_caller]
fn racing_messages_replay_on(device: &str) {
    let recording = fixture("messages").record_with(&["-s", device]);
    assert_faithful_under_load(&recording, 50);
    assert_control_differs(&recording, FREE_SCHEDULE, &["arrivals: "]);
}

#[test]
fn racing_messages_replay_on_api_28() {
    racing_messages_replay_on("sim:28");
}

#[test]
fn racing_messages_replay_on_api_35() {
    racing_messages_replay_on("sim:35");
}

#[test]
fn racing_messages_replay_on_api_37() {
    racing_messages_replay_on("sim:37");
}

#[test]
fn a_lock_a_lazy_field_and_an_initialiser_have_the_same_winners() {
    let recording = fixture("locks").record();
    assert_faithful_under_load(&recording, 50);
    assert_control_differs(&recording, FREE_SCHEDULE, &["lock ", "lazy "]);
    assert_control_differs(&recording, FREE_VALUES, &["initialiser: "]);
}

#[test]
fn minified_coroutines_on_shared_pools_run_in_the_same_order() {
    let recording = fixture("coroutines").record();
    assert_faithful_under_load(&recording, 50);
    assert_control_differs(&recording, FREE_SCHEDULE, &["mutex ", "channel ", "state "]);
}

#[test]
fn a_fling_is_caught_at_the_same_pixel() {
    let recording = fixture("fling").record();
    assert_faithful_under_load(&recording, 50);
    assert_control_differs(&recording, FREE_VALUES, &["list: caught", "reel: caught"]);
}

#[test]
fn every_kind_of_input_reaches_every_kind_of_window() {
    let recording = fixture("inputs").record();
    recording.replay(3, &[]).assert_all("faithful");
    // Here the control is the other way round: the inputs alone are enough.
    let control = recording.replay(1, &FREE_VALUES);
    control.assert_all("followed");
    assert_eq!(
        shown(&control.output, "received: "),
        shown(&recording, "received: ")
    );
}

/// Spreads two fingers on the pad. Flows have no command for that.
struct Pinch;

impl Driver for Pinch {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        app.launch()?;
        app.settle(Duration::from_secs(60))?;
        let screen = app.screen()?;
        let nodes = screen.nodes();
        let pad = nodes
            .iter()
            .find(|node| node.description.as_deref() == Some("Pad"));
        let (x, y) = pad.expect("the pad is not showing").bounds.centre();
        let fingers = [-1.0, 1.0].map(|side| ((x + side * 20.0, y), (x + side * 90.0, y)));
        gesture::drag(app, &fingers, Duration::from_millis(100))?;
        app.settle(Duration::from_secs(60)).map(drop)
    }
}

#[test]
fn two_fingers_replay() {
    let cache = Cache::at(cache());
    let app = App::open(&[fixture("inputs").apk]).unwrap();
    let build = Build::new(&cache, &app, Vec::new(), None).unwrap();
    let mut device = Simulator::start(Options::new(cache.root())).unwrap();
    let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(Pinch)];
    let finished = session::run(
        &mut device,
        &build,
        Run {
            drivers,
            ..Run::default()
        },
    )
    .unwrap();
    drop(device);

    let replays = Recording::of(&finished.trace).replay(3, &[]);
    replays.assert_all("faithful");
    assert!(
        replays
            .output
            .last(Part::Views)
            .contains("2 fingers 180 apart")
    );
}

#[test]
fn background_work_replays_and_its_delays_are_skipped() {
    let recording = fixture("background").record();
    recording.replay(5, &[]).assert_all("faithful");
    let races = [
        "pool: ",
        "timers: ",
        "async tasks: ",
        "idle handler: ",
        "queue: ",
        "condition: ",
    ];
    assert_control_differs(&recording, FREE_SCHEDULE, &races);

    // The app's one random number is the length of its delays. A replay that sat through even one
    // of a whole day would give up waiting, and diverge.
    let mut trace = recording.trace();
    let sites = &trace.header.sites;
    let random = sites
        .iter()
        .find(|site| site.callee.contains("nextInt"))
        .unwrap()
        .id;
    let delay = trace.lives[0]
        .records
        .iter_mut()
        .find_map(|record| match record {
            Record::Value { site, value, .. } if *site == random => Some(value),
            _ => None,
        });
    *delay.unwrap() = Value::Int(24 * 60 * 60 * 1000);
    Recording::of(&trace).replay(1, &[]).assert_all("faithful");
}

#[test]
fn clocks_randomness_and_location_replay_into_everything_stored() {
    let recording = fixture("values").record();
    recording.replay(3, &[]).assert_all("faithful");

    let clocks = [
        "wall clock: ",
        "nanos: ",
        "uptime: ",
        "elapsed: ",
        "date: ",
        "calendar: ",
    ];
    let random = [
        "math: ",
        "random: ",
        "subclass: ",
        "thread local: ",
        "bytes: ",
        "shuffled: ",
        "uuid: ",
    ];
    assert_control_differs(&recording, FREE_VALUES, &[&clocks[..], &random].concat());
    let control = recording.replay(1, &FREE_VALUES).output;
    for (part, name) in [
        (Part::Preferences, "uuid"),
        (Part::Files, "values.txt"),
        (Part::Files, "values.db"),
    ] {
        let stored = |recording: &Recording| {
            let lines = recording.last(part);
            lines
                .lines()
                .filter(|line| line.contains(name))
                .collect::<String>()
        };
        assert_ne!(stored(&control), stored(&recording), "{name}");
    }
}

#[test]
fn a_crash_on_a_background_thread_repeats_with_the_same_message() {
    let recording = fixture("crash").record();
    let message = |recording: &Recording| recording.trace().crash().expect("no crash").message;
    assert!(format!("{:?}", message(&recording)).contains("sold out to "));

    let replays = recording.replay(5, &["--expect", "crash"]);
    replays.assert_all("faithful");
    assert_eq!(message(&replays.output), message(&recording));
    assert!(
        (0..5).any(|_| message(&recording.replay(1, &FREE_SCHEDULE).output) != message(&recording))
    );
}

#[test]
fn ten_screens_of_api_demos_replay() {
    let apidemos = Fixture {
        apk: app("apidemos"),
        flow: project("fixtures/apidemos/flow.yaml"),
    };
    apidemos.record().replay(5, &[]).assert_all("faithful");
}

#[track_caller]
fn the_modern_app_replays(modern: &Fixture) -> Recording {
    let recording = modern.record();
    assert_faithful_under_load(&recording, 20);
    assert_control_differs(&recording, FREE_SCHEDULE, &["coroutines: ", "rx: "]);
    recording
}

#[test]
fn the_modern_app_replays_as_a_debug_build() {
    the_modern_app_replays(&fixture("modern"));
}

#[test]
fn the_modern_app_replays_after_r8() {
    the_modern_app_replays(&fixture("modern:release"));
}

#[test]
fn the_modern_app_replays_as_splits() {
    let mut modern = fixture("modern:release");
    let splits = run(Command::new(project("scripts/split-apk")).arg(&modern.apk));
    let folder = tempfile::tempdir().unwrap();
    let splits = App::open(&[splits.trim_end()]).unwrap().paths();
    for (index, split) in splits.iter().chain([&fixture("cloud").apk]).enumerate() {
        std::fs::copy(split, folder.path().join(format!("{index}.apk"))).unwrap();
    }
    modern.apk = folder.path().into();
    let recording = the_modern_app_replays(&modern);
    assert_control_differs(&recording, FREE_VALUES, &["backup: cloud "]);
}
