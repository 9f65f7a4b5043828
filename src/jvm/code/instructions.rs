//! Turns one Dalvik instruction into bytecodes: load its inputs, then operate on them.

use super::emitter::Emitter;
use super::locals::Holder;
use super::opcodes::*;
use crate::dex::{Instruction, Op, Operand, Value};
use crate::jvm::Result;
use crate::jvm::analysis::Kind;
use crate::jvm::constants::Tag;

/// The opcode for `add`, `sub`, `mul`, `div`, `rem`, `and`, `or`, `xor`, `shl`, `shr` or `ushr`.
fn binary(operation: u8, kind: Kind) -> u8 {
    kind as u8
        + match operation {
            0..=4 => IADD + 4 * operation,
            5..=7 => IAND + 2 * (operation - 5),
            _ => ISHL + 2 * (operation - 8),
        }
}

impl Emitter<'_, '_> {
    /// Returns the kind of the result that is left on the stack.
    pub fn instruction(&mut self, index: usize) -> Result<Option<Kind>> {
        let analysis = self.subject.analysis;
        let (instruction, step) = (analysis.flow.instructions[index], analysis.steps[index]);
        let inputs = analysis.inputs(index);
        match (instruction.op as u8, &instruction.operand) {
            (0x00 | 0x0a..=0x0d, _) => {}
            (0x01..=0x09 | 0x12..=0x19, operand) => {
                for kind in step.wanted.iter() {
                    match *operand {
                        Operand::Literal(bits) => self.out.bits(kind, bits),
                        _ => self.load(Holder::Register(instruction.registers.at(1)), kind),
                    }
                    self.store(Holder::Register(instruction.registers.at(0)), kind);
                }
            }
            (0x24 | 0x25, &Operand::Type(ty)) => {
                self.filled_array(self.pool.descriptor(ty), inputs);
                return Ok(Some(Kind::Reference));
            }
            (_, Operand::Array(data)) => {
                self.fill_array(instruction.registers.at(0), step.element, data)
            }
            _ => {
                for &(register, kind) in inputs {
                    self.load(Holder::Register(register), kind);
                }
                let stacked: u16 = inputs.iter().map(|(_, kind)| kind.size()).sum();
                self.out.max_stack = self.out.max_stack.max(stacked + 1);
                return self.operation(index, instruction, stacked);
            }
        }
        Ok(None)
    }

    fn operation(
        &mut self,
        index: usize,
        instruction: &Instruction,
        stacked: u16,
    ) -> Result<Option<Kind>> {
        let (analysis, pool) = (self.subject.analysis, self.pool);
        let step = analysis.steps[index];
        let first = analysis.inputs(index).first().map(|&(_, kind)| kind);
        let (op, byte) = (instruction.op, instruction.op as u8);
        match instruction.operand {
            Operand::Method(_) | Operand::Polymorphic(..) | Operand::CallSite(_) => {
                return self.call(instruction, stacked);
            }
            Operand::None if (Op::Aget..=Op::AputShort).contains(&op) => {
                return Ok(self.array_access(op, step.element));
            }
            Operand::None => self.plain(index, op, first),
            Operand::String(id) => self.out.string(pool.string_bytes(id)),
            Operand::Type(ty) => self.on_type(op, pool.descriptor(ty)),
            Operand::Proto(id) => self.load_constant(&Value::MethodType(id))?,
            Operand::MethodHandle(id) => self.load_constant(&Value::MethodHandle(id))?,
            Operand::Field(id) => {
                let field = pool.field(id);
                let (owner, ty) = (pool.descriptor(field.owner), pool.descriptor(field.ty));
                let field =
                    self.out
                        .constants
                        .member(Tag::Field, owner, pool.string(field.name), ty);
                let opcodes = [GETFIELD, PUTFIELD, GETSTATIC, PUTSTATIC];
                self.out
                    .op_with(opcodes[usize::from(byte - Op::Iget as u8) / 7], field);
            }
            Operand::Literal(value) => {
                let operation = byte
                    - if op < Op::AddIntLit8 {
                        Op::AddIntLit16
                    } else {
                        Op::AddIntLit8
                    } as u8;
                self.out.int(value as i32);
                if matches!(op, Op::RsubInt | Op::RsubIntLit8) {
                    self.out.op(SWAP);
                }
                self.out.op(binary(operation, Kind::Int));
            }
            Operand::Target(label) => {
                let condition = |base: Op| byte - base as u8;
                let opcode = match (first, op < Op::IfEqz) {
                    (None, _) => GOTO,
                    (Some(Kind::Reference), true) => IF_ACMPEQ + condition(Op::IfEq),
                    (Some(Kind::Reference), false) => IFNULL + condition(Op::IfEqz),
                    (_, true) => IF_ICMPEQ + condition(Op::IfEq),
                    (_, false) => IFEQ + condition(Op::IfEqz),
                };
                self.out.branch(opcode, analysis.flow.target(label));
            }
            Operand::Cases(ref cases) => {
                let cases = cases
                    .iter()
                    .map(|&(key, label)| (key, analysis.flow.target(label)));
                self.out.switch(&cases.collect::<Vec<_>>(), index + 1);
            }
            Operand::Array(_) => {}
        }
        Ok(step.output.and_then(|(_, ty)| ty.kinds().iter().next()))
    }

