//! Solves constraints on pointers, which are only ever `=` and `≠`, with equivalence classes.
//!
//! Pointers that are equal have equal parts, so merging two classes merges their parts too. Parts
//! that are numbers become equations for the arithmetic solver. No two pointers are made equal
//! unless the path says so.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::concolic::path::{Condition, Constraint};
use crate::concolic::variable::{Assignment, Domain, Name, Step, Symbols, Variable};

/// Which variables are one and the same.
#[derive(Default)]
pub struct Shape {
    /// For a variable that does not lead its class, an older member.
    links: FxHashMap<Variable, Variable>,
    /// The variable that stands for each part of a class's object.
    parts: FxHashMap<(Variable, Step), Variable>,
}

impl Shape {
    /// The oldest variable of the class.
    pub fn leader(&self, mut variable: Variable) -> Variable {
        while let Some(&older) = self.links.get(&variable) {
            variable = older;
        }
        variable
    }

    /// The variable that the path uses for this part, if it goes through an alias.
    pub fn part(&self, pointer: Variable, step: Step) -> Option<Variable> {
        self.parts.get(&(self.leader(pointer), step)).copied()
    }

    /// Pairs of numbers that aliasing has made one.
    pub(super) fn shared_numbers(&self, symbols: &Symbols) -> Vec<(Variable, Variable)> {
        let mut pairs: Vec<_> = self.links.iter().map(|(&a, &b)| (a, b)).collect();
        pairs.retain(|it| !matches!(symbols.domain(it.0), Domain::Pointer(_)));
        pairs.sort_unstable();
        pairs
    }

    fn merge(&mut self, a: Variable, b: Variable) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        a != b && self.links.insert(a.max(b), a.min(b)).is_none()
    }

    /// Merges the parts of merged objects, among `variables` and the pointers that lead to them.
    fn close(&mut self, symbols: &Symbols, mut variables: Vec<Variable>) {
        let (mut seen, mut parts) = (FxHashSet::default(), Vec::new());
        while let Some(variable) = variables.pop() {
            if !seen.insert(variable) {
                continue;
            }
            variables.extend(symbols.find(Name::Part(variable, Step::Kind)));
            if let Name::Part(owner, step) = symbols.name(variable) {
                variables.push(owner);
                parts.push((owner, step, variable));
            }
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            self.parts.clear();
            for &(owner, step, part) in &parts {
                let owner = self.leader(owner);
                let first = *self.parts.entry((owner, step)).or_insert(part);
                has_changed |= self.merge(first, part);
            }
        }
    }
}

pub(super) fn has_aliases(constraints: &[Constraint]) -> bool {
    constraints
        .iter()
        .any(|it| matches!(it, (Condition::Same(..), true)))
}

/// Sets each constrained pointer in `values` to null or not. `numbers` are the other variables
/// that the path mentions.
pub(super) fn solve(
    symbols: &Symbols,
    constraints: &[Constraint],
    mut numbers: Vec<Variable>,
    values: &mut Assignment,
) -> Option<Shape> {
    let mut shape = Shape::default();
    let mut pointers = Vec::new();
    for &(condition, truth) in constraints {
        match condition {
            Condition::IsNull(pointer) => pointers.push(pointer),
            Condition::Same(a, b) => {
                pointers.extend([a, b]);
                if truth {
                    shape.merge(a, b);
                }
            }
            Condition::Holds(_) => {}
        }
    }
    if !shape.links.is_empty() {
        numbers.extend(&pointers);
        shape.close(symbols, numbers);
    }

    let mut is_null = FxHashMap::default();
    for &(condition, truth) in constraints {
        if let Condition::IsNull(pointer) = condition
            && *is_null.entry(shape.leader(pointer)).or_insert(truth) != truth
        {
            return None;
        }
    }
    // A class that is free stays an object if any member was one.
    let mut exists: FxHashMap<Variable, bool> = FxHashMap::default();
    for &pointer in &pointers {
        let leader = shape.leader(pointer);
        let was = values.get(&pointer).is_some_and(|&it| it != 0);
        *exists.entry(leader).or_default() |= is_null.get(&leader).map_or(was, |null| !null);
    }
    for &(condition, truth) in constraints {
        if let (Condition::Same(a, b), false) = (condition, truth) {
            let (a, b) = (shape.leader(a), shape.leader(b));
            if a == b {
                return None;
            }
            if !exists[&a] && !exists[&b] {
                exists.insert(
                    [a, b].into_iter().find(|it| !is_null.contains_key(it))?,
                    true,
                );
            }
        }
    }
    for pointer in pointers {
        let leader = shape.leader(pointer);
        values.extend([pointer, leader].map(|it| (it, i64::from(exists[&leader]))));
    }
    Some(shape)
}
