//! Runs a frame's instructions, up to the first that needs an event.
//!
//! `instrument::probes::paths` must put a probe exactly where this waits for one.

use super::{Frame, Handle, Machine, Value, Waiting, arithmetic};
use crate::concolic::program::{Detail, Instruction};
use crate::concolic::term::{Number, Operator, Sort};
use crate::concolic::variable::Step;
use crate::dex::Op;

/// What comes of one instruction.
enum Flow {
    Next,
    Wait(Waiting),
    Return(Value),
}

const THROWS: Flow = Flow::Wait(Waiting::Handler);

impl Machine<'_> {
    /// Goes on from the instruction `at`. `None` once the frame has returned.
    pub(super) fn go_to(&mut self, frame: &mut Frame, at: usize) -> Option<Waiting> {
        match frame.routine.code.get(at) {
            None => Some(self.lose(frame)),
            Some(next) if next.starts_handler => Some(Waiting::Handler),
            Some(_) => {
                frame.at = at;
                self.run(frame)
            }
        }
    }

    /// As [`Self::go_to`] the current instruction, whose handler has been announced.
    pub(super) fn run(&mut self, frame: &mut Frame) -> Option<Waiting> {
        let routine = frame.routine.clone();
        loop {
            self.state.site = frame.site();
            match self.step(frame, &routine.code[frame.at]) {
                Flow::Next
                    if routine
                        .code
                        .get(frame.at + 1)
                        .is_some_and(|it| !it.starts_handler) =>
                {
                    frame.at += 1
                }
                Flow::Next => return Some(Waiting::Handler),
                Flow::Wait(waiting) => return Some(waiting),
                Flow::Return(value) => {
                    if frame.has_caller
                        && let Some(Frame {
                            waiting: Waiting::Return(call),
                            ..
                        }) = self.stack.last_mut()
                    {
                        call.expected = Some(value);
                    }
                    return None;
                }
            }
        }
    }

    fn step(&mut self, frame: &mut Frame, instruction: &Instruction) -> Flow {
        let op = instruction.op;
        let state = &mut self.state;
        match (op, &instruction.detail) {
            (Op::Nop | Op::MonitorExit, _) => {}
            _ if (Op::Move..=Op::MoveObject16).contains(&op) => frame.set(frame.get(1)),
            _ if op.is_return() => return Flow::Return(frame.get(0)),
            (_, Detail::Literal(bits)) if op <= Op::ConstWideHigh16 => {
                frame.set(Number::int(*bits))
            }
            (Op::NewInstance, Detail::Type(class)) => frame.set(state.heap.predict(class)),
            (Op::Throw, _) => {
                state.dereference(frame.get(0));
                return THROWS;
            }
            (Op::MonitorEnter, _) if state.dereference(frame.get(0)).is_none() => return THROWS,
            (Op::CheckCast, Detail::Type(ty)) => {
                let is_open = frame
                    .get(0)
                    .object()
                    .is_some_and(|it| state.heap[it].kind.is_some());
                if is_open
                    && let Some(fits) = state
                        .dereference(frame.get(0))
                        .and_then(|it| state.is_instance(it, ty))
                {
                    state.check(fits);
                }
                return Flow::Wait(Waiting::Instruction);
            }
            (Op::NewArray, _) => {
                let is_valid = state.terms().at_most(Number::int(0), frame.get(1).int());
                return if state.check(is_valid) {
                    Flow::Wait(Waiting::Instruction)
                } else {
                    THROWS
                };
            }
            (Op::ArrayLength, _) => match state
                .dereference(frame.get(1))
                .and_then(|it| state.heap[it].length)
            {
                Some(length) => frame.set(length),
                None => return THROWS,
            },
            (Op::FillArrayData, Detail::Data(bytes, width)) => {
                match state.dereference(frame.get(0)) {
                    Some(array) => self.fill(array, bytes, *width),
                    None => return THROWS,
                }
            }
            (Op::FilledNewArray, Detail::Type(class)) => {
                return Flow::Wait(self.filled(frame, class));
            }
            (_, Detail::Call(callee)) => return Flow::Wait(self.invoke(frame, op, callee)),
            _ if (Op::Aget..=Op::AputShort).contains(&op) => {
                return self.element(frame, op >= Op::Aput);
            }
            (_, &Detail::Field(field)) if op.is_instance_access() => {
                let Some(owner) = state.dereference(frame.get(1)) else {
                    return THROWS;
                };
                if op < Op::Iput {
                    return Flow::Wait(Waiting::Read(
                        Some((frame.get(1), Step::Field(field))),
                        None,
                    ));
                }
                state.heap[owner]
                    .parts
                    .insert(Step::Field(field), frame.get(0));
            }
            (_, Detail::Field(field)) if op >= Op::Sput => {
                self.statics.insert(*field, frame.get(0));
            }
            _ => return self.compute(frame, instruction),
        }
        Flow::Next
    }

    fn compute(&mut self, frame: &mut Frame, instruction: &Instruction) -> Flow {
        let (op, state) = (instruction.op, &mut self.state);
        let result = if let Some((operator, [left, right])) = arithmetic::binary(op) {
            let last = instruction.registers.len().saturating_sub(1);
            let operands = match instruction.detail {
                Detail::Literal(bits) if operator == Operator::Subtract => {
                    [Number::int(bits), frame.get(1).int()]
                }
                Detail::Literal(bits) => [frame.get(1).int(), Number::int(bits)],
                _ => [
                    frame.get(last.saturating_sub(1)).number(left),
                    frame.get(last).number(right),
                ],
            };
            if op.can_throw() {
                let is_zero = state.terms().is(operands[1], 0);
                if state.check(is_zero) {
                    return THROWS;
                }
            }
            state.terms().apply(operator, &operands)
        } else if let Some((sort, unordered)) = arithmetic::comparison(op) {
            state.terms().compare(
                frame.get(1).number(sort),
                frame.get(2).number(sort),
                unordered,
            )
        } else if let Some(result) =
            arithmetic::unary(state.terms(), op, |sort| frame.get(1).number(sort))
        {
            result
        } else {
            return Flow::Wait(Waiting::Instruction);
        };
        frame.set(result);
        Flow::Next
    }

    /// A look-up in a known table stays one term. Any other index is fixed, value by value.
    fn element(&mut self, frame: &Frame, is_store: bool) -> Flow {
        let (state, index) = (&mut self.state, frame.get(2).int());
        let array = state.dereference(frame.get(1));
        let Some((array, length)) = array.and_then(|it| Some((it, state.heap[it].length?))) else {
            return THROWS;
        };
        if !state.is_inside(index, length) {
            return THROWS;
        }
        let object = &state.heap[array];
        if !is_store
            && index.term.is_some()
            && length.term.is_none()
            && object.content.is_some()
            && let Some(sort) = Sort::of(object.element_type())
        {
            let table = (0..length.bits as u32).filter_map(|it| object.element(it));
            let table: Vec<_> = table.map(|it| it.number(sort)).collect();
            return Flow::Wait(Waiting::Read(
                None,
                Some(state.terms().select(&table, index).into()),
            ));
        }
        let step = Step::Element(state.pin(index));
        if !is_store {
            return Flow::Wait(Waiting::Read(Some((frame.get(1), step)), None));
        }
        state.heap[array].parts.insert(step, frame.get(0));
        Flow::Next
    }

    fn fill(&mut self, array: Handle, bytes: &[u8], width: usize) {
        let array = &mut self.state.heap[array];
        let spare = if array.element_type() == "C" {
            0
        } else {
            64 - 8 * width.clamp(1, 8)
        };
        for (index, element) in bytes.chunks(width.clamp(1, 8)).enumerate() {
            let bits = element
                .iter()
                .rev()
                .fold(0, |bits, &byte| bits << 8 | i64::from(byte));
            array.parts.insert(
                Step::Element(index as u32),
                Number::int(bits << spare >> spare).into(),
            );
        }
    }
}
