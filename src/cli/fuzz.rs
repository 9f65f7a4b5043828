//! `reprise fuzz`: runs a campaign, and writes its folder.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use reprise::device::Profile;
use reprise::drive::{Flow, read_text};
use reprise::fuzz::{self, Options, Report, Responses, Standing, Subject, write_whole};
use reprise::instrument::{Mapping, Probes};
use reprise::report::{self, Told};
use reprise::session::{self, Build, Cache, Driver, Run, device_for};
use reprise::trace::{Crash, Trace, har};
use serde_json::json;

use super::console::{count, quoted};
use super::device::Bench;
use super::failure::check_writable;
use super::status::StatusLine;
use super::{Console, Done, Failure, Status, device, instrument, interrupt, record, show, span};

/// Explore an app, and write a minimal trace of each crash
///
/// When it stalls, the fuzzer goes back to the most promising state that it has saved. Ctrl-C ends
/// the campaign in good order, and the same command takes it up again.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise fuzz app.apk -o out --time 5m\n  \
    reprise fuzz app.apk -o out --setup login.yaml --jobs 4\n  \
    reprise fuzz app.apk -o out --target stack.txt")]
pub struct Arguments {
    #[command(flatten)]
    input: instrument::Input,
    /// The campaign's folder; one that an earlier campaign left is taken up
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How long to explore, such as 90s or 2h; crashes are minimised afterwards
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = span::parse)]
    time: Duration,
    /// Stop after this many inputs, if that is sooner; a tap is two
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    inputs: Option<u64>,
    /// Stop after finding this many crashes, if that is sooner
    #[arg(long, value_name = "N")]
    crashes: Option<NonZeroUsize>,
    /// The seed of its choices [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many simulators to run at once; for several phones, give -s their serials with commas
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// How to choose inputs
    #[arg(long, value_enum, default_value = "time-travel", ignore_case = true)]
    strategy: Strategy,
    /// Look for the crash in this file, as logcat, Crashlytics or the Play Console shows it
    #[arg(long, value_name = "STACK")]
    target: Option<PathBuf>,
    /// When coverage stalls, solve for the values that lead further; it needs z3
    #[arg(long)]
    concolic: bool,
    /// Also flip the races of each run that reaches something new; that takes up to half of the time
    #[arg(long)]
    races: bool,
    /// Start every run where this trace ends
    #[arg(long, value_name = "TRACE")]
    from: Option<PathBuf>,
    /// Run this flow once, such as a login, and start every run where it ends
    #[arg(long, value_name = "FLOW.yaml", conflicts_with = "from")]
    setup: Option<PathBuf>,
    /// Give the flow's ${NAME} a value
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = record::variable, requires = "setup")]
    env: Vec<(String, String)>,
    /// Serve the app the responses in this trace or HAR file
    #[arg(long, value_name = "FILE")]
    responses: Vec<PathBuf>,
    /// Fail only on signatures that this lacks: a campaign's folder, its crashes.log, or a list
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Write the JUnit report here [default: DIR/junit.xml]
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Count this package as the app's own code [default: by the manifest]
    #[arg(long, value_name = "PACKAGE")]
    app_code: Vec<String>,
    /// How long to minimise each crash for
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = span::parse)]
    minimize_time: Duration,
    /// How many strict replays confirm a crash
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    replays: u32,
    #[command(flatten)]
    device: device::Arguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Strategy {
    /// Aim at widgets, and go back to saved states
    TimeTravel,
    /// Aim at widgets, and only ever go back to the start
    Restart,
    /// Touch blindly, as Android's Monkey does, with system events
    Random,
}

fn read(path: &Path, what: &str, help: &str) -> Result<String, Failure> {
    let failure = |cause| {
        Failure::new(
            format!("cannot read {what} {}: {cause}", path.display()),
            help,
        )
    };
    read_text(path).map_err(failure)
}

fn read_target(path: &Path, mapping: Option<&Mapping>) -> Result<Crash, Failure> {
    let help = "pass a text file with an exception and its `at` lines, of at most 4 MiB";
    let crash = fuzz::parse_stack(&read(path, "the target", help)?, mapping);
    crash.ok_or_else(|| Failure::new(format!("{} holds no stack trace", path.display()), help))
}

fn read_baseline(path: &Path) -> Result<BTreeSet<String>, Failure> {
    let help = "pass a campaign's folder, its crashes.log, or a file with a signature on each line";
    let log = path.is_dir().then(|| path.join("crashes.log"));
    let text = read(log.as_deref().unwrap_or(path), "the baseline", help)?;
    Ok(fuzz::parse_baseline(&text))
}

