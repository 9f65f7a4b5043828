//! `reprise minimize`: writes a smaller trace of the same crash.

use std::path::PathBuf;
use std::time::Duration;

use reprise::apk::App;
use reprise::minimize::{self, Options, minimize};
use reprise::report;
use reprise::session::{Build, Cache, device_for};
use serde_json::json;

use super::console::count;
use super::failure::{check_distinct, check_writable};
use super::{Console, Done, Failure, Status, device, interrupt, show, span};

/// Shrink a trace to the inputs that its crash needs
///
/// Inputs are dropped first. Then values and the order of tasks are left to chance, to say which of
/// them matter. Ctrl-C ends the search and keeps the smallest trace so far.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise minimize monkey.trace -o short.trace")]
pub struct Arguments {
    /// A trace that ends in a crash
    trace: PathBuf,
    /// The trace to write
    #[arg(short, long, value_name = "TRACE")]
    output: PathBuf,
    /// Run this build, rather than the recorded one; repeat it for splits
    #[arg(long, value_name = "APP")]
    apk: Vec<PathBuf>,
    /// R8's mapping.txt for that build
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// Stop searching after this long, such as 90s or 10m
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = span::parse)]
    time: Duration,
    /// How many strict replays the result must pass
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    replays: u32,
    #[command(flatten)]
    device: device::Arguments,
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let (output, apks) = (&arguments.output, &arguments.apk);
    let cache = Cache::for_user()?;
    let trace = show::read(&cache, &arguments.trace, console)?;
    let crash = trace.crash().ok_or(minimize::Error::NoCrash)?;
    let inputs = apks.iter().chain([&arguments.trace]);
    check_distinct(output, inputs.chain(&arguments.mapping))?;
    check_writable(output)?;
    let app = (!apks.is_empty()).then(|| App::open(apks)).transpose()?;
    let app = Build::app_for(&cache, &trace, app)?;
    let profile = device_for(&trace).unwrap_or_default();
    let mut bench = arguments.device.start(&cache, profile, console)?;
    let build = Build::for_trace(&cache, &trace, &app, arguments.mapping.as_deref())?;

    let before = trace.summary().inputs;
    console.progress(format_args!(
        "Minimising {} that lead to {crash}",
        count(before, "input")
    ));
    let latest = std::cell::Cell::new(before);
    let options = Options {
        time: arguments.time,
        replays: arguments.replays,
        finds_needs: true,
        stop: interrupt::flag(),
        progress: &|inputs| {
            if latest.replace(inputs) != inputs {
                console.progress(format_args!("  {}", count(inputs, "input")));
            }
        },
    };
    let found = match minimize(bench.device(), &build, &trace, &options) {
        Err(error @ minimize::Error::DoesNotRepeat(_)) => {
            let failure = Failure::from(error);
            console.fail(&failure);
            return Ok((Status::Finding, failure.to_json()));
        }
        other => other?,
    };
    let summary = console.save(&found.trace, output)?;

    console.say(format_args!(
        "Kept {} of {before} in {}; {2} of {2} replays were faithful",
        count(summary.inputs, "input"),
        output.display(),
        found.replays,
    ));
    let steps = report::steps(&found.trace);
    for (step, number) in steps.iter().zip(1..) {
        console.say(format_args!("{number:4}. {}", step.words));
    }
    summary.crash.iter().for_each(|crash| console.crash(crash));
    if let Some(needs) = &found.needs {
        for channel in &needs.values {
            console.say(format_args!("It needs the recorded values of: {channel}"));
        }
        for work in &needs.order {
            console.say(format_args!("It needs the recorded turn of: {work}"));
        }
        if *needs == minimize::Needs::default() {
            console.say("It needs no particular value or order of tasks");
        }
    }
    if !found.is_complete {
        console.warn("there may be a smaller trace; minimise this one again to go on");
    }
    let result = json!({
        "trace": output.to_string_lossy(),
        "inputs_before": before,
        "inputs": summary.inputs,
        "crash": summary.crash,
        "needs": found.needs,
        "complete": found.is_complete,
        "trials": found.trials,
        "replays": found.replays,
    });
    Ok((Status::AsExpected, result))
}
