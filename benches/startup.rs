//! Times `reprise replay` from nothing, and from a dead process, to the demo app's first activity.
//!
//! The trace holds only the launch, so each time is an upper bound: it includes the checkpoints
//! and the verdict. `cargo bench --bench startup [-- PROGRAM ARGUMENT...]` also runs another
//! simulator between ours, to compare under the same load. It gets the APK as its last argument,
//! and must print `launch_ms=N` for its own cold start.

#[path = "../tests/support/mod.rs"]
mod support;

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use support::{Fixture, project};

const COLD_STARTS: usize = 5;
const RESTARTS: usize = 10;

fn main() {
    let other: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let flow = tempfile::NamedTempFile::with_suffix(".yaml").unwrap();
    std::fs::write(&flow, "appId: com.example.notes\n---\n- launchApp\n").unwrap();
    let app = Fixture {
        apk: project("fixtures/notes/notes.apk"),
        flow: flow.path().into(),
    };
    let recording = app.record();

    let [mut cold, mut first, mut later, mut others] = [const { Vec::new() }; 4];
    // The first round fills the caches, and is not counted.
    for round in 0..=COLD_STARTS {
        let start = Instant::now();
        recording.replay(1, &[]).assert_all("faithful");
        cold.push(start.elapsed());
        let replays = recording.replay(1 + RESTARTS, &[]);
        replays.assert_all("faithful");
        let restarts = replays.runs[1..].iter().map(|run| &run["duration_ms"]);
        let mut restarts = restarts.map(|time| Duration::from_millis(time.as_u64().unwrap()));
        first.extend(restarts.next());
        later.extend(restarts);
        others.extend(other_cold_start(&other, &app.apk));
        if round == 0 {
            [cold, first, later, others] = Default::default();
        }
    }

    println!("{:<24}{:>10}{:>10}{:>10}", "ms", "median", "least", "most");
    report("a whole replay", cold);
    report("first restart", first);
    report("later restarts", later);
    report("the other's cold start", others);
}

fn other_cold_start(command: &[String], apk: &Path) -> Option<Duration> {
    let (program, arguments) = command.split_first()?;
    let output = support::run(Command::new(program).args(arguments).arg(apk));
    let time = (output.split_whitespace()).find_map(|word| word.strip_prefix("launch_ms="));
    Some(Duration::from_millis(
        time.expect("no launch_ms=N").parse().unwrap(),
    ))
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    if let [least, .., most] = times[..] {
        let [median, least, most] = [times[times.len() / 2], least, most].map(|it| it.as_millis());
        println!("{name:<24}{median:>10}{least:>10}{most:>10}");
    }
}
