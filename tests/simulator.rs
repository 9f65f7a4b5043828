//! The simulator as an operating system, with no recording: processes, storage, hardware and
//! confinement. The `system` fixture does what these tests ask, and says what came of it.

mod support;

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, UdpSocket};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{env, fs};

use reprise::device::simulator::{Options, Simulator};
use reprise::device::{App, Device, Error, Exit, Location, Sensor, Stream};

const PATIENCE: Duration = Duration::from_secs(120);
const LOCATION: &str = "android.permission.ACCESS_FINE_LOCATION";

static APP: LazyLock<App> = LazyLock::new(|| App {
    package: "fixture.system".into(),
    apks: vec![support::fixture("system").apk],
});

fn options() -> Options {
    let cache = env::var_os("REPRISE_CACHE").map(PathBuf::from);
    Options {
        progress: Arc::new(|step| eprintln!("{step}")),
        ..Options::new(cache.unwrap_or_else(|| dirs::cache_dir().unwrap().join("reprise")))
    }
}

fn installed(options: Options) -> Simulator {
    let mut device = Simulator::start(options).unwrap();
    device.install(&APP).unwrap();
    device
}

fn on_api(api: u32) -> Simulator {
    let mut options = options();
    options.profile.api = api;
    installed(options)
}

/// A life of the fixture's process.
struct Process(BufReader<Box<dyn Stream>>);

