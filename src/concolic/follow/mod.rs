//! Follows a run's log through the original code, symbolically.
//!
//! Each thread runs ahead until it needs something that only the runtime knows, and waits there for
//! that event. A store therefore reaches the shadow heap before any other thread could have read
//! it. Frames are found by their depth, which lets exceptions and library code skip any number.

mod arithmetic;
mod calls;
mod event;
mod heap;
mod resume;
mod state;
mod step;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::calls::Call;
use self::event::{Event, Events};
pub use self::event::{Mark, Seen};
pub use self::heap::{Handle, Heap, Object, Value};
pub use self::state::{State, is_subtype};
use super::path::{Gap, Path, Site};
use super::program::{Program, Routine, Signature};
use super::term::Number;
use super::variable::{Field, Step, Symbols, Variable};

/// Says which of the values that enter the app's code are inputs.
pub trait Sources {
    /// A method has been called by code that the engine does not follow.
    fn entered(&mut self, state: &mut State, routine: &Routine, arguments: &mut [Value]);

    /// A field or element of the input `owner`, of type `ty`, is read for the first time.
    fn part(&mut self, _: &mut State, _owner: Variable, _: Step, _ty: &str, seen: Value) -> Value {
        seen
    }

    /// A call that the engine does not follow has returned.
    fn returned(
        &mut self,
        _: &mut State,
        _: &Signature,
        _arguments: &[Value],
        result: Value,
    ) -> Value {
        result
    }

    /// An object has come from outside, for the first time.
    fn sighted(&mut self, _: &mut State, _: Handle) {}

    /// The runtime began a task or recorded a value.
    fn marked(&mut self, _: Mark) {}

    /// What follows happens on this thread.
    fn switched(&mut self, _thread: u32) {}
}

/// What a frame needs in order to go on.
enum Waiting {
    /// The rest of its arguments.
    Arguments(Vec<Seen>),
    /// The event of its current instruction.
    Instruction,
    /// The value of this field or element, or else what the shadow had for it.
    Read(Option<(Value, Step)>, Option<Value>),
    Return(Box<Call>),
    /// The result of a call that has returned.
    Result(Box<Call>),
    /// A handler: its instruction has thrown, or it has run into one.
    Handler,
    /// Nothing: its log makes no sense.
    Lost,
}

struct Frame {
    routine: Rc<Routine>,
    depth: u32,
    at: usize,
    registers: Vec<Value>,
    waiting: Waiting,
    /// Whether the frame below it called it.
    has_caller: bool,
}

impl Frame {
    /// A register outside the frame is in code that no verifier would pass.
    fn get(&self, operand: usize) -> Value {
        let register = self.routine.code[self.at].registers.get(operand);
        register
            .and_then(|&it| self.registers.get(it))
            .copied()
            .unwrap_or(Value::NULL)
    }

    /// Sets the current instruction's first register.
    fn set(&mut self, value: impl Into<Value>) {
        let register = self.routine.code[self.at].registers.first();
        if let Some(register) = register.and_then(|&it| self.registers.get_mut(it)) {
            *register = value.into();
        }
    }

    fn site(&self) -> Site {
        Site {
            method: self.routine.id,
            instruction: self.at as u32,
            part: 0,
        }
    }
}

struct Machine<'a> {
    state: State<'a>,
    sources: &'a mut dyn Sources,
    /// The frames of the current thread.
    stack: Vec<Frame>,
    statics: FxHashMap<Field, Value>,
    is_auditing: bool,
}

