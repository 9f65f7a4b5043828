//! The fuzzer's benchmarks. Each prints a Markdown table.
//!
//!     cargo bench --bench fuzz -- speed [APK]
//!     cargo bench --bench fuzz -- compare FOLDER [--time 5m] [--seeds 3] [--held-out NAME,...]
//!     cargo bench --bench fuzz -- target [APK] [--time 10m] [--seeds 3]
//!     cargo bench --bench fuzz -- soak [APK] [--time 30m]

#[path = "../tests/support/mod.rs"]
mod support;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use reprise::device::simulator::{Options, Simulator};
use reprise::drive::gesture;
use reprise::instrument::Probes;
use reprise::session::{self, Build, Cache, Driver, Halt, Live, Pace, Run};
use reprise::trace::{Mode, Plan, Trace};
use serde_json::Value;
use support::{children, find_apks, megabytes, object, reprise};

const STRATEGIES: [&str; 3] = ["time-travel", "restart", "random"];
const RESTORED_INPUTS: usize = 50;
const RESTORES: usize = 9;

#[derive(Parser)]
struct Arguments {
    /// What to measure
    #[arg(value_enum, default_value = "speed")]
    what: What,
    /// APKs, or folders to search for them [default: ApiDemos]
    apps: Vec<PathBuf>,
    /// The time of each campaign
    #[arg(long)]
    time: Option<String>,
    /// Campaigns of each kind, with the seeds 1 to N
    #[arg(long, default_value_t = 3)]
    seeds: u32,
    /// The apps to report apart, as the fuzzer was not tuned on them
    #[arg(long, value_delimiter = ',')]
    held_out: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum What {
    Speed,
    Compare,
    Target,
    Soak,
}

fn campaign(apk: &Path, folder: &Path, time: &str, seed: u32) -> Command {
    let mut command = reprise();
    command.arg("fuzz").arg(apk).arg("-o").arg(folder);
    command.args(["--time", time, "--seed", &seed.to_string()]);
    command
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        count => (values[(count - 1) / 2] + values[count / 2]) / 2.0,
    }
}

fn name(apk: &Path) -> String {
    apk.file_stem().unwrap().to_string_lossy().into_owned()
}

fn crashes<'a>(result: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    result[key].as_array().into_iter().flatten()
}

/// Taps at random until the app has had some inputs, and notes when it has come to rest.
struct Tapper {
    inputs: usize,
    rested: Rc<Cell<Option<Instant>>>,
}

impl Driver for Tapper {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        if !app.is_running() {
            app.launch()?;
        }
        let mut random = fastrand::Rng::with_seed(1);
        let pace = Pace {
            quiet_ms: 3,
            limit_ms: 15_000,
            ..Pace::default()
        };
        while let Some(glance) = app.glance(pace)? {
            let nodes = glance.screen.nodes();
            let buttons: Vec<_> = nodes.iter().filter(|it| it.clickable).collect();
            if glance.inputs >= self.inputs && !nodes.is_empty() {
                break;
            }
            match random
                .choice(buttons)
                .filter(|_| random.u8(..4) > 0 || glance.inputs < 4)
            {
                Some(button) => gesture::press(app, button.bounds.centre(), Duration::ZERO)?,
                None if nodes.is_empty() => app.launch()?,
                None => app.input(|device| device.press(reprise::device::Key::BACK))?,
            }
        }
        self.rested.set(Some(Instant::now()));
        Ok(())
    }
}

/// The median milliseconds of a bare warm restart, and of a restore, each until the app rests.
fn restores(apk: &Path) -> [f64; 2] {
    let cache = Cache::at(support::cache());
    let mut device = Simulator::start(Options::new(cache.root())).unwrap();
    let app = reprise::apk::App::open(&[apk]).unwrap();
    let probes = Probes {
        blocks: true,
        ..Probes::default()
    };
    let build = Build::probed(&cache, &app, Vec::new(), None, &[], probes).unwrap();
    let mut timed = |trace: Option<&Trace>, inputs| {
        let (rested, started) = (Rc::new(Cell::new(None)), Instant::now());
        let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(Tapper {
            inputs,
            rested: Rc::clone(&rested),
        })];
        let plan = trace.map(|trace| Plan {
            trace,
            mode: Mode::Guided,
            realtime: false,
        });
        let run = Run {
            plan,
            drivers,
            ..Run::default()
        };
        let trace = session::run(&mut device, &build, run).unwrap().trace;
        let took = rested.get().expect("the app crashed") - started;
        (took.as_secs_f64() * 1000.0, trace)
    };
    let prefix = timed(None, RESTORED_INPUTS)
        .1
        .prefix(0, usize::MAX)
        .unwrap();
    let plan = prefix.hastened(60);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RESTORES {
        times[0].push(timed(None, 0).0);
        let (took, restored) = timed(Some(&plan), 0);
        assert_eq!(
            restored.summary().inputs,
            plan.summary().inputs,
            "an input was lost"
        );
        times[1].push(took);
    }
    times.map(median)
}

