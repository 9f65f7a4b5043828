//! A folder of traces as a regression suite.

use std::path::Path;

use reprise::trace::Trace;
use serde_json::Value;

use crate::CRASH;
use crate::support::{finish, fixture, reprise};

/// The exit status, each trace's status, and the JUnit report's elements below its cases.
fn suite(folder: &Path, build: &str, more: &[&str]) -> (i32, Vec<String>, Vec<String>) {
    let mut command = reprise();
    command
        .current_dir(folder)
        .args(["replay", ".", "--json", "--junit", "out.xml"]);
    command
        .args(["--expect", "no-crash", "--apk"])
        .arg(fixture(build).apk);
    let output = finish(command.args(more));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    let traces = result["traces"]
        .as_array()
        .unwrap_or_else(|| panic!("{result}"));
    let xml = std::fs::read_to_string(folder.join("out.xml")).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    let within = cases.map(|it| {
        it.first_element_child()
            .map_or("", |it| it.tag_name().name())
            .into()
    });
    let statuses = traces
        .iter()
        .map(|it| it["status"].as_str().unwrap().into());
    (
        output.status.code().unwrap(),
        statuses.collect(),
        within.collect(),
    )
}

#[test]
fn each_trace_is_fixed_still_crashing_or_stale_and_only_followed_ones_are_updated() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().join("sync/late.trace"));
    std::fs::create_dir(folder.join("sync")).unwrap();
    CRASH.write(&path).unwrap();
    let one = |code, status: &str, element: &str| (code, vec![status.into()], vec![element.into()]);
    assert_eq!(
        suite(folder, "notes", &[]),
        one(1, "still crashing", "failure")
    );
    assert_eq!(
        suite(folder, "notes:no-button", &["--update"]),
        one(1, "stale", "failure")
    );
    assert_eq!(Trace::read(&path).unwrap().crash(), CRASH.crash());
    assert_eq!(
        suite(folder, "notes:guard", &["--update"]),
        one(0, "fixed", "")
    );
    let updated = Trace::read(&path).unwrap();
    assert!(updated.crash().is_none() && updated.header.app != CRASH.header.app);

    // The updated trace keeps the order that provoked the crash, and a damaged one stops nothing.
    std::fs::write(folder.join("damaged.trace"), "nonsense").unwrap();
    let (code, statuses, elements) = suite(folder, "notes", &[]);
    assert_eq!(
        (code, statuses),
        (2, vec!["error".into(), "new crash".into()])
    );
    assert_eq!(elements, ["error", "failure"]);
}
