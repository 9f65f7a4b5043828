//! What a campaign hands back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Approach, Covered, Error};
use crate::trace::Crash;

/// The figures of a campaign. Those of work done count this invocation alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// The time spent exploring, from the app's first screen.
    pub duration_ms: u64,
    /// New input events and device actions; a tap is two. Replayed ones do not count.
    pub inputs: u64,
    /// Taps, swipes, keys, texts and system events.
    pub gestures: u64,
    /// Starts of the app from a fresh install.
    pub runs: u64,
    /// Runs that went back to a saved state, and arrived.
    pub restores: u64,
    /// Saved states that would not restore.
    pub dropped: u64,
    /// Runs that were given up at a dead end.
    pub dead_ends: u64,
    /// Runs that were given up in a loop.
    pub loops: u64,
    /// States known.
    pub states: usize,
    /// Those that have a prefix in the corpus.
    pub saved: usize,
    /// The coverage of the app's own code.
    #[serde(flatten)]
    pub own: Covered,
    /// The coverage of the rest.
    pub libraries: Covered,
    /// Signatures with which this build has crashed.
    pub signatures: usize,
}

/// The coverage of the app's own code at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// The time explored, earlier invocations included.
    pub ms: u64,
    /// The inputs made until then.
    pub inputs: u64,
    /// Methods covered.
    pub methods: u32,
    /// Blocks covered.
    pub blocks: u32,
}

/// How sure a crash is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Its trace is minimised, and passed every strict replay.
    Confirmed,
    /// The campaign stopped before it was replayed.
    Untried,
    /// It was seen, but no trace of it passed its replays, for this reason.
    Unconfirmed(String),
    /// An earlier build had it, and the campaign stopped before it was tried on this one.
    Earlier,
    /// An earlier build had it, and its trace does not crash this one so.
    Gone,
}

/// One signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// The crash.
    pub crash: Crash,
    /// Its shortest trace.
    pub trace: PathBuf,
    /// How many inputs that has.
    pub inputs: u64,
    /// How sure it is.
    pub standing: Standing,
    /// How many runs of this invocation it ended.
    pub hits: u32,
    /// When the first of them ended.
    pub first_ms: Option<u64>,
}

/// Something that ended runs and is not the app's fault, such as a limit of the simulator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Limit {
    /// What happened.
    pub words: String,
    /// How many runs it ended.
    pub hits: u32,
    /// The first of them.
    pub trace: PathBuf,
}

/// A state of the graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StateSummary {
    /// Its activity, and the dialog or menu over that.
    pub label: String,
    /// How many inputs were made in it.
    pub visits: u32,
    /// The prefix that restores it.
    pub trace: Option<PathBuf>,
}

/// An input that led from one state to another, by their positions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Transition {
    /// Where it was made.
    pub from: usize,
    /// Where it led.
    pub to: usize,
    /// What it was.
    pub words: String,
}

/// Why the exploring ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// Its time was up.
    Time,
    /// It had made all its inputs.
    Inputs,
    /// It had found as many crashes as were wanted.
    Crashes,
    /// It found its target.
    Target,
    /// It was asked to stop.
    Interrupted,
    /// It could not go on.
    Failed,
}

/// All that a campaign found.
#[derive(Debug)]
pub struct Report {
    /// Its figures.
    pub totals: Totals,
    /// Why it ended.
    pub stop: Stop,
    /// What kept it from going on, if anything did. The rest is valid all the same.
    pub failure: Option<Error>,
    /// Every signature in its folder.
    pub crashes: Vec<Found>,
    /// What ended runs otherwise.
    pub limits: Vec<Limit>,
    /// Coverage over time.
    pub curve: Vec<Point>,
    /// The coverage of the app's own code, as an LCOV tracefile.
    pub lcov: String,
    /// The states.
    pub states: Vec<StateSummary>,
    /// One input for each pair of states that any leads between.
    pub transitions: Vec<Transition>,
    /// How near it got to its target, if it had one.
    pub target: Option<Approach>,
    /// Files of the folder that could not be read, and other things that it went on without.
    pub warnings: Vec<String>,
}
