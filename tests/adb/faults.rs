//! A cable may be pulled at any moment.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use reprise::device::adb::{Data, Options, Phone};
use reprise::device::{App, Device};
use reprise::trace::{Life, Start, Trace};

use crate::rig::fault::{Fault, Point, Victim};
use crate::rig::{Belongings, DIARY, Rig, signal, wait_until};

/// The user opens the app before any command has run again, and must find their own entries.
/// Only the next command can bring the media folder back.
fn open_by_hand(rig: &Rig, before: &Belongings) {
    let runs = || {
        fs::read_dir(rig.data().join("reprise/runs"))
            .into_iter()
            .flatten()
            .count()
    };
    let earlier = runs();
    rig.system().end_process();
    rig.system().launch(DIARY, None);
    wait_until("the app's own run", || (runs() > earlier).then_some(()));
    rig.system().end_process();
    let media = rig.external("media");
    let [mut found, mut expected] = [rig.belongings().files, before.files.clone()];
    for files in [&mut found, &mut expected] {
        files.retain(|path, _| !path.starts_with(&media));
    }
    assert_eq!(found, expected);
}

pub fn the_loan_may_stop_after_any_command(rig: &Rig) {
    // Each stop costs a whole loan, so the two kinds of folder take turns to have the files.
    rig.install_diary();
    let android = rig.system().disk.join("storage/emulated/0/Android");
    fs::rename(&android, android.with_extension("away")).unwrap();
    stop_before_each_step(rig, "", 25);

    fs::remove_dir_all(&android).ok();
    fs::rename(android.with_extension("away"), &android).unwrap();
    fs::remove_dir_all(rig.external("data").join("cache")).unwrap();
    let [data, protected] = rig.system().data_folders(DIARY);
    for folder in [&data, &protected] {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir(&data).unwrap();
    stop_before_each_step(rig, "/sdcard/", 14);
    fs::create_dir_all(&protected).unwrap();
}

/// Stops a loan before each `mv` and `cp` with a path that begins so, which are more than `least`.
fn stop_before_each_step(rig: &Rig, within: &str, least: usize) {
    let before = rig.belongings();
    let app = App {
        package: DIARY.into(),
        apks: vec![rig.path("diary.apk")],
    };
    let open = || {
        let options = Options {
            data: Data::Copy,
            ..Options::default()
        };
        Phone::open(rig.transport().into(), options)
    };
    let borrow = || {
        rig.system().calls.clear();
        let mut phone = open()?;
        phone.install(&app)?;
        phone.write_file("files/entries", b"a run's")
    };
    borrow().unwrap();
    assert_eq!(rig.belongings(), before);
    let calls = rig.system().calls.clone();
    let is_step = |call: &[String]| {
        ["mv", "cp"].contains(&&*call[0]) && call.iter().any(|word| word.starts_with(within))
    };
    let steps = Vec::from_iter((0..calls.len()).filter(|&at| is_step(&calls[at])));
    assert!(steps.len() > least, "{calls:?}");

    for (number, step) in steps.into_iter().enumerate() {
        rig.system().fault = Some(Fault {
            victim: Victim::Adbd,
            point: Point::Call(step),
            host: 0,
            logged: None,
        });
        let outcome = borrow();
        assert!(
            rig.system().fault.take().unwrap().logged.is_some(),
            "{outcome:?}"
        );
        if number % 5 == 1 {
            open_by_hand(rig, &before);
        }
        rig.plug_in();
        open().unwrap();
        assert_eq!(rig.belongings(), before, "stopped before {:?}", calls[step]);
    }
}

pub fn a_replay_that_is_left_gives_the_data_back(rig: &Rig) {
    let before = rig.install_diary();
    let flow = "appId: fixture.diary\n---\n- tapOn: Burn\n- wait: 3000\n- tapOn: Write";
    fs::write(rig.path("slow.yaml"), flow).unwrap();
    rig.passes("record DIARY -o slow.trace --flow slow.yaml");
    let stop_replay = |how| {
        let mut replay = rig.reprise("replay slow.trace -s PHONE --realtime --times 100");
        let mut replay = replay
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        rig.await_view("entries: 0");
        assert_ne!(rig.belongings(), before);
        // The rig's apps run as root, whom this mode does not keep out.
        let saved = fs::metadata(rig.data().join("reprise/saved/data")).unwrap();
        assert_eq!(saved.mode() & 0o777, 0);
        signal(replay.id(), how);
        replay.wait().unwrap()
    };
    assert_eq!(stop_replay(libc::SIGINT).code(), Some(2));
    assert_eq!(rig.belongings(), before);

    stop_replay(libc::SIGKILL);
    wait_until("the app to end itself", || {
        rig.system().running.is_none().then_some(())
    });
    open_by_hand(rig, &before);
    rig.passes("devices");
    assert_eq!(rig.belongings(), before);
}

fn inputs(life: &Life) -> Vec<&Start> {
    life.starts().filter(|it| it.kind.is_input()).collect()
}

pub fn twenty_seeded_kills_lose_no_event_and_no_data(rig: &Rig) {
    let before = rig.install_diary();
    let commands = [
        "record DIARY -o killed.trace --flow FLOW -s PHONE",
        "replay whole.trace -s PHONE",
    ];
    let mut calls = commands.map(|line| {
        rig.system().calls.clear();
        rig.passes(&line.replace("killed", "whole"));
        rig.system().calls.len()
    });
    let whole = Trace::read(&rig.path("whole.trace")).unwrap();
    let (mut random, mut recovered) = (fastrand::Rng::with_seed(6), 0);

    let mut number = 0;
    while number < 20 {
        let victim = [Victim::Adbd, Victim::App, Victim::Reprise][number % 3];
        let (line, is_recording) = (commands[number % 2], number % 2 == 0);
        let point = match victim == Victim::App || number % 4 < 2 {
            true => Point::Input(random.usize(..inputs(&whole.lives[0]).len())),
            false => Point::Call(random.usize(..calls[number % 2])),
        };
        let case = format!("{victim:?} at {point:?} of `{line}`");
        let _ = fs::remove_file(rig.path("killed.trace"));
        let mut system = rig.system();
        let mut command = rig.reprise(line);
        let child = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        system.calls.clear();
        system.fault = Some(Fault {
            victim,
            point,
            host: child.id(),
            logged: None,
        });
        drop(system);
        let output = child.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let logged = rig.system().fault.take().unwrap().logged;
        // How often a command polls the phone varies, so this run may have ended before the point.
        let made = rig.system().calls.len();
        if logged.is_none() && output.status.success() && made < calls[number % 2] {
            calls[number % 2] = made;
            continue;
        }
        let logged = logged.unwrap_or_else(|| panic!("{case} never struck: {said}"));
        assert!(!said.contains("panicked"), "{case}: {said}");

        rig.plug_in();
        let mut traces = vec![rig.path("killed.trace")];
        if is_recording {
            let pulled = rig.passes(&format!("pull {DIARY} -o rescued --remove"));
            let pulled = pulled["traces"].as_array().unwrap().iter();
            traces.extend(pulled.map(|it| rig.path(it["trace"].as_str().unwrap())));
        } else {
            rig.passes("devices");
        }
        assert_eq!(rig.belongings(), before, "{case}: {said}");

        if is_recording && logged.starts().next().is_some() {
            let has_all = |life: &Life| {
                // A task that was open may turn out to have been only a carrier.
                life.records.len() + 1 >= logged.records.len()
                    && inputs(life).starts_with(&inputs(&logged))
            };
            let traces = traces.iter().filter_map(|path| Trace::read(path).ok());
            let lives = Vec::from_iter(traces.flat_map(|trace| trace.lives));
            assert!(lives.iter().any(has_all), "{case} lost events: {said}");
            recovered += inputs(&logged).len();
        }
        println!("{case}: {} records", logged.records.len());
        number += 1;
    }
    assert!(recovered > 10, "the kills came too early to show anything");
}
