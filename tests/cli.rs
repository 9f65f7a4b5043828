//! Bad input: every command exits 2, names the cause and the remedy, and leaves no output behind.

mod support;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use reprise::trace::{Header, Life, Trace};
use serde_json::Value;
use support::{finish, json, project, reprise};
use tempfile::TempDir;

/// A folder that holds the demo app as `notes.apk`, and in which commands run.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::copy(project("fixtures/notes/notes.apk"), desk.path("notes.apk")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes a trace of `package` in which nothing happens.
    fn write_trace(&self, name: &str, package: &str) {
        let mut trace = Trace::new(Header::default());
        trace.header.app.package = package.into();
        trace.lives.push(Life::default());
        trace.write(&self.path(name)).unwrap();
    }

    /// Writes a copy of the app whose DEX has been through `damage`.
    fn write_app(&self, name: &str, damage: impl Fn(&mut Vec<u8>)) {
        let original = reprise::apk::Apk::open(self.path("notes.apk")).unwrap();
        let mut copy = zip::ZipWriter::new(fs::File::create(self.path(name)).unwrap());
        for name in original.names() {
            let mut bytes = original.read(name).unwrap();
            if name == "classes.dex" {
                damage(&mut bytes);
            }
            copy.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            copy.write_all(&bytes).unwrap();
        }
        copy.finish().unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = reprise();
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    fn files(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths
            .map(|path| (path.clone(), fs::read(path).ok()))
            .collect();
        files.sort();
        files
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        self.refuses_command(self.command(line), words);
    }

    #[track_caller]
    fn refuses_command(&self, mut command: Command, words: &[&str]) {
        let before = self.files();
        let output = finish(command.arg("--json"));
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{command:?}\n{stderr}");
        for word in ["error: ", "  help: "].iter().chain(words) {
            assert!(
                stderr.contains(word),
                "{command:?} does not say {word:?}:\n{stderr}"
            );
        }
        let object: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(
            object["error"].is_string() && object["help"].is_string(),
            "{object}"
        );
        assert!(self.files() == before, "{command:?} changed its folder");
    }
}

#[test]
fn a_file_that_is_no_apk_is_refused() {
    let desk = Desk::new();
    desk.write("letter.apk", "Dear reader");
    desk.write(
        "half.apk",
        &fs::read(desk.path("notes.apk")).unwrap()[..2000],
    );
    for app in ["letter.apk", "half.apk", "absent.apk"] {
        desk.refuses(&format!("instrument {app} -o out.apk"), &[app]);
        desk.refuses(&format!("record {app} -o out.trace"), &[app]);
    }
}

#[test]
fn a_truncated_or_corrupt_dex_is_refused() {
    let desk = Desk::new();
    desk.write_app("truncated.apk", |dex| dex.truncate(dex.len() / 2));
    desk.write_app("corrupt.apk", |dex| dex[200..400].fill(0xff));
    desk.refuses("instrument truncated.apk -o out.apk", &["classes.dex"]);
    desk.refuses("instrument corrupt.apk -o out.apk", &["classes.dex"]);
    desk.refuses("record corrupt.apk -o out.trace", &["classes.dex"]);
}

#[test]
fn a_damaged_trace_is_refused() {
    let desk = Desk::new();
    desk.write_trace("whole.trace", "com.example.notes");
    let mut bytes = fs::read(desk.path("whole.trace")).unwrap();
    desk.write("cut.trace", &bytes[..bytes.len() - 20]);
    bytes[40] ^= 1;
    desk.write("changed.trace", &bytes);
    bytes[8] = 2;
    desk.write("newer.trace", &bytes);
    for command in ["show", "replay"] {
        desk.refuses(&format!("{command} cut.trace"), &["cut.trace is damaged"]);
        desk.refuses(
            &format!("{command} changed.trace"),
            &["damaged: a checksum"],
        );
        desk.refuses(
            &format!("{command} newer.trace"),
            &["trace format 2", "update Reprise"],
        );
        desk.refuses(
            &format!("{command} notes.apk"),
            &["notes.apk is not a trace"],
        );
        desk.refuses(&format!("{command} absent.trace"), &["absent.trace"]);
    }
}

