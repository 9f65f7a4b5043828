//! Prints the tables of docs/concolic.md.
//!
//! `cargo bench --bench concolic [-- structures|savings|outside]...`

#[path = "../tests/support/tools.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod tools;

use std::path::PathBuf;

use reprise::concolic::unit::{Harness, Unit};
use reprise::concolic::{Findings, Optimisation, Options};
use reprise::device::simulator::{self, Simulator};
use reprise::session::Cache;

const DRIVERS: [&str; 6] = [
    "SortedList.drive",
    "DoublyLinkedList.drive",
    "HashTable.drive",
    "RedBlackTree.drive",
    "Sorts.driveQuick",
    "Sorts.driveHeap",
];

/// Methods of the apps in `tests/tools/apps.tsv`.
const OUTSIDE: [(&str, &str); 7] = [
    ("atx", "okhttp3.internal.http.StatusLine.parse"),
    ("atx", "okhttp3.internal.Util.decodeIpv4Suffix"),
    ("atx", "okhttp3.HttpUrl.Builder.schemeDelimiterOffset"),
    ("atx", "okio.Utf8.size(String, int, int)"),
    (
        "stfservice",
        "com.google.protobuf.Utf8.SafeProcessor.partialIsValidUtf8(int, byte[], int, int)",
    ),
    (
        "stfservice",
        "com.google.protobuf.CodedOutputStream.computeUInt64SizeNoTag",
    ),
    (
        "stfservice",
        "kotlin.internal.ProgressionUtilKt.getProgressionLastElement(int, int, int)",
    ),
];
const SEEDS: u64 = 3;

struct Bench {
    cache: Cache,
    device: Simulator,
}

impl Bench {
    fn explore(
        &mut self,
        apk: PathBuf,
        method: &str,
        seed: Option<u64>,
        options: Options,
    ) -> Findings {
        let harness = Harness::new(&self.cache, &[apk], &|_| {}).unwrap();
        // Outside methods reject bad input by throwing, and only their coverage is measured.
        let allowed = if DRIVERS.contains(&method) {
            Vec::new()
        } else {
            vec!["Throwable".into()]
        };
        let unit = Unit {
            method: method.into(),
            allowed,
            steps: Unit::STEPS,
            seed,
            audits: false,
        };
        let options = Options {
            keeps_going: true,
            ..options
        };
        unit.explore(
            &mut self.device,
            &self.cache,
            &harness,
            &options,
            &mut |_, _| {},
        )
        .unwrap()
    }

    fn structure(&mut self, driver: &str, without: &[Optimisation]) -> Findings {
        let options = Options {
            runs: 5000,
            without: without.to_vec(),
            ..Options::default()
        };
        self.explore(tools::fixture("concolic").apk, driver, None, options)
    }

    fn structures(&mut self) {
        println!(
            "| Driver | Runs | Complete | Bug found in run | Branches | Queries to z3 | Runs a second |\n|---|--:|---|--:|--:|--:|--:|"
        );
        for driver in DRIVERS {
            let found = self.structure(driver, &[]);
            let methods = found
                .coverage
                .iter()
                .filter(|it| !it.method.contains(".verify("));
            let (covered, all) =
                methods.fold((0, 0), |sum, it| (sum.0 + it.covered, sum.1 + it.branches));
            let z3 = found.statistics.z3_calls;
            let rate = f64::from(found.runs) / found.duration.as_secs_f64();
            let bug = found
                .failures
                .first()
                .map_or("none".into(), |it| it.run.to_string());
            println!(
                "| `{driver}` | {} | {} | {bug} | {covered}/{all} | {z3} | {rate:.0} |",
                found.runs,
                found.is_complete()
            );
        }
    }

    fn savings(&mut self) {
        use Optimisation::{Contradiction, Duplicates, Slicing};
        println!(
            "| Driver | None | + contradiction | + duplicates | + slicing |\n|---|--:|--:|--:|--:|"
        );
        for driver in DRIVERS {
            let cells = [0, 1, 2, 3].map(|kept| {
                let statistics = self
                    .structure(driver, &[Contradiction, Duplicates, Slicing][kept..])
                    .statistics;
                format!("{} ({})", statistics.solver_calls, statistics.constraints)
            });
            println!("| `{driver}` | {} |", cells.join(" | "));
        }
    }

    fn outside(&mut self) {
        println!(
            "| Method | Runs | Branches | Solved | Random, {SEEDS} seeds |\n|---|--:|--:|--:|--:|"
        );
        for (app, method) in OUTSIDE {
            let solved = self.explore(tools::app(app), method, None, Options::default());
            let mut all = vec![];
            for seed in 0..SEEDS {
                let options = Options {
                    runs: solved.runs,
                    ..Options::default()
                };
                all.push(self.explore(tools::app(app), method, Some(seed), options));
            }
            let covered = |found: &Findings| {
                found
                    .coverage
                    .iter()
                    .map(|it| it.covered)
                    .sum::<usize>()
                    .to_string()
            };
            let reached = all.iter().chain([&solved]).flat_map(|it| &it.coverage);
            let reached: std::collections::BTreeMap<_, _> =
                reached.map(|it| (&it.method, it.branches)).collect();
            let (branches, random) = (
                reached.values().sum::<usize>(),
                all.iter().map(covered).collect::<Vec<_>>(),
            );
            println!(
                "| `{method}` | {} | {branches} | {} | {} |",
                solved.runs,
                covered(&solved),
                random.join(", ")
            );
        }
    }
}

fn main() {
    let cache = Cache::for_user().unwrap();
    let device = Simulator::start(simulator::Options::new(cache.root())).unwrap();
    let mut bench = Bench { cache, device };
    let chosen: Vec<_> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    let is_chosen = |table: &str| chosen.is_empty() || chosen.iter().any(|it| it == table);
    if is_chosen("structures") {
        bench.structures();
    }
    if is_chosen("savings") {
        bench.savings();
    }
    if is_chosen("outside") {
        bench.outside();
    }
}
