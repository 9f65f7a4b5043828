//! `reprise record`: drives an app with a flow or a monkey, and writes the trace.

use std::path::{Path, PathBuf};

use reprise::device::Profile;
use reprise::drive::{Flow, Monkey};
use reprise::session::{Build, Cache, Driver, Journal, Run};
use reprise::trace::{Ending, Life};
use reprise::window;
use serde_json::json;

use super::console::count;
use super::failure::{check_distinct, check_writable};
use super::{Console, Done, Failure, Status, device, instrument};

/// Run an app, and record everything needed to repeat the run
///
/// With both a flow and a monkey, the monkey continues where the flow ends. With neither, you
/// use the app yourself, on the simulator in a window. A crash ends the recording, and counts as success.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise record app.apk -o login.trace --flow login.yaml\n  \
    reprise record app.apk -o monkey.trace --monkey 300 --seed 7")]
pub struct Arguments {
    #[command(flatten)]
    input: instrument::Input,
    /// The trace to write
    #[arg(short, long, value_name = "TRACE")]
    output: PathBuf,
    /// Drive the app with this Maestro flow
    #[arg(long, value_name = "FLOW.yaml")]
    flow: Option<PathBuf>,
    /// Give the flow's ${NAME} a value
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = variable, requires = "flow")]
    env: Vec<(String, String)>,
    /// Drive the app with this many random events
    #[arg(long, value_name = "EVENTS")]
    monkey: Option<u32>,
    /// The monkey's seed [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop recording when the log on the device is this large
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(1..=2048))]
    max_size: u32,
    #[command(flatten)]
    device: device::Arguments,
}

pub fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// Reads a flow for the app with this package name.
pub fn read_flow(path: &Path, env: &[(String, String)], package: &str) -> Result<Flow, Failure> {
    // Maestro passes these variables of the shell to every flow.
    let inherited = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .filter(|(name, _)| name.starts_with("MAESTRO_"));
    let flow = Flow::read(path, inherited.chain(env.iter().cloned()).collect())?;
    flow.check_app(package)?;
    Ok(flow)
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let Arguments {
        input,
        output,
        flow,
        env,
        monkey,
        seed,
        max_size,
        device,
    } = arguments;
    check_distinct(&output, input.paths().chain(&flow))?;
    let (app, specs) = input.open()?;
    let mut drivers: Vec<Box<dyn Driver>> = Vec::new();
    if let Some(path) = &flow {
        drivers.push(Box::new(read_flow(path, &env, &app.manifest().package)?));
    }
    let seed = seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    if monkey.is_some() || flow.is_none() {
        drivers.push(Box::new(Monkey::new(monkey.unwrap_or(0), seed)));
    }
    check_writable(&output)?;

    let cache = Cache::for_user()?;
    let mut bench = device.start(&cache, Profile::default(), console)?;
    let build = Build::without(
        &cache,
        &app,
        specs,
        input.mapping.as_deref(),
        &input.without,
    )?;
    build
        .header
        .uncovered
        .iter()
        .for_each(|what| console.warn(format_args!("not covered: {what}")));
    let seeded = monkey
        .map(|_| format!(", with seed {seed}"))
        .unwrap_or_default();
    console.progress(format_args!(
        "Recording {} on API {}{seeded}",
        build.app.package,
        bench.profile().api
    ));
    let mut journal = Journal::new(&cache, &output)?;
    journal.limit_mb = max_size;
    let is_by_mouse = flow.is_none() && monkey.is_none() && !bench.device().has_screen();
    let mut record = |drivers: &mut [Box<dyn Driver>], journal: &mut Journal| {
        let run = Run {
            drivers,
            journal: Some(journal),
            ..Run::default()
        };
        bench.run(&build, run)
    };
    let finished = match is_by_mouse {
        true => window::open(&build.app.package, |port| {
            // A monkey with nothing to do grants the permissions, and launches the app.
            let launch = Box::new(Monkey::new(0, seed));
            record(&mut [launch, Box::new(window::Hand(port))], &mut journal)
        })?,
        false => record(&mut drivers, &mut journal),
    };
    let finished = match finished {
        Ok(finished) => finished,
        Err(failure) => {
            if journal.abandon() {
                console.warn(format_args!(
                    "{} holds what was recorded until then",
                    output.display()
                ));
            }
            return Err(failure);
        }
    };
    let summary = console.save(&finished.trace, &output)?;

    for deviation in finished.trace.lives.iter().flat_map(Life::deviations) {
        console.warn(format_args!("{}: {}", deviation.kind, deviation.detail));
    }
    console.say(format_args!(
        "Recorded {} and {} over {:.1} s in {}",
        count(summary.inputs, "input"),
        count(summary.tasks, "task"),
        summary.duration_ms as f64 / 1000.0,
        output.display()
    ));
    if summary.sealed {
        console.say("It saw credentials, so it is sealed with your key; `reprise share` makes a copy for others");
    }
    summary.crash.iter().for_each(|crash| console.crash(crash));
    let mut status = Status::AsExpected;
    if let Some(step) = &finished.failed_step {
        console.say(format_args!("The flow failed at {step}"));
        status = Status::Finding;
    }
    if finished
        .trace
        .lives
        .iter()
        .any(|life| life.fault().is_some())
    {
        let help = "this is a bug in Reprise; report it with the warning above";
        console.fail(&Failure::new(
            "the runtime failed, so the trace is incomplete",
            help,
        ));
        status = Status::CouldNotRun;
    }
    let mut limit = None;
    match &summary.ending {
        Ending::Limit(words) => {
            let help = "this is a limit of the simulator and no crash of the app; use a phone to go further";
            console.fail(&Failure::new(format!("the app {}", summary.ending), help));
            (status, limit) = (Status::CouldNotRun, Some(words));
        }
        Ending::Hung if summary.crash.is_none() => {
            console.say("The app stopped responding, and the trace ends there");
            status = Status::Finding;
        }
        Ending::Died | Ending::Exited(_) | Ending::Cut if summary.crash.is_none() => {
            console.say(format_args!("The app {}", summary.ending));
        }
        _ => {}
    }
    let result = json!({
        "trace": output.to_string_lossy(),
        "inputs": summary.inputs,
        "tasks": summary.tasks,
        "duration_ms": summary.duration_ms,
        "crash": summary.crash,
        "failed_step": finished.failed_step,
        "limit": limit,
        "cut_short": summary.ending == Ending::Cut,
        "sealed": summary.sealed,
        "seed": monkey.map(|_| seed),
    });
    Ok((status, result))
}
