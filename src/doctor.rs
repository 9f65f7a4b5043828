//! The self-test: records a bundled app on a device and replays it, to see what works there.
//!
//! All of the app's checks are tried in one run, which is enough on a healthy device. A strict
//! replay stops at its first difference, so if that run fails, each check gets one of its own.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::device::adb::Phone;
use crate::device::{self, Device, Key};
use crate::drive::{gesture, grant_all};
use crate::session::{self, Build, Cache, Driver, Error, Halt, Live, Run, Verdict};
use crate::trace::{Life, Mode, Part, Plan, Trace, log};
use crate::{apk, spec};

const APK: &[u8] = include_bytes!("../fixtures/selftest/selftest.apk");
const HIDDEN_MEMBERS: &str = include_str!("../interceptors/hidden-members.tsv");

/// The one check that the host performs, rather than the app.
const INPUT: &str = "Input";
const TEXT: &str = "Zoë";
const KEY: Key = Key(131);

const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(100);

/// What came of one check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// It works, as these words say.
    Passed(String),
    /// It could not be tried, for this reason.
    Untested(String),
    /// It does not work, as these words say.
    Failed(String),
}

/// Runs every check on `phone`, and removes the app afterwards.
pub fn examine(phone: &mut Phone, cache: &Cache) -> Result<Vec<(String, Finding)>, Error> {
    let folder = tempfile::tempdir().map_err(Error::cache(&std::env::temp_dir()))?;
    let apk = folder.path().join("selftest.apk");
    std::fs::write(&apk, APK).map_err(Error::cache(&apk))?;
    let build = Build::new(cache, &apk::App::open(&[apk])?, Vec::new(), None)?;

    let names = names();
    let is_failure = |finding: &Finding| matches!(finding, Finding::Failed(_));
    let (mut launch, mut findings) = attempt(phone, &build, &names)?;
    if is_failure(&launch) {
        // Input fails in ways that say nothing of the rest, so the rest is tried together first.
        (launch, findings) = attempt(phone, &build, &names[..names.len() - 1])?;
        if is_failure(&launch) {
            (launch, findings) = attempt(phone, &build, &[])?;
        }
        for name in &names[findings.len()..] {
            findings.extend(match is_failure(&launch) {
                true => vec![Finding::Untested("the launch failed".into())],
                false => attempt(phone, &build, std::slice::from_ref(name))?.1,
            });
        }
    }
    let mut rows = vec![("Launch".into(), launch)];
    rows.push(("Launcher start".into(), from_launcher(phone, &build)?));
    rows.extend(names.into_iter().zip(findings));
    phone.uninstall()?;
    Ok(rows)
}

/// The runtime's own checks, each built-in channel, and input last.
fn names() -> Vec<String> {
    let specs = spec::Source::built_in();
    let rules = specs
        .iter()
        .flat_map(|spec| spec.parse().unwrap_or_default());
    let channels = std::collections::BTreeSet::from_iter(rules.map(|rule| rule.channel));
    let channels = channels.into_iter().filter(|name| name != INPUT);
    let own = ["Hidden APIs", "Pending queue"].map(String::from);
    own.into_iter()
        .chain(channels)
        .chain([INPUT.into()])
        .collect()
}

/// The lines `CLASS MEMBER` of the hidden members that the runtime needs on an API level.
pub fn hidden_members(api: u32) -> impl Iterator<Item = String> {
    HIDDEN_MEMBERS.lines().filter_map(move |row| {
        let [class, member, from, through] = Vec::from_iter(row.split('\t'))[..] else {
            return None;
        };
        let levels = from.parse().ok()?..=through.parse().unwrap_or(u32::MAX);
        levels.contains(&api).then(|| format!("{class} {member}"))
    })
}

/// Records and replays some checks. Returns what came of the run as a whole, and of each.
fn attempt(
    phone: &mut Phone,
    build: &Build,
    names: &[String],
) -> Result<(Finding, Vec<Finding>), Error> {
    match record_and_replay(phone, build, names) {
        Ok(Ok(shown)) => {
            let findings = names.iter().map(|name| finding(name, &shown)).collect();
            Ok((
                Finding::Passed("recorded, and replayed faithfully".into()),
                findings,
            ))
        }
        Ok(Err(why)) | Err(Error::Runtime(why)) => {
            let failure = Finding::Failed(why.lines().next().unwrap_or_default().into());
            Ok((failure.clone(), vec![failure; names.len()]))
        }
        Err(error) => Err(error),
    }
}

/// Returns what the app showed, or what went wrong.
fn record_and_replay(
    phone: &mut Phone,
    build: &Build,
    names: &[String],
) -> Result<Result<String, String>, Error> {
    let (sender, shown) = std::sync::mpsc::channel();
    let script = Script {
        names: names.to_vec(),
        shown: sender,
    };
    let recording = Run {
        drivers: &mut [Box::new(script)],
        ..Run::default()
    };
    let recorded = session::run(phone, build, recording)?;
    if let Some(why) = trouble(&recorded.trace).or(recorded.failed_step) {
        return Ok(Err(why));
    }
    let plan = Plan {
        trace: &recorded.trace,
        mode: Mode::Strict,
        realtime: false,
    };
    let replay = Run {
        plan: Some(plan),
        ..Run::default()
    };
    let replayed = session::run(phone, build, replay)?.trace;
    Ok(
        match Verdict::of(&recorded.trace, &replayed, Mode::Strict) {
            Verdict::Faithful => shown.try_recv().map_err(|_| "the app ended early".into()),
            verdict => Err(format!("its replay was {verdict}")),
        },
    )
}

