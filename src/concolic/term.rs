//! Symbolic terms, and the numbers that carry one beside their concrete value.
//!
//! Terms are shared across runs and equal terms have one id, so "the same constraint" is a
//! comparison of two integers. An operand is always older than the terms that use it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::evaluate;
use super::variable::Variable;

/// A term nested deeper than this takes its concrete value.
pub const DEEPEST: u16 = 2000;

/// What kind of value a term has. Narrow types are `Int`s, as in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    Long,
    Float,
    Double,
}

impl Sort {
    /// The sort of a primitive type's descriptor.
    pub fn of(descriptor: &str) -> Option<Self> {
        match descriptor {
            "Z" | "B" | "C" | "S" | "I" => Some(Self::Int),
            "J" => Some(Self::Long),
            "F" => Some(Self::Float),
            "D" => Some(Self::Double),
            _ => None,
        }
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Long | Self::Double => 64,
            _ => 32,
        }
    }

    /// The number that these bits stand for.
    pub fn real(self, bits: i64) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits as u64),
            _ => bits as f64,
        }
    }

    /// The bits of `number`, converted as a Java cast does.
    pub fn bits(self, number: f64) -> i64 {
        match self {
            Self::Float => ((number as f32).to_bits() as i32).into(),
            Self::Double => number.to_bits() as i64,
            Self::Long => number as i64,
            Self::Int | Self::Bool => (number as i32).into(),
        }
    }

    /// Whether two values are the same. Java does not say which NaN an operation gives.
    pub fn same(self, a: i64, b: i64) -> bool {
        a == b || self.is_real() && self.real(a).is_nan() && self.real(b).is_nan()
    }
}

/// An operation, with Java's meaning for the sort of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftUnsigned,
    Negate,
    Not,
    Equal,
    Less,
    /// Only for reals, where NaN makes it differ from a negated `Less`.
    AtMost,
    /// `a ? b : c`.
    Choose,
    /// A cast.
    Convert(Sort),
    /// The same bits as another sort. NaN has its canonical ones.
    Reinterpret(Sort),
    Absolute,
    SquareRoot,
    Floor,
    Ceiling,
    Nearest,
    Curve(Curve),
}

/// A function of doubles that z3 lacks, and that runtimes need not agree on to the last bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Curve {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Exp,
    Log,
    Log10,
    Pow,
    Cbrt,
    Hypot,
    /// Metres between two latitudes and longitudes.
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(i64),
    Variable(Variable),
    Apply(Operator, Vec<Term>),
}

/// A primitive of one run. Its bits are sign-extended, a float's too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub sort: Sort,
    pub bits: i64,
    /// Absent if it depends on no input.
    pub term: Option<Term>,
}

impl Number {
    pub fn new(sort: Sort, bits: i64) -> Self {
        Self {
            sort,
            bits,
            term: None,
        }
    }

    pub fn int(value: impl Into<i64>) -> Self {
        Self::new(Sort::Int, value.into())
    }

    pub fn index(value: usize) -> Self {
        Self::int(value as i64)
    }

    pub fn truth(value: bool) -> Self {
        Self::new(Sort::Bool, value.into())
    }

    /// `value` in the sort of this number.
    pub fn like(self, value: f64) -> Self {
        Self::new(self.sort, self.sort.bits(value))
    }

    /// A constant in a register has no type until an instruction reads it as one.
    pub fn read_as(self, sort: Sort) -> Self {
        if self.sort == sort {
            self
        } else {
            Self::new(sort, self.bits)
        }
    }

    /// Whether these bits stand for a number within a hundredth of this one.
    pub fn is_near(self, bits: i64) -> bool {
        let (ours, theirs) = (self.sort.real(self.bits), self.sort.real(bits));
        (ours - theirs).abs() <= theirs.abs() / 100.0 + 1e-3
    }

    pub fn holds(self) -> bool {
        self.bits != 0
    }
}