fn read_responses(
    paths: &[PathBuf],
    cache: &Cache,
    console: Console,
) -> Result<Responses, Failure> {
    let mut responses = Responses::default();
    for path in paths {
        let is_har = |it: &std::ffi::OsStr| {
            ["har", "json"]
                .iter()
                .any(|har| it.eq_ignore_ascii_case(har))
        };
        if path.extension().is_some_and(is_har) {
            let entries = har::read(path).map_err(|cause| {
                let help = "pass a HAR file with its bodies, or a trace";
                Failure::new(format!("cannot read {}: {cause}", path.display()), help)
            })?;
            entries.iter().for_each(|entry| responses.add_entry(entry));
        } else {
            let trace = show::read(cache, path, console)?;
            console.hide(&trace);
            responses.add_trace(&trace);
        }
    }
    if responses.left_out > 0 {
        let cause = "the responses come to more than 32 MB";
        return Err(Failure::new(
            cause,
            "leave out the largest, such as pictures and video",
        ));
    }
    if responses.is_empty() && !paths.is_empty() {
        console.warn("the files given to --responses hold no response");
    }
    Ok(responses)
}

/// Records the flow that every run is to start after.
fn set_up(bench: &mut Bench, build: &Build, flow: Flow) -> Result<Trace, Failure> {
    let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(flow)];
    let run = Run {
        drivers,
        ..Run::default()
    };
    let finished = bench.run(build, run)?;
    let help = "make it pass with `reprise record APP --flow FLOW` first";
    match finished.failed_step {
        Some(step) => Err(Failure::new(
            format!("the setup flow failed at {step}"),
            help,
        )),
        None => Ok(finished.trace),
    }
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let (input, cache) = (&arguments.input, Cache::for_user()?);
    let (app, specs) = input.open()?;
    let package = &app.manifest().package;
    let mapping = input.mapping.as_ref().map(Mapping::read).transpose()?;
    let target = arguments.target.as_deref();
    let target = target
        .map(|it| read_target(it, mapping.as_ref()))
        .transpose()?;
    let baseline = arguments.baseline.as_deref().map(read_baseline);
    let baseline = baseline.transpose()?.unwrap_or_default();
    let flow = arguments.setup.as_deref();
    let flow = flow
        .map(|it| record::read_flow(it, &arguments.env, package))
        .transpose()?;
    let from = arguments.from.as_deref();
    let mut start = from.map(|it| show::read(&cache, it, console)).transpose()?;
    if let Some(trace) = start
        .as_ref()
        .filter(|it| it.header.app.package != *package)
    {
        let (recorded, given) = (trace.header.app.package.clone(), package.clone());
        return Err(session::Error::OtherApp { recorded, given }.into());
    }
    let responses = read_responses(&arguments.responses, &cache, console)?;
    let elsewhere = arguments.junit.as_deref();
    let elsewhere = elsewhere.filter(|it| it.parent() != Some(&arguments.output));
    elsewhere.map_or(Ok(()), check_writable)?;

    let profile = start
        .as_ref()
        .and_then(device_for)
        .unwrap_or_else(Profile::default);
    let mut benches =
        (arguments.device).start_several(arguments.jobs, &cache, &profile, console)?;
    let build = |probes| {
        let mapping = input.mapping.as_deref();
        Build::probed(&cache, &app, specs.clone(), mapping, &input.without, probes)
    };
    let probed = build(Probes {
        blocks: true,
        ..Probes::default()
    })?;
    for what in &probed.header.uncovered {
        console.warn(format_args!("not covered: {what}"));
    }
    if let Some(flow) = flow {
        start = Some(set_up(&mut benches[0], &probed, flow)?);
    }
    start.iter().for_each(|trace| console.hide(trace));

    let seed = arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let api = benches[0].profile().api;
    console.progress(format_args!(
        "Fuzzing {package} on API {api}, with seed {seed}"
    ));
    let status = StatusLine::new(console, arguments.time);
    let options = Options {
        folder: &arguments.output,
        strategy: match arguments.strategy {
            Strategy::TimeTravel => fuzz::Strategy::TimeTravel,
            Strategy::Restart => fuzz::Strategy::Restart,
            Strategy::Random => fuzz::Strategy::Random,
        },
        time: arguments.time,
        inputs: arguments.inputs.unwrap_or(u64::MAX),
        crashes: arguments.crashes.map_or(usize::MAX, NonZeroUsize::get),
        start: start.as_ref(),
        app_code: &arguments.app_code,
        minimize_time: arguments.minimize_time,
        replays: arguments.replays,
        is_online: arguments.device.network,
        keeps_secrets: console.keeps_secrets(),
        stop: interrupt::flag(),
        progress: &|event| status.show(event),
        seed,
        target,
        responses,
    };
    let subject = Subject {
        app: &app,
        mapping: mapping.as_ref(),
        probed: &probed,
        build: &build,
    };
    let with_accesses = arguments
        .races
        .then(|| build(Probes::of_accesses()))
        .transpose()?;
    let mut derivers: Vec<(fuzz::When, Box<dyn fuzz::Deriver>)> = Vec::new();
    if let Some(build) = &with_accesses {
        derivers.push((
            fuzz::When::NewState,
            Box::new(fuzz::Flips::new(build, seed)),
        ));
    }
    if arguments.concolic {
        let explorer = reprise::concolic::traces::Explorer::new(&app, build)?;
        derivers.push((fuzz::When::Stalled, Box::new(explorer)));
    }
    let mut devices: Vec<_> = benches.iter_mut().map(Bench::device).collect();
    let report = fuzz::fuzz(&mut devices, subject, &options, derivers);
    status.clear();
    conclude(&arguments, (package, seed), report?, &baseline, console)
}

