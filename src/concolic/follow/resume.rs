//! Completes the instruction that a frame was waiting at, with the event that has come.

use super::event::{Event, Seen};
use super::{Frame, Machine, Value, Waiting, arithmetic};
use crate::concolic::path::Cause;
use crate::concolic::program::{Detail, OBJECT, case_targets};
use crate::concolic::term::Number;
use crate::concolic::variable::Step;
use crate::dex::Op;

impl Machine<'_> {
    /// What the frame waits for next; `None` once it has returned.
    pub(super) fn resume(&mut self, frame: &mut Frame, event: &Event) -> Option<Waiting> {
        match (std::mem::replace(&mut frame.waiting, Waiting::Lost), event) {
            (Waiting::Lost, _) => Some(Waiting::Lost),
            (_, &Event::Caught { address, .. }) => {
                let code = &frame.routine.code;
                frame.at = code
                    .partition_point(|it| it.address < address)
                    .min(code.len() - 1);
                self.run(frame)
            }
            (Waiting::Arguments(mut seen), &Event::Value(next)) => {
                seen.push(next);
                self.receive(frame, seen)
            }
            (Waiting::Return(call), Event::Back(_)) => self.come_back(frame, call),
            (Waiting::Result(call), &Event::Value(seen)) => self.take_result(frame, &call, seen),
            (Waiting::Read(place, selected), &Event::Value(seen)) => {
                self.state.site = frame.site();
                // Leaves room for the decisions that the instruction made before it waited.
                self.state.site.part = 100;
                let value = self.read(frame, place, selected, seen);
                frame.set(value);
                self.go_to(frame, frame.at + 1)
            }
            (Waiting::Instruction, event) => {
                self.state.site = frame.site();
                match self.complete(frame, event) {
                    Some(next) => self.go_to(frame, next),
                    None => Some(self.lose(frame)),
                }
            }
            _ => Some(self.lose(frame)),
        }
    }

    /// The next instruction, unless the event does not fit this one.
    fn complete(&mut self, frame: &mut Frame, event: &Event) -> Option<usize> {
        let routine = frame.routine.clone();
        let instruction = &routine.code[frame.at];
        let value = match (instruction.op, &instruction.detail, event) {
            (op, &Detail::Target(target), &Event::Branch(taken)) => {
                if !op.is_goto() {
                    self.test(frame, op, taken);
                }
                return Some(if taken { target } else { frame.at + 1 });
            }
            (Op::CheckCast | Op::MonitorEnter, _, Event::Branch(_)) => return Some(frame.at + 1),
            (_, Detail::Cases(cases), &Event::Value(seen)) => {
                let key = self.witness(frame, frame.get(0), seen, "I").int();
                let chosen = case_targets(cases, frame.at).into_iter().find(|&target| {
                    let keys = cases
                        .iter()
                        .filter(|it| it.1 == target)
                        .map(|it| it.0.into());
                    let is_here = self.state.terms().among(key, keys);
                    self.state.branch(is_here, Cause::Explicit)
                });
                return Some(chosen.unwrap_or(frame.at + 1));
            }
            (Op::InstanceOf, Detail::Type(ty), &Event::Value(seen)) => {
                let state = &mut self.state;
                let fits = state
                    .dereference(frame.get(1))
                    .and_then(|it| state.is_instance(it, ty));
                let fits = fits.map(|it| state.terms().boolean(it).into());
                self.recall(fits, seen, "Z")
            }
            (_, Detail::Field(field), &Event::Value(seen)) => {
                let ty = &self.state.program.member(*field).ty;
                self.recall(self.statics.get(field).copied(), seen, ty)
            }
            (Op::NewArray, _, &Event::Value(seen)) => {
                let array = self.state.heap.find(seen)?;
                self.state.heap[array].length = Some(frame.get(1).int());
                array.into()
            }
            (
                Op::ConstString | Op::ConstStringJumbo | Op::ConstClass | Op::MoveException,
                _,
                &Event::Value(seen),
            ) => {
                let object = self.state.heap.find(seen)?;
                self.state.heap[object].is_fresh = false;
                object.into()
            }
            _ => return None,
        };
        frame.set(value);
        Some(frame.at + 1)
    }

    fn test(&mut self, frame: &Frame, op: Op, taken: bool) {
        let a = frame.get(0);
        let b = if op >= Op::IfEqz {
            Number::int(0).into()
        } else {
            frame.get(1)
        };
        let jumps = if let (Value::Number(_), Value::Number(_)) = (a, b) {
            let condition = arithmetic::condition(self.state.terms(), op, a.int(), b.int());
            let is_right = condition.holds() == taken;
            self.state.branch(
                if is_right {
                    condition
                } else {
                    Number::truth(taken)
                },
                Cause::Explicit,
            );
            if self.is_auditing && is_right && condition.term.is_some() {
                self.state.path.witnessed.push((frame.site(), condition));
            }
            condition.holds()
        } else {
            let (is_same, constraint) = self.state.same(a, b);
            let jumps = is_same == matches!(op, Op::IfEq | Op::IfEqz);
            self.state.decide(
                constraint.filter(|_| jumps == taken),
                taken,
                Cause::Explicit,
            );
            jumps
        };
        if jumps != taken {
            self.disagree(frame);
        }
    }

    fn read(
        &mut self,
        frame: &Frame,
        place: Option<(Value, Step)>,
        selected: Option<Value>,
        seen: Seen,
    ) -> Value {
        let Some(owner) = frame.get(1).object() else {
            return Value::NULL;
        };
        let object = &self.state.heap[owner];
        let (ty, stored) = match place {
            Some((_, step @ Step::Field(field))) => (
                self.state.program.member(field).ty.clone(),
                object.parts.get(&step).copied(),
            ),
            Some((_, Step::Element(index))) => {
                (object.element_type().to_owned(), object.element(index))
            }
            _ => (object.element_type().to_owned(), selected),
        };
        let Some((reference, step)) = place else {
            return self.witness(frame, selected.unwrap_or(Value::NULL), seen, &ty);
        };
        let stored = match (stored, seen) {
            (Some(Value::Number(near)), Seen::Bits(bits))
                if object.is_approximate && near.is_near(bits) =>
            {
                Some(Number { bits, ..near }.into())
            }
            _ => stored,
        };
        let input = reference
            .pointer()
            .or(object.input)
            .filter(|_| stored.is_none());
        let mut value = self.recall(stored, seen, &ty);
        if let Some(input) = input {
            value = self.sources.part(&mut self.state, input, step, &ty, value);
        }
        if stored.is_some() || input.is_some() {
            self.state.heap[owner].parts.insert(step, value);
        }
        value
    }

    /// What the shadow had, unless library code has changed it since.
    pub(super) fn recall(&mut self, stored: Option<Value>, seen: Seen, ty: &str) -> Value {
        let ty = if matches!(seen, Seen::Object(_)) {
            OBJECT
        } else {
            ty
        };
        let confirmed = stored.and_then(|it| self.state.heap.confirm(it, seen, ty));
        confirmed.unwrap_or_else(|| self.adopt(seen, ty))
    }
}
