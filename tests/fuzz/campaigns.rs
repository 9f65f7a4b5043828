//! Whole campaigns, through the program.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use reprise::trace::Trace;
use serde_json::Value;

use crate::support::{Recording, finish, fixture, json, reprise, run};

/// A campaign on one part of the fixture, which only a budget of inputs or a target ends.
fn fuzz(part: &str, folder: &Path, options: &[&str]) -> Command {
    let (maze, mut command) = (fixture("maze"), reprise());
    command.arg("fuzz").arg(maze.apk).arg("-o").arg(folder);
    command.arg("--setup").arg(maze.flow);
    command.args([
        "-e",
        &format!("PART={part}"),
        "--time",
        "20m",
        "--seed",
        "1",
    ]);
    command.args(options);
    command
}

fn exceptions(result: &Value) -> Vec<&str> {
    let crashes = result["crashes"].as_array().unwrap().iter();
    (crashes.map(|it| it["crash"]["exception"].as_str().unwrap())).collect()
}

fn prefixes(folder: &Path) -> usize {
    let files = fs::read_dir(folder.join("corpus")).into_iter().flatten();
    let paths = files.map(|file| file.unwrap().path());
    paths
        .filter(|it| it.extension().is_some_and(|it| it == "trace"))
        .count()
}

fn first_trace(result: &Value) -> Trace {
    Trace::read(result["crashes"][0]["trace"].as_str().unwrap().as_ref()).unwrap()
}

#[test]
fn time_travel_gets_through_twelve_rooms_with_inputs_with_which_random_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let [travelled, blind] = ["travelled", "blind"].map(|name| folder.path().join(name));
    let options = ["--crashes", "1", "--minimize-time", "1s", "--replays", "1"];
    let (passed, found) = json(fuzz("Room1", &travelled, &options).args(["--inputs", "20000"]));
    assert!(!passed && found["restores"].as_u64() > Some(0), "{found:#}");
    assert_eq!(
        exceptions(&found),
        ["java.lang.IllegalStateException"],
        "{found:#}"
    );
    let replays = Recording::of(&first_trace(&found)).replay(10, &["--expect", "crash"]);
    replays.assert_all("faithful");
    let read = |name| fs::read_to_string(travelled.join(name)).unwrap();
    assert!(read("crashes.log").contains("Rooms$Room12.pass"));
    assert!(read("coverage.lcov").contains("FNDA:1,fixture.maze.Rooms$Room12.pass"));
    assert!(read("coverage.lcov").contains("FNDA:0,fixture.maze.Zoo.check"));
    assert!(read("states.dot").contains("label=\"Pit\""));

    let as_many = [
        "--strategy",
        "random",
        "--inputs",
        &found["inputs"].to_string(),
    ];
    let (passed, missed) = json(fuzz("Room1", &blind, &options).args(as_many));
    assert!(passed && missed["stopped"] == "inputs", "{missed:#}");
    let covered = |result: &Value| result["methods_covered"].as_u64().unwrap();
    assert!((1..covered(&found)).contains(&covered(&missed)));
}

#[test]
fn flipping_races_finds_a_crash_that_no_input_does_and_two_simulators_share_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let options = [
        "--races",
        "--jobs",
        "2",
        "--crashes",
        "1",
        "--inputs",
        "4000",
    ];
    let mut command = fuzz("Lift", folder.path(), &options);
    let (_, found) = json(command.args(["--minimize-time", "1s", "--replays", "2"]));
    assert_eq!(
        exceptions(&found),
        ["java.lang.NullPointerException"],
        "{found:#}"
    );
    let signature = first_trace(&found).crash().unwrap().signature;
    assert!(signature.contains("Lift"), "{signature}");
}

