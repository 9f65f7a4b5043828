//! Writes a trace, or one of its channels, in the formats that other programs read.

mod gpx;
mod har;
mod lines;
mod maestro;
mod perfetto;

pub(super) use self::har::well_formed;
use super::Timeline;
use super::media::{clips, frames};
use crate::trace::Trace;

/// A format to export to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Tasks, their causes and the sensors, for ui.perfetto.dev
    Perfetto,
    /// The location fixes, as a track
    Gpx,
    /// What the microphone heard
    Wav,
    /// The camera's frames, as a folder of images
    #[value(alias = "frames")]
    Png,
    /// HTTP requests and their responses
    Har,
    /// Every record, as one JSON object a line
    #[value(alias = "json-lines", alias = "ndjson")]
    Jsonl,
    /// The steps, as a Maestro flow
    Maestro,
}

/// Takes the files of an export as they are made.
pub trait Sink {
    /// Why a file could not be kept.
    type Error: From<Unexportable>;

    /// The file that was asked for.
    fn file(&mut self, content: &[u8]) -> Result<(), Self::Error>;

    /// A file beside it, whose name is its own with another extension.
    fn sibling(&mut self, extension: &str, content: &[u8]) -> Result<(), Self::Error>;

    /// A file of the folder that was asked for.
    fn member(&mut self, name: &str, content: &[u8]) -> Result<(), Self::Error>;

    /// Something that the format cannot hold.
    fn omit(&mut self, what: String);
}

/// The trace has nothing that the format could hold.
#[derive(Debug, thiserror::Error)]
#[error("cannot export the trace: {0}")]
pub struct Unexportable(String);

/// Exports `trace`. A flow calls the files beside it `stem` with an extension.
pub fn export<S: Sink>(
    trace: &Trace,
    format: Format,
    stem: &str,
    sink: &mut S,
) -> Result<(), S::Error> {
    let timeline = Timeline::of(trace);
    let lacks = |what| Unexportable(format!("it holds no {what}"));
    match format {
        Format::Perfetto => sink.file(&perfetto::write(trace, &timeline)),
        Format::Jsonl => sink.file(lines::write(trace).as_bytes()),
        Format::Har => sink.file(har::write(&timeline).as_bytes()),
        Format::Gpx => {
            let track = gpx::write(&trace.header.app.package, &timeline);
            sink.file(track.ok_or(lacks("location fix"))?.as_bytes())
        }
        Format::Wav => {
            let clips = clips(&timeline).map_err(Unexportable)?;
            let (first, more) = clips.split_first().ok_or(lacks("sound"))?;
            sink.file(&first.wav().map_err(Unexportable)?)?;
            more.iter().zip(2..).try_for_each(|(clip, number)| {
                sink.sibling(&format!("{number}.wav"), &clip.wav().map_err(Unexportable)?)
            })
        }
        Format::Png => {
            let frames = frames(&timeline);
            frames.first().ok_or(lacks("camera frame"))?;
            frames.iter().zip(1..).try_for_each(|(frame, number)| {
                let png = frame.picture().and_then(|picture| picture.png());
                let png = png.map_err(|why| Unexportable(format!("frame {number}: {why}")))?;
                sink.member(&format!("frame-{number:05}.png"), &png)
            })
        }
        Format::Maestro => {
            let flow = maestro::write(trace, &timeline, stem);
            flow.omitted.into_iter().for_each(|what| sink.omit(what));
            for (extension, content) in flow.files {
                sink.sibling(&extension, content)?;
            }
            sink.file(flow.text.as_bytes())
        }
    }
}

/// A time since 1970 in milliseconds, as ISO 8601.
fn date(millis: i64) -> Option<String> {
    let time = jiff::Timestamp::from_millisecond(millis).ok();
    (time.filter(|_| millis >= 0)).map(|time| format!("{time:.3}"))
}
