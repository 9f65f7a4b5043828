//! Finds inputs that keep a path's first conditions and negate the next.
//!
//! Pointers are solved by themselves. What is left is cut down by CUTE's three optimisations, and
//! goes to z3 unless the same query has been answered before. Plain comparisons need no z3.
//! A query about reals is first tried numerically,
//! since z3 takes seconds over a square root and knows no sine.

mod comparisons;
mod descent;
mod pointers;
mod smt;
#[cfg(test)]
mod tests;
mod z3;

use std::rc::Rc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

pub use self::pointers::Shape;
use self::smt::{Bounds, Query};
use self::z3::{Reply, Z3};
use super::path::{Branch, Cause, Condition, Gap};
use super::term::{Node, Number, Sort, Term};
use super::variable::{Assignment, Domain, Symbols, Variable};
use super::{Error, Options};

/// A term, and the truth that it must have.
type Literal = (Term, bool);

/// One of CUTE's ways to spare the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Optimisation {
    /// Reject a negation whose condition the path has already met
    Contradiction,
    /// Drop repeated constraints
    Duplicates,
    /// Solve only the constraints that share variables with the negated one
    Slicing,
}

/// Where the negations went.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// The conditions that came up for negation.
    pub negations: u64,
    /// Those rejected as syntactic contradictions.
    pub contradictions: u64,
    /// Those decided by the pointer solver alone.
    pub pointer_only: u64,
    /// Those whose query had been answered before.
    pub repeated: u64,
    /// Those that had to be solved.
    pub solver_calls: u64,
    /// Those among them that needed z3.
    pub z3_calls: u64,
    /// The time that z3 took over them, in microseconds.
    pub z3_us: u64,
    /// The constraints in all that were solved.
    pub constraints: u64,
    /// The constraints dropped as duplicates.
    pub duplicates: u64,
    /// The constraints dropped by slicing.
    pub sliced: u64,
    /// The runs that left their predicted path.
    pub divergences: u64,
}

/// The inputs of a run.
#[derive(Default)]
pub struct Solution {
    pub values: Assignment,
    pub shape: Shape,
}

#[derive(Clone)]
pub enum Answer<T> {
    Solved(T),
    Impossible,
    Unknown(Gap),
}

type Model = Vec<(Variable, i64)>;

pub struct Solver {
    pub statistics: Statistics,
    z3: Z3,
    without: Vec<Optimisation>,
    variables: FxHashMap<Term, Rc<[Variable]>>,
    answers: FxHashMap<Vec<Literal>, Answer<Model>>,
}

