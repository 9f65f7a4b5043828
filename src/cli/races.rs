//! `reprise races`: finds the races in traces, and tries the other order of each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reprise::device::Profile;
use reprise::instrument::Probes;
use reprise::races::claims::{self, Claim};
use reprise::races::{Examined, Options, Race, Search, Subject, Verdict, sarif};
use reprise::session::{Build, Cache, Run, device_for, mode_for};
use reprise::trace::{self, Plan, Trace};
use serde_json::{Value, json};

use super::console::{count, quoted};
use super::device::Bench;
use super::failure::{check_distinct, check_writable, place};
use super::target::Target;
use super::{Console, Done, Failure, Status, device, show};

const JSON: &str = "races.json";
const SARIF: &str = "races.sarif";

/// How many races of each verdict but `harmful` are printed; the files have them all.
const LISTED: usize = 10;

/// Find races in a trace, and prove them by replaying the other order
///
/// Each race is `harmful`, `benign`, `infeasible` or `undecided`. A harmful one comes with a trace
/// that replays it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise races passed.trace -o races\n  \
    reprise races passed.trace -o races --report report.json\n  \
    reprise races corpus/ -o races --explore 20")]
pub struct Arguments {
    /// A trace, or a folder of .trace files of one app
    trace: PathBuf,
    /// The folder for races.json, races.sarif and the traces
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Verify what this detector's report names, and nothing else; repeat it for more
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
    /// Also run this many random schedules of each trace
    #[arg(long, value_name = "N", default_value_t = 0)]
    explore: usize,
    /// Decides those schedules
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most flips to run for one trace; 0 only lists the races
    #[arg(long, value_name = "N", default_value_t = Options::default().limit)]
    limit: usize,
    /// Also write the trace with its data races pinned, so that replays do not diverge on them
    #[arg(long)]
    pin: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    device: device::Arguments,
}

/// What stays from one trace to the next.
struct Work<'a> {
    arguments: &'a Arguments,
    console: Console,
    cache: Cache,
    reports: Vec<(&'a Path, Vec<Claim>)>,
    search: Search,
    build: Option<(trace::Header, Build)>,
    bench: Option<(Profile, Bench)>,
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let traces = traces(&arguments.trace, &arguments.output)?;
    let mut reports = Vec::new();
    for path in &arguments.report {
        reports.push((path.as_path(), claims::read(path)?));
    }
    let claims = reports.iter().flat_map(|report| report.1.clone());
    let options = Options {
        claims: (!reports.is_empty()).then(|| claims.collect()),
        limit: arguments.limit,
        explore: arguments.explore,
        seed: arguments.seed,
        pin: arguments.pin,
        deadline: None,
    };
    let mut work = Work {
        arguments: &arguments,
        console,
        cache: Cache::for_user()?,
        reports,
        search: Search::new(options),
        build: None,
        bench: None,
    };
    let mut examined = Vec::new();
    for path in &traces {
        match work.examine(path) {
            Ok(result) => examined.push(result),
            // Until one trace has worked, the cause is likely to be common to all.
            Err(failure) if examined.is_empty() => return Err(failure),
            Err(failure) => {
                console.warn(format_args!(
                    "{} is left out: {}",
                    path.display(),
                    failure.cause
                ));
                examined.push(json!({"trace": path.to_string_lossy(), "error": failure.cause}));
            }
        }
    }
    let is_whole = examined.iter().all(|it| it["error"].is_null());
    let races = work.search.finish();
    let listed = races.iter().map(|race| {
        let mut listed = serde_json::to_value(race).unwrap_or_default();
        listed["replay"] = replay_command(race).into();
        listed
    });
    let result = json!({"races": Vec::from_iter(listed), "traces": examined});
    write(&arguments.output.join(JSON), result.clone(), console)?;
    write(
        &arguments.output.join(SARIF),
        sarif::log(&races, replay_command),
        console,
    )?;
    let read = |path: &Path| Some(console.masked(Trace::read(path).ok()?));
    let page = reprise::report::races_page(&races, read, |it| console.mask(it), replay_command);
    super::failure::place(&arguments.output.join("index.html"), page.as_bytes())?;
    tell(&races, &arguments.output, console);
    let status = match races.iter().any(|race| race.verdict == Verdict::Harmful) {
        true => Status::Finding,
        false if is_whole => Status::AsExpected,
        false => Status::CouldNotRun,
    };
    Ok((status, result))
}

