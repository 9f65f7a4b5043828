//! The instructions that only compute: each opcode's operator and sorts.

use crate::concolic::term::Operator::{self, *};
use crate::concolic::term::Sort::{self, Double, Float, Int, Long};
use crate::concolic::term::{Number, Terms};
use crate::dex::Op;

/// In the order of each run of binary opcodes. The reals have the first five.
const BINARY: [Operator; 11] = [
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
];

/// The operator of a binary opcode, in any of its four forms, and the sorts of its operands.
pub fn binary(op: Op) -> Option<(Operator, [Sort; 2])> {
    let (sort, index) = match op as u8 {
        byte @ 0x90..=0xcf => match (byte - 0x90) % 32 {
            index @ 0..11 => (Int, index),
            index @ 11..22 => (Long, index - 11),
            index @ 22..27 => (Float, index - 22),
            index => (Double, index - 27),
        },
        byte @ 0xd0..=0xd7 => (Int, byte - 0xd0),
        byte @ 0xd8..=0xe2 => (Int, byte - 0xd8),
        _ => return None,
    };
    Some((
        BINARY[usize::from(index)],
        [sort, if index >= 8 { Int } else { sort }],
    ))
}

/// The result of a negation or a cast, given a way to read its operand.
pub fn unary(terms: &mut Terms, op: Op, read: impl Fn(Sort) -> Number) -> Option<Number> {
    let (from, to) = match op {
        Op::NegInt => return Some(terms.apply(Negate, &[read(Int)])),
        Op::NegLong => return Some(terms.apply(Negate, &[read(Long)])),
        Op::NegFloat => return Some(terms.apply(Negate, &[read(Float)])),
        Op::NegDouble => return Some(terms.apply(Negate, &[read(Double)])),
        Op::NotInt => return Some(terms.apply(Xor, &[read(Int), Number::int(-1)])),
        Op::NotLong => return Some(terms.apply(Xor, &[read(Long), Number::new(Long, -1)])),
        Op::IntToByte => return Some(terms.narrow(read(Int), "B")),
        Op::IntToChar => return Some(terms.narrow(read(Int), "C")),
        Op::IntToShort => return Some(terms.narrow(read(Int), "S")),
        Op::IntToLong => (Int, Long),
        Op::IntToFloat => (Int, Float),
        Op::IntToDouble => (Int, Double),
        Op::LongToInt => (Long, Int),
        Op::LongToFloat => (Long, Float),
        Op::LongToDouble => (Long, Double),
        Op::FloatToInt => (Float, Int),
        Op::FloatToLong => (Float, Long),
        Op::FloatToDouble => (Float, Double),
        Op::DoubleToInt => (Double, Int),
        Op::DoubleToLong => (Double, Long),
        Op::DoubleToFloat => (Double, Float),
        _ => return None,
    };
    Some(terms.convert(read(from), to))
}

/// The sort that a `cmp` compares, and its result for NaN.
pub fn comparison(op: Op) -> Option<(Sort, i32)> {
    match op {
        Op::CmplFloat => Some((Float, -1)),
        Op::CmpgFloat => Some((Float, 1)),
        Op::CmplDouble => Some((Double, -1)),
        Op::CmpgDouble => Some((Double, 1)),
        Op::CmpLong => Some((Long, 1)),
        _ => None,
    }
}

/// The condition under which an `if` on ints jumps.
pub fn condition(terms: &mut Terms, op: Op, a: Number, b: Number) -> Number {
    let index = (op as u8 - Op::IfEq as u8) % 6;
    let positive = match index / 2 {
        0 => terms.equal(a, b),
        1 => terms.less(a, b),
        _ => terms.less(b, a),
    };
    if index.is_multiple_of(2) {
        positive
    } else {
        terms.not(positive)
    }
}
