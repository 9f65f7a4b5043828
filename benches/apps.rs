//! The app benchmark: how well Reprise does on any folder of APKs.
//!
//! Each app is instrumented, verified on ART, recorded under the monkey and replayed, all through
//! the `reprise` program. Screens and tasks are counted so that an app stuck on one dialog shows.
//!
//!     cargo bench --bench apps -- FOLDER [--events 300] [--seeds 3] [--times 5] [--keep DIR]

#[path = "../tests/support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use reprise::trace::{Ending, Life, Part, Record, TaskKind, Trace};
use serde_json::Value;
use support::{find_apks, finish, object, reprise, tool};

#[derive(Parser)]
struct Arguments {
    /// APKs, or folders to search for them
    apps: Vec<PathBuf>,
    /// Monkey events in each recording
    #[arg(long, default_value_t = 300)]
    events: u32,
    /// Recordings of each app, with the seeds 1 to N
    #[arg(long, default_value_t = 3)]
    seeds: u32,
    /// Replays of each recording
    #[arg(long, default_value_t = 5)]
    times: u32,
    /// The device
    #[arg(short, default_value = "sim")]
    serial: String,
    /// Keep each recording here, with its first replay that diverged
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// What is found out about one app, over all its seeds.
#[derive(Default)]
struct Row {
    art: &'static str,
    /// Recordings that took every event.
    whole: u32,
    recordings: u32,
    /// Recordings whose replays were all faithful.
    faithful: u32,
    screens: BTreeSet<BTreeSet<String>>,
    inputs: u64,
    tasks: u64,
    notes: BTreeSet<String>,
    /// Entries of the schedule, the bytes that they take, and the bytes of the whole files.
    sizes: [u64; 3],
}

/// Whether the instrumented app has a hard failure that the original lacks.
fn verify(original: &Path, instrumented: &Path) -> &'static str {
    let failures = |apk: &Path| {
        let output = finish(tool("art-verify").arg(apk));
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "art-verify: {}",
            output.status
        );
        let report = String::from_utf8_lossy(&output.stdout).into_owned();
        let failed = report.lines().filter_map(|line| line.strip_prefix("HARD "));
        failed
            .filter_map(|line| line.split(':').next().map(String::from))
            .collect::<BTreeSet<_>>()
    };
    let after = failures(instrumented);
    if after.is_empty() || after.is_subset(&failures(original)) {
        "ok"
    } else {
        "FAILS"
    }
}

/// The screens at a trace's checkpoints. Two are the same if they have the same windows and the
/// same kinds of view, whatever their text and however many rows their lists have.
fn screens(trace: &Trace) -> impl Iterator<Item = BTreeSet<String>> {
    let kind = |line: &str| {
        let words = line.split_whitespace().take(2);
        words
            .take_while(|word| *word != "at" && !word.starts_with('"'))
            .collect::<String>()
    };
    let views = trace
        .lives
        .iter()
        .flat_map(Life::checkpoints)
        .map(|checkpoint| checkpoint.part(Part::Views));
    views
        .filter(|views| !views.is_empty())
        .map(move |views| views.lines().map(kind).collect())
}

/// What the schedule, with its names and edges, adds to a file that holds nothing else.
fn schedule_bytes(mut trace: Trace) -> u64 {
    let size = |trace: &Trace| {
        let file = tempfile::NamedTempFile::new().unwrap();
        trace.write(file.path()).unwrap();
        fs::metadata(file.path()).unwrap().len()
    };
    for life in &mut trace.lives {
        life.records.retain_mut(|record| match record {
            Record::Start(start) if start.kind == TaskKind::Input => {
                start.payload = Default::default();
                true
            }
            Record::Name(_) | Record::Edge(_) => true,
            other => other.is_scheduled(),
        });
    }
    let with = size(&trace);
    trace.lives.iter_mut().for_each(|life| life.records.clear());
    with - size(&trace)
}

impl Row {
    fn measure(apk: &Path, name: &str, folder: &Path, arguments: &Arguments) -> Self {
        let mut row = Self {
            art: "-",
            ..Self::default()
        };
        let instrumented = tempfile::Builder::new()
            .suffix(".apk")
            .tempfile()
            .unwrap()
            .into_temp_path();
        if row.note(
            &object(
                reprise()
                    .arg("instrument")
                    .arg(apk)
                    .arg("-o")
                    .arg(&instrumented),
            )["error"],
        ) {
            return row;
        }
        row.art = verify(apk, &instrumented);
        for seed in 1..=arguments.seeds {
            row.record_and_replay(
                apk,
                &folder.join(format!("{name}-{seed}.trace")),
                seed,
                arguments,
            );
        }
        row
    }