#[test]
fn a_trace_needs_its_own_app() {
    let desk = Desk::new();
    desk.write_trace("other.trace", "com.example.other");
    desk.refuses(
        "replay other.trace --apk notes.apk",
        &["com.example.other", "com.example.notes"],
    );
    desk.refuses("replay other.trace", &["not in the cache", "--apk"]);
}

#[test]
fn a_mistyped_spec_or_flow_is_refused_with_its_line_and_column() {
    let desk = Desk::new();
    desk.write(
        "my.spec",
        "[Mine]\n[downcal] long java.lang.System.nanoTime();\n",
    );
    desk.refuses(
        "instrument notes.apk -o out.apk --spec my.spec",
        &["my.spec:2:2", "downcall"],
    );
    desk.refuses(
        "record notes.apk -o out.trace --spec my.spec",
        &["my.spec:2:2"],
    );
    for (commands, words) in [
        (
            "- launchApp\n- tapOnn: Sync",
            ["my.yaml:4:3", "did you mean `tapOn`"],
        ),
        (
            "- launchApp\n- runScript: a.js",
            ["my.yaml:4:3", "`runScript` is not supported"],
        ),
        (
            "- launchApp: com.example.other",
            ["my.yaml:3:14", "the APK is com.example.notes"],
        ),
    ] {
        desk.write(
            "my.yaml",
            format!("appId: com.example.notes\n---\n{commands}\n"),
        );
        desk.refuses("record notes.apk -o out.trace --flow my.yaml", &words);
    }
}

#[test]
fn an_output_that_is_unwritable_or_an_input_is_refused() {
    let desk = Desk::new();
    desk.refuses(
        "record notes.apk -o nowhere/out.trace",
        &["nowhere/out.trace"],
    );
    desk.refuses("record notes.apk -o .", &["not a regular file"]);
    desk.refuses("record notes.apk -o ./notes.apk", &["also an input"]);
    desk.refuses("instrument notes.apk -o notes.apk", &["also an input"]);
}

#[test]
fn an_unknown_api_level_is_refused() {
    Desk::new().refuses(
        "record notes.apk -o out.trace -s sim:3",
        &["no API level 3"],
    );
}

#[test]
fn a_missing_maven_is_named_and_instrument_needs_no_other_program() {
    let (desk, home) = (Desk::new(), tempfile::tempdir().unwrap());
    let bare = |line: &str| {
        let mut command = desk.command(line);
        command
            .env("PATH", home.path())
            .env("REPRISE_CACHE", home.path().join("cache"));
        command
    };
    let doctor = finish(&mut bare("doctor"));
    assert_eq!(doctor.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("FAIL  Maven"));
    desk.refuses_command(bare("record notes.apk -o out.trace"), &["Maven"]);
    assert!(json(&mut bare("instrument notes.apk -o out.apk")).0);
}

#[test]
fn instrumenting_twice_hooks_once() {
    let desk = Desk::new();
    let (_, once) = json(&mut desk.command("instrument notes.apk -o once.apk"));
    let (_, twice) = json(&mut desk.command("instrument once.apk -o twice.apk"));
    assert_eq!(
        (&once["output"], &twice["output"]),
        (&"once.apk".into(), &"twice.apk".into())
    );
    assert!(
        once["sites"]
            .as_object()
            .is_some_and(|sites| !sites.is_empty())
            && once["uncovered"].is_array()
    );
    assert_eq!(once["sites"], twice["sites"]);
    assert!(fs::read(desk.path("once.apk")).unwrap() == fs::read(desk.path("twice.apk")).unwrap());
}

#[test]
fn a_mistaken_option_gives_one_object_too() {
    let output = finish(&mut Desk::new().command("replay a.trace --times 0 --json"));
    assert_eq!(output.status.code(), Some(2));
    let object: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(object["error"].as_str().unwrap().contains("--times"));
}

#[test]
fn the_doctor_passes_where_the_tests_run() {
    let (passed, result) = json(reprise().arg("doctor"));
    assert!(
        passed && result["checks"].as_array().unwrap().len() >= 6,
        "{result:#}"
    );
}
