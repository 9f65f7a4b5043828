//! Concolic testing: run, collect the conditions of the path, negate one, and solve for new inputs.
//!
//! The real runtime executes the code. Probes log its path and the concrete values at the edges,
//! and `follow` walks that path through the original DEX with symbolic values. [`unit`] applies
//! this to one method, whose inputs are its parameters, and [`traces`] to a whole recording.

mod error;
mod evaluate;
mod findings;
mod follow;
mod models;
mod path;
mod program;
mod search;
mod solve;
mod term;
mod texts;
pub mod traces;
pub mod unit;
mod variable;

use std::time::{Duration, Instant};

pub use error::Error;
pub use findings::{Audit, Coverage, Failure, Findings, Unfinished};
pub use solve::{Optimisation, Statistics};

use self::path::Gap;
use crate::trace::Trace;

/// The bounds of an exploration.
#[derive(Clone, Debug)]
pub struct Options {
    /// The most runs.
    pub runs: u32,
    /// When to stop, whatever is left.
    pub deadline: Option<Instant>,
    /// Whether to go on after the first failure.
    pub keeps_going: bool,
    /// The most distinct conditions of one path that are negated.
    pub depth: usize,
    /// The longest string or array that is tried.
    pub length: u32,
    /// The time for each query.
    pub solver_time: Duration,
    /// The optimisations to do without, to measure what they save.
    pub without: Vec<Optimisation>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            runs: 100,
            deadline: None,
            keeps_going: false,
            depth: 500,
            length: 20,
            solver_time: Duration::from_secs(10),
            without: Vec::new(),
        }
    }
}

impl Options {
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|it| Instant::now() >= it)
    }

    /// Why there can be no run after this many.
    fn spent(&self, runs: u32) -> Option<Gap> {
        (runs >= self.runs).then_some(Gap::Runs(self.runs))
    }
}

/// Takes the trace of each run, with the run's number from 1.
pub type Keep<'a> = &'a mut dyn FnMut(u32, Trace);

/// Fails unless z3 can be run, so that a command need not find that out after building the app.
pub fn check_solver() -> Result<(), Error> {
    solve::Solver::start(&Options::default()).map(drop)
}
