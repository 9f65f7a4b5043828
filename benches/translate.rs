//! Measures the DEX-to-JVM translator beside dex2jar, from an APK to a jar, each as a whole process.

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use reprise::apk::Apk;
use support::{app, fixture, run, tool_path};

const RUNS: usize = 3;

fn translate(apk: &str, jar: &str) {
    let files = Apk::open(apk).unwrap().dex_files().unwrap();
    let translation = reprise::jvm::translate(&files).unwrap();
    assert!(translation.failures.is_empty());
    let jar = BufWriter::new(File::create(jar).unwrap());
    translation.write_jar(jar).unwrap();
}

fn median_seconds(command: &mut Command) -> f64 {
    let mut seconds = [0.0; RUNS].map(|_| {
        let started = Instant::now();
        run(command);
        started.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    seconds[RUNS / 2]
}

fn compare(name: &str, apk: &Path, jar: &Path) {
    let mut ours = Command::new(std::env::current_exe().unwrap());
    ours.arg("translate").args([apk, jar]);
    let mut theirs = Command::new("java");
    theirs.arg("-cp").arg(tool_path("jars/dex2jar").join("*"));
    theirs.args(["com.googlecode.dex2jar.tools.Dex2jarCmd", "--force", "-o"]);
    theirs.args([jar, apk]).current_dir(jar.parent().unwrap());
    let [ours, theirs] = [&mut ours, &mut theirs].map(median_seconds);
    println!(
        "| {name} | {ours:.2} s | {theirs:.1} s | {:.0} |",
        theirs / ours
    );
}

fn main() {
    if let [_, command, apk, jar] = &std::env::args().collect::<Vec<_>>()[..]
        && command == "translate"
    {
        return translate(apk, jar);
    }
    let scratch = tempfile::tempdir().unwrap();
    let jar = scratch.path().join("out.jar");
    println!("| App | Reprise | dex2jar | Times faster |\n|---|---|---|---|");
    for name in ["modern", "modern:release"] {
        compare(name, &fixture(name).apk, &jar);
    }
    compare("apidemos", &app("apidemos"), &jar);
}
