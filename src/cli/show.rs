//! `reprise show`: says what a trace holds.

use std::path::{Path, PathBuf};

use reprise::report::{self, Photographer};
use reprise::session::{Cache, Journal, Run, Verdict, mode_for};
use reprise::trace::{Header, Plan, Reader, Summary, TaskId, TaskKind, Trace};
use serde_json::json;

use super::console::count;
use super::events::Filters;
use super::failure::{check_distinct, check_writable, place};
use super::target::Target;
use super::{Console, Done, Failure, Status, device};

/// The most steps that are printed; they are the last ones.
const STEPS: usize = 40;

/// Print a trace: its app, the steps taken, and the crash with what led to it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise show crash.trace --source app/src\n  \
    reprise show crash.trace --thread main --from 1.5 --to 2\n  \
    reprise show crash.trace --html crash.html")]
pub struct Arguments {
    /// The trace to print
    trace: PathBuf,
    /// List every record: the schedule, values, checkpoints and deviations, with secrets masked
    #[arg(short, long)]
    verbose: bool,
    /// Print only the totals, which are read without the records
    #[arg(long, conflicts_with = "verbose")]
    summary: bool,
    /// Print the line that crashed, from the source code in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "summary")]
    source: Option<PathBuf>,
    /// Also write the timeline as one page, replaying the trace for its screenshots
    #[arg(long, value_name = "FILE", conflicts_with = "summary")]
    html: Option<PathBuf>,
    /// Write the page without running the app
    #[arg(long, requires = "html")]
    no_screenshots: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    device: device::Arguments,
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

/// The life and the task that a user names.
pub fn task(trace: &Trace, name: &str) -> Result<(usize, TaskId), Failure> {
    let help = "give `crash`, `step:N`, or an id from `reprise show --tasks`";
    let (life, task) = report::find_task(trace, name).map_err(|cause| Failure::new(cause, help))?;
    match trace.lives[life].starts().next() {
        Some(first) if first.task == task && first.kind == TaskKind::Boot => Err(Failure::new(
            format!("task {task} is the start of the app, and nothing comes before it"),
            "name a later task; --debug alone waits before this one",
        )),
        _ => Ok((life, task)),
    }
}

impl Arguments {
    /// Replays `trace` for its screens, and gives the verdict on that run.
    fn photograph(
        &self,
        cache: &Cache,
        trace: &Trace,
        screens: &mut Photographer,
        console: Console,
    ) -> Result<Verdict, Failure> {
        let (mut bench, build) = self.target.ready(cache, trace, &self.device, console)?;
        console.progress("Replaying for screenshots");
        let mode = mode_for(trace, &build, bench.profile());
        let run = Run {
            plan: Some(Plan {
                trace,
                mode,
                realtime: false,
            }),
            observer: Some(screens),
            ..Run::default()
        };
        Ok(Verdict::of(trace, &bench.run(&build, run)?.trace, mode))
    }

    /// A page is of use without screenshots too, so a replay that fails only leaves a note.
    fn screens(
        &self,
        cache: &Cache,
        trace: &Trace,
        console: Console,
    ) -> (Photographer, Option<String>) {
        let mut screens = Photographer::of(trace);
        let note = match (!self.no_screenshots)
            .then(|| self.photograph(cache, trace, &mut screens, console))
        {
            None | Some(Ok(Verdict::Faithful)) => return (screens, None),
            Some(Ok(verdict)) => {
                format!("the screenshots may differ from the recording: their replay was {verdict}")
            }
            Some(Err(Failure { cause, help })) => {
                let help = help.map(|help| format!("; {help}")).unwrap_or_default();
                format!("there are no screenshots: {cause}{help}")
            }
        };
        console.warn(&note);
        (screens, Some(console.mask(&note)))
    }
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
    let trace = read(&cache, &arguments.trace, console)?;
    if let Some(path) = &arguments.html {
        check_distinct(path, arguments.target.paths().chain([&arguments.trace]))?;
        check_writable(path)?;
    }
    let page =
        (arguments.html.as_ref()).map(|path| (path, arguments.screens(&cache, &trace, console)));
    let trace = console.masked(trace);
    let events = arguments.filters.events(&trace)?;
    let mut result = overview(&trace.header, &trace.summary(), Some(&trace), console);
    if let Some((root, crash)) = arguments.source.as_ref().zip(trace.crash()) {
        let frame = crash.location().unwrap_or_default();
        match report::source_lines(root, frame) {
            Some(lines) => ["", frame]
                .into_iter()
                .chain(lines.iter().map(|it| &**it))
                .for_each(|it| console.say(it)),
            None => console.warn(format_args!("{} has no source for {frame}", root.display())),
        }
    }
    if let Some((path, (screens, note))) = page {
        place(
            path,
            report::trace_page(&trace, &screens, Vec::from_iter(note)).as_bytes(),
        )?;
        console.say(format_args!("Wrote {}", path.display()));
        result["html"] = json!(path.to_string_lossy());
    }
    match events {
        Some(events) if console.is_json() => result["events"] = json!(events),
        Some(events) => {
            console.say("");
            for event in events {
                let [task, thread] = [event.task, event.thread].map(Option::unwrap_or_default);
                let channel = event
                    .channel
                    .map(|it| format!("  {it}: "))
                    .unwrap_or_default();
                let seconds = event.at_ms.floor() / 1000.0;
                console.say(format_args!(
                    "{seconds:>8.3} s  {task:<8}  {thread:<8}  {channel}{}",
                    event.words
                ));
            }
        }
        None => {}
    }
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
    for (step, number) in steps.iter().zip(1..).skip(hidden) {
        console.say(format_args!(
            "{number:>4}. {:>7.2} s  {}",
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
