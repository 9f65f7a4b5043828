//! What instructions and models share: the heap, and the path constraint as it grows.

use std::rc::Rc;

use super::heap::{Handle, Heap, Value};
use crate::concolic::path::{Branch, Cause, Condition, Constraint, Gap, Path, Site};
use crate::concolic::program::{OBJECT, Program};
use crate::concolic::term::{Node, Number, Operator, Terms};
use crate::concolic::variable::{Name, Symbols, Variable};

/// The most decisions that one path keeps, repeats included.
const LONGEST: usize = 100_000;

pub struct State<'a> {
    pub program: &'a Program<'a>,
    pub symbols: &'a mut Symbols,
    pub heap: Heap,
    pub path: Path,
    /// The site of the next decision.
    pub site: Site,
}

impl State<'_> {
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.symbols.terms
    }

    /// The input `variable`, which has these bits in this run.
    pub fn input(&mut self, variable: Variable, bits: i64) -> Number {
        self.path.observed.insert(variable, bits);
        self.symbols.number(variable, bits)
    }

    /// Notes a decision, and returns how it went.
    pub fn branch(&mut self, condition: Number, cause: Cause) -> bool {
        let holds = condition.holds();
        let constraint = condition
            .term
            .map(|term| match self.symbols.terms.node(term) {
                Node::Apply(Operator::Not, inner) => (Condition::Holds(inner[0]), !holds),
                _ => (Condition::Holds(term), holds),
            });
        self.decide(constraint, holds, cause);
        holds
    }

    /// A check of the runtime's or of a model's.
    pub fn check(&mut self, condition: Number) -> bool {
        self.branch(condition, Cause::Implicit)
    }

    pub fn decide(&mut self, constraint: Option<Constraint>, taken: bool, cause: Cause) {
        let site = self.site;
        self.site.part += 1;
        if cause == Cause::Explicit {
            self.path.covered.insert((site, taken));
        }
        match constraint {
            Some(_) if self.path.branches.len() == LONGEST => {
                self.path.gaps.insert(Gap::Depth(LONGEST));
            }
            Some(constraint) => self.path.branches.push(Branch {
                site,
                taken,
                constraint,
                cause,
            }),
            None => {}
        }
    }

    /// Fixes an int that is not negative, bit by bit, so that the search visits each of its values.
    pub fn pin(&mut self, number: Number) -> u32 {
        if number.term.is_some() {
            let is_shorter = |state: &mut Self, bits: u32| {
                let is_below = state.terms().less(number, Number::int(1i64 << bits));
                state.branch(is_below, Cause::Routine)
            };
            let bits = (0..31).find(|&bits| is_shorter(self, bits)).unwrap_or(31);
            for bit in (0..bits.saturating_sub(1)).rev() {
                let masked = self.terms().and(number, Number::int(1i64 << bit));
                let is_clear = self.terms().is(masked, 0);
                self.branch(is_clear, Cause::Routine);
            }
        }
        number.bits as u32
    }

    /// The object behind a reference, after the runtime's check for null.
    pub fn dereference(&mut self, value: Value) -> Option<Handle> {
        let is_null = value.object().is_none();
        let is_parameter = |it| matches!(self.symbols.name(it), Name::Root(_));
        let cause = if !is_null && value.pointer().is_some_and(is_parameter) {
            Cause::Routine
        } else {
            Cause::Implicit
        };
        self.decide(
            value.pointer().map(|it| (Condition::IsNull(it), is_null)),
            is_null,
            cause,
        );
        value.object()
    }

    /// The runtime's check that `index` is below `length`.
    pub fn is_inside(&mut self, index: Number, length: Number) -> bool {
        let from = self.terms().at_most(Number::int(0), index);
        let to = self.terms().less(index, length);
        let both = self.terms().and(from, to);
        self.check(both)
    }

    /// The runtime's check that `from..to` is a range below `length`.
    pub fn is_range(&mut self, from: Number, to: Number, length: Number) -> bool {
        let pairs = [(Number::int(0), from), (from, to), (to, length)];
        let all = pairs
            .into_iter()
            .fold(Number::truth(true), |all, (low, high)| {
                let is_ordered = self.terms().at_most(low, high);
                self.terms().and(all, is_ordered)
            });
        self.check(all)
    }

    /// Whether two references are the same, and the constraint if that depends on inputs.
    pub fn same(&self, a: Value, b: Value) -> (bool, Option<Constraint>) {
        let is_same = match (a.object(), b.object()) {
            (Some(a), Some(b)) => {
                a == b || self.heap[a].id != 0 && self.heap[a].id == self.heap[b].id
            }
            (a, b) => a == b,
        };
        let condition = match (a.pointer(), b.pointer()) {
            (Some(a), Some(b)) if a != b => Some(Condition::Same(a.min(b), a.max(b))),
            (Some(pointer), None) if b.object().is_none() => Some(Condition::IsNull(pointer)),
            (None, Some(pointer)) if a.object().is_none() => Some(Condition::IsNull(pointer)),
            _ => None,
        };
        (is_same, condition.map(|it| (it, is_same)))
    }

    /// Whether an input whose class is still open is an instance of `ty`.
    pub fn is_instance(&mut self, object: Handle, ty: &str) -> Option<Number> {
        let (kind, kinds) = self.heap[object].kind.clone()?;
        let fitting = kinds
            .iter()
            .filter(|it| is_subtype(self.program, &it.1, ty))
            .map(|it| it.0);
        let fitting: Vec<_> = fitting.collect();
        Some(self.terms().among(kind, fitting))
    }

    /// Decides the class of an input, as far as `behaviour` tells its possible classes apart.
    pub fn dispatch<T: PartialEq>(&mut self, object: Handle, behaviour: impl Fn(&Rc<str>) -> T) {
        let Some((kind, kinds)) = self.heap[object].kind.clone() else {
            return;
        };
        let mut groups: Vec<(T, Vec<i64>)> = Vec::new();
        for (value, class) in kinds.iter() {
            let behaviour = behaviour(class);
            match groups.iter_mut().find(|it| it.0 == behaviour) {
                Some(group) => group.1.push(*value),
                None => groups.push((behaviour, vec![*value])),
            }
        }
        groups.pop();
        for (_, values) in groups {
            let is_here = self.terms().among(kind, values);
            if self.check(is_here) {
                return;
            }
        }
    }
}

/// Whether `class` is a `ty`, as far as the app and a few facts about `java.lang` show.
pub fn is_subtype(program: &Program, class: &str, ty: &str) -> bool {
    let library: &[&str] = match class.strip_prefix("Ljava/lang/") {
        Some("String;") => &["CharSequence;", "Comparable;"],
        Some("Byte;" | "Short;" | "Integer;" | "Long;" | "Float;" | "Double;") => {
            &["Number;", "Comparable;"]
        }
        Some("Boolean;" | "Character;") => &["Comparable;"],
        _ => &[],
    };
    ty == OBJECT
        || ty
            .strip_prefix("Ljava/lang/")
            .is_some_and(|it| library.contains(&it))
        || program.ancestors(class).contains(&ty)
}
