//! Chooses the next condition to negate.
//!
//! The order is CUTE's bounded depth-first search, with one exception: a negation that leads where
//! no run has been goes first. Both orders explore the same tree, but a budget of 100 runs would
//! otherwise be spent in the tail of the first loop. New is a way that a decision has never gone,
//! and after that a way that it has never gone in this round of its loop.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::{Branch, Cause, Gap, Path, Site};
use super::solve::{Answer, Solution, Solver};
use super::variable::{Assignment, Symbols};
use super::{Error, Options};

/// How many negations of one decision may fail before the rest wait for their depth-first turn.
const ATTEMPTS: u8 = 12;

/// A way for a decision to go: at all, or the nth time that a path makes it.
type Goal = (Site, bool, Option<u32>);

/// A run that has conditions left to negate. `T` is what its successors' inputs are made from.
struct Explored<T> {
    branches: Vec<Branch>,
    values: Assignment,
    base: T,
}

/// One condition of one run.
pub struct Negation<T> {
    run: Rc<Explored<T>>,
    position: usize,
}

impl<T> Negation<T> {
    pub fn base(&self) -> &T {
        &self.run.base
    }

    fn goal(&self) -> Goal {
        let branch = &self.run.branches[self.position];
        (branch.site, !branch.taken, None)
    }

    /// Whether `branches` begin as the solver predicted.
    fn predicts(&self, branches: &[Branch]) -> bool {
        let decision = |it: &Branch| (it.site, it.taken, None);
        let predicted = self.run.branches[..self.position].iter().map(decision);
        let taken = branches.iter().take(self.position + 1).map(decision);
        taken.eq(predicted.chain([self.goal()]))
    }
}

pub struct Search<T> {
    pub solver: Solver,
    pub gaps: BTreeSet<Gap>,
    /// Each way that an `if` or a `switch` has gone.
    pub covered: FxHashSet<(Site, bool)>,
    depth: usize,
    /// The depth-first stack. An entry is emptied when it is taken out of turn.
    stack: Vec<Option<Negation<T>>>,
    /// The entries that led somewhere new when pushed: for explicit decisions, for implicit ones,
    /// and for rounds of loops.
    promising: [Vec<(usize, Goal)>; 3],
    reached: FxHashSet<Goal>,
    attempts: FxHashMap<Goal, u8>,
}

impl<T> Search<T> {
    pub fn new(solver: Solver, options: &Options) -> Self {
        Self {
            solver,
            gaps: BTreeSet::new(),
            covered: FxHashSet::default(),
            depth: options.depth,
            stack: Vec::new(),
            promising: Default::default(),
            reached: FxHashSet::default(),
            attempts: FxHashMap::default(),
        }
    }

    /// Takes in a run whose inputs were `values`, solved for `negation` unless it is the first.
    ///
    /// A run that left its predicted path is somewhere in the tree that other runs will reach or
    /// have reached. So only those of its negations are kept that lead somewhere new.
    pub fn add(
        &mut self,
        path: Path,
        mut values: Assignment,
        base: T,
        negation: Option<&Negation<T>>,
    ) {
        let Path {
            mut branches,
            observed,
            covered,
            gaps,
            ..
        } = path;
        self.gaps.extend(gaps);
        let (mut counts, mut rounds) = (FxHashMap::<Site, u32>::default(), Vec::new());
        for &Branch { site, taken, .. } in &branches {
            let round = *counts.entry(site).and_modify(|it| *it += 1).or_default();
            self.reached
                .extend([(site, taken, None), (site, taken, Some(round))]);
            rounds.push(round);
        }
        self.reached
            .extend(covered.iter().map(|it| (it.0, it.1, None)));
        self.covered.extend(covered);
        let has_diverged = negation.is_some_and(|it| !it.predicts(&branches));
        if has_diverged {
            self.solver.statistics.divergences += 1;
            self.gaps.insert(Gap::Diverged);
        }
        let first = negation
            .filter(|_| !has_diverged)
            .map_or(0, |it| it.position + 1);

        let (mut earlier, mut open) = (FxHashSet::default(), Vec::new());
        let mut end = branches.len();
        for (position, branch) in branches.iter().enumerate() {
            let is_repeat = !earlier.insert(branch.constraint);
            if earlier.len() > self.depth {
                self.gaps.insert(Gap::Depth(self.depth));
                end = position;
                break;
            }
            let is_wanted =
                !has_diverged || self.is_new((branch.site, !branch.taken, Some(rounds[position])));
            if position >= first
                && branch.cause != Cause::Assumed
                && is_wanted
                && !self.solver.rejects(is_repeat)
            {
                open.push(position);
            }
        }
        branches.truncate(end);
        values.extend(observed);
        let run = Rc::new(Explored {
            branches,
            values,
            base,
        });
        for position in open {
            let negation = Negation {
                run: run.clone(),
                position,
            };
            let (ever, cause) = (negation.goal(), run.branches[position].cause);
            for (list, goal) in [
                (cause as usize, ever),
                (2, (ever.0, ever.1, Some(rounds[position]))),
            ] {
                if cause < Cause::Routine && self.is_new(goal) {
                    self.promising[list].push((self.stack.len(), goal));
                }
            }
            self.stack.push(Some(negation));
        }
    }

    /// The inputs of the next run, or `None` if no path is left or `is_late` says to stop.
    pub fn next(
        &mut self,
        symbols: &mut Symbols,
        is_late: impl Fn() -> bool,
    ) -> Result<Option<(Negation<T>, Solution)>, Error> {
        while let Some(negation) = self.take() {
            if is_late() {
                self.gaps.insert(Gap::Time);
                break;
            }
            let branches = &negation.run.branches[..=negation.position];
            match self
                .solver
                .negate(symbols, branches, &negation.run.values)?
            {
                Answer::Solved(solution) => return Ok(Some((negation, solution))),
                Answer::Impossible => {}
                Answer::Unknown(gap) => {
                    // Each further attempt might cost the whole time limit again.
                    if gap == Gap::HardQuery {
                        self.attempts.insert(negation.goal(), ATTEMPTS);
                    }
                    self.gaps.insert(gap);
                }
            }
        }
        Ok(None)
    }

    /// Whether any condition is left to negate.
    pub fn has_more(&self) -> bool {
        self.stack.iter().any(Option::is_some)
    }

    fn is_new(&self, goal: Goal) -> bool {
        !self.reached.contains(&goal) && self.attempts.get(&goal).is_none_or(|&it| it < ATTEMPTS)
    }

    fn take(&mut self) -> Option<Negation<T>> {
        while let Some((entry, goal)) = self.promising.iter_mut().find_map(Vec::pop) {
            if self.stack[entry].is_some() && self.is_new(goal) {
                *self.attempts.entry(goal).or_default() += 1;
                return self.stack[entry].take();
            }
        }
        std::iter::from_fn(|| self.stack.pop()).flatten().next()
    }
}
