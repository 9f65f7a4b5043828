//! `--expect no-crash` tells a fix of the demo's race from a build that only looks different.

mod support;

use std::path::Path;
use std::sync::LazyLock;

use reprise::trace::Trace;
use serde_json::Value;
use support::{Recording, fixture, json, reprise};

/// The result of `reprise demo`, and the trace that it left.
static DEMO: LazyLock<(Value, Trace)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (passed, result) = json(reprise().args(["demo", "-o"]).arg(folder.path()));
    assert!(passed, "{result:#}");
    let trace = Trace::read(result["trace"].as_str().unwrap().as_ref()).unwrap();
    (result, trace)
});

/// Whether the demo's trace passes on a build, and its runs. Several, since luck could pass one.
fn expect_no_crash(build: &str) -> (bool, Vec<Value>) {
    let apk = fixture(build).apk;
    let options = ["--expect", "no-crash", "--apk", apk.to_str().unwrap()];
    let replays = Recording::of(&DEMO.1).replay(3, &options);
    (replays.passed, replays.runs)
}

#[test]
fn the_demo_repeats_a_crash_that_its_inputs_alone_miss() {
    let runs = |key: &str| DEMO.0[key].as_array().unwrap().iter();
    let repeats = |run: &&Value| run["verdict"] == "faithful" && run["crash"] == DEMO.0["crash"];
    assert_eq!(
        DEMO.0["crash"]["exception"],
        "java.lang.NullPointerException"
    );
    assert_eq!(runs("runs").filter(repeats).count(), 10);
    assert!(runs("controls").any(|run| run["crash"].is_null() && run["verdict"] == "diverged"));
}

#[test]
fn show_tells_the_steps_and_the_crash_with_its_source_line() {
    let recording = Recording::of(&DEMO.1);
    let shown = support::run(reprise().arg("show").arg(recording.path()));
    for words in [
        "tap \"Sync\"",
        "s  Back",
        "NotesActivity.showStatus(NotesActivity.java:",
        "posted by",
        "after tap \"Sync\"",
    ] {
        assert!(shown.contains(words), "{words:?} is not in:\n{shown}");
    }
    assert!(
        !shown.contains("reprise"),
        "a generated frame is in:\n{shown}"
    );
}

#[test]
fn a_guard_and_a_cancellation_pass() {
    for build in ["notes:guard", "notes:cancel"] {
        let (passed, runs) = expect_no_crash(build);
        assert!(
            passed && runs.iter().all(|run| run["verdict"] == "followed"),
            "{build}: {runs:?}"
        );
    }
}

#[test]
fn the_unfixed_and_the_refactored_build_still_crash() {
    for build in ["notes", "notes:refactored"] {
        let (passed, runs) = expect_no_crash(build);
        let crashed = |run: &Value| run["crash"]["exception"] == "java.lang.NullPointerException";
        assert!(!passed && runs.iter().all(crashed), "{build}: {runs:?}");
    }
}

#[test]
fn a_build_without_the_button_proves_nothing() {
    let (passed, runs) = expect_no_crash("notes:no-button");
    let is_stale = |run: &Value| run["verdict"] == "inconclusive" && run["crash"].is_null();
    assert!(!passed && runs.iter().all(is_stale), "{runs:?}");
}

#[test]
fn the_crash_is_followed_from_api_35_to_28_and_back() {
    let on_28 = Recording::of(&DEMO.1).replay(2, &["--expect", "crash", "-s", "sim:28"]);
    on_28.assert_all("followed");
    assert_eq!(on_28.output.trace().profile().unwrap().api, 28);
    on_28
        .output
        .replay(2, &["--expect", "crash", "-s", "sim:35"])
        .assert_all("followed");
}

#[test]
fn the_crash_is_followed_from_one_minified_build_to_another() {
    let [first, second] = ["notes:minified", "notes:minified-again"].map(fixture);
    let mapping = |apk: &Path| apk.with_file_name("mapping.txt").display().to_string();
    let recording = first.record_until_crash(&["-s", "sim", "--mapping", &mapping(&first.apk)]);
    assert_eq!(
        recording.trace().crash().unwrap().location(),
        DEMO.1.crash().unwrap().location()
    );
    let (apk, mapping) = (second.apk.to_str().unwrap(), mapping(&second.apk));
    recording
        .replay(
            3,
            &["--expect", "crash", "--apk", apk, "--mapping", &mapping],
        )
        .assert_all("followed");
}
