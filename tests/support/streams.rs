//! Counts what a trace of the hardware fixture's Streams screen holds of each stream.

use reprise::trace::{Record, Trace, Value};

/// What reached the app.
#[derive(Debug, Default)]
pub struct Received {
    /// Sensor events.
    pub readings: usize,
    /// The time of each camera frame, in nanoseconds.
    pub frames: Vec<i64>,
    /// The microphone's samples, joined.
    pub sound: Vec<i16>,
    /// HTTP responses.
    pub responses: usize,
}

impl Received {
    /// Gathers them.
    pub fn of(trace: &Trace) -> Self {
        let mut received = Self::default();
        for record in trace.lives.iter().flat_map(|life| &life.records) {
            match record {
                Record::Start(start) => {
                    let arguments = start.payload.field("args").items();
                    arguments.iter().for_each(|it| received.add(it));
                }
                Record::Value { value, .. } => received.add(value),
                _ => {}
            }
        }
        received
    }

    fn add(&mut self, value: &Value) {
        match (value.type_name(), value.field("pcm16")) {
            (Some("SensorEvent"), _) => self.readings += 1,
            (Some("Image"), _) => self.frames.extend(value.field("time").int()),
            (Some("received"), _) => self.add(value.field("value")),
            (Some("response"), _) => self.responses += 1,
            (_, Value::Bytes(pcm)) => {
                let samples = pcm.as_chunks().0.iter();
                self.sound.extend(samples.map(|it| i16::from_le_bytes(*it)));
            }
            _ => {}
        }
    }
}
