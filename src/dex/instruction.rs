//! A decoded instruction: an opcode, its registers and at most one other operand.

use std::ops::Range;

use super::body::Catch;
use super::ids::{CallSiteId, FieldId, MethodHandleId, MethodId, ProtoId, StringId, Table, TypeId};
use super::op::Op;

/// A position in a [`Body`](super::Body) that branches and handlers can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(super) u32);

impl Label {
    /// A number below [`Body::label_count`](super::Body::label_count).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a value is held in registers, which decides the opcodes that carry it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// A primitive in one register.
    Single,
    /// A `long` or `double`, in two.
    Wide,
    /// A reference.
    Object,
}

impl Width {
    /// The width of the type with this descriptor; `None` for `V`.
    pub fn of(descriptor: &str) -> Option<Width> {
        match descriptor.as_bytes().first()? {
            b'V' => None,
            b'J' | b'D' => Some(Width::Wide),
            b'L' | b'[' => Some(Width::Object),
            _ => Some(Width::Single),
        }
    }

    /// How many registers it takes.
    pub fn registers(self) -> u16 {
        if self == Width::Wide { 2 } else { 1 }
    }

    /// The matching `move*`.
    pub fn move_op(self) -> Op {
        [Op::Move, Op::MoveWide, Op::MoveObject][self as usize]
    }

    /// The matching `move-result*`.
    pub fn move_result_op(self) -> Op {
        [Op::MoveResult, Op::MoveResultWide, Op::MoveResultObject][self as usize]
    }

    /// The matching `return*`.
    pub fn return_op(self) -> Op {
        [Op::Return, Op::ReturnWide, Op::ReturnObject][self as usize]
    }
}

/// An instruction's registers, in smali's order. Make one from an array or a range.
///
/// A call names both halves of a wide argument; other instructions name only the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    count: u16,
    /// The first five. Any more follow on from the first.
    listed: [u16; 5],
}

impl Registers {
    /// Up to five registers, or any number of consecutive ones.
    pub fn from_slice(registers: &[u16]) -> Option<Registers> {
        let consecutive = || {
            registers
                .windows(2)
                .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        };
        if registers.len() > 5 && !consecutive() {
            return None;
        }
        let listed = std::array::from_fn(|at| registers.get(at).copied().unwrap_or(0));
        Some(Registers {
            count: registers.len().try_into().ok()?,
            listed,
        })
    }

    pub(super) fn first_of(listed: [u16; 5], count: u16) -> Registers {
        let listed = std::array::from_fn(|at| if at < count.into() { listed[at] } else { 0 });
        Registers { count, listed }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.count.into()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The register at `position`, which should be below [`len`](Self::len).
    #[inline]
    pub fn at(&self, position: usize) -> u16 {
        let listed = self.listed.get(position).copied();
        listed.unwrap_or(self.listed[0].wrapping_add(position as u16))
    }

    /// All of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u16> + use<> {
        let registers = *self;
        (0..self.len()).map(move |position| registers.at(position))
    }

    pub(super) fn is_consecutive(&self) -> bool {
        self.iter()
            .zip(u32::from(self.listed[0])..)
            .all(|(have, want)| u32::from(have) == want)
    }
}

impl<const N: usize> From<[u16; N]> for Registers {
    #[inline]
    fn from(registers: [u16; N]) -> Self {
        const { assert!(N <= 5, "more than five registers must be given as a range") };
        let mut listed = [0; 5];
        listed[..N].copy_from_slice(&registers);
        Registers {
            count: N as u16,
            listed,
        }
    }
}

impl From<Range<u16>> for Registers {
    fn from(range: Range<u16>) -> Self {
        let listed = std::array::from_fn(|at| range.start.wrapping_add(at as u16));
        Registers::first_of(listed, range.len() as u16)
    }
}

/// The elements that `fill-array-data` stores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayData {
    /// The size of one element: 1, 2, 4 or 8 bytes.
    pub width: u16,
    /// The elements, little-endian.
    pub bytes: Vec<u8>,
}

