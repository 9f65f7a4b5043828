//! `reprise concolic`: solves for the inputs of a method or of a trace.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use reprise::apk::App;
use reprise::concolic::traces::Explorer;
use reprise::concolic::unit::{self, Harness, Unit};
use reprise::concolic::{self, Findings, Keep, Optimisation, Options};
use reprise::device::Profile;
use reprise::session::{Build, Cache, device_for};
use reprise::trace::Crash;
use serde_json::{Map, Value, json};

use super::console::{count, quoted};
use super::failure::{check_distinct, check_writable};
use super::{Console, Done, Failure, Status, device, show};

const RUNS: &str = "runs";
/// The most lines of one list that are printed; `--json` has them all.
const LINES: usize = 10;

/// Solve for the inputs that make a method or a recorded session fail
///
/// With --method, the method's receiver and parameters are the inputs. With a trace, its typed text,
/// intent extras, sensor and location values, clocks and random numbers are. It needs z3.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise concolic app.apk --method com.example.Dates.parse -o found\n  \
    reprise concolic lib.jar drivers.jar --method Drivers.tree --keep-going --junit\n  \
    reprise concolic session.trace -o found")]
pub struct Arguments {
    /// A trace; or with --method an app, and any .dex, .jar and .aar files
    #[arg(required = true, value_name = "APP|TRACE")]
    input: Vec<PathBuf>,
    /// The method to explore: pkg.Class.name, or "pkg.Class.name(int, String)" among overloads
    #[arg(short, long)]
    method: Option<String>,
    /// The folder for the traces. Those of an earlier exploration there are replaced
    #[arg(short, long, value_name = "DIR", default_value = "concolic")]
    output: PathBuf,
    /// The most runs
    #[arg(short, long, value_name = "N", default_value_t = Options::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    iterations: u32,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Go on after the first failure
    #[arg(long)]
    keep_going: bool,
    /// The most distinct conditions of one path to negate
    #[arg(short, long, value_name = "N", default_value_t = Options::default().depth)]
    depth: usize,
    /// The longest string or array to try
    #[arg(long, value_name = "N", default_value_t = Options::default().length, value_parser = clap::value_parser!(u32).range(..=128))]
    length: u32,
    /// The seconds that z3 gets for one query
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    solver_time: Duration,
    /// Do without an optimisation, to measure what it saves
    #[arg(long, value_enum, value_delimiter = ',', value_name = "OPTIMISATION")]
    without: Vec<Optimisation>,
    /// The trace's app, if the cache lacks it; repeat it for splits
    #[arg(long, value_name = "APP", conflicts_with = "method")]
    apk: Vec<PathBuf>,
    #[command(flatten)]
    unit: UnitArguments,
    #[command(flatten)]
    device: device::Arguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With --method")]
#[group(id = "unit", multiple = true, requires = "method")]
struct UnitArguments {
    /// A class of exception that is no failure
    #[arg(long, value_name = "CLASS", value_delimiter = ',')]
    allow: Vec<String>,
    /// Also write the failures as a JUnit 4 class
    #[arg(long)]
    junit: bool,
    /// The most probes that one run may pass [default: 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
    steps: Option<u32>,
    /// How to choose inputs [default: solve]
    #[arg(long, value_enum)]
    strategy: Option<Strategy>,
    /// The seed of the random strategy [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Check every symbolic value, in the engine and in z3, against the runtime's
    #[arg(long)]
    audit: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Strategy {
    Solve,
    /// The baseline
    Random,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .trim_end_matches('s')
        .parse()
        .ok()
        .filter(|it| (0.001..=1e6).contains(it));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds from 0.001 to 1000000")
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let cache = Cache::for_user()?;
    concolic::check_solver()?;
    let findings = match &arguments.method {
        Some(method) => of_method(&arguments, method, &cache, console)?,
        None => of_trace(&arguments, &cache, console)?,
    };
    report(&arguments, &findings, console)
}

impl Arguments {
    /// The bounds, with the time counted from now.
    fn options(&self) -> Options {
        Options {
            runs: self.iterations,
            deadline: self.time.map(|it| Instant::now() + it),
            keeps_going: self.keep_going,
            depth: self.depth,
            length: self.length,
            solver_time: self.solver_time,
            without: self.without.clone(),
        }
    }