    fn record_and_replay(&mut self, apk: &Path, path: &Path, seed: u32, arguments: &Arguments) {
        let mut record = reprise();
        record
            .arg("record")
            .arg(apk)
            .arg("-o")
            .arg(path)
            .args(["-s", &arguments.serial]);
        let recorded = object(record.args([
            format!("--monkey={}", arguments.events),
            format!("--seed={seed}"),
        ]));
        if self.note(&recorded["error"]) {
            return;
        }
        let trace = Trace::read(path).unwrap();
        let summary = trace.summary();
        let fault = trace
            .lives
            .iter()
            .find_map(Life::fault)
            .map(|fault| format!("runtime fault: {}", fault.detail));
        let cut_short = match (&summary.crash, &summary.ending) {
            (Some(crash), _) => Some(format!("crash: {crash}")),
            (None, Ending::Finished) => fault,
            (None, ending) => Some(ending.to_string()),
        };
        self.whole += u32::from(!self.note(&cut_short.into()));
        self.recordings += 1;
        self.screens.extend(screens(&trace));
        self.inputs += summary.inputs;
        self.tasks += summary.tasks;
        self.sizes[0] += summary.schedule_entries;
        self.sizes[1] += schedule_bytes(trace);
        self.sizes[2] += fs::metadata(path).unwrap().len();

        let mut replay = reprise();
        replay
            .arg("replay")
            .arg(path)
            .arg("-o")
            .arg(path.with_extension("replay.trace"));
        let replayed = object(replay.args([
            "-s",
            &arguments.serial,
            &format!("--times={}", arguments.times),
        ]));
        let unfaithful = replayed["runs"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|run| run["verdict"] != "faithful");
        let words = unfaithful.map(|run| {
            format!(
                "seed {seed}: {}",
                run["divergence"].as_str().unwrap_or("not strict")
            )
        });
        self.faithful += u32::from(!self.note(&replayed["error"]) && !self.note(&words.into()));
    }

    /// Keeps the first line of `words`, and says whether there were any.
    fn note(&mut self, words: &Value) -> bool {
        let line = words.as_str().and_then(|words| words.lines().next());
        self.notes.extend(line.map(|line| {
            line.chars()
                .take(300)
                .collect::<String>()
                .replace('|', "\\|")
        }));
        line.is_some()
    }
}

fn main() {
    let arguments = Arguments::parse();
    let mut apks = Vec::new();
    arguments
        .apps
        .iter()
        .for_each(|path| find_apks(path, &mut apks));
    if arguments.apps.is_empty() {
        apks.extend(support::app_names().map(support::app));
    }
    assert!(!apks.is_empty(), "there is no APK in {:?}", arguments.apps);
    apks.sort();
    let scratch = tempfile::tempdir().unwrap();
    let folder = arguments.keep.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(folder).unwrap();

    let Arguments {
        events,
        seeds,
        times,
        ..
    } = arguments;
    println!(
        "| App | ART | Took {events} events | Screens | Inputs | Tasks | Faithful {times} of {times} | Notes |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|---|");
    let (mut whole, mut recordings, mut faithful, mut sizes) = (0, 0, 0, [0; 3]);
    for apk in &apks {
        let name = apk.file_stem().unwrap().to_string_lossy();
        let row = Row::measure(apk, &name, folder, &arguments);
        let Row {
            art, inputs, tasks, ..
        } = row;
        let (screens, notes) = (row.screens.len(), Vec::from_iter(row.notes).join("; "));
        println!(
            "| {name} | {art} | {}/{seeds} | {screens} | {inputs} | {tasks} | {}/{} | {notes} |",
            row.whole, row.faithful, row.recordings
        );
        whole += u32::from(row.whole > 0);
        recordings += row.recordings;
        faithful += row.faithful;
        sizes = std::array::from_fn(|index| sizes[index] + row.sizes[index]);
    }
    println!(
        "\n{whole} of {} apps took {events} events with at least one seed.",
        apks.len()
    );
    println!("{faithful} of {recordings} recordings replayed faithfully {times} times of {times}.");
    let [entries, schedule, files] = sizes.map(|size| size as f64);
    println!(
        "{entries} schedule entries took {:.2} bytes each; the whole files took {:.2} for each.",
        schedule / entries,
        files / entries
    );
}