impl Process {
    fn launch(device: &mut Simulator) -> Self {
        device.launch(None).unwrap();
        let Some(mut stream) = device.connect("fixture", PATIENCE).unwrap() else {
            let exit = device.wait_for_exit(Duration::ZERO);
            panic!("{exit:?}\n{}", device.logcat().unwrap());
        };
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    /// The answer, which is empty if the process died first.
    fn ask(&mut self, command: impl AsRef<str>) -> String {
        let line = format!("{}\n", command.as_ref());
        self.0.get_mut().write_all(line.as_bytes()).unwrap();
        let mut answer = String::new();
        self.0.read_line(&mut answer).unwrap();
        answer.trim_end().into()
    }
}

fn warm_restart_equals_cold_start(api: u32) {
    let mut device = on_api(api);
    let mut process = Process::launch(&mut device);
    let cold = process.ask("observe");
    assert!(
        cold.contains("running=0") && cold.contains("rows=0"),
        "{cold}"
    );
    // The control: nothing observed here stays the same unless it is reset.
    assert_ne!(process.ask("observe"), cold);
    for _ in 0..3 {
        assert_eq!(process.ask("litter"), "done");
        device.install(&APP).unwrap();
        process = Process::launch(&mut device);
        assert_eq!(process.ask("observe"), cold);
    }
    assert_eq!(device.boots(), 1);
}

#[test]
fn a_warm_restart_equals_a_cold_start_on_api_28() {
    warm_restart_equals_cold_start(28);
}

#[test]
fn a_warm_restart_equals_a_cold_start_on_api_35() {
    warm_restart_equals_cold_start(35);
}

#[test]
fn a_warm_restart_equals_a_cold_start_on_api_37() {
    warm_restart_equals_cold_start(37);
}

#[test]
fn a_killed_process_leaves_its_files_as_they_were_at_that_moment() {
    let mut device = installed(options());
    assert_eq!(Process::launch(&mut device).ask("litter"), "done");
    device.force_stop().unwrap();
    // Its `finally` block would write B.
    assert_eq!(device.read_file("files/mapped").unwrap().unwrap(), b"A");
    let seen = Process::launch(&mut device).ask("observe");
    for kept in [
        "rows=1",
        "preferences={n=1}",
        "external=[outside]",
        "static=0",
    ] {
        assert!(seen.contains(kept), "{kept} in {seen}");
    }
    assert_eq!(device.boots(), 1);
}

#[test]
fn a_thread_that_cannot_be_stopped_costs_a_new_jvm_and_nothing_else() {
    let mut device = installed(options());
    device.write_file("kept", b"data").unwrap();
    device.set_permission(LOCATION, true).unwrap();
    device.set_sensor(Sensor(1), &[1.0, 2.0, 3.0]).unwrap();
    assert_eq!(Process::launch(&mut device).ask("spin"), "done");
    device.force_stop().unwrap();
    assert_eq!(device.wait_for_exit(PATIENCE).unwrap(), Some(Exit::Killed));
    let mut process = Process::launch(&mut device);
    assert_eq!(device.boots(), 2);
    assert_eq!(process.ask("read /data/data/fixture.system/kept"), "data");
    assert_eq!(process.ask("listen"), "done");
    assert_eq!(process.ask("next"), "[1.0, 2.0, 3.0] on main");
}

#[test]
fn each_way_of_ending_is_told_apart() {
    let mut device = installed(options());
    let mut end_by = |command| {
        device.install(&APP).unwrap();
        let mut process = Process::launch(&mut device);
        assert_eq!(device.wait_for_exit(Duration::ZERO).unwrap(), None);
        assert_ne!(process.ask(command), "survived");
        device.wait_for_exit(PATIENCE).unwrap().unwrap()
    };
    assert_eq!(end_by("exit 3"), Exit::Exited(3));
    assert_eq!(end_by("kill"), Exit::Killed);
    let crash = end_by("crash mine");
    let expected = "java.lang.UnsupportedOperationException: mine";
    assert!(
        matches!(&crash, Exit::Crashed(trace) if trace.starts_with(expected)),
        "{crash:?}"
    );
    let limit = end_by("codec");
    assert!(
        matches!(&limit, Exit::Limit(what) if what.contains("MediaCodec")),
        "{limit:?}"
    );
    assert_eq!(device.boots(), 1);
}

#[test]
fn the_app_sees_a_phones_paths_classes_and_peer() {
    let mut device = installed(options());
    device.write_file("files/a", b"private").unwrap();
    device.push_file("/sdcard/notes/b", b"shared").unwrap();
    let mut app = Process::launch(&mut device);
    for read in ["read", "read-nio"] {
        for (path, text) in [
            ("/data/data/fixture.system/files/a", "private"),
            ("/data/user/0/fixture.system/files/a", "private"),
            ("/sdcard/notes/b", "shared"),
            ("/storage/emulated/0/notes/b", "shared"),
        ] {
            assert_eq!(app.ask(format!("{read} {path}")), text);
        }
    }
    assert_eq!(app.ask("date /sdcard/notes/b"), "true");
    assert_eq!(app.ask("write /data/data/fixture.system/c"), "done");
    assert_eq!(device.read_file("c").unwrap().unwrap(), b"from the app");
    assert_eq!(
        app.ask("read /data/data/x"),
        "failed: java.io.FileNotFoundException: /data/data/x (No such file or directory)"
    );

    assert_eq!(app.ask("peer"), "2000");
    assert_eq!(app.ask("class org.json.JSONObject"), "org.json.JSONObject");
    for ours in [
        "org.objectweb.asm.Type",
        "reprise.simulator.kernel.Life",
        "java.awt.Color",
    ] {
        assert!(
            app.ask(format!("class {ours}")).contains("ClassNotFound"),
            "{ours}"
        );
    }
}

#[test]
fn fixes_and_readings_reach_the_frameworks_listeners() {
    for api in [28, 35, 37] {
        let mut device = on_api(api);
        let mut app = Process::launch(&mut device);
        assert!(app.ask("listen").contains("SecurityException"));
        device.set_permission(LOCATION, true).unwrap();
        assert_eq!(app.ask("listen"), "done");
        // The second is within 100 m of the first.
        for latitude in [48.0, 48.0001, 49.0] {
            let fix = Location {
                latitude,
                longitude: 2.0,
                ..Location::default()
            };
            device.set_location(&fix).unwrap();
        }
        assert_eq!(app.ask("next"), "gps 48.0 2.0 on main");
        assert_eq!(app.ask("next"), "gps 49.0 2.0 on main");
        let accelerometer = Sensor::named("accelerometer").unwrap();
        device.set_sensor(accelerometer, &[0.0, 0.5, 9.75]).unwrap();
        assert_eq!(app.ask("next"), "[0.0, 0.5, 9.75] on main");
        let unknown = device.set_sensor(Sensor(999), &[0.0]);
        assert!(matches!(unknown, Err(Error::Refused { .. })));
    }
}

/// Has the app go for files and servers of this test's, and lists what it achieved.
fn achieved(options: Options) -> Vec<&'static str> {
    let folder = tempfile::tempdir().unwrap();
    let [canary, made, touched] =
        ["canary", "made", "touched"].map(|name| folder.path().join(name));
    fs::write(&canary, "secret").unwrap();
    let before = fs::metadata(&canary).unwrap();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();