#[test]
fn a_killed_campaign_is_taken_up_finds_its_target_and_then_knows_it() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, stack] = ["a", "b", "stack.txt"].map(|name| folder.path().join(name));
    let mut killed = fuzz("Zoo", &first, &[]);
    let mut killed = killed.stderr(Stdio::null()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(900);
    while prefixes(&first) == 0 {
        assert!(killed.try_wait().unwrap().is_none() && Instant::now() < deadline);
        sleep(Duration::from_millis(20));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();

    // Only a constant from the app's code, typed and then checked, gets there.
    let console = "Exception java.lang.UnsupportedOperationException:\r\n  \
        at fixture.maze.Zoo.check (Zoo.java:31)\r\n";
    fs::write(&stack, format!("\u{feff}{console}")).unwrap();
    let options = ["--minimize-time", "1s", "--replays", "1"];
    let (passed, found) = json(fuzz("Zoo", &first, &options).arg("--target").arg(&stack));
    assert!(!passed && found["stopped"] == "target", "{found:#}");
    assert!(exceptions(&found).contains(&"java.lang.UnsupportedOperationException"));

    run(Command::new("cp").arg("-R").arg(&first).arg(&second));
    let mut again = fuzz("Zoo", &second, &["--inputs", "1", "--baseline"]);
    let (passed, known) = json(again.arg(&first).args(options));
    assert!(passed, "{known:#}");
    assert_eq!(exceptions(&known), exceptions(&found));
    assert!(known["blocks_covered"].as_u64() >= found["blocks_covered"].as_u64());
    let junit = |folder: &Path| fs::read_to_string(folder.join("junit.xml")).unwrap();
    assert!(junit(&first).contains("<failure") && !junit(&second).contains("<failure"));
}

#[test]
fn a_hang_costs_one_run_and_is_a_finding_that_replays() {
    let folder = tempfile::tempdir().unwrap();
    let options = [
        "--inputs",
        "40",
        "--minimize-time",
        "0.001",
        "--replays",
        "1",
    ];
    let (passed, found) = json(&mut fuzz("Swamp", folder.path(), &options));
    assert!(!passed && found["stopped"] == "inputs", "{found:#}");
    assert_eq!(
        exceptions(&found),
        ["ApplicationNotResponding"],
        "{found:#}"
    );
    let signature = found["crashes"][0]["crash"]["signature"].as_str().unwrap();
    assert!(signature.contains("fixture.maze.Swamp.wade"), "{signature}");
}

#[test]
fn an_offline_app_is_served_a_har_files_response_and_its_trace_keeps_it() {
    let folder = tempfile::tempdir().unwrap();
    let har = folder.path().join("well.har");
    let entry = serde_json::json!({
        "request": {"method": "GET", "url": "https://well.invalid/bucket"},
        "response": {"status": 200, "content": {"text": "frog"}},
    });
    fs::write(&har, format!(r#"{{"log": {{"entries": [{entry}]}}}}"#)).unwrap();
    let options = [
        "--crashes",
        "1",
        "--inputs",
        "2400",
        "--minimize-time",
        "1s",
        "--replays",
        "1",
    ];
    let mut command = fuzz("Well", &folder.path().join("out"), &options);
    let (_, found) = json(command.arg("--responses").arg(&har));
    assert_eq!(
        exceptions(&found),
        ["java.lang.ArithmeticException"],
        "{found:#}"
    );
}

#[test]
fn bad_input_is_refused_with_its_cause_and_costs_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let [notes, stack] = ["notes.txt", "stack.txt"].map(|name| folder.path().join(name));
    fs::write(&notes, "no stack here").unwrap();
    fs::write(&stack, "a.Bad\n at com.elsewhere.Main.run(Main.java:1)").unwrap();
    let (notes, stack) = (notes.to_str().unwrap(), stack.to_str().unwrap());
    let cases: [(&[&str], _); 6] = [
        (&["--time", "soon"], "a time such as"),
        (&["--target", notes], "holds no stack trace"),
        (&["--target", stack], "none of the classes"),
        (&["--baseline", "absent"], "cannot read the baseline"),
        (&["--app-code", "com.elsewhere"], "its own code"),
        (&[], "holds other files"),
    ];
    for (options, words) in cases {
        let mut command = reprise();
        command.arg("fuzz").arg(fixture("maze").apk).args(options);
        let output = finish(command.arg("-o").arg(folder.path()));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(words),
            "{said}"
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