/// The file itself, or the traces under a folder, other than those that this command writes.
fn traces(path: &Path, output: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut folders, mut traces) = (vec![path.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let unreadable = |cause| {
            Failure::new(
                format!("cannot read {}: {cause}", folder.display()),
                "check its permissions",
            )
        };
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let path = entry.path();
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                folders.extend(
                    (path.canonicalize().ok() != output.canonicalize().ok()).then_some(path),
                );
            } else if path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("trace"))
            {
                traces.push(path);
            }
        }
    }
    if traces.is_empty() {
        let cause = format!("there is no .trace file under {}", path.display());
        return Err(Failure::new(cause, "pass a trace, or a folder of them"));
    }
    traces.sort();
    Ok(traces)
}

impl Work<'_> {
    /// Returns the entry of `traces` in the result.
    fn examine(&mut self, path: &Path) -> Result<Value, Failure> {
        let (arguments, console) = (self.arguments, self.console);
        let trace = show::read(&self.cache, path, console)?;
        let built = self.take_build(&trace)?;
        let build = &self.build.insert(built).1;
        for (report, claims) in &self.reports {
            claims::check_app(report, claims, &build.app.package, &build.tables.accesses)?;
        }
        let output = &arguments.output;
        std::fs::create_dir_all(output).map_err(|cause| Failure::unwritable(output, cause))?;
        for file in [JSON, SARIF].map(|name| output.join(name)) {
            check_distinct(&file, &arguments.report)?;
            check_writable(&file)?;
        }
        let profile = device_for(&trace).unwrap_or_default();
        let bench = match self.bench.take().filter(|it| it.0 == profile) {
            Some(warm) => warm.1,
            None => arguments
                .device
                .start(&self.cache, profile.clone(), console)?,
        };
        let bench = &mut self.bench.insert((profile, bench)).1;
        let mode = mode_for(&trace, build, bench.profile());
        console.progress(format_args!("Replaying {} with probes", path.display()));
        let mut run = |plan: Plan| {
            bench.run(
                build,
                Run {
                    plan: Some(plan),
                    ..Run::default()
                },
            )
        };
        let mut saved: Vec<(Arc<Trace>, PathBuf)> = Vec::new();
        let mut judged = |race: &mut Race| {
            race.found_in = Some(path.to_owned());
            if let Some(proof) = race.proof.take() {
                if !saved.iter().any(|it| Arc::ptr_eq(&it.0, &proof)) {
                    saved.push((proof.clone(), save(&proof, output, "race", console)?));
                }
                race.trace = saved
                    .iter()
                    .find(|it| Arc::ptr_eq(&it.0, &proof))
                    .map(|it| it.1.clone());
            }
            console.progress(format_args!("  {:<10} {}", race.verdict, race.field));
            Ok(())
        };
        let subject = Subject {
            trace: &trace,
            build,
            mode,
        };
        let examined = self.search.examine(subject, &mut run, &mut judged)?;
        self.account(path, &examined)
    }

    /// The probed build for a trace, which is the last one's if that fits.
    fn take_build(&mut self, trace: &Trace) -> Result<(trace::Header, Build), Failure> {
        let (ours, arguments) = (&trace.header, self.arguments);
        if let Some((theirs, _)) = &self.build
            && theirs.app.package != ours.app.package
        {
            let cause = format!(
                "it is a trace of {}, not of {}",
                ours.app.package, theirs.app.package
            );
            return Err(Failure::new(
                cause,
                "keep each app's traces in a folder of their own",
            ));
        }
        let fits = |(it, _): &mut (trace::Header, Build)| {
            (&it.app, &it.specs, &it.without) == (&ours.app, &ours.specs, &ours.without)
        };
        if let Some(built) = self.build.take_if(fits) {
            return Ok(built);
        }
        let app = arguments.target.app(&self.cache, trace)?;
        let build = (arguments.target).probed(&self.cache, trace, &app, Probes::of_accesses())?;
        Ok((ours.clone(), build))
    }

    fn account(&self, path: &Path, examined: &Examined) -> Result<Value, Failure> {
        let console = self.console;
        examined
            .warnings
            .iter()
            .for_each(|warning| console.warn(warning));
        let pinned = examined
            .pinned
            .as_ref()
            .map(|it| save(it, &self.arguments.output, "pinned", console));
        let pinned = pinned.transpose()?;
        match &pinned {
            Some(pinned) => console.say(format_args!(
                "{} is {} with its data races pinned",
                pinned.display(),
                path.display()
            )),
            None if self.arguments.pin => console.warn(
                "nothing was pinned: no data race was open, or no replay with pins was faithful",
            ),
            None => {}
        }
        Ok(json!({
            "trace": path.to_string_lossy(),
            "tasks": examined.tasks,
            "accesses": examined.accesses,
            "replay_ms": examined.replay.as_millis() as u64,
            "verified": examined.verified,
            "flips": examined.flips.0,
            "flips_ms": examined.flips.1.as_millis() as u64,
            "runs": examined.runs,
            "runs_ms": examined.running.as_millis() as u64,
            "pinned": pinned.map(|it| it.display().to_string()),
            "warnings": examined.warnings,
        }))
    }
}

