//! The totals of a trace, gathered while it is written and stored where they can be read alone.

use serde::{Deserialize, Serialize};

use super::{Crash, Ending, Header, Profile, Record};

/// The totals of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// The app's package name.
    pub package: String,
    /// The device that it ran on.
    pub device: Option<Profile>,
    /// Starts of the process.
    pub lives: u64,
    /// Touch, key and text events, and device actions.
    pub inputs: u64,
    /// Tasks of every kind.
    pub tasks: u64,
    /// Entries of the schedule, with the edges between synchronising operations.
    pub schedule_entries: u64,
    /// Recorded values.
    pub values: u64,
    /// Checkpoints.
    pub checkpoints: u64,
    /// Deviations.
    pub deviations: u64,
    /// The time from each life's first task to its last, added up.
    pub duration_ms: u64,
    /// The first crash.
    pub crash: Option<Crash>,
    /// How the last life ended.
    pub ending: Ending,
    /// Whether the records are encrypted with their owner's key.
    #[serde(default)]
    pub sealed: bool,
    #[serde(skip)]
    life: OpenLife,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct OpenLife {
    span: Option<(i64, i64)>,
    crash: Option<Crash>,
}

impl Summary {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            package: header.app.package.clone(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, record: &Record) {
        let is_entry = record.is_scheduled() || matches!(record, Record::Edge(_));
        self.schedule_entries += u64::from(is_entry);
        match record {
            Record::Device(profile) if self.device.is_none() => {
                self.device = Some((**profile).clone());
            }
            Record::Start(start) => {
                self.tasks += 1;
                self.inputs += u64::from(start.kind.is_input());
                let (_, last) = self.life.span.get_or_insert((start.time, start.time));
                *last = start.time.max(*last);
            }
            Record::Value { .. } => self.values += 1,
            Record::Checkpoint(_) => self.checkpoints += 1,
            Record::Deviation(_) => self.deviations += 1,
            Record::Crash { .. } if self.life.crash.is_none() => {
                self.life.crash = Crash::of(record)
            }
            _ => {}
        }
    }

    pub(super) fn end_life(&mut self, ending: &Ending) {
        let life = std::mem::take(&mut self.life);
        let span = life.span.map_or(0, |(first, last)| last.abs_diff(first));
        self.duration_ms = self.duration_ms.saturating_add(span / 1_000_000);
        if self.crash.is_none() && !matches!(ending, Ending::Limit(_)) {
            self.crash = life.crash;
        }
        self.lives += 1;
        self.ending = ending.clone();
    }
}
