//! What the benchmarks share: finding apps, and running commands that may fail.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::finish;

/// Adds `path` if it is an APK, or else those under it.
pub fn find_apks(path: &Path, found: &mut Vec<PathBuf>) {
    if path.is_dir() {
        fs::read_dir(path)
            .unwrap()
            .for_each(|entry| find_apks(&entry.unwrap().path(), found));
    } else if path.extension().is_some_and(|extension| extension == "apk") {
        found.push(path.to_owned());
    }
}

/// The command's object; one that could not run has only `error` and `help`.
pub fn object(command: &mut Command) -> Value {
    let output = finish(command.arg("--json"));
    let broken = |_| serde_json::json!({"error": format!("reprise ended with {}", output.status)});
    serde_json::from_slice(&output.stdout).unwrap_or_else(broken)
}