/// What an instruction takes besides registers. Ids, labels, integers and `()` convert into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Nothing.
    None,
    /// A constant, sign-extended and, for `/high16`, already shifted.
    Literal(i64),
    /// A string.
    String(StringId),
    /// A type.
    Type(TypeId),
    /// A field.
    Field(FieldId),
    /// A method.
    Method(MethodId),
    /// A method type.
    Proto(ProtoId),
    /// A method handle.
    MethodHandle(MethodHandleId),
    /// A call site.
    CallSite(CallSiteId),
    /// A signature-polymorphic method, and the signature that it is called with.
    Polymorphic(MethodId, ProtoId),
    /// A branch target.
    Target(Label),
    /// A switch's keys, ascending, with their targets.
    Cases(Box<[(i32, Label)]>),
    /// An array's contents.
    Array(Box<ArrayData>),
}

macro_rules! operands {
    ($($source:ty => $variant:ident,)*) => {$(
        impl From<$source> for Operand {
            fn from(value: $source) -> Self {
                Operand::$variant(value.into())
            }
        }
    )*};
}

operands! {
    i32 => Literal,
    i64 => Literal,
    StringId => String,
    TypeId => Type,
    FieldId => Field,
    MethodId => Method,
    ProtoId => Proto,
    Label => Target,
}

impl From<()> for Operand {
    fn from((): ()) -> Self {
        Operand::None
    }
}

impl Operand {
    pub(super) fn from_id(table: Table, index: u32) -> Operand {
        match table {
            Table::String => Operand::String(StringId(index)),
            Table::Type => Operand::Type(TypeId(index)),
            Table::Proto => Operand::Proto(ProtoId(index)),
            Table::Field => Operand::Field(FieldId(index)),
            Table::Method => Operand::Method(MethodId(index)),
            Table::MethodHandle => Operand::MethodHandle(MethodHandleId(index)),
            Table::CallSite => Operand::CallSite(CallSiteId(index)),
        }
    }

    pub(super) fn id(&self) -> Option<(Table, u32)> {
        match *self {
            Operand::String(id) => Some((Table::String, id.0)),
            Operand::Type(id) => Some((Table::Type, id.0)),
            Operand::Proto(id) => Some((Table::Proto, id.0)),
            Operand::Field(id) => Some((Table::Field, id.0)),
            Operand::Method(id) | Operand::Polymorphic(id, _) => Some((Table::Method, id.0)),
            Operand::MethodHandle(id) => Some((Table::MethodHandle, id.0)),
            Operand::CallSite(id) => Some((Table::CallSite, id.0)),
            _ => None,
        }
    }
}

/// One instruction.
///
/// The opcode is the narrowest form wanted. Encoding widens moves, constants, `const-string`,
/// branches and calls (to `/range`) when their operands need it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// Its registers.
    pub registers: Registers,
    /// Its other operand.
    pub operand: Operand,
    /// The handlers that cover it. Try ranges are derived from this, so `None` splits a range.
    pub catch: Option<Catch>,
    /// Its address in the [`Code`](super::Code) that it was decoded from.
    pub address: Option<u32>,
}

impl Instruction {
    /// An instruction outside every try range.
    pub fn new(op: Op, registers: impl Into<Registers>, operand: impl Into<Operand>) -> Self {
        let (registers, operand) = (registers.into(), operand.into());
        Instruction {
            op,
            registers,
            operand,
            catch: None,
            address: None,
        }
    }

    /// The method that it calls, unless it is no call, or a polymorphic or custom one.
    pub fn method(&self) -> Option<MethodId> {
        if let Operand::Method(id) = self.operand {
            Some(id)
        } else {
            None
        }
    }

    /// The labels that it may branch to.
    pub fn targets(&self) -> impl Iterator<Item = Label> {
        let (target, cases) = match &self.operand {
            Operand::Target(label) => (Some(*label), &[][..]),
            Operand::Cases(cases) => (None, &cases[..]),
            _ => (None, &[][..]),
        };
        target
            .into_iter()
            .chain(cases.iter().map(|&(_, label)| label))
    }
}
