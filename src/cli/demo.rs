//! `reprise demo`: catches a race in a small notes app, and makes it repeat.
//!
//! Nothing here is staged. The race is really left to chance, so the demo records until it strikes.

use std::path::PathBuf;

use reprise::apk::App;
use reprise::device::{Profile, simulator};
use reprise::drive::Flow;
use reprise::report;
use reprise::session::{Build, Cache, Driver, Expectation, Run};
use reprise::trace::{Mode, Plan, Trace};
use serde_json::json;

use super::console::quoted;
use super::device::Bench;
use super::failure::place;
use super::replay::Judged;
use super::{Console, Done, Failure, Status, device, show};

const APK: &[u8] = include_bytes!("../../fixtures/notes/notes.apk");
const FLOW: &str = include_str!("../../fixtures/notes/flow.yaml");

/// The race strikes about every other time, so this many misses in a row do not happen.
const ATTEMPTS: usize = 30;
const CONTROLS: usize = 4;
const REPLAYS: usize = 10;

/// See Reprise catch a race in a small notes app, and make it repeat
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise demo -o demo")]
pub struct Arguments {
    /// The folder for the app, its flow and the trace [default: in the cache]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let cache = Cache::for_user()?;
    let mut device = device::Arguments::default();
    // The demo is our own code, so it may run where there is no sandbox.
    device.unconfined = simulator::check_confinement().is_err();
    let mut bench = device.start(&cache, Profile::default(), console)?;
    let folder = arguments.output.map_or_else(|| cache.shelf("demo"), Ok)?;
    let [apk, flow, path] =
        ["notes.apk", "sync-then-back.yaml", "crash.trace"].map(|name| folder.join(name));
    place(&apk, APK)?;
    place(&flow, FLOW.as_bytes())?;
    let build = Build::new(&cache, &App::open(&[&apk])?, Vec::new(), None)?;

    console.say(
        "A notes app has a race: tap Sync, press Back, and a late result reaches the wrong screen.",
    );
    console.say("");
    console.say("1. Recording until it crashes");
    let trace = record_crash(
        &mut bench,
        &build,
        &Flow::read(&flow, Default::default())?,
        console,
    )?;
    let summary = trace.write(&path)?;
    show::tell(
        &summary,
        &report::steps(&trace),
        &report::causes(&trace),
        console,
    );

    console.say("");
    console.say("2. Replaying only the inputs, as a UI test would");
    let plan = Plan {
        trace: &trace,
        mode: Mode::OnlyInputs,
        realtime: false,
    };
    let (mut controls, mut crashed) = (Vec::new(), 0);
    while controls.len() < CONTROLS || crashed == controls.len() && controls.len() < ATTEMPTS {
        let run = Judged::run(&mut bench, &build, plan, None)?;
        let has_crashed = run.finished.trace.crash().is_some();
        crashed += usize::from(has_crashed);
        controls.push(run.to_json());
        console.say(format_args!(
            "   Run {}: {}",
            controls.len(),
            if has_crashed { "crash" } else { "no crash" }
        ));
    }
    console.say(format_args!(
        "   The crash came {crashed} of {} times.",
        controls.len()
    ));

    console.say("");
    console.say("3. Replaying the whole trace");
    let (mut runs, mut repeated) = (Vec::new(), 0);
    for number in 1..=REPLAYS {
        let run = Judged::run(
            &mut bench,
            &build,
            Plan {
                mode: Mode::Strict,
                ..plan
            },
            Some(Expectation::Crash),
        )?;
        let words = if run.is_good() {
            "faithful, the same crash".into()
        } else {
            run.describe()
        };
        console.say(format_args!("   Run {number}: {words}"));
        repeated += usize::from(run.is_good());
        runs.push(run.to_json());
    }
    console.say(format_args!(
        "   The crash came {repeated} of {REPLAYS} times."
    ));

    console.say("");
    console.say("Try next:");
    console.say(format_args!("  reprise show {}", quoted(&path)));
    console.say(format_args!(
        "  reprise replay {} --apk FIXED.apk --expect no-crash",
        quoted(&path)
    ));
    console.say("  reprise record YOUR.apk -o your.trace --monkey 300");
    let status = if repeated == REPLAYS {
        Status::AsExpected
    } else {
        Status::Finding
    };
    let [apk, flow, path] = [&apk, &flow, &path].map(|path| path.to_string_lossy());
    let result = json!({"apk": apk, "flow": flow, "trace": path, "crash": summary.crash, "controls": controls, "runs": runs});
    Ok((status, result))
}

fn record_crash(
    bench: &mut Bench,
    build: &Build,
    flow: &Flow,
    console: Console,
) -> Result<Trace, Failure> {
    let help = "run `reprise doctor`, and report this with its output";
    for number in 1..=ATTEMPTS {
        let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(flow.clone())];
        let finished = bench.run(
            build,
            Run {
                drivers,
                ..Run::default()
            },
        )?;
        if finished.trace.crash().is_some() {
            console.say(format_args!("   Run {number}: crash"));
            return Ok(finished.trace);
        }
        if let Some(step) = finished.failed_step {
            return Err(Failure::new(
                format!("the demo's flow failed at {step}"),
                help,
            ));
        }
        console.say(format_args!("   Run {number}: no crash"));
    }
    Err(Failure::new(
        format!("the demo's race did not strike in {ATTEMPTS} runs"),
        help,
    ))
}
