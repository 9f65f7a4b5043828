//! A replay under jdb.

use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use crate::CRASH;
use crate::process::Process;
use crate::support::{Recording, finish, project, reprise};

#[test]
fn a_breakpoint_held_past_every_timeout_causes_no_divergence() {
    let recording = Recording::of(&CRASH);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let mut command = reprise();
    command.arg("replay").arg(recording.path());
    command.args(["--json", "--debug", "--break-at", "crash", "--port", &port]);
    let refusal = String::from_utf8(finish(&mut command).stderr).unwrap();
    assert!(refusal.contains("choose another with --port"), "{refusal}");
    drop(taken);

    let mut replay = Process::start(&mut command);
    replay.hear("Waiting for a debugger");
    let mut jdb =
        Process::start(Command::new("jdb").args(["-attach", &format!("127.0.0.1:{port}")]));
    jdb.hear(r"VM Started[\s\S]*\[1\]");
    jdb.say("ignore uncaught java.lang.Throwable");
    jdb.say("cont");

    // The app has run up to the crash's task, and none of that task yet.
    replay.hear(r"Stopped before task \w+ \(message");
    let source = project("fixtures/notes/src/com/example/notes/NotesActivity.java");
    let source = std::fs::read_to_string(source).unwrap();
    let line = 1 + source
        .lines()
        .position(|it| it.contains("R.string.synced"))
        .unwrap();
    jdb.say(&format!("stop at com.example.notes.NotesActivity:{line}"));
    jdb.hear("Set breakpoint");
    replay.say("");
    jdb.hear(&format!(
        r"NotesActivity.onSynced\(\), line={line}[\s\S]*\[1\]"
    ));
    jdb.say("print revision");
    assert_eq!(jdb.hear(r"revision = (\d+)"), "1");

    // Only that thread stays suspended, as under Android Studio, so the watchdog does run.
    jdb.say("threads");
    let main = jdb.hear(r"\)(\S+)\s+main\s.*at breakpoint");
    jdb.say(&format!("suspend {main}"));
    jdb.say("resume");
    jdb.hear("All threads resumed");
    // The longest is the host's: a minute, and ten times the recording.
    std::thread::sleep(Duration::from_millis(
        61_000 + 10 * CRASH.summary().duration_ms,
    ));
    assert!(replay.is_running(), "{}", replay.output());
    jdb.say(&format!("resume {main}"));

    let run = &replay.result()["runs"][0];
    assert_eq!(run["verdict"], "faithful", "{run}");
    assert_eq!(run["crash"]["signature"], CRASH.crash().unwrap().signature);
}