fn trouble(trace: &Trace) -> Option<String> {
    let fault = trace.lives.iter().find_map(Life::fault);
    let crash = || Some(format!("it crashed with {}", trace.crash()?));
    fault.map(|fault| fault.detail.clone()).or_else(crash)
}

/// Reads a check's line of what the app showed.
fn finding(name: &str, shown: &str) -> Finding {
    if name == INPUT {
        return Finding::Passed("a touch, a key and text".into());
    }
    let start = format!("{name}: ");
    let outcome = shown.lines().find_map(|line| line.strip_prefix(&start));
    match outcome.and_then(|outcome| outcome.split_once(' ')) {
        Some(("ok", seen)) => Finding::Passed(format!("replayed: {seen}")),
        Some(("none", why)) => Finding::Untested(why.into()),
        Some((_, why)) => Finding::Failed(why.into()),
        None => Finding::Failed("the app showed no result".into()),
    }
}

/// Without an instrumentation the runtime must lift the hidden API checks by itself.
fn from_launcher(phone: &mut Phone, build: &Build) -> Result<Finding, Error> {
    phone.install(&build.app)?;
    phone.launch(None)?;
    let (remote, package, started) = (phone.remote(), &build.app.package, Instant::now());
    while started.elapsed() < PATIENCE {
        let runs = remote.kept_runs(package).map_err(device::Error::from)?;
        let read = |run: &device::adb::KeptRun| remote.read_private(package, &run.path("log"));
        let file = runs
            .last()
            .map(read)
            .transpose()
            .map_err(device::Error::from)?;
        let records = file.flatten().map(log::read).and_then(Result::ok);
        let life = Life {
            records: records.transpose()?.unwrap_or_default(),
            ..Life::default()
        };
        if let Some(fault) = life.fault() {
            let why = fault.detail.lines().next().unwrap_or_default();
            return Ok(Finding::Failed(why.into()));
        }
        if (life.checkpoints()).any(|it| it.part(Part::Views).contains("done")) {
            return Ok(Finding::Passed("the app recorded itself".into()));
        }
        sleep(POLL);
    }
    Ok(Finding::Failed("the app kept no run".into()))
}

/// Drives the app through some checks, and sends what it showed.
struct Script {
    names: Vec<String>,
    shown: std::sync::mpsc::Sender<String>,
}

impl Driver for Script {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        let checks = self.names.iter().filter(|name| *name != INPUT);
        let checks = Vec::from_iter(checks.map(String::as_str));
        app.input(|device| {
            let hidden = Vec::from_iter(hidden_members(device.profile().api));
            device.write_file("files/hidden", hidden.join("\n").as_bytes())?;
            device.write_file("files/checks", checks.join("\n").as_bytes())
        })?;
        grant_all(app)?;
        app.launch()?;
        let patience = PATIENCE * (1 + checks.len() as u32).min(6);
        let shown = await_text(app, "results", "done\n", patience, "the checks never ended")?;
        if self.names.iter().any(|name| name == INPUT) {
            tap(app, "button")?;
            await_text(app, "results", "touched", PATIENCE / 2, "no touch arrived")?;
            app.input(|device| device.press(KEY))?;
            await_text(app, "results", "pressed", PATIENCE, "no key arrived")?;
            tap(app, "field")?;
            app.settle(PATIENCE)?;
            app.input(|device| device.type_text(TEXT))?;
            await_text(app, "field", TEXT, PATIENCE, "no text arrived")?;
        }
        // The receiver outlives the run.
        let _ = self.shown.send(shown);
        Ok(())
    }
}

fn view(app: &mut Live, description: &str) -> Result<Option<session::Node>, Halt> {
    let screen = app.screen()?;
    let mut nodes = screen.nodes().into_iter();
    Ok(nodes
        .find(|it| it.description.as_deref() == Some(description))
        .cloned())
}

fn tap(app: &mut Live, description: &str) -> Result<(), Halt> {
    app.settle(PATIENCE)?;
    let hidden = || Halt::Failed("the app is not on the screen; is the device unlocked?".into());
    let place = view(app, description)?.ok_or_else(hidden)?.bounds.centre();
    gesture::press(app, place, Duration::ZERO)
}

fn await_text(
    app: &mut Live,
    description: &str,
    wanted: &str,
    patience: Duration,
    otherwise: &str,
) -> Result<String, Halt> {
    let started = Instant::now();
    while started.elapsed() < patience && app.is_running() {
        let text = view(app, description)?.and_then(|view| view.text);
        if let Some(text) = text.filter(|text| text.contains(wanted)) {
            return Ok(text);
        }
        sleep(POLL);
    }
    Err(Halt::Failed(otherwise.into()))
}
