//! Flows types forwards, and settles what each instruction reads and writes.
//!
//! A read that does not suit its register is refused here. With verification off, HotSpot would
//! instead take a number for a pointer.

use std::collections::BTreeSet;

use super::Kind::{Double, Float, Int, Long, Reference};
use super::{Analysis, Kind, Signature, Type};
use crate::dex::{Instruction, Op, Operand, Pool, ProtoId, Value};
use crate::jvm::{Cause, Result};

/// The operand and result of each unary instruction, from `neg-int` on.
#[rustfmt::skip]
const UNARY: [(Kind, Kind); 21] = [
    (Int, Int), (Int, Int), (Long, Long), (Long, Long), (Float, Float), (Double, Double),
    (Int, Long), (Int, Float), (Int, Double), (Long, Int), (Long, Float), (Long, Double),
    (Float, Int), (Float, Long), (Float, Double), (Double, Int), (Double, Long), (Double, Float),
    (Int, Int), (Int, Int), (Int, Int),
];

/// The types at the entry of each block, and the blocks whose types have changed.
struct Entries {
    types: Vec<Type>,
    reached: Vec<bool>,
    waiting: BTreeSet<usize>,
}

impl Entries {
    fn merge(&mut self, block: usize, state: &[Type]) {
        let entry = &mut self.types[block * state.len()..][..state.len()];
        let mut changed = !std::mem::replace(&mut self.reached[block], true);
        if changed {
            entry.copy_from_slice(state);
        }
        for (old, &new) in entry
            .iter_mut()
            .zip(state)
            .filter(|(old, new)| *old != *new)
        {
            changed |= std::mem::replace(old, old.join(new)) != *old;
        }
        if changed {
            self.waiting.insert(block);
        }
    }
}

impl Analysis<'_> {
    pub(super) fn infer(&mut self, pool: &Pool, signature: Signature) -> Result<()> {
        let (body, blocks) = (self.flow.body, self.flow.blocks.len());
        let registers = usize::from(body.registers);
        if signature
            .arguments(pool)
            .map(|(_, _, kind)| kind.size())
            .sum::<u16>()
            != body.ins
        {
            return Err(Cause::Invalid("its registers do not fit its parameters"));
        }
        let mut state = vec![Type::Unusable; registers];
        for (offset, ty, _) in signature.arguments(pool) {
            state[usize::from(body.arguments().start + offset)] = Type::of(pool.descriptor(ty));
        }
        let mut entries = Entries {
            types: vec![Type::Unusable; blocks * registers],
            reached: vec![false; blocks],
            waiting: BTreeSet::new(),
        };
        self.check_entry(0)?;
        entries.merge(0, &state);

        let mut inputs = Vec::new();
        while let Some(block) = entries.waiting.pop_first() {
            state.copy_from_slice(&entries.types[block * registers..][..registers]);
            for index in self.flow.blocks[block].clone() {
                for handler in self.flow.handlers(index) {
                    entries.merge(self.flow.block(handler.target), &state);
                }
                self.step(index, block, pool, signature, &mut state, &mut inputs)?;
            }
            for successor in self.flow.successors(block) {
                self.check_entry(successor)?;
                entries.merge(successor, &state);
            }
        }
        Ok(())
    }

    /// Checks that a block can be entered without an exception.
    fn check_entry(&self, block: usize) -> Result<()> {
        let block = self
            .flow
            .blocks
            .get(block)
            .ok_or(Cause::Invalid("it runs off its end"))?;
        match self.flow.instructions[block.start].op {
            Op::MoveException => Err(Cause::Invalid("a branch leads to move-exception")),
            _ => Ok(()),
        }
    }

    fn step(
        &mut self,
        index: usize,
        block: usize,
        pool: &Pool,
        signature: Signature,
        state: &mut [Type],
        inputs: &mut Vec<(u16, Kind)>,
    ) -> Result<()> {
        let block = &self.flow.blocks[block];
        let instruction = self.flow.instructions[index];
        let gives_result = |op: Op| op.is_invoke() || op.without_range() == Op::FilledNewArray;
        let misplaced = match instruction.op {
            Op::MoveException => index != block.start,
            op if op.is_move_result() => {
                index == block.start || !gives_result(self.flow.instructions[index - 1].op)
            }
            _ => false,
        };
        if misplaced {
            return Err(Cause::Invalid(
                "a move-result or move-exception has nothing to take",
            ));
        }

        inputs.clear();
        let mut effect = Effect {
            pool,
            instruction,
            state,
            inputs,
            element: 0,
        };
        let result = effect.apply(signature.returns)?;
        let element = effect.element;
        let writer = match gives_result(instruction.op) {
            true => self
                .flow
                .instructions
                .get(index + 1)
                .filter(|next| next.op.is_move_result()),
            false => Some(&instruction),
        };
        let output = writer
            .zip(result)
            .map(|(writer, ty)| (writer.registers.at(0), ty));
        if let Some((register, ty)) = output {
            state[usize::from(register)] = ty;
        }

        let step = &mut self.steps[index];
        (step.reachable, step.output, step.element) = (true, output, element);
        step.input_count = inputs.len() as u16;
        self.inputs[step.first_input as usize..][..inputs.len()].copy_from_slice(inputs);
        Ok(())
    }
}