#[derive(Default)]
pub struct Terms {
    nodes: Vec<(Node, Sort, u16)>,
    ids: FxHashMap<(Node, Sort), Term>,
    /// Whether a term has been dropped for its depth.
    pub has_overflowed: bool,
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize].0
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.0 as usize].1
    }

    pub fn variable(&mut self, variable: Variable, sort: Sort, bits: i64) -> Number {
        let term = Some(self.intern(Node::Variable(variable), sort, 0));
        Number { sort, bits, term }
    }

    pub fn term_of(&mut self, number: Number) -> Term {
        let constant = || self.intern(Node::Constant(number.bits), number.sort, 0);
        number.term.unwrap_or_else(constant)
    }

    /// Every term that `roots` use, operands first.
    pub fn closure(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let (mut seen, mut stack) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(term) = stack.pop() {
            if let (true, Node::Apply(_, operands)) = (seen.insert(term), self.node(term)) {
                stack.extend(operands);
            }
        }
        let mut terms = Vec::from_iter(seen);
        terms.sort_unstable();
        terms
    }

    /// Computes a value, and its term if an operand has one.
    pub fn apply(&mut self, operator: Operator, operands: &[Number]) -> Number {
        let from = operands[usize::from(operator == Operator::Choose)].sort;
        let mut values = [0; 4];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = operand.bits;
        }
        let sort = result_sort(operator, from);
        let mut result = Number::new(sort, evaluate(operator, from, values));
        if operands.iter().any(|it| it.term.is_some()) {
            let operands = operands.iter().map(|&it| self.term_of(it)).collect();
            let term = self.simplified(operator, operands);
            let is_deep = self.nodes[term.0 as usize].2 > DEEPEST;
            self.has_overflowed |= is_deep;
            result.term = (!is_deep && self.constant(term).is_none()).then_some(term);
        }
        result
    }

    fn constant(&self, term: Term) -> Option<i64> {
        match self.node(term) {
            Node::Constant(bits) => Some(*bits),
            _ => None,
        }
    }

    fn simplified(&mut self, operator: Operator, mut operands: Vec<Term>) -> Term {
        use Operator::{And, Choose, Equal, Less, Not, Or};
        let from = self.sort(operands[usize::from(operator == Choose)]);
        let sort = result_sort(operator, from);
        let known = [0, 1, 2, 3].map(|at| operands.get(at).and_then(|&it| self.constant(it)));
        if known[..operands.len()].iter().all(Option::is_some) {
            let bits = evaluate(operator, from, known.map(|it| it.unwrap_or(0)));
            return self.intern(Node::Constant(bits), sort, 0);
        }
        match (operator, known[0], known[1]) {
            (Choose, Some(truth), _) => return operands[if truth != 0 { 1 } else { 2 }],
            (Choose, ..) if operands[1] == operands[2] => return operands[1],
            (And | Or, Some(truth), None) | (And | Or, None, Some(truth)) if from == Sort::Bool => {
                let decides = (truth != 0) == (operator == Or);
                return operands[usize::from(decides != known[0].is_some())];
            }
            (Not, ..) => {
                if let Node::Apply(Not, inner) = self.node(operands[0]) {
                    return inner[0];
                }
            }
            (Equal | Less, Some(_), None) | (Equal | Less, None, Some(_)) => {
                let side = usize::from(known[0].is_some());
                if let Some(term) = self.compared_by_cases(operator, &operands, side) {
                    return term;
                }
            }
            _ => {}
        }
        if operator == Equal {
            operands.sort_unstable();
        }
        let depths = operands.iter().map(|it| self.nodes[it.0 as usize].2);
        let depth = depths.max().unwrap_or(0).saturating_add(1);
        self.intern(Node::Apply(operator, operands), sort, depth)
    }

    /// Turns a test of a boolean, or of a `cmp` result, back into the comparison behind it.
    fn compared_by_cases(
        &mut self,
        operator: Operator,
        operands: &[Term],
        side: usize,
    ) -> Option<Term> {
        let cases = |term| match self.node(term) {
            Node::Apply(Operator::Choose, it) if self.constant(it[1]).is_some() => {
                Some([it[0], it[1], it[2]])
            }
            _ => None,
        };
        let [condition, then, otherwise] = cases(operands[side])?;
        self.constant(cases(otherwise).map_or(otherwise, |inner| inner[2]))?;
        let unless = self.simplified(Operator::Not, vec![condition]);
        let halves = [(condition, then), (unless, otherwise)].map(|(guard, case)| {
            let mut operands = operands.to_vec();
            operands[side] = case;
            let compared = self.simplified(operator, operands);
            self.simplified(Operator::And, vec![guard, compared])
        });
        Some(self.simplified(Operator::Or, halves.into()))
    }

    fn intern(&mut self, node: Node, sort: Sort, depth: u16) -> Term {
        let nodes = &mut self.nodes;
        *self
            .ids
            .entry((node, sort))
            .or_insert_with_key(|(node, _)| {
                nodes.push((node.clone(), sort, depth));
                Term(nodes.len() as u32 - 1)
            })
    }
}

