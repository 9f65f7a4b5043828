//! A method's code as an editable list, which is also the assembler for new methods.
//!
//! Each instruction carries its own handlers instead of lying in a try range. An inserted
//! instruction therefore gets no exception edges, which could merge incompatible register types
//! or break the verifier's rule for held monitors.

use std::ops::Range;

use super::debug::DebugEvent;
use super::error::{Error, Result};
use super::ids::{ProtoId, StringId, TypeId};
use super::instruction::{Instruction, Label, Operand, Registers, Width};
use super::op::Op;
use super::pool::Pool;

/// A list of handlers in a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Catch(pub(super) u32);

/// Where one kind of exception goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    /// The exception's class. `None` catches everything, and must be last in its list.
    pub ty: Option<TypeId>,
    /// The handler's code.
    pub target: Label,
}

/// One entry of a [`Body`]. Labels and debug events belong to the next instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A branch or handler target.
    Label(Label),
    /// A line number or a local variable.
    Debug(DebugEvent),
    /// An instruction.
    Instruction(Instruction),
}

/// A method's decoded code.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// How many registers it has. The last `ins` of them receive the arguments.
    pub registers: u16,
    /// How many registers the receiver and arguments take.
    pub ins: u16,
    /// Its labels, debug events and instructions.
    pub items: Vec<Item>,
    /// The names of its parameters, without the receiver.
    pub parameter_names: Vec<Option<StringId>>,
    pub(super) handlers: Vec<std::sync::Arc<[Handler]>>,
    pub(super) labels: u32,
    /// The decoded address of each instruction with a payload, and the payload's, to keep their order.
    pub(super) payloads: Vec<(u32, u32)>,
    covering: Option<Catch>,
}

impl Body {
    /// An empty body, whose arguments arrive in registers `locals..locals + ins`.
    pub fn new(locals: u16, ins: u16) -> Self {
        Body {
            registers: locals.saturating_add(ins),
            ins,
            ..Body::default()
        }
    }

    /// The registers in which the receiver and arguments arrive.
    pub fn arguments(&self) -> Range<u16> {
        self.registers - self.ins..self.registers
    }

    /// A new label, to be [placed](Self::place) once.
    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// How many labels have been made.
    pub fn label_count(&self) -> usize {
        self.labels as usize
    }

    /// Puts `label` at the end, so that it names the next instruction pushed.
    pub fn place(&mut self, label: Label) {
        self.items.push(Item::Label(label));
    }

    /// Appends an instruction.
    pub fn push(&mut self, op: Op, registers: impl Into<Registers>, operand: impl Into<Operand>) {
        let instruction = Instruction::new(op, registers, operand);
        self.items.push(Item::Instruction(Instruction {
            catch: self.covering,
            ..instruction
        }));
    }

    /// Covers what is pushed from now on with `handlers`, until [`end_try`](Self::end_try).
    pub fn begin_try(&mut self, handlers: &[Handler]) {
        self.covering = Some(Catch(self.handlers.len() as u32));
        self.handlers.push(handlers.into());
    }

    /// Leaves what is pushed from now on uncovered.
    pub fn end_try(&mut self) {
        self.covering = None;
    }

    /// The handlers that cover an instruction, in the order that they are tried.
    pub fn handlers(&self, catch: Option<Catch>) -> &[Handler] {
        catch.map_or(&[], |catch| &self.handlers[catch.0 as usize])
    }

    /// The instructions, each with its position in [`items`](Self::items).
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = (usize, &Instruction)> {
        self.items
            .iter()
            .enumerate()
            .filter_map(|(position, item)| match item {
                Item::Instruction(instruction) => Some((position, instruction)),
                _ => None,
            })
    }

    /// Inserts code that runs once, on entry. A loop back to the first instruction skips it.
    pub fn insert_at_entry(&mut self, code: impl IntoIterator<Item = Instruction>) {
        self.insert_before(0, code);
    }

    /// Inserts code that runs whenever the instruction at `position` is about to.
    ///
    /// That must not be a `move-result` or `move-exception`. Later positions shift, so make several
    /// insertions from last to first.
    pub fn insert_before(&mut self, position: usize, code: impl IntoIterator<Item = Instruction>) {
        self.items
            .splice(position..position, code.into_iter().map(Item::Instruction));
    }

    /// Inserts code that runs when the instruction at `position`, and its `move-result` if it has
    /// one, falls through. A branch to the next instruction skips it.
    pub fn insert_after(&mut self, position: usize, code: impl IntoIterator<Item = Instruction>) {
        let mut later = self.items.iter().enumerate().skip(position + 1);
        let last = match later.find(|(_, item)| matches!(item, Item::Instruction(_))) {
            Some((next, Item::Instruction(result))) if result.op.is_move_result() => next,
            _ => position,
        };
        self.insert_before(last + 1, code);
    }

    /// Adds `count` registers that the existing code never touches, and returns the first.
    ///
    /// Arguments arrive in the highest registers, so they are copied back down on entry: existing
    /// instructions keep their numbers, and no 4-bit operand overflows. The copies shift every
    /// position, and code inserted at entry later runs before them, so it must read
    /// [`arguments`](Self::arguments). `proto` is the method's own prototype.
    pub fn add_registers(&mut self, count: u16, pool: &Pool, proto: ProtoId) -> Result<u16> {
        let receiver = match self.ins.checked_sub(pool.parameter_registers(proto)) {
            Some(0) => None,
            Some(1) => Some(Width::Object),
            _ => {
                return Err(Error::Corrupt(
                    "a method's registers do not fit its parameters",
                ));
            }
        };
        let (first, mut to) = (self.registers, self.arguments().start);
        self.registers = (first
            .checked_add(count)
            .and_then(|sum| sum.checked_add(self.ins)))
        .ok_or_else(|| Error::Unencodable("it needs more than 65535 registers".into()))?;
        let mut from = self.arguments().start;
        let parameters = pool
            .proto(proto)
            .parameters
            .iter()
            .filter_map(|&ty| pool.width(ty));
        self.insert_at_entry(receiver.into_iter().chain(parameters).map(|width| {
            let copy = Instruction::new(width.move_op(), [to, from], ());
            to += width.registers();
            from += width.registers();
            copy
        }));
        Ok(first)
    }
}
