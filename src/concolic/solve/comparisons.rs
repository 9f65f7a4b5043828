//! Decides, without z3, the queries that only compare integers with each other and with constants.
//!
//! Most queries about sorted structures and loop bounds are such, and z3 spends milliseconds on
//! each, turning an order into circuits. An order is a graph: it can be met unless a cycle in it
//! makes something less than itself.

use rustc_hash::FxHashMap;

use super::{Answer, Literal, Model};
use crate::concolic::evaluate::evaluate;
use crate::concolic::term::{Node, Operator, Term, Terms};
use crate::concolic::variable::{Assignment, Domain, Symbols, Variable};

/// The most cases that are tried: sides of inequalities, or values of a lone variable.
const MOST_CASES: usize = 128;

/// A variable's position in the graph, plus a constant. Position 0 is the number zero.
type Side = (usize, i128);

#[derive(Default)]
struct Order {
    variables: Vec<Variable>,
    /// Each says that its first side is at most its second.
    edges: Vec<(Side, Side)>,
    different: Vec<(Side, Side)>,
}

/// `None` if the query is of another kind, or has too many cases.
pub(super) fn solve(
    symbols: &Symbols,
    literals: &[Literal],
    values: &Assignment,
) -> Option<Answer<Model>> {
    let mut order = Order::default();
    let others: Vec<_> = literals
        .iter()
        .copied()
        .filter(|&it| order.add(symbols, it).is_none())
        .collect();
    let mut start = vec![0];
    for (position, &variable) in (1..).zip(&order.variables) {
        let (low, high) = match *symbols.domain(variable) {
            Domain::Any(sort) if !sort.is_real() => (sort.bits(f64::MIN), sort.bits(f64::MAX)),
            Domain::Range(_, low, high) => (low, high),
            Domain::Length(_) => (0, i32::MAX.into()),
            _ => return None,
        };
        order.edges.extend([
            ((0, low.into()), (position, 0)),
            ((position, 0), (0, high.into())),
        ]);
        start.push(symbols.value(variable, values).into());
    }
    let found = match (&others[..], &order.variables[..]) {
        ([], _) => order
            .search(start, &mut { MOST_CASES })?
            .map(|it| it[1..].iter().map(|value| (value - it[0]) as i64).collect()),
        (_, &[variable]) => order
            .enumerate(&symbols.terms, literals, variable)?
            .map(|it| vec![it]),
        _ => return None,
    };
    let Some(found) = found else {
        return Some(Answer::Impossible);
    };
    let model: Model = order.variables.into_iter().zip(found).collect();
    let is_too_long = |&(variable, value): &(Variable, i64)| matches!(*symbols.domain(variable), Domain::Length(most) if value > most.into());
    (!model.iter().any(is_too_long)).then_some(Answer::Solved(model))
}

impl Order {
    /// `None` if the literal is no plain comparison.
    fn add(&mut self, symbols: &Symbols, (term, truth): Literal) -> Option<()> {
        let terms = &symbols.terms;
        let Node::Apply(operator @ (Operator::Less | Operator::Equal), operands) = terms.node(term)
        else {
            return None;
        };
        let (a, b) = (
            self.side(terms, operands[0])?,
            self.side(terms, operands[1])?,
        );
        match (operator, truth) {
            (Operator::Less, true) => self.edges.push(((a.0, a.1 + 1), b)),
            (Operator::Less, false) => self.edges.push((b, a)),
            (_, true) => self.edges.extend([(a, b), (b, a)]),
            (_, false) => self.different.push((a, b)),
        }
        Some(())
    }

    fn side(&mut self, terms: &Terms, term: Term) -> Option<Side> {
        match *terms.node(term) {
            _ if terms.sort(term).is_real() => None,
            Node::Constant(bits) => Some((0, bits.into())),
            Node::Variable(variable) => {
                let known = self.variables.iter().position(|&it| it == variable);
                let position = known.unwrap_or(self.variables.len());
                self.variables.extend(known.is_none().then_some(variable));
                Some((position + 1, 0))
            }
            Node::Apply(..) => None,
        }
    }

    /// Lowers values until every edge holds, as Bellman and Ford do, and then parts any two that
    /// must differ. `Some(None)` if there are no such values.
    fn search(&mut self, mut values: Vec<i128>, cases: &mut usize) -> Option<Option<Vec<i128>>> {
        *cases = cases.checked_sub(1)?;
        let has_settled = (0..=values.len()).any(|_| {
            let mut is_still = true;
            for &(low, high) in &self.edges {
                let most = values[high.0] + high.1 - low.1;
                is_still &= values[low.0] <= most;
                values[low.0] = values[low.0].min(most);
            }
            is_still
        });
        if !has_settled {
            return Some(None);
        }
        let Some(&(a, b)) = self
            .different
            .iter()
            .find(|(a, b)| values[a.0] + a.1 == values[b.0] + b.1)
        else {
            return Some(Some(values));
        };
        for (low, high) in [(a, b), (b, a)] {
            self.edges.push(((low.0, low.1 + 1), high));
            let found = self.search(values.clone(), cases)?;
            self.edges.pop();
            if found.is_some() {
                return Some(found);
            }
        }
        Some(None)
    }

    /// Tries each value that the comparisons leave to the one variable.
    fn enumerate(
        &self,
        terms: &Terms,
        literals: &[Literal],
        variable: Variable,
    ) -> Option<Option<i64>> {
        let bounds = |from: usize| {
            self.edges
                .iter()
                .filter(move |it| (it.0.0, it.1.0) == (from, 1 - from))
        };
        let low = bounds(0).map(|(low, high)| low.1 - high.1).max()?;
        let high = bounds(1).map(|(low, high)| high.1 - low.1).min()?;
        let closure = (high - low < MOST_CASES as i128)
            .then(|| terms.closure(literals.iter().map(|it| it.0)))?;
        let mut bits: FxHashMap<Term, i64> = FxHashMap::default();
        for value in (low..=high).map(|it| it as i64) {
            for &term in &closure {
                let computed = match terms.node(term) {
                    Node::Constant(bits) => *bits,
                    Node::Variable(found) => (*found == variable).then_some(value)?,
                    Node::Apply(operator, operands) => {
                        let values =
                            [0, 1, 2, 3].map(|at| operands.get(at).map_or(0, |it| bits[it]));
                        evaluate(*operator, terms.sort(operands[0]), values)
                    }
                };
                bits.insert(term, computed);
            }
            if literals
                .iter()
                .all(|(term, truth)| (bits[term] != 0) == *truth)
            {
                return Some(Some(value));
            }
        }
        Some(None)
    }
}
