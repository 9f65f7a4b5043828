//! A login, whose trace is of no use to another user and whose shared copy holds no secret.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use reprise::trace::{Reader, Record, Seal, Trace, Value, log};

use crate::support::server::{Server, response};
use crate::support::{cache, finish, fixture, json, reprise};

const PASSWORD: &str = "Tr0ub4dor&3";
const TOKEN: &str = "c2Vz.9fQk27LmZp-Xw4Bv81Ty";

fn server() -> Server {
    let basic = format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("ada:{PASSWORD}"))
    );
    Server::http(move |request, out| match request.header("Authorization") {
        Some(given) if given == basic => {
            // The token comes in two reads.
            let whole = response("200 OK", format!(r#"{{"access_token": "{TOKEN}"}}"#));
            let (first, second) = whole.split_at(whole.len() - 14);
            out.write_all(first)?;
            std::thread::sleep(std::time::Duration::from_millis(100));
            out.write_all(second)
        }
        Some(given) if given == format!("Bearer {TOKEN}") => {
            out.write_all(&response("200 OK", "{}"))
        }
        _ => out.write_all(&response("401 Unauthorized", "")),
    })
}

/// Everything in a trace, with keystrokes and reads joined as well.
fn contents(trace: &Trace) -> Vec<u8> {
    let (mut all, mut typed, mut traffic) = (Vec::new(), Vec::new(), Vec::new());
    for life in &trace.lives {
        all.extend(log::encode(&life.records));
        for record in &life.records {
            match record {
                Record::Start(start) => {
                    let arguments = start.payload.field("args").items();
                    typed.extend(
                        arguments
                            .iter()
                            .filter_map(Value::text)
                            .flat_map(str::bytes),
                    );
                }
                Record::Value { value, .. } => {
                    if let Value::Bytes(bytes) = value.field("value") {
                        traffic.extend_from_slice(bytes);
                    }
                }
                _ => {}
            }
        }
    }
    [all, typed, traffic].concat()
}

/// The ways in which `bytes` give away half of `secret` or more.
fn sightings(bytes: &[u8], secret: &str) -> Vec<&'static str> {
    let text = String::from_utf8_lossy(bytes);
    let (front, back) = secret.split_at(secret.len() / 2);
    let in_base64 = |skipped: usize| {
        let whole_groups = &secret[skipped..][..(secret.len() - skipped) / 3 * 3];
        text.contains(&BASE64_STANDARD_NO_PAD.encode(whole_groups))
    };
    let ways = [
        ("plain", text.contains(front) || text.contains(back)),
        ("base64", (0..3).any(in_base64)),
        ("hex", text.contains(&hex::encode(front))),
    ];
    ways.into_iter()
        .filter_map(|(way, is_seen)| is_seen.then_some(way))
        .collect()
}

/// The program as a user with a home of their own, who has only set the simulator up.
fn user(home: &Path) -> Command {
    let (ours, theirs) = (cache().join("simulator"), home.join("cache/simulator"));
    if !theirs.exists() {
        std::fs::create_dir_all(&ours).unwrap();
        std::fs::create_dir_all(home.join("cache")).unwrap();
        std::os::unix::fs::symlink(ours, theirs).unwrap();
    }
    let mut command = reprise();
    command
        .env("REPRISE_CACHE", home.join("cache"))
        .env("REPRISE_CONFIG", home.join("config"));
    command
}

#[test]
fn a_login_is_sealed_and_its_shared_copy_crashes_without_the_secrets() {
    let folder = tempfile::tempdir().unwrap();
    let [owner, stranger, trace, copy] =
        ["owner", "stranger", "a.trace", "b.trace"].map(|it| folder.path().join(it));
    let (app, server) = (fixture("login"), server());
    let mut record = user(&owner);
    record
        .arg("record")
        .arg(&app.apk)
        .arg("--flow")
        .arg(&app.flow)
        .arg("-o")
        .arg(&trace);
    record.args([
        "-s",
        "sim",
        "--network",
        "-e",
        &format!("URL={}", server.url()),
    ]);
    let (_, recorded) = json(record.args(["-e", &format!("PASSWORD={PASSWORD}")]));
    assert_eq!(recorded["sealed"], true, "{recorded:#}");
    assert_eq!(
        recorded["crash"]["message"],
        format!("no name for {}", "*".repeat(TOKEN.len()))
    );
    let paths = || {
        server
            .requests()
            .iter()
            .map(|it| it.path().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(paths(), ["/login", "/profile", "/crash"]);

    // With the key, the search finds both secrets.
    let key = Seal::kept_in(&owner.join("config")).unwrap();
    let opened = contents(
        &Reader::open(&trace)
            .unwrap()
            .with_seal(key)
            .into_trace()
            .unwrap(),
    );
    assert_eq!(sightings(&opened, PASSWORD), ["plain", "base64"]);
    assert_eq!(sightings(&opened, TOKEN), ["plain"]);

    let is_clean = |bytes: &[u8]| {
        [PASSWORD, TOKEN]
            .iter()
            .all(|it| sightings(bytes, it).is_empty())
    };
    let show = |home, options: &[&str]| finish(user(home).arg("show").arg(&trace).args(options));
    let report = show(&owner, &["--verbose"]);
    assert!(report.status.success() && is_clean(&report.stdout));
    assert!(!is_clean(
        &show(&owner, &["--verbose", "--keep-secrets"]).stdout
    ));
    let refused = show(&stranger, &["--verbose", "--keep-secrets"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("sealed with another user's key"));
    let totals = show(&stranger, &["--summary", "--json", "--keep-secrets"]);
    assert!(totals.status.success() && is_clean(&totals.stdout));

    // Neither the login nor the crash report is sent again, although the network is there.
    let (_, replayed) = json(user(&owner).arg("replay").arg(&trace).arg("--network"));
    assert_eq!(replayed["runs"][0]["verdict"], "faithful", "{replayed:#}");
    assert_eq!(paths().len(), 3);
    drop(server);

    let (_, shared) = json(user(&owner).arg("share").arg(&trace).arg("-o").arg(&copy));
    assert_eq!(
        shared["replaced"],
        serde_json::json!({"typed password": 1, "authorisation header": 1})
    );
    assert!(is_clean(&contents(&Trace::read(&copy).unwrap())));
    let (passed, replayed) =
        json(
            user(&stranger)
                .arg("replay")
                .arg(&copy)
                .args(["--expect", "crash", "--contained"]),
        );
    assert!(
        passed && replayed["runs"][0]["verdict"] == "faithful",
        "{replayed:#}"
    );
    assert_eq!(
        replayed["runs"][0]["crash"]["signature"],
        recorded["crash"]["signature"]
    );
    let (_, control) = json(
        user(&stranger)
            .arg("replay")
            .arg(&copy)
            .args(["--only", "inputs"]),
    );
    assert!(control["runs"][0]["crash"].is_null(), "{control:#}");
}
