//! Each export, as a program that is not ours reads it.

use std::path::PathBuf;
use std::process::Command;

use reprise::report::Picture;
use serde_json::Value;

use crate::support::{self, Fixture, Recording, finish, fixture, reprise, run, tool_path};
use crate::{BODY, CRASH, SENSES, TOKEN, beside, steps};

pub fn export(recording: &Recording, format: &str) -> PathBuf {
    let path = beside(recording, &format!("out.{format}"));
    let mut command = reprise();
    command.arg("export").arg(recording.path());
    assert!(support::json(command.args(["--format", format, "-o"]).arg(&path)).0);
    path
}

#[test]
fn perfettos_own_protos_read_the_slices_flows_and_counters() {
    let recording = Recording::of(&SENSES);
    // A field that the protos lack would be lost on the way, and change the size.
    let script = "import sys\n\
        from google.protobuf.json_format import MessageToJson\n\
        from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace\n\
        trace = Trace.FromString(open(sys.argv[1], 'rb').read())\n\
        size = trace.ByteSize(); trace.DiscardUnknownFields(); assert trace.ByteSize() == size\n\
        print(MessageToJson(trace))";
    let mut python = Command::new("python3");
    python
        .env("PYTHONPATH", tool_path("perfetto"))
        .args(["-c", script]);
    let text = run(python.arg(export(&recording, "perfetto")));
    let trace: Value = serde_json::from_str(&text).unwrap();
    let packets = trace["packet"].as_array().unwrap();
    let events = |kind: &str| {
        Vec::from_iter(
            packets
                .iter()
                .map(|it| &it["trackEvent"])
                .filter(|it| it["type"] == kind),
        )
    };
    let slices = events("TYPE_SLICE_BEGIN");
    let tasks = slices.iter().filter(|it| it["name"] != "waiting").count();
    assert_eq!(tasks as u64, SENSES.summary().tasks);
    assert_eq!(slices.len(), events("TYPE_SLICE_END").len());
    let flows = |key| {
        let ids = slices
            .iter()
            .filter_map(|it| it.get(key)?.as_array())
            .flatten();
        std::collections::BTreeSet::from_iter(ids.map(Value::as_str))
    };
    assert!(!flows("flowIds").is_empty() && flows("flowIds") == flows("terminatingFlowIds"));
    assert!(
        events("TYPE_COUNTER")
            .iter()
            .any(|it| it["doubleCounterValue"] == 9.5)
    );
    assert!(
        packets
            .iter()
            .any(|it| it["trackDescriptor"]["name"] == "main")
    );
    assert!(!text.contains(TOKEN));
}

#[test]
fn gpsbabel_reads_the_route_and_sox_the_sound() {
    let recording = Recording::of(&SENSES);
    let mut gpsbabel = Command::new("gpsbabel");
    gpsbabel
        .args(["-t", "-i", "gpx", "-f"])
        .arg(export(&recording, "gpx"));
    let table = run(gpsbabel.args(["-o", "unicsv", "-F", "-"]));
    let rows = Vec::from_iter(table.lines());
    assert!(rows.len() > 10 && rows[0].contains("Time"), "{table}");
    assert!(
        rows[rows.len() - 1].contains("38.714900,-9.134400"),
        "{table}"
    );

    let report = finish(
        Command::new("sox")
            .arg(export(&recording, "wav"))
            .args(["-n", "stat"]),
    );
    let report = String::from_utf8(report.stderr).unwrap();
    let figure = |name: &str| -> f64 {
        let line = report
            .lines()
            .find(|line| line.starts_with(name))
            .expect(&report);
        line.split(':').nth(1).unwrap().trim().parse().unwrap()
    };
    assert_eq!(figure("Length"), 0.2);
    assert!((figure("Rough") - 440.0).abs() < 15.0, "{report}");
}

#[test]
fn a_har_validator_accepts_both_kinds_of_request() {
    let recording = Recording::of(&SENSES);
    let path = export(&recording, "har");
    let script = "require('har-validator').har(JSON.parse(fs.readFileSync(process.argv[1])))\
        .catch(error => { console.error(error.errors); process.exit(1); })";
    run(Command::new("node")
        .env("NODE_PATH", tool_path("node_modules"))
        .args(["-e", script])
        .arg(&path));
    let text = std::fs::read_to_string(path).unwrap();
    let har: Value = serde_json::from_str(&text).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    assert_eq!(entries.len(), 2);
    for (entry, path) in entries.iter().zip(["/note?q=%3Cb%3E", "/raw"]) {
        assert!(
            entry["request"]["url"].as_str().unwrap().ends_with(path),
            "{entry}"
        );
        assert_eq!(entry["response"]["content"]["text"], BODY);
    }
    assert!(!text.contains(TOKEN));
}

#[test]
fn frames_are_a_folder_and_records_are_lines() {
    let recording = Recording::of(&SENSES);
    let folder = export(&recording, "png");
    let frame = Picture::decode(&std::fs::read(folder.join("frame-00001.png")).unwrap()).unwrap();
    assert_eq!(
        (frame.width, frame.height, frame.pixels[0]),
        (320, 240, [200; 3])
    );
    let refusal = |recording: &Recording| {
        let mut command = reprise();
        command.arg("export").arg(recording.path());
        String::from_utf8(finish(command.args(["-f", "png", "-o"]).arg(&folder)).stderr).unwrap()
    };
    assert!(refusal(&recording).contains("not an empty folder"));
    assert!(refusal(&Recording::of(&CRASH)).contains("holds no camera frame"));

    let text = std::fs::read_to_string(export(&recording, "jsonl")).unwrap();
    let lines = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let starts = lines.filter(|line| line["record"] == "start").count();
    assert_eq!(starts as u64, SENSES.summary().tasks);
}

#[test]
fn an_exported_flow_records_the_same_steps_again() {
    let recording = Recording::of(&SENSES);
    let flow = export(&recording, "maestro");
    let text = std::fs::read_to_string(&flow).unwrap();
    assert!(
        text.contains("tapOn: {text: \"Sense\"") && text.contains("text: \"Echo <"),
        "{text}"
    );
    let again = Fixture {
        flow,
        ..fixture("senses")
    }
    .record();
    assert_eq!(steps(&again.trace()), steps(&SENSES));
}
