//! Finds outside tools, other people's apps and our fixtures, fetching or building them on first use.
//!
//! The work is done by `scripts/`, so that a developer can run any step by hand. What cannot be
//! installed fails the test with the script's message; nothing is skipped.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A path inside the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = finish(command);
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let status = output.status;
    assert!(status.success(), "{command:?}: {status}\n{stdout}{stderr}");
    stdout
}

/// Runs a command to its end, whatever its status.
#[track_caller]
pub fn finish(command: &mut Command) -> Output {
    match command.output() {
        Ok(output) => output,
        Err(error) => panic!("cannot run {command:?}: {error}; scripts/test installs the tools"),
    }
}

#[track_caller]
fn path_from(script: &str, argument: &str) -> PathBuf {
    run(Command::new(project(script)).arg(argument))
        .trim_end()
        .into()
}

/// The path of anything that `scripts/tool` lists.
#[track_caller]
pub fn tool_path(name: &str) -> PathBuf {
    path_from("scripts/tool", name)
}

/// A command for a program that `scripts/tool` lists, such as `baksmali` or `art-verify`.
#[track_caller]
pub fn tool(name: &str) -> Command {
    Command::new(tool_path(name))
}

/// The names of the real apps in `tests/tools/apps.tsv`.
pub fn app_names() -> impl Iterator<Item = &'static str> {
    let rows = include_str!("../tools/apps.tsv").lines().skip(1);
    rows.filter_map(|row| row.split('\t').next())
}

/// The APK of a real app, by its name in `tests/tools/apps.tsv`.
#[track_caller]
pub fn app(name: &str) -> PathBuf {
    tool_path(&format!("app/{name}"))
}

/// A built test app.
pub struct Fixture {
    /// The unsigned APK. An R8 build has `mapping.txt` beside it.
    pub apk: PathBuf,
    /// The flow that drives it.
    pub flow: PathBuf,
}

/// Builds `fixtures/NAME`; `"NAME:VARIANT"` first applies `variants/VARIANT.patch`.
#[track_caller]
pub fn fixture(name: &str) -> Fixture {
    let folder = name.split_once(':').map_or(name, |(folder, _)| folder);
    Fixture {
        apk: path_from("scripts/build-fixture", name),
        flow: project("fixtures").join(folder).join("flow.yaml"),
    }
}
