//! Recording, replaying, pulling and the doctor, as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Child;

use reprise::device::Device;
use reprise::trace::{Action, Part, Record, Trace};
use serde_json::Value;

use crate::rig::{CAMERA, CARD, CRASH, DIARY, Rig, SERIAL, WRITE, signal, wait_until};
use crate::support::{run, tool, tool_path};

fn verdicts(result: &Value) -> Vec<&str> {
    let runs = result["runs"].as_array().unwrap().iter();
    runs.map(|run| run["verdict"].as_str().unwrap()).collect()
}

fn last_views(trace: &Path) -> String {
    let trace = Trace::read(trace).unwrap();
    let last = trace.lives.last().unwrap().checkpoints().next_back();
    last.unwrap().part(Part::Views).into()
}

#[track_caller]
pub fn result_of(rig: &Rig, recording: Child) -> Value {
    let output = recording.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", rig.progress());
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn a_flow_is_recorded_and_replayed_without_touching_the_users_data(rig: &Rig) {
    rig.install_diary();
    let card = rig.system().disk.join("storage").join(CARD);
    let on_card = card.join("Android/data").join(DIARY).join("files/tape");
    fs::create_dir_all(on_card.parent().unwrap()).unwrap();
    fs::write(&on_card, "old").unwrap();
    let before = rig.belongings();
    let listed = rig.passes("devices");
    assert_eq!(listed["devices"][0]["serial"], SERIAL);
    assert_eq!(listed["devices"][0]["profile"]["dpi"], 420);

    let recorded = rig.passes("record DIARY -o flow.trace --flow FLOW");
    assert_eq!(recorded["crash"]["message"], "the diary has 1 entries");
    assert_eq!(rig.belongings(), before);
    let was_lent = |call: &Vec<String>| call[0] == "cp" && call[2].contains(CARD);
    assert!(rig.system().calls.iter().any(was_lent));
    let mut trace = Trace::read(&rig.path("flow.trace")).unwrap();
    let is_entries =
        |it: &Record| matches!(it, Record::File { path, .. } if path == "files/entries");
    assert!(trace.lives[0].records.iter().any(is_entries));

    // The user writes more. A replay must start from the trace's data, and leave theirs.
    fs::write(rig.data().join("files/entries"), "newer").unwrap();
    // A folder that only the replay makes must go again.
    fs::remove_dir_all(rig.external("media")).unwrap();
    let before = rig.belongings();
    let replayed = rig.passes("replay flow.trace -s PHONE --times 2 --expect crash -o again.trace");
    assert_eq!(verdicts(&replayed), ["faithful"; 2]);
    assert!(last_views(&rig.path("again.trace")).contains("camera: true"));
    assert_eq!(rig.belongings(), before);
    let own = fs::read_dir(rig.data().join("reprise/leftover")).unwrap();
    assert_eq!(own.count(), 0);
    assert!(!rig.external("data").join(".reprise").exists() && !rig.external("media").exists());

    assert_eq!(
        verdicts(&rig.passes("replay flow.trace -s sim --expect crash")),
        ["faithful"]
    );

    // The rig's apps see the simulator's fingerprint. With a real phone's, only a guided run will do.
    for record in &mut trace.lives[0].records {
        if let Record::Device(device) = record {
            (device.fingerprint, device.api) = ("google/husky/husky:14/A/1:user/keys".into(), 34);
        }
    }
    trace.write(&rig.path("pixel.trace")).unwrap();
    let replayed = rig.passes("replay pixel.trace -s sim --expect crash -o again.trace");
    assert_eq!(verdicts(&replayed), ["followed"]);
    let again = Trace::read(&rig.path("again.trace")).unwrap();
    let device = "API 35, 1080x2340 at 420 dpi, de-DE, Europe/Berlin";
    assert_eq!(again.profile().unwrap().to_string(), device);
}

pub fn a_trace_is_followed_to_its_crash_on_a_larger_screen(rig: &Rig) {
    let recorded = rig.passes("record DIARY -o small.trace --flow FLOW -s sim");
    let replayed = rig.passes("replay small.trace -s PHONE --expect crash -o large.trace");
    assert_eq!(verdicts(&replayed), ["followed"]);
    assert_eq!(
        replayed["runs"][0]["crash"]["signature"],
        recorded["crash"]["signature"]
    );
    let size_in_dp = |name| {
        let trace = Trace::read(&rig.path(name)).unwrap();
        let device = trace.profile().unwrap();
        [device.width, device.height].map(|pixels| pixels * 160 / device.dpi)
    };
    assert_eq!(size_in_dp("small.trace"), [360, 720]);
    assert_eq!(size_in_dp("large.trace"), [411, 891]);

    rig.passes("replay large.trace -s sim --screen 480x800@240 --expect crash -o tiny.trace");
    assert_eq!(size_in_dp("tiny.trace"), [320, 533]);
}

pub fn a_person_records_an_installed_app_until_ctrl_c(rig: &Rig) {
    rig.install_diary();
    rig.system().grant(DIARY, CAMERA, true);
    let recording = rig.start_recording("person.trace");
    rig.press(WRITE);
    rig.await_view("entries: 4");
    wait_until("the count", || {
        rig.progress().contains("2 inputs, ").then_some(())
    });
    signal(recording.id(), libc::SIGINT);
    assert_eq!(result_of(rig, recording)["inputs"], 2);
    assert_eq!(fs::read(rig.data().join("files/entries")).unwrap().len(), 4);

    let granted = Action::Permission {
        name: CAMERA.into(),
        granted: true,
    };
    assert_eq!(
        Trace::read(&rig.path("person.trace")).unwrap().lives[0].before,
        [granted]
    );
    rig.system().grant(DIARY, CAMERA, false);
    let before = rig.belongings();
    assert_eq!(
        verdicts(&rig.passes("replay person.trace -s PHONE")),
        ["faithful"]
    );
    assert_eq!(rig.belongings(), before);
}

pub fn native_crashes_and_anrs_are_kept_with_their_logcat(rig: &Rig) {
    rig.install_diary();
    let recording = rig.start_recording("native.trace");
    let mut system = rig.system();
    let pid = system.pid(DIARY).unwrap();
    // log_signal_summary in debuggerd/handler/debuggerd_handler.cpp.
    let signal = format!(
        "Fatal signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0 in tid 9 (a), \
         pid {pid} ({DIARY})"
    );
    system.write_log(pid, 'F', "libc", &signal);
    system.write_log(7777, 'I', "Bank", "the balance is 3");
    // print_main_thread in debuggerd/libdebuggerd/tombstone_proto_to_text.cpp, with one register.
    let tombstone = |pid, name, library| {
        [
            ["***"; 16].join(" "),
            format!("Cmdline: {name}"),
            format!("pid: {pid}, tid: 9, name: a  >>> {name} <<<"),
            "uid: 10100".into(),
            "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0000000000000000".into(),
            "Cause: null pointer dereference".into(),
            "    pc  00000070000006a4".into(),
            "1 total frames\nbacktrace:".into(),
            format!("      #00 pc 00000000000006a4  /data/app/{library} (dry+20) (BuildId: 5c)"),
        ]
        .join("\n")
    };
    system.write_log(7778, 'F', "DEBUG", &tombstone(pid, DIARY, "libink.so"));
    system.write_log(
        7779,
        'F',
        "DEBUG",
        &tombstone(7777, "a.balance", "libbalance.so"),
    );
    system.end_process();
    drop(system);
    assert_eq!(
        result_of(rig, recording)["crash"]["signature"],
        "SIGSEGV at dry"
    );
    let log = fs::read_to_string(rig.path("native.trace.logcat")).unwrap();
    assert!(
        log.contains("fault addr 0x0") && log.contains("libink.so") && !log.contains("balance")
    );

    let recording = rig.start_recording("anr.trace");
    let mut system = rig.system();
    // AnrController.notifyAppUnresponsive
    let reason = "Input dispatching timed out";
    let report =
        format!("ANR in ActivityRecord{{1a2b u0 {DIARY}/.DiaryActivity t7}}.  Reason: {reason}");
    system.write_log(1000, 'I', "WindowManager", &report);
    system.verdict = "keyDispatchingTimedOut";
    system.end_process();
    drop(system);
    assert_eq!(result_of(rig, recording)["crash"]["exception"], "ANR");
    assert!(
        fs::read_to_string(rig.path("anr.trace.logcat"))
            .unwrap()
            .contains(&report)
    );
}

pub fn a_flow_leaves_the_phone_as_it_was(rig: &Rig) {
    rig.install_diary();
    let shared = rig.system().disk.join("storage/emulated/0/diary");
    fs::create_dir_all(&shared).unwrap();
    fs::write(shared.join("it's mine"), "the user's").unwrap();
    rig.system().set("accelerometer_rotation", "1");
    let before = rig.belongings();
    let text = "Zoë's `reboot`; 100%s";
    let flow = format!(
        r#"appId: fixture.diary
---
- pushFile: {{from: tour.yaml, to: "/sdcard/diary/it's mine"}}
- pushFile: {{from: tour.yaml, to: "/sdcard/diary/new; reboot"}}
- setOrientation: LANDSCAPE_LEFT
- setLocation: {{latitude: 52.5, longitude: 13.4}}
- launchApp: {{clearState: true}}
- assertVisible: "entries: 0"
- pushFile: {{from: tour.yaml, to: /sdcard/Android/data/fixture.diary/files/scan}}
- tapOn: Title
- inputText: "{text}"
- hideKeyboard
- sendBroadcast: {{action: "a; reboot"}}
- takeScreenshot: screen
"#
    );
    fs::write(rig.path("tour.yaml"), flow).unwrap();
    rig.passes("record DIARY -o tour.trace --flow tour.yaml -s PHONE");
    assert!(last_views(&rig.path("tour.trace")).contains(text));
    assert!(
        fs::read(rig.path("screen.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    for word in [
        "a; reboot",
        "user_rotation",
        "52.5,13.4",
        "/sdcard/diary/it's mine",
    ] {
        assert!(
            rig.system().calls.iter().flatten().any(|it| it == word),
            "{word}"
        );
    }
    assert_eq!(rig.belongings(), before);
}

pub fn the_monkey_types_and_pinches(rig: &Rig) {
    let before = rig.install_diary();
    let recorded = rig.passes("record DIARY -o monkey.trace --monkey 8 --seed 3 -s PHONE");
    assert!(recorded["inputs"].as_u64().unwrap() >= 2, "{recorded:#}");
    assert_eq!(rig.belongings(), before);

    struct Pinch;
    impl reprise::session::Driver for Pinch {
        fn drive(
            &mut self,
            app: &mut reprise::session::Live,
        ) -> Result<(), reprise::session::Halt> {
            let patience = std::time::Duration::from_secs(30);
            app.launch()?;
            app.settle(patience)?;
            let strokes = [
                ((200.0, 1500.0), (400.0, 1500.0)),
                ((900.0, 1500.0), (700.0, 1500.0)),
            ];
            reprise::drive::gesture::drag(app, &strokes, patience / 1000)?;
            app.settle(patience).map(drop)
        }
    }
    let cache = reprise::session::Cache::at(crate::support::cache());
    let app = reprise::apk::App::open(&[rig.path("diary.apk")]).unwrap();
    let build = reprise::session::Build::new(&cache, &app, Vec::new(), None).unwrap();
    let mut phone =
        reprise::device::adb::Phone::open(rig.transport().into(), Default::default()).unwrap();
    let run = reprise::session::Run {
        drivers: &mut [Box::new(Pinch)],
        ..Default::default()
    };
    let trace = reprise::session::run(&mut phone, &build, run)
        .unwrap()
        .trace;
    drop(phone);
    trace.write(&rig.path("pinch.trace")).unwrap();
    assert!(last_views(&rig.path("pinch.trace")).contains("fingers: 2"));
    assert_eq!(
        verdicts(&rig.passes("replay pinch.trace -s PHONE")),
        ["faithful"]
    );
}

pub fn runs_from_the_launcher_are_kept_and_crashes_go_last(rig: &Rig) {
    rig.install_diary();
    rig.system().launch(DIARY, None);
    rig.await_view("entries: 3");
    rig.press(WRITE);
    rig.await_view("entries: 4");
    rig.press(CRASH);
    wait_until("the crash", || {
        rig.system()
            .simulator
            .wait_for_exit(Default::default())
            .unwrap()
    });
    rig.system().end_process();

    // Later runs, with nothing in them, fill the storage: sixty small ones and then two large.
    let runs = rig.data().join("reprise/runs");
    let crashed = fs::read_dir(&runs).unwrap().next().unwrap().unwrap().path();
    let began: u64 = crashed.file_name().unwrap().to_str().unwrap()[..13]
        .parse()
        .unwrap();
    let fill = |number: u64, megabytes: u64| {
        let run = runs.join(format!("{}-1", began + number));
        fs::create_dir(&run).unwrap();
        fs::File::create(run.join("log"))
            .unwrap()
            .set_len(megabytes << 20)
            .unwrap();
        run
    };
    let start_and_stop = || {
        let latest = || {
            fs::read_dir(&runs)
                .unwrap()
                .map(|run| run.unwrap().path())
                .max()
        };
        let earlier = latest();
        rig.system().launch(DIARY, None);
        wait_until("a new run", || (latest() > earlier).then_some(()));
        rig.await_view("entries: 4");
        rig.system().end_process();
    };
    let small = Vec::from_iter((1..=60).map(|number| fill(number, 0)));
    start_and_stop();
    assert_eq!(fs::read_dir(&runs).unwrap().count(), 50);
    assert!(crashed.exists() && !small[11].exists() && small[12].exists());
    let large = [fill(61, 300), fill(62, 300)];
    start_and_stop();
    assert!(crashed.exists() && !large[0].exists() && large[1].exists());
    fs::remove_dir_all(&large[1]).unwrap();

    let pulled = rig.passes(&format!("pull {DIARY} -o pulled --remove"));
    let traces = pulled["traces"].as_array().unwrap();
    assert_eq!(traces.len(), 3, "{pulled:#}");
    assert_eq!(traces[0]["crash"]["message"], "the diary has 4 entries");
    assert_eq!(fs::read_dir(&runs).unwrap().count(), 0);
    for device in ["PHONE", "sim"] {
        let trace = traces[0]["trace"].as_str().unwrap();
        let replayed = rig.passes(&format!("replay {trace} -s {device} --expect crash"));
        assert_eq!(verdicts(&replayed), ["faithful"]);
    }
}

pub fn splits_are_installed_together(rig: &Rig) {
    let manifest = r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android"
        package="fixture.diary" android:versionCode="2" split="config.fr">
      <uses-sdk android:minSdkVersion="21" /><application android:hasCode="false" />
    </manifest>"#;
    fs::write(rig.path("split.xml"), manifest).unwrap();
    let link = ["link", "--manifest", "split.xml", "-o", "split.apk", "-I"];
    run(tool("aapt2")
        .current_dir(rig.path(""))
        .args(link)
        .arg(tool_path("android")));
    rig.passes("record DIARY split.apk -o splits.trace --monkey 0 -s PHONE");
    assert_eq!(rig.system().packages[DIARY].apks.len(), 2);
    rig.passes("record fixture.diary -o fetched.trace --monkey 0 -s PHONE");
    let app = |name| Trace::read(&rig.path(name)).unwrap().header.app;
    assert_eq!(app("fetched.trace"), app("splits.trace"));
}

pub fn the_doctor_passes_and_can_fail(rig: &Rig) {
    let result = rig.passes("doctor -s PHONE");
    let checks = result["checks"].as_array().unwrap();
    let detail = |name| checks.iter().find(|it| it["name"] == name).unwrap()["detail"].to_string();
    for name in [
        "Hidden APIs",
        "Pending queue",
        "Input",
        "Launcher start",
        "Clock",
        "Camera",
    ] {
        assert!(!detail(name).contains("not tested"), "{result:#}");
    }
    assert!(rig.system().packages.is_empty());

    rig.system().is_numb = true;
    let output = crate::support::finish(&mut rig.reprise("doctor -s PHONE"));
    let table = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(2), "{table}");
    assert!(
        table.lines().any(|line| line.starts_with("FAIL  Input")),
        "{table}"
    );
}
