//! CUTE's logical input map: from variables to an object graph, and from that graph back.
//!
//! An object of the app's exists only once a path has needed it. Parameters, strings, arrays and
//! the like exist from the start, so that the first run does not end at their null check.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::{Form, Graph, NULL, Node, Slot};
use super::kinds::{CONTEXT, Kinds};
use super::random;
use crate::concolic::follow::{Handle, Sources, State, Value};
use crate::concolic::models::unboxed;
use crate::concolic::path::{Cause, Condition, Gap};
use crate::concolic::program::{Class, Program, Routine, STRING};
use crate::concolic::solve::Solution;
use crate::concolic::term::Sort;
use crate::concolic::variable::{Domain, Name, Step, Symbols, Variable};
use crate::concolic::{Error, texts};
use crate::dex::Access;
use crate::instrument::java_name;

/// The most objects in a random graph.
const MOST_RANDOM: usize = 64;

pub struct InputMap<'a> {
    program: &'a Program<'a>,
    pub method: Rc<Routine>,
    kinds: Kinds<'a>,
    /// The kinds of receiver on which a call reaches the method. Empty if it has no receiver.
    receivers: Rc<[i64]>,
    longest: u32,
    /// The inputs of the current run.
    pub solution: Solution,
    /// If present, `solution` is drawn from this while the graph is built.
    pub random: Option<fastrand::Rng>,
    /// Whether the current run has entered the method.
    pub has_entered: bool,
    objects: Vec<Node>,
    slots: FxHashMap<Variable, Slot>,
}

impl<'a> InputMap<'a> {
    pub fn new(program: &'a Program<'a>, method: Rc<Routine>, longest: u32) -> Result<Self, Error> {
        let (mut kinds, signature) = (Kinds::new(program, &method), &method.signature);
        let mut receivers = Vec::new();
        if !method.is_static && signature.name != "<init>" {
            receivers = kinds.of(&signature.owner).to_vec();
            receivers
                .retain(|&it| program.resolve(&kinds.get(it).class, signature) == Some(method.id));
            if receivers.is_empty() {
                let why = "no class that has it can have instances".into();
                return Err(Error::Uncallable {
                    method: signature.to_string(),
                    why,
                });
            }
        }
        Ok(Self {
            program,
            kinds,
            receivers: receivers.into(),
            longest,
            method,
            solution: Solution::default(),
            random: None,
            has_entered: false,
            objects: Vec::new(),
            slots: FxHashMap::default(),
        })
    }

    fn has_receiver(&self) -> bool {
        !self.receivers.is_empty()
    }

    /// The names of the receiver and the parameters.
    pub fn names(&self) -> Vec<String> {
        let parameters = (0..self.method.signature.parameters.len()).map(|at| {
            let name = self.method.parameter_names.get(at).cloned().flatten();
            name.unwrap_or_else(|| format!("arg{at}"))
        });
        self.has_receiver()
            .then(|| "this".to_owned())
            .into_iter()
            .chain(parameters)
            .collect()
    }

    fn roots(&self, symbols: &mut Symbols) -> Vec<Variable> {
        let signature = &self.method.signature;
        let receiver = self.has_receiver().then_some(&*signature.owner);
        let types = receiver
            .into_iter()
            .chain(signature.parameters.iter().map(|it| &**it));
        (0..)
            .zip(types)
            .map(|(at, ty)| symbols.declare(Name::Root(at), || Domain::of(ty)))
            .collect()
    }

    fn is_receiver(&self, symbols: &Symbols, variable: Variable) -> bool {
        self.has_receiver() && symbols.name(variable) == Name::Root(0)
    }

    fn kinds_of(&mut self, symbols: &Symbols, pointer: Variable, ty: &str) -> Rc<[i64]> {
        if self.is_receiver(symbols, pointer) {
            self.receivers.clone()
        } else {
            self.kinds.of(ty)
        }
    }

    /// The variable that holds the value of `variable`, given the aliases of this run.
    fn canonical(&self, symbols: &mut Symbols, variable: Variable) -> Variable {
        let shape = &self.solution.shape;
        let Name::Part(owner, step) = symbols.name(variable) else {
            return shape.leader(variable);
        };
        let (owner, domain) = (
            self.canonical(symbols, owner),
            symbols.domain(variable).clone(),
        );
        shape.leader(
            shape
                .part(owner, step)
                .unwrap_or_else(|| symbols.declare(Name::Part(owner, step), || domain)),
        )
    }

