//! `reprise replay` of many traces: says of each whether its bug is fixed, and keeps them fresh.

use std::path::{Path, PathBuf};
use std::time::Instant;

use reprise::device::Profile;
use reprise::report::{self, Case, CaseResult};
use reprise::session::{Cache, Expectation, Verdict, device_for};
use reprise::trace::Trace;
use serde_json::{Value, json};

use super::device::Bench;
use super::failure::{check_distinct, check_writable, place};
use super::replay::{Arguments, Judged};
use super::{Console, Done, Failure, Status};

/// What a run says about a trace. Of several runs, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Passing,
    Fixed,
    Stale,
    StillCrashing,
    NewCrash,
}

impl Standing {
    fn of(recorded: &Trace, replayed: &Trace, verdict: &Verdict) -> Self {
        match (recorded.crash(), replayed.crash()) {
            (Some(was), Some(is)) if was.signature == is.signature => Self::StillCrashing,
            (_, Some(_)) => Self::NewCrash,
            _ if (Expectation::NoCrash.unmet(recorded, replayed, verdict)).is_some() => Self::Stale,
            (Some(_), None) => Self::Fixed,
            (None, None) => Self::Passing,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Passing => "passing",
            Self::Fixed => "fixed",
            Self::Stale => "stale",
            Self::StillCrashing => "still crashing",
            Self::NewCrash => "new crash",
        }
    }
}

/// The files that are named, and the `.trace` files under the folders, in order.
fn find(path: &Path, traces: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if !path.is_dir() {
        traces.push(path.into());
        return Ok(());
    }
    let mut entries = path.read_dir()?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        let path = entry.path();
        let is_trace = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("trace"));
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && (entry.file_type()?.is_dir() || is_trace && !path.is_dir()) {
            find(&path, traces)?;
        }
    }
    Ok(())
}

struct Suite<'a> {
    arguments: &'a Arguments,
    cache: Cache,
    console: Console,
    /// The device, which stays warm for as long as the traces want the same kind.
    bench: Option<(Profile, Bench)>,
}

pub fn run(arguments: &Arguments, console: Console) -> Done {
    let mut paths = Vec::new();
    for path in &arguments.traces {
        let help = "name traces, or a folder that has files ending in .trace";
        let before = paths.len();
        let unreadable =
            |cause| Failure::new(format!("cannot read {}: {cause}", path.display()), help);
        find(path, &mut paths).map_err(unreadable)?;
        if paths.len() == before {
            return Err(Failure::new(
                format!("{} holds no trace", path.display()),
                help,
            ));
        }
    }
    if let Some(junit) = &arguments.junit {
        check_distinct(junit, paths.iter().chain(arguments.target.paths()))?;
        check_writable(junit)?;
    }
    let mut suite = Suite {
        arguments,
        cache: Cache::for_user()?,
        console,
        bench: None,
    };
    let (cases, rows): (Vec<_>, Vec<_>) = paths.iter().map(|path| suite.case(path)).unzip();
    if let Some(path) = &arguments.junit {
        place(path, report::junit("reprise replay", &cases).as_bytes())?;
    }
    let good = cases
        .iter()
        .filter(|it| it.result == CaseResult::Passed)
        .count();
    console.say(format_args!("{good} of {} traces as expected", cases.len()));
    let status = match () {
        () if good == cases.len() => Status::AsExpected,
        () if rows.iter().any(|row| row["status"] == "error") => Status::CouldNotRun,
        () => Status::Finding,
    };
    let runs = Vec::from_iter(
        rows.iter()
            .filter_map(|row| row["runs"].as_array())
            .flatten(),
    );
    Ok((status, json!({"runs": runs, "traces": rows})))
}

impl Suite<'_> {
    /// One trace that cannot be run does not keep the others from it.
    fn case(&mut self, path: &Path) -> (Case, Value) {
        let began = Instant::now();
        let mut case = Case {
            name: path.display().to_string(),
            class: "reprise".into(),
            duration: began.elapsed(),
            result: CaseResult::Passed,
        };
        let mut row = self.replay(path, &mut case).unwrap_or_else(|failure| {
            self.console
                .say(format_args!("{:<15}{}", "error", case.name));
            self.console.fail(&failure);
            let message = self.console.mask(&failure.cause);
            case.result = CaseResult::Error { message };
            let mut row = failure.to_json();
            row["status"] = "error".into();
            row
        });
        (row["trace"], case.duration) = (json!(case.name), began.elapsed());
        (case, row)
    }

    fn replay(&mut self, path: &Path, case: &mut Case) -> Result<Value, Failure> {
        let (arguments, cache, console) = (self.arguments, &self.cache, self.console);
        let trace = arguments.read(cache, path, console)?;
        case.class.clone_from(&trace.header.app.package);
        let app = arguments.target.app(cache, &trace)?;
        let profile = device_for(&trace).unwrap_or_default();
        let warm = self.bench.take().filter(|(kind, _)| *kind == profile);
        let start = || arguments.device.start(cache, profile.clone(), console);
        let bench = warm.map_or_else(start, |(_, bench)| Ok(bench))?;
        let (_, bench) = self.bench.insert((profile, bench));
        let build = arguments.target.build(cache, &trace, &app)?;
        let plan = arguments.plan(&trace, &build, bench);

        let mut runs = Vec::new();
        let mut once = || {
            let run = Judged::run(bench, &build, plan, arguments.expectation())?;
            console.hide(&run.finished.trace);
            runs.push(run.to_json());
            let standing = Standing::of(&trace, &run.finished.trace, &run.verdict);
            Ok::<_, Failure>(((!run.is_good(), standing), run))
        };
        let mut worst = once()?;
        for _ in 1..arguments.times {
            worst = std::cmp::max_by_key(worst, once()?, |(rank, _)| *rank);
        }
        let ((falls_short, standing), mut run) = worst;
        // Any other run would put a trace without the bug, or with another, in this one's place.
        let is_updated = arguments.update
            && run.verdict == Verdict::Followed
            && !matches!(standing, Standing::Stale | Standing::NewCrash);
        let note = if is_updated { " (updated)" } else { "" };
        let why = Expectation::NoCrash.unmet(&trace, &run.finished.trace, &run.verdict);
        let why = why
            .filter(|_| run.verdict.divergence().is_none() || run.finished.trace.crash().is_some());
        let why = why.or(run
            .unmet
            .clone()
            .filter(|_| run.verdict.divergence().is_none()));
        let why = why.unwrap_or_else(|| run.verdict.to_string());
        if is_updated {
            run.finished.trace.forget_deviations();
            console.save(&run.finished.trace, path)?;
        }
        console.say(format_args!("{:<15}{}{note}", standing.words(), case.name));
        if falls_short || standing > Standing::Fixed {
            console.say(format_args!("{:15}{why}", ""));
        }
        if falls_short {
            let frames = run
                .finished
                .trace
                .crash()
                .map(|it| it.frames)
                .unwrap_or_default();
            let stack = String::from_iter(frames.iter().map(|it| format!("\n\tat {it}")));
            case.result = CaseResult::Failed {
                kind: standing.words().into(),
                message: console.mask(&format!("{}: {why}", standing.words())),
                detail: console.mask(&(run.describe() + &stack)),
            };
        }
        Ok(json!({"status": standing.words(), "updated": is_updated, "runs": runs}))
    }
}
