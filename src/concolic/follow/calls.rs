//! Calls: into the app's own methods, which are followed, and into the library, which is modelled.

use super::event::Seen;
use super::{Frame, Machine, Value, Waiting};
use crate::concolic::models::{self, Effect};
use crate::concolic::path::Gap;
use crate::concolic::program::{Detail, OBJECT, Signature};
use crate::concolic::term::Number;
use crate::concolic::variable::Step;
use crate::dex::{Op, Width};

/// A call in progress.
#[derive(Default)]
pub struct Call {
    /// The receiver first.
    arguments: Vec<Value>,
    /// The app's method that it should enter, until it has.
    target: Option<u32>,
    /// Its result, as a model or the callee's code computed it.
    pub expected: Option<Value>,
    /// Whether only the result's term is to be believed, and not its last bits.
    is_approximate: bool,
    is_expected_to_throw: bool,
}

impl Machine<'_> {
    pub(super) fn invoke(&mut self, frame: &Frame, op: Op, callee: &Signature) -> Waiting {
        let has_receiver = op != Op::InvokeStatic;
        let (mut arguments, mut operand) = (Vec::new(), 0);
        for ty in has_receiver
            .then_some(OBJECT)
            .into_iter()
            .chain(callee.parameters.iter().map(|it| &**it))
        {
            arguments.push(frame.get(operand).read_as(ty));
            operand += usize::from(Width::of(ty).map_or(1, Width::registers));
        }
        let (state, mut class) = (&mut self.state, callee.owner.clone());
        let program = state.program;
        if has_receiver {
            let Some(receiver) = state.dereference(arguments[0]) else {
                return Waiting::Handler;
            };
            if matches!(op, Op::InvokeVirtual | Op::InvokeInterface) {
                state.dispatch(receiver, |class| {
                    program.resolve(class, callee).ok_or_else(|| class.clone())
                });
                class = state.heap[receiver].class.clone();
            }
        }
        let target = program.target(frame.site(), class, callee);
        let mut call = Call {
            arguments,
            target,
            ..Call::default()
        };
        if target.is_none() {
            match models::apply(state, callee, has_receiver, &call.arguments) {
                Some(Effect::Concrete) => {}
                Some(Effect::Returns(value)) => call.expected = Some(value),
                Some(Effect::About(number)) => {
                    (call.expected, call.is_approximate) = (Some(number.into()), true)
                }
                Some(Effect::Throws) => call.is_expected_to_throw = true,
                None => self.escape(callee, &call.arguments),
            }
        }
        Waiting::Return(call.into())
    }

    pub(super) fn filled(&mut self, frame: &Frame, class: &str) -> Waiting {
        let array = self.state.heap.predict(class);
        let count = frame.routine.code[frame.at].registers.len();
        let elements = (0..count).map(|it| (Step::Element(it as u32), frame.get(it)));
        self.state.heap[array].parts.extend(elements);
        Waiting::Return(
            Call {
                expected: Some(array.into()),
                ..Call::default()
            }
            .into(),
        )
    }

    /// Arguments go where the engine cannot see what is done with them.
    fn escape(&mut self, callee: &Signature, arguments: &[Value]) {
        let state = &mut self.state;
        for &argument in arguments {
            let is_symbolic = state.heap.is_symbolic(argument);
            // The library sees into an object of the app's only by reflection, or through its methods.
            let is_sealed = argument
                .object()
                .map(|it| &state.heap[it])
                .is_some_and(|it| it.input.is_none() && state.program.class(&it.class).is_some());
            if is_symbolic && (!is_sealed || callee.owner.starts_with("Ljava/lang/reflect/")) {
                state.path.gaps.insert(Gap::Unmodelled(callee.short()));
            }
            // Whether it is null probably matters there.
            let Some(object) = state.dereference(argument) else {
                continue;
            };
            let object = &mut state.heap[object];
            if object.length.is_some() {
                object.content = None;
            } else if models::is_builder(&object.class) {
                (object.text, object.is_tainted) = (None, is_symbolic);
            }
        }
    }

    /// Starts a frame once all its arguments have been seen. A constructor's receiver never is.
    pub(super) fn receive(&mut self, frame: &mut Frame, seen: Vec<Seen>) -> Option<Waiting> {
        let routine = frame.routine.clone();
        let is_constructor = routine.signature.name == "<init>";
        let receiver = (!routine.is_static).then_some(OBJECT);
        let types: Vec<_> = receiver
            .into_iter()
            .chain(routine.signature.parameters.iter().map(|it| &**it))
            .collect();
        let unseen = usize::from(is_constructor).min(types.len());
        if seen.len() + unseen < types.len() {
            return Some(Waiting::Arguments(seen));
        }
        let passed = match self.stack.last_mut() {
            Some(Frame {
                waiting: Waiting::Return(call),
                ..
            }) => {
                let target = call.target.take_if(|it| *it == routine.id);
                target.map(|_| std::mem::take(&mut call.arguments))
            }
            _ => None,
        };
        frame.has_caller = passed.is_some();
        let mut arguments = passed.unwrap_or_default();
        arguments.resize(types.len(), Value::NULL);
        for (position, seen) in (unseen..).zip(seen) {
            arguments[position] = match frame.has_caller {
                true => self.witness(frame, arguments[position], seen, types[position]),
                false => self.adopt(seen, types[position]),
            };
        }
        if !frame.has_caller {
            if unseen == 1 {
                arguments[0] = self.state.heap.predict(&routine.signature.owner).into();
            }
            self.state.site = frame.site();
            // Leaves room for the decisions of the first instruction.
            self.state.site.part = 10_000;
            self.sources
                .entered(&mut self.state, &routine, &mut arguments);
        }
        let mut register = routine.registers - routine.ins;
        for (argument, ty) in arguments.into_iter().zip(types) {
            *frame.registers.get_mut(register)? = argument;
            register += usize::from(Width::of(ty).map_or(1, Width::registers));
        }
        self.go_to(frame, 0)
    }

    pub(super) fn come_back(&mut self, frame: &mut Frame, call: Box<Call>) -> Option<Waiting> {
        let routine = frame.routine.clone();
        let mut is_constructor = false;
        if let Detail::Call(callee) = &routine.code[frame.at].detail {
            is_constructor = callee.name == "<init>";
            if call.is_expected_to_throw {
                self.disagree(frame);
            } else if call.target.is_some() {
                // The method has no probes.
                self.state.site = frame.site();
                self.state.site.part = 100;
                self.escape(callee, &call.arguments);
            }
        }
        if is_constructor
            || routine
                .code
                .get(frame.at + 1)
                .is_some_and(|it| it.op.is_move_result())
        {
            return Some(Waiting::Result(call));
        }
        self.go_to(frame, frame.at + 1)
    }

    /// The result of a constructor is its receiver, which can only now be named.
    pub(super) fn take_result(
        &mut self,
        frame: &mut Frame,
        call: &Call,
        seen: Seen,
    ) -> Option<Waiting> {
        let routine = frame.routine.clone();
        let callee = match &routine.code[frame.at].detail {
            Detail::Call(callee) => Some(callee),
            _ => None,
        };
        let is_constructor = callee.is_some_and(|it| it.name == "<init>");
        let ty = callee
            .filter(|_| !is_constructor)
            .map_or(OBJECT, |it| &it.returns);
        let mut result = match (call.expected, seen) {
            _ if is_constructor => self.witness(frame, frame.get(0), seen, ty),
            (Some(Value::Number(number)), Seen::Bits(bits)) if call.is_approximate => {
                Number { bits, ..number }.into()
            }
            (Some(expected), _) => self.witness(frame, expected, seen, ty),
            (None, _) => self.adopt(seen, ty),
        };
        if let Some(callee) = callee {
            result = self
                .sources
                .returned(&mut self.state, callee, &call.arguments, result);
        }
        frame.at += usize::from(!is_constructor);
        frame.set(result);
        self.go_to(frame, frame.at + 1)
    }
}
