//! `reprise show`: says what a trace holds.

use std::path::{Path, PathBuf};

use reprise::report;
use reprise::session::{Cache, Journal};
use reprise::trace::{Header, Reader, Summary, Trace};
use serde_json::json;

use super::console::count;
use super::{Console, Done, Failure, Status};

/// The most steps that are printed; they are the last ones.
const STEPS: usize = 40;

/// Print a trace: its app, the steps taken, and the crash with what led to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  reprise show crash.trace")]
pub struct Arguments {
    /// The trace to print
    trace: PathBuf,
    /// List every record: the schedule, values, checkpoints and deviations, with secrets masked
    #[arg(short, long)]
    verbose: bool,
    /// Print only the totals, which are read without the records
    #[arg(long, conflicts_with = "verbose")]
    summary: bool,
}

fn recover(cache: &Cache, path: &Path, console: Console) -> Result<(), Failure> {
    if Journal::recover(cache, path)? {
        console.progress(format_args!(
            "The recording of {} was cut off; it now holds everything up to the cut",
            path.display()
        ));
    }
    Ok(())
}

/// Reads a trace, first completing it if its recording was killed.
pub fn read(cache: &Cache, path: &Path, console: Console) -> Result<Trace, Failure> {
    recover(cache, path, console)?;
    let trace = Trace::read(path)?;
    console.hide(&trace);
    Ok(trace)
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let cache = Cache::for_user()?;
    if arguments.summary {
        recover(&cache, &arguments.trace, console)?;
        let reader = Reader::open(&arguments.trace)?;
        return Ok((
            Status::AsExpected,
            overview(&reader.header, &reader.summary, None, console),
        ));
    }
    let trace = console.masked(read(&cache, &arguments.trace, console)?);
    let mut result = overview(&trace.header, &trace.summary(), Some(&trace), console);
    if arguments.verbose {
        let lines = trace.lives.iter().zip(1..).flat_map(|(life, number)| {
            [String::new(), format!("Life {number}")]
                .into_iter()
                .chain(report::listing(&trace.header, life))
        });
        if console.is_json() {
            result["listing"] = lines.collect();
        } else {
            lines.for_each(|line| console.say(line));
        }
    }
    Ok((Status::AsExpected, result))
}

fn overview(
    header: &Header,
    summary: &Summary,
    trace: Option<&Trace>,
    console: Console,
) -> serde_json::Value {
    let story = trace.map(|trace| (report::steps(trace), report::causes(trace)));
    let mut result = json!(summary);
    result["apk"] = header.app.digest.to_string().into();
    result["specs"] = header.specs.iter().map(|spec| spec.name.as_str()).collect();
    result["uncovered"] = json!(header.uncovered);
    if let Some((steps, causes)) = &story {
        (result["steps"], result["causes"]) = (json!(steps), json!(causes));
    }
    if !console.is_json() {
        let (steps, causes) = story.unwrap_or_default();
        totals(header, summary, console);
        tell(summary, &steps, &causes, console);
    }
    result
}

fn totals(header: &Header, summary: &Summary, console: Console) {
    console.say(format_args!(
        "App       {} ({:.12})",
        header.app.package, header.app.digest
    ));
    summary
        .device
        .iter()
        .for_each(|device| console.say(format_args!("Device    {device}")));
    let counts = [
        count(summary.inputs, "input"),
        count(summary.tasks, "task"),
        count(summary.values, "value"),
        count(summary.checkpoints, "checkpoint"),
        count(summary.deviations, "deviation"),
    ];
    console.say(format_args!(
        "Recorded  {:.1} s: {}",
        summary.duration_ms as f64 / 1000.0,
        counts.join(", ")
    ));
    header
        .uncovered
        .iter()
        .for_each(|what| console.say(format_args!("Not covered: {what}")));
}

/// Prints the steps, and how they ended.
pub fn tell(summary: &Summary, steps: &[report::Step], causes: &[String], console: Console) {
    console.say("");
    let hidden = steps.len().saturating_sub(STEPS);
    if hidden > 0 {
        console.say(format_args!(
            "  ... {} before these; --json lists them all",
            count(hidden, "step")
        ));
    }
    for step in &steps[hidden..] {
        console.say(format_args!(
            "{:>8.2} s  {}",
            step.at_ms as f64 / 1000.0,
            step.words
        ));
    }
    if !steps.is_empty() {
        console.say("");
    }
    let Some(crash) = &summary.crash else {
        return console.say(format_args!("The app {}", summary.ending));
    };
    console.crash(crash);
    for (index, task) in causes.iter().enumerate() {
        console.say(format_args!(
            "  {} {task}",
            if index == 0 { "in" } else { "  posted by" }
        ));
    }
}
