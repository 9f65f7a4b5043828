//! The inputs of a run, each named by how the code reaches it.
//!
//! A name such as `p.next.v` means the same in every run, whatever objects stand behind it. These
//! names are the logical addresses of the input map.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::term::{Number, Sort, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);

/// A field, by its position in the program's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field(pub u32);

/// A part of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Field),
    /// An array's element, or a string's character.
    Element(u32),
    Length,
    /// Which class the object has, or which constant of an enum it is.
    Kind,
    /// The primitive in a box.
    Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// A parameter, or a place in a trace.
    Root(u32),
    Part(Variable, Step),
}

/// The values that a variable may take.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Null (0) or an object (1) of this declared type.
    Pointer(Rc<str>),
    Any(Sort),
    /// Integers from the first to the second.
    Range(Sort, i64, i64),
    /// Finite reals from the first to the second.
    Interval(Sort, f64, f64),
    /// Any `char`; printable ASCII where that will do.
    Character,
    /// Any length, though only those up to this one are explored.
    Length(u32),
    OneOf(Rc<[i64]>),
}

impl Domain {
    /// Every value of the type with this descriptor.
    pub fn of(descriptor: &str) -> Self {
        match descriptor {
            "Z" => Self::Range(Sort::Int, 0, 1),
            "B" => Self::Range(Sort::Int, -128, 127),
            "S" => Self::Range(Sort::Int, -32768, 32767),
            "C" => Self::Character,
            _ => Sort::of(descriptor).map_or_else(|| Self::Pointer(descriptor.into()), Self::Any),
        }
    }

    pub fn sort(&self) -> Sort {
        match self {
            Self::Any(sort) | Self::Range(sort, ..) | Self::Interval(sort, ..) => *sort,
            _ => Sort::Int,
        }
    }

    /// The value of a variable that nothing has constrained.
    pub fn first(&self) -> i64 {
        match self {
            Self::Character => 'a' as i64,
            Self::OneOf(values) => values.first().copied().unwrap_or(0),
            _ => 0,
        }
    }
}

/// The values of variables, as bits.
pub type Assignment = FxHashMap<Variable, i64>;

/// All the variables and terms of one exploration.
#[derive(Default)]
pub struct Symbols {
    pub terms: Terms,
    variables: Vec<(Name, Domain)>,
    ids: FxHashMap<Name, Variable>,
}

impl Symbols {
    /// The variable with this name, which has this domain if it is new.
    pub fn declare(&mut self, name: Name, domain: impl FnOnce() -> Domain) -> Variable {
        *self.ids.entry(name).or_insert_with(|| {
            self.variables.push((name, domain()));
            Variable(self.variables.len() as u32 - 1)
        })
    }

    pub fn find(&self, name: Name) -> Option<Variable> {
        self.ids.get(&name).copied()
    }

    pub fn name(&self, variable: Variable) -> Name {
        self.variables[variable.0 as usize].0
    }

    pub fn domain(&self, variable: Variable) -> &Domain {
        &self.variables[variable.0 as usize].1
    }

    pub fn value(&self, variable: Variable, values: &Assignment) -> i64 {
        let first = || self.domain(variable).first();
        values.get(&variable).copied().unwrap_or_else(first)
    }

    pub fn number(&mut self, variable: Variable, bits: i64) -> Number {
        let sort = self.domain(variable).sort();
        self.terms.variable(variable, sort, bits)
    }
}

impl std::fmt::Display for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "v{}", self.0)
    }
}
