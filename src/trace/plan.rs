//! What the runtime is told to follow: a trace, and how closely.

use std::io::{self, Write};

use super::record::coded;
use super::{Life, Record, SiteId, Trace, log};

coded! {
    /// How closely a run follows its plan.
    Mode {
        /// (there is nothing to follow)
        Record = "record",
        /// (the same app on the same kind of device: the first deviation ends the run)
        Strict = "strict",
        /// (another build or device, or a derived trace: the run follows what it can)
        Guided = "guided",
        /// (the control: schedule and values are live)
        OnlyInputs = "only inputs",
        /// (the control for the schedule alone)
        OnlyInputsAndValues = "only inputs and values",
    }
}

/// The first record of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// How to follow the records after it.
    pub mode: Mode,
    /// Whether to keep the recorded pace rather than skip idle time.
    pub realtime: bool,
    /// The abstract socket that the runtime listens on.
    pub socket: String,
    /// What a client of that socket must present.
    pub token: String,
    /// The megabytes after which the log stops; 0 for as many as the runtime allows.
    pub limit_mb: u32,
    /// What the run may touch outside the app.
    pub reach: Reach,
}

/// What a run may touch outside the app. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// It may make requests, unless it follows recorded values.
    pub network: bool,
    /// It may start other apps, and send them broadcasts and data.
    pub apps: bool,
    /// It may use and change the device's keys, accounts and shared storage.
    pub belongings: bool,
}

impl Reach {
    /// What a recording has.
    pub const ALL: Self = Self::from_bits(7);

    pub(super) const fn from_bits(bits: i64) -> Self {
        Self {
            network: bits & 1 != 0,
            apps: bits & 2 != 0,
            belongings: bits & 4 != 0,
        }
    }

    pub(super) fn bits(self) -> i64 {
        i64::from(self.network) | i64::from(self.apps) << 1 | i64::from(self.belongings) << 2
    }
}

/// What the runtime is told about one life, besides what to follow.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The abstract socket to listen on.
    pub socket: String,
    /// What a client of that socket must present.
    pub token: String,
    /// The megabytes after which the log stops; 0 for as many as the runtime allows.
    pub limit_mb: u32,
    /// What the run may touch outside the app.
    pub reach: Reach,
    /// Whether a driver goes on after the plan's last life.
    pub continues: bool,
}

/// A trace to follow.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    /// The trace, as recorded or as derived from a recording.
    pub trace: &'a Trace,
    /// How closely to follow it.
    pub mode: Mode,
    /// Whether to keep the recorded pace rather than skip idle time.
    pub realtime: bool,
}

impl Plan<'_> {
    /// Writes the plan of the life at `index`; past the trace's last life there is nothing to follow.
    ///
    /// `has_site` tells which sites the build to be run has. If a driver continues after the last
    /// life, that one is guided, since a strict run cannot outlive its plan.
    pub fn write(
        &self,
        index: usize,
        terms: &Terms,
        has_site: impl Fn(SiteId) -> bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let life: Option<&Life> = self.trace.lives.get(index);
        let continues = terms.continues && index + 1 == self.trace.lives.len();
        let mode = match self.mode {
            _ if life.is_none() => Mode::Record,
            Mode::Strict if continues => Mode::Guided,
            mode => mode,
        };
        let launch = Launch {
            mode,
            realtime: self.realtime,
            socket: terms.socket.clone(),
            token: terms.token.clone(),
            limit_mb: terms.limit_mb,
            reach: terms.reach,
        };
        let launch = Record::Launch(Box::new(launch));
        let records = life.iter().flat_map(|life| &life.records);
        let records = records.filter(|record| !matches!(record, Record::Deviation(_)));
        let orphans: Vec<Record> = (records.clone())
            .filter_map(|record| match record {
                Record::Name(name) if name.site != SiteId::NONE && !has_site(name.site) => {
                    (mode == Mode::Guided).then_some(Record::Orphan(name.id))
                }
                _ => None,
            })
            .collect();
        log::write(
            [&launch]
                .into_iter()
                .chain(records)
                .chain(&orphans)
                .chain(continues.then_some(&Record::Continue)),
            out,
        )
    }
}
