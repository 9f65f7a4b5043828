//! A whole trace in memory.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{
    Action, Checkpoint, Crash, Deviation, DeviationKind, Digest, Name, Profile, Record, SiteId,
    Start, Summary,
};

/// One recorded session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// What was run.
    pub header: Header,
    /// The content of the files that actions refer to.
    pub attachments: BTreeMap<Digest, Vec<u8>>,
    /// One for each start of the app's process.
    pub lives: Vec<Life>,
}

impl Trace {
    /// A trace in which nothing has happened yet.
    pub fn new(header: Header) -> Self {
        Self {
            header,
            ..Self::default()
        }
    }

    /// The device that it was recorded on.
    pub fn profile(&self) -> Option<&Profile> {
        self.lives.iter().find_map(Life::profile)
    }

    /// The first crash.
    pub fn crash(&self) -> Option<Crash> {
        self.lives.iter().find_map(Life::crash)
    }

    /// Drops from the header the sites that no record mentions.
    pub fn forget_unused_sites(&mut self) {
        let records = self.lives.iter().flat_map(|life| &life.records);
        let used: FxHashSet<SiteId> = records
            .filter_map(|record| match record {
                Record::Name(Name { site, .. }) | Record::Value { site, .. } => Some(*site),
                _ => None,
            })
            .collect();
        self.header.sites.retain(|site| used.contains(&site.id));
    }

    /// The totals that a file of this trace would have.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary::new(&self.header);
        for life in &self.lives {
            life.records.iter().for_each(|record| summary.add(record));
            summary.end_life(&life.ending);
        }
        summary
    }
}

/// What a trace knows about the build that it ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The original app.
    pub app: App,
    /// The specs that it was instrumented with.
    pub specs: Vec<SpecFile>,
    /// The sites that the records mention.
    pub sites: Vec<Site>,
    /// What the app does that was not recorded.
    pub uncovered: Vec<String>,
    /// The attachments that are the app's APKs, in a trace that carries them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bundle: Vec<Digest>,
    /// The channels that were switched off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
}

/// Names an original APK, or a set of splits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    /// Its package name.
    pub package: String,
    /// The hash of its content.
    pub digest: Digest,
    /// The hash of the R8 mapping that its site ids were computed with.
    pub mapping: Option<Digest>,
}

/// The text of one spec.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecFile {
    /// Its file name.
    pub name: String,
    /// Its text.
    pub text: String,
    /// Whether Reprise supplied it, rather than the user.
    pub built_in: bool,
}

/// One intercepted call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// Its id.
    pub id: SiteId,
    /// The method that it is in, as `pkg.Class.name`.
    pub method: String,
    /// What it calls.
    pub callee: String,
    /// The channel that intercepts it.
    pub channel: String,
    /// `File.java:line`, where the DEX says.
    pub source: Option<String>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.callee, self.method)?;
        self.source
            .as_ref()
            .map_or(Ok(()), |source| write!(f, " ({source})"))
    }
}

/// One life of the app's process.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Life {
    /// What was done to the device before the process started.
    pub before: Vec<Action>,
    /// What the runtime logged.
    pub records: Vec<Record>,
    /// How it ended, as the host saw it.
    pub ending: Ending,
}

impl Life {
    /// The device, as the app saw it.
    pub fn profile(&self) -> Option<&Profile> {
        self.records.iter().find_map(|record| match record {
            Record::Device(profile) => Some(&**profile),
            _ => None,
        })
    }

    /// The start of each task, in order.
    pub fn starts(&self) -> impl DoubleEndedIterator<Item = &Start> {
        self.records.iter().filter_map(|record| match record {
            Record::Start(start) => Some(start),
            _ => None,
        })
    }

    /// The checkpoints, in order.
    pub fn checkpoints(&self) -> impl DoubleEndedIterator<Item = &Checkpoint> {
        self.records.iter().filter_map(|record| match record {
            Record::Checkpoint(checkpoint) => Some(&**checkpoint),
            _ => None,
        })
    }

    /// The deviations, in order.
    pub fn deviations(&self) -> impl Iterator<Item = &Deviation> {
        self.records.iter().filter_map(|record| match record {
            Record::Deviation(deviation) => Some(deviation),
            _ => None,
        })
    }

    /// The failure of the runtime itself, after which nothing more was recorded.
    pub fn fault(&self) -> Option<&Deviation> {
        self.deviations()
            .find(|deviation| deviation.kind == DeviationKind::RuntimeFault)
    }

    /// The first uncaught exception, unless it only stands for a limit of the simulator.
    pub fn crash(&self) -> Option<Crash> {
        match self.ending {
            Ending::Limit(_) => None,
            _ => self.records.iter().find_map(Crash::of),
        }
    }

    /// How the life turned out.
    pub fn outcome(&self) -> Outcome {
        self.crash()
            .map_or_else(|| Outcome::Ended(self.ending.clone()), Outcome::Crashed)
    }
}

/// How a life ended, when no crash says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The session ended it in good order.
    #[default]
    Finished,
    /// The app called `System.exit` with this status.
    Exited(i32),
    /// The process died, of a crash or a signal.
    Died,
    /// The runtime stopped answering, and the host ended the process.
    Hung,
    /// The disk was full or the log reached its limit, and the rest was not recorded.
    Cut,
    /// The app needed something that the simulator lacks.
    Limit(String),
    /// The life had not ended when the file was written. The rest of it is in this journal.
    Open(u64),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("ended without a crash"),
            Self::Cut => f.write_str("ran on after its log had no more room"),
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Died | Self::Open(_) => f.write_str("was cut off"),
            Self::Hung => f.write_str("stopped responding"),
            Self::Limit(limit) => write!(f, "needed {limit}, which the simulator lacks"),
        }
    }
}

/// How a life turned out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// An exception was not caught.
    Crashed(Crash),
    /// Anything else.
    Ended(Ending),
}

impl Outcome {
    /// Whether the records stop at an arbitrary point, so that nothing is known of what came next.
    pub fn is_cut(&self) -> bool {
        matches!(
            self,
            Self::Ended(Ending::Died | Ending::Hung | Ending::Cut | Ending::Open(_))
        )
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crashed(crash) => write!(f, "crashed with {crash}"),
            Self::Ended(ending) => ending.fmt(f),
        }
    }
}
