//! Measures `reprise instrument` beside dexlib2, the library that other Android rewriters build on.
//!
//! Both run as whole processes under GNU time, in turns. The comparison favours dexlib2: it only
//! reads and writes the DEX files, while Reprise also rewrites them, and packs and signs an APK.

#[path = "../tests/support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use support::{app, project, run, tool_path};

const RUNS: usize = 5;

struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn measure(command: &Command, scratch: &Path) -> Cost {
    let report = scratch.join("peak");
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "-o"]).arg(&report);
    timed.arg(command.get_program()).args(command.get_args());
    timed
        .env("REPRISE_CACHE", scratch)
        .env("REPRISE_CONFIG", scratch);
    let started = Instant::now();
    run(&mut timed);
    let seconds = started.elapsed().as_secs_f64();
    let kilobytes: f64 = std::fs::read_to_string(report)
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    Cost {
        seconds,
        megabytes: kilobytes / 1024.0,
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let scratch = scratch.path();
    let class_path = format!(
        "{}/*:{}",
        tool_path("jars/smali").display(),
        scratch.display()
    );
    let mut javac = Command::new("javac");
    javac
        .args(["-Xlint:all", "-Werror", "-cp", &class_path, "-d"])
        .arg(scratch);
    run(javac.arg(project("benches/DexlibCopy.java")));

    println!("| App | Reprise | dexlib2 | Times faster | Reprise | dexlib2 | Times smaller |");
    println!("|---|---|---|---|---|---|---|");
    for name in ["apidemos", "espresso-server"] {
        let apk = app(name);
        let mut ours = Command::new(env!("CARGO_BIN_EXE_reprise"));
        ours.arg("instrument")
            .arg(&apk)
            .arg("-o")
            .arg(scratch.join("out.apk"));
        let mut theirs = Command::new("java");
        theirs
            .args(["-cp", &class_path, "DexlibCopy"])
            .arg(&apk)
            .arg(scratch);

        // The first round makes the signing key and warms the page cache, and is not counted.
        let mut rounds: Vec<_> = (0..=RUNS)
            .map(|_| [&ours, &theirs].map(|it| measure(it, scratch)))
            .collect();
        rounds.remove(0);
        let [our_time, their_time] =
            [0, 1].map(|side| median(rounds.iter().map(|round| round[side].seconds)));
        let [our_peak, their_peak] =
            [0, 1].map(|side| median(rounds.iter().map(|round| round[side].megabytes)));
        let (faster, smaller) = (their_time / our_time, their_peak / our_peak);
        println!(
            "| {name} | {our_time:.2} s | {their_time:.2} s | {faster:.1} \
             | {our_peak:.0} MB | {their_peak:.0} MB | {smaller:.1} |"
        );
    }
}
