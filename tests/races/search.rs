//! Takes passing recordings of the `races` fixture, and checks what the other schedules show.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use reprise::apk::App;
use reprise::device::simulator::{self, Simulator};
use reprise::drive::Flow;
use reprise::instrument::Probes;
use reprise::races::{Options, Race, Search, Subject, Verdict};
use reprise::session::{self, Build, Cache, Driver, Finished, Run};
use reprise::trace::{Mode, Plan, Trace};
use serde_json::Value;

use crate::support::{Recording, cache, finish, fixture, json, project, reprise};

/// One warm simulator, and the fixture with and without probes.
struct Rig {
    device: Simulator,
    light: Build,
    probed: Build,
}

static RIG: LazyLock<Mutex<Rig>> = LazyLock::new(|| {
    let cache = Cache::at(cache());
    let app = App::open(&[fixture("races").apk]).unwrap();
    let build = |probes| Build::probed(&cache, &app, Vec::new(), None, &[], probes).unwrap();
    Mutex::new(Rig {
        device: Simulator::start(simulator::Options::new(cache.root())).unwrap(),
        light: build(Probes::default()),
        probed: build(Probes::of_accesses()),
    })
});

fn run(is_probed: bool, run: Run) -> Result<Finished, session::Error> {
    let rig = &mut *RIG.lock().unwrap_or_else(PoisonError::into_inner);
    let build = if is_probed { &rig.probed } else { &rig.light };
    session::run(&mut rig.device, build, run)
}

/// A recording that passed. A busy machine may lose one of the fixture's races by itself.
fn record(flow: &str) -> Trace {
    let path = project(&format!("fixtures/races/flows/{flow}.yaml"));
    let attempts = (0..5).map(|_| {
        let flow = Flow::read(&path, Default::default()).unwrap();
        let drivers: &mut [Box<dyn Driver>] = &mut [Box::new(flow)];
        run(
            false,
            Run {
                drivers,
                ..Run::default()
            },
        )
        .unwrap()
    });
    let mut passed = attempts.filter(|it| it.failed_step.is_none() && it.trace.crash().is_none());
    passed.next().expect("the flow never passed").trace
}

fn search(traces: &[Trace], options: Options) -> Vec<Race> {
    let rig = &mut *RIG.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut search, build) = (Search::new(options), &rig.probed);
    for trace in traces {
        let mut follow = |plan: Plan| {
            session::run(
                &mut rig.device,
                build,
                Run {
                    plan: Some(plan),
                    ..Run::default()
                },
            )
        };
        let subject = Subject {
            trace,
            build,
            mode: Mode::Strict,
        };
        let examined = search
            .examine(subject, &mut follow, &mut |_| Ok(()))
            .unwrap();
        assert_eq!(examined.warnings, [""; 0]);
    }
    search.finish()
}

fn short(race: &Race) -> &str {
    race.field.rsplit('.').next().unwrap()
}

/// Asserts that a race on this field has this verdict, for a reason with these words.
#[track_caller]
fn find<'a>(races: &'a [Race], field: &str, verdict: Verdict, words: &str) -> &'a Race {
    let fits = |race: &&Race| {
        short(race) == field && race.verdict == verdict && race.reason.contains(words)
    };
    let all = races
        .iter()
        .map(|it| format!("{} {} {}\n", it.field, it.verdict, it.reason));
    let found = races.iter().find(fits);
    found.unwrap_or_else(|| panic!("{field} is not {verdict}:\n{}", String::from_iter(all)))
}

/// Replays a proof on the build that a user would get for it.
#[track_caller]
fn assert_proves(race: &Race) {
    let trace = race.proof.as_deref().unwrap();
    let plan = Some(Plan {
        trace,
        mode: Mode::Strict,
        realtime: false,
    });
    let replay = run(
        trace.pins_accesses(),
        Run {
            plan,
            ..Run::default()
        },
    )
    .unwrap();
    let verdict = session::Verdict::of(trace, &replay.trace, Mode::Strict);
    assert_eq!(verdict, session::Verdict::Faithful, "{}", race.field);
    assert_eq!(
        replay.trace.crash().map(|it| it.signature),
        race.crash.clone().map(|it| it.signature)
    );
}

#[test]
fn each_rule_orders_its_field_and_leaves_the_twin_racing() {
    let rules = "post fifo delay front atomic fork join executor future async latch volatile lock \
        monitor queue lifecycle listener gesture element collection";
    let races = search(
        &[record("rules")],
        Options {
            limit: 0,
            ..Options::default()
        },
    );
    let found: BTreeSet<_> = races.iter().map(|race| short(race).to_owned()).collect();
    let twins = rules.split_whitespace().map(|rule| format!("{rule}Racing"));
    assert_eq!(found, twins.collect());
}

