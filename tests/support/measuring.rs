//! What the benchmarks share: finding apps, running commands that may fail, and watching them.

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

/// The ids of a process's children, with spaces between them.
pub fn children(pid: &str) -> String {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter();
    (threads.flatten().flatten())
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect()
}

/// A size from a process's status in `/proc`. Zero for a process that has gone.
pub fn megabytes(pid: &str, key: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let mut words = status.split_whitespace().skip_while(|word| *word != key);
    words
        .nth(1)
        .map_or(0, |it| it.parse::<u64>().unwrap() >> 10)
}