/// Writes the campaign's files, and says what it found.
fn conclude(
    arguments: &Arguments,
    (package, seed): (&str, u64),
    mut report: Report,
    baseline: &BTreeSet<String>,
    console: Console,
) -> Done {
    let tell = |at: usize| {
        let found = &report.crashes[at];
        let trace = Trace::read(&found.trace).ok();
        trace.iter().for_each(|trace| console.hide(trace));
        Told::new(found, trace.as_ref(), baseline)
    };
    let crashes: Vec<_> = (0..report.crashes.len()).map(tell).collect();
    let within = |name| arguments.output.join(name);
    let junit = arguments
        .junit
        .clone()
        .unwrap_or_else(|| within("junit.xml"));
    let files = [
        (
            within("crashes.log"),
            report::crashes_log(&report, &crashes),
        ),
        (within("states.dot"), report::states_dot(&report)),
        (junit, report::campaign_junit(package, &report, &crashes)),
    ];
    for (path, text) in files {
        write_whole(&path, console.mask(&text).as_bytes())?;
    }
    write_whole(
        &within("coverage.csv"),
        report::coverage_csv(&report).as_bytes(),
    )?;
    let replay = |trace: &Path| format!("reprise replay {}", quoted(trace));
    let page = report::fuzz_page(package, (&report, &crashes), |it| console.mask(it), replay);
    write_whole(&within("index.html"), page.as_bytes())?;
    write_whole(&within("coverage.lcov"), report.lcov.as_bytes())?;
    report
        .warnings
        .iter()
        .for_each(|warning| console.warn(warning));
    say(&report, &crashes, console);

    let list = |is_chosen: fn(&Standing) -> bool| {
        let chosen = crashes.iter().filter(|it| is_chosen(&it.found.standing));
        Vec::from_iter(chosen.map(to_json))
    };
    let mut result = json!(report.totals);
    result["crashes"] = list(|it| *it == Standing::Confirmed).into();
    result["unconfirmed"] = list(|it| !matches!(it, Standing::Confirmed | Standing::Gone)).into();
    result["gone"] = list(|it| *it == Standing::Gone).into();
    result["limits"] = json!(report.limits);
    result["target"] = json!(report.target);
    result["stopped"] = json!(report.stop);
    result["seed"] = seed.into();
    let has_found = crashes.iter().any(|it| it.is_new && it.is_real());
    if let Some(failure) = report.failure.take().map(Failure::from) {
        console.fail(&failure);
        (result["error"], result["help"]) = (json!(failure.cause), json!(failure.help));
        return Ok((Status::CouldNotRun, result));
    }
    let status = if has_found {
        Status::Finding
    } else {
        Status::AsExpected
    };
    Ok((status, result))
}

fn to_json(told: &Told) -> serde_json::Value {
    let found = told.found;
    json!({
        "crash": found.crash,
        "trace": found.trace.to_string_lossy(),
        "inputs": found.inputs,
        "steps": told.steps,
        "invented": told.invented,
        "standing": told.standing(),
        "new": told.is_new,
        "hits": found.hits,
        "first_ms": found.first_ms,
    })
}

fn say(report: &Report, crashes: &[Told], console: Console) {
    let (totals, own) = (&report.totals, &report.totals.own);
    console.say(format_args!(
        "Made {} in {:.0} s: {}, {}, {} dropped",
        count(totals.inputs, "input"),
        totals.duration_ms as f64 / 1000.0,
        count(totals.states, "state"),
        count(totals.restores, "restore"),
        totals.dropped,
    ));
    console.say(format_args!(
        "Covered {} of the app's {} methods and {} of its {} blocks, and {} methods of libraries",
        own.methods_covered,
        own.methods,
        own.blocks_covered,
        own.blocks,
        totals.libraries.methods_covered,
    ));
    for told in crashes {
        let known = if told.is_new { "" } else { "Known: " };
        console.say(format_args!("{known}{}", told.found.crash));
        let (trace, inputs) = (quoted(&told.found.trace), count(told.found.inputs, "input"));
        console.say(format_args!("  {trace}: {inputs}, {}", told.standing()));
        for what in &told.invented {
            console.say(format_args!("  It rests on {what}"));
        }
    }
    if crashes.is_empty() {
        console.say("No crash");
    }
    for limit in &report.limits {
        let runs = count(limit.hits, "run");
        console.say(format_args!(
            "Not the app's fault: in {runs}, {}",
            limit.words
        ));
    }
    match report
        .target
        .as_ref()
        .map(|it| (&it.found, &it.closest_frame))
    {
        Some((Some(signature), _)) => console.say(format_args!("The target is {signature}")),
        Some((None, Some(frame))) => {
            console.say(format_args!(
                "The target was not found; the closest frame reached is {frame}"
            ));
        }
        Some((None, None)) => {
            console.say("The target was not found, and none of its frames reached")
        }
        None => {}
    }
}
