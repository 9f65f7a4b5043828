//! What an exploration found.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use super::Statistics;
use super::program::Program;
use super::search::Search;
use crate::trace::{Crash, Trace};

/// Inputs, each by its name and in words.
pub type Inputs = Vec<(String, String)>;

/// A crash that a run without probes has shown, in a new process.
pub struct Failure {
    /// The number of the run that found it, from 1.
    pub run: u32,
    /// What the solver chose.
    pub inputs: Inputs,
    /// The crash.
    pub crash: Crash,
    /// A recording of it.
    pub trace: Trace,
}

/// A run that met a limit.
#[derive(Serialize)]
pub struct Unfinished {
    /// Its number.
    pub run: u32,
    /// What it was given.
    #[serde(skip)]
    pub inputs: Inputs,
    /// The limit, in words.
    pub limit: String,
}

/// How many of the ways that a method's `if`s and `switch`es can go were seen.
#[derive(Serialize)]
pub struct Coverage {
    /// The method, with its parameters.
    pub method: String,
    /// How many ways there are.
    pub branches: usize,
    /// How many of them a run took.
    pub covered: usize,
    /// The source lines of the others.
    pub missed_lines: BTreeSet<u32>,
}

/// The engine's values, held against the runtime's.
#[derive(Default, Serialize)]
pub struct Audit {
    /// The symbolic values for which z3 and the engine both gave what the runtime did.
    pub agreed: u64,
    /// Those that z3 cannot compute.
    pub unchecked: u64,
    /// The places where either gave something else, each with the inputs.
    pub disagreements: Vec<String>,
}

/// The result of an exploration.
#[derive(Default)]
pub struct Findings {
    /// How many runs it made, not counting those that confirm a failure.
    pub runs: u32,
    /// How many of them the driver discarded.
    pub discarded: u32,
    /// The distinct failures, in the order found.
    pub failures: Vec<Failure>,
    /// In trace mode, the solved runs that were the first to take some branch.
    pub fruitful: Vec<u32>,
    /// The first run to meet each limit.
    pub unfinished: Vec<Unfinished>,
    /// Why a path may have been missed. Empty if all were explored.
    pub gaps: Vec<String>,
    /// For each method with a branch that a run reached.
    pub coverage: Vec<Coverage>,
    /// What the solver did.
    pub statistics: Statistics,
    /// Present if an audit was asked for.
    pub audit: Option<Audit>,
    /// The time in runs and in the solver. Unit mode does not count the start of the process.
    pub duration: Duration,
}

impl Findings {
    /// Whether every path was explored.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    pub(super) fn knows(&self, crash: &Crash) -> bool {
        self.failures.iter().any(|it| is_same_bug(&it.crash, crash))
    }

    pub(super) fn conclude<T>(&mut self, program: &Program, search: Search<T>) {
        let methods: BTreeSet<u32> = search.covered.iter().map(|it| it.0.method).collect();
        for routine in methods.into_iter().filter_map(|it| program.routine(it)) {
            let branches = routine.branches();
            let missed: Vec<_> = branches
                .iter()
                .filter(|it| !search.covered.contains(it))
                .collect();
            self.coverage.push(Coverage {
                method: routine.signature.to_string(),
                branches: branches.len(),
                covered: branches.len() - missed.len(),
                missed_lines: missed.iter().filter_map(|it| routine.line(it.0)).collect(),
            });
        }
        self.gaps = search.gaps.iter().map(ToString::to_string).collect();
        self.statistics = search.solver.statistics;
    }
}

/// The message is left out, because it may quote an input.
pub(super) fn is_same_bug(a: &Crash, b: &Crash) -> bool {
    a.exception == b.exception && a.location() == b.location()
}
