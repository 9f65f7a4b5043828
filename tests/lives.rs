//! Recordings that outlast the app's process, fail half-way or are killed.

mod support;

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use reprise::device::simulator::{Options, Simulator};
use reprise::drive::Flow;
use reprise::session::{self, Build, Cache, Driver, Run, Verdict};
use reprise::trace::{Ending, Life, Mode, Part, Plan, Record, Trace};
use support::{Fixture, Recording, app, fixture, json, reprise, run};
use tempfile::TempDir;

/// A command that records `commands` on a fixture into `a.trace`, in a folder of its own.
fn record(app: &str, commands: &str) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("flow.yaml"), commands).unwrap();
    let mut command = reprise();
    command
        .current_dir(&folder)
        .arg("record")
        .arg(fixture(app).apk);
    command.args(["-s", "sim", "-o", "a.trace", "--flow", "flow.yaml"]);
    (command, folder)
}

#[test]
fn a_trace_spans_lives_and_each_starts_with_the_data_that_the_last_one_left() {
    let commands = "[launchApp, tapOn: Randomness, stopApp, launchApp, pressKey: Home, launchApp: {stopApp: false},
        setOrientation: LANDSCAPE_LEFT, tapOn: Clocks, killApp, launchApp: {clearState: true}, tapOn: Clocks]";
    let (mut command, folder) = record("values", commands);
    let (passed, result) = json(&mut command);
    assert!(passed, "{result:#}");
    let trace = Trace::read(&folder.path().join("a.trace")).unwrap();
    let has_files = |life: &Life| {
        life.records
            .iter()
            .any(|it| matches!(it, Record::File { .. }))
    };
    assert_eq!(
        trace.lives.iter().map(has_files).collect::<Vec<_>>(),
        [false, true, false]
    );

    let recording = Recording::of(&trace);
    recording.replay(2, &[]).assert_all("faithful");
    assert_eq!(
        recording.replay(1, &["--only", "inputs"]).runs[0]["verdict"],
        "diverged"
    );
}

#[test]
fn a_killed_app_comes_back_where_it_was_unless_it_is_stopped_too() {
    let folder = tempfile::tempdir().unwrap();
    let flow = folder.path().join("flow.yaml");
    let commands =
        "[launchApp, tapOn: Animation, assertVisible: Cloning, pressKey: Home, wait: 1000,
        killApp, launchApp: {stopApp: false}, assertVisible: Cloning,
        pressKey: Home, killApp, launchApp, assertVisible: Accessibility]";
    fs::write(&flow, commands).unwrap();
    let apk = app("apidemos");
    let recording = Fixture { apk, flow }.record();
    assert_eq!(recording.trace().lives.len(), 3);
    recording.replay(2, &[]).assert_all("faithful");
}

#[test]
fn a_flow_runs_until_a_step_fails_and_its_trace_replays_without_its_files() {
    let commands = "\
- pushFile: {from: flow.yaml, to: /sdcard/a b/flow.yaml}
- copyTextFrom: Pad
- tapOn: Title
- pasteText
- repeat: {while: {platform: Android}, times: 2, commands: [inputText: x]}
- runFlow: {when: {platform: iOS}, commands: [inputText: never]}
- retry: {commands: [inputText: y, extendedWaitUntil: {visible: Padxxyy, timeout: 100}]}
- extendedWaitUntil: {visible: Absent, timeout: 100, optional: true}
- hideKeyboard
- sendBroadcast: {action: fixture.PING, extras: {count: 3}}
- pushFile: {from: flow.yaml, to: /sdcard/again.yaml}
- setSensor: {type: light, values: [3]}
- extendedWaitUntil: {notVisible: Pad, timeout: 100}
- inputText: never";
    let (mut command, folder) = record("inputs", commands);
    let (passed, result) = json(&mut command);
    let step = "flow.yaml:13:3: extendedWaitUntil: an element with text \"Pad\" is visible";
    assert!(!passed && result["failed_step"] == step, "{result:#}");
    let recording = Recording::of(&Trace::read(&folder.path().join("a.trace")).unwrap());
    drop(folder);
    assert!(recording.last(Part::Views).contains("\"Padxxyy\""));
    let replays = recording.replay(1, &[]);
    replays.assert_all("faithful");
    let steps = reprise::report::steps(&replays.output.trace());
    let steps: Vec<_> = steps.iter().map(|step| &step.words).collect();
    assert_eq!(steps[..2], ["push /sdcard/a b/flow.yaml", "launch"]);
    assert_eq!(
        steps[steps.len() - 2..],
        ["broadcast fixture.PING", "push /sdcard/again.yaml"]
    );
}