    fn run_path(&self, number: u32) -> PathBuf {
        self.output.join(RUNS).join(format!("{number}.trace"))
    }

    /// Makes the folder, and returns the files that an earlier exploration left in it.
    fn prepare(&self) -> Result<Vec<PathBuf>, Failure> {
        let runs = self.output.join(RUNS);
        fs::create_dir_all(&runs).map_err(|cause| Failure::unwritable(&self.output, cause))?;
        check_writable(&self.run_path(1))?;
        let mut earlier = numbered(&runs, "");
        earlier.extend(numbered(&self.output, "failure-"));
        earlier
            .iter()
            .try_for_each(|it| check_distinct(it, &self.input))?;
        Ok(earlier)
    }

    /// Explores while other threads write the runs' traces, each of which waits for the disk.
    fn keeping(
        &self,
        mut earlier: Vec<PathBuf>,
        console: Console,
        explore: impl FnOnce(Keep) -> Result<Findings, concolic::Error>,
    ) -> Result<Findings, Failure> {
        let unwritten = Mutex::new(None);
        let findings = rayon::in_place_scope(|scope| {
            explore(&mut |number, trace| {
                // A file that cannot be removed is replaced or left, and neither harms this run.
                earlier.drain(..).for_each(|it| drop(fs::remove_file(it)));
                let (path, unwritten) = (self.run_path(number), &unwritten);
                if self.method.is_none() {
                    console.progress(format_args!("Run {number}"));
                }
                scope.spawn(move |_| {
                    if let (Err(error), Ok(mut first)) =
                        (console.save(&trace, &path), unwritten.lock())
                    {
                        first.get_or_insert(error);
                    }
                });
            })
        })?;
        unwritten
            .into_inner()
            .ok()
            .flatten()
            .map_or(Ok(findings), |error| Err(error.into()))
    }
}

/// The files `PREFIXn.trace` in a folder.
fn numbered(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let is_ours = |name: &str| {
        name.strip_prefix(prefix)
            .and_then(|it| it.strip_suffix(".trace"))
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|it| it.file_name().to_str().is_some_and(is_ours))
        .map(|it| it.path())
        .collect()
}

fn of_method(
    arguments: &Arguments,
    method: &str,
    cache: &Cache,
    console: Console,
) -> Result<Findings, Failure> {
    let given = &arguments.unit;
    let unit = Unit {
        method: method.to_owned(),
        allowed: given.allow.clone(),
        steps: given.steps.unwrap_or(Unit::STEPS),
        seed: (given.strategy == Some(Strategy::Random)).then(|| given.seed.unwrap_or(0)),
        audits: given.audit,
    };
    let harness = Harness::new(cache, &arguments.input, &|step| console.progress(step))?;
    let name = unit.check(&harness)?;
    let earlier = arguments.prepare()?;
    let mut bench = arguments.device.start(cache, Profile::default(), console)?;
    console.progress(format_args!("Exploring {name}"));
    arguments.keeping(earlier, console, |keep| {
        unit.explore(bench.device(), cache, &harness, &arguments.options(), keep)
    })
}

fn of_trace(arguments: &Arguments, cache: &Cache, console: Console) -> Result<Findings, Failure> {
    let is_code = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        path.is_dir()
            || ["apk", "apks", "xapk", "dex", "jar", "aar"]
                .iter()
                .any(|it| extension.eq_ignore_ascii_case(it))
    };
    let help = "pass --method pkg.Class.name to explore a method, or else one trace";
    let path = match &arguments.input[..] {
        [path] if !is_code(path) => path,
        _ => return Err(Failure::new("no method was named", help)),
    };
    let trace = show::read(cache, path, console)?;
    if Harness::is_app_of(&trace) {
        return Err(Failure::new(
            format!("{} is one call of a method, not a session", path.display()),
            help,
        ));
    }
    let app = (!arguments.apk.is_empty())
        .then(|| App::open(&arguments.apk))
        .transpose()?;
    let app = Build::app_for(cache, &trace, app)?;
    let earlier = arguments.prepare()?;
    let mut bench =
        arguments
            .device
            .start(cache, device_for(&trace).unwrap_or_default(), console)?;
    let explorer = Explorer::new(&app, |probes| {
        Build::probed_for_trace(cache, &trace, &app, None, probes)
    })?;
    console.progress(format_args!("Exploring {}", trace.header.app.package));
    arguments.keeping(earlier, console, |keep| {
        explorer.explore(bench.device(), &trace, &arguments.options(), keep)
    })
}

fn report(arguments: &Arguments, findings: &Findings, console: Console) -> Done {
    let show_inputs = |inputs: &[(String, String)]| {
        inputs
            .iter()
            .for_each(|(name, value)| console.say(format_args!("    {name} = {value}")));
        Map::from_iter(
            inputs
                .iter()
                .map(|(name, value)| (name.clone(), value.as_str().into())),
        )
    };
    let mut failures = Vec::new();
    for (number, failure) in (1..).zip(&findings.failures) {
        let path = arguments.output.join(format!("failure-{number}.trace"));
        console.save(&failure.trace, &path)?;
        console.say(format_args!("Failure {number}, in run {}:", failure.run));
        let inputs = show_inputs(&failure.inputs);
        console.crash(&as_called(&failure.crash));
        console.say(format_args!("  reprise replay {}", quoted(&path)));
        failures.push(
            json!({"run": failure.run, "inputs": inputs, "crash": failure.crash, "trace": path}),
        );
    }
    let mut unfinished = Vec::new();
    for run in &findings.unfinished {
        console.say(format_args!("Run {} did not finish:", run.run));
        let inputs = show_inputs(&run.inputs);
        unfinished.push(json!({"run": run.run, "inputs": inputs, "limit": run.limit, "trace": arguments.run_path(run.run)}));
    }
    let junit = (arguments.unit.junit && !failures.is_empty())
        .then(|| arguments.output.join(format!("{}.java", unit::JUNIT_CLASS)));
    if let Some(path) = &junit {
        super::failure::place(path, unit::junit(&findings.failures).as_bytes())?;
        console.say(format_args!("Tests: {}", path.display()));
    }
    let (branches, covered) = findings
        .coverage
        .iter()
        .fold((0, 0), |sum, it| (sum.0 + it.branches, sum.1 + it.covered));
    let discarded = if findings.discarded > 0 {
        format!(" ({} discarded)", findings.discarded)
    } else {
        String::new()
    };
    console.say(format_args!(
        "{}{discarded} in {:.1} s, {}, {covered} of {branches} branches in the methods reached",
        count(findings.runs, "run"),
        findings.duration.as_secs_f64(),
        count(failures.len(), "failure"),
    ));
    console.say(if findings.is_complete() {
        "All paths were explored."
    } else {
        "Not all paths were explored:"
    });
    list(console, &findings.gaps);
    if let Some(audit) = &findings.audit {
        console.say(format_args!(
            "Audit: {} agreed, {} did not",
            count(audit.agreed, "value"),
            audit.disagreements.len()
        ));
        list(console, &audit.disagreements);
    }
    let status = if failures.is_empty() {
        Status::AsExpected
    } else {
        Status::Finding
    };
    let result: Value = json!({
        "runs": findings.runs,
        "complete": findings.is_complete(),
        "failures": failures,
        "gaps": findings.gaps,
        "unfinished": unfinished,
        "discarded": findings.discarded,
        "branches": branches,
        "branches_covered": covered,
        "coverage": findings.coverage,
        "solver": findings.statistics,
        "audit": findings.audit,
        "junit": junit,
        "duration_ms": findings.duration.as_millis() as u64,
    });
    Ok((status, result))
}

/// A crash without the frames through which the runtime called the method.
fn as_called(crash: &Crash) -> Crash {
    let is_reflection = |frame: &String| frame.contains(".reflect.");
    let mut crash = crash.clone();
    if let Some(call) = crash
        .frames
        .windows(2)
        .position(|it| is_reflection(&it[0]) && it[1].starts_with("android.os.Looper."))
    {
        crash.frames.truncate(call);
        while crash.frames.pop_if(|it| is_reflection(it)).is_some() {}
    }
    crash
}

fn list(console: Console, lines: &[String]) {
    lines
        .iter()
        .take(LINES)
        .for_each(|line| console.say(format_args!("  - {line}")));
    if lines.len() > LINES {
        console.say(format_args!("  ... {} more", lines.len() - LINES));
    }
}