#[test]
fn every_verdict_is_reached_for_its_own_reason() {
    let races = search(&[record("verdicts")], Options::default());
    find(&races, "arrivals", Verdict::Benign, "same outcome");
    find(&races, "offer", Verdict::Infeasible, "\"Accept\"");
    find(&races, "greeting", Verdict::Undecided, "not recorded");
    find(&races, "payload", Verdict::Undecided, "deadlocks");
    let used = find(
        &races,
        "connection",
        Verdict::Harmful,
        "NullPointerException",
    );
    assert!(used.proof.as_ref().unwrap().pins_accesses());
    assert_proves(used);
    assert_eq!(short(&races[0]), "connection");
}

#[test]
fn the_races_of_real_bug_reports_are_proved_once_each() {
    let flows = [
        "events",
        "shutter",
        "preview",
        "viewfinder",
        "launcher",
        "nearby",
        "preview",
    ];
    let traces = flows.map(|flow| record(&format!("bugs/{flow}")));
    let races = search(&traces, Options::default());
    for field in ["banner", "cameraView", "camera", "surface", "lastKnown"] {
        find(&races, field, Verdict::Harmful, "NullPointerException");
    }
    assert_eq!(
        races.iter().filter(|race| short(race) == "camera").count(),
        1
    );
    let reordered = find(&races, "results", Verdict::Harmful, "launched: Calendar");
    assert!(reordered.crash.is_none());
    assert_proves(reordered);
}

#[test]
fn only_the_schedule_search_finds_a_race_on_the_frameworks_state() {
    let traces = [record("videos")];
    assert!(
        search(&traces, Options::default())
            .iter()
            .all(|race| race.crash.is_none())
    );
    let races = search(
        &traces,
        Options {
            limit: 0,
            explore: 6,
            ..Options::default()
        },
    );
    assert_proves(find(&races, "(schedule)", Verdict::Harmful, "not attached"));
}

#[test]
fn the_command_verifies_a_report_and_writes_a_trace_that_crashes() {
    let (recording, folder) = (
        Recording::of(&record("bugs/preview")),
        tempfile::tempdir().unwrap(),
    );
    let (report, out) = (folder.path().join("report.txt"), folder.path().join("out"));
    let races = |text: &str| {
        std::fs::write(&report, text).unwrap();
        let mut command = reprise();
        command.arg("races").arg(recording.path().parent().unwrap());
        command.arg("-o").arg(&out).arg("--report").arg(&report);
        command
    };
    for (text, words) in [
        ("\nnot a report", ["report.txt:2", "ER Catcher"]),
        ("a.B.c a.B.d a.B.e", ["another app", "fixture.races"]),
    ] {
        let output = finish(&mut races(text));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(words.iter().all(|it| message.contains(it)), "{message}");
        assert!(output.status.code() == Some(2) && !out.exists());
    }

    let result = |line| {
        let place = serde_json::json!({"artifactLocation": {"uri": "Bugs.java"}, "region": {"startLine": line}});
        serde_json::json!({"ruleId": "data-race", "locations": [{"physicalLocation": place}]})
    };
    let source =
        std::fs::read_to_string(project("fixtures/races/src/fixture/races/Bugs.java")).unwrap();
    let lines = ["camera = null", "banner = null"]
        .map(|code| source.lines().position(|it| it.contains(code)).unwrap() + 1);
    let report = serde_json::json!({"runs": [{"results": lines.map(result)}]});
    let (passed, result) = json(&mut races(&report.to_string()));
    let [found, unreached] = &result["races"].as_array().unwrap()[..] else {
        panic!("{result:#}");
    };
    assert!(!passed && found["verdict"] == "harmful", "{result:#}");
    assert_eq!(found["field"], "fixture.races.Bugs$Preview.camera");
    assert_eq!(found["accesses"][1]["line"], lines[0]);
    assert!(
        found["accesses"][0]["posted_by"][0]
            .as_str()
            .unwrap()
            .starts_with("thread")
    );
    assert_eq!(unreached["verdict"], "undecided");
    assert!(
        unreached["reason"]
            .as_str()
            .unwrap()
            .contains("never reaches")
    );
    let proof = Trace::read(found["trace"].as_str().unwrap().as_ref()).unwrap();
    assert_eq!(
        found["crash"]["signature"],
        proof.crash().unwrap().signature
    );
    let sarif: Value =
        serde_json::from_slice(&std::fs::read(out.join("races.sarif")).unwrap()).unwrap();
    assert_eq!(sarif["runs"][0]["results"][0]["level"], "error");
    assert_eq!(
        reprise::races::claims::read(&out.join("races.sarif"))
            .unwrap()
            .len(),
        1
    );
}