/// Starts a recording that races once and then idles, and returns when the race is on the screen.
fn idle_recording(afterwards: &str) -> (std::process::Child, TempDir) {
    let commands = format!(
        "[launchApp, tapOn: Race, tapOn: 'races: 1', waitForAnimationToEnd, takeScreenshot: raced, {afterwards}]"
    );
    let (mut command, folder) = record("messages", &commands);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(900);
    while !folder.path().join("raced.png").exists() {
        assert!(
            child.try_wait().unwrap().is_none() && Instant::now() < deadline,
            "the recording never raced"
        );
        sleep(Duration::from_millis(20));
    }
    (child, folder)
}

#[track_caller]
fn assert_holds_the_race(folder: &TempDir) {
    let path = folder.path().join("a.trace");
    assert!(run(reprise().arg("show").arg(&path)).contains("The app was cut off"));
    let recording = Recording::of(&Trace::read(&path).unwrap());
    assert_eq!(recording.trace().lives[0].ending, Ending::Died);
    assert!(recording.last(Part::Views).contains("races: 1"));
    recording.replay(1, &[]).assert_all("faithful");
}

#[test]
fn killing_reprise_loses_nothing() {
    let (mut child, folder) = idle_recording("wait: 600000");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_holds_the_race(&folder);
}

#[cfg(target_os = "linux")]
#[test]
fn killing_the_app_loses_nothing() {
    let (mut child, folder) =
        idle_recording("extendedWaitUntil: {visible: Absent, timeout: 600000}");
    // The simulator, which the app runs in, is the command's only child.
    let simulator = run(Command::new("pgrep").args(["-P", &child.id().to_string()]));
    run(Command::new("kill").args(["-KILL", simulator.trim()]));
    assert!(!child.wait().unwrap().success());
    assert_holds_the_race(&folder);
}

#[test]
fn a_driver_continues_where_a_plan_ends_and_the_result_is_a_whole_trace() {
    let cache = Cache::at(support::cache());
    let mut device = Simulator::start(Options::new(cache.root())).unwrap();
    let app = reprise::apk::App::open(&[fixture("messages").apk]).unwrap();
    let build = Build::new(&cache, &app, Vec::new(), None).unwrap();
    let mut race = |plan, races: Option<u8>| {
        let flow = races.map(|races| format!("[tapOn: Race, assertVisible: 'races: {races}']"));
        let flow =
            flow.map(|flow| Flow::parse("flow.yaml".as_ref(), &flow, Default::default()).unwrap());
        let drivers = &mut Vec::from_iter(flow.map(|flow| Box::new(flow) as Box<dyn Driver>));
        let finished = session::run(
            &mut device,
            &build,
            Run {
                plan,
                drivers,
                ..Run::default()
            },
        )
        .unwrap();
        assert_eq!(finished.failed_step, None);
        finished.trace
    };
    let strictly = |trace| {
        Some(Plan {
            trace,
            mode: Mode::Strict,
            realtime: false,
        })
    };
    let once = race(None, Some(1));
    let twice = race(strictly(&once), Some(2));

    let arrivals = |trace: &Trace| {
        let views = Recording::of(trace).last(Part::Views);
        views
            .split("arrivals: ")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap()
            .to_owned()
    };
    assert!(arrivals(&twice).starts_with(&arrivals(&once)) && arrivals(&twice) != arrivals(&once));
    let replayed = race(strictly(&twice), None);
    let _kept_on_failure = [&twice, &replayed].map(Recording::of);
    assert_eq!(
        Verdict::of(&twice, &replayed, Mode::Strict),
        Verdict::Faithful
    );
}
