//! Sensors, location, cameras, the microphone and a user's own channel.
//!
//! Each flow is recorded while the simulator's hardware is fed, and replayed with nothing fed. Its
//! control, a replay of the inputs alone, must end with other text on the screen.

mod support;

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::LazyLock;

use reprise::trace::{DeviationKind, Ending, Life, Part, Record, Trace, Value};
use support::server::Server;
use support::streams::Received;
use support::{Fixture, Recording, fixture, media, project, reprise};

const SONG: [u32; 6] = [660, 660, 700, 780, 780, 700];

/// The `MEDIA` variable of the flows.
static MEDIA: LazyLock<String> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hardware");
    for code in 10..27 {
        media::barcode(
            &folder.join(format!("codes/{code}.png")),
            &format!("1200{code}"),
        );
    }
    media::wav(&folder.join("ramp.wav"), 1..20_000);
    media::wav(&folder.join("song.wav"), media::tune(&SONG));
    media::shake(&folder.join("shake.csv"), 1);
    format!("MEDIA={}", folder.display())
});

fn driven_by(flow: &str) -> Fixture {
    Fixture {
        flow: project("fixtures/hardware/flows").join(format!("{flow}.yaml")),
        ..fixture("hardware")
    }
}

fn record(flow: &str, options: &[&str]) -> Recording {
    driven_by(flow).record_with(&[&["-s", "sim", "-e", &MEDIA], options].concat())
}

fn record_online(flow: &str, server: &Server) -> Recording {
    let address = format!("SERVER={}", server.url());
    record(flow, &["--network", "-e", &address])
}

#[track_caller]
fn assert_needs_its_trace(recording: &Recording) {
    recording.replay(1, &[]).assert_all("faithful");
    let control = recording.replay(1, &["--only", "inputs"]).output;
    assert_ne!(control.last(Part::Views), recording.last(Part::Views));
}

fn deviations(recording: &Recording, kind: DeviationKind) -> Vec<String> {
    let trace = recording.trace();
    let all = trace.lives.iter().flat_map(Life::deviations);
    all.filter(|it| it.kind == kind)
        .map(|it| it.detail.clone())
        .collect()
}

/// Turns every light sensor in a value into a vendor's, which the simulator lacks.
fn make_exotic(value: &mut Value) {
    let is_light = value.field("name").text() == Some("Light");
    match value {
        Value::List(items) => items.iter_mut().for_each(make_exotic),
        Value::Record(_, fields) => {
            for (key, field) in fields {
                if &**key == "mType" && field.int() == Some(5) || &**key == "type" && is_light {
                    *field = Value::Int(65_540);
                }
                make_exotic(field);
            }
        }
        _ => {}
    }
}

#[test]
fn sensors_replay_even_if_the_device_lacks_one() {
    let recording = record("sensors", &[]);
    assert_needs_its_trace(&recording);

    let mut trace = recording.trace();
    for record in &mut trace.lives[0].records {
        match record {
            Record::Start(start) => make_exotic(&mut start.payload),
            Record::Value { value, .. } => make_exotic(value),
            _ => {}
        }
    }
    let replay = Recording::of(&trace).replay(1, &["--only", "inputs,values"]);
    let views = replay.output.last(Part::Views);
    assert!(views.contains("type 65540: [320.0"), "{views}");
}

#[test]
fn a_channel_can_be_switched_off_or_left_live() {
    let unrecorded = record("sensors", &["--without", "sensor"]);
    assert_eq!(
        unrecorded.replay(1, &["--only", "inputs,values"]).runs[0]["verdict"],
        "diverged"
    );

    let live = record("preview", &[]).replay(1, &["--live", "camera"]);
    live.assert_all("followed");
    let views = live.output.last(Part::Views);
    assert!(views.contains("picture: 1280 wide, corner 0"), "{views}");
}

