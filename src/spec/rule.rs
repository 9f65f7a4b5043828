//! What one line of a spec asks for.

use std::fmt;

use super::Position;

pub(super) const PRIMITIVES: [(&str, &str); 9] = [
    ("void", "V"),
    ("boolean", "Z"),
    ("byte", "B"),
    ("char", "C"),
    ("short", "S"),
    ("int", "I"),
    ("long", "J"),
    ("float", "F"),
    ("double", "D"),
];

/// One signature and what to do with the methods that match it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// The channel it belongs to.
    pub channel: String,
    /// The interceptor to generate.
    pub kind: Kind,
    /// Whether the line says `static`.
    pub is_static: bool,
    /// Whether the line says `protected`, so that only a subclass can make the call.
    pub is_protected: bool,
    /// Whether the line says `[outward]`: only a recording may really make the call.
    pub is_outward: bool,
    /// The result's type.
    pub returns: Type,
    /// The class that declares the method. VALERA's notation leaves it out: [`Type::Any`].
    pub owner: Type,
    /// The method's name, `<init>` for a constructor, or `None` for `*`.
    pub name: Option<String>,
    /// The parameters, or `None` for `(...)` and for a class with no constructor named.
    pub parameters: Option<Vec<Parameter>>,
    /// Where the method's name is written.
    pub at: Position,
}

/// The kinds of interceptor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// A call by the app whose result is recorded.
    Downcall {
        /// Whether a replay makes the real call too.
        live: bool,
    },
    /// A callback into the app whose arguments are recorded.
    Upcall,
    /// A method of the app whose entry and exit the runtime sees.
    Around(Hook),
    /// A call that a method of the runtime replaces.
    Hook(Hook),
    /// A call whose order on one object is recorded.
    Ordered {
        /// The object that the calls are ordered on.
        on: Operand,
        /// A test of that object, outside which the call is left alone.
        guard: Option<Hook>,
    },
    /// The creation of an object, which the runtime is told of.
    Created(Hook),
    /// The creation of an object, for which this subclass in the runtime is created instead.
    Instead(Hook),
    /// A field, not a method, whose accesses are ordered as if it were volatile.
    Volatile,
}

/// One of the objects in a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// The object whose method is called.
    Receiver,
    /// The first argument.
    First,
}

/// A static method of the runtime.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hook {
    /// Its class, within `reprise.runtime`.
    pub class: String,
    /// Its name, or `None` for the name of the intercepted method.
    pub method: Option<String>,
}

/// A parameter of a signature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    /// Its type.
    pub ty: Type,
    /// Whether the call fills it in: `[xpointer]` or `[out]`.
    pub is_output: bool,
}

/// A type, as far as the spec pins it down.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Type {
    /// Any type.
    Any,
    /// The type with this DEX descriptor.
    Exact(String),
    /// A class of any package, or an array of it.
    Simple {
        /// Its name, with `$` before each nested class.
        name: String,
        /// The number of array dimensions.
        dimensions: usize,
    },
}

impl Type {
    /// Whether the type with this DEX descriptor is meant.
    pub fn matches(&self, descriptor: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exact(exact) => exact == descriptor,
            Self::Simple { name, dimensions } => {
                let element = descriptor.trim_start_matches('[');
                let class = element
                    .strip_prefix('L')
                    .and_then(|it| it.strip_suffix(';'));
                let before = class.and_then(|class| class.strip_suffix(name));
                descriptor.len() - element.len() == *dimensions
                    && before.is_some_and(|it| it.is_empty() || it.ends_with(['/', '$']))
            }
        }
    }

    pub(super) fn array(self) -> Self {
        match self {
            Self::Any => Self::Any,
            Self::Exact(descriptor) => Self::Exact(format!("[{descriptor}")),
            Self::Simple { name, dimensions } => Self::Simple {
                name,
                dimensions: dimensions + 1,
            },
        }
    }
}

/// Shows the type as Java's reflection names it, with `[]` for arrays.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("*"),
            Self::Simple { name, dimensions } => write!(f, "{name}{}", "[]".repeat(*dimensions)),
            Self::Exact(descriptor) => {
                let element = descriptor.trim_start_matches('[');
                let class = element
                    .strip_prefix('L')
                    .and_then(|it| it.strip_suffix(';'));
                let primitive = PRIMITIVES.iter().find(|(_, letter)| *letter == element);
                let name = class.or(primitive.map(|it| it.0)).unwrap_or(element);
                let brackets = "[]".repeat(descriptor.len() - element.len());
                write!(f, "{}{brackets}", name.replace('/', "."))
            }
        }
    }
}

impl Rule {
    /// Whether a method with this result and these parameters, as descriptors, fits the line.
    pub fn fits<'a>(&self, returns: &str, given: impl ExactSizeIterator<Item = &'a str>) -> bool {
        self.returns.matches(returns)
            && self.parameters.as_ref().is_none_or(|wanted| {
                wanted.len() == given.len()
                    && wanted.iter().zip(given).all(|(it, ty)| it.ty.matches(ty))
            })
    }
}

/// Shows the signature without its keywords.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameter = |it: &Parameter| match it.is_output {
            true => format!("[out] {}", it.ty),
            false => it.ty.to_string(),
        };
        let parameters = self.parameters.as_ref().map(|all| {
            let all: Vec<_> = all.iter().map(parameter).collect();
            all.join(", ")
        });
        let name = self.name.as_deref().unwrap_or("*");
        let is_static = if self.is_static { "static " } else { "" };
        match (&self.kind, &self.owner, parameters.as_deref()) {
            (Kind::Created(_) | Kind::Instead(_), owner, None) => write!(f, "{owner}"),
            (Kind::Volatile, owner, _) => write!(f, "{owner}.{name}"),
            (Kind::Created(_), owner, Some(list)) => write!(f, "{owner}({list})"),
            (_, owner, list) => {
                write!(f, "{is_static}{} ", self.returns)?;
                if *owner != Type::Any {
                    write!(f, "{owner}.")?;
                }
                write!(f, "{name}({})", list.unwrap_or("..."))
            }
        }
    }
}
