//! Trace mode: from a recording in which nothing goes wrong to the crashes behind its values.

use crate::support::{fixture, json, reprise};

/// The messages of the fixture's crashes.
const GATES: [&str; 7] = [
    "accelerometer",
    "broadcast",
    "clock",
    "code",
    "extra",
    "geofence",
    "random",
];

#[test]
fn every_gate_is_passed_and_fuzzing_for_as_long_misses_them() {
    let (recording, folder) = (fixture("concolic").record(), tempfile::tempdir().unwrap());
    assert_eq!(recording.trace().crash(), None);
    let mut command = reprise();
    command
        .arg("concolic")
        .arg(recording.path())
        .arg("-o")
        .arg(folder.path());
    let (_, result) = json(command.args(["--keep-going", "-i", "27", "--solver-time", "120"]));
    let failures = result["failures"].as_array().unwrap();
    let mut messages: Vec<_> = failures
        .iter()
        .map(|it| it["crash"]["message"].as_str().unwrap())
        .collect();
    messages.sort_unstable();
    assert_eq!(messages, GATES, "{}", result["gaps"]);

    let code = failures
        .iter()
        .find(|it| it["crash"]["message"] == "code")
        .unwrap();
    let (passed, replay) = json(reprise().args([
        "replay",
        code["trace"].as_str().unwrap(),
        "--expect",
        "crash",
    ]));
    assert!(
        passed && replay["runs"][0]["verdict"] == "faithful",
        "{replay:#}"
    );

    let time = format!(
        "{}s",
        result["duration_ms"].as_u64().unwrap().div_ceil(1000)
    );
    let found = fuzz(&folder.path().join("fuzz"), &["--time", &time]);
    assert!(
        !found.iter().any(|it| GATES.contains(&it.as_str())),
        "{found:?}"
    );
}

#[test]
fn a_stalled_campaign_calls_the_solver() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("stack.txt");
    let stack = "java.lang.IllegalStateException: random\n\tat fixture.concolic.GatesActivity.draw(GatesActivity.java)\n";
    std::fs::write(&target, stack).unwrap();
    let options = [
        "--concolic",
        "--time",
        "5m",
        "--target",
        target.to_str().unwrap(),
    ];
    let found = fuzz(&folder.path().join("out"), &options);
    assert!(
        found.iter().any(|it| GATES.contains(&it.as_str())),
        "{found:?}"
    );
}

/// The messages of the crashes that a campaign finds.
fn fuzz(folder: &std::path::Path, options: &[&str]) -> Vec<String> {
    let mut command = reprise();
    command
        .arg("fuzz")
        .arg(fixture("concolic").apk)
        .arg("-o")
        .arg(folder);
    let (_, result) = json(
        command
            .args(["--seed", "1", "--minimize-time", "1s", "--replays", "1"])
            .args(options),
    );
    assert!(result["inputs"].as_u64().unwrap() > 0, "{result:#}");
    let crashes = result["crashes"].as_array().unwrap().iter();
    crashes
        .map(|it| it["crash"]["message"].as_str().unwrap().to_owned())
        .collect()
}