#[test]
fn fixes_reach_executors_and_pending_intents() {
    assert_needs_its_trace(&record("fixes", &[]));
}

#[test]
fn the_fused_providers_tasks_and_callbacks_replay() {
    assert_needs_its_trace(&fixture("fused").record());
}

#[test]
fn a_route_crashes_at_its_point_until_the_listener_is_removed() {
    let recording = record("route", &[]);
    let crash = recording.trace().crash().expect("no crash").to_string();
    assert!(crash.contains("ArrayIndexOutOfBounds"), "{crash}");
    recording
        .replay(2, &["--expect", "crash"])
        .assert_all("faithful");
    let control = recording.replay(1, &["--only", "inputs"]);
    assert!(control.runs[0]["crash"].is_null());

    let fixed = fixture("hardware:arrive").apk;
    let options = ["--apk", fixed.to_str().unwrap(), "--expect", "no-crash"];
    let replay = recording.replay(1, &options);
    replay.assert_all("followed");
    assert!(
        replay
            .output
            .last(Part::Views)
            .contains("passed: the bridge")
    );
}

#[test]
fn previews_come_in_the_apps_own_buffers() {
    assert_needs_its_trace(&record("preview", &[]));
}

#[test]
fn a_scanner_reads_the_frames_that_it_got() {
    assert_needs_its_trace(&record("scanner", &[]));
}

#[test]
fn camera2_frames_keep_their_planes() {
    assert_needs_its_trace(&record("frames", &[]));
}

#[test]
fn camerax_gets_its_frames_its_picture_and_its_capture_results() {
    assert_needs_its_trace(&fixture("camerax").record_with(&["-s", "sim", "-e", &MEDIA]));
}

#[test]
fn every_overload_of_read_replays() {
    assert_needs_its_trace(&record("microphone", &[]));
}

#[test]
fn a_song_is_recognised_again_without_its_sound_or_its_server() {
    let fingerprint = SONG.map(|pitch| pitch.to_string()).join(" ");
    let server = Server::start(move |request| {
        let is_known = request.body == fingerprint.as_bytes();
        if is_known { "Ode to Joy" } else { "unknown" }
    });
    let recording = record_online("song", &server);

    // With the server but no sound, the app uploads silence.
    let control = recording.replay(1, &["--only", "inputs", "--network"]);
    assert!(control.output.last(Part::Views).contains("song: unknown"));
    assert_eq!(server.requests()[1].body, b"0 0 0 0 0 0");
    drop(server);
    let replay = recording.replay(1, &[]);
    replay.assert_all("faithful");
    assert!(replay.output.last(Part::Views).contains("song: Ode to Joy"));
}

/// The bytes that the schedule, with its names, times and edges, adds to a file for each entry.
fn bytes_per_entry(mut trace: Trace) -> f64 {
    let size = |trace: &Trace| Recording::of(trace).path().metadata().unwrap().len();
    trace.lives[0].records.retain_mut(|record| {
        if let Record::Start(start) = record {
            start.payload = Value::Null;
        }
        record.is_scheduled() || matches!(record, Record::Name(_) | Record::Edge(_))
    });
    let schedule = size(&trace) - size(&Trace::new(trace.header.clone()));
    schedule as f64 / trace.summary().schedule_entries as f64
}

#[test]
fn parallel_streams_keep_their_order_and_with_realtime_their_pace() {
    let server = Server::start(|request| request.body.clone());
    let recording = record_online("streams", &server);
    let (trace, requests) = (recording.trace(), server.requests().len());
    drop(server);
    let received = Received::of(&trace);
    assert_eq!((received.readings, received.responses), (200, requests));
    assert!(
        received
            .sound
            .starts_with(&Vec::from_iter(media::tune(&SONG)))
    );
    assert!(requests > 0 && !received.frames.is_empty());

    // The app shows a digest of the order. The second run has no simulator to wait for.
    let paced = recording.replay(2, &["--realtime"]);
    paced.assert_all("faithful");
    let lasted = paced.runs[1]["duration_ms"].as_u64().unwrap();
    assert!(lasted >= trace.summary().duration_ms, "{lasted}");

    let each = bytes_per_entry(trace);
    assert!(each <= 4.0, "{each}");
}

