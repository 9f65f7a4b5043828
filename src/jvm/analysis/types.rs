//! The kinds of value that the JVM keeps apart, and the types that inference tracks.

/// A kind of JVM value, in the order of the JVM's typed opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    pub const ALL: [Kind; 5] = [
        Kind::Int,
        Kind::Long,
        Kind::Float,
        Kind::Double,
        Kind::Reference,
    ];

    /// The kind of the type with this descriptor; `None` for `V`.
    pub fn of(descriptor: &str) -> Option<Kind> {
        descriptor
            .bytes()
            .next()
            .filter(|&letter| letter != b'V')
            .map(Kind::of_letter)
    }

    pub fn of_letter(letter: u8) -> Kind {
        match letter {
            b'J' => Kind::Long,
            b'F' => Kind::Float,
            b'D' => Kind::Double,
            b'L' | b'[' => Kind::Reference,
            _ => Kind::Int,
        }
    }

    /// How many registers, locals or stack entries it takes.
    pub fn size(self) -> u16 {
        if matches!(self, Kind::Long | Kind::Double) {
            2
        } else {
            1
        }
    }
}

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub fn contains(self, kind: Kind) -> bool {
        self.0 & Kinds::from(kind).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL
            .into_iter()
            .filter(move |&kind| self.contains(kind))
    }

    pub fn union(self, other: impl Into<Kinds>) -> Kinds {
        Kinds(self.0 | other.into().0)
    }

    pub fn intersection(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Kinds {
        Kinds(1 << kind as u8)
    }
}

/// What a register holds. Classes are not tracked: no opcode depends on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Nothing, or different things on different paths.
    Unusable,
    /// The constant 0, 0.0 or null.
    Zero,
    /// An `int` or `float` constant.
    Constant,
    /// A `long` or `double` constant.
    WideConstant,
    Known(Kind),
    /// An array whose innermost elements are of the primitive type with this letter.
    Array {
        dimensions: u8,
        element: u8,
    },
}

impl Type {
    pub const OBJECT: Type = Type::Known(Kind::Reference);

    pub fn of(descriptor: &str) -> Type {
        let dimensions = descriptor
            .bytes()
            .take_while(|&letter| letter == b'[')
            .count();
        match (
            u8::try_from(dimensions),
            descriptor.as_bytes().get(dimensions),
        ) {
            (Ok(0), _) => Kind::of(descriptor).map_or(Type::Unusable, Type::Known),
            (Ok(dimensions), Some(&element)) if element != b'L' => Type::Array {
                dimensions,
                element,
            },
            _ => Type::OBJECT,
        }
    }

    /// The kinds that it can be read as.
    pub fn kinds(self) -> Kinds {
        match self {
            Type::Unusable => Kinds::default(),
            Type::Zero => Type::Constant.kinds().union(Kind::Reference),
            Type::Constant => Kinds::from(Kind::Int).union(Kind::Float),
            Type::WideConstant => Kinds::from(Kind::Long).union(Kind::Double),
            Type::Known(kind) => kind.into(),
            Type::Array { .. } => Kind::Reference.into(),
        }
    }

    /// The type where two paths meet.
    pub fn join(self, other: Type) -> Type {
        match (self, other) {
            _ if self == other => self,
            (Type::Zero, it @ (Type::Constant | Type::Array { .. }))
            | (it @ (Type::Constant | Type::Array { .. }), Type::Zero) => it,
            _ => {
                let shared = self.kinds().intersection(other.kinds());
                shared.iter().next().map_or(Type::Unusable, Type::Known)
            }
        }
    }
}
