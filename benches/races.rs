//! Measures `races`: how the analysis scales or, given APKs, what it finds and what that costs.
//!
//!     cargo bench --bench races
//!     cargo bench --bench races -- APK... [--reports FOLDER] [--wait 3.5] [--keep DIR]

#[path = "../tests/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use reprise::apk::App;
use reprise::device::Key;
use reprise::device::simulator::{self, Simulator};
use reprise::drive::gesture;
use reprise::instrument::Probes;
use reprise::races::synthetic::Synthetic;
use reprise::races::{Options, Race, Search, Subject, Verdict, claims};
use reprise::session::{self, Build, Cache, Driver, Halt, Live, Run};
use reprise::trace::{Mode, Plan};

const SETTLE: Duration = Duration::from_millis(500);

#[derive(Parser)]
struct Arguments {
    /// The apps to record and search
    apps: Vec<PathBuf>,
    /// Also verify FOLDER/NAME/races.csv for each NAME.apk
    #[arg(long, value_name = "FOLDER")]
    reports: Option<PathBuf>,
    /// The seconds for which an app is left to itself, after its start and after the taps
    #[arg(long, default_value_t = 3.5)]
    wait: f32,
    /// Keep each app's trace and races here
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Waits, taps everything on the first screen, waits again if there was anything, and leaves.
#[derive(Clone, Copy)]
struct Tour {
    wait: Duration,
    taps: bool,
}

impl Driver for Tour {
    fn drive(&mut self, app: &mut Live) -> Result<(), Halt> {
        app.launch()?;
        std::thread::sleep(self.wait);
        let screen = app.screen()?;
        let buttons: Vec<_> = screen
            .nodes()
            .into_iter()
            .filter(|it| it.clickable && self.taps)
            .collect();
        for button in &buttons {
            gesture::press(app, button.bounds.centre(), Duration::from_millis(20))?;
            app.settle(SETTLE)?;
        }
        if !buttons.is_empty() {
            std::thread::sleep(self.wait / 3);
        }
        app.input(|device| device.press(Key::BACK))?;
        app.settle(SETTLE).map(drop)
    }
}

fn scaling() {
    println!("| Tasks | Accesses | Analysis | Peak memory of the process |\n|--:|--:|--:|--:|");
    let seconds = [(10_000, 500_000), (100_000, 5_000_000)].map(|(tasks, accesses)| {
        let session = Synthetic::session(tasks, accesses);
        let started = Instant::now();
        assert!(session.analyse() > 0);
        let seconds = started.elapsed().as_secs_f64();
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        println!(
            "| {tasks} | {accesses} | {seconds:.2} s | {} |",
            peak.map_or("unknown", str::trim)
        );
        seconds
    });
    println!(
        "\nThe larger takes {:.1} times as long.",
        seconds[1] / seconds[0]
    );
}

/// The fields with each verdict; a field goes by the gravest of its races.
fn verdicts(races: &[Race]) -> String {
    let mut fields = BTreeMap::new();
    for race in races {
        let name = race.field.rsplit('.').next().unwrap_or_default();
        let verdict = fields.entry(name).or_insert(race.verdict);
        *verdict = race.verdict.min(*verdict);
    }
    let mut by_verdict: BTreeMap<Verdict, Vec<_>> = BTreeMap::new();
    fields
        .into_iter()
        .for_each(|(name, verdict)| by_verdict.entry(verdict).or_default().push(name));
    let lists = by_verdict
        .iter()
        .map(|(verdict, names)| format!("{verdict}: {}", names.join(", ")));
    lists
        .reduce(|all, next| format!("{all}; {next}"))
        .unwrap_or("none".into())
}

/// Times are in replays of the same trace with the same probes.
#[derive(Default)]
struct Cost {
    races: usize,
    flips: f64,
    all_runs: f64,
}

fn row(
    apk: &Path,
    arguments: &Arguments,
    device: &mut Simulator,
    cost: &mut Cost,
) -> Result<String, Box<dyn std::error::Error>> {
    let (cache, name) = (
        Cache::at(support::cache()),
        apk.file_stem().unwrap_or_default(),
    );
    // Recording on the probed build saves making a light one, and gives the same trace.
    let build = Build::probed(
        &cache,
        &App::open(&[apk])?,
        Vec::new(),
        None,
        &[],
        Probes::of_accesses(),
    )?;
    let wait = Duration::from_secs_f32(arguments.wait);
    let mut record = |taps| session::drive(device, &build, |app| Tour { wait, taps }.drive(app));
    let mut trace = record(true)?;
    // A race may have been lost, or a button may be broken.
    for taps in [true, false] {
        if trace.crash().is_some() {
            let again = record(taps)?;
            if again.crash().is_none() {
                trace = again;
            }
        }
    }
    let mut cells = vec![
        if trace.crash().is_some() {
            "crashed"
        } else {
            "passed"
        }
        .to_owned(),
    ];
    let report = arguments
        .reports
        .as_ref()
        .map(|folder| claims::read(&folder.join(name).join("races.csv")));
    for claims in [None].into_iter().chain(report.transpose()?.map(Some)) {
        let suffix = if claims.is_some() {
            "reported.json"
        } else {
            "json"
        };
        let mut search = Search::new(Options {
            claims,
            ..Options::default()
        });
        let mut run = |plan: Plan| {
            session::run(
                device,
                &build,
                Run {
                    plan: Some(plan),
                    ..Run::default()
                },
            )
        };
        let subject = Subject {
            trace: &trace,
            build: &build,
            mode: Mode::Strict,
        };
        let examined = search.examine(subject, &mut run, &mut |_| Ok(()))?;
        examined
            .warnings
            .iter()
            .for_each(|warning| eprintln!("{}: {warning}", name.display()));
        cost.races += examined.verified;
        cost.flips += examined.flips.1.div_duration_f64(examined.replay);
        cost.all_runs += examined.running.div_duration_f64(examined.replay);
        let races = search.finish();
        cells.push(verdicts(&races));
        if let Some(folder) = &arguments.keep {
            trace.write(&folder.join(name).with_extension("trace"))?;
            std::fs::write(
                folder.join(name).with_extension(suffix),
                serde_json::to_vec_pretty(&races)?,
            )?;
        }
    }
    Ok(cells.join(" | "))
}

fn main() {
    let arguments = Arguments::parse();
    if arguments.apps.is_empty() {
        return scaling();
    }
    let mut device = Simulator::start(simulator::Options::new(support::cache())).unwrap();
    let mut cost = Cost::default();
    println!("| App | Recording | Alone | With its report |\n|---|---|---|---|");
    for apk in &arguments.apps {
        let cells =
            row(apk, &arguments, &mut device, &mut cost).unwrap_or_else(|error| error.to_string());
        println!(
            "| {} | {cells} |",
            apk.file_stem().unwrap_or_default().display()
        );
    }
    let [flips, all_runs] = [cost.flips, cost.all_runs].map(|it| it / cost.races as f64);
    println!(
        "\n{} races: {flips:.2} replays each to flip, {all_runs:.2} with controls and proofs.",
        cost.races
    );
}