    /// The call that `solution` stands for.
    pub fn build(&mut self, symbols: &mut Symbols, allowed: &[String]) -> Graph {
        self.slots.clear();
        self.has_entered = false;
        let mut arguments: Vec<_> = self
            .roots(symbols)
            .into_iter()
            .map(|it| self.slot(symbols, it))
            .collect();
        let signature = &self.method.signature;
        Graph {
            class: signature.owner.to_string(),
            method: signature.name.clone(),
            parameters: signature.parameters.clone(),
            returns: signature.returns.clone(),
            receiver: self.has_receiver().then(|| arguments.remove(0)),
            arguments,
            objects: std::mem::take(&mut self.objects),
            allowed: allowed.to_vec(),
        }
    }

    fn slot_of(
        &mut self,
        symbols: &mut Symbols,
        owner: Variable,
        step: Step,
        domain: Domain,
    ) -> Slot {
        let variable = symbols.declare(Name::Part(owner, step), || domain);
        self.slot(symbols, variable)
    }

    fn slot(&mut self, symbols: &mut Symbols, named: Variable) -> Slot {
        let variable = self.canonical(symbols, named);
        if let Some(&slot) = self.slots.get(&variable) {
            return slot;
        }
        let domain = symbols.domain(variable).clone();
        if let Some(random) = &mut self.random {
            self.solution
                .values
                .entry(variable)
                .or_insert_with(|| random::draw(random, &domain));
        }
        let Domain::Pointer(ty) = domain else {
            return symbols.value(variable, &self.solution.values);
        };
        let kinds = self.kinds_of(symbols, variable, &ty);
        let is_lazy = |&kind: &i64| {
            let kind = self.kinds.get(kind);
            kind.constant.is_none() && self.program.class(&kind.class).is_some()
        };
        let exists = match self.solution.values.get(&variable) {
            _ if self.is_receiver(symbols, variable) => true,
            Some(&exists) => {
                exists != 0 && (self.random.is_none() || self.objects.len() < MOST_RANDOM)
            }
            None => {
                matches!(symbols.name(variable), Name::Root(_))
                    || !kinds.first().is_some_and(is_lazy)
            }
        };
        if !exists || kinds.is_empty() {
            return NULL;
        }
        let kind = self.slot_of(symbols, variable, Step::Kind, Domain::OneOf(kinds));
        let (kind, slot) = (self.kinds.get(kind).clone(), self.objects.len());
        self.slots.insert(variable, slot as Slot);
        self.objects.push(Node {
            class: kind.class.to_string(),
            form: Form::Empty,
        });
        self.objects[slot].form = match kind.constant {
            Some(constant) => Form::Constant(constant),
            None => self.form(symbols, variable, &kind.class),
        };
        slot as Slot
    }

    fn form(&mut self, symbols: &mut Symbols, owner: Variable, class: &str) -> Form {
        let program = self.program;
        if let Some(element) = class.strip_prefix('[').or((class == STRING).then_some("C")) {
            let length = self.slot_of(symbols, owner, Step::Length, Domain::Length(self.longest));
            let elements = (0..length as u32)
                .map(|at| self.slot_of(symbols, owner, Step::Element(at), Domain::of(element)));
            return if class == STRING {
                Form::Text(elements.collect())
            } else {
                Form::Array(elements.collect())
            };
        }
        if let Some(ty) = unboxed(class) {
            return Form::Box(self.slot_of(symbols, owner, Step::Content, Domain::of(ty)));
        }
        if program.class(class).is_none() {
            return if class == CONTEXT {
                Form::Context
            } else {
                Form::Empty
            };
        }
        let fields = program
            .lineage(class)
            .flat_map(Class::fields)
            .filter(|it| !it.1.any(Access::STATIC));
        let fields = fields.map(|(field, _)| {
            let slot = self.slot_of(
                symbols,
                owner,
                Step::Field(program.field(field.clone())),
                Domain::of(&field.ty),
            );
            (field.owner, field.name, field.ty, slot)
        });
        Form::Fields(fields.collect())
    }

