//! Records sensors, camera, microphone and network together, and replays them.
//!
//! `cargo bench --bench streams [-- SECONDS]` runs for a quarter of the time and then for all of it,
//! so that memory that grows with the recording shows as a ratio. It fails if anything is dropped
//! or the replay is not faithful. Memory is read from `/proc`, so it needs Linux.

#[path = "../tests/support/mod.rs"]
mod support;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use reprise::trace::Trace;
use support::server::Server;
use support::streams::Received;
use support::{children, fixture, media, megabytes, project, reprise};

const FRAME_NANOS: f64 = 1e9 / 30.0;

fn main() -> ExitCode {
    let seconds = env::args().skip(1).find(|it| it != "--bench");
    let seconds: u32 = seconds.map_or(60, |it| it.parse().expect("a number of seconds"));
    println!(
        "| Seconds | Readings | Frames | Samples | Responses | Trace | Replay \
         | Memory, recording | Memory, replaying |\n|{}",
        "--:|".repeat(9)
    );
    let passed = [seconds.div_ceil(4), seconds].map(session);
    println!("\nMemory is in MB: the median and the peak of `reprise`, then the peak of the JVM.");
    ExitCode::from(u8::from(passed.contains(&false)))
}

/// Prints one row, and says whether all went well.
fn session(seconds: u32) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (media, path) = (folder.path(), folder.path().join("streams.trace"));
    let sound = make_media(media, seconds);
    let server = Server::start(|request| request.body.repeat(1000));
    let mut record = reprise();
    (record.arg("record").arg(fixture("hardware").apk))
        .arg("--flow")
        .arg(project("fixtures/hardware/flows/streams.yaml"))
        .args(["-s", "sim", "--network", "-o"])
        .arg(&path)
        .args(["-e", &format!("MEDIA={}", media.display())])
        .args(["-e", &format!("SERVER={}", server.url())]);
    let recording = Watched::run(&mut record);
    let requests = server.requests().len();
    drop(server);
    let replay = Watched::run(reprise().arg("replay").arg(&path));

    let got = Received::of(&Trace::read(&path).unwrap());
    let span = got.frames.last().unwrap_or(&0) - got.frames.first().unwrap_or(&0);
    let filmed = (span as f64 / FRAME_NANOS).round() as usize + 1;
    let heard = (got.sound.iter().zip(&sound))
        .take_while(|(a, b)| a == b)
        .count();
    let shares = [
        (got.readings, 200 * seconds as usize),
        (got.frames.len(), filmed.max(30 * seconds as usize)),
        (heard, sound.len()),
        (got.responses, requests),
    ];
    let verdict = replay.result["runs"][0]["verdict"].as_str().unwrap_or("-");
    print!("| {seconds} ");
    shares
        .iter()
        .for_each(|(got, of)| print!("| {got} of {of} "));
    println!(
        "| {:.1} MB | {verdict}, {:.2} of the time | {} | {} |",
        path.metadata().unwrap().len() as f64 / 1e6,
        replay.time.as_secs_f64() / recording.time.as_secs_f64(),
        recording.memory(),
        replay.memory(),
    );
    verdict == "faithful" && shares.iter().all(|(got, of)| got >= of)
}

/// Noise everywhere, which does not compress. Returns the sound.
fn make_media(folder: &Path, seconds: u32) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(1);
    for picture in 0..8 {
        let path = folder.join(format!("codes/{picture}.png"));
        media::png(&path, 640, 480, |_, _| random.u8(..));
    }
    let sound = Vec::from_iter((0..media::RATE * seconds).map(|_| random.i16(..)));
    media::wav(&folder.join("song.wav"), sound.iter().copied());
    media::shake(&folder.join("shake.csv"), seconds);
    sound
}

/// One command, and the most memory that it took.
struct Watched {
    result: serde_json::Value,
    time: Duration,
    /// All that is resident, at each look, in rising order and ending with the peak.
    host_mb: Vec<u64>,
    /// Without mapped files, such as the log and the plan, whose pages the system can take back.
    jvm_mb: u64,
}

impl Watched {
    fn run(command: &mut Command) -> Self {
        let start = Instant::now();
        let mut child = (command.arg("--json").stdout(Stdio::piped()).spawn()).unwrap();
        let pid = child.id().to_string();
        let (mut host_mb, mut peak, mut jvm_mb) = (Vec::new(), 0, 0);
        while child.try_wait().unwrap().is_none() {
            host_mb.push(megabytes(&pid, "VmRSS:"));
            peak = peak.max(megabytes(&pid, "VmHWM:"));
            for jvm in children(&pid).split_whitespace() {
                jvm_mb = jvm_mb.max(megabytes(jvm, "RssAnon:"));
            }
            thread::sleep(Duration::from_millis(50));
        }
        host_mb.sort();
        host_mb.push(peak);
        let output = child.wait_with_output().unwrap();
        let result = serde_json::from_slice(&output.stdout).unwrap();
        if !output.status.success() {
            eprintln!("{result:#}");
        }
        Self {
            result,
            time: start.elapsed(),
            host_mb,
            jvm_mb,
        }
    }

    fn memory(&self) -> String {
        let (host, looks) = (&self.host_mb, self.host_mb.len());
        format!("{}, {}; {}", host[looks / 2], host[looks - 1], self.jvm_mb)
    }
}
