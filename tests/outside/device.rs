//! Intents, content, device state and credentials.
//!
//! The simulator gives the same answers every time. So the trace is made to say what another
//! device would have: a replay must show that, and its control must not.

use std::collections::BTreeSet;

use reprise::trace::{Action, Record, TaskKind, Trace, Value};

use crate::shown;
use crate::support::{Recording, fixture, json, project, reprise};

/// What the simulator says, and what the other device says instead.
const OTHER_DEVICE: [(&str, &str); 12] = [
    ("en-US", "pt-PT"),
    ("UTC", "Europe/Lisbon"),
    ("android.intent.action.MAIN", "another.MAIN"),
    ("Li-ion", "Li-poly"),
    ("5131a70b5131a70b", "0123456789abcdef"),
    ("copied", "pasted"),
    ("WIFI", "ETHERNET"),
    ("ticket-1815", "ticket-1852"),
    ("rain", "snow"),
    ("outside://north", "outside://south"),
    ("note.txt", "other.txt"),
    ("A picked file.\n", "Another file.\n"),
];

fn change(value: &mut Value) {
    let other = |said: &[u8]| {
        OTHER_DEVICE
            .iter()
            .find(|it| it.0.as_bytes() == said)
            .map(|it| it.1)
    };
    match value {
        Value::Text(text) => *text = other(text.as_bytes()).unwrap_or(text).into(),
        Value::Bytes(bytes) => *bytes = other(bytes).map_or(&bytes[..], str::as_bytes).into(),
        Value::List(items) => items.iter_mut().for_each(change),
        Value::Record(name, fields) => {
            for (key, field) in fields {
                match (&**name, &**key, &*field) {
                    ("Network", "id", _) => *field = Value::Int(7),
                    ("result", "code", Value::Int(0)) => *field = Value::Int(5),
                    // The one boxed 2 is the kind of authentication: a finger, and now a PIN.
                    ("Integer", "value", Value::Int(2)) => *field = Value::Int(1),
                    _ => change(field),
                }
            }
        }
        _ => {}
    }
}

fn from_another_device(mut trace: Trace) -> Recording {
    let permission = trace
        .header
        .sites
        .iter()
        .find(|it| it.channel == "Permission")
        .unwrap()
        .id;
    let life = &mut trace.lives[0];
    life.before
        .retain(|action| !matches!(action, Action::PushFile { .. }));
    for record in &mut life.records {
        match record {
            Record::Value {
                site,
                value: Value::Record(_, fields),
                ..
            } if *site == permission => {
                fields[0].1 = Value::Int(-7);
            }
            Record::Value { value, .. } => change(value),
            Record::Start(start) if start.kind == TaskKind::Upcall => change(&mut start.payload),
            _ => {}
        }
    }
    Recording::of(&trace)
}

#[test]
fn what_came_from_outside_is_taken_from_the_trace() {
    let recording = fixture("outside").record_with(&["-s", "sim", "--keep-secrets"]);
    let recorded = BTreeSet::from_iter(shown(&recording));
    assert_eq!(recording.trace().lives[0].deviations().next(), None);
    recording.replay(2, &[]).assert_all("faithful");

    let other = from_another_device(recording.trace());
    let run = |options: &[&str]| {
        let output = Recording::of(&Trace::default());
        let mut command = reprise();
        command
            .arg("replay")
            .arg(other.path())
            .arg("-o")
            .arg(output.path());
        json(command.arg("--keep-secrets").args(options));
        BTreeSet::from_iter(shown(&output))
    };
    let replayed = run(&["--only", "inputs,values"]);
    let changed: Vec<_> = replayed.difference(&recorded).collect();
    let expected = [
        "account: ticket-1852",
        "battery: Li-poly",
        "broadcast: snow",
        "callback: 7 true",
        "clipboard: pasted",
        "dialled: 5",
        "finger: 1",
        "id: 0123456789abcdef",
        "launch: another.MAIN",
        "network: ETHERNET",
        "new intent: outside://south",
        "permission: -7",
        "picked: other.txt Another file.",
        "place: pt_PT Europe/Lisbon",
    ];
    assert_eq!(changed, expected);
    assert_eq!(replayed.len(), recorded.len());
    assert!(replayed.contains("storage: buy milk") && replayed.contains("own broadcast: hello"));

    // Live, the file is gone, the key is a new one, and adding the account is withheld.
    let control = run(&["--only", "inputs"]);
    let changed: Vec<_> = control.difference(&recorded).collect();
    assert!(
        matches!(changed[..], [_, accounts, key, file]
            if accounts == "accounts: 0" && key.starts_with("signature: true") && file == "storage: empty"),
        "{changed:?}"
    );

    // As on a phone: no other app is started and no key is made, yet the results arrive.
    let log = tempfile::NamedTempFile::new().unwrap();
    let log_path = log.path().to_str().unwrap();
    let launches = || {
        std::fs::read_to_string(log_path)
            .unwrap()
            .matches("Another app received")
            .count()
    };
    assert_eq!(
        run(&[
            "--only",
            "inputs,values",
            "--contained",
            "--logcat",
            log_path
        ]),
        replayed
    );
    assert_eq!(launches(), 0);
    let control = run(&["--only", "inputs", "--contained"]);
    assert!(
        control.contains("signature: ProviderException") && control.contains("accounts: 0"),
        "{control:?}"
    );
    run(&["--logcat", log_path]);
    assert_eq!(launches(), 2);
}

#[test]
fn a_replay_as_on_a_phone_changes_no_shared_file_and_sends_no_pending_intent() {
    let mut app = fixture("outside");
    app.flow = project("fixtures/outside/changes.yaml");
    let recording = app.record();
    let log = tempfile::NamedTempFile::new().unwrap();
    let logged = ["--logcat", log.path().to_str().unwrap()];
    let launches = || {
        let text = std::fs::read_to_string(&log).unwrap();
        text.matches("Another app received").count()
    };
    let recorded = shown(&recording);
    assert!(
        recorded.contains(&"changed: true Buy milkand eggs [w]".into()),
        "{recorded:?}"
    );
    recording.replay(1, &logged).assert_all("faithful");
    assert_eq!(launches(), 1);

    for followed in ["inputs", "inputs,values"] {
        let options = [&logged[..], &["--contained", "--only", followed]].concat();
        let mut replayed = shown(&recording.replay(1, &options).output);
        replayed.retain(|line| !recorded.contains(line));
        assert_eq!(replayed, ["really: {list.txt=8, spare.txt=8}"]);
        assert_eq!(launches(), 0);
    }
}
