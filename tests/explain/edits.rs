//! `edit` makes whole traces, and `diff` says how they differ.

use std::process::Command;

use reprise::trace::Part;
use serde_json::Value;

use crate::exports::export;
use crate::support::{Recording, finish, json, media, reprise};
use crate::{CRASH, SENSES, beside, read, steps};

fn edit(recording: &Recording) -> Command {
    let mut command = reprise();
    command.current_dir(beside(recording, ""));
    command
        .arg("edit")
        .arg(recording.path())
        .args(["-o", "edited.trace"]);
    command
}

fn diff(a: &Recording, b: &Recording) -> (bool, Value) {
    json(reprise().arg("diff").arg(a.path()).arg(b.path()))
}

#[test]
fn without_back_the_demo_does_not_crash_and_diff_says_so() {
    let recording = Recording::of(&CRASH);
    let (passed, result) = json(edit(&recording).args(["--drop", "4"]));
    assert!(passed && result["crash"].is_null(), "{result:#}");
    let edited = read(&beside(&recording, "edited.trace"));
    assert_eq!(steps(&edited.trace()), steps(&CRASH)[..3]);
    assert!(edited.last(Part::Views).contains("Synced"));
    let replay = edited.replay(1, &[]);
    replay.assert_all("faithful");

    assert!(diff(&edited, &replay.output).0);
    let (is_same, found) = diff(&recording, &edited);
    assert!(!is_same && found["first"].is_string());
    assert_eq!(found["step"], "step 4 is Back in A, and nothing in B");
    assert!(
        found["outcome"]
            .as_str()
            .unwrap()
            .starts_with("A crashed with")
    );
}

#[test]
fn a_route_a_sound_a_picture_and_responses_are_swapped_in() {
    let recording = Recording::of(&SENSES);
    let point = |nth| format!(r#"<rtept lat="{nth}.5" lon="2"/>"#);
    let route = format!(
        "\u{feff}<gpx>\r\n<rte>{}</rte></gpx>",
        String::from_iter((1..=80).map(point))
    );
    std::fs::write(beside(&recording, "route.gpx"), route).unwrap();
    media::wav(&beside(&recording, "hum.wav"), [1234; 4410]);
    media::png(&beside(&recording, "dark.png"), 4, 4, |_, _| 42);
    let path = export(&recording, "har");
    let mut har: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    har["log"]["entries"][0]["response"]["status"] = 404.into();
    har["log"]["entries"][0]["response"]["content"]["text"] = "gone!".into();
    har["log"]["entries"][1]["response"]["content"]["text"] = "other!".into();
    std::fs::write(&path, har.to_string()).unwrap();

    let all = steps(&SENSES);
    let cut = format!("step:{}", all.len());
    let swaps = [
        "--gpx",
        "route.gpx",
        "--wav",
        "hum.wav",
        "--pictures",
        "dark.png",
        "--har",
        "out.har",
    ];
    let (passed, result) = json(edit(&recording).args(swaps).args(["--cut", &cut]));
    assert!(passed, "{result:#}");
    let edited = read(&beside(&recording, "edited.trace"));
    let views = edited.last(Part::Views);
    for shown in [
        "fix=80 at 80.5 2.0",
        "heard=1234",
        "saw=42",
        "answer=404 gone",
        "socket=other",
    ] {
        assert!(views.contains(shown), "{shown} in {views}");
    }
    assert_eq!(steps(&edited.trace()), all[..all.len() - 1]);
    edited.replay(1, &[]).assert_all("faithful");
}

#[test]
fn an_edit_that_cannot_be_made_is_refused_before_anything_runs() {
    let recording = Recording::of(&CRASH);
    std::fs::write(
        beside(&recording, "a.gpx"),
        r#"<gpx><wpt lat="1" lon="2"/></gpx>"#,
    )
    .unwrap();
    media::wav(&beside(&recording, "a.wav"), [0; 100]);
    let mut sox = Command::new("sox");
    crate::support::run(
        sox.current_dir(beside(&recording, ""))
            .args(["a.wav", "-e", "u-law", "law.wav"]),
    );
    for (options, words) in [
        ("--drop 9", "no step 9"),
        ("--drop 1", "(launch) is no input"),
        ("--cut beef", "no task `beef`"),
        ("--gpx a.gpx", "no location to replace"),
        ("--wav a.gpx", "not a WAV file"),
        ("--wav law.wav", "mu-law"),
        ("--har a.gpx", "not JSON"),
    ] {
        let output = finish(edit(&recording).args(options.split(' ')));
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && error.contains(words),
            "{options}: {error}"
        );
    }
    assert!(!beside(&recording, "edited.trace").exists());
}
