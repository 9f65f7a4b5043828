//! Solves constraints on reals by walking downhill from the current inputs.
//!
//! The height is how far the constraints are from holding. One variable moves at a time, in steps
//! that grow while they help and shrink when they do not. Failing proves nothing.

use super::{Literal, Model};
use crate::concolic::evaluate::evaluate;
use crate::concolic::term::{Node, Operator, Sort};
use crate::concolic::variable::{Assignment, Domain, Symbols, Variable};

/// How many operations one query may evaluate.
const EFFORT: usize = 1_500_000;
const STARTS: u64 = 6;
/// How many rounds without gain end a descent.
const PATIENCE: u32 = 64;
/// A real that must pass a threshold passes it by this share if it can, as a curve is inexact.
const MARGIN: f64 = 0.01;
/// What a comparison costs when it is false by no measurable amount, and when it involves NaN.
const BARELY: f64 = 1e-300;
const UNORDERED: f64 = 1e30;

/// Values for the variables of `literals`. `None` if it finds none, or no real is involved.
pub fn solve(symbols: &Symbols, literals: &[Literal], values: &Assignment) -> Option<Model> {
    let terms = &symbols.terms;
    let order = terms.closure(literals.iter().map(|it| it.0));
    order.iter().find(|&&it| terms.sort(it).is_real())?;
    let place = |term| order.partition_point(|&it| it < term);
    let mut landscape = Landscape {
        bits: vec![0; order.len()],
        distances: vec![[0.0; 2]; order.len()],
        goals: literals
            .iter()
            .map(|&(term, truth)| (place(term), truth))
            .collect(),
        operations: Vec::new(),
        variables: Vec::new(),
        margin: 0.0,
        effort: 0,
    };
    for (at, &term) in order.iter().enumerate() {
        match terms.node(term) {
            Node::Constant(bits) => landscape.bits[at] = *bits,
            Node::Variable(variable) => {
                landscape.bits[at] = symbols.value(*variable, values);
                landscape
                    .variables
                    .push((at, *variable, symbols.domain(*variable)));
            }
            Node::Apply(operator, operands) => {
                let sort = terms.sort(operands[0]);
                let operands =
                    [0, 1, 2, 3].map(|it| place(*operands.get(it).unwrap_or(&operands[0])));
                landscape.operations.push((at, *operator, sort, operands));
            }
        }
    }
    let mut random = fastrand::Rng::with_seed(order.len() as u64);
    for _ in 0..STARTS {
        landscape.margin = MARGIN;
        let has_margin = landscape.descend();
        landscape.margin = 0.0;
        if has_margin || landscape.descend() {
            let model = landscape
                .variables
                .iter()
                .map(|&(at, variable, _)| (variable, landscape.bits[at]));
            return Some(model.collect());
        }
        for index in 0..landscape.variables.len() {
            let anywhere = match *landscape.variables[index].2 {
                Domain::Interval(_, low, high) => low + random.f64() * (high - low),
                _ => (random.f64() - 0.5) * 10f64.powi(random.i32(0..4)),
            };
            landscape.set(index, anywhere);
        }
    }
    None
}

struct Landscape<'a> {
    bits: Vec<i64>,
    /// For each condition, how far it is from being false and from being true.
    distances: Vec<[f64; 2]>,
    goals: Vec<(usize, bool)>,
    operations: Vec<(usize, Operator, Sort, [usize; 4])>,
    variables: Vec<(usize, Variable, &'a Domain)>,
    margin: f64,
    effort: usize,
}

impl Landscape<'_> {
    /// Whether it got to the bottom.
    fn descend(&mut self) -> bool {
        let limit = self.effort + EFFORT / (2 * STARTS as usize);
        let mut height = self.height();
        let (mut steps, mut idle) = (vec![1.0f64; self.variables.len()], 0);
        while height > 0.0 && self.effort < limit && idle < PATIENCE {
            idle += 1;
            for (index, step) in steps.iter_mut().enumerate() {
                let (at, _, domain) = self.variables[index];
                let before = self.bits[at];
                let from = Some(domain.sort().real(before)).filter(|it| it.is_finite());
                let [up, down] = [*step, -*step].map(|step| {
                    self.set(index, from.unwrap_or(0.0) + step);
                    (self.height(), self.bits[at])
                });
                let best = if up.0 <= down.0 { up } else { down };
                if best.0 < height {
                    (height, self.bits[at], *step, idle) = (best.0, best.1, *step * 2.0, 0);
                } else {
                    // A step that changes nothing is lost in rounding, and has to grow again.
                    let is_flat = up.0 == height && down.0 == height && *step < 1e100;
                    (self.bits[at], *step) = (before, *step * if is_flat { 1000.0 } else { 0.5 });
                }
            }
        }
        height == 0.0
    }

    fn set(&mut self, index: usize, value: f64) {
        let (at, _, domain) = self.variables[index];
        let (low, high) = match domain {
            Domain::Range(_, low, high) => (*low as f64, *high as f64),
            Domain::Interval(_, low, high) => (*low, *high),
            Domain::Character => (32.0, 126.0),
            Domain::Length(most) => (0.0, (*most).into()),
            Domain::Any(_) => (f64::MIN, f64::MAX),
            Domain::OneOf(_) | Domain::Pointer(_) => return,
        };
        self.bits[at] = domain.sort().bits(value.clamp(low, high));
    }

    fn height(&mut self) -> f64 {
        self.effort += self.operations.len() + 1;
        for &(at, operator, sort, operands) in &self.operations {
            let [a, b, c, d] = operands;
            let bits = [self.bits[a], self.bits[b], self.bits[c], self.bits[d]];
            self.bits[at] = evaluate(operator, sort, bits);
            let ([false_a, true_a], [false_b, true_b]) = (self.distances[a], self.distances[b]);
            self.distances[at] = match operator {
                Operator::Not => [true_a, false_a],
                Operator::And if sort == Sort::Bool => [false_a.min(false_b), true_a + true_b],
                Operator::Or if sort == Sort::Bool => [false_a + false_b, true_a.min(true_b)],
                Operator::Equal | Operator::Less | Operator::AtMost => {
                    let (a, b) = (sort.real(bits[0]), sort.real(bits[1]));
                    let has_margin = sort.is_real() && operator != Operator::Equal;
                    let margin = if has_margin {
                        self.margin * a.abs().min(b.abs())
                    } else {
                        0.0
                    };
                    let apart = Some((a - b).abs())
                        .filter(|it| it.is_finite())
                        .unwrap_or(UNORDERED);
                    let least = if sort.is_real() { BARELY } else { 0.5 };
                    let (staying, changing) = ((margin - apart).max(0.0), apart + margin + least);
                    if self.bits[at] == 0 {
                        [staying, changing]
                    } else {
                        [changing, staying]
                    }
                }
                _ if self.bits[at] == 0 => [0.0, 1.0],
                _ => [1.0, 0.0],
            };
        }
        self.goals
            .iter()
            .map(|&(at, truth)| self.distances[at][usize::from(truth)])
            .sum()
    }
}