/// The path of the run that wrote `log`. An audit also collects every value that can be checked.
pub fn follow<'a>(
    program: &'a Program<'a>,
    symbols: &'a mut Symbols,
    sources: &'a mut dyn Sources,
    log: &[u8],
    is_auditing: bool,
) -> Path {
    let state = State {
        program,
        symbols,
        heap: Heap::default(),
        path: Path::default(),
        site: Site::default(),
    };
    let mut machine = Machine {
        state,
        sources,
        stack: Vec::new(),
        statics: FxHashMap::default(),
        is_auditing,
    };
    let (mut thread, mut others) = (0, FxHashMap::default());
    for event in Events::new(log) {
        match event {
            Event::Thread(next) => {
                others.insert(thread, std::mem::take(&mut machine.stack));
                (thread, machine.stack) = (next, others.remove(&next).unwrap_or_default());
                machine.sources.switched(thread);
            }
            Event::Describe(description) => machine.state.heap.describe(description),
            Event::Mark(mark) => machine.sources.marked(mark),
            Event::Cut => {
                machine
                    .state
                    .path
                    .gaps
                    .insert(Gap::Stopped("filled the log of its path".into()));
            }
            Event::Enter { method, depth } => machine.enter(method, depth),
            event => machine.deliver(&event),
        }
    }
    let State {
        mut path, symbols, ..
    } = machine.state;
    path.gaps
        .extend(symbols.terms.has_overflowed.then_some(Gap::DeepTerm));
    path
}

impl Machine<'_> {
    fn enter(&mut self, method: u32, depth: u32) {
        self.unwind(depth.saturating_sub(1));
        let Some(routine) = self.state.program.routine(method) else {
            return;
        };
        let registers = vec![Value::NULL; routine.registers];
        let mut frame = Frame {
            routine,
            depth,
            at: 0,
            registers,
            waiting: Waiting::Lost,
            has_caller: false,
        };
        let waiting = self.receive(&mut frame, Vec::new());
        self.settle(frame, waiting);
    }

    fn unwind(&mut self, depth: u32) {
        while self.stack.pop_if(|it| it.depth > depth).is_some() {}
    }

    fn deliver(&mut self, event: &Event) {
        if let Event::Back(depth) | Event::Caught { depth, .. } = *event {
            self.unwind(depth);
            // Such a frame was entered before the log began.
            if self.stack.last().is_none_or(|it| it.depth != depth) {
                return;
            }
        }
        if let Some(mut frame) = self.stack.pop() {
            let waiting = self.resume(&mut frame, event);
            self.settle(frame, waiting);
        }
    }

    /// Puts a frame back on the stack, unless it has returned.
    fn settle(&mut self, mut frame: Frame, waiting: Option<Waiting>) {
        if let Some(waiting) = waiting {
            frame.waiting = waiting;
            self.stack.push(frame);
        }
    }

    fn lose(&mut self, frame: &Frame) -> Waiting {
        self.state
            .path
            .gaps
            .insert(Gap::Lost(frame.routine.signature.short()));
        Waiting::Lost
    }

    /// A concrete value of type `ty`, with whatever the shadow knows of the object.
    fn adopt(&mut self, seen: Seen, ty: &str) -> Value {
        if let Seen::Bits(bits) = seen {
            return Value::from(Number::int(bits)).read_as(ty);
        }
        let Some(object) = self.state.heap.find(seen) else {
            return Value::NULL;
        };
        if std::mem::take(&mut self.state.heap[object].is_fresh) {
            self.sources.sighted(&mut self.state, object);
        }
        Value::Reference(Some(object), self.state.heap[object].input)
    }

    /// A value that the engine computed, and that must be what the runtime saw.
    fn witness(&mut self, frame: &Frame, computed: Value, seen: Seen, ty: &str) -> Value {
        let Some(value) = self.state.heap.confirm(computed, seen, ty) else {
            self.disagree(frame);
            return self.adopt(seen, ty);
        };
        if self.is_auditing {
            let text = value
                .object()
                .and_then(|it| self.state.heap[it].text.clone());
            let numbers = match value {
                Value::Number(number) => vec![number],
                Value::Reference(..) => text.iter().flat_map(|it| it.numbers()).collect(),
            };
            let symbolic = numbers.into_iter().filter(|it| it.term.is_some());
            self.state
                .path
                .witnessed
                .extend(symbolic.map(|it| (frame.site(), it)));
        }
        value
    }

    fn disagree(&mut self, frame: &Frame) {
        self.state.path.disagreements.push(frame.site());
        self.lose(frame);
    }
}