impl Solver {
    pub fn start(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            statistics: Statistics::default(),
            z3: Z3::start(options.solver_time)?,
            without: options.without.clone(),
            variables: FxHashMap::default(),
            answers: FxHashMap::default(),
        })
    }

    fn uses(&self, optimisation: Optimisation) -> bool {
        !self.without.contains(&optimisation)
    }

    /// Whether a negation need not be tried, given whether its path has met the condition before.
    pub fn rejects(&mut self, is_repeat: bool) -> bool {
        let rejects = is_repeat && self.uses(Optimisation::Contradiction);
        self.statistics.contradictions += u64::from(rejects);
        self.statistics.negations += u64::from(rejects);
        rejects
    }

    /// Negates the last of `branches`, which a run took with the inputs `values`.
    pub fn negate(
        &mut self,
        symbols: &mut Symbols,
        branches: &[Branch],
        values: &Assignment,
    ) -> Result<Answer<Solution>, Error> {
        self.statistics.negations += 1;
        let (mut pointers, mut kept, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        let mut assumed = Vec::new();
        for (position, branch) in branches.iter().enumerate() {
            let is_last = position + 1 == branches.len();
            let (condition, truth) = (branch.constraint.0, branch.constraint.1 != is_last);
            match condition {
                Condition::Holds(term) if is_last => goals.push((term, truth)),
                Condition::Holds(term) => {
                    kept.push((term, truth));
                    assumed.extend((branch.cause == Cause::Assumed).then_some((term, truth)));
                }
                _ => pointers.push((condition, truth)),
            }
        }
        let mut values = values.clone();
        let mut mentioned = Vec::new();
        if pointers::has_aliases(&pointers) {
            for &(term, _) in kept.iter().chain(&goals) {
                mentioned.extend(self.variables_of(symbols, term).iter());
            }
        }
        let Some(shape) = pointers::solve(symbols, &pointers, mentioned, &mut values) else {
            self.statistics.pointer_only += 1;
            return Ok(Answer::Impossible);
        };
        for (a, b) in shape.shared_numbers(symbols) {
            let [a, b] = [a, b].map(|it| symbols.number(it, symbols.value(it, &values)));
            let equal = smt::identical(&mut symbols.terms, a, b);
            let list = if equal.holds() { &mut kept } else { &mut goals };
            list.extend(equal.term.map(|term| (term, true)));
        }
        if goals.is_empty() {
            self.statistics.pointer_only += 1;
        } else {
            let literals = self.reduce(symbols, kept, goals);
            match self.answer(symbols, literals, &assumed, &values)? {
                Answer::Solved(model) => values.extend(model),
                Answer::Impossible => return Ok(Answer::Impossible),
                Answer::Unknown(gap) => return Ok(Answer::Unknown(gap)),
            }
        }
        Ok(Answer::Solved(Solution { values, shape }))
    }

    /// Whether z3 gives each of `numbers` its bits, when the variables have `values`. `None` if
    /// z3 cannot say.
    pub fn confirms(
        &mut self,
        symbols: &mut Symbols,
        numbers: &[Number],
        values: &Assignment,
    ) -> Result<Option<bool>, Error> {
        let mut literals = Vec::new();
        for &number in numbers {
            let same = smt::identical(
                &mut symbols.terms,
                number,
                Number::new(number.sort, number.bits),
            );
            literals.extend(same.term.map(|term| (term, true)));
        }
        let Some(query) = Query::new(symbols, &literals, Bounds::Exactly(values)) else {
            return Ok(None);
        };
        Ok(match self.z3.check(&query)? {
            Reply::Satisfied(_) => Some(true),
            Reply::Unsatisfiable => Some(false),
            Reply::Unknown => None,
        })
    }

    /// The query for `goals`: them, and what must stay true of `kept`.
    fn reduce(
        &mut self,
        symbols: &Symbols,
        mut kept: Vec<Literal>,
        mut goals: Vec<Literal>,
    ) -> Vec<Literal> {
        kept.sort_unstable();
        let before = kept.len();
        if self.uses(Optimisation::Duplicates) {
            kept.dedup();
        }
        self.statistics.duplicates += (before - kept.len()) as u64;
        if self.uses(Optimisation::Slicing) {
            let mut users: FxHashMap<Variable, Vec<usize>> = FxHashMap::default();
            for (position, &(term, _)) in kept.iter().enumerate() {
                for &variable in self.variables_of(symbols, term).iter() {
                    users.entry(variable).or_default().push(position);
                }
            }
            let mut pending: Vec<Term> = goals.iter().map(|it| it.0).collect();
            let mut needed = FxHashSet::default();
            while let Some(term) = pending.pop() {
                for variable in self.variables_of(symbols, term).iter() {
                    let users = users.remove(variable).into_iter().flatten();
                    pending.extend(users.filter(|&it| needed.insert(it)).map(|it| kept[it].0));
                }
            }
            self.statistics.sliced += (kept.len() - needed.len()) as u64;
            kept = needed.into_iter().map(|position| kept[position]).collect();
            kept.sort_unstable();
        }
        kept.append(&mut goals);
        kept
    }

    fn variables_of(&mut self, symbols: &Symbols, term: Term) -> Rc<[Variable]> {
        let find = || {
            let nodes = symbols.terms.closure([term]).into_iter();
            let variables = nodes.filter_map(|it| match symbols.terms.node(it) {
                Node::Variable(variable) => Some(*variable),
                _ => None,
            });
            variables.collect()
        };
        self.variables.entry(term).or_insert_with(find).clone()
    }

    fn answer(
        &mut self,
        symbols: &Symbols,
        literals: Vec<Literal>,
        assumed: &[Literal],
        values: &Assignment,
    ) -> Result<Answer<Model>, Error> {
        if let Some(answer) = self.answers.get(&literals) {
            self.statistics.repeated += 1;
            return Ok(answer.clone());
        }
        self.statistics.solver_calls += 1;
        self.statistics.constraints += literals.len() as u64;
        let is_exact = !literals.iter().any(|it| assumed.contains(it));
        let quick = comparisons::solve(symbols, &literals, values).filter(|_| is_exact);
        let answer = match quick
            .or_else(|| descent::solve(symbols, &literals, values).map(Answer::Solved))
        {
            Some(answer) => answer,
            None => self.ask(symbols, &literals, assumed)?,
        };
        self.answers.insert(literals, answer.clone());
        Ok(answer)
    }

    /// Asks for readable values first. "Impossible" is said only of a query without our own bounds.
    fn ask(
        &mut self,
        symbols: &Symbols,
        literals: &[Literal],
        assumed: &[Literal],
    ) -> Result<Answer<Model>, Error> {
        let hard = Ok(Answer::Unknown(Gap::HardQuery));
        let Some(readable) = Query::new(symbols, literals, Bounds::Readable) else {
            return hard;
        };
        let has = |wanted: fn(&Domain) -> bool| {
            readable
                .variables
                .iter()
                .any(|it| wanted(symbols.domain(it.0)))
        };
        let has_preferences =
            has(|it| matches!(it, Domain::Character | Domain::Any(Sort::Int | Sort::Long)));
        let unassumed: Vec<_> = literals
            .iter()
            .copied()
            .filter(|it| !assumed.contains(it))
            .collect();
        let is_bounded =
            unassumed.len() < literals.len() || has(|it| matches!(it, Domain::Length(_)));
        let mut attempts = vec![(Some(readable), true)];
        if is_bounded {
            attempts.push((Query::new(symbols, &unassumed, Bounds::None), false));
        }
        if has_preferences {
            attempts.push((Query::new(symbols, literals, Bounds::Stated), true));
        }
        self.statistics.z3_calls += 1;
        for (query, is_usable) in attempts {
            let Some(query) = query else { return hard };
            let started = Instant::now();
            let reply = self.z3.check(&query)?;
            self.statistics.z3_us += started.elapsed().as_micros() as u64;
            match reply {
                Reply::Satisfied(model) if is_usable => return Ok(Answer::Solved(model)),
                Reply::Unsatisfiable if !is_usable => return Ok(Answer::Impossible),
                Reply::Unknown => return hard,
                _ => {}
            }
        }
        Ok(if is_bounded {
            Answer::Unknown(Gap::Length)
        } else {
            Answer::Impossible
        })
    }
}
