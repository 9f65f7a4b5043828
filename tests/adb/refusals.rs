//! Bad input: each case exits 2 with its own cause and remedy, and costs the user nothing.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;

use reprise::device::adb::block_on;

use crate::rig::{DIARY, KNOCK, Rig, SERIAL, signal, wait_until};
use crate::sessions::result_of;
use crate::support::{finish, fixture, run};

#[track_caller]
fn refuses(rig: &Rig, line: &str, cause: &str, help: &str) {
    let output = finish(rig.reprise(line).arg("--json"));
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let says = |key: &str, words| result[key].as_str().is_some_and(|it| it.contains(words));
    assert!(
        says("error", cause) && says("help", help),
        "{line}: {result:#}"
    );
    assert_eq!(output.status.code(), Some(2));
    assert!(!rig.path("refused.trace").exists());
}

/// A phone whose user has not answered the prompt: to each message it asks for a signature again.
fn unauthorised_phone() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let serial = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let (mut host, mut header) = (listener.accept().unwrap().0, [0; 24]);
        while host.read_exact(&mut header).is_ok() {
            let word = |at: usize| u32::from_le_bytes(header[4 * at..][..4].try_into().unwrap());
            host.read_exact(&mut vec![0; word(3) as usize]).unwrap();
            let (auth, is_public_key) = (u32::from_le_bytes(*b"AUTH"), word(1) == 3);
            if !is_public_key {
                let token = [auth, 1, 0, 20, 0, !auth, 0, 0, 0, 0, 0];
                host.write_all(token.map(u32::to_le_bytes).as_flattened())
                    .unwrap();
            }
        }
    });
    serial
}

pub fn each_state_of_the_devices_has_its_message(rig: &Rig) {
    let record = "record DIARY -o refused.trace --monkey 1";
    refuses(
        rig,
        &format!("{record} -s 1A2B"),
        "no device `1A2B`",
        SERIAL,
    );
    refuses(
        rig,
        "pull com.absent -o out",
        "com.absent is not installed",
        "pm list",
    );
    refuses(
        rig,
        "pull a;reboot -o out",
        "no package name",
        "application id",
    );
    refuses(
        rig,
        "pull a.b -o out -s sim",
        "the simulator keeps nothing",
        "reprise devices",
    );

    let other = unauthorised_phone();
    rig.adb(&["connect", &other]);
    wait_until("the prompt", || {
        rig.adb(&["devices"]).contains("unauthorized").then_some(())
    });
    refuses(rig, record, "several devices", "-s SERIAL");
    refuses(
        rig,
        &format!("{record} -s {other}"),
        "not authorised",
        "accept the prompt",
    );
    assert_eq!(
        rig.passes("devices")["devices"].as_array().unwrap().len(),
        5
    );
    rig.adb(&["disconnect", &other]);

    rig.system().kill_adbd();
    wait_until("the loss", || {
        rig.adb(&["devices"]).contains("offline").then_some(())
    });
    refuses(
        rig,
        &format!("{record} -s PHONE"),
        "is offline",
        "plug it in again",
    );
    rig.adb(&["disconnect"]);
    refuses(
        rig,
        "pull a.b -o out",
        "no device is attached",
        "USB debugging",
    );
}

fn make_key(rig: &Rig, file: &str, owner: &str) {
    let options =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg RSA -keysize 2048 -storepass android";
    let mut keytool = Command::new("keytool");
    keytool
        .args(options.split(' '))
        .args(["-alias", "key", "-dname", owner]);
    run(keytool.arg("-keystore").arg(rig.path(file)));
}

pub fn each_failed_install_has_its_message_and_loses_nothing(rig: &Rig) {
    let before = rig.install_diary();
    let record = "record DIARY -o refused.trace --monkey 0";
    rig.system().is_full = true;
    refuses(rig, record, "no space left", "free some storage");
    rig.system().is_full = false;
    rig.system().is_run_as_broken = true;
    refuses(rig, record, "`run-as` does not work", "vendors");
    rig.system().is_run_as_broken = false;
    fs::copy(fixture("diary:online").apk, rig.path("older.apk")).unwrap();
    refuses(
        rig,
        "record older.apk -o refused.trace --monkey 0",
        "later version",
        "--downgrade",
    );
    make_key(rig, "debug.p12", "CN=Android Debug,O=Android,C=US");
    refuses(
        rig,
        &format!("{record} --keystore debug.p12"),
        "another key",
        "--reinstall",
    );
    // The cache has a build with the first key, which must not pass for one with the second.
    let mut elsewhere = rig.reprise(record);
    let output = finish(elsewhere.env("REPRISE_CONFIG", rig.path("other-config")));
    assert!(String::from_utf8_lossy(&output.stderr).contains("another key"));
    assert_eq!(rig.belongings(), before);

    // The team's key replaces ours only by consent. After that it is ours that is the other key.
    rig.passes("record DIARY -o team.trace --monkey 0 --keystore debug.p12 --reinstall");
    assert!(rig.belongings().files.is_empty());
    refuses(
        rig,
        "replay team.trace -s PHONE",
        "another key",
        "--keystore",
    );
    rig.passes("replay team.trace -s PHONE --keystore debug.p12");
}

pub fn a_release_key_needs_consent(rig: &Rig) {
    make_key(rig, "release.p12", "CN=Example");
    let instrument = "instrument DIARY -o release.apk --keystore release.p12";
    refuses(rig, instrument, "release key", "--allow-release-key");
    assert!(!rig.path("release.apk").exists());
    rig.passes(&format!("{instrument} --allow-release-key"));
}

pub fn a_replay_that_could_go_online_is_refused(rig: &Rig) {
    fs::copy(fixture("diary:online").apk, rig.path("online.apk")).unwrap();
    rig.passes("record online.apk -o online.trace --monkey 0");
    refuses(rig, "replay online.trace -s PHONE", ":sync", "--network");
    // The rig's phone has no network to reach.
    rig.passes("replay online.trace -s PHONE --network");
}

pub fn the_runtime_answers_only_adbs_uid_with_the_token(rig: &Rig) {
    rig.install_diary();
    let recording = rig.start_recording("guarded.trace");
    refuses(
        rig,
        &format!("pull {DIARY} -o out"),
        "another Reprise command",
        "wait",
    );
    let runtime = rig.system().runtime.clone().unwrap();
    let request = |token: &str| format!("{{\"op\": \"screen\", \"token\": \"{token}\"}}\n");
    let first_byte = |request: &str| {
        let socket = block_on(rig.transport().local_socket(&runtime.socket));
        let mut socket = socket.unwrap().unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        let mut byte = [0];
        (socket.read(&mut byte).unwrap() == 1).then_some(byte[0])
    };
    assert_eq!(first_byte(&request(&runtime.token)), Some(b'{'));
    for wrong in [
        &request(""),
        &request(&runtime.token[1..]),
        "{\"op\": \"screen\"}\n",
        "?\n",
    ] {
        assert_eq!(first_byte(wrong), None, "{wrong}");
    }

    let knock = format!("{}\n{}", runtime.socket, request(&runtime.token));
    fs::write(rig.data().join("files/knock"), knock).unwrap();
    rig.press(KNOCK);
    rig.await_view("knock: ");
    assert!(rig.views().contains("knock: no answer"), "{}", rig.views());
    signal(recording.id(), libc::SIGINT);
    result_of(rig, recording);
}