    /// The symbolic value of the input `variable`, which the runtime saw as `seen`.
    fn bind(&mut self, state: &mut State, variable: Variable, seen: Value) -> Value {
        let Domain::Pointer(ty) = state.symbols.domain(variable).clone() else {
            let sort = state.symbols.domain(variable).sort();
            return state.input(variable, seen.number(sort).bits).into();
        };
        let kinds = self.kinds_of(state.symbols, variable, &ty);
        if kinds.is_empty() || self.kinds.is_cut(&ty) {
            state.path.gaps.insert(Gap::Opaque(java_name(&ty)));
        }
        let Some(&first) = kinds.first() else {
            return seen;
        };
        state
            .path
            .observed
            .insert(variable, seen.object().is_some().into());
        let reference = Value::Reference(seen.object(), Some(variable));
        if self.is_receiver(state.symbols, variable) {
            state.decide(
                Some((Condition::IsNull(variable), false)),
                false,
                Cause::Assumed,
            );
        }
        let kind = state.symbols.declare(Name::Part(variable, Step::Kind), || {
            Domain::OneOf(kinds.clone())
        });
        let chosen = self.canonical(state.symbols, kind);
        let kind = state.input(kind, state.symbols.value(chosen, &self.solution.values));
        if self.kinds.get(first).constant.is_some() {
            // A constant is no input but an object of the app's, so it is decided here and now.
            if state.dereference(reference).is_some() {
                for &constant in &kinds[..kinds.len() - 1] {
                    let is_it = state.terms().is(kind, constant);
                    if state.check(is_it) {
                        break;
                    }
                }
            }
            return seen;
        }
        if let Some(object) = seen.object().filter(|&it| state.heap[it].input.is_none()) {
            let classes = kinds
                .iter()
                .map(|&it| (it, self.kinds.get(it).class.clone()));
            state.heap[object].kind = (kinds.len() > 1).then(|| (kind, classes.collect()));
            self.open(state, variable, object);
        }
        reference
    }

    /// Makes inputs of those parts of an object that no instruction reads one by one.
    fn open(&mut self, state: &mut State, owner: Variable, object: Handle) {
        let (class, content) = (
            state.heap[object].class.clone(),
            state.heap[object].content.clone(),
        );
        let part = |state: &mut State, step, domain: Domain, bits| {
            let variable = state.symbols.declare(Name::Part(owner, step), || domain);
            state.input(variable, bits)
        };
        if &*class == STRING {
            let text = texts::bind(state, owner, &content.unwrap_or_default(), self.longest);
            state.heap[object].text = Some(text.into());
        } else if let Some(length) = state.heap[object].length {
            state.heap[object].length = Some(part(
                state,
                Step::Length,
                Domain::Length(self.longest),
                length.bits,
            ));
            for (at, &bits) in (0..).zip(content.iter().flat_map(|it| it.iter())) {
                let element = part(state, Step::Element(at), Domain::of(&class[1..]), bits);
                state.heap[object]
                    .parts
                    .insert(Step::Element(at), element.into());
            }
        } else if let Some(ty) = unboxed(&class) {
            let variable = state
                .symbols
                .declare(Name::Part(owner, Step::Content), || Domain::of(ty));
            let chosen = self.canonical(state.symbols, variable);
            let content = state.input(variable, state.symbols.value(chosen, &self.solution.values));
            state.heap[object]
                .parts
                .insert(Step::Content, content.into());
        } else if self.program.class(&class).is_none() {
            let is_context = *state.symbols.domain(owner) == Domain::of(CONTEXT);
            state
                .path
                .gaps
                .extend((!is_context).then(|| Gap::Opaque(java_name(&class))));
            return;
        }
        state.heap[object].input = Some(owner);
    }
}

impl Sources for InputMap<'_> {
    fn entered(&mut self, state: &mut State, routine: &Routine, arguments: &mut [Value]) {
        if routine.id == self.method.id && !std::mem::replace(&mut self.has_entered, true) {
            let roots = self.roots(state.symbols);
            let first = arguments.len() - roots.len();
            for (argument, variable) in arguments[first..].iter_mut().zip(roots) {
                *argument = self.bind(state, variable, *argument);
            }
        }
    }

    fn part(
        &mut self,
        state: &mut State,
        owner: Variable,
        step: Step,
        ty: &str,
        seen: Value,
    ) -> Value {
        // The fields that a library class declares are left as allocated.
        if matches!(step, Step::Field(field) if self.program.class(&self.program.member(field).owner).is_none())
        {
            return seen;
        }
        let variable = state
            .symbols
            .declare(Name::Part(owner, step), || Domain::of(ty));
        let is_fitting =
            Sort::of(ty).is_some() != matches!(state.symbols.domain(variable), Domain::Pointer(_));
        if is_fitting {
            self.bind(state, variable, seen)
        } else {
            seen
        }
    }
}