/// Finds one instruction's inputs and result.
struct Effect<'a> {
    pool: &'a Pool<'a>,
    instruction: &'a Instruction,
    state: &'a [Type],
    inputs: &'a mut Vec<(u16, Kind)>,
    element: u8,
}

impl Effect<'_> {
    fn ty(&self, position: usize) -> Type {
        self.state[usize::from(self.instruction.registers.at(position))]
    }

    /// Reads the registers at these positions in the instruction.
    fn read<const N: usize>(&mut self, reads: [(usize, Kind); N]) -> Result<()> {
        for (position, kind) in reads {
            let registers = &self.instruction.registers;
            if position >= registers.len() || !self.ty(position).kinds().contains(kind) {
                return Err(Cause::Invalid(
                    "an instruction reads a register of the wrong type",
                ));
            }
            self.inputs.push((registers.at(position), kind));
        }
        Ok(())
    }

    fn compute<const N: usize>(
        &mut self,
        reads: [(usize, Kind); N],
        result: Kind,
    ) -> Result<Option<Type>> {
        self.read(reads).map(|()| Some(Type::Known(result)))
    }

    fn consume<const N: usize>(&mut self, reads: [(usize, Kind); N]) -> Result<Option<Type>> {
        self.read(reads).map(|()| None)
    }

    /// The descriptor of the type, or of the field's type, that the instruction names.
    fn named(&self) -> &str {
        match self.instruction.operand {
            Operand::Type(ty) => self.pool.descriptor(ty),
            Operand::Field(field) => self.pool.descriptor(self.pool.field(field).ty),
            _ => "V",
        }
    }

    fn apply(&mut self, returns: Option<Kind>) -> Result<Option<Type>> {
        let op = self.instruction.op;
        let named = Type::of(self.named());
        let named_kind = named
            .kinds()
            .iter()
            .next()
            .ok_or(Cause::Invalid("a value is void"));
        let wrong_return = Cause::Invalid("a return does not suit the method");
        match op as u8 {
            0x00 | 0x0a..=0x0c | 0x28..=0x2a => Ok(None),
            0x01..=0x09 => Ok(Some(self.ty(1))),
            0x0d | 0x1a..=0x1c | 0x22 | 0xfe | 0xff => Ok(Some(Type::OBJECT)),
            0x0e => returns.map_or(Ok(None), |_| Err(wrong_return)),
            0x0f..=0x11 => self.consume([(0, returns.ok_or(wrong_return)?)]),
            0x12..=0x15 if self.instruction.operand == Operand::Literal(0) => Ok(Some(Type::Zero)),
            0x12..=0x15 => Ok(Some(Type::Constant)),
            0x16..=0x19 => Ok(Some(Type::WideConstant)),
            0x1d | 0x1e | 0x27 => self.consume([(0, Reference)]),
            0x1f if named_kind == Ok(Reference) => {
                self.read([(0, Reference)]).map(|()| Some(named))
            }
            0x1f => Err(Cause::Invalid("a cast names a primitive type")),
            0x20 | 0x21 => self.compute([(1, Reference)], Int),
            0x23..=0x25 => self.new_array().map(|()| Some(named)),
            0x26 => self.fill_array(),
            0x2b | 0x2c | 0x3a..=0x3d => self.consume([(0, Int)]),
            0x2d | 0x2e => self.compute([(1, Float), (2, Float)], Int),
            0x2f | 0x30 => self.compute([(1, Double), (2, Double)], Int),
            0x31 => self.compute([(1, Long), (2, Long)], Int),
            0x32 | 0x33 => self.consume([0, 1].map(|position| (position, self.compared()))),
            0x34..=0x37 => self.consume([(0, Int), (1, Int)]),
            0x38 | 0x39 => self.consume([(0, self.compared())]),
            0x44..=0x51 => self.array_access(),
            0x52..=0x58 => self
                .read([(1, Reference)])
                .and(named_kind)
                .map(|_| Some(named)),
            0x59..=0x5f => self.consume([(1, Reference), (0, named_kind?)]),
            0x60..=0x66 => named_kind.map(|_| Some(named)),
            0x67..=0x6d => self.consume([(0, named_kind?)]),
            byte @ 0x7b..=0x8f => {
                let (operand, result) = UNARY[usize::from(byte - 0x7b)];
                self.compute([(1, operand)], result)
            }
            byte @ 0x90..=0xcf => {
                let (kind, right) = match (byte - 0x90) % 32 {
                    0..=10 => (Int, Int),
                    11..=18 => (Long, Long),
                    19..=21 => (Long, Int),
                    22..=26 => (Float, Float),
                    _ => (Double, Double),
                };
                let first = usize::from(op < Op::AddInt2Addr);
                self.compute([(first, kind), (first + 1, right)], kind)
            }
            0xd0..=0xe2 => self.compute([(1, Int)], Int),
            _ => self.call(),
        }
    }

    /// Whether an equality test compares numbers or references.
    fn compared(&self) -> Kind {
        let mut positions = 0..self.instruction.registers.len();
        if positions.all(|position| self.ty(position).kinds().contains(Int)) {
            Int
        } else {
            Reference
        }
    }

    fn new_array(&mut self) -> Result<()> {
        let &[b'[', element, ..] = self.named().as_bytes() else {
            return Err(Cause::Invalid("a new array is not of an array type"));
        };
        self.element = element;
        if self.instruction.op == Op::NewArray {
            return self.read([(1, Int)]);
        }
        let mut positions = 0..self.instruction.registers.len();
        positions.try_for_each(|position| self.read([(position, Kind::of_letter(element))]))
    }

    /// The letter of the elements of the array at `position`, which must be one of `allowed`.
    fn primitive_element(&self, position: usize, allowed: &[u8]) -> Result<Option<u8>> {
        match self.ty(position) {
            Type::Array {
                dimensions: 1,
                element,
            } if allowed.contains(&element) => Ok(Some(element)),
            // A null array throws, and an `instance-of` can vouch for an object.
            Type::Zero | Type::OBJECT => Ok(None),
            _ => Err(Cause::Invalid(
                "an array instruction does not suit its array",
            )),
        }
    }

    fn fill_array(&mut self) -> Result<Option<Type>> {
        let allowed: &[u8] = match &self.instruction.operand {
            Operand::Array(data) if data.width == 1 => b"BZ",
            Operand::Array(data) if data.width == 2 => b"SC",
            Operand::Array(data) if data.width == 4 => b"IF",
            _ => b"JD",
        };
        self.element = self.primitive_element(0, allowed)?.unwrap_or(allowed[0]);
        self.consume([(0, Reference)])
    }

    fn array_access(&mut self) -> Result<Option<Type>> {
        let op = self.instruction.op;
        let variants: [&[u8]; 7] = [b"IF", b"JD", b"L", b"Z", b"B", b"C", b"S"];
        let allowed = variants[usize::from(op as u8 - Op::Aget as u8) % 7];
        let known = if allowed == b"L" {
            None
        } else {
            self.primitive_element(1, allowed)?
        };
        let holds =
            |&letter: &u8| op >= Op::Aput && self.ty(0).kinds().contains(Kind::of_letter(letter));
        self.element = known
            .or_else(|| allowed.iter().copied().find(holds))
            .unwrap_or(allowed[0]);
        let kind = Kind::of_letter(self.element);

        self.read([(1, Reference), (2, Int)])?;
        if op >= Op::Aput {
            return self.consume([(0, kind)]);
        }
        Ok(Some(match self.ty(1) {
            Type::Zero if kind.size() == 2 => Type::WideConstant,
            Type::Zero => Type::Zero,
            Type::Array {
                dimensions: dimensions @ 2..,
                element,
            } => Type::Array {
                dimensions: dimensions - 1,
                element,
            },
            _ => Type::Known(kind),
        }))
    }

    fn call(&mut self) -> Result<Option<Type>> {
        let pool = self.pool;
        let (proto, has_receiver): (ProtoId, bool) = match self.instruction.operand {
            Operand::Method(method) => (
                pool.method(method).proto,
                self.instruction.op.without_range() != Op::InvokeStatic,
            ),
            Operand::Polymorphic(_, proto) => (proto, true),
            Operand::CallSite(site) => match pool.call_site(site)?.get(2) {
                Some(&Value::MethodType(proto)) => (proto, false),
                _ => return Err(Cause::Invalid("a call site has no type")),
            },
            _ => return Err(Cause::Invalid("a call names no method")),
        };
        let proto = pool.proto(proto);
        let parameters = proto
            .parameters
            .iter()
            .map(|&ty| Kind::of(pool.descriptor(ty)));
        let mut position = 0;
        for kind in has_receiver
            .then_some(Some(Reference))
            .into_iter()
            .chain(parameters)
        {
            let kind = kind.ok_or(Cause::Invalid("a parameter is void"))?;
            self.read([(position, kind)])?;
            position += usize::from(kind.size());
        }
        let result = Type::of(pool.descriptor(proto.returns));
        Ok((result != Type::Unusable).then_some(result))
    }
}
