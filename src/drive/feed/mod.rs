//! What a flow feeds to a device's hardware: routes, sensor readings, sound and pictures.
//!
//! All of it enters beneath the interceptors, as the world's signals would, so a trace holds only
//! what the app received. Files are read and checked with the flow, before anything starts.

mod readings;
mod route;
mod sound;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::device::{self, Device, Location, Scene, Sensor, Sound};
use crate::session::{Halt, Live};

/// The most that one feed may hold.
const MAX_BYTES: u64 = 64 << 20;
/// How often a long feed looks whether the app still runs.
const GLANCE: Duration = Duration::from_millis(100);

/// Signals, each with its time from the first.
type Timed<T> = Arc<[(Duration, T)]>;

/// One `feed` or `travel`.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant is what its name says")]
pub enum Feed {
    Route(Timed<Location>),
    Readings(Sensor, Timed<Vec<f32>>),
    Sound(Arc<Sound>),
    Scene(Arc<Scene>),
}

impl Feed {
    /// The track of a GPX file, `pace` times as fast as it was walked.
    pub fn gpx(path: &Path, pace: f64) -> io::Result<Self> {
        let fixes = route::from_gpx(&text(path)?).map_err(io::Error::other)?;
        Ok(Self::Route(hurried(fixes, pace)))
    }

    /// A journey in straight lines, at `speed` metres a second.
    pub fn travel(points: &[(f64, f64)], speed: f64) -> Self {
        Self::Route(route::through(points, speed).into())
    }

    /// The rows of a CSV file: milliseconds, then the sensor's values.
    pub fn csv(sensor: Sensor, path: &Path, pace: f64) -> io::Result<Self> {
        let rows = readings::from_csv(&text(path)?).map_err(io::Error::other)?;
        Ok(Self::Readings(sensor, hurried(rows, pace)))
    }

    /// The sound of a WAV file.
    pub fn wav(path: &Path) -> io::Result<Self> {
        let sound = sound::from_wav(&bytes(path, MAX_BYTES)?).map_err(io::Error::other)?;
        Ok(Self::Sound(sound.into()))
    }

    /// One image, or those of a folder in the order of their names, each shown for `hold`.
    pub fn images(path: &Path, hold: Duration) -> io::Result<Self> {
        let mut left = MAX_BYTES;
        let mut images = Vec::new();
        for file in files(path)? {
            let image = bytes(&file, left)?;
            left -= image.len() as u64;
            if !image.starts_with(b"\x89PNG") && !image.starts_with(b"\xff\xd8\xff") {
                let name = file.file_name().unwrap_or_default().display();
                return Err(io::Error::other(format!("{name} is not a PNG or JPEG")));
            }
            images.push(image);
        }
        if images.is_empty() {
            return Err(io::Error::other("the folder is empty"));
        }
        Ok(Self::Scene(Scene { images, hold }.into()))
    }

    /// Whether it is handed over at once and plays on by itself.
    pub fn is_background(&self) -> bool {
        matches!(self, Self::Sound(_) | Self::Scene(_))
    }

    pub(super) fn play(&self, app: &mut Live) -> Result<(), Halt> {
        match self {
            Self::Route(fixes) => in_time(app, fixes, |device, fix| device.set_location(fix)),
            Self::Readings(sensor, rows) => {
                in_time(app, rows, |device, row| device.set_sensor(*sensor, row))
            }
            Self::Sound(sound) => app.input(|device| device.feed_microphone(sound)),
            Self::Scene(scene) => app.input(|device| device.feed_camera(scene)),
        }
    }
}

/// Sends each signal at its time. One that is late is sent at once, and none is left out.
fn in_time<T>(
    app: &mut Live,
    signals: &[(Duration, T)],
    send: impl Fn(&mut dyn Device, &T) -> device::Result<()>,
) -> Result<(), Halt> {
    let start = Instant::now();
    let mut glanced = start;
    for (at, signal) in signals {
        loop {
            if glanced.elapsed() >= GLANCE {
                app.settle(Duration::ZERO)?;
                glanced = Instant::now();
            }
            match at.checked_sub(start.elapsed()) {
                Some(early) => sleep(early.min(GLANCE)),
                None => break,
            }
        }
        app.input(|device| send(device, signal))?;
    }
    Ok(())
}

fn hurried<T>(signals: Vec<(Duration, T)>, pace: f64) -> Timed<T> {
    let hurry = |(at, signal): (Duration, T)| (seconds(at.as_secs_f64() / pace), signal);
    signals.into_iter().map(hurry).collect()
}

/// A time that is not negative; one too long to count is as good as never.
fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}

fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

fn bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = fs::File::open(path)?.take(limit + 1);
    if file.read_to_end(&mut bytes)? as u64 > limit {
        let most = MAX_BYTES >> 20;
        return Err(io::Error::other(format!("a feed holds at most {most} MB")));
    }
    Ok(bytes)
}

fn text(path: &Path) -> io::Result<String> {
    let bytes = bytes(path, MAX_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