fn speed(apks: &[PathBuf], time: &str) {
    println!(
        "| App | Inputs a second | The same, random | Restart | Restore of 50 inputs | Ratio | Saved states | Largest |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for apk in apks {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [aimed, blind] = [(0, "time-travel"), (1, "random")].map(|(at, strategy)| {
            let mut command = campaign(apk, folders[at].path(), time, 1);
            let result = object(command.args([
                "--strategy",
                strategy,
                "--minimize-time=0.001",
                "--replays=1",
            ]));
            1000.0 * number(&result["inputs"]) / number(&result["duration_ms"])
        });
        let files = fs::read_dir(folders[0].path().join("corpus"))
            .unwrap()
            .flatten();
        let prefixes = files.filter(|it| it.path().extension().is_some_and(|it| it == "trace"));
        let sizes: Vec<_> = prefixes.map(|it| it.metadata().unwrap().len()).collect();
        let [restart, restore] = restores(apk);
        println!(
            "| {} | {aimed:.0} | {blind:.0} | {restart:.0} ms | {restore:.0} ms | {:.1} | {} | {} KB |",
            name(apk),
            restore / restart,
            sizes.len(),
            sizes.iter().max().unwrap_or(&0) / 1000,
        );
    }
}

/// For each strategy: the median of the methods covered, and the confirmed signatures of all seeds.
fn compare_on(apk: &Path, time: &str, seeds: u32) -> Result<[(f64, usize); 3], String> {
    let mut found = [(); 3].map(|()| (Vec::new(), BTreeSet::new()));
    for seed in 1..=seeds {
        for (strategy, (methods, signatures)) in STRATEGIES.iter().zip(&mut found) {
            let folder = tempfile::tempdir().unwrap();
            let mut command = campaign(apk, folder.path(), time, seed);
            let result = object(command.args(["--strategy", strategy, "--minimize-time=5s"]));
            if let Some(error) = result["error"].as_str() {
                return Err(error.lines().next().unwrap_or_default().replace('|', "/"));
            }
            methods.push(number(&result["methods_covered"]));
            let confirmed = crashes(&result, "crashes");
            signatures.extend(confirmed.map(|it| it["crash"]["signature"].to_string()));
        }
    }
    Ok(found.map(|(methods, signatures)| (median(methods), signatures.len())))
}

fn compare(apks: &[PathBuf], time: &str, arguments: &Arguments) {
    let is_held_out = |apk: &&PathBuf| arguments.held_out.contains(&name(apk));
    let (held_out, rest): (Vec<_>, Vec<_>) = apks.iter().partition(is_held_out);
    for (title, apks) in [("Apps", rest), ("Held out", held_out)] {
        if apks.is_empty() {
            continue;
        }
        println!(
            "\n| {title} | Methods: time travel | restart | random | Crashes: time travel | restart | random |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|");
        let mut rows = Vec::new();
        for apk in apks {
            match compare_on(apk, time, arguments.seeds) {
                Ok(row @ [(a, x), (b, y), (c, z)]) => {
                    println!("| {} | {a} | {b} | {c} | {x} | {y} | {z} |", name(apk));
                    rows.push(row);
                }
                Err(why) => println!("| {}: {why} | | | | | | |", name(apk)),
            }
        }
        let [a, b] = [0, 1].map(|at| median(rows.iter().map(|row| row[at].0 / row[2].0).collect()));
        let [x, y, z] = [0, 1, 2].map(|at| rows.iter().map(|row| row[at].1).sum::<usize>());
        println!("| Median against random, and totals | {a:.2} | {b:.2} | 1 | {x} | {y} | {z} |");
    }
}

