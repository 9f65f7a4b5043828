//! `reprise record`: lets a person, a flow or a monkey drive an app, and writes the trace.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish};
use reprise::device::adb::Data;
use reprise::device::{Profile, is_package_name};
use reprise::drive::{Flow, Monkey, Person};
use reprise::session::{Build, Cache, Counts, Driver, Journal, Run};
use reprise::trace::{Ending, Life};
use reprise::window;
use serde_json::json;
use tempfile::TempDir;

use super::console::count;
use super::failure::{check_distinct, check_writable};
use super::{Console, Done, Failure, Status, device, instrument};

/// Run an app, and record everything needed to repeat the run
///
/// With both a flow and a monkey, the monkey continues where the flow ends. With neither, you use the
/// app yourself: on a phone until Ctrl-C, and on the simulator in a window. A crash ends the
/// recording, and counts as success. On a phone, APP may be an installed app's package name.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    reprise record com.example.notes -o bug.trace -s 1A2B3C\n  \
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

/// If `app` is a package's name and no file, replaces it with the APKs that the phone has.
fn fetch_installed(
    app: &mut Vec<PathBuf>,
    device: &device::Choice,
    console: Console,
) -> Result<Option<TempDir>, Failure> {
    let name = match &app[..] {
        [only] if !only.exists() => only.to_string_lossy().into_owned(),
        _ => return Ok(None),
    };
    let is_file = [".apk", ".apks", ".xapk", ".aab"]
        .iter()
        .any(|it| name.ends_with(it));
    let Some(phone) = device
        .phone()?
        .filter(|_| is_package_name(&name) && !is_file)
    else {
        return Ok(None);
    };
    console.progress(format_args!("Fetching {name} from {}", phone.serial()));
    let folder =
        TempDir::new().map_err(|cause| Failure::unwritable(&std::env::temp_dir(), cause))?;
    *app = phone.fetch_app(&name, folder.path())?;
    Ok(Some(folder))
}

/// A terminal gets a line that changes; anything else gets a new one for each batch of inputs.
fn person(console: Console) -> Person {
    let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let mut shown = None;
    let progress = move |counts: Counts| {
        let (inputs, tasks) = (count(counts.inputs, "input"), count(counts.tasks, "task"));
        let words = format!("{inputs}, {tasks}; use the app, and press Ctrl-C to finish");
        if !line.is_hidden() {
            line.set_message(words);
            line.tick();
        } else if shown.replace(counts.inputs) != Some(counts.inputs) {
            console.progress(words);
        }
    };
    Person {
        is_done: super::interrupt::flag().clone(),
        progress: Box::new(progress),
    }
}

pub fn run(arguments: Arguments, console: Console) -> Done {
    let Arguments {
        mut input,
        output,
        flow,
        env,
        monkey,
        seed,
        max_size,
        mut device,
    } = arguments;
    check_distinct(&output, input.paths().chain(&flow))?;
    device.choice.or_attached()?;
    let _fetched = fetch_installed(&mut input.app, &device.choice, console)?;
    let (app, specs) = input.open()?;
    let mut drivers: Vec<Box<dyn Driver>> = Vec::new();
    if let Some(path) = &flow {
        drivers.push(Box::new(read_flow(path, &env, &app.manifest().package)?));
    }
    let seed = seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    // A script could do anything to the user's data, so it works on a copy.
    device.data = Data::Copy;
    if monkey.is_none() && flow.is_none() && device.choice.is_phone() {
        device.data = Data::Own;
        drivers.push(Box::new(person(console)));
    } else if monkey.is_some() || flow.is_none() {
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
    drop(drivers);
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
    let logcat = device::save_logcat(&finished.trace, &bench.phone_log(), &output, console);
    if let Some(path) = &logcat {
        console.say(format_args!("The phone's log is in {path}"));
    }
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
        "logcat": logcat,
        "cut_short": summary.ending == Ending::Cut,
        "sealed": summary.sealed,
        "seed": monkey.map(|_| seed),
    });
    Ok((status, result))
}
