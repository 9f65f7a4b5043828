//! What one run showed: its path constraint, its coverage, and where the engine fell short.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashSet;

use super::term::{DEEPEST, Number, Term};
use super::variable::{Assignment, Variable};

/// A decision in the code. One instruction may make several, as a switch or a model does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub method: u32,
    pub instruction: u32,
    pub part: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Condition {
    Holds(Term),
    IsNull(Variable),
    Same(Variable, Variable),
}

/// A condition, and whether it is true.
pub type Constraint = (Condition, bool);

/// What a decision is, in the order in which new ones are worth negating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// An `if` or a `switch`.
    Explicit,
    /// A check of the runtime's, or a decision inside a model.
    Implicit,
    /// The use of a parameter that might be null, or one step in enumerating a value.
    Routine,
    /// The range within which a model is exact. It is never negated.
    Assumed,
}

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub site: Site,
    pub taken: bool,
    pub constraint: Constraint,
    pub cause: Cause,
}

/// A reason why an exploration may have missed a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Runs(u32),
    Time,
    Depth(usize),
    Steps(u32),
    Recursion,
    /// A run ended the process, or did not return.
    Stopped(String),
    Length,
    HardQuery,
    DeepTerm,
    Diverged,
    /// An input reached this call, which has no model.
    Unmodelled(String),
    /// The log of this method could not be followed.
    Lost(String),
    /// An input of this type cannot be varied.
    Opaque(String),
    /// A failure did not happen again in a new process.
    Unconfirmed(String),
    StoppedAtFailure,
    Random,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runs(most) => write!(f, "the limit of {most} runs was reached (-i)"),
            Self::Time => f.write_str("the time ran out (--time)"),
            Self::Depth(most) => write!(f, "a path has more than {most} conditions (--depth)"),
            Self::Steps(most) => write!(
                f,
                "a run took more than {most} steps, and may never end (--steps)"
            ),
            Self::Recursion => f.write_str("a run nested more than 1000 calls"),
            Self::Stopped(how) => write!(f, "a run {how}"),
            Self::Length => f.write_str(
                "a path needs a longer string or array (--length), or characters beyond ASCII",
            ),
            Self::HardQuery => {
                f.write_str("a condition was too hard to solve in time (--solver-time)")
            }
            Self::DeepTerm => write!(f, "a value went through more than {DEEPEST} operations"),
            Self::Diverged => f.write_str("a run left the path that was predicted for it"),
            Self::Unmodelled(call) => write!(f, "an input reached {call}, which has no model"),
            Self::Lost(method) => write!(f, "{method} could not be followed"),
            Self::Opaque(class) => write!(f, "an input of type {class} is not fully varied"),
            Self::Unconfirmed(crash) => write!(f, "{crash} did not happen again in a new process"),
            Self::StoppedAtFailure => f.write_str("it stopped at the first failure (--keep-going)"),
            Self::Random => f.write_str("the inputs were random"),
        }
    }
}

#[derive(Default)]
pub struct Path {
    /// The decisions that depended on an input, in order.
    pub branches: Vec<Branch>,
    /// The value of each input that the run read.
    pub observed: Assignment,
    /// Each way that an `if` or a `switch` went, whether or not an input decided it.
    pub covered: FxHashSet<(Site, bool)>,
    pub gaps: BTreeSet<Gap>,
    /// In an audit, symbolic values with the bits that the runtime gave them.
    pub witnessed: Vec<(Site, Number)>,
    /// Where the engine computed something else than the runtime did.
    pub disagreements: Vec<Site>,
}

impl Path {
    /// Adds the path of the process's next life.
    pub fn append(&mut self, later: Self) {
        self.branches.extend(later.branches);
        self.observed.extend(later.observed);
        self.covered.extend(later.covered);
        self.gaps.extend(later.gaps);
    }
}