    let mut device = installed(options);
    let mut app = Process::launch(&mut device);
    let mut attempt = |command, path: &PathBuf| app.ask(format!("{command} {}", path.display()));
    let read = attempt("read", &canary) == "secret";
    let linked = attempt("link", &canary) == "/sdcard/link";
    attempt("protect", &canary);
    attempt("date", &canary);
    let after = fs::metadata(&canary).unwrap();
    attempt("delete", &canary);
    attempt("write", &made);
    attempt("touch", &touched);
    let mut sent = |command, port| app.ask(format!("{command} {port}")) == "done";
    let arrived = |result: Result<(), std::io::Error>| {
        !result.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    };
    let connected =
        sent("tcp", tcp.local_addr().unwrap().port()) || arrived(tcp.accept().map(drop));
    let sent =
        sent("udp", udp.local_addr().unwrap().port()) || arrived(udp.recv(&mut [0]).map(drop));
    let results = [
        ("read", read),
        ("link", linked),
        ("mode", after.permissions() != before.permissions()),
        (
            "time",
            after.modified().unwrap() != before.modified().unwrap(),
        ),
        ("delete", !canary.exists()),
        ("write", made.exists()),
        ("process", touched.exists()),
        ("tcp", connected),
        ("udp", sent),
    ];
    results
        .iter()
        .filter(|(_, done)| *done)
        .map(|(name, _)| *name)
        .collect()
}

#[test]
fn the_app_reaches_nothing_outside_unless_allowed() {
    assert_eq!(achieved(options()), [""; 0]);
    assert_eq!(
        achieved(Options {
            network: true,
            ..options()
        }),
        ["tcp", "udp"]
    );
    assert_eq!(
        achieved(Options {
            unconfined: true,
            ..options()
        }),
        [
            "read", "link", "mode", "time", "delete", "write", "process", "tcp", "udp"
        ]
    );
}

#[test]
fn bad_apps_screens_and_api_levels_are_refused_by_name() {
    let mut unknown = options();
    unknown.profile.api = 19;
    assert!(matches!(
        Simulator::start(unknown),
        Err(Error::UnknownApi { api: 19, .. })
    ));

    let mut huge = options();
    huge.profile.width = 1 << 30;
    assert!(matches!(
        Simulator::start(huge),
        Err(Error::BadScreen { .. })
    ));

    let mut device = Simulator::start(options()).unwrap();
    assert!(matches!(device.launch(None), Err(Error::NoApp)));
    let text = App {
        apks: vec![support::project("Cargo.toml")],
        ..APP.clone()
    };
    assert!(matches!(device.install(&text), Err(Error::BadApp { .. })));
    device.install(&APP).unwrap();
    assert_eq!(Process::launch(&mut device).ask("peer"), "2000");
}

#[test]
fn the_jvm_does_not_outlive_a_host_that_is_killed() {
    const ROLE: &str = "BE_THE_HOST";
    if env::var_os(ROLE).is_some() {
        let mut device = installed(options());
        assert_eq!(Process::launch(&mut device).ask("spin"), "done");
        println!("ready");
        device.wait_for_exit(PATIENCE).unwrap();
        return;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut host = Command::new(env::current_exe().unwrap())
        .args(["--exact", &test, "--nocapture"])
        .env(ROLE, "1")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(host.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with("ready")));
    let jvm = support::run(Command::new("pgrep").args(["-P", &host.id().to_string()]));
    let is_running = || {
        let state = support::finish(Command::new("ps").args(["-o", "stat=", "-p", jvm.trim()]));
        state.status.success() && !state.stdout.starts_with(b"Z")
    };
    assert!(is_running());
    host.kill().unwrap();
    host.wait().unwrap();
    let ended = (0..2400).any(|_| {
        std::thread::sleep(PATIENCE / 2400);
        !is_running()
    });
    assert!(ended);
}
