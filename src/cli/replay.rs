//! `reprise replay`: runs a trace again, and says how well it went.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use reprise::session::{Build, Cache, Expectation, Finished, Run, Verdict, mode_for};
use reprise::trace::{Mode, Plan, Trace};
use serde_json::{Value, json};

use super::device::Bench;
use super::failure::{check_distinct, check_writable};
use super::target::Target;
use super::{Console, Done, Failure, Status, device, onlooker, show, suite};

/// Run a trace again, and compare
///
/// On the same app and kind of device the replay is `faithful` or `diverged`. On another build or
/// API level it is `followed` or `inconclusive`.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise replay crash.trace --times 10\n  \
    reprise replay crash.trace --apk fixed.apk --expect no-crash\n  \
    reprise replay crash.trace --debug --break-at crash\n  \
    reprise replay traces/ --apk new.apk --expect no-crash --junit out.xml")]
pub struct Arguments {
    /// The trace to follow. Several, or a folder of them, are a suite
    #[arg(required = true, value_name = "TRACE")]
    pub traces: Vec<PathBuf>,
    #[command(flatten)]
    pub target: Target,
    /// How many times to replay
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub times: u32,
    /// Fail unless every run shows this
    #[arg(long, value_enum)]
    expect: Option<Expect>,
    /// Replay only this much, and leave the rest to chance
    #[arg(long, value_enum)]
    only: Option<Only>,
    /// Take this channel from the device, rather than from the trace
    #[arg(long, value_name = "CHANNEL")]
    live: Vec<String>,
    /// Keep the recorded pace, rather than skip idle time
    #[arg(long)]
    realtime: bool,
    /// Keep the replay's own trace: of the first run that falls short, or else of the last
    #[arg(short, long, value_name = "TRACE")]
    output: Option<PathBuf>,
    /// Write a JUnit report, with a case for each trace
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Replace each trace that was followed with its run on this build
    #[arg(long, conflicts_with_all = ["only", "live", "output"])]
    pub update: bool,
    #[command(flatten)]
    onlooker: onlooker::Arguments,
    #[command(flatten)]
    pub device: device::Arguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Expect {
    /// The recorded crash
    Crash,
    /// No crash, although the crash's task had its chance or is gone
    NoCrash,
}

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    Inputs,
    #[value(name = "inputs,values", alias = "values,inputs")]
    InputsAndValues,
}

impl Arguments {
    /// Reads a trace, without the channels that are to be live.
    pub fn read(&self, cache: &Cache, path: &Path, console: Console) -> Result<Trace, Failure> {
        let mut trace = show::read(cache, path, console)?;
        trace.leave_live(&self.live);
        Ok(trace)
    }

    pub fn plan<'a>(&self, trace: &'a Trace, build: &Build, bench: &Bench) -> Plan<'a> {
        let mode = match self.only {
            Some(Only::Inputs) => Mode::OnlyInputs,
            Some(Only::InputsAndValues) => Mode::OnlyInputsAndValues,
            None if !self.live.is_empty() => Mode::Guided,
            None => mode_for(trace, build, bench.profile()),
        };
        Plan {
            trace,
            mode,
            realtime: self.realtime || self.onlooker.watch,
        }
    }

    pub fn expectation(&self) -> Option<Expectation> {
        self.expect.map(|expect| match expect {
            Expect::Crash => Expectation::Crash,
            Expect::NoCrash => Expectation::NoCrash,
        })
    }
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    match &arguments.traces[..] {
        [path] if !path.is_dir() && arguments.junit.is_none() && !arguments.update => {
            one(path, &arguments, console)
        }
        _ if arguments.output.is_some() || arguments.onlooker.is_used() => Err(Failure::new(
            "-o and the options for debugging are for one trace",
            "name one trace, or leave them out",
        )),
        _ => suite::run(&arguments, console),
    }
}