#[test]
fn a_users_spec_is_all_that_an_sdk_needs() {
    let spec = project("fixtures/hardware/meter.spec");
    let options = ["--spec", spec.to_str().unwrap()];
    let recording = record("meter", &options);
    recording.replay(1, &[]).assert_all("faithful");
    let control = recording.replay(1, &["--only", "inputs"]).output;
    let (recorded, live) = (recording.last(Part::Views), control.last(Part::Views));
    let shown = Vec::from_iter(recorded.lines().filter(|line| line.contains(": ")));
    assert_eq!(shown.len(), 13, "{recorded}");
    // A line's sixteen random bits agree once in 65,536 runs.
    assert!(
        shown.iter().filter(|line| live.contains(*line)).count() <= 1,
        "{live}"
    );

    // The method is native in this build, and only the trace can answer for it.
    let native = fixture("hardware:native").apk;
    let replay = recording.replay(1, &["--apk", native.to_str().unwrap()]);
    replay.assert_all("followed");
    let level = shown.iter().find(|line| line.contains("level: ")).unwrap();
    assert!(replay.output.last(Part::Views).contains(level));

    let unfit = deviations(&record("driver", &options), DeviationKind::NotEncodable);
    assert!(
        unfit[0].starts_with("a java.lang.Thread at fixture.hardware.Readings"),
        "{unfit:?}"
    );
}

#[test]
fn a_plan_cannot_name_a_class_that_is_more_than_data() {
    let spec = project("fixtures/hardware/meter.spec");
    let mut trace = record("meter", &["--spec", spec.to_str().unwrap()]).trace();
    let class = (
        "class".into(),
        Value::Text("java.lang.ProcessBuilder".into()),
    );
    for record in &mut trace.lives[0].records {
        if let Record::Value { value, .. } = record
            && value.type_name() == Some("Map")
        {
            *value = Value::Record("object".into(), vec![class.clone()]);
        }
    }
    let replay = Recording::of(&trace).replay(1, &[]).output;
    let faults = deviations(&replay, DeviationKind::RuntimeFault);
    assert!(
        faults[0].contains("ProcessBuilder, which is no data"),
        "{faults:?}"
    );
}

#[test]
fn a_recording_past_its_limit_or_out_of_room_stops_and_the_app_runs_on() {
    // The flow's last step needs five frames, and the third no longer fits.
    let recording = record("scanner", &["--max-size", "1"]);
    assert_eq!(recording.trace().lives[0].ending, Ending::Cut);
    let why = deviations(&recording, DeviationKind::CutShort);
    assert_eq!(why, ["its log reached the limit of 1 MB"]);
    recording.replay(1, &[]).assert_all("faithful");

    // Filling a disk takes privileges. Under a limit on the size of files, the same write fails.
    let mut cramped = reprise();
    // SAFETY: `setrlimit` may be called between a fork and an exec.
    unsafe { cramped.pre_exec(limit_files_to_2_mb) };
    let recording = driven_by("scanner").record_by(cramped, &["-s", "sim", "-e", &MEDIA]);
    assert_eq!(recording.trace().lives[0].ending, Ending::Cut);
    let why = deviations(&recording, DeviationKind::CutShort);
    assert_eq!(why, ["File too large"]);
    recording.replay(1, &[]).assert_all("faithful");
}

fn limit_files_to_2_mb() -> std::io::Result<()> {
    let limit = libc::rlimit {
        rlim_cur: 2 << 20,
        rlim_max: 2 << 20,
    };
    // SAFETY: the pointer is to a live `rlimit`.
    match unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}