/// Writes a trace under the first free number, so that none from an earlier command is lost.
fn save(trace: &Trace, folder: &Path, stem: &str, console: Console) -> Result<PathBuf, Failure> {
    let mut paths = (1..).map(|number| folder.join(format!("{stem}-{number}.trace")));
    let path = paths.find(|path| !path.exists()).unwrap_or_default();
    console.save(trace, &path)?;
    Ok(path)
}

fn write(path: &Path, content: Value, console: Console) -> Result<(), Failure> {
    place(
        path,
        format!("{:#}\n", console.masked_json(content)).as_bytes(),
    )
}

fn replay_command(race: &Race) -> Option<String> {
    let expect = if race.crash.is_some() {
        " --expect crash"
    } else {
        ""
    };
    Some(format!(
        "reprise replay {}{expect}",
        quoted(race.trace.as_ref()?)
    ))
}

fn tell(races: &[Race], output: &Path, console: Console) {
    let mut totals = Vec::new();
    for verdict in [
        Verdict::Harmful,
        Verdict::Undecided,
        Verdict::Benign,
        Verdict::Infeasible,
    ] {
        let alike: Vec<_> = races
            .iter()
            .filter(|race| race.verdict == verdict)
            .collect();
        let listed = if verdict == Verdict::Harmful {
            alike.len()
        } else {
            LISTED
        };
        alike
            .iter()
            .take(listed)
            .for_each(|race| describe(race, console));
        if alike.len() > listed {
            console.say(format_args!(
                "... and {} more that are {verdict}",
                alike.len() - listed
            ));
        }
        totals.push(format!("{} {verdict}", alike.len()));
    }
    console.say("");
    console.say(format_args!(
        "{}: {}. All are in {}",
        count(races.len(), "race"),
        totals.join(", "),
        output.join(JSON).display()
    ));
}

fn describe(race: &Race, console: Console) {
    let hazard =
        (race.hazard != reprise::races::Hazard::Conflict).then(|| format!(", {}", race.hazard));
    console.say("");
    console.say(format_args!(
        "{}: {} ({}{})",
        race.verdict,
        race.field,
        race.kind,
        hazard.unwrap_or_default()
    ));
    for access in &race.accesses {
        console.say(format_args!("  {access}"));
        if race.verdict == Verdict::Harmful {
            console.say(format_args!("      in {}", access.work));
            access
                .posted_by
                .iter()
                .for_each(|poster| console.say(format_args!("      from {poster}")));
        }
    }
    race.reported_by
        .iter()
        .for_each(|origin| console.say(format_args!("  reported at {origin}")));
    console.say(format_args!("  => {}", race.reason));
    replay_command(race)
        .iter()
        .for_each(|command| console.say(format_args!("  $ {command}")));
}
