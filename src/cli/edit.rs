//! `reprise edit`: changes a trace, runs the result, and records that run.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise::drive::Feed;
use reprise::report::{self, Picture};
use reprise::session::Cache;
use reprise::trace::{Mode, Plan, Trace, har};
use serde_json::json;

use super::console::count;
use super::failure::{check_distinct, check_writable};
use super::replay::Judged;
use super::target::Target;
use super::{Console, Done, Failure, Status, device, show};

/// Cut a trace, drop steps, or swap in a route, a sound, pictures or responses
///
/// The changed trace is run, and that run is what is written: a whole trace, which replays.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise edit crash.trace -o short.trace --drop 3-5 --cut step:9\n  \
    reprise edit walk.trace -o paris.trace --gpx paris.gpx")]
pub struct Arguments {
    /// The trace to start from
    trace: PathBuf,
    /// The trace to write
    #[arg(short, long, value_name = "TRACE")]
    output: PathBuf,
    #[command(flatten)]
    edits: Edits,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    device: device::Arguments,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Edits {
    /// End just before this task: an id, `step:N` or `crash`
    #[arg(long, value_name = "TASK", alias = "until")]
    cut: Option<String>,
    /// Drop these steps, as `reprise show` numbers them: 3,5-7
    #[arg(long, value_name = "STEPS", value_delimiter = ',', value_parser = range)]
    drop: Vec<RangeInclusive<usize>>,
    /// Take the location fixes from this route
    #[arg(long, value_name = "FILE")]
    gpx: Option<PathBuf>,
    /// Have the microphone hear this
    #[arg(long, value_name = "FILE")]
    wav: Option<PathBuf>,
    /// Have the camera see this PNG or JPEG, or those of a folder in turn
    #[arg(long, value_name = "PATH", alias = "images")]
    pictures: Option<PathBuf>,
    /// Take the responses from this archive, by method and URL
    #[arg(long, value_name = "FILE")]
    har: Option<PathBuf>,
}

fn range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match [first, last].map(|it| it.trim().parse()) {
        [Ok(first @ 1..), Ok(last)] if first <= last => Ok(first..=last),
        _ => Err("expected a step's number, or two such as 5-7"),
    }
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let Arguments {
        edits,
        output,
        target,
        ..
    } = &arguments;
    let cache = Cache::for_user()?;
    let mut trace = show::read(&cache, &arguments.trace, console)?;
    let files = [&edits.gpx, &edits.wav, &edits.pictures, &edits.har]
        .into_iter()
        .flatten();
    check_distinct(
        output,
        files.chain(target.paths()).chain([&arguments.trace]),
    )?;
    check_writable(output)?;
    edits.shorten(&mut trace)?;
    edits.swap(&mut trace, console)?;

    let (mut bench, build) = target.ready(&cache, &trace, &arguments.device, console)?;
    let plan = Plan {
        trace: &trace,
        mode: Mode::Guided,
        realtime: false,
    };
    let mut run = Judged::run(&mut bench, &build, plan, None)?;
    run.finished.trace.forget_deviations();
    let summary = console.save(&run.finished.trace, output)?;
    console.say(format_args!("The run was {}", run.describe()));
    let inputs = count(summary.inputs, "input");
    console.say(format_args!("Recorded {inputs} in {}", output.display()));
    let mut result = run.to_json();
    (result["trace"], result["inputs"]) = (json!(output.to_string_lossy()), json!(summary.inputs));
    Ok((
        if run.is_good() {
            Status::AsExpected
        } else {
            Status::Finding
        },
        result,
    ))
}

impl Edits {
    /// Steps and tasks are those of the trace as it was given.
    fn shorten(&self, trace: &mut Trace) -> Result<(), Failure> {
        let steps = report::steps(trace);
        if let Some(name) = &self.cut {
            let (life, task) = show::task(trace, name)?;
            trace.cut_before(life, task);
        }
        let mut dropped = Vec::new();
        for number in self.drop.iter().cloned().flatten() {
            let help = "`reprise show` numbers the steps";
            let step = steps.get(number - 1);
            let step =
                step.ok_or_else(|| Failure::new(format!("there is no step {number}"), help))?;
            if step.tasks.is_empty() {
                let cause = format!("step {number} ({}) is no input", step.words);
                return Err(Failure::new(cause, "drop only steps that have a task"));
            }
            dropped.extend(step.tasks.iter().map(|task| (step.life, *task)));
        }
        dropped.sort();
        for (number, life) in trace
            .lives
            .iter_mut()
            .enumerate()
            .filter(|_| !dropped.is_empty())
        {
            life.drop_tasks(|start| dropped.binary_search(&(number, start.task)).is_ok());
        }
        Ok(())
    }

    fn swap(&self, trace: &mut Trace, console: Console) -> Result<(), Failure> {
        let swapped = |changed: usize, noun: &str, help: &str| match changed {
            0 => Err(Failure::new(
                format!("the trace has no {noun} to replace"),
                help,
            )),
            _ => {
                console.progress(format_args!("Replaced {}", count(changed, noun)));
                Ok(())
            }
        };
        let help = "record one while the app uses it; docs/flows.md says how to feed it";
        if let Some(path) = &self.gpx
            && let Feed::Route(route) = Feed::gpx(path, 1.0).map_err(unusable(path))?
        {
            swapped(report::swap_route(trace, &route), "location", help)?;
        }
        if let Some(path) = &self.wav
            && let Feed::Sound(sound) = Feed::wav(path).map_err(unusable(path))?
        {
            let (reads, left) = report::swap_sound(trace, &sound).map_err(unusable(path))?;
            swapped(reads, "microphone read", help)?;
            if left > Duration::from_millis(50) {
                console.warn(format_args!(
                    "the app stopped listening {left:.1?} before the sound ends"
                ));
            }
        }
        if let Some(path) = &self.pictures
            && let Feed::Scene(scene) =
                Feed::images(path, Duration::ZERO).map_err(unusable(path))?
        {
            let pictures = Result::from_iter(scene.images.iter().map(|it| Picture::decode(it)));
            let pictures: Vec<_> = pictures.map_err(unusable(path))?;
            let frames = report::swap_pictures(trace, &pictures).map_err(unusable(path))?;
            swapped(frames, "camera frame", help)?;
            if frames < pictures.len() {
                console.warn(format_args!(
                    "only {frames} of the {} pictures fit",
                    pictures.len()
                ));
            }
        }
        if let Some(path) = &self.har {
            let entries = har::read(path).map_err(unusable(path))?;
            let help = "an entry needs the method and URL of a recorded request; `reprise export --format har` lists them";
            swapped(report::swap_responses(trace, &entries), "response", help)?;
        }
        Ok(())
    }
}

fn unusable<E: Display>(path: &Path) -> impl FnOnce(E) -> Failure {
    move |cause| {
        let cause = format!("cannot use {}: {cause}", path.display());
        Failure::new(
            cause,
            "docs/editing.md lists the files that can be swapped in",
        )
    }
}