    /// An instruction that has only registers. `first` is the kind of its first input.
    fn plain(&mut self, index: usize, op: Op, first: Option<Kind>) {
        let (byte, kind) = (op as u8, first.unwrap_or(Kind::Int));
        let opcode = match op {
            _ if op.is_return() => return self.leave(first),
            Op::MonitorEnter => {
                if self.subject.analysis.locks.are_known() {
                    self.out.op(DUP);
                    self.store(Holder::Monitor(self.lock_depth(index)), Kind::Reference);
                }
                MONITORENTER
            }
            Op::MonitorExit => MONITOREXIT,
            Op::ArrayLength => ARRAYLENGTH,
            Op::Throw => ATHROW,
            Op::CmpLong => LCMP,
            _ if op < Op::CmpLong => FCMPL + (byte - Op::CmplFloat as u8),
            Op::NotInt | Op::NotLong => {
                self.out.bits(kind, -1);
                IXOR + kind as u8
            }
            _ if op < Op::IntToLong => INEG + kind as u8,
            _ if op < Op::AddInt => I2L + (byte - Op::IntToLong as u8),
            _ => {
                let first_of_kind = [0, 11, 22, 27][kind as usize];
                binary((byte - Op::AddInt as u8) % 32 - first_of_kind, kind)
            }
        };
        self.out.op(opcode);
    }

    fn leave(&mut self, result: Option<Kind>) {
        let Some(exit) = self.exit else {
            return self
                .out
                .op(result.map_or(RETURN, |kind| IRETURN + kind as u8));
        };
        if let Some(kind) = result {
            self.store(Holder::Scratch, kind);
        }
        self.out.branch(GOTO, exit);
    }

    fn on_type(&mut self, op: Op, descriptor: &str) {
        match op {
            Op::NewArray => self.new_array(descriptor),
            Op::NewInstance => self.out.on_class(NEW, descriptor),
            Op::CheckCast => self.out.on_class(CHECKCAST, descriptor),
            Op::InstanceOf => self.out.on_class(INSTANCEOF, descriptor),
            _ => match wrapper(descriptor) {
                Some(wrapper) => {
                    let owner = format!("Ljava/lang/{wrapper};");
                    let field =
                        self.out
                            .constants
                            .member(Tag::Field, &owner, "TYPE", "Ljava/lang/Class;");
                    self.out.op_with(GETSTATIC, field);
                }
                None => self.out.on_class(LDC_W, descriptor),
            },
        }
    }

    fn load_constant(&mut self, value: &Value) -> Result<()> {
        let constant = self.constant(value)?;
        self.out.ldc(constant);
        Ok(())
    }
}

/// The class that boxes a primitive type.
fn wrapper(descriptor: &str) -> Option<&'static str> {
    let wrappers = [
        "Void",
        "Boolean",
        "Byte",
        "Short",
        "Character",
        "Integer",
        "Long",
        "Float",
        "Double",
    ];
    "VZBSCIJFD".find(descriptor).map(|at| wrappers[at])
}
