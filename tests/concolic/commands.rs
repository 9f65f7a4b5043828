//! Unit mode as a user meets it: the command, its files and its refusals.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{finish, fixture, json, reprise, run, tool_path};

fn concolic(input: &Path, method: &str, output: &Path) -> Command {
    let mut command = reprise();
    command
        .arg("concolic")
        .arg(input)
        .args(["--method", method, "-o"])
        .arg(output);
    command
}

#[test]
fn cutes_example_fails_within_ten_runs_and_every_run_replays() {
    let (apk, folder) = (fixture("concolic").apk, tempfile::tempdir().unwrap());
    let (passed, result) = json(
        concolic(&apk, "fixture.concolic.Cute.testme", folder.path()).args([
            "-i",
            "10",
            "--keep-going",
        ]),
    );
    assert!(
        !passed && result["complete"] == true && result["runs"] == 5,
        "{result:#}"
    );
    let failure = &result["failures"][0];
    let x: i32 = failure["inputs"]["x"].as_str().unwrap().parse().unwrap();
    assert_eq!(
        failure["inputs"]["p"],
        format!("Cell{{next: p, v: {}}}", x.wrapping_mul(2).wrapping_add(1))
    );

    let trace = failure["trace"].as_str().unwrap();
    let (passed, replay) = json(
        reprise()
            .args(["replay", trace, "--expect", "crash", "--apk"])
            .arg(&apk),
    );
    assert!(
        passed && replay["runs"][0]["verdict"] == "faithful",
        "{replay:#}"
    );
    let (passed, replay) = json(
        reprise()
            .arg("replay")
            .arg(folder.path().join(format!("runs/{}.trace", failure["run"]))),
    );
    assert!(
        passed && replay["runs"][0]["crash"]["exception"] == "java.lang.AssertionError",
        "{replay:#}"
    );
}

#[test]
fn a_jars_assertion_fails_and_so_does_the_junit_test_written_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let here = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(folder.path());
        command
    };
    let source = "class Sum { private long total;\
        void add(char[] digits, String unit) { assert digits.length != 2 || !unit.equals(\"\\\"\\n\") || total != digits[1] + 9L; } }";
    fs::write(folder.path().join("Sum.java"), source).unwrap();
    run(here("javac").args(["--release", "8", "Sum.java"]));
    run(here("jar").args(["cf", "sum.jar", "Sum.class"]));
    let (passed, result) =
        json(concolic(&folder.path().join("sum.jar"), "Sum.add", folder.path()).arg("--junit"));
    assert!(
        !passed && result["failures"][0]["crash"]["exception"] == "java.lang.AssertionError",
        "{result:#}"
    );

    let class_path = format!(".:{}/*", tool_path("jars/junit").display());
    run(here("javac").args(["-cp", &class_path, "ConcolicTest.java"]));
    let junit = finish(here("java").args([
        "-ea",
        "-cp",
        &class_path,
        "org.junit.runner.JUnitCore",
        "ConcolicTest",
    ]));
    let report = String::from_utf8_lossy(&junit.stdout);
    assert!(
        report.contains("java.lang.AssertionError\n\tat Sum.add"),
        "{report}"
    );
}

#[test]
fn bad_input_is_refused_with_its_cause_and_the_way_out() {
    let (apk, folder) = (fixture("concolic").apk, tempfile::tempdir().unwrap());
    let output = folder.path().join("out");
    let refusal = |command: &mut Command, expected: &[&str]| {
        let ended = finish(command);
        let words = String::from_utf8_lossy(&ended.stderr);
        assert!(
            ended.status.code() == Some(2) && expected.iter().all(|it| words.contains(it)),
            "{words}"
        );
    };
    refusal(
        &mut concolic(&apk, "fixture.concolic.Cute.testMe", &output),
        &["no method", "Cute.testme(fixture.concolic.Cute$Cell, int)"],
    );
    refusal(
        &mut concolic(&apk, "Language.parse", &output),
        &["overloaded", "parse(char)", "parse(java.lang.String)"],
    );
    refusal(
        &mut concolic(&apk, "Language.Shape.corners", &output),
        &["abstract", "driver"],
    );
    refusal(
        concolic(&apk, "Cute.testme", &output).env("REPRISE_Z3", folder.path().join("z3")),
        &["apt install z3"],
    );
    refusal(
        reprise().arg("concolic").arg(&apk).arg("-o").arg(&output),
        &["--method"],
    );
    for name in ["broken.dex", "broken.jar"] {
        fs::write(folder.path().join(name), "not code").unwrap();
        refusal(
            &mut concolic(&folder.path().join(name), "A.b", &output),
            &["cannot read", name],
        );
    }
    assert!(!output.exists());
}