macro_rules! binary {
    ($($name:ident = $operator:ident,)+) => {$(
        pub fn $name(&mut self, a: Number, b: Number) -> Number {
            self.apply(Operator::$operator, &[a, b])
        }
    )+};
}

/// Shorthands.
impl Terms {
    binary! {
        add = Add,
        subtract = Subtract,
        multiply = Multiply,
        divide = Divide,
        remainder = Remainder,
        and = And,
        or = Or,
        equal = Equal,
        less = Less,
    }

    pub fn not(&mut self, a: Number) -> Number {
        self.apply(Operator::Not, &[a])
    }

    pub fn at_most(&mut self, a: Number, b: Number) -> Number {
        if a.sort.is_real() {
            return self.apply(Operator::AtMost, &[a, b]);
        }
        let above = self.less(b, a);
        self.not(above)
    }

    pub fn choose(&mut self, condition: Number, then: Number, otherwise: Number) -> Number {
        self.apply(Operator::Choose, &[condition, then, otherwise])
    }

    pub fn convert(&mut self, a: Number, sort: Sort) -> Number {
        if a.sort == sort {
            a
        } else {
            self.apply(Operator::Convert(sort), &[a])
        }
    }

    /// Whether an integer is `value`.
    pub fn is(&mut self, a: Number, value: impl Into<i64>) -> Number {
        self.equal(a, Number::new(a.sort, value.into()))
    }

    /// Whether an integer is from `low` to `high`, inclusive.
    pub fn within(&mut self, a: Number, low: impl Into<i64>, high: impl Into<i64>) -> Number {
        let from = self.at_most(Number::new(a.sort, low.into()), a);
        let to = self.at_most(a, Number::new(a.sort, high.into()));
        self.and(from, to)
    }

    /// Whether an integer is any of `values`.
    pub fn among(&mut self, a: Number, values: impl IntoIterator<Item = i64>) -> Number {
        values.into_iter().fold(Number::truth(false), |any, value| {
            let is = self.is(a, value);
            self.or(any, is)
        })
    }

    /// A condition as a Java boolean.
    pub fn boolean(&mut self, condition: Number) -> Number {
        self.choose(condition, Number::int(1), Number::int(0))
    }

    /// -1, 0 or 1 as `a` is below, at or above `b`, and `unordered` if either is NaN.
    pub fn compare(&mut self, a: Number, b: Number, unordered: i32) -> Number {
        let strict = if unordered > 0 {
            self.less(a, b)
        } else {
            self.less(b, a)
        };
        let equal = self.equal(a, b);
        let rest = self.choose(equal, Number::int(0), Number::int(unordered));
        self.choose(strict, Number::int(-unordered), rest)
    }

    /// An int cast to the narrow type with this descriptor.
    pub fn narrow(&mut self, a: Number, descriptor: &str) -> Number {
        let spare = Number::int(match descriptor {
            "B" => 24,
            "S" => 16,
            "C" => return self.and(a, Number::int(0xffff)),
            _ => return a,
        });
        let raised = self.apply(Operator::ShiftLeft, &[a, spare]);
        self.apply(Operator::ShiftRight, &[raised, spare])
    }

    /// The item at `index`, which is taken to be within `items`; zero if there are none.
    pub fn select(&mut self, items: &[Number], index: Number) -> Number {
        let last = items.last().copied().unwrap_or(Number::int(0));
        if index.term.is_none() {
            return items.get(index.bits as usize).copied().unwrap_or(last);
        }
        items
            .iter()
            .enumerate()
            .rev()
            .fold(last, |rest, (at, &item)| {
                let is_here = self.is(index, at as i64);
                self.choose(is_here, item, rest)
            })
    }
}

fn result_sort(operator: Operator, from: Sort) -> Sort {
    match operator {
        Operator::Equal | Operator::Less | Operator::AtMost => Sort::Bool,
        Operator::Convert(sort) | Operator::Reinterpret(sort) => sort,
        _ => from,
    }
}