fn one(path: &PathBuf, arguments: &Arguments, console: Console) -> Done {
    let cache = Cache::for_user()?;
    let mut trace = arguments.read(&cache, path, console)?;
    let mut onlooker = arguments.onlooker.apply(&mut trace, console)?;
    if let Some(output) = &arguments.output {
        check_distinct(output, arguments.target.paths().chain([path]))?;
        check_writable(output)?;
    }
    let (mut bench, build) =
        (arguments.target).ready(&cache, &trace, &arguments.device, console)?;
    let mut plan = arguments.plan(&trace, &build, &bench);
    if onlooker.takes_over {
        plan.mode = Mode::Guided;
    }
    let (mode, expectation) = (plan.mode, arguments.expectation());

    console.progress(format_args!(
        "Replaying {} on API {} ({mode})",
        build.app.package,
        bench.profile().api
    ));
    let (mut runs, mut good) = (Vec::new(), 0);
    for number in 1..=arguments.times {
        let run = Judged::of(plan, onlooker.run(&mut bench, &build, plan)?, expectation);
        console.say(format_args!("Run {number}: {}", run.describe()));
        run.unmet
            .iter()
            .for_each(|why| console.say(format_args!("  Not as expected: {why}")));
        let is_kept = good + 1 == number && (!run.is_good() || number == arguments.times);
        if let Some(output) = arguments.output.as_ref().filter(|_| is_kept) {
            console.save(&run.finished.trace, output)?;
        }
        good += u32::from(run.is_good());
        runs.push(run.to_json());
    }
    if arguments.times > 1 {
        let word = match (expectation, mode) {
            (Some(_), _) => "as expected",
            (None, Mode::Strict) => "faithful",
            (None, _) => "followed",
        };
        console.say(format_args!("{good} of {} runs {word}", arguments.times));
    }
    let status = if good == arguments.times {
        Status::AsExpected
    } else {
        Status::Finding
    };
    Ok((status, json!({"mode": mode.to_string(), "runs": runs})))
}

/// One replay, and what was made of it.
pub struct Judged {
    pub finished: Finished,
    pub verdict: Verdict,
    pub unmet: Option<String>,
}

impl Judged {
    pub fn run(
        bench: &mut Bench,
        build: &Build,
        plan: Plan,
        expectation: Option<Expectation>,
    ) -> Result<Self, Failure> {
        let finished = bench.run(
            build,
            Run {
                plan: Some(plan),
                ..Run::default()
            },
        )?;
        Ok(Self::of(plan, finished, expectation))
    }

    fn of(plan: Plan, finished: Finished, expectation: Option<Expectation>) -> Self {
        let verdict = Verdict::of(plan.trace, &finished.trace, plan.mode);
        let unmet =
            expectation.and_then(|expected| expected.unmet(plan.trace, &finished.trace, &verdict));
        Self {
            finished,
            verdict,
            unmet,
        }
    }

    pub fn is_good(&self) -> bool {
        self.verdict.divergence().is_none() && self.unmet.is_none()
    }

    pub fn describe(&self) -> String {
        let crash = self
            .finished
            .trace
            .crash()
            .filter(|_| self.verdict.divergence().is_none());
        let crash = crash
            .map(|crash| format!(", crashed with {crash}"))
            .unwrap_or_default();
        format!(
            "{}{crash} ({:.1} s)",
            self.verdict,
            self.finished.duration.as_secs_f64()
        )
    }

    pub fn to_json(&self) -> Value {
        let divergence = self.verdict.divergence();
        let at = divergence
            .map(|at| json!({"life": at.life, "task": at.task.to_string(), "kind": at.difference.kind()}));
        json!({
            "verdict": self.verdict.word(),
            "divergence": divergence.map(ToString::to_string),
            "at": at,
            "crash": self.finished.trace.crash(),
            "duration_ms": self.finished.duration.as_millis() as u64,
            "unmet": self.unmet,
        })
    }
}
