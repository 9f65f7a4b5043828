//! A race, and what came of trying it, as reports show it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::trace::{Crash, TaskId, Trace};

/// Two accesses whose order nothing decides, or a schedule that the search came upon.
#[derive(Clone, Debug, Serialize)]
pub struct Race {
    /// `pkg.Class.name`. An array or a collection goes by the field that holds it, if one does.
    pub field: String,
    /// Between whom it is.
    pub kind: RaceKind,
    /// What the other order could do, going by the accesses alone.
    pub hazard: Hazard,
    /// What the other order did.
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    /// The crash, if one order has one.
    pub crash: Option<Crash>,
    /// The two accesses in their recorded order. None for a schedule or an unmatched report.
    pub accesses: Vec<Access>,
    /// The places in other detectors' reports that name it, as `file:line`.
    pub reported_by: Vec<String>,
    /// The trace that it was found in, once a caller has said.
    pub found_in: Option<PathBuf>,
    /// Where [`Race::proof`] is, once a caller has saved it.
    pub trace: Option<PathBuf>,
    /// The run that shows the crash or the other state. Races with the same flip share one.
    #[serde(skip)]
    pub proof: Option<Arc<Trace>>,
}

/// Between whom a race is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RaceKind {
    /// Two tasks that take turns on one looper or serial executor.
    Event,
    /// Two threads.
    Data,
    /// Two things that the user did, which could be done the other way round.
    Input,
    /// No one pair of accesses: the schedule search found it.
    Schedule,
    /// Another detector's report, which matches no race of the trace.
    Reported,
}

/// What the other order of two accesses could do. The more dangerous sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hazard {
    /// A read would come after a write of null.
    UseAfterNull,
    /// A read would come before the write that replaces null.
    UseBeforeInit,
    /// Anything else.
    Conflict,
}

/// What the other order did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It crashed, or left other observable state, and a trace replays that.
    Harmful,
    /// The runs do not settle it.
    Undecided,
    /// It was run, and changed nothing observable.
    Benign,
    /// Android cannot produce it from this trace.
    Infeasible,
}

/// One of the two accesses of a race.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Access {
    /// Whether it writes.
    pub writes: bool,
    /// Whether what it writes is null.
    pub is_null: bool,
    /// `pkg.Class.method`.
    pub method: String,
    /// The source file.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// The life of the process, from 0.
    pub life: usize,
    /// The task that makes it. A proof has the same id for it.
    #[serde(serialize_with = "as_text")]
    pub task: TaskId,
    /// That task in words.
    pub work: String,
    /// Who posted or started that task, who posted that one, and so on.
    pub posted_by: Vec<String>,
}

fn as_text<S: serde::Serializer>(task: &TaskId, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(task)
}

impl Race {
    pub(super) fn new(field: String, kind: RaceKind, verdict: Verdict, reason: String) -> Self {
        Self {
            field,
            kind,
            hazard: Hazard::Conflict,
            verdict,
            reason,
            crash: None,
            accesses: Vec::new(),
            reported_by: Vec::new(),
            found_in: None,
            trace: None,
            proof: None,
        }
    }
}

impl fmt::Display for RaceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Event => "event race",
            Self::Data => "data race",
            Self::Input => "race between inputs",
            Self::Schedule => "schedule search",
            Self::Reported => "reported race",
        })
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::UseAfterNull => "use after null",
            Self::UseBeforeInit => "use before initialisation",
            Self::Conflict => "conflict",
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Harmful => "harmful",
            Self::Undecided => "undecided",
            Self::Benign => "benign",
            Self::Infeasible => "infeasible",
        })
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match (self.writes, self.is_null) {
            (false, _) => "read",
            (true, false) => "write",
            (true, true) => "write of null",
        };
        write!(f, "{verb} in {}", self.method)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            (Some(file), None) => write!(f, " ({file})"),
            (None, Some(line)) => write!(f, " (line {line})"),
            (None, None) => Ok(()),
        }
    }
}