/// Compares the time to each crash that plain campaigns find with that of one given its stack.
fn target(apk: &Path, time: &str, seeds: u32) {
    let run = |seed, stack: Option<&Path>| {
        let folder = tempfile::tempdir().unwrap();
        let mut command = campaign(apk, folder.path(), time, seed);
        command.args(stack.iter().flat_map(|it| [Path::new("--target"), it]));
        object(command.args(["--minimize-time=0.001", "--replays=1"]))
    };
    let plain: Vec<_> = (1..=seeds).map(|seed| run(seed, None)).collect();
    let mut seen = BTreeSet::new();
    println!("| Crash | Plain | With its stack | Sooner |\n|---|--:|--:|--:|");
    for found in plain.iter().flat_map(|result| crashes(result, "crashes")) {
        let crash = &found["crash"];
        if !seen.insert(crash["signature"].to_string()) {
            continue;
        }
        let frames = crashes(crash, "frames").map(|it| format!("\n\tat {}", it.as_str().unwrap()));
        let stack = tempfile::NamedTempFile::new().unwrap();
        let exception = crash["exception"].as_str().unwrap();
        fs::write(&stack, format!("{exception}{}", String::from_iter(frames))).unwrap();
        // A campaign that misses it counts with all its time, so the figure is a lower bound.
        let seconds = |result: &Value| {
            let mut all = crashes(result, "crashes").chain(crashes(result, "unconfirmed"));
            let same = all.find(|it| it["crash"]["signature"] == crash["signature"]);
            number(same.map_or(&result["duration_ms"], |it| &it["first_ms"])) / 1000.0
        };
        let without = median(plain.iter().map(seconds).collect());
        let signature = &crash["signature"];
        let aimed = Vec::from_iter((1..=seeds).map(|seed| run(seed, Some(stack.path()))));
        if let Some(error) = aimed.iter().find_map(|it| it["error"].as_str()) {
            println!("| {signature} | {without:.1} s | {error} | |");
            continue;
        }
        let with = median(aimed.iter().map(seconds).collect());
        println!(
            "| {signature} | {without:.1} s | {with:.1} s | {:.1} |",
            without / with
        );
    }
}

/// Prints the speed and the memory of one long campaign, at every sixth line of its status.
fn soak(apk: &Path, time: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = campaign(apk, folder.path(), time, 1);
    let command = command.args(["--minimize-time=0.001", "--replays=1"]);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let id = child.id().to_string();
    // Mapped files are left out: the system can take them back, and counts each mapping apart.
    let held = |ids: &str| {
        ids.split_whitespace()
            .map(|id| megabytes(id, "RssAnon:"))
            .sum::<u64>()
    };
    let status = |line: String| {
        let (seconds, rest) = line.split_once(" s, ")?;
        Some((
            seconds.parse::<f64>().ok()?,
            rest.split(' ').next()?.parse::<f64>().ok()?,
        ))
    };
    println!("| Second | Inputs a second | Reprise | Simulator |\n|--:|--:|--:|--:|");
    let mut before = (0.0, 0.0);
    let lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok);
    for (seconds, inputs) in lines.filter_map(status).skip(5).step_by(6) {
        let rate = (inputs - before.1) / (seconds - before.0);
        let [own, simulator] = [held(&id), held(&children(&id))];
        println!("| {seconds} | {rate:.0} | {own} MB | {simulator} MB |");
        before = (seconds, inputs);
    }
    child.wait().unwrap();
}

fn main() {
    let arguments = Arguments::parse();
    let mut apks = Vec::new();
    arguments
        .apps
        .iter()
        .for_each(|it| find_apks(it, &mut apks));
    apks.extend(arguments.apps.is_empty().then(|| support::app("apidemos")));
    assert!(!apks.is_empty(), "there is no APK in {:?}", arguments.apps);
    apks.sort();
    let time = |usual| arguments.time.as_deref().unwrap_or(usual);
    match arguments.what {
        What::Speed => speed(&apks, time("30s")),
        What::Compare => compare(&apks, time("5m"), &arguments),
        What::Target => target(&apks[0], time("10m"), arguments.seeds),
        What::Soak => soak(&apks[0], time("30m")),
    }
}
