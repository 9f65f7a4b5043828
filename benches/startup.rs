//! Times the simulator from nothing, and from a dead process, to the app's first drawn activity.
//!
//! `cargo bench --bench startup [-- PROGRAM ARGUMENT...]` also runs another simulator between
//! ours, to compare under the same load. It gets the APK as its last argument, and must print
//! `launch_ms=N` for its own cold start.

#[path = "../tests/support/tools.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod tools;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use reprise::device::simulator::{Options, Simulator};
use reprise::device::{App, Device};

const COLD_STARTS: usize = 5;
const RESTARTS: usize = 20;

fn main() {
    let other: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let cache = env::var_os("REPRISE_CACHE").map(PathBuf::from);
    let options = Options::new(cache.unwrap_or_else(|| dirs::cache_dir().unwrap().join("reprise")));
    let app = App {
        package: "fixture.system".into(),
        apks: vec![tools::fixture("system").apk],
    };

    let [mut cold, mut first, mut later, mut others] = [const { Vec::new() }; 4];
    // The first round fills the caches, and is not counted.
    for round in 0..=COLD_STARTS {
        let start = Instant::now();
        let mut device = Simulator::start(options.clone()).unwrap();
        launch(&mut device, &app);
        cold.push(start.elapsed());
        for restart in 0..RESTARTS {
            let start = Instant::now();
            launch(&mut device, &app);
            if restart == 0 { &mut first } else { &mut later }.push(start.elapsed());
        }
        assert_eq!(device.boots(), 1, "a restart was not warm");
        drop(device);
        others.extend(other_cold_start(&other, &app.apks[0]));
        if round == 0 {
            [cold, first, later, others] = Default::default();
        }
    }

    println!("{:<24}{:>10}{:>10}{:>10}", "ms", "median", "least", "most");
    report("cold start", cold);
    report("first restart", first);
    report("later restarts", later);
    report("the other's cold start", others);
}

/// The fixture opens its socket once its activity has been laid out.
fn launch(device: &mut Simulator, app: &App) {
    device.install(app).unwrap();
    device.launch(None).unwrap();
    let socket = device.connect("fixture", Duration::from_secs(120));
    assert!(socket.unwrap().is_some(), "the app did not start");
}

fn other_cold_start(command: &[String], apk: &Path) -> Option<Duration> {
    let (program, arguments) = command.split_first()?;
    let output = tools::run(Command::new(program).args(arguments).arg(apk));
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
