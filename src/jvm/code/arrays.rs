//! Creates, reads, writes and fills arrays.

use super::assembler::STRING;
use super::emitter::Emitter;
use super::locals::Holder;
use super::opcodes::*;
use crate::dex::{ArrayData, Op};
use crate::jvm::analysis::Kind;
use crate::jvm::constants::MAX_UTF8;

/// Up to this many elements are stored one by one. More are unpacked from strings by a loop.
const UNROLLED: usize = 16;
/// How many 16-bit units are sure to fit one string constant.
const UNITS_PER_STRING: usize = MAX_UTF8 / 3;

/// How far an element type's load or store opcode lies from `int`'s.
fn variant(element: u8) -> u8 {
    match element {
        b'B' | b'Z' => 5,
        b'C' => 6,
        b'S' => 7,
        _ => Kind::of_letter(element) as u8,
    }
}

impl Emitter<'_, '_> {
    /// Replaces a length on the stack with a new array of this type.
    pub fn new_array(&mut self, descriptor: &str) {
        const FIRST_TYPE_CODE: u8 = 4;
        let element = &descriptor[1..];
        match "ZCFDBSIJ".find(element) {
            Some(at) => self.out.code.extend([NEWARRAY, FIRST_TYPE_CODE + at as u8]),
            None => self.out.on_class(ANEWARRAY, element),
        }
    }

    pub fn array_access(&mut self, op: Op, element: u8) -> Option<Kind> {
        let reads = op < Op::Aput;
        self.out
            .op(if reads { IALOAD } else { IASTORE } + variant(element));
        reads.then_some(Kind::of_letter(element))
    }

    pub fn filled_array(&mut self, descriptor: &str, elements: &[(u16, Kind)]) {
        self.out.max_stack = self.out.max_stack.max(5);
        self.out.int(elements.len() as i32);
        self.new_array(descriptor);
        for (position, &(register, kind)) in elements.iter().enumerate() {
            self.out.op(DUP);
            self.out.int(position as i32);
            self.load(Holder::Register(register), kind);
            self.out.op(IASTORE + variant(descriptor.as_bytes()[1]));
        }
    }

    /// Stores from last to first, so that an array that is too short is left untouched, as on ART.
    pub fn fill_array(&mut self, array: u16, element: u8, data: &ArrayData) {
        let array = Holder::Register(array);
        let value = |bytes: &[u8]| {
            bytes
                .iter()
                .rev()
                .fold(0, |all, &byte| all << 8 | i64::from(byte))
        };
        let values: Vec<i64> = data
            .bytes
            .chunks_exact(data.width.into())
            .map(value)
            .collect();
        if values.len() > UNROLLED {
            for (number, values) in values.chunks(UNITS_PER_STRING).enumerate().rev() {
                self.unpack(
                    array,
                    element,
                    data.width,
                    (number * UNITS_PER_STRING) as i32,
                    values,
                );
            }
            return;
        }
        if values.is_empty() {
            self.load(array, Kind::Reference);
            self.out.code.extend([ARRAYLENGTH, POP]);
        }
        for (position, &value) in values.iter().enumerate().rev() {
            self.load(array, Kind::Reference);
            self.out.int(position as i32);
            self.out.bits(Kind::of_letter(element), value);
            self.out.op(IASTORE + variant(element));
        }
    }

    /// Stores `values` from index `first` on. Each string holds the same 16 bits of every value.
    fn unpack(&mut self, array: Holder, element: u8, width: u16, first: i32, values: &[i64]) {
        let kind = Kind::of_letter(element);
        let bits = if kind.size() == 2 {
            Kind::Long
        } else {
            Kind::Int
        };
        self.out.max_stack = self.out.max_stack.max(6);
        self.out.int(values.len() as i32);
        self.store(Holder::Scratch, Kind::Int);

        let again = self.out.target();
        self.out.place(again);
        self.load(array, Kind::Reference);
        self.load(Holder::Scratch, Kind::Int);
        self.out.int(1);
        self.out.code.extend([ISUB, DUP]);
        self.store(Holder::Scratch, Kind::Int);
        self.out.int(first);
        self.out.op(IADD);
        self.out.bits(bits, 0);
        for part in (0..width.div_ceil(2)).rev() {
            self.out.int(16);
            self.out.op(ISHL + bits as u8);
            let units = values.iter().map(|value| (value >> (16 * part)) as u16);
            self.out.string(&crate::dex::modified_utf8_of_units(units));
            self.load(Holder::Scratch, Kind::Int);
            self.out.call(INVOKEVIRTUAL, STRING, "charAt", "(I)C");
            if bits == Kind::Long {
                self.out.op(I2L);
            }
            self.out.op(IOR + bits as u8);
        }
        self.out.reinterpret_as(kind);
        self.out.op(IASTORE + variant(element));
        self.load(Holder::Scratch, Kind::Int);
        self.out.branch(IFNE, again);
    }
}
